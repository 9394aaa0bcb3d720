// SPDX-License-Identifier: MIT
/* Valid commands: the RTL returns and stores the same bytes as the software device. */
#include <math.h>

#include "raw-scene.h"

static struct raw_scene scene;

static uint64_t granules_below(uint32_t limit)
{
	return (uint64_t)raw_below(limit) * RTA_GRANULE;
}

/* Short ranges, so that every alignment to beats and pages comes up. */
static void test_memory(void **state)
{
	enum {
		WINDOW = 2048,
		BASE = RAW_MEMORY - 2 * WINDOW,
		HALF = WINDOW / RTA_GRANULE / 2
	};
	uint8_t bytes[WINDOW];

	(void)state;
	for (unsigned int round = 0; round < 2 * raw_rounds; round++) {
		struct raw_twins twins = raw_open_twins(round);

		for (int i = 0; i < 30; i++) {
			uint64_t length = granules_below(i % 2 ? 5 : HALF);
			rta_address low = BASE + granules_below(HALF);
			rta_address high = RAW_MEMORY - length - granules_below(i % 3 ? HALF : 1);

			raw_scramble(bytes, length);
			raw_run_twins(twins, raw_upload(low, bytes, length));
			assert_int_equal(twins.sim->received, 0);
			raw_run_twins(twins, raw_copy(high, low, length));
			raw_run_twins(twins, raw_download(high, length));
			assert_int_equal(twins.sim->received, length);
			assert_memory_equal(twins.sim->data, bytes, length);
			raw_run_twins(twins, raw_fill(low + granules_below(8), granules_below(24)));
			raw_run_twins(twins, raw_header_only(RTA_OP_FENCE, 0));
			if (i % 10 == 9)
				raw_run_twins(twins, raw_download(BASE - 256, 2 * WINDOW + 256));
		}
		raw_close_twins(twins);
	}
}

static void trace_from_and_to(struct raw_twins twins, struct raw_packet packet, bool rays_in_memory,
			      bool hits_in_memory)
{
	struct rta_cmd_trace trace = packet.command.trace;

	if (rays_in_memory) {
		trace.rays = RAW_RAYS + granules_below(32);
		raw_run_twins(twins, raw_upload(trace.rays, packet.payload, packet.payload_size));
	}
	if (hits_in_memory)
		trace.hits = RAW_HITS + granules_below(32);
	raw_run_twins(twins, raw_trace(trace, packet.payload));
	if (hits_in_memory) {
		uint64_t size = rta_hit_bytes(trace.hit_format, trace.count, trace.candidates);

		raw_run_twins(twins, raw_download(trace.hits - 32, size + 64));
	}
}

static void test_formats(void **state)
{
	(void)state;
	for (unsigned int round = 0; round < 2 * raw_rounds; round++) {
		struct raw_twins twins = raw_open_twins(round);

		raw_scene_build(&scene, round % 3 ? 12 : 1);
		raw_run_twins(twins, raw_scene_upload(&scene));
		for (int rays = RTA_RAYS_PLAIN; rays <= RTA_RAYS_FANS; rays++) {
			for (int hits = RTA_HITS_FULL; hits <= RTA_HITS_SHORT; hits++) {
				if (rays == RTA_RAYS_CURSOR && !rta_lists_candidates(hits))
					continue;
				for (int places = 0; places < 4; places++)
					trace_from_and_to(
						twins,
						raw_scene_trace(&scene, rays, hits, raw_below(16)),
						places & 1 && rays != RTA_RAYS_CAMERA,
						places & 2 && hits != RTA_HITS_COST);
			}
		}
		raw_close_twins(twins);
	}
}

/* A fan can end at any of four places in a granule, and must leave nothing to the next command. */
static void test_fans_of_every_length(void **state)
{
	struct raw_twins twins = raw_open_twins(1);

	(void)state;
	raw_scene_build(&scene, 1);
	raw_run_twins(twins, raw_scene_upload(&scene));
	for (uint32_t count = 0; count <= 2 * RTA_FAN_RAYS + 1; count++)
		trace_from_and_to(twins,
				  raw_scene_trace(&scene, RTA_RAYS_FANS, RTA_HITS_SHORT, count),
				  raw_below(2), raw_below(2));
	raw_close_twins(twins);
}

static void test_occlusion_fills_granules(void **state)
{
	static const uint32_t counts[] = { 127, 128, 129, 1 };
	struct raw_twins twins = raw_open_twins(1);

	(void)state;
	raw_scene_build(&scene, 1);
	raw_run_twins(twins, raw_scene_upload(&scene));
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		int set = 0;

		raw_run_twins(twins, raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_OCCLUSION,
						     counts[i]));
		for (size_t byte = 0; byte < twins.sim->received; byte++)
			set += __builtin_popcount(twins.sim->data[byte]);
		assert_in_range(set, counts[i] / 8, counts[i] - counts[i] / 8);
	}
	raw_close_twins(twins);
}

/* The last row, the widest row, and directions that overflow or vanish. */
static void test_camera_limits(void **state)
{
	static const struct rta_camera cameras[] = {
		{ { 0, 0, -5 },
		  0,
		  { -0.2f, -0.65535f, 1 },
		  9,
		  { 0.01f, 0, 0 },
		  40,
		  { 0, 1e-5f, 0 },
		  65535 },
		{ { 0, 0, -5 }, 0, { -0.2f, 0, 1 }, 9, { 0.01f, 0, 0 }, 65536, { 0, 1, 0 }, 0 },
		{ { 0, 0, -5 }, 0, { 0, -0.2f, 1 }, 9, { INFINITY, 0, 0 }, 1, { 0, 0.01f, 0 }, 0 },
		{ { 0, 0, -5 }, 0, { 0, 0, 1 }, 9, { 0, 0, 1e38f }, 8, { 0, 0, -1e38f }, 0 },
		{ { 0, 0, -5 },
		  0,
		  { -0.0f, 0, 1e-39f },
		  INFINITY,
		  { 0, 0, 1e-39f },
		  8,
		  { 0, 0, 2e-38f },
		  0 },
	};
	struct raw_twins twins = raw_open_twins(2);

	(void)state;
	raw_scene_build(&scene, 1);
	raw_run_twins(twins, raw_scene_upload(&scene));
	scene.trace.ray_format = RTA_RAYS_CAMERA;
	scene.trace.count = 40;
	for (size_t i = 0; i < ARRAY_SIZE(cameras); i++)
		raw_run_twins(twins, raw_trace(scene.trace, &cameras[i]));
	raw_close_twins(twins);
}

static void test_null_root_misses(void **state)
{
	struct raw_twins twins = raw_open_twins(3);
	const struct rta_hit *hits = (const void *)twins.sim->data;

	(void)state;
	scene.trace = (struct rta_cmd_trace){ .options.mask = 0xff };
	raw_run_twins(twins, raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_FULL, 20));
	for (int i = 0; i < 20; i++)
		assert_int_equal(hits[i].status, RTA_MISS);
	raw_close_twins(twins);
}

/* Two scenes alternate at one address, put there by upload and by copy. */
static void test_cache_follows_memory(void **state)
{
	static struct raw_scene other;
	struct raw_twins twins = raw_open_twins(4);

	(void)state;
	raw_scene_build(&scene, 1);
	raw_scene_build(&other, 1);
	raw_run_twins(twins, raw_upload(RAW_SCENE_ROOM, other.bytes, other.size));
	for (int round = 0; round < 4; round++) {
		raw_run_twins(twins, round % 2 ? raw_copy(0, RAW_SCENE_ROOM, other.size) :
						 raw_scene_upload(&scene));
		raw_run_twins(twins, raw_header_only(RTA_OP_QUERY, 0));
		raw_run_twins(twins, raw_scene_trace(round % 2 ? &other : &scene, RTA_RAYS_PLAIN,
						     RTA_HITS_FULL, 16));
	}
	raw_close_twins(twins);
}

/* Sends @write between two traces of the same rays, and returns the second one's cache misses. */
static uint64_t misses_after(struct raw_device *sim, struct raw_packet trace,
			     struct raw_packet write)
{
	raw_run(sim, trace);
	raw_run(sim, write);
	raw_counters(sim);
	raw_run(sim, trace);
	return raw_counters(sim).cache_misses;
}

static void test_cache_outlasts_writes_elsewhere(void **state)
{
	struct raw_device *sim = raw_open("sim", NULL);
	struct raw_packet trace, hits_to_memory;
	uint64_t cold, warm;

	(void)state;
	raw_seed(5);
	raw_scene_build(&scene, 1);
	raw_run(sim, raw_scene_upload(&scene));
	trace = hits_to_memory = raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_FULL, 1);
	hits_to_memory.command.trace.hits = RAW_HITS;
	raw_run(sim, trace);
	cold = raw_counters(sim).cache_misses;
	warm = misses_after(sim, trace, raw_download(0, 64));
	assert_true(warm < cold);

	assert_int_equal(misses_after(sim, trace, hits_to_memory), warm);
	assert_int_equal(misses_after(sim, trace, raw_upload(RAW_RAYS, scene.bytes, 8192)), warm);
	assert_int_equal(misses_after(sim, trace, raw_copy(RAW_HITS, 0, 8192)), warm);
	/* A fill is how a host says that another bus master has changed a BVH. */
	assert_int_equal(misses_after(sim, trace, raw_fill(RAW_HITS, RTA_GRANULE)), cold);
	raw_close(sim);
}

/* A trace puts its hits over the cached root, which the next trace must fetch again. */
static void test_cache_follows_hits(void **state)
{
	struct raw_device *sim = raw_open("sim", NULL);
	const struct rta_ray invalid_ray = { 0 };
	struct raw_packet trace, overwrite;

	(void)state;
	raw_seed(7);
	raw_scene_build(&scene, 1);
	raw_run(sim, raw_scene_upload(&scene));
	trace = raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_OCCLUSION, 64);
	raw_run(sim, trace);
	assert_memory_not_equal(sim->data, &invalid_ray, RTA_GRANULE);

	/* Zeros over the instance leaf clear its mask, so that nothing can be hit. */
	overwrite =
		raw_trace((struct rta_cmd_trace){ .count = 1, .hit_format = RTA_HITS_OCCLUSION },
			  &invalid_ray);
	for (int offset = 0; offset < RTA_BLOCK_SIZE; offset += RTA_GRANULE) {
		overwrite.command.trace.hits = scene.trace.root + offset;
		raw_run(sim, overwrite);
	}
	raw_run(sim, trace);
	assert_memory_equal(sim->data, &invalid_ray, RTA_GRANULE);
	raw_close(sim);
}

static void test_identity(void **state)
{
	struct raw_device *sim = raw_open("sim", NULL);
	const struct rta_identity identity = raw_identity(sim);

	(void)state;
	assert_int_equal(identity.magic, RTA_ABI_MAGIC);
	assert_int_equal(identity.abi_version, RTA_ABI_VERSION);
	assert_int_equal(identity.tree_version, RTA_TREE_VERSION);
	assert_int_equal(identity.memory_size, RAW_MEMORY);
	assert_int_equal(identity.device_class, RTA_CLASS_RTL);
	assert_in_range(identity.tracers, 1, 8);
	assert_in_range(identity.contexts / identity.tracers, 4, 256);
	assert_in_range(identity.node_clocks, 1, RTA_NODE_WIDTH);
	assert_in_range(identity.counter_bits, 32, 64);
	raw_close(sim);
}

static void test_counters(void **state)
{
	struct raw_device *sim = raw_open("sim", "state=7");
	const struct rta_ray_cost *costs = (const void *)sim->data;
	struct rta_counters counters, zeros = { 0 };
	uint64_t steps = 0, tracers = raw_identity(sim).tracers;

	(void)state;
	raw_seed(6);
	raw_scene_build(&scene, 12);
	raw_run(sim, raw_scene_upload(&scene));
	raw_run(sim, raw_scene_trace(&scene, RTA_RAYS_PLAIN, RTA_HITS_COST, 50));
	for (int i = 0; i < 50; i++)
		steps += costs[i].steps;

	counters = raw_counters(sim);
	assert_int_equal(counters.rays, 50);
	assert_in_range(counters.trace_clocks, steps / tracers,
			counters.clocks - scene.size / RTA_GRANULE);
	assert_int_equal(counters.nodes + counters.triangle_leaves + counters.aabbs +
				 counters.instances,
			 steps);
	assert_in_range(counters.cache_misses, 1, 2 * steps);
	for (int unit = 0; unit < RTA_UNIT_COUNT; unit++) {
		assert_in_range(counters.units[unit].busy, 1, tracers * counters.trace_clocks);
		assert_in_range(counters.units[unit].stalled, 0, tracers * counters.trace_clocks);
	}
	assert_memory_equal(counters.reserved, zeros.reserved, sizeof(zeros.reserved));

	counters = raw_counters(sim);
	assert_in_range(counters.clocks, 16, 100);
	counters.clocks = 0;
	assert_memory_equal(&counters, &zeros, sizeof(zeros));
	raw_close(sim);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_identity),
		cmocka_unit_test(test_memory),
		cmocka_unit_test(test_null_root_misses),
		cmocka_unit_test(test_formats),
		cmocka_unit_test(test_fans_of_every_length),
		cmocka_unit_test(test_occlusion_fills_granules),
		cmocka_unit_test(test_camera_limits),
		cmocka_unit_test(test_cache_follows_memory),
		cmocka_unit_test(test_cache_follows_hits),
		cmocka_unit_test(test_cache_outlasts_writes_elsewhere),
		cmocka_unit_test(test_counters),
	};

	raw_parse_arguments(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
