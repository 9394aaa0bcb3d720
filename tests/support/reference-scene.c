// SPDX-License-Identifier: MIT
/* What the driver must make of DXR descriptors, as docs/arithmetic.md says. */
#include <float.h>
#include <string.h>

#include "formats.h"
#include "reference.h"
#include "support.h"

struct inputs {
	const uint8_t *memory;
	rta_address address;
};

static void fetch(const struct inputs *inputs, rta_address address, void *bytes, size_t size)
{
	memcpy(bytes, inputs->memory + (address - inputs->address), size);
}

/* Vertices */

static float widen_half(uint32_t half)
{
	int exponent = half >> 10 & 31, fraction = half & 1023;
	float magnitude = exponent ? ldexpf(1024 + fraction, exponent - 25) : ldexpf(fraction, -24);

	if (exponent == 31)
		magnitude = fraction ? NAN : INFINITY;
	return half >> 15 ? -magnitude : magnitude;
}

static float decode(const struct vertex_format *format, uint32_t code)
{
	float range = ldexpf(1, format->bits), value;

	switch (format->encoding) {
	case ENCODING_UNORM:
		return (float)code / (range - 1);
	case ENCODING_SNORM:
		value = (float)code >= range / 2 ? (float)code - range : (float)code;
		return fmaxf(value / (range / 2 - 1), -1);
	default:
		memcpy(&value, &code, sizeof(value));
		return format->bits == 16 ? widen_half(code) : value;
	}
}

static void read_vertex(const struct inputs *inputs, const struct rta_triangles_desc *desc,
			uint32_t index, float vertex[3])
{
	const struct vertex_format *format = find_vertex_format(desc->vertex_format);
	float given[3] = { 0 }, matrix[3][4];
	uint8_t bytes[12];

	fetch(inputs, desc->vertices.address + (uint64_t)index * (uint32_t)desc->vertices.stride,
	      bytes, vertex_bytes(format));
	for (int k = 0; k < format->components; k++) {
		uint32_t code = 0;

		for (int bit = 0, at = k * format->bits; bit < format->bits; bit++, at++)
			code |= (uint32_t)(bytes[at / 8] >> at % 8 & 1) << bit;
		given[k] = ref_flush(decode(format, code));
	}
	memcpy(vertex, given, sizeof(given));
	if (!desc->transform)
		return;

	fetch(inputs, desc->transform, matrix, sizeof(matrix));
	for (int r = 0; r < 3; r++) {
		for (int c = 0; c < 4; c++)
			matrix[r][c] = ref_flush(matrix[r][c]);
		vertex[r] = ref_add(ref_dot(matrix[r], given), matrix[r][3]);
	}
}

/* Primitives. Each reader returns false for one that is no part of the structure. */

static bool read_triangle(const struct inputs *inputs, const struct rta_triangles_desc *desc,
			  uint32_t number, float points[3][3])
{
	size_t size = desc->index_format == RTA_FORMAT_R16_UINT ? 2 : 4;
	uint32_t index[3] = { 0 };

	for (uint32_t i = 0; i < 3; i++) {
		if (desc->indices)
			fetch(inputs, desc->indices + (3 * number + i) * size, &index[i], size);
		else
			index[i] = 3 * number + i;
		read_vertex(inputs, desc, index[i], points[i]);
		if (isnan(points[i][0]))
			return false;
	}
	return index[0] != index[1] && index[1] != index[2] && index[2] != index[0];
}

static float clamp(float x, float limit)
{
	return fminf(fmaxf(x, -limit), limit);
}

static bool read_aabb(const struct inputs *inputs, const struct rta_aabbs_desc *desc,
		      uint32_t number, float points[3][3])
{
	float *low = points[0], *high = points[1];
	bool inverted = false;

	fetch(inputs, desc->aabbs.address + (uint64_t)number * (uint32_t)desc->aabbs.stride, points,
	      sizeof(struct rta_aabb));
	for (int k = 0; k < 3; k++) {
		low[k] = ref_flush(low[k]);
		high[k] = ref_flush(high[k]);
		inverted |= low[k] > high[k];
	}
	if (isnan(low[0]))
		return false;
	for (int k = 0; k < 3; k++) {
		if (inverted)
			low[k] = high[k] = ref_add(ref_mul(0.5f, clamp(low[k], FLT_MAX)),
						   ref_mul(0.5f, clamp(high[k], FLT_MAX)));
		low[k] = clamp(low[k], 0x1p125f);
		high[k] = clamp(high[k], 0x1p125f);
	}
	return true;
}

static uint32_t count_primitives(const struct rta_geometry_desc *desc)
{
	const struct rta_triangles_desc *triangles = &desc->triangles;

	if (desc->type == RTA_GEOMETRY_AABBS)
		return desc->aabbs.count;
	return (triangles->indices ? triangles->index_count : triangles->vertex_count) / 3;
}

/* Collinear triangles */

/* Shewchuk's Grow-Expansion: the parts never overlap, so they sum to zero only if all are zero. */
static bool sums_to_zero(double *terms, int count)
{
	for (int i = 1; i < count; i++) {
		for (int j = 0; j < i; j++) {
			double sum = terms[i] + terms[j], taken = sum - terms[i];

			terms[j] = (terms[i] - (sum - taken)) + (terms[j] - taken);
			terms[i] = sum;
		}
	}
	for (int i = 0; i < count; i++)
		if (terms[i] != 0)
			return false;
	return true;
}

/* Whether a x b + b x c + c x a, whose products are exact in binary64, is zero. */
static bool is_collinear(const struct ref_primitive *triangle)
{
	for (int k = 0; k < 3; k++) {
		double terms[6];

		for (int i = 0; i < 3; i++) {
			const float *p = triangle->points[i], *q = triangle->points[(i + 1) % 3];

			terms[i] = (double)p[k] * q[(k + 1) % 3];
			terms[i + 3] = -(double)q[k] * p[(k + 1) % 3];
		}
		if (!sums_to_zero(terms, 6))
			return false;
	}
	return true;
}

static bool has_vertex(const struct ref_primitive *triangle, const float p[3])
{
	for (int i = 0; i < 3; i++)
		if (!memcmp(triangle->points[i], p, sizeof(triangle->points[i])))
			return true;
	return false;
}

static bool edges_are_shared(const struct ref_blas *blas, const struct ref_primitive *triangle)
{
	for (int i = 0; i < 3; i++) {
		bool shared = false;

		for (size_t n = 0; n < blas->count && !shared; n++) {
			const struct ref_primitive *other = &blas->primitives[n];

			shared = other != triangle && has_vertex(other, triangle->points[i]) &&
				 has_vertex(other, triangle->points[(i + 1) % 3]);
		}
		if (!shared)
			return false;
	}
	return true;
}

/* Bottom levels */

static void add_geometry(struct ref_blas *blas, const struct inputs *inputs,
			 const struct rta_geometry_desc *desc, uint32_t geometry)
{
	blas->aabbs = desc->type == RTA_GEOMETRY_AABBS;
	for (uint32_t i = 0; i < count_primitives(desc); i++) {
		struct ref_primitive primitive = { .geometry = geometry,
						   .index = i,
						   .opaque = desc->flags & RTA_GEOMETRY_OPAQUE };

		if (blas->aabbs ? read_aabb(inputs, &desc->aabbs, i, primitive.points) :
				  read_triangle(inputs, &desc->triangles, i, primitive.points))
			blas->primitives[blas->count++] = primitive;
	}
}

void ref_blas_init(struct ref_blas *blas, const struct rta_geometry_desc *geometries,
		   uint32_t count, const void *memory, rta_address address)
{
	const struct inputs inputs = { memory, address };
	size_t most = 0;

	for (uint32_t g = 0; g < count; g++)
		most += count_primitives(&geometries[g]);
	*blas = (struct ref_blas){ .primitives = must_calloc(most, sizeof(*blas->primitives)),
				   .low = { INFINITY, INFINITY, INFINITY },
				   .high = { -INFINITY, -INFINITY, -INFINITY } };
	for (uint32_t g = 0; g < count; g++)
		add_geometry(blas, &inputs, &geometries[g], g);

	for (size_t n = 0; n < blas->count; n++) {
		struct ref_primitive *primitive = &blas->primitives[n];

		primitive->enabled = blas->aabbs || !is_collinear(primitive) ||
				     edges_are_shared(blas, primitive);
		for (int i = 0; i < (blas->aabbs ? 2 : 3); i++) {
			for (int k = 0; k < 3; k++) {
				blas->low[k] = fminf(blas->low[k], primitive->points[i][k]);
				blas->high[k] = fmaxf(blas->high[k], primitive->points[i][k]);
			}
		}
	}
}

void ref_blas_free(struct ref_blas *blas)
{
	free(blas->primitives);
	*blas = (struct ref_blas){ 0 };
}

/* Instances */

static bool invert(double M[3][3], float inverse[3][3])
{
	double C[3][3], det;
	bool finite = true;

	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 3; c++)
			C[r][c] = M[(r + 1) % 3][(c + 1) % 3] * M[(r + 2) % 3][(c + 2) % 3] -
				  M[(r + 1) % 3][(c + 2) % 3] * M[(r + 2) % 3][(c + 1) % 3];
	det = (M[0][0] * C[0][0] + M[0][1] * C[0][1]) + M[0][2] * C[0][2];
	if (det == 0)
		return false;
	for (int r = 0; r < 3; r++) {
		for (int c = 0; c < 3; c++) {
			inverse[r][c] = ref_flush_product((float)(C[c][r] / det));
			finite &= !!isfinite(inverse[r][c]);
		}
	}
	return finite;
}

static bool is_ill_conditioned(double M[3][3], float inverse[3][3])
{
	for (int r = 0; r < 3; r++) {
		double P[3];

		for (int c = 0; c < 3; c++)
			P[c] = (fabs(M[r][0] * inverse[0][c]) + fabs(M[r][1] * inverse[1][c])) +
			       fabs(M[r][2] * inverse[2][c]);
		if ((P[0] + P[1]) + P[2] > 64)
			return true;
	}
	return false;
}

/* To the next normal binary32 or zero. */
static float round_up(double x)
{
	float nearest = (float)x;

	if (fabs(x) < 0x1p-126)
		return x > 0 ? 0x1p-126f : 0;
	return nearest < x ? nextafterf(nearest, INFINITY) : nearest;
}

bool ref_instance_init(struct ref_instance *instance, const struct rta_instance_desc *desc,
		       const struct ref_blas *blas)
{
	bool in_range = true;
	double M[3][3];

	*instance = (struct ref_instance){ .desc = *desc };
	for (int r = 0; r < 3; r++) {
		for (int c = 0; c < 3; c++)
			M[r][c] = ref_flush(desc->transform[r][c]);
		instance->translation[r] = ref_flush(desc->transform[r][3]);
	}
	if (!invert(M, instance->inverse) || !blas || !blas->count)
		return true;

	instance->blas = blas;
	instance->advance = is_ill_conditioned(M, instance->inverse);
	for (int r = 0; r < 3; r++) {
		double a[3], b[3], T = instance->translation[r];

		for (int c = 0; c < 3; c++) {
			a[c] = fmin(M[r][c] * blas->low[c], M[r][c] * blas->high[c]);
			b[c] = fmax(M[r][c] * blas->low[c], M[r][c] * blas->high[c]);
		}
		instance->low[r] = ref_flush(-round_up(-(((a[0] + a[1]) + a[2]) + T)));
		instance->high[r] = round_up(((b[0] + b[1]) + b[2]) + T);
		in_range &= instance->low[r] >= -0x1p125f && instance->high[r] <= 0x1p125f;
		instance->low[r] = clamp(instance->low[r], 0x1p125f);
		instance->high[r] = clamp(instance->high[r], 0x1p125f);
	}
	return in_range || blas->aabbs;
}
