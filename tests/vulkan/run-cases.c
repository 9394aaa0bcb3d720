// SPDX-License-Identifier: MIT
/*
 * usage: run-cases pipeline|query DIRECTORY CASE.json...
 *
 * Runs cases of the conformance corpus through Vulkan, and writes the answers of each to a file of
 * its name in DIRECTORY. One process takes them all, since compiling the shaders takes longest.
 */
#include <stdio.h>
#include <string.h>

#include "../conformance/case.h"
#include "rig.h"

/* A case that needs more gets one record for every index. */
#define MAX_RECORDS 65536

enum {
	GROUP_GENERATION,
	GROUP_MISS,
	GROUP_WITHOUT_ANY_HIT,
	GROUP_WITH_ANY_HIT
};

/* These three are laid out as in conformance.glsl. */
struct answer {
	uint32_t hit;
	float t, u, v;
	uint32_t kind, instance, id, geometry, primitive, group;
};

struct shader_instance {
	VkDeviceAddress geometries; /* of struct rta_strided_address */
	uint64_t contribution;
};

struct shader_input {
	VkDeviceAddress instances;
	struct rta_long_ray rays[];
};

struct runner {
	struct rig rig;
	bool with_query;
	VkPipeline pipeline;
	struct test_case test;
	VkDeviceAddress base; /* what to add to an address of the case */
	struct structure *blases, tlas;
};

static VkFormat vulkan_format(uint32_t format)
{
	static const VkFormat formats[] = {
		[RTA_FORMAT_R32G32B32_FLOAT] = VK_FORMAT_R32G32B32_SFLOAT,
		[RTA_FORMAT_R32G32_FLOAT] = VK_FORMAT_R32G32_SFLOAT,
		[RTA_FORMAT_R16G16B16A16_FLOAT] = VK_FORMAT_R16G16B16A16_SFLOAT,
		[RTA_FORMAT_R16G16B16A16_UNORM] = VK_FORMAT_R16G16B16A16_UNORM,
		[RTA_FORMAT_R16G16B16A16_SNORM] = VK_FORMAT_R16G16B16A16_SNORM,
		[RTA_FORMAT_R16G16_FLOAT] = VK_FORMAT_R16G16_SFLOAT,
		[RTA_FORMAT_R16G16_UNORM] = VK_FORMAT_R16G16_UNORM,
		[RTA_FORMAT_R16G16_SNORM] = VK_FORMAT_R16G16_SNORM,
		[RTA_FORMAT_R10G10B10A2_UNORM] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
		[RTA_FORMAT_R8G8B8A8_UNORM] = VK_FORMAT_R8G8B8A8_UNORM,
		[RTA_FORMAT_R8G8B8A8_SNORM] = VK_FORMAT_R8G8B8A8_SNORM,
		[RTA_FORMAT_R8G8_UNORM] = VK_FORMAT_R8G8_UNORM,
		[RTA_FORMAT_R8G8_SNORM] = VK_FORMAT_R8G8_SNORM,
	};

	return formats[format];
}

/* Returns the number of primitives. */
static uint32_t describe(const struct rta_geometry_desc *desc, VkDeviceAddress base,
			 VkAccelerationStructureGeometryKHR *geometry)
{
	VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometry->geometry.triangles;
	const struct rta_triangles_desc *triangles = &desc->triangles;

	*geometry = triangles_at(base + triangles->vertices.address, triangles->vertex_count);
	geometry->flags = desc->flags;
	if (desc->type == RTA_GEOMETRY_AABBS) {
		geometry->geometryType = VK_GEOMETRY_TYPE_AABBS_KHR;
		geometry->geometry.aabbs = (VkAccelerationStructureGeometryAabbsDataKHR){
			.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
			.data.deviceAddress = base + desc->aabbs.aabbs.address,
			.stride = (uint32_t)desc->aabbs.aabbs.stride,
		};
		return desc->aabbs.count;
	}
	data->vertexFormat = vulkan_format(triangles->vertex_format);
	data->vertexStride = (uint32_t)triangles->vertices.stride;
	data->transformData.deviceAddress = triangles->transform ? base + triangles->transform : 0;
	if (!triangles->index_format)
		return triangles->vertex_count / 3;
	data->indexType = triangles->index_format == RTA_FORMAT_R16_UINT ? VK_INDEX_TYPE_UINT16 :
									   VK_INDEX_TYPE_UINT32;
	data->indexData.deviceAddress = base + triangles->indices;
	return triangles->index_count / 3;
}

static void build_blas(struct runner *r, const struct scene_blas *blas, struct structure *structure)
{
	g_autofree VkAccelerationStructureGeometryKHR *geometries =
		g_new0(VkAccelerationStructureGeometryKHR, blas->count);
	g_autofree VkAccelerationStructureBuildRangeInfoKHR *ranges =
		g_new0(VkAccelerationStructureBuildRangeInfoKHR, blas->count);

	for (uint32_t i = 0; i < blas->count; i++)
		ranges[i].primitiveCount = describe(&blas->geometries[i], r->base, &geometries[i]);
	rig_build(&r->rig, structure, blas->flags, geometries, ranges, blas->count);
}

/* Builds the scene, or updates it if it has been built. */
static void build_scene(struct runner *r)
{
	const struct scene *scene = &r->test.scene;
	struct buffer *buffer = rig_buffer(&r->rig, scene->instances,
					   scene->instance_count * sizeof(*scene->instances));
	struct rta_instance_desc *instances = buffer->data;

	for (uint32_t i = 0; i < scene->blas_count; i++)
		if (!scene->blases[i].unchanged)
			build_blas(r, &scene->blases[i], &r->blases[i]);
	for (uint32_t i = 0; i < scene->instance_count; i++)
		if (instances[i].structure)
			instances[i].structure = r->blases[instances[i].structure - 1].address;
	rig_build_one(&r->rig, &r->tlas, scene->flags, instances_at(buffer->address),
		      scene->instance_count);
}

static VkDeviceAddress list_boxes(struct runner *r, const struct scene_blas *blas)
{
	struct buffer *buffer =
		rig_buffer(&r->rig, NULL, blas->count * sizeof(struct rta_strided_address));
	struct rta_strided_address *boxes = buffer->data;

	for (uint32_t i = 0; i < blas->count; i++) {
		boxes[i].address = r->base + blas->geometries[i].aabbs.aabbs.address;
		boxes[i].stride = (uint32_t)blas->geometries[i].aabbs.aabbs.stride;
	}
	return buffer->address;
}

static struct buffer *make_input(struct runner *r)
{
	const struct scene *scene = &r->test.scene;
	size_t ray_bytes = r->test.ray_count * sizeof(*r->test.rays);
	struct buffer *buffer = rig_buffer(&r->rig, NULL, sizeof(struct shader_input) + ray_bytes);
	struct buffer *list =
		rig_buffer(&r->rig, NULL, scene->instance_count * sizeof(struct shader_instance));
	g_autofree VkDeviceAddress *boxes = g_new0(VkDeviceAddress, scene->blas_count + 1);
	struct shader_instance *instances = list->data;
	struct shader_input *input = buffer->data;

	for (uint32_t i = 0; i < scene->blas_count; i++)
		boxes[i + 1] = list_boxes(r, &scene->blases[i]);
	for (uint32_t i = 0; i < scene->instance_count; i++)
		instances[i] = (struct shader_instance){ boxes[scene->instances[i].structure],
							 scene->instances[i].contribution };
	input->instances = list->address;
	memcpy(input->rays, r->test.rays, ray_bytes);
	return buffer;
}

static uint32_t any_hit_rule(const char *name)
{
	static const char *const names[] = {
		"none",		  "ignore_odd_primitive", "ignore_even_kind", "ignore_u_above_half",
		"ignore_odd_sum", "end_on_odd_primitive",
	};

	for (uint32_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (!strcmp(name, names[i]))
			return i;
	errx(EXIT_FAILURE, "unknown any-hit shader %s", name);
}

static uint64_t records_needed(const struct scene *scene)
{
	uint64_t most = 1;

	for (uint32_t i = 0; i < scene->instance_count; i++) {
		const struct rta_instance_desc *instance = &scene->instances[i];

		if (instance->structure)
			most = MAX(most,
				   instance->contribution + 16 +
					   15ull * scene->blases[instance->structure - 1].count);
	}
	return most;
}

/* Each record of the hit table holds its own index. */
static void record_trace(struct runner *r, uint32_t rule)
{
	uint64_t needed = records_needed(&r->test.scene);
	uint32_t count = needed > MAX_RECORDS ? 1 : needed;
	g_autofree struct record *records = g_new(struct record, count);
	struct tables tables = {
		.generation = TABLE(&r->rig, r->pipeline, { GROUP_GENERATION, 0 }),
		.miss = TABLE(&r->rig, r->pipeline, { GROUP_MISS, 0 }),
	};

	for (uint32_t i = 0; i < count; i++)
		records[i] =
			(struct record){ rule ? GROUP_WITH_ANY_HIT : GROUP_WITHOUT_ANY_HIT, i };
	tables.hit = rig_table(&r->rig, r->pipeline, records, count);
	if (count < needed)
		tables.hit.stride = 0;
	rig_push(&r->rig, rule, count < needed, 0, 0);
	rig_trace(&r->rig, r->pipeline, &tables, r->test.ray_count, 1, 1);
}

static void write_answers(const char *path, const struct answer *answers, uint32_t count)
{
	static const char *const names[] = { "miss", "triangle", "procedural", "any" };
	FILE *file = fopen(path, "w");

	for (uint32_t i = 0; file && i < count; i++) {
		const struct answer *a = &answers[i];

		fprintf(file, "{\"ray\":%u,\"hit\":\"%s\"", i, names[a->hit % 4]);
		if (a->hit == RTA_HIT_TRIANGLE)
			fprintf(file, ",\"u\":%.9g,\"v\":%.9g", a->u, a->v);
		if (a->hit == RTA_HIT_TRIANGLE || a->hit == RTA_HIT_PROCEDURAL)
			fprintf(file,
				",\"t\":%.9g,\"kind\":%u,\"instance\":%u,\"instance_id\":%u,"
				"\"geometry\":%u,\"primitive\":%u,\"hit_group\":%u",
				a->t, a->kind, a->instance, a->id, a->geometry, a->primitive,
				a->group);
		fprintf(file, "}\n");
	}
	if (!file || fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

static void run_case(struct runner *r, const char *path, const char *directory)
{
	g_autofree char *name = g_path_get_basename(path);
	g_autofree char *output_path = g_build_filename(directory, name, NULL);
	const struct scene *scene = &r->test.scene;
	struct buffer *output;
	uint32_t rule;

	case_load(&r->test, path);
	rule = any_hit_rule(r->test.any_hit);
	r->base = rig_buffer(&r->rig, scene->memory, scene->size)->address - SCENE_BASE;
	r->blases = g_new0(struct structure, scene->blas_count);
	r->tlas = (struct structure){ 0 };
	rig_begin(&r->rig);
	build_scene(r);
	for (size_t i = 0; case_update(&r->test, i); i++)
		build_scene(r);

	output = rig_buffer(&r->rig, NULL, r->test.ray_count * sizeof(struct answer));
	rig_bind(&r->rig, r->tlas.handle, output, make_input(r));
	if (r->with_query) {
		rig_push(&r->rig, rule, 0, 0, 0);
		rig_dispatch(&r->rig, r->pipeline, r->test.ray_count, 1, 1);
	} else {
		record_trace(r, rule);
	}
	if (rig_run(&r->rig))
		errx(EXIT_FAILURE, "%s failed", path);
	write_answers(output_path, output->data, r->test.ray_count);
	g_free(r->blases);
	case_free(&r->test);
}

static VkPipeline make_pipeline(struct rig *rig)
{
	const VkPipelineShaderStageCreateInfo stages[] = {
		rig_shader(rig, "conformance.glsl", VK_SHADER_STAGE_RAYGEN_BIT_KHR, NULL),
		rig_shader(rig, "conformance.glsl", VK_SHADER_STAGE_MISS_BIT_KHR, NULL),
		rig_shader(rig, "conformance.glsl", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR, NULL),
		rig_shader(rig, "conformance.glsl", VK_SHADER_STAGE_ANY_HIT_BIT_KHR, NULL),
		rig_shader(rig, "conformance.glsl", VK_SHADER_STAGE_INTERSECTION_BIT_KHR, NULL),
	};
	const VkRayTracingShaderGroupCreateInfoKHR groups[] = { general_group(0), general_group(1),
								hit_group(2, NO_SHADER, 4),
								hit_group(2, 3, 4) };

	return rig_pipeline(rig, PIPELINE_OF(stages, groups, 1));
}

int main(int argc, char **argv)
{
	struct runner r = { 0 };

	if (argc < 4)
		errx(2, "usage: run-cases pipeline|query DIRECTORY CASE.json...");
	r.with_query = !strcmp(argv[1], "query");
	rig_open(&r.rig, true);
	if (r.with_query)
		r.pipeline =
			rig_compute_pipeline(&r.rig, rig_shader(&r.rig, "conformance.glsl",
								VK_SHADER_STAGE_COMPUTE_BIT, NULL));
	else
		r.pipeline = make_pipeline(&r.rig);
	if (!r.pipeline)
		return EXIT_FAILURE;
	for (int i = 3; i < argc; i++)
		run_case(&r, argv[i], argv[2]);
	rig_close(&r.rig);
	return EXIT_SUCCESS;
}
