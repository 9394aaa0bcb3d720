/* SPDX-License-Identifier: MIT */
/*
 * The host's end of the link protocol (docs/link.md): what to send next, and
 * what the board's bytes mean. It does no I/O and keeps no time.
 */
#ifndef RTA_USB_LINK_H
#define RTA_USB_LINK_H

#include "base/stream.h"
#include "usb/frame.h"

struct rta_link {
	/* The owner sets these, and zeroes the rest. */
	bool slow;	      /* send short frames, and have each answered */
	unsigned int retries; /* how often the same frame is sent again */

	/* The owner reads these. */
	bool connected;	   /* the board has answered this connection's RESET */
	uint64_t progress; /* grows whenever the board gets further */

	/* The owner adds requests to this, and retires them. */
	struct rta_stream stream;

	struct rta_frame_decoder decoder;
	uint32_t connection;
	bool poll_due;

	/* The command stream, and the completion stream. Positions count granules, and wrap. */
	struct {
		uint16_t sent, accepted, limit;
		uint8_t round;
		unsigned int failures; /* since the position last advanced */
	} out;
	struct {
		uint16_t received, acknowledged;
		uint8_t round;
		unsigned int failures;
	} in;
};

/* Forgets all that is under way. @connection must differ from those before it. */
void rta_link_restart(struct rta_link *link, uint32_t connection);

/* Has the next output ask the board how far it is, which brings lost frames to light. */
void rta_link_poll(struct rta_link *link);

/* Writes whole frames, as many as the board has room for, and returns their size. */
size_t rta_link_output(struct rta_link *link, uint8_t *bytes, size_t room);

/* Takes bytes from the board. After an error, restart the link. */
int rta_link_input(struct rta_link *link, const uint8_t *bytes, size_t size,
		   struct rta_error *error);

/* The error for replies that keep arriving damaged. */
int rta_link_fail_damaged(struct rta_error *error);

#endif
