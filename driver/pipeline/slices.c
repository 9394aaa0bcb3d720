// SPDX-License-Identifier: MIT
/* Long lists of candidates, in several short traces. */
#include "pipeline/slices.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "core/services.h"
#include "pipeline/search.h"

/* The size of the RTL's reorder buffer. Any value gives the same results. */
#define RECORDS_PER_CONTEXT 8

bool rta_wants_slices(const struct rta_device *device, const struct rta_trace_desc *desc)
{
	return desc->ray_format == RTA_RAYS_CURSOR && desc->candidates > RECORDS_PER_CONTEXT &&
	       !(rta_device_identity(device)->features & RTA_FEATURE_LONG_LISTS);
}

/*
 * Appends the @records of one slice to each ray's list, which ends at its index in @places and has
 * room for @left more. Then only the rays that may have further candidates stay in the slice.
 */
static void append_slice(struct rta_trace_desc *slice, const struct rta_hit *records, uint32_t left,
			 struct rta_cursor_ray *rays, struct rta_hit *hits, size_t *places)
{
	const size_t length = slice->candidates;
	uint32_t going_on = 0;

	for (uint32_t i = 0; i < slice->count; i++, records += length) {
		struct rta_hit *end = &hits[places[i] + length];

		memcpy(&hits[places[i]], records, length * sizeof(*records));
		if (length == left)
			continue;
		*end = (struct rta_hit){ .status = RTA_MISS };
		if (rta_count_records(records, length) < length ||
		    rta_ends_list(end[-1].status, slice->hit_format))
			continue;
		rays[going_on] = rays[i];
		memcpy(&rays[going_on].cursor, end - 1, sizeof(rays->cursor));
		places[going_on++] = end - hits;
	}
	slice->count = going_on;
}

int rta_trace_in_slices(struct rta_device *device, const struct rta_trace_desc *desc,
			struct rta_cursor_ray *rays, struct rta_hit *hits, struct rta_error *error)
{
	const size_t buffered = (size_t)RECORDS_PER_CONTEXT * rta_device_identity(device)->contexts;
	const size_t room = MAX(buffered, (size_t)RECORDS_PER_CONTEXT * desc->count);
	struct rta_hit *records = reallocarray(NULL, room, sizeof(*records));
	size_t *places = calloc(desc->count, sizeof(*places));
	struct rta_trace_desc slice = *desc;
	int ret = records && places ? 0 : rta_fail_memory(error);

	for (uint32_t i = 0; i < desc->count && !ret; i++)
		places[i] = (size_t)i * desc->candidates;

	/* As rays end, the rest take longer slices and so fewer round trips. */
	for (uint32_t left = desc->candidates; slice.count && !ret; left -= slice.candidates) {
		slice.candidates = MIN(left, MAX(buffered / slice.count, RECORDS_PER_CONTEXT));
		ret = rta_trace_unpadded(device, &slice, rays, records, error);
		if (!ret)
			append_slice(&slice, records, left, rays, hits, places);
	}
	free(places);
	free(records);
	return ret;
}
