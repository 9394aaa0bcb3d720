EXTRA_DIST += tests/bench/board.sh

.PHONY: bench-board
bench-board: all
	$(SHELL) $(top_srcdir)/tests/bench/board.sh

if HAVE_VIRTUAL_BOARD
SOAKS += bench-board
endif
