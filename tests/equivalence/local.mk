check_PROGRAMS += tests/equivalence/compare
tests_equivalence_compare_LDADD = $(SCENE_LIBS)
