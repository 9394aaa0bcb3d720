/* SPDX-License-Identifier: MIT */
/* Address ranges that do not overlap, kept sorted, each with an owner. */
#ifndef RTA_CORE_RANGES_H
#define RTA_CORE_RANGES_H

#include <rtaccel/device.h>

struct rta_range {
	rta_address address;
	uint64_t size;
	void *owner;
};

/* All zeros is empty. */
struct rta_ranges {
	struct rta_range *items;
	size_t count, room;
};

/* The index of the first range that ends after @address, or the count. */
size_t rta_ranges_search(const struct rta_ranges *ranges, rta_address address);

/* The range that holds @address, or NULL. */
const struct rta_range *rta_ranges_find(const struct rta_ranges *ranges, rta_address address);

/* Makes room, so that one rta_ranges_insert() cannot fail. */
int rta_ranges_reserve(struct rta_ranges *ranges, struct rta_error *error);
void rta_ranges_insert(struct rta_ranges *ranges, struct rta_range range);

/* Drops each range that overlaps the given one, frees its owner, and returns how many went. */
size_t rta_ranges_drop(struct rta_ranges *ranges, rta_address address, uint64_t size);

/* Frees all, with their owners. */
void rta_ranges_release(struct rta_ranges *ranges);

#endif
