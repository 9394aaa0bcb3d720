// SPDX-License-Identifier: MIT
#include "core/build-batch.h"

#include "accel/work.h"
#include "core/transfer.h"

/* In bytes of the prebuild size, of which a triangle takes about 80. */
#define MAX_BUILD_ROOM (4 << 20)
#define MAX_BATCH_ROOM (64 << 20)

/* A small build can keep no more threads than this busy by itself. */
#define THREADS_IN_SMALL_BUILD 4

#define MAX_POSTBUILD_SIZE sizeof(struct rta_serialization_info)

struct batch_context {
	struct rta_accel_env env;
	struct rta_build_batch *batch;
	const struct rta_run *run;
	uint64_t largest_room; /* a larger build would keep the other threads waiting */
};

static bool writes_to(const struct rta_batched_build *build, rta_address address, uint64_t size)
{
	const struct rta_build_command *command = build->command;

	for (uint32_t i = 0; i < command->postbuild_count; i++) {
		if (ranges_overlap(address, size, command->postbuild[i].dest, MAX_POSTBUILD_SIZE))
			return true;
	}
	return ranges_overlap(address, size, command->desc->dest, build->room);
}

/* Refuses bytes that would need a download, and those that the batch's commands will change. */
static int fetch(const struct rta_accel_env *env, rta_address address, uint64_t size,
		 const void **bytes, struct rta_error *error)
{
	const struct batch_context *context = container_of(env, struct batch_context, env);
	struct rta_span span;

	if (rta_run_find(context->run, NULL, address, size, &span, error) ||
	    !rta_span_is_loaded(&span))
		return -EAGAIN;
	for (uint32_t i = 0; i < context->batch->count; i++) {
		if (writes_to(&context->batch->builds[i], address, size))
			return -EAGAIN;
	}
	*bytes = rta_span_bytes(&span);
	return 0;
}

static int build_ahead(void *argument, const struct rta_chunk *chunk)
{
	const struct batch_context *context = argument;
	struct rta_batched_build *build = &context->batch->builds[chunk->index];
	const struct rta_build_desc *desc = build->command->desc;
	struct rta_accel_info info;
	struct rta_span dest;
	void *image;

	if (build->room > context->largest_room || *context->env.cancelled ||
	    rta_run_find(context->run, NULL, desc->dest, build->room, &dest, NULL))
		return 0;
	image = rta_work_array(build->room, 1);
	if (!image || rta_accel_build(&context->env, &desc->inputs, image, NULL)) {
		free(image);
		return 0;
	}
	rta_accel_describe(image, &info);
	rta_prefault(rta_span_bytes(&dest), info.size);
	build->image = image;
	build->size = info.size;
	return 0;
}

/* Gives 0 for anything but the build of a small, new BLAS. */
static uint64_t room_for(const struct rta_command *command)
{
	const struct rta_build_inputs *inputs;
	struct rta_prebuild_info sizes;

	if (command->type != RTA_COMMAND_BUILD)
		return 0;
	inputs = &command->build.desc->inputs;
	if (inputs->type != RTA_BOTTOM_LEVEL || inputs->flags & RTA_BUILD_PERFORM_UPDATE ||
	    rta_accel_prebuild(inputs, &sizes, NULL) || sizes.result_size > MAX_BUILD_ROOM)
		return 0;
	return sizes.result_size;
}

void rta_build_batch_make(struct rta_build_batch *batch, struct rta_run *run,
			  const struct rta_command *commands, uint32_t count)
{
	struct batch_context context = {
		.env = { .fetch = fetch, .cancelled = &run->core->scheduler.cancelled },
		.batch = batch,
		.run = run,
	};
	unsigned int threads = rta_pool_threads(run->core->pool);
	uint64_t total = 0;

	rta_build_batch_release(batch);
	if (threads < 2 || count < 2)
		return;
	for (uint32_t i = 0; i < MIN(count, RTA_MAX_BATCHED_BUILDS) && total < MAX_BATCH_ROOM;
	     i++) {
		uint64_t room = room_for(&commands[i]);

		if (!room)
			break;
		batch->builds[batch->count++] =
			(struct rta_batched_build){ .command = &commands[i].build, .room = room };
		total += room;
	}
	context.largest_room = total / MIN(threads, THREADS_IN_SMALL_BUILD);
	if (batch->count && !rta_run_drain(run, NULL))
		rta_for_chunks(run->core->pool, batch->count, 1, build_ahead, &context, NULL);
}

void rta_build_batch_release(struct rta_build_batch *batch)
{
	while (batch->count)
		free(batch->builds[--batch->count].image);
}

const struct rta_batched_build *rta_build_batch_find(const struct rta_build_batch *batch,
						     const struct rta_build_command *command)
{
	for (uint32_t i = 0; i < batch->count; i++) {
		if (batch->builds[i].command == command && batch->builds[i].image)
			return &batch->builds[i];
	}
	return NULL;
}
