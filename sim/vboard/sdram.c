// SPDX-License-Identifier: MIT
/*
 * Each time is at least the longest that any of the ULX3S's four SDRAM chips asks for;
 * docs/board.md names them. What the model lacks (interrupted bursts, automatic
 * precharge, power-down) counts as a violation too, so it cannot go unnoticed.
 */
#include "sdram.h"

#include <glib.h>

#define ROWS 8192
#define COLUMNS 512
#define WORDS (SDRAM_BANKS * ROWS * COLUMNS)
#define A10 0x400

#define T_POWER_UP (200 * MICROSECOND)
#define T_CK_CL2 (10 * NANOSECOND)
#define T_CK_CL3 (7 * NANOSECOND)
#define T_RCD (21 * NANOSECOND)
#define T_RP (21 * NANOSECOND)
#define T_RAS (45 * NANOSECOND)
#define T_RAS_MAX (100 * MICROSECOND)
#define T_RC (67500LL)
#define T_RRD (14 * NANOSECOND)
#define T_RFC (70 * NANOSECOND)
#define T_WR (20 * NANOSECOND)
#define T_REFI (64 * MILLISECOND / ROWS)
#define MRD_CLOCKS 2
#define FIRST_REFRESHES 8

void sdram_init(struct sdram *sdram, picoseconds period, uint32_t seed)
{
	*sdram = (struct sdram){ .words = g_new(uint16_t, WORDS), .period = period };
	for (uint32_t i = 0; i < WORDS; i++)
		sdram->words[i] = (i + seed) * 0x9e3779b1U >> 16;
	for (int i = 0; i < SDRAM_BANKS; i++)
		sdram->banks[i].open = true; /* unknown, so the first command must precharge */
}

void sdram_free(struct sdram *sdram)
{
	g_free(sdram->words);
}

static void require(struct sdram *sdram, bool holds, const char *rule)
{
	if (!holds && !sdram->violation)
		sdram->violation = rule;
}

static void require_since(struct sdram *sdram, picoseconds event, picoseconds least,
			  const char *rule)
{
	require(sdram, sdram->now - event >= least, rule);
}

static void require_idle(struct sdram *sdram, const struct sdram_bank *banks, int count)
{
	for (const struct sdram_bank *bank = banks; bank < banks + count; bank++) {
		require(sdram, !bank->open, "a bank must be precharged first");
		require_since(sdram, bank->precharged, T_RP, "tRP");
		require_since(sdram, bank->activated, T_RC, "tRC");
	}
}

static void load_mode(struct sdram *sdram, const struct sdram_pins *pins)
{
	require_idle(sdram, sdram->banks, SDRAM_BANKS);
	require(sdram, sdram->refreshes >= FIRST_REFRESHES, "power-up needs eight refreshes");
	require(sdram, !pins->bank && (pins->address & ~0x13) == 0x20, "unsupported mode");
	sdram->cas_latency = pins->address & 0x10 ? 3 : 2;
	sdram->burst_length = 1 << (pins->address & 3);
	require(sdram, sdram->period >= (sdram->cas_latency == 2 ? T_CK_CL2 : T_CK_CL3), "tCK");
	sdram->mode_loaded = sdram->now;
	sdram->refresh_deadline = sdram->now + 2 * T_REFI;
}

/* One refresh may be late, and none can be saved up, which is stricter than 8192 in 64 ms. */
static void refresh(struct sdram *sdram)
{
	require_idle(sdram, sdram->banks, SDRAM_BANKS);
	sdram->refreshes++;
	sdram->refreshed = sdram->now;
	sdram->refresh_deadline = MIN(sdram->refresh_deadline + T_REFI, sdram->now + 2 * T_REFI);
}

static void precharge(struct sdram *sdram, unsigned int index)
{
	struct sdram_bank *bank = &sdram->banks[index];

	if (!bank->open)
		return;
	require(sdram, !sdram->burst_left || sdram->burst_bank != index, "a burst was cut short");
	require_since(sdram, bank->activated, T_RAS, "tRAS");
	require(sdram, !sdram->mode_loaded || sdram->now - bank->activated <= T_RAS_MAX,
		"tRAS max");
	require_since(sdram, bank->written, T_WR, "tWR");
	bank->open = false;
	bank->precharged = sdram->now;
}

static void activate(struct sdram *sdram, struct sdram_bank *bank, uint16_t row)
{
	require(sdram, sdram->mode_loaded, "the mode must be loaded first");
	require_idle(sdram, bank, 1);
	require_since(sdram, sdram->activated, T_RRD, "tRRD");
	bank->open = true;
	bank->row = row % ROWS;
	bank->activated = sdram->activated = sdram->now;
}

static void start_burst(struct sdram *sdram, const struct sdram_pins *pins)
{
	const struct sdram_bank *bank = &sdram->banks[pins->bank];

	require(sdram, bank->open && sdram->mode_loaded, "a row must be open");
	require_since(sdram, bank->activated, T_RCD, "tRCD");
	require(sdram, !sdram->burst_left, "a burst was cut short");
	require(sdram, !(pins->address & A10), "unsupported automatic precharge");
	sdram->burst_writes = pins->command == SDRAM_WRITE;
	sdram->burst_left = sdram->burst_length;
	sdram->burst_bank = pins->bank;
	sdram->burst_address = (pins->bank * ROWS + bank->row) * COLUMNS + pins->address % COLUMNS;
}

static void obey(struct sdram *sdram, const struct sdram_pins *pins)
{
	require_since(sdram, 0, T_POWER_UP, "power-up needs a pause of 200 us");
	require_since(sdram, sdram->refreshed, T_RFC, "tRFC");
	require_since(sdram, sdram->mode_loaded, MRD_CLOCKS * sdram->period, "tMRD");
	switch (pins->command) {
	case SDRAM_LOAD_MODE:
		load_mode(sdram, pins);
		break;
	case SDRAM_REFRESH:
		refresh(sdram);
		break;
	case SDRAM_PRECHARGE:
		for (unsigned int i = 0; i < SDRAM_BANKS; i++)
			if (pins->address & A10 || i == pins->bank)
				precharge(sdram, i);
		break;
	case SDRAM_ACTIVATE:
		activate(sdram, &sdram->banks[pins->bank], pins->address);
		break;
	case SDRAM_WRITE:
	case SDRAM_READ:
		start_burst(sdram, pins);
		break;
	default:
		require(sdram, false, "a burst was cut short");
	}
}

static void continue_burst(struct sdram *sdram, const struct sdram_pins *pins)
{
	uint32_t address = sdram->burst_address, wrap = sdram->burst_length - 1;
	uint16_t *word = &sdram->words[address];

	if (sdram->burst_writes) {
		uint16_t kept = (pins->dqm & 1 ? 0x00ff : 0) | (pins->dqm & 2 ? 0xff00 : 0);

		require(sdram, pins->fpga_drives, "nothing drives the data of a write");
		*word = (*word & kept) | (pins->from_fpga & ~kept);
		sdram->banks[sdram->burst_bank].written = sdram->now;
	} else {
		sdram->outputs[sdram->cas_latency] = *word | sdram->stuck_bits;
		sdram->driving |= 1U << sdram->cas_latency;
	}
	sdram->burst_address = (address & ~wrap) | ((address + 1) & wrap);
	sdram->burst_left--;
}

void sdram_edge(struct sdram *sdram, struct sdram_pins *pins)
{
	sdram->now += sdram->period;
	require(sdram, pins->inverted, "the clock rises while the command changes");
	require(sdram, !sdram->mode_loaded || sdram->now <= sdram->refresh_deadline, "tREF");
	if (pins->selected && pins->command != SDRAM_NOP)
		obey(sdram, pins);
	if (sdram->burst_left)
		continue_burst(sdram, pins);

	/* A word is on the bus from the edge before its own until a little after it. */
	require(sdram, !pins->fpga_drives || !(sdram->driving & 3 || sdram->drove),
		"both sides drive the data bus");
	require(sdram, !pins->dqm || !(sdram->driving & 4), "DQM masks a word of a read");
	sdram->drove = sdram->driving & 1;
	pins->to_fpga = sdram->drove ? sdram->outputs[0] : 0xdead;
	sdram->driving >>= 1;
	for (unsigned int i = 0; i + 1 < G_N_ELEMENTS(sdram->outputs); i++)
		sdram->outputs[i] = sdram->outputs[i + 1];
}
