EXTRA_DIST += sim/vsoc/init sim/vsoc/install-kernel sim/vsoc/rtaccel-vsoc.in

if HAVE_VERILATOR

# The narrowest bus has the most logic, so the virtual SoC and the quick tests use that one.
VERILATE_SOC = $(VERILATE) $(SOC_DESIGN) -GAXI_ID_BITS=4 -GAXI_CORE_ID=5 -GAXI_RING_ID=10

sim/vsoc/shell-%-hot.cc: $(SOC_LISTS) $(SOC_FILES)
	$(VERILATE_SOC) -GAXI_DATA_BITS=$*

VERILATED += sim/vsoc/shell-64
noinst_LTLIBRARIES += sim/vsoc/libmodel.la sim/vsoc/libsoc.la
sim_vsoc_libmodel_la_SOURCES = sim/vsoc/model.cc
nodist_sim_vsoc_libmodel_la_SOURCES = sim/vsoc/shell-64-hot.cc sim/vsoc/shell-64-cold.cc
sim_vsoc_libmodel_la_CPPFLAGS = $(VERILATED_CPPFLAGS) -isystem sim/vsoc/shell-64.dir
$(sim_vsoc_libmodel_la_OBJECTS): sim/vsoc/shell-64-hot.cc

sim_vsoc_libsoc_la_SOURCES = \
	sim/vsoc/bus.c \
	sim/vsoc/bus.h \
	sim/vsoc/pins.h \
	sim/vsoc/soc.c \
	sim/vsoc/soc.h
VSOC_LIBS = sim/vsoc/libsoc.la sim/vsoc/libmodel.la sim/libverilated.la -lstdc++ -lm

pkglibexec_PROGRAMS = sim/vsoc/vsoc-hardware
sim_vsoc_vsoc_hardware_LDADD = $(VSOC_LIBS)
sim_vsoc_vsoc_hardware_SOURCES = \
	sim/vsoc/card.c \
	sim/vsoc/card.h \
	sim/vsoc/main.c \
	sim/vsoc/qemu.c \
	sim/vsoc/qemu.h \
	sim/vsoc/vtd.c \
	sim/vsoc/vtd.h

bin_SCRIPTS = sim/rtaccel-vsoc
CLEANFILES += sim/rtaccel-vsoc

sim/rtaccel-vsoc: sim/vsoc/rtaccel-vsoc.in sim/vsoc/init Makefile | sim/vsoc/vsoc-hardware$(EXEEXT)
	$(AM_V_GEN)sed -e 's|@pkglibexecdir[@]|$(pkglibexecdir)|' \
		-e '/^@init[@]$$/{r $(srcdir)/sim/vsoc/init' -e 'd}' $< >$@.tmp
	$(AM_V_at)chmod +x $@.tmp && mv $@.tmp $@

endif
