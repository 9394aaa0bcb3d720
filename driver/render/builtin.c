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
	enum surface_kind kind;
} blases[MESHES] = {
	[FLOOR] = { floor_patch, 10, 10, SURFACE_TILED },
	[RIM] = { rim_patch, 96, 12, SURFACE_PLAIN },
	[KNOT] = { knot_patch, 288, 28, SURFACE_PLAIN },
	[HOOP] = { hoop_patch, 48, 16, SURFACE_PLAIN },
	[PANEL] = { panel_patch, 1, 1, SURFACE_LATTICE },
	[BALL] = { NULL, 0, 0, SURFACE_SPHERE },
};

static int make_blas(struct rta_model *model, uint32_t index, enum builtin_detail detail,
		     struct rta_error *error)
{
	const uint32_t columns = howmany(blases[index].columns, detail), stride = columns + 1;
	const uint32_t rows = howmany(blases[index].rows, detail);
	struct rta_model_mesh *mesh = &model->meshes[index];
	int ret;

	ret = mesh_allocate(mesh, columns ? stride * (rows + 1) : 0, 2 * columns * rows, error);
	if (ret)
		return ret;
	mesh->kind = blases[index].kind;
	for (uint32_t i = 0; i < mesh->vertex_count; i++) {
		uint32_t column = i % stride, row = i / stride;

		vec_store(&mesh->positions[3 * i],
			  blases[index].point((double)column / columns, (double)row / rows));
	}
	for (uint32_t i = 0; i < columns * rows; i++) {
		uint32_t a = i + i / columns, b = a + stride;
		const uint32_t quad[6] = { a, a + 1, b, b, a + 1, b + 1 };

		memcpy(&mesh->indices[6 * i], quad, sizeof(quad));
	}
	return model_make_simple_blas(model, index, error);
}

static void place(struct rta_model *model, uint32_t blas, struct vec at, double turns, double scale,
		  struct vec color)
{
	struct rta_model_instance *instance = &model->instances[model->instance_count];
	struct vec turn = vec_scale(vec_on_circle(turns), scale);

	*instance = (struct rta_model_instance){ .transform = { { turn.x, 0, turn.y, at.x },
								{ 0, scale, 0, at.y },
								{ -turn.y, 0, turn.x, at.z } },
						 .blas = blas };
	model->colors[model->instance_count++] = color;
}

static void arrange(struct rta_model *model)
{
	static const struct vec paints[] = { { 0.85, 0.10, 0.07 },
					     { 0.04, 0.42, 0.50 },
					     { 0.90, 0.86, 0.78 },
					     { 0.10, 0.18, 0.70 },
					     { 0.22, 0.55, 0.12 } };
	const struct vec gold = { 0.95, 0.56, 0.12 }, wood = { 0.30, 0.12, 0.05 }, origin = { 0 };

	model->instance_count = 0;
	place(model, FLOOR, origin, 0, 1, vec(0.78, 0.76, 0.72));
	place(model, RIM, origin, 0, 1, wood);
	place(model, KNOT, vec(0, 1.95, 0), -0.03, 1.2, gold);
	for (int i = 0; i < PANELS; i++) {
		double turns = 0.5 + 0.064 * (i - (PANELS - 1) / 2.0);

		place(model, PANEL, around_y(turns, 4.5, 0), turns, 0.92, vec(0.72, 0.16, 0.08));
	}
	for (int i = 0; i < ORNAMENTS; i++) {
		double turns = (i + 0.5) / ORNAMENTS;

		place(model, HOOP, around_y(turns, 3, 0.13), 0, 0.46, gold);
		place(model, BALL, around_y(turns, 3, 0.6), 0, 0.52,
		      paints[i % ARRAY_SIZE(paints)]);
	}
	for (int i = 0; i < BEADS; i++)
		place(model, BALL, around_y(0.03 * (i - (BEADS - 1) / 2.0), 4.35, 0.19), 0, 0.19,
		      paints[3 * i % ARRAY_SIZE(paints)]);
}

int builtin_make(struct rta_model *model, enum builtin_detail detail, struct rta_error *error)
{
	int ret;

	*model = (struct rta_model){ .colors = new_array(INSTANCES, sizeof(*model->colors)) };
	ret = model->colors ? model_allocate(model, MESHES, MESHES, INSTANCES, error) :
			      fail_memory(error);
	for (uint32_t i = 0; i < MESHES && !ret; i++)
		ret = make_blas(model, i, detail, error);
	if (ret)
		rta_model_free(model);
	else
		arrange(model);
	return ret;
}

void builtin_view(struct view_options *options)
{
	if (!options->eye.given)
		options->eye = (struct optional_point){ { 1.5, 8.6, 12.6 }, true };
	if (!options->target.given)
		options->target = (struct optional_point){ { 0, 0.2, 0 }, true };
	if (!options->light.given)
		options->light = (struct optional_point){ { -11, 11, 2.5 }, true };
}
