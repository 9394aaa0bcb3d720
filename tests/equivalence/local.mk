check_LTLIBRARIES += tests/equivalence/libscript.la
tests_equivalence_libscript_la_SOURCES = tests/equivalence/script.c tests/equivalence/script.h
SCRIPT_LIBS = tests/equivalence/libscript.la $(SCENE_LIBS)

check_PROGRAMS += tests/equivalence/compare tests/equivalence/hashes tests/equivalence/parity
tests_equivalence_compare_LDADD = $(SCENE_LIBS)
tests_equivalence_hashes_LDADD = $(SCRIPT_LIBS)
tests_equivalence_parity_LDADD = $(SCRIPT_LIBS)

check_PROGRAMS += tests/equivalence/accuracy
TESTS += tests/equivalence/accuracy
tests_equivalence_accuracy_LDADD = tests/support/libreference.la

if HAVE_CMOCKA
ON_EVERY_DEVICE = \
	tests/equivalence/dispatch \
	tests/equivalence/hard-inputs \
	tests/equivalence/hard-rules \
	tests/equivalence/pictures \
	tests/equivalence/ray-generation \
	tests/equivalence/ray-query \
	tests/equivalence/searches \
	tests/equivalence/surfaces \
	tests/equivalence/single-rays \
	tests/equivalence/unusual-inputs
check_PROGRAMS += $(ON_EVERY_DEVICE) tests/equivalence/parallel tests/equivalence/validation
TESTS += $(ON_EVERY_DEVICE) tests/equivalence/parallel tests/equivalence/validation
check_PROGRAMS += tests/equivalence/cycles
TESTS += tests/equivalence/cycles

tests_equivalence_cycles_LDADD = $(DRIVER_INTERNALS) $(CMOCKA_LIBS)
tests_equivalence_hard_inputs_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_hard_rules_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_parallel_LDADD = $(SCRIPT_LIBS) $(CMOCKA_LIBS)
tests_equivalence_pictures_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_searches_LDADD = $(SCRIPT_LIBS) $(CMOCKA_LIBS)
tests_equivalence_single_rays_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_surfaces_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_unusual_inputs_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
tests_equivalence_validation_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)

# These have their own copy of the pipeline, whose passes they watch.
check_LTLIBRARIES += tests/equivalence/libservices.la
tests_equivalence_libservices_la_SOURCES = driver/core/services.c driver/core/validation.c
WATCHED_PIPELINE = driver/pipeline/libpipeline.la tests/equivalence/libservices.la \
	driver/accel/libaccel.la driver/base/libbase.la $(SCENE_LIBS) \
	$(CMOCKA_LIBS)
tests_equivalence_dispatch_LDADD = $(WATCHED_PIPELINE)
tests_equivalence_ray_generation_LDADD = $(WATCHED_PIPELINE)
tests_equivalence_ray_query_LDADD = $(WATCHED_PIPELINE)
endif

TESTS += tests/equivalence/hashes.sh tests/equivalence/soft.sh
if HAVE_VERILATOR
TESTS += tests/equivalence/sim.sh
endif

EXTRA_DIST += \
	tests/equivalence/builds.sh \
	tests/equivalence/hashes.sh \
	tests/equivalence/hashes.txt \
	tests/equivalence/watched-pipeline.h \
	tests/equivalence/fixture.h \
	tests/equivalence/sim.sh \
	tests/equivalence/soft.sh
CLEANFILES += tests/equivalence/sim.hashes tests/equivalence/soft.hashes
CLEAN_DIRS += tests/equivalence/build

# From Debian's glmark2-data.
BUNNY = /usr/share/glmark2/models/bunny.obj

.PHONY: soak-kernels soak-rtl soak-bunny soak-hard soak-builds
SOAKS += soak-kernels soak-builds

# Here and in soak-rtl, the second command traces larger batches, where a ray costs least to check.
KERNELS = portable avx2 avx512 neon
soak-kernels: tests/equivalence/compare tests/equivalence/parity
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/equivalence/soft.sh 210
	tests/equivalence/compare -s 3000000 -n 15000 -p 40 -r 3000 \
		$(KERNELS:%=soft:isa=%,threads=1)

soak-builds: distdir
	$(srcdir)/tests/equivalence/builds.sh $(distdir) tests/equivalence/build
	rm -rf $(distdir)

if HAVE_VERILATOR
SOAKS += soak-rtl soak-bunny
soak-rtl: rtaccel-sim.la tests/equivalence/compare tests/equivalence/hashes tests/equivalence/parity
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/equivalence/sim.sh 410
	tests/equivalence/compare -s 2000000 -n 2870 -p 60 -r 256 sim

soak-bunny: rtaccel-sim.la tests/equivalence/parity
	tests/equivalence/parity 1000000 sim 10000 $(BUNNY)

if HAVE_CMOCKA
SOAKS += soak-hard
soak-hard: rtaccel-sim.la $(ON_EVERY_DEVICE)
	for test in $(ON_EVERY_DEVICE); do THOROUGH=1 $$test sim || exit; done
endif
endif
