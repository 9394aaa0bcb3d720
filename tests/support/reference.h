/* SPDX-License-Identifier: MIT */
/*
 * docs/arithmetic.md as a brute-force loop, which shares no code with the driver.
 * Call it in the default floating-point mode: it flushes by itself.
 */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include <math.h>

#include <rtaccel/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Operations. Those of two operands expect them flushed. */

static inline float ref_flush(float x)
{
	return fabsf(x) < 0x1p-126f ? 0 : x;
}

static inline float ref_flush_product(float x)
{
	return fabsf(x) <= 0x1p-126f ? 0 : x;
}

static inline float ref_add(float a, float b)
{
	return ref_flush(a + b);
}

static inline float ref_sub(float a, float b)
{
	return ref_flush(a - b);
}

static inline float ref_mul(float a, float b)
{
	return ref_flush_product(a * b);
}

static inline float ref_div(float a, float b)
{
	return ref_flush_product(a / b);
}

static inline float ref_dot(const float a[3], const float b[3])
{
	return ref_add(ref_add(ref_mul(a[0], b[0]), ref_mul(a[1], b[1])), ref_mul(a[2], b[2]));
}

/* What the driver computes: reference-scene.c */

struct ref_primitive {
	float points[3][3]; /* a triangle's vertices, or an AABB's low and high corners */
	uint32_t geometry, index;
	bool opaque, enabled;
};

/* Inactive primitives, and triangles that repeat an index, are left out. */
struct ref_blas {
	struct ref_primitive *primitives;
	size_t count;
	bool aabbs;
	float low[3], high[3];
};

struct ref_instance {
	struct rta_instance_desc desc;
	const struct ref_blas *blas; /* NULL if the instance cannot be hit */
	float inverse[3][3], translation[3];
	float low[3], high[3];
	bool advance;
};

struct ref_scene {
	const struct ref_instance *instances;
	uint32_t count;
};

/* The descriptors are valid, and their address @address is the byte at @memory. */
void ref_blas_init(struct ref_blas *blas, const struct rta_geometry_desc *geometries,
		   uint32_t count, const void *memory, rta_address address);
void ref_blas_free(struct ref_blas *blas);

/*
 * @blas stands for the descriptor's structure. Returns false if that has triangles, and the
 * world box is out of range.
 */
bool ref_instance_init(struct ref_instance *instance, const struct rta_instance_desc *desc,
		       const struct ref_blas *blas);

/* What a device computes: reference.c */

/* A ray's line, set up. */
struct ref_line {
	float o[3], d[3], S[3], R[3];
	int kx, ky, kz;
};

struct ref_span {
	float in, out;
};

struct ref_crossing {
	float t, u, v;
	bool front; /* before the instance's flags */
};

/* A ray inside an instance. */
struct ref_entry {
	struct ref_line line;
	struct ref_span box_span;
	float start;
};

/* Each of these returns false for "invalid", "miss" or "skip". */
bool ref_set_up_line(struct ref_line *line, const float origin[3], const float direction[3]);
bool ref_cross_triangle(const struct ref_line *line, const float vertices[3][3],
			struct ref_crossing *crossing);
bool ref_span_box(const struct ref_line *line, const float low[3], const float high[3],
		  struct ref_span *span);
bool ref_enter_instance(const struct ref_line *world, const struct ref_instance *instance,
			struct ref_entry *entry);

/* Ray @index of a trace, in any format, with its options and cursor spelled out. */
struct rta_cursor_ray ref_get_ray(const struct rta_trace_desc *desc, const void *rays,
				  uint32_t index);

/* Room for the list of any ray, and one record more. Free it with free(). */
struct rta_hit *ref_alloc_hits(const struct ref_scene *scene);

/* Every candidate after the cursor, sorted; or one RTA_INVALID_RAY. Returns how many. */
size_t ref_list_hits(const struct ref_scene *scene, const struct rta_cursor_ray *ray,
		     struct rta_hit *hits);

/* rta_trace(), for every hit format but RTA_HITS_COST. */
void ref_trace(const struct ref_scene *scene, const struct rta_trace_desc *desc, const void *rays,
	       void *hits);

#ifdef __cplusplus
}
#endif

#endif
