/* SPDX-License-Identifier: MIT */
/* The link's frames as bytes (docs/link.md). hw/rtl/link/rta_link_pkg.sv is the board's copy. */
#ifndef RTA_USB_FRAME_H
#define RTA_USB_FRAME_H

#include <rtaccel/abi.h>

#include "base/util.h"

#define RTA_LINK_VERSION 2
#define RTA_FRAME_FLAG 0x7e
#define RTA_FRAME_MAX_LENGTH 64

enum rta_frame_kind {
	RTA_FRAME_RESET = 1, /* begins a connection, and resets the core */
	RTA_FRAME_DATA = 2,
	RTA_FRAME_POLL = 3,  /* data, perhaps none, that asks for a reply */
	RTA_FRAME_REPLY = 4, /* all that a board sends */
};

/* Lengths and positions count granules. Positions start with the connection, and wrap. */
struct rta_frame_header {
	uint8_t kind;
	uint8_t length;
	uint8_t round;	 /* the host's count of rewinds; in a reply, of the last frame refused */
	uint8_t working; /* reply: the core has got further since the last one */
	uint32_t connection;
	uint16_t position; /* of the payload in its sender's stream */
	uint16_t received; /* how much of the other end's stream has been accepted */
	uint16_t limit;	   /* reply: how far the host may send */
	uint8_t version;
	uint8_t reply_round; /* the host's count of lost replies; in a reply, the last acted on */
};

struct rta_frame {
	struct rta_frame_header header;
	uint8_t payload[RTA_FRAME_MAX_LENGTH * RTA_GRANULE + sizeof(uint32_t)]; /* and the CRC */
};

/* With two flags, and every byte escaped. */
#define RTA_FRAME_MAX_ENCODED (2 * sizeof(struct rta_frame) + 2)

/* Appends the CRC to @frame's payload, and returns how many @bytes the whole takes. */
size_t rta_frame_encode(struct rta_frame *frame, uint8_t *bytes);

/* Start with zeros. */
struct rta_frame_decoder {
	struct rta_frame frame;
	size_t size;
	bool escaped;
	unsigned int damaged; /* frames since the last intact one */
};

/* Returns the frame that @byte completes, if it is intact; valid until the next call. */
const struct rta_frame *rta_frame_decode(struct rta_frame_decoder *decoder, uint8_t byte);

#endif
