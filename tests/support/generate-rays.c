// SPDX-License-Identifier: MIT
/* Seeded rays that aim at vertices, edges and box faces, and end within an ulp of a hit. */
#include <float.h>
#include <string.h>

#include "base/util.h"
#include "generate.h"
#include "support.h"

struct aimer {
	const struct ref_scene *scene;
	enum scene_level level;
	struct random *random;
	struct rta_hit *hits;
};

/* A place in the world, on one primitive. */
struct target {
	double point[3];
	double corner[3]; /* of the same primitive */
	double size;	  /* of its instance or of the primitive */
};

static bool sometimes(const struct aimer *aimer, enum scene_level level, uint32_t n)
{
	return aimer->level >= level && one_in(aimer->random, n);
}

/* Targets */

static void pick_on_triangle(struct random *random, const float points[3][3], double p[3])
{
	static const double places[][2] = { { 0, 0 }, { 0.5, 0 }, { 0.25, 0.25 } };
	double u = random_unit(random), v = one_in(random, 3) ? 0 : (1 - u) * random_unit(random);
	uint32_t a = random_below(random, 3), b = (a + 1) % 3, c = (a + 2) % 3;

	if (one_in(random, 2)) {
		const double *place = RANDOM_ITEM(random, places);

		u = place[0];
		v = place[1];
	}
	for (int k = 0; k < 3; k++)
		p[k] = (1 - u - v) * points[a][k] + u * points[b][k] + v * points[c][k];
}

/* Some choices lie just on the padded box, where the canonical test changes its mind. */
static void pick_on_box(struct random *random, const float low[3], const float high[3], double p[3])
{
	for (int k = 0; k < 3; k++) {
		double along = one_in(random, 2) ? random_unit(random) : random_below(random, 2);

		if (one_in(random, 4))
			along += 0x1p-17 * random_signed(random);
		p[k] = (1 - along) * low[k] + along * high[k];
	}
}

static void to_world(const struct ref_instance *instance, const double p[3], double world[3])
{
	for (int r = 0; r < 3; r++) {
		const float *row = instance->desc.transform[r];

		world[r] = row[0] * p[0] + row[1] * p[1] + row[2] * p[2] + row[3];
	}
}

static struct target pick_target(const struct aimer *aimer)
{
	struct random *random = aimer->random;
	struct target target = { .size = 1 };
	const struct ref_instance *instance = NULL;
	const struct ref_primitive *primitive;
	double p[3], corner[3];
	bool close_up;

	for (int tries = 0; tries < 8 && aimer->scene->count && !(instance && instance->blas);
	     tries++)
		instance = &aimer->scene->instances[random_below(random, aimer->scene->count)];
	if (!instance || !instance->blas)
		return target;

	primitive = &instance->blas->primitives[random_below(random, instance->blas->count)];
	if (instance->blas->aabbs)
		pick_on_box(random, primitive->points[0], primitive->points[1], p);
	else
		pick_on_triangle(random, primitive->points, p);
	for (int k = 0; k < 3; k++)
		corner[k] = primitive->points[1][k];
	to_world(instance, p, target.point);
	to_world(instance, corner, target.corner);
	if (one_in(random, 10))
		pick_on_box(random, instance->low, instance->high, target.point);

	close_up = one_in(random, 3);
	target.size = 0;
	for (int k = 0; k < 3; k++)
		target.size =
			fmax(target.size, close_up ? fabs(target.point[k] - target.corner[k]) :
						     instance->high[k] - instance->low[k]);
	if (target.size == 0)
		target.size = fmaxf(instance->high[0] - instance->low[0], FLT_MIN);
	return target;
}

/* Lines */

static void pick_origin(const struct aimer *aimer, const struct target *target, float origin[3])
{
	struct random *random = aimer->random;
	struct target other = pick_target(aimer);
	uint32_t kind = random_below(random, 10), axis = random_below(random, 3);
	double distance = 2 * target->size;

	if (sometimes(aimer, LEVEL_MESH, 5))
		distance = ldexp(distance, random_between(random, -20, 20));
	for (uint32_t k = 0; k < 3; k++) {
		double away = distance * random_signed(random), p = target->point[k];

		if (kind == 0) /* along an axis */
			away = k == axis ? copysign(distance, away) : 0;
		else if (kind == 1) /* in the plane of two axes */
			away *= k != axis;
		else if (kind == 2) /* with no largest component */
			away = copysign(distance, away);
		else if (kind == 3) /* almost along an axis */
			away = k == axis ? away : ldexp(away, -random_between(random, 16, 30));
		else if (kind == 4) /* from a surface */
			away = other.point[k] - p;
		else if (kind == 5) /* in the primitive's own plane */
			away = 2 * (target->corner[k] - p);
		origin[k] = (float)fmax(fmin(p + away, 0x1p125), -0x1p125);
	}
}

static void aim(const struct aimer *aimer, const struct target *target, struct rta_ray *ray)
{
	static const float zeros[] = { 0, -0.0f, -0.0f, 0x1p-126f, -0x1p-126f, -0x1p-140f };
	struct random *random = aimer->random;
	int exponent = 0;

	pick_origin(aimer, target, ray->origin);
	if (one_in(random, 4))
		exponent = -ilogb(target->size);
	if (sometimes(aimer, LEVEL_EXTREMES, 6))
		exponent = random_between(random, -126, 126) - ilogb(target->size);
	for (int k = 0; k < 3; k++) {
		ray->direction[k] = (float)ldexp(target->point[k] - ray->origin[k], exponent);
		if (ray->direction[k] == 0)
			ray->direction[k] = RANDOM_ITEM(random, zeros);
		if (ray->origin[k] == 0)
			ray->origin[k] = RANDOM_ITEM(random, zeros);
	}
	ray->tmin = one_in(random, 16) ? RANDOM_ITEM(random, zeros) : 0;
	ray->tmax = one_in(random, 8) ? FLT_MAX : INFINITY;
}

/* Options, intervals and cursors */

static struct rta_ray_options pick_options(const struct aimer *aimer)
{
	static const uint32_t opacity[] = { RTA_RAY_FORCE_OPAQUE, RTA_RAY_FORCE_NON_OPAQUE,
					    RTA_RAY_CULL_OPAQUE, RTA_RAY_CULL_NON_OPAQUE };
	static const uint32_t culls[] = {
		RTA_RAY_CULL_BACK_FACING_TRIANGLES, RTA_RAY_CULL_FRONT_FACING_TRIANGLES,
		RTA_RAY_SKIP_TRIANGLES, RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES,
		RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES | RTA_RAY_CULL_BACK_FACING_TRIANGLES
	};
	struct random *random = aimer->random;
	struct rta_ray_options options = { .mask = 0xff };

	if (aimer->level < LEVEL_FLAGS)
		return options;
	options.contribution = random_bits(random);
	options.multiplier = random_bits(random);
	options.miss_index = random_bits(random);
	options.flags = random_below(random, 4) * RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH;
	if (one_in(random, 3))
		options.flags |= RANDOM_ITEM(random, opacity);
	if (one_in(random, 3))
		options.flags |= RANDOM_ITEM(random, culls);
	if (one_in(random, 4))
		options.mask = random_bits(random);
	if (one_in(random, 60))
		options.flags ^= 1u << random_below(random, one_in(random, 2) ? 11 : 32);
	return options;
}

static float nudge(struct random *random, float t)
{
	int step = random_between(random, -1, 1);

	return step ? nextafterf(t, step * INFINITY) : t;
}

/* Moves the ends of a ray, and its cursor, onto hits that it has. */
static void fit_to_hits(const struct aimer *aimer, struct rta_cursor_ray *ray, bool has_cursor)
{
	struct random *random = aimer->random;
	uint32_t count = ref_list_hits(aimer->scene, ray, aimer->hits);
	uint32_t first = random_below(random, count), last = random_below(random, count - first);
	const struct rta_hit *hit = &aimer->hits[first];

	if (!count)
		return;
	if (!has_cursor || one_in(random, 4)) {
		if (one_in(random, 2))
			ray->ray.tmin = nudge(random, hit->t);
		if (one_in(random, 2))
			ray->ray.tmax = nudge(random, hit[last].t);
	}
	if (!has_cursor)
		return;
	memcpy(&ray->cursor, &aimer->hits[random_below(random, count)], sizeof(ray->cursor));
	if (one_in(random, 4))
		ray->cursor.t = nudge(random, ray->cursor.t);
	if (one_in(random, 4)) {
		ray->cursor.instance += random_between(random, -1, 1);
		ray->cursor.geometry += random_between(random, -1, 1);
		ray->cursor.primitive += random_between(random, -1, 1);
	}
	if (one_in(random, 16))
		ray->cursor.status = random_below(random, 8);
}

/* Puts a value from the edge of what is allowed, or from beyond it, in one field. */
static void set_edge_value(struct random *random, struct rta_cursor_ray *ray)
{
	static const float values[] = { NAN,	  -NAN,	      INFINITY,	       -INFINITY, 0,
					-0.0f,	  -1,	      0x1p125f,	       -FLT_MAX,  FLT_MIN,
					-FLT_MIN, -0x1p-127f, 0x1.000002p125f, 0x1p-149f };
	uint32_t field = random_below(random, 10);
	float value = RANDOM_ITEM(random, values);

	if (field < 8)
		memcpy((char *)&ray->ray + field * sizeof(value), &value, sizeof(value));
	else if (field == 8)
		ray->ray.direction[0] = ray->ray.direction[1] = ray->ray.direction[2] = value;
	else
		ray->cursor.t = value;
}

/* Groups */

/* Rays that follow a leader closely enough to travel as a packet. */
struct group {
	struct rta_cursor_ray leader;
	uint32_t left;
	float origin_spread, direction_spread;
	bool share_options;
};

static float largest(const float v[3])
{
	return fmaxf(fmaxf(fabsf(v[0]), fabsf(v[1])), fabsf(v[2]));
}

static void start_group(const struct aimer *aimer, struct group *group, bool coherent)
{
	struct random *random = aimer->random;
	struct target target = pick_target(aimer);
	uint32_t kind = random_below(random, 4);
	float spread = ldexpf(1, -random_between(random, 2, one_in(random, 3) ? 26 : 8));

	*group = (struct group){ .left = 1, .leader.options = pick_options(aimer) };
	aim(aimer, &target, &group->leader.ray);
	if (!coherent)
		return;
	group->left = one_in(random, 4) ? random_between(random, 1, 100) : 64;
	group->origin_spread = kind < 2 ? 0 : spread * (float)target.size;
	group->direction_spread = kind == 3 ? 0 : spread * largest(group->leader.ray.direction);
	group->share_options = !one_in(random, 4);
}

static struct rta_cursor_ray next_in_group(const struct aimer *aimer, struct group *group)
{
	struct rta_cursor_ray ray = group->leader;

	group->left--;
	for (int k = 0; k < 3; k++) {
		if (group->origin_spread > 0)
			ray.ray.origin[k] += group->origin_spread * random_signed(aimer->random);
		if (group->direction_spread > 0)
			ray.ray.direction[k] +=
				group->direction_spread * random_signed(aimer->random);
	}
	if (!group->share_options)
		ray.options = pick_options(aimer);
	return ray;
}

/* Traces */

static void make_rays(const struct aimer *aimer, struct generated_trace *trace)
{
	const uint32_t format = trace->desc.ray_format;
	const size_t size = sizeof(struct rta_ray) + format * RTA_GRANULE;
	const bool coherent = one_in(aimer->random, 3), has_cursor = format == RTA_RAYS_CURSOR;
	struct group group = { 0 };

	trace->rays_size = trace->desc.count * size;
	trace->rays = must_calloc(trace->rays_size, 1);
	for (uint32_t i = 0; i < trace->desc.count; i++) {
		struct rta_cursor_ray ray;

		if (!group.left)
			start_group(aimer, &group, coherent);
		ray = next_in_group(aimer, &group);
		if (format == RTA_RAYS_PLAIN)
			ray.options = trace->options;
		if (has_cursor ? !one_in(aimer->random, 5) : one_in(aimer->random, 4))
			fit_to_hits(aimer, &ray, has_cursor);
		if (sometimes(aimer, LEVEL_FLAGS, coherent ? 200 : 25))
			set_edge_value(aimer->random, &ray);
		memcpy((char *)trace->rays + i * size, &ray, size);
	}
}

/* The ray whose origin and interval a fan or a camera shares among many. */
static struct rta_ray pick_leader(const struct aimer *aimer)
{
	struct group group;

	start_group(aimer, &group, false);
	if (one_in(aimer->random, 4))
		fit_to_hits(aimer, &group.leader, false);
	if (sometimes(aimer, LEVEL_FLAGS, 25))
		set_edge_value(aimer->random, &group.leader);
	return group.leader.ray;
}

/* The first ray keeps the leader's direction, and each of the others aims at a new target. */
static void make_fan(const struct aimer *aimer, struct rta_ray_fan *fan)
{
	struct random *random = aimer->random;
	const struct rta_ray leader = pick_leader(aimer);

	*fan = (struct rta_ray_fan){ .tmin = leader.tmin, .tmax = leader.tmax };
	for (int k = 0; k < 3; k++) {
		fan->origin[k] = leader.origin[k];
		fan->unused[k] = random_bits(random);
	}
	for (int i = 0; i < RTA_FAN_RAYS; i++) {
		struct rta_cursor_ray ray = { .ray = leader };
		const struct target target = pick_target(aimer);

		for (int k = 0; i && k < 3; k++)
			ray.ray.direction[k] = (float)(target.point[k] - leader.origin[k]);
		if (sometimes(aimer, LEVEL_FLAGS, 25))
			set_edge_value(random, &ray);
		memcpy(fan->directions[i], ray.ray.direction, sizeof(ray.ray.direction));
	}
}

/* The last fan ends where the ABI lets it, so that ASan catches a read beyond it. */
static void make_fans(const struct aimer *aimer, struct generated_trace *trace)
{
	const size_t missing = -trace->desc.count % RTA_FAN_RAYS;
	struct rta_ray_fan fan;

	trace->rays_size = DIV_ROUND_UP(trace->desc.count, RTA_FAN_RAYS) * sizeof(fan) -
			   ROUND_DOWN(missing * sizeof(*fan.directions), RTA_GRANULE);
	trace->rays = must_calloc(trace->rays_size, 1);
	for (size_t at = 0; at < trace->rays_size; at += sizeof(fan)) {
		make_fan(aimer, &fan);
		memcpy((char *)trace->rays + at, &fan, MIN(sizeof(fan), trace->rays_size - at));
	}
}

static void make_camera(const struct aimer *aimer, struct rta_camera *camera, uint32_t count)
{
	struct random *random = aimer->random;
	const struct rta_ray ray = pick_leader(aimer);
	uint32_t middle_x, middle_y;
	float step;

	*camera = (struct rta_camera){ .tmin = ray.tmin, .tmax = ray.tmax };
	camera->width = one_in(random, 2) ? 16u << random_below(random, 3) :
					    1 + random_below(random, 2 + count / 4);
	if (one_in(random, 4))
		camera->first_row = random_below(random, RTA_MAX_CAMERA_SIDE - count);
	middle_x = camera->width / 2;
	middle_y = camera->first_row + count / camera->width / 2;
	step = ldexpf(largest(ray.direction), -random_between(random, 3, 10));
	for (int k = 0; k < 3; k++) {
		camera->eye[k] = ray.origin[k];
		camera->right[k] = one_in(random, 3) ? 0 : step * random_signed(random);
		camera->down[k] = one_in(random, 3) ? 0 : step * random_signed(random);
		camera->corner[k] =
			ray.direction[k] - middle_x * camera->right[k] - middle_y * camera->down[k];
	}
}

void generate_trace(struct generated_trace *trace, const struct ref_scene *scene,
		    enum scene_level level, unsigned int kind, uint32_t count,
		    struct random *random)
{
	/* New kinds go last, because the committed hashes depend on the order. */
	static const struct {
		uint32_t rays, hits;
	} formats[TRACE_KINDS] = {
		{ RTA_RAYS_PLAIN, RTA_HITS_FULL },
		{ RTA_RAYS_PLAIN, RTA_HITS_COMPACT },
		{ RTA_RAYS_PLAIN, RTA_HITS_OCCLUSION },
		{ RTA_RAYS_PLAIN, RTA_HITS_CANDIDATES },
		{ RTA_RAYS_PLAIN, RTA_HITS_ALL_CANDIDATES },
		{ RTA_RAYS_LONG, RTA_HITS_FULL },
		{ RTA_RAYS_LONG, RTA_HITS_COMPACT },
		{ RTA_RAYS_LONG, RTA_HITS_OCCLUSION },
		{ RTA_RAYS_LONG, RTA_HITS_CANDIDATES },
		{ RTA_RAYS_LONG, RTA_HITS_ALL_CANDIDATES },
		{ RTA_RAYS_CAMERA, RTA_HITS_FULL },
		{ RTA_RAYS_CAMERA, RTA_HITS_COMPACT },
		{ RTA_RAYS_CAMERA, RTA_HITS_OCCLUSION },
		{ RTA_RAYS_CAMERA, RTA_HITS_CANDIDATES },
		{ RTA_RAYS_CAMERA, RTA_HITS_ALL_CANDIDATES },
		{ RTA_RAYS_CURSOR, RTA_HITS_CANDIDATES },
		{ RTA_RAYS_CURSOR, RTA_HITS_ALL_CANDIDATES },
		{ RTA_RAYS_LONG, RTA_HITS_SHORT },
		{ RTA_RAYS_CAMERA, RTA_HITS_SHORT },
		{ RTA_RAYS_FANS, RTA_HITS_SHORT },
		{ RTA_RAYS_FANS, RTA_HITS_FULL },
	};
	static const uint32_t candidates[] = { 1, 1, 2, 3, 4, 5, 8, 9, 17, 40 };
	struct aimer aimer = { scene, level, random, ref_alloc_hits(scene) };
	struct rta_trace_desc *desc = &trace->desc;

	*trace = (struct generated_trace){ .options = pick_options(&aimer) };
	desc->options = &trace->options;
	desc->count = DIV_ROUND_UP(count, 2) + random_below(random, count);
	desc->ray_format = formats[kind].rays;
	desc->hit_format = formats[kind].hits;
	if (desc->hit_format == RTA_HITS_CANDIDATES || desc->hit_format == RTA_HITS_ALL_CANDIDATES)
		desc->candidates = RANDOM_ITEM(random, candidates);
	if (desc->ray_format == RTA_RAYS_CAMERA) {
		desc->count = MIN(desc->count, RTA_MAX_CAMERA_SIDE);
		desc->camera = &trace->camera;
		make_camera(&aimer, &trace->camera, desc->count);
	} else if (desc->ray_format == RTA_RAYS_FANS) {
		make_fans(&aimer, trace);
	} else {
		make_rays(&aimer, trace);
	}
	free(aimer.hits);
}
