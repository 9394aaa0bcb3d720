// SPDX-License-Identifier: MIT
/* Parsing the camera options, framing a scene and placing its light. */
#include "render/view.h"

#include "base/flush.h"
#include "render/arguments.h"
#include "scene/util.h"

#define DEFAULT_SIDE 512
#define DEFAULT_FOV 40
#define MARGIN 1.04
#define COARSE_SIDE 12

enum {
	KEY_EYE = 0x1000,
	KEY_TARGET,
	KEY_UP,
	KEY_FOV,
	KEY_SIZE,
	KEY_LIGHT
};

static void parse_point(const struct argp_state *state, const char *name, const char *text,
			struct optional_point *point)
{
	double p[3] = { 0 };

	if (!parse_numbers(text, p, 3) || !(vec_length(vec_load_double(p)) <= RTA_MAX_COORDINATE))
		argp_error(state, "--%s takes three finite numbers, X,Y,Z, not '%s'", name, text);
	*point = (struct optional_point){ vec((float)p[0], (float)p[1], (float)p[2]), true,
					  vec_load_double(p) };
}

static bool parse_size(const char *text, struct view_options *options)
{
	text = parse_count(text, MAX_PICTURE_SIDE, &options->width);
	if (!text || (*text != 'x' && *text != 'X'))
		return false;
	text = parse_count(text + 1, MAX_PICTURE_SIDE, &options->height);
	return text && !*text;
}

static bool parse_fov(const char *text, float *fov)
{
	double degrees;

	if (!parse_numbers(text, &degrees, 1))
		return false;
	*fov = (float)degrees;
	return *fov > 0 && *fov < 180;
}

static bool parallel(struct vec a, struct vec b)
{
	return vec_length(vec_cross(vec_unit(a), vec_unit(b))) < 1e-6;
}

static void check_options(const struct argp_state *state, const struct view_options *options)
{
	struct vec sight = vec_sub(options->target.exact, options->eye.exact);
	bool aimed = options->eye.given && options->target.given;

	if (aimed && !vec_length(sight))
		argp_error(state, "--eye and --target are the same point");
	if (options->up.given && !vec_length(options->up.value))
		argp_error(state, "--up must not be zero");
	if (aimed && options->up.given && parallel(sight, options->up.value))
		argp_error(state, "--up lies along the line from --eye to --target");
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct view_options *options = state->input;

	switch (key) {
	case KEY_EYE:
		parse_point(state, "eye", text, &options->eye);
		return 0;
	case KEY_TARGET:
		parse_point(state, "target", text, &options->target);
		return 0;
	case KEY_UP:
		parse_point(state, "up", text, &options->up);
		return 0;
	case KEY_LIGHT:
		parse_point(state, "light", text, &options->light);
		return 0;
	case KEY_FOV:
		if (!parse_fov(text, &options->fov))
			argp_error(state, "--fov takes degrees between 0 and 180, not '%s'", text);
		return 0;
	case KEY_SIZE:
		if (!parse_size(text, options))
			argp_error(state, "--size takes WIDTHxHEIGHT, each from 1 to %d, not '%s'",
				   MAX_PICTURE_SIDE, text);
		return 0;
	case ARGP_KEY_END:
		check_options(state, options);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp view_argp = {
	.options =
		(const struct argp_option[]){
			{ "eye", KEY_EYE, "X,Y,Z", 0, "Where the camera is (framing the scene)",
			  0 },
			{ "target", KEY_TARGET, "X,Y,Z", 0, "What it looks at (the scene's centre)",
			  0 },
			{ "up", KEY_UP, "X,Y,Z", 0, "Which way is up (0,1,0)", 0 },
			{ "fov", KEY_FOV, "DEGREES", 0, "Vertical field of view (40)", 0 },
			{ "size", KEY_SIZE, "WxH", 0, "Pixels (512x512)", 0 },
			{ "light", KEY_LIGHT, "X,Y,Z", 0, "Where the light is (above the camera)",
			  0 },
			{ 0 },
		},
	.parser = parse_option,
};

static struct vec not_parallel_to(struct vec direction, struct vec wish)
{
	if (!parallel(direction, wish))
		return wish;
	return parallel(direction, vec(0, 0, 1)) ? vec(0, 1, 0) : vec(0, 0, -1);
}

static void aim(struct view *view, struct vec sight, struct vec up)
{
	view->forward = vec_unit(sight);
	view->right = vec_unit(vec_cross(view->forward, not_parallel_to(sight, up)));
	view->up = vec_cross(view->right, view->forward);
}

/* From in front, a little to the right and above. */
static struct vec default_sight(struct vec up)
{
	struct vec right = vec_unit(vec_cross(not_parallel_to(up, vec(0, 0, -1)), up));

	if (up.z > 0 && parallel(up, vec(0, 0, 1)))
		right = vec(1, 0, 0);
	return vec_step(vec_step(vec_cross(up, right), right, -0.35), up, -0.3);
}

/* How far behind @target the eye must be to see all of @bounds. */
static double framing_distance(const struct view *view, struct vec target,
			       const struct bounds *bounds)
{
	double distance = 0;

	for (unsigned int i = 0; i < 8; i++) {
		struct vec corner = vec_sub(bounds_corner(bounds, i), target);
		double across = fabs(vec_dot(corner, view->right)) / view->width;
		double along = fabs(vec_dot(corner, view->up)) / view->height;
		double needed = 2 * MARGIN * MAX(across, along) / view->pixel -
				vec_dot(corner, view->forward);

		distance = MAX(distance, needed);
	}
	return distance > 0 ? distance : 1;
}

static void frame(struct view *view, const struct view_options *options,
		  const struct bounds *bounds)
{
	struct vec half_fov = vec_on_circle((options->fov ? options->fov : DEFAULT_FOV) / 720.0);
	struct vec up = options->up.given ? vec_unit(options->up.value) : vec(0, 1, 0);
	struct vec target = options->target.given ? options->target.value :
						    vec_mix(bounds->low, bounds->high, 0.5);
	struct vec sight = vec_sub(target, options->eye.value);

	view->width = options->width ? options->width : DEFAULT_SIDE;
	view->height = options->height ? options->height : DEFAULT_SIDE;
	view->pixel = 2 * half_fov.y / half_fov.x / view->height;
	aim(view, options->eye.given && vec_length(sight) ? sight : default_sight(up), up);
	view->distance = framing_distance(view, target, bounds);
	view->eye = options->eye.given ? options->eye.value :
					 vec_step(target, view->forward, -view->distance);
}

struct rta_camera view_camera(const struct view *view, double dx, double dy)
{
	struct vec right = vec_scale(view->right, view->pixel);
	struct vec down = vec_scale(view->up, -view->pixel);
	struct rta_camera camera = { .tmax = INFINITY, .width = view->width };

	vec_store(camera.eye, view->eye);
	vec_store(camera.right, right);
	vec_store(camera.down, down);
	vec_store(camera.corner,
		  vec_step(vec_step(view->forward, right, dx + 0.5 - view->width / 2.0), down,
			   dy + 0.5 - view->height / 2.0));
	return camera;
}

static int compare_depths(const void *a, const void *b)
{
	const struct rta_compact_hit *first = a, *second = b;

	return (first->t > second->t) - (first->t < second->t);
}

/* Takes the median depth of a coarse picture, if that shows anything. */
static int measure_distance(struct view *view, const struct rta_scene *scene,
			    struct rta_error *error)
{
	struct rta_compact_hit hits[COARSE_SIDE * COARSE_SIDE];
	struct view coarse = *view;
	struct rta_camera camera;
	const struct rta_trace_desc desc = { .scene = scene->address,
					     .count = ARRAY_SIZE(hits),
					     .ray_format = RTA_RAYS_CAMERA,
					     .hit_format = RTA_HITS_COMPACT,
					     .camera = &camera };
	size_t misses = 0;
	int ret;

	coarse.width = coarse.height = COARSE_SIDE;
	coarse.pixel *= (double)MIN(view->width, view->height) / COARSE_SIDE;
	camera = view_camera(&coarse, 0, 0);
	ret = rta_trace(scene->device, &desc, NULL, hits, error);
	if (ret)
		return ret;
	qsort(hits, ARRAY_SIZE(hits), sizeof(hits[0]), compare_depths);
	while (misses < ARRAY_SIZE(hits) && !hits[misses].t)
		misses++;
	if (misses < ARRAY_SIZE(hits))
		view->distance = hits[(misses + ARRAY_SIZE(hits)) / 2].t;
	return 0;
}

/* Above the camera and to its left, but short of any wall, so that a room is lit from within. */
static int place_light(struct view *view, const struct rta_scene *scene, struct rta_error *error)
{
	struct vec way =
		vec_step(vec_step(vec_scale(view->forward, 0.6), view->right, -0.7), view->up, 0.7);
	struct rta_ray ray = { .tmax = 1 };
	struct rta_hit hit;
	int ret;

	way = vec_scale(way, view->distance);
	vec_store(ray.origin, view->eye);
	vec_store(ray.direction, way);
	ret = rta_trace_ray(scene->device, scene->address, &ray, NULL, &hit, error);
	if (!ret)
		view->light =
			vec_step(view->eye, way, hit.status == RTA_HIT_TRIANGLE ? 0.6 * hit.t : 1);
	return ret;
}

static struct view_options relative_to(struct vec origin, struct view_options options)
{
	if (!vec_is_zero(origin)) {
		options.eye.value = vec_sub(options.eye.exact, origin);
		options.target.value = vec_sub(options.target.exact, origin);
		options.light.value = vec_sub(options.light.exact, origin);
	}
	return options;
}

int view_set_up(struct view *view, const struct view_options *options,
		const struct rta_scene *scene, struct rta_error *error)
{
	const struct view_options local = relative_to(model_origin(scene->model), *options);
	struct bounds bounds;
	int ret;

	ret = model_bounds(scene->model, &bounds, error);
	if (ret)
		return ret;
	frame(view, &local, &bounds);
	if (!(vec_length(view->eye) <= RTA_MAX_COORDINATE))
		return failure(error, -ERANGE, "the scene is too large to frame; give --eye");
	view->light = local.light.value;
	ret = measure_distance(view, scene, error);
	return ret || options->light.given ? ret : place_light(view, scene, error);
}
