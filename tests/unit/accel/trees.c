// SPDX-License-Identifier: MIT
/* The trees that builds make. Every one of them is audited against abi.h. */
#include "../../support/random.h"
#include "samples.h"

static struct audit build_and_audit(struct host *host, const struct rta_build_inputs *inputs)
{
	unsigned int kept = host->count;
	struct audit audit = audit_image(host_at(host, must_build(host, inputs)));

	host_forget(host, kept);
	return audit;
}

static void hard_inputs_give_sound_trees_of_every_primitive(void **state)
{
	static const uint32_t counts[] = { 0, 1, 2, 3, 8, 9, 10, 17, 65, 241, 5000 };
	struct host *host = *state;
	struct sample sample;

	for (enum spread spread = 0; spread < SPREADS; spread++) {
		for (size_t c = 0; c < ARRAY_SIZE(counts); c++) {
			sample_spread(host, &sample, spread, counts[c]);
			for (size_t p = 0; p < ARRAY_SIZE(preferences); p++) {
				sample.inputs.flags = preferences[p];
				assert_int_equal(build_and_audit(host, &sample.inputs).primitives,
						 counts[c]);
			}
			host_forget(host, 0);
		}
	}
}

static void a_tlas_over_all_scales_stops_at_its_depth(void **state)
{
	struct rta_instance_desc *instances;
	struct rta_build_inputs inputs;
	struct host *host = *state;
	struct sample sample;
	struct audit audit;

	sample_aabbs(host, &sample, 0, 1);
	instances = sample_instances(host, &inputs, 0, 964, must_build(host, &sample.inputs));
	for (int i = 0; i < 964; i++)
		for (int axis = 0; axis < 3; axis++)
			instances[i].transform[axis][axis] = instances[i].transform[axis][3] =
				ldexpf(1, i / 4 - 120);
	audit = build_and_audit(host, &inputs);
	assert_int_equal(audit.enabled, 964);
	assert_int_equal(audit.depth, RTA_MAX_TOP_DEPTH);
	inputs.flags = RTA_BUILD_PREFER_FAST_BUILD;
	audit = build_and_audit(host, &inputs);
	assert_int_equal(audit.enabled, 964);
	assert_int_equal(audit.depth, RTA_MAX_TOP_DEPTH);
}

static void a_tlas_leaves_out_what_cannot_be_hit(void **state)
{
	struct rta_instance_desc *instances;
	struct rta_build_inputs inputs;
	struct rta_accel_info info;
	struct host *host = *state;
	struct sample sample;

	sample_aabbs(host, &sample, 0, 1);
	instances = sample_instances(host, &inputs, 0, 5, must_build(host, &sample.inputs));
	sample_aabbs(host, &sample, 0, 0);
	instances[0].structure = must_build(host, &sample.inputs);
	instances[1].structure = 0;
	instances[2].transform[1][1] = 0;
	instances[3].mask = 0;
	info = host_describe(host, must_build(host, &inputs));
	assert_true(info.root_offset && info.root_is_instance);
	assert_int_equal(info.use_count, 2);
	inputs.count = 4;
	assert_int_equal(host_describe(host, must_build(host, &inputs)).root_offset, 0);
}

static void images_do_not_depend_on_threads_or_on_what_memory_held(void **state)
{
	struct rta_pool *other;
	struct host *host = *state;
	struct sample sample;

	sample_grids(host, &sample, 0, 100);
	for (size_t p = 0; p < 2 * ARRAY_SIZE(preferences); p++) {
		struct rta_pool *usual = host->env.pool;
		rta_address first, second;

		sample.inputs.flags = preferences[p / 2] | p % 2 * RTA_BUILD_ALLOW_UPDATE;
		first = must_build(host, &sample.inputs);
		second = host_add(host, NULL, host_size(host, first));
		memset(host_at(host, second), ~HOST_JUNK, host_size(host, second));
		assert_int_equal(rta_pool_create(p % 3 ? 1 : 5, &other, NULL), 0);
		host->env.pool = other;
		assert_int_equal(
			rta_accel_build(&host->env, &sample.inputs, host_at(host, second), NULL),
			0);
		host->env.pool = usual;
		rta_pool_destroy(other);
		assert_memory_equal(host_at(host, first), host_at(host, second),
				    host_describe(host, first).size);
	}
}

static void neighbours_share_leaves_with_or_without_indices(void **state)
{
	const uint32_t triangles = 2 * 20 * 20;
	struct host *host = *state;
	struct sample grids, soup;

	sample_grids(host, &grids, 0, 20);
	sample_soup(host, &soup, 0, triangles);
	for (uint32_t i = 0; i < 3 * triangles; i++)
		memcpy(soup.vertices[i], grids.vertices[grids.indices[i]], sizeof(float[3]));
	assert_in_range(host_describe(host, must_build(host, &grids.inputs)).size, 0,
			2 * triangles * 44);
	assert_in_range(host_describe(host, must_build(host, &soup.inputs)).size, 0,
			triangles * 44);

	soup.inputs.flags = RTA_BUILD_PREFER_FAST_BUILD;
	assert_int_equal(build_and_audit(host, &soup.inputs).leaves, triangles / 2);

	/* An update could part vertices that only happen to coincide. */
	soup.inputs.flags = RTA_BUILD_ALLOW_UPDATE;
	assert_int_equal(build_and_audit(host, &soup.inputs).leaves, triangles);
}

static void neighbours_are_found_in_any_order(void **state)
{
	const uint32_t triangles = 2 * 150 * 150;
	struct random random = { 1 };
	struct host *host = *state;
	struct sample sample;
	uint32_t(*indices)[3], kept[3];

	sample_grids(host, &sample, 0, 150);
	indices = (void *)sample.indices;
	for (uint32_t i = 1; i < triangles; i++) {
		uint32_t j = random_below(&random, i);

		memcpy(kept, indices[i], sizeof(kept));
		memcpy(indices[i], indices[j], sizeof(kept));
		memcpy(indices[j], kept, sizeof(kept));
	}
	sample.inputs.geometries++;
	sample.inputs.count = 1;
	assert_in_range(host_describe(host, must_build(host, &sample.inputs)).size, 0,
			triangles * 44);
	sample.inputs.flags = RTA_BUILD_PREFER_FAST_BUILD;
	assert_in_range(build_and_audit(host, &sample.inputs).leaves, 0, triangles * 4 / 5);
}

static void each_preference_has_its_effect(void **state)
{
	struct audit usual, fast_build, fast_trace, small;
	struct random random = { 1 };
	struct host *host = *state;
	struct sample sample;

	sample_soup(host, &sample, 0, 4000);
	for (int i = 0; i < 3 * 4000; i++)
		for (int axis = 0; axis < 3; axis++)
			sample.vertices[i][axis] =
				i % 3 ? sample.vertices[i - 1][axis] + random_signed(&random) :
					30 * random_unit(&random);
	usual = build_and_audit(host, &sample.inputs);
	sample.inputs.flags = RTA_BUILD_PREFER_FAST_BUILD;
	fast_build = build_and_audit(host, &sample.inputs);
	sample.inputs.flags = RTA_BUILD_PREFER_FAST_TRACE;
	fast_trace = build_and_audit(host, &sample.inputs);
	sample.inputs.flags = RTA_BUILD_MINIMIZE_MEMORY;
	small = build_and_audit(host, &sample.inputs);
	assert_true(fast_trace.area < usual.area && usual.area < fast_build.area);
	assert_true(small.nodes < usual.nodes);
}

/* Thousands of inactive triangles lie between each two, so that no chunk of work has both. */
static uint64_t count_enabled(struct host *host, const float (*vertices)[3], uint32_t triangles)
{
	const size_t gap = 5000;
	struct sample sample;

	sample_soup(host, &sample, 0, gap * triangles);
	memset(sample.vertices, 0xff, gap * triangles * sizeof(float[3][3]));
	for (size_t i = 0; i < triangles; i++)
		memcpy(sample.vertices + 3 * gap * i, vertices + 3 * i, sizeof(float[3][3]));
	return build_and_audit(host, &sample.inputs).enabled;
}

static void collinearity_is_exact(void **state)
{
	/* Their differences round, even in binary64. */
	const float line[][3] = { { 0x1p-100f, 0x3p-100f, 0 },
				  { 1, 3, 0 },
				  { 0x1p100f, 0x3p100f, 0 } };
	const float sliver[][3] = { { 0x1p-100f, 0x2p-100f, 0 },
				    { 1, 3, 0 },
				    { 0x1p100f, 0x3p100f, 0 } };
	const float underflowing[][3] = { { 0x1p-126f, 0, 0 },
					  { 0x3p-127f, 0x1p-27f, 0 },
					  { 0x5p-127f, 0x3p-27f, 0 } };
	const float tiny[][3] = { { 0, 0, 0 }, { 0x1p-126f, 0, 0 }, { 0, 0, 0x1p-126f } };

	assert_int_equal(count_enabled(*state, line, 1), 0);
	assert_int_equal(count_enabled(*state, sliver, 1), 1);
	assert_int_equal(count_enabled(*state, underflowing, 1), 0);
	assert_int_equal(count_enabled(*state, tiny, 1), 1);
}

static void a_collinear_triangle_stays_only_to_seal(void **state)
{
	const float junction[][3] = {
		{ 0, 0, 0 },  { 1, 0, 0 }, { 2, 0, 0 },	 /* the seal */
		{ 0, 0, 0 },  { 2, 0, 0 }, { 1, 1, 0 },	 /* above it */
		{ 1, 0, 0 },  { 0, 0, 0 }, { 1, -1, 0 }, /* below, to the left */
		{ 1, -1, 0 }, { 2, 0, 0 }, { 1, 0, 0 },	 /* and to the right */
	};

	assert_int_equal(count_enabled(*state, junction, 4), 4);
	assert_int_equal(count_enabled(*state, junction, 3), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(hard_inputs_give_sound_trees_of_every_primitive),
		HOST_TEST(a_tlas_over_all_scales_stops_at_its_depth),
		HOST_TEST(a_tlas_leaves_out_what_cannot_be_hit),
		HOST_TEST(images_do_not_depend_on_threads_or_on_what_memory_held),
		HOST_TEST(neighbours_share_leaves_with_or_without_indices),
		HOST_TEST(neighbours_are_found_in_any_order),
		HOST_TEST(each_preference_has_its_effect),
		HOST_TEST(collinearity_is_exact),
		HOST_TEST(a_collinear_triangle_stays_only_to_seal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
