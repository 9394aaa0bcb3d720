/* SPDX-License-Identifier: MIT */
/* Driving the builder without a device, for its tests and fuzz targets. */
#ifndef TESTS_UNIT_ACCEL_HOST_H
#define TESTS_UNIT_ACCEL_HOST_H

#include <pthread.h>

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
	bool refuses_writes; /* begin_write() fails with -EBUSY */
	struct {
		rta_address dest; /* 0 unless host_build() or its like is at work */
		pthread_t caller;
		unsigned int calls;
		uint64_t size;
	} write;
	unsigned int count;
	struct {
		uint8_t *bytes;
		uint64_t size;
		bool is_blas;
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
 * These make a region for the result. A success must pass the audit, and have called
 * begin_write() once, before it wrote. A failure must leave a message, and the destination as
 * it was. Otherwise they abort.
 */
int host_build(struct host *host, const struct rta_build_inputs *inputs, rta_address *result);
int host_update(struct host *host, const struct rta_build_inputs *inputs, rta_address source,
		rta_address *result);
int host_deserialize(struct host *host, rta_address data, rta_address *result);
rta_address host_serialize(struct host *host, rta_address source);

/* Builds a BLAS from what another decodes to. */
int host_rebuild(struct host *host, rta_address source, rta_address *result);

/* Gives serialized data the right checksum, if its header lets that be found. */
void host_reseal(struct host *host, rta_address data);

struct audit {
	unsigned int depth;
	uint64_t nodes, leaves;
	uint64_t pieces;	      /* the leaves that come of spatial splits */
	uint64_t primitives, enabled; /* in leaves; a TLAS's are instances */
	double area;		      /* of all the nodes' children */
};

/* Traverses a BVH as abi.h describes it, and aborts if it breaks any promise made there. */
struct audit audit_image(const void *image);

/* For code that also runs outside cmocka. */
#define require(condition) ((condition) ? (void)0 : host_abort(__FILE__, __LINE__, #condition))
void host_abort(const char *file, int line, const char *condition) __attribute__((noreturn));

#endif
