// SPDX-License-Identifier: MIT
/* Calls each function of release 1 that its examples do not. calls.txt is what that release
 * printed. */
#include <errno.h>

#include "example.h"

/* Along z: two triangles that are not opaque at t = 3 and 5, then a box at t = 7. */
static const struct rta_ray rays[] = { { { 1, 2, -3 }, 0, { 0, 0, 1 }, 100 },
				       { { 9, 9, -3 }, 0, { 0, 0, 1 }, 100 } };

static rta_address build_scene(struct rta_device *device)
{
	const float corners[] = { 0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 2, 4, 0, 2, 0, 4, 2 };
	const struct rta_mesh mesh = { corners, NULL, 6, 2, 0 };
	const struct rta_aabb box = { { 0, 0, 0 }, { 2, 2, 1 } };
	const struct rta_geometry_desc boxes = {
		.type = RTA_GEOMETRY_AABBS,
		.aabbs = { 1, { upload(device, &box, sizeof(box)), sizeof(box) } },
	};
	const struct rta_build_inputs inputs = { .type = RTA_BOTTOM_LEVEL,
						 .count = 1,
						 .geometries = &boxes };
	struct rta_instance_desc instances[] = {
		{ { { 1 }, { 0, 1 }, { 0, 0, 1 } }, .id = 7, .mask = 1 },
		{ { { 2 }, { 0, 2 }, { 0, 0, 2, 4 } }, .id = 8, .mask = 2 },
	};
	struct rta_buffer *structure;

	check(rta_build_meshes(device, &mesh, 1, 0, &structure, &error));
	instances[0].structure = rta_buffer_address(structure);
	check(rta_build_structure(device, &inputs, &structure, &error));
	instances[1].structure = rta_buffer_address(structure);
	check(rta_build_instances(device, instances, 2, 0, &structure, &error));
	return rta_buffer_address(structure);
}

static void print_hit(const char *label, const struct rta_hit *hit)
{
	printf("%s: status %u, t %g, id %u, primitive %u\n", label, hit->status, hit->t,
	       hit->instance_id, hit->primitive);
}

static void print_soft(const char *name, const char *description, void *context)
{
	if (!strcmp(name, "soft") && *description)
		printf("%s: soft\n", (const char *)context);
}

static void ask_the_device(struct rta_device *device)
{
	const struct rta_identity *identity = rta_device_identity(device);

	rta_list_devices(print_soft, "listed");
	printf("a version: %d, a description: %d\n", *rta_version() != 0,
	       *rta_device_description(device) != 0);
	printf("magic %#x, ABI %u, trees %u\n", identity->magic, identity->abi_version,
	       identity->tree_version);
	printf("another driver's data: %d\n",
	       rta_check_identifier(0, &(struct rta_driver_identifier){ 0 }));
}

static void move_bytes(struct rta_device *device)
{
	struct rta_command commands[] = { { .type = RTA_COMMAND_FILL },
					  { .type = RTA_COMMAND_COPY } };
	struct rta_buffer *buffer;
	char text[13] = "";
	rta_address start;

	check(rta_buffer_create(device, RTA_HEAP_DEVICE, 12, &buffer, &error));
	start = rta_buffer_address(buffer);
	commands[0].fill = (struct rta_fill_command){ start + 4, 4, 0x2d2d2d2d };
	commands[1].copy = (struct rta_copy_command){ start + 8, start + 1, 4 };
	check(rta_write(device, start, "rays", 4, &error));
	check(rta_run(device, commands, 2, &error));
	check(rta_read(device, start, text, rta_buffer_size(buffer), &error));
	printf("bytes: %s\n", text);
	rta_buffer_destroy(buffer);
	printf("a write to a destroyed buffer: %d\n", rta_write(device, start, "rays", 4, NULL));
}

static void trace(struct rta_device *device, rta_address scene)
{
	const struct rta_trace_desc desc = { .scene = scene, .count = 2 };
	struct rta_counters counters;
	struct rta_instance_info info;
	struct rta_hit hits[2];

	rta_device_cancel(device);
	printf("cancelled: %d\n", rta_trace(device, &desc, rays, hits, NULL) == -ECANCELED);
	check(rta_device_reset(device, &error));
	check(rta_read_counters(device, &counters, &error));
	check(rta_trace(device, &desc, rays, hits, &error));
	check(rta_read_counters(device, &counters, &error));
	printf("%d rays, %d bytes of hits\n", (int)counters.rays, (int)rta_hits_size(&desc));
	print_hit("first ray", &hits[0]);
	print_hit("second ray", &hits[1]);
	check(rta_read_instances(device, scene, (uint32_t[]){ 1 }, 1, &info, &error));
	printf("instance 1: id %u, inverse %g\n", info.desc.id, info.inverse[0][0]);
}

/* Commits candidate number @wanted, counted from 1, and gives up after number @last. */
static void query_one(struct rta_ray_query *query, int wanted, int last)
{
	struct rta_object_space space;

	for (int number = 1; rta_ray_query_proceed(query, &error) == 1; number++) {
		const struct rta_hit *candidate = rta_ray_query_candidate(query);

		print_hit("candidate", candidate);
		check(rta_ray_query_candidate_space(query, &space, &error));
		printf("\tfrom z = %g\n", space.ray.origin[2]);
		if (number == wanted)
			check(candidate->status == RTA_CANDIDATE_TRIANGLE ?
				      rta_ray_query_commit_triangle(query, &error) :
				      rta_ray_query_commit_procedural(query, 8, &error));
		if (number == last)
			rta_ray_query_abort(query);
	}
	print_hit("committed", rta_ray_query_committed(query));
	printf("\ttmax %g, object space %d\n", rta_ray_query_ray(query)->ray.tmax,
	       rta_ray_query_committed_space(query, &space, NULL));
}

static void query(struct rta_device *device, rta_address scene)
{
	const struct rta_ray same[] = { rays[0], rays[0], rays[0] };
	const struct rta_ray_batch batch = { .scene = scene, .rays = same, .count = 3 };
	struct rta_ray_queries *queries;

	check(rta_ray_queries_create(device, &queries, &error));
	check(rta_ray_queries_start(queries, &batch, &error));
	query_one(rta_ray_queries_get(queries, 0), 2, 0);
	query_one(rta_ray_queries_get(queries, 1), 3, 0);
	query_one(rta_ray_queries_get(queries, 2), 0, 1);
	rta_ray_queries_destroy(queries);
}

static void go_on(struct rta_shader *shader)
{
	struct rta_follow_up next = { .ray = rays[0], .options.mask = 1 };

	next.ray.tmin = rta_shader_ray(shader)->ray.tmax + 1;
	printf("%s: ray %u, depth %u, next from %g\n", (const char *)rta_shader_context(shader),
	       rta_shader_ray_index(shader), rta_shader_depth(shader), next.ray.tmin);
	rta_queue_ray(shader, &next);
}

static void dispatch(struct rta_device *device, rta_address scene)
{
	const struct rta_ray reversed[] = { rays[1], rays[0] };
	const struct rta_dispatch_desc desc = {
		.batch = { .scene = scene, .rays = reversed, .count = 2 },
		.hit_groups = { &(struct rta_hit_group){ .closest_hit = go_on }, 1, 0 },
		.context = "closest hit",
	};

	check(rta_dispatch(device, &desc, &error));
}

int main(void)
{
	struct rta_device *device;
	rta_address scene;

	check(rta_device_open(NULL, &device, &error));
	scene = build_scene(device);
	ask_the_device(device);
	move_bytes(device);
	trace(device, scene);
	query(device, scene);
	dispatch(device, scene);
	rta_device_close(device);
	return 0;
}
