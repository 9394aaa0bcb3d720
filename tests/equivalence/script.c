// SPDX-License-Identifier: MIT
/* Shaders that make arbitrary but repeatable choices. */
#include "script.h"

#include <string.h>

#include "../support/random.h"
#include "../support/support.h"

void note(uint64_t *digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*digest = (*digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3 + 1;
}

unsigned int script_intersect(uint64_t *digest, const struct rta_hit *aabb,
			      const struct rta_ray *object_ray,
			      struct script_report reports[SCRIPT_MOST_REPORTS])
{
	/* Added to the bits of a float: at the box, at other distances, and before the box. */
	static const uint32_t steps[] = { 0, 0, 1, 1 << 18, 1 << 21, 1 << 23, -1, 1u << 31 };
	struct random random;
	unsigned int count;

	note(digest, aabb, sizeof(*aabb));
	note(digest, object_ray, sizeof(*object_ray));
	random.state = *digest;
	count = random_below(&random, SCRIPT_MOST_REPORTS + 1);
	for (unsigned int i = 0; i < count; i++) {
		uint32_t bits;

		memcpy(&bits, one_in(&random, 8) ? &object_ray->tmax : &aabb->t, sizeof(bits));
		bits += RANDOM_ITEM(&random, steps);
		memcpy(&reports[i].t, &bits, sizeof(bits));
		reports[i].kind = random_below(&random, RTA_KIND_MAX_PROCEDURAL + 1);
		reports[i].attribute = random_bits(&random);
	}
	return count;
}

enum rta_verdict script_any_hit(uint64_t *digest, const struct rta_hit *hit, float tmax,
				uint64_t attribute)
{
	struct random random;

	note(digest, hit, sizeof(*hit));
	note(digest, &tmax, sizeof(tmax));
	note(digest, &attribute, sizeof(attribute));
	random.state = *digest;
	if (!one_in(&random, 6))
		return RTA_IGNORE_HIT;
	return one_in(&random, 3) ? RTA_ACCEPT_HIT_AND_END_SEARCH : RTA_ACCEPT_HIT;
}

static void note_call(struct rta_shader *shader)
{
	const struct rta_hit *hit = rta_shader_hit(shader);
	uint64_t *order = rta_shader_context(shader);
	uint32_t index = rta_shader_ray_index(shader);

	note(order, &index, sizeof(index));
	note(order, hit, sizeof(*hit));
	note(order, rta_shader_attributes(shader), RTA_MAX_ATTRIBUTE_BYTES);
	if (hit->status != RTA_MISS && hit->status != RTA_INVALID_RAY)
		note(order, rta_shader_object_space(shader), sizeof(struct rta_object_space));
}

static void intersect(struct rta_shader *shader)
{
	struct script_report reports[SCRIPT_MOST_REPORTS];
	uint64_t *digest = rta_shader_payload(shader);
	unsigned int count = script_intersect(digest, rta_shader_hit(shader),
					      &rta_shader_object_space(shader)->ray, reports);

	note_call(shader);
	for (unsigned int i = 0; i < count; i++) {
		bool committed = rta_report_hit(shader, reports[i].t, reports[i].kind,
						&reports[i].attribute, sizeof(uint64_t));

		note(digest, &committed, sizeof(committed));
	}
}

static enum rta_verdict any_hit(struct rta_shader *shader)
{
	uint64_t attribute;

	note_call(shader);
	memcpy(&attribute, rta_shader_attributes(shader), sizeof(attribute));
	return script_any_hit(rta_shader_payload(shader), rta_shader_hit(shader),
			      rta_shader_ray(shader)->ray.tmax, attribute);
}

static const struct rta_hit_group group = { intersect, any_hit, note_call, NULL };
static const struct rta_miss_record miss = { note_call, NULL };

uint64_t script_dispatch(struct rta_device *device, const struct rta_ray_batch *batch,
			 uint64_t *digests, struct rta_hit *hits)
{
	uint64_t order = 0;
	const struct rta_dispatch_desc desc = {
		.batch = *batch,
		.hit_groups = { &group, 1, 0 },
		.misses = { &miss, 1, 0 },
		.payloads = memset(digests, 0, batch->count * sizeof(*digests)),
		.payload_stride = sizeof(*digests),
		.hits = hits,
		.context = &order,
	};

	MUST(rta_dispatch(device, &desc, &error));
	return order;
}

struct launch {
	const struct rta_ray_batch *batch;
	uint64_t *digests;
	struct rta_hit *hits;
};

static void generate(struct rta_shader *shader)
{
	const struct launch *launch = rta_shader_data(shader);
	const uint32_t index = rta_shader_ray_index(shader);
	const struct rta_long_ray *ray = (const struct rta_long_ray *)launch->batch->rays + index;
	uint64_t digest = 0;

	launch->hits[index] =
		rta_shader_trace(shader, launch->batch->scene, &ray->options, &ray->ray, &digest);
	launch->digests[index] = digest;
}

uint64_t script_launch(struct rta_device *device, const struct rta_ray_batch *batch,
		       uint64_t *digests, struct rta_hit *hits)
{
	struct launch launch = { batch, digests, hits };
	uint64_t order = 0;
	const struct rta_dispatch_rays_desc desc = {
		generate, &launch, { &group, 1, 0 }, { &miss, 1, 0 }, .context = &order
	};

	MUST(rta_dispatch_rays(device, &desc, batch->count, 1, 1, &error));
	return order;
}
