// SPDX-License-Identifier: MIT
/* The two tests of rtaccel selftest that trace rays: that of the link, and that of the core. */
#include "cli/commands/selftest.h"
#include "render/builtin.h"
#include "render/random.h"
#include "scene/util.h"

#define LINK_RAYS 512
#define CORE_SIDE 16
#define CORE_RAYS (CORE_SIDE * CORE_SIDE)
#define CANDIDATES 3

/* Towards the middle of the built-in scene, from all around it. */
static struct rta_ray random_ray(uint64_t *random_state)
{
	struct rta_ray ray = { .tmax = INFINITY };

	for (int axis = 0; axis < 3; axis++) {
		ray.origin[axis] = (float)(12 * random_fraction(random_state) - 6);
		ray.direction[axis] =
			(float)(6 * random_fraction(random_state) - 3 - ray.origin[axis]);
	}
	return ray;
}

/* Without a scene the device reads no memory, and only answers which of the rays were valid. */
int test_link(struct selftest *test, struct rta_error *error)
{
	const struct rta_trace_desc desc = { .count = LINK_RAYS, .hit_format = RTA_HITS_COMPACT };
	struct rta_compact_hit hits[LINK_RAYS];
	struct rta_ray rays[LINK_RAYS];
	uint64_t random_state = 1;
	int ret;

	for (int i = 0; i < LINK_RAYS; i++) {
		rays[i] = random_ray(&random_state);
		rays[i].tmin = random_bits(&random_state) & 1 ? -1 : 0;
	}
	ret = rta_trace(test->context->device, &desc, rays, hits, error);
	for (int i = 0; i < LINK_RAYS && !ret; i++) {
		const struct rta_compact_hit expected = { .status = rays[i].tmin ? RTA_INVALID_RAY :
										   RTA_MISS };

		if (memcmp(&hits[i], &expected, sizeof(expected)) != 0)
			ret = failure(error, -EILSEQ,
				      "the answer to ray %d, in no scene at all, is wrong", i);
	}
	snprintf(test->summary, sizeof(test->summary),
		 "%zu KiB out and %zu KiB back, without using memory", sizeof(rays) >> 10,
		 sizeof(hits) >> 10);
	return ret;
}

static int compare_with_soft(const struct context *context, const char *what,
			     struct rta_trace_desc desc, const struct rta_ray *rays,
			     struct rta_error *error)
{
	uint8_t found[CORE_RAYS * CANDIDATES * sizeof(struct rta_hit)], expected[sizeof(found)];
	size_t size;
	int ret;

	desc.count = CORE_RAYS;
	size = rta_hits_size(&desc);
	desc.scene = context->scene.address;
	ret = rta_trace(context->device, &desc, rays, found, error);
	desc.scene = context->soft_scene.address;
	if (!ret)
		ret = rta_trace(context->soft, &desc, rays, expected, error);
	for (size_t i = 0; i < size && !ret; i++)
		if (found[i] != expected[i])
			ret = failure(
				error, -EILSEQ,
				"%s differ from the software device's at ray %zu; --verify names the field",
				what,
				(8 * i + __builtin_ctz(found[i] ^ expected[i])) * CORE_RAYS /
					(8 * size));
	return ret;
}

int test_core(struct selftest *test, struct rta_error *error)
{
	struct context *context = test->context;
	struct view_options options = { .width = CORE_SIDE, .height = CORE_SIDE };
	struct rta_camera camera;
	const struct {
		const char *what;
		struct rta_trace_desc desc;
	} cases[] = {
		{ "closest hits", { .hit_format = RTA_HITS_FULL } },
		{ "occlusion bits", { .hit_format = RTA_HITS_OCCLUSION } },
		{ "candidates", { .hit_format = RTA_HITS_CANDIDATES, .candidates = CANDIDATES } },
		{ "lists of all hits",
		  { .hit_format = RTA_HITS_ALL_CANDIDATES, .candidates = CANDIDATES } },
		{ "the camera's hits",
		  { .ray_format = RTA_RAYS_CAMERA,
		    .hit_format = RTA_HITS_COMPACT,
		    .camera = &camera } },
	};
	struct rta_ray rays[CORE_RAYS];
	struct view view;
	uint64_t random_state = 2;
	int ret;

	builtin_view(&options);
	ret = builtin_make(&context->model, &context->materials, BUILTIN_COARSE, error);
	if (!ret)
		ret = context_load_scene_on_soft(context, error) ?:
								   context_load_scene(context, error);
	if (!ret)
		ret = view_set_up(&view, &options, &context->soft_scene, error);
	if (ret)
		return ret;
	camera = view_camera(&view, 0, 0);
	for (size_t i = 0; i < ARRAY_SIZE(cases) && !ret; i++) {
		for (int j = 0; j < CORE_RAYS; j++)
			rays[j] = random_ray(&random_state);
		ret = compare_with_soft(context, cases[i].what, cases[i].desc,
					cases[i].desc.camera ? NULL : rays, error);
	}
	snprintf(test->summary, sizeof(test->summary),
		 "%zu rays in the built-in scene agree with the software device in every byte",
		 ARRAY_SIZE(cases) * CORE_RAYS);
	return ret;
}
