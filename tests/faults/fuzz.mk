# "make check" links the fuzz targets with mutate.c, and "make fuzz" with libFuzzer.
check_LTLIBRARIES += tests/faults/libmutate.la
tests_faults_libmutate_la_SOURCES = tests/faults/mutate.c
FUZZ_DRIVER = tests/faults/libmutate.la

FUZZERS = tests/faults/fuzz-captures tests/faults/fuzz-commands tests/faults/fuzz-points
tests_faults_fuzz_captures_LDADD = $(FUZZ_DRIVER) $(DRIVER_INTERNALS)
tests_faults_fuzz_commands_LDADD = $(FUZZ_DRIVER) $(DRIVER_INTERNALS)
tests_faults_fuzz_points_SOURCES = tests/faults/fuzz-points.c tests/points/reference.c
tests_faults_fuzz_points_LDADD = $(FUZZ_DRIVER) tests/support/libscenes.la $(DRIVER_INTERNALS)

if HAVE_CMOCKA
FUZZERS += tests/faults/fuzz-descriptors tests/faults/fuzz-serialized
tests_faults_fuzz_descriptors_LDADD = $(FUZZ_DRIVER) $(accel_test_libs)
tests_faults_fuzz_serialized_LDADD = $(FUZZ_DRIVER) tests/unit/accel/libhost.la \
	$(DRIVER_INTERNALS) $(CMOCKA_LIBS)
endif

if HAVE_LIBUSB
FUZZERS += tests/faults/fuzz-link
tests_faults_fuzz_link_LDADD = $(FUZZ_DRIVER) $(DRIVER_INTERNALS)
endif

if HAVE_SCENE
FUZZERS += tests/faults/fuzz-mesh-files tests/faults/fuzz-ray-files
tests_faults_fuzz_ray_files_LDADD = $(tests_faults_fuzz_mesh_files_LDADD)
tests_faults_fuzz_mesh_files_LDADD = $(FUZZ_DRIVER) $(SCENE_INTERNALS) librtaccel.la
endif

check_PROGRAMS += $(FUZZERS)
TESTS += tests/faults/fuzz.sh
EXTRA_DIST += tests/faults/fuzz.sh tests/faults/octahedron.points \
	tests/faults/two-triangles.commands
CLEANFILES += tests/faults/rays.csv.gz

FUZZ_SECONDS = 600
SOAKS += fuzz
CLEAN_DIRS += variant-fuzz

.PHONY: fuzz run-fuzzers
fuzz:
	MAKE='$(MAKE)' $(srcdir)/tests/release/variant fuzz $(srcdir)

run-fuzzers: $(FUZZERS)
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/faults/fuzz.sh $(FUZZ_SECONDS)
