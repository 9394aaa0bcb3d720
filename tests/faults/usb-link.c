// SPDX-License-Identifier: MIT
/* The host's end of the link, against replies that a sound board would not send. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "usb/link.h"

#define CONNECTION 0x7e7d7e7d /* every byte of it must be escaped */
#define CREDIT 256

struct rig {
	struct rta_link link;
	struct rta_cmd_upload upload;
	uint8_t payload[2 * CREDIT * RTA_GRANULE];
	struct rta_request request;
	struct rta_frame_header reply, first_sent;
	struct rta_error error;
};

static int reply(struct rig *rig)
{
	struct rta_frame frame = { .header = rig->reply };
	uint8_t bytes[RTA_FRAME_MAX_ENCODED];

	return rta_link_input(&rig->link, bytes, rta_frame_encode(&frame, bytes), &rig->error);
}

/* Returns the granules that the link sends now. */
static unsigned int drain(struct rig *rig)
{
	struct rta_frame_decoder decoder = { 0 };
	uint8_t bytes[2 * sizeof(rig->payload)];
	size_t size = rta_link_output(&rig->link, bytes, sizeof(bytes));
	unsigned int granules = 0;

	for (size_t i = 0; i < size; i++) {
		const struct rta_frame *frame = rta_frame_decode(&decoder, bytes[i]);

		if (frame && !granules)
			rig->first_sent = frame->header;
		granules += frame ? frame->header.length : 0;
	}
	return granules;
}

static int connect_and_begin(void **state)
{
	static struct rig rig;

	rig = (struct rig){
		.link.retries = 1,
		.upload.header.size = sizeof(rig.upload) + sizeof(rig.payload),
		.request = { .command = &rig.upload,
			     .command_size = sizeof(rig.upload),
			     .payload = rig.payload,
			     .payload_size = sizeof(rig.payload) },
		.reply = { .kind = RTA_FRAME_REPLY,
			   .connection = CONNECTION,
			   .limit = CREDIT,
			   .version = RTA_LINK_VERSION },
	};
	*state = &rig;
	rta_link_restart(&rig.link, CONNECTION);
	rta_stream_add(&rig.link.stream, &rig.request);
	assert_int_equal(drain(&rig), 0);
	assert_int_equal(rig.first_sent.kind, RTA_FRAME_RESET);
	assert_int_equal(reply(&rig), 0);
	assert_int_equal(drain(&rig), CREDIT);
	return 0;
}

static void sends_no_more_than_its_credit(void **state)
{
	struct rig *rig = *state;

	rig->reply.received = CREDIT;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), 0);
	rig->reply.limit += RTA_FRAME_MAX_LENGTH + 1;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), RTA_FRAME_MAX_LENGTH);
}

static void goes_back_once_for_each_round(void **state)
{
	struct rig *rig = *state;

	rig->reply.received = RTA_FRAME_MAX_LENGTH;
	rig->reply.round = rig->first_sent.round;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), CREDIT - RTA_FRAME_MAX_LENGTH);
	assert_int_equal(rig->first_sent.position, RTA_FRAME_MAX_LENGTH);
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), 0);

	rig->reply.round = rig->first_sent.round;
	assert_int_equal(reply(rig), -EIO);
}

static void goes_back_across_the_wrap_of_positions(void **state)
{
	const uint16_t start = UINT16_MAX - CREDIT / 2;
	struct rig *rig = *state;

	rig->link.out.accepted += start;
	rig->link.out.sent += start;
	rig->reply.received += start;
	rig->reply.limit += start;
	rig->reply.round = rig->first_sent.round;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), CREDIT);
	assert_int_equal(rig->first_sent.position, start);
}

static void ignores_another_connection(void **state)
{
	struct rig *rig = *state;

	rig->reply.connection--;
	rig->reply.length = 2;
	rig->reply.limit += CREDIT;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(drain(rig), 0);
}

static void asks_once_for_a_lost_reply(void **state)
{
	struct rig *rig = *state;

	rig->reply.position = 1;
	assert_int_equal(reply(rig), 0);
	drain(rig);
	assert_int_equal(rig->first_sent.reply_round, 1);
	assert_int_equal(rig->first_sent.received, 0);

	/* The board sent this one before it heard of that. */
	rig->first_sent.kind = 0;
	assert_int_equal(reply(rig), 0);
	drain(rig);
	assert_int_equal(rig->first_sent.kind, 0);

	rig->reply.reply_round = 1;
	assert_int_equal(reply(rig), -EBADMSG);
}

static void sends_the_next_command_before_an_answer(void **state)
{
	struct rig *rig = *state;
	const struct rta_cmd_header fence = { RTA_OP_FENCE, .size = sizeof(fence) };
	struct rta_request second = { .command = &fence, .command_size = sizeof(fence) };

	rta_stream_add(&rig->link.stream, &second);
	rig->reply.received = CREDIT;
	rig->reply.limit = 3 * CREDIT;
	assert_int_equal(reply(rig), 0);
	assert_int_equal(CREDIT + drain(rig), rig->upload.header.size / RTA_GRANULE + 1);
}

static void refuses_another_version(void **state)
{
	struct rig *rig = *state;

	rig->reply.version++;
	assert_int_equal(reply(rig), -EPROTO);
	assert_non_null(strstr(rig->error.message, "link version"));
}

static void refuses_an_acknowledgement_of_the_unsent(void **state)
{
	struct rig *rig = *state;

	rig->reply.received = CREDIT + 1;
	assert_int_equal(reply(rig), -EPROTO);
}

static void refuses_data_between_requests(void **state)
{
	struct rig *rig = *state;

	rig->link.stream = (struct rta_stream){ 0 };
	rig->reply.length = 2;
	assert_int_equal(reply(rig), -EPROTO);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(sends_no_more_than_its_credit, connect_and_begin),
		cmocka_unit_test_setup(goes_back_once_for_each_round, connect_and_begin),
		cmocka_unit_test_setup(goes_back_across_the_wrap_of_positions, connect_and_begin),
		cmocka_unit_test_setup(ignores_another_connection, connect_and_begin),
		cmocka_unit_test_setup(asks_once_for_a_lost_reply, connect_and_begin),
		cmocka_unit_test_setup(sends_the_next_command_before_an_answer, connect_and_begin),
		cmocka_unit_test_setup(refuses_another_version, connect_and_begin),
		cmocka_unit_test_setup(refuses_an_acknowledgement_of_the_unsent, connect_and_begin),
		cmocka_unit_test_setup(refuses_data_between_requests, connect_and_begin),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
