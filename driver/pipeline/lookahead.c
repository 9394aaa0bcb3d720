// SPDX-License-Identifier: MIT
#include "pipeline/lookahead.h"

#include "base/error.h"

/* A pass on the host gains nothing from more rays, and its records stay in the cache. */
#define HOST_NEIGHBOURS 2048u

/* On the host, queries fetch alone until more than a few, and one in so many, have needed to. */
#define FEW_ALONE 8
#define ALONE_SHARE 4

/* The records of a pass. They are freed when the last search is done with them. */
struct rta_records {
	size_t users;
	struct rta_hit hits[];
};

static struct rta_records *new_records(size_t count)
{
	struct rta_records *records = malloc(sizeof(*records) + count * sizeof(*records->hits));

	if (records)
		records->users = 1;
	return records;
}

static void put_records(struct rta_records *records)
{
	if (records && !--records->users)
		free(records);
}

void rta_lookahead_end(struct rta_lookahead *lookahead, uint32_t index)
{
	struct rta_kept_search *kept = &lookahead->searches[index];

	put_records(kept->records);
	kept->records = NULL;
	kept->search.next = kept->search.end = NULL;
	kept->search.ended = true;
	lookahead->ended++;
}

void rta_lookahead_replace(struct rta_lookahead *lookahead, rta_address scene,
			   struct rta_kept_search *searches, uint32_t count)
{
	for (uint32_t i = 0; i < lookahead->count; i++)
		put_records(lookahead->searches[i].records);
	free(lookahead->searches);
	lookahead->pass.scene = scene;
	lookahead->searches = searches;
	lookahead->count = count;
	lookahead->ended = lookahead->fetched_alone = 0;
}

void rta_lookahead_free(struct rta_lookahead *lookahead)
{
	rta_lookahead_replace(lookahead, 0, NULL, 0);
	free(lookahead->joined.memory);
	free(lookahead->rays.memory);
}

/* Gives a search its @hits among the @records of a pass, after any that it has not yet taken. */
static int keep_records(const struct rta_pass *pass, struct rta_search *search,
			struct rta_records *records, const struct rta_hit *hits,
			struct rta_error *error)
{
	struct rta_kept_search *kept = container_of(search, struct rta_kept_search, search);
	const size_t waiting = search->end - search->next;

	if (waiting) {
		const uint32_t count = rta_count_records(hits, pass->length);

		records = new_records(waiting + count);
		if (!records)
			return rta_fail_memory(error);
		memcpy(records->hits, search->next, waiting * sizeof(*hits));
		memcpy(records->hits + waiting, hits, count * sizeof(*hits));
		rta_search_receive(search, hits, pass->length, pass->hit_format);
		search->next = records->hits;
		search->end = records->hits + waiting + count;
	} else {
		records->users++;
		rta_search_receive(search, hits, pass->length, pass->hit_format);
	}
	put_records(kept->records);
	kept->records = records;
	kept->length = rta_next_length(pass->length);
	return 0;
}

/* Looking further ahead than this for a neighbour would let memory grow without bound. */
static bool can_join(const struct rta_kept_search *kept, uint32_t length)
{
	return kept->length == length && rta_search_can_fetch(&kept->search) &&
	       kept->search.end - kept->search.next < length;
}

/*
 * A query may never want what is fetched for it ahead. On the host that waste can cost more than
 * a pass for each query that does, so later passes are shared only while many queries go on.
 */
static bool shares_pass(struct rta_lookahead *lookahead, const struct rta_search *needy)
{
	if (lookahead->pass.hit_format == RTA_HITS_CANDIDATES && needy->cursor.status != RTA_MISS &&
	    rta_traces_on_host(lookahead->pass.device) &&
	    lookahead->fetched_alone++ < FEW_ALONE + lookahead->ended / ALONE_SHARE)
		return false;
	lookahead->ended = lookahead->fetched_alone = 0;
	return true;
}

/* Puts search @index in @joined, and up to @room - 1 of the @count from @first on. */
static uint32_t gather(struct rta_lookahead *lookahead, uint32_t index, uint32_t first,
		       uint32_t count, struct rta_search **joined, uint32_t room)
{
	uint32_t gathered = 0, at = index;

	do {
		if (at == index || can_join(&lookahead->searches[at], lookahead->pass.length))
			joined[gathered++] = &lookahead->searches[at].search;
		at = at + 1 < first + count ? at + 1 : first;
	} while (at != index && gathered < room);
	return gathered;
}

int rta_lookahead_fetch(struct rta_lookahead *lookahead, uint32_t index, struct rta_error *error)
{
	struct rta_pass *pass = &lookahead->pass;
	const uint32_t most = rta_traces_on_host(pass->device) ? HOST_NEIGHBOURS : RTA_PASS_RAYS;
	const uint32_t first = ROUND_DOWN(index, most);
	const uint32_t neighbours = MIN(lookahead->count - first, most);
	struct rta_records *records;
	struct rta_cursor_ray *rays;
	struct rta_search **joined;
	uint32_t count = 1;
	int ret;

	pass->length = lookahead->searches[index].length;
	if (shares_pass(lookahead, &lookahead->searches[index].search))
		count = rta_pass_room(pass, neighbours);
	joined = rta_scratch_array(&lookahead->joined, count, sizeof(*joined));
	rays = rta_scratch_array(&lookahead->rays, count, sizeof(*rays));
	if (!joined || !rays)
		return rta_fail_memory(error);
	count = gather(lookahead, index, first, neighbours, joined, count);
	records = new_records((size_t)count * pass->length);
	if (!records)
		return rta_fail_memory(error);
	ret = rta_pass_run(pass, joined, count, rays, records->hits, error);
	for (size_t i = 0; i < count && !ret; i++)
		ret = keep_records(pass, joined[i], records, &records->hits[i * pass->length],
				   error);
	put_records(records);
	return ret;
}
