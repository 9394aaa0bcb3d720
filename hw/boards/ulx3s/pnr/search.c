// SPDX-License-Identifier: MIT
/*
 * Most pips lead to the inputs of bels. So the search first works back from the pin to find its
 * funnel: the local wires that lead to it, and the general wires that feed those. It enters no
 * other input, and it knows beforehand what the last steps cost.
 */
#include "search.h"

#include <math.h>

/* The lookahead is for an empty chip. Overrating it trades the best way for a quick answer. */
#define HASTE 1.5f

/* A wire's visit is search->visit once it has been reached, and one more once it is settled. */
static bool is_settled(const struct search *s, const struct wire *wire)
{
	return wire->visit == s->visit + 1;
}

static bool in_funnel(const struct search *s, const struct wire *wire)
{
	return wire->funnel == s->visit;
}

static float wire_cost(const struct search *s, const struct wire *wire)
{
	return wire->price * (1 + s->crowding * wire->users);
}

static void find_funnel(struct search *s, int number, float rest)
{
	const struct graph *g = s->graph;
	struct wire *wire = &g->wires[number];

	if (in_funnel(s, wire) && s->rest[number] <= rest)
		return;
	wire->funnel = s->visit;
	s->rest[number] = rest;
	rest += wire_cost(s, wire);
	for (int i = g->first_uphill[number]; i < g->first_uphill[number + 1]; i++) {
		struct edge edge = g->uphill[i];
		struct wire *feeder = &g->wires[edge.wire];
		float from_feeder = rest + s->urgency * edge.delay;
		float entry;

		if (feeder->kind == LOCAL) {
			find_funnel(s, edge.wire, from_feeder);
			continue;
		}
		if (!in_funnel(s, feeder) || from_feeder < s->rest[edge.wire])
			s->rest[edge.wire] = from_feeder;
		feeder->funnel = s->visit;
		entry = from_feeder + wire_cost(s, feeder) - g->fabric->kind_cost[feeder->kind];
		if (entry < s->least_rest) {
			s->least_rest = entry;
			s->x = wire->x;
			s->y = wire->y;
		}
	}
}

static inline float estimate(const struct search *s, int number)
{
	const struct wire *wire = &s->graph->wires[number];
	struct lookahead lookahead;

	if (in_funnel(s, wire))
		return MIN(s->rest[number], s->least_rest + 1);
	if (wire->kind == LOCAL)
		return 0;
	lookahead = graph_lookahead(s->graph, wire, s->x, s->y);
	return s->least_rest + HASTE * (lookahead.cost + s->urgency * lookahead.delay);
}

static void expand(struct search *s, const struct wire *wire)
{
	const struct graph *g = s->graph;
	int count = wire->kind == LOCAL || in_funnel(s, wire) ? wire->edges : wire->general_edges;

	for (int i = wire->first_edge; i < wire->first_edge + count; i++) {
		struct edge edge = g->edges[i];
		struct wire *next = &g->wires[edge.wire];
		float cost = wire->cost + wire_cost(s, next) + s->urgency * edge.delay;

		if (next->kind == LOCAL && !in_funnel(s, next) &&
		    !(wire->kind == LOCAL && next->escapes))
			continue;
		if (is_settled(s, next) ||
		    (next->visit == s->visit && (next->cost <= cost || s->came_by[edge.wire] < 0)))
			continue;
		next->visit = s->visit;
		next->cost = cost;
		s->came_by[edge.wire] = i;
		heap_push(&s->heap, cost + estimate(s, edge.wire), edge.wire);
	}
}

int tree_add(struct tree *tree, struct graph *graph, struct node node)
{
	if (tree->count == tree->room) {
		tree->room = 2 * tree->room + 8;
		tree->nodes = or_exit(realloc(tree->nodes, tree->room * sizeof(*tree->nodes)));
	}
	graph->wires[node.wire].users++;
	tree->nodes[tree->count] = node;
	return tree->count++;
}

/* Adds the way by which the search came to a wire. */
static int add_branch(struct search *s, struct tree *tree, int wire)
{
	struct graph *g = s->graph;
	int edge = s->came_by[wire];
	struct node node = { .wire = wire };

	if (edge < 0)
		return ~edge;
	node.pip = g->edge_pip[edge];
	node.parent = add_branch(s, tree, g->fabric->source[node.pip]);
	node.delay = tree->nodes[node.parent].delay + g->edges[edge].delay;
	return tree_add(tree, g, node);
}

int search_route(struct search *s, struct tree *tree, int target, float urgency)
{
	struct wire *wires = s->graph->wires;

	for (int i = 0; i < tree->count; i++) {
		if (tree->nodes[i].wire == target)
			return i;
	}
	s->visit += 2;
	s->heap.count = 0;
	s->urgency = urgency;
	s->least_rest = INFINITY;
	find_funnel(s, target, 0);

	for (int i = 0; i < tree->count; i++) {
		int number = tree->nodes[i].wire;
		struct wire *wire = &wires[number];

		wire->visit = s->visit;
		wire->cost = urgency * tree->nodes[i].delay;
		s->came_by[number] = ~i;
		if (wire->escapes || in_funnel(s, wire))
			heap_push(&s->heap, wire->cost + estimate(s, number), number);
	}
	while (s->heap.count) {
		int number = heap_pop(&s->heap).item;

		if (number == target)
			return add_branch(s, tree, target);
		if (!is_settled(s, &wires[number])) {
			wires[number].visit++;
			expand(s, &wires[number]);
		}
	}
	return -1;
}

void search_init(struct search *s, struct graph *graph)
{
	*s = (struct search){ .graph = graph };
	ALLOCATE(s->came_by, graph->fabric->wires);
	ALLOCATE(s->rest, graph->fabric->wires);
}

void search_free(struct search *s)
{
	free(s->came_by);
	free(s->rest);
	free(s->heap.entries);
}
