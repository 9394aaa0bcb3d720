/* SPDX-License-Identifier: MIT */
/* A Verilated module with clk_i and rst_i, which starts from a random state. */
#ifndef TESTS_HW_CLOCKED_H
#define TESTS_HW_CLOCKED_H

#include <verilated.h>

struct RandomContext : VerilatedContext {
	RandomContext()
	{
		randReset(2);
		randSeed(1);
	}
};

template <typename Model> struct Clocked : private RandomContext, Model {
	Clocked() : Model(static_cast<RandomContext *>(this))
	{
	}

	/* Makes outputs follow inputs. */
	void settle()
	{
		this->clk_i = 0;
		this->eval();
	}

	void tick()
	{
		settle();
		this->clk_i = 1;
		this->eval();
	}

	void reset()
	{
		this->rst_i = 1;
		tick();
		this->rst_i = 0;
	}
};

#endif
