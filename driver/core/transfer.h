/* SPDX-License-Identifier: MIT */
/* Moving the bytes of buffers, at any alignment, with device commands that move whole granules. */
#ifndef RTA_CORE_TRANSFER_H
#define RTA_CORE_TRANSFER_H

#include "core/run.h"

/* A packet's size has 32 bits, so a longer payload goes in several. */
#define RTA_MAX_PAYLOAD (1U << 30)

/* Call one of these before issuing a job that reads, or overwrites, a span of whole granules. */
int rta_span_will_read(struct rta_run *run, const struct rta_span *span, struct rta_error *error);
int rta_span_will_write(struct rta_run *run, const struct rta_span *span, struct rta_error *error);

/* Makes rta_span_bytes() current. Of a shadow, it downloads only what the device has changed. */
int rta_span_load(struct rta_run *run, const struct rta_span *span, struct rta_error *error);

/* Whether rta_span_bytes() is current already, with no job in flight. Any thread may ask. */
bool rta_span_is_loaded(const struct rta_span *span);

/* To change a span: open it, fill in all of rta_span_bytes(), and flush it. */
int rta_span_open(struct rta_run *run, const struct rta_span *span, struct rta_error *error);
int rta_span_flush(struct rta_run *run, const struct rta_span *span, struct rta_error *error);

/*
 * A change that a failed flush must undo first loads the span and saves it, for free(). After
 * rta_span_restore(), the device's copy is put right by rta_buffer_repair() at the next reset.
 */
int rta_span_save(struct rta_run *run, const struct rta_span *span, void **saved,
		  struct rta_error *error);
void rta_span_restore(const struct rta_span *span, const void *saved);
int rta_buffer_repair(struct rta_run *run, struct rta_buffer *buffer, struct rta_error *error);

/* This asks the device itself, never the shadow, so that it can test a board's memory. */
int rta_span_read(struct rta_run *run, const struct rta_span *span, void *data,
		  struct rta_error *error);

/* These may leave jobs in flight, so @data must stay until the run ends. */
int rta_span_write(struct rta_run *run, const struct rta_span *span, const void *data,
		   struct rta_error *error);
int rta_span_copy(struct rta_run *run, const struct rta_span *dest, const struct rta_span *source,
		  struct rta_error *error);
int rta_span_fill(struct rta_run *run, const struct rta_span *span, uint32_t value,
		  struct rta_error *error);

/* Makes the device drop the tree blocks that it has cached, which the host may have changed. */
int rta_invalidate_cache(struct rta_run *run, struct rta_error *error);

#endif
