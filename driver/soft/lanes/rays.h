/* SPDX-License-Identifier: MIT */
/*
 * Rays and their set-up, one to a lane, as docs/arithmetic.md defines them.
 *
 * The kernels in this directory handle only rays that are in range: valid ones whose
 * numbers stay so far from overflow that no rule for it applies. A ray that leaves
 * the range at any step falls back: it starts again in single-ray traversal.
 */
#ifndef RTA_SOFT_LANES_RAYS_H
#define RTA_SOFT_LANES_RAYS_H

#include "base/camera.h"
#include "soft/canonical.h"
#include "soft/job.h"
#include "soft/vector/vector.h"

#define DISTANCE_LIMIT 0x1p60f
#define DIRECTION_LIMIT 0x1p40f

/* Where the fields of struct rta_ray_options lie in one word. The flags are lowest. */
enum {
	OPTIONS_MASK = 16,
	OPTIONS_CONTRIBUTION = 24,
	OPTIONS_MULTIPLIER = 28,
};

struct rays {
	union {
		struct {
			vfloat origin[3], tmin, direction[3], tmax;
		};
		vint row[ROW_WORDS];
	};
	vint options;
	uint32_t numbers[LANES]; /* in the job */
};

/* kz, as two masks. */
struct axes {
	vmask z_is_0, z_is_1;
};

struct lines {
	vfloat origin[3], direction[3];
	struct axes axes;
	vfloat shear_x, shear_y, dz; /* S[kx], S[ky] and d[kz] */
	vfloat reciprocal[3];	     /* R */
};

/* Rays as the slab test needs them. A slope turns a distance along its axis into t. */
union slab_rays {
	struct {
		vfloat origin[3], slope[3], near, far;
	};
	vint row[ROW_WORDS];
};

/* Every instruction set with packets flushes inputs and sums by itself. */
static always_inline vfloat v_already_flushed(vfloat x)
{
	return x;
}

static always_inline vfloat v_mul(vfloat a, vfloat b)
{
	return rta_flush_product_vector(a * b);
}

static always_inline vfloat v_quo(vfloat a, vfloat b)
{
	return rta_flush_product_vector(a / b);
}

static always_inline vmask has_flag(vint words, uint32_t flags)
{
	return rta_at_most_one(flags) ? vi_bit(words, __builtin_ctz(flags)) :
					vi_test(words, vi_all((int32_t)flags));
}

/* Gives xyz[kx], xyz[ky] and xyz[kz]. */
static always_inline void permute_axes(struct axes axes, const vfloat xyz[3], vfloat out[3])
{
	for_each_axis(a)
		out[a] = v_select(axes.z_is_0, xyz[(a + 1) % 3],
				  v_select(axes.z_is_1, xyz[(a + 2) % 3], xyz[a]));
}

static always_inline void set_up_reciprocals(struct lines *lines)
{
	const vfloat one = v_all(1);
	vfloat rx = one / v_max(v_abs(lines->shear_x), v_all(MIN_SLOPE));
	vfloat ry = one / v_max(v_abs(lines->shear_y), v_all(MIN_SLOPE));

	/* Exchanging the masks gives the inverse permutation. */
	permute_axes((struct axes){ lines->axes.z_is_1, lines->axes.z_is_0 },
		     (vfloat[]){ rx, ry, one }, lines->reciprocal);
}

/* Fills in @lines from their origins and directions, and returns those in range. */
static always_inline vmask set_up_lines(struct lines *lines)
{
	const vfloat *d = lines->direction, *o = lines->origin;
	vfloat size[3] = { v_abs(d[0]), v_abs(d[1]), v_abs(d[2]) };
	vfloat total = size[0] + size[1] + size[2], permuted[3];
	struct axes axes;

	axes.z_is_0 = v_at_most(v_max(size[1], size[2]), size[0]);
	axes.z_is_1 = ~axes.z_is_0 & v_at_most(size[2], size[1]);
	permute_axes(axes, d, permuted);
	lines->axes = axes;
	lines->dz = permuted[2];
	lines->shear_x = v_quo(permuted[0], lines->dz);
	lines->shear_y = v_quo(permuted[1], lines->dz);
	set_up_reciprocals(lines);

	/* These are sums because a maximum might lose a NaN. */
	return v_less(v_abs(o[0]) + v_abs(o[1]) + v_abs(o[2]), v_all(DISTANCE_LIMIT)) &
	       v_less(total, v_all(DIRECTION_LIMIT)) & v_less(v_all(1 / DIRECTION_LIMIT), total);
}

static always_inline union slab_rays make_slab_rays(const struct lines *lines, vfloat near,
						    vfloat far)
{
	vfloat scale = v_all(1) / v_abs(lines->dz);
	/* Node tests compare this as an integer, for which a subnormal would lie after t = 0. */
	union slab_rays slab_rays = { .near = rta_flush_vector(near), .far = far };

	for_each_axis(a) {
		slab_rays.origin[a] = lines->origin[a];
		slab_rays.slope[a] = lines->reciprocal[a] *
				     v_select(v_less(lines->direction[a], v_all(0)), -scale, scale);
	}
	return slab_rays;
}

static always_inline void make_camera_rays(const struct rta_camera *camera, vint numbers,
					   struct rays *rays)
{
	uint32_t row = (uint32_t)numbers[0] / camera->width;
	vint width = vi_all((int32_t)camera->width);
	vint x = numbers - (int32_t)(row * camera->width);
	vint y = vi_all((int32_t)(camera->first_row + row));

	for (vmask wraps; mask_bits(wraps = vi_less(width - 1, x));) {
		x = vi_select(wraps, x - width, x);
		y = vi_count(y, wraps);
	}
	for_each_axis(a) {
		rays->origin[a] = v_all(camera->eye[a]);
		rays->direction[a] =
			RTA_CAMERA_DIRECTION(camera, a, v_from_int(x), v_from_int(y),
					     v_already_flushed, rta_flush_product_vector);
	}
	rays->tmin = v_all(camera->tmin);
	rays->tmax = v_all(camera->tmax);
}

/* This marks invalid options: its flags conflict, so no valid ray has them. */
#define INVALID_OPTIONS RTA_RAY_ALL_FLAGS

static always_inline int32_t pack_options(const struct rta_ray_options *options)
{
	if (!rta_ray_flags_valid(options->flags))
		return INVALID_OPTIONS;
	return (int32_t)(options->flags | (options->mask & 0xff) << OPTIONS_MASK |
			 (options->contribution & 15u) << OPTIONS_CONTRIBUTION |
			 (options->multiplier & 15u) << OPTIONS_MULTIPLIER);
}

/* Loads the rays with @numbers, the first of which is the least, and returns those in range. */
static always_inline vmask load_rays(const struct rta_soft_job *job, vint numbers,
				     struct rays *rays, struct lines *lines)
{
	vi_store(rays->numbers, numbers);
	keep_in_memory(rays->numbers);
	rays->options = vi_all(pack_options(&job->options));
	if (job->ray_format == RTA_RAYS_PLAIN) {
		load_rows(rays->row, job->rays, rays->numbers, sizeof(struct rta_ray));
	} else if (job->ray_format == RTA_RAYS_CAMERA) {
		make_camera_rays(job->rays, numbers, rays);
	} else {
		const size_t stride = rta_ray_bytes(job->ray_format, 1);
		const char *first =
			(const char *)job->rays + offsetof(struct rta_long_ray, options);
		int32_t options[LANES];

		load_rows(rays->row, job->rays, rays->numbers, stride);
		for (int i = 0; i < LANES; i++)
			options[i] =
				pack_options((const void *)(first + rays->numbers[i] * stride));
		rays->options = vi_load(options);
	}
	for_each_axis(a) {
		lines->origin[a] = rays->origin[a];
		lines->direction[a] = rays->direction[a];
	}
	return set_up_lines(lines) & v_at_most(v_all(0), rays->tmin) &
	       v_at_most(rays->tmin, rays->tmax) &
	       ~vi_equal(rays->options, vi_all(INVALID_OPTIONS));
}

#endif
