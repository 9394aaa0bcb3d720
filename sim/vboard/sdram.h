/* SPDX-License-Identifier: MIT */
/* A 32 MB, 16-bit SDR SDRAM at its pins, which checks the rules of its datasheet. */
#ifndef VBOARD_SDRAM_H
#define VBOARD_SDRAM_H

#include "pins.h"

#define SDRAM_BANKS 4

enum sdram_command {
	SDRAM_LOAD_MODE,
	SDRAM_REFRESH,
	SDRAM_PRECHARGE,
	SDRAM_ACTIVATE,
	SDRAM_WRITE,
	SDRAM_READ,
	SDRAM_TERMINATE,
	SDRAM_NOP,
};

struct sdram_bank {
	bool open;
	uint16_t row;
	picoseconds activated, precharged, written;
};

struct sdram {
	uint16_t *words;
	uint16_t stuck_bits;   /* of the data bus: they read as one */
	const char *violation; /* the first rule that was broken */

	picoseconds period, now, activated, refreshed, mode_loaded, refresh_deadline;
	struct sdram_bank banks[SDRAM_BANKS];
	unsigned int refreshes, cas_latency, burst_length;

	bool burst_writes;
	unsigned int burst_left, burst_bank;
	uint32_t burst_address;

	/* Bit i, or word i, belongs to the edge i clocks from now. */
	unsigned int driving;
	uint16_t outputs[4];
	bool drove;
};

/* The contents start as noise. */
void sdram_init(struct sdram *sdram, picoseconds period, uint32_t seed);
void sdram_free(struct sdram *sdram);

/* One rising edge of the chip's clock. Sets pins->to_fpga to the word that is valid at it. */
void sdram_edge(struct sdram *sdram, struct sdram_pins *pins);

#endif
