// SPDX-License-Identifier: MIT
#include "core/target.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "core/transfer.h"

static struct rta_target *to_target(const struct rta_accel_env *env)
{
	return container_of(env, struct rta_target, env);
}

static struct rta_registry *registry_of(const struct rta_target *target)
{
	return &target->run->core->registry;
}

int rta_target_check_apart(const struct rta_target *target, const char *field,
			   const struct rta_span *span, struct rta_error *error)
{
	if (ranges_overlap(span->address, span->size, target->dest.address, target->dest.size))
		return rta_fail(error, -EINVAL,
				"%s at 0x%" PRIx64 " overlaps the %" PRIu64 " bytes of dest", field,
				span->address, target->dest.size);
	return 0;
}

static int fetch(const struct rta_accel_env *env, rta_address address, uint64_t size,
		 const void **bytes, struct rta_error *error)
{
	const struct rta_target *target = to_target(env);
	struct rta_span span;
	int ret;

	ret = rta_run_find(target->run, NULL, address, size, &span, error);
	if (!ret)
		ret = rta_target_check_apart(target, "the data", &span, error);
	if (ret)
		return ret;
	*bytes = rta_span_bytes(&span);
	return rta_span_load(target->run, &span, error);
}

/* The BLAS is not held. If another thread replaces it meanwhile, the new TLAS is simply stale. */
static int read_blas_header(const struct rta_accel_env *env, rta_address address, void *header,
			    struct rta_error *error)
{
	const struct rta_target *target = to_target(env);
	struct rta_structure_record blas;
	int ret;

	ret = rta_registry_copy(registry_of(target), NULL, address, RTA_BOTTOM_LEVEL, &blas, error);
	if (ret)
		return ret;
	memcpy(header, blas.header, sizeof(blas.header));
	return rta_target_check_apart(target, "the bottom level", &blas.span, error);
}

static int begin_write(const struct rta_accel_env *env, uint64_t size, struct rta_error *error)
{
	return rta_target_begin_write(to_target(env), size, error);
}

void rta_target_init(struct rta_target *target, struct rta_run *run)
{
	*target = (struct rta_target){
		.env = { .pool = run->core->pool,
			 .fetch = fetch,
			 .read_blas_header = read_blas_header,
			 .cancelled = &run->core->scheduler.cancelled,
			 .begin_write = begin_write },
		.run = run,
		.blases_seen_at = run->core->registry.clock,
	};
}

int rta_target_open(struct rta_target *target, struct rta_run *run, rta_address dest, uint64_t room,
		    struct rta_error *error)
{
	int ret;

	rta_target_init(target, run);
	ret = rta_run_drain(run, error);
	if (!ret)
		ret = rta_run_find(run, "dest", dest, room, &target->dest, error);
	if (ret)
		return ret;
	target->structure = calloc(1, sizeof(*target->structure));
	return target->structure ? 0 : rta_fail_memory(error);
}

int rta_target_begin_write(struct rta_target *target, uint64_t size, struct rta_error *error)
{
	int ret;

	target->dest.size = size;
	ret = rta_span_save(target->run, &target->dest, &target->saved, error);
	if (ret)
		return ret;
	target->overwriting = true;
	rta_registry_begin_overwrite(registry_of(target), &target->dest);
	return 0;
}

int rta_target_commit(struct rta_target *target, bool is_structure, struct rta_error *error)
{
	int ret = rta_span_flush(target->run, &target->dest, error);

	if (ret) {
		rta_span_restore(&target->dest, target->saved);
		return ret;
	}
	target->overwriting = false;
	target->structure->blases_seen_at = target->blases_seen_at;
	rta_registry_end_overwrite(registry_of(target), &target->dest,
				   is_structure ? target->structure : NULL);
	if (is_structure)
		target->structure = NULL;
	return 0;
}

void rta_target_close(struct rta_target *target)
{
	if (target->overwriting)
		rta_registry_abort_overwrite(registry_of(target), &target->dest);
	free(target->saved);
	free(target->structure);
}
