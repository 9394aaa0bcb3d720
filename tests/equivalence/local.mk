check_LTLIBRARIES += tests/equivalence/libscript.la
tests_equivalence_libscript_la_SOURCES = tests/equivalence/script.c tests/equivalence/script.h
SCRIPT_LIBS = tests/equivalence/libscript.la $(SCENE_LIBS)

check_PROGRAMS += tests/equivalence/compare tests/equivalence/hashes tests/equivalence/parity
tests_equivalence_compare_LDADD = $(SCENE_LIBS)
tests_equivalence_hashes_LDADD = $(SCRIPT_LIBS)
tests_equivalence_parity_LDADD = $(SCRIPT_LIBS)

if HAVE_CMOCKA
ON_EVERY_DEVICE = \
	tests/equivalence/dispatch \
	tests/equivalence/hard-inputs \
	tests/equivalence/hard-rules \
	tests/equivalence/ray-query \
	tests/equivalence/searches
check_PROGRAMS += $(ON_EVERY_DEVICE)
TESTS += $(ON_EVERY_DEVICE)

tests_equivalence_hard_inputs_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_hard_rules_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_searches_LDADD = $(SCRIPT_LIBS) $(CMOCKA_LIBS)

# These have their own copy of the pipeline, whose calls of rta_trace() they watch.
WATCHED_PIPELINE = driver/core/pipeline/libpipeline.la driver/base/libbase.la $(SCENE_LIBS) \
	$(CMOCKA_LIBS)
tests_equivalence_dispatch_LDADD = $(WATCHED_PIPELINE)
tests_equivalence_dispatch_LDFLAGS = -Wl,--wrap=rta_trace
tests_equivalence_ray_query_LDADD = $(WATCHED_PIPELINE)
tests_equivalence_ray_query_LDFLAGS = -Wl,--wrap=rta_trace
endif

EXTRA_DIST += \
	tests/equivalence/layers.h \
	tests/equivalence/probe.h
