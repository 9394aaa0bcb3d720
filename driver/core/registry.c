// SPDX-License-Identifier: MIT
#include "core/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

void rta_registry_release(struct rta_registry *registry)
{
	rta_ranges_release(&registry->structures);
	free(registry->spare);
}

int rta_registry_reserve(struct rta_registry *registry, struct rta_error *error)
{
	if (!registry->spare)
		registry->spare = malloc(sizeof(*registry->spare));
	if (!registry->spare)
		return rta_fail_memory(error);
	return rta_ranges_reserve(&registry->structures, error);
}

void rta_registry_add(struct rta_registry *registry, const struct rta_span *span, uint64_t bound)
{
	struct rta_structure *structure = registry->spare;

	registry->spare = NULL;
	*structure = (struct rta_structure){ .span = *span, .born = ++registry->clock };
	structure->bound = MIN(bound, registry->clock);
	memcpy(structure->header, rta_span_bytes(span), sizeof(structure->header));
	rta_accel_describe(rta_span_bytes(span), &structure->info);
	rta_ranges_insert(&registry->structures,
			  (struct rta_range){ span->address, span->size, structure });
}

void rta_registry_forget(struct rta_registry *registry, const struct rta_span *span)
{
	if (rta_ranges_drop(&registry->structures, span->address, span->size))
		registry->clock++;
}

static struct rta_structure *lookup(const struct rta_registry *registry, rta_address address)
{
	const struct rta_range *range = rta_ranges_find(&registry->structures, address);

	return range && range->address == address ? range->owner : NULL;
}

static int refuse(const char *field, rta_address address, const char *why, struct rta_error *error)
{
	return rta_fail(error, -EINVAL, "%s%s0x%" PRIx64 " %s", field ? field : "",
			field ? ": " : "", address, why);
}

/* No command tells of a write through rta_buffer_map(), but reusing a buffer spoils the header. */
static bool was_mapped_over(const struct rta_structure *structure)
{
	return structure->span.buffer->heap == RTA_HEAP_HOST &&
	       memcmp(structure->header, rta_structure_image(structure),
		      sizeof(structure->header)) != 0;
}

int rta_registry_find(const struct rta_registry *registry, const char *field, rta_address address,
		      struct rta_structure **structure, struct rta_error *error)
{
	*structure = lookup(registry, address);
	if (likely(*structure && !was_mapped_over(*structure)))
		return 0;
	return refuse(field, address,
		      "is not the address of a structure, or it was overwritten or freed", error);
}

int rta_registry_find_resident(const struct rta_registry *registry, const char *field,
			       rta_address address, enum rta_structure_type type,
			       struct rta_structure **structure, struct rta_error *error)
{
	int ret = rta_registry_find(registry, field, address, structure, error);

	if (ret)
		return ret;
	if ((*structure)->info.type != type)
		return refuse(field, address,
			      type == RTA_TOP_LEVEL ?
				      "is a bottom-level structure, not a top level" :
				      "is a top-level structure, not a bottom level",
			      error);
	if ((*structure)->span.buffer->heap != RTA_HEAP_DEVICE)
		return refuse(field, address,
			      "is in the host heap; clone or compact it into the device heap",
			      error);
	return 0;
}

int rta_registry_check_current(const struct rta_registry *registry, struct rta_structure *top,
			       struct rta_error *error)
{
	if (likely(top->checked == registry->clock))
		return 0;
	for (uint32_t i = 0; i < top->info.use_count; i++) {
		const struct rta_structure *bottom = lookup(registry, top->info.uses[i]);

		if (!bottom || bottom->born > top->bound)
			return rta_fail(error, -ESTALE,
					"scene: the top level at 0x%" PRIx64
					" is stale: its bottom level at 0x%" PRIx64
					" was %s; build or update the top level again",
					top->span.address, top->info.uses[i],
					bottom ? "rebuilt or updated" : "freed or overwritten");
	}
	top->checked = registry->clock;
	return 0;
}

static bool structure_overlaps(const struct rta_structure *structure, const struct rta_span *span)
{
	return structure && ranges_overlap(structure->span.address, structure->span.size,
					   span->address, span->size);
}

bool rta_registry_scene_overlaps(const struct rta_registry *registry,
				 const struct rta_structure *top, const struct rta_span *span)
{
	size_t first = rta_ranges_search(&registry->structures, span->address);

	if (first == registry->structures.count ||
	    !structure_overlaps(registry->structures.items[first].owner, span))
		return false;
	for (uint32_t i = 0; i < top->info.use_count; i++) {
		if (structure_overlaps(lookup(registry, top->info.uses[i]), span))
			return true;
	}
	return structure_overlaps(top, span);
}
