# "make mutants" plants bugs in a copy of the sources; BUG=PATTERN picks some by name.
EXTRA_DIST += tests/mutants/bugs tests/mutants/plant
MUTANT_TREE = tests/mutants/tree
CLEAN_DIRS += $(MUTANT_TREE)

.PHONY: mutants
mutants:
	$(AM_V_at)$(MKDIR_P) tests/mutants
	$(AM_V_GEN)$(MAKE) $(AM_MAKEFLAGS) -s distdir distdir=$(MUTANT_TREE)
	$(AM_V_at)cd $(MUTANT_TREE) && ./configure -q CC='$(CC)' CXX='$(CXX)' CFLAGS=-O1 CXXFLAGS=-O0
	$(AM_V_at)MAKEFLAGS= $(srcdir)/tests/mutants/plant $(srcdir)/tests/mutants/bugs \
		$(MUTANT_TREE) "$$BUG"

if HAVE_VERILATOR
SOAKS += mutants
endif
