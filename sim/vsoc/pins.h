/* SPDX-License-Identifier: MIT */
/* The Verilated rta_soc, and its pins as they stand just before a rising clock edge. */
#ifndef RTA_VSOC_PINS_H
#define RTA_VSOC_PINS_H

#include "../pins.h"

#ifdef __cplusplus
extern "C" {
#endif

/* No payload has padding, so that they can be compared as bytes. */
struct vsoc_burst {
	uint64_t address;
	uint16_t id, len, size, burst;
};

/* A narrow bus uses the first bytes of each beat. */
struct vsoc_memory_pins {
	struct rta_sim_handshake ar, r, aw, w, b;
	struct vsoc_burst ar_burst, aw_burst;
	struct rta_sim_read_beat r_beat;
	struct rta_sim_write_beat w_beat;
	uint16_t r_id, b_id;
	uint8_t b_resp;
};

/* The host is always ready for a response. */
struct vsoc_register_pins {
	struct rta_sim_handshake aw, w, ar;
	bool b_valid, r_valid;
	uint32_t address, w_data, w_strobe, r_data;
};

struct vsoc_pins {
	bool reset, irq;
	struct vsoc_register_pins registers;
	struct vsoc_memory_pins memory;
};

struct vsoc_model;

/* Every register and RAM starts with bits drawn from @seed. */
struct vsoc_model *vsoc_model_create(int seed);
void vsoc_model_destroy(struct vsoc_model *model);

/* Applies the inputs in @pins, fills in the outputs, and then gives one rising edge. */
void vsoc_model_clock(struct vsoc_model *model, struct vsoc_pins *pins);

#ifdef __cplusplus
}
#endif

#endif
