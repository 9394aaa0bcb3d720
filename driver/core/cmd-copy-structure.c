// SPDX-License-Identifier: MIT
/* The command that clones, compacts, decodes, serializes and deserializes structures. */
#include <string.h>

#include "base/error.h"
#include "base/util.h"
#include "core/site.h"

static int check_copy(const struct rta_command *command, struct rta_error *error)
{
	const struct rta_copy_structure_command *copy = &command->copy_structure;
	int ret;

	if (copy->mode > RTA_COPY_DESERIALIZE)
		return rta_fail(error, -EINVAL, "mode is %u, which is no copy mode", copy->mode);
	ret = rta_check_address("dest", copy->dest, RTA_STRUCTURE_ALIGNMENT, error);
	return ret ? ret :
		     rta_check_address("source", copy->source, RTA_STRUCTURE_ALIGNMENT, error);
}

static int duplicate(struct rta_engine *engine, const struct rta_copy_structure_command *copy,
		     const struct rta_structure *source, struct rta_error *error)
{
	bool compact = copy->mode == RTA_COPY_COMPACT;
	struct rta_site site;
	int ret;

	if (compact && !(source->info.flags & RTA_BUILD_ALLOW_COMPACTION))
		return rta_fail(error, -EINVAL, "source was built without ALLOW_COMPACTION");
	ret = rta_site_open(&site, engine, copy->dest,
			    compact ? source->info.size : source->info.current_size, error);
	if (!ret)
		ret = rta_site_check_apart(&site, "source", &source->span, error);
	if (ret)
		return ret;
	if (compact)
		rta_accel_compact(rta_structure_image(source), rta_span_bytes(&site.dest));
	else
		memcpy(rta_span_bytes(&site.dest), rta_structure_image(source), source->info.size);
	return rta_site_finish(&site, source->bound, error);
}

/* Serializes or decodes: either way the result is plain bytes, not a structure. */
static int export_bytes(struct rta_engine *engine, const struct rta_copy_structure_command *copy,
			const struct rta_structure *source, struct rta_error *error)
{
	const void *image = rta_structure_image(source);
	bool serialize = copy->mode == RTA_COPY_SERIALIZE;
	struct rta_serialization_info info;
	struct rta_site site;
	int ret;

	if (serialize)
		rta_accel_serialization_info(image, &info);
	else
		info.size = rta_accel_decoded_size(image);
	ret = rta_site_open(&site, engine, copy->dest, info.size, error);
	if (!ret)
		ret = rta_site_check_apart(&site, "source", &source->span, error);
	if (!ret)
		ret = rta_span_open(&engine->port, &site.dest, error);
	if (ret)
		return ret;

	if (serialize)
		ret = rta_accel_serialize(image, rta_span_bytes(&site.dest), error);
	else
		ret = rta_accel_decode(image, rta_span_bytes(&site.dest), copy->dest, error);
	if (ret)
		return ret;
	rta_registry_forget(&engine->registry, &site.dest);
	return rta_span_flush(&engine->port, &site.dest, error);
}

static int load(struct rta_engine *engine, rta_address address, uint64_t size,
		struct rta_span *span, struct rta_error *error)
{
	int ret = rta_heaps_find(&engine->heaps, "source", address, size, span, error);

	return ret ? ret : rta_span_load(&engine->port, span, error);
}

static int deserialize(struct rta_engine *engine, const struct rta_copy_structure_command *copy,
		       struct rta_error *error)
{
	struct rta_serialized_header header;
	struct rta_span source;
	struct rta_site site;
	int ret;

	ret = load(engine, copy->source, sizeof(header), &source, error);
	if (ret)
		return ret;
	memcpy(&header, rta_span_bytes(&source), sizeof(header));

	/* The sizes in foreign data mean nothing: its identifier gives the better message. */
	if (rta_accel_check_identifier(&header.identifier) != RTA_IDENTIFIER_COMPATIBLE)
		header.size = header.deserialized_size = 0;
	ret = load(engine, copy->source, MAX(header.size, sizeof(header)), &source, error);
	if (!ret)
		ret = rta_site_open(&site, engine, copy->dest, header.deserialized_size, error);
	if (!ret)
		ret = rta_site_check_apart(&site, "source", &source, error);
	if (!ret)
		ret = rta_accel_deserialize(&site.env, rta_span_bytes(&source), source.size,
					    rta_span_bytes(&site.dest), site.dest.size, error);
	return ret ? ret : rta_site_finish(&site, 0, error);
}

static int run_copy(struct rta_engine *engine, const struct rta_command *command,
		    struct rta_error *error)
{
	const struct rta_copy_structure_command *copy = &command->copy_structure;
	struct rta_structure *source;
	int ret;

	if (copy->mode == RTA_COPY_DESERIALIZE)
		return deserialize(engine, copy, error);
	ret = rta_registry_find(&engine->registry, "source", copy->source, &source, error);
	if (ret)
		return ret;
	if (copy->mode == RTA_COPY_CLONE || copy->mode == RTA_COPY_COMPACT)
		return duplicate(engine, copy, source, error);
	return export_bytes(engine, copy, source, error);
}

const struct rta_command_ops rta_copy_structure_ops = { check_copy, NULL, run_copy };
