# The whole core beside the software device, command by command.
if HAVE_VERILATOR
if HAVE_CMOCKA

check_LTLIBRARIES += tests/hw/libraw.la
tests_hw_libraw_la_SOURCES = \
	tests/hw/raw-scene.c \
	tests/hw/raw-scene.h \
	tests/hw/raw.c \
	tests/hw/raw.h
RAW_LIBS = tests/hw/libraw.la $(DRIVER_INTERNALS) $(CMOCKA_LIBS)

# These hold the driver, so they cannot find the module beside librtaccel.
SIM_MODULE = $(abs_top_builddir)/.libs/rtaccel-sim.so
AM_TESTS_ENVIRONMENT += export RTACCEL_SIM_MODULE="$${RTACCEL_SIM_MODULE:-$(SIM_MODULE)}";

CORE_TESTS = \
	tests/faults/bad-commands \
	tests/faults/bad-trees \
	tests/faults/interruptions \
	tests/hw/commands
check_PROGRAMS += $(CORE_TESTS)
TESTS += $(CORE_TESTS)
tests_faults_bad_commands_LDADD = $(RAW_LIBS)
tests_faults_bad_trees_LDADD = $(RAW_LIBS)
tests_faults_interruptions_LDADD = $(RAW_LIBS)
tests_hw_commands_LDADD = $(RAW_LIBS)

endif
endif
