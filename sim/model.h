/* SPDX-License-Identifier: MIT */
/* The Verilated rta_core, seen from C. */
#ifndef RTA_SIM_MODEL_H
#define RTA_SIM_MODEL_H

#include "pins.h"

#ifdef __cplusplus
extern "C" {
#endif

struct rta_sim_model;

/* Every register and RAM starts with bits drawn from @seed. NULL means out of memory. */
struct rta_sim_model *rta_sim_model_create(int seed);

void rta_sim_model_destroy(struct rta_sim_model *model);

/* Writes every signal to a VCD file from now on. Call it before the first clock. */
int rta_sim_model_record(struct rta_sim_model *model, const char *path);

/* While it is paused, the file gets nothing but its time goes on. */
void rta_sim_model_pause_record(struct rta_sim_model *model, bool paused);

/* Applies the inputs in @pins, fills in the outputs, and then gives one rising edge. */
void rta_sim_model_clock(struct rta_sim_model *model, struct rta_sim_pins *pins);

#ifdef __cplusplus
}
#endif

#endif
