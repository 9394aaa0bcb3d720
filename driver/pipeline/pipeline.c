// SPDX-License-Identifier: MIT
#include "pipeline/pipeline.h"

#include "base/error.h"

static int check_table(const char *name, const struct rta_shader_table *table, size_t record_size,
		       struct rta_error *error)
{
	if (table->count && !table->records)
		return rta_fail(error, -EINVAL, "%s.records is NULL", name);
	if (!table->stride && table->count > 1)
		return rta_fail(error, -EINVAL, "%s.stride is 0, but there are %u records", name,
				table->count);
	if (table->stride && (table->stride < record_size || table->stride % sizeof(void *)))
		return rta_fail(error, -EINVAL,
				"%s.stride is %u, not a multiple of %zu from %zu on", name,
				table->stride, sizeof(void *), record_size);
	return 0;
}

int rta_pipeline_check(const struct rta_pipeline_desc *desc, struct rta_error *error)
{
	int ret = check_table("hit_groups", &desc->hit_groups, sizeof(struct rta_hit_group), error);

	if (!ret)
		ret = check_table("misses", &desc->misses, sizeof(struct rta_miss_record), error);
	if (!ret)
		ret = check_table("callables", &desc->callables, sizeof(struct rta_callable_record),
				  error);
	if (ret)
		return ret;
	if (desc->recursion_limit > RTA_MAX_RECURSION)
		return rta_fail(error, -EINVAL, "recursion_limit is %u, above %d",
				desc->recursion_limit, RTA_MAX_RECURSION);
	if (desc->flags & ~RTA_DISPATCH_PARALLEL)
		return rta_fail(error, -EINVAL, "flags is 0x%x, which has reserved bits",
				desc->flags);
	return 0;
}

void rta_pipeline_init(struct rta_pipeline *pipeline, struct rta_device *device,
		       const struct rta_pipeline_desc *desc, struct rta_error *error)
{
	pipeline->device = device;
	pipeline->desc = *desc;
	pipeline->error = error;
	if (!desc->recursion_limit)
		pipeline->desc.recursion_limit = RTA_MAX_RECURSION;
	for (uint32_t i = 0; i < desc->hit_groups.count; i++) {
		const struct rta_hit_group *group = rta_table_record(&desc->hit_groups, i);

		pipeline->has_intersection |= group->intersection != NULL;
		pipeline->has_any_hit |= group->any_hit != NULL;
	}
}
