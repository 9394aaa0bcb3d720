// SPDX-License-Identifier: MIT
/* Frames to bytes and back: the byte stuffing and FCS-32 of RFC 1662. */
#include "usb/frame.h"

#include <string.h>
#include <zlib.h>

#define ESCAPE 0x7d
#define ESCAPE_XOR 0x20

static size_t checked_size(const struct rta_frame *frame)
{
	return sizeof(frame->header) + frame->header.length * RTA_GRANULE;
}

static uint32_t frame_crc(const struct rta_frame *frame)
{
	return crc32(0, (const uint8_t *)frame, checked_size(frame));
}

size_t rta_frame_encode(struct rta_frame *frame, uint8_t *bytes)
{
	uint8_t *plain = (uint8_t *)frame, *next = bytes;
	size_t size = checked_size(frame);
	uint32_t crc = frame_crc(frame);

	memcpy(plain + size, &crc, sizeof(crc));
	*next++ = RTA_FRAME_FLAG;
	for (size_t i = 0; i < size + sizeof(crc); i++) {
		bool special = plain[i] == RTA_FRAME_FLAG || plain[i] == ESCAPE;

		if (special)
			*next++ = ESCAPE;
		*next++ = special ? plain[i] ^ ESCAPE_XOR : plain[i];
	}
	*next++ = RTA_FRAME_FLAG;
	return next - bytes;
}

static bool intact(const struct rta_frame *frame, size_t size)
{
	uint32_t crc;

	if (size > sizeof(*frame) || size != checked_size(frame) + sizeof(crc))
		return false;
	memcpy(&crc, (const uint8_t *)frame + checked_size(frame), sizeof(crc));
	return crc == frame_crc(frame);
}

const struct rta_frame *rta_frame_decode(struct rta_frame_decoder *decoder, uint8_t byte)
{
	size_t size = decoder->size;
	bool escaped = decoder->escaped;

	decoder->escaped = byte == ESCAPE;
	if (byte == RTA_FRAME_FLAG) {
		decoder->size = 0;
		if (!intact(&decoder->frame, size)) {
			decoder->damaged += size > 0;
			return NULL;
		}
		decoder->damaged = 0;
		return &decoder->frame;
	}
	if (byte == ESCAPE || size > sizeof(decoder->frame))
		return NULL;
	if (size < sizeof(decoder->frame))
		((uint8_t *)&decoder->frame)[size] = escaped ? byte ^ ESCAPE_XOR : byte;
	decoder->size++;
	return NULL;
}
