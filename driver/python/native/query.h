/* SPDX-License-Identifier: MIT */
/*
 * A query from arrays to arrays. It goes through them in chunks, so that a call of any size
 * needs only a few megabytes beyond its arguments and results.
 */
#ifndef RTA_PYTHON_QUERY_H
#define RTA_PYTHON_QUERY_H

#include "python/native/arrays.h"

#define MAX_INPUTS 4
#define MAX_OUTPUTS 4

/* Room for what the library reads and writes for one ray or point. */
#define SCRATCH_BYTES 64

#define MAX_COORDINATE 0x1p125f
#define COORDINATE_RULE "coordinates must be finite and at most 2**125"

struct input_spec {
	const char *name;
	int width;
};

struct output_spec {
	enum dtype dtype;
	int width; /* 0 ends a list */
};

struct query;

struct query_kind {
	const struct input_spec *inputs; /* a null name ends them */
	const struct output_spec *outputs;
	size_t long_count; /* more elements than this may take long enough to want Ctrl-C */

	/* Answers @count elements from @first on, without the GIL. It may be repeated. */
	int (*answer)(struct query *query, size_t first, uint32_t count, struct rta_error *error);
};

struct query {
	const struct query_kind *kind;
	const struct structure *tlas;
	struct rta_device *device;
	rta_address scene;
	void *context;

	struct shape shape;
	size_t count, done, chunk;
	struct input inputs[MAX_INPUTS];
	void *outputs[MAX_OUTPUTS];
	void *scratch; /* SCRATCH_BYTES for each element of a chunk */
};

/* @args are a TLAS and the inputs. Returns the one output, or a tuple of several. */
PyObject *run_query(PyObject *module, PyObject *const *args, Py_ssize_t count,
		    const struct query_kind *kind, void *context);

/* Returns as run_query() does. */
PyObject *new_outputs(const struct module_state *state, const struct output_spec *specs,
		      const struct shape *shape, void *outputs[MAX_OUTPUTS]);

/* The outputs of a query that finds triangles: t or distance, primitive, instance and uv. */
extern const struct output_spec triangle_outputs[];

static inline void store_triangle(void *const outputs[MAX_OUTPUTS], size_t index, bool found,
				  const struct rta_hit *hit)
{
	((float *)outputs[0])[index] = found ? hit->t : INFINITY;
	((int32_t *)outputs[1])[index] = found ? (int32_t)hit->primitive : -1;
	((int32_t *)outputs[2])[index] = found ? hit->instance : -1;
	((float *)outputs[3])[2 * index] = hit->u;
	((float *)outputs[3])[2 * index + 1] = hit->v;
}

#endif
