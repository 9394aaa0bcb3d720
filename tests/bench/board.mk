EXTRA_DIST += tests/bench/board.sh
.PHONY: bench-board

if HAVE_COMMAND
check_PROGRAMS += tests/bench/board-rates
tests_bench_board_rates_LDADD = driver/cli/libscene.la librtaccel.la -lm

if HAVE_VIRTUAL_BOARD
SOAKS += bench-board
bench-board: all tests/bench/board-rates$(EXEEXT)
	$(SHELL) $(top_srcdir)/tests/bench/board.sh
endif
endif
