# The floating-point operators and the geometry unit, each alone.
EXTRA_DIST += tests/hw/fp.sv

if HAVE_VERILATOR

check_PROGRAMS += tests/hw/fp tests/hw/geometry
TESTS += tests/hw/fp tests/hw/geometry
VERILATED += tests/hw/fp tests/hw/geometry

FP_FILES = $(filter $(srcdir)/hw/rtl/fp/%,$(RTL_FILES))

tests/hw/fp-hot.cc: $(FP_FILES) $(srcdir)/tests/hw/fp.sv
	$(VERILATE) --top-module fp $^
tests_hw_fp_SOURCES = tests/hw/fp.cc tests/hw/bits.h
nodist_tests_hw_fp_SOURCES = tests/hw/fp-hot.cc tests/hw/fp-cold.cc
tests_hw_fp_CPPFLAGS = $(VERILATED_CPPFLAGS) -isystem tests/hw/fp.dir
tests_hw_fp_LDADD = sim/libverilated.la
$(tests_hw_fp_OBJECTS): tests/hw/fp-hot.cc

tests/hw/geometry-hot.cc: $(RTL_LIST) $(RTL_FILES)
	$(VERILATE) -F $(RTL_LIST) --top-module rta_geometry
tests_hw_geometry_SOURCES = tests/hw/geometry.cc tests/hw/bits.h tests/hw/leaves.h
nodist_tests_hw_geometry_SOURCES = tests/hw/geometry-hot.cc tests/hw/geometry-cold.cc
tests_hw_geometry_CPPFLAGS = $(VERILATED_CPPFLAGS) -isystem tests/hw/geometry.dir
tests_hw_geometry_LDADD = $(SCENE_LIBS) sim/libverilated.la
$(tests_hw_geometry_OBJECTS): tests/hw/geometry-hot.cc

SOAKS += soak-fp soak-geometry
soak-fp: tests/hw/fp
	tests/hw/fp 100000000
soak-geometry: tests/hw/geometry
	tests/hw/geometry 1000

endif
