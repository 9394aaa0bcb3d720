/* SPDX-License-Identifier: MIT */
/* The packed design and its timing graph, as timing.py hands them over. Times are in ns. */
#ifndef PNR_NETLIST_H
#define PNR_NETLIST_H

#include "util.h"

/* A pin is an input of a cell. Pins are numbered net by net. */
struct netlist {
	int cells, nets, pins, arcs;

	const int *driver;    /* by net: a cell */
	const int *first_pin; /* by net, and one more */
	const float *launch;  /* by net: when it changes, if a register drives it */

	const int *cell; /* by pin */
	const int *net;
	const float *deadline; /* infinite, unless it is a register's input */
	const bool *dedicated; /* it has a wire of its own from a neighbor in its macro */

	/* An arc leads through a cell, from a pin to a net. They are in topological order. */
	const int *arc_pin;
	const int *arc_net;
	const float *arc_delay;
};

/* Finds each pin's slack from the delay of each pin's route, and returns the least. */
float find_slack(const struct netlist *netlist, const float *delay, float *slack);

/* The delay of a route over so many tiles, before it is known. */
static inline float likely_delay(int tiles)
{
	return tiles ? 0.36f + 0.075f * tiles : 0.25f;
}

#endif
