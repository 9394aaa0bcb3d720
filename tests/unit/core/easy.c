// SPDX-License-Identifier: MIT
/* The easy builds, and the two routes by which soft traces what they make. */
#include "rig.h"
#include "terrain.h"

enum {
	RAYS = 300,
	GROUPS = 40,
	STRIDE = 19, /* so the vertices are at every alignment */
};

static void trace(struct rig *rig, const struct rta_buffer *scene, struct rta_hit hits[RAYS])
{
	const struct rta_trace_desc desc = { .scene = rta_buffer_address(scene), .count = RAYS };
	struct rta_ray rays[RAYS];

	terrain_rays(rays, RAYS);
	assert_done(rig, rta_trace(rig->device, &desc, rays, hits, &rig->error));
	assert_int_equal(hits[RAYS - 1].status, RTA_HIT_TRIANGLE);
}

static void strides_and_short_indices_change_no_hit(void **state)
{
	struct rta_mesh plain[] = { terrain_create(1, 1), terrain_create(7, 0) };
	char interleaved[8 * 8][STRIDE];
	uint16_t indices[7 * 7 * 6];
	struct rta_strided_mesh strided[] = {
		{ plain[0].positions, indices, 4, 1, RTA_GEOMETRY_OPAQUE, .index_size = 2 },
		{ interleaved, indices, 64, 98, RTA_GEOMETRY_OPAQUE, STRIDE, .index_size = 2 },
	};
	struct rta_hit expected[RAYS], found[RAYS];
	struct rig *rig = *state;
	struct rta_buffer *scene;

	memset(interleaved, 0xff, sizeof(interleaved));
	for (size_t i = 0; i < ARRAY_SIZE(interleaved); i++)
		memcpy(interleaved[i], &plain[1].positions[3 * i], sizeof(float[3]));
	for (size_t i = 0; i < ARRAY_SIZE(indices); i++)
		indices[i] = plain[1].indices[i];
	strided[0].indices = (uint16_t[]){ 0, 1, 2 };
	assert_done(rig, rta_build_scene(rig->device, plain, 2, &scene, &rig->error));
	trace(rig, scene, expected);
	assert_done(rig, rta_build_strided_scene(rig->device, strided, 2, &scene, &rig->error));
	trace(rig, scene, found);
	assert_memory_equal(found, expected, sizeof(found));

	strided[1].vertex_stride = 8;
	assert_refused(rig, rta_build_strided_scene(rig->device, strided, 2, &scene, &rig->error),
		       -EINVAL, "meshes[1].vertex_stride");
	strided[0].index_size = 1;
	assert_refused(rig, rta_build_strided_scene(rig->device, strided, 2, &scene, &rig->error),
		       -EINVAL, "meshes[0].index_size");
	terrain_destroy(&plain[0]);
	terrain_destroy(&plain[1]);
}

static void groups_are_built_as_if_one_by_one(void **state)
{
	struct rig *rig = *state;
	struct rta_mesh plain[GROUPS];
	struct rta_strided_mesh meshes[GROUPS];
	struct rta_mesh_group groups[GROUPS];
	struct rta_buffer *together[GROUPS], *alone;

	for (uint32_t i = 0; i < GROUPS; i++) {
		plain[i] = terrain_create(1 + i % 3, (float)i);
		meshes[i] =
			(struct rta_strided_mesh){ plain[i].positions, plain[i].indices,
						   plain[i].vertex_count, plain[i].triangle_count,
						   .flags = plain[i].flags };
		groups[i] = (struct rta_mesh_group){ meshes + i - i % 2, 1 + i % 2,
						     .build_flags =
							     i % 4 ? 0 : RTA_BUILD_ALLOW_UPDATE };
	}
	assert_done(rig, rta_build_mesh_groups(rig->device, groups, GROUPS, together, &rig->error));
	for (uint32_t i = 0; i < GROUPS; i++) {
		char expected[4096] = "", found[4096] = "";
		uint64_t size = rta_buffer_size(together[i]);

		assert_done(rig, rta_build_meshes(rig->device, plain + i - i % 2, groups[i].count,
						  groups[i].build_flags, &alone, &rig->error));
		assert_int_equal(size, rta_buffer_size(alone));
		assert_in_range(size, 1, sizeof(found));
		assert_done(rig,
			    rta_read(rig->device, rta_buffer_address(alone), expected, size, NULL));
		assert_done(rig, rta_read(rig->device, rta_buffer_address(together[i]), found, size,
					  NULL));
		assert_memory_equal(found, expected, size);
	}

	meshes[7].vertex_count = 2;
	assert_refused(rig,
		       rta_build_mesh_groups(rig->device, groups, GROUPS, together, &rig->error),
		       -EINVAL, "groups[7]: geometries[1]");
	for (uint32_t i = 0; i < GROUPS; i++) {
		assert_null(together[i]);
		terrain_destroy(&plain[i]);
	}
}

/* Plain soft traces in the caller's thread. The other devices take commands, verified soft too. */
static void every_route_gives_the_same_bits_and_counts(void **state)
{
	struct rig *rig = *state, direct = { 0 };
	struct rta_mesh mesh = terrain_create(9, 0);
	struct rta_hit expected[RAYS], found[RAYS];
	struct rta_counters counters;
	struct rta_buffer *scene;

	assert_done(&direct, rta_device_open("soft", &direct.device, &direct.error));
	assert_true(rta_device_identity(direct.device)->features & RTA_FEATURE_HOST_TRACE);
	assert_int_equal(!(rta_device_identity(rig->device)->features & RTA_FEATURE_HOST_TRACE),
			 strcmp(rig->name, "soft") != 0);
	assert_done(&direct, rta_build_scene(direct.device, &mesh, 1, &scene, &direct.error));
	trace(&direct, scene, expected);
	rta_device_close(direct.device);

	assert_done(rig, rta_build_scene(rig->device, &mesh, 1, &scene, &rig->error));
	for (int traces = 2; traces >= 0; traces--) {
		for (int i = 0; i < traces; i++)
			trace(rig, scene, found);
		assert_done(rig, rta_read_counters(rig->device, &counters, &rig->error));
		assert_int_equal(counters.rays, traces * RAYS);
		assert_int_equal(!counters.nodes, !traces);
	}
	assert_memory_equal(found, expected, sizeof(found));
	terrain_destroy(&mesh);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(strides_and_short_indices_change_no_hit),
		rig_test(groups_are_built_as_if_one_by_one),
		rig_test(every_route_gives_the_same_bits_and_counts),
	};

	return rig_run(tests, ARRAY_SIZE(tests));
}
