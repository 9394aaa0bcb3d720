// SPDX-License-Identifier: MIT
/*
 * Pairing triangles that share an edge, which halves the number of leaves. Threads pair a
 * chunk of triangles each. PREFER_FAST_BUILD takes the first neighbour that it finds in the
 * order given; other builds sort the triangles by position and leave the choice to matching.c.
 */
#include "accel/pairs.h"

#include "accel/edges.h"
#include "accel/matching.h"
#include "accel/order.h"

/* Sorted chunks are short, so as to stay in the cache. Unsorted ones must be long to hold pairs. */
#define SORTED_GRAIN 8192
#define UNSORTED_GRAIN RTA_MAX_TABLE_TRIANGLES
#define LEAST_GRAIN 512

struct pairing {
	const struct rta_primitives *primitives;
	uint32_t flags;
	uint32_t grain;
	uint32_t *order;
	char *memory; /* for each thread */
	struct rta_leaf_desc *descs;
	uint32_t *counts; /* by chunk */
};

bool rta_pair_is_joined(const struct rta_geometry *geometry, const struct rta_leaf_desc *desc,
			bool by_index)
{
	for (unsigned int vertex = 1; vertex <= 2; vertex++)
		if (!corners_meet(geometry, desc->primitive[0],
				  rta_vertex_corner(desc->corners[0], vertex), desc->primitive[1],
				  rta_vertex_corner(desc->corners[1], vertex), by_index))
			return false;
	return true;
}

/* This and the other ways to pair write a range's leaves from @desc on, and return their end. */
static struct rta_leaf_desc *leave_single(const struct rta_primitive_range *range,
					  struct rta_leaf_desc *desc)
{
	for (uint32_t t = range->begin; t < range->end; t++)
		if (range->states[t] >= RTA_PRIMITIVE_DISABLED)
			*desc++ = rta_single_leaf(range->index, t);
	return desc;
}

/*
 * Adds @triangle to one of @count earlier leaves that is single and shares an edge with it.
 * Here the table holds the sides of leaves, some of which have been paired since.
 */
static inline bool join_earlier(struct rta_edge_table table, const struct rta_geometry *geometry,
				struct rta_leaf_desc *descs, uint32_t count, uint32_t triangle,
				vuint keys, bool updatable)
{
	uint32_t across[3];

	match_edges(table, count, keys, across);
	for (unsigned int k = 0; k < 3; k++) {
		struct rta_leaf_desc *desc = &descs[across[k] / 4];

		if (across[k] != RTA_NO_SIDE && desc->primitive[0] == desc->primitive[1] &&
		    make_pair(desc, geometry, across[k] % 4, triangle, k, updatable))
			return true;
	}
	return false;
}

static struct rta_leaf_desc *pair_greedily(const struct rta_primitive_range *range, uint32_t *slots,
					   bool updatable, struct rta_leaf_desc *descs)
{
	struct rta_edge_table table =
		rta_empty_edge_table(slots, MIN(4 * (range->end - range->begin), UNSORTED_GRAIN));
	const struct rta_geometry geometry = *range->geometry;
	uint32_t count = 0;

	for (uint32_t t = range->begin; t < range->end; t++) {
		vuint keys;

		if (range->states[t] < RTA_PRIMITIVE_DISABLED)
			continue;
		keys = corner_keys(&geometry, t, geometry.index_size);
		descs[count] = rta_single_leaf(range->index, t);

		/* The two halves of a quad most often come together, and then need no table. */
		if (t + 1 < range->end && range->states[t + 1] >= RTA_PRIMITIVE_DISABLED &&
		    pair_by_keys(&descs[count], &geometry, keys, t + 1,
				 corner_keys(&geometry, t + 1, geometry.index_size), updatable)) {
			count++;
			t++;
			continue;
		}
		count += !join_earlier(table, &geometry, descs, count, t, keys, updatable);
	}
	return descs + count;
}

static struct rta_leaf_desc *pair_range(const struct pairing *pairing, void *memory,
					const struct rta_primitive_range *range,
					struct rta_leaf_desc *desc)
{
	bool updatable = pairing->flags & RTA_BUILD_ALLOW_UPDATE;
	struct rta_matching matching = { .flags = pairing->flags, .memory = memory };

	/* An update could part vertices that only happen to be equal. */
	if (pairing->primitives->aabbs || (updatable && !range->geometry->index_size))
		return leave_single(range, desc);
	if (pairing->flags & RTA_BUILD_PREFER_FAST_BUILD)
		return pair_greedily(range, memory, updatable, desc);
	matching.order = pairing->order + range->geometry->record.first;
	matching.scale = box_scale(pairing->primitives->bounds);
	return rta_pair_by_cost(&matching, range, desc);
}

static size_t thread_bytes(const struct pairing *pairing)
{
	if (pairing->flags & RTA_BUILD_PREFER_FAST_BUILD)
		return MIN(4 * pairing->grain, UNSORTED_GRAIN) * sizeof(uint32_t);
	return rta_matching_bytes(pairing->grain);
}

static int pair_chunk(void *context, const struct rta_chunk *chunk)
{
	const struct pairing *pairing = context;
	void *memory = pairing->memory + chunk->thread * thread_bytes(pairing);
	struct rta_leaf_desc *first = pairing->descs + chunk->begin, *next = first;
	struct rta_primitive_range range = { 0 };

	while (rta_next_range(pairing->primitives, chunk, &range))
		next = pair_range(pairing, memory, &range, next);
	pairing->counts[chunk->index] = next - first;
	return 0;
}

/*
 * No pair crosses chunks, so there are few. They are equal in size and even in number, so that
 * threads share them well.
 */
static uint32_t choose_grain(uint32_t count, uint32_t flags)
{
	uint32_t most = flags & RTA_BUILD_PREFER_FAST_BUILD ? UNSORTED_GRAIN : SORTED_GRAIN;
	uint32_t chunks = count < 2 * LEAST_GRAIN ? 1 : ROUND_UP(DIV_ROUND_UP(count, most), 2);

	return ROUND_UP(DIV_ROUND_UP(MAX(count, 1), chunks), 2);
}

static int pair_chunks(struct pairing *pairing, struct rta_job *job)
{
	const struct rta_primitives *primitives = pairing->primitives;
	unsigned int threads = rta_chunk_threads(job->env->pool, primitives->count, pairing->grain);
	int ret = 0;

	if (!primitives->aabbs && !(pairing->flags & RTA_BUILD_PREFER_FAST_BUILD))
		ret = rta_order_triangles(primitives, job, pairing->grain, &pairing->order);
	if (!ret) {
		pairing->memory = rta_work_array(threads, thread_bytes(pairing));
		ret = pairing->memory ? 0 : rta_fail_memory(job->error);
	}
	if (!ret)
		ret = rta_job_for_chunks(job, primitives->count, pairing->grain, pair_chunk,
					 pairing);
	free(pairing->memory);
	free(pairing->order);
	return ret;
}

int rta_make_leaves(const struct rta_primitives *primitives, struct rta_job *job,
		    struct rta_leaf_list *result)
{
	uint32_t grain = choose_grain(primitives->count, job->header.flags);
	uint32_t chunks = DIV_ROUND_UP(primitives->count, grain);
	struct pairing pairing = {
		.primitives = primitives,
		.flags = job->header.flags,
		.grain = grain,
		.descs = rta_work_array(primitives->count, sizeof(*pairing.descs)),
		.counts = rta_work_array(chunks, sizeof(*pairing.counts)),
	};
	int ret = pairing.descs && pairing.counts ? pair_chunks(&pairing, job) :
						    rta_fail_memory(job->error);

	*result = (struct rta_leaf_list){ .descs = pairing.descs };
	for (size_t i = 0; !ret && i < chunks; i++) {
		memmove(pairing.descs + result->count, pairing.descs + i * grain,
			pairing.counts[i] * sizeof(*pairing.descs));
		result->count += pairing.counts[i];
		ret = rta_job_poll(job);
	}
	free(pairing.counts);
	return ret;
}
