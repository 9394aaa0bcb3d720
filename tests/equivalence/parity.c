// SPDX-License-Identifier: MIT
/*
 * Rays from inside a closed mesh, most aimed at its vertices and edges, must all
 * cross it an odd number of times on soft. Another device must give a sample of
 * them the same lists.
 *
 * usage: parity RAYS [DEVICE SAMPLE [MESH.obj]]
 */
#include <math.h>
#include <stdio.h>

#include "../support/shapes.h"
#include "../support/support.h"
#include "base/util.h"
#include "script.h"

#define ORIGINS 64
#define GENERATED_TRIANGLES 2000

/* Only the plainest OBJ: triangles, with positive indices and nothing else at a corner. */
static void read_obj(struct shape *shape, const char *path)
{
	FILE *file = fopen(path, "r");
	char line[256];
	uint32_t c[3];
	float v[3];

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	*shape = (struct shape){ 0 };
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "v %f %f %f", &v[0], &v[1], &v[2]) == 3)
			shape_add_vertex(shape, v[0], v[1], v[2]);
		else if (sscanf(line, "f %u %u %u", &c[0], &c[1], &c[2]) == 3)
			shape_add_triangle(shape, c[0] - 1, c[1] - 1, c[2] - 1);
	}
	fclose(file);
	if (!shape->triangle_count)
		errx(EXIT_FAILURE, "%s: no triangles in the form \"f A B C\"", path);
}

static double dot(const double a[3], const double b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* By the winding number, from Van Oosterom and Strackee's solid angle, which takes no ray. */
static bool is_inside(const struct shape *shape, const float point[3])
{
	double half_angles = 0;

	for (uint32_t t = 0; t < shape->triangle_count; t++) {
		double p[3][3], length[3], volume = 0, base;

		for (int i = 0; i < 3; i++) {
			for (int k = 0; k < 3; k++)
				p[i][k] = (double)shape->vertices[shape->triangles[t][i]][k] -
					  point[k];
			length[i] = sqrt(dot(p[i], p[i]));
		}
		base = length[0] * length[1] * length[2];
		for (int i = 0; i < 3; i++) {
			int j = (i + 1) % 3, k = (i + 2) % 3;

			volume += p[0][i] * (p[1][j] * p[2][k] - p[1][k] * p[2][j]);
			base += dot(p[i], p[j]) * length[k];
		}
		half_angles += atan2(volume, base);
	}
	return fabs(fabs(half_angles) - 2 * M_PI) < 1e-3;
}

static void find_origin(const struct shape *shape, struct random *random, float origin[3])
{
	for (int tries = 0; tries < 1000; tries++) {
		const float *a = shape->vertices[random_below(random, shape->vertex_count)];
		const float *b = shape->vertices[random_below(random, shape->vertex_count)];

		/* Anywhere in their box, since the line between them may lie in the surface. */
		for (int k = 0; k < 3; k++)
			origin[k] = a[k] + (b[k] - a[k]) * random_unit(random);
		if (a != b && is_inside(shape, origin))
			return;
	}
	errx(EXIT_FAILURE, "the mesh has no inside");
}

static struct rta_ray *make_rays(const struct shape *shape, struct random *random, uint32_t count)
{
	struct rta_ray *rays = must_calloc(count, sizeof(*rays));
	float origins[ORIGINS][3];

	for (int i = 0; i < ORIGINS; i++)
		find_origin(shape, random, origins[i]);
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t *corners =
			shape->triangles[random_below(random, shape->triangle_count)];
		const float *a = shape->vertices[corners[i % 3]];
		const float *b = shape->vertices[corners[(i + 1) % 3]];
		const float *origin = RANDOM_ITEM(random, origins);
		const float along = one_in(random, 2) ? 0 : random_unit(random);
		const bool anywhere = one_in(random, 10);

		for (int k = 0; k < 3; k++) {
			rays[i].origin[k] = origin[k];
			rays[i].direction[k] = anywhere ? random_signed(random) :
							  a[k] + along * (b[k] - a[k]) - origin[k];
		}
		rays[i].tmax = INFINITY;
	}
	return rays;
}

static int check_list(uint32_t ray, const struct rta_hit *hits, size_t count, void *digests)
{
	if (count % 2 == 0 || hits[0].status == RTA_INVALID_RAY)
		errx(EXIT_FAILURE, "ray %u has %zu records", ray, count);
	note((uint64_t *)digests + ray, hits, count * sizeof(*hits));
	return 0;
}

/* Returns a digest of each ray's list. */
static uint64_t *list_hits(const char *name, const struct shape *shape, const struct rta_ray *rays,
			   uint32_t count)
{
	const struct rta_mesh mesh = shape_mesh(shape, RTA_GEOMETRY_OPAQUE);
	struct rta_ray_batch batch = { .rays = rays, .count = count };
	uint64_t *digests = must_calloc(count, sizeof(*digests));
	struct rta_device *device;
	struct rta_buffer *scene;

	MUST(rta_device_open(name, &device, &error));
	MUST(rta_build_scene(device, &mesh, 1, &scene, &error));
	batch.scene = rta_buffer_address(scene);
	MUST(rta_trace_all(device, &batch, check_list, digests, &error));
	rta_device_close(device);
	printf("%s: %u rays all cross %u triangles an odd number of times\n", name, count,
	       shape->triangle_count);
	return digests;
}

int main(int argc, char **argv)
{
	struct random random = { 1 };
	uint64_t *digests, *others;
	uint32_t count, sample;
	struct rta_ray *rays;
	struct shape shape;

	if (argc != 2 && argc != 4 && argc != 5)
		errx(2, "usage: parity RAYS [DEVICE SAMPLE [MESH.obj]]");
	count = strtoul(argv[1], NULL, 10);
	if (argc == 5)
		read_obj(&shape, argv[4]);
	else
		shape_init(&shape, SHAPE_CLOSED, GENERATED_TRIANGLES, &random, &random);
	rays = make_rays(&shape, &random, count);
	digests = list_hits("soft", &shape, rays, count);

	if (argc > 2) {
		sample = MIN(strtoul(argv[3], NULL, 10), count);
		others = list_hits(argv[2], &shape, rays, sample);
		for (uint32_t i = 0; i < sample; i++)
			if (others[i] != digests[i])
				errx(EXIT_FAILURE, "ray %u has another list on %s", i, argv[2]);
		free(others);
	}
	free(digests);
	free(rays);
	shape_free(&shape);
	return EXIT_SUCCESS;
}
