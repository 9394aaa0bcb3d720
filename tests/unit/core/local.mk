if HAVE_CMOCKA
check_LTLIBRARIES += tests/unit/core/librig.la
tests_unit_core_librig_la_SOURCES = \
	tests/unit/core/barrier.h \
	tests/unit/core/rig.c \
	tests/unit/core/rig.h \
	tests/unit/core/terrain.h
tests_unit_core_librig_la_LIBADD = $(CMOCKA_LIBS)

core_tests = \
	tests/unit/core/buffers \
	tests/unit/core/build-batch \
	tests/unit/core/easy \
	tests/unit/core/guest \
	tests/unit/core/own-queues \
	tests/unit/core/queue \
	tests/unit/core/range-tree \
	tests/unit/core/stress \
	tests/unit/core/structures \
	tests/unit/core/threads \
	tests/unit/core/traffic \
	tests/unit/core/verify
check_PROGRAMS += $(core_tests)
TESTS += $(core_tests)

CORE_TEST_LIBS = tests/unit/core/librig.la librtaccel.la -lm
tests_unit_core_buffers_LDADD = $(CORE_TEST_LIBS)
tests_unit_core_easy_LDADD = $(CORE_TEST_LIBS)
tests_unit_core_own_queues_LDADD = $(CORE_TEST_LIBS)
tests_unit_core_queue_LDADD = $(CORE_TEST_LIBS)
tests_unit_core_stress_LDADD = $(CORE_TEST_LIBS)
tests_unit_core_structures_LDADD = $(CORE_TEST_LIBS)

INSIDE_CORE_TEST_LIBS = tests/unit/core/librig.la $(DRIVER_INTERNALS)
tests_unit_core_build_batch_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_guest_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_range_tree_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_threads_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_traffic_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_verify_LDADD = $(INSIDE_CORE_TEST_LIBS)
tests_unit_core_build_batch_LDFLAGS = -Wl,--wrap=rta_accel_build
tests_unit_core_threads_LDFLAGS = -Wl,--wrap=rta_accel_build,--wrap=rta_soft_trace
tests_unit_core_traffic_LDFLAGS = -Wl,--wrap=rta_backend_find

if HAVE_DIRECTX
check_PROGRAMS += tests/unit/core/dxr-layout
TESTS += tests/unit/core/dxr-layout
tests_unit_core_dxr_layout_CPPFLAGS = $(AM_CPPFLAGS) $(DIRECTX_CFLAGS)
tests_unit_core_dxr_layout_LDADD = $(CMOCKA_LIBS)
endif
endif
