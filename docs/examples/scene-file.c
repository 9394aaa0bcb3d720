// SPDX-License-Identifier: MIT
/*
 * The height of a roof in a file with map coordinates:
 *   cc scene-file.c $(pkg-config --cflags --libs rtaccel-scene) && ./a.out scene-file.obj
 */
#include <rtaccel/scene.h>

#include "example.h"

int main(int argc, char **argv)
{
	const double above[3] = { 512343.25, 5403212.06, 300 };
	struct rta_ray ray = { .direction = { 0, 0, -1 }, .tmax = 1000 };
	struct rta_device *device;
	struct rta_scene scene;
	struct rta_hit hit;

	check(rta_device_open(NULL, &device, &error));
	check(rta_scene_open(device, argc > 1 ? argv[1] : "scene-file.obj", NULL, &scene, &error));

	/* Subtract in doubles: as a float, that northing would be 6 cm off. */
	for (int axis = 0; axis < 3; axis++)
		ray.origin[axis] = (float)(above[axis] - scene.model->origin[axis]);
	check(rta_trace_ray(device, scene.address, &ray, NULL, &hit, &error));

	printf("origin %.0f, %.0f, %.0f\n", scene.model->origin[0], scene.model->origin[1],
	       scene.model->origin[2]);
	if (hit.status == RTA_HIT_TRIANGLE)
		printf("triangle %u is at a height of %.3f\n", hit.primitive, above[2] - hit.t);
	rta_scene_close(&scene);
	rta_device_close(device);
	return 0;
}
