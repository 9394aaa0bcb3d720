/* SPDX-License-Identifier: MIT */
/* The wires between the FPGA and the chips around it, and the unit of board time. */
#ifndef VBOARD_PINS_H
#define VBOARD_PINS_H

#include <stdbool.h>
#include <stdint.h>

typedef int64_t picoseconds;

#define NANOSECOND 1000LL
#define MICROSECOND (1000 * NANOSECOND)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

struct sdram_pins {
	bool selected;	 /* CKE is high and CS# low */
	bool inverted;	 /* the chip's clock is the inverse of the controller's */
	uint8_t command; /* RAS#, CAS#, WE# */
	uint8_t bank, dqm;
	uint16_t address;
	bool fpga_drives;
	uint16_t from_fpga, to_fpga;
};

struct fifo_pins {
	bool rxf_n, txe_n;
	bool oe_n, rd_n, wr_n, siwu_n;
	bool fpga_drives;
	uint8_t from_fpga, to_fpga;
};

struct uart_pins {
	bool from_fpga, to_fpga;
};

struct pins {
	bool pll_locked;
	uint8_t leds;
	struct sdram_pins sdram;
	struct fifo_pins fifo;
	struct uart_pins uart;
};

#endif
