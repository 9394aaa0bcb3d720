// SPDX-License-Identifier: MIT
#include "python/native/query.h"

#define MAX_CHUNK 65536
#define SMALL_CHUNK 16

/* The software device traces a picture in tiles of up to this many rows. */
#define TILE_ROWS 8

const struct output_spec triangle_outputs[] = {
	{ DTYPE_FLOAT32, 1 }, { DTYPE_INT32, 1 }, { DTYPE_INT32, 1 }, { DTYPE_FLOAT32, 2 }, { 0 }
};

PyObject *new_outputs(const struct module_state *state, const struct output_spec *specs,
		      const struct shape *shape, void *outputs[MAX_OUTPUTS])
{
	PyObject *tuple;
	int count = 0;

	while (specs[count].width)
		count++;
	if (count == 1)
		return new_array(state, shape, specs->width, specs->dtype, outputs);
	tuple = PyTuple_New(count);
	for (int i = 0; i < count && tuple; i++) {
		PyObject *array =
			new_array(state, shape, specs[i].width, specs[i].dtype, &outputs[i]);

		if (!array || PyTuple_SetItem(tuple, i, array))
			Py_CLEAR(tuple);
	}
	return tuple;
}

static size_t choose_chunk(const struct query *query)
{
	const struct shape *shape = &query->shape;
	size_t band;

	if (query->count <= MAX_CHUNK)
		return query->count;
	band = TILE_ROWS * shape->sizes[shape->dimensions - 1];
	return band <= MAX_CHUNK ? ROUND_DOWN(MAX_CHUNK, band) : MAX_CHUNK;
}

static int answer_chunks(void *context, struct rta_error *error)
{
	struct query *query = context;

	while (query->done < query->count) {
		uint32_t count = MIN(query->chunk, query->count - query->done);
		int ret = query->kind->answer(query, query->done, count, error);

		if (ret)
			return ret;
		query->done += count;
	}
	return 0;
}

static bool answer_all(struct query *query)
{
	_Alignas(SCRATCH_BYTES) char small[SMALL_CHUNK * SCRATCH_BYTES];
	bool is_long = query->count > query->kind->long_count ||
		       rta_device_identity(query->device)->device_class != RTA_CLASS_SOFTWARE;
	void *large = NULL;
	bool answered;

	query->done = 0;
	query->chunk = choose_chunk(query);
	if (query->chunk > SMALL_CHUNK) {
		large = aligned_alloc(SCRATCH_BYTES, query->chunk * SCRATCH_BYTES);
		if (!large)
			return PyErr_NoMemory();
	}
	query->scratch = large ? large : small;
	answered = run_work(query->tlas->device, is_long, answer_chunks, query);
	query->scratch = NULL;
	free(large);
	return answered;
}

PyObject *run_query(PyObject *module, PyObject *const *args, Py_ssize_t count,
		    const struct query_kind *kind, void *context)
{
	const struct module_state *state = PyModule_GetState(module);
	const struct input_spec *specs = kind->inputs;
	PyObject *result = NULL;
	int wanted = 0, opened = 0;
	struct query query;

	while (specs[wanted].name)
		wanted++;
	if (count != 1 + wanted)
		return PyErr_Format(PyExc_TypeError, "expected %d arguments", 1 + wanted);
	query.kind = kind;
	query.context = context;
	query.tlas = get_structure(args[0]);
	if (!query.tlas)
		return NULL;
	query.device = query.tlas->device->handle;
	query.scene = rta_buffer_address(query.tlas->buffer);

	while (opened < wanted && open_input(&query.inputs[opened], state, specs[opened].name,
					     specs[opened].width, args[1 + opened]))
		opened++;
	if (opened == wanted && broadcast(query.inputs, opened, &query.shape) &&
	    count_elements(&query.shape, &query.count))
		result = new_outputs(state, kind->outputs, &query.shape, query.outputs);
	if (result && !answer_all(&query))
		Py_CLEAR(result);
	while (opened)
		close_input(&query.inputs[--opened]);
	return result;
}
