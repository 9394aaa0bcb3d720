AM_TESTS_ENVIRONMENT = \
	unset RTACCEL_CAPTURE RTACCEL_DEVICE RTACCEL_ISA RTACCEL_THREADS RTACCEL_USB_TIMEOUT \
		RTACCEL_VALIDATE RTACCEL_VERIFY; \
	export top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)' CC='$(CC)' CXX='$(CXX)' \
		CFLAGS='$(CFLAGS)' PYTHON3='$(PYTHON3)';
SH_LOG_COMPILER = $(SHELL)

# Tests of the public API link librtaccel.la; those that look inside link this.
DRIVER_INTERNALS = $(DRIVER_PARTS) -lm

include tests/support/local.mk
include tests/unit/local.mk
include tests/conformance/local.mk
include tests/equivalence/local.mk
include tests/points/local.mk
include tests/python/local.mk
include tests/hw/local.mk
include tests/soc/local.mk
include tests/faults/local.mk
include tests/vulkan/local.mk
include tests/mutants/local.mk
include tests/bench/local.mk
include tests/release/local.mk

EXTRA_DIST += tests/lint
TIDY_FLAGS = -I. -I$(srcdir) $(AM_CPPFLAGS) \
	$(VERILATED_CPPFLAGS) $(VERILATED:%=-isystem %.dir) -Wall -Wextra \
	-DSIM_ADDR_BITS=$(SIM_ADDR_BITS) \
	$(patsubst -I%,-isystem %,$(LIBUSB_CFLAGS) $(PYTHON_CFLAGS) $(UMOCKDEV_CFLAGS) $(LIBPNG_CFLAGS) $(DIRECTX_CFLAGS) \
		$(VULKAN_TEST_CPPFLAGS))

.PHONY: lint lint-format lint-tidy lint-shell lint-python
lint: lint-format lint-tidy lint-shell lint-python lint-rtl lint-abi

lint-format lint-shell lint-python:
	$(srcdir)/tests/lint $(@:lint-%=%) $(srcdir)

lint-tidy: $(VERILATED:=-hot.cc)
	$(AM_V_GEN)$(srcdir)/tests/lint tidy $(srcdir) $(TIDY_FLAGS)
