// SPDX-License-Identifier: MIT
/*
 * Routing by negotiated congestion, after PathFinder (McMurchie and Ebeling, 1995). Nets may share
 * a wire, at a price that rises until all but one give way. A late pin bids more for speed.
 */
#include "route.h"

#include <math.h>

#include "search.h"

/* PathFinder's present cost: what each other user of a wire adds, in multiples of its price. */
#define FIRST_CROWDING 0.3f
#define CROWDING_GROWTH 1.08f
#define MOST_CROWDING 20.0f

/* Its history cost: what a round of overuse adds to a wire's price for good. */
#define PRICE_RISE 0.2f

/* Criticality: what a nanosecond to a pin costs, and gains for each round and nanosecond late. */
#define LEAST_URGENCY 0.3f
#define URGENCY_GAIN 2.0f
#define URGENCY_DECAY 0.98f

/* The rounds at which the phases of least_slack_in() end. */
#define FULL_ROUNDS 3
#define HURRY_ROUNDS 50
#define PATIENT_ROUNDS 200
#define MOST_ROUNDS 500

/* A net with no more pins than this is routed anew as a whole. */
#define FEW_PINS 4

struct router {
	const struct netlist *netlist;
	const struct job *job;
	struct graph graph;
	struct search search;
	struct tree *trees; /* by net */
	int *node;	    /* by pin: in its net's tree, or -1 */
	float *delay, *slack, *urgency;
	struct heap queue; /* puts nets in order, and then the pins of each */
	int *scratch;	   /* by node of one tree */
};

static bool is_overused(const struct router *r, const struct node *node)
{
	return r->graph.wires[node->wire].users > 1;
}

/* Forgets the ways that cross an overused wire or have too little slack. True if any did. */
static bool rip_up(struct router *r, int net, float least_slack)
{
	const struct tree *tree = &r->trees[net];
	int first = r->netlist->first_pin[net], end = r->netlist->first_pin[net + 1];
	int *blocked = r->scratch;
	bool any = false;

	blocked[0] = false;
	for (int i = 1; i < tree->count; i++)
		blocked[i] = blocked[tree->nodes[i].parent] || is_overused(r, &tree->nodes[i]);
	for (int pin = first; pin < end; pin++) {
		if (r->node[pin] < 0 || blocked[r->node[pin]] ||
		    (r->slack[pin] < least_slack && !r->netlist->dedicated[pin])) {
			r->node[pin] = -1;
			any = true;
		}
	}
	for (int pin = first; any && end - first <= FEW_PINS && pin < end; pin++)
		r->node[pin] = -1;
	return any;
}

/* Removes the wires that lead to no pin. */
static void prune(struct router *r, int net)
{
	struct tree *tree = &r->trees[net];
	int first = r->netlist->first_pin[net], end = r->netlist->first_pin[net + 1];
	int *place = r->scratch, count = 1;

	for (int i = 0; i < tree->count; i++)
		place[i] = 0;
	for (int pin = first; pin < end; pin++) {
		for (int i = r->node[pin]; i > 0 && !place[i]; i = tree->nodes[i].parent)
			place[i] = 1;
	}
	for (int i = 1; i < tree->count; i++) {
		struct node node = tree->nodes[i];

		if (place[i]) {
			node.parent = place[node.parent];
			place[i] = count;
			tree->nodes[count++] = node;
		} else {
			r->graph.wires[node.wire].users--;
		}
	}
	tree->count = count;
	for (int pin = first; pin < end; pin++) {
		if (r->node[pin] >= 0)
			r->node[pin] = place[r->node[pin]];
	}
}

/* As nextpnr will: a pip is slower for each load on the wire before it. */
static void time_net(struct router *r, int net)
{
	const struct fabric *f = r->graph.fabric;
	struct tree *tree = &r->trees[net];
	int *loads = r->scratch;

	for (int i = 0; i < tree->count; i++)
		loads[i] = 0;
	for (int i = 1; i < tree->count; i++)
		loads[tree->nodes[i].parent]++;
	for (int i = 1; i < tree->count; i++) {
		struct node *node = &tree->nodes[i];
		int ps = f->delay[node->pip] + loads[node->parent] * f->delay_per_load[node->pip];

		node->delay = tree->nodes[node->parent].delay + 1e-3f * ps;
	}
	for (int pin = r->netlist->first_pin[net]; pin < r->netlist->first_pin[net + 1]; pin++)
		r->delay[pin] = tree->nodes[r->node[pin]].delay;
}

static int distance(const struct router *r, int pin)
{
	const struct wire *from = &r->graph.wires[r->job->source[r->netlist->net[pin]]];
	const struct wire *to = &r->graph.wires[r->job->target[pin]];

	return abs(from->x - to->x) + abs(from->y - to->y);
}

static bool route_net(struct router *r, int net)
{
	prune(r, net);
	for (int pin = r->netlist->first_pin[net]; pin < r->netlist->first_pin[net + 1]; pin++) {
		if (r->node[pin] < 0)
			heap_push(&r->queue, 1e-3f * distance(r, pin) - r->urgency[pin], pin);
	}
	while (r->queue.count) {
		int pin = heap_pop(&r->queue).item;

		r->node[pin] = search_route(&r->search, &r->trees[net], r->job->target[pin],
					    LEAST_URGENCY + r->urgency[pin]);
		if (r->node[pin] < 0) {
			printf("No wires lead to pin %d\n", pin);
			return false;
		}
	}
	time_net(r, net);
	return true;
}

/* Returns the least slack against the true deadlines. */
static float hurry_late_pins(struct router *r)
{
	float least = find_slack(r->netlist, r->delay, r->slack);

	for (int pin = 0; pin < r->netlist->pins; pin++) {
		if (r->slack[pin] < 0)
			r->urgency[pin] += URGENCY_GAIN * fminf(-r->slack[pin], 1.5f);
		r->urgency[pin] *= URGENCY_DECAY;
	}
	return least + r->job->margin;
}

static int raise_prices(struct router *r, int *general_wires)
{
	int overused = 0;

	*general_wires = 0;
	for (int i = 0; i < r->graph.fabric->wires; i++) {
		struct wire *wire = &r->graph.wires[i];

		*general_wires += wire->users && wire->kind != LOCAL;
		if (wire->users > 1) {
			wire->price += PRICE_RISE * (wire->users - 1);
			overused++;
		}
	}
	return overused;
}

/* All pins are routed at first, then those behind the aim, then only those that are really late. */
static float least_slack_in(const struct router *r, int round)
{
	if (round < FULL_ROUNDS)
		return INFINITY;
	if (round < HURRY_ROUNDS)
		return 0;
	return round < PATIENT_ROUNDS ? 0.05f - r->job->margin : -INFINITY;
}

static bool negotiate(struct router *r, const int *order)
{
	r->search.crowding = FIRST_CROWDING;
	for (int round = 0; round < MOST_ROUNDS; round++) {
		float least_slack = least_slack_in(r, round), slack;
		int overused, wires;
		bool done;

		for (int i = 0; i < r->netlist->nets; i++) {
			if (rip_up(r, order[i], least_slack) && !route_net(r, order[i]))
				return false;
		}
		overused = raise_prices(r, &wires);
		slack = hurry_late_pins(r);
		done = !overused && round >= (slack > 0 ? HURRY_ROUNDS : PATIENT_ROUNDS);
		if (round % 10 == 0 || done) {
			printf("Routing round %d: %d wires, %d overused, slack %.2f ns\n", round,
			       wires, overused, slack);
			fflush(stdout);
		}
		if (done)
			return true;
		r->search.crowding = fminf(r->search.crowding * CROWDING_GROWTH, MOST_CROWDING);
	}
	return false;
}

/* Nets go in the order of their drivers' wires, so that neighbors find the cache warm. */
static int *order_nets(struct router *r)
{
	int *order;

	ALLOCATE(order, r->netlist->nets);
	for (int net = 0; net < r->netlist->nets; net++)
		heap_push(&r->queue, r->job->source[net], net);
	for (int i = 0; r->queue.count; i++)
		order[i] = heap_pop(&r->queue).item;
	return order;
}

bool route(const struct netlist *n, const struct fabric *fabric, const struct job *job)
{
	struct router r = { .netlist = n, .job = job };
	bool routed;
	int *order;

	graph_init(&r.graph, fabric);
	search_init(&r.search, &r.graph);
	ALLOCATE(r.trees, n->nets);
	ALLOCATE(r.node, n->pins);
	ALLOCATE(r.delay, n->pins);
	ALLOCATE(r.slack, n->pins);
	ALLOCATE(r.urgency, n->pins);
	ALLOCATE(r.scratch, fabric->wires);
	for (int net = 0; net < n->nets; net++)
		tree_add(&r.trees[net], &r.graph, (struct node){ .wire = job->source[net] });
	for (int pin = 0; pin < n->pins; pin++) {
		r.node[pin] = -1;
		r.delay[pin] = n->dedicated[pin] ? 0 : likely_delay(distance(&r, pin));
	}
	hurry_late_pins(&r);

	order = order_nets(&r);
	routed = negotiate(&r, order);

	for (int net = 0; net < n->nets; net++) {
		for (int i = 1; i < r.trees[net].count; i++)
			job->owner[r.trees[net].nodes[i].pip] = net;
		free(r.trees[net].nodes);
	}
	free(order);
	free(r.trees);
	free(r.node);
	free(r.delay);
	free(r.slack);
	free(r.urgency);
	free(r.scratch);
	free(r.queue.entries);
	search_free(&r.search);
	graph_free(&r.graph);
	return routed;
}
