// SPDX-License-Identifier: MIT
/* Spatial splits. The audit of every result checks that the pieces cover their triangles. */
#include "samples.h"

/* saved/splits-v1.1.bin holds this many planks, and must open for ever. */
#define SAVED_PLANKS 6

static struct audit audit_of(struct host *host, const struct sample *sample)
{
	return audit_image(host_at(host, must_build(host, &sample->inputs)));
}

static void splits_shrink_the_boxes_within_the_prebuild_size(void **state)
{
	static const uint32_t without[] = { RTA_BUILD_PREFER_FAST_BUILD, RTA_BUILD_ALLOW_UPDATE,
					    RTA_BUILD_MINIMIZE_MEMORY };
	struct host *host = *state;
	struct sample sample;
	struct audit split;

	sample_planks(host, &sample, 0, 1000);
	split = audit_of(host, &sample);
	assert_in_range(split.leaves, 1900, 2000);
	assert_int_equal(split.enabled, 2000);
	for (size_t i = 0; i < ARRAY_SIZE(without); i++) {
		struct audit whole;

		sample.inputs.flags = without[i];
		whole = audit_of(host, &sample);
		assert_int_equal(whole.pieces, 0);
		assert_true(split.area < 0.7 * whole.area);
	}
}

static void a_regular_mesh_is_left_whole(void **state)
{
	struct sample sample;

	sample_grids(*state, &sample, RTA_BUILD_PREFER_FAST_TRACE, 30);
	assert_int_equal(audit_of(*state, &sample).pieces, 0);
}

static void a_huge_ground_plane_stops_no_splits(void **state)
{
	const float ground[3][3] = { { -1e5f, -9, -1e5f }, { 1e5f, -9, -1e5f }, { 0, -9, 1e5f } };
	const float other_half[3][3] = { { -1e5f, -9, -1e5f },
					 { 0, -9, 1e5f },
					 { -1e5f, -9, 1e5f } };
	struct sample sample;

	sample_planks(*state, &sample, 0, 1000);
	memcpy(sample.vertices, ground, sizeof(ground));
	memcpy(sample.vertices + 3, other_half, sizeof(other_half));
	assert_in_range(audit_of(*state, &sample).pieces, 1000, 2000);
}

/* Inactive triangles take no leaves, so they make room for many pieces. */
static void pieces_cover_their_triangles_at_any_scale(void **state)
{
	static const struct {
		float scale, offset;
	} places[] = { { 1, 0 },	{ 1, 1e4f },	 { 0x1p-112f, 0 },
		       { 0x1p-90f, 0 }, { 0x1p120f, 0 }, { 0x1p116f, -0x1.ep124f } };
	struct host *host = *state;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(places); i++) {
		uint32_t active = i % 2 ? 4 : 400;
		struct sample sample;
		struct audit audit;

		sample_planks(host, &sample, RTA_BUILD_PREFER_FAST_TRACE, 1000);
		for (uint32_t v = 0; v < 6000; v++)
			for (int axis = 0; axis < 3; axis++)
				sample.vertices[v][axis] =
					v >= 3 * active ?
						NAN :
						sample.vertices[v][axis] * places[i / 2].scale +
							places[i / 2].offset;
		audit = audit_of(host, &sample);
		assert_int_equal(audit.primitives, active);
		assert_true(audit.pieces > active);
		host_forget(host, 0);
	}
}

static void the_pieces_do_not_depend_on_threads(void **state)
{
	struct host *host = *state;
	struct rta_pool *pool = host->env.pool;
	rta_address shared, alone;
	struct sample sample;

	sample_planks(host, &sample, 0, 20000);
	shared = must_build(host, &sample.inputs);
	host->env.pool = NULL;
	alone = must_build(host, &sample.inputs);
	host->env.pool = pool;
	assert_true(same_contents(host, shared, alone));
}

static uint8_t minor_version(const struct host *host, rta_address data)
{
	const struct rta_serialized_header *header = host_at(host, data);

	assert_int_equal(rta_accel_check_identifier(&header->identifier),
			 RTA_IDENTIFIER_COMPATIBLE);
	return header->identifier.version[1];
}

static void splits_survive_serialization_and_only_they_raise_its_version(void **state)
{
	struct host *host = *state;
	rta_address built, data, loaded, rebuilt;
	struct sample sample;

	sample_planks(host, &sample, 0, 500);
	built = must_build(host, &sample.inputs);
	data = host_serialize(host, built);
	assert_int_equal(minor_version(host, data), 1);
	assert_int_equal(host_deserialize(host, data, &loaded), 0);
	assert_true(same_contents(host, built, loaded));
	assert_memory_equal(host_at(host, data), host_at(host, host_serialize(host, loaded)),
			    host_size(host, data));
	assert_int_equal(host_rebuild(host, built, &rebuilt), 0);
	assert_true(same_contents(host, built, rebuilt));

	sample_grids(host, &sample, 0, 5);
	assert_int_equal(
		minor_version(host, host_serialize(host, must_build(host, &sample.inputs))), 0);
}

/* With the checksum put right, the data may load, but only with all pieces of every triangle. */
static void the_saved_file_opens_and_no_flipped_bit_loses_a_piece(void **state)
{
	struct host *host = *state;
	rta_address saved = sample_saved(host, "splits-v1.1"), loaded;

	assert_int_equal(host_deserialize(host, saved, &loaded), 0);
	assert_int_equal(audit_image(host_at(host, loaded)).enabled, 2 * SAVED_PLANKS);
	assert_true(audit_image(host_at(host, loaded)).pieces > 2);
	for (size_t bit = 0; bit < 8 * host_size(host, saved); bit++) {
		rta_address data = host_add(host, host_at(host, saved), host_size(host, saved));
		struct rta_serialized_header *header = host_at(host, data);

		((uint8_t *)header)[bit / 8] ^= 1 << bit % 8;
		header->deserialized_size &= 0xffff;
		host_reseal(host, data);
		if (!host_deserialize(host, data, &loaded))
			assert_int_equal(audit_image(host_at(host, loaded)).primitives,
					 2 * SAVED_PLANKS);
		host_forget(host, 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(splits_shrink_the_boxes_within_the_prebuild_size),
		HOST_TEST(a_regular_mesh_is_left_whole),
		HOST_TEST(a_huge_ground_plane_stops_no_splits),
		HOST_TEST(pieces_cover_their_triangles_at_any_scale),
		HOST_TEST(the_pieces_do_not_depend_on_threads),
		HOST_TEST(splits_survive_serialization_and_only_they_raise_its_version),
		HOST_TEST(the_saved_file_opens_and_no_flipped_bit_loses_a_piece),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
