// SPDX-License-Identifier: MIT
/* Seeded scenes with every feature of DXR's descriptors. */
#include <float.h>
#include <string.h>

#include "base/util.h"
#include "formats.h"
#include "generate.h"
#include "shapes.h"
#include "support.h"

#define MOST_BLASES 5

/* Above this exponent a transform or a huge floor could carry a vertex out of range. */
#define SAFE_EXPONENT 104

/* The scenes of earlier seeds must never change, since hashes.txt holds their results. */
#define FIRST_UNHASHED_SEED 34

struct generator {
	struct scene *scene;
	enum scene_level level;
	bool unbounded;	       /* AABBs may be */
	struct random fixed;   /* for what an update must keep */
	struct random varying; /* for what it may change */
};

enum scene_level scene_level(uint64_t seed)
{
	struct random random = { seed };

	if (seed / 2 <= LEVEL_UPDATES)
		return seed / 2;
	return one_in(&random, 2) ? LEVEL_UPDATES :
				    random_between(&random, LEVEL_MESH, LEVEL_EXTREMES);
}

static bool sometimes(struct generator *g, enum scene_level level, uint32_t n)
{
	return g->level >= level && one_in(&g->fixed, n);
}

static float scale_in_range(float x, int exponent)
{
	return fmaxf(fminf(ldexpf(x, exponent), 0x1p125f), -0x1p125f);
}

/* Transforms */

enum transform_kind {
	TRANSFORM_IDENTITY,
	TRANSFORM_MOVE,
	TRANSFORM_AXES, /* swapped and mirrored, exactly */
	TRANSFORM_ROTATE,
	TRANSFORM_GENERAL,
	TRANSFORM_FLATTEN,
	TRANSFORM_SINGULAR,
};

/* Scales space by @factor along a random direction. */
static void stretch(struct random *random, float m[3][4], float factor)
{
	float n[3], square = 0x1p-20f;

	for (int k = 0; k < 3; k++) {
		n[k] = random_signed(random);
		square += n[k] * n[k];
	}
	for (int c = 0; c < 3; c++) {
		float along = (n[0] * m[0][c] + n[1] * m[1][c] + n[2] * m[2][c]) / square;

		for (int r = 0; r < 3; r++)
			m[r][c] += (factor - 1) * along * n[r];
	}
}

static void make_transform(struct random *random, enum transform_kind kind, float m[3][4])
{
	int first = kind == TRANSFORM_AXES ? random_between(random, 0, 2) : 0;

	memset(m, 0, sizeof(float[3][4]));
	for (int r = 0; r < 3; r++) {
		m[r][(first + r) % 3] = kind == TRANSFORM_AXES && one_in(random, 2) ? -0.5f : 1;
		if (kind >= TRANSFORM_ROTATE)
			m[r][3] = 2 * random_signed(random);
		else if (kind != TRANSFORM_IDENTITY)
			m[r][3] = 0.5f * random_between(random, -4, 4);
	}
	if (kind >= TRANSFORM_ROTATE) {
		stretch(random, m, -1);
		stretch(random, m, -1);
	}
	if (kind == TRANSFORM_GENERAL)
		stretch(random, m, 2 * random_signed(random));
	if (kind == TRANSFORM_FLATTEN)
		stretch(random, m, ldexpf(1, -random_between(random, 4, 22)));
	if (kind == TRANSFORM_SINGULAR)
		memcpy(m[random_below(random, 2)], m[2], sizeof(m[2]));
}

static void scale_transform(float m[3][4], int linear, int translation)
{
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			m[r][c] = scale_in_range(m[r][c], c < 3 ? linear : translation);
}

/* Triangles */

static uint32_t encode_half(float x)
{
	float magnitude = fminf(fabsf(x), 65504);
	int exponent = magnitude < 0x1p-14f ? -14 : ilogbf(magnitude);

	if (isnan(x))
		return 0x7e00;
	return (x < 0) << 15 | (((exponent + 14) << 10) + (int)ldexpf(magnitude, 10 - exponent));
}

static uint32_t encode(const struct vertex_format *format, float x)
{
	float half_range = ldexpf(1, format->bits - 1);
	uint32_t code;

	if (format->encoding == ENCODING_FLOAT) {
		memcpy(&code, &x, sizeof(code));
		return format->bits == 16 ? encode_half(x) : code;
	}
	x = fmaxf(fminf(x * half_range, half_range - 1), -half_range);
	return (int32_t)(format->encoding == ENCODING_UNORM ? x + half_range : x);
}

/* All bits that hold no coordinate are ones, which as a float is a NaN. */
static void store_vertices(struct generator *g, const struct shape *shape, bool indexed,
			   struct rta_triangles_desc *desc)
{
	const struct vertex_format *format = find_vertex_format(desc->vertex_format);
	size_t stride = vertex_bytes(format), lead = 0, size;
	uint8_t *bytes;

	if (format->bits != 10 && sometimes(g, LEVEL_FORMATS, 2)) {
		lead = format->bits / 8 * random_below(&g->fixed, 4);
		stride += format->bits / 8 * random_below(&g->fixed, 4);
	}
	desc->vertex_count = indexed ? shape->vertex_count : 3 * shape->triangle_count;
	size = lead + (desc->vertex_count - 1) * stride + vertex_bytes(format);
	bytes = memset(must_calloc(size, 1), 0xff, size);
	for (uint32_t i = 0; i < desc->vertex_count; i++) {
		const float *vertex = shape->vertices[indexed ? i : shape->triangles[i / 3][i % 3]];

		for (int k = 0; k < format->components; k++) {
			uint32_t zeros = ~encode(format, vertex[k]);

			for (int bit = 0, at = k * format->bits; bit < format->bits; bit++, at++)
				bytes[lead + i * stride + at / 8] ^= (zeros >> bit & 1) << at % 8;
		}
	}
	desc->vertices.address = scene_store(g->scene, bytes, size) + lead;
	desc->vertices.stride = stride;
	free(bytes);
}

static void store_indices(struct generator *g, const struct shape *shape,
			  struct rta_triangles_desc *desc)
{
	size_t size = shape->vertex_count <= 65536 && one_in(&g->fixed, 2) ? 2 : 4;
	uint8_t *bytes = must_calloc(3 * shape->triangle_count, size);

	desc->index_format = size == 2 ? RTA_FORMAT_R16_UINT : RTA_FORMAT_R32_UINT;
	desc->index_count = 3 * shape->triangle_count;
	for (uint32_t i = 0; i < desc->index_count; i++)
		memcpy(bytes + i * size, &shape->triangles[i / 3][i % 3], size);
	desc->indices = scene_store(g->scene, bytes, desc->index_count * size);
	free(bytes);
}

static void make_triangles(struct generator *g, uint32_t size, int exponent,
			   struct rta_triangles_desc *desc)
{
	bool safe = exponent <= SAFE_EXPONENT, indexed = !one_in(&g->fixed, 3), holes;
	uint32_t kinds = g->level >= LEVEL_FORMATS ? SHAPE_KINDS : SHAPE_LATTICE;
	const struct vertex_format *format = vertex_formats;
	struct shape shape;

	shape_init(&shape, g->level == LEVEL_TRIANGLE ? SHAPE_SOUP : random_below(&g->fixed, kinds),
		   size, &g->fixed, &g->varying);
	if (safe && sometimes(g, LEVEL_FORMATS, 2))
		format = &RANDOM_ITEM(&g->fixed, vertex_formats);
	if ((exponent && format->bits != 32) || (safe && sometimes(g, LEVEL_FORMATS, 4))) {
		float m[3][4];

		make_transform(&g->varying, random_below(&g->varying, TRANSFORM_SINGULAR + 1), m);
		scale_transform(m, exponent, exponent);
		desc->transform = scene_store(g->scene, m, sizeof(m));
		exponent = 0;
	}

	holes = format->encoding == ENCODING_FLOAT && sometimes(g, LEVEL_FORMATS, 4);
	for (uint32_t i = 0; i < shape.vertex_count; i++) {
		for (int k = 0; k < 3; k++)
			shape.vertices[i][k] = scale_in_range(shape.vertices[i][k], exponent);
		if (holes && one_in(&g->fixed, 8))
			shape.vertices[i][0] = NAN;
	}
	desc->vertex_format = format->value;
	store_vertices(g, &shape, indexed, desc);
	if (indexed)
		store_indices(g, &shape, desc);
	shape_free(&shape);
}

/* AABBs: the boxes of a shape's triangles, which are often flat, nested or the same. */

static void remove_bounds(struct random *random, float box[6])
{
	static const float extremes[] = { INFINITY, FLT_MAX, 0x1.000002p125f };

	for (int k = 0; k < 6; k++) {
		float outward = k < 3 ? -1 : 1;

		if (one_in(random, 2))
			box[k] = RANDOM_ITEM(random, extremes);
		if (box[k] > 0x1p125f)
			box[k] *= one_in(random, 8) ? -outward : outward;
	}
}

static void make_aabbs(struct generator *g, uint32_t size, int exponent,
		       struct rta_aabbs_desc *desc)
{
	size_t floats = sometimes(g, LEVEL_FORMATS, 2) ? 8 : 6;
	struct shape shape;
	float *boxes;

	shape_init(&shape, random_below(&g->fixed, SHAPE_KINDS), size, &g->fixed, &g->varying);
	boxes = must_calloc(shape.triangle_count, floats * sizeof(*boxes));
	for (uint32_t i = 0; i < shape.triangle_count; i++) {
		const uint32_t *corners = shape.triangles[i];
		float *box = &boxes[i * floats];

		for (int k = 0; k < 3; k++) {
			float a = shape.vertices[corners[0]][k], b = shape.vertices[corners[1]][k],
			      c = shape.vertices[corners[2]][k];
			int flip = g->level >= LEVEL_FORMATS && one_in(&g->varying, 40) ? 3 : 0;

			box[k + flip] = scale_in_range(fminf(fminf(a, b), c), exponent);
			box[k + 3 - flip] = scale_in_range(fmaxf(fmaxf(a, b), c), exponent);
		}
		if (g->unbounded && g->level >= LEVEL_EXTREMES && one_in(&g->varying, 10))
			remove_bounds(&g->varying, box);
		if (sometimes(g, LEVEL_FORMATS, 16))
			box[0] = NAN;
	}
	desc->count = shape.triangle_count;
	desc->aabbs.stride = sometimes(g, LEVEL_FORMATS, 16) ? 0 : floats * sizeof(*boxes);
	desc->aabbs.address = scene_store(g->scene, boxes, desc->count * floats * sizeof(*boxes));
	free(boxes);
	shape_free(&shape);
}

/* Structures */

static uint32_t make_build_flags(struct generator *g)
{
	static const uint32_t preferences[] = { 0, RTA_BUILD_PREFER_FAST_TRACE,
						RTA_BUILD_PREFER_FAST_BUILD };
	uint32_t flags = g->level >= LEVEL_FLAGS ? RANDOM_ITEM(&g->fixed, preferences) : 0;

	if (sometimes(g, LEVEL_FLAGS, 2))
		flags |= RTA_BUILD_ALLOW_COMPACTION;
	if (sometimes(g, LEVEL_FLAGS, 4))
		flags |= RTA_BUILD_MINIMIZE_MEMORY;
	return g->level >= LEVEL_UPDATES ? flags | RTA_BUILD_ALLOW_UPDATE : flags;
}

static void make_blas(struct generator *g, uint32_t size, int exponent)
{
	bool aabbs = sometimes(g, LEVEL_AABBS, 3);
	uint32_t count = g->level >= LEVEL_FLAGS ? random_between(&g->fixed, 1, 4) : 1;

	scene_add_blas(g->scene, make_build_flags(g));
	if (sometimes(g, LEVEL_FORMATS, 30))
		return;
	for (uint32_t i = 0; i < count; i++) {
		struct rta_geometry_desc desc = { .type = aabbs, .flags = RTA_GEOMETRY_OPAQUE };
		uint32_t share = 1 + random_below(&g->fixed, DIV_ROUND_UP(size, count));

		if (g->level >= LEVEL_FLAGS)
			desc.flags = random_below(&g->fixed, 4);
		if (aabbs)
			make_aabbs(g, share, exponent, &desc.aabbs);
		else
			make_triangles(g, share, exponent, &desc.triangles);
		scene_add_geometry(g->scene, &desc);
	}
}

static void give_instance_options(struct random *varying, struct rta_instance_desc *instance)
{
	static const uint32_t forces[] = { 0, 0, RTA_INSTANCE_FORCE_OPAQUE,
					   RTA_INSTANCE_FORCE_NON_OPAQUE };

	instance->contribution = random_bits(varying);
	instance->flags = random_below(varying, 4);
	instance->flags |= RANDOM_ITEM(varying, forces);
	if (one_in(varying, 3))
		instance->mask = random_between(varying, 0, 8) * 0x21;
}

/* The scene's size is 2^@world, that of each BLAS is in @exponents. */
static void make_instance(struct generator *g, const int *exponents, int world, float offset)
{
	struct random *varying = &g->varying;
	uint32_t blas = random_below(varying, g->scene->blas_count);
	struct rta_instance_desc *instance = scene_add_instance(g->scene, blas + 1);
	int last_kind = g->level >= LEVEL_EXTREMES ? TRANSFORM_FLATTEN : TRANSFORM_GENERAL;

	instance->id = random_bits(varying);
	if (g->level < LEVEL_INSTANCES)
		return;
	make_transform(varying,
		       g->level >= LEVEL_EXTREMES && one_in(varying, 30) ?
			       TRANSFORM_SINGULAR :
			       random_between(varying, 0, last_kind),
		       instance->transform);
	instance->transform[0][3] += offset;
	scale_transform(instance->transform, world - exponents[blas], world);
	if (g->scene->instance_count > 1 && one_in(varying, 8))
		*instance = instance[-1];
	if (g->level >= LEVEL_FLAGS)
		give_instance_options(varying, instance);
	if (g->level >= LEVEL_FORMATS && one_in(varying, 20))
		instance->structure = 0;
}

static int make_exponent(struct generator *g)
{
	static const int ends[] = { -126, -122, -112, -100, 100, 120, 124 };

	if (sometimes(g, LEVEL_EXTREMES, 6))
		return RANDOM_ITEM(&g->fixed, ends);
	return sometimes(g, LEVEL_EXTREMES, 3) ? random_between(&g->fixed, -120, 120) : 0;
}

void generate_scene(struct scene *scene, uint64_t seed, uint32_t frame, uint32_t size)
{
	struct generator g = { scene, scene_level(seed), seed >= FIRST_UNHASHED_SEED && seed % 2,
			       random_stream(seed, 0), random_stream(seed, 1 + frame) };
	int exponents[MOST_BLASES], world = make_exponent(&g);
	float offset = sometimes(&g, LEVEL_EXTREMES, 8) ? 1e6f * random_signed(&g.fixed) : 0;
	uint32_t blases = 1, instances = 1;

	*scene = (struct scene){ .flags = make_build_flags(&g) };
	if (g.level == LEVEL_TRIANGLE)
		size = 1;
	if (g.level >= LEVEL_INSTANCES && !sometimes(&g, LEVEL_FORMATS, 5)) {
		uint32_t most = one_in(&g.fixed, 3) ? size / 2 : 6;

		blases = random_between(&g.fixed, 1, MOST_BLASES);
		instances =
			sometimes(&g, LEVEL_FORMATS, 100) ? 0 : 2 + random_below(&g.fixed, most);
	}
	for (uint32_t i = 0; i < blases; i++) {
		exponents[i] = one_in(&g.fixed, 2) ? make_exponent(&g) : world;
		if (abs(world - exponents[i]) > 124)
			exponents[i] = world;
		make_blas(&g, 1 + (size - 1) / MAX(instances, 1), exponents[i]);
	}
	for (uint32_t i = 0; i < instances; i++)
		make_instance(&g, exponents, world, offset);
}
