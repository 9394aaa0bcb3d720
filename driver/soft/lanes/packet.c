// SPDX-License-Identifier: MIT
#include "soft/lanes/packet.h"

#include "soft/lanes/subpacket.h"

/* A packet's step takes about as long as this many steps of one ray in a stream. */
#define STEP_COST (LANES / 4 + 1)

#define NODES_PER_ROUND 4
#define WORKLIST_ROOM 128

/* After this many steps, a packet falls back to single rays. */
#define MAX_STEPS 4096

struct packet {
	union hits closest;
	struct entry entry;
	struct subpacket tlas, blas;
	vmask fallback, ended;
	const struct rta_soft_job *job;
	struct rays *rays;
	const struct lines *world;
	struct rta_soft_report *report;
	int32_t steps, ray_steps;
};

static always_inline void end_rays(struct packet *packet, vmask lanes)
{
	packet->ended |= lanes;
	disable_lanes(&packet->tlas, lanes);
	disable_lanes(&packet->blas, lanes);
}

static noinline void fall_back(struct packet *packet, vmask lanes)
{
	packet->fallback |= lanes;
	end_rays(packet, lanes);
}

static always_inline void count_step(struct packet *packet, uint64_t *counter, vmask lanes)
{
	int rays = __builtin_popcount(mask_bits(lanes));

	packet->steps++;
	packet->ray_steps += rays;
	*counter += rays;
}

static always_inline void shorten_rays(struct packet *packet, vmask hit)
{
	vfloat t = packet->closest.t;

	packet->tlas.slab_rays.far = v_select(hit, t, packet->tlas.slab_rays.far);
	packet->blas.slab_rays.far =
		v_select(hit, local_far(&packet->entry.leaf_rays, t), packet->blas.slab_rays.far);
}

static always_inline void visit_triangles(struct packet *packet, uint32_t block, vmask lanes,
					  bool occlusion)
{
	const struct rta_triangle_leaf *leaf = block_at(packet->job, block);
	const int32_t *words = (const int32_t *)leaf->primitive;
	const union leaf_rays *leaf_rays = &packet->entry.leaf_rays;
	const struct leaf_ids ids = { { vi_all(words[0]), vi_all(words[1]) },
				      vi_all(words[2]),
				      vi_all(words[3]) };
	struct vertices vertex[4];
	struct maybe_hits maybe_hits;
	vmask fallback = NO_LANES;

	count_step(packet, &packet->report->triangle_leaves, lanes);
	if (packet->blas.mixed_axes)
		shear_leaf_for_each(leaf_rays, leaf, vertex);
	else
		shear_leaf_for_all(leaf_rays, leaf, packet->blas.axes, vertex);
	maybe_hits = filter_leaves(vertex, &ids);
	if (occlusion)
		maybe_hits = cull_behind(leaf_rays, vertex, maybe_hits);
	maybe_hits = (struct maybe_hits){ maybe_hits.first & lanes, maybe_hits.second & lanes };
	if (!mask_bits(maybe_hits.first | maybe_hits.second))
		return;

	if (occlusion)
		end_rays(packet, intersect_leaves(leaf_rays, vertex, &ids, maybe_hits,
						  &(union hits){ 0 }, &fallback));
	else
		shorten_rays(packet, intersect_leaves(leaf_rays, vertex, &ids, maybe_hits,
						      &packet->closest, &fallback));
	if (unlikely(mask_bits(fallback)))
		fall_back(packet, fallback);
}

static always_inline unsigned int take_nearest(unsigned int *children,
					       const float entries[RTA_NODE_WIDTH])
{
	unsigned int nearest = __builtin_ctz(*children);

	for_each_bit(child, *children & (*children - 1))
		nearest = entries[child] < entries[nearest] ? child : nearest;
	*children ^= 1u << nearest;
	return nearest;
}

/* False if the node is out of range or the traversal too long. All rays then fall back. */
static always_inline bool begin_node(struct packet *packet, const struct subpacket *subpacket,
				     uint32_t block, vmask lanes, struct decoded_node *decoded)
{
	const struct rta_soft_job *job = packet->job;
	const struct rta_node *node = block_at(job, block);

	if (unlikely(!decode_node(subpacket, node, decoded) || packet->steps > MAX_STEPS ||
		     block + node->link + 2 * RTA_NODE_WIDTH > job->block_count)) {
		fall_back(packet, ~NO_LANES);
		return false;
	}
	prefetch_children(node);
	count_step(packet, &packet->report->nodes, lanes);
	return true;
}

static void visit_instance(struct packet *packet, uint32_t block, vmask lanes);

/* Visits children nearest first. The frustum culls most, and the rays test only the rest. */
static void find_closest(struct packet *packet, const struct subpacket *subpacket, uint32_t block,
			 vmask lanes, unsigned int levels_left)
{
	const struct rta_node *node = block_at(packet->job, block);
	uint32_t first = block + node->link, inner = rta_node_inner(node);
	union sides planes[3];
	struct decoded_node decoded = { .planes = &planes };
	unsigned int children;
	union sides t;

	if (unlikely(!levels_left)) {
		fall_back(packet, ~NO_LANES);
		return;
	}
	if (!begin_node(packet, subpacket, block, lanes, &decoded))
		return;
	children = test_frustum(&decoded.shared, planes, &subpacket->frustum, &t);
	for (children &= (1u << rta_node_children(node)) - 1; children;) {
		unsigned int child = take_nearest(&children, t.of[0]);

		lanes = test_child(&decoded, child, &subpacket->slab_rays, false);
		if (!mask_bits(lanes))
			continue;
		if (child < inner)
			find_closest(packet, subpacket, first + child, lanes, levels_left - 1);
		else if (subpacket == &packet->blas)
			visit_triangles(packet, first + child, lanes, false);
		else
			visit_instance(packet, first + 2 * child - inner, lanes);
	}
}

/* Blocks that wait for a visit, each with the set of rays that meets its box. */
struct worklist {
	uint32_t blocks[WORKLIST_ROOM + LANES], lanes[WORKLIST_ROOM + LANES];
	size_t count;
};

static always_inline void add_work(struct worklist *list, vint blocks, vint lanes, vmask children)
{
	vi_store(&list->blocks[list->count], vi_compress(blocks, mask_bits(children)));
	vi_store(&list->lanes[list->count], vi_compress(lanes, mask_bits(children)));
	list->count += __builtin_popcount(mask_bits(children));
}

static always_inline void list_children(const struct rta_node *node, uint32_t block,
					const uint32_t *hit_lanes, bool in_tlas,
					struct worklist *nodes, struct worklist *leaves)
{
	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vint child = vi_lane_numbers() + i, lanes = vi_load(hit_lanes + i);
		vint blocks = child + (int32_t)(block + node->link);
		vint leaf_number = child - (int32_t)rta_node_inner(node);
		vmask met = vi_test(lanes, lanes) &
			    vi_less(child, vi_all((int32_t)rta_node_children(node)));
		vmask is_node = vi_less(leaf_number, vi_all(0));

		add_work(nodes, blocks, lanes, met & is_node);
		add_work(leaves, in_tlas ? blocks + leaf_number : blocks, lanes, met & ~is_node);
	}
}

/* Occlusion needs no order, so each round tests several nodes, whose latencies overlap. */
static void find_any(struct packet *packet, const struct subpacket *subpacket, uint32_t root,
		     vmask members)
{
	uint32_t round[NODES_PER_ROUND],
		hit_lanes[NODES_PER_ROUND * RTA_NODE_WIDTH + LANES] = { 0 };
	bool in_tlas = subpacket == &packet->tlas;
	struct worklist nodes, leaves;

	nodes.blocks[0] = root;
	nodes.lanes[0] = mask_bits(members);
	for (nodes.count = 1; nodes.count && mask_bits(members & ~packet->ended);) {
		size_t count = MIN(nodes.count, NODES_PER_ROUND);

		nodes.count -= count;
		if (unlikely(nodes.count + count * RTA_NODE_WIDTH > WORKLIST_ROOM)) {
			fall_back(packet, ~NO_LANES);
			return;
		}
		for (size_t i = 0; i < count; i++) {
			union sides planes[3];
			struct decoded_node decoded = { .planes = &planes };

			round[i] = nodes.blocks[nodes.count + i];
			if (!begin_node(packet, subpacket, round[i],
					mask_from_bits(nodes.lanes[nodes.count + i]), &decoded))
				return;
			if (subpacket->mixed_octants)
				test_all_children(&decoded, &subpacket->slab_rays, true,
						  &hit_lanes[i * RTA_NODE_WIDTH]);
			else
				test_all_children(&decoded, &subpacket->slab_rays, false,
						  &hit_lanes[i * RTA_NODE_WIDTH]);
		}
		leaves.count = 0;
		for (size_t i = 0; i < count; i++)
			list_children(block_at(packet->job, round[i]), round[i],
				      &hit_lanes[i * RTA_NODE_WIDTH], in_tlas, &nodes, &leaves);
		for (size_t i = 0; i < leaves.count; i++) {
			vmask lanes = mask_from_bits(leaves.lanes[i]) & ~packet->ended;

			if (!in_tlas)
				visit_triangles(packet, leaves.blocks[i], lanes, true);
			else if (mask_bits(lanes))
				visit_instance(packet, leaves.blocks[i], lanes);
		}
	}
}

static always_inline void traverse_bvh(struct packet *packet, struct subpacket *subpacket,
				       const union slab_rays *slab_rays, struct axes axes,
				       uint32_t root, vmask lanes)
{
	bool closest = packet->job->hit_format != RTA_HITS_OCCLUSION;

	while (mask_bits(lanes &= ~packet->ended)) {
		vmask members = form_subpacket(subpacket, slab_rays, axes, lanes, closest);

		if (closest)
			find_closest(packet, subpacket, root, members, RTA_MAX_BOTTOM_DEPTH);
		else
			find_any(packet, subpacket, root, members);
		lanes &= ~members;
	}
}

static void visit_instance(struct packet *packet, uint32_t block, vmask lanes)
{
	const struct rta_instance_leaf *leaf = block_at(packet->job, block);
	struct entry *entry = &packet->entry;
	union instance_leaves leaves;

	count_step(packet, &packet->report->instances, lanes);
	broadcast_instance(leaf, &leaves);
	packet->rays->tmax = closest_t(&packet->closest, packet->rays->tmax);
	enter_instances(packet->job, packet->rays, packet->world, &leaves,
			leaf->flags & RTA_INSTANCE_LEAF_IDENTITY, entry);
	if (unlikely(mask_bits(lanes & entry->fallback)))
		fall_back(packet, lanes & entry->fallback);

	traverse_bvh(packet, &packet->blas, &entry->slab_rays, leaf_ray_axes(&entry->leaf_rays),
		     entry->root[0], lanes & entry->entered);
}

static always_inline void store_hits(const struct packet *packet)
{
	const struct rta_soft_job *job = packet->job;
	const uint32_t *numbers = packet->rays->numbers;
	unsigned int fallback = mask_bits(packet->fallback);
	struct rta_hit hits[LANES];
	uint32_t lanes[LANES];

	if (job->hit_format == RTA_HITS_FULL) {
		store_rows(packet->closest.row, job->hits, numbers, sizeof(*hits));
	} else if (job->hit_format == RTA_HITS_OCCLUSION) {
		for_each_bit(lane, mask_bits(packet->ended) & ~fallback)
			set_occluded(job, numbers[lane], true);
	} else {
		vi_store(lanes, vi_lane_numbers());
		store_rows(packet->closest.row, (char *)hits, lanes, sizeof(*hits));
		for (int lane = 0; lane < LANES; lane++)
			store_closest(job, numbers[lane], &hits[lane]);
	}
	for_each_bit(lane, fallback)
		job->single(job, numbers[lane], 1, packet->report);
}

int32_t KERNEL(packet)(const struct rta_soft_job *job, struct rays *rays, const struct lines *world,
		       struct rta_soft_report *report)
{
	struct packet packet;

	packet.closest = (union hits){ 0 };
	packet.tlas.slab_rays.near = packet.blas.slab_rays.near = rays->tmin;
	packet.tlas.slab_rays.far = rays->tmax;
	packet.fallback = packet.ended = NO_LANES;
	packet.job = job;
	packet.rays = rays;
	packet.world = world;
	packet.report = report;
	packet.steps = packet.ray_steps = 0;

	if (job->root_is_instance) {
		visit_instance(&packet, job->root, ~NO_LANES);
	} else {
		const union slab_rays slab_rays = make_slab_rays(world, rays->tmin, rays->tmax);

		traverse_bvh(&packet, &packet.tlas, &slab_rays, world->axes, job->root, ~NO_LANES);
	}
	store_hits(&packet);
	return packet.ray_steps - packet.steps * STEP_COST;
}
