// SPDX-License-Identifier: MIT
/* The software device's operations: its memory, its options and its choice of kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "soft/soft.h"

#define DEFAULT_MEMORY (sizeof(void *) > 4 ? 64ULL << 30 : 1ULL << 30)
#define MIN_MEMORY (64ULL << 10)

static void soft_list(rta_device_visitor *visit, void *context)
{
	const struct rta_soft_kernel *kernel;
	char description[64];

	rta_soft_find_kernel(NULL, &kernel, NULL);
	snprintf(description, sizeof(description), "software, %s", kernel->name);
	visit("soft", description, context);
}

/* Pages are committed as they are touched. Without the option, take what the system grants. */
static int map_memory(struct rta_soft *soft, struct rta_options *options, struct rta_error *error)
{
	uint64_t asked = 0, size;
	void *memory;
	int ret;

	ret = rta_option_number(options, "memory", NULL, MIN_MEMORY, DEFAULT_MEMORY, &asked, error);
	if (ret)
		return ret;
	for (size = asked ? ROUND_DOWN(asked, RTA_BLOCK_SIZE) : DEFAULT_MEMORY;; size /= 2) {
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		if (memory != MAP_FAILED)
			break;
		if (asked || size == MIN_MEMORY)
			return rta_fail(error, -ENOMEM, "cannot map %zu bytes of device memory",
					(size_t)size);
	}
	/* Walks jump all over a tree. This is only advice, so a refusal does no harm. */
	madvise(memory, size, MADV_HUGEPAGE);
	soft->backend.memory = memory;
	soft->memory_size = size;
	return 0;
}

static int soft_open(const struct rta_backend_host *host, struct rta_options *options,
		     struct rta_backend **backend, struct rta_error *error)
{
	const char *isa = rta_option_text(options, "isa", "RTACCEL_ISA");
	unsigned int threads = rta_pool_threads(host->pool);
	const struct rta_soft_kernel *kernel;
	struct rta_soft *soft;
	int ret;

	ret = rta_soft_find_kernel(isa, &kernel, error);
	if (ret)
		return ret;
	soft = calloc(1, sizeof(*soft));
	if (!soft)
		return rta_fail_memory(error);
	soft->backend.ops = &rta_soft_ops;
	soft->backend.depth = 1;
	soft->host = *host;
	soft->kernel = kernel;
	ret = map_memory(soft, options, error);
	if (ret) {
		free(soft);
		return ret;
	}
	snprintf(soft->backend.description, sizeof(soft->backend.description),
		 "software, %s, %u thread%s", kernel->name, threads, threads == 1 ? "" : "s");
	*backend = &soft->backend;
	return 0;
}

static void soft_close(struct rta_backend *backend)
{
	struct rta_soft *soft = container_of(backend, struct rta_soft, backend);

	munmap(backend->memory, soft->memory_size);
	free(soft);
}

static void soft_submit(struct rta_backend *backend, struct rta_request *request)
{
	container_of(backend, struct rta_soft, backend)->request = request;
}

static int soft_reset(struct rta_backend *backend, struct rta_error *error)
{
	(void)error;
	container_of(backend, struct rta_soft, backend)->faulted = false;
	return 0;
}

const struct rta_backend_ops rta_soft_ops = {
	.list = soft_list,
	.open = soft_open,
	.close = soft_close,
	.submit = soft_submit,
	.reap = rta_soft_reap,
	.reset = soft_reset,
};
