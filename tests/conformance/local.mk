if HAVE_JANSSON
check_PROGRAMS += tests/conformance/run-case
tests_conformance_run_case_SOURCES = \
	tests/conformance/case.c \
	tests/conformance/case.h \
	tests/conformance/run-case.c
tests_conformance_run_case_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
tests_conformance_run_case_LDADD = $(SCENE_LIBS) $(JANSSON_LIBS)
# Without libtool's wrapper script, which would take longer than most cases.
tests_conformance_run_case_LDFLAGS = -no-install

TESTS += tests/conformance/soft.sh
if HAVE_VERILATOR
TESTS += tests/conformance/sim.sh
endif
if HAVE_VIRTUAL_BOARD
TESTS += tests/conformance/usb.sh
endif
endif

EXTRA_DIST += \
	tests/conformance/README.md \
	tests/conformance/cases \
	tests/conformance/check \
	tests/conformance/sim.sh \
	tests/conformance/soft.sh \
	tests/conformance/usb.sh
