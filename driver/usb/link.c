// SPDX-License-Identifier: MIT
/* Connections, credits and go-back-N retransmission. */
#include "usb/link.h"

#include "base/error.h"

#define SLOW_FRAME_LENGTH 16

void rta_link_restart(struct rta_link *link, uint32_t connection)
{
	*link = (struct rta_link){
		.slow = link->slow,
		.retries = link->retries,
		.connection = connection,
		.round = 1, /* a board starts by naming round 0 as refused */
		.poll_due = true,
	};
}

void rta_link_begin(struct rta_link *link, struct rta_request *request)
{
	request->data_received = 0;
	link->stream = (struct rta_stream){ 0 };
	rta_stream_add(&link->stream, request);
}

void rta_link_end(struct rta_link *link)
{
	link->stream = (struct rta_stream){ 0 };
}

void rta_link_poll(struct rta_link *link)
{
	link->poll_due = true;
}

/* Returns the granules taken. A frame waits for credit in full rather than shrink. */
static unsigned int pull_payload(struct rta_link *link, uint8_t *payload)
{
	unsigned int most = link->slow ? SLOW_FRAME_LENGTH : RTA_FRAME_MAX_LENGTH;

	if ((uint16_t)(link->limit - link->sent) < most)
		return 0;
	return rta_stream_pull(&link->stream, payload, most * RTA_GRANULE) / RTA_GRANULE;
}

static bool next_frame(struct rta_link *link, struct rta_frame *frame)
{
	unsigned int length = link->connected ? pull_payload(link, frame->payload) : 0;
	enum rta_frame_kind kind = link->poll_due || link->slow ? RTA_FRAME_POLL : RTA_FRAME_DATA;

	if (!length && !link->poll_due)
		return false;
	frame->header = (struct rta_frame_header){
		.kind = link->connected ? kind : RTA_FRAME_RESET,
		.length = length,
		.round = link->round,
		.connection = link->connection,
		.position = link->sent,
		.version = RTA_LINK_VERSION,
	};
	link->sent += length;
	link->poll_due = false;
	return true;
}

size_t rta_link_output(struct rta_link *link, uint8_t *bytes, size_t room)
{
	struct rta_frame frame;
	size_t size = 0;

	while (room - size >= RTA_FRAME_MAX_ENCODED && next_frame(link, &frame))
		size += rta_frame_encode(&frame, bytes + size);
	return size;
}

/* Frames of the old round that are still on their way will be refused too, to no effect. */
static int rewind_stream(struct rta_link *link, struct rta_error *error)
{
	size_t lost = (size_t)(uint16_t)(link->sent - link->accepted) * RTA_GRANULE;

	if (lost > link->stream.sent)
		return rta_fail(error, -EPROTO, "the board asked again for a finished command");
	if (link->refusals++ == link->retries)
		return rta_fail(error, -EIO,
				"frames arrive damaged at the board: check the cable and wiring");
	link->stream.sent -= lost;
	link->sent = link->accepted;
	link->round++;
	return 0;
}

static int take_credit(struct rta_link *link, const struct rta_frame_header *reply,
		       struct rta_error *error)
{
	uint16_t newly_accepted = reply->received - link->accepted;

	if (newly_accepted > (uint16_t)(link->sent - link->accepted))
		return rta_fail(error, -EPROTO, "the board acknowledged more than was sent");
	if (newly_accepted)
		link->refusals = 0;
	link->progress += newly_accepted || reply->limit != link->limit || reply->working;
	link->accepted = reply->received;
	link->limit = reply->limit;
	return reply->round == link->round ? rewind_stream(link, error) : 0;
}

static int take_reply(struct rta_link *link, const struct rta_frame *frame, struct rta_error *error)
{
	const struct rta_frame_header *reply = &frame->header;
	int ret;

	/* A killed client leaves replies behind. */
	if (reply->kind != RTA_FRAME_REPLY || reply->connection != link->connection)
		return 0;
	if (reply->version != RTA_LINK_VERSION)
		return rta_fail(error, -EPROTO,
				"the board speaks link version %u, not %u: run make program",
				reply->version, RTA_LINK_VERSION);
	if (reply->position != link->received)
		return rta_fail(error, -EBADMSG,
				"frames arrive damaged from the board: check the cable and wiring");
	link->connected = true;
	ret = take_credit(link, reply, error);
	if (ret || !reply->length)
		return ret;

	if (!link->stream.oldest)
		return rta_fail(error, -EPROTO, "the board sent data that nothing asked for");
	link->received += reply->length;
	link->progress++;
	return rta_stream_push(&link->stream, frame->payload, reply->length * RTA_GRANULE, error);
}

int rta_link_input(struct rta_link *link, const uint8_t *bytes, size_t size,
		   struct rta_error *error)
{
	for (size_t i = 0; i < size; i++) {
		const struct rta_frame *frame = rta_frame_decode(&link->decoder, bytes[i]);
		int ret = frame ? take_reply(link, frame, error) : 0;

		if (ret)
			return ret;
	}
	return 0;
}
