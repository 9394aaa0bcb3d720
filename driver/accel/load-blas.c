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
	bool *placed;			  /* by number: whether a leaf has it */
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

static bool claim(struct saved *saved, uint32_t geometry, uint32_t primitive)
{
	const struct rta_geometry_record *record = &saved->records[geometry];
	uint32_t number = record->first + primitive;

	if (primitive >= record->count || saved->placed[number])
		return false;
	saved->placed[number] = true;
	return true;
}

static bool claim_leaf(struct saved *saved, const struct rta_leaf_desc *desc)
{
	struct rta_leaf_desc lone = rta_single_leaf(desc->geometry, desc->primitive[0]);
	uint32_t index = desc->geometry;

	if (index >= saved->primitives.geometry_count || !claim(saved, index, desc->primitive[0]))
		return false;
	if (!memcmp(desc, &lone, sizeof(lone)))
		return true;
	return !saved->primitives.aabbs && claim(saved, index, desc->primitive[1]) &&
	       names_each(desc->corners[0], 0) && names_each(desc->corners[1], 1) &&
	       !desc->reserved &&
	       rta_pair_is_joined(&saved->primitives.geometries[index], desc, false) &&
	       (!saved->activity || rta_pair_is_joined(&saved->originals[index], desc, true));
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
	return needs_leaf == saved->placed[number];
}

static int check_leaves(struct saved *saved, struct rta_job *job)
{
	struct rta_error *error = job->error;

	for (uint32_t i = 0; i < saved->topology.leaf_count; i++) {
		if (rta_job_cancelled(job))
			return rta_job_poll(job);
		if (!claim_leaf(saved, &saved->descs[i]))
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
			if (active != saved->placed[record->first + i] ||
			    (saved->activity && !suits_updates(saved, &saved->originals[g], i)))
				return rta_fail(
					error, -EINVAL,
					"primitive %u of geometries[%u] does not fit the leaves", i,
					g);
		}
	}
	return 0;
}

static int write_image(const struct saved *saved, struct rta_job *job)
{
	int ret = rta_blas_write(job, &saved->primitives, &saved->topology, saved->descs);
	struct rta_sections at;

	if (ret)
		return ret;
	at = rta_image_sections(job->output);
	memcpy(rta_image_at(job->output, at.records), saved->records, at.activity - at.records);
	if (saved->activity)
		memcpy(rta_image_at(job->output, at.activity), saved->activity,
		       at.end - at.activity);
	return 0;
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
	saved.placed = calloc(job->header.summary.primitives + 1, sizeof(*saved.placed));
	ret = rta_primitives_init(&saved.primitives, job);
	if (!saved.topology.leaves || !saved.originals || !saved.placed)
		ret = rta_fail_memory(job->error);
	if (!ret) {
		open_geometries(&saved, &job->header);
		ret = rta_primitives_validate(&saved.primitives, job, NULL);
	}
	if (!ret)
		ret = check_leaves(&saved, job);
	if (!ret)
		ret = write_image(&saved, job);
	rta_primitives_release(&saved.primitives);
	free(saved.placed);
	free(saved.originals);
	free(saved.topology.leaves);
	return ret;
}
