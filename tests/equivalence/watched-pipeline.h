/* SPDX-License-Identifier: MIT */
/* For tests of shaders and queries, which see each pass that the pipeline asks of the device. */
#ifndef TESTS_EQUIVALENCE_WATCHED_PIPELINE_H
#define TESTS_EQUIVALENCE_WATCHED_PIPELINE_H

#include "core/services.h"
#include "fixture.h"

#define TABLE(records) \
	((struct rta_shader_table){ records, ARRAY_SIZE(records), sizeof(*(records)) })

static inline struct rta_long_ray long_ray(uint32_t flags)
{
	return (struct rta_long_ray){ R, { .flags = flags, .mask = 0xff } };
}

static inline struct rta_ray_batch batch_of(const struct rta_long_ray *rays, uint32_t count)
{
	return (struct rta_ray_batch){
		.scene = built.address, .rays = rays, .count = count, .ray_format = RTA_RAYS_LONG
	};
}

static inline void expect_message(const struct rta_error *error, int code, const char *part)
{
	assert_int_equal(error->code, code);
	if (!strstr(error->message, part))
		fail_msg("\"%s\" does not say \"%s\"", error->message, part);
}

/* The program has its own copy of the pipeline, whose passes it sees here. */
static struct {
	unsigned int count;
	uint64_t rays, largest;
	struct rta_trace_desc last;
	int failure; /* that the next is to return */
} passes;

/* Puts opaque hits after each list's first miss, where nothing may look. */
static inline void spoil_padding(const struct rta_trace_desc *desc, struct rta_hit *lists)
{
	for (size_t ray = 0; ray < desc->count; ray++, lists += desc->candidates) {
		bool ended = false;

		for (uint32_t i = 0; i < desc->candidates; i++) {
			if (ended)
				lists[i].status = RTA_HIT_TRIANGLE;
			ended |= lists[i].status == RTA_MISS;
		}
	}
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow" /* the fixture has a device too */
// NOLINTNEXTLINE(misc-definitions-in-headers)
int rta_trace_unpadded(struct rta_device *device, const struct rta_trace_desc *desc,
		       const void *rays, void *hits, struct rta_error *error)
{
	int ret = passes.failure;

	passes.failure = 0;
	passes.count++;
	passes.rays += desc->count;
	passes.largest = MAX(passes.largest, rta_hits_size(desc));
	passes.last = *desc;
	if (!ret)
		ret = rta_trace(device, desc, rays, hits, error);
	if (!ret)
		spoil_padding(desc, hits);
	return ret;
}
#pragma GCC diagnostic pop

static inline void forget_passes(void)
{
	memset(&passes, 0, sizeof(passes));
}

#endif
