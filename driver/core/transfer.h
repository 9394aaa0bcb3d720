/* SPDX-License-Identifier: MIT */
/* Moving the bytes of buffers, at any alignment, with commands that move whole granules. */
#ifndef RTA_CORE_TRANSFER_H
#define RTA_CORE_TRANSFER_H

#include "core/heap.h"
#include "core/port.h"

/* Call one of these before a device command reads, or overwrites, a span of whole granules. */
int rta_span_will_read(struct rta_port *port, const struct rta_span *span, struct rta_error *error);
int rta_span_will_write(struct rta_port *port, const struct rta_span *span,
			struct rta_error *error);

/* Makes rta_span_bytes() current. */
int rta_span_load(struct rta_port *port, const struct rta_span *span, struct rta_error *error);

/* To change a span: open it, fill in all of rta_span_bytes(), and flush it. */
int rta_span_open(struct rta_port *port, const struct rta_span *span, struct rta_error *error);
int rta_span_flush(struct rta_port *port, const struct rta_span *span, struct rta_error *error);

int rta_span_write(struct rta_port *port, const struct rta_span *span, const void *data,
		   struct rta_error *error);
int rta_span_copy(struct rta_port *port, const struct rta_span *dest, const struct rta_span *source,
		  struct rta_error *error);
int rta_span_fill(struct rta_port *port, const struct rta_span *span, uint32_t value,
		  struct rta_error *error);

#endif
