// SPDX-License-Identifier: MIT
#include "core/ranges.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/util.h"

size_t rta_ranges_search(const struct rta_ranges *ranges, rta_address address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ranges->items[middle].address + ranges->items[middle].size > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct rta_range *rta_ranges_find(const struct rta_ranges *ranges, rta_address address)
{
	size_t i = rta_ranges_search(ranges, address);

	return i < ranges->count && ranges->items[i].address <= address ? &ranges->items[i] : NULL;
}

int rta_ranges_reserve(struct rta_ranges *ranges, struct rta_error *error)
{
	size_t room = MAX(2 * ranges->room, 16);
	struct rta_range *items;

	if (ranges->count < ranges->room)
		return 0;
	items = reallocarray(ranges->items, room, sizeof(*items));
	if (!items)
		return rta_fail_memory(error);
	ranges->items = items;
	ranges->room = room;
	return 0;
}

void rta_ranges_insert(struct rta_ranges *ranges, struct rta_range range)
{
	size_t i = rta_ranges_search(ranges, range.address);

	memmove(&ranges->items[i + 1], &ranges->items[i], (ranges->count++ - i) * sizeof(range));
	ranges->items[i] = range;
}

size_t rta_ranges_drop(struct rta_ranges *ranges, rta_address address, uint64_t size)
{
	size_t first = rta_ranges_search(ranges, address), end = first;

	while (size && end < ranges->count && ranges->items[end].address < address + size)
		free(ranges->items[end++].owner);
	if (end > first)
		memmove(&ranges->items[first], &ranges->items[end],
			(ranges->count - end) * sizeof(*ranges->items));
	ranges->count -= end - first;
	return end - first;
}

void rta_ranges_release(struct rta_ranges *ranges)
{
	rta_ranges_drop(ranges, 0, UINT64_MAX);
	free(ranges->items);
}
