// SPDX-License-Identifier: MIT
/* Compacted, decoded and serialized copies. */
#include <float.h>

#include "accel/serialized.h"
#include "samples.h"

/* Each has a file in saved/, written by release 0.1. Those must open for ever. */
enum kind {
	TRIANGLES,
	AABBS,
	INSTANCES,
	KINDS
};

struct subject {
	struct sample sample;
	struct rta_build_inputs inputs;
	rta_address structure;
};

static void make(struct host *host, struct subject *s, enum kind kind, uint32_t flags)
{
	if (kind == AABBS) {
		sample_aabbs(host, &s->sample, flags, 12);
	} else {
		sample_grids(host, &s->sample, flags, 3);
		s->sample.indices[52] = s->sample.indices[53];
	}
	s->sample.vertices[0][0] = NAN;
	s->inputs = s->sample.inputs;
	s->structure = must_build(host, &s->inputs);
	if (kind == INSTANCES) {
		sample_instances(host, &s->inputs, flags, 12, s->structure)[3].structure = 0;
		s->structure = must_build(host, &s->inputs);
	}
}

/* Triangles: one is inactive, one repeats an index. The others have one inactive each. */
static const uint64_t enabled[KINDS] = { 34, 11, 11 };

static rta_address *pointers_of(struct host *host, rta_address data)
{
	return host_at(host, data + sizeof(struct rta_serialized_header));
}

static void a_round_trip_gives_the_same_structure(void **state)
{
	struct host *host = *state;

	for (int i = 0; i < 2 * KINDS; i++) {
		uint32_t flags = RTA_BUILD_ALLOW_COMPACTION | i % 2 * RTA_BUILD_ALLOW_UPDATE;
		rta_address data, loaded, compacted, again;
		struct subject s;

		make(host, &s, i / 2, flags);
		data = host_serialize(host, s.structure);
		assert_int_equal(host_deserialize(host, data, &loaded), 0);
		compacted = host_add(host, NULL, host_describe(host, s.structure).size);
		rta_accel_compact(host_at(host, s.structure), host_at(host, compacted));
		assert_int_equal(host_size(host, loaded), host_size(host, compacted));
		assert_memory_equal(host_at(host, loaded), host_at(host, compacted),
				    host_size(host, loaded));
		again = host_serialize(host, loaded);
		assert_memory_equal(host_at(host, data), host_at(host, again),
				    host_size(host, data));
	}
}

static void a_structure_whose_updates_have_ended_loads(void **state)
{
	struct host *host = *state;

	for (enum kind kind = 0; kind < KINDS; kind++) {
		rta_address last, loaded;
		struct subject s;

		make(host, &s, kind, RTA_BUILD_ALLOW_UPDATE);
		s.inputs.flags = RTA_BUILD_PERFORM_UPDATE;
		assert_int_equal(host_update(host, &s.inputs, s.structure, &last), 0);
		assert_int_equal(host_deserialize(host, host_serialize(host, last), &loaded), 0);
		assert_int_equal(audit_image(host_at(host, loaded)).enabled, enabled[kind]);
		assert_in_range(host_size(host, loaded), 0, host_describe(host, last).size);
	}
}

static rta_address read_saved(struct host *host, enum kind kind)
{
	static const char *const names[KINDS] = { "triangles-v1", "aabbs-v1", "instances-v1" };

	return sample_saved(host, names[kind]);
}

static void files_of_version_1_open_and_update(void **state)
{
	struct host *host = *state;

	for (enum kind kind = 0; kind < KINDS; kind++) {
		rta_address data = read_saved(host, kind), loaded, updated;
		struct subject s;

		make(host, &s, kind, RTA_BUILD_ALLOW_UPDATE);
		if (kind == INSTANCES)
			*pointers_of(host, data) = host_describe(host, s.structure).uses[0];
		assert_int_equal(host_deserialize(host, data, &loaded), 0);
		assert_int_equal(audit_image(host_at(host, loaded)).enabled, enabled[kind]);
		assert_int_equal(rta_accel_check_blases(&host->env, host_at(host, loaded), NULL),
				 0);

		/* It holds these very inputs if updating to them changes nothing. */
		assert_int_equal(host_update(host, &s.inputs, loaded, &updated), 0);
		assert_true(same_contents(host, loaded, updated));
	}
}

static void a_tlas_knows_its_blases(void **state)
{
	struct host *host = *state;
	struct subject tlas, other;
	rta_address data, loaded;

	make(host, &tlas, INSTANCES, 0);
	make(host, &other, AABBS, 0);
	data = host_serialize(host, tlas.structure);
	*pointers_of(host, data) = other.structure;
	assert_int_equal(host_deserialize(host, data, &loaded), 0);
	assert_refused(host,
		       rta_accel_check_blases(&host->env, host_at(host, loaded), &host->error),
		       -EINVAL, "not the one that it was built on");
	*pointers_of(host, data) = 0;
	assert_refused(host, host_deserialize(host, data, &loaded), -EINVAL, "pointers[0] is 0");
}

/* Instance 3 is inactive, so nothing else misses it when its leaf goes to another. */
static void an_instance_in_two_leaves_is_refused(void **state)
{
	struct host *host = *state;
	struct rta_contents *contents;
	rta_address data, loaded;
	struct subject tlas;
	uint32_t *leaves;

	make(host, &tlas, INSTANCES, RTA_BUILD_ALLOW_UPDATE);
	data = host_serialize(host, tlas.structure);
	contents = rta_serialized_contents(host_at(host, data));
	leaves = (void *)((char *)(contents + 1) +
			  contents->count * sizeof(struct rta_instance_desc) +
			  sizeof(struct rta_blas_summary));
	for (uint32_t i = 0; i < contents->leaf_count; i++)
		if (leaves[i] == 3)
			leaves[i] = 2;
	host_reseal(host, data);
	assert_refused(host, host_deserialize(host, data, &loaded), -EINVAL,
		       "no instance of its own");
}

static void foreign_and_short_data_is_refused(void **state)
{
	struct host *host = *state;
	rta_address data = read_saved(host, AABBS), loaded;
	struct rta_serialized_header *header = host_at(host, data);

	for (uint64_t size = 0; size < header->size; size++) {
		assert_refused(host, host_deserialize(host, host_add(host, header, size), &loaded),
			       -EINVAL, "cut short");
		host_forget(host, 1);
	}
	assert_int_equal(rta_accel_check_identifier(&header->identifier),
			 RTA_IDENTIFIER_COMPATIBLE);
	header->identifier.version[0]++;
	assert_int_equal(rta_accel_check_identifier(&header->identifier),
			 RTA_IDENTIFIER_INCOMPATIBLE_VERSION);
	assert_refused(host, host_deserialize(host, data, &loaded), -EINVAL, "version");
	header->identifier.guid[15]++;
	assert_int_equal(rta_accel_check_identifier(&header->identifier),
			 RTA_IDENTIFIER_UNRECOGNIZED);
	assert_refused(host, host_deserialize(host, data, &loaded), -EINVAL, "identifier");
}

/* With the checksum put right, the data may load, but only as a sound tree that lacks nothing. */
static void damage(struct host *host, enum kind kind, rta_address original, size_t bit)
{
	const size_t header_size = sizeof(struct rta_serialized_header);
	rta_address data = host_add(host, host_at(host, original), host_size(host, original));
	struct rta_serialized_header *header = host_at(host, data);
	rta_address loaded;

	if (kind == INSTANCES && bit / 8 - header_size < sizeof(rta_address))
		return;
	((uint8_t *)header)[bit / 8] ^= 1 << bit % 8;
	header->deserialized_size &= 0xffff;
	if (!memcmp(header, host_at(host, original), host_size(host, data)))
		return;
	assert_int_equal(host_deserialize(host, data, &loaded), -EINVAL);
	host_reseal(host, data);
	if (!host_deserialize(host, data, &loaded))
		assert_int_equal(audit_image(host_at(host, loaded)).primitives,
				 enabled[kind] + (kind == INSTANCES));
}

static void no_flipped_bit_gives_a_bad_tree(void **state)
{
	struct host *host = *state;

	for (enum kind kind = 0; kind < KINDS; kind++) {
		rta_address original = read_saved(host, kind);

		for (size_t bit = 0; bit < 8 * host_size(host, original); bit++) {
			damage(host, kind, original, bit);
			host_forget(host, 1);
		}
		host_forget(host, 0);
	}
}

static void decoded_geometries_are_the_inputs_in_order(void **state)
{
	const struct rta_geometry_desc *descs;
	struct host *host = *state;
	rta_address decoded, rebuilt;
	float(*vertices)[3];
	struct subject s;

	make(host, &s, TRIANGLES, 0);
	decoded = host_add(host, NULL, rta_accel_decoded_size(host_at(host, s.structure)));
	rta_accel_decode(host_at(host, s.structure), host_at(host, decoded), decoded);
	descs = host_at(host, decoded + sizeof(struct rta_decoded_header));
	vertices = host_at(host, descs[1].triangles.vertices.address);
	assert_true(isnan(vertices[0][0]) && isnan(vertices[51][0]));
	for (int i = 3; i < 51; i++)
		assert_memory_equal(vertices[i], s.sample.vertices[s.sample.indices[i]],
				    sizeof(*vertices));

	make(host, &s, AABBS, 0);
	assert_int_equal(host_rebuild(host, s.structure, &rebuilt), 0);
	assert_true(same_contents(host, s.structure, rebuilt));
}

static void unbounded_aabbs_decode_to_the_limit_of_space(void **state)
{
	const float limit = 0x1p125f;
	const struct rta_aabb given[] = {
		{ { FLT_MAX, FLT_MAX, FLT_MAX }, { -FLT_MAX, -FLT_MAX, -FLT_MAX } },
		{ { -INFINITY, -1, -FLT_MAX }, { INFINITY, 0, FLT_MAX } },
		{ { INFINITY, -INFINITY, 2 }, { 0, INFINITY, 4 } },
		{ { INFINITY, 0, 0 }, { FLT_MAX, 2, 2 } },
	};
	const struct rta_aabb expected[] = {
		{ { 0, 0, 0 }, { 0, 0, 0 } },
		{ { -limit, -1, -limit }, { limit, 0, limit } },
		{ { limit, 0, 3 }, { limit, 0, 3 } },
		{ { limit, 1, 1 }, { limit, 1, 1 } },
	};
	const struct rta_geometry_desc *desc;
	rta_address built, decoded, rebuilt;
	struct host *host = *state;
	struct sample sample;

	sample_aabbs(host, &sample, 0, ARRAY_SIZE(given));
	memcpy(sample.vertices, given, sizeof(given));
	built = must_build(host, &sample.inputs);
	decoded = host_add(host, NULL, rta_accel_decoded_size(host_at(host, built)));
	rta_accel_decode(host_at(host, built), host_at(host, decoded), decoded);
	desc = host_at(host, decoded + sizeof(struct rta_decoded_header));
	assert_memory_equal(host_at(host, desc->aabbs.aabbs.address), expected, sizeof(expected));
	assert_int_equal(host_rebuild(host, built, &rebuilt), 0);
	assert_true(same_contents(host, built, rebuilt));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(a_round_trip_gives_the_same_structure),
		HOST_TEST(a_structure_whose_updates_have_ended_loads),
		HOST_TEST(files_of_version_1_open_and_update),
		HOST_TEST(a_tlas_knows_its_blases),
		HOST_TEST(an_instance_in_two_leaves_is_refused),
		HOST_TEST(foreign_and_short_data_is_refused),
		HOST_TEST(no_flipped_bit_gives_a_bad_tree),
		HOST_TEST(decoded_geometries_are_the_inputs_in_order),
		HOST_TEST(unbounded_aabbs_decode_to_the_limit_of_space),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
