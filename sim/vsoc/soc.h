/* SPDX-License-Identifier: MIT */
/* The shell on its bus, as a processor sees it. Time passes only inside these functions. */
#ifndef RTA_VSOC_SOC_H
#define RTA_VSOC_SOC_H

#include "bus.h"

struct vsoc {
	struct vsoc_model *model;
	struct vsoc_pins pins;
	struct vsoc_bus bus;

	uint32_t activity;	     /* ACTIVE_CLOCKS */
	uint64_t active_at, busy_at; /* when that was last seen to change, and STATUS.BUSY seen */
	uint64_t irq_edges;	     /* rising */
};

/* The caller has filled in the first members of @soc->bus, and zeroed the rest. */
void vsoc_init(struct vsoc *soc, int seed);
void vsoc_release(struct vsoc *soc);

/* Pulls the reset pin of the shell and of the bus. */
void vsoc_reset(struct vsoc *soc);

void vsoc_run(struct vsoc *soc, uint64_t clocks);
uint32_t vsoc_read(struct vsoc *soc, uint32_t offset);
void vsoc_write_bytes(struct vsoc *soc, uint32_t offset, uint32_t value, uint32_t strobe);

static inline void vsoc_write(struct vsoc *soc, uint32_t offset, uint32_t value)
{
	vsoc_write_bytes(soc, offset, value, 0xf);
}

/* Whether more clocks would change nothing until the next register write. */
bool vsoc_is_idle(struct vsoc *soc);

#endif
