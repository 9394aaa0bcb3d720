// SPDX-License-Identifier: MIT
/* Finding the buffers of geometries, and decoding their vertices. */
#include "accel/geometry.h"

#include <math.h>

static float widen_half(uint32_t half)
{
	uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
	float magnitude;

	if (exponent == 31)
		magnitude = fraction ? NAN : INFINITY;
	else if (exponent)
		magnitude = (float)(fraction + 1024) * (float)(1U << exponent) * 0x1p-25f;
	else
		magnitude = (float)fraction * 0x1p-24f;
	return half >> 15 ? -magnitude : magnitude;
}

static float decode_component(const struct rta_vertex_format *format, uint64_t packed)
{
	int32_t ones = (1 << format->bits) - 1, code = (int32_t)(packed & ones);
	int32_t largest = ones >> 1;

	switch (format->encoding) {
	case RTA_ENCODING_UNORM:
		return (float)code / (float)ones;
	case RTA_ENCODING_SNORM:
		if (code > largest)
			code = MAX(code - ones - 1, -largest);
		return (float)code / (float)largest;
	default:
		return widen_half(code);
	}
}

vfloat rta_decode_vertex(const struct rta_geometry *geometry, uint32_t index)
{
	const struct rta_vertex_format *format = geometry->format;
	const uint8_t *bytes = rta_element(geometry, index);
	float position[3] = { 0 };
	uint64_t packed = 0;

	if (!format || format->format == RTA_FORMAT_R32G32B32_FLOAT)
		return vload3(bytes);
	for (unsigned int i = 0; i < format->bytes; i++)
		packed |= (uint64_t)bytes[i] << 8 * i;
	if (format->format == RTA_FORMAT_R32G32_FLOAT)
		return (vfloat)(vuint){ packed, packed >> 32 };
	for (unsigned int i = 0; i < format->components; i++)
		position[i] = decode_component(format, packed >> i * format->bits);
	return (vfloat){ position[0], position[1], position[2] };
}

vfloat rta_convert_vertex(const struct rta_geometry *geometry, uint32_t index)
{
	vfloat v = rta_flush_vector(rta_decode_vertex(geometry, index)), sum = vsplat(0);
	const float *m = geometry->transform;

	if (!m)
		return v;
	for (int c = 0; c < 4; c++) {
		vfloat column = { m[c], m[4 + c], m[8 + c] }, term = rta_flush_vector(column);

		if (c < 3)
			term = rta_flush_product_vector(term * v[c]);
		sum = rta_flush_vector(sum + term);
	}
	return vxyz(sum);
}

static int fetch_field(struct rta_job *job, uint32_t index, const char *field, rta_address address,
		       uint64_t size, unsigned int alignment, const uint8_t **bytes)
{
	const void *found;
	int ret = rta_fetch_input(job, address, size, alignment, &found);

	if (ret)
		rta_error_prefix(job->error, "geometries[%u].%s", index, field);
	*bytes = found;
	return ret;
}

static uint64_t array_bytes(uint32_t count, uint32_t stride, unsigned int last)
{
	return count ? (uint64_t)(count - 1) * stride + last : 0;
}

static int open_triangles(struct rta_geometry *geometry, struct rta_job *job,
			  const struct rta_triangles_desc *desc, uint32_t index)
{
	const struct rta_vertex_format *format = rta_find_vertex_format(desc->vertex_format);
	const uint8_t *transform;
	int ret;

	if (desc->transform || format->format != RTA_FORMAT_R32G32B32_FLOAT)
		geometry->format = format;
	geometry->stride = desc->vertices.stride;
	geometry->index_size = rta_index_size(desc->index_format);
	if (geometry->index_size && !desc->indices)
		return rta_fail(
			job->error, -EINVAL,
			"geometries[%u].triangles.indices is null, but index_format is not UNKNOWN",
			index);
	ret = fetch_field(job, index, "triangles.indices", desc->indices, rta_index_bytes(geometry),
			  MAX(geometry->index_size, 1), &geometry->indices);
	if (ret)
		return ret;
	ret = fetch_field(
		job, index, "triangles.vertices", desc->vertices.address,
		array_bytes(geometry->record.vertex_count, geometry->stride, format->bytes),
		format->alignment, &geometry->elements);
	if (ret)
		return ret;
	ret = fetch_field(job, index, "triangles.transform", desc->transform,
			  desc->transform ? sizeof(float[3][4]) : 0, RTA_TRANSFORM_ALIGNMENT,
			  &transform);
	geometry->transform = (const float *)transform;
	return ret;
}

static int open_aabbs(struct rta_geometry *geometry, struct rta_job *job,
		      const struct rta_aabbs_desc *desc, uint32_t index)
{
	geometry->stride = desc->aabbs.stride;
	return fetch_field(job, index, "aabbs.aabbs", desc->aabbs.address,
			   array_bytes(desc->count, geometry->stride, sizeof(struct rta_aabb)),
			   RTA_AABB_ALIGNMENT, &geometry->elements);
}

int rta_primitives_open(struct rta_primitives *primitives, struct rta_job *job,
			const struct rta_build_inputs *inputs)
{
	uint32_t first = 0;

	for (uint32_t i = 0; i < primitives->geometry_count; i++) {
		const struct rta_geometry_desc *desc = rta_input_geometry(inputs, i);
		struct rta_geometry *geometry = &primitives->geometries[i];
		int ret = rta_job_poll(job);

		if (ret)
			return ret;
		*geometry = (struct rta_geometry){ .record = rta_record_geometry(desc, first) };
		first += geometry->record.count;
		ret = primitives->aabbs ? open_aabbs(geometry, job, &desc->aabbs, i) :
					  open_triangles(geometry, job, &desc->triangles, i);
		if (ret)
			return ret;
	}
	return 0;
}

int rta_primitives_init(struct rta_primitives *primitives, struct rta_job *job)
{
	const struct rta_image *header = &job->header;

	*primitives = (struct rta_primitives){
		.geometries = rta_work_array(header->count, sizeof(struct rta_geometry)),
		.geometry_count = header->count,
		.count = header->summary.primitives,
		.aabbs = header->summary.geometry_type == RTA_GEOMETRY_AABBS,
		.states = rta_work_array(header->summary.primitives, 1),
	};
	return primitives->geometries && primitives->states ? 0 : rta_fail_memory(job->error);
}

void rta_primitives_release(struct rta_primitives *primitives)
{
	free(primitives->states);
	free(primitives->geometries);
}

/* The last geometry that starts at or before @number is the one that holds it. */
static uint32_t find_geometry(const struct rta_primitives *primitives, uint32_t number)
{
	uint32_t low = 0, high = primitives->geometry_count;

	while (high - low > 1) {
		uint32_t middle = (low + high) / 2;

		if (primitives->geometries[middle].record.first <= number)
			low = middle;
		else
			high = middle;
	}
	return low;
}

bool rta_next_range(const struct rta_primitives *primitives, const struct rta_chunk *chunk,
		    struct rta_primitive_range *range)
{
	uint32_t number =
		range->geometry ? range->geometry->record.first + range->end : chunk->begin;
	const struct rta_geometry_record *record;

	if (number == chunk->end)
		return false;
	range->index = find_geometry(primitives, number);
	range->geometry = &primitives->geometries[range->index];
	record = &range->geometry->record;
	range->begin = number - record->first;
	range->end = MIN(record->count, chunk->end - record->first);
	range->states = primitives->states + record->first;
	return true;
}
