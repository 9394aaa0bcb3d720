// SPDX-License-Identifier: MIT
#include "soc.h"

#include "base/util.h"
#include "vfio/registers.h"

/* A busy core can be silent for as long as it takes to empty its cache. */
#define BUSY_PATIENCE 20000
#define IDLE_PATIENCE 128

void vsoc_init(struct vsoc *soc, int seed)
{
	soc->model = vsoc_model_create(seed);
	vsoc_reset(soc);
}

void vsoc_release(struct vsoc *soc)
{
	vsoc_model_destroy(soc->model);
}

void vsoc_reset(struct vsoc *soc)
{
	soc->pins = (struct vsoc_pins){ .reset = true };
	vsoc_model_clock(soc->model, &soc->pins);
	soc->pins = (struct vsoc_pins){ 0 };
	vsoc_bus_reset(&soc->bus, &soc->pins.memory);
}

void vsoc_run(struct vsoc *soc, uint64_t clocks)
{
	while (clocks--) {
		bool was_high = soc->pins.irq;

		vsoc_bus_clock(&soc->bus, &soc->pins.memory);
		vsoc_model_clock(soc->model, &soc->pins);
		soc->irq_edges += soc->pins.irq && !was_high;
	}
}

uint32_t vsoc_read(struct vsoc *soc, uint32_t offset)
{
	struct vsoc_register_pins *pins = &soc->pins.registers;

	pins->address = offset;
	pins->ar.valid = true;
	do {
		vsoc_run(soc, 1);
		pins->ar.valid = rta_sim_waits(pins->ar);
	} while (!pins->r_valid);
	return pins->r_data;
}

void vsoc_write_bytes(struct vsoc *soc, uint32_t offset, uint32_t value, uint32_t strobe)
{
	struct vsoc_register_pins *pins = &soc->pins.registers;

	pins->address = offset;
	pins->w_data = value;
	pins->w_strobe = strobe;
	pins->aw.valid = pins->w.valid = true;
	do {
		vsoc_run(soc, 1);
		pins->aw.valid = rta_sim_waits(pins->aw);
		pins->w.valid = rta_sim_waits(pins->w);
	} while (!pins->b_valid);

	/* The interrupt is a register, so it answers to the write a clock later. */
	vsoc_run(soc, 1);
	soc->active_at = soc->bus.clock;
}

bool vsoc_is_idle(struct vsoc *soc)
{
	const struct vsoc_memory_pins *pins = &soc->pins.memory;
	uint32_t activity = vsoc_read(soc, RTA_SOC_ACTIVE_CLOCKS);
	bool busy = vsoc_read(soc, RTA_SOC_STATUS) & RTA_SOC_STATUS_BUSY;
	bool bus_is_open =
		soc->bus.reads.count || soc->bus.writes.count || pins->ar.valid || pins->aw.valid;

	if (activity != soc->activity || (bus_is_open && !soc->bus.frozen))
		soc->active_at = soc->bus.clock;
	soc->activity = activity;
	if (!busy)
		return soc->bus.clock - MAX(soc->active_at, soc->busy_at) > IDLE_PATIENCE;
	soc->busy_at = soc->bus.clock;
	return soc->bus.clock - soc->active_at > BUSY_PATIENCE;
}
