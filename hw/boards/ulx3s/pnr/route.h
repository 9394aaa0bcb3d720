/* SPDX-License-Identifier: MIT */
#ifndef PNR_ROUTE_H
#define PNR_ROUTE_H

#include "graph.h"
#include "netlist.h"

/* As route.py hands it over. */
struct job {
	float margin;	   /* the deadlines lie this far inside those that must be met */
	const int *source; /* by net: a wire */
	const int *target; /* by pin */
	int *owner;	   /* by pip: the net that uses it, if any */
};

/* Sets job->owner. Returns whether every net has wires of its own, be it late or not. */
bool route(const struct netlist *netlist, const struct fabric *fabric, const struct job *job);

#endif
