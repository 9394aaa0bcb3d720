/* SPDX-License-Identifier: MIT */
/*
 * A trace pins its scene, and whoever would overwrite or free the scene waits for the pins.
 *
 * A shared count would send one cache line from core to core with every ray. So a pin is
 * normally a hazard pointer (Maged Michael, 2004) in a slot of the caller's own CPU, to a
 * scene found in a table that is only read. A scene that is not in the table, or a CPU
 * whose slots are all taken, falls back on a count in the scene.
 */
#ifndef RTA_CORE_PINS_H
#define RTA_CORE_PINS_H

#include <sched.h>

#include "base/backend.h"
#include "base/util.h"

#define RTA_SCENE_TABLE_BITS 12
#define RTA_PIN_SLOTS_PER_CPU 4

/* A TLAS whose BLASes were all found current. It ends when any of them is written to. */
struct rta_bound_scene {
	rta_address address;
	const void *image; /* of the TLAS */

	/* As in struct rta_cmd_trace. */
	rta_address root;
	uint64_t step_limit;
	uint16_t trace_flags;

	uint64_t bound_at; /* on the registry's clock */
	atomic_uint pin_count;
};

/* The work of traces in callers' threads is counted here, where counting shares nothing. */
struct rta_pin_slot {
	_Alignas(64) _Atomic(struct rta_bound_scene *) scene;
	_Atomic uint64_t rays, nodes, triangle_leaves, aabbs, instances;
};

struct rta_pins {
	struct rta_pin_slot
		*slots; /* after those of the CPUs comes one that all counted pins share */
	unsigned int cpu_mask;
	_Atomic(struct rta_bound_scene *)
		scenes[1 << RTA_SCENE_TABLE_BITS]; /* by hash of address */
};

/* All zeros pins nothing, and stands for the null scene. */
struct rta_pin {
	struct rta_bound_scene *scene;
	struct rta_pin_slot *slot; /* NULL for a counted pin */
};

/* @pins starts as zeros. */
int rta_pins_init(struct rta_pins *pins, struct rta_error *error);
void rta_pins_release(struct rta_pins *pins);

/* The registry's lock is held for these three. The first also lets rta_pin_try() find @scene. */
void rta_pin_counted(struct rta_pins *pins, struct rta_bound_scene *scene, struct rta_pin *pin);
void rta_pins_withdraw(struct rta_pins *pins, struct rta_bound_scene *scene);
bool rta_is_pinned(const struct rta_pins *pins, const struct rta_bound_scene *scene);

/* Adds a trace of @rays rays to the counters. */
void rta_pins_count_shared(struct rta_pins *pins, uint32_t rays,
			   const struct rta_trace_report *report);

/* The counts since the device was opened. */
void rta_pins_sum_counters(const struct rta_pins *pins, struct rta_counters *counters);

static inline _Atomic(struct rta_bound_scene *) *rta_pins_entry(struct rta_pins *pins,
								rta_address address)
{
	/* Fibonacci hashing spreads addresses that are evenly spaced. */
	return &pins->scenes[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RTA_SCENE_TABLE_BITS)];
}

/* Pins the scene at @address without a lock, or returns false. */
static inline bool rta_pin_try(struct rta_pins *pins, rta_address address, struct rta_pin *pin)
{
	_Atomic(struct rta_bound_scene *) *entry = rta_pins_entry(pins, address);
	struct rta_bound_scene *scene = atomic_load_explicit(entry, memory_order_relaxed);
	struct rta_pin_slot *slots =
		&pins->slots[(sched_getcpu() & pins->cpu_mask) * RTA_PIN_SLOTS_PER_CPU];

	for (int i = 0; i < RTA_PIN_SLOTS_PER_CPU && scene; i++) {
		struct rta_bound_scene *empty = NULL;

		if (!atomic_compare_exchange_strong(&slots[i].scene, &empty, scene))
			continue;
		/* If the scene is still in the table, whoever withdraws it will see the slot. */
		if (likely(*entry == scene && scene->address == address)) {
			*pin = (struct rta_pin){ scene, &slots[i] };
			return true;
		}
		atomic_store_explicit(&slots[i].scene, NULL, memory_order_release);
		break;
	}
	return false;
}

static inline void rta_unpin(const struct rta_pin *pin)
{
	if (likely(pin->slot))
		atomic_store_explicit(&pin->slot->scene, NULL, memory_order_release);
	else if (pin->scene)
		pin->scene->pin_count--;
}

/* Only the slot's holder writes to it, so this needs no locked instruction. */
static inline void rta_slot_add(_Atomic uint64_t *counter, uint64_t amount)
{
	atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount,
			      memory_order_relaxed);
}

/* Adds a trace of @rays rays, which still holds @pin, to the counters. */
static inline void rta_pins_count(struct rta_pins *pins, const struct rta_pin *pin, uint32_t rays,
				  const struct rta_trace_report *report)
{
	if (unlikely(!pin->slot)) {
		rta_pins_count_shared(pins, rays, report);
		return;
	}
	rta_slot_add(&pin->slot->rays, rays);
	rta_slot_add(&pin->slot->nodes, report->nodes);
	rta_slot_add(&pin->slot->triangle_leaves, report->triangle_leaves);
	rta_slot_add(&pin->slot->aabbs, report->aabbs);
	rta_slot_add(&pin->slot->instances, report->instances);
}

#endif
