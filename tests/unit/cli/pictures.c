// SPDX-License-Identifier: MIT
/* The camera, the benchmark's rays and the renderer's pixels. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>
#include <zlib.h>

#include "base/camera.h"
#include "render/builtin.h"
#include "render/ray-sets.h"
#include "render/render.h"
#include "scene/read.h"
#include "scene/util.h"

#define WIDTH 48
#define HEIGHT 32
#define PIXELS (WIDTH * HEIGHT)

struct fixture {
	struct rta_device *device;
	struct rta_model model;
	struct materials materials;
	struct rta_scene scene;
	struct view view;
	uint8_t pixels[PIXELS][3];
	struct rta_error error;
};

static void check(struct fixture *fixture, int ret)
{
	if (ret)
		fail_msg("%s", fixture->error.message);
}

static int open_fixture(void **state)
{
	struct fixture *fixture = calloc(1, sizeof(*fixture));

	*state = fixture;
	return fixture ? rta_device_open("soft", &fixture->device, NULL) : -1;
}

static void clear(struct fixture *fixture)
{
	rta_scene_close(&fixture->scene);
	rta_model_free(&fixture->model);
	free(fixture->materials.colors);
	fixture->materials = (struct materials){ 0 };
}

static int close_fixture(void **state)
{
	struct fixture *fixture = *state;

	clear(fixture);
	rta_device_close(fixture->device);
	free(fixture);
	return 0;
}

static void set_up(struct fixture *fixture, struct view_options options)
{
	options.width = WIDTH;
	options.height = HEIGHT;
	if (fixture->materials.kinds)
		check(fixture, builtin_build(fixture->device, &fixture->model, &fixture->materials,
					     0, &fixture->scene, &fixture->error));
	else
		check(fixture, rta_scene_load(fixture->device, &fixture->model, &fixture->scene,
					      &fixture->error));
	check(fixture, view_set_up(&fixture->view, &options, &fixture->scene, &fixture->error));
}

static void set_up_cube(struct fixture *fixture, float size, float offset,
			struct view_options options)
{
	static const char faces[] =
		"f 1 2 4 3\nf 5 6 8 7\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\n";
	char text[1024];
	int used = sprintf(text, "%s", faces);

	for (int i = 0; i < 8; i++)
		used += sprintf(text + used, "v %a %a %a\n", offset + (i & 1 ? size : -size),
				offset + (i & 2 ? size : -size), offset + (i & 4 ? size : -size));
	clear(fixture);
	check(fixture, model_parse("cube.obj", (struct bytes){ text, used }, 0,
				   &(struct budget){ 0 }, &fixture->model, &fixture->error));
	set_up(fixture, options);
}

static void ignore_progress(void *context __attribute__((unused)),
			    double share __attribute__((unused)))
{
}

static uint32_t draw(struct fixture *fixture, enum render_mode mode, uint32_t samples,
		     uint32_t band_rows)
{
	const struct render_job job = { .scene = &fixture->scene,
					.materials = fixture->materials,
					.view = &fixture->view,
					.mode = mode,
					.samples = samples,
					.band_rows = band_rows,
					.pixels = fixture->pixels,
					.report = ignore_progress };

	memset(fixture->pixels, 0x55, sizeof(fixture->pixels));
	check(fixture,
	      (mode == MODE_SHADED ? render_shaded : render_diagnostic)(&job, &fixture->error));
	return crc32(0, fixture->pixels[0], sizeof(fixture->pixels));
}

static void the_circle_is_round(void **state __attribute__((unused)))
{
	for (int i = -2000; i <= 2000; i++) {
		struct vec point = vec_on_circle(i / 1000.0);

		assert_true(fabs(point.x - cos(i * M_PI / 500)) < 1e-12);
		assert_true(fabs(point.y - sin(i * M_PI / 500)) < 1e-12);
	}
}

static void the_camera_is_right_handed(void **state)
{
	struct fixture *fixture = *state;
	struct rta_camera camera;
	struct rta_ray ray;

	set_up_cube(
		fixture, 1, 0,
		(struct view_options){ .eye = { .value = { 0, 0, 5 }, .given = true }, .fov = 90 });
	camera = view_camera(&fixture->view, -0.5, -0.5);
	ray = rta_camera_ray(&camera, 0);
	assert_true(vec_length(vec_sub(vec_load(ray.direction), vec(-1.5, 1, -1))) < 1e-6);
}

/* These sums change only if the look of the pictures is meant to. */
static void pixels_are_the_same_everywhere(void **state)
{
	static const uint32_t band_rows[] = { 1, 2, 5, HEIGHT };
	struct fixture *fixture = *state;
	struct view_options options = { 0 };

	builtin_view(&options);
	clear(fixture);
	check(fixture,
	      builtin_make(&fixture->model, &fixture->materials, BUILTIN_FINE, &fixture->error));
	set_up(fixture, options);
	for (size_t i = 0; i < ARRAY_SIZE(band_rows); i++) {
		assert_int_equal(draw(fixture, MODE_SHADED, 1, band_rows[i]), 0x586a0971);
		assert_int_equal(draw(fixture, MODE_SHADED, 8, band_rows[i]), 0xe3232cbb);
		assert_int_equal(draw(fixture, MODE_NORMAL, 1, band_rows[i]), 0x33dc12bf);
		assert_int_equal(draw(fixture, MODE_DEPTH, 1, band_rows[i]), 0xa99d834b);
		assert_int_equal(draw(fixture, MODE_ID, 1, band_rows[i]), 0x5ec5be89);
	}
}

static void the_default_view_frames_the_scene(void **state)
{
	struct fixture *fixture = *state;
	int covered = 0;

	set_up_cube(fixture, 3, 100, (struct view_options){ 0 });
	draw(fixture, MODE_DEPTH, 1, HEIGHT);
	for (int i = 0; i < PIXELS; i++) {
		covered += fixture->pixels[i][0] != 0;
		if (i % WIDTH == 0 || i % WIDTH == WIDTH - 1 || i < WIDTH || i >= PIXELS - WIDTH)
			assert_int_equal(fixture->pixels[i][0], 0);
	}
	assert_in_range(covered, PIXELS / 4, PIXELS);
	draw(fixture, MODE_COST, 1, HEIGHT);
	assert_true(fixture->pixels[PIXELS / 2 + WIDTH / 2][2] > fixture->pixels[0][2]);
}

static void a_closed_room_is_lit(void **state)
{
	struct fixture *fixture = *state;

	set_up_cube(fixture, 1, 0,
		    (struct view_options){ .eye = { .value = { -0.8, 0.7, 0.9 }, .given = true },
					   .fov = 70 });
	assert_true(fabs(fixture->view.light.x) < 1 && fabs(fixture->view.light.y) < 1);
	draw(fixture, MODE_SHADED, 1, HEIGHT);
	for (int i = 0; i < PIXELS; i++)
		assert_in_range(fixture->pixels[i][0], 80, 255);
}

static uint32_t count_blocked(struct fixture *fixture, const struct ray_set *set)
{
	uint32_t blocked = 0;

	for (uint32_t i = 0; i < set->count; i++) {
		struct rta_hit hit;

		check(fixture, rta_trace_ray(fixture->device, fixture->scene.address, &set->rays[i],
					     NULL, &hit, &fixture->error));
		blocked += hit.status != RTA_MISS;
	}
	return blocked;
}

/* No ray that leaves a convex body can meet it again, so any that does has hit its own start. */
static void rays_leave_the_surface_at_any_scale(void **state)
{
	static const float cubes[][2] = { { 1, 0 }, { 1e-20f, 0 }, { 1e20f, 0 }, { 1, 7e3f } };
	struct fixture *fixture = *state;

	for (size_t i = 0; i < ARRAY_SIZE(cubes); i++) {
		struct ray_set sets[RAY_SET_COUNT];

		set_up_cube(fixture, cubes[i][0], cubes[i][1], (struct view_options){ 0 });
		check(fixture,
		      ray_sets_make(sets, &fixture->scene, &fixture->view, &fixture->error));
		assert_int_equal(sets[RAYS_DIFFUSE].count,
				 count_blocked(fixture, &sets[RAYS_PRIMARY]));
		assert_in_range(sets[RAYS_SHADOW].count, PIXELS / 8, sets[RAYS_DIFFUSE].count);
		assert_int_equal(count_blocked(fixture, &sets[RAYS_DIFFUSE]), 0);
		assert_int_equal(count_blocked(fixture, &sets[RAYS_SHADOW]), 0);
		ray_sets_free(sets);
	}
}

static void thinning_keeps_order_and_spread(void **state __attribute__((unused)))
{
	struct rta_ray rays[1000];
	struct ray_set set = { rays, ARRAY_SIZE(rays) };

	for (uint32_t i = 0; i < set.count; i++)
		rays[i].tmin = (float)i;
	ray_set_thin(&set, 100);
	assert_int_equal(set.count, 100);
	for (uint32_t i = 1; i < set.count; i++)
		assert_in_range((int)(rays[i].tmin - rays[i - 1].tmin), 1, 2 * 1000 / 16);
	assert_true(rays[0].tmin < 50 && rays[99].tmin > 1000 - 1000.0 / 16);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_circle_is_round),
		cmocka_unit_test(the_camera_is_right_handed),
		cmocka_unit_test(pixels_are_the_same_everywhere),
		cmocka_unit_test(the_default_view_frames_the_scene),
		cmocka_unit_test(a_closed_room_is_lit),
		cmocka_unit_test(rays_leave_the_surface_at_any_scale),
		cmocka_unit_test(thinning_keeps_order_and_spread),
	};

	return cmocka_run_group_tests(tests, open_fixture, close_fixture);
}
