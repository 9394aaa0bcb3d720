// SPDX-License-Identifier: MIT
/* The camera, the benchmark's rays and the renderer's pixels. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>
#include <zlib.h>

#include "render/builtin.h"
#include "render/ray-sets.h"
#include "render/render.h"
#include "scene/util.h"

#define WIDTH 48
#define HEIGHT 32
#define PIXELS (WIDTH * HEIGHT)

struct studio {
	struct rta_device *device;
	struct rta_model model;
	struct rta_scene scene;
	struct view view;
	uint8_t pixels[PIXELS][3];
	struct rta_error error;
};

static void check(struct studio *studio, int ret)
{
	if (ret)
		fail_msg("%s", studio->error.message);
}

static int open_studio(void **state)
{
	struct studio *studio = calloc(1, sizeof(*studio));

	*state = studio;
	return studio ? rta_device_open("soft", &studio->device, NULL) : -1;
}

static void clear(struct studio *studio)
{
	rta_scene_close(&studio->scene);
	rta_model_free(&studio->model);
}

static int close_studio(void **state)
{
	struct studio *studio = *state;

	clear(studio);
	rta_device_close(studio->device);
	free(studio);
	return 0;
}

static void set_up(struct studio *studio, struct view_options options)
{
	options.width = WIDTH;
	options.height = HEIGHT;
	check(studio,
	      rta_scene_load(studio->device, &studio->model, &studio->scene, &studio->error));
	check(studio, view_set_up(&studio->view, &options, &studio->scene, &studio->error));
}

static void set_up_cube(struct studio *studio, float size, float offset,
			struct view_options options)
{
	static const char faces[] =
		"f 1 2 4 3\nf 5 6 8 7\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\n";
	char text[1024];
	int used = sprintf(text, "%s", faces);

	for (int i = 0; i < 8; i++)
		used += sprintf(text + used, "v %a %a %a\n", offset + (i & 1 ? size : -size),
				offset + (i & 2 ? size : -size), offset + (i & 4 ? size : -size));
	clear(studio);
	check(studio, model_parse("cube.obj", (struct bytes){ text, used }, &studio->model,
				  &studio->error));
	set_up(studio, options);
}

static void ignore_progress(void *context __attribute__((unused)),
			    double share __attribute__((unused)))
{
}

static uint32_t draw(struct studio *studio, enum render_mode mode, uint32_t samples,
		     uint32_t band_rows)
{
	const struct render_job job = { .scene = &studio->scene,
					.view = &studio->view,
					.mode = mode,
					.samples = samples,
					.band_rows = band_rows,
					.pixels = studio->pixels,
					.report = ignore_progress };

	memset(studio->pixels, 0x55, sizeof(studio->pixels));
	check(studio,
	      (mode == MODE_SHADED ? render_shaded : render_diagnostic)(&job, &studio->error));
	return crc32(0, studio->pixels[0], sizeof(studio->pixels));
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
	struct studio *studio = *state;
	struct rta_camera camera;
	struct rta_ray ray;

	set_up_cube(studio, 1, 0, (struct view_options){ .eye = { { 0, 0, 5 }, true }, .fov = 90 });
	camera = view_camera(&studio->view, -0.5, -0.5);
	ray = camera_ray(&camera, 0);
	assert_true(vec_length(vec_sub(vec_load(ray.direction), vec(-1.5, 1, -1))) < 1e-6);
}

/* These sums change only if the look of the pictures is meant to. */
static void pixels_are_the_same_everywhere(void **state)
{
	static const uint32_t band_rows[] = { 1, 2, 5, HEIGHT };
	struct studio *studio = *state;
	struct view_options options = { 0 };

	builtin_view(&options);
	clear(studio);
	check(studio, builtin_make(&studio->model, BUILTIN_FINE, &studio->error));
	set_up(studio, options);
	for (size_t i = 0; i < ARRAY_SIZE(band_rows); i++) {
		assert_int_equal(draw(studio, MODE_SHADED, 1, band_rows[i]), 0x586a0971);
		assert_int_equal(draw(studio, MODE_SHADED, 8, band_rows[i]), 0xe3232cbb);
		assert_int_equal(draw(studio, MODE_NORMAL, 1, band_rows[i]), 0x33dc12bf);
		assert_int_equal(draw(studio, MODE_DEPTH, 1, band_rows[i]), 0xa99d834b);
		assert_int_equal(draw(studio, MODE_ID, 1, band_rows[i]), 0x5ec5be89);
	}
}

static void the_default_view_frames_the_scene(void **state)
{
	struct studio *studio = *state;
	int covered = 0;

	set_up_cube(studio, 3, 100, (struct view_options){ 0 });
	draw(studio, MODE_DEPTH, 1, HEIGHT);
	for (int i = 0; i < PIXELS; i++) {
		covered += studio->pixels[i][0] != 0;
		if (i % WIDTH == 0 || i % WIDTH == WIDTH - 1 || i < WIDTH || i >= PIXELS - WIDTH)
			assert_int_equal(studio->pixels[i][0], 0);
	}
	assert_in_range(covered, PIXELS / 4, PIXELS);
	draw(studio, MODE_COST, 1, HEIGHT);
	assert_true(studio->pixels[PIXELS / 2 + WIDTH / 2][2] > studio->pixels[0][2]);
}

static void a_closed_room_is_lit(void **state)
{
	struct studio *studio = *state;

	set_up_cube(studio, 1, 0,
		    (struct view_options){ .eye = { { -0.8, 0.7, 0.9 }, true }, .fov = 70 });
	assert_true(fabs(studio->view.light.x) < 1 && fabs(studio->view.light.y) < 1);
	draw(studio, MODE_SHADED, 1, HEIGHT);
	for (int i = 0; i < PIXELS; i++)
		assert_in_range(studio->pixels[i][0], 80, 255);
}

static uint32_t count_blocked(struct studio *studio, const struct ray_set *set)
{
	uint32_t blocked = 0;

	for (uint32_t i = 0; i < set->count; i++) {
		struct rta_hit hit;

		check(studio, rta_trace_ray(studio->device, studio->scene.address, &set->rays[i],
					    NULL, &hit, &studio->error));
		blocked += hit.status != RTA_MISS;
	}
	return blocked;
}

/* No ray that leaves a convex body can meet it again, so any that does has hit its own start. */
static void rays_leave_the_surface_at_any_scale(void **state)
{
	static const float cubes[][2] = { { 1, 0 }, { 1e-20f, 0 }, { 1e20f, 0 }, { 1, 1e4f } };
	struct studio *studio = *state;

	for (size_t i = 0; i < ARRAY_SIZE(cubes); i++) {
		struct ray_set sets[RAY_SET_COUNT];

		set_up_cube(studio, cubes[i][0], cubes[i][1], (struct view_options){ 0 });
		check(studio, ray_sets_make(sets, &studio->scene, &studio->view, &studio->error));
		assert_int_equal(sets[RAYS_DIFFUSE].count,
				 count_blocked(studio, &sets[RAYS_PRIMARY]));
		assert_in_range(sets[RAYS_SHADOW].count, PIXELS / 8, sets[RAYS_DIFFUSE].count);
		assert_int_equal(count_blocked(studio, &sets[RAYS_DIFFUSE]), 0);
		assert_int_equal(count_blocked(studio, &sets[RAYS_SHADOW]), 0);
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

	return cmocka_run_group_tests(tests, open_studio, close_studio);
}
