/* SPDX-License-Identifier: MIT */
/* One trace that fetches the next candidates of many searches. */
#include "pipeline/pass.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/formats.h"
#include "pipeline/slices.h"

#define GROWTH_BITS 3
#define LAST_ROUND 5
#define MOST_RECORDS (1u << 17)

_Static_assert(1 << (GROWTH_BITS * LAST_ROUND) <= RTA_MAX_CANDIDATES, "a round asks for too much");

void rta_pass_free(struct rta_pass *pass)
{
	free(pass->memory);
}

static uint32_t records_per_ray(const struct rta_pass *pass)
{
	return MAX(pass->desc.candidates, 1);
}

int rta_pass_begin(struct rta_pass *pass, rta_address scene, uint32_t hit_format, uint32_t round,
		   uint32_t most, struct rta_error *error)
{
	size_t hit_bytes, ray_bytes, size;

	pass->desc = (struct rta_trace_desc){
		.scene = scene,
		.ray_format = round ? RTA_RAYS_CURSOR : RTA_RAYS_LONG,
		.hit_format = hit_format,
		.candidates = rta_lists_candidates(hit_format) ? 1u << (GROWTH_BITS * round) : 0,
	};
	pass->count = 0;
	pass->room = MIN(most, MOST_RECORDS / records_per_ray(pass));

	hit_bytes = rta_hit_bytes(hit_format, pass->room, pass->desc.candidates);
	ray_bytes = rta_ray_bytes(pass->desc.ray_format, pass->room);
	size = hit_bytes + ray_bytes + pass->room * sizeof(*pass->searches);
	if (size > pass->size) {
		free(pass->memory);
		pass->memory = malloc(size);
		pass->size = pass->memory ? size : 0;
		if (!pass->memory)
			return rta_fail_memory(error);
	}
	pass->hits = pass->memory;
	pass->rays = (char *)pass->memory + hit_bytes;
	pass->searches = (void *)(pass->rays + ray_bytes);
	return 0;
}

int rta_pass_run(struct rta_pass *pass, uint32_t extra_flags, struct rta_error *error)
{
	const size_t size = rta_ray_bytes(pass->desc.ray_format, 1);

	for (uint32_t i = 0; i < pass->count; i++) {
		const struct rta_search *search = pass->searches[i];
		struct rta_long_ray *ray = (void *)(pass->rays + i * size);

		*ray = search->ray;
		ray->options.flags |= extra_flags;
		if (pass->desc.ray_format == RTA_RAYS_CURSOR)
			memcpy(ray + 1, &search->cursor, sizeof(search->cursor));
	}
	pass->desc.count = pass->count;
	if (!pass->count)
		return 0;
	if (rta_wants_slices(pass->device, &pass->desc))
		return rta_trace_in_slices(pass->device, &pass->desc, (void *)pass->rays,
					   pass->hits, error);
	return rta_trace(pass->device, &pass->desc, pass->rays, pass->hits, error);
}

const struct rta_hit *rta_pass_records(const struct rta_pass *pass, uint32_t index, size_t *count)
{
	const size_t most = records_per_ray(pass);
	const struct rta_hit *records = &pass->hits[index * most];
	size_t found = 0;

	while (found < most && records[found].status != RTA_MISS)
		found++;
	*count = found;
	return records;
}

void rta_pass_advance(const struct rta_pass *pass, uint32_t index, size_t count)
{
	struct rta_search *search = pass->searches[index];

	if (count)
		memcpy(&search->cursor, search->end - 1, sizeof(search->cursor));
	search->round = MIN(search->round + 1, LAST_ROUND);
	search->fetched_all = count < records_per_ray(pass) ||
			      rta_ends_list(search->cursor.status, pass->desc.hit_format);
}
