// SPDX-License-Identifier: MIT
#include "models.h"

#include "race.h"
#include "render/random.h"

struct rta_model_mesh *make_single_mesh(struct rta_model *model, uint32_t vertices,
					uint32_t triangles)
{
	*model = (struct rta_model){ 0 };
	must(model_allocate(model, 1, 1, 1, &last_error));
	must(model_make_simple_blas(model, 0, &last_error));
	must(mesh_allocate(&model->meshes[0], vertices, triangles, &last_error));
	for (int axis = 0; axis < 3; axis++)
		model->instances[0].transform[axis][axis] = 1;
	return &model->meshes[0];
}

/* Adds @mesh to the counts of @whole, and to its arrays if it has them. */
static void append_mesh(struct rta_model_mesh *whole, const struct rta_model_mesh *mesh,
			const float transform[3][4])
{
	for (size_t i = 0; whole->positions && i < mesh->vertex_count; i++)
		vec_store(&whole->positions[3 * (whole->vertex_count + i)],
			  vec_transform(transform, vec_load(&mesh->positions[3 * i])));
	for (size_t i = 0; whole->indices && i < 3 * (size_t)mesh->triangle_count; i++)
		whole->indices[3 * (size_t)whole->triangle_count + i] =
			whole->vertex_count + mesh->indices[i];
	whole->vertex_count += mesh->vertex_count;
	whole->triangle_count += mesh->triangle_count;
}

static void append_ground(struct rta_model_mesh *whole, const struct rta_model *model, double size)
{
	float positions[] = { -1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1 };
	uint32_t indices[] = { 0, 1, 2, 0, 2, 3 };
	const struct rta_model_mesh square = {
		.positions = positions, .indices = indices, .vertex_count = 4, .triangle_count = 2
	};
	struct bounds bounds;
	struct vec centre;
	float half;

	must(model_bounds(model, &bounds, &last_error));
	centre = vec_mix(bounds.low, bounds.high, 0.5);
	half = (float)(vec_length(vec_sub(bounds.high, bounds.low)) * size / 2);
	append_mesh(whole, &square,
		    (const float[3][4]){ { half, 0, 0, (float)centre.x },
					 { 0, 1, 0, (float)bounds.low.y },
					 { 0, 0, half, (float)centre.z } });
}

static void append_model(struct rta_model_mesh *whole, const struct rta_model *model,
			 double ground_size)
{
	whole->vertex_count = whole->triangle_count = 0;
	for (uint32_t i = 0; i < model->instance_count; i++) {
		const struct rta_model_instance *instance = &model->instances[i];
		const struct rta_model_blas *blas = &model->blases[instance->blas];

		for (uint32_t j = 0; j < blas->mesh_count; j++)
			append_mesh(whole, &model->meshes[blas->meshes[j]], instance->transform);
	}
	if (ground_size > 0)
		append_ground(whole, model, ground_size);
}

void flatten_model(const struct rta_model *model, double ground_size, struct rta_model *flat)
{
	struct rta_model_mesh counts = { 0 };

	append_model(&counts, model, ground_size);
	append_model(make_single_mesh(flat, counts.vertex_count, counts.triangle_count), model,
		     ground_size);
}

void make_height_field(struct rta_model *model, uint32_t cells, double relief)
{
	uint32_t side = cells + 1;
	struct rta_model_mesh *mesh = make_single_mesh(model, side * side, 2 * cells * cells);
	uint32_t *indices = mesh->indices;
	uint64_t seed = 1;

	for (uint32_t i = 0; i < side * side; i++) {
		uint32_t x = i % side, z = i / side;
		const uint32_t cell[] = { i, i + 1, i + side, i + 1, i + side + 1, i + side };
		double height = 20 * sin(x / 30.0) * sin(z / 40.0) + random_fraction(&seed);

		vec_store(&mesh->positions[3 * (size_t)i], vec(x, relief * height, z));
		if (x < cells && z < cells)
			indices = mempcpy(indices, cell, sizeof(cell));
	}
}

struct vec rotate_about_y(struct vec point, double degrees)
{
	struct vec angle = vec_on_circle(degrees / 360);

	return vec(angle.x * point.x + angle.y * point.z, point.y,
		   angle.x * point.z - angle.y * point.x);
}
