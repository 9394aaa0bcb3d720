// SPDX-License-Identifier: MIT
/* A scene's arrays, and its measurements. */
#include "cli/scene/scene.h"

#include "cli/util.h"

static const struct bounds no_bounds = { { INFINITY, INFINITY, INFINITY },
					 { -INFINITY, -INFINITY, -INFINITY } };

int scene_allocate(struct scene *scene, uint32_t meshes, uint32_t shapes, uint32_t instances,
		   struct rta_error *error)
{
	if (instances > RTA_MAX_INSTANCES)
		return failure(error, -E2BIG, "%u instances exceed the limit of %u", instances,
			       RTA_MAX_INSTANCES);
	scene->meshes = new_array(meshes, sizeof(*scene->meshes));
	scene->shapes = new_array(shapes, sizeof(*scene->shapes));
	scene->instances = new_array(instances, sizeof(*scene->instances));
	if (!scene->meshes || !scene->shapes || !scene->instances)
		return fail_memory(error);
	scene->mesh_count = meshes;
	scene->shape_count = shapes;
	scene->instance_count = instances;
	return 0;
}

int scene_make_simple_shape(struct scene *scene, uint32_t index, struct rta_error *error)
{
	struct shape *shape = &scene->shapes[index];

	shape->meshes = malloc(sizeof(*shape->meshes));
	if (!shape->meshes)
		return fail_memory(error);
	shape->meshes[0] = index;
	shape->mesh_count = 1;
	return 0;
}

int mesh_allocate(struct mesh *mesh, uint32_t vertices, uint32_t triangles, struct rta_error *error)
{
	if (triangles > RTA_MAX_PRIMITIVES)
		return failure(error, -E2BIG, "%u triangles in one mesh exceed the limit of %u",
			       triangles, RTA_MAX_PRIMITIVES);
	*mesh = (struct mesh){
		.positions = new_array(vertices, sizeof(float[3])),
		.indices = new_array(triangles, sizeof(uint32_t[3])),
		.vertex_count = vertices,
		.triangle_count = triangles,
	};
	return mesh->positions && mesh->indices ? 0 : fail_memory(error);
}

void scene_free(struct scene *scene)
{
	for (uint32_t i = 0; i < scene->mesh_count; i++) {
		free(scene->meshes[i].positions);
		free(scene->meshes[i].indices);
	}
	for (uint32_t i = 0; i < scene->shape_count; i++)
		free(scene->shapes[i].meshes);
	free(scene->meshes);
	free(scene->shapes);
	free(scene->instances);
	free(scene->colors);
	free(scene->structures);
	input_close(&scene->file);
	*scene = (struct scene){ 0 };
}

uint64_t shape_triangles(const struct scene *scene, const struct shape *shape)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < shape->mesh_count; i++)
		count += scene->meshes[shape->meshes[i]].triangle_count;
	return count;
}

uint64_t scene_triangles(const struct scene *scene)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < scene->shape_count; i++)
		count += shape_triangles(scene, &scene->shapes[i]);
	return count;
}

uint64_t scene_placed_triangles(const struct scene *scene)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < scene->instance_count; i++)
		count += shape_triangles(scene, &scene->shapes[scene->instances[i].shape]);
	return count;
}

struct vec bounds_corner(const struct bounds *bounds, unsigned int index)
{
	return vec(index & 1 ? bounds->high.x : bounds->low.x,
		   index & 2 ? bounds->high.y : bounds->low.y,
		   index & 4 ? bounds->high.z : bounds->low.z);
}

static void include_point(struct bounds *b, struct vec p)
{
	if (!isfinite(p.x + p.y + p.z))
		return;
	b->low = vec(MIN(b->low.x, p.x), MIN(b->low.y, p.y), MIN(b->low.z, p.z));
	b->high = vec(MAX(b->high.x, p.x), MAX(b->high.y, p.y), MAX(b->high.z, p.z));
}

static void include_mesh(struct bounds *bounds, const struct mesh *mesh)
{
	for (uint32_t i = 0; i < mesh->triangle_count; i++)
		for (unsigned int corner = 0; corner < 3; corner++)
			include_point(bounds, mesh_corner(mesh, i, corner));
}

int scene_bounds(const struct scene *scene, struct bounds *bounds, struct rta_error *error)
{
	struct bounds *of_shape = new_array(scene->shape_count, sizeof(*of_shape));

	if (!of_shape)
		return fail_memory(error);
	for (uint32_t i = 0; i < scene->shape_count; i++) {
		of_shape[i] = no_bounds;
		for (uint32_t j = 0; j < scene->shapes[i].mesh_count; j++)
			include_mesh(&of_shape[i], &scene->meshes[scene->shapes[i].meshes[j]]);
	}

	*bounds = no_bounds;
	for (uint32_t i = 0; i < scene->instance_count; i++) {
		const struct instance *instance = &scene->instances[i];

		for (unsigned int corner = 0; corner < 8; corner++)
			include_point(
				bounds,
				vec_transform(instance->transform,
					      bounds_corner(&of_shape[instance->shape], corner)));
	}
	if (bounds->low.x > bounds->high.x)
		*bounds = (struct bounds){ 0 };
	free(of_shape);
	return 0;
}
