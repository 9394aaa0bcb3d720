// SPDX-License-Identifier: MIT
/* Breaks each rule for descriptors, one at a time. */
#include "samples.h"

/* Builds the inputs that @prepare makes, after @change. */
#define refuses(change, code, words)                                                    \
	do {                                                                            \
		struct host *host = *state;                                             \
		rta_address result;                                                     \
		struct subject s;                                                       \
                                                                                        \
		prepare(host, &s);                                                      \
		(change);                                                               \
		assert_refused(host, host_build(host, s.inputs, &result), code, words); \
		host_forget(host, 0);                                                   \
	} while (0)

struct subject {
	struct sample sample;
	struct rta_build_inputs tlas, *inputs;
	struct rta_geometry_desc *geometry;
	struct rta_triangles_desc *triangles;
	struct rta_instance_desc *instance;
};

static void grids(struct host *host, struct subject *s)
{
	sample_grids(host, &s->sample, 0, 3);
	s->inputs = &s->sample.inputs;
	s->geometry = &s->sample.geometries[1];
	s->triangles = &s->geometry->triangles;
}

static void aabbs(struct host *host, struct subject *s)
{
	sample_aabbs(host, &s->sample, 0, 5);
	s->inputs = &s->sample.inputs;
	s->geometry = s->sample.geometries;
}

static void instances(struct host *host, struct subject *s)
{
	grids(host, s);
	s->instance = sample_instances(host, &s->tlas, 0, 4, must_build(host, s->inputs)) + 2;
	s->inputs = &s->tlas;
}

static void point_at_nothing(struct subject *s)
{
	static const struct rta_geometry_desc *const pointers[2];

	s->inputs->layout = RTA_LAYOUT_ARRAY_OF_POINTERS;
	s->inputs->geometry_pointers = pointers;
}

static void inputs_are_checked(void **state)
{
	void (*prepare)(struct host *, struct subject *) = grids;

	refuses(s.inputs->type = 7, -EINVAL, "inputs.type is 7");
	refuses(s.inputs->flags = 0x200, -EINVAL, "inputs.flags has the unknown bits 0x200");
	refuses(s.inputs->flags = 0xc, -EINVAL, "both PREFER_FAST_TRACE and PREFER_FAST_BUILD");
	refuses(s.inputs->layout = 2, -EINVAL, "inputs.layout is 2");
	refuses(s.inputs->count = RTA_MAX_GEOMETRIES + 1, -EINVAL, "inputs.count is 16777217");
	refuses(s.inputs->geometries = NULL, -EINVAL, "inputs.geometries is null");
	refuses(point_at_nothing(&s), -EINVAL, "geometry_pointers[0] is null");
	refuses(s.geometry->type = 3, -EINVAL, "geometries[1].type is 3");
	refuses(s.geometry->flags = 5, -EINVAL, "geometries[1].flags has the unknown bits 0x4");
	refuses(*s.geometry = (struct rta_geometry_desc){ .type = RTA_GEOMETRY_AABBS }, -EINVAL,
		"cannot mix");
}

static void newer_features_are_refused_by_name(void **state)
{
	void (*prepare)(struct host *, struct subject *) = grids;

	refuses(s.inputs->type = 2, -EOPNOTSUPP, "opacity micromaps");
	refuses(s.inputs->type = 6, -EOPNOTSUPP, "clusters or a partitioned top level");
	refuses(s.inputs->flags = 0x80, -EOPNOTSUPP, "opacity micromaps");
	refuses(s.geometry->type = 2, -EOPNOTSUPP, "geometries[1].type asks for opacity micromaps");
	prepare = instances;
	refuses(s.instance->flags = 0x20, -EOPNOTSUPP,
		"instances[2].flags asks for opacity micromaps");
}

static void allow_data_access_changes_nothing(void **state)
{
	struct host *host = *state;
	rta_address plain, flagged;
	struct sample sample;

	sample_grids(host, &sample, RTA_BUILD_ALLOW_UPDATE, 3);
	plain = must_build(host, &sample.inputs);
	sample.inputs.flags |= 0x100;
	assert_int_equal(
		host_update(host, &sample.inputs, must_build(host, &sample.inputs), &flagged), 0);
	assert_memory_equal(host_at(host, plain), host_at(host, flagged),
			    host_describe(host, plain).size);
}

static void drop_indices(struct subject *s)
{
	s->triangles->index_format = RTA_FORMAT_UNKNOWN;
	s->triangles->indices = 0;
	s->triangles->index_count = 0;
}

static void scale(struct host *host, struct subject *s, float x, float y)
{
	const float transform[3][4] = { { x, y, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } };

	s->triangles->transform = host_add(host, transform, sizeof(transform));
}

static void triangles_are_checked(void **state)
{
	void (*prepare)(struct host *, struct subject *) = grids;

	refuses(s.triangles->vertex_format = 42, -EINVAL,
		"geometries[1].triangles.vertex_format is 42");
	refuses(s.triangles->index_format = 6, -EINVAL,
		"geometries[1].triangles.index_format is 6");
	refuses(s.triangles->index_format = 0, -EINVAL, "UNKNOWN, but indices is not null");
	refuses((drop_indices(&s), s.triangles->index_count = 3), -EINVAL, "index_count is not 0");
	refuses(s.triangles->index_count = 3 * RTA_MAX_PRIMITIVES, -EINVAL,
		"the limit is 50000000");
	refuses(s.triangles->indices = 0, -EINVAL, "geometries[1].triangles.indices is null");
	refuses(s.triangles->indices += 2, -EINVAL, "triangles.indices: address");
	refuses(s.triangles->indices += 4, -EFAULT, "geometries[1].triangles.indices: outside");
	refuses(s.triangles->vertices.stride = 14, -EINVAL, "vertices.stride is 14");
	refuses(s.triangles->vertex_format = RTA_FORMAT_R10G10B10A2_UNORM, -EINVAL, "needs 4");
	refuses(s.triangles->vertices.address = 0, -EINVAL, "vertices: the address is null");
	refuses(s.triangles->vertices.address += 2, -EINVAL, "not aligned to 4 bytes");
	refuses(s.triangles->vertex_count++, -EFAULT, "geometries[1].triangles.vertices: outside");
	refuses(s.triangles->transform = s.triangles->indices + 8, -EINVAL,
		"not aligned to 16 bytes");
	refuses(s.triangles->indices = host_add(host, NULL, 0) + (1ULL << 32), -EINVAL,
		"overlaps the destination");
	refuses(s.sample.indices[17] = 16, -EINVAL,
		"geometries[1].triangles.indices[17] is 16, but vertex_count is 16");
	refuses(s.sample.vertices[5][1] = NAN, -EINVAL,
		"geometries[1].triangles.vertices[5] has a NaN");
	refuses(s.sample.vertices[5][0] = -INFINITY, -EINVAL, "vertices[5] has an infinite");
	refuses(s.sample.vertices[5][2] = 0x1.000002p125f, -EINVAL, "beyond 2^125");
	refuses(scale(host, &s, 0x1p125f, 0), -EINVAL, "after the transform");
	refuses((scale(host, &s, 1, 0), s.sample.vertices[0][1] = INFINITY), -EINVAL,
		"vertices[0] has");
}

static void aabbs_are_checked(void **state)
{
	void (*prepare)(struct host *, struct subject *) = aabbs;

	refuses(s.geometry->aabbs.count = 1ULL << 32, -EINVAL, "aabbs.count is 4294967296");
	refuses(s.geometry->aabbs.aabbs.stride = 28, -EINVAL, "aabbs.aabbs.stride is 28");
	refuses(s.geometry->aabbs.aabbs.address += 4, -EINVAL, "not aligned to 8 bytes");
	refuses(s.geometry->aabbs.count++, -EFAULT, "geometries[0].aabbs.aabbs: outside");
	refuses(s.sample.vertices[6][1] = NAN, -EINVAL, "aabbs[3].min has a NaN");
	refuses(s.sample.vertices[7][0] = NAN, -EINVAL, "aabbs[3].max has a NaN");
}

static void point_astray(struct host *host, struct subject *s)
{
	rta_address first = s->tlas.instances, pointers[] = { first, first + 8, first, first };

	s->tlas.layout = RTA_LAYOUT_ARRAY_OF_POINTERS;
	s->tlas.instances = host_add(host, pointers, sizeof(pointers));
}

static void instances_are_checked(void **state)
{
	void (*prepare)(struct host *, struct subject *) = instances;

	refuses(s.tlas.count = RTA_MAX_INSTANCES + 1, -EINVAL, "the limit is 16777216");
	refuses(s.tlas.instances += 8, -EINVAL, "inputs.instances: address");
	refuses(s.tlas.count++, -EFAULT, "inputs.instances: outside");
	refuses(point_astray(host, &s), -EINVAL, "instances[1]: address");
	refuses(s.instance->flags = 0x40, -EINVAL, "instances[2].flags has the unknown bits");
	refuses(s.instance->flags = 0xc, -EINVAL, "both FORCE_OPAQUE and FORCE_NON_OPAQUE");
	refuses(s.instance->transform[1][3] = NAN, -EINVAL,
		"instances[2].transform[1][3] is not finite");
	refuses(s.instance->transform[0][0] = 0x1p124f, -EINVAL, "instances[2].transform takes");
	refuses(s.instance->structure += 64, -EINVAL, "not aligned to 256 bytes");
	refuses(s.instance->structure += 256, -EINVAL,
		"instances[2].structure: not a bottom level");
}

static void the_first_fault_is_reported_whichever_thread_finds_it(void **state)
{
	struct host *host = *state;
	struct sample sample;
	rta_address result;

	sample_grids(host, &sample, 0, 128);
	for (uint32_t i = 24575; i < 6 * 128 * 128; i++)
		sample.indices[i] = UINT32_MAX;
	assert_refused(host, host_build(host, &sample.inputs, &result), -EINVAL, "indices[24575]");
}

static void a_prebuild_needs_no_real_addresses(void **state)
{
	struct rta_prebuild_info real, dummy;
	struct sample sample;

	sample_grids(*state, &sample, RTA_BUILD_ALLOW_UPDATE, 3);
	assert_int_equal(rta_accel_prebuild(&sample.inputs, &real, NULL), 0);
	sample.geometries[0].triangles.indices = 1;
	sample.geometries[0].triangles.vertices.address = 0;
	assert_int_equal(rta_accel_prebuild(&sample.inputs, &dummy, NULL), 0);
	assert_memory_equal(&real, &dummy, sizeof(real));
	assert_int_equal(real.update_scratch_size, 256);
	sample.inputs.flags = 0;
	assert_int_equal(rta_accel_prebuild(&sample.inputs, &real, NULL), 0);
	assert_true(real.scratch_size == 256 && !real.update_scratch_size);
}

static void leftovers_take_no_room_and_need_no_buffer(void **state)
{
	struct host *host = *state;

	for (int i = 0; i < 4; i++) {
		struct rta_prebuild_info whole, ragged;
		rta_address expected;
		struct subject s;

		grids(host, &s);
		s.inputs->flags = RTA_BUILD_ALLOW_UPDATE;
		if (i % 2) {
			drop_indices(&s);
			s.triangles->vertex_count = 15;
		}
		assert_int_equal(rta_accel_prebuild(s.inputs, &whole, NULL), 0);
		expected = must_build(host, s.inputs);
		*(i % 2 ? &s.triangles->vertex_count : &s.triangles->index_count) += 1 + i / 2;
		assert_int_equal(rta_accel_prebuild(s.inputs, &ragged, NULL), 0);
		assert_memory_equal(&whole, &ragged, sizeof(whole));
		assert_true(same_contents(host, expected, must_build(host, s.inputs)));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(inputs_are_checked),
		HOST_TEST(newer_features_are_refused_by_name),
		HOST_TEST(allow_data_access_changes_nothing),
		HOST_TEST(triangles_are_checked),
		HOST_TEST(aabbs_are_checked),
		HOST_TEST(instances_are_checked),
		HOST_TEST(the_first_fault_is_reported_whichever_thread_finds_it),
		HOST_TEST(a_prebuild_needs_no_real_addresses),
		HOST_TEST(leftovers_take_no_room_and_need_no_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
