// SPDX-License-Identifier: MIT
/* Reading a scene file with librtaccel-scene, into lists and bytes. */
#include "python/native/native.h"

#include <rtaccel/scene.h>

typedef PyObject *item_maker(const struct rta_model *model, const void *context, uint32_t index);

static PyObject *make_list(const struct rta_model *model, const void *context, uint32_t count,
			   item_maker *make_item)
{
	PyObject *list = PyList_New(count);

	for (uint32_t i = 0; i < count && list; i++) {
		PyObject *item = make_item(model, context, i);

		if (!item || PyList_SetItem(list, i, item))
			Py_CLEAR(list);
	}
	return list;
}

static PyObject *make_bytes(const void *data, size_t size)
{
	return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

static PyObject *make_geometry(const struct rta_model *model, const void *blas, uint32_t index)
{
	const struct rta_model_mesh *mesh =
		&model->meshes[((const struct rta_model_blas *)blas)->meshes[index]];
	PyObject *positions = make_bytes(mesh->positions, mesh->vertex_count * sizeof(float[3]));

	if (!positions)
		return NULL;
	return Py_BuildValue("NN", positions,
			     make_bytes(mesh->indices, mesh->triangle_count * sizeof(uint32_t[3])));
}

static PyObject *make_blas(const struct rta_model *model, const void *Py_UNUSED(context),
			   uint32_t index)
{
	const struct rta_model_blas *blas = &model->blases[index];

	return make_list(model, blas, blas->mesh_count, make_geometry);
}

static PyObject *make_instance(const struct rta_model *model, const void *Py_UNUSED(context),
			       uint32_t index)
{
	const struct rta_model_instance *instance = &model->instances[index];

	return Py_BuildValue("Iy#", instance->blas, (const char *)instance->transform,
			     (Py_ssize_t)sizeof(instance->transform));
}

PyObject *read_model(PyObject *Py_UNUSED(module), PyObject *args)
{
	PyObject *blases, *result = NULL;
	struct rta_model_options options = { 0 };
	struct rta_model model;
	struct rta_error error;
	PyThreadState *thread;
	const char *path;
	int keep_axes, ret;

	if (!PyArg_ParseTuple(args, "yp", &path, &keep_axes))
		return NULL;
	options.flags = keep_axes ? RTA_MODEL_KEEP_AXES : 0;
	thread = PyEval_SaveThread();
	ret = rta_model_read(path, &options, &model, &error);
	PyEval_RestoreThread(thread);
	if (ret)
		return raise_error(&error);
	blases = make_list(&model, NULL, model.blas_count, make_blas);
	if (blases)
		result = Py_BuildValue("NN(ddd)O", blases,
				       make_list(&model, NULL, model.instance_count, make_instance),
				       model.origin[0], model.origin[1], model.origin[2],
				       model.flags & RTA_MODEL_ROUNDED ? Py_True : Py_False);
	rta_model_free(&model);
	return result;
}
