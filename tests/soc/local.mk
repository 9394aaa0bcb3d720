EXTRA_DIST += \
	tests/soc/capture-v1.rtacap \
	tests/soc/in-vsoc.sh \
	tests/soc/litex/designs.py \
	tests/soc/litex/host.py \
	tests/soc/litex/run.py \
	tests/soc/proofs \
	tests/soc/proofs.sh \
	tests/soc/registers.sh \
	tests/soc/replay.sh \
	tests/soc/vsoc.sh

TESTS += tests/soc/registers.sh
SOC_TEST_ENVIRONMENT = top_srcdir='$(abs_top_srcdir)' top_builddir='$(abs_top_builddir)'

if HAVE_YOSYS
TESTS += tests/soc/proofs.sh
SOAKS += soak-soc-proofs
soak-soc-proofs:
	$(SOC_TEST_ENVIRONMENT) $(srcdir)/tests/soc/proofs.sh 128 256

# Debian has neither LiteX nor cocotb. To use your own, set LITEX_INTERPRETER.
LITEX_ENVIRONMENT = $(abs_builddir)/tests/soc/litex-environment
LITEX_INTERPRETER = $(LITEX_ENVIRONMENT)/bin/python
SOAKS += $(if $(shell command -v micromamba),soak-litex)
CLEAN_DIRS += $(LITEX_ENVIRONMENT) tests/soc/litex-designs

$(LITEX_ENVIRONMENT)/bin/python:
	micromamba create -q -y -p $(LITEX_ENVIRONMENT) -c conda-forge python=3.11 litex 'cocotb>=2'

soak-litex: $(LITEX_INTERPRETER)
	PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$(abs_srcdir)/hw/litex $(LITEX_INTERPRETER) \
		$(srcdir)/tests/soc/litex/run.py tests/soc/litex-designs
endif

if HAVE_CMOCKA
check_PROGRAMS += tests/soc/capture
TESTS += tests/soc/capture
tests_soc_capture_SOURCES = tests/soc/capture.c tests/soc/terrain.h
tests_soc_capture_LDFLAGS = -Wl,--wrap=pwrite64
tests_soc_capture_LDADD = $(DRIVER_INTERNALS) $(CMOCKA_LIBS) $(ZLIB_LIBS)
endif

if HAVE_COMMAND
TESTS += tests/soc/replay.sh

if HAVE_VERILATOR
if HAVE_VFIO
TESTS += tests/soc/vsoc.sh
SOAKS += soak-vsoc
soak-vsoc: rtaccel$(EXEEXT) sim/rtaccel-vsoc tests/conformance/run-case$(EXEEXT)
	$(SOC_TEST_ENVIRONMENT) $(srcdir)/tests/soc/vsoc.sh all
	$(SOC_TEST_ENVIRONMENT) $(srcdir)/tests/soc/vsoc.sh quick --card intx --stalls 1
	$(SOC_TEST_ENVIRONMENT) $(srcdir)/tests/soc/vsoc.sh quick --card uio
endif
endif
endif

if HAVE_VERILATOR
if HAVE_CMOCKA

check_PROGRAMS += tests/soc/shell
TESTS += tests/soc/shell
tests_soc_shell_LDADD = $(VSOC_LIBS) $(CMOCKA_LIBS)

if HAVE_VFIO
check_PROGRAMS += tests/soc/driver
TESTS += tests/soc/driver
MOCKED_CALLS = __open_2 ioctl open poll read readlink rta_mmio_read rta_mmio_write scandir write
tests_soc_driver_SOURCES = \
	tests/soc/driver.c \
	tests/soc/mock-kernel.c \
	tests/soc/mock-kernel.h \
	tests/soc/terrain.h
tests_soc_driver_LDFLAGS = $(MOCKED_CALLS:%=-Wl,--wrap=%)
tests_soc_driver_LDADD = $(DRIVER_INTERNALS) $(VSOC_LIBS) $(CMOCKA_LIBS)

# The same two programs, with the shell for another width of bus.
SOAKS += soak-soc-64 soak-soc-128 soak-soc-256
CLEAN_DIRS += sim/vsoc/shell-* tests/soc/*-bits
COMPILE_SHELL = $(CXXCOMPILE) $(VERILATED_CPPFLAGS) -isystem sim/vsoc/shell-$*.dir $(HOT_FLAGS) -c
SHELL_VARIANT_LIBS = $(addprefix sim/vsoc/shell-$*-,model.o hot.o cold.o) sim/vsoc/libsoc.la \
	sim/libverilated.la $(CMOCKA_LIBS)

soak-soc-%: sim/vsoc/shell-%-hot.cc tests/soc/shell$(EXEEXT) tests/soc/driver$(EXEEXT)
	$(COMPILE_SHELL) -o sim/vsoc/shell-$*-model.o $(srcdir)/sim/vsoc/model.cc
	$(COMPILE_SHELL) -o sim/vsoc/shell-$*-hot.o $<
	$(COMPILE_SHELL) -O0 -o sim/vsoc/shell-$*-cold.o sim/vsoc/shell-$*-cold.cc
	$(subst $@,tests/soc/shell-$*-bits,$(CXXLINK)) $(tests_soc_shell_OBJECTS) $(SHELL_VARIANT_LIBS)
	$(subst $@,tests/soc/driver-$*-bits,$(CXXLINK)) $(tests_soc_driver_LDFLAGS) \
		$(tests_soc_driver_OBJECTS) $(DRIVER_INTERNALS) $(SHELL_VARIANT_LIBS)
	tests/soc/shell-$*-bits 50
	tests/soc/driver-$*-bits
endif

endif
endif
