// SPDX-License-Identifier: MIT
/* The queries about points. */
#include "python/native/query.h"

#define LONG_SEARCH 256

enum {
	POINTS,
	RADIUS,
};

static const struct input_spec point_inputs[] = { { "points", 3 }, { 0 } };
static const struct input_spec ball_inputs[] = { { "points", 3 }, { "radius", 1 }, { 0 } };

/* The scratch memory holds the results, then the points, then the radii. */
static int read_points(const struct query *query, size_t first, uint32_t count,
		       struct rta_point_batch *batch, struct rta_error *error)
{
	float *points = (float *)((struct rta_closest_point *)query->scratch + count);
	float *radii = points + 3 * (size_t)count;
	const struct input *inputs = query->inputs;

	_Static_assert(sizeof(struct rta_closest_point) + sizeof(float[4]) <= SCRATCH_BYTES,
		       "room");
	*batch = (struct rta_point_batch){ query->scene, points, radii, .count = count };
	read_input(&inputs[POINTS], &query->shape, first, count, query->tlas->origin, points, 3);
	for (uint32_t i = 0; i < 3 * count; i++) {
		if (!(fabsf(points[i]) <= MAX_COORDINATE))
			return refuse_element(&inputs[POINTS], &query->shape, first + i / 3,
					      COORDINATE_RULE, error);
	}
	if (query->kind->inputs != ball_inputs)
		return 0;
	batch->radius_count = count;
	read_input(&inputs[RADIUS], &query->shape, first, count, NULL, radii, 1);
	for (uint32_t i = 0; i < count; i++) {
		if (!(radii[i] >= 0))
			return refuse_element(&inputs[RADIUS], &query->shape, first + i,
					      "it must be 0 or more", error);
	}
	return 0;
}

static int answer_closest(struct query *query, size_t first, uint32_t count,
			  struct rta_error *error)
{
	const struct rta_closest_point *found = query->scratch;
	struct rta_point_batch batch;
	int ret = read_points(query, first, count, &batch, error);

	if (!ret)
		ret = rta_closest_points(query->device, &batch, query->scratch, error);
	for (uint32_t i = 0; i < count && !ret; i++, found++)
		store_triangle(query->outputs, first + i, found->status == RTA_POINT_FOUND,
			       &(struct rta_hit){ found->distance, found->primitive,
						  .instance = found->instance, .u = found->u,
						  .v = found->v });
	return ret;
}

PyObject *find_closest(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
	static const struct query_kind kind = { ball_inputs, triangle_outputs, LONG_SEARCH,
						answer_closest };

	return run_query(module, args, count, &kind, NULL);
}

static int answer_contained(struct query *query, size_t first, uint32_t count,
			    struct rta_error *error)
{
	bool *contained = (bool *)query->outputs[0] + first;
	uint8_t *sides = query->scratch;
	struct rta_point_batch batch;
	int ret = read_points(query, first, count, &batch, error);

	if (!ret)
		ret = rta_classify_points(query->device, &batch, sides, error);
	for (uint32_t i = 0; i < count && !ret; i++)
		contained[i] = sides[i] != RTA_SIDE_OUTSIDE;
	return ret;
}

PyObject *find_contained(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
	static const struct output_spec outputs[] = { { DTYPE_BOOL, 1 }, { 0 } };
	static const struct query_kind kind = { point_inputs, outputs, LONG_SEARCH,
						answer_contained };

	return run_query(module, args, count, &kind, NULL);
}

static int answer_signed_distances(struct query *query, size_t first, uint32_t count,
				   struct rta_error *error)
{
	struct rta_closest_point *found = query->scratch;
	float *distances = (float *)query->outputs[0] + first;
	struct rta_point_batch batch;
	int ret = read_points(query, first, count, &batch, error);

	if (!ret)
		ret = rta_signed_distances(query->device, &batch, found, error);
	for (uint32_t i = 0; i < count && !ret; i++)
		distances[i] = found[i].distance;
	return ret;
}

PyObject *find_signed_distances(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
	static const struct output_spec outputs[] = { { DTYPE_FLOAT32, 1 }, { 0 } };
	static const struct query_kind kind = { ball_inputs, outputs, LONG_SEARCH,
						answer_signed_distances };

	return run_query(module, args, count, &kind, NULL);
}
