TESTS += tests/release/headers.sh
EXTRA_DIST += \
	tests/release/headers.sh \
	tests/release/installed \
	tests/release/librtaccel.abi \
	tests/release/variant

INSTALLED_DEVICES = soft
if HAVE_VERILATOR
INSTALLED_DEVICES += sim
endif

installcheck-local:
	CC='$(CC)' $(srcdir)/tests/release/installed $(srcdir)/docs/examples/triangle.c \
		'$(bindir)' '$(libdir)' $(INSTALLED_DEVICES)

BUILD_VARIANTS = address thread coverage minimal
SOAKS += $(BUILD_VARIANTS:%=check-%)
CLEAN_DIRS += $(BUILD_VARIANTS:%=variant-%)

.PHONY: $(BUILD_VARIANTS:%=check-%)
$(BUILD_VARIANTS:%=check-%):
	MAKE='$(MAKE)' $(srcdir)/tests/release/variant $(@:check-%=%) $(srcdir)

# The baseline is that of the last release. Additions pass; any other change fails.
ABI_BASELINE = $(srcdir)/tests/release/librtaccel.abi
ABIDW = abidw --headers-dir $(srcdir)/driver/include/rtaccel --drop-private-types \
	--drop-undefined-syms --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed \
	--no-show-locs --short-locs .libs/librtaccel.so

.PHONY: lint-abi abi-baseline
lint-abi: librtaccel.la
	$(ABIDW) --out-file librtaccel.abi
	abidiff --no-added-syms $(ABI_BASELINE) librtaccel.abi

abi-baseline: librtaccel.la
	$(ABIDW) --out-file $(ABI_BASELINE)

CLEANFILES += librtaccel.abi
