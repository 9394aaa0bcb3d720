// SPDX-License-Identifier: MIT
/*
 * A small cache under random requests that fight over its lines, with a memory that stalls and
 * changes. Every request must get its own blocks, once and in order. Usage: cache [ROUNDS]
 */
#include <algorithm>
#include <deque>

#include "Vrta_cache.h"
#include "tests/hw/clocked.h"
#include "tests/support/random.h"
#include "tests/support/support.h"

namespace
{
/* As Verilated */
constexpr int REQUESTS = 16;
constexpr uint32_t LINES = 16;

constexpr uint32_t BLOCKS = 4 * LINES * LINES; /* more than any request reaches */

struct Request {
	uint32_t block;
	int blocks, answered;
};

struct Bench {
	Clocked<Vrta_cache> cache;
	struct random random = { 1 };
	Request requests[REQUESTS] = {};
	std::deque<uint32_t> beats;	/* that the memory owes, by number */
	uint32_t versions[BLOCKS] = {}; /* of each block's contents */
	uint32_t memory_pace = 1;	/* it acts on one clock in so many, and never for 0 */
	int under_way = 0, fetches = 0;

	uint32_t word(uint32_t beat, int index) const
	{
		return (beat * 8 + index) * 0x9e3779b1 + versions[beat / 2];
	}

	void check_answer()
	{
		Request &request = requests[cache.answer_tag_o % REQUESTS];

		if (request.answered == request.blocks ||
		    cache.answer_second_o != request.answered ||
		    cache.answer_block_o != request.block + request.answered)
			errx(EXIT_FAILURE, "block %u was not asked for", cache.answer_block_o);
		for (int i = 0; i < 16; i++)
			if (cache.answer_o[i] != word(2 * cache.answer_block_o, i))
				errx(EXIT_FAILURE, "block %u has wrong data", cache.answer_block_o);
		under_way -= ++request.answered == request.blocks;
	}

	void tick()
	{
		bool beat_taken;

		cache.ar_ready_i = memory_pace && one_in(&random, memory_pace);
		if (!cache.r_valid_i && !beats.empty() && one_in(&random, memory_pace)) {
			cache.r_valid_i = 1;
			for (int i = 0; i < 8; i++)
				cache.r_data_i[i] = word(beats.front(), i);
			beats.pop_front();
		}
		cache.settle();
		beat_taken = cache.r_valid_i && cache.r_ready_o;
		if (cache.ar_valid_o && cache.ar_ready_i) {
			beats.insert(beats.end(),
				     { cache.ar_address_o / 32, cache.ar_address_o / 32 + 1 });
			fetches++;
		}
		cache.tick();
		cache.r_valid_i &= !beat_taken;
		cache.request_valid_i = cache.flush_i = cache.invalidate_i = 0;
		if (cache.answer_valid_o)
			check_answer();
	}

	/* Takes a clock, whether the tag is free or not. */
	void ask(int tag, uint32_t block, bool pair)
	{
		if (requests[tag].answered == requests[tag].blocks) {
			requests[tag] = { block, 1 + pair, 0 };
			cache.request_valid_i = 1;
			cache.request_tag_i = tag;
			cache.request_block_i = block;
			cache.request_pair_i = pair;
			under_way++;
		}
		tick();
	}

	void wait_until_left(int left)
	{
		for (int clock = 0; under_way > left; clock++) {
			if (clock > 10000)
				errx(EXIT_FAILURE, "%d requests hang", under_way);
			tick();
		}
	}

	void change_memory()
	{
		for (uint32_t &version : versions)
			version++;
		cache.flush_i = 1;
		tick();
	}

	void change_blocks(uint32_t first, uint32_t last)
	{
		while (!cache.invalidate_ready_o)
			tick();
		for (uint32_t block = first; block <= last; block++)
			versions[block]++;
		cache.invalidate_i = 1;
		cache.invalidate_first_i = first;
		cache.invalidate_last_i = last;
		tick();
	}

	/* Asks for @count blocks from @first, one after another, and returns how many missed. */
	int misses_in(uint32_t first, uint32_t count)
	{
		int before = fetches;

		for (uint32_t block = first; block < first + count; block++) {
			ask(0, block, false);
			wait_until_left(0);
		}
		return fetches - before;
	}
};

void test_hits_overtake_and_misses_merge(Bench &bench)
{
	bench.ask(0, 1, false);
	bench.wait_until_left(0);
	bench.memory_pace = 0;
	for (int tag = 1; tag < REQUESTS; tag++)
		bench.ask(tag, 2 + tag % 4, false);
	bench.ask(0, 1, false);
	bench.wait_until_left(REQUESTS - 1);
	bench.memory_pace = 1;
	bench.wait_until_left(0);
	if (bench.fetches != 5)
		errx(EXIT_FAILURE, "5 blocks took %d fetches", bench.fetches);
}

/* The second lookup meets the first one's claim at each stage of the directory. */
void test_misses_merge_at_any_distance(Bench &bench)
{
	for (int gap = 0; gap < 8; gap++) {
		int fetches = bench.fetches;

		bench.ask(0, LINES + gap, false);
		for (int clock = 0; clock < gap; clock++)
			bench.tick();
		bench.ask(1, LINES + gap, false);
		bench.wait_until_left(0);
		if (bench.fetches != fetches + 1)
			errx(EXIT_FAILURE, "a block was fetched again after a gap of %d", gap);
	}
}

/* Of a full cache, exactly the blocks in the range must go, wherever the range lies. */
void test_invalidates_only_its_range(Bench &bench)
{
	const int base = LINES + 5, end = base + LINES;

	bench.misses_in(base, LINES);
	for (int first = 0; first < end + 3; first++) {
		for (int last = first; last < end + 2 * (int)LINES; last++) {
			bench.change_blocks(first, last);
			if (bench.misses_in(base, LINES) !=
			    std::max(0, std::min(last + 1, end) - std::max(first, base)))
				errx(EXIT_FAILURE, "invalidating %d to %d hit other blocks", first,
				     last);
		}
	}
}

/* Runs of flushes make an epoch come round again while some lines are still marked with it. */
void test_random_round(Bench &bench)
{
	uint32_t blocks = 1 + random_below(&bench.random, 4 * LINES);
	uint32_t stride = one_in(&bench.random, 3) ? LINES : 1;

	for (int n = random_below(&bench.random, 3); n; n--) {
		uint32_t first = random_below(&bench.random, blocks) * stride;

		bench.change_blocks(first, first + random_below(&bench.random, LINES));
	}
	for (int n = one_in(&bench.random, 2) ? random_below(&bench.random, 40) : 0; n; n--)
		bench.change_memory();
	bench.memory_pace = 1 << random_below(&bench.random, 4);
	for (int n = random_below(&bench.random, 500); n; n--) {
		int tag = random_below(&bench.random, REQUESTS);
		uint32_t block = random_below(&bench.random, blocks) * stride;

		bench.ask(tag, block, one_in(&bench.random, 4));
	}
	bench.wait_until_left(0);
}
} // namespace

int main(int argc, char **argv)
{
	Bench bench;

	bench.cache.r_valid_i = bench.cache.r_error_i = 0;
	bench.cache.request_valid_i = bench.cache.flush_i = bench.cache.invalidate_i = 0;
	bench.cache.reset();
	test_hits_overtake_and_misses_merge(bench);
	test_misses_merge_at_any_distance(bench);
	test_invalidates_only_its_range(bench);
	for (long rounds = argc > 1 ? strtol(argv[1], nullptr, 0) : 2000; rounds; rounds--)
		test_random_round(bench);
	return 0;
}
