// SPDX-License-Identifier: MIT
#include "ground.h"

#include "race.h"

struct mesh *make_single_mesh(struct scene *scene, uint32_t vertices, uint32_t triangles)
{
	*scene = (struct scene){ 0 };
	must(scene_allocate(scene, 1, 1, 1, &last_error));
	must(scene_make_simple_shape(scene, 0, &last_error));
	must(mesh_allocate(&scene->meshes[0], vertices, triangles, &last_error));
	for (int axis = 0; axis < 3; axis++)
		scene->instances[0].transform[axis][axis] = 1;
	return &scene->meshes[0];
}

/* Adds @mesh to the counts of @whole, and to its arrays if it has them. */
static void append_mesh(struct mesh *whole, const struct mesh *mesh, const float transform[3][4])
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

static void append_ground(struct mesh *whole, const struct scene *scene, double size)
{
	float positions[] = { -1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1 };
	uint32_t indices[] = { 0, 1, 2, 0, 2, 3 };
	const struct mesh square = {
		.positions = positions, .indices = indices, .vertex_count = 4, .triangle_count = 2
	};
	struct bounds bounds;
	struct vec centre;
	float half;

	must(scene_bounds(scene, &bounds, &last_error));
	centre = vec_mix(bounds.low, bounds.high, 0.5);
	half = (float)(vec_length(vec_sub(bounds.high, bounds.low)) * size / 2);
	append_mesh(whole, &square,
		    (const float[3][4]){ { half, 0, 0, (float)centre.x },
					 { 0, 1, 0, (float)bounds.low.y },
					 { 0, 0, half, (float)centre.z } });
}

static void append_scene(struct mesh *whole, const struct scene *scene, double ground_size)
{
	whole->vertex_count = whole->triangle_count = 0;
	for (uint32_t i = 0; i < scene->instance_count; i++) {
		const struct instance *instance = &scene->instances[i];
		const struct shape *shape = &scene->shapes[instance->shape];

		for (uint32_t j = 0; j < shape->mesh_count; j++)
			append_mesh(whole, &scene->meshes[shape->meshes[j]], instance->transform);
	}
	if (ground_size > 0)
		append_ground(whole, scene, ground_size);
}

void flatten_scene(const struct scene *scene, double ground_size, struct scene *flat)
{
	struct mesh counts = { 0 };

	append_scene(&counts, scene, ground_size);
	append_scene(make_single_mesh(flat, counts.vertex_count, counts.triangle_count), scene,
		     ground_size);
}
