/* SPDX-License-Identifier: MIT */
/* The output of rtaccel trace: a row for each hit, as CSV or in NumPy's format. */
#ifndef CLI_HIT_TABLE_H
#define CLI_HIT_TABLE_H

#include "cli/output.h"

struct hit_table {
	struct output output;
	bool is_npy;
	uint64_t rows, declared_rows;
};

/* A path that ends in .npy chooses that format. @rows is how many will come, or 0 if unknown. */
int hit_table_open(struct hit_table *table, const char *path, uint64_t rows,
		   struct rta_error *error);

/* Write errors show in output_status(). */
void hit_table_add(struct hit_table *table, uint64_t ray, const struct rta_hit *hit);

/* As output_close(). */
int hit_table_close(struct hit_table *table, int ret, struct rta_error *error);

#endif
