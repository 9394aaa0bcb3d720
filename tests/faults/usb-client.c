// SPDX-License-Identifier: MIT
/*
 * The program that the tests run under the virtual board: usb-client DEVICE SCENARIO.
 * It exits with 1 after an error of the library, and with 3 if it got a wrong result.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "../support/generate.h"
#include "../support/support.h"
#include "base/util.h"

#define EXIT_WRONG 3
#define ENDLESS_BYTES (16 << 20) /* more than any scenario waits for */
#define MILLISECOND 1000000ULL

static const char *device_name;

static void expect(bool holds, const char *what)
{
	if (!holds)
		errx(EXIT_WRONG, "wrong: %s", what);
}

/* Noise, with runs of the two bytes that the link must escape. */
static uint8_t *make_pattern(size_t size)
{
	struct random random = { size };
	uint8_t *bytes = must_calloc(size, 1);

	for (size_t i = 0; i < size; i++)
		bytes[i] = i % 1500 < 40 ? 0x7d + random_below(&random, 2) : random_bits(&random);
	return bytes;
}

static struct rta_buffer *store_pattern(struct rta_device *device, size_t size)
{
	uint8_t *pattern = make_pattern(size);
	struct rta_buffer *buffer = must_create_buffer(device, RTA_HEAP_DEVICE, pattern, size);

	free(pattern);
	return buffer;
}

static int check_pattern(struct rta_device *device, const struct rta_buffer *buffer,
			 struct rta_error *error)
{
	size_t size = rta_buffer_size(buffer);
	uint8_t *pattern = make_pattern(size), *read = must_calloc(size, 1);
	int ret = rta_read(device, rta_buffer_address(buffer), read, size, error);

	expect(ret || !memcmp(pattern, read, size), "the bytes read back");
	free(pattern);
	free(read);
	return ret;
}

/* Puts 24,000 bytes on the cable each way, which is more than the board's credit. */
static void echo(struct rta_device *device)
{
	MUST(check_pattern(device, store_pattern(device, 24000), &error));
}

/* One command each way that is several times as long as the board's buffers. */
static void echo_much(struct rta_device *device)
{
	MUST(check_pattern(device, store_pattern(device, 100000), &error));
}

static void echo_little(struct rta_device *device)
{
	MUST(check_pattern(device, store_pattern(device, 800), &error));
}

static void *trace_on(struct rta_device *device, const struct scene *scene,
		      struct generated_trace *trace)
{
	void *hits = must_calloc(rta_hits_size(&trace->desc), 1);
	struct built_scene built;

	scene_build(&built, device, scene, 0);
	trace->desc.scene = built.address;
	MUST(rta_trace(device, &trace->desc, trace->rays, hits, &error));
	built_scene_free(&built);
	return hits;
}

/* Streams 20,000 bytes of rays in while their hits stream out. */
static void trace(struct rta_device *device)
{
	const uint64_t seed = 2 * LEVEL_INSTANCES;
	struct random random = { seed };
	struct generated_trace generated;
	struct scene_model model;
	struct scene scene = { 0 };
	struct rta_device *soft;
	void *hits, *expected;

	generate_scene(&scene, seed, 0, 20);
	scene_model_init(&model, &scene);
	generate_trace(&generated, &model.scene, LEVEL_INSTANCES, 0, 640, &random);
	MUST(rta_device_open("soft", &soft, &error));
	expected = trace_on(soft, &scene, &generated);
	hits = trace_on(device, &scene, &generated);
	expect(!memcmp(hits, expected, rta_hits_size(&generated.desc)), "the hits");

	free(hits);
	free(expected);
	free(generated.rays);
	rta_device_close(soft);
	scene_model_free(&model);
	scene_free(&scene);
}

/* For a fault that strikes during the first read: a reset must bring the same buffer back. */
static void recover(struct rta_device *device)
{
	struct rta_buffer *buffer = store_pattern(device, 8000);

	expect(check_pattern(device, buffer, NULL) < 0, "the first read succeeded");
	MUST(rta_device_reset(device, &error));
	MUST(check_pattern(device, buffer, &error));
}

static void start_and_leave(struct rta_device *device, const struct rta_command *command,
			    uint64_t wait_ns)
{
	uint64_t fence;

	MUST(rta_submit(device, command, 1, &fence, &error));
	expect(rta_wait(device, fence, wait_ns, NULL) == -ETIMEDOUT, "an endless command ended");
}

/* The core is reset in the middle of its SDRAM bursts, which must harm no other buffer. */
static void interrupt(struct rta_device *device)
{
	struct rta_buffer *bystander = store_pattern(device, 2000);
	rta_address busy = rta_buffer_address(
		must_create_buffer(device, RTA_HEAP_DEVICE, NULL, ENDLESS_BYTES));
	const struct rta_command commands[] = {
		{ RTA_COMMAND_FILL, .fill = { busy, ENDLESS_BYTES, 0x12345678 } },
		{ RTA_COMMAND_COPY, .copy = { busy, busy + ENDLESS_BYTES / 2, ENDLESS_BYTES / 2 } },
	};

	for (unsigned int i = 0; i < 8; i++) {
		start_and_leave(device, &commands[i % 2], (20 + i) * MILLISECOND);
		MUST(rta_device_reset(device, &error));
		MUST(check_pattern(device, bystander, &error));
	}
}

static void die_copying(struct rta_device *device, enum rta_heap to, enum rta_heap from)
{
	const uint64_t size = 1 << 20;
	struct rta_command copy = { RTA_COMMAND_COPY, .copy.size = size };

	copy.copy.dest = rta_buffer_address(must_create_buffer(device, to, NULL, size));
	copy.copy.source = rta_buffer_address(must_create_buffer(device, from, NULL, size));
	start_and_leave(device, &copy, 100 * MILLISECOND);
	raise(SIGKILL);
}

static void die_writing(struct rta_device *device)
{
	die_copying(device, RTA_HEAP_DEVICE, RTA_HEAP_HOST);
}

/* The board goes on sending hits, which the next client must not take for its own. */
static void die_reading(struct rta_device *device)
{
	const struct rta_camera camera = { .tmax = 1, .corner = { 0, 0, 1 }, .width = 1024 };
	struct rta_command command = {
		RTA_COMMAND_TRACE,
		.trace.desc = { .count = ENDLESS_BYTES / sizeof(struct rta_hit),
				.ray_format = RTA_RAYS_CAMERA,
				.camera = &camera },
	};

	command.trace.hits =
		rta_buffer_address(must_create_buffer(device, RTA_HEAP_HOST, NULL, ENDLESS_BYTES));
	start_and_leave(device, &command, 100 * MILLISECOND);
	raise(SIGKILL);
}

static void open_again(struct rta_device *device)
{
	struct rta_device *second;
	struct rta_error error;

	expect(rta_device_open(device_name, &second, &error) == -EBUSY, "a second open");
	puts(error.message);
	echo_little(device);
}

static void overfill(struct rta_device *device)
{
	must_create_buffer(device, RTA_HEAP_DEVICE, NULL, 33 << 20);
}

/* Walks every address line of the SDRAM, and so its banks and rows. */
static void address_lines(struct rta_device *device)
{
	const uint64_t size = (16 << 20) + 4096;
	rta_address base =
		rta_buffer_address(must_create_buffer(device, RTA_HEAP_DEVICE, NULL, size));
	uint64_t granule[2];

	for (uint64_t offset = sizeof(granule); offset < size; offset *= 2) {
		granule[0] = granule[1] = offset * 0x9e3779b97f4a7c15;
		MUST(rta_write(device, base + offset, granule, sizeof(granule), &error));
	}
	for (uint64_t offset = sizeof(granule); offset < size; offset *= 2) {
		MUST(rta_read(device, base + offset, granule, sizeof(granule), &error));
		expect(granule[0] == offset * 0x9e3779b97f4a7c15 && granule[1] == granule[0],
		       "a granule read back");
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(struct rta_device *device);
	} scenarios[] = {
		{ "echo", echo },
		{ "echo-much", echo_much },
		{ "echo-little", echo_little },
		{ "trace", trace },
		{ "recover", recover },
		{ "interrupt", interrupt },
		{ "die-writing", die_writing },
		{ "die-reading", die_reading },
		{ "open-again", open_again },
		{ "overfill", overfill },
		{ "address-lines", address_lines },
	};
	struct rta_device *device;

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(scenarios); i++) {
		if (strcmp(argv[2], scenarios[i].name) != 0)
			continue;
		device_name = argv[1];
		MUST(rta_device_open(device_name, &device, &error));
		scenarios[i].run(device);
		rta_device_close(device);
		return 0;
	}
	errx(2, "usage: usb-client DEVICE SCENARIO");
}
