// SPDX-License-Identifier: MIT
/* Connections, credits, and go-back-N retransmission in both directions. */
#include "usb/link.h"

#include "base/error.h"

#define SLOW_FRAME_LENGTH 16

/* Granules that may stay unacknowledged while there is nothing to send: 1/8 of the board's room. */
#define ACKNOWLEDGE_AFTER 128

void rta_link_restart(struct rta_link *link, uint32_t connection)
{
	*link = (struct rta_link){
		.slow = link->slow,
		.retries = link->retries,
		.connection = connection,
		.out.round = 1, /* a board starts by naming round 0 as refused */
		.poll_due = true,
	};
}

void rta_link_poll(struct rta_link *link)
{
	link->poll_due = true;
}

/* Returns the granules taken. A frame waits for credit in full rather than shrink. */
static unsigned int pull_payload(struct rta_link *link, uint8_t *payload)
{
	unsigned int most = link->slow ? SLOW_FRAME_LENGTH : RTA_FRAME_MAX_LENGTH;

	if ((uint16_t)(link->out.limit - link->out.sent) < most)
		return 0;
	return rta_stream_pull(&link->stream, payload, most * RTA_GRANULE) / RTA_GRANULE;
}

static enum rta_frame_kind frame_kind(const struct rta_link *link, unsigned int length)
{
	if (!link->connected)
		return RTA_FRAME_RESET;
	return link->poll_due || (link->slow && length) ? RTA_FRAME_POLL : RTA_FRAME_DATA;
}

static bool next_frame(struct rta_link *link, struct rta_frame *frame)
{
	unsigned int length = link->connected ? pull_payload(link, frame->payload) : 0;
	uint16_t unacknowledged = link->in.received - link->in.acknowledged;

	if (!length && !link->poll_due && unacknowledged < ACKNOWLEDGE_AFTER)
		return false;
	frame->header = (struct rta_frame_header){
		.kind = frame_kind(link, length),
		.length = length,
		.round = link->out.round,
		.connection = link->connection,
		.position = link->out.sent,
		.received = link->in.received,
		.version = RTA_LINK_VERSION,
		.reply_round = link->in.round,
	};
	link->out.sent += length;
	link->in.acknowledged = link->in.received;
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
static int rewind_commands(struct rta_link *link, struct rta_error *error)
{
	size_t lost = (size_t)(uint16_t)(link->out.sent - link->out.accepted) * RTA_GRANULE;

	if (link->stream.faulted)
		return 0;
	if (lost > link->stream.sent)
		return rta_fail(error, -EPROTO, "the board asked again for a finished command");
	if (link->out.failures++ == link->retries)
		return rta_fail(error, -EIO,
				"frames arrive damaged at the board: check the cable and wiring");
	link->stream.sent -= lost;
	link->out.sent = link->out.accepted;
	link->out.round++;
	return 0;
}

static int take_credit(struct rta_link *link, const struct rta_frame_header *reply,
		       struct rta_error *error)
{
	uint16_t newly_accepted = reply->received - link->out.accepted;

	if (newly_accepted > (uint16_t)(link->out.sent - link->out.accepted))
		return rta_fail(error, -EPROTO, "the board acknowledged more than was sent");
	if (newly_accepted)
		link->out.failures = 0;
	link->progress += newly_accepted || reply->limit != link->out.limit || reply->working;
	link->out.accepted = reply->received;
	link->out.limit = reply->limit;
	return reply->round == link->out.round ? rewind_commands(link, error) : 0;
}

int rta_link_fail_damaged(struct rta_error *error)
{
	return rta_fail(error, -EBADMSG,
			"frames arrive damaged from the board: check the cable and wiring");
}

/* A new round has the board go back to what has been received. It is asked once for each gap. */
static int rewind_completions(struct rta_link *link, const struct rta_frame_header *reply,
			      struct rta_error *error)
{
	if (reply->reply_round != link->in.round)
		return 0;
	if (link->in.failures++ == link->retries)
		return rta_link_fail_damaged(error);
	link->in.round++;
	link->poll_due = true;
	return 0;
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
	link->connected = true;
	ret = take_credit(link, reply, error);
	if (ret)
		return ret;
	if (reply->position != link->in.received)
		return rewind_completions(link, reply, error);
	if (!reply->length)
		return 0;

	link->in.received += reply->length;
	link->in.failures = 0;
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
