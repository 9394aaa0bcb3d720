/* SPDX-License-Identifier: MIT */
/*
 * Before a list of commands runs, it reserves each buffer that it names, to read or to write.
 * Lists that share no written buffer then run side by side, and the others one after another,
 * in the order in which they came. This is the implicit synchronization of Linux's dma_resv.
 */
#ifndef RTA_CORE_RESERVATION_H
#define RTA_CORE_RESERVATION_H

#include "core/heap.h"

struct rta_reserved_buffer {
	struct rta_buffer *buffer;
	struct rta_ticket ticket;
};

/* It must not be moved. */
struct rta_reservation {
	struct rta_heaps *heaps;
	struct rta_ticket all_buffers;	   /* to read, unless it is exclusive */
	struct rta_reserved_buffer *items; /* by address, once submitted */
	size_t count, room;
	bool out_of_memory;
	struct rta_reserved_buffer first_items[8];
};

/* This locks the heaps, and only the rta_reserve functions may come before the next one. */
void rta_reservation_begin(struct rta_reservation *reservation, struct rta_heaps *heaps);

/* Takes the tickets, for the @owner of rta_ticket_take(). A failure leaves nothing to release. */
int rta_reservation_submit(struct rta_reservation *reservation, const void *owner,
			   struct rta_error *error);

/* Adds the buffer at @address, if there is one. */
void rta_reserve(struct rta_reservation *reservation, rta_address address, enum rta_access access);

/* Adds every buffer, for work that cannot tell beforehand which it will use. */
void rta_reserve_exclusive(struct rta_reservation *reservation);

/* Adds @buffer as the last to use it. */
void rta_reserve_to_destroy(struct rta_reservation *reservation, struct rta_buffer *buffer);

/* Whether the buffers are now the caller's. With @wait, they will be. */
bool rta_reservation_acquire(struct rta_reservation *reservation, bool wait);

/* These two are for a reservation that has been acquired. The first frees its only buffer. */
void rta_reservation_destroy_buffer(struct rta_reservation *reservation);
void rta_reservation_release(struct rta_reservation *reservation);

/*
 * Finds @size bytes at @address in one reserved buffer; any thread may ask. A message starts
 * with @field, unless that is NULL.
 */
int rta_reservation_find(const struct rta_reservation *reservation, const char *field,
			 rta_address address, uint64_t size, struct rta_span *span,
			 struct rta_error *error);

#endif
