// SPDX-License-Identifier: MIT
/* The memory test of rtaccel selftest: data lines, address lines, then cells. */
#include <inttypes.h>

#include "cli/commands/layers.h"
#include "cli/rays/random.h"
#include "cli/util.h"

/* The software device's memory has no end. */
#define MAX_SPAN (1u << 30)

#define PIECE_WORDS 4096
#define PIECE_SIZE (PIECE_WORDS * sizeof(uint64_t))

static int expect(struct rta_device *device, rta_address address, const uint64_t *expected,
		  size_t size, const char *what, struct rta_error *error)
{
	uint64_t found[PIECE_WORDS];
	int ret = rta_read(device, address, found, size, error);

	for (size_t i = 0; i < size / sizeof(*found) && !ret; i++)
		if (found[i] != expected[i])
			ret = failure(error, -EIO,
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

/* A stuck or shorted line makes two of these places one, and the later mark replaces the earlier.
 */
static int test_address_lines(struct rta_device *device, rta_address base, uint64_t span,
			      struct rta_error *error)
{
	int ret = 0;

	for (int checking = 0; checking < 2; checking++) {
		for (uint64_t offset = 0; offset < span && !ret;
		     offset = MAX(2 * offset, RTA_GRANULE)) {
			const uint64_t mark[2] = { base + offset, ~offset };

			ret = checking ?
				      expect(device, base + offset, mark, sizeof(mark),
					     "address lines", error) :
				      rta_write(device, base + offset, mark, sizeof(mark), error);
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
		uint64_t seed = 1;

		for (uint64_t offset = 0; offset < size && !ret; offset += PIECE_SIZE) {
			size_t piece = MIN(PIECE_SIZE, size - offset);

			for (size_t i = 0; i < PIECE_WORDS; i++)
				words[i] = random_bits(&seed);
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

int test_memory(struct selftest *test, struct rta_error *error)
{
	struct rta_device *device = test->session->device;
	uint64_t span = MIN(rta_device_identity(device)->memory_size, MAX_SPAN), size;
	struct rta_buffer *buffer;
	rta_address base;
	int ret;

	/* The driver keeps a little for itself, so give way in growing steps. */
	for (uint64_t step = 4096;; span -= step, step *= 2) {
		ret = rta_buffer_create(device, RTA_HEAP_DEVICE, span, &buffer, error);
		if (!ret)
			break;
		if (span < 2 * step)
			return ret;
	}
	base = rta_buffer_address(buffer);
	size = MIN(span, test->memory_kib * 1024ull);

	ret = test_data_lines(device, base, error);
	if (!ret)
		ret = test_address_lines(device, base, span, error);
	if (!ret)
		ret = test_cells(device, base, size, error);
	if (!ret)
		ret = test_fill_and_copy(device, base, error);
	rta_buffer_destroy(buffer);
	snprintf(test->summary, sizeof(test->summary),
		 "data lines, address lines over %" PRIu64 " MiB, %" PRIu64
		 " KiB of random data, fill and copy",
		 howmany(span, 1 << 20), size >> 10);
	return ret;
}
