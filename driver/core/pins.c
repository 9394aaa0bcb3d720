// SPDX-License-Identifier: MIT
#include "core/pins.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static size_t own_slot_count(const struct rta_pins *pins)
{
	return (size_t)(pins->cpu_mask + 1) * RTA_PIN_SLOTS_PER_CPU;
}

int rta_pins_init(struct rta_pins *pins, struct rta_error *error)
{
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	size_t size;

	while (pins->cpu_mask + 1L < cpus)
		pins->cpu_mask = 2 * pins->cpu_mask + 1;
	size = (own_slot_count(pins) + 1) * sizeof(*pins->slots);
	pins->slots = aligned_alloc(sizeof(*pins->slots), size);
	if (!pins->slots)
		return rta_fail_memory(error);
	memset(pins->slots, 0, size);
	return 0;
}

void rta_pins_release(struct rta_pins *pins)
{
	free(pins->slots);
}

void rta_pin_counted(struct rta_pins *pins, struct rta_bound_scene *scene, struct rta_pin *pin)
{
	scene->pin_count++;
	*pin = (struct rta_pin){ .scene = scene };
	*rta_pins_entry(pins, scene->address) = scene;
}

void rta_pins_withdraw(struct rta_pins *pins, struct rta_bound_scene *scene)
{
	atomic_compare_exchange_strong(rta_pins_entry(pins, scene->address), &scene, NULL);
}

bool rta_is_pinned(const struct rta_pins *pins, const struct rta_bound_scene *scene)
{
	for (size_t i = 0; i < own_slot_count(pins); i++) {
		if (pins->slots[i].scene == scene)
			return true;
	}
	return scene->pin_count;
}

void rta_pins_count_shared(struct rta_pins *pins, uint32_t rays,
			   const struct rta_trace_report *report)
{
	struct rta_pin_slot *shared = &pins->slots[own_slot_count(pins)];

	shared->rays += rays;
	shared->nodes += report->nodes;
	shared->triangle_leaves += report->triangle_leaves;
	shared->aabbs += report->aabbs;
	shared->instances += report->instances;
}

void rta_pins_sum_counters(const struct rta_pins *pins, struct rta_counters *counters)
{
	*counters = (struct rta_counters){ 0 };
	for (size_t i = 0; i <= own_slot_count(pins); i++) {
		counters->rays += pins->slots[i].rays;
		counters->nodes += pins->slots[i].nodes;
		counters->triangle_leaves += pins->slots[i].triangle_leaves;
		counters->aabbs += pins->slots[i].aabbs;
		counters->instances += pins->slots[i].instances;
	}
}
