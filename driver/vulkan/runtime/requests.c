// SPDX-License-Identifier: MIT
/*
 * What a ray-tracing pipeline does between shaders. A traced ray meets its candidates one by one,
 * nearest first, by the rules of docs/arithmetic.md. Its owner is the frame that traced it.
 */
#include "vulkan/runtime/runtime.h"

static struct frame *owner_of(const struct runtime *runtime, const struct frame *frame)
{
	return at_offset(runtime, frame->search - offsetof(struct frame, searches));
}

/* Calls a shader for @owner's ray, on top of @caller. @hit is NULL for a miss shader. */
static void call_for_ray(struct runtime *runtime, struct frame *caller, struct frame *owner,
			 struct callee callee, struct intersection *hit)
{
	struct frame *frame = call_shader(runtime, caller, callee);

	if (!frame)
		return;
	frame->incoming = owner->outgoing;
	frame->depth = owner->depth + 1;
	frame->search = offset_of(runtime, owner->searches);
	if (hit) {
		frame->hit = offset_of(runtime, hit);
		add_object_space(runtime, callee.shader, owner->searches, hit);
	}
}

/* Runs the closest-hit or miss shader, if there is one, and then the owner. */
static void finish_trace(struct runtime *runtime, struct frame *owner)
{
	struct search *search = owner->searches;
	struct intersection *hit = search->committed.type ? &search->committed : NULL;
	struct callee callee = { 0 };

	if (!hit)
		callee = look_up_shader(runtime, TABLE_MISS, search->options.miss_index,
					VK_SHADER_GROUP_SHADER_GENERAL_KHR);
	else if (!(search->flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER))
		callee = look_up_shader(runtime, TABLE_HIT, hit->hit_group,
					VK_SHADER_GROUP_SHADER_CLOSEST_HIT_KHR);
	if (callee.shader)
		call_for_ray(runtime, owner, owner, callee, hit);
	else
		resume(runtime, owner);
}

static void find_next_candidate(struct runtime *runtime, struct frame *owner)
{
	if (owner->searches->state == SEARCH_ENDED)
		finish_trace(runtime, owner);
	else
		queue_search(runtime, owner, owner->searches, RTA_HITS_CANDIDATES);
}

/* Acts on the verdict about a triangle, or about what the intersection shader @caller reported. */
static void settle_candidate(struct runtime *runtime, struct frame *caller, struct frame *owner,
			     enum request verdict)
{
	struct search *search = owner->searches;

	if (verdict != REQUEST_IGNORE_HIT)
		commit_candidate(search);
	if (verdict == REQUEST_END_SEARCH)
		search->state = SEARCH_ENDED;
	if (caller == owner || search->state == SEARCH_ENDED) {
		find_next_candidate(runtime, owner);
	} else {
		caller->answer = verdict != REQUEST_IGNORE_HIT;
		resume(runtime, caller);
	}
}

static void offer_candidate(struct runtime *runtime, struct frame *caller, struct frame *owner)
{
	struct intersection *candidate = &owner->searches->candidate;
	struct callee callee = { 0 };

	if (!candidate->opaque)
		callee = look_up_shader(runtime, TABLE_HIT, candidate->hit_group,
					VK_SHADER_GROUP_SHADER_ANY_HIT_KHR);
	if (callee.shader)
		call_for_ray(runtime, caller, owner, callee, candidate);
	else
		settle_candidate(runtime, caller, owner, REQUEST_RETURN);
}

void continue_trace(struct runtime *runtime, struct frame *owner, const struct rta_hit *hit)
{
	struct intersection *candidate = &owner->searches->candidate;
	struct callee callee;

	if (!is_candidate(hit)) {
		end_search(owner->searches, hit);
		finish_trace(runtime, owner);
		return;
	}
	take_candidate(owner->searches, hit);
	if (hit->status == RTA_CANDIDATE_TRIANGLE) {
		offer_candidate(runtime, owner, owner);
		return;
	}
	callee = look_up_shader(runtime, TABLE_HIT, candidate->hit_group,
				VK_SHADER_GROUP_SHADER_INTERSECTION_KHR);
	if (callee.shader)
		call_for_ray(runtime, owner, owner, callee, candidate);
	else
		find_next_candidate(runtime, owner);
}

/* The cheapest question to the device that gives the same outcome. */
static enum rta_hit_format choose_format(const struct runtime *runtime, uint32_t flags)
{
	VkShaderStageFlags stages = runtime->launch->pipeline->stages;

	if (can_meet_candidates(runtime->device, flags, stages & VK_SHADER_STAGE_ANY_HIT_BIT_KHR,
				stages & VK_SHADER_STAGE_INTERSECTION_BIT_KHR))
		return RTA_HITS_CANDIDATES;
	return flags & RTA_RAY_SKIP_CLOSEST_HIT_SHADER ? RTA_HITS_OCCLUSION : RTA_HITS_FULL;
}

static void serve_trace(struct runtime *runtime, struct frame *frame)
{
	uint32_t limit = runtime->launch->pipeline->max_recursion;
	struct search *search = frame->searches;

	if (frame->depth >= limit) {
		runtime_fail(runtime, "rays recurse deeper than maxPipelineRayRecursionDepth, %u",
			     limit);
		return;
	}
	search->state = SEARCH_NEW;
	search->committed.type = 0;
	queue_search(runtime, frame, search, choose_format(runtime, search->flags));
}

static void serve_call(struct runtime *runtime, struct frame *frame)
{
	struct callee callee = look_up_shader(runtime, TABLE_CALLABLE, frame->index,
					      VK_SHADER_GROUP_SHADER_GENERAL_KHR);

	if (callee.shader)
		call_shader(runtime, frame, callee);
	else
		resume(runtime, frame);
}

static void serve_report(struct runtime *runtime, struct frame *frame)
{
	struct frame *owner = owner_of(runtime, frame);
	struct search *search = owner->searches;

	if (frame->t >= search->ray.tmin && frame->t <= search->ray.tmax) {
		search->candidate.t = frame->t;
		search->candidate.kind = frame->index;
		offer_candidate(runtime, frame, owner);
	} else {
		settle_candidate(runtime, frame, owner, REQUEST_IGNORE_HIT);
	}
}

static void serve_exit(struct runtime *runtime, struct frame *frame, enum request request)
{
	switch (frame->shader->stage) {
	case VK_SHADER_STAGE_RAYGEN_BIT_KHR:
	case VK_SHADER_STAGE_COMPUTE_BIT:
		start_invocation(runtime, frame);
		break;
	case VK_SHADER_STAGE_INTERSECTION_BIT_KHR:
		find_next_candidate(runtime, owner_of(runtime, frame));
		break;
	case VK_SHADER_STAGE_ANY_HIT_BIT_KHR:
		settle_candidate(runtime, at_offset(runtime, frame->caller),
				 owner_of(runtime, frame), request);
		break;
	default:
		resume(runtime, at_offset(runtime, frame->caller));
	}
}

void serve_request(struct runtime *runtime, struct frame *frame)
{
	enum request request = frame_request(frame);

	switch (request) {
	case REQUEST_RETURN:
	case REQUEST_IGNORE_HIT:
	case REQUEST_END_SEARCH:
		serve_exit(runtime, frame, request);
		break;
	case REQUEST_TRACE:
		serve_trace(runtime, frame);
		break;
	case REQUEST_CALL:
		serve_call(runtime, frame);
		break;
	case REQUEST_REPORT:
		serve_report(runtime, frame);
		break;
	case REQUEST_PROCEED:
	case REQUEST_CONFIRM:
	case REQUEST_GENERATE:
		serve_query_request(runtime, frame, request);
		break;
	default:
		runtime_fail(runtime, "the %s shader reached OpUnreachable",
			     stage_name(frame->shader->stage));
	}
}
