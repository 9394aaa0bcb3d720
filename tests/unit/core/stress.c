// SPDX-License-Identifier: MIT
/*
 * usage: stress [STEPS [SEED]]
 *
 * Many threads build, trace, overwrite, free, cancel and reset on one device. Each result must be
 * one that some order of the calls explains. It finds most under TSan and ASan.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "rig.h"
#include "terrain.h"

enum {
	THREADS = 6,
	SCENES = 3,
	DEPTHS = 4,
	MOST_RAYS = 4096,
	SPARE_SIZE = 1 << 19,
};

static unsigned int steps = 600;
static uint64_t seed = 1;

struct world {
	struct rta_device *device;
	bool simulated, cancels;
	struct rta_mesh meshes[DEPTHS];
	struct rta_ray rays[MOST_RAYS];

	/* These only change by whole updates, so they can always be traced. */
	struct scene animated[SCENES];

	/* These are overwritten and freed under the threads that still use their addresses. */
	_Atomic(struct rta_buffer *) doomed[SCENES];
	_Atomic rta_address doomed_addresses[SCENES];

	atomic_uint hits, refusals, failures;
};

struct client {
	pthread_t thread;
	struct world *world;
	struct random random;
	struct rta_queue *queue;
	struct rta_buffer *rays, *hits, *spare;
	struct rta_hit results[MOST_RAYS];
	struct rta_error error;
};

static void complain(struct client *client, const char *what)
{
	fprintf(stderr, "seed %llu: %s\n", (unsigned long long)seed, what);
	client->world->failures++;
}

/* Returns whether the call succeeded. A cancelled update can leave even an animated scene stale. */
static bool expect(struct client *client, int ret, bool may_be_gone)
{
	const bool cancels = client->world->cancels;

	if (!ret)
		return true;
	client->world->refusals++;
	if (!(cancels && (ret == -ECANCELED || ret == -ESTALE)) &&
	    !(may_be_gone && (ret == -EINVAL || ret == -ESTALE || ret == -EFAULT)))
		complain(client, client->error.message);
	return false;
}

static bool run_somehow(struct client *client, const struct rta_command *commands, uint32_t count,
			bool may_be_gone)
{
	struct rta_device *device = client->world->device;
	struct rta_queue *queue =
		one_in(&client->random, 4) ? rta_default_queue(device) : client->queue;
	uint64_t fence;
	int ret;

	if (one_in(&client->random, 2))
		return expect(client, rta_run(device, commands, count, &client->error),
			      may_be_gone);
	ret = rta_queue_submit(queue, commands, count, &fence, &client->error);
	if (!ret)
		ret = rta_queue_wait(queue, fence, RTA_FOREVER, &client->error);
	return expect(client, ret, may_be_gone);
}

/* A scene that changed under a trace would give some rays another depth, or none. */
static void check_hits(struct client *client, const struct rta_hit *hits, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		if (hits[i].status != RTA_HIT_TRIANGLE || roundf(hits[i].t) != roundf(hits[0].t) ||
		    hits[i].t < 2.5f || hits[i].t > 3 + DEPTHS) {
			complain(client, "a hit belongs to no version of the scene");
			return;
		}
	}
	client->world->hits++;
}

static void trace(struct client *client, rta_address scene, bool may_be_gone)
{
	const struct world *world = client->world;
	const uint32_t counts[] = { 1, 1, 20, world->simulated ? 8 : MOST_RAYS };
	const struct rta_command command = {
		RTA_COMMAND_TRACE,
		.trace = { { .scene = scene, .count = RANDOM_ITEM(&client->random, counts) },
			   rta_buffer_address(client->rays),
			   rta_buffer_address(client->hits) },
	};
	const struct rta_trace_desc *desc = &command.trace.desc;
	int ret;

	if (!scene)
		return;
	if (one_in(&client->random, 2))
		ret = rta_trace(world->device, desc, world->rays, client->results, &client->error);
	else if (run_somehow(client, (struct rta_command[]){ command, command }, 2, may_be_gone))
		ret = rta_read(world->device, command.trace.hits, client->results,
			       rta_hits_size(desc), &client->error);
	else
		return;
	if (expect(client, ret, may_be_gone))
		check_hits(client, client->results, desc->count);
}

static struct scene *any_animated(struct client *client)
{
	return &RANDOM_ITEM(&client->random, client->world->animated);
}

static rta_address any_doomed(struct client *client)
{
	return RANDOM_ITEM(&client->random, client->world->doomed_addresses);
}

static void trace_animated(struct client *client)
{
	trace(client, any_animated(client)->top_desc.dest, false);
}

static void trace_doomed(struct client *client)
{
	trace(client, any_doomed(client), true);
}

static void animate(struct client *client)
{
	const struct scene *scene = any_animated(client);
	const float z = (float)random_below(&client->random, DEPTHS);
	const float vertices[] = { 0, 0, z, 4, 0, z, 0, 4, z };
	struct rta_build_desc descs[] = { scene->bottom_desc, scene->top_desc };
	const struct rta_command commands[] = {
		{ RTA_COMMAND_WRITE,
		  .write = { rta_buffer_address(scene->vertices), vertices, sizeof(vertices) } },
		{ RTA_COMMAND_BUILD, .build = { .desc = &descs[0] } },
		{ RTA_COMMAND_BUILD, .build = { .desc = &descs[1] } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(descs); i++) {
		if (one_in(&client->random, 2)) {
			descs[i].inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
			descs[i].source = descs[i].dest;
		}
	}
	run_somehow(client, commands, ARRAY_SIZE(commands), false);
}

static void read_vertices(struct client *client)
{
	float vertices[9];
	int ret =
		rta_read(client->world->device, rta_buffer_address(any_animated(client)->vertices),
			 vertices, sizeof(vertices), &client->error);

	if (expect(client, ret, false) && !client->world->cancels && vertices[2] != vertices[8])
		complain(client, "a read saw half of a write");
}

static void replace_doomed(struct client *client)
{
	struct world *world = client->world;
	const uint32_t index = random_below(&client->random, SCENES);
	struct rta_buffer *scene;
	int ret = rta_build_scene(world->device, &RANDOM_ITEM(&client->random, world->meshes), 1,
				  &scene, &client->error);

	if (!expect(client, ret, true))
		return;
	world->doomed_addresses[index] = rta_buffer_address(scene);
	rta_buffer_destroy(atomic_exchange(&world->doomed[index], scene));
}

static void overwrite_doomed(struct client *client)
{
	const rta_address dest = any_doomed(client);
	const struct rta_command fill = {
		RTA_COMMAND_FILL,
		.fill = { dest + 64 * random_below(&client->random, 24), 64, UINT32_MAX },
	};

	run_somehow(client, &fill, 1, true);
}

static void copy_doomed(struct client *client)
{
	const struct rta_command copy = {
		RTA_COMMAND_COPY_STRUCTURE,
		.copy_structure = { rta_buffer_address(client->spare), any_doomed(client),
				    one_in(&client->random, 2) ? RTA_COPY_CLONE :
								 RTA_COPY_SERIALIZE },
	};

	run_somehow(client, &copy, 1, true);
}

/* A TLAS of this thread's own, over a BLAS that others update. */
static void instantiate(struct client *client)
{
	struct rta_device *device = client->world->device;
	const struct rta_instance_desc instance = {
		.transform = { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } },
		.mask = 1,
		.structure = any_animated(client)->bottom_desc.dest,
	};
	struct rta_buffer *tlas;

	if (!expect(client, rta_build_instances(device, &instance, 1, 0, &tlas, &client->error),
		    false))
		return;
	trace(client, rta_buffer_address(tlas), true);
	rta_buffer_destroy(tlas);
}

static void renew_queue(struct client *client)
{
	struct rta_device *device = client->world->device;
	struct rta_counters counters;

	rta_queue_destroy(client->queue);
	expect(client, rta_queue_create(device, 0, &client->queue, &client->error), false);
	expect(client, rta_read_counters(device, &counters, &client->error), false);
}

static void cancel_and_reset(struct client *client)
{
	if (!client->world->cancels || !one_in(&client->random, 3))
		return;
	if (one_in(&client->random, 2))
		rta_device_cancel(client->world->device);
	expect(client, rta_device_reset(client->world->device, &client->error), false);
}

static void *run_client(void *argument)
{
	static void (*const actions[])(struct client *) = {
		trace_animated, trace_animated, trace_animated,	  trace_doomed,	    trace_doomed,
		animate,	animate,	replace_doomed,	  instantiate,	    read_vertices,
		copy_doomed,	renew_queue,	overwrite_doomed, cancel_and_reset,
	};
	struct client *client = argument;

	for (unsigned int i = 0; i < (client->world->simulated ? steps / 12 : steps); i++)
		RANDOM_ITEM(&client->random, actions)(client);
	return NULL;
}

static void set_up_client(struct rig *rig, struct client *client, struct world *world, int index)
{
	const uint64_t ray_bytes = world->simulated ? 20 * sizeof(rig_ray) : sizeof(world->rays);

	*client = (struct client){
		.world = world,
		.random = random_stream(seed, index),
		.rays = rig_buffer(rig, index % 2, ray_bytes),
		.hits = rig_buffer(rig, index / 2 % 2, sizeof(client->results)),
		.spare = rig_buffer(rig, index % 2, SPARE_SIZE),
	};
	assert_done(rig, rta_write(rig->device, rta_buffer_address(client->rays), world->rays,
				   ray_bytes, &rig->error));
	assert_done(rig, rta_queue_create(rig->device, 0, &client->queue, &rig->error));
}

static void stress(struct rig *rig, bool cancels)
{
	static struct client clients[THREADS];
	static struct world world;

	world = (struct world){ .device = rig->device,
				.simulated = !strncmp(rig->name, "sim", 3),
				.cancels = cancels };
	terrain_rays(world.rays, MOST_RAYS);
	for (int i = 0; i < DEPTHS; i++)
		world.meshes[i] = terrain_create(world.simulated ? 3 : 4 + 12 * i, (float)i);
	for (int i = 0; i < SCENES; i++) {
		scene_describe(rig, &world.animated[i], i % 2, RTA_BUILD_ALLOW_UPDATE);
		assert_done(rig, rig_build(rig, &world.animated[i].bottom_desc));
		assert_done(rig, rig_build(rig, &world.animated[i].top_desc));
	}
	for (int i = 0; i < THREADS; i++)
		set_up_client(rig, &clients[i], &world, i);

	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]),
				 0);
	for (int i = 0; i < THREADS; i++)
		pthread_join(clients[i].thread, NULL);

	for (int i = 0; i < DEPTHS; i++)
		terrain_destroy(&world.meshes[i]);
	print_message("%u traces checked, %u calls refused\n", world.hits, world.refusals);
	assert_int_equal(world.failures, 0);
	assert_true(world.hits > 0 && world.refusals > 0);
	assert_done(rig, rta_device_reset(rig->device, &rig->error));
	scene_create(rig, &world.animated[0], 0);
	assert_hit_at(rig, world.animated[0].top_desc.dest, 3);
}

static void without_cancelling(void **state)
{
	stress(*state, false);
}

static void with_cancelling(void **state)
{
	stress(*state, true);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		rig_test(without_cancelling),
		rig_test(with_cancelling),
	};

	steps = argc > 1 ? strtoul(argv[1], NULL, 0) : steps;
	seed = argc > 2 ? strtoull(argv[2], NULL, 0) : seed;
	setenv("RTACCEL_THREADS", "3", true);
	return rig_run(tests, ARRAY_SIZE(tests));
}
