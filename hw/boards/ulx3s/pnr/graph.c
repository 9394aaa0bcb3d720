// SPDX-License-Identifier: MIT
#include "graph.h"

#include <math.h>

#include "heap.h"

static float pip_delay(const struct fabric *f, int pip)
{
	return 1e-3f * (f->delay[pip] + f->delay_per_load[pip]);
}

static void list_downhill(struct graph *g)
{
	const struct fabric *f = g->fabric;
	int first = 0;

	for (int pip = 0; pip < f->pips; pip++)
		g->wires[f->source[pip]].edges++;
	for (int i = 0; i < f->wires; i++) {
		g->wires[i].first_edge = first;
		first += g->wires[i].edges;
		g->wires[i].edges = 0;
	}
	for (int local = 0; local < 2; local++) {
		for (int pip = 0; pip < f->pips; pip++) {
			struct wire *wire = &g->wires[f->source[pip]];
			int edge;

			if ((f->kind[f->sink[pip]] == LOCAL) != local)
				continue;
			edge = wire->first_edge + wire->edges++;
			wire->general_edges += !local;
			g->edges[edge] = (struct edge){ f->sink[pip], pip_delay(f, pip) };
			g->edge_pip[edge] = pip;
		}
	}
}

static void list_uphill(struct graph *g)
{
	const struct fabric *f = g->fabric;

	for (int pip = 0; pip < f->pips; pip++)
		g->first_uphill[f->sink[pip]] += f->kind[f->sink[pip]] == LOCAL;
	for (int i = 0; i < f->wires; i++)
		g->first_uphill[i + 1] += g->first_uphill[i];
	ALLOCATE(g->uphill, g->first_uphill[f->wires]);
	for (int pip = 0; pip < f->pips; pip++) {
		if (f->kind[f->sink[pip]] == LOCAL)
			g->uphill[--g->first_uphill[f->sink[pip]]] =
				(struct edge){ f->source[pip], pip_delay(f, pip) };
	}
}

static void mark_escape(struct graph *g, int wire)
{
	if (g->wires[wire].escapes)
		return;
	g->wires[wire].escapes = true;
	for (int i = g->first_uphill[wire]; i < g->first_uphill[wire + 1]; i++)
		mark_escape(g, g->uphill[i].wire);
}

/* Dijkstra's search from the wires of one kind in the middle of the chip, by cost or by delay. */
static void look_ahead(struct graph *g, int kind, bool by_delay, struct heap *heap)
{
	const struct fabric *f = g->fabric;
	int middle_x = f->width / 2, middle_y = f->height / 2;
	bool *done;

	ALLOCATE(done, f->wires);
	for (int i = 0; i < f->wires; i++) {
		if (f->kind[i] == kind && f->tile[i] == middle_y * f->width + middle_x)
			heap_push(heap, 0, i);
	}
	while (heap->count) {
		struct heap_entry top = heap_pop(heap);
		const struct wire *wire = &g->wires[top.item];

		if (done[top.item])
			continue;
		done[top.item] = true;
		for (int i = 0; i < wire->edges; i++) {
			struct edge edge = g->edges[wire->first_edge + i];
			const struct wire *next = &g->wires[edge.wire];
			int dx = next->x - middle_x, dy = next->y - middle_y;
			int reach = MAX(abs(dx), abs(dy));

			if (next->kind != LOCAL && reach <= HORIZON + 6 && !done[edge.wire]) {
				heap_push(heap, top.cost + (by_delay ? edge.delay : next->price),
					  edge.wire);
			} else if (next->kind == LOCAL && reach <= HORIZON) {
				struct lookahead *o =
					&g->lookaheads[kind][dy + HORIZON][dx + HORIZON];
				float *least = by_delay ? &o->delay : &o->cost;

				*least = fminf(*least, top.cost);
			}
		}
	}
	free(done);
}

static void find_lookaheads(struct graph *g)
{
	struct heap heap = { 0 };

	ALLOCATE(g->lookaheads, g->fabric->kinds);
	for (int kind = LOCAL + 1; kind < g->fabric->kinds; kind++) {
		/* A guess on the high side stays for a tile that has no inputs. */
		for (int dy = -HORIZON; dy <= HORIZON; dy++) {
			for (int dx = -HORIZON; dx <= HORIZON; dx++) {
				int tiles = abs(dx) + abs(dy);

				g->lookaheads[kind][dy + HORIZON][dx + HORIZON] =
					(struct lookahead){ 4 + 0.5f * tiles, 1 + 0.1f * tiles };
			}
		}
		look_ahead(g, kind, false, &heap);
		look_ahead(g, kind, true, &heap);
	}
	free(heap.entries);
}

void graph_init(struct graph *g, const struct fabric *f)
{
	g->fabric = f;
	ALLOCATE(g->wires, f->wires);
	ALLOCATE(g->first_uphill, f->wires + 1);
	ALLOCATE(g->edges, f->pips);
	ALLOCATE(g->edge_pip, f->pips);
	for (int i = 0; i < f->wires; i++) {
		g->wires[i].x = f->tile[i] % f->width;
		g->wires[i].y = f->tile[i] / f->width;
		g->wires[i].kind = f->kind[i];
		g->wires[i].price = f->kind_cost[f->kind[i]];
	}
	list_downhill(g);
	list_uphill(g);
	for (int i = 0; i < f->wires; i++) {
		if (g->wires[i].kind != LOCAL || g->wires[i].general_edges)
			mark_escape(g, i);
	}
	find_lookaheads(g);
}

void graph_free(struct graph *g)
{
	free(g->wires);
	free(g->first_uphill);
	free(g->uphill);
	free(g->edges);
	free(g->edge_pip);
	free(g->lookaheads);
}
