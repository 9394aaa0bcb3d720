AM_TESTS_ENVIRONMENT = \
	unset RTACCEL_DEVICE RTACCEL_ISA RTACCEL_THREADS RTACCEL_VERIFY; \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)';
SH_LOG_COMPILER = $(SHELL)

# Tests of the public API link librtaccel.la; those that look inside link this.
DRIVER_INTERNALS = $(DRIVER_PARTS) -lm

include tests/support/local.mk
include tests/unit/local.mk
include tests/conformance/local.mk
include tests/equivalence/local.mk
include tests/hw/local.mk
include tests/faults/local.mk
include tests/bench/local.mk
