if HAVE_CMOCKA
check_LTLIBRARIES += tests/unit/core/librig.la
tests_unit_core_librig_la_SOURCES = tests/unit/core/rig.c tests/unit/core/rig.h
tests_unit_core_librig_la_LIBADD = $(CMOCKA_LIBS)

core_tests = tests/unit/core/buffers tests/unit/core/drafts tests/unit/core/queue \
	tests/unit/core/structures tests/unit/core/verify
check_PROGRAMS += $(core_tests)
TESTS += $(core_tests)
tests_unit_core_buffers_LDADD = tests/unit/core/librig.la librtaccel.la
tests_unit_core_drafts_LDADD = tests/unit/core/librig.la librtaccel.la
tests_unit_core_queue_LDADD = tests/unit/core/librig.la librtaccel.la
tests_unit_core_structures_LDADD = tests/unit/core/librig.la librtaccel.la
tests_unit_core_verify_LDADD = tests/unit/core/librig.la $(DRIVER_INTERNALS)

if HAVE_DIRECTX
check_PROGRAMS += tests/unit/core/dxr-layout
TESTS += tests/unit/core/dxr-layout
tests_unit_core_dxr_layout_CPPFLAGS = $(AM_CPPFLAGS) $(DIRECTX_CFLAGS)
tests_unit_core_dxr_layout_LDADD = $(CMOCKA_LIBS)
endif
endif
