// SPDX-License-Identifier: MIT
/* Position fetch, and the origins of bounced rays. */
#include "../support/random.h"
#include "fixture.h"

#define RAYS_PER_SCENE 256

static void expect_vector(const float actual[3], float x, float y, float z)
{
	if (actual[0] != x || actual[1] != y || actual[2] != z)
		fail_msg("(%g, %g, %g) is not (%g, %g, %g)", actual[0], actual[1], actual[2], x, y,
			 z);
}

static void keep_surface(struct rta_shader *shader)
{
	*(struct rta_surface *)rta_shader_payload(shader) = *rta_shader_surface(shader);
}

static void a_surface_follows_its_instance_and_updates(void **state)
{
	/* It mirrors z, which turns the normal over but keeps the winding that the world sees. */
	const float transform[3][4] = { { 0, -2, 0, 3 }, { 1, 0, 0, 1 }, { 0, 0, -4, 1 } };
	const struct rta_hit_group group = { .closest_hit = keep_surface };
	struct rta_surface shaded, surfaces[2];
	struct rta_dispatch_desc desc = { .hit_groups = { &group, 1, 0 }, .payloads = &shaded };
	struct rta_hit hits[2] = { 0 };
	struct rta_error problem;

	(void)state;
	add_triangles(T, 1);
	scene.flags = RTA_BUILD_ALLOW_UPDATE;
	memcpy(scene_add_instance(&scene, 1)->transform, transform, sizeof(transform));
	build_scene();

	/* The scene has not been traced yet. */
	hits[1] = (struct rta_hit){ .status = RTA_CANDIDATE_TRIANGLE, .u = 0.25f, .v = 0.25f };
	MUST(rta_read_surfaces(device, built.address, hits, 2, surfaces, &error));
	assert_memory_equal(&surfaces[0], &(struct rta_surface){ 0 }, sizeof(*surfaces));
	assert_memory_equal(surfaces[1].vertices, T, sizeof(T));
	expect_vector(surfaces[1].position, 1, 2, 1);
	expect_vector(surfaces[1].normal, 0, 0, -1);

	desc.batch = (struct rta_ray_batch){ built.address, &R, .count = 1 };
	MUST(rta_dispatch(device, &desc, &error));
	assert_memory_equal(&shaded, &surfaces[1], sizeof(shaded));

	scene.instances[0].transform[2][3] = 5;
	scene.blases[0].unchanged = true;
	scene_refit(&built, &scene);
	MUST(rta_dispatch(device, &desc, &error));
	expect_vector(shaded.position, 1, 2, 5);

	for (int field = 0; field < 3; field++) {
		hits[1].instance = field == 0;
		hits[1].geometry = field == 1;
		hits[1].primitive = field == 2;
		assert_int_equal(
			rta_read_surfaces(device, built.address, hits, 2, surfaces, &problem),
			-EINVAL);
		assert_non_null(strstr(problem.message, "hits[1]: the scene has no triangle"));
	}
	assert_int_equal(rta_read_surfaces(device, 0, hits, 2, surfaces, NULL), -EINVAL);
	assert_int_equal(rta_read_surfaces(device, 0x100, hits, 1, surfaces, NULL), -EINVAL);
}

static double between(struct random *random, double low, double high)
{
	return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

/* Triangles pair up in leaves, in any order of their corners. */
static void every_triangle_of_a_mesh_has_its_own_vertices(void **state)
{
	struct random random = { 1 };
	struct shape strips[2] = { 0 };
	struct rta_mesh meshes[2];

	(void)state;
	scene_add_blas(&scene, 0);
	for (int g = 0; g < 2; g++) {
		for (uint32_t i = 0; i < 50; i++) {
			const uint32_t first = random_below(&random, 3);

			shape_add_vertex(&strips[g], (float)i, (float)(i % 2),
					 between(&random, 0, 1));
			if (i >= 2)
				shape_add_triangle(&strips[g], i - first, i - (first + 1) % 3,
						   i - (first + 2) % 3);
		}
		meshes[g] = shape_mesh(&strips[g], 0);
		scene_add_mesh(&scene, &meshes[g]);
	}
	build_scene();
	for (uint32_t g = 0; g < 2; g++) {
		for (uint32_t i = 0; i < meshes[g].triangle_count; i++) {
			const struct rta_hit hit = { .primitive = i,
						     .geometry = g,
						     .status = RTA_HIT_TRIANGLE };
			struct rta_surface surface;

			MUST(rta_read_surfaces(device, built.address, &hit, 1, &surface, &error));
			for (uint32_t k = 0; k < 3; k++)
				assert_memory_equal(
					surface.vertices[k],
					&meshes[g].positions[3 * meshes[g].indices[3 * i + k]],
					sizeof(*surface.vertices));
		}
		shape_free(&strips[g]);
	}
}

/* One triangle of any size, shape and place, under a transform that may be far from rigid. */
static void make_awkward_scene(struct random *random)
{
	const double size = exp2(between(random, -12, 12)),
		     thinness = exp2(between(random, -12, 0));
	const double distance = size * exp2(between(random, -4, 10));
	const double scale = exp2(between(random, -8, 8)), stretch = between(random, 0, 5);
	const double shift = size * scale * exp2(between(random, -4, 12));
	struct rta_instance_desc *instance;
	float corners[3][3];

	for (int k = 0; k < 3; k++) {
		const double start = between(random, -distance, distance);
		const double along = between(random, -size, size);

		corners[0][k] = start;
		corners[1][k] = start + along;
		corners[2][k] = start + along / 2 + thinness * between(random, -size, size);
	}
	add_triangles(corners, 1);
	instance = scene_add_instance(&scene, 1);
	for (int c = 0; c < 3 && stretch > 1; c++) {
		const double length = scale * exp2(between(random, -stretch, stretch));

		for (int r = 0; r < 3; r++)
			instance->transform[r][c] = between(random, -length, length);
		instance->transform[c][3] = between(random, -shift, shift);
	}
	build_scene();
}

/* Half of the rays graze the surface, at angles down to a few rounding errors. */
static struct rta_ray bounce(struct random *random, const struct rta_surface *surface)
{
	const double kept = one_in(random, 2) ? 1 : exp2(between(random, -24, 0));
	struct rta_ray ray = { .tmax = INFINITY };
	double direction[3], height = 0;

	for (int k = 0; k < 3; k++) {
		direction[k] = between(random, -1, 1);
		height += direction[k] * surface->normal[k];
	}
	for (int k = 0; k < 3; k++)
		ray.direction[k] = direction[k] - (1 - kept) * height * surface->normal[k];
	rta_bounce_origin(surface, ray.direction, ray.origin);
	return ray;
}

/* How many rays hit the triangle that they leave, with @share of the clearance. */
static uint32_t count_self_hits(struct random *random, float share)
{
	const struct rta_trace_desc desc = { .scene = built.address, .count = RAYS_PER_SCENE };
	struct rta_surface surfaces[RAYS_PER_SCENE];
	struct rta_ray rays[RAYS_PER_SCENE];
	struct rta_hit hits[RAYS_PER_SCENE];
	uint32_t count = 0;

	for (int i = 0; i < RAYS_PER_SCENE; i++) {
		const float u = between(random, 0, 1), v = between(random, 0, 1 - u);

		hits[i] = (struct rta_hit){ .status = RTA_HIT_TRIANGLE, .u = u, .v = v };
	}
	MUST(rta_read_surfaces(device, built.address, hits, RAYS_PER_SCENE, surfaces, &error));
	for (int i = 0; i < RAYS_PER_SCENE; i++) {
		surfaces[i].clearance *= share;
		rays[i] = bounce(random, &surfaces[i]);
	}
	MUST(rta_trace(device, &desc, rays, hits, &error));
	for (int i = 0; i < RAYS_PER_SCENE; i++)
		count += hits[i].status != RTA_MISS;
	return count;
}

/* That a small share of the clearance is too little shows that it is not wastefully large. */
static void a_bounced_ray_never_hits_its_own_triangle(void **state)
{
	const uint32_t scenes = on_rtl() ? 2 : getenv("THOROUGH") ? 40000 : 1000;
	struct random random = { 2 };
	uint32_t without = 0, with_share = 0;

	for (uint32_t i = 0; i < scenes; i++) {
		make_awkward_scene(&random);
		assert_int_equal(count_self_hits(&random, 1), 0);
		without += count_self_hits(&random, 0);
		with_share += count_self_hits(&random, 1 / 16.0f);
		free_scene(state);
	}
	printf("of %u rays, %u hit without the clearance, and %u with a sixteenth of it\n",
	       scenes * RAYS_PER_SCENE, without, with_share);
	assert_true(without > scenes * RAYS_PER_SCENE / 8 && (with_share || on_rtl()));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_surface_follows_its_instance_and_updates),
		scene_test(every_triangle_of_a_mesh_has_its_own_vertices),
		scene_test(a_bounced_ray_never_hits_its_own_triangle),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
