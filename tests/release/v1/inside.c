// SPDX-License-Identifier: MIT
/*
 * Which points lie inside a closed mesh? Those from which a ray crosses it an
 * odd number of times. Every ray here runs through edges and vertices of the
 * octahedron, where each crossing still counts exactly once.
 */
#include "example.h"

#define SIDE 9

static int note_parity(uint32_t ray, const struct rta_hit *hits, size_t count, void *context)
{
	char *marks = context;

	(void)hits;
	marks[ray] = count % 2 ? '#' : '.';
	return 0;
}

int main(void)
{
	static const float corners[] = { 3.5f, 0,     0, -3.5f, 0, 0,	 0, 3.5f, 0,
					 0,    -3.5f, 0, 0,	0, 3.5f, 0, 0,	  -3.5f };
	static const uint32_t faces[] = { 0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
					  2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5 };
	const struct rta_mesh octahedron = { corners, faces, 6, 8, RTA_GEOMETRY_OPAQUE };
	struct rta_ray rays[SIDE][SIDE];
	struct rta_ray_batch batch = { .rays = rays, .count = SIDE * SIDE };
	struct rta_device *device;
	struct rta_buffer *scene;
	char marks[SIDE][SIDE];

	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			rays[y][x] =
				(struct rta_ray){ .origin = { (float)(x - 4), (float)(y - 4), 0 },
						  .direction = { 1, 0, 0 },
						  .tmax = 100 };

	check(rta_device_open(NULL, &device, &error));
	check(rta_build_scene(device, &octahedron, 1, &scene, &error));
	batch.scene = rta_buffer_address(scene);
	check(rta_trace_all(device, &batch, note_parity, marks, &error));
	rta_device_close(device);
	for (int y = 0; y < SIDE; y++)
		printf("%.*s\n", SIDE, marks[y]);
	return 0;
}
