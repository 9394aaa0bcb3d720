/* SPDX-License-Identifier: MIT */
/* One command with its answer, and their passage through a pair of byte streams. */
#ifndef RTA_BASE_EXCHANGE_H
#define RTA_BASE_EXCHANGE_H

#include <rtaccel/device.h>

struct rta_exchange {
	/*
	 * The packet is @command, which holds all of its struct rta_cmd_*, and then
	 * @payload. Payload and data may be aligned to as little as four bytes.
	 */
	const void *command, *payload;
	size_t command_size, payload_size;

	/* Room for what the command returns. More than this is -EPROTO. */
	void *data;
	size_t data_size;

	/* The backend sets these two, which start at zero. */
	size_t data_received;
	struct rta_completion completion; /* the DONE or FAULT */
};

/* How far a device that speaks in streams has come. Start with zeros and @exchange. */
struct rta_stream {
	struct rta_exchange *exchange;
	size_t sent, completion_received, data_announced;
	bool finished; /* after a FAULT, this can precede the end of the packet */
};

/* Takes up to @room of the packet's next bytes, and returns how many. */
size_t rta_stream_pull(struct rta_stream *stream, void *bytes, size_t room);

/* Hands over the next bytes that the device sent. Nonsense is -EPROTO. */
int rta_stream_push(struct rta_stream *stream, const void *bytes, size_t size,
		    struct rta_error *error);

#endif
