/* SPDX-License-Identifier: MIT */
/* The FPGA, the SDRAM and one FTDI chip, wired together and running in board time. */
#ifndef VBOARD_BOARD_H
#define VBOARD_BOARD_H

#include "fpga.h"
#include "ftdi.h"
#include "sdram.h"

struct board {
	struct ftdi chip; /* its type, strings and EEPROM are set before board_power_up() */
	struct sdram sdram;
	struct fpga *fpga;
	struct pins pins;
	picoseconds now, periods[CLOCK_COUNT], next_edges[CLOCK_COUNT];
	bool stopped[CLOCK_COUNT]; /* by a fault */
};

void board_power_up(struct board *board, int seed);
void board_free(struct board *board);
void board_run(struct board *board, picoseconds duration);

#endif
