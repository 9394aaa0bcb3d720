// SPDX-License-Identifier: MIT
/*
 * The floating-point operators against the host's FPU: every pair of a list of corner cases, then
 * random operands that favour ties, cancellation and the ends of the range. Usage: fp [OPERANDS]
 */
#include <algorithm>
#include <cmath>
#include <vector>

#include "Vfp.h"
#include "tests/hw/bits.h"
#include "tests/hw/clocked.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/support.h"

namespace
{
constexpr uint32_t SIGN = 0x80000000, FRACTION = 0x7fffff, QUIET_NAN = 0x7fc00000;
constexpr int ADD_CLOCKS = 5, MUL_CLOCKS = 3, DIV_CLOCKS = 8, EDGE_CLOCKS = 8, HISTORY = 16;

struct Edge {
	float xj, yj, xk, yk;
};

struct Operands {
	bool valid;
	uint32_t a, b;
	Edge edge;
};

class Bench
{
	Clocked<Vfp> unit;

public:
	Bench()
	{
		unit.reset();
	}

	void step(const Operands &operands)
	{
		history[clock++ % HISTORY] = operands;
		unit.valid_i = operands.valid;
		unit.a_i = operands.a;
		unit.b_i = operands.b;
		unit.xj_i = to_bits(operands.edge.xj);
		unit.yj_i = to_bits(operands.edge.yj);
		unit.xk_i = to_bits(operands.edge.xk);
		unit.yk_i = to_bits(operands.edge.yk);
		unit.tick();
		check_order(operands.edge.xj, operands.edge.xk);
		check("+", ref_add, ago(ADD_CLOCKS), unit.valid_o & 1, unit.sum_o);
		check("*", ref_mul, ago(MUL_CLOCKS), unit.valid_o & 2, unit.product_o);
		check("/", ref_div, ago(DIV_CLOCKS), unit.valid_o & 4, unit.quotient_o);
		if (ago(EDGE_CLOCKS).valid)
			check_edge(ago(EDGE_CLOCKS).edge);
	}

	/* Edges whose two roundings gave another result than one would. */
	long double_roundings = 0;

private:
	Operands history[HISTORY] = {};
	uint64_t clock = HISTORY;

	const Operands &ago(int clocks) const
	{
		return history[(clock - clocks) % HISTORY];
	}

	static void check(const char *name, float (*operation)(float, float), const Operands &in,
			  bool valid, uint32_t result)
	{
		float exact = operation(ref_flush(to_float(in.a)), ref_flush(to_float(in.b)));
		uint32_t wanted = std::isnan(exact) ? QUIET_NAN : to_bits(exact);

		if (valid != in.valid)
			errx(EXIT_FAILURE, "%s has the wrong latency", name);
		if (valid && result != wanted)
			errx(EXIT_FAILURE, "%08x %s %08x gives %08x, not %08x", in.a, name, in.b,
			     result, wanted);
	}

	void check_order(float a, float b) const
	{
		if (unit.less_o != (a < b) || to_float(unit.minimum_o) != std::min(a, b) ||
		    to_float(unit.maximum_o) != std::max(a, b))
			errx(EXIT_FAILURE, "%a and %a are misordered", a, b);
	}

	void check_edge(const Edge &e)
	{
		double left = (double)e.xj * e.yk, right = (double)e.yj * e.xk, E = left - right;
		double decider = E != 0 ? E : (double)e.yj - e.yk;
		int scale = 0, rounded = 0;

		if (decider == 0)
			decider = (double)e.xk - e.xj;
		if (E != 0) {
			float weight = (float)scalbn(fabs(E), -ilogb(E));

			scale = ilogb(E) + 320;
			rounded = (int)(to_bits(weight) - to_bits(1));
			double_roundings +=
				weight !=
				(float)scalbnl(fabsl((long double)left - right), -ilogb(E));
		}
		if (unit.side_o != (decider > 0) + 2 * (decider < 0) || unit.scale_o != scale ||
		    (int)unit.rounded_o != rounded)
			errx(EXIT_FAILURE, "the edge (%a, %a), (%a, %a) gives %d, %d, %x; E is %a",
			     e.xj, e.yj, e.xk, e.yk, unit.side_o, unit.scale_o, unit.rounded_o, E);
	}
};

/* The edge function only meets flushed, finite numbers. */
float coordinate(uint32_t bits)
{
	return std::isfinite(to_float(bits)) ? ref_flush(to_float(bits)) : 0;
}

void run_corner_cases(Bench &bench)
{
	const uint32_t exponents[] = { 0,   1,	 2,   24,  25,	63,  64,  101, 102, 103,
				       104, 126, 127, 128, 190, 191, 253, 254, 255 };
	const uint32_t fractions[] = { 0, 1, 2, 0x3fffff, 0x400000, 0x400001, 0x7ffffe, 0x7fffff };
	/* (1 + 2^-12)^2 is a tie for 24 bits, and (2 - 2^-22) * (1 + 2^-23) is almost 2. */
	const float products[][2] = { { 0x1.001p0f, 0x1.001p0f },
				      { 0x1.001p0f, 0x1.003p0f },
				      { 0x1.fffffcp0f, 0x1.000002p0f },
				      { 1, 1 } };
	std::vector<uint32_t> values;

	for (uint32_t sign : { 0u, SIGN })
		for (uint32_t exponent : exponents)
			for (uint32_t fraction : fractions)
				values.push_back(sign | exponent << 23 | fraction);
	for (uint32_t a : values)
		for (uint32_t b : values)
			bench.step(
				{ true, a, b, { coordinate(a), coordinate(b), coordinate(b), 1 } });

	for (const auto &product : products)
		for (int power = -90; power <= 2; power++)
			for (float nudge : { 1.0f, 0x1.000002p0f, 1.5f, 0x1.fffffep0f })
				for (float sign : { -1.0f, 1.0f })
					bench.step({ true,
						     0,
						     0,
						     { product[0], ldexpf(nudge, power), sign,
						       product[1] } });
}

/* Often with a long run of zeros or ones, which is what makes ties and carries. */
uint32_t random_fraction(struct random *random)
{
	uint32_t bits = random_bits(random), low = (1u << random_below(random, 24)) - 1;
	const uint32_t choices[] = { bits, bits, bits & ~low, bits | low, bits & low, bits | ~low };

	return RANDOM_ITEM(random, choices) & FRACTION;
}

uint32_t random_float(struct random *random, int exponent)
{
	uint32_t fraction = random_fraction(random);

	return (random_bits(random) & SIGN) | std::clamp(exponent, 0, 255) << 23 | fraction;
}

int exponent_of(uint32_t bits)
{
	return (int)(bits >> 23 & 0xff);
}

/* A number whose sum, product or quotient with @a is hard to get right. */
uint32_t partner(struct random *random, uint32_t a)
{
	int e = exponent_of(a), slip = random_between(random, -2, 2);
	const int exponents[] = {
		(int)random_below(random, 256),
		e + random_between(random, -28, 28),
		e,
		128 - e,
		381 - e,
		e + 126,
		e - 127,
	};

	if (one_in(random, 8))
		return (a ^ (random_bits(random) & SIGN)) + slip;
	return random_float(random, RANDOM_ITEM(random, exponents) + slip);
}

Edge random_edge(struct random *random)
{
	uint32_t xj = random_float(random, random_between(random, 0, 254));
	uint32_t yk = random_float(random, random_between(random, 0, 254));
	uint32_t yj = one_in(random, 8) ? yk : partner(random, xj);
	int apart = one_in(random, 2) ? 2 : 70;
	int level = exponent_of(xj) + exponent_of(yk) - exponent_of(yj);
	uint32_t xk = random_float(random, level + random_between(random, -apart, apart));
	Edge edge = { coordinate(xj), coordinate(yj), coordinate(xk), coordinate(yk) };

	/* Nearly on one line with the origin. */
	if (one_in(random, 3) && edge.yj != 0)
		edge.xk = coordinate(to_bits((float)((double)edge.xj * edge.yk / edge.yj)) +
				     random_between(random, -1, 1));
	return edge;
}
} // namespace

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], nullptr, 0) : 2000000;
	struct random random = { 1 };
	Bench bench;

	run_corner_cases(bench);
	for (long done = 0; done < count;) {
		uint32_t a = random_float(&random, random_between(&random, 0, 255));
		Operands operands = { !one_in(&random, 16), a, partner(&random, a),
				      random_edge(&random) };

		bench.step(operands);
		done += operands.valid;
	}
	for (int i = 0; i < HISTORY; i++)
		bench.step({});
	printf("%ld random operands each; %ld edges needed both roundings\n", count,
	       bench.double_roundings);
	return !bench.double_roundings;
}
