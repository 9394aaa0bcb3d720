// SPDX-License-Identifier: MIT
#include "core/cmd-trace.h"

#include "base/error.h"
#include "base/formats.h"
#include "core/site.h"

static int check_camera(const struct rta_trace_desc *desc, struct rta_error *error)
{
	const struct rta_camera *camera = desc->camera;

	if (!camera)
		return rta_fail(error, -EINVAL, "camera is NULL");
	if (!camera->width || camera->width > RTA_MAX_CAMERA_SIDE)
		return rta_fail(error, -EINVAL, "camera.width is %u, not from 1 to %u",
				camera->width, RTA_MAX_CAMERA_SIDE);
	if (camera->first_row + DIV_ROUND_UP((uint64_t)desc->count, camera->width) >
	    RTA_MAX_CAMERA_SIDE)
		return rta_fail(error, -EINVAL, "camera.first_row and count reach past row %u",
				RTA_MAX_CAMERA_SIDE - 1);
	return 0;
}

int rta_trace_check(const struct rta_trace_desc *desc, struct rta_error *error)
{
	if (desc->reserved[0] || desc->reserved[1])
		return rta_fail(error, -EINVAL, "reserved is not zero");
	if (desc->count > RTA_MAX_RAYS)
		return rta_fail(error, -EINVAL, "count is %u, but the limit is %u rays",
				desc->count, RTA_MAX_RAYS);
	if (desc->ray_format > RTA_RAYS_CAMERA)
		return rta_fail(error, -EINVAL, "ray_format is %u, which is unknown",
				desc->ray_format);
	if (desc->hit_format > RTA_HITS_ALL_CANDIDATES)
		return rta_fail(error, -EINVAL, "hit_format is %u, which is unknown",
				desc->hit_format);
	if (rta_lists_candidates(desc->hit_format)) {
		if (!desc->candidates || desc->candidates > RTA_MAX_CANDIDATES)
			return rta_fail(error, -EINVAL, "candidates is %u, not from 1 to %u",
					desc->candidates, RTA_MAX_CANDIDATES);
	} else if (desc->candidates || desc->ray_format == RTA_RAYS_CURSOR) {
		return rta_fail(error, -EINVAL, "%s, but hit_format lists no candidates",
				desc->candidates ? "candidates is not 0" :
						   "ray_format has cursors");
	}
	return desc->ray_format == RTA_RAYS_CAMERA ? check_camera(desc, error) : 0;
}

/* A deserialized top level meets its bottom levels only when it is first traced. */
static int bind_bottoms(struct rta_engine *engine, struct rta_structure *top,
			struct rta_error *error)
{
	struct rta_site site;
	int ret;

	rta_site_init(&site, engine);
	ret = rta_accel_check_bottoms(&site.env, rta_structure_image(top), error);
	if (ret)
		rta_error_prefix(error, "scene");
	else
		top->bound = engine->registry.clock;
	return ret;
}

/* Gives NULL for a null scene. */
static int find_scene(struct rta_engine *engine, rta_address scene, struct rta_structure **top,
		      struct rta_error *error)
{
	int ret;

	*top = NULL;
	if (!scene)
		return 0;
	ret = rta_registry_find_resident(&engine->registry, "scene", scene, RTA_TOP_LEVEL, top,
					 error);
	if (!ret && unlikely(!(*top)->bound))
		ret = bind_bottoms(engine, *top, error);
	return ret ? ret : rta_registry_check_current(&engine->registry, *top, error);
}

static void encode(struct rta_cmd_trace *trace, const struct rta_trace_desc *desc,
		   const struct rta_structure *top)
{
	*trace = (struct rta_cmd_trace){
		.count = desc->count,
		.ray_format = desc->ray_format,
		.hit_format = desc->hit_format,
		.candidates = desc->candidates,
		.options =
			desc->options ? *desc->options : (struct rta_ray_options){ .mask = 0xff },
	};
	if (top && top->info.root_offset) {
		trace->header.flags = top->info.root_is_instance ? RTA_TRACE_ROOT_IS_INSTANCE : 0;
		trace->root = rta_span_physical(&top->span) + top->info.root_offset;
		trace->step_limit = top->info.steps;
	}
}

int rta_trace_arrays(struct rta_engine *engine, const struct rta_trace_desc *desc, const void *rays,
		     void *hits, struct rta_error *error)
{
	struct rta_cmd_trace trace;
	struct rta_structure *top;
	int ret = find_scene(engine, desc->scene, &top, error);

	if (ret || !desc->count)
		return ret;
	encode(&trace, desc, top);
	return rta_port_trace(&engine->port, &trace, rays, hits, error);
}

uint64_t rta_hits_size(const struct rta_trace_desc *desc)
{
	return rta_hit_bytes(desc->hit_format, desc->count, desc->candidates);
}

static int check_trace(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_trace_command *trace = &command->trace;
	int ret = rta_trace_check(&trace->desc, error);

	if (ret || !trace->desc.count)
		return ret;
	ret = rta_check_address("hits", trace->hits, RTA_GRANULE, error);
	if (ret)
		return ret;
	if (trace->desc.ray_format == RTA_RAYS_CAMERA)
		return trace->rays ? rta_fail(error, -EINVAL, "rays must be null with a camera") :
				     0;
	if (ranges_overlap(trace->rays, rta_ray_bytes(trace->desc.ray_format, trace->desc.count),
			   trace->hits, rta_hits_size(&trace->desc)))
		return rta_fail(error, -EINVAL, "hits overlaps rays");
	return rta_check_address("rays", trace->rays, RTA_GRANULE, error);
}

static void keep_trace(struct rta_command *command, struct rta_keep *keep)
{
	struct rta_trace_desc *desc = &command->trace.desc;

	desc->options = rta_keep_copy(keep, desc->options, sizeof(*desc->options));
	if (desc->ray_format == RTA_RAYS_CAMERA)
		desc->camera = rta_keep_copy(keep, desc->camera, sizeof(*desc->camera));
}

static int run_trace(struct rta_engine *engine, const struct rta_command *command,
		     struct rta_error *error)
{
	const struct rta_trace_desc *desc = &command->trace.desc;
	const void *streamed_rays = desc->camera;
	struct rta_span rays, hits;
	struct rta_cmd_trace trace;
	struct rta_structure *top;
	int ret;

	ret = find_scene(engine, desc->scene, &top, error);
	if (ret || !desc->count)
		return ret;
	encode(&trace, desc, top);

	/* A buffer that the device cannot reach has no physical address, and so is streamed. */
	if (desc->ray_format != RTA_RAYS_CAMERA) {
		ret = rta_heaps_find(&engine->heaps, "rays", command->trace.rays,
				     rta_ray_bytes(desc->ray_format, desc->count), &rays, error);
		if (!ret)
			ret = rta_span_will_read(&engine->port, &rays, error);
		if (ret)
			return ret;
		trace.rays = rta_span_physical(&rays);
		streamed_rays = rta_span_bytes(&rays);
	}

	ret = rta_heaps_find(&engine->heaps, "hits", command->trace.hits, rta_hits_size(desc),
			     &hits, error);
	if (ret)
		return ret;
	if (top && rta_registry_scene_overlaps(&engine->registry, top, &hits))
		return rta_fail(error, -EINVAL, "hits overlaps a structure of the scene");
	rta_registry_forget(&engine->registry, &hits);
	trace.hits = rta_span_physical(&hits);

	ret = rta_span_will_write(&engine->port, &hits, error);
	if (ret)
		return ret;
	return rta_port_trace(&engine->port, &trace, streamed_rays, rta_span_bytes(&hits), error);
}

const struct rta_command_ops rta_trace_ops = { check_trace, keep_trace, run_trace };
