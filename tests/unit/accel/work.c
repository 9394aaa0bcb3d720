// SPDX-License-Identifier: MIT
/* Parallel loops, with threads that spin, sleep or come too late. */
#include "accel/work.h"

#include <unistd.h>

#include "samples.h"

#define THREADS 5
#define MOST 200

struct tally {
	unsigned int visits[MOST];
	uint32_t first_bad, reported;
};

static int make_pool(void **state)
{
	return rta_pool_create(THREADS, (struct rta_pool **)state, NULL);
}

static int destroy_pool(void **state)
{
	rta_pool_destroy(*state);
	return 0;
}

static int visit_chunk(void *context, const struct rta_chunk *chunk)
{
	struct tally *tally = context;

	if (chunk->error)
		tally->reported = chunk->index;
	if (chunk->index >= tally->first_bad)
		return -EINVAL;
	tally->visits[chunk->index]++;
	return 0;
}

static void every_chunk_runs_once(void **state)
{
	for (uint32_t count = 0; count < MOST; count++) {
		struct tally chunks = { .first_bad = MOST };

		if (count % 16 == 0)
			usleep(2000);
		assert_int_equal(rta_for_chunks(*state, count, 1, visit_chunk, &chunks, NULL), 0);
		for (uint32_t i = 0; i < MOST; i++)
			assert_int_equal(chunks.visits[i], i < count);
	}
}

static void the_first_failure_is_the_one_reported(void **state)
{
	for (uint32_t bad = 0; bad < MOST; bad++) {
		struct tally tally = { .first_bad = bad, .reported = MOST };
		struct rta_error error;

		assert_int_equal(rta_for_chunks(*state, MOST, 1, visit_chunk, &tally, &error),
				 -EINVAL);
		assert_int_equal(tally.reported, bad);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_chunk_runs_once),
		cmocka_unit_test(the_first_failure_is_the_one_reported),
	};

	return cmocka_run_group_tests(tests, make_pool, destroy_pool);
}
