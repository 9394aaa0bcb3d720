// SPDX-License-Identifier: MIT
#include "rules.h"

#define PAGE 256 /* which no burst of the core crosses */

static const char *check_steady(const struct rta_sim_pins *before, const struct rta_sim_pins *now)
{
	if (RTA_SIM_WAVERS(before, now, completion, completion_granule))
		return "a completion changed before it was taken";
	if (RTA_SIM_WAVERS(before, now, ar, ar_burst))
		return "a read address changed before it was taken";
	if (RTA_SIM_WAVERS(before, now, aw, aw_burst))
		return "a write address changed before it was taken";
	if (RTA_SIM_WAVERS(before, now, w, w_beat))
		return "write data changed before it was taken";
	return NULL;
}

static const char *check_burst(const struct rta_sim_burst *burst, uint64_t memory_size)
{
	uint64_t length = (burst->len + 1ULL) * RTA_SIM_BEAT;

	if (burst->burst != AXI_BURST_INCR || 1 << burst->size != RTA_SIM_BEAT ||
	    burst->address % RTA_SIM_BEAT)
		return "a burst is not of whole, aligned, rising beats";
	if (burst->address % PAGE + length > PAGE)
		return "a burst crosses a page";
	if (burst->address + length > memory_size)
		return "a burst leaves memory";
	return NULL;
}

/* AW and W each give a burst's length. Whichever is first records it for the other. */
static bool lengths_agree(struct rta_sim_monitor *monitor, uint8_t *own, uint8_t other,
			  uint16_t len)
{
	uint8_t number = (*own)++;

	if ((int8_t)(number - other) >= 0)
		monitor->lengths[number] = len;
	return monitor->lengths[number] == len;
}

static bool last_is_right(struct rta_sim_monitor *monitor, const struct rta_sim_pins *pins)
{
	uint16_t len = monitor->beats;

	if (rta_sim_moves(pins->aw) &&
	    !lengths_agree(monitor, &monitor->addressed, monitor->sent, pins->aw_burst.len))
		return false;
	if (!rta_sim_moves(pins->w))
		return true;
	monitor->beats = pins->w_beat.last ? 0 : len + 1;
	return !pins->w_beat.last ||
	       lengths_agree(monitor, &monitor->sent, monitor->addressed, len);
}

const char *rta_sim_broken_rule(struct rta_sim_monitor *monitor, const struct rta_sim_pins *pins)
{
	const char *rule = check_steady(&monitor->before, pins);

	if (!rule && pins->ar.valid)
		rule = check_burst(&pins->ar_burst, pins->memory_size);
	if (!rule && pins->aw.valid)
		rule = check_burst(&pins->aw_burst, pins->memory_size);
	if (rule)
		return rule;
	if (!last_is_right(monitor, pins))
		return "WLAST does not match AWLEN";

	monitor->before = *pins;
	monitor->reads_open += rta_sim_moves(pins->ar);
	monitor->reads_open -= rta_sim_moves(pins->r) && pins->r_beat.last;
	monitor->writes_open += rta_sim_moves(pins->aw);
	monitor->writes_open -= rta_sim_moves(pins->b);
	if (pins->completion.valid && pins->completion_granule.last &&
	    (monitor->reads_open || monitor->writes_open || pins->ar.valid || pins->aw.valid))
		return "a command ended with a transaction open";
	return NULL;
}
