/* SPDX-License-Identifier: MIT */
/* The interconnect and memory behind the shell's AXI4 master. */
#ifndef RTA_VSOC_BUS_H
#define RTA_VSOC_BUS_H

#include "../stalls.h"
#include "pins.h"

#define VSOC_BURSTS 64 /* that may be open in each direction */
#define VSOC_BEATS 32  /* in a burst */

struct vsoc_transaction {
	struct vsoc_burst burst;
	uint64_t due;	    /* the clock from which it may be answered */
	unsigned int beats; /* that have moved */
	struct rta_sim_write_beat data[VSOC_BEATS];
};

/* The open ones, oldest first. The slots after them are free. */
struct vsoc_transactions {
	unsigned int count;
	struct vsoc_transaction *open[VSOC_BURSTS], slots[VSOC_BURSTS];
};

struct vsoc_bus {
	/* The byte at a bus address, with the rest of its beat after it, or NULL for an error. */
	void *(*translate)(void *context, uint64_t address, bool writing);
	void *context;
	uint64_t latency;	      /* clocks from a request to its answer */
	struct rta_sim_stalls stalls; /* which also reorder and interleave the IDs */
	bool frozen;		      /* no new answer is offered */

	uint64_t clock;
	struct vsoc_memory_pins before;
	struct vsoc_transactions reads, writes;
};

/* Forgets all transactions. Call it before the first clock too. */
void vsoc_bus_reset(struct vsoc_bus *bus, struct vsoc_memory_pins *pins);

/* Takes what moved at the last edge, and drives the pins for the next. A broken rule is fatal. */
void vsoc_bus_clock(struct vsoc_bus *bus, struct vsoc_memory_pins *pins);

#endif
