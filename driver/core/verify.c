// SPDX-License-Identifier: MIT
#include "core/verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/formats.h"
#include "core/backends.h"
#include "core/difference.h"

struct verifier {
	struct rta_backend backend;
	struct rta_backend *tested, *model;
	struct rta_request *request;
};

/* Reads back memory under the tag of the command that used it. */
static int download(struct rta_backend *backend, const struct rta_cmd_header *cause,
		    rta_address address, uint64_t size, void **bytes, struct rta_error *error)
{
	*bytes = malloc(size);
	if (!*bytes)
		return rta_fail_memory(error);
	return rta_backend_download(backend, cause->tag, address, size, *bytes, error);
}

static int compare_hits(const struct verifier *verifier, const struct rta_request *tested,
			const struct rta_request *model, struct rta_error *error)
{
	const struct rta_cmd_trace *trace = tested->command;
	uint64_t size = rta_hit_bytes(trace->hit_format, trace->count, trace->candidates);
	void *got = NULL, *wanted = NULL, *rays = NULL;
	int ret = 0;

	if (trace->hit_format == RTA_HITS_COST)
		return 0;
	if (trace->hits) {
		ret = download(verifier->tested, &trace->header, trace->hits, size, &got, error);
		if (!ret)
			ret = download(verifier->model, &trace->header, trace->hits, size, &wanted,
				       error);
	}
	if (!ret && trace->rays)
		ret = download(verifier->model, &trace->header, trace->rays,
			       rta_ray_bytes(trace->ray_format, trace->count), &rays, error);
	if (!ret)
		ret = rta_compare_hits(trace, rays ? rays : tested->payload,
				       got ? got : tested->data, wanted ? wanted : model->data,
				       "on soft", error);
	free(rays);
	free(wanted);
	free(got);
	return ret;
}

static int compare(const struct verifier *verifier, const struct rta_request *tested,
		   const struct rta_request *model, struct rta_error *error)
{
	const struct rta_cmd_header *header = tested->command;

	if (tested->completion.fault != model->completion.fault)
		return rta_fail(error, -EBADMSG, "fault is %u, but %u on soft",
				tested->completion.fault, model->completion.fault);
	if (tested->completion.fault)
		return 0;
	if (header->opcode == RTA_OP_TRACE)
		return compare_hits(verifier, tested, model, error);
	if (header->opcode == RTA_OP_DOWNLOAD)
		return rta_compare_memory(tested->command, tested->data, model->data, "on soft",
					  error);
	return 0;
}

static void submit(struct rta_backend *backend, struct rta_request *request)
{
	container_of(backend, struct verifier, backend)->request = request;
}

static int reap(struct rta_backend *backend, struct rta_error *error)
{
	const struct verifier *verifier = container_of(backend, struct verifier, backend);
	struct rta_request *request = verifier->request;
	const struct rta_cmd_header *header = request->command;
	struct rta_request model = *request;
	int ret;

	/* An upload must not fail for want of memory: what it replaces is already gone. */
	model.data = request->data_size ? malloc(request->data_size) : NULL;
	if (request->data_size && !model.data)
		return rta_fail_memory(error);
	ret = rta_backend_execute(verifier->model, &model, error);
	if (!ret)
		ret = rta_backend_execute(verifier->tested, request, error);
	if (!ret)
		ret = compare(verifier, request, &model, error);
	if (ret == -EBADMSG)
		rta_error_prefix(error, "verify: command %" PRIu64 " (%s)", header->tag,
				 rta_opcode_name(header->opcode));
	free(model.data);
	return ret;
}

static int reset(struct rta_backend *backend, struct rta_error *error)
{
	const struct verifier *verifier = container_of(backend, struct verifier, backend);
	int ret = verifier->model->ops->reset(verifier->model, error);

	return ret ? ret : verifier->tested->ops->reset(verifier->tested, error);
}

static int map_both(struct rta_backend *backend, rta_address address, uint64_t size,
		    struct rta_error *error)
{
	const struct verifier *verifier = container_of(backend, struct verifier, backend);
	int ret = rta_backend_map(verifier->model, address, size, error);

	if (ret)
		return ret;
	ret = rta_backend_map(verifier->tested, address, size, error);
	if (ret)
		rta_backend_unmap(verifier->model, address, size);
	return ret;
}

static void unmap_both(struct rta_backend *backend, rta_address address, uint64_t size)
{
	const struct verifier *verifier = container_of(backend, struct verifier, backend);

	rta_backend_unmap(verifier->tested, address, size);
	rta_backend_unmap(verifier->model, address, size);
}

static void close_both(struct rta_backend *backend)
{
	struct verifier *verifier = container_of(backend, struct verifier, backend);

	verifier->tested->ops->close(verifier->tested);
	verifier->model->ops->close(verifier->model);
	free(verifier);
}

static const struct rta_backend_ops verifier_ops = {
	.close = close_both,
	.submit = submit,
	.reap = reap,
	.reset = reset,
	.map = map_both,
	.unmap = unmap_both,
};

int rta_verify_wrap(const struct rta_backend_host *host, uint64_t memory_size,
		    struct rta_backend **backend, struct rta_error *error)
{
	struct verifier *verifier = calloc(1, sizeof(*verifier));
	struct rta_options options;
	char text[32];
	int ret;

	if (!verifier)
		return rta_fail_memory(error);
	snprintf(text, sizeof(text), "memory=%" PRIu64, memory_size);
	ret = rta_options_parse(&options, text, error);
	if (!ret)
		ret = rta_soft_ops.open(host, &options, &verifier->model, error);
	if (ret) {
		free(verifier);
		return ret;
	}
	/* The wrapper shows no memory, so that every byte reaches both as a command. */
	verifier->backend.ops = &verifier_ops;
	verifier->backend.depth = 1;
	verifier->tested = *backend;
	snprintf(verifier->backend.description, sizeof(verifier->backend.description),
		 "%.100s, verified against soft", (*backend)->description);
	*backend = &verifier->backend;
	return 0;
}
