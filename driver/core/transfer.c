// SPDX-License-Identifier: MIT
#include "core/transfer.h"

#include <string.h>

#include "base/util.h"

static struct rta_span whole_granules(const struct rta_span *span)
{
	rta_address start = ROUND_DOWN(span->address, RTA_GRANULE);
	rta_address end = ROUND_UP(span->address + span->size, RTA_GRANULE);

	return (struct rta_span){ span->buffer, start, end - start };
}

static bool device_can_move(const struct rta_span *span)
{
	return span->buffer->physical && !((span->address | span->size) % RTA_GRANULE);
}

/* Buffers start as zeros, but most are simply overwritten, so the zeroing waits until needed. */
static int zero_up_to(struct rta_port *port, struct rta_buffer *buffer, uint64_t offset,
		      struct rta_error *error)
{
	int ret;

	if (!buffer->shadowed || offset <= buffer->defined)
		return 0;
	ret = rta_port_fill(port, buffer->physical + buffer->defined, offset - buffer->defined, 0,
			    error);
	if (!ret)
		buffer->defined = offset;
	return ret;
}

int rta_span_will_read(struct rta_port *port, const struct rta_span *span, struct rta_error *error)
{
	return zero_up_to(port, span->buffer, rta_span_offset(span) + span->size, error);
}

int rta_span_will_write(struct rta_port *port, const struct rta_span *span, struct rta_error *error)
{
	int ret = zero_up_to(port, span->buffer, rta_span_offset(span), error);

	if (!ret)
		span->buffer->defined =
			MAX(span->buffer->defined, rta_span_offset(span) + span->size);
	return ret;
}

int rta_span_load(struct rta_port *port, const struct rta_span *span, struct rta_error *error)
{
	struct rta_span whole = whole_granules(span);
	int ret;

	if (!span->buffer->shadowed || !span->size)
		return 0;
	ret = rta_span_will_read(port, &whole, error);
	if (ret)
		return ret;
	return rta_port_download(port, rta_span_physical(&whole), rta_span_bytes(&whole),
				 whole.size, error);
}

int rta_span_open(struct rta_port *port, const struct rta_span *span, struct rta_error *error)
{
	const rta_address edges[] = { span->address, span->address + span->size };
	int ret = 0;

	for (size_t i = 0; i < ARRAY_SIZE(edges) && !ret; i++) {
		if (edges[i] % RTA_GRANULE)
			ret = rta_span_load(port, &(struct rta_span){ span->buffer, edges[i], 1 },
					    error);
	}
	return ret;
}

int rta_span_flush(struct rta_port *port, const struct rta_span *span, struct rta_error *error)
{
	struct rta_span whole = whole_granules(span);
	int ret;

	if (!span->buffer->shadowed)
		return 0;
	ret = rta_span_will_write(port, &whole, error);
	if (ret)
		return ret;
	return rta_port_upload(port, rta_span_physical(&whole), rta_span_bytes(&whole), whole.size,
			       error);
}

int rta_span_write(struct rta_port *port, const struct rta_span *span, const void *data,
		   struct rta_error *error)
{
	int ret = rta_span_open(port, span, error);

	if (ret)
		return ret;
	memmove(rta_span_bytes(span), data, span->size);
	return rta_span_flush(port, span, error);
}

int rta_span_copy(struct rta_port *port, const struct rta_span *dest, const struct rta_span *source,
		  struct rta_error *error)
{
	int ret;

	if (!device_can_move(dest) || !device_can_move(source)) {
		ret = rta_span_load(port, source, error);
		return ret ? ret : rta_span_write(port, dest, rta_span_bytes(source), error);
	}
	ret = rta_span_will_read(port, source, error);
	if (!ret)
		ret = rta_span_will_write(port, dest, error);
	if (ret)
		return ret;
	return rta_port_copy(port, rta_span_physical(dest), rta_span_physical(source), dest->size,
			     error);
}

int rta_span_fill(struct rta_port *port, const struct rta_span *span, uint32_t value,
		  struct rta_error *error)
{
	int ret;

	if (device_can_move(span)) {
		ret = rta_span_will_write(port, span, error);
		return ret ? ret :
			     rta_port_fill(port, rta_span_physical(span), span->size, value, error);
	}
	ret = rta_span_open(port, span, error);
	if (ret)
		return ret;
	for (uint64_t done = 0; done < span->size; done += sizeof(value))
		memcpy(rta_span_bytes(span) + done, &value, sizeof(value));
	return rta_span_flush(port, span, error);
}
