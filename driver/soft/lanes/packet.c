// SPDX-License-Identifier: MIT
#include "soft/lanes/packet.h"

#include "soft/lanes/nodes.h"
#include "soft/lanes/triangles.h"

/* A packet's step takes about as long as this many steps of one ray in a stream. */
#ifndef STEP_COST
#define STEP_COST (LANES / 4 + 2)
#endif

/* After this many steps, a packet leaves its rays to the walk. */
#define MAX_STEPS 4096

/* The rays that go through one level together. They share an octant and kz. */
struct party {
	union probes probes;			    /* far is -infinity in the other lanes */
	unsigned int near_planes[3], far_planes[3]; /* offsets into a node's planes */
	unsigned int axes[3];			    /* kx, ky and kz */
};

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

/* A child that some of the rays meet. */
struct stop {
	float entry; /* of one such ray */
	unsigned int child;
};

static always_inline void leave_party(struct party *party, vmask lanes)
{
	party->probes.far = v_select(lanes, v_all(-INFINITY), party->probes.far);
}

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

	packet->top.probes.far =
		v_select(hit, v_min(t, packet->top.probes.far), packet->top.probes.far);
	packet->bottom.probes.far =
		v_select(hit, local_far(&packet->entry.frames, t), packet->bottom.probes.far);
}

static always_inline void visit_triangles(struct packet *packet, uint32_t block, vmask lanes)
{
	const struct rta_triangle_leaf *leaf = block_at(packet->job, block);
	const int32_t *words = (const int32_t *)leaf->primitive;
	const union frames *frames = &packet->entry.frames;
	const struct leaf_ids ids = { { vi_all(words[0]), vi_all(words[1]) },
				      vi_all(words[2]),
				      vi_all(words[3]) };
	struct vertices vertex[4];
	struct suspects suspects;
	vmask hit, untame = NO_LANES;

	count_step(packet, &packet->report->triangle_leaves, lanes);
	unrolled_for(int i = 0; i < 4; i++) {
		vfloat permuted[3];

		for_each_axis(a)
			permuted[a] = v_all(leaf->vertices[packet->bottom.axes[a]][i]);
		vertex[i] = shear_vertices(frames, permuted);
	}
	suspects = filter_leaves(vertex, &ids);
	suspects = (struct suspects){ suspects.first & lanes, suspects.second & lanes };
	if (!mask_bits(suspects.first | suspects.second))
		return;

	hit = cross_leaves(frames, vertex, &ids, suspects, &packet->closest, &untame);
	if (packet->job->hit_format == RTA_HITS_OCCLUSION)
		end_rays(packet, hit);
	else
		shorten_rays(packet, hit);
	if (unlikely(mask_bits(untame)))
		give_up(packet, untame);
}

/* Gives where each ray enters each child, or NaN, and lists the children met, nearest first. */
static always_inline unsigned int test_node(struct packet *packet, const struct party *party,
					    const struct rta_node *node,
					    vfloat entries[RTA_NODE_WIDTH],
					    struct stop stops[RTA_NODE_WIDTH])
{
	const vfloat origin[3] = { v_all(node->origin[0]), v_all(node->origin[1]),
				   v_all(node->origin[2]) };
	const struct slabs slabs = make_slabs(origin, &party->probes);
	unsigned int lanes[RTA_NODE_WIDTH], met = 0, count = 0;
	float planes[sizeof(node->planes)];

	if (unlikely(mask_bits(slabs.tame) != ALL_LANES))
		give_up(packet, ~slabs.tame);
	unrolled_for(size_t i = 0; i < ARRAY_SIZE(planes); i += LANES)
		vi_store(&planes[i], (vint)v_load_bytes((const uint8_t *)node->planes + i));
	keep_in_memory(planes);

	unrolled_for(int child = 0; child < RTA_NODE_WIDTH; child++) {
		vfloat near[3], far[3], entry;
		vmask meets;

		for_each_axis(a) {
			near[a] = v_all(planes[(size_t)party->near_planes[a] + child]);
			far[a] = v_all(planes[(size_t)party->far_planes[a] + child]);
		}
		meets = test_boxes(near, far, &slabs, &party->probes, &entry);
		entries[child] = v_select(meets, entry, v_all(NAN));
		lanes[child] = mask_bits(meets);
		met |= (unsigned int)(lanes[child] != 0) << child;
	}
	for_each_bit(child, met & ((1u << rta_node_children(node)) - 1)) {
		struct stop stop = { entries[child][__builtin_ctz(lanes[child])], child };
		struct stop *place = &stops[count++];

		for (; place > stops && place[-1].entry > stop.entry; place--)
			place[0] = place[-1];
		*place = stop;
	}
	return count;
}

static void visit_instance(struct packet *packet, uint32_t block, vmask lanes);

static void visit_node(struct packet *packet, const struct party *party, uint32_t block,
		       vmask lanes, unsigned int levels_left)
{
	const struct rta_node *node = block_at(packet->job, block);
	uint32_t first = block + node->link, inner = rta_node_inner(node), count;
	struct stop stops[RTA_NODE_WIDTH];
	vfloat entries[RTA_NODE_WIDTH];

	if (unlikely(!levels_left || packet->steps > MAX_STEPS ||
		     first + 2 * RTA_NODE_WIDTH > packet->job->block_count)) {
		give_up(packet, ~NO_LANES);
		return;
	}
	count_step(packet, &packet->report->nodes, lanes);
	count = test_node(packet, party, node, entries, stops);
	for (const struct stop *stop = stops; stop < stops + count; stop++) {
		unsigned int child = stop->child;

		lanes = v_at_most(entries[child], party->probes.far);
		if (!mask_bits(lanes))
			continue;
		if (child < inner)
			visit_node(packet, party, first + child, lanes, levels_left - 1);
		else if (party == &packet->bottom)
			visit_triangles(packet, first + child, lanes);
		else
			visit_instance(packet, first + 2 * child - inner, lanes);
	}
}

/* Forms the party of the first of @lanes, and returns its members. */
static always_inline vmask form_party(struct party *party, const union probes *probes,
				      struct axes axes, vmask lanes)
{
	unsigned int leader = 1u << __builtin_ctz(mask_bits(lanes));
	bool z_is_0 = mask_bits(axes.z_is_0) & leader, z_is_1 = mask_bits(axes.z_is_1) & leader;

	lanes &= (z_is_0 ? axes.z_is_0 : ~axes.z_is_0) & (z_is_1 ? axes.z_is_1 : ~axes.z_is_1);
	for_each_axis(a) {
		vmask descending = v_less(probes->slope[a], v_all(0));
		bool descends = mask_bits(descending) & leader;

		lanes &= descends ? descending : ~descending;
		party->near_planes[a] = (2 * a + descends) * RTA_NODE_WIDTH;
		party->far_planes[a] = (2 * a + !descends) * RTA_NODE_WIDTH;
		party->axes[a] = (a + z_is_0 + 2 * z_is_1) % 3;
	}
	party->probes = *probes;
	leave_party(party, ~lanes);
	return lanes;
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

	for (lanes &= entry->admitted; mask_bits(lanes & ~packet->ended);) {
		vmask members = form_party(&packet->bottom, &entry->probes,
					   frame_axes(&entry->frames), lanes & ~packet->ended);

		visit_node(packet, &packet->bottom, entry->root[0], members, RTA_MAX_BOTTOM_DEPTH);
		lanes &= ~members;
	}
}

static always_inline void store_hits(const struct packet *packet, uint32_t first)
{
	const struct rta_soft_job *job = packet->job;
	unsigned int untame = mask_bits(packet->untame);
	struct rta_hit hits[LANES];
	uint32_t lanes[LANES];

	vi_store(lanes, vi_lane_numbers());
	if (job->hit_format == RTA_HITS_FULL) {
		store_rows(packet->closest.row, (char *)job->hits + first * sizeof(*hits), lanes,
			   sizeof(*hits));
	} else if (job->hit_format == RTA_HITS_COMPACT) {
		store_rows(packet->closest.row, (char *)hits, lanes, sizeof(*hits));
		for (int lane = 0; lane < LANES; lane++)
			store_closest(job, first + lane, &hits[lane]);
	} else {
		unsigned int bits = (mask_bits(has_hit(&packet->closest)) & ~untame) << first % 8;

		for (int i = 0; i < LANES; i += 8)
			((uint8_t *)job->hits)[(first + i) / 8] |= bits >> i;
	}
	for_each_bit(lane, untame)
		job->walk(job, first + lane, 1, packet->report);
}

int32_t KERNEL(packet)(const struct rta_soft_job *job, uint32_t first, struct rays *rays,
		       const struct lines *world, struct rta_soft_report *report)
{
	struct packet packet;

	packet.closest = (union hits){ 0 };
	packet.top.probes.far = packet.bottom.probes.far = rays->tmax;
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

		/* kz does not matter at the top. */
		form_party(&packet.top, &probes, (struct axes){ NO_LANES, NO_LANES }, ~NO_LANES);
		visit_node(&packet, &packet.top, job->root, ~NO_LANES, RTA_MAX_TOP_DEPTH);
	}
	store_hits(&packet, first);
	return packet.ray_steps - packet.steps * STEP_COST;
}
