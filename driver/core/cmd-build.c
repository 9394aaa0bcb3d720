// SPDX-License-Identifier: MIT
/* The build command: a new structure, or an update of one. */
#include "base/error.h"
#include "base/util.h"
#include "core/cmd-postbuild.h"
#include "core/site.h"

static bool is_update(const struct rta_build_desc *desc)
{
	return desc->inputs.flags & RTA_BUILD_PERFORM_UPDATE;
}

static int check_addresses(const struct rta_build_desc *desc, struct rta_error *error)
{
	int ret = rta_check_address("dest", desc->dest, RTA_STRUCTURE_ALIGNMENT, error);

	if (!ret && desc->scratch)
		ret = rta_check_address("scratch", desc->scratch, RTA_STRUCTURE_ALIGNMENT, error);
	if (ret)
		return ret;
	if (is_update(desc))
		return rta_check_address("source", desc->source, RTA_STRUCTURE_ALIGNMENT, error);
	if (desc->source)
		return rta_fail(error, -EINVAL, "source must be null without PERFORM_UPDATE");
	return 0;
}

static int check_postbuild(const struct rta_build_command *build, uint32_t index,
			   struct rta_error *error)
{
	const struct rta_postbuild_desc *desc = &build->postbuild[index];
	int ret = rta_postbuild_check(desc, error);

	for (uint32_t i = 0; i < index && !ret; i++) {
		if (build->postbuild[i].type == desc->type)
			return rta_fail(error, -EINVAL, "type repeats that of postbuild[%u]", i);
	}
	return ret ? ret : rta_postbuild_check_flags(desc, build->desc->inputs.flags, error);
}

static int check_build(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_build_command *build = &command->build;
	struct rta_prebuild_info sizes;
	int ret;

	if (!build->desc)
		return rta_fail(error, -EINVAL, "desc is NULL");
	if (build->postbuild_count && !build->postbuild)
		return rta_fail(error, -EINVAL, "postbuild is NULL");
	ret = rta_accel_prebuild(&build->desc->inputs, &sizes, error);
	if (!ret)
		ret = check_addresses(build->desc, error);
	for (uint32_t i = 0; i < build->postbuild_count && !ret; i++) {
		ret = check_postbuild(build, i, error);
		if (ret)
			rta_error_prefix(error, "postbuild[%u]", i);
	}
	return ret;
}

/* The copies follow one another, so either layout becomes an array. */
static void keep_geometries(struct rta_build_inputs *inputs, struct rta_keep *keep)
{
	const struct rta_geometry_desc *first = NULL;

	for (uint32_t i = 0; i < inputs->count; i++) {
		const struct rta_geometry_desc *geometry = inputs->layout == RTA_LAYOUT_ARRAY ?
								   &inputs->geometries[i] :
								   inputs->geometry_pointers[i];

		geometry = rta_keep_copy(keep, geometry, sizeof(*geometry));
		if (!i)
			first = geometry;
	}
	inputs->layout = RTA_LAYOUT_ARRAY;
	inputs->geometries = first;
}

static void keep_build(struct rta_command *command, struct rta_keep *keep)
{
	struct rta_build_command *build = &command->build;
	struct rta_build_desc desc = *build->desc;
	const struct rta_build_desc *kept;

	if (desc.inputs.type == RTA_BOTTOM_LEVEL)
		keep_geometries(&desc.inputs, keep);
	kept = rta_keep_copy(keep, &desc, sizeof(desc));
	if (keep->bytes)
		build->desc = kept;
	build->postbuild = rta_keep_copy(keep, build->postbuild,
					 build->postbuild_count * sizeof(*build->postbuild));
}

/* The build's other ranges must exist and lie off the site, before anything is written. */
static int check_surroundings(const struct rta_site *site, const struct rta_build_command *build,
			      const struct rta_prebuild_info *sizes, struct rta_error *error)
{
	const struct rta_build_desc *desc = build->desc;
	struct rta_span span;
	int ret = 0;

	if (desc->scratch) {
		ret = rta_heaps_find(&site->engine->heaps, "scratch", desc->scratch,
				     is_update(desc) ? sizes->update_scratch_size :
						       sizes->scratch_size,
				     &span, error);
		if (!ret)
			ret = rta_site_check_apart(site, "scratch", &span, error);
	}
	for (uint32_t i = 0; i < build->postbuild_count && !ret; i++) {
		ret = rta_postbuild_find_dest(site->engine, &build->postbuild[i], 1, &span, error);
		if (!ret)
			ret = rta_site_check_apart(site, "the result", &span, error);
		if (ret)
			rta_error_prefix(error, "postbuild[%u]", i);
	}
	return ret;
}

static int open_site(struct rta_site *site, struct rta_engine *engine,
		     const struct rta_build_command *build, const struct rta_structure *source,
		     struct rta_error *error)
{
	const struct rta_build_desc *desc = build->desc;
	struct rta_prebuild_info sizes;
	int ret;

	ret = rta_accel_prebuild(&desc->inputs, &sizes, error);
	if (ret)
		return ret;
	ret = rta_site_open(site, engine, desc->dest,
			    source ? source->info.current_size : sizes.result_size, error);
	if (!ret && source && desc->source != desc->dest)
		ret = rta_site_check_apart(site, "source", &source->span, error);
	return ret ? ret : check_surroundings(site, build, &sizes, error);
}

static int run_build(struct rta_engine *engine, const struct rta_command *command,
		     struct rta_error *error)
{
	const struct rta_build_command *build = &command->build;
	const struct rta_build_desc *desc = build->desc;
	struct rta_structure *source = NULL;
	struct rta_site site;
	int ret = 0;

	if (is_update(desc))
		ret = rta_registry_find(&engine->registry, "source", desc->source, &source, error);
	if (!ret)
		ret = open_site(&site, engine, build, source, error);
	if (ret)
		return ret;

	if (source)
		ret = rta_accel_update(&site.env, &desc->inputs, rta_structure_image(source),
				       rta_span_bytes(&site.dest), error);
	else if (!rta_drafts_copy(&engine->drafts, build, rta_span_bytes(&site.dest)))
		ret = rta_accel_build(&site.env, &desc->inputs, rta_span_bytes(&site.dest), error);
	if (!ret)
		ret = rta_site_finish(&site, RTA_BOUND_NOW, error);

	for (uint32_t i = 0; i < build->postbuild_count && !ret; i++) {
		struct rta_command emit = { .postbuild = { &build->postbuild[i], &desc->dest, 1 } };

		ret = rta_postbuild_ops.run(engine, &emit, error);
	}
	return ret;
}

const struct rta_command_ops rta_build_ops = { check_build, keep_build, run_build };
