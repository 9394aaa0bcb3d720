// SPDX-License-Identifier: MIT
#include "base/stream.h"

#include <string.h>

#include "base/error.h"
#include "base/util.h"

void rta_stream_add(struct rta_stream *stream, struct rta_request *request)
{
	request->next = NULL;
	if (stream->oldest)
		stream->newest->next = request;
	else
		stream->oldest = request;
	stream->newest = request;
	if (!stream->unanswered)
		stream->unanswered = request;
}

void rta_stream_retire(struct rta_stream *stream)
{
	if (stream->oldest->completion.type == RTA_COMPLETION_FAULT)
		*stream = (struct rta_stream){ 0 };
	else
		stream->oldest = stream->oldest->next;
}

/* Bytes beyond the size in the header would be taken for another command, so they are not sent. */
static size_t packet_size(const struct rta_request *request)
{
	const struct rta_cmd_header *header = request->command;
	uint64_t declared = ROUND_UP(MAX((uint64_t)header->size, sizeof(*header)), RTA_GRANULE);

	return MIN(request->command_size + request->payload_size, declared);
}

/* Copies as much as fits of the @size bytes at @source that come after the first @skip. */
static size_t copy_rest(void *dest, size_t room, const void *source, size_t size, size_t skip)
{
	size_t length = skip < size ? MIN(room, size - skip) : 0;

	if (length)
		memcpy(dest, (const char *)source + skip, length);
	return length;
}

static size_t copy_packet(char *dest, size_t room, const struct rta_request *request, size_t skip)
{
	size_t length = copy_rest(dest, room, request->command, request->command_size, skip);

	if (length < room)
		length += copy_rest(dest + length, room - length, request->payload,
				    request->payload_size, skip + length - request->command_size);
	return length;
}

size_t rta_stream_pull(struct rta_stream *stream, void *bytes, size_t room)
{
	size_t skip = stream->sent, length = 0;

	if (stream->faulted)
		return 0;
	for (const struct rta_request *request = stream->unanswered; request && length < room;
	     request = request->next) {
		size_t size = packet_size(request);

		if (skip < size)
			length += copy_packet((char *)bytes + length,
					      MIN(room - length, size - skip), request, skip);
		skip -= MIN(skip, size);
	}
	stream->sent += length;
	return length;
}

static int take_completion(struct rta_stream *stream, struct rta_error *error)
{
	const struct rta_request *request = stream->unanswered;
	const struct rta_completion *completion = &request->completion;
	const struct rta_cmd_header *header = request->command;

	stream->completion_received = 0;
	if (completion->tag != header->tag || completion->opcode != header->opcode)
		return rta_fail(error, -EPROTO, "the device answered another command");
	switch (completion->type) {
	case RTA_COMPLETION_DONE:
	case RTA_COMPLETION_FAULT:
		stream->faulted = completion->type == RTA_COMPLETION_FAULT;
		stream->sent -= MIN(stream->sent, packet_size(request));
		stream->data_expected = 0;
		stream->unanswered = request->next;
		return 0;
	case RTA_COMPLETION_DATA:
		if (stream->data_expected || completion->length > request->data_size)
			return rta_fail(error, -EPROTO, "the device announced too much data");
		stream->data_expected = completion->length;
		return 0;
	default:
		return rta_fail(error, -EPROTO, "the device sent a completion of unknown type %u",
				completion->type);
	}
}

int rta_stream_push(struct rta_stream *stream, const void *bytes, size_t size,
		    struct rta_error *error)
{
	size_t length;

	for (size_t done = 0; done < size; done += length) {
		struct rta_request *request = stream->unanswered;
		size_t awaited;

		if (!request || stream->faulted)
			return rta_fail(error, -EPROTO, "the device sent more than its answer");
		awaited = stream->data_expected - request->data_received;
		if (awaited) {
			length = copy_rest((char *)request->data + request->data_received, awaited,
					   bytes, size, done);
			request->data_received += length;
			continue;
		}
		awaited = sizeof(request->completion) - stream->completion_received;
		length = copy_rest((char *)&request->completion + stream->completion_received,
				   awaited, bytes, size, done);
		stream->completion_received += length;
		if (length == awaited && take_completion(stream, error))
			return -EPROTO;
	}
	return 0;
}
