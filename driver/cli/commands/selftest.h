/* SPDX-License-Identifier: MIT */
/* The tests of rtaccel selftest. Each relies only on what those before it have tested. */
#ifndef CLI_COMMANDS_SELFTEST_H
#define CLI_COMMANDS_SELFTEST_H

#include "cli/context.h"

struct selftest {
	struct context *context;
	uint32_t memory_kib;
	char summary[160]; /* of the test that has just passed */
};

/* A wrong answer is -EILSEQ. */
int test_link(struct selftest *test, struct rta_error *error);
int test_memory(struct selftest *test, struct rta_error *error);
int test_core(struct selftest *test, struct rta_error *error);

#endif
