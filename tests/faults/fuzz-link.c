// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for the host's end of the link. The input is a list of pieces,
 * each a kind byte, a size byte and that many bytes: raw bytes from the board, or
 * the start of a frame that is given a correct CRC, so that it gets past the decoder.
 */
#include <stdlib.h>
#include <string.h>

#include "usb/link.h"

enum piece_kind {
	PIECE_FRAME = 0x1,
	PIECE_PLAUSIBLE = 0x2, /* the frame is next in this connection */
	PIECE_POLL = 0x4,
	PIECE_SLOW = 0x8,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int feed_frame(struct rta_link *link, bool plausible, const uint8_t *data, size_t size)
{
	struct rta_frame frame = { 0 };
	uint8_t bytes[RTA_FRAME_MAX_ENCODED];

	memcpy(&frame, data, size);
	frame.header.length %= RTA_FRAME_MAX_LENGTH + 1;
	if (plausible) {
		frame.header.kind = RTA_FRAME_REPLY;
		frame.header.connection = link->connection;
		frame.header.position = link->in.received;
		frame.header.version = RTA_LINK_VERSION;
	}
	return rta_link_input(link, bytes, rta_frame_encode(&frame, bytes), NULL);
}

/* Whatever the board has said, what the link sends must be the packet's own bytes. */
static void check_output(struct rta_link *link, const uint8_t *packet, uint16_t start)
{
	struct rta_frame_decoder decoder = { 0 };
	uint8_t bytes[2 * RTA_FRAME_MAX_ENCODED];
	size_t size = rta_link_output(link, bytes, sizeof(bytes));

	for (size_t i = 0; i < size; i++) {
		const struct rta_frame *frame = rta_frame_decode(&decoder, bytes[i]);

		if (frame && frame->header.length &&
		    memcmp(frame->payload,
			   packet + (uint16_t)(frame->header.position - start) * RTA_GRANULE,
			   frame->header.length * RTA_GRANULE) != 0)
			abort();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	_Alignas(struct rta_cmd_header) uint8_t packet[160 * RTA_GRANULE] = { 0 };
	uint8_t answer[70 * RTA_GRANULE];
	struct rta_request request = {
		.command = packet,
		.command_size = RTA_GRANULE,
		.payload = packet + RTA_GRANULE,
		.payload_size = sizeof(packet) - RTA_GRANULE,
		.data = answer,
		.data_size = sizeof(answer),
	};
	struct rta_link link = { .retries = 2 };
	uint16_t start = 0;

	for (size_t i = RTA_GRANULE; i < sizeof(packet); i += RTA_GRANULE)
		packet[i] = i / RTA_GRANULE;
	((struct rta_cmd_header *)packet)->size = sizeof(packet);
	rta_link_restart(&link, 1);
	rta_stream_add(&link.stream, &request);

	while (size >= 2) {
		size_t length = MIN(data[1], size - 2);
		int ret = data[0] & PIECE_FRAME ?
				  feed_frame(&link, data[0] & PIECE_PLAUSIBLE, data + 2, length) :
				  rta_link_input(&link, data + 2, length, NULL);

		if (ret)
			rta_link_restart(&link, link.connection + 1);
		if (ret || rta_stream_answered(&link.stream)) {
			request.data_received = 0;
			link.stream = (struct rta_stream){ 0 };
			rta_stream_add(&link.stream, &request);
			start = link.out.sent;
		}
		if (data[0] & PIECE_POLL)
			rta_link_poll(&link);
		link.slow = data[0] & PIECE_SLOW;
		check_output(&link, packet, start);
		data += 2 + length;
		size -= 2 + length;
	}
	return 0;
}
