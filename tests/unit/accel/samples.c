// SPDX-License-Identifier: MIT
/* Inputs and assertions that the builder's tests share. */
#include "samples.h"

#include <stdio.h>

#include "../../support/random.h"
#include "accel/image.h"

int sample_set_up(void **state)
{
	static struct host host;

	host_open(&host, 2);
	*state = &host;
	return 0;
}

int sample_tear_down(void **state)
{
	host_close(*state);
	return 0;
}

static void start(struct sample *sample, uint32_t flags, uint32_t count)
{
	memset(sample, 0, sizeof(*sample));
	sample->inputs = (struct rta_build_inputs){ RTA_BOTTOM_LEVEL, flags, count,
						    .geometries = sample->geometries };
}

static struct rta_triangles_desc add_vertices(struct host *host, struct sample *sample,
					      uint32_t count)
{
	rta_address address = host_add(host, NULL, count * sizeof(float[3]));

	sample->vertices = host_at(host, address);
	return (struct rta_triangles_desc){
		.vertex_format = RTA_FORMAT_R32G32B32_FLOAT,
		.vertex_count = count,
		.vertices = { address, sizeof(float[3]) },
	};
}

void sample_soup(struct host *host, struct sample *sample, uint32_t flags, uint32_t triangles)
{
	start(sample, flags, 1);
	sample->geometries[0].triangles = add_vertices(host, sample, 3 * triangles);
}

void sample_grids(struct host *host, struct sample *sample, uint32_t flags, uint32_t side)
{
	start(sample, flags, 2);
	for (uint32_t g = 0; g < 2; g++) {
		struct rta_triangles_desc *desc = &sample->geometries[g].triangles;

		*desc = add_vertices(host, sample, (side + 1) * (side + 1));
		for (uint32_t i = 0; i < desc->vertex_count; i++) {
			uint32_t row = i / (side + 1);

			sample->vertices[i][0] = (float)(i % (side + 1));
			sample->vertices[i][1] = (float)row;
			sample->vertices[i][2] = (float)(i * i % 7) / 16 + (float)g;
		}
		desc->index_format = RTA_FORMAT_R32_UINT;
		desc->index_count = 6 * side * side;
		desc->indices = host_add(host, NULL, desc->index_count * sizeof(uint32_t));
		sample->indices = host_at(host, desc->indices);
		for (uint32_t i = 0; i < side * side; i++) {
			uint32_t v = i + i / side, up = v + side + 1;

			memcpy(sample->indices + 6 * i,
			       (uint32_t[]){ v, v + 1, up, v + 1, up + 1, up },
			       sizeof(uint32_t[6]));
		}
	}
}

static float any_scale(struct random *random)
{
	float fraction = random_signed(random);

	return ldexpf(fraction, random_between(random, -130, 125));
}

/* A coordinate of triangle @i. */
static float spread_out(enum spread spread, uint32_t i, int corner, int axis, struct random *random)
{
	float unit = corner == axis, octave = ldexpf(1, (int)(i % 241) - 120);

	switch (spread) {
	case COINCIDENT:
		return unit;
	case ON_A_LINE:
		return axis ? 0 : (float)i;
	case NESTED:
		return (2 * unit - 1) * octave;
	case OCTAVES:
		return (1 + unit / 64) * octave;
	case CLUMPS: /* twos and threes that sit ill in nodes of eight */
		return unit + (float)(i / (1U << 2 * axis) % 2 * 8) +
		       (axis ? 0 : (float)(i & ~15U) * 64);
	case ANY_SCALE:
		return any_scale(random);
	case AT_THE_LIMIT:
		return 0x1p123f * (float)random_between(random, i % 2 ? -4 : 3, 4);
	default:
		return (axis ? -1 : 1) * (1 + 0x1p-24f * (float)random_between(random, -70, 70));
	}
}

void sample_spread(struct host *host, struct sample *sample, enum spread spread, uint32_t count)
{
	struct random random = random_stream(spread, count);

	sample_soup(host, sample, 0, count);
	for (uint32_t i = 0; i < 3 * count; i++)
		for (int axis = 0; axis < 3; axis++)
			sample->vertices[i][axis] =
				spread_out(spread, i / 3, (int)(i % 3), axis, &random);
}

void sample_planks(struct host *host, struct sample *sample, uint32_t flags, uint32_t count)
{
	struct random random = { count };

	sample_soup(host, sample, flags, 2 * count);
	for (float(*v)[3] = sample->vertices; count--; v += 6) {
		float length = ldexpf(1, random_between(&random, -2, 4));

		for (int axis = 0; axis < 3; axis++) {
			float width = random_signed(&random) / 64;

			v[0][axis] = 8 * random_signed(&random);
			v[1][axis] = v[4][axis] = v[0][axis] + length * random_signed(&random);
			v[2][axis] = v[3][axis] = v[0][axis] + width;
			v[5][axis] = v[1][axis] + width;
		}
	}
}

void sample_aabbs(struct host *host, struct sample *sample, uint32_t flags, uint32_t count)
{
	rta_address address;

	start(sample, flags, 1);
	address = add_vertices(host, sample, 2 * count).vertices.address;
	for (uint32_t i = 0; i < 2 * count; i++)
		for (int axis = 0; axis < 3; axis++)
			sample->vertices[i][axis] = (float)(axis ? i % 2 : i);
	sample->geometries[0].type = RTA_GEOMETRY_AABBS;
	sample->geometries[0].aabbs =
		(struct rta_aabbs_desc){ count, { address, sizeof(struct rta_aabb) } };
}

struct rta_instance_desc *sample_instances(struct host *host, struct rta_build_inputs *inputs,
					   uint32_t flags, uint32_t count, rta_address blas)
{
	rta_address address = host_add(host, NULL, count * sizeof(struct rta_instance_desc));
	struct rta_instance_desc *instances = host_at(host, address);

	*inputs = (struct rta_build_inputs){ RTA_TOP_LEVEL, flags, count, .instances = address };
	for (uint32_t i = 0; i < count; i++)
		instances[i] = (struct rta_instance_desc){
			.transform = { { 1, 0, 0, 8 * (float)i }, { 0, 2, 0, 0 }, { 0, 0, 4, 0 } },
			.id = i,
			.mask = 1,
			.structure = blas,
		};
	return instances;
}

rta_address sample_saved(struct host *host, const char *name)
{
	const char *source = getenv("top_srcdir");
	char path[4096], bytes[4096];
	size_t size;
	FILE *file;

	snprintf(path, sizeof(path), "%s/tests/unit/accel/saved/%s.bin", source ? source : ".",
		 name);
	file = fopen(path, "rb");
	assert_non_null(file);
	size = fread(bytes, 1, sizeof(bytes), file);
	fclose(file);
	return host_add(host, bytes, size);
}

rta_address must_build(struct host *host, const struct rta_build_inputs *inputs)
{
	rta_address result = 0;

	if (host_build(host, inputs, &result))
		fail_msg("%s", host->error.message);
	return result;
}

bool same_contents(const struct host *host, rta_address a, rta_address b)
{
	uint64_t size = host_describe(host, a).size;

	return size == host_describe(host, b).size &&
	       !memcmp(host_at(host, a + RTA_ROOT_OFFSET), host_at(host, b + RTA_ROOT_OFFSET),
		       size - RTA_ROOT_OFFSET);
}
