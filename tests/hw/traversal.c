// SPDX-License-Identifier: MIT
/* Constructed BVHs, for the order of traversal and for the tracer's limits. */
#include "../support/cube-node.h"
#include "raw.h"

/* A small BLAS here shares no line of a cache with the TLAS, which would evict a stale block. */
#define BOTTOM 0x2400
#define RAYS 6
#define MOST_LAYERS 320

static _Alignas(RTA_BLOCK_SIZE) uint8_t memory[4 * BOTTOM];

/* Both children lie right after @end. */
static void put_node(rta_address address, rta_address end, bool two_leaves)
{
	*(struct rta_node *)(memory + address) =
		cube_node((end - address) / RTA_BLOCK_SIZE, !two_leaves, 1);
}

static size_t put_instance(rta_address address, uint32_t index)
{
	*(struct rta_instance_leaf *)(memory + address) = (struct rta_instance_leaf){
		.low = { 1, 1, 1 },
		.high = { 1.9f, 1.9f, 1.9f },
		.translation = { 0, 0, raw_between(-0.05f, 0.05f) },
		.index = index,
		.root = BOTTOM,
		.mask = 0xff,
		.inverse = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
	};
	return sizeof(struct rta_instance_leaf);
}

static size_t put_triangle(rta_address address, uint32_t index)
{
	struct rta_triangle_leaf *leaf = (void *)(memory + address);

	*leaf = (struct rta_triangle_leaf){
		.vertices = { { 1, 1.9f, 1, 1 }, { 1, 1, 1.9f, 1 } },
		.primitive = { index },
		.flags = RTA_LEAF_FIRST_ENABLED | (index % 3 ? 0 : RTA_LEAF_OPAQUE),
		.corners = { 0 | 1 << 2 | 2 << 4 },
	};
	for (int i = 0; i < 3; i++)
		leaf->vertices[2][i] = raw_between(1.1f, 1.8f);
	leaf->vertices[2][3] = leaf->vertices[2][0];
	return sizeof(*leaf);
}

/* Each node has the next one and a leaf, so every level has a child left on the way down. */
static void put_spine(rta_address address, int depth, size_t (*put_leaf)(rta_address, uint32_t))
{
	rta_address end = address + RTA_BLOCK_SIZE;

	for (int level = 1; level <= depth; level++) {
		put_node(address, end, level == depth);
		address = end;
		end += level == depth ? put_leaf(end, 0) : RTA_BLOCK_SIZE;
		end += put_leaf(end, level);
	}
}

static void upload_scene(struct raw_twins twins, int top_depth, int bottom_depth)
{
	put_spine(RTA_BLOCK_SIZE, top_depth, put_instance);
	put_spine(BOTTOM, bottom_depth, put_triangle);
	raw_run_twins(twins, raw_upload(0, memory, sizeof(memory)));
}

static struct raw_packet trace_from_root(uint16_t flags, const struct rta_ray *rays, uint32_t count,
					 uint8_t hit_format, uint16_t candidates)
{
	return raw_trace((struct rta_cmd_trace){ .header.flags = flags,
						 .root = RTA_BLOCK_SIZE,
						 .step_limit = 1000,
						 .count = count,
						 .hit_format = hit_format,
						 .candidates = candidates,
						 .options.mask = 0xff },
			 rays);
}

/* Every ray crosses every triangle. */
static struct raw_packet trace(uint32_t count, uint8_t hit_format, uint16_t candidates)
{
	static struct rta_ray rays[RAYS];

	for (uint32_t i = 0; i < count; i++) {
		rays[i] = (struct rta_ray){ .direction = { 0, 0, i % 2 ? -1 : 1 }, .tmax = 9 };
		rays[i].origin[0] = raw_between(1.1f, 1.4f);
		rays[i].origin[1] = raw_between(1.1f, 1.4f);
		rays[i].origin[2] = i % 2 ? 3 : 0;
	}
	return trace_from_root(0, rays, count, hit_format, candidates);
}

static void test_full_stacks(void **state)
{
	const int instances = RTA_MAX_TOP_DEPTH + 1, steps_in_each = 2 * RTA_MAX_BOTTOM_DEPTH + 2;
	struct raw_twins twins = raw_open_twins(1);
	const struct rta_ray_cost *cost = (void *)twins.sim->data;

	(void)state;
	upload_scene(twins, RTA_MAX_TOP_DEPTH, RTA_MAX_BOTTOM_DEPTH);
	raw_run_twins(twins, trace(RAYS, RTA_HITS_FULL, 0));
	assert_int_equal(((struct rta_hit *)twins.sim->data)->status, RTA_HIT_TRIANGLE);
	raw_run(twins.sim, trace(1, RTA_HITS_COST, 0));
	assert_int_equal(cost->steps, RTA_MAX_TOP_DEPTH + instances * steps_in_each);
	raw_close_twins(twins);
}

/* Eight leaves in slices of the cube, shuffled: a ray needs the nearest, and no other. */
static void test_nearest_first_and_culled_after(void **state)
{
	struct raw_twins twins = raw_open_twins(2);
	const struct rta_ray_cost *costs = (void *)twins.sim->data;
	struct rta_node *node = (void *)(memory + BOTTOM);
	struct raw_packet packet = trace(RAYS, RTA_HITS_COST, 0);

	(void)state;
	packet.command.trace.header.flags = RTA_TRACE_ROOT_IS_INSTANCE;
	for (int rotation = 0; rotation < RTA_NODE_WIDTH; rotation++) {
		put_instance(RTA_BLOCK_SIZE, 0);
		put_node(BOTTOM, BOTTOM + RTA_BLOCK_SIZE, true);
		node->last_leaf = RTA_NODE_WIDTH - 1;
		for (int i = 0; i < RTA_NODE_WIDTH; i++) {
			struct rta_triangle_leaf *leaf = (void *)(node + 1 + i);
			int plane = 40 + 20 * ((3 * i + rotation) % RTA_NODE_WIDTH);

			put_triangle((uint8_t *)leaf - memory, i);
			node->planes[2][0][i] = node->planes[2][1][i] = plane;
			for (int vertex = 0; vertex < 4; vertex++)
				leaf->vertices[2][vertex] = 1 + (float)plane / 256;
		}
		raw_run_twins(twins, raw_upload(0, memory, sizeof(memory)));
		raw_run(twins.sim, packet);
		for (int i = 0; i < RAYS; i++)
			assert_int_equal(costs[i].steps, 3); /* the instance, the node, one leaf */
	}
	raw_close_twins(twins);
}

/* Several tracers sweep their caches only for a write between the first and last block in them. */
static void test_outermost_blocks_are_fetched_again(void **state)
{
	const rta_address root = RTA_BLOCK_SIZE, last_leaf = BOTTOM + 2 * RTA_BLOCK_SIZE;
	struct raw_twins twins = raw_open_twins(2);
	struct raw_packet packet = trace(RAYS, RTA_HITS_ALL_CANDIDATES, 4);

	(void)state;
	upload_scene(twins, 1, 1);
	raw_run_twins(twins, packet);

	put_triangle(last_leaf, 7);
	raw_run_twins(twins, raw_upload(last_leaf, memory + last_leaf, RTA_BLOCK_SIZE));
	raw_run_twins(twins, packet);

	memset(((struct rta_node *)(memory + root))->planes, 0, offsetof(struct rta_node, origin));
	raw_run_twins(twins, raw_upload(root, memory + root, RTA_BLOCK_SIZE));
	raw_run_twins(twins, packet);
	assert_int_equal(((struct rta_hit *)twins.sim->data)->status, RTA_MISS);
	raw_close_twins(twins);
}

/* The root arrives whole, though with an error, so a ray that went on would find a triangle. */
static void test_fault_ends_every_traversal(void **state)
{
	struct raw_device *sim = raw_open("sim", "shared=1,bad=%d", RTA_BLOCK_SIZE);
	const struct rta_hit *hits = (void *)sim->data;

	(void)state;
	put_spine(RTA_BLOCK_SIZE, 1, put_instance);
	put_spine(BOTTOM, 1, put_triangle);
	memcpy(sim->backend->memory, memory, sizeof(memory));
	assert_int_equal(raw_send(sim, trace(RAYS, RTA_HITS_FULL, 0)), RTA_FAULT_BUS);
	assert_int_equal(sim->completion.address, RTA_BLOCK_SIZE);
	for (int i = 0; i < RAYS; i++)
		assert_int_equal(hits[i].status, RTA_MISS);
	raw_close(sim);
}

static void test_one_level_too_many(void **state)
{
	struct raw_twins twins = raw_open_twins(2);

	(void)state;
	for (int in_top = 0; in_top < 2; in_top++) {
		upload_scene(twins, in_top ? RTA_MAX_TOP_DEPTH + 1 : 1,
			     in_top ? 1 : RTA_MAX_BOTTOM_DEPTH + 1);
		assert_int_equal(raw_send(twins.sim, trace(1, RTA_HITS_FULL, 0)), RTA_FAULT_DEPTH);
		raw_reset(twins.sim);
	}
	raw_close_twins(twins);
}

static void test_step_limit_is_exact(void **state)
{
	struct raw_twins twins = raw_open_twins(2);
	struct raw_packet packet = trace(RAYS, RTA_HITS_FULL, 0);

	(void)state;
	upload_scene(twins, 1, 1);
	/* The root, and twice an instance, a node and two leaves. */
	packet.command.trace.step_limit = 9;
	raw_run_twins(twins, packet);
	packet.command.trace.step_limit--;
	assert_int_equal(raw_send(twins.sim, packet), RTA_FAULT_STEPS);
	raw_close_twins(twins);
}

static void test_long_lists_of_misses(void **state)
{
	static const uint16_t lengths[] = { 3, 8, 9, 63, 64, 65, 120, 121, 122, 1025, 2000 };
	struct raw_twins twins = raw_open_twins(3);

	(void)state;
	upload_scene(twins, 1, 2);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		uint32_t room = RAW_MEMORY / sizeof(struct rta_hit) / lengths[i];

		raw_run_twins(twins,
			      trace(MIN(room, RAYS), RTA_HITS_CANDIDATES + i % 2, lengths[i]));
	}
	raw_close_twins(twins);
}

/* A ray has about this many slots in the reorder buffer. */
static uint32_t slots_of(struct raw_device *device)
{
	const struct rta_identity identity = raw_identity(device);
	const uint32_t contexts = identity.contexts / identity.tracers;

	return MAX(contexts, 16);
}

static float height_of(uint32_t layer)
{
	return 1.1f + 0.75f * (float)layer / MOST_LAYERS;
}

/* Puts a node over the layers from @first to before @end. Returns where its descendants end. */
static rta_address put_layers(rta_address address, rta_address children, uint32_t first,
			      uint32_t end)
{
	struct rta_node *node = (void *)(memory + address);
	uint32_t each = 1, count;
	rta_address next;

	while (each * RTA_NODE_WIDTH < end - first)
		each *= RTA_NODE_WIDTH;
	count = DIV_ROUND_UP(end - first, each);
	next = children + (rta_address)count * RTA_BLOCK_SIZE;
	put_node(address, children, true);
	node->first_leaf = each == 1 ? 0 : count - 1;
	node->last_leaf = each == 1 ? count - 1 : 0;
	for (uint32_t i = 0; i < count; i++, first += each, children += RTA_BLOCK_SIZE) {
		struct rta_triangle_leaf *leaf = (void *)(memory + children);
		uint32_t after = MIN(first + each, end);

		node->planes[2][0][i] = (uint8_t)(256 * (height_of(first) - 1) - 1);
		node->planes[2][1][i] = (uint8_t)(256 * (height_of(after) - 1) + 1);
		if (each > 1) {
			next = put_layers(children, next, first, after);
			continue;
		}
		put_triangle(children, first);
		leaf->flags = RTA_LEAF_FIRST_ENABLED | (first ? 0 : RTA_LEAF_OPAQUE);
		for (int vertex = 0; vertex < 4; vertex++)
			leaf->vertices[2][vertex] = height_of(first);
	}
	return next;
}

/* One instance of a pile of triangles, of which only the lowest is opaque. */
static void upload_layers(struct raw_twins twins, uint32_t layers, uint8_t flags)
{
	struct rta_instance_leaf *instance = (void *)(memory + RTA_BLOCK_SIZE);

	put_instance(RTA_BLOCK_SIZE, 0);
	instance->translation[2] = 0;
	instance->high[2] = 2;
	instance->flags = flags;
	assert_true(put_layers(BOTTOM, BOTTOM + RTA_BLOCK_SIZE, 0, layers) <= sizeof(memory));
	raw_run_twins(twins, raw_upload(0, memory, sizeof(memory)));
}

/* Each ray goes down through the pile, and crosses from @least to @most layers. */
static struct raw_packet descend(uint32_t count, uint8_t hit_format, uint16_t candidates,
				 uint32_t least, uint32_t most)
{
	static struct rta_ray rays[RAYS];

	for (uint32_t i = 0; i < count; i++) {
		float above = height_of(least + raw_below(most - least + 1)) - 0.001f;

		rays[i] = (struct rta_ray){ { 1.2f, 1.3f, above }, 0, { 0, 0, -1 }, 9 };
	}
	return trace_from_root(RTA_TRACE_ROOT_IS_INSTANCE, rays, count, hit_format, candidates);
}

/* Lists are cut short, or end by themselves, on either side of a ray's last slot. */
static void test_lists_that_outgrow_their_slots(void **state)
{
	static const int beyond[] = { -8, -7, -6, 0, 1, 9, 30, 31 };
	struct raw_twins twins = raw_open_twins(5);
	const uint32_t slots = slots_of(twins.sim);

	(void)state;
	upload_layers(twins, slots + 12, 0);
	for (unsigned int round = 0; round < raw_rounds; round++)
		for (size_t i = 0; i < ARRAY_SIZE(beyond); i++)
			raw_run_twins(twins, descend(RAYS, RTA_HITS_CANDIDATES + (round + i) % 2,
						     slots + beyond[i], slots - 11, slots + 12));
	for (uint32_t layers = slots - 8; layers <= slots; layers += 7)
		for (int all = 0; all < 2; all++)
			raw_run_twins(twins, descend(3, RTA_HITS_CANDIDATES + all, slots + 9,
						     layers, layers + 1));
	raw_close_twins(twins);
}

static uint64_t clocks_of(struct raw_device *device, struct raw_packet packet)
{
	raw_counters(device);
	raw_run(device, packet);
	return raw_counters(device).trace_clocks;
}

/* Three rays are in flight together, though they ask for more than the reorder buffer holds. */
static void test_long_lists_overlap(void **state)
{
	struct raw_twins twins = raw_open_twins(2);
	const uint32_t slots = slots_of(twins.sim), layers = slots - 8;
	const uint16_t length = MIN(5 * slots, 680);
	uint64_t alone;

	(void)state;
	upload_layers(twins, layers, 0);
	alone = clocks_of(twins.sim, descend(1, RTA_HITS_CANDIDATES, length, layers, layers));
	assert_in_range(
		clocks_of(twins.sim, descend(3, RTA_HITS_CANDIDATES, length, layers, layers)), 0,
		3 * alone / 2);
	raw_close_twins(twins);
}

static void test_identity_needs_no_set_up(void **state)
{
	struct raw_twins twins = raw_open_twins(2);
	const uint32_t ray_clocks = raw_identity(twins.sim).ray_clocks;

	(void)state;
	for (int hinted = 0; hinted < 2; hinted++) {
		upload_layers(twins, RTA_NODE_WIDTH, hinted ? RTA_INSTANCE_LEAF_IDENTITY : 0);
		raw_counters(twins.sim);
		raw_run_twins(twins, descend(RAYS, RTA_HITS_FULL, 0, 1, RTA_NODE_WIDTH));
		assert_int_equal(raw_counters(twins.sim).units[RTA_UNIT_SETUP].busy,
				 (hinted ? 1 : 2) * RAYS * ray_clocks);
	}
	raw_close_twins(twins);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_full_stacks),
		cmocka_unit_test(test_nearest_first_and_culled_after),
		cmocka_unit_test(test_outermost_blocks_are_fetched_again),
		cmocka_unit_test(test_fault_ends_every_traversal),
		cmocka_unit_test(test_one_level_too_many),
		cmocka_unit_test(test_step_limit_is_exact),
		cmocka_unit_test(test_long_lists_of_misses),
		cmocka_unit_test(test_lists_that_outgrow_their_slots),
		cmocka_unit_test(test_long_lists_overlap),
		cmocka_unit_test(test_identity_needs_no_set_up),
	};

	raw_parse_arguments(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
