/* SPDX-License-Identifier: MIT */
/* One row of the benchmark: the same rays, traced by us and by Embree's fastest call. */
#ifndef TESTS_BENCH_CONTEST_H
#define TESTS_BENCH_CONTEST_H

#include "embree.h"
#include "ours.h"
#include "workloads.h"

/* One model, built by both sides. */
struct rivals {
	struct rta_scene ours;
	struct embree_scene embree;
	struct runner embree_build;
};

/* With RTA_BUILD_PREFER_FAST_TRACE, Embree builds at high quality. @isa may be NULL. */
void rivals_create(struct rivals *rivals, const struct rta_model *model, uint32_t build_flags,
		   const char *isa);
void rivals_destroy(struct rivals *rivals);

void run_contest(struct race_options *options, const char *name, const struct rivals *rivals,
		 const struct workload *workload);

#endif
