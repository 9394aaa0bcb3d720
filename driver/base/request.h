/* SPDX-License-Identifier: MIT */
/* One device command with room for its answer: what a back end is given, and gives back. */
#ifndef RTA_BASE_REQUEST_H
#define RTA_BASE_REQUEST_H

#include <rtaccel/device.h>

struct rta_request {
	/*
	 * The packet is @command, which holds all of its struct rta_cmd_*, and then
	 * @payload. Payload and data may be aligned to as little as four bytes.
	 */
	const void *command, *payload;
	size_t command_size, payload_size;

	/* Room for what the command returns. More than this is -EPROTO. */
	void *data;
	size_t data_size;

	/* The back end sets these two, which start at zero. */
	size_t data_received;
	struct rta_completion completion; /* the DONE or FAULT */

	struct rta_request *next; /* for the back end's own list */
};

#endif
