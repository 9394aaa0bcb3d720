// SPDX-License-Identifier: MIT
/* The driver's own costs: a buffer among many, and how soon a cancelled build ends. */
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "models.h"
#include "ours.h"

#define FEW_BUFFERS 20000
#define MANY_BUFFERS 200000
#define BUILD_CELLS 1415 /* four million triangles */
#define CANCELLATIONS 12

struct buffers {
	struct rta_device *device;
	struct rta_buffer **items;
	uint32_t count;
};

/* Makes them all, replaces every other one with a larger one, and frees them oldest first. */
static void churn(void *context)
{
	const struct buffers *buffers = context;
	struct rta_buffer **items = buffers->items;

	for (uint32_t i = 0; i < buffers->count; i++)
		must(rta_buffer_create(buffers->device, RTA_HEAP_DEVICE, 64, &items[i],
				       &last_error));
	for (uint32_t i = 0; i < buffers->count; i += 2) {
		rta_buffer_destroy(items[i]);
		must(rta_buffer_create(buffers->device, RTA_HEAP_DEVICE, 300, &items[i],
				       &last_error));
	}
	for (uint32_t i = 0; i < buffers->count; i++)
		rta_buffer_destroy(items[i]);
}

static void compare_buffer_counts(struct race_options *options, const char *name)
{
	struct buffers sets[] = { { .count = MANY_BUFFERS }, { .count = FEW_BUFFERS } };
	struct runner runners[2];

	if (!row_is_wanted(options, name))
		return;
	for (int i = 0; i < 2; i++) {
		sets[i].device = open_soft(1, NULL);
		sets[i].items = must_allocate(sets[i].count, sizeof(*sets[i].items));
		runners[i] = (struct runner){ .run = churn, .context = &sets[i] };
	}
	race(options, runners, 2);
	report(options, name, "us each", 1e6 * runners[0].seconds / MANY_BUFFERS,
	       1e6 * runners[1].seconds / FEW_BUFFERS, "among 200,000 against 20,000");
	for (int i = 0; i < 2; i++) {
		rta_device_close(sets[i].device);
		free(sets[i].items);
	}
}

static const struct race_options wall_clock;

struct cancellation {
	struct rta_device *device;
	double delay, time;
};

static void *cancel_later(void *context)
{
	struct cancellation *cancellation = context;

	usleep((useconds_t)(1e6 * cancellation->delay));
	cancellation->time = now(&wall_clock);
	rta_device_cancel(cancellation->device);
	return NULL;
}

/* Returns the time at which the build ended. */
static double build(struct rta_device *device, const struct rta_mesh *mesh)
{
	struct rta_buffer *blas;
	int ret = rta_build_meshes(device, mesh, 1, 0, &blas, &last_error);
	double end = now(&wall_clock);

	must(ret == -ECANCELED ? 0 : ret);
	rta_buffer_destroy(blas);
	return end;
}

/* This row gives the worst of its runs, which are cancelled at evenly spaced times. */
static void cancel_builds(struct race_options *options, const char *name)
{
	double whole, worst = 0;
	struct rta_device *device;
	struct rta_model model;
	struct rta_mesh mesh;

	if (!row_is_wanted(options, name))
		return;
	make_height_field(&model, BUILD_CELLS, 1);
	mesh = (struct rta_mesh){ model.meshes->positions, model.meshes->indices,
				  model.meshes->vertex_count, model.meshes->triangle_count,
				  RTA_GEOMETRY_OPAQUE };
	device = open_soft(1, NULL);
	keep_to_one_core(false);
	whole = -now(&wall_clock);
	whole += build(device, &mesh);
	for (int i = 0; i < CANCELLATIONS; i++) {
		struct cancellation cancellation = { device, whole * i / CANCELLATIONS, 0 };
		pthread_t thread = start_thread(cancel_later, &cancellation);
		double end = build(device, &mesh);

		pthread_join(thread, NULL);
		worst = fmax(worst, end - cancellation.time);
		must(rta_device_reset(device, &last_error));
	}
	report(options, name, "ms", 1e3 * worst, 1e3 * whole, "the slowest end against the build");
	rta_device_close(device);
	rta_model_free(&model);
}

int main(int argc, char **argv)
{
	static const struct argp_child children[] = { { .argp = &race_argp }, { 0 } };
	static const struct argp argp = {
		.doc = "Time buffers among many, and builds that are cancelled.",
		.children = children,
	};
	struct race_options options = { 0 };

	argp_parse(&argp, argc, argv, 0, NULL, &options);
	compare_buffer_counts(&options, "buffers");
	cancel_builds(&options, "cancelled_build");
	end_report(&options);
	return 0;
}
