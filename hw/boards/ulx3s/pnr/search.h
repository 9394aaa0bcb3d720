/* SPDX-License-Identifier: MIT */
/* Finds the cheapest way from a net's tree of wires to one more pin, by A*. */
#ifndef PNR_SEARCH_H
#define PNR_SEARCH_H

#include "graph.h"
#include "heap.h"

/* A node follows its parent. The first is the driver's wire, and has no pip. */
struct node {
	int wire, parent, pip;
	float delay; /* from the driver */
};

struct tree {
	struct node *nodes;
	int count, room;
};

struct search {
	struct graph *graph;
	float crowding; /* each user of a wire adds this much of its price */

	struct heap heap;
	unsigned int visit;
	int *came_by; /* by wire: an edge, or for a wire of the tree the complement of its node */
	float *rest;  /* by wire of the funnel: the cost from there to the pin */
	float urgency;
	float least_rest; /* by the funnel's cheapest entrance */
	int x, y;	  /* the tile of that entrance */
};

void search_init(struct search *search, struct graph *graph);
void search_free(struct search *search);

/* Adds a wire to a tree, as one more user of it, and returns its node. */
int tree_add(struct tree *tree, struct graph *graph, struct node node);

/*
 * Grows @tree to the wire @target, and returns its node, or -1 if there is no way. A nanosecond
 * costs as much as @urgency wires.
 */
int search_route(struct search *search, struct tree *tree, int target, float urgency);

#endif
