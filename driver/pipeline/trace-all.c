/* SPDX-License-Identifier: MIT */
/* rta_trace_all(): every hit along each ray. */
#include "base/error.h"
#include "base/util.h"
#include "pipeline/batch.h"
#include "pipeline/lookahead.h"

static int visit_rays(struct rta_lookahead *lookahead, uint32_t first, rta_hits_visitor *visit,
		      void *context, struct rta_error *error)
{
	/* A list is known to be whole only when a pass comes back short, which one of 1 seldom
	 * does. */
	for (uint32_t i = 0; i < lookahead->count; i++)
		lookahead->searches[i].search.round = 1;

	for (uint32_t i = 0; i < lookahead->count; i++) {
		const struct rta_search *search = &lookahead->searches[i].search;
		int ret;

		while (!search->fetched_all) {
			ret = rta_lookahead_fetch(lookahead, i, error);
			if (ret)
				return ret;
		}
		ret = visit(first + i, search->next, search->end - search->next, context);
		if (ret)
			return rta_fail(error, ret, "the visitor stopped at ray %u", first + i);
		rta_kept_search_end(&lookahead->searches[i]);
	}
	return 0;
}

int rta_trace_all(struct rta_device *device, const struct rta_ray_batch *batch,
		  rta_hits_visitor *visit, void *context, struct rta_error *error)
{
	struct rta_lookahead lookahead = { .pass.device = device,
					   .hit_format = RTA_HITS_ALL_CANDIDATES };
	int ret = visit ? rta_batch_check(batch, error) : rta_fail(error, -EINVAL, "visit is NULL");

	for (uint32_t first = 0; first < batch->count && !ret; first += RTA_PASS_RAYS) {
		ret = rta_lookahead_start(&lookahead, batch, first,
					  MIN(batch->count - first, RTA_PASS_RAYS), error);
		if (!ret)
			ret = visit_rays(&lookahead, first, visit, context, error);
	}
	rta_lookahead_free(&lookahead);
	return ret;
}
