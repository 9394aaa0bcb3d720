check_LTLIBRARIES += tests/equivalence/libscript.la
tests_equivalence_libscript_la_SOURCES = tests/equivalence/script.c tests/equivalence/script.h

check_PROGRAMS += tests/equivalence/compare tests/equivalence/hashes tests/equivalence/parity
tests_equivalence_compare_LDADD = $(SCENE_LIBS)
tests_equivalence_hashes_LDADD = tests/equivalence/libscript.la $(SCENE_LIBS)
tests_equivalence_parity_LDADD = tests/equivalence/libscript.la $(SCENE_LIBS)

if HAVE_CMOCKA
check_PROGRAMS += tests/equivalence/searches
TESTS += tests/equivalence/searches
tests_equivalence_searches_LDADD = tests/equivalence/libscript.la $(SCENE_LIBS) $(CMOCKA_LIBS)
endif
