/* SPDX-License-Identifier: MIT */
/*
 * Where the valid structures are. A device is only ever pointed at one of these,
 * which turns a bad address, a freed bottom level or a stale top level into an
 * error on the host.
 */
#ifndef RTA_CORE_REGISTRY_H
#define RTA_CORE_REGISTRY_H

#include "accel/accel.h"
#include "core/heap.h"

struct rta_structure {
	struct rta_span span; /* its bytes in use */
	struct rta_accel_info info;
	char header[RTA_BLOCK_SIZE]; /* its first bytes, as they were written */

	/* Times on the registry's clock. */
	uint64_t born;
	uint64_t bound;	  /* top level: when it saw its bottom levels; 0 if it is yet to */
	uint64_t checked; /* top level: when they were last known to be unchanged */
};

struct rta_registry {
	struct rta_ranges structures;
	struct rta_structure *spare;
	uint64_t clock; /* ticks when a structure comes or goes */
};

#define RTA_BOUND_NOW UINT64_MAX

void rta_registry_release(struct rta_registry *registry);

/* Takes the memory that rta_registry_add() needs, before a destination is touched. */
int rta_registry_reserve(struct rta_registry *registry, struct rta_error *error);

/* Records the image that was just written to @span. */
void rta_registry_add(struct rta_registry *registry, const struct rta_span *span, uint64_t bound);

/* Any structure that overlaps @span ends. */
void rta_registry_forget(struct rta_registry *registry, const struct rta_span *span);

/* The structure that starts at @address. A message starts with @field, unless that is NULL. */
int rta_registry_find(const struct rta_registry *registry, const char *field, rta_address address,
		      struct rta_structure **structure, struct rta_error *error);

/* The same, for one of @type that a device can walk. */
int rta_registry_find_resident(const struct rta_registry *registry, const char *field,
			       rta_address address, enum rta_structure_type type,
			       struct rta_structure **structure, struct rta_error *error);

/* Fails unless the bottom levels of @top are all as it saw them. */
int rta_registry_check_current(const struct rta_registry *registry, struct rta_structure *top,
			       struct rta_error *error);

/* Whether @span overlaps @top, or one of its bottom levels. */
bool rta_registry_scene_overlaps(const struct rta_registry *registry,
				 const struct rta_structure *top, const struct rta_span *span);

static inline const void *rta_structure_image(const struct rta_structure *structure)
{
	return rta_span_bytes(&structure->span);
}

#endif
