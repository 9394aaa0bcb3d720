// SPDX-License-Identifier: MIT
/* Groups blocks into regions, and orders the regions of a kernel. */
#include "vulkan/compiler/flow.h"

static bool leads_to_loop(const struct block *block, const struct block *header, bool *seen)
{
	if (seen[block->index] || block->label == header->merge->operands[0])
		return false;
	seen[block->index] = true;
	if (block != header && is_loop_header(block))
		return true;
	for_each(const struct block, successor, block->successors)
		if (successor != header && leads_to_loop(successor, header, seen))
			return true;
	return false;
}

/* The guard of a loop returns, which SPIR-V forbids in the continue construct of another. */
static bool continues_with_loop(const struct flow *flow, const struct block *header)
{
	g_autofree bool *seen = g_new0(bool, flow->blocks->len);

	return leads_to_loop(flow_block(flow, header->merge->operands[1]), header, seen);
}

/* Marks the blocks from @block up to @merge. False if one parks, or breaks out of the construct. */
static bool mark_construct(const struct flow *flow, const struct block *block,
			   const struct block *merge, bool *inside, bool is_header)
{
	const struct instruction *declared = block->merge;

	if (block == merge || inside[block->index])
		return true;
	if (block->request || (is_loop_header(block) && continues_with_loop(flow, block)))
		return false;
	for_each(const struct block, header, block->headers)
		if (!is_header && !inside[header->index])
			return false;

	inside[block->index] = true;
	for_each(const struct block, successor, block->successors)
		if (!mark_construct(flow, successor, merge, inside, false))
			return false;
	/* A merge block or continue target must be there even if nothing branches to it. */
	for (uint32_t i = 0; declared && i < declared->count; i++)
		if (declared->is_id[i] &&
		    !mark_construct(flow, flow_block(flow, declared->operands[i]), merge, inside,
				    false))
			return false;
	return true;
}

/* Makes the region that starts at @first. A header that it leaves alone loses its construct. */
static void make_region(struct flow *flow, struct block *first)
{
	g_autofree bool *inside = g_new0(bool, flow->blocks->len);

	if (first->merge &&
	    !mark_construct(flow, first, flow_block(flow, first->merge->operands[0]), inside, true))
		first->merge = NULL;
	for_each(struct block, block, flow->blocks) {
		if (block == first || (first->merge && inside[block->index])) {
			block->region = first;
			g_ptr_array_add(first->members, block);
		}
	}
}

static void make_regions_from(struct flow *flow, struct block *first)
{
	if (first->region)
		return;
	make_region(flow, first);
	if (first->merge)
		make_regions_from(flow, flow_block(flow, first->merge->operands[0]));
	else
		for_each(struct block, successor, first->successors)
			make_regions_from(flow, successor);
}

void find_regions(struct flow *flow)
{
	make_regions_from(flow, flow->blocks->pdata[0]);
}

static int later_first(const void *a, const void *b)
{
	return (int)(*(struct block *const *)b)->index - (int)(*(struct block *const *)a)->index;
}

/*
 * A reverse postorder. Following a loop's exit before its back edge puts the rest of an outer loop
 * ahead of the inner loop's header, so that a kernel seldom goes through its regions twice.
 */
static void visit(const struct flow *flow, struct block *region, bool *seen, GPtrArray *order)
{
	if (seen[region->index])
		return;
	seen[region->index] = true;
	if (region->merge) {
		visit(flow, flow_block(flow, region->merge->operands[0]), seen, order);
	} else if (!region->request) {
		g_ptr_array_sort(region->successors, later_first);
		for_each(struct block, successor, region->successors)
			visit(flow, successor, seen, order);
	}
	g_ptr_array_insert(order, 0, region);
}

GPtrArray *order_regions(const struct flow *flow, struct block *start)
{
	g_autofree bool *seen = g_new0(bool, flow->blocks->len);
	GPtrArray *order = g_ptr_array_new();

	visit(flow, start, seen, order);
	return order;
}

bool regions_repeat(const struct flow *flow, GPtrArray *order)
{
	g_autofree bool *passed = g_new0(bool, flow->blocks->len);

	for_each(const struct block, region, order) {
		passed[region->index] = true;
		if (region->merge && passed[flow_block(flow, region->merge->operands[0])->index])
			return true;
		for_each(const struct block, successor, region->successors)
			if (!region->merge && !region->request && passed[successor->index])
				return true;
	}
	return false;
}
