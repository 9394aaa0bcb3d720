// SPDX-License-Identifier: MIT
/* Runs one case of the corpus on RTACCEL_DEVICE, as a batch or a launch, and prints its answers. */
#include <stdio.h>
#include <string.h>

#include "../support/support.h"
#include "base/util.h"
#include "case.h"

/* The payload. With RTA_RAY_SKIP_CLOSEST_HIT_SHADER, a hit runs no shader to fill it in. */
struct answer {
	bool shaded;
	struct rta_hit hit;
};

static enum rta_verdict ignore_if(bool condition)
{
	return condition ? RTA_IGNORE_HIT : RTA_ACCEPT_HIT;
}

static enum rta_verdict ignore_odd_primitive(struct rta_shader *shader)
{
	return ignore_if(rta_shader_hit(shader)->primitive % 2);
}

static enum rta_verdict ignore_even_kind(struct rta_shader *shader)
{
	return ignore_if(rta_shader_hit(shader)->kind % 2 == 0);
}

static enum rta_verdict ignore_u_above_half(struct rta_shader *shader)
{
	const struct rta_hit *hit = rta_shader_hit(shader);

	return ignore_if(hit->status == RTA_HIT_TRIANGLE && hit->u > 0.5f);
}

static enum rta_verdict ignore_odd_sum(struct rta_shader *shader)
{
	const struct rta_hit *hit = rta_shader_hit(shader);

	return ignore_if((hit->instance + hit->instance_id + hit->geometry + hit->hit_group) % 2);
}

static enum rta_verdict end_on_odd_primitive(struct rta_shader *shader)
{
	return rta_shader_hit(shader)->primitive % 2 ? RTA_ACCEPT_HIT_AND_END_SEARCH :
						       RTA_ACCEPT_HIT;
}

static rta_any_hit_function *find_any_hit(const char *name)
{
	static const struct {
		const char *name;
		rta_any_hit_function *shader;
	} shaders[] = {
		{ "none", NULL },
		{ "ignore_odd_primitive", ignore_odd_primitive },
		{ "ignore_even_kind", ignore_even_kind },
		{ "ignore_u_above_half", ignore_u_above_half },
		{ "ignore_odd_sum", ignore_odd_sum },
		{ "end_on_odd_primitive", end_on_odd_primitive },
	};

	for (size_t i = 0; i < ARRAY_SIZE(shaders); i++)
		if (!strcmp(name, shaders[i].name))
			return shaders[i].shader;
	errx(EXIT_FAILURE, "unknown any-hit shader %s", name);
}

static struct rta_aabb find_aabb(const struct scene *scene, const struct rta_hit *hit)
{
	const struct scene_blas *blas =
		&scene->blases[scene->instances[hit->instance].structure - 1];
	const struct rta_strided_address *aabbs = &blas->geometries[hit->geometry].aabbs.aabbs;
	uint64_t offset =
		aabbs->address - SCENE_BASE + (uint64_t)hit->primitive * (uint32_t)aabbs->stride;
	struct rta_aabb aabb;

	memcpy(&aabb, scene->memory + offset, sizeof(aabb));
	return aabb;
}

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void intersect_sphere(struct rta_shader *shader)
{
	const struct rta_aabb aabb = find_aabb(rta_shader_data(shader), rta_shader_hit(shader));
	const struct rta_ray *ray = &rta_shader_object_space(shader)->ray;
	double r = ((double)aabb.max[1] - aabb.min[1]) / 2, m[3], d[3], p[3], mid, h;

	for (int k = 0; k < 3; k++) {
		m[k] = ray->origin[k] - (aabb.max[k] - r);
		d[k] = ray->direction[k];
	}
	mid = -dot(m, d) / dot(d, d);
	for (int k = 0; k < 3; k++)
		p[k] = m[k] + mid * d[k];
	h = r * r - dot(p, p);
	if (r > 0 && h > 0) {
		rta_report_hit(shader, (float)(mid - sqrt(h / dot(d, d))), 0, NULL, 0);
		rta_report_hit(shader, (float)(mid + sqrt(h / dot(d, d))), 1, NULL, 0);
	}
}

static void note_answer(struct rta_shader *shader)
{
	*(struct answer *)rta_shader_payload(shader) =
		(struct answer){ true, *rta_shader_hit(shader) };
}

static bool has_aabbs(const struct scene *scene)
{
	for (uint32_t i = 0; i < scene->blas_count; i++)
		if (scene->blases[i].count &&
		    scene->blases[i].geometries[0].type == RTA_GEOMETRY_AABBS)
			return true;
	return false;
}

/* The shader's data describes the same rays as a batch. */
static void generate_ray(struct rta_shader *shader)
{
	const struct rta_dispatch_desc *desc = rta_shader_data(shader);
	const uint32_t index = rta_shader_launch_index(shader).x;
	const struct rta_long_ray *ray = (const struct rta_long_ray *)desc->batch.rays + index;
	struct answer answer = { 0 };

	rta_shader_trace(shader, desc->batch.scene, &ray->options, &ray->ray, &answer);
	((struct answer *)desc->payloads)[index] = answer;
}

static void dispatch(struct test_case *test, const struct built_scene *built, bool as_launch,
		     struct answer *answers)
{
	const struct rta_hit_group group = {
		.intersection = has_aabbs(&test->scene) ? intersect_sphere : NULL,
		.any_hit = find_any_hit(test->any_hit),
		.closest_hit = note_answer,
		.data = &test->scene,
	};
	const struct rta_miss_record miss = { .miss = note_answer };
	struct rta_dispatch_desc desc = {
		.batch = { .scene = built->address,
			   .rays = test->rays,
			   .count = test->ray_count,
			   .ray_format = RTA_RAYS_LONG },
		.hit_groups = { &group, 1, 0 },
		.misses = { &miss, 1, 0 },
		.payloads = answers,
		.payload_stride = sizeof(*answers),
	};
	const struct rta_dispatch_rays_desc launch = { generate_ray, &desc, desc.hit_groups,
						       .misses = desc.misses };

	if (as_launch)
		MUST(rta_dispatch_rays(built->device, &launch, test->ray_count, 1, 1, &error));
	else
		MUST(rta_dispatch(built->device, &desc, &error));
}

static void print_answer(uint32_t ray, const struct answer *answer)
{
	static const char *const names[] = { "miss", "triangle", "procedural", "invalid" };
	const struct rta_hit *hit = &answer->hit;

	printf("{\"ray\":%u,\"hit\":\"%s\"", ray, answer->shaded ? names[hit->status] : "any");
	if (hit->status == RTA_HIT_TRIANGLE)
		printf(",\"u\":%.9g,\"v\":%.9g", hit->u, hit->v);
	if (hit->status == RTA_HIT_TRIANGLE || hit->status == RTA_HIT_PROCEDURAL)
		printf(",\"t\":%.9g,\"kind\":%u,\"instance\":%u,\"instance_id\":%u,\"geometry\":%u,"
		       "\"primitive\":%u,\"hit_group\":%u",
		       hit->t, hit->kind, hit->instance, hit->instance_id, hit->geometry,
		       hit->primitive, hit->hit_group);
	printf("}\n");
}

int main(int argc, char **argv)
{
	const bool as_launch = argc > 1 && !strcmp(argv[1], "--ray-generation");
	struct rta_device *device;
	struct built_scene built;
	struct test_case test;
	struct answer *answers;

	if (argc != 2 + as_launch) {
		fprintf(stderr, "usage: run-case [--ray-generation] CASE.json\n");
		return 2;
	}
	case_load(&test, argv[argc - 1]);
	MUST(rta_device_open(NULL, &device, &error));
	scene_build(&built, device, &test.scene, 0);
	for (size_t i = 0; case_update(&test, i); i++)
		scene_refit(&built, &test.scene);

	answers = must_calloc(test.ray_count, sizeof(*answers));
	dispatch(&test, &built, as_launch, answers);
	for (uint32_t i = 0; i < test.ray_count; i++)
		print_answer(i, &answers[i]);

	free(answers);
	built_scene_free(&built);
	rta_device_close(device);
	case_free(&test);
	return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
