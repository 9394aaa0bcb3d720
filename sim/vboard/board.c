// SPDX-License-Identifier: MIT
/* Delivers the edges of three unrelated clocks in the order of their times. */
#include "board.h"

#define PLL_LOCK_TIME (200 * NANOSECOND)

void board_power_up(struct board *board, int seed)
{
	board->fpga = fpga_create(seed);
	board->pins = (struct pins){
		.fifo = { .rxf_n = 1, .txe_n = 1, .oe_n = 1, .rd_n = 1, .wr_n = 1, .siwu_n = 1 },
		.uart = { .from_fpga = 1, .to_fpga = 1 },
	};

	/* The real PLL locks its two clocks together. These drift through every phase instead. */
	board->periods[CLOCK_CORE] = SECOND / fpga_clock_hz(board->fpga, CLOCK_CORE);
	board->periods[CLOCK_SDRAM] = SECOND / fpga_clock_hz(board->fpga, CLOCK_SDRAM) + 7;
	board->periods[CLOCK_FIFO] = SECOND / FTDI_FIFO_HZ + 5;

	sdram_init(&board->sdram, board->periods[CLOCK_SDRAM], seed);
	ftdi_power_up(&board->chip);
	board_run(board, PLL_LOCK_TIME);
	board->pins.pll_locked = true;
}

void board_free(struct board *board)
{
	sdram_free(&board->sdram);
	fpga_destroy(board->fpga);
}

static void deliver_edge(struct board *board, enum fpga_clock clock)
{
	struct pins *pins = &board->pins;
	struct fifo_pins before = pins->fifo;

	if (clock == CLOCK_CORE)
		ftdi_uart_step(&board->chip, board->now, &pins->uart);
	if (board->stopped[clock] || (clock == CLOCK_FIFO && !ftdi_fifo_clock_runs(&board->chip)))
		return;

	fpga_edge(board->fpga, clock, pins);
	if (clock == CLOCK_FIFO)
		ftdi_fifo_edge(&board->chip, &before, &pins->fifo);
	/* The chip's edge comes half a clock later, and the FPGA's next edge takes its word. */
	if (clock == CLOCK_SDRAM)
		sdram_edge(&board->sdram, &pins->sdram);
}

void board_run(struct board *board, picoseconds duration)
{
	for (picoseconds end = board->now + duration; board->now < end;) {
		enum fpga_clock first = CLOCK_CORE;

		for (enum fpga_clock clock = CLOCK_SDRAM; clock < CLOCK_COUNT; clock++)
			if (board->next_edges[clock] < board->next_edges[first])
				first = clock;
		board->now = board->next_edges[first];
		board->next_edges[first] += board->periods[first];
		deliver_edge(board, first);
	}
}
