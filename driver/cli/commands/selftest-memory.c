// SPDX-License-Identifier: MIT
/* The memory test of rtaccel selftest: data lines, address lines, then cells. */
#include <inttypes.h>

#include "cli/commands/selftest.h"
#include "render/random.h"
#include "scene/util.h"

/* Enough for 2 GiB, which is more than any RTL device has. */
#define MAX_ADDRESS_BUFFERS 20
#define FIRST_BUFFER_SIZE 4096

#define PIECE_WORDS 4096
#define PIECE_SIZE (PIECE_WORDS * sizeof(uint64_t))

static int expect(struct rta_device *device, rta_address address, const uint64_t *expected,
		  size_t size, const char *what, struct rta_error *error)
{
	uint64_t found[PIECE_WORDS];
	int ret = rta_read(device, address, found, size, error);

	for (size_t i = 0; i < size / sizeof(*found) && !ret; i++)
		if (found[i] != expected[i])
			ret = failure(error, -EILSEQ,
				      "%s: address %#" PRIx64 " holds %016" PRIx64
				      ", not %016" PRIx64,
				      what, address + i * sizeof(*found), found[i], expected[i]);
	return ret;
}

static int test_data_lines(struct rta_device *device, rta_address base, struct rta_error *error)
{
	uint64_t words[128];

	for (int bit = 0; bit < 64; bit++) {
		words[bit] = 1ull << bit;
		words[64 + bit] = ~words[bit];
	}
	return rta_write(device, base, words, sizeof(words), error) ?:
		       expect(device, base, words, sizeof(words), "data lines", error);
}

/*
 * Buffers of doubling size, each of which starts at a power of two from the
 * first. One large buffer would not do: the driver zeroes it up to each write.
 */
struct address_buffers {
	struct rta_buffer *buffers[MAX_ADDRESS_BUFFERS];
	unsigned int count;
};

static int make_address_buffers(struct address_buffers *set, struct rta_device *device,
				struct rta_error *error)
{
	int ret = 0;

	for (set->count = 0; set->count < MAX_ADDRESS_BUFFERS && !ret; set->count++) {
		struct rta_buffer **buffer = &set->buffers[set->count];

		ret = rta_buffer_create(device, RTA_HEAP_DEVICE,
					FIRST_BUFFER_SIZE << (MAX(set->count, 1) - 1), buffer,
					error);

		/* Of the last buffer only the start is needed. */
		if (ret &&
		    rta_buffer_create(device, RTA_HEAP_DEVICE, FIRST_BUFFER_SIZE, buffer, error))
			break;
	}
	return set->count ? 0 : ret;
}

/* A stuck or shorted line makes two of these addresses one, so that a mark is overwritten. */
static int test_address_lines(struct rta_device *device, const struct address_buffers *set,
			      struct rta_error *error)
{
	rta_address places[8 + MAX_ADDRESS_BUFFERS];
	size_t count = 0;
	int ret = 0;

	for (uint32_t offset = RTA_GRANULE; offset < FIRST_BUFFER_SIZE; offset *= 2)
		places[count++] = rta_buffer_address(set->buffers[0]) + offset;
	for (unsigned int i = 0; i < set->count; i++)
		places[count++] = rta_buffer_address(set->buffers[i]);

	for (int checking = 0; checking < 2; checking++) {
		for (size_t i = 0; i < count && !ret; i++) {
			const uint64_t mark[2] = { places[i], ~places[i] };

			ret = checking ? expect(device, places[i], mark, sizeof(mark),
						"address lines", error) :
					 rta_write(device, places[i], mark, sizeof(mark), error);
		}
	}
	return ret;
}

/* All is written before any is read, so that a cell must keep its value for a while. */
static int test_cells(struct rta_device *device, rta_address base, uint64_t size,
		      struct rta_error *error)
{
	uint64_t words[PIECE_WORDS];
	int ret = 0;

	for (int checking = 0; checking < 2; checking++) {
		uint64_t random_state = 1;

		for (uint64_t offset = 0; offset < size && !ret; offset += PIECE_SIZE) {
			size_t piece = MIN(PIECE_SIZE, size - offset);

			for (size_t i = 0; i < PIECE_WORDS; i++)
				words[i] = random_bits(&random_state);
			ret = checking ? expect(device, base + offset, words, piece, "random data",
						error) :
					 rta_write(device, base + offset, words, piece, error);
		}
	}
	return ret;
}

static int test_fill_and_copy(struct rta_device *device, rta_address base, struct rta_error *error)
{
	uint64_t words[128];
	const struct rta_command commands[] = {
		{ .type = RTA_COMMAND_FILL, .fill = { base, sizeof(words), 0x5ac396e1 } },
		{ .type = RTA_COMMAND_COPY, .copy = { base + sizeof(words), base, sizeof(words) } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = 0x5ac396e15ac396e1;
	return rta_run(device, commands, ARRAY_SIZE(commands), error) ?:
		       expect(device, base + sizeof(words), words, sizeof(words), "fill and copy",
			      error);
}

/* The driver keeps a little of the memory for itself, so this takes less until it succeeds. */
static int test_contents(struct rta_device *device, uint64_t *size, struct rta_error *error)
{
	struct rta_buffer *buffer;
	int ret;

	for (uint64_t step = 4096;; *size -= step, step *= 2) {
		ret = rta_buffer_create(device, RTA_HEAP_DEVICE, *size, &buffer, error);
		if (!ret)
			break;
		if (*size < 2 * step)
			return ret;
	}
	ret = test_cells(device, rta_buffer_address(buffer), *size, error);
	rta_buffer_destroy(buffer);
	return ret;
}

int test_memory(struct selftest *test, struct rta_error *error)
{
	struct rta_device *device = test->context->device;
	uint64_t size = MIN(test->memory_kib * 1024ull, rta_device_identity(device)->memory_size);
	struct address_buffers set;
	rta_address base;
	int ret;

	ret = make_address_buffers(&set, device, error);
	if (ret)
		return ret;
	base = rta_buffer_address(set.buffers[0]);
	ret = test_data_lines(device, base, error);
	if (!ret)
		ret = test_address_lines(device, &set, error);
	if (!ret)
		ret = test_fill_and_copy(device, base, error);
	for (unsigned int i = 0; i < set.count; i++)
		rta_buffer_destroy(set.buffers[i]);
	if (!ret)
		ret = test_contents(device, &size, error);
	snprintf(test->summary, sizeof(test->summary),
		 "data lines, %u address bits, fill and copy, %" PRIu64 " KiB of random data",
		 __builtin_ctz(FIRST_BUFFER_SIZE) + set.count - 1, size >> 10);
	return ret;
}
