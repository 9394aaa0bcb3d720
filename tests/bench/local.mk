include tests/bench/board.mk
