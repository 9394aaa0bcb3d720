/* SPDX-License-Identifier: MIT */
/*
 * Seeded numbers that are the same on every host: Steele, Lea and Flood's
 * SplitMix64. C leaves the order of operands open, so draw once per expression.
 */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

struct random {
	uint64_t state;
};

static inline uint64_t random_bits(struct random *random)
{
	uint64_t z = random->state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

/* One of many independent sequences for a seed. */
static inline struct random random_stream(uint64_t seed, uint64_t stream)
{
	struct random random = { seed };

	random.state = random_bits(&random) + stream;
	random.state = random_bits(&random);
	return random;
}

static inline uint32_t random_below(struct random *random, uint32_t limit)
{
	return (random_bits(random) >> 32) * limit >> 32;
}

/* Both ends are included. */
static inline int random_between(struct random *random, int least, int most)
{
	return least + (int)random_below(random, most - least + 1);
}

static inline bool one_in(struct random *random, uint32_t n)
{
	return !random_below(random, n);
}

/* From 0 up to 1. */
static inline float random_unit(struct random *random)
{
	return (float)(random_bits(random) >> 40) * 0x1p-24f;
}

/* From -1 to 1, with all its bits in use. */
static inline float random_signed(struct random *random)
{
	return (float)(int32_t)random_bits(random) * 0x1p-31f;
}

#define RANDOM_ITEM(random, array) ((array)[random_below(random, sizeof(array) / sizeof(*(array)))])

#endif
