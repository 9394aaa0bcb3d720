// SPDX-License-Identifier: MIT
#include "ours.h"

#include <sched.h>
#include <stdio.h>

#include "base/fpenv.h"
#include "workloads.h"

void keep_to_one_core(bool keep)
{
	static cpu_set_t all, one;

	if (!CPU_COUNT(&all)) {
		if (sched_getaffinity(0, sizeof(all), &all))
			err(EXIT_FAILURE, "sched_getaffinity");
		CPU_SET(sched_getcpu(), &one);
	}
	if (sched_setaffinity(0, sizeof(all), keep ? &one : &all))
		err(EXIT_FAILURE, "sched_setaffinity");
}

struct rta_device *open_soft(unsigned int threads, const char *isa)
{
	struct rta_device *device;
	char name[64], option[32] = "";

	if (threads)
		snprintf(option, sizeof(option), ":threads=%u", threads);
	snprintf(name, sizeof(name), "soft%s%s%s", option,
		 !isa	 ? "" :
		 threads ? ",isa=" :
			   ":isa=",
		 isa ? isa : "");
	keep_to_one_core(threads == 1);
	must(rta_device_open(name, &device, &last_error));
	keep_to_one_core(true);
	return device;
}

void open_scene(struct rta_scene *scene, const struct rta_model *model, uint32_t build_flags,
		unsigned int threads, const char *isa)
{
	must(rta_scene_build(open_soft(threads, isa), model, build_flags, scene, &last_error));
}

void close_scene(struct rta_scene *scene)
{
	struct rta_device *device = scene->device;

	rta_scene_close(scene);
	rta_device_close(device);
}

static struct rta_buffer *new_buffer(struct rta_device *device, enum rta_heap heap, uint64_t size)
{
	struct rta_buffer *buffer;

	must(rta_buffer_create(device, heap, MAX(size, 1), &buffer, &last_error));
	return buffer;
}

static void trace_batches(void *context)
{
	const struct our_trace *trace = context;
	const struct workload *workload = trace->workload;
	uint32_t count = workload->set.count;
	uint32_t size = workload->rays_per_call ? workload->rays_per_call : count;
	struct rta_trace_desc desc = { .scene = trace->scene->address,
				       .hit_format = workload->occlusion ? RTA_HITS_OCCLUSION :
									   RTA_HITS_FULL };

	for (uint32_t first = 0; first < count; first += size) {
		desc.count = MIN(size, count - first);
		must(rta_trace(trace->scene->device, &desc, &workload->set.rays[first],
			       &trace->hits[first], &last_error));
	}
}

static void trace_singly(void *context)
{
	const struct our_trace *trace = context;
	const struct ray_set set = trace->workload->set;

	for (uint32_t i = 0; i < set.count; i++)
		must(rta_trace_ray(trace->scene->device, trace->scene->address, &set.rays[i], NULL,
				   &trace->hits[i], &last_error));
}

static void occlude_singly(void *context)
{
	const struct our_trace *trace = context;
	const struct ray_set set = trace->workload->set;
	uint8_t *occluded = (uint8_t *)trace->hits;

	for (uint32_t i = 0; i < set.count; i++) {
		int ret = rta_ray_occluded(trace->scene->device, trace->scene->address,
					   &set.rays[i], NULL, &last_error);

		must(MIN(ret, 0));
		occluded[i] = ret;
	}
}

/* Embree asks its callers to flush subnormals. That also spares each of our calls a switch. */
static void run_trace(void *context)
{
	const struct workload *workload = ((const struct our_trace *)context)->workload;
	rta_fpenv saved = rta_fpenv_enter();

	if (workload->rays_per_call != 1)
		trace_batches(context);
	else if (workload->occlusion)
		occlude_singly(context);
	else
		trace_singly(context);
	rta_fpenv_leave(saved);
}

struct runner our_trace_create(struct our_trace *trace, const struct rta_scene *scene,
			       const struct workload *workload)
{
	*trace = (struct our_trace){ scene, workload,
				     must_allocate(workload->set.count, sizeof(*trace->hits)) };
	return (struct runner){ .run = run_trace, .context = trace };
}

/* Occlusion is a byte for a single ray. A batch has its bits where its first hit would be. */
struct rta_hit our_trace_hit(const struct our_trace *trace, uint32_t index)
{
	uint32_t size = trace->workload->rays_per_call, bit = size ? index % size : index;
	const uint8_t *bits = (const uint8_t *)trace->hits +
			      (index - bit) * (size == 1 ? 1 : sizeof(*trace->hits));

	if (!trace->workload->occlusion)
		return trace->hits[index];
	return (struct rta_hit){ .status = bits[bit / 8] >> bit % 8 & 1 ? RTA_HIT_TRIANGLE :
									  RTA_MISS };
}

void our_trace_destroy(struct our_trace *trace)
{
	free(trace->hits);
}

static size_t position_bytes(const struct rta_model_mesh *mesh)
{
	return mesh->vertex_count * sizeof(float[3]);
}

static size_t index_bytes(const struct rta_model_mesh *mesh)
{
	return mesh->triangle_count * sizeof(uint32_t[3]);
}

/* Copies @size bytes to @offset in the inputs, which it advances, and returns their address. */
static rta_address add_input(struct our_build *build, size_t *offset, const void *data, size_t size)
{
	memcpy((char *)rta_buffer_map(build->inputs) + *offset, data, size);
	*offset += size;
	return rta_buffer_address(build->inputs) + *offset - size;
}

static struct rta_geometry_desc describe_mesh(struct our_build *build, size_t *offset,
					      const struct rta_model_mesh *mesh)
{
	rta_address positions = add_input(build, offset, mesh->positions, position_bytes(mesh));

	return (struct rta_geometry_desc){
		.flags = RTA_GEOMETRY_OPAQUE,
		.triangles = {
			.index_format = RTA_FORMAT_R32_UINT,
			.vertex_format = RTA_FORMAT_R32G32B32_FLOAT,
			.index_count = 3 * mesh->triangle_count,
			.vertex_count = mesh->vertex_count,
			.indices = add_input(build, offset, mesh->indices, index_bytes(mesh)),
			.vertices = { positions, sizeof(float[3]) },
		},
	};
}

/* Fills one buffer with the instances and then every BLAS's meshes. */
static void describe_scene(struct our_build *build, uint32_t flags)
{
	const struct rta_model *model = build->model;
	size_t offset = model->instance_count * sizeof(*build->instances), size = offset, count = 0;

	for (const struct rta_model_blas *blas = model->blases;
	     blas < model->blases + model->blas_count; blas++)
		for (uint32_t i = 0; i < blas->mesh_count; i++, count++)
			size += position_bytes(&model->meshes[blas->meshes[i]]) +
				index_bytes(&model->meshes[blas->meshes[i]]);
	build->inputs = new_buffer(build->device, RTA_HEAP_HOST, size);
	build->instances = rta_buffer_map(build->inputs);
	build->geometries = must_allocate(count, sizeof(*build->geometries));

	count = 0;
	for (uint32_t b = 0; b < model->blas_count; b++) {
		const struct rta_model_blas *blas = &model->blases[b];

		build->descs[b].inputs = (struct rta_build_inputs){
			.type = RTA_BOTTOM_LEVEL,
			.flags = flags,
			.count = blas->mesh_count,
			.geometries = &build->geometries[count],
		};
		for (uint32_t i = 0; i < blas->mesh_count; i++)
			build->geometries[count++] =
				describe_mesh(build, &offset, &model->meshes[blas->meshes[i]]);
	}
	for (uint32_t i = 0; i < model->instance_count; i++) {
		memcpy(build->instances[i].transform, model->instances[i].transform,
		       sizeof(build->instances[i].transform));
		build->instances[i].mask = 0xff;
	}
	build->descs[model->blas_count].inputs = (struct rta_build_inputs){
		.type = RTA_TOP_LEVEL,
		.flags = flags,
		.count = model->instance_count,
		.instances = rta_buffer_address(build->inputs),
	};
}

static void free_structures(void *context)
{
	struct our_build *build = context;

	for (uint32_t i = build->model->blas_count + 1; i--;) {
		rta_buffer_destroy(build->structures[i]);
		build->structures[i] = NULL;
	}
}

/* A submission to the default queue would hold up the traces of other threads. */
static void run_builds(void *context)
{
	struct our_build *build = context;
	struct rta_command commands[64];
	uint32_t count = 0, last = build->model->blas_count;

	for (uint32_t i = 0; i <= last; i++) {
		commands[count++] = (struct rta_command){ .type = RTA_COMMAND_BUILD,
							  .build.desc = &build->descs[i] };
		if (count == ARRAY_SIZE(commands) || i == last) {
			must(rta_run(build->device, commands, count, &last_error));
			count = 0;
		}
	}
}

static void run_build(void *context)
{
	struct our_build *build = context;
	const struct rta_model *model = build->model;

	for (uint32_t i = 0; i <= model->blas_count; i++) {
		struct rta_prebuild_info info;

		must(rta_get_prebuild_info(&build->descs[i].inputs, &info, &last_error));
		build->structures[i] = new_buffer(build->device, RTA_HEAP_DEVICE, info.result_size);
		build->descs[i].dest = rta_buffer_address(build->structures[i]);
	}
	for (uint32_t i = 0; i < model->instance_count; i++)
		build->instances[i].structure = build->descs[model->instances[i].blas].dest;
	run_builds(build);
}

struct runner our_build_create(struct our_build *build, struct rta_device *device,
			       const struct rta_model *model, uint32_t flags)
{
	build->device = device;
	build->model = model;
	build->descs = must_allocate(model->blas_count + 1, sizeof(*build->descs));
	build->structures = must_allocate(model->blas_count + 1, sizeof(*build->structures));
	describe_scene(build, flags);
	return (struct runner){ .prepare = free_structures, .run = run_build, .context = build };
}

struct runner our_refit_create(struct our_build *build, struct rta_device *device,
			       const struct rta_model *model)
{
	our_build_create(build, device, model, RTA_BUILD_ALLOW_UPDATE);
	run_build(build);
	for (uint32_t i = 0; i <= model->blas_count; i++) {
		build->descs[i].inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
		build->descs[i].source = build->descs[i].dest;
	}
	return (struct runner){ .run = run_builds, .context = build };
}

void our_build_destroy(struct our_build *build)
{
	free_structures(build);
	rta_buffer_destroy(build->inputs);
	free(build->geometries);
	free(build->structures);
	free(build->descs);
}
