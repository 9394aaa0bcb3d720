// SPDX-License-Identifier: MIT
#include "core/reservation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

void rta_reservation_begin(struct rta_reservation *reservation, struct rta_heaps *heaps)
{
	reservation->heaps = heaps;
	reservation->all_buffers.access = RTA_READ;
	reservation->items = reservation->first_items;
	reservation->count = 0;
	reservation->room = ARRAY_SIZE(reservation->first_items);
	reservation->out_of_memory = false;
	pthread_mutex_lock(&heaps->lock);
}

static void free_items(struct rta_reservation *reservation)
{
	if (reservation->items != reservation->first_items)
		free(reservation->items);
}

static bool grow(struct rta_reservation *reservation)
{
	struct rta_reserved_buffer *items = calloc(4 * reservation->room, sizeof(*items));

	if (!items) {
		reservation->out_of_memory = true;
		return false;
	}
	memcpy(items, reservation->items, reservation->count * sizeof(*items));
	free_items(reservation);
	reservation->items = items;
	reservation->room *= 4;
	return true;
}

void rta_reserve(struct rta_reservation *reservation, rta_address address, enum rta_access access)
{
	struct rta_buffer *buffer = rta_heaps_lookup(reservation->heaps, address);
	size_t index;

	if (!buffer || buffer->destroyed)
		return;
	index = buffer->ticket_index;
	if (index < reservation->count && reservation->items[index].buffer == buffer) {
		if (access == RTA_WRITE)
			reservation->items[index].ticket.access = access;
	} else if (reservation->count < reservation->room || grow(reservation)) {
		buffer->ticket_index = reservation->count++;
		reservation->items[buffer->ticket_index] =
			(struct rta_reserved_buffer){ buffer, { .access = access } };
	}
}

void rta_reserve_exclusive(struct rta_reservation *reservation)
{
	reservation->all_buffers.access = RTA_WRITE;
}

void rta_reserve_to_destroy(struct rta_reservation *reservation, struct rta_buffer *buffer)
{
	rta_reserve(reservation, buffer->range.address, RTA_WRITE);
	buffer->destroyed = true;
}

/* Where the address at @key lies, seen from the buffer of @item. */
static int compare_address(const void *key, const void *item)
{
	const struct rta_range *range = &((const struct rta_reserved_buffer *)item)->buffer->range;
	rta_address address = *(const rta_address *)key;

	return address < range->address ? -1 : address - range->address >= range->size;
}

static int compare_items(const void *first, const void *second)
{
	return compare_address(&((const struct rta_reserved_buffer *)first)->buffer->range.address,
			       second);
}

int rta_reservation_submit(struct rta_reservation *reservation, const void *owner,
			   struct rta_error *error)
{
	struct rta_heaps *heaps = reservation->heaps;

	if (reservation->out_of_memory) {
		pthread_mutex_unlock(&heaps->lock);
		free_items(reservation);
		return rta_fail_memory(error);
	}
	rta_ticket_take(&heaps->all_buffers, &reservation->all_buffers, owner);
	for (size_t i = 0; i < reservation->count; i++)
		rta_ticket_take(&reservation->items[i].buffer->lock, &reservation->items[i].ticket,
				owner);
	pthread_mutex_unlock(&heaps->lock);
	qsort(reservation->items, reservation->count, sizeof(*reservation->items), compare_items);
	return 0;
}

static bool all_served(const struct rta_reservation *reservation)
{
	for (size_t i = 0; i < reservation->count; i++) {
		if (!rta_ticket_served(&reservation->items[i].buffer->lock,
				       &reservation->items[i].ticket))
			return false;
	}
	return rta_ticket_served(&reservation->heaps->all_buffers, &reservation->all_buffers);
}

bool rta_reservation_acquire(struct rta_reservation *reservation, bool wait)
{
	struct rta_heaps *heaps = reservation->heaps;
	bool served;

	pthread_mutex_lock(&heaps->lock);
	while (!(served = all_served(reservation)) && wait)
		pthread_cond_wait(&heaps->ticket_returned, &heaps->lock);
	pthread_mutex_unlock(&heaps->lock);
	return served;
}

void rta_reservation_destroy_buffer(struct rta_reservation *reservation)
{
	rta_heaps_free(reservation->heaps, reservation->items[0].buffer);
	reservation->count = 0;
}

void rta_reservation_release(struct rta_reservation *reservation)
{
	struct rta_heaps *heaps = reservation->heaps;

	pthread_mutex_lock(&heaps->lock);
	for (size_t i = 0; i < reservation->count; i++)
		rta_ticket_return(&reservation->items[i].buffer->lock,
				  &reservation->items[i].ticket);
	rta_ticket_return(&heaps->all_buffers, &reservation->all_buffers);
	pthread_cond_broadcast(&heaps->ticket_returned);
	pthread_mutex_unlock(&heaps->lock);
	free_items(reservation);
}

static struct rta_buffer *find_buffer(const struct rta_reservation *reservation,
				      rta_address address)
{
	const struct rta_reserved_buffer *item;
	struct rta_buffer *buffer;

	if (reservation->all_buffers.access == RTA_READ) {
		item = bsearch(&address, reservation->items, reservation->count, sizeof(*item),
			       compare_address);
		return item ? item->buffer : NULL;
	}
	pthread_mutex_lock(&reservation->heaps->lock);
	buffer = rta_heaps_lookup(reservation->heaps, address);
	pthread_mutex_unlock(&reservation->heaps->lock);
	return buffer;
}

int rta_reservation_find(const struct rta_reservation *reservation, const char *field,
			 rta_address address, uint64_t size, struct rta_span *span,
			 struct rta_error *error)
{
	uint64_t offset, left;

	*span = (struct rta_span){ find_buffer(reservation, address), address, size };
	if (span->buffer) {
		offset = rta_span_offset(span);
		left = offset < span->buffer->size ? span->buffer->size - offset : 0;
		if (size <= left)
			return 0;
		rta_error_set(error, -EFAULT,
			      "%" PRIu64 " bytes are needed at 0x%" PRIx64
			      ", but the buffer ends after %" PRIu64,
			      size, address, left);
	} else {
		rta_error_set(error, -EFAULT, "address 0x%" PRIx64 " is in no buffer", address);
	}
	if (field)
		rta_error_prefix(error, "%s", field);
	return -EFAULT;
}
