/* SPDX-License-Identifier: MIT */
/*
 * Where the valid acceleration structures are, and the scenes that they form. A device is
 * only ever pointed at a pinned scene, which turns a bad address, a freed BLAS or a stale
 * TLAS into an error on the host.
 */
#ifndef RTA_CORE_REGISTRY_H
#define RTA_CORE_REGISTRY_H

#include "accel/accel.h"
#include "base/list.h"
#include "core/buffer.h"
#include "core/pins.h"

/* What can be known of a structure without reading its buffer. */
struct rta_structure_record {
	struct rta_span span;
	char header[RTA_ACCEL_HEADER_SIZE];
};

struct rta_structure {
	struct rta_range range;
	struct rta_span span; /* its bytes in use */
	struct rta_accel_info info;
	char header[RTA_ACCEL_HEADER_SIZE]; /* its first bytes, as they were written */
	_Atomic(uint32_t *) leaf_index;	    /* of a BLAS, from its first position fetch on */

	/* Times on the registry's clock. */
	uint64_t built_at;
	_Atomic uint64_t blases_seen_at; /* of a TLAS; 0 if it was deserialized and never traced */

	/* The registry's lock guards these. */
	struct rta_bound_scene *scene; /* of a TLAS that is being traced */
	struct list_head scenes;       /* that it is part of */
	bool ending;		       /* so it may join no new scene */
};

struct rta_registry {
	pthread_mutex_t lock;
	struct rta_range_tree structures;
	_Atomic uint64_t clock; /* counts the structures that have been made */
	struct rta_pins *pins;
};

void rta_registry_init(struct rta_registry *registry, struct rta_pins *pins);
void rta_registry_release(struct rta_registry *registry);

/*
 * The structure that starts at @address, in a buffer that the caller has reserved. A message
 * starts with @field, unless that is NULL.
 */
int rta_registry_find(struct rta_registry *registry, const char *field, rta_address address,
		      struct rta_structure **structure, struct rta_error *error);

/*
 * The same for one of @type that a device can traverse, in any buffer. Another thread may end it
 * at any time, so this gives a @copy.
 */
int rta_registry_copy(struct rta_registry *registry, const char *field, rta_address address,
		      enum rta_structure_type type, struct rta_structure_record *copy,
		      struct rta_error *error);

/* Fails with the message for an address at which there is no structure. */
int rta_refuse_missing_structure(const char *field, rta_address address, struct rta_error *error);

/* Whether any structure overlaps @span. */
bool rta_registry_overlaps(struct rta_registry *registry, const struct rta_span *span);

/*
 * To write over the structures in @span, which it has reserved, a thread that holds no pin
 * calls the first of these. That waits for their traces and lets no new trace
 * start. The second then ends them, and registers the image that is now there as @added,
 * unless that is NULL. Or the third gives them back, with their bytes unchanged.
 */
void rta_registry_begin_overwrite(struct rta_registry *registry, const struct rta_span *span);
void rta_registry_end_overwrite(struct rta_registry *registry, const struct rta_span *span,
				struct rta_structure *added);
void rta_registry_abort_overwrite(struct rta_registry *registry, const struct rta_span *span);

/*
 * Pins the scene of the TLAS at @address, and first makes it if need be. A TLAS that has not
 * yet seen its BLASes gives -EAGAIN and no message.
 */
int rta_registry_pin(struct rta_registry *registry, rta_address address, struct rta_pin *pin,
		     struct rta_error *error);

/* The BLAS at place @index among those that the TLAS of the pinned @scene uses. */
struct rta_structure *rta_scene_blas(const struct rta_bound_scene *scene, uint32_t index);

/* Whether @span overlaps the TLAS of the pinned @scene, or one of its BLASes. */
bool rta_registry_scene_overlaps(struct rta_registry *registry, const struct rta_bound_scene *scene,
				 const struct rta_span *span);

static inline const void *rta_structure_image(const struct rta_structure *structure)
{
	return rta_span_bytes(&structure->span);
}

#endif
