// SPDX-License-Identifier: MIT
/*
 * Writes commands.hex and answers.hex for four-state.sv: every kind of command, and what the
 * software device answers. Each line is a granule.
 */
#include <stdio.h>

#include "raw-scene.h"

#define RAYS 6

static struct raw_device *soft;
static FILE *commands, *answers;

static void write_granules(FILE *file, const void *bytes, size_t size)
{
	for (size_t start = 0; start < size; start += RTA_GRANULE) {
		for (int i = RTA_GRANULE - 1; i >= 0; i--)
			fprintf(file, "%02x", ((const uint8_t *)bytes)[start + i]);
		fputc('\n', file);
	}
}

static void record(struct raw_packet packet)
{
	raw_run(soft, packet);
	write_granules(commands, &packet.command, packet.command_size);
	write_granules(commands, packet.payload, packet.payload_size);
	if (soft->received) {
		struct rta_completion data = soft->completion;

		data.type = RTA_COMPLETION_DATA;
		data.length = soft->received;
		write_granules(answers, &data, sizeof(data));
		write_granules(answers, soft->data, soft->received);
	}
	write_granules(answers, &soft->completion, sizeof(soft->completion));
}

/* The rays come from memory, and the hits go there. */
static void record_trace_in_memory(const struct raw_scene *scene)
{
	struct raw_packet packet = raw_scene_trace(scene, RTA_RAYS_LONG, RTA_HITS_FULL, RAYS);
	struct rta_cmd_trace trace = packet.command.trace;

	trace.rays = RAW_RAYS + RTA_GRANULE;
	trace.hits = RAW_HITS + RTA_GRANULE;
	record(raw_upload(trace.rays, packet.payload, packet.payload_size));
	record(raw_trace(trace, NULL));
	record(raw_download(trace.hits, RAYS * sizeof(struct rta_hit)));
}

static void write_vectors(void **state)
{
	static struct raw_scene scene;

	(void)state;
	commands = fopen("commands.hex", "w");
	answers = fopen("answers.hex", "w");
	assert_true(commands && answers);
	soft = raw_open("soft", NULL);
	raw_seed(1);

	/* A TLAS of one instance has no node, so these rays pop stacks that were never pushed. */
	raw_scene_build(&scene, 1);
	record(raw_scene_upload(&scene));
	scene.trace.options.mask = 0;
	record(raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_FULL, RAYS));
	scene.trace.options.mask = 0xff;
	record(raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_FULL, RAYS));

	raw_scene_build(&scene, 3);
	record(raw_scene_upload(&scene));
	record(raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_FULL, RAYS));
	record(raw_scene_trace(&scene, RTA_RAYS_CAMERA, RTA_HITS_COMPACT, RAYS));
	record_trace_in_memory(&scene);
	record(raw_fill(RAW_HITS, 48));
	record(raw_copy(RAW_RAYS, RAW_HITS, 48));
	record(raw_download(RAW_RAYS, 48));
	record(raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_OCCLUSION, RAYS));
	record(raw_scene_trace(&scene, RTA_RAYS_CURSOR, RTA_HITS_ALL_CANDIDATES, RAYS));
	record(raw_header_only(RTA_OP_FENCE, 0));

	raw_close(soft);
	assert_int_equal(fclose(commands) | fclose(answers), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(write_vectors) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
