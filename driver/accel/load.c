// SPDX-License-Identifier: MIT
/*
 * Reading the serialized form: what both levels share. A load is a build with a
 * given shape. Boxes, links and flags are computed afresh, so no file can make
 * them wrong.
 */
#include "accel/load.h"

#include <inttypes.h>

const void *rta_loader_take(struct rta_loader *loader, uint64_t count, size_t each)
{
	const char *array = loader->next;

	if (count > loader->left / each) {
		loader->overrun = true;
		return array;
	}
	loader->next += count * each;
	loader->left -= count * each;
	return array;
}

static bool only_padding_is_left(const struct rta_loader *loader)
{
	static const char zeros[RTA_SERIALIZED_PADDING];

	return !loader->overrun && loader->left < sizeof(zeros) &&
	       !memcmp(loader->next, zeros, loader->left);
}

/* @seen counts the nodes and leaves so far. */
static bool is_subtree(const struct rta_shape *shape, struct rta_shape *seen, unsigned int levels)
{
	struct rta_fork fork;

	if (!levels || seen->node_count == shape->node_count)
		return false;
	fork = shape->forks[seen->node_count++];
	if (fork.inner + fork.leaves > RTA_NODE_WIDTH || (!fork.leaves && fork.inner < 2))
		return false;
	seen->leaf_count += fork.leaves;
	for (unsigned int i = 0; i < fork.inner; i++)
		if (!is_subtree(shape, seen, levels - 1))
			return false;
	return true;
}

static bool is_tree(const struct rta_shape *shape, const struct rta_image *header)
{
	uint32_t most_leaves =
		header->type == RTA_TOP_LEVEL ? header->count : header->summary.primitives;
	struct rta_shape seen = { 0 };

	if (shape->leaf_count < rta_least_leaves(header))
		return !shape->node_count;
	return shape->leaf_count <= most_leaves &&
	       shape->node_count <= rta_node_budget(shape->leaf_count, header->flags) &&
	       is_subtree(shape, &seen, rta_max_depth(header)) &&
	       seen.node_count == shape->node_count && seen.leaf_count == shape->leaf_count;
}

int rta_loader_check_shape(struct rta_loader *loader, const struct rta_shape *shape)
{
	struct rta_image *header = &loader->job.header;
	struct rta_error *error = loader->job.error;

	if (!only_padding_is_left(loader))
		return rta_fail(error, -EINVAL, "its size does not follow from its counts");
	if (!is_tree(shape, header))
		return rta_fail(error, -EINVAL, "its nodes do not form a tree within the limits");
	header->node_count = shape->node_count;
	header->leaf_count = shape->leaf_count;
	if (rta_image_settle_size(header) > loader->job.room)
		return rta_fail(error, -EINVAL,
				"it needs %" PRIu64 " bytes, but has room for %" PRIu64,
				header->size, loader->job.room);
	return 0;
}

static int check_envelope(const struct rta_serialized_header *header, uint64_t size,
			  struct rta_error *error)
{
	const uint64_t least = sizeof(*header) + sizeof(struct rta_contents);

	if (size < sizeof(*header))
		return rta_fail(error, -EINVAL, "it is cut short within its header");
	switch (rta_accel_check_identifier(&header->identifier)) {
	case RTA_IDENTIFIER_COMPATIBLE:
		break;
	case RTA_IDENTIFIER_UNRECOGNIZED:
		return rta_fail(error, -EINVAL, "its identifier is not rtaccel's");
	default:
		return rta_fail(error, -EINVAL, "its version is unknown to this release");
	}
	if (header->size > size)
		return rta_fail(error, -EINVAL,
				"it is cut short at %" PRIu64 " of %" PRIu64 " bytes", size,
				header->size);
	if (header->size < least || header->size % RTA_SERIALIZED_PADDING ||
	    header->pointer_count > (header->size - least) / sizeof(rta_address))
		return rta_fail(error, -EINVAL, "its size does not follow from its counts");
	if (rta_serialized_contents(header)->checksum != rta_serialized_checksum(header))
		return rta_fail(error, -EINVAL, "it is corrupt: the checksum does not match");
	return 0;
}

static int load(struct rta_loader *loader)
{
	const struct rta_serialized_header *header = loader->header;
	const struct rta_contents *contents = rta_serialized_contents(header);

	loader->job.room = MIN(loader->job.room, header->deserialized_size);
	loader->contents = contents;
	loader->next = (const char *)(contents + 1);
	loader->left = (const char *)header + header->size - loader->next;
	if (contents->flags & RTA_BUILD_PERFORM_UPDATE)
		return rta_fail(loader->job.error, -EINVAL, "its flags have PERFORM_UPDATE");
	return contents->type == RTA_BOTTOM_LEVEL ? rta_load_bottom(loader) : rta_load_top(loader);
}

int rta_accel_deserialize(const struct rta_accel_env *env, const void *data, uint64_t size,
			  void *dest, uint64_t room, struct rta_error *error)
{
	struct rta_loader loader = {
		.job = { .env = env, .dest = dest, .room = room, .error = error },
		.header = data,
	};
	int ret = check_envelope(data, size, error);

	if (!ret)
		ret = load(&loader);
	if (ret && ret != -ENOMEM && ret != -ECANCELED)
		rta_error_prefix(error, "the serialized structure");
	return ret;
}
