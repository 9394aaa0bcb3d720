// SPDX-License-Identifier: MIT
#include "base/exchange.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"

/* Copies as much as fits of the @size bytes at @source that come after the first @skip. */
static size_t copy_rest(void *dest, size_t room, const void *source, size_t size, size_t skip)
{
	size_t length = skip < size ? MIN(room, size - skip) : 0;

	if (length)
		memcpy(dest, (const char *)source + skip, length);
	return length;
}

size_t rta_stream_pull(struct rta_stream *stream, void *bytes, size_t room)
{
	const struct rta_exchange *exchange = stream->exchange;
	size_t length =
		copy_rest(bytes, room, exchange->command, exchange->command_size, stream->sent);

	if (length < room)
		length += copy_rest((char *)bytes + length, room - length, exchange->payload,
				    exchange->payload_size,
				    stream->sent + length - exchange->command_size);
	stream->sent += length;
	return length;
}

static int take_completion(struct rta_stream *stream, struct rta_error *error)
{
	const struct rta_exchange *exchange = stream->exchange;
	const struct rta_completion *completion = &exchange->completion;
	const struct rta_cmd_header *header = exchange->command;

	stream->completion_received = 0;
	if (completion->tag != header->tag || completion->opcode != header->opcode)
		return rta_fail(error, -EPROTO, "the device answered another command");
	switch (completion->type) {
	case RTA_COMPLETION_DONE:
	case RTA_COMPLETION_FAULT:
		stream->finished = true;
		return 0;
	case RTA_COMPLETION_DATA:
		if (stream->data_announced || completion->length > exchange->data_size)
			return rta_fail(error, -EPROTO, "the device announced too much data");
		stream->data_announced = completion->length;
		return 0;
	default:
		return rta_fail(error, -EPROTO, "the device sent a completion of unknown type %u",
				completion->type);
	}
}

int rta_stream_push(struct rta_stream *stream, const void *bytes, size_t size,
		    struct rta_error *error)
{
	struct rta_exchange *exchange = stream->exchange;
	size_t length;

	for (size_t done = 0; done < size; done += length) {
		size_t awaited = stream->data_announced - exchange->data_received;

		if (stream->finished)
			return rta_fail(error, -EPROTO, "the device sent more than its answer");
		if (awaited) {
			length = copy_rest((char *)exchange->data + exchange->data_received,
					   awaited, bytes, size, done);
			exchange->data_received += length;
			continue;
		}
		awaited = sizeof(exchange->completion) - stream->completion_received;
		length = copy_rest((char *)&exchange->completion + stream->completion_received,
				   awaited, bytes, size, done);
		stream->completion_received += length;
		if (length == awaited && take_completion(stream, error))
			return -EPROTO;
	}
	return 0;
}
