check_PROGRAMS += tests/points/compare
TESTS += tests/points/compare
tests_points_compare_SOURCES = tests/points/compare.c tests/points/reference.c tests/points/reference.h
tests_points_compare_LDADD = tests/support/libscenes.la $(DRIVER_INTERNALS)

if HAVE_CMOCKA
check_PROGRAMS += tests/points/answers
TESTS += tests/points/answers
tests_points_answers_LDADD = $(SCENE_LIBS) $(CMOCKA_LIBS)
endif

.PHONY: soak-points
SOAKS += soak-points
soak-points: tests/points/compare
	tests/points/compare 1500
