// SPDX-License-Identifier: MIT
/* The virtual board's chips must object to a design that breaks their rules. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "../../sim/vboard/ftdi.h"
#include "../../sim/vboard/sdram.h"

#define PERIOD (10 * NANOSECOND)
#define PAUSE_CLOCKS 20000
#define POWER_UP "X..F......F......F......F......F......F......F......F......M."

/*
 * One character a clock: Activate, Read, Write and Precharge for bank 0, B to
 * activate bank 1, X to precharge all, reFresh, Mode, and a dot for nothing.
 * The FPGA drives the data bus at W and d.
 */
static void play(struct sdram *sdram, const char *script)
{
	static const char commands[] = "MFPAWR";

	for (; *script; script++) {
		const char *command = strchr(commands, *script == 'X' ? 'P' :
						       *script == 'B' ? 'A' :
									*script);
		struct sdram_pins pins = {
			.selected = true,
			.inverted = true,
			.command = command ? command - commands : SDRAM_NOP,
			.bank = *script == 'B',
			.address = *script == 'X' ? 0x400 :
				   *script == 'M' ? 0x23 :
						    0,
			.fpga_drives = *script == 'W' || *script == 'd',
		};

		sdram_edge(sdram, &pins);
	}
}

static void expect_sdram(int pause, const char *script, int idle, const char *violation)
{
	struct sdram sdram;

	sdram_init(&sdram, PERIOD, 1);
	for (int i = 0; i < pause; i++)
		play(&sdram, ".");
	play(&sdram, script);
	for (int i = 0; i < idle; i++)
		play(&sdram, ".");
	assert_string_equal(sdram.violation ? sdram.violation : "", violation);
	sdram_free(&sdram);
}

static void sdram_checks_its_timing(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ POWER_UP "A..R..........Wddddddd.P..F......A", "" },
		{ POWER_UP "A.R", "tRCD" },
		{ POWER_UP "A...P", "tRAS" },
		{ POWER_UP "A......P.A", "tRP" },
		{ POWER_UP "AB", "tRRD" },
		{ POWER_UP "F.....A", "tRFC" },
		{ POWER_UP "MA", "tMRD" },
		{ POWER_UP "A..WdddddddP", "tWR" },
		{ POWER_UP "A..R.........W", "both sides drive the data bus" },
		{ POWER_UP "A..R......R", "a burst was cut short" },
		{ POWER_UP "A..Wdddddd.", "nothing drives the data of a write" },
		{ POWER_UP "R", "a row must be open" },
		{ POWER_UP "A.......F", "a bank must be precharged first" },
		{ "X..F......M", "power-up needs eight refreshes" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		expect_sdram(PAUSE_CLOCKS, cases[i][0], 0, cases[i][1]);
	expect_sdram(PAUSE_CLOCKS - 2, "X", 0, "power-up needs a pause of 200 us");
	expect_sdram(PAUSE_CLOCKS, POWER_UP, 1600, "tREF");
}

/* One character a clock: OE# low, with RD# too, WR# low, with the bus Driven too, SIWU# low. */
static void expect_fifo(const char *script, const char *violation)
{
	struct ftdi chip = { .type = &ftdi_ft232h };

	for (; *script; script++) {
		struct fifo_pins before = {
			.oe_n = !strchr("or", *script),
			.rd_n = *script != 'r',
			.wr_n = !strchr("wd", *script),
			.siwu_n = *script != 's',
			.fpga_drives = *script == 'd',
		}, after = before;

		ftdi_fifo_edge(&chip, &before, &after);
	}
	assert_string_equal(chip.violation ? chip.violation : "", violation);
}

static void ft232h_checks_its_bus(void **state G_GNUC_UNUSED)
{
	expect_fifo("orr.dd.orsssssssssssssss.", "");
	expect_fifo("r", "OE# must fall a clock before RD#");
	expect_fifo("ord", "both sides drive the data bus");
	expect_fifo("do", "both sides drive the data bus");
	expect_fifo("w", "nothing drives the data of a write");
	expect_fifo("ssssssssssssss.", "SIWU# needs a pulse of 250 ns");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sdram_checks_its_timing),
		cmocka_unit_test(ft232h_checks_its_bus),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
