/* SPDX-License-Identifier: MIT */
/* The chip's wires, and the switches between them, which nextpnr calls pips. */
#ifndef PNR_GRAPH_H
#define PNR_GRAPH_H

#include "util.h"

/*
 * As chipdb.py hands it over. A wire that runs between tiles is general, and its kind tells its
 * length and direction. All others are local, of kind 0: they lead into or out of a bel.
 */
struct fabric {
	int width, height, wires, pips, kinds;

	const int *tile; /* by wire */
	const uint8_t *kind;
	const float *kind_cost; /* by kind */

	const int *source, *sink;		/* by pip */
	const uint16_t *delay, *delay_per_load; /* in ps; a load is a pip in use on its source */
};

#define LOCAL 0

struct edge {
	int wire;
	float delay; /* with one load */
};

struct wire {
	int first_edge; /* downhill; those to general wires come first */
	uint16_t general_edges, edges;
	uint8_t x, y, kind;
	bool escapes; /* it is general, or leads to a general wire */
	int users;
	float price; /* its kind's cost, and more for each time that it was overused */

	/* These belong to search.c. */
	unsigned int visit, funnel;
	float cost;
};

/* The least that it takes from a wire to the inputs of a tile. */
struct lookahead {
	float cost, delay;
};

/* Lookaheads are tabled for this many tiles in each direction. */
#define HORIZON 18

struct graph {
	const struct fabric *fabric;
	struct wire *wires;
	struct edge *edges;
	int *edge_pip;
	int *first_uphill; /* by wire, and one more; only local wires have any */
	struct edge *uphill;
	struct lookahead (*lookaheads)[2 * HORIZON + 1][2 * HORIZON + 1]; /* by kind, dy and dx */
};

void graph_init(struct graph *graph, const struct fabric *fabric);
void graph_free(struct graph *graph);

static inline struct lookahead graph_lookahead(const struct graph *graph, const struct wire *wire,
					       int x, int y)
{
	int dx = x - wire->x, near_x = CLAMP(dx, -HORIZON, HORIZON);
	int dy = y - wire->y, near_y = CLAMP(dy, -HORIZON, HORIZON);
	int beyond = abs(dx - near_x) + abs(dy - near_y);
	struct lookahead near = graph->lookaheads[wire->kind][near_y + HORIZON][near_x + HORIZON];

	/* Beyond the horizon, the way is along the wires that span six tiles. */
	return (struct lookahead){ near.cost + beyond * 0.35f, near.delay + beyond * 0.05f };
}

#endif
