// SPDX-License-Identifier: MIT
/*
 * Keeps the usb back end full of commands, past the driver's core. Runs under rtaccel-vboard, as
 * usb-in-flight DEPTH [TEST-PATTERN].
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/backend.h"
#include "base/util.h"

#define ADDRESS 4096
#define MOST_BYTES 3008

struct slot {
	union {
		struct rta_cmd_header header;
		struct rta_cmd_upload upload;
		struct rta_cmd_download download;
	} command;
	struct rta_request request;
	uint8_t bytes[MOST_BYTES];
	uint8_t expected;
};

static struct rta_backend *backend;
static struct rta_error error;
static struct slot slots[RTA_MAX_IN_FLIGHT];
static unsigned int depth, submitted, reaped;

static const struct slot *reap(void)
{
	const struct slot *slot = &slots[reaped++ % depth];

	if (backend->ops->reap(backend, &error))
		fail_msg("%s", error.message);
	assert_int_equal(slot->request.completion.tag, slot->command.header.tag);
	return slot;
}

static void reap_done(void)
{
	const struct slot *slot = reap();

	assert_int_equal(slot->request.completion.type, RTA_COMPLETION_DONE);
	assert_int_equal(slot->request.data_received, slot->request.data_size);
	for (size_t i = 0; i < slot->request.data_received; i++)
		assert_int_equal(slot->bytes[i], (uint8_t)(slot->expected + i));
}

/* Uploads @size bytes that count up from @first, or downloads them and expects that. */
static void submit(uint16_t opcode, rta_address address, size_t size, uint8_t first)
{
	struct slot *slot = &slots[submitted % depth];
	bool upload = opcode == RTA_OP_UPLOAD;

	if (submitted - reaped == depth)
		reap_done();
	*slot = (struct slot){
		.command.download = { .address = address, .length = upload ? 0 : size },
		.request = { .command = &slot->command, .command_size = sizeof(slot->command) },
		.expected = first,
	};
	if (upload) {
		for (size_t i = 0; i < size; i++)
			slot->bytes[i] = first + i;
		slot->request.payload = slot->bytes;
		slot->request.payload_size = size;
	} else {
		slot->request.data = slot->bytes;
		slot->request.data_size = size;
	}
	slot->command.header = (struct rta_cmd_header){
		.opcode = opcode,
		.size = sizeof(slot->command) + slot->request.payload_size,
		.tag = submitted++,
	};
	backend->ops->submit(backend, &slot->request);
}

/* Each upload overwrites what the download before it reads, so no command may run twice. */
static void alternate(unsigned int pairs, size_t size)
{
	for (unsigned int i = 0; i < pairs; i++) {
		submit(RTA_OP_UPLOAD, ADDRESS, size, i);
		submit(RTA_OP_DOWNLOAD, ADDRESS, size, i);
	}
	while (reaped != submitted)
		reap_done();
}

static void short_commands(void **state)
{
	(void)state;
	alternate(32, 4 * RTA_GRANULE);
}

static void long_commands(void **state)
{
	(void)state;
	alternate(16, MOST_BYTES);
}

static void a_fault_drops_those_behind_it(void **state)
{
	(void)state;
	submit(RTA_OP_UPLOAD, ADDRESS, MOST_BYTES, 1);
	submit(RTA_OP_UPLOAD, ADDRESS + 1, MOST_BYTES, 2);
	submit(RTA_OP_UPLOAD, ADDRESS, MOST_BYTES, 3);
	reap_done();
	assert_int_equal(reap()->request.completion.fault, RTA_FAULT_ADDRESS);

	reaped = submitted;
	assert_int_equal(backend->ops->reset(backend, &error), 0);
	submit(RTA_OP_DOWNLOAD, ADDRESS, MOST_BYTES, 1);
	reap_done();
}

static int open_board(void **state)
{
	static atomic_bool cancelled;
	static const struct rta_backend_host host = { .cancelled = &cancelled };
	struct rta_options options = { 0 };

	(void)state;
	if (rta_usb_ops.open(&host, &options, &backend, &error))
		fail_msg("%s", error.message);
	assert_in_range(depth, 1, backend->depth);
	return 0;
}

static int close_board(void **state)
{
	(void)state;
	if (backend)
		backend->ops->close(backend);
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(short_commands),
		cmocka_unit_test(long_commands),
		cmocka_unit_test(a_fault_drops_those_behind_it),
	};

	depth = argc > 1 ? strtoul(argv[1], NULL, 0) : RTA_MAX_IN_FLIGHT;
	if (argc > 2)
		cmocka_set_test_filter(argv[2]);
	return cmocka_run_group_tests(tests, open_board, close_board);
}
