// SPDX-License-Identifier: MIT
/* The tree of address ranges, against a plain map of which addresses are taken. */
#include "core/range-tree.h"

#include "../../support/random.h"
#include "rig.h"

enum {
	START = 10,
	END = 3000,
	RANGES = 300,
	MANY = 200000,
};

static struct rta_range *owners[END];

static rta_address first_fit(uint64_t size, uint64_t *largest)
{
	uint64_t free = 0;

	*largest = 0;
	for (rta_address address = START; address < END; address++) {
		free = owners[address] ? 0 : free + 1;
		*largest = MAX(*largest, free);
		if (free == size)
			return address + 1 - size;
	}
	return 0;
}

static void set_owner(const struct rta_range *range, struct rta_range *owner)
{
	for (uint64_t i = 0; i < range->size; i++)
		owners[range->address + i] = owner;
}

static void it_matches_a_map(void **state)
{
	static struct rta_range ranges[RANGES];
	struct rta_range_tree tree = { 0 };
	struct random random = { 1 };

	(void)state;
	for (int round = 0; round < 20000; round++) {
		struct rta_range *range = &RANDOM_ITEM(&random, ranges), *first = NULL;
		rta_address from = random_below(&random, END - 8), to = from + round % 8;
		uint64_t largest, expected;

		if (range->address) {
			rta_range_remove(&tree, range);
			set_owner(range, NULL);
		}
		range->size = 1 + random_below(&random, 24);
		range->address = rta_range_first_fit(&tree, START, END, range->size, &largest);
		assert_int_equal(range->address, first_fit(range->size, &expected));
		if (range->address) {
			rta_range_insert(&tree, range);
			set_owner(range, range);
		} else {
			assert_int_equal(largest, expected);
		}
		for (rta_address address = from; address < to && !first; address++)
			first = owners[address];
		assert_ptr_equal(rta_range_first(&tree, from, to), first);
	}
}

/* Every operation follows one path, so the height bounds its cost. */
static void it_stays_shallow(void **state)
{
	static struct rta_range ranges[MANY];
	struct rta_range_tree tree = { 0 };

	(void)state;
	for (int i = 0; i < MANY; i++) {
		ranges[i] = (struct rta_range){ .address = 1 + i, .size = 1 };
		rta_range_insert(&tree, &ranges[i]);
	}
	assert_in_range(tree.root->height, 18, 25);
	for (int i = 0; i < MANY - 100; i++)
		rta_range_remove(&tree, &ranges[i]);
	assert_in_range(tree.root->height, 7, 9);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_matches_a_map),
		cmocka_unit_test(it_stays_shallow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
