// SPDX-License-Identifier: MIT
/* Deserializing a BLAS. */
#include "accel/load-blas.h"

#include "accel/blas.h"
#include "accel/decode.h"
#include "accel/pairs.h"
#include "accel/validate.h"

struct saved {
	const struct rta_geometry_record *records;
	const uint8_t *positions;
	const struct rta_leaf_desc *descs;
	struct rta_topology topology;
	const uint8_t *activity, *indices; /* if it allows updates */

	struct rta_primitives primitives; /* over the positions, which have no indices */
	struct rta_geometry *originals;	  /* the records, with their indices */
	uint32_t *leaf_of;		  /* by number: 0, or 1 + the leaf with its first piece */
};

/* Only AABBs have no vertex format. */
static struct rta_geometry_desc describe(const struct rta_geometry_record *record)
{
	struct rta_geometry_desc desc = { .flags = record->flags };

	if (!record->vertex_format) {
		desc.type = RTA_GEOMETRY_AABBS;
		desc.aabbs.count = record->count;
		return desc;
	}
	desc.triangles = (struct rta_triangles_desc){
		.transform = record->has_transform,
		.index_format = record->index_format,
		.vertex_format = record->vertex_format,
		.index_count = record->index_format ? 3 * record->count : 0,
		.vertex_count = record->vertex_count,
		.vertices.stride = 4, /* which suits every format */
	};
	return desc;
}

/* The records must be those that some valid descriptors give. */
static int check_records(struct rta_reader *reader, const struct rta_geometry_record *records)
{
	struct rta_job *job = &reader->job;
	uint32_t count = reader->contents->count, first = 0;
	struct rta_geometry_desc *descs = rta_work_array(count, sizeof(*descs));
	struct rta_build_inputs inputs = {
		.type = RTA_BOTTOM_LEVEL,
		.flags = reader->contents->flags,
		.count = count,
		.geometries = descs,
	};
	int ret;

	if (!descs)
		return rta_fail_memory(job->error);
	for (uint32_t i = 0; i < count; i++)
		descs[i] = describe(&records[i]);
	ret = rta_check_inputs(&inputs, &job->header, job->error);
	for (uint32_t i = 0; !ret && i < count; i++) {
		struct rta_geometry_record expected = rta_record_geometry(&descs[i], first);

		if (memcmp(&expected, &records[i], sizeof(expected)) != 0)
			ret = rta_fail(job->error, -EINVAL, "geometries[%u] contradicts itself", i);
		first += expected.count;
	}
	free(descs);
	return ret;
}

static int find_parts(struct rta_reader *reader, struct saved *saved)
{
	const struct rta_image *header = &reader->job.header;
	struct rta_topology *topology = &saved->topology;
	int ret;

	saved->records = rta_reader_take(reader, reader->contents->count, sizeof(*saved->records));
	if (reader->overrun || reader->header->pointer_count)
		return rta_fail(reader->job.error, -EINVAL,
				"its size does not follow from its counts");
	ret = check_records(reader, saved->records);
	if (ret)
		return ret;
	reader->job.header.has_splits = rta_identifier_has_splits(&reader->header->identifier);
	if (header->has_splits &&
	    (rta_is_updatable(header) || header->summary.geometry_type == RTA_GEOMETRY_AABBS))
		return rta_fail(reader->job.error, -EINVAL, "it has splits, where none can be");
	topology->node_count = reader->contents->node_count;
	topology->leaf_count = reader->contents->leaf_count;
	saved->positions = rta_reader_take(reader, header->summary.primitives,
					   rta_primitive_bytes(&header->summary));
	saved->descs = rta_reader_take(reader, topology->leaf_count, sizeof(*saved->descs));
	topology->nodes = (struct rta_child_counts *)rta_reader_take(reader, topology->node_count,
								     sizeof(*topology->nodes));
	if (rta_is_updatable(header)) {
		saved->activity =
			rta_reader_take(reader, DIV_ROUND_UP(header->summary.primitives, 8), 1);
		saved->indices = rta_reader_take(reader, header->index_bytes, 1);
	}
	return rta_reader_check_topology(reader, topology);
}

static void open_geometries(struct saved *saved, const struct rta_image *header)
{
	size_t each = rta_primitive_bytes(&header->summary);
	const uint8_t *indices = saved->indices;

	for (uint32_t i = 0; i < header->count; i++) {
		struct rta_geometry_record record = saved->records[i];

		saved->originals[i] = (struct rta_geometry){
			.record = record,
			.indices = indices,
			.index_size = rta_index_size(record.index_format),
		};
		if (indices)
			indices += rta_index_bytes(&saved->originals[i]);
		record.vertex_count = 3 * record.count;
		saved->primitives.geometries[i] = (struct rta_geometry){
			.record = record,
			.elements = saved->positions + record.first * each,
			.stride = saved->primitives.aabbs ? each : each / 3,
		};
	}
}

/* Whether @corners is a permutation of the three vertices from @least on. */
static bool names_each(uint8_t corners, unsigned int least)
{
	unsigned int named = 0;

	for (unsigned int k = 0; k < 3; k++)
		named |= 1 << rta_corner_vertex(corners, k);
	return named == 7U << least && !(corners >> 6);
}

static bool claim(struct saved *saved, uint32_t leaf, uint32_t geometry, uint32_t primitive)
{
	const struct rta_geometry_record *record = &saved->records[geometry];
	uint32_t number = record->first + primitive;

	if (primitive >= record->count || saved->leaf_of[number])
		return false;
	saved->leaf_of[number] = 1 + leaf;
	return true;
}

static bool claim_leaf(struct saved *saved, uint32_t leaf)
{
	const struct rta_leaf_desc *desc = &saved->descs[leaf];
	struct rta_leaf_desc single = rta_single_leaf(desc->geometry, desc->primitive[0]);
	uint32_t index = desc->geometry;

	if (index >= saved->primitives.geometry_count ||
	    !claim(saved, leaf, index, desc->primitive[0]))
		return false;
	single.last_piece = desc->last_piece;
	if (!memcmp(desc, &single, sizeof(single)))
		return true;
	return !saved->primitives.aabbs && claim(saved, leaf, index, desc->primitive[1]) &&
	       names_each(desc->corners[0], 0) && names_each(desc->corners[1], 1) &&
	       rta_pair_is_joined(&saved->primitives.geometries[index], desc, false) &&
	       (!saved->activity || rta_pair_is_joined(&saved->originals[index], desc, true));
}

static bool is_allowed_piece(const struct rta_leaf_desc *desc, const struct rta_image *header)
{
	return desc->piece <= desc->last_piece && (header->has_splits || !desc->last_piece);
}

/*
 * An update rewrites the existing leaves, so there must be one for just those primitives that
 * can ever be hit.
 */
static bool suits_updates(const struct saved *saved, const struct rta_geometry *original,
			  uint32_t primitive)
{
	uint32_t number = original->record.first + primitive, at[3];
	bool needs_leaf = rta_test_bit(saved->activity, number);

	if (!saved->primitives.aabbs) {
		for (unsigned int k = 0; k < 3; k++) {
			at[k] = rta_corner_index(original, primitive, k);
			if (at[k] >= original->record.vertex_count)
				return false;
		}
		needs_leaf &= !rta_any_two_equal(at[0], at[1], at[2]);
	}
	return needs_leaf == !!saved->leaf_of[number];
}

static int check_leaves(struct saved *saved, struct rta_job *job)
{
	struct rta_error *error = job->error;

	for (uint32_t i = 0; i < saved->topology.leaf_count; i++) {
		if (rta_job_cancelled(job))
			return rta_job_poll(job);
		if (!is_allowed_piece(&saved->descs[i], &job->header) ||
		    (!saved->descs[i].piece && !claim_leaf(saved, i)))
			return rta_fail(error, -EINVAL, "leaf %u does not fit the primitives", i);
		saved->topology.leaves[i] = i;
	}
	for (uint32_t g = 0; g < saved->primitives.geometry_count; g++) {
		const struct rta_geometry_record *record = &saved->records[g];

		for (uint32_t i = 0; i < record->count; i++) {
			bool active = saved->primitives.states[record->first + i] !=
				      RTA_PRIMITIVE_INACTIVE;

			if (rta_job_cancelled(job))
				return rta_job_poll(job);
			if (active != !!saved->leaf_of[record->first + i] ||
			    (saved->activity && !suits_updates(saved, &saved->originals[g], i)))
				return rta_fail(
					error, -EINVAL,
					"primitive %u of geometries[%u] does not fit the leaves", i,
					g);
		}
	}
	return 0;
}

/* Returns 0, or 1 + the leaf that is the first piece of @desc and agrees with it. */
static uint32_t first_piece_of(const struct saved *saved, struct rta_leaf_desc desc)
{
	uint32_t leaf;

	if (desc.geometry >= saved->primitives.geometry_count ||
	    desc.primitive[0] >= saved->records[desc.geometry].count)
		return 0;
	leaf = saved->leaf_of[saved->records[desc.geometry].first + desc.primitive[0]];
	desc.piece = 0;
	return leaf && !memcmp(&saved->descs[leaf - 1], &desc, sizeof(desc)) ? leaf : 0;
}

/*
 * A missing piece would be a hole in its triangles. So each piece that the first ones call for
 * gets a slot. There must be as many slots as leaves, and each leaf must fill a different one.
 */
static int fill_slots(const struct saved *saved, struct rta_job *job, uint32_t *first_slots,
		      bool *filled)
{
	uint32_t count = saved->topology.leaf_count;
	uint64_t slots = 0;

	for (uint32_t i = 0; i < count; i++) {
		first_slots[i] = slots;
		slots += saved->descs[i].piece ? 0 : saved->descs[i].last_piece + 1;
	}
	if (slots != count)
		return rta_fail(job->error, -EINVAL,
				"its leaves lack some pieces, or have too many");
	memset(filled, 0, count * sizeof(*filled));
	for (uint32_t i = 0; i < count && !rta_job_cancelled(job); i++) {
		uint32_t first = first_piece_of(saved, saved->descs[i]);

		if (!first || filled[first_slots[first - 1] + saved->descs[i].piece])
			return rta_fail(job->error, -EINVAL, "leaf %u is a stray piece", i);
		filled[first_slots[first - 1] + saved->descs[i].piece] = true;
	}
	return rta_job_poll(job);
}

static int check_pieces(const struct saved *saved, struct rta_job *job)
{
	uint32_t *first_slots = rta_work_array(saved->topology.leaf_count, sizeof(*first_slots));
	bool *filled = rta_work_array(saved->topology.leaf_count, sizeof(*filled));
	int ret = first_slots && filled ? fill_slots(saved, job, first_slots, filled) :
					  rta_fail_memory(job->error);

	free(filled);
	free(first_slots);
	return ret;
}

static int write_image(const struct saved *saved, struct rta_job *job)
{
	int ret = rta_blas_write(job, &saved->primitives, &saved->topology, saved->descs);
	struct rta_sections at;

	if (ret)
		return ret;
	at = rta_image_sections(job->output);
	memcpy(rta_image_at(job->output, at.records), saved->records, at.activity - at.records);
	return rta_job_copy(job, rta_image_at(job->output, at.activity), saved->activity,
			    at.end - at.activity);
}

int rta_load_blas(struct rta_reader *reader)
{
	struct rta_job *job = &reader->job;
	struct saved saved = { 0 };
	int ret = find_parts(reader, &saved);

	if (ret)
		return ret;
	saved.topology.leaves =
		rta_work_array(saved.topology.leaf_count, sizeof(*saved.topology.leaves));
	saved.originals = rta_work_array(job->header.count, sizeof(*saved.originals));
	saved.leaf_of = calloc(job->header.summary.primitives + 1, sizeof(*saved.leaf_of));
	ret = rta_primitives_init(&saved.primitives, job);
	if (!saved.topology.leaves || !saved.originals || !saved.leaf_of)
		ret = rta_fail_memory(job->error);
	if (!ret) {
		open_geometries(&saved, &job->header);
		ret = rta_primitives_validate(&saved.primitives, job, NULL);
	}
	if (!ret)
		ret = check_leaves(&saved, job);
	if (!ret && job->header.has_splits)
		ret = check_pieces(&saved, job);
	if (!ret)
		ret = write_image(&saved, job);
	rta_primitives_release(&saved.primitives);
	free(saved.leaf_of);
	free(saved.originals);
	free(saved.topology.leaves);
	return ret;
}
