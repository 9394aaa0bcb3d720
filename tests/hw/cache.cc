// SPDX-License-Identifier: MIT
/*
 * A small cache under random requests that fight over its lines, with a memory that stalls and
 * changes. Every request must get its own blocks, once and in order. Usage: cache [ROUNDS]
 */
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

struct Request {
	uint32_t block;
	int blocks, answered;
};

struct Bench {
	Clocked<Vrta_cache> cache;
	struct random random = { 1 };
	Request requests[REQUESTS] = {};
	std::deque<uint32_t> beats; /* that the memory owes, by number */
	uint32_t version = 0;	    /* of the memory's contents */
	uint32_t memory_pace = 1;   /* it acts on one clock in so many, and never for 0 */
	int under_way = 0, fetches = 0;

	uint32_t word(uint32_t beat, int index) const
	{
		return (beat * 8 + index) * 0x9e3779b1 + version;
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
		cache.request_valid_i = cache.invalidate_i = 0;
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
		version++;
		cache.invalidate_i = 1;
		tick();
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

/* Runs of idle invalidations make epochs come round again to lines that are still marked with them.
 */
void test_random_round(Bench &bench)
{
	uint32_t blocks = 1 + random_below(&bench.random, 4 * LINES);
	uint32_t stride = one_in(&bench.random, 3) ? LINES : 1;

	for (int n = random_below(&bench.random, 40); n; n--)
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
	bench.cache.request_valid_i = bench.cache.invalidate_i = 0;
	bench.cache.reset();
	test_hits_overtake_and_misses_merge(bench);
	test_misses_merge_at_any_distance(bench);
	for (long rounds = argc > 1 ? strtol(argv[1], nullptr, 0) : 2000; rounds; rounds--)
		test_random_round(bench);
	return 0;
}
