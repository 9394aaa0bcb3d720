// SPDX-License-Identifier: MIT
/* From the device's hit records to what shaders can ask about them. */
#include <spirv/unified1/spirv.h>

#include "vulkan/runtime/runtime.h"

#define CANDIDATE(name) SpvRayQueryCandidateIntersectionTypeRayQueryCandidateIntersection##name##KHR
#define COMMITTED(name) SpvRayQueryCommittedIntersectionTypeRayQueryCommittedIntersection##name##KHR

static void describe_hit(struct intersection *intersection, const struct rta_hit *hit,
			 uint32_t type)
{
	intersection->t = hit->t;
	intersection->type = type;
	intersection->primitive = hit->primitive;
	intersection->geometry = hit->geometry;
	intersection->instance = hit->instance;
	intersection->custom_index = hit->instance_id;
	intersection->hit_group = hit->hit_group;
	intersection->kind = hit->kind;
	intersection->front_face = hit->kind == RTA_KIND_FRONT_FACE;
	intersection->opaque = hit->status == RTA_CANDIDATE_OPAQUE_AABB;
	memcpy(&intersection->attributes[0], &hit->u, sizeof(hit->u));
	memcpy(&intersection->attributes[1], &hit->v, sizeof(hit->v));
}

void take_candidate(struct search *search, const struct rta_hit *hit)
{
	describe_hit(&search->candidate, hit,
		     hit->status == RTA_CANDIDATE_TRIANGLE ? CANDIDATE(Triangle) : CANDIDATE(AABB));
	memcpy(&search->cursor, hit, sizeof(search->cursor));
}

void commit_candidate(struct search *search)
{
	bool triangle = search->candidate.type == CANDIDATE(Triangle);

	memcpy(&search->committed, &search->candidate,
	       offsetof(struct intersection, object_origin));
	search->committed.type = triangle ? COMMITTED(Triangle) : COMMITTED(Generated);
	search->ray.tmax = search->committed.t;
	/* Candidates come nearest first, so none can beat a triangle. */
	if (triangle || search->flags & RTA_RAY_ACCEPT_FIRST_HIT_AND_END_SEARCH)
		search->state = SEARCH_ENDED;
}

void end_search(struct search *search, const struct rta_hit *hit)
{
	if (hit->status == RTA_HIT_TRIANGLE)
		describe_hit(&search->committed, hit, COMMITTED(Triangle));
	search->state = SEARCH_ENDED;
}

static const struct rta_instance_info *find_instance(struct runtime *runtime, rta_address tlas,
						     uint32_t index)
{
	struct cached_instance *cached = &runtime->instances[index % INSTANCE_CACHE_SIZE];
	struct rta_error error;

	if (cached->tlas == tlas && cached->index == index)
		return &cached->info;
	if (rta_read_instances(runtime->device->rta, tlas, &index, 1, &cached->info, &error))
		runtime_fail(runtime, "%s", error.message);
	cached->tlas = tlas;
	cached->index = index;
	return &cached->info;
}

static float dot(const float a[3], const float b[3])
{
	return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void add_object_space(struct runtime *runtime, const struct shader *reader,
		      const struct search *search, struct intersection *intersection)
{
	const struct rta_instance_info *info;
	float back[3], moved[3];

	if (!reader->layout.reads_object_space)
		return;
	info = find_instance(runtime, search->tlas, intersection->instance);
	for (int k = 0; k < 3; k++) {
		back[k] = -info->desc.transform[k][3];
		moved[k] = search->ray.origin[k] + back[k];
	}
	for (int row = 0; row < 3; row++) {
		intersection->object_origin[row] = dot(info->inverse[row], moved);
		intersection->object_direction[row] =
			dot(info->inverse[row], search->ray.direction);
		for (int column = 0; column < 4; column++) {
			intersection->object_to_world[column][row] =
				info->desc.transform[row][column];
			intersection->world_to_object[column][row] =
				column < 3 ? info->inverse[row][column] :
					     dot(info->inverse[row], back);
		}
	}
}
