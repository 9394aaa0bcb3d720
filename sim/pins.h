/* SPDX-License-Identifier: MIT */
/* The pins of rta_core, as they stand just before a rising clock edge. */
#ifndef RTA_SIM_PINS_H
#define RTA_SIM_PINS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <rtaccel/abi.h>

#define RTA_SIM_BEAT 32 /* bytes on the memory bus */

#define AXI_BURST_INCR 1

enum {
	AXI_OKAY = 0,
	AXI_SLVERR = 2,
	AXI_DECERR = 3
};

struct rta_sim_handshake {
	bool valid, ready;
};

/* No payload has padding, so that they can be compared as bytes. */
struct rta_sim_granule {
	uint8_t data[RTA_GRANULE];
	bool last;
};

struct rta_sim_burst {
	uint32_t address;
	uint16_t len; /* beats, less one */
	uint8_t size, burst;
};

struct rta_sim_read_beat {
	uint8_t data[RTA_SIM_BEAT];
	uint8_t resp;
	bool last;
};

struct rta_sim_write_beat {
	uint8_t data[RTA_SIM_BEAT];
	uint32_t strobe, last;
};

struct rta_sim_pins {
	bool reset, busy, stepping;
	uint64_t memory_size;

	struct rta_sim_handshake command, completion, ar, r, aw, w, b;
	struct rta_sim_granule command_granule, completion_granule;
	struct rta_sim_burst ar_burst, aw_burst;
	struct rta_sim_read_beat r_beat;
	struct rta_sim_write_beat w_beat;
	uint8_t b_resp;
};

static inline bool rta_sim_moves(struct rta_sim_handshake handshake)
{
	return handshake.valid && handshake.ready;
}

static inline bool rta_sim_waits(struct rta_sim_handshake handshake)
{
	return handshake.valid && !handshake.ready;
}

/* Against the rule that what is offered stays, unchanged, until it is taken. */
#define RTA_SIM_WAVERS(before, now, handshake, payload) \
	(rta_sim_waits((before)->handshake) &&          \
	 (!(now)->handshake.valid ||                    \
	  memcmp(&(before)->payload, &(now)->payload, sizeof((now)->payload)) != 0))

#endif
