// SPDX-License-Identifier: MIT
#include "soft/lanes/packet.h"

#include "soft/lanes/subpacket.h"

/* A packet's step takes about as long as this many steps of one ray in a stream. */
#define STEP_COST (LANES / 4 + 1)

#define NODES_PER_ROUND 4
#define WORKLIST_ROOM 128

/* After this many steps, a packet leaves its rays to the walk. */
#define MAX_STEPS 4096

struct packet {
	union hits closest;
	struct entry entry;
	struct party top, bottom;
	vmask untame, ended;
	const struct rta_soft_job *job;
	struct rays *rays;
	const struct lines *world;
	struct rta_soft_report *report;
	int32_t steps, ray_steps;
};

static always_inline void end_rays(struct packet *packet, vmask lanes)
{
	packet->ended |= lanes;
	leave_party(&packet->top, lanes);
	leave_party(&packet->bottom, lanes);
}

static noinline void give_up(struct packet *packet, vmask lanes)
{
	packet->untame |= lanes;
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

	packet->top.probes.far = v_select(hit, t, packet->top.probes.far);
	packet->bottom.probes.far =
		v_select(hit, local_far(&packet->entry.frames, t), packet->bottom.probes.far);
}

static always_inline void visit_triangles(struct packet *packet, uint32_t block, vmask lanes,
					  bool occlusion)
{
	const struct rta_triangle_leaf *leaf = block_at(packet->job, block);
	const int32_t *words = (const int32_t *)leaf->primitive;
	const union frames *frames = &packet->entry.frames;
	const struct leaf_ids ids = { { vi_all(words[0]), vi_all(words[1]) },
				      vi_all(words[2]),
				      vi_all(words[3]) };
	struct vertices vertex[4];
	struct suspects suspects;
	vmask untame = NO_LANES;

	count_step(packet, &packet->report->triangle_leaves, lanes);
	if (packet->bottom.mixed_axes)
		shear_leaf_for_each(frames, leaf, vertex);
	else
		shear_leaf_for_all(frames, leaf, packet->bottom.axes, vertex);
	suspects = filter_leaves(vertex, &ids);
	if (occlusion)
		suspects = clear_behind(frames, vertex, suspects);
	suspects = (struct suspects){ suspects.first & lanes, suspects.second & lanes };
	if (!mask_bits(suspects.first | suspects.second))
		return;

	if (occlusion)
		end_rays(packet,
			 cross_leaves(frames, vertex, &ids, suspects, &(union hits){ 0 }, &untame));
	else
		shorten_rays(packet, cross_leaves(frames, vertex, &ids, suspects, &packet->closest,
						  &untame));
	if (unlikely(mask_bits(untame)))
		give_up(packet, untame);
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

/* False, having given up all rays, if the node or the walk to it is out of the ordinary. */
static always_inline bool open_node(struct packet *packet, const struct party *party,
				    uint32_t block, vmask lanes, struct opened_node *opened)
{
	const struct rta_soft_job *job = packet->job;
	const struct rta_node *node = block_at(job, block);

	if (unlikely(!view_node(party, node, opened) || packet->steps > MAX_STEPS ||
		     block + node->link + 2 * RTA_NODE_WIDTH > job->block_count)) {
		give_up(packet, ~NO_LANES);
		return false;
	}
	prefetch_children(node);
	count_step(packet, &packet->report->nodes, lanes);
	return true;
}

static void visit_instance(struct packet *packet, uint32_t block, vmask lanes);

/* Nearest first. The beam finds the few children worth trying, and each ray tests only those. */
static void find_closest(struct packet *packet, const struct party *party, uint32_t block,
			 vmask lanes, unsigned int levels_left)
{
	const struct rta_node *node = block_at(packet->job, block);
	uint32_t first = block + node->link, inner = rta_node_inner(node);
	union sides planes[3];
	struct opened_node opened = { .planes = &planes };
	unsigned int children;
	union sides t;

	if (unlikely(!levels_left)) {
		give_up(packet, ~NO_LANES);
		return;
	}
	if (!open_node(packet, party, block, lanes, &opened))
		return;
	children = test_beam(&opened.shared, planes, &party->beam, &t);
	for (children &= (1u << rta_node_children(node)) - 1; children;) {
		unsigned int child = take_nearest(&children, t.of[0]);

		lanes = test_child(&opened, child, &party->probes, false);
		if (!mask_bits(lanes))
			continue;
		if (child < inner)
			find_closest(packet, party, first + child, lanes, levels_left - 1);
		else if (party == &packet->bottom)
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
					const uint32_t *meeting, bool top_level,
					struct worklist *nodes, struct worklist *leaves)
{
	unrolled_for(int i = 0; i < RTA_NODE_WIDTH; i += LANES) {
		vint child = vi_lane_numbers() + i, lanes = vi_load(meeting + i);
		vint blocks = child + (int32_t)(block + node->link);
		vint leaf_number = child - (int32_t)rta_node_inner(node);
		vmask met = vi_test(lanes, lanes) &
			    vi_less(child, vi_all((int32_t)rta_node_children(node)));
		vmask is_node = vi_less(leaf_number, vi_all(0));

		add_work(nodes, blocks, lanes, met & is_node);
		add_work(leaves, top_level ? blocks + leaf_number : blocks, lanes, met & ~is_node);
	}
}

/* In any order. The nodes of a round do not wait for one another, and no branch depends on them. */
static void find_any(struct packet *packet, const struct party *party, uint32_t root, vmask members)
{
	uint32_t round[NODES_PER_ROUND], meeting[NODES_PER_ROUND * RTA_NODE_WIDTH + LANES] = { 0 };
	bool top_level = party == &packet->top;
	struct worklist nodes, leaves;

	nodes.blocks[0] = root;
	nodes.lanes[0] = mask_bits(members);
	for (nodes.count = 1; nodes.count && mask_bits(members & ~packet->ended);) {
		size_t count = MIN(nodes.count, NODES_PER_ROUND);

		nodes.count -= count;
		if (unlikely(nodes.count + count * RTA_NODE_WIDTH > WORKLIST_ROOM)) {
			give_up(packet, ~NO_LANES);
			return;
		}
		for (size_t i = 0; i < count; i++) {
			union sides planes[3];
			struct opened_node opened = { .planes = &planes };

			round[i] = nodes.blocks[nodes.count + i];
			if (!open_node(packet, party, round[i],
				       mask_from_bits(nodes.lanes[nodes.count + i]), &opened))
				return;
			if (party->mixed_octants)
				test_all_children(&opened, &party->probes, true,
						  &meeting[i * RTA_NODE_WIDTH]);
			else
				test_all_children(&opened, &party->probes, false,
						  &meeting[i * RTA_NODE_WIDTH]);
		}
		leaves.count = 0;
		for (size_t i = 0; i < count; i++)
			list_children(block_at(packet->job, round[i]), round[i],
				      &meeting[i * RTA_NODE_WIDTH], top_level, &nodes, &leaves);
		for (size_t i = 0; i < leaves.count; i++) {
			vmask lanes = mask_from_bits(leaves.lanes[i]) & ~packet->ended;

			if (!top_level)
				visit_triangles(packet, leaves.blocks[i], lanes, true);
			else if (mask_bits(lanes))
				visit_instance(packet, leaves.blocks[i], lanes);
		}
	}
}

static always_inline void search_level(struct packet *packet, struct party *party,
				       const union probes *probes, struct axes axes, uint32_t root,
				       vmask lanes)
{
	bool closest = packet->job->hit_format != RTA_HITS_OCCLUSION;

	while (mask_bits(lanes &= ~packet->ended)) {
		vmask members = form_party(party, probes, axes, lanes, closest);

		if (closest)
			find_closest(packet, party, root, members, RTA_MAX_BOTTOM_DEPTH);
		else
			find_any(packet, party, root, members);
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
	if (unlikely(mask_bits(lanes & entry->untame)))
		give_up(packet, lanes & entry->untame);

	search_level(packet, &packet->bottom, &entry->probes, frame_axes(&entry->frames),
		     entry->root[0], lanes & entry->admitted);
}

static always_inline void store_hits(const struct packet *packet)
{
	const struct rta_soft_job *job = packet->job;
	const uint32_t *numbers = packet->rays->numbers;
	unsigned int untame = mask_bits(packet->untame);
	struct rta_hit hits[LANES];
	uint32_t lanes[LANES];

	if (job->hit_format == RTA_HITS_FULL) {
		store_rows(packet->closest.row, job->hits, numbers, sizeof(*hits));
	} else if (job->hit_format == RTA_HITS_OCCLUSION) {
		for_each_bit(lane, mask_bits(packet->ended) & ~untame)
			set_occluded(job, numbers[lane], true);
	} else {
		vi_store(lanes, vi_lane_numbers());
		store_rows(packet->closest.row, (char *)hits, lanes, sizeof(*hits));
		for (int lane = 0; lane < LANES; lane++)
			store_closest(job, numbers[lane], &hits[lane]);
	}
	for_each_bit(lane, untame)
		job->single(job, numbers[lane], 1, packet->report);
}

int32_t KERNEL(packet)(const struct rta_soft_job *job, struct rays *rays, const struct lines *world,
		       struct rta_soft_report *report)
{
	struct packet packet;

	packet.closest = (union hits){ 0 };
	packet.top.probes.near = packet.bottom.probes.near = rays->tmin;
	packet.top.probes.far = rays->tmax;
	packet.untame = packet.ended = NO_LANES;
	packet.job = job;
	packet.rays = rays;
	packet.world = world;
	packet.report = report;
	packet.steps = packet.ray_steps = 0;

	if (job->root_is_instance) {
		visit_instance(&packet, job->root, ~NO_LANES);
	} else {
		const union probes probes = make_probes(world, rays->tmin, rays->tmax);

		search_level(&packet, &packet.top, &probes, world->axes, job->root, ~NO_LANES);
	}
	store_hits(&packet);
	return packet.ray_steps - packet.steps * STEP_COST;
}
