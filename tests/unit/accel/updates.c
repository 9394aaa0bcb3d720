// SPDX-License-Identifier: MIT
/* Updates: what they may change, and what they may not. */
#include "samples.h"

#define UPDATABLE RTA_BUILD_ALLOW_UPDATE

/* Vertex 0, and so triangle 0 of the second grid, is inactive. */
static rta_address build_source(struct host *host, struct sample *sample)
{
	rta_address source;

	sample_grids(host, sample, UPDATABLE, 3);
	sample->vertices[0][0] = NAN;
	source = must_build(host, &sample->inputs);
	sample->inputs.flags |= RTA_BUILD_PERFORM_UPDATE;
	return source;
}

#define refuses(change, words)                                                               \
	do {                                                                                 \
		struct sample s;                                                             \
		struct rta_triangles_desc *triangles = &s.geometries[1].triangles;           \
		rta_address source = build_source(host, &s), result;                         \
                                                                                             \
		(void)triangles;                                                             \
		(change);                                                                    \
		assert_refused(host, host_update(host, &s.inputs, source, &result), -EINVAL, \
			       words);                                                       \
		host_forget(host, 0);                                                        \
	} while (0)

static void illegal_updates_are_refused(void **state)
{
	struct host *host = *state;

	refuses(s.inputs.type = RTA_TOP_LEVEL, "the source is a bottom level");
	refuses(s.inputs.count = 1, "inputs.count is 1");
	refuses(s.inputs.flags |= RTA_BUILD_PREFER_FAST_TRACE,
		"inputs.flags adds PREFER_FAST_TRACE, but an update must keep");
	refuses(s.geometries[1].flags = RTA_GEOMETRY_OPAQUE, "geometries[1].flags is 1");
	refuses(s.geometries[0] = s.geometries[1] =
			(struct rta_geometry_desc){ .type = RTA_GEOMETRY_AABBS },
		"type cannot change");
	refuses(triangles->vertex_format = RTA_FORMAT_R32G32_FLOAT, "vertex_format is 16");
	refuses(triangles->index_format = RTA_FORMAT_R16_UINT, "index_format is 57");
	refuses(triangles->vertex_count--, "vertex_count is 15");
	refuses(triangles->index_count -= 3,
		"geometries[1] has 17 triangles, but an update must keep the source's 18");
	refuses(triangles->transform = triangles->indices, "transform cannot be added");
	refuses(s.indices[53]++,
		"geometries[1].triangles.indices[53] is 15, but an update must keep the source's 14");
	refuses(s.vertices[0][0] = 0, "geometries[1]: an update cannot make triangle 0 active");
	refuses(s.vertices[15][0] = NAN,
		"geometries[1]: an update cannot make triangle 17 inactive");
	refuses(s.vertices[15][1] = INFINITY, "vertices[15] has an infinite");
}

static void aabbs_keep_their_count(void **state)
{
	struct host *host = *state;
	rta_address source, result;
	struct sample sample;

	sample_aabbs(host, &sample, UPDATABLE, 5);
	source = must_build(host, &sample.inputs);
	sample.geometries[0].aabbs.count--;
	assert_refused(host, host_update(host, &sample.inputs, source, &result), -EINVAL,
		       "geometries[0] has 4 AABBs");
}

static void every_flag_that_differs_is_named(void **state)
{
	struct host *host = *state;
	rta_address source, result;
	struct sample sample;

	sample_grids(host, &sample,
		     UPDATABLE | RTA_BUILD_ALLOW_COMPACTION | RTA_BUILD_PREFER_FAST_TRACE, 3);
	source = must_build(host, &sample.inputs);
	sample.inputs.flags = RTA_BUILD_PREFER_FAST_BUILD | RTA_BUILD_MINIMIZE_MEMORY;
	assert_refused(
		host, host_update(host, &sample.inputs, source, &result), -EINVAL,
		"inputs.flags lacks ALLOW_COMPACTION and lacks PREFER_FAST_TRACE and adds PREFER_FAST_BUILD and adds MINIMIZE_MEMORY, but");
}

static void omitting_allow_update_ends_the_chain(void **state)
{
	struct host *host = *state;
	struct sample sample;
	rta_address source = build_source(host, &sample), last, beyond;

	sample.inputs.flags = RTA_BUILD_PERFORM_UPDATE;
	assert_int_equal(host_update(host, &sample.inputs, source, &last), 0);
	assert_int_equal(host_describe(host, last).current_size,
			 host_describe(host, source).current_size);
	assert_refused(host, host_update(host, &sample.inputs, last, &beyond), -EINVAL,
		       "ALLOW_UPDATE");
}

static void an_update_follows_the_vertices_there_and_back(void **state)
{
	struct host *host = *state;
	rta_address source, moved, *vertices, original;
	struct sample sample;

	sample_grids(host, &sample, UPDATABLE, 70);
	source = must_build(host, &sample.inputs);

	/* With stride 0, the second grid shrinks to a point. */
	vertices = &sample.geometries[1].triangles.vertices.address;
	original = *vertices;
	*vertices = host_add(host, (float[]){ -5, 500, 9 }, sizeof(float[3]));
	sample.geometries[1].triangles.vertices.stride = 0;
	assert_int_equal(host_update(host, &sample.inputs, source, &moved), 0);
	assert_int_equal(audit_image(host_at(host, moved)).enabled, 2 * 70 * 70);

	sample.geometries[1].triangles.vertices = (struct rta_strided_address){ original, 12 };
	assert_int_equal(rta_accel_update(&host->env, &sample.inputs, host_at(host, moved),
					  host_at(host, moved), NULL),
			 0);
	assert_true(same_contents(host, source, moved));
}

static void instances_may_come_and_go(void **state)
{
	rta_address blas, empty, full, emptied;
	struct rta_instance_desc *instances;
	struct rta_instance_info info;
	struct rta_build_inputs inputs;
	struct host *host = *state;
	struct sample sample;

	instances = sample_instances(host, &inputs, UPDATABLE, 20, 0);
	empty = must_build(host, &inputs);
	assert_int_equal(host_describe(host, empty).root_offset, 0);

	sample_aabbs(host, &sample, 0, 3);
	for (int i = 0; i < 20; i++)
		instances[i].structure = blas = must_build(host, &sample.inputs);
	assert_int_equal(host_update(host, &inputs, empty, &full), 0);
	assert_int_equal(audit_image(host_at(host, full)).enabled, 20);
	assert_int_equal(host_describe(host, full).use_count, 20);
	assert_int_equal(host_describe(host, full).uses[19], blas);
	rta_accel_get_instance(host_at(host, full), 7, &info);
	assert_memory_equal(&info.desc, &instances[7], sizeof(info.desc));
	assert_true(info.inverse[2][2] == 0.25f);

	for (int i = 0; i < 20; i++)
		instances[i].structure = 0;
	assert_int_equal(host_update(host, &inputs, full, &emptied), 0);
	assert_true(same_contents(host, empty, emptied));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(illegal_updates_are_refused),
		HOST_TEST(aabbs_keep_their_count),
		HOST_TEST(every_flag_that_differs_is_named),
		HOST_TEST(omitting_allow_update_ends_the_chain),
		HOST_TEST(an_update_follows_the_vertices_there_and_back),
		HOST_TEST(instances_may_come_and_go),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
