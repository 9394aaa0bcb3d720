/* SPDX-License-Identifier: MIT */
/* Driving the builder without a device, for its tests and fuzz targets. */
#ifndef TESTS_UNIT_ACCEL_HOST_H
#define TESTS_UNIT_ACCEL_HOST_H

#include "accel/accel.h"
#include "base/fpenv.h"
#include "base/util.h"

#define HOST_REGIONS 256

/* What fresh memory holds. */
#define HOST_JUNK 0xa5

/* Each region is an allocation of just its size, so that a sanitizer sees any overrun. */
struct host {
	struct rta_accel_env env;
	struct rta_error error;
	rta_fpenv saved;
	unsigned int count;
	struct {
		uint8_t *bytes;
		uint64_t size;
		bool is_bottom;
	} regions[HOST_REGIONS];
};

void host_open(struct host *host, unsigned int threads);
void host_close(struct host *host);

/* Frees all regions but the first @kept. */
void host_forget(struct host *host, unsigned int kept);

/* A new region with a copy of @data, or with junk if that is NULL. */
rta_address host_add(struct host *host, const void *data, uint64_t size);
void *host_at(const struct host *host, rta_address address);
uint64_t host_size(const struct host *host, rta_address address);
struct rta_accel_info host_describe(const struct host *host, rta_address address);

/*
 * These make a region for the result. They abort unless a success passes the
 * audit, and a failure leaves a message and the destination as it was.
 */
int host_build(struct host *host, const struct rta_build_inputs *inputs, rta_address *result);
int host_update(struct host *host, const struct rta_build_inputs *inputs, rta_address source,
		rta_address *result);
int host_deserialize(struct host *host, rta_address data, rta_address *result);
rta_address host_serialize(struct host *host, rta_address source);

/* Builds a bottom level from what another decodes to. */
int host_rebuild(struct host *host, rta_address source, rta_address *result);

/* Gives serialized data the right checksum, if its header lets that be found. */
void host_reseal(struct host *host, rta_address data);

struct audit {
	unsigned int depth;
	uint64_t nodes, leaves;
	uint64_t primitives, enabled; /* in leaves; a top level's are instances */
	double area;		      /* of all the nodes' children */
};

/* Walks a tree as abi.h describes it, and aborts if it breaks any promise made there. */
struct audit audit_image(const void *image);

/* For code that also runs outside cmocka. */
#define require(condition) ((condition) ? (void)0 : host_abort(__FILE__, __LINE__, #condition))
void host_abort(const char *file, int line, const char *condition) __attribute__((noreturn));

#endif
