// SPDX-License-Identifier: MIT
/* Sends the virtual board frames that the driver never would. Runs under rtaccel-vboard. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <zlib.h>

#include <cmocka.h>

#include "usb/discover.h"
#include "usb/frame.h"

#define WAIT_MS 60000
#define INBOX_GRANULES 1024
#define ESCAPE 0x7d
#define ESCAPE_XOR 0x20

struct rig {
	libusb_context *usb;
	struct rta_usb_board board;
	struct rta_frame_decoder decoder;
	uint32_t connection;
	uint8_t round;
};

static void send_bytes(const struct rig *rig, uint8_t *bytes, int size)
{
	assert_int_equal(libusb_bulk_transfer(rig->board.handle, RTA_FTDI_ENDPOINT_OUT, bytes, size,
					      NULL, WAIT_MS),
			 0);
}

static struct rta_frame_header header(const struct rig *rig, uint8_t kind, uint16_t position,
				      uint8_t length)
{
	return (struct rta_frame_header){
		.kind = kind, .length = length, .connection = rig->connection, .position = position
	};
}

/* The payload is zeros, at which the core faults and then discards the rest. */
static void send_frame(const struct rig *rig, struct rta_frame_header frame_header)
{
	struct rta_frame frame = { .header = frame_header };
	uint8_t bytes[RTA_FRAME_MAX_ENCODED];

	send_bytes(rig, bytes, rta_frame_encode(&frame, bytes));
}

/* A frame that is out of place has the board say, under a new round, how much it has accepted. */
static unsigned int accepted(struct rig *rig)
{
	struct rta_frame_header question = header(rig, RTA_FRAME_DATA, 0xffff, 0);
	uint8_t packet[512];
	int size;

	question.round = ++rig->round;
	send_frame(rig, question);
	for (;;) {
		assert_int_equal(libusb_bulk_transfer(rig->board.handle, RTA_FTDI_ENDPOINT_IN,
						      packet, sizeof(packet), &size, WAIT_MS),
				 0);
		for (int i = RTA_FTDI_STATUS_BYTES; i < size; i++) {
			const struct rta_frame *reply = rta_frame_decode(&rig->decoder, packet[i]);

			if (reply && reply->header.round == rig->round)
				return reply->header.received;
		}
	}
}

static int connect_anew(void **state)
{
	struct rig *rig = *state;

	rig->connection++;
	send_frame(rig, header(rig, RTA_FRAME_RESET, 0, 0));
	return accepted(rig) ? -1 : 0;
}

static void takes_only_the_next_frame(void **state)
{
	struct rig *rig = *state;

	send_frame(rig, header(rig, RTA_FRAME_DATA, 0, 2));
	send_frame(rig, header(rig, RTA_FRAME_DATA, 0, 2));
	send_frame(rig, header(rig, RTA_FRAME_DATA, 3, 2));
	assert_int_equal(accepted(rig), 2);
	send_frame(rig, header(rig, RTA_FRAME_DATA, 2, 1));
	assert_int_equal(accepted(rig), 3);
}

static void ignores_other_connections_and_kinds(void **state)
{
	struct rig *rig = *state;
	struct rta_frame_header stale = header(rig, RTA_FRAME_DATA, 0, 1);

	stale.connection ^= 1U << 31;
	send_frame(rig, stale);
	send_frame(rig, header(rig, RTA_FRAME_REPLY, 0, 1));
	assert_int_equal(accepted(rig), 0);
}

static void drops_a_frame_with_any_byte_changed_or_missing(void **state)
{
	struct rig *rig = *state;
	struct rta_frame frame = { .header = header(rig, RTA_FRAME_DATA, 0, 1) };
	uint8_t good[RTA_FRAME_MAX_ENCODED], bad[RTA_FRAME_MAX_ENCODED];
	int size = rta_frame_encode(&frame, good);

	for (int i = 1; i < size - 1; i++) {
		memcpy(bad, good, size);
		bad[i] ^= 1 << i % 8;
		send_bytes(rig, bad, size);
		memmove(&bad[i], &good[i + 1], size - i - 1);
		send_bytes(rig, bad, size - 1);
	}
	assert_int_equal(accepted(rig), 0);
	send_bytes(rig, good, size);
	assert_int_equal(accepted(rig), 1);
}

/* Its CRC is right, so only its length gives it away. The driver cannot encode it. */
static void drops_a_frame_that_is_longer_than_it_says(void **state)
{
	struct rig *rig = *state;
	struct {
		struct rta_frame_header header;
		uint8_t payload[2 * RTA_GRANULE];
		uint32_t crc;
	} frame = { .header = header(rig, RTA_FRAME_DATA, 0, 1) };
	uint8_t bytes[2 * sizeof(frame) + 2], *next = bytes;
	const uint8_t *plain = (const uint8_t *)&frame;

	frame.crc = crc32(0, plain, sizeof(frame) - sizeof(frame.crc));
	*next++ = RTA_FRAME_FLAG;
	for (size_t i = 0; i < sizeof(frame); i++) {
		const bool special = plain[i] == RTA_FRAME_FLAG || plain[i] == ESCAPE;

		if (special)
			*next++ = ESCAPE;
		*next++ = special ? plain[i] ^ ESCAPE_XOR : plain[i];
	}
	*next++ = RTA_FRAME_FLAG;
	send_bytes(rig, bytes, next - bytes);
	assert_int_equal(accepted(rig), 0);
}

/* The core is kept busy by a long FILL, so that the inbox does not drain. */
static void refuses_frames_beyond_its_credit(void **state)
{
	struct rig *rig = *state;
	const struct rta_cmd_fill fill = {
		{ RTA_OP_FILL, .size = sizeof(fill) }, 256, 1 << 24, { 0 }
	};
	struct rta_frame frame = { header(rig, RTA_FRAME_DATA, 0, sizeof(fill) / RTA_GRANULE),
				   { 0 } };
	uint8_t bytes[RTA_FRAME_MAX_ENCODED];
	unsigned int position = frame.header.length;

	memcpy(frame.payload, &fill, sizeof(fill));
	send_bytes(rig, bytes, rta_frame_encode(&frame, bytes));
	for (; position < INBOX_GRANULES + 100; position += 50)
		send_frame(rig, header(rig, RTA_FRAME_DATA, position, 50));
	assert_int_equal(accepted(rig), frame.header.length + INBOX_GRANULES / 50 * 50);
}

static int open_board(void **state)
{
	static struct rig rig;

	*state = &rig;
	if (libusb_init(&rig.usb) || rta_usb_find(rig.usb, "VBOARD", &rig.board, NULL))
		return -1;
	libusb_set_auto_detach_kernel_driver(rig.board.handle, true);
	if (libusb_claim_interface(rig.board.handle, RTA_FTDI_INTERFACE))
		return -1;
	return rig.board.chip->start(rig.board.handle, NULL);
}

static int close_board(void **state)
{
	struct rig *rig = *state;

	libusb_close(rig->board.handle);
	libusb_exit(rig->usb);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(takes_only_the_next_frame, connect_anew),
		cmocka_unit_test_setup(ignores_other_connections_and_kinds, connect_anew),
		cmocka_unit_test_setup(drops_a_frame_with_any_byte_changed_or_missing,
				       connect_anew),
		cmocka_unit_test_setup(drops_a_frame_that_is_longer_than_it_says, connect_anew),
		cmocka_unit_test_setup(refuses_frames_beyond_its_credit, connect_anew),
	};

	return cmocka_run_group_tests(tests, open_board, close_board);
}
