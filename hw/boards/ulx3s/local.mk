ULX3S = hw/boards/ulx3s

# The design as both the FPGA and the virtual board have it: all but the PLL.
listed_in = $(addprefix $(dir $(1)),$(shell cat $(1)))
BOARD_LISTS = $(RTL_LIST) $(srcdir)/hw/rtl/link/link.f $(srcdir)/$(ULX3S)/ulx3s.f
BOARD_FILES = $(foreach list,$(BOARD_LISTS),$(call listed_in,$(list)))

# Placement and routing: scripts that run inside nextpnr, and a library that they load.
PNR = $(ULX3S)/pnr
PNR_PY_FILES = $(PNR)/chipdb.py $(PNR)/design.py $(PNR)/main.py $(PNR)/native.py \
	$(PNR)/place.py $(PNR)/route.py $(PNR)/spread.py $(PNR)/timing.py $(PNR)/wires.py
PNR_C_FILES = $(PNR)/anneal.c $(PNR)/anneal.h $(PNR)/cost.c $(PNR)/cost.h $(PNR)/graph.c \
	$(PNR)/graph.h $(PNR)/heap.h $(PNR)/netlist.h $(PNR)/route.c $(PNR)/route.h $(PNR)/search.c \
	$(PNR)/search.h $(PNR)/slack.c $(PNR)/tiles.c $(PNR)/tiles.h $(PNR)/util.h

EXTRA_DIST += $(BOARD_LISTS) $(BOARD_FILES) $(ULX3S)/rta_ulx3s_pll.sv $(ULX3S)/ulx3s.lpf \
	$(PNR_PY_FILES) $(PNR_C_FILES) $(ULX3S)/fit-45f.ys $(ULX3S)/install-tools \
	$(ULX3S)/summary.awk
dist_pkgdata_DATA = hw/boards/ulx3s/70-rtaccel.rules hw/boards/ulx3s/ft232h.conf

NEXTPNR = nextpnr-ecp5
NEXTPNR_CHIPDB = /usr/share/nextpnr/ecp5/chipdb-$(FPGA:F=k).bin
SEED = 1
ECPPACK = ecppack
OPENFPGALOADER = openFPGALoader

# "make bitstream FPGA=45F" and "make program FPGA=45F" are for the smaller chip.
FPGA = 85F
BITSTREAM_85F = $(ULX3S)/rtaccel
BITSTREAM_45F = $(ULX3S)/rtaccel-45f
BITSTREAM = $(or $(BITSTREAM_$(FPGA)),$(error FPGA is 85F or 45F, not $(FPGA)))
FIT_45F = $(ULX3S)/fit-45f.ys

# The period of the core's clock, which rta_ulx3s_pkg.sv sets.
CORE_NS = 16.66

.PHONY: bitstream program bitstream-tools
bitstream-tools:
	@for tool in "$(YOSYS)" $(NEXTPNR) $(ECPPACK); do \
		command -v "$$tool" >/dev/null && continue; \
		echo "$${tool:-yosys} is missing: run ./bootstrap bitstream" >&2; exit 1; \
	done

# Cells are named after paths, and names sway the result, so Yosys runs in the source directory.
# The script's last part is left out: it spends minutes and gigabytes on naming cells.
$(BITSTREAM).json: $(BOARD_LISTS) $(BOARD_FILES) $(ULX3S)/rta_ulx3s_pll.sv $(FIT_$(FPGA)) \
		| bitstream-tools
	@$(MKDIR_P) $(ULX3S)
	$(AM_V_GEN)cd $(srcdir) && $(YOSYS) -q -l $(abs_builddir)/$(BITSTREAM)-yosys.log \
		-p 'verilog_defines -DRTA_ULX3S_$(FPGA)' \
		-p 'read_verilog -sv -defer $(patsubst $(srcdir)/%,%,$(filter %.sv,$^))' \
		-p '$(SYNTH_ECP5) -top rta_ulx3s -run :coarse' $(FIT_$(FPGA):%=-p 'script %') \
		-p '$(SYNTH_ECP5) -run coarse:check; check -assert; stat' \
		-p 'blackbox =A:whitebox; write_json $(abs_builddir)/$@.tmp'
	@mv $@.tmp $@

# Without the user's CFLAGS: nextpnr could not load a sanitizer, and rounding sways the result.
$(PNR).so: $(PNR_C_FILES)
	@$(MKDIR_P) $(ULX3S)
	$(AM_V_CC)$(CC) $(AM_CFLAGS) -fvisibility=default -fno-semantic-interposition -O3 \
		-fno-math-errno -ffp-contract=off -shared -fPIC -o $@ $(filter %.c,$^) -lm

# nextpnr fails if a clock misses its constraint, but only after it has written its output.
$(BITSTREAM).config: $(BITSTREAM).json $(ULX3S)/ulx3s.lpf $(PNR_PY_FILES) $(PNR).so
	$(AM_V_GEN)PYTHONPATH=$(srcdir)/$(PNR) PYTHONDONTWRITEBYTECODE=1 PNR_LIBRARY=$(PNR).so \
		PNR_CHIPDB=$(NEXTPNR_CHIPDB) PNR_SEED=$(SEED) PNR_CORE_NS=$(CORE_NS) \
		$(NEXTPNR) --$(FPGA:F=k) --package CABGA381 --speed 6 --seed $(SEED) -q \
		--no-place --pre-route $(srcdir)/$(PNR)/main.py \
		-l $(BITSTREAM)-nextpnr.log --json $< --lpf $(filter %.lpf,$^) --textcfg $@.tmp
	@mv $@.tmp $@

$(BITSTREAM).bit: $(BITSTREAM).config
	$(AM_V_GEN)$(ECPPACK) --compress $< $@

bitstream: $(BITSTREAM).bit
	@$(AWK) -f $(srcdir)/$(ULX3S)/summary.awk $(BITSTREAM)-nextpnr.log
	@echo "Bitstream: $<"

# PROGRAM_FLAGS=-f writes the flash, from which the board starts at every power-up.
program: $(BITSTREAM).bit
	$(OPENFPGALOADER) --board ulx3s $(PROGRAM_FLAGS) $<

CLEANFILES += $(BITSTREAM_85F).* $(BITSTREAM_85F)-* $(PNR).so
