// SPDX-License-Identifier: MIT
/* Updating a BLAS: checking that only positions have changed, and refitting it. */
#include "accel/blas-update.h"

#include "accel/leaves.h"
#include "accel/validate.h"

static int check_same_record(const struct rta_geometry_record *now,
			     const struct rta_geometry_record *was, uint32_t index, bool aabbs,
			     struct rta_error *error)
{
	const struct {
		const char *name;
		uint32_t now, was;
	} fields[] = {
		{ "flags", now->flags, was->flags },
		{ "triangles.vertex_format", now->vertex_format, was->vertex_format },
		{ "triangles.index_format", now->index_format, was->index_format },
		{ "triangles.vertex_count", now->vertex_count, was->vertex_count },
	};

	if (now->count != was->count)
		return rta_fail(error, -EINVAL,
				"geometries[%u] has %u %s, but an update must keep the source's %u",
				index, now->count, aabbs ? "AABBs" : "triangles", was->count);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (fields[i].now != fields[i].was)
			return rta_fail(
				error, -EINVAL,
				"geometries[%u].%s is %u, but an update must keep the source's %u",
				index, fields[i].name, fields[i].now, fields[i].was);
	if (now->has_transform != was->has_transform)
		return rta_fail(error, -EINVAL,
				"geometries[%u].triangles.transform cannot be %s in an update",
				index, now->has_transform ? "added" : "removed");
	return 0;
}

static int check_same_indices(const struct rta_geometry *geometry, const uint8_t *kept,
			      uint32_t index, struct rta_error *error)
{
	if (!geometry->indices || !memcmp(geometry->indices, kept, rta_index_bytes(geometry)))
		return 0;
	for (uint32_t i = 0; i < 3 * geometry->record.count; i++) {
		uint32_t now = rta_read_index(geometry->indices, geometry->index_size, i);
		uint32_t was = rta_read_index(kept, geometry->index_size, i);

		if (now != was)
			return rta_fail(
				error, -EINVAL,
				"geometries[%u].triangles.indices[%u] is %u, but an update must keep the source's %u",
				index, i, now, was);
	}
	return 0;
}

static int check_same_geometries(const struct rta_primitives *primitives,
				 const struct rta_image *source, struct rta_error *error)
{
	const struct rta_geometry_record *records = rta_image_section(source, records);
	const uint8_t *indices = rta_image_section(source, indices);

	if (primitives->aabbs != (source->summary.geometry_type == RTA_GEOMETRY_AABBS))
		return rta_fail(error, -EINVAL, "geometries[0].type cannot change in an update");
	for (uint32_t i = 0; i < source->count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[i];
		int ret = check_same_record(&geometry->record, &records[i], i, primitives->aabbs,
					    error);

		if (!ret)
			ret = check_same_indices(geometry, indices, i, error);
		if (ret)
			return ret;
		indices += rta_index_bytes(geometry);
	}
	return 0;
}

int rta_blas_update(struct rta_job *job, const struct rta_build_inputs *inputs,
		    const struct rta_image *source)
{
	struct rta_primitives primitives;
	int ret = rta_primitives_init(&primitives, job);

	if (!ret)
		ret = rta_primitives_open(&primitives, job, inputs);
	if (!ret)
		ret = check_same_geometries(&primitives, source, job->error);
	if (!ret)
		ret = rta_primitives_validate(&primitives, job,
					      rta_image_section(source, activity));
	if (!ret)
		ret = rta_job_open_dest(job, source->size);
	if (!ret) {
		rta_image_start_update(job->output, source, job->header.flags);
		ret = rta_refit(job, rta_blas_leaf_writer(&primitives));
	}
	rta_primitives_release(&primitives);
	return ret;
}
