// SPDX-License-Identifier: MIT
/* A knot on a tiled plinth, ringed by spheres and hoops, before a screen of lattices. */
#include "render/builtin.h"

#include "scene/util.h"

#define PANELS 7
#define ORNAMENTS 9
#define BEADS 18
#define INSTANCES (3 + PANELS + 2 * ORNAMENTS + BEADS)

enum {
	FLOOR,
	RIM,
	KNOT,
	HOOP,
	PANEL,
	BALL,
	MESHES
};

/* A surface over the unit square. */
typedef struct vec patch(double u, double v);

static struct vec around_y(double turns, double radius, double height)
{
	struct vec circle = vec_on_circle(turns);

	return vec(circle.y * radius, height, circle.x * radius);
}

/* One patch with the whole disc inside its edge; a fan would be all slivers. */
static struct vec floor_patch(double u, double v)
{
	double x = 2 * u - 1, z = 1 - 2 * v;

	return vec(5 * x * sqrt(1 - z * z / 2), 0, 5 * z * sqrt(1 - x * x / 2));
}

static struct vec torus(double u, double v, double radius, double thickness)
{
	struct vec section = vec_on_circle(v);

	return around_y(u, radius + thickness * section.x, thickness * section.y);
}

static struct vec rim_patch(double u, double v)
{
	return torus(u, v, 5.05, 0.17);
}

static struct vec hoop_patch(double u, double v)
{
	return torus(u, v, 1, 0.28);
}

/* The trefoil. */
static struct vec knot_curve(double u)
{
	struct vec p = torus(2 * u, 3 * u + 0.5, 1, 0.48);

	return vec(p.x, p.z, p.y);
}

static struct vec knot_patch(double u, double v)
{
	struct vec centre = knot_curve(u), section = vec_scale(vec_on_circle(v), 0.3);
	struct vec along = vec_sub(knot_curve(u + 1e-4), centre);
	struct vec side = vec_unit(vec_cross(along, vec(0, 0, 1)));

	return vec_step(vec_step(centre, side, section.x), vec_unit(vec_cross(along, side)),
			section.y);
}

static struct vec panel_patch(double u, double v)
{
	return vec(2 * u - 1, 3 * v, 0);
}

static const struct {
	patch *point;
	uint32_t columns, rows;
} grids[MESHES] = {
	[FLOOR] = { floor_patch, 10, 10 }, [RIM] = { rim_patch, 96, 12 },
	[KNOT] = { knot_patch, 288, 28 },  [HOOP] = { hoop_patch, 48, 16 },
	[PANEL] = { panel_patch, 1, 1 },   [BALL] = { NULL, 0, 0 },
};

static const enum surface_kind kinds[MESHES] = {
	[FLOOR] = SURFACE_TILED,
	[PANEL] = SURFACE_LATTICE,
	[BALL] = SURFACE_SPHERE,
};

static int make_blas(struct rta_model *model, uint32_t index, enum builtin_detail detail,
		     struct rta_error *error)
{
	const uint32_t columns = howmany(grids[index].columns, detail), stride = columns + 1;
	const uint32_t rows = howmany(grids[index].rows, detail);
	struct rta_model_mesh *mesh = &model->meshes[index];
	int ret;

	ret = mesh_allocate(mesh, columns ? stride * (rows + 1) : 0, 2 * columns * rows, error);
	if (ret)
		return ret;
	for (uint32_t i = 0; i < mesh->vertex_count; i++) {
		uint32_t column = i % stride, row = i / stride;

		vec_store(&mesh->positions[3 * i],
			  grids[index].point((double)column / columns, (double)row / rows));
	}
	for (uint32_t i = 0; i < columns * rows; i++) {
		uint32_t a = i + i / columns, b = a + stride;
		const uint32_t quad[6] = { a, a + 1, b, b, a + 1, b + 1 };

		memcpy(&mesh->indices[6 * i], quad, sizeof(quad));
	}
	return model_make_simple_blas(model, index, error);
}

struct layout {
	struct rta_model_instance *instances;
	struct vec *colors;
};

/* Angles are in whole turns. */
static void place(struct layout *next, uint32_t blas, struct vec at, double turns, double scale,
		  struct vec color)
{
	struct vec rotation = vec_scale(vec_on_circle(turns), scale);

	*next->instances++ =
		(struct rta_model_instance){ .transform = { { rotation.x, 0, rotation.y, at.x },
							    { 0, scale, 0, at.y },
							    { -rotation.y, 0, rotation.x, at.z } },
					     .blas = blas };
	*next->colors++ = color;
}

static void arrange(struct layout *next)
{
	static const struct vec paints[] = { { 0.85, 0.10, 0.07 },
					     { 0.04, 0.42, 0.50 },
					     { 0.90, 0.86, 0.78 },
					     { 0.10, 0.18, 0.70 },
					     { 0.22, 0.55, 0.12 } };
	const struct vec gold = { 0.95, 0.56, 0.12 }, wood = { 0.30, 0.12, 0.05 }, origin = { 0 };

	place(next, FLOOR, origin, 0, 1, vec(0.78, 0.76, 0.72));
	place(next, RIM, origin, 0, 1, wood);
	place(next, KNOT, vec(0, 1.95, 0), -0.03, 1.2, gold);
	for (int i = 0; i < PANELS; i++) {
		double turns = 0.5 + 0.064 * (i - (PANELS - 1) / 2.0);

		place(next, PANEL, around_y(turns, 4.5, 0), turns, 0.92, vec(0.72, 0.16, 0.08));
	}
	for (int i = 0; i < ORNAMENTS; i++) {
		double turns = (i + 0.5) / ORNAMENTS;

		place(next, HOOP, around_y(turns, 3, 0.13), 0, 0.46, gold);
		place(next, BALL, around_y(turns, 3, 0.6), 0, 0.52, paints[i % ARRAY_SIZE(paints)]);
	}
	for (int i = 0; i < BEADS; i++)
		place(next, BALL, around_y(0.03 * (i - (BEADS - 1) / 2.0), 4.35, 0.19), 0, 0.19,
		      paints[3 * i % ARRAY_SIZE(paints)]);
}

int builtin_make(struct rta_model *model, struct materials *materials, enum builtin_detail detail,
		 struct rta_error *error)
{
	int ret;

	*model = (struct rta_model){ 0 };
	*materials = (struct materials){ kinds, new_array(INSTANCES, sizeof(*materials->colors)) };
	ret = materials->colors ? model_allocate(model, MESHES, MESHES, INSTANCES, error) :
				  fail_memory(error);
	for (uint32_t i = 0; i < MESHES && !ret; i++)
		ret = make_blas(model, i, detail, error);
	if (ret)
		rta_model_free(model);
	else
		arrange(&(struct layout){ model->instances, materials->colors });
	return ret;
}

void builtin_view(struct view_options *options)
{
	if (!options->eye.given)
		options->eye =
			(struct optional_point){ .value = { 1.5, 8.6, 12.6 }, .given = true };
	if (!options->target.given)
		options->target = (struct optional_point){ .value = { 0, 0.2, 0 }, .given = true };
	if (!options->light.given)
		options->light =
			(struct optional_point){ .value = { -11, 11, 2.5 }, .given = true };
}
