// SPDX-License-Identifier: MIT
/* Reading the serialized form: what a BLAS and a TLAS share. */
#include "accel/reader.h"

#include <inttypes.h>

const void *rta_reader_take(struct rta_reader *reader, uint64_t count, size_t each)
{
	const char *array = reader->next;

	if (count > reader->left / each) {
		reader->overrun = true;
		return array;
	}
	reader->next += count * each;
	reader->left -= count * each;
	return array;
}

static bool only_padding_is_left(const struct rta_reader *reader)
{
	static const char zeros[RTA_SERIALIZED_PADDING];

	return !reader->overrun && reader->left < sizeof(zeros) &&
	       !memcmp(reader->next, zeros, reader->left);
}

/* @seen counts the nodes and leaves so far. */
static bool is_subtree(const struct rta_topology *topology, struct rta_topology *seen,
		       unsigned int levels)
{
	struct rta_child_counts counts;

	if (!levels || seen->node_count == topology->node_count)
		return false;
	counts = topology->nodes[seen->node_count++];
	if (counts.inner + counts.leaves > RTA_NODE_WIDTH || (!counts.leaves && counts.inner < 2))
		return false;
	seen->leaf_count += counts.leaves;
	for (unsigned int i = 0; i < counts.inner; i++)
		if (!is_subtree(topology, seen, levels - 1))
			return false;
	return true;
}

static bool is_tree(const struct rta_topology *topology, const struct rta_image *header)
{
	uint32_t most_leaves =
		header->type == RTA_TOP_LEVEL ? header->count : header->summary.primitives;
	struct rta_topology seen = { 0 };

	if (topology->leaf_count < rta_least_leaves(header))
		return !topology->node_count;
	return topology->leaf_count <= most_leaves &&
	       topology->node_count <= rta_node_budget(topology->leaf_count, header->flags) &&
	       is_subtree(topology, &seen, rta_max_depth(header)) &&
	       seen.node_count == topology->node_count && seen.leaf_count == topology->leaf_count;
}

int rta_reader_check_topology(struct rta_reader *reader, const struct rta_topology *topology)
{
	struct rta_image *header = &reader->job.header;
	struct rta_error *error = reader->job.error;

	if (!only_padding_is_left(reader))
		return rta_fail(error, -EINVAL, "its size does not follow from its counts");
	if (!is_tree(topology, header))
		return rta_fail(error, -EINVAL, "its nodes do not form a tree within the limits");
	header->node_count = topology->node_count;
	header->leaf_count = topology->leaf_count;
	if (rta_image_compute_size(header) > reader->job.room)
		return rta_fail(error, -EINVAL,
				"it needs %" PRIu64 " bytes, but has room for %" PRIu64,
				header->size, reader->job.room);
	return 0;
}
