// SPDX-License-Identifier: MIT
/* One ray and one triangle: cc triangle.c $(pkg-config --cflags --libs rtaccel) */
#include <stdio.h>

#include <rtaccel/rtaccel.h>

int main(void)
{
	const float corners[] = { 0, 0, 0, 4, 0, 0, 0, 4, 0 };
	const struct rta_mesh mesh = { corners, NULL, 3, 1, RTA_GEOMETRY_OPAQUE };
	const struct rta_ray ray = { .origin = { 1, 2, -3 },
				     .direction = { 0, 0, 1 },
				     .tmax = 100 };
	struct rta_device *device;
	struct rta_buffer *scene;
	struct rta_error error;
	struct rta_hit hit;
	int ret;

	ret = rta_device_open(NULL, &device, &error); /* RTACCEL_DEVICE chooses */
	if (!ret) {
		ret = rta_build_scene(device, &mesh, 1, &scene, &error);
		if (!ret)
			ret = rta_trace_ray(device, rta_buffer_address(scene), &ray, NULL, &hit,
					    &error);
		rta_device_close(device);
	}
	if (ret)
		fprintf(stderr, "%s\n", error.message);
	else if (hit.status == RTA_HIT_TRIANGLE)
		printf("hit triangle %u at t = %g, u = %g, v = %g\n", hit.primitive, hit.t, hit.u,
		       hit.v);
	return ret != 0;
}
