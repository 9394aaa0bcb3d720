/* SPDX-License-Identifier: MIT */
/* Seeded random stalls, for each of the core's interfaces. */
#ifndef RTA_SIM_STALLS_H
#define RTA_SIM_STALLS_H

#include <stdbool.h>
#include <stdint.h>

enum rta_sim_channel {
	RTA_SIM_COMMAND,
	RTA_SIM_COMPLETION,
	RTA_SIM_AR,
	RTA_SIM_R,
	RTA_SIM_AW,
	RTA_SIM_W,
	RTA_SIM_B,
};

/* All zeros never stalls. */
struct rta_sim_stalls {
	uint64_t state;
	uint64_t odds, dice; /* a byte for each channel */
};

/* Marsaglia's xorshift, then a multiplication to spread small seeds. Zero stays zero. */
static inline uint64_t rta_sim_random(uint64_t *state)
{
	*state ^= *state >> 12;
	*state ^= *state << 25;
	*state ^= *state >> 27;
	return *state * 0x2545f4914f6cdd1dULL;
}

/* The odds change now and then, so that queues both run dry and fill up. */
static inline void rta_sim_stalls_roll(struct rta_sim_stalls *stalls, uint64_t clock)
{
	if (clock % 256 == 0)
		stalls->odds = rta_sim_random(&stalls->state);
	stalls->dice = rta_sim_random(&stalls->state);
}

static inline bool rta_sim_stalled(const struct rta_sim_stalls *stalls,
				   enum rta_sim_channel channel)
{
	return (uint8_t)(stalls->dice >> 8 * channel) < (uint8_t)(stalls->odds >> 8 * channel);
}

#endif
