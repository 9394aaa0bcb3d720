// SPDX-License-Identifier: MIT
/* Building and updating bottom levels. */
#include "accel/bottom.h"

#define LOOK_AHEAD 24

struct source {
	const struct rta_primitives *primitives;
	const struct rta_seed *seeds;
	struct rta_box *items;
};

struct rta_seed rta_seed_of_leaf(const void *leaf, bool aabbs)
{
	const struct rta_triangle_leaf *pair = leaf;
	const struct rta_aabb_leaf *aabb = leaf;

	if (aabbs)
		return rta_lone_seed(aabb->geometry, aabb->primitive);
	return (struct rta_seed){
		.primitive = { pair->primitive[0], pair->primitive[1] },
		.geometry = pair->geometry,
		.corners = { pair->corners[0], pair->corners[1] },
	};
}

/* The indices of a leaf's four vertices. */
struct quad {
	uint32_t at[4];
};

static inline struct quad find_quad(const struct rta_geometry *geometry,
				    const uint32_t primitive[2], const uint8_t corners[2])
{
	struct quad quad;

#pragma GCC unroll 4
	for (unsigned int v = 0; v < 4; v++)
		quad.at[v] = rta_corner_index(geometry, primitive[v / 3],
					      rta_vertex_corner(corners[v / 3], v));
	return quad;
}

static inline struct rta_box load_quad(const struct rta_geometry *geometry, const struct quad *quad,
				       vfloat vertices[4])
{
#pragma GCC unroll 4
	for (unsigned int v = 0; v < 4; v++)
		vertices[v] = rta_vertex(geometry, quad->at[v]);
	return box_around(box_of_triangle(vertices), vertices[3]);
}

static uint32_t opacity(const struct rta_geometry *geometry)
{
	return geometry->record.flags & RTA_GEOMETRY_OPAQUE ? RTA_LEAF_OPAQUE : 0;
}

static uint32_t pair_flags(const struct rta_triangle_leaf *leaf,
			   const struct rta_primitives *primitives)
{
	const struct rta_geometry *geometry = &primitives->geometries[leaf->geometry];
	const uint8_t *states = primitives->states + geometry->record.first;
	bool first = states[leaf->primitive[0]] == RTA_PRIMITIVE_ENABLED;
	bool second = states[leaf->primitive[1]] == RTA_PRIMITIVE_ENABLED;
	bool paired = leaf->primitive[0] != leaf->primitive[1];

	return opacity(geometry) | first * RTA_LEAF_FIRST_ENABLED |
	       paired * (RTA_LEAF_PAIR | second * RTA_LEAF_SECOND_ENABLED);
}

static void announce_pairs(const void *context, const void *blocks, unsigned int count)
{
	const struct rta_primitives *primitives = context;
	const struct rta_triangle_leaf *leaves = blocks;

	for (unsigned int i = 0; i < count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[leaves[i].geometry];

		for (int half = 0; half < 2 && geometry->indices; half++)
			__builtin_prefetch(geometry->indices +
					   3 * leaves[i].primitive[half] * geometry->index_size);
	}
}

/* In two loops, so that the cache misses of each overlap. */
static void fill_pairs(const void *context, void *blocks, unsigned int count, struct rta_box *boxes)
{
	const struct rta_primitives *primitives = context;
	struct rta_triangle_leaf *leaves = blocks;
	struct quad quads[RTA_NODE_WIDTH];

	for (unsigned int i = 0; i < count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[leaves[i].geometry];

		quads[i] = find_quad(geometry, leaves[i].primitive, leaves[i].corners);
		__builtin_prefetch(&leaves[i] + LOOK_AHEAD);
		__builtin_prefetch(rta_element(geometry, quads[i].at[0]));
		__builtin_prefetch(rta_element(geometry, quads[i].at[3]));
	}
	for (unsigned int i = 0; i < count; i++) {
		vfloat vertices[4], by_axis[3];

		boxes[i] =
			load_quad(&primitives->geometries[leaves[i].geometry], &quads[i], vertices);
		vtranspose(vertices, by_axis);
		memcpy(leaves[i].vertices, by_axis, sizeof(by_axis));
		leaves[i].flags = pair_flags(&leaves[i], primitives);
	}
}

static void fill_aabbs(const void *context, void *blocks, unsigned int count, struct rta_box *boxes)
{
	const struct rta_primitives *primitives = context;
	struct rta_aabb_leaf *leaf = blocks;

	for (unsigned int i = 0; i < count; i++, leaf++) {
		struct rta_seed seed = rta_seed_of_leaf(leaf, true);
		const struct rta_geometry *geometry = &primitives->geometries[seed.geometry];

		boxes[i] = rta_canonical_aabb(geometry, seed.primitive[0]);
		*leaf = (struct rta_aabb_leaf){
			.primitive = seed.primitive[0],
			.geometry = seed.geometry,
			.flags = opacity(geometry) | RTA_LEAF_FIRST_ENABLED,
		};
		vstore3(leaf->low, boxes[i].low);
		vstore3(leaf->high, boxes[i].high);
	}
}

static void fit(struct rta_image *image, const struct rta_job *job,
		const struct rta_primitives *primitives)
{
	struct rta_filler pairs = { announce_pairs, fill_pairs, primitives };
	struct rta_filler aabbs = { NULL, fill_aabbs, primitives };

	rta_fit(image, job->env->pool, primitives->aabbs ? aabbs : pairs);
}

struct rta_image *rta_bottom_write(const struct rta_job *job,
				   const struct rta_primitives *primitives,
				   const struct rta_shape *shape, const struct rta_seed *seeds)
{
	struct rta_image *image = rta_shape_lay_out(shape, job, seeds);
	struct rta_geometry_record *records = rta_image_section(image, records);

	for (uint32_t i = 0; i < image->count; i++)
		records[i] = primitives->geometries[i].record;
	fit(image, job, primitives);
	return image;
}

static void remember_for_updates(struct rta_image *image, const struct rta_primitives *primitives)
{
	uint8_t *activity = rta_image_section(image, activity);
	uint8_t *indices = rta_image_section(image, indices);

	memset(activity, 0, indices - activity);
	for (uint32_t i = 0; i < primitives->count; i++)
		activity[i / 8] |= (primitives->states[i] != RTA_PRIMITIVE_INACTIVE) << i % 8;
	for (uint32_t i = 0; i < primitives->geometry_count; i++) {
		const struct rta_geometry *geometry = &primitives->geometries[i];

		if (geometry->indices)
			indices = mempcpy(indices, geometry->indices, rta_index_bytes(geometry));
	}
}

static int make_items(void *context, const struct rta_chunk *chunk)
{
	const struct source *source = context;

	for (uint32_t i = chunk->begin; i < chunk->end; i++) {
		const struct rta_seed *seed = &source->seeds[i];
		const struct rta_geometry *geometry =
			&source->primitives->geometries[seed->geometry];
		vfloat vertices[4];
		struct rta_box box;

		if (source->primitives->aabbs) {
			box = rta_canonical_aabb(geometry, seed->primitive[0]);
		} else {
			struct quad quad = find_quad(geometry, seed->primitive, seed->corners);

			box = load_quad(geometry, &quad, vertices);
		}
		source->items[i] = rta_make_item(box, i);
	}
	return 0;
}

static int build_on_seeds(const struct rta_job *job, const struct rta_primitives *primitives,
			  const struct rta_seeds *seeds)
{
	struct source source = {
		.primitives = primitives,
		.seeds = seeds->seeds,
		.items = rta_work_array(seeds->count, sizeof(*source.items)),
	};
	struct rta_shape shape;
	int ret;

	if (!source.items)
		return rta_fail_memory(job->error);
	rta_for_chunks(job->env->pool, seeds->count, rta_fine_grain(seeds->count), make_items,
		       &source, NULL);
	ret = rta_shape_build(&shape, job, source.items, seeds->count);
	free(source.items);
	if (!ret)
		ret = rta_begin_new_image(job, shape.node_count, shape.leaf_count);
	if (!ret) {
		struct rta_image *image = rta_bottom_write(job, primitives, &shape, seeds->seeds);

		if (rta_is_updatable(image))
			remember_for_updates(image, primitives);
	}
	rta_shape_release(&shape);
	return ret;
}

int rta_bottom_build(const struct rta_job *job, const struct rta_build_inputs *inputs)
{
	struct rta_primitives primitives;
	struct rta_seeds seeds = { 0 };
	int ret = rta_primitives_init(&primitives, job);

	if (!ret)
		ret = rta_primitives_open(&primitives, job, inputs);
	if (!ret)
		ret = rta_primitives_scan(&primitives, job, NULL);
	if (!ret)
		ret = rta_choose_seeds(&primitives, job, &seeds);
	if (!ret)
		ret = build_on_seeds(job, &primitives, &seeds);
	free(seeds.seeds);
	rta_primitives_release(&primitives);
	return ret;
}

static int check_same_record(const struct rta_geometry_record *now,
			     const struct rta_geometry_record *was, uint32_t index, bool aabbs,
			     struct rta_error *error)
{
	uint32_t each = aabbs ? 1 : 3;
	const struct {
		const char *name;
		uint32_t now, was;
	} fields[] = {
		{ "flags", now->flags, was->flags },
		{ "triangles.vertex_format", now->vertex_format, was->vertex_format },
		{ "triangles.index_format", now->index_format, was->index_format },
		{ "triangles.vertex_count", now->vertex_count, was->vertex_count },
		{ aabbs ? "aabbs.count" : "triangles.index_count", each * now->count,
		  each * was->count },
	};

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

int rta_bottom_update(const struct rta_job *job, const struct rta_build_inputs *inputs,
		      const struct rta_image *source)
{
	struct rta_primitives primitives;
	int ret = rta_primitives_init(&primitives, job);

	if (!ret)
		ret = rta_primitives_open(&primitives, job, inputs);
	if (!ret)
		ret = check_same_geometries(&primitives, source, job->error);
	if (!ret)
		ret = rta_primitives_scan(&primitives, job, rta_image_section(source, activity));
	if (!ret)
		ret = rta_begin_write(job, source->size);
	if (!ret)
		fit(rta_image_start_update(job->dest, source, inputs->flags), job, &primitives);
	rta_primitives_release(&primitives);
	return ret;
}
