// SPDX-License-Identifier: MIT
/*
 * Points and normals from barycentrics. They come from the caller's own binary64 vertices, so
 * they are exact in map coordinates, and need neither the device nor the process that traced.
 */
#include "python/native/native.h"

#define SURFACES "rtaccel.surfaces"

struct mesh_views {
	Py_buffer vertices, faces;
};

struct surfaces {
	Py_buffer mesh_numbers, transforms; /* of the instances */
	size_t mesh_count;
	struct mesh_views meshes[];
};

#define length_of(view, type) ((size_t)(view).len / sizeof(type))

static void destroy_surfaces(PyObject *capsule)
{
	struct surfaces *surfaces = PyCapsule_GetPointer(capsule, SURFACES);

	for (size_t i = 0; i < surfaces->mesh_count; i++) {
		PyBuffer_Release(&surfaces->meshes[i].vertices);
		PyBuffer_Release(&surfaces->meshes[i].faces);
	}
	PyBuffer_Release(&surfaces->mesh_numbers);
	PyBuffer_Release(&surfaces->transforms);
	free(surfaces);
}

/* Views that were never taken are zeros, which are safe to release. */
static bool take_views(struct surfaces *surfaces, PyObject *meshes, PyObject *mesh_numbers,
		       PyObject *transforms)
{
	for (size_t i = 0; i < surfaces->mesh_count; i++) {
		if (!PyArg_Parse(PyTuple_GetItem(meshes, (Py_ssize_t)i), "(y*y*)",
				 &surfaces->meshes[i].vertices, &surfaces->meshes[i].faces))
			return false;
	}
	return !PyObject_GetBuffer(mesh_numbers, &surfaces->mesh_numbers, PyBUF_SIMPLE) &&
	       !PyObject_GetBuffer(transforms, &surfaces->transforms, PyBUF_SIMPLE);
}

PyObject *hold_surfaces(PyObject *Py_UNUSED(module), PyObject *args)
{
	PyObject *meshes, *mesh_numbers, *transforms, *capsule;
	struct surfaces *surfaces;

	if (!PyArg_ParseTuple(args, "O!OO", &PyTuple_Type, &meshes, &mesh_numbers, &transforms))
		return NULL;
	surfaces = calloc(1, sizeof(*surfaces) + PyTuple_Size(meshes) * sizeof(*surfaces->meshes));
	if (!surfaces)
		return PyErr_NoMemory();
	surfaces->mesh_count = PyTuple_Size(meshes);
	capsule = PyCapsule_New(surfaces, SURFACES, destroy_surfaces);
	if (!capsule)
		free(surfaces);
	else if (!take_views(surfaces, meshes, mesh_numbers, transforms))
		Py_CLEAR(capsule);
	return capsule;
}

struct vector {
	double x, y, z;
};

static inline struct vector subtract(struct vector a, struct vector b)
{
	return (struct vector){ a.x - b.x, a.y - b.y, a.z - b.z };
}

static inline struct vector add_scaled(struct vector a, double factor, struct vector b)
{
	return (struct vector){ a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z };
}

static inline double dot(struct vector a, struct vector b)
{
	return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vector cross(struct vector a, struct vector b)
{
	return (struct vector){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z,
				a.x * b.y - a.y * b.x };
}

static inline struct vector apply(const struct vector rows[3], struct vector v)
{
	return (struct vector){ dot(rows[0], v), dot(rows[1], v), dot(rows[2], v) };
}

/* What is kept from one result to the next of the same instance. */
struct instance {
	const struct vector *vertices;
	const uint32_t (*faces)[3];
	size_t vertex_count, face_count;
	struct vector linear[3], translation;

	/* A positive multiple of the inverse transpose, so outward normals stay so in a mirror. */
	struct vector normal_matrix[3];
};

/* A user can write to a result's arrays, so no index is trusted. A bad one has no faces. */
static void find_instance(const struct surfaces *surfaces, uint32_t index,
			  struct instance *instance)
{
	const uint32_t *mesh_numbers = surfaces->mesh_numbers.buf;
	const struct mesh_views *mesh;
	struct vector *rows = instance->linear;
	const double(*m)[4];
	double sign;

	instance->face_count = 0;
	if (index >= length_of(surfaces->mesh_numbers, uint32_t) ||
	    index >= length_of(surfaces->transforms, double[3][4]) ||
	    mesh_numbers[index] >= surfaces->mesh_count)
		return;
	mesh = &surfaces->meshes[mesh_numbers[index]];
	instance->vertices = mesh->vertices.buf;
	instance->faces = mesh->faces.buf;
	instance->vertex_count = length_of(mesh->vertices, struct vector);
	instance->face_count = length_of(mesh->faces, uint32_t[3]);

	m = ((const double(*)[3][4])surfaces->transforms.buf)[index];
	instance->translation = (struct vector){ m[0][3], m[1][3], m[2][3] };
	for (int r = 0; r < 3; r++)
		rows[r] = (struct vector){ m[r][0], m[r][1], m[r][2] };
	sign = copysign(1, dot(rows[0], cross(rows[1], rows[2])));
	for (int r = 0; r < 3; r++)
		instance->normal_matrix[r] = add_scaled(
			(struct vector){ 0 }, sign, cross(rows[(r + 1) % 3], rows[(r + 2) % 3]));
}

static const struct vector nowhere = { NAN, NAN, NAN };

static inline struct vector evaluate(const struct instance *instance, uint32_t primitive,
				     const float uv[2], bool normal)
{
	const uint32_t *face = primitive < instance->face_count ? instance->faces[primitive] : NULL;
	struct vector corner, first, second, v;
	double square;

	if (!face || MAX(MAX(face[0], face[1]), face[2]) >= instance->vertex_count)
		return nowhere;
	corner = instance->vertices[face[0]];
	first = subtract(instance->vertices[face[1]], corner);
	second = subtract(instance->vertices[face[2]], corner);
	if (!normal) {
		v = add_scaled(add_scaled(corner, uv[0], first), uv[1], second);
		return add_scaled(instance->translation, 1, apply(instance->linear, v));
	}
	v = apply(instance->normal_matrix, cross(first, second));
	square = dot(v, v);
	return add_scaled((struct vector){ 0 }, square > 0 ? 1 / sqrt(square) : 0, v);
}

static void evaluate_all(const struct surfaces *surfaces, const int32_t *instances,
			 const uint32_t *primitives, const float (*uv)[2], bool normals,
			 struct vector *results, size_t count)
{
	struct instance instance = { 0 };
	int32_t current = -1;

	for (size_t i = 0; i < count; i++) {
		int32_t index = instances[i];

		if (index >= 0 && index != current) {
			current = index;
			find_instance(surfaces, index, &instance);
		}
		results[i] =
			index < 0 ? nowhere : evaluate(&instance, primitives[i], uv[i], normals);
	}
}

PyObject *evaluate_surfaces(PyObject *Py_UNUSED(module), PyObject *args)
{
	Py_buffer instances, primitives, uv, results;
	const struct surfaces *surfaces;
	PyObject *capsule;
	size_t count;
	int normals;

	if (!PyArg_ParseTuple(args, "Oy*y*y*pw*", &capsule, &instances, &primitives, &uv, &normals,
			      &results))
		return NULL;
	surfaces = PyCapsule_GetPointer(capsule, SURFACES);
	count = length_of(results, double[3]);
	if (length_of(instances, uint32_t) != count || length_of(primitives, uint32_t) != count ||
	    length_of(uv, float[2]) != count) {
		PyErr_SetString(PyExc_ValueError, "instance, primitive and uv differ in size");
	} else if (surfaces) {
		PyThreadState *thread = PyEval_SaveThread();

		evaluate_all(surfaces, instances.buf, primitives.buf, uv.buf, normals, results.buf,
			     count);
		PyEval_RestoreThread(thread);
	}
	PyBuffer_Release(&instances);
	PyBuffer_Release(&primitives);
	PyBuffer_Release(&uv);
	PyBuffer_Release(&results);
	return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}
