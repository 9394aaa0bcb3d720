// SPDX-License-Identifier: MIT
/* From a case's JSON and binary files to a scene and its rays. */
#include "case.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "../support/formats.h"
#include "../support/support.h"

#define UNPACK(json, ...)                                           \
	do {                                                        \
		json_error_t problem;                               \
		if (json_unpack_ex(json, &problem, 0, __VA_ARGS__)) \
			errx(EXIT_FAILURE, "%s", problem.text);     \
	} while (0)

static void load_memory(struct scene *scene, const char *json_path)
{
	const char *dot = strrchr(json_path, '.');
	struct stat status;
	char *path;
	FILE *file;

	if (!dot || asprintf(&path, "%.*s.bin", (int)(dot - json_path), json_path) < 0)
		errx(EXIT_FAILURE, "%s: not a name of the form CASE.json", json_path);
	file = fopen(path, "rb");
	if (!file || fstat(fileno(file), &status))
		err(EXIT_FAILURE, "%s", path);
	scene->size = status.st_size;
	scene->memory = must_calloc(scene->size, 1);
	if (fread(scene->memory, 1, scene->size, file) != scene->size)
		err(EXIT_FAILURE, "%s", path);
	fclose(file);
	free(path);
}

static rta_address to_address(const json_t *offset)
{
	return json_is_null(offset) ? 0 : SCENE_BASE + json_integer_value(offset);
}

static uint32_t to_format(const char *name)
{
	if (!strcmp(name, "DXGI_FORMAT_UNKNOWN"))
		return RTA_FORMAT_UNKNOWN;
	if (!strcmp(name, "DXGI_FORMAT_R16_UINT"))
		return RTA_FORMAT_R16_UINT;
	if (!strcmp(name, "DXGI_FORMAT_R32_UINT"))
		return RTA_FORMAT_R32_UINT;
	for (int i = 0; i < VERTEX_FORMAT_COUNT; i++)
		if (!strcmp(name, vertex_formats[i].name))
			return vertex_formats[i].value;
	errx(EXIT_FAILURE, "unknown format %s", name);
}

static struct rta_triangles_desc read_triangles(json_t *json)
{
	const char *index_format, *vertex_format;
	json_int_t index_count, vertex_count, stride;
	json_t *transform, *indices, *vertices;

	UNPACK(json, "{so ss sI so ss sI so sI}", "transform", &transform, "index_format",
	       &index_format, "index_count", &index_count, "index_buffer", &indices,
	       "vertex_format", &vertex_format, "vertex_count", &vertex_count, "vertex_buffer",
	       &vertices, "vertex_stride", &stride);
	return (struct rta_triangles_desc){
		.transform = to_address(transform),
		.index_format = to_format(index_format),
		.vertex_format = to_format(vertex_format),
		.index_count = index_count,
		.vertex_count = vertex_count,
		.indices = to_address(indices),
		.vertices = { to_address(vertices), stride },
	};
}

static struct rta_aabbs_desc read_aabbs(json_t *json)
{
	json_int_t count, stride;
	json_t *aabbs;

	UNPACK(json, "{sI so sI}", "aabb_count", &count, "aabb_buffer", &aabbs, "aabb_stride",
	       &stride);
	return (struct rta_aabbs_desc){ count, { to_address(aabbs), stride } };
}

static void read_geometries(struct scene_blas *blas, json_t *array)
{
	free(blas->geometries);
	blas->count = json_array_size(array);
	blas->geometries = must_calloc(blas->count, sizeof(*blas->geometries));
	blas->unchanged = false;
	for (uint32_t i = 0; i < blas->count; i++) {
		struct rta_geometry_desc *desc = &blas->geometries[i];
		json_t *json = json_array_get(array, i);
		const char *type;

		UNPACK(json, "{ss si}", "type", &type, "flags", &desc->flags);
		desc->type = strcmp(type, "aabbs") ? RTA_GEOMETRY_TRIANGLES : RTA_GEOMETRY_AABBS;
		if (desc->type == RTA_GEOMETRY_AABBS)
			desc->aabbs = read_aabbs(json);
		else
			desc->triangles = read_triangles(json);
	}
}

static void read_instances(struct scene *scene, const json_t *offset)
{
	size_t start = json_integer_value(offset);
	size_t size = scene->instance_count * sizeof(*scene->instances);

	if (start > scene->size || size > scene->size - start)
		errx(EXIT_FAILURE, "the instances lie beyond the end of the binary file");
	free(scene->instances);
	scene->instances = memcpy(must_calloc(size, 1), scene->memory + start, size);
	for (uint32_t i = 0; i < scene->instance_count; i++)
		if (scene->instances[i].structure > scene->blas_count)
			errx(EXIT_FAILURE, "instance %u names no BLAS of the case", i);
}

static struct rta_long_ray read_ray(json_t *json)
{
	json_int_t flags, mask, contribution, multiplier;
	double o[3], d[3], tmin;
	json_t *tmax;

	UNPACK(json, "[FFFF FFFo IIII]", &o[0], &o[1], &o[2], &tmin, &d[0], &d[1], &d[2], &tmax,
	       &flags, &mask, &contribution, &multiplier);
	return (struct rta_long_ray){
		.ray = { { o[0], o[1], o[2] },
			 tmin,
			 { d[0], d[1], d[2] },
			 json_is_string(tmax) ? INFINITY : json_number_value(tmax) },
		.options = { flags, mask, contribution, multiplier, 0 },
	};
}

void case_load(struct test_case *test, const char *path)
{
	struct scene *scene = &test->scene;
	json_t *blases, *instances, *rays;
	json_error_t error;

	*test = (struct test_case){ .json = json_load_file(path, 0, &error) };
	if (!test->json)
		errx(EXIT_FAILURE, "%s: %s", path, error.text);
	UNPACK(test->json, "{ss so s{si si so} so so}", "any_hit", &test->any_hit, "blas", &blases,
	       "tlas", "flags", &scene->flags, "instance_count", &scene->instance_count,
	       "instances", &instances, "updates", &test->updates, "rays", &rays);
	load_memory(scene, path);

	for (size_t i = 0; i < json_array_size(blases); i++) {
		json_t *geometries;
		int flags;

		UNPACK(json_array_get(blases, i), "{si so}", "flags", &flags, "geometries",
		       &geometries);
		scene_add_blas(scene, flags);
		read_geometries(&scene->blases[i], geometries);
	}
	read_instances(scene, instances);

	test->ray_count = json_array_size(rays);
	test->rays = must_calloc(test->ray_count, sizeof(*test->rays));
	for (uint32_t i = 0; i < test->ray_count; i++)
		test->rays[i] = read_ray(json_array_get(rays, i));
}

bool case_update(struct test_case *test, size_t index)
{
	struct scene *scene = &test->scene;
	json_t *blases, *instances;

	if (index >= json_array_size(test->updates))
		return false;
	UNPACK(json_array_get(test->updates, index), "{so so}", "blas", &blases, "instances",
	       &instances);
	for (uint32_t i = 0; i < scene->blas_count; i++)
		scene->blases[i].unchanged = true;
	for (size_t i = 0; i < json_array_size(blases); i++) {
		json_t *geometries;
		uint32_t blas;

		UNPACK(json_array_get(blases, i), "{si so}", "index", &blas, "geometries",
		       &geometries);
		if (blas >= scene->blas_count)
			errx(EXIT_FAILURE, "update %zu names no BLAS of the case", index);
		read_geometries(&scene->blases[blas], geometries);
	}
	read_instances(scene, instances);
	return true;
}

void case_free(struct test_case *test)
{
	scene_free(&test->scene);
	free(test->rays);
	json_decref(test->json);
}
