// SPDX-License-Identifier: MIT
#include "config.h"

#include "rig.h"

#include <math.h>

#include "../../support/postbuild.h"

const struct rta_ray rig_ray = { { 1, 2, -3 }, 0, { 0, 0, 1 }, INFINITY };

static struct rig the_rig;

int rig_run_on(const char *name, const struct CMUnitTest *tests, size_t count)
{
	the_rig.name = name;
	print_message("On %s:\n", name);
	return _cmocka_run_group_tests(name, tests, count, NULL, NULL) != 0;
}

int rig_run(const struct CMUnitTest *tests, size_t count)
{
	/* Verifying hides soft's memory, so the paths for a board run without Verilator too. */
	static const char *const names[] = {
		"soft",
		"soft:verify=1",
#ifdef HAVE_VERILATOR
		"sim:overlap=1",
		"sim:shared=1",
#endif
	};
	int failed = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		failed |= rig_run_on(names[i], tests, count);
	return failed;
}

int rig_open(void **state)
{
	*state = &the_rig;
	assert_done(&the_rig, rta_device_open(the_rig.name, &the_rig.device, &the_rig.error));
	return 0;
}

int rig_close(void **state)
{
	struct rig *rig = *state;

	rta_device_close(rig->device);
	return 0;
}

void rig_check(struct rig *rig, int ret, int code, const char *words, const char *file, int line)
{
	if (ret == code &&
	    (!code || (rig->error.code == code && strstr(rig->error.message, words))))
		return;
	print_error("got %d (%s), not %d (%s)\n", ret, ret ? rig->error.message : "", code,
		    words ? words : "");
	_fail(file, line);
}

struct rta_buffer *rig_buffer(struct rig *rig, enum rta_heap heap, uint64_t size)
{
	struct rta_buffer *buffer;

	assert_done(rig, rta_buffer_create(rig->device, heap, size, &buffer, &rig->error));
	return buffer;
}

int rig_build(struct rig *rig, const struct rta_build_desc *desc)
{
	const struct rta_command build = { RTA_COMMAND_BUILD, .build = { .desc = desc } };

	return rta_run(rig->device, &build, 1, &rig->error);
}

int rig_copy_structure(struct rig *rig, rta_address dest, rta_address source, uint32_t mode)
{
	const struct rta_command copy = { RTA_COMMAND_COPY_STRUCTURE,
					  .copy_structure = { dest, source, mode } };

	return rta_run(rig->device, &copy, 1, &rig->error);
}

uint64_t rig_postbuild(struct rig *rig, rta_address structure, uint32_t type)
{
	return postbuild_size(rig->device, RTA_HEAP_DEVICE, structure, type);
}

void assert_hit_at(struct rig *rig, rta_address top, float t)
{
	struct rta_hit hit;

	assert_done(rig, rta_trace_ray(rig->device, top, &rig_ray, NULL, &hit, &rig->error));
	assert_int_equal(hit.status, RTA_HIT_TRIANGLE);
	assert_true(hit.t == t && hit.u == 0.25f && hit.v == 0.5f);
}

int rig_trace(struct rig *rig, rta_address top)
{
	struct rta_hit hit;

	return rta_trace_ray(rig->device, top, &rig_ray, NULL, &hit, &rig->error);
}

uint64_t rig_submit_endless_work(struct rig *rig, rta_address top)
{
	static const struct rta_camera camera = { { 1, 2, -3 }, 0, { 0, 0, 1 }, 9, .width = 4096 };
	static struct rta_command traces[1000];
	struct rta_trace_command trace = {
		.desc = { top, 1 << 24, RTA_RAYS_CAMERA, RTA_HITS_OCCLUSION, .camera = &camera },
	};
	uint64_t fence;

	trace.hits = rta_buffer_address(rig_buffer(rig, RTA_HEAP_HOST, rta_hits_size(&trace.desc)));
	for (size_t i = 0; i < ARRAY_SIZE(traces); i++)
		traces[i] = (struct rta_command){ RTA_COMMAND_TRACE, .trace = trace };
	assert_done(rig, rta_submit(rig->device, traces, ARRAY_SIZE(traces), &fence, &rig->error));
	return fence;
}

void scene_move_triangle(struct rig *rig, struct scene *scene, float z)
{
	const float vertices[] = { 0, 0, z, 4, 0, z, 0, 4, z };

	assert_done(rig, rta_write(rig->device, rta_buffer_address(scene->vertices), vertices,
				   sizeof(vertices), &rig->error));
}

void scene_point_instance(struct rig *rig, struct scene *scene, rta_address bottom)
{
	const struct rta_instance_desc instance = {
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
		.id = 7,
		.mask = 1,
		.structure = bottom,
	};

	assert_done(rig, rta_write(rig->device, rta_buffer_address(scene->instance), &instance,
				   sizeof(instance), &rig->error));
}

static struct rta_buffer *make_room(struct rig *rig, struct rta_build_desc *desc)
{
	struct rta_prebuild_info sizes;
	struct rta_buffer *buffer;

	assert_done(rig, rta_get_prebuild_info(&desc->inputs, &sizes, &rig->error));
	buffer = rig_buffer(rig, RTA_HEAP_DEVICE, sizes.result_size);
	desc->dest = rta_buffer_address(buffer);
	return buffer;
}

void scene_describe(struct rig *rig, struct scene *scene, enum rta_heap heap, uint32_t flags)
{
	*scene = (struct scene){
		.vertices = rig_buffer(rig, heap, 9 * sizeof(float)),
		.instance = rig_buffer(rig, heap, sizeof(struct rta_instance_desc)),
		.geometry = { .flags = RTA_GEOMETRY_OPAQUE,
			      .triangles = { .vertex_format = RTA_FORMAT_R32G32B32_FLOAT,
					     .vertex_count = 3,
					     .vertices.stride = 3 * sizeof(float) } },
		.bottom_desc.inputs = { RTA_BOTTOM_LEVEL, flags, 1,
					.geometries = &scene->geometry },
		.top_desc.inputs = { .type = RTA_TOP_LEVEL, .flags = flags, .count = 1 },
	};
	scene->geometry.triangles.vertices.address = rta_buffer_address(scene->vertices);
	scene->top_desc.inputs.instances = rta_buffer_address(scene->instance);
	scene->bottom = make_room(rig, &scene->bottom_desc);
	scene->top = make_room(rig, &scene->top_desc);
	scene_move_triangle(rig, scene, 0);
	scene_point_instance(rig, scene, scene->bottom_desc.dest);
}

void scene_create(struct rig *rig, struct scene *scene, uint32_t flags)
{
	scene_describe(rig, scene, RTA_HEAP_HOST, flags);
	assert_done(rig, rig_build(rig, &scene->bottom_desc));
	assert_done(rig, rig_build(rig, &scene->top_desc));
}
