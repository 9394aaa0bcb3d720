// SPDX-License-Identifier: MIT
/*
 * The integer node test against a slab test in long double. It must let through every child that a
 * triangle hit could lie in, and must not be much looser than that. Usage: node [NODES]
 */
#include <algorithm>
#include <cmath>
#include <cstring>

#include "Vrta_node_unit.h"
#include "tests/hw/clocked.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace
{
using real = long double;

constexpr int CONTEXTS = 64;

struct Case {
	rta_node node;
	real step[3];
	ref_line line;
	float near_depth;
};

struct Span {
	real in, out;
};

float scaled(struct random *random, int least, int most)
{
	int exponent = random_between(random, least, most);

	return ldexpf(random_signed(random), exponent);
}

void make_node(struct random *random, Case &c, int size)
{
	for (int a = 0; a < 3; a++) {
		int step = std::max(
			-126, size - 8 - (one_in(random, 3) ? (int)random_below(random, 30) : 0));
		int shift = random_below(random, 32);
		uint32_t exponent = std::clamp(step + 127 + 23 - shift, 1, 251);
		uint32_t bits = (random_bits(random) & 0x807fffe0) | exponent << 23 |
				(step + 127 + 23 - exponent);

		memcpy(&c.node.origin[a], &bits, sizeof(bits));
		c.step[a] = ldexpl(1, step);
		for (int i = 0; i < RTA_NODE_WIDTH; i++) {
			int low = one_in(random, 4) ? 0 : random_below(random, 256);
			int high = one_in(random, 4) ? 255 : random_between(random, low, 255);

			c.node.planes[a][0][i] = low;
			c.node.planes[a][1][i] = one_in(random, 8) ? low : high;
		}
	}
	c.node.first_leaf = one_in(random, 2) ? 7 : random_below(random, 8);
	c.node.last_leaf = random_below(random, 8);
}

/* The ray grazes a corner or an edge of some child, from any distance, often along an axis. */
bool make_ray(struct random *random, Case &c, int size)
{
	int child = random_below(random, RTA_NODE_WIDTH);
	float distance = scaled(random, size - 12, size + (one_in(random, 4) ? 30 : 4));
	float origin[3], direction[3];

	for (int a = 0; a < 3; a++) {
		int plane = one_in(random, 4) ? random_below(random, 256) :
						c.node.planes[a][random_below(random, 2)][child];

		direction[a] =
			one_in(random, 6) ? 0 : scaled(random, one_in(random, 3) ? -30 : 0, 0);
		origin[a] = c.node.origin[a] + plane * c.step[a] - (real)distance * direction[a];
	}
	if (!ref_set_up_line(&c.line, origin, direction))
		return false;
	c.near_depth = one_in(random, 2) ? ref_flush(distance * fabsf(direction[c.line.kz])) :
		       one_in(random, 2) ? -INFINITY :
					   0;
	return true;
}

Case make_case(struct random *random)
{
	Case c = {};
	int size;

	do {
		size = one_in(random, 2) ? random_between(random, -118, 120) : 0;
		make_node(random, c, size);
	} while (!make_ray(random, c, size));
	return c;
}

/* D of docs/arithmetic.md */
real reach(const Case &c)
{
	real most = 0x1p-100;

	for (int a = 0; a < 3; a++) {
		real low = (real)c.node.origin[a] - c.line.o[a];

		most = std::max({ most, -low, low + 255 * c.step[a] });
	}
	return most;
}

/* The depths at which the ray is in a child that is grown by @pad and by @steps of its grid. */
Span span(const Case &c, int child, real pad, int steps)
{
	Span span = { -INFINITY, INFINITY };

	for (int a = 0; a < 3; a++) {
		real base = (real)c.node.origin[a] - c.line.o[a];
		real low = base + (c.node.planes[a][0][child] - steps) * c.step[a] - pad;
		real high = base + (c.node.planes[a][1][child] + steps) * c.step[a] + pad;

		span.in = std::max(span.in, (c.line.d[a] < 0 ? -high : low) * c.line.R[a]);
		span.out = std::min(span.out, (c.line.d[a] < 0 ? -low : high) * c.line.R[a]);
	}
	return span;
}

template <typename Wide> uint32_t field(const Wide &wide, int lowest, int bits)
{
	uint32_t value = 0;

	for (int i = 0; i < bits; i++)
		value |= (wide[(lowest + i) / 32] >> (lowest + i) % 32 & 1) << i;
	return value;
}

/* Undoes stack_entry_t's entries and window_t. */
real entry_depth(const Vrta_node_unit &unit, int child)
{
	int32_t start = (int32_t)(field(unit.tested_o, 97, 26) << 6) >> 6;
	int zoom = field(unit.tested_o, 123, 4), scale = field(unit.tested_o, 127, 9);

	return ldexpl(start + ldexpl(field(unit.tested_o, 33 + 8 * child, 8), 16 - zoom),
		      scale - 175);
}

void offer(Vrta_node_unit &unit, const Case &c, int context)
{
	unit.ray_i[6] = c.line.kz << 3;
	for (int a = 0; a < 3; a++)
		unit.ray_i[6] |= (c.line.d[a] < 0) << a;
	memcpy(&unit.ray_i[0], c.line.o, sizeof(c.line.o));
	memcpy(&unit.ray_i[3], c.line.R, sizeof(c.line.R));
	memcpy(&unit.near_i, &c.near_depth, sizeof(c.near_depth));
	memcpy(&unit.node_i[0], &c.node, sizeof(c.node));
	unit.ray_context_i = unit.near_context_i = unit.node_context_i = context;
	unit.ray_space_i = unit.near_space_i = context % 2;
	unit.node_level_i = context % 2 ? RTA_MAX_TOP_DEPTH : RTA_MAX_TOP_DEPTH - 1;
}

/* Counts the children that had to be hit and those that had to be missed. */
void check(const Vrta_node_unit &unit, const Case &c, long number, long decided[2])
{
	int children = std::max(c.node.first_leaf, c.node.last_leaf) + 1;
	real slack = 8 * c.step[c.line.kz] + 0x1p-18 * reach(c);

	for (int i = 0; i < RTA_NODE_WIDTH; i++) {
		Span tight = span(c, i, 25 * 0x1p-24 * reach(c), 0);
		Span loose = span(c, i, 0x1p-15 * reach(c), 2);
		bool must_hit = i < children && std::max<real>(tight.in, c.near_depth) <= tight.out;
		bool must_miss =
			i >= children || std::max<real>(loose.in, c.near_depth) > loose.out + slack;
		bool hit = unit.tested_hits_o >> i & 1;

		if (hit ? must_miss : must_hit)
			errx(EXIT_FAILURE, "node %ld: child %d is %s", number, i,
			     hit ? "hit" : "missed");
		if (must_hit &&
		    (entry_depth(unit, i) > tight.in || entry_depth(unit, i) < loose.in - slack))
			errx(EXIT_FAILURE, "node %ld: child %d is entered at %Lg, not %Lg", number,
			     i, entry_depth(unit, i), tight.in);
		decided[0] += must_miss && i < children;
		decided[1] += must_hit;
	}
}
} // namespace

int main(int argc, char **argv)
{
	long nodes = argc > 1 ? strtol(argv[1], nullptr, 0) : 100000;
	long offered = 0, checked = 0, decided[2] = {};
	struct random random = { 1 };
	Clocked<Vrta_node_unit> unit;
	Case cases[CONTEXTS];

	unit.reset();
	for (long clock = 0; checked < nodes; clock++) {
		bool go = offered - checked < CONTEXTS && one_in(&random, 1 + clock / 1000 % 4);

		unit.ray_valid_i = unit.near_valid_i = unit.node_valid_i = go;
		if (go) {
			cases[offered % CONTEXTS] = make_case(&random);
			offer(unit, cases[offered % CONTEXTS], offered % CONTEXTS);
			offered++;
		}
		unit.tick();
		if (unit.tested_valid_o) {
			check(unit, cases[unit.tested_context_o], checked, decided);
			checked++;
		}
		if (clock > 1000 + 10 * nodes)
			errx(EXIT_FAILURE, "only %ld nodes came back", checked);
	}
	printf("%ld children had to be hit, and %ld missed\n", decided[1], decided[0]);
	return std::min(decided[0], decided[1]) < nodes / 2;
}
