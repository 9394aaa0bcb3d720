// SPDX-License-Identifier: MIT
/* What a device must return: every ray against every primitive, as docs/arithmetic.md says. */
#include "reference.h"

#include <string.h>

#include "support.h"

static float least(float a, float b)
{
	return a < b ? a : b;
}

static float greatest(float a, float b)
{
	return a > b ? a : b;
}

static int compare(double a, double b)
{
	return (a > b) - (a < b);
}

/* Rays */

bool ref_set_up_line(struct ref_line *line, const float origin[3], const float direction[3])
{
	int kz = 0;

	for (int k = 0; k < 3; k++) {
		line->o[k] = ref_flush(origin[k]);
		line->d[k] = ref_flush(direction[k]);
		if (!(fabsf(line->o[k]) <= 0x1p125f) || !isfinite(line->d[k]))
			return false;
		if (fabsf(line->d[k]) > fabsf(line->d[kz]))
			kz = k;
	}
	if (line->d[kz] == 0)
		return false;

	line->kz = kz;
	line->kx = (kz + 1) % 3;
	line->ky = (kz + 2) % 3;
	for (int k = 0; k < 3; k++) {
		line->S[k] = ref_div(line->d[k], line->d[kz]);
		line->R[k] = ref_div(1, greatest(fabsf(line->S[k]), 0x1p-24f));
	}
	return true;
}

static bool set_up_ray(struct ref_line *line, const struct rta_ray *ray, uint32_t flags)
{
	static const uint32_t exclusive[] = {
		RTA_RAY_FORCE_OPAQUE | RTA_RAY_FORCE_NON_OPAQUE | RTA_RAY_CULL_OPAQUE |
			RTA_RAY_CULL_NON_OPAQUE,
		RTA_RAY_CULL_BACK_FACING_TRIANGLES | RTA_RAY_CULL_FRONT_FACING_TRIANGLES |
			RTA_RAY_SKIP_TRIANGLES,
		RTA_RAY_SKIP_TRIANGLES | RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES,
	};
	float tmin = ref_flush(ray->tmin), tmax = ref_flush(ray->tmax);

	for (int i = 0; i < 3; i++)
		if (__builtin_popcount(flags & exclusive[i]) > 1)
			return false;
	return flags <= RTA_RAY_ALL_FLAGS && tmin >= 0 && tmin <= tmax &&
	       ref_set_up_line(line, ray->origin, ray->direction);
}

static struct rta_ray camera_ray(const struct rta_camera *camera, uint32_t index)
{
	uint32_t x = index % camera->width, y = camera->first_row + index / camera->width;
	struct rta_ray ray = { .tmin = camera->tmin, .tmax = camera->tmax };

	for (int k = 0; k < 3; k++) {
		float across = ref_mul((float)x, ref_flush(camera->right[k]));
		float down = ref_mul((float)y, ref_flush(camera->down[k]));

		ray.origin[k] = camera->eye[k];
		ray.direction[k] = ref_add(ref_add(ref_flush(camera->corner[k]), across), down);
	}
	return ray;
}

static struct rta_ray fan_ray(const struct rta_ray_fan *fans, uint32_t index)
{
	const struct rta_ray_fan *fan = &fans[index / RTA_FAN_RAYS];
	struct rta_ray ray = { .tmin = fan->tmin, .tmax = fan->tmax };

	memcpy(ray.origin, fan->origin, sizeof(ray.origin));
	memcpy(ray.direction, fan->directions[index % RTA_FAN_RAYS], sizeof(ray.direction));
	return ray;
}

struct rta_cursor_ray ref_get_ray(const struct rta_trace_desc *desc, const void *rays,
				  uint32_t index)
{
	/* Each of the three records begins like the next. */
	static const size_t sizes[] = { sizeof(struct rta_ray), sizeof(struct rta_long_ray),
					sizeof(struct rta_cursor_ray) };
	struct rta_cursor_ray ray = { .options.mask = 0xff };

	if (desc->options)
		ray.options = *desc->options;
	if (desc->ray_format == RTA_RAYS_CAMERA)
		ray.ray = camera_ray(desc->camera, index);
	else if (desc->ray_format == RTA_RAYS_FANS)
		ray.ray = fan_ray(rays, index);
	else
		memcpy(&ray, (const char *)rays + index * sizes[desc->ray_format],
		       sizes[desc->ray_format]);
	return ray;
}

/* Triangles */

bool ref_cross_triangle(const struct ref_line *line, const float vertices[3][3],
			struct ref_crossing *crossing)
{
	const int kx = line->kx, ky = line->ky, kz = line->kz;
	float x[3], y[3], z[3], w[3], sum, u, v, depth;
	double E[3], largest = 0;
	int side[3];

	for (int i = 0; i < 3; i++) {
		z[i] = ref_sub(vertices[i][kz], line->o[kz]);
		x[i] = ref_sub(ref_sub(vertices[i][kx], line->o[kx]), ref_mul(line->S[kx], z[i]));
		y[i] = ref_sub(ref_sub(vertices[i][ky], line->o[ky]), ref_mul(line->S[ky], z[i]));
	}
	for (int i = 0; i < 3; i++) {
		int j = (i + 1) % 3, k = (i + 2) % 3;

		E[i] = (double)x[j] * y[k] - (double)y[j] * x[k];
		side[i] = compare(E[i], 0);
		if (!side[i])
			side[i] = compare(y[j], y[k]);
		if (!side[i])
			side[i] = compare(x[k], x[j]);
	}
	if (!side[0] || side[0] != side[1] || side[0] != side[2])
		return false;

	for (int i = 0; i < 3; i++)
		largest = fmax(largest, fabs(E[i]));
	for (int i = 0; i < 3; i++)
		w[i] = ref_flush_product((float)scalbn(fabs(E[i]), -ilogb(largest)));
	sum = ref_add(ref_add(w[0], w[1]), w[2]);
	u = ref_div(w[1], sum);
	v = ref_div(w[2], sum);
	depth = ref_add(z[0],
			ref_add(ref_mul(u, ref_sub(z[1], z[0])), ref_mul(v, ref_sub(z[2], z[0]))));
	*crossing = (struct ref_crossing){ ref_div(depth, line->d[kz]), u, v,
					   (side[0] > 0) != (line->d[kz] > 0) };
	return true;
}

/* Boxes */

bool ref_span_box(const struct ref_line *line, const float low[3], const float high[3],
		  struct ref_span *span)
{
	float l[3], h[3], reach = -INFINITY, in = -INFINITY, out = INFINITY, pad;

	for (int k = 0; k < 3; k++) {
		l[k] = ref_sub(low[k], line->o[k]);
		h[k] = ref_sub(high[k], line->o[k]);
		reach = greatest(reach, greatest(-l[k], h[k]));
	}
	pad = greatest(ref_mul(0x1p-20f, reach), 0x1p-123f);
	for (int k = 0; k < 3; k++) {
		float near = line->d[k] < 0 ? -h[k] : l[k], far = line->d[k] < 0 ? -l[k] : h[k];

		in = greatest(in, ref_mul(ref_sub(near, pad), line->R[k]));
		out = least(out, ref_mul(ref_add(far, pad), line->R[k]));
	}
	span->in = ref_div(in, fabsf(line->d[line->kz]));
	span->out = ref_div(out, fabsf(line->d[line->kz]));
	return in <= out && span->in < INFINITY;
}

/* Instances */

bool ref_enter_instance(const struct ref_line *world, const struct ref_instance *instance,
			struct ref_entry *entry)
{
	float moved[3], o[3], d[3];

	if (!ref_span_box(world, instance->low, instance->high, &entry->box_span))
		return false;
	entry->start = instance->advance ? greatest(entry->box_span.in, 0) : 0;
	for (int k = 0; k < 3; k++)
		moved[k] = ref_add(ref_sub(world->o[k], instance->translation[k]),
				   ref_mul(entry->start, world->d[k]));
	for (int k = 0; k < 3; k++) {
		o[k] = ref_dot(instance->inverse[k], moved);
		d[k] = ref_dot(instance->inverse[k], world->d);
	}
	return ref_set_up_line(&entry->line, o, d);
}

/* The world's t for one that was found inside an instance. */
static float clamp_to_instance(const struct ref_entry *entry, float t)
{
	return least(greatest(ref_add(entry->start, t), entry->box_span.in), entry->box_span.out);
}

/* Candidates */

static bool is_opaque(uint32_t ray_flags, uint32_t instance_flags, bool geometry_is_opaque)
{
	if (ray_flags & (RTA_RAY_FORCE_OPAQUE | RTA_RAY_FORCE_NON_OPAQUE))
		return ray_flags & RTA_RAY_FORCE_OPAQUE;
	if (instance_flags & (RTA_INSTANCE_FORCE_OPAQUE | RTA_INSTANCE_FORCE_NON_OPAQUE))
		return instance_flags & RTA_INSTANCE_FORCE_OPAQUE;
	return geometry_is_opaque;
}

static bool hit_triangle(const struct rta_cursor_ray *ray, const struct ref_entry *entry,
			 const struct ref_primitive *triangle, uint32_t instance_flags,
			 struct rta_hit *hit)
{
	uint32_t flags = ray->options.flags;
	struct ref_crossing crossing;
	bool front;

	if (flags & RTA_RAY_SKIP_TRIANGLES ||
	    !ref_cross_triangle(&entry->line, triangle->points, &crossing))
		return false;
	front = crossing.front != !!(instance_flags & RTA_INSTANCE_TRIANGLE_FRONT_COUNTERCLOCKWISE);
	if (!(instance_flags & RTA_INSTANCE_TRIANGLE_CULL_DISABLE) &&
	    flags & (front ? RTA_RAY_CULL_FRONT_FACING_TRIANGLES :
			     RTA_RAY_CULL_BACK_FACING_TRIANGLES))
		return false;
	hit->t = clamp_to_instance(entry, crossing.t);
	hit->u = crossing.u;
	hit->v = crossing.v;
	hit->kind = front ? RTA_KIND_FRONT_FACE : RTA_KIND_BACK_FACE;
	return ref_flush(ray->ray.tmin) < hit->t && hit->t < ref_flush(ray->ray.tmax);
}

static bool hit_aabb(const struct rta_cursor_ray *ray, const struct ref_entry *entry,
		     const struct ref_primitive *aabb, struct rta_hit *hit)
{
	struct ref_span span;

	if (ray->options.flags & RTA_RAY_SKIP_PROCEDURAL_PRIMITIVES ||
	    !ref_span_box(&entry->line, aabb->points[0], aabb->points[1], &span))
		return false;
	hit->t = greatest(clamp_to_instance(entry, span.in), ref_flush(ray->ray.tmin));
	return hit->t <= least(clamp_to_instance(entry, span.out), ref_flush(ray->ray.tmax));
}

/* Fills in all of @hit but its instance. */
static bool hit_primitive(const struct rta_cursor_ray *ray, const struct ref_entry *entry,
			  const struct ref_instance *instance,
			  const struct ref_primitive *primitive, struct rta_hit *hit)
{
	const struct rta_ray_options *options = &ray->options;
	bool opaque = is_opaque(options->flags, instance->desc.flags, primitive->opaque);

	if (!primitive->enabled ||
	    options->flags & (opaque ? RTA_RAY_CULL_OPAQUE : RTA_RAY_CULL_NON_OPAQUE))
		return false;
	*hit = (struct rta_hit){
		.primitive = primitive->index,
		.geometry = primitive->geometry,
		.instance_id = instance->desc.id,
		.hit_group = (options->contribution & 15) +
			     (options->multiplier & 15) * primitive->geometry +
			     instance->desc.contribution,
	};
	if (instance->blas->aabbs) {
		hit->status = opaque ? RTA_CANDIDATE_OPAQUE_AABB : RTA_CANDIDATE_AABB;
		return hit_aabb(ray, entry, primitive, hit);
	}
	hit->status = opaque ? RTA_HIT_TRIANGLE : RTA_CANDIDATE_TRIANGLE;
	return hit_triangle(ray, entry, primitive, instance->desc.flags, hit);
}

/* Reads only the compact half of each hit. */
static int compare_keys(const void *first, const void *second)
{
	struct rta_compact_hit a, b;

	memcpy(&a, first, sizeof(a));
	memcpy(&b, second, sizeof(b));
	if (ref_flush(a.t) != ref_flush(b.t))
		return compare(a.t, b.t);
	if (a.instance != b.instance)
		return compare(a.instance, b.instance);
	if (a.geometry != b.geometry)
		return compare(a.geometry, b.geometry);
	return compare(a.primitive, b.primitive);
}

struct rta_hit *ref_alloc_hits(const struct ref_scene *scene)
{
	size_t most = 2;

	for (uint32_t i = 0; i < scene->count; i++)
		if (scene->instances[i].blas)
			most += scene->instances[i].blas->count;
	return must_calloc(most, sizeof(struct rta_hit));
}

size_t ref_list_hits(const struct ref_scene *scene, const struct rta_cursor_ray *ray,
		     struct rta_hit *hits)
{
	bool has_cursor = ray->cursor.status != RTA_MISS;
	struct ref_line world;
	size_t count = 0;

	if (!set_up_ray(&world, &ray->ray, ray->options.flags) ||
	    (has_cursor && !(ref_flush(ray->cursor.t) >= 0))) {
		hits[0] = (struct rta_hit){ .status = RTA_INVALID_RAY };
		return 1;
	}
	for (uint32_t i = 0; i < scene->count; i++) {
		const struct ref_instance *instance = &scene->instances[i];
		struct ref_entry entry;

		if (!instance->blas || !(instance->desc.mask & ray->options.mask) ||
		    !ref_enter_instance(&world, instance, &entry))
			continue;
		for (size_t p = 0; p < instance->blas->count; p++) {
			if (!hit_primitive(ray, &entry, instance, &instance->blas->primitives[p],
					   &hits[count]))
				continue;
			hits[count].instance = i;
			count += !has_cursor || compare_keys(&hits[count], &ray->cursor) > 0;
		}
	}
	qsort(hits, count, sizeof(*hits), compare_keys);
	return count;
}

/* Hit formats */

static struct rta_hit closest(const struct rta_hit *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct rta_hit hit = list[i];

		if (hit.status == RTA_CANDIDATE_TRIANGLE)
			hit.status = RTA_HIT_TRIANGLE;
		if (hit.status == RTA_HIT_TRIANGLE || hit.status == RTA_INVALID_RAY)
			return hit;
	}
	return (struct rta_hit){ .status = RTA_MISS };
}

static void store_candidates(const struct rta_trace_desc *desc, const struct rta_hit *list,
			     size_t count, struct rta_hit *records)
{
	memset(records, 0, desc->candidates * sizeof(*records));
	for (size_t i = 0; i < count && i < desc->candidates; i++) {
		records[i] = list[i];
		if (desc->hit_format == RTA_HITS_CANDIDATES && list[i].status == RTA_HIT_TRIANGLE)
			break;
	}
}

void ref_trace(const struct ref_scene *scene, const struct rta_trace_desc *desc, const void *rays,
	       void *hits)
{
	struct rta_hit *list = ref_alloc_hits(scene), *full = hits;
	struct rta_compact_hit *compact = hits;
	struct rta_short_hit *shorts = hits;
	uint8_t *bits = hits;

	for (uint32_t i = 0; i < desc->count; i++) {
		struct rta_cursor_ray ray = ref_get_ray(desc, rays, i);
		size_t count = ref_list_hits(scene, &ray, list);
		struct rta_hit hit = closest(list, count);

		switch (desc->hit_format) {
		case RTA_HITS_FULL:
			full[i] = hit;
			break;
		case RTA_HITS_COMPACT:
			memcpy(&compact[i], &hit, sizeof(*compact));
			break;
		case RTA_HITS_SHORT:
			if (i % 2 == 0)
				memset(&shorts[i], 0, RTA_GRANULE);
			shorts[i] = (struct rta_short_hit){ hit.t, hit.primitive,
							    hit.kind == RTA_KIND_BACK_FACE,
							    hit.status };
			break;
		case RTA_HITS_OCCLUSION:
			if (i % (8 * RTA_GRANULE) == 0)
				memset(&bits[i / 8], 0, RTA_GRANULE);
			bits[i / 8] |= (hit.status == RTA_HIT_TRIANGLE) << i % 8;
			break;
		default:
			store_candidates(desc, list, count, &full[(size_t)i * desc->candidates]);
		}
	}
	free(list);
}
