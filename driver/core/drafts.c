// SPDX-License-Identifier: MIT
#include "core/drafts.h"

#include <string.h>

#include "accel/accel.h"
#include "accel/work.h"

/* In bytes of the prebuild size, of which a triangle takes about 80. */
#define MAX_DRAFT_ROOM (4 << 20)
#define MAX_ROW_ROOM (64 << 20)

/* A small build can keep no more threads than this busy by itself. */
#define THREADS_IN_SMALL_BUILD 4

#define MAX_POSTBUILD_SIZE sizeof(struct rta_serialization_info)

struct row {
	struct rta_accel_env env;
	struct rta_drafts *drafts;
	struct rta_heaps *heaps;
	uint64_t largest_room; /* that is worth a draft */
};

static bool writes_to(const struct rta_draft *draft, rta_address address, uint64_t size)
{
	const struct rta_build_command *build = draft->build;

	for (uint32_t i = 0; i < build->postbuild_count; i++) {
		if (ranges_overlap(address, size, build->postbuild[i].dest, MAX_POSTBUILD_SIZE))
			return true;
	}
	return ranges_overlap(address, size, build->desc->dest, draft->room);
}

/* Refuses bytes that would need a download, and those that the row's commands will change. */
static int fetch(const struct rta_accel_env *env, rta_address address, uint64_t size,
		 const void **bytes, struct rta_error *error)
{
	const struct row *row = container_of(env, struct row, env);
	struct rta_span span;

	if (rta_heaps_find(row->heaps, NULL, address, size, &span, error) || span.buffer->shadowed)
		return -EAGAIN;
	for (uint32_t i = 0; i < row->drafts->count; i++) {
		if (writes_to(&row->drafts->items[i], address, size))
			return -EAGAIN;
	}
	*bytes = rta_span_bytes(&span);
	return 0;
}

static int make_draft(void *context, const struct rta_chunk *chunk)
{
	const struct row *row = context;
	struct rta_draft *draft = &row->drafts->items[chunk->index];
	const struct rta_build_desc *desc = draft->build->desc;
	struct rta_accel_info info;
	struct rta_span dest;
	void *image;

	if (draft->room > row->largest_room ||
	    rta_heaps_find(row->heaps, NULL, desc->dest, draft->room, &dest, NULL))
		return 0;
	image = rta_work_array(draft->room, 1);
	if (!image || rta_accel_build(&row->env, &desc->inputs, image, NULL)) {
		free(image);
		return 0;
	}
	rta_accel_describe(image, &info);
	rta_prefault(rta_span_bytes(&dest), info.size);
	draft->image = image;
	draft->size = info.size;
	return 0;
}

/* Gives 0 for anything but the build of a small, new bottom level. */
static uint64_t room_for(const struct rta_command *command)
{
	const struct rta_build_inputs *inputs;
	struct rta_prebuild_info sizes;

	if (command->type != RTA_COMMAND_BUILD)
		return 0;
	inputs = &command->build.desc->inputs;
	if (inputs->type != RTA_BOTTOM_LEVEL || inputs->flags & RTA_BUILD_PERFORM_UPDATE ||
	    rta_accel_prebuild(inputs, &sizes, NULL) || sizes.result_size > MAX_DRAFT_ROOM)
		return 0;
	return sizes.result_size;
}

void rta_drafts_make(struct rta_drafts *drafts, struct rta_heaps *heaps, struct rta_pool *pool,
		     const struct rta_command *commands, uint32_t count)
{
	struct row row = { .env.fetch = fetch, .drafts = drafts, .heaps = heaps };
	unsigned int threads = rta_pool_threads(pool);
	uint64_t total = 0;

	rta_drafts_release(drafts);
	if (threads < 2 || count < 2)
		return;
	for (uint32_t i = 0; i < MIN(count, RTA_MAX_DRAFTS) && total < MAX_ROW_ROOM; i++) {
		uint64_t room = room_for(&commands[i]);

		if (!room)
			break;
		drafts->items[drafts->count++] =
			(struct rta_draft){ .build = &commands[i].build, .room = room };
		total += room;
	}
	row.largest_room = total / MIN(threads, THREADS_IN_SMALL_BUILD);
	rta_for_chunks(pool, drafts->count, 1, make_draft, &row, NULL);
}

void rta_drafts_release(struct rta_drafts *drafts)
{
	while (drafts->count)
		free(drafts->items[--drafts->count].image);
}

bool rta_drafts_copy(const struct rta_drafts *drafts, const struct rta_build_command *build,
		     void *dest)
{
	for (uint32_t i = 0; i < drafts->count; i++) {
		const struct rta_draft *draft = &drafts->items[i];

		if (draft->build == build && draft->image) {
			memcpy(dest, draft->image, draft->size);
			return true;
		}
	}
	return false;
}
