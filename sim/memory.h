/* SPDX-License-Identifier: MIT */
/* The memory behind the core's AXI4 master. */
#ifndef RTA_SIM_MEMORY_H
#define RTA_SIM_MEMORY_H

#include "pins.h"
#include "stalls.h"

#define RTA_SIM_QUEUE 256

struct rta_sim_queue {
	unsigned int head, tail; /* free-running */
	struct {
		uint64_t due; /* the clock from which it may be answered */
		struct rta_sim_burst burst;
		struct rta_sim_write_beat beat;
	} items[RTA_SIM_QUEUE];
};

struct rta_sim_memory {
	uint8_t *bytes;
	uint64_t latency;     /* clocks from a request to its answer */
	uint64_t width;	      /* bytes a clock, for reads and writes together */
	uint64_t bad_address; /* the beat that holds it answers with an error */

	uint64_t credit; /* bytes that may still move */
	unsigned int beats_read;
	struct rta_sim_queue reads, writes, write_beats;
};

/* Forgets all transactions. */
void rta_sim_memory_reset(struct rta_sim_memory *memory, struct rta_sim_pins *pins);

/*
 * Takes what moved at the last edge, which must have passed rta_sim_broken_rule(), and drives the
 * memory's pins for edge number @clock.
 */
void rta_sim_memory_clock(struct rta_sim_memory *memory, struct rta_sim_pins *pins,
			  const struct rta_sim_stalls *stalls, uint64_t clock);

#endif
