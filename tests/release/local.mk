TESTS += tests/release/headers.sh tests/release/layers.sh tests/release/old-programs.sh
if HAVE_COMMAND
TESTS += tests/release/old-commands.sh
endif
EXTRA_DIST += \
	tests/release/abi \
	tests/release/headers.sh \
	tests/release/installed \
	tests/release/layers.py \
	tests/release/layers.sh \
	tests/release/old-commands.sh \
	tests/release/old-programs.sh \
	tests/release/private.abignore \
	tests/release/v1 \
	tests/release/variant

INSTALLED_DEVICES = soft
if HAVE_VERILATOR
INSTALLED_DEVICES += sim
endif

installcheck-local:
	CC='$(CC)' $(srcdir)/tests/release/installed $(srcdir)/docs/examples/triangle.c \
		'$(bindir)' '$(libdir)' $(INSTALLED_DEVICES)

BUILD_VARIANTS = address thread stress-address stress-thread coverage minimal bare
if HAVE_VULKAN
BUILD_VARIANTS += vulkan-address
endif
SOAKS += $(BUILD_VARIANTS:%=check-%)
CLEAN_DIRS += $(BUILD_VARIANTS:%=variant-%)

.PHONY: $(BUILD_VARIANTS:%=check-%)
$(BUILD_VARIANTS:%=check-%):
	MAKE='$(MAKE)' $(srcdir)/tests/release/variant $(@:check-%=%) $(srcdir)

# Each release has a directory of baselines, and all are checked. Additions pass; any other change fails.
BASELINES = $(srcdir)/tests/release/abi
ABI_DUMPS = librtaccel.abi types.abi
if HAVE_SCENE
ABI_DUMPS += librtaccel-scene.abi
endif
ABIDW = abidw --headers-dir $(srcdir)/driver/include/rtaccel --drop-private-types \
	--drop-undefined-syms --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed \
	--no-show-locs --short-locs --exported-interfaces-only
ABIDIFF = abidiff --no-added-syms --suppressions $(srcdir)/tests/release/private.abignore

# Many types pass as uint32_t or void *, so abidw finds them only through a variable of each.
libtypes.so: $(pkginclude_HEADERS) driver/include/rtaccel/scene.h
	$(AM_V_GEN)sed -nE 's/^(struct|union|enum) (rta_[a-z0-9_]+) \{.*/\1 \2 a_\2;/p' $^ | \
		$(CC) -g -shared -fPIC -I$(srcdir)/driver/include -include rtaccel/scene.h -o $@ -x c -

types.abi: libtypes.so
	$(AM_V_GEN)$(ABIDW) $< --out-file $@

%.abi: %.la
	$(AM_V_GEN)$(ABIDW) .libs/$*.so --out-file $@

.PHONY: lint-abi abi-baseline
lint-abi: $(ABI_DUMPS)
	for dump in $^; do \
		for baseline in $(BASELINES)/*/$$dump; do \
			$(ABIDIFF) $$baseline $$dump || { echo "This breaks $$baseline."; exit 1; }; \
		done; \
	done

abi-baseline: $(ABI_DUMPS)
	$(MKDIR_P) $(BASELINES)/$(VERSION)
	cp $^ $(BASELINES)/$(VERSION)

CLEANFILES += $(ABI_DUMPS) libtypes.so
