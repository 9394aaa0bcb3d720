// SPDX-License-Identifier: MIT
#include "core/shadow.h"

#include <rtaccel/abi.h>

#include "base/util.h"

#define WORD_BITS 64
#define BYTES_PER_WORD (WORD_BITS * RTA_GRANULE)

size_t rta_shadow_size(uint64_t size)
{
	return sizeof(struct rta_shadow) + DIV_ROUND_UP(size, BYTES_PER_WORD) * sizeof(uint64_t);
}

/* The bits for the granules from @start to before @end, in the word that holds the first. */
static uint64_t word_mask(uint64_t start, uint64_t end)
{
	uint64_t granules = (end - start) / RTA_GRANULE;
	uint64_t ones = granules < WORD_BITS ? (UINT64_C(1) << granules) - 1 : UINT64_MAX;

	return ones << start / RTA_GRANULE % WORD_BITS;
}

static uint64_t next_word(uint64_t offset)
{
	return ROUND_DOWN(offset, BYTES_PER_WORD) + BYTES_PER_WORD;
}

void rta_shadow_mark(struct rta_shadow *shadow, uint64_t start, uint64_t end, bool stale)
{
	for (; start < end; start = next_word(start)) {
		uint64_t *word = &shadow->stale[start / BYTES_PER_WORD];

		*word = stale ? *word | word_mask(start, end) : *word & ~word_mask(start, end);
	}
}

uint64_t rta_shadow_find(const struct rta_shadow *shadow, uint64_t start, uint64_t end, bool stale)
{
	for (; start < end; start = next_word(start)) {
		uint64_t word = shadow->stale[start / BYTES_PER_WORD];
		uint64_t found = (stale ? word : ~word) & word_mask(start, end);

		if (found)
			return ROUND_DOWN(start, BYTES_PER_WORD) +
			       __builtin_ctzll(found) * RTA_GRANULE;
	}
	return end;
}
