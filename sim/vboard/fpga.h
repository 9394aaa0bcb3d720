/* SPDX-License-Identifier: MIT */
/* The Verilated board design, for C. */
#ifndef VBOARD_FPGA_H
#define VBOARD_FPGA_H

#include "pins.h"

#ifdef __cplusplus
extern "C" {
#endif

enum fpga_clock {
	CLOCK_CORE,
	CLOCK_SDRAM,
	CLOCK_FIFO,
	CLOCK_COUNT,
};

struct fpga;

/* Registers and RAMs without an initial value start with random bits. */
struct fpga *fpga_create(int seed);
void fpga_destroy(struct fpga *fpga);

/* For the two clocks of the PLL. */
uint32_t fpga_clock_hz(const struct fpga *fpga, enum fpga_clock clock);

/* A rising edge of @clock: takes the inputs in that clock's @pins, and updates the outputs. */
void fpga_edge(struct fpga *fpga, enum fpga_clock clock, struct pins *pins);

#ifdef __cplusplus
}
#endif
#endif
