/* SPDX-License-Identifier: MIT */
/* Searches that a caller takes up one at a time, and that share their passes. */
#include "pipeline/lookahead.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "pipeline/batch.h"

void rta_kept_search_end(struct rta_kept_search *search)
{
	free(search->kept);
	search->kept = NULL;
	search->search.next = search->search.end = NULL;
	search->search.ended = true;
}

static void free_searches(struct rta_lookahead *lookahead)
{
	for (uint32_t i = 0; i < lookahead->count; i++)
		free(lookahead->searches[i].kept);
	free(lookahead->searches);
}

void rta_lookahead_free(struct rta_lookahead *lookahead)
{
	free_searches(lookahead);
	rta_pass_free(&lookahead->pass);
}

int rta_lookahead_start(struct rta_lookahead *lookahead, const struct rta_ray_batch *batch,
			uint32_t first, uint32_t count, struct rta_error *error)
{
	struct rta_kept_search *searches = calloc(MAX(count, 1), sizeof(*searches));

	if (!searches)
		return rta_fail_memory(error);
	for (uint32_t i = 0; i < count; i++)
		searches[i].search.ray = rta_batch_ray(batch, first + i);

	/* Only now, as the batch may point at an old search's ray. */
	free_searches(lookahead);
	lookahead->scene = batch->scene;
	lookahead->searches = searches;
	lookahead->count = count;
	return 0;
}

/* Appends a pass's records to those that the search has not yet taken. */
static int keep_records(const struct rta_pass *pass, uint32_t index, struct rta_error *error)
{
	struct rta_search *search = pass->searches[index];
	struct rta_kept_search *keeper = container_of(search, struct rta_kept_search, search);
	size_t waiting = search->end - search->next, count;
	const struct rta_hit *records = rta_pass_records(pass, index, &count);

	if (count) {
		struct rta_hit *kept = malloc((waiting + count) * sizeof(*kept));

		if (!kept)
			return rta_fail_memory(error);
		if (waiting)
			memcpy(kept, search->next, waiting * sizeof(*kept));
		memcpy(kept + waiting, records, count * sizeof(*kept));
		free(keeper->kept);
		keeper->kept = kept;
		search->next = kept;
		search->end = kept + waiting + count;
	}
	rta_pass_advance(pass, index, count);
	return 0;
}

/* Looking further ahead than this for a neighbour would let memory grow without bound. */
static bool can_join(const struct rta_search *search, const struct rta_pass *pass, uint32_t round)
{
	return search->round == round && rta_search_is_open(search) &&
	       search->end - search->next < pass->desc.candidates;
}

int rta_lookahead_fetch(struct rta_lookahead *lookahead, uint32_t index, struct rta_error *error)
{
	const uint32_t first = ROUND_DOWN(index, RTA_PASS_RAYS);
	const uint32_t neighbours = MIN(lookahead->count - first, RTA_PASS_RAYS);
	struct rta_search *needy = &lookahead->searches[index].search;
	struct rta_pass *pass = &lookahead->pass;
	int ret = rta_pass_begin(pass, lookahead->scene, lookahead->hit_format, needy->round,
				 neighbours, error);

	if (ret)
		return ret;
	pass->searches[pass->count++] = needy;
	for (uint32_t i = 1; i < neighbours && pass->count < pass->room; i++) {
		struct rta_search *search =
			&lookahead->searches[first + (index - first + i) % neighbours].search;

		if (can_join(search, pass, needy->round))
			pass->searches[pass->count++] = search;
	}
	ret = rta_pass_run(pass, 0, error);
	for (uint32_t i = 0; i < pass->count && !ret; i++)
		ret = keep_records(pass, i, error);
	return ret;
}
