// SPDX-License-Identifier: MIT
/* Rays that the kernels regroup, into tiles or by their origins, give what each ray gives alone. */
#include "../support/generate.h"
#include "fixture.h"

#define SCENE_SIZE 600
#define MOST_RAYS 10240

struct picture {
	struct rta_camera camera;
	uint32_t count;
	struct rta_ray rays[MOST_RAYS];
	struct rta_long_ray long_rays[MOST_RAYS];
	struct rta_ray_fan fans[MOST_RAYS / RTA_FAN_RAYS];
	struct rta_hit hits[MOST_RAYS];
};

static const struct rta_ray_options options = { .mask = 0xff, .multiplier = 3 };

/* Looks at the world box of an instance, so widely that kz and the octant change within tiles. */
static void take_picture(struct picture *picture, const struct ref_instance *subject,
			 uint32_t width, uint32_t count)
{
	float pixel = 0x1p-5f, rows = (float)count / (float)width, size = 0;

	for (int a = 0; a < 3; a++)
		size = fmaxf(size, subject->high[a] - subject->low[a]);
	picture->count = count;
	picture->camera = (struct rta_camera){
		.corner = { -pixel * ((float)width / 2 + 1.5f), -pixel * (floorf(rows / 2) + 1.5f),
			    0.75f },
		.right = { pixel, 0, 0 },
		.down = { 0, pixel, 0 },
		.tmax = INFINITY,
		.width = width,
	};
	for (int a = 0; a < 3; a++)
		picture->camera.eye[a] =
			(subject->low[a] + subject->high[a] - (a == 2 ? size : 0)) / 2;
	for (uint32_t i = 0; i < count; i++) {
		struct rta_ray *ray = &picture->rays[i];
		struct rta_ray_fan *fan = &picture->fans[i / RTA_FAN_RAYS];
		uint32_t x = i % width, y = i / width;

		*ray = (struct rta_ray){ .tmax = INFINITY };
		memcpy(ray->origin, picture->camera.eye, sizeof(ray->origin));
		memcpy(ray->direction, picture->camera.corner, sizeof(ray->direction));
		ray->direction[0] += pixel * (float)x;
		ray->direction[1] += pixel * (float)y;
		picture->long_rays[i] = (struct rta_long_ray){ *ray, options };
		memcpy(fan, ray, sizeof(*ray));
		memcpy(fan->directions[i % RTA_FAN_RAYS], ray->direction, sizeof(ray->direction));
	}
}

/* Makes the picture orthographic, and then takes out some rays and spoils a few. */
static void make_ragged(struct picture *picture, const struct ref_instance *subject)
{
	static const float oddities[] = { NAN, INFINITY, -0x1p100f };
	uint32_t count = 0;

	for (uint32_t i = 0; i < picture->count; i++) {
		struct rta_ray ray = picture->rays[i];

		for (int a = 0; a < 2; a++) {
			ray.origin[a] +=
				ray.direction[a] * (subject->high[a] - subject->low[a]) / 3;
			ray.direction[a] = 0.01f;
		}
		if (i % 701 == 700)
			ray.origin[i % 2] = oddities[i % 3];
		picture->rays[count] = ray;
		picture->long_rays[count].ray = ray;
		count += i % 13 != 0;
	}
	picture->count = count;
	picture->camera.width = 0;
}

static void check_formats(const struct picture *picture, struct rta_trace_desc desc,
			  const void *rays)
{
	static struct rta_hit full[MOST_RAYS];
	static struct rta_compact_hit compact[MOST_RAYS];
	static struct rta_short_hit shorts[MOST_RAYS];
	static uint8_t bits[MOST_RAYS / 8];

	assert_int_equal(rta_trace(device, &desc, rays, full, NULL), 0);
	desc.hit_format = RTA_HITS_COMPACT;
	assert_int_equal(rta_trace(device, &desc, rays, compact, NULL), 0);
	desc.hit_format = RTA_HITS_SHORT;
	assert_int_equal(rta_trace(device, &desc, rays, shorts, NULL), 0);
	desc.hit_format = RTA_HITS_OCCLUSION;
	assert_int_equal(rta_trace(device, &desc, rays, bits, NULL), 0);
	for (uint32_t i = 0; i < picture->count; i++) {
		assert_memory_equal(&full[i], &picture->hits[i], sizeof(*full));
		assert_memory_equal(&compact[i], &picture->hits[i], sizeof(*compact));
		assert_memory_equal(&shorts[i].t, &full[i].t, sizeof(float));
		assert_int_equal(shorts[i].primitive, full[i].primitive);
		assert_int_equal(shorts[i].back_face, full[i].kind == RTA_KIND_BACK_FACE);
		assert_int_equal(shorts[i].status, full[i].status);
		assert_int_equal(bits[i / 8] >> i % 8 & 1,
				 picture->hits[i].status == RTA_HIT_TRIANGLE);
	}
}

/* Returns how many rays hit. */
static uint32_t check_picture(struct picture *picture)
{
	struct rta_trace_desc desc = { .scene = built.address,
				       .count = picture->count,
				       .options = &options,
				       .camera = &picture->camera };
	uint32_t hit = 0;

	for (uint32_t i = 0; i < picture->count; i++) {
		assert_int_equal(rta_trace_ray(device, built.address, &picture->rays[i], &options,
					       &picture->hits[i], NULL),
				 0);
		hit += picture->hits[i].status == RTA_HIT_TRIANGLE;
	}
	check_formats(picture, desc, picture->rays);
	desc.ray_format = RTA_RAYS_LONG;
	check_formats(picture, desc, picture->long_rays);
	if (picture->camera.width) {
		desc.ray_format = RTA_RAYS_CAMERA;
		check_formats(picture, desc, NULL);
		desc.ray_format = RTA_RAYS_FANS;
		check_formats(picture, desc, picture->fans);
	}
	return hit;
}

static void regrouped_rays_give_what_each_gives_alone(void **state)
{
	/* Whole bands of rows; a band and a row cut short; a width that takes no tiles. */
	static const uint32_t shapes[][2] = { { 64, 64 * 64 },
					      { 20, 20 * 50 + 7 },
					      { 51, 51 * 40 } };
	static struct picture picture;
	uint32_t hit = 0, ragged_hit = 0;

	if (on_rtl())
		skip();
	for (uint64_t seed = 2 * LEVEL_MESH; seed < 2 * LEVEL_AABBS; seed++) {
		generate_scene(&scene, seed, 0, SCENE_SIZE);
		build_scene();
		for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
			take_picture(&picture, &model.instances[0], shapes[i][0], shapes[i][1]);
			hit += check_picture(&picture);
		}
		take_picture(&picture, &model.instances[0], 100, MOST_RAYS);
		make_ragged(&picture, &model.instances[0]);
		ragged_hit += check_picture(&picture);
		free_scene(state);
	}
	assert_true(hit > 64 * 64);
	assert_true(ragged_hit > 64 * 64);
}

static void an_unknown_isa_is_named(void **state)
{
	struct rta_device *other;
	struct rta_error error;

	(void)state;
	assert_int_equal(rta_device_open("soft:isa=mmx", &other, &error), -EINVAL);
	assert_non_null(strstr(error.message, "\"mmx\""));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(regrouped_rays_give_what_each_gives_alone),
		cmocka_unit_test(an_unknown_isa_is_named),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
