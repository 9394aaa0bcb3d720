// SPDX-License-Identifier: MIT
/*
 * What a candidate costs on the RTL, for several lengths of list.
 *
 * usage: candidate-clocks [DEVICE]
 */
#include <math.h>
#include <stdio.h>

#include <rtaccel/rtaccel.h>

#include "../support/support.h"

#define LAYERS 64
#define MANY_LAYERS 512
#define MOST_RAYS 256
#define MOST_RECORDS 8192

/* Every ray of clocks_per_candidate() crosses all the layers. */
static struct rta_buffer *build_layers(struct rta_device *device, uint32_t layers, float spacing)
{
	float corners[MANY_LAYERS][3][3] = { 0 };
	const struct rta_mesh mesh = { .positions = corners[0][0],
				       .vertex_count = 3 * layers,
				       .triangle_count = layers };
	struct rta_buffer *model;

	for (uint32_t i = 0; i < layers; i++) {
		corners[i][1][0] = corners[i][2][1] = 4;
		corners[i][0][2] = corners[i][1][2] = corners[i][2][2] = 1 + spacing * (float)i;
	}
	MUST(rta_build_scene(device, &mesh, 1, &model, &error));
	return model;
}

static double clocks_per_candidate(struct rta_device *device, rta_address model, uint32_t length)
{
	static struct rta_ray rays[MOST_RAYS];
	static struct rta_hit hits[MOST_RECORDS];
	const struct rta_trace_desc desc = {
		.scene = model,
		.count = MOST_RECORDS / length < MOST_RAYS ? MOST_RECORDS / length : MOST_RAYS,
		.hit_format = RTA_HITS_ALL_CANDIDATES,
		.candidates = length,
	};
	struct rta_counters counters;
	uint32_t found = 0;

	for (uint32_t i = 0; i < desc.count; i++)
		rays[i] = (struct rta_ray){
			{ 1 + (float)i / MOST_RAYS, 1, 0 }, 0, { 0, 0, 1 }, INFINITY
		};
	MUST(rta_read_counters(device, &counters, &error));
	MUST(rta_trace(device, &desc, rays, hits, &error));
	MUST(rta_read_counters(device, &counters, &error));
	for (uint32_t i = 0; i < desc.count * length; i++)
		found += hits[i].status != RTA_MISS;
	return (double)counters.trace_clocks / found;
}

int main(int argc, char **argv)
{
	struct rta_buffer *models[3];
	struct rta_device *device;

	MUST(rta_device_open(argc > 1 ? argv[1] : "sim", &device, &error));
	models[0] = build_layers(device, LAYERS, 1);
	models[1] = build_layers(device, LAYERS, 0);
	models[2] = build_layers(device, MANY_LAYERS, 1);
	printf("Clocks a candidate, among triangles\n   K %8d spread %4d coincident %8d spread\n",
	       LAYERS, LAYERS, MANY_LAYERS);
	for (uint32_t length = 1; length <= 512; length *= 8) {
		printf("%4u", length);
		for (int i = 0; i < 3; i++)
			printf(" %15.0f",
			       clocks_per_candidate(device, rta_buffer_address(models[i]), length));
		putchar('\n');
	}
	rta_device_close(device);
	return 0;
}
