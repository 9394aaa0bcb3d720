// SPDX-License-Identifier: MIT
#include "core/site.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/util.h"

int rta_site_check_apart(const struct rta_site *site, const char *field,
			 const struct rta_span *span, struct rta_error *error)
{
	if (ranges_overlap(span->address, span->size, site->dest.address, site->dest.size))
		return rta_fail(error, -EINVAL,
				"%s at 0x%" PRIx64 " overlaps the %" PRIu64 " bytes of dest", field,
				span->address, site->dest.size);
	return 0;
}

static int fetch(const struct rta_accel_env *env, rta_address address, uint64_t size,
		 const void **bytes, struct rta_error *error)
{
	const struct rta_site *site = container_of(env, struct rta_site, env);
	struct rta_span span;
	int ret;

	ret = rta_heaps_find(&site->engine->heaps, NULL, address, size, &span, error);
	if (!ret)
		ret = rta_site_check_apart(site, "the data", &span, error);
	if (ret)
		return ret;
	*bytes = rta_span_bytes(&span);
	return rta_span_load(&site->engine->port, &span, error);
}

static int find_bottom(const struct rta_accel_env *env, rta_address address, const void **image,
		       struct rta_error *error)
{
	const struct rta_site *site = container_of(env, struct rta_site, env);
	struct rta_structure *bottom;
	int ret;

	ret = rta_registry_find_resident(&site->engine->registry, NULL, address, RTA_BOTTOM_LEVEL,
					 &bottom, error);
	if (ret)
		return ret;
	*image = rta_structure_image(bottom);
	return rta_site_check_apart(site, "the bottom level", &bottom->span, error);
}

void rta_site_init(struct rta_site *site, struct rta_engine *engine)
{
	*site = (struct rta_site){
		.env = { .pool = engine->pool, .fetch = fetch, .find_bottom = find_bottom },
		.engine = engine,
	};
}

int rta_site_open(struct rta_site *site, struct rta_engine *engine, rta_address dest, uint64_t room,
		  struct rta_error *error)
{
	int ret;

	rta_site_init(site, engine);
	ret = rta_heaps_find(&engine->heaps, "dest", dest, room, &site->dest, error);
	return ret ? ret : rta_registry_reserve(&engine->registry, error);
}

int rta_site_finish(struct rta_site *site, uint64_t bound, struct rta_error *error)
{
	struct rta_engine *engine = site->engine;
	struct rta_accel_info info;
	int ret;

	rta_accel_describe(rta_span_bytes(&site->dest), &info);
	site->dest.size = info.size;
	rta_registry_forget(&engine->registry, &site->dest);
	ret = rta_span_flush(&engine->port, &site->dest, error);
	if (!ret)
		rta_registry_add(&engine->registry, &site->dest, bound);
	return ret;
}
