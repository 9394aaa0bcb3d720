/* SPDX-License-Identifier: MIT */
/* Reading a caller's struct rta_ray_batch. */
#ifndef RTA_PIPELINE_BATCH_H
#define RTA_PIPELINE_BATCH_H

#include <rtaccel/query.h>

/* Refuses reserved bytes that are not zero, as @field. */
int rta_check_reserved(const char *field, const void *bytes, size_t size, struct rta_error *error);

int rta_batch_check(const struct rta_ray_batch *batch, struct rta_error *error);
struct rta_long_ray rta_batch_ray(const struct rta_ray_batch *batch, uint32_t index);

#endif
