// SPDX-License-Identifier: MIT
/*
 * Primary rays a second in the board's own time, link and SDRAM included: from
 * its camera generator, and as rays from the host. The hits must be soft's.
 * Usage: board-rates [camera options] SCENE
 */
#include <stdio.h>
#include <string.h>

#include "../support/support.h"
#include "cli/rays/view.h"

struct side {
	struct rta_device *device;
	struct stage stage;
	void *hits;
};

static void open_side(struct side *side, const char *name, const struct scene *scene)
{
	MUST(rta_device_open(name, &side->device, &error));
	MUST(stage_load(&side->stage, scene, side->device, &error));
}

/* Returns the device's clocks from one counter query to the next. */
static uint64_t trace(struct side *side, struct rta_trace_desc desc, const struct rta_ray *rays)
{
	struct rta_counters counters;

	desc.scene = side->stage.top;
	free(side->hits);
	side->hits = must_calloc(rta_hits_size(&desc), 1);
	MUST(rta_read_counters(side->device, &counters, &error));
	MUST(rta_trace(side->device, &desc, rays, side->hits, &error));
	MUST(rta_read_counters(side->device, &counters, &error));
	return counters.clocks;
}

static void measure(const char *title, struct side *board, struct side *soft,
		    const struct rta_trace_desc *desc, const struct rta_ray *rays)
{
	double clocks = trace(board, *desc, rays);

	trace(soft, *desc, rays);
	if (memcmp(board->hits, soft->hits, rta_hits_size(desc)) != 0)
		errx(EXIT_FAILURE, "%s: the hits differ from soft's", title);
	printf("%-16s %u rays, %.1f clocks a ray, %.3f Mrays/s\n", title, desc->count,
	       clocks / desc->count,
	       desc->count / clocks * rta_device_identity(board->device)->clock_hz / 1e6);
	fflush(stdout);
}

static void close_side(struct side *side)
{
	free(side->hits);
	stage_free(&side->stage);
	rta_device_close(side->device);
}

int main(int argc, char **argv)
{
	struct rta_trace_desc desc = { .hit_format = RTA_HITS_COMPACT };
	struct view_options options = { .width = 512, .height = 512 };
	struct side board = { 0 }, soft = { 0 };
	struct rta_camera camera;
	struct rta_ray *rays;
	struct scene scene;
	struct view view;
	int first;

	argp_parse(&view_argp, argc, argv, 0, &first, &options);
	if (first != argc - 1)
		errx(2, "usage: board-rates [camera options] SCENE");
	MUST(scene_load(argv[first], &scene, &error));
	open_side(&soft, "soft", &scene);
	open_side(&board, "usb", &scene);
	MUST(view_set_up(&view, &options, &soft.stage, &error));

	camera = view_camera(&view, 0, 0);
	desc.count = view.width * view.height;
	rays = must_calloc(desc.count, sizeof(*rays));
	for (uint32_t i = 0; i < desc.count; i++)
		rays[i] = camera_ray(&camera, i);
	measure("from the host:", &board, &soft, &desc, rays);
	desc.ray_format = RTA_RAYS_CAMERA;
	desc.camera = &camera;
	measure("from the camera:", &board, &soft, &desc, NULL);

	free(rays);
	close_side(&board);
	close_side(&soft);
	scene_free(&scene);
	return 0;
}
