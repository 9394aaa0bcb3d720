// SPDX-License-Identifier: MIT
/* A wave runs along a ribbon. Each frame is one submission: move, refit both levels, trace. */
#include "example.h"

#define SEGMENTS 16
#define FRAMES 4

/* A ridge of height 8, at x = 4 * frame + 2. */
static void shape_ribbon(float vertices[SEGMENTS + 1][2][3], int frame)
{
	for (int x = 0; x <= SEGMENTS; x++) {
		int height = 8 - 2 * abs(x - (4 * frame + 2));

		for (int side = 0; side < 2; side++) {
			vertices[x][side][0] = (float)x;
			vertices[x][side][1] = (float)(height > 0 ? height : 0);
			vertices[x][side][2] = (float)side;
		}
	}
}

static rta_address upload_indices(struct rta_device *device)
{
	static const int quad[6] = { 0, 1, 2, 2, 1, 3 };
	uint16_t indices[6 * SEGMENTS];

	for (int i = 0; i < 6 * SEGMENTS; i++)
		indices[i] = (uint16_t)(i / 6 * 2 + quad[i % 6]);
	return upload(device, indices, sizeof(indices));
}

/* Straight down from y = 10, one on each segment. */
static rta_address upload_rays(struct rta_device *device)
{
	struct rta_ray rays[SEGMENTS];

	for (int i = 0; i < SEGMENTS; i++)
		rays[i] = (struct rta_ray){ .origin = { (float)i + 0.5f, 10, 0.25f },
					    .direction = { 0, -1, 0 },
					    .tmax = 20 };
	return upload(device, rays, sizeof(rays));
}

static void update_next_time(struct rta_build_desc *desc)
{
	desc->inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
	desc->source = desc->dest;
}

static void animate(struct rta_device *device, rta_address vertex_buffer,
		    struct rta_build_desc *bottom, struct rta_build_desc *top)
{
	float vertices[SEGMENTS + 1][2][3];
	struct rta_hit hits[SEGMENTS] = { 0 };
	const rta_address hit_buffer = upload(device, hits, sizeof(hits));
	const struct rta_command commands[] = {
		{ .type = RTA_COMMAND_WRITE,
		  .write = { vertex_buffer, vertices, sizeof(vertices) } },
		{ .type = RTA_COMMAND_BUILD, .build.desc = bottom },
		{ .type = RTA_COMMAND_BUILD, .build.desc = top },
		{ .type = RTA_COMMAND_TRACE,
		  .trace = { { .scene = top->dest, .count = SEGMENTS },
			     upload_rays(device),
			     hit_buffer } },
	};

	for (int frame = 0; frame < FRAMES; frame++) {
		uint64_t fence;

		shape_ribbon(vertices, frame);
		check(rta_submit(device, commands, 4, &fence, &error));

		/* Submitting copied the descriptors, so they may change while the device works. */
		update_next_time(bottom);
		update_next_time(top);

		check(rta_wait(device, fence, RTA_FOREVER, &error));
		check(rta_read(device, hit_buffer, hits, sizeof(hits), &error));
		printf("frame %d:", frame);
		for (int i = 0; i < SEGMENTS; i++)
			printf(" %.0f", 10 - hits[i].t);
		putchar('\n');
	}
}

int main(void)
{
	static const float blank[SEGMENTS + 1][2][3];
	struct rta_geometry_desc ribbon = { .type = RTA_GEOMETRY_TRIANGLES,
					    .flags = RTA_GEOMETRY_OPAQUE };
	struct rta_instance_desc instance = {
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } }, .mask = 0xff
	};
	struct rta_build_desc bottom = { .inputs = { .type = RTA_BOTTOM_LEVEL,
						     .flags = RTA_BUILD_ALLOW_UPDATE,
						     .count = 1,
						     .geometries = &ribbon } };
	struct rta_build_desc top = {
		.inputs = { .type = RTA_TOP_LEVEL, .flags = RTA_BUILD_ALLOW_UPDATE, .count = 1 }
	};
	struct rta_device *device;

	check(rta_device_open(NULL, &device, &error));
	ribbon.triangles = (struct rta_triangles_desc){
		.index_format = RTA_FORMAT_R16_UINT,
		.vertex_format = RTA_FORMAT_R32G32B32_FLOAT,
		.index_count = 6 * SEGMENTS,
		.vertex_count = 2 * (SEGMENTS + 1),
		.indices = upload_indices(device),
		.vertices = { upload(device, blank, sizeof(blank)), sizeof(float[3]) },
	};
	bottom.dest = room_for(device, &bottom.inputs);
	instance.structure = bottom.dest;
	top.inputs.instances = upload(device, &instance, sizeof(instance));
	top.dest = room_for(device, &top.inputs);

	animate(device, ribbon.triangles.vertices.address, &bottom, &top);
	rta_device_close(device);
	return 0;
}
