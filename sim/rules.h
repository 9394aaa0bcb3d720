/* SPDX-License-Identifier: MIT */
/* The rules of AXI4 and AXI4-Stream, and the promises of docs/integration.md, checked on pins. */
#ifndef RTA_SIM_RULES_H
#define RTA_SIM_RULES_H

#include "pins.h"

/* Start with zeros after each reset. */
struct rta_sim_monitor {
	struct rta_sim_pins before;
	unsigned int reads_open, writes_open;

	/* The lengths of write bursts, by their number, as AW and as W gave them */
	uint8_t addressed, sent; /* bursts; these wrap, and neither leads by as much as 128 */
	uint16_t lengths[256], beats;
};

/* Call it for every clock. Returns NULL, or the rule that the core broke. */
const char *rta_sim_broken_rule(struct rta_sim_monitor *monitor, const struct rta_sim_pins *pins);

#endif
