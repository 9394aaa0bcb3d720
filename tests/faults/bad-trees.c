// SPDX-License-Identifier: MIT
/*
 * A corrupted tree may give any hits, but each device must finish, stay inside its memory, write
 * nothing but the hits, and trace correctly afterwards.
 */
#include "../hw/raw-scene.h"
#include "../support/cube-node.h"

#define BOTTOM 0x1000 /* where the constructed trees have their bottom level */

static struct raw_scene scene;

/* Returns the fault, after a reset if there was one. */
static int survive(struct raw_device *device, struct raw_packet packet)
{
	const struct rta_cmd_trace *trace = &packet.command.trace;
	int fault = raw_send(device, packet);

	if (fault < 0)
		fail_msg("%s", device->error.message);
	if (!trace->hits)
		assert_int_equal(device->received,
				 rta_hit_bytes(trace->hit_format, trace->count, trace->candidates));
	if (fault) {
		assert_in_range(fault, RTA_FAULT_TREE, RTA_FAULT_STEPS);
		raw_reset(device);
	}
	return fault;
}

static void expect_fault(struct raw_twins twins, int fault)
{
	static const struct rta_ray ray = { .origin = { 1.5f, 1.5f, 0 },
					    .direction = { 0, 0, 1 },
					    .tmax = 9 };

	scene.trace.count = 1;
	raw_run_twins(twins, raw_scene_upload(&scene));
	assert_int_equal(survive(twins.soft, raw_trace(scene.trace, &ray)), fault);
	assert_int_equal(survive(twins.sim, raw_trace(scene.trace, &ray)), fault);
}

/* One child is a leaf; more are nodes. */
static void put_node(rta_address address, uint32_t link, unsigned int children)
{
	*(struct rta_node *)(scene.bytes + address) = cube_node(link, children - 1, 0);
}

static void put_instance(rta_address root)
{
	struct rta_instance_leaf *instance = (void *)(scene.bytes + RTA_BLOCK_SIZE);

	*instance = (struct rta_instance_leaf){
		.high = { 3, 3, 3 },
		.root = root,
		.mask = 0xff,
		.inverse = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
	};
	scene.trace.header.flags = RTA_TRACE_ROOT_IS_INSTANCE;
}

static void test_each_fault(void **state)
{
	struct raw_twins twins = raw_open_twins(1);

	(void)state;
	scene = (struct raw_scene){
		.size = 2 * BOTTOM,
		.trace = { .root = RTA_BLOCK_SIZE, .step_limit = 1000, .options.mask = 0xff },
	};
	put_node(RTA_BLOCK_SIZE, RAW_MEMORY / RTA_BLOCK_SIZE, 2);
	expect_fault(twins, RTA_FAULT_TREE);
	put_node(RTA_BLOCK_SIZE, RAW_MEMORY / RTA_BLOCK_SIZE - 2, 1); /* half an instance fits */
	expect_fault(twins, RTA_FAULT_TREE);
	put_node(RTA_BLOCK_SIZE, (1 << 26) - 1, 2); /* wraps in 32 bits */
	expect_fault(twins, RTA_FAULT_TREE);
	for (int i = 1; i < 30; i++)
		put_node(i * RTA_BLOCK_SIZE, 0, 2); /* its own first child */
	expect_fault(twins, RTA_FAULT_DEPTH);

	put_instance(RAW_MEMORY);
	expect_fault(twins, RTA_FAULT_TREE);
	put_instance((1ULL << 40) + BOTTOM);
	expect_fault(twins, RTA_FAULT_TREE);
	put_instance(BOTTOM);
	for (int i = 0; i < 30; i++)
		put_node(BOTTOM + i * RTA_BLOCK_SIZE, 0, 2);
	expect_fault(twins, RTA_FAULT_DEPTH);

	/* Twelve levels share their pairs of nodes, so 4,096 paths lead to the leaves. */
	for (int i = 0; i < 24; i++)
		put_node(BOTTOM + i * RTA_BLOCK_SIZE, 2 - i % 2, 2);
	for (int i = 24; i < 26; i++)
		put_node(BOTTOM + i * RTA_BLOCK_SIZE, 20, 1);
	scene.trace.step_limit = 100;
	expect_fault(twins, RTA_FAULT_STEPS);
	raw_close_twins(twins);
}

static void corrupt(uint8_t *bytes, size_t size)
{
	uint8_t *block = bytes + ROUND_DOWN(raw_below(size), RTA_BLOCK_SIZE);

	switch (raw_below(4)) {
	case 0:
		raw_scramble(block, RTA_BLOCK_SIZE);
		break;
	case 1:
		memset(block + 4 * raw_below(RTA_BLOCK_SIZE / 4), raw_below(2) ? 0xff : 0, 4);
		break;
	case 2:
		memcpy(block + RTA_BLOCK_SIZE - 4,
		       &(uint32_t){ raw_below(64) << 26 | raw_below(4) }, 4);
		break;
	default:
		block[raw_below(RTA_BLOCK_SIZE)] ^= 1 << raw_below(8);
	}
}

static void test_random_damage(void **state)
{
	static uint8_t damaged[RAW_SCENE_ROOM];
	unsigned int faults = 0;

	(void)state;
	for (unsigned int round = 0; round < raw_rounds; round++) {
		struct raw_twins twins = raw_open_twins(round);

		raw_scene_build(&scene, round % 3 == 2 ? 1 : 8);
		raw_run_twins(twins, raw_fill(RAW_SCENE_ROOM, RAW_MEMORY - RAW_SCENE_ROOM));
		for (int i = 0; i < 16; i++) {
			struct raw_packet packet = raw_scene_trace(
				&scene, RTA_RAYS_PLAIN, raw_below(RTA_HITS_ALL_CANDIDATES + 1), 24);
			struct rta_cmd_trace *trace = &packet.command.trace;

			memcpy(damaged, scene.bytes, scene.size);
			for (int n = 4 << raw_below(5); n; n--)
				corrupt(damaged, scene.size);
			raw_run_twins(twins, raw_upload(0, damaged, scene.size));
			trace->hits = i % 2 ? RAW_HITS : 0;
			survive(twins.soft, packet);
			faults += survive(twins.sim, packet) != 0;
			if (trace->hits)
				raw_run_twins(twins,
					      raw_fill(RAW_HITS, rta_hit_bytes(trace->hit_format,
									       trace->count,
									       trace->candidates)));
		}
		raw_run_twins(twins, raw_download(0, RAW_MEMORY));
		assert_memory_equal(twins.sim->data, damaged, scene.size);
		raw_run_twins(twins, raw_scene_upload(&scene));
		raw_run_twins(twins, raw_scene_trace(&scene, RTA_RAYS_LONG, RTA_HITS_FULL, 60));
		raw_close_twins(twins);
	}
	assert_in_range(faults, 1, 16 * raw_rounds - 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_each_fault),
		cmocka_unit_test(test_random_damage),
	};

	raw_parse_arguments(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
