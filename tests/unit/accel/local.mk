accel_host_sources = tests/unit/accel/audit.c tests/unit/accel/host.c tests/unit/accel/host.h

EXTRA_DIST += tests/unit/accel/saved/aabbs-v1.bin tests/unit/accel/saved/instances-v1.bin \
	tests/unit/accel/saved/splits-v1.1.bin tests/unit/accel/saved/triangles-v1.bin

if HAVE_CMOCKA
check_LTLIBRARIES += tests/unit/accel/libhost.la
tests_unit_accel_libhost_la_SOURCES = $(accel_host_sources) tests/unit/accel/samples.c \
	tests/unit/accel/samples.h
accel_test_libs = tests/unit/accel/libhost.la driver/accel/libaccel.la driver/base/libbase.la \
	$(CMOCKA_LIBS) -lm

# A builder that counts its basic blocks, and treats inputs of a test's size as large.
check_LTLIBRARIES += tests/unit/accel/libcounted.la
tests_unit_accel_libcounted_la_SOURCES = $(driver_accel_libaccel_la_SOURCES)
tests_unit_accel_libcounted_la_CPPFLAGS = $(driver_accel_libaccel_la_CPPFLAGS) \
	-DLEAST_TEMPORARY=0x100000
tests_unit_accel_libcounted_la_CFLAGS = $(AM_CFLAGS) -fsanitize-coverage=trace-pc
tests_unit_accel_libcounted_la_LIBADD = $(ZLIB_LIBS)

accel_tests = tests/unit/accel/cancel tests/unit/accel/copies tests/unit/accel/memory \
	tests/unit/accel/rules tests/unit/accel/splits tests/unit/accel/threads \
	tests/unit/accel/trees tests/unit/accel/updates tests/unit/accel/work
check_PROGRAMS += $(accel_tests)
TESTS += $(accel_tests)
tests_unit_accel_cancel_LDADD = tests/unit/accel/libhost.la tests/unit/accel/libcounted.la \
	driver/base/libbase.la $(CMOCKA_LIBS) -lm
tests_unit_accel_copies_LDADD = $(accel_test_libs)
tests_unit_accel_memory_LDADD = $(accel_test_libs)
tests_unit_accel_memory_LDFLAGS = -Wl,--wrap=rta_work_array
tests_unit_accel_rules_LDADD = $(accel_test_libs)
tests_unit_accel_splits_LDADD = $(accel_test_libs)
tests_unit_accel_threads_LDADD = $(accel_test_libs)
tests_unit_accel_trees_LDADD = $(accel_test_libs)
tests_unit_accel_updates_LDADD = $(accel_test_libs)
tests_unit_accel_work_LDADD = $(accel_test_libs)
endif
