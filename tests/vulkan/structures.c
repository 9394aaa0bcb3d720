// SPDX-License-Identifier: MIT
/* Build ranges, copies, serialization and queries. The conformance corpus has the rest. */
#include "sheets.h"

#define BLAS VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR
#define COMPACTED_SIZE VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR
#define SERIALIZATION_SIZE VK_QUERY_TYPE_ACCELERATION_STRUCTURE_SERIALIZATION_SIZE_KHR

static struct structure build_tlas_by_pointer(struct rig *rig, struct structure blas)
{
	const VkAccelerationStructureInstanceKHR instance = instance_of(blas.address);
	const VkDeviceAddress pointer = rig_buffer(rig, &instance, sizeof(instance))->address;
	VkAccelerationStructureGeometryKHR geometry =
		instances_at(rig_buffer(rig, &pointer, sizeof(pointer))->address);
	struct structure tlas = { 0 };

	geometry.geometry.instances.arrayOfPointers = true;
	rig_build_one(rig, &tlas, 0, geometry, 1);
	return tlas;
}

/* Ends the command buffer with a ray from z = 3.5, and returns the primitive that it hits. */
static uint32_t run_and_look(struct sheets *s, struct structure tlas)
{
	rig_bind(&s->rig, tlas.handle, s->output, NULL);
	rig_push(&s->rig, 3, 0, 0, 0);
	rig_dispatch(&s->rig, sheet_query(s), 1, 1, 1);
	assert_int_equal(rig_run(&s->rig), VK_SUCCESS);
	return s->results[0];
}

/* Ends the command buffer, and starts another. */
static uint64_t run_and_measure(struct rig *rig, struct structure structure, VkQueryType type)
{
	const VkQueryResultFlags flags = VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
	const VkQueryPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
					     .queryType = type,
					     .queryCount = 2 };
	const struct buffer *copied = rig_buffer(rig, (uint32_t[]){ 7, 7, 7, 7 }, 16);
	uint64_t size;
	VkQueryPool pool;

	VK_MUST(vkCreateQueryPool(rig->device, &info, NULL, &pool));
	vkCmdResetQueryPool(rig->commands, pool, 0, 2);
	CALL(rig, vkCmdWriteAccelerationStructuresPropertiesKHR, rig->commands, 1,
	     &structure.handle, type, pool, 1);
	vkCmdCopyQueryPoolResults(rig->commands, pool, 0, 2, copied->handle, 0, 8, flags);
	VK_MUST(rig_run(rig));
	VK_MUST(vkGetQueryPoolResults(rig->device, pool, 1, 1, 8, &size, 8,
				      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
	assert_memory_equal(copied->data, ((uint32_t[]){ 7, 0, size, 1 }), 16);
	vkResetQueryPool(rig->device, pool, 1, 1);
	assert_int_equal(vkGetQueryPoolResults(rig->device, pool, 1, 1, 8, copied->data, 8, flags),
			 VK_NOT_READY);
	vkDestroyQueryPool(rig->device, pool, NULL);
	rig_begin(rig);
	return size;
}

static struct structure copy(struct rig *rig, struct structure source, uint64_t size,
			     VkCopyAccelerationStructureModeKHR mode)
{
	const struct structure result = rig_structure(rig, BLAS, size);
	const VkCopyAccelerationStructureInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR,
		.src = source.handle,
		.dst = result.handle,
		.mode = mode,
	};

	CALL(rig, vkCmdCopyAccelerationStructureKHR, rig->commands, &info);
	rig_barrier(rig);
	return result;
}

static void compaction_and_cloning(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	struct structure blas = { 0 };
	uint64_t size;

	rig_begin(rig);
	rig_build_one(rig, &blas, VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_COMPACTION_BIT_KHR,
		      triangles_at(s->vertices->address, 3 * SHEETS), SHEETS);
	size = run_and_measure(rig, blas, COMPACTED_SIZE);
	assert_in_range(size, 1, blas.size);
	blas = copy(rig, blas, size, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR);
	blas = copy(rig, blas, size, VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 3);
}

static struct buffer *serialize(struct rig *rig, struct structure structure)
{
	struct buffer *data =
		rig_buffer(rig, NULL, run_and_measure(rig, structure, SERIALIZATION_SIZE));
	const VkCopyAccelerationStructureToMemoryInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_TO_MEMORY_INFO_KHR,
		.src = structure.handle,
		.dst.deviceAddress = data->address,
		.mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_SERIALIZE_KHR,
	};

	CALL(rig, vkCmdCopyAccelerationStructureToMemoryKHR, rig->commands, &info);
	VK_MUST(rig_run(rig));
	rig_begin(rig);
	return data;
}

/* After two UUIDs, the header has its size, the deserialized size, a count and the pointers. */
static uint64_t *header_of(const struct buffer *data)
{
	return (uint64_t *)data->data + 2 * VK_UUID_SIZE / 8;
}

static struct structure deserialize(struct rig *rig, const struct buffer *data)
{
	const struct structure result =
		rig_structure(rig, VK_ACCELERATION_STRUCTURE_TYPE_GENERIC_KHR, header_of(data)[1]);
	const VkCopyMemoryToAccelerationStructureInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_COPY_MEMORY_TO_ACCELERATION_STRUCTURE_INFO_KHR,
		.src.deviceAddress = data->address,
		.dst = result.handle,
		.mode = VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR,
	};

	CALL(rig, vkCmdCopyMemoryToAccelerationStructureKHR, rig->commands, &info);
	rig_barrier(rig);
	return result;
}

static bool is_compatible(struct rig *rig, const void *data)
{
	const VkAccelerationStructureVersionInfoKHR info = {
		.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_VERSION_INFO_KHR,
		.pVersionData = data,
	};
	VkAccelerationStructureCompatibilityKHR answer;

	CALL(rig, vkGetDeviceAccelerationStructureCompatibilityKHR, rig->device, &info, &answer);
	return answer == VK_ACCELERATION_STRUCTURE_COMPATIBILITY_COMPATIBLE_KHR;
}

static void serialization_of_both_levels(void **state)
{
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	struct structure blas = { 0 };
	struct buffer *bottom, *top;

	rig_begin(rig);
	rig_build_one(rig, &blas, 0, triangles_at(s->vertices->address, 3 * SHEETS), SHEETS);
	top = serialize(rig, build_tlas_by_pointer(rig, blas));
	bottom = serialize(rig, blas);
	assert_true(is_compatible(rig, top->data));
	assert_false(is_compatible(rig, s->vertices->data));
	assert_int_equal(header_of(top)[0], top->size);
	assert_int_equal(header_of(top)[2], 1);
	assert_int_equal(header_of(top)[3], blas.address);

	header_of(top)[3] = deserialize(rig, bottom).address;
	assert_int_equal(run_and_look(s, deserialize(rig, top)), 3);
}

static void offsets_of_a_build_range(void **state)
{
	static const uint16_t indices[] = { 999, 999, 6, 7, 8, 3, 4, 5, 0, 1, 2 };
	static const VkTransformMatrixKHR transforms[2] = {
		[1] = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, -1 } } },
	};
	/* The sheets at z = 6, 5 and 4 move to 5, 4 and 3. */
	const VkAccelerationStructureBuildRangeInfoKHR range = {
		.primitiveCount = 3, .primitiveOffset = 4, .firstVertex = 9, .transformOffset = 48
	};
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkAccelerationStructureGeometryKHR geometry =
		triangles_at(s->vertices->address, 3 * SHEETS);
	VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometry.geometry.triangles;
	struct structure blas = { 0 };

	data->indexType = VK_INDEX_TYPE_UINT16;
	data->indexData.deviceAddress = rig_buffer(rig, indices, sizeof(indices))->address;
	data->transformData.deviceAddress =
		rig_buffer(rig, transforms, sizeof(transforms))->address;
	rig_begin(rig);
	rig_build(rig, &blas, 0, &geometry, &range, 1);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 1);
}

static void a_geometry_within_the_vertices_of_another(void **state)
{
	const VkAccelerationStructureBuildRangeInfoKHR ranges[] = {
		{ .primitiveCount = SHEETS }, { .primitiveCount = 1, .firstVertex = 3 }
	};
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const VkAccelerationStructureGeometryKHR geometries[] = {
		triangles_at(s->vertices->address, 3 * SHEETS),
		triangles_at(s->vertices->address, 6)
	};
	struct structure blas = { 0 };

	rig_begin(rig);
	rig_build(rig, &blas, 0, geometries, ranges, G_N_ELEMENTS(ranges));
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 3);
}

static void an_indexed_geometry_without_triangles(void **state)
{
	const VkAccelerationStructureBuildRangeInfoKHR ranges[2] = { [1].primitiveCount = SHEETS };
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkAccelerationStructureGeometryKHR geometries[2];
	struct structure blas = { 0 };

	geometries[0] = geometries[1] = triangles_at(s->vertices->address, 3 * SHEETS);
	geometries[0].geometry.triangles.indexType = VK_INDEX_TYPE_UINT32;
	geometries[0].geometry.triangles.indexData.deviceAddress = s->vertices->address;
	rig_begin(rig);
	rig_build(rig, &blas, 0, geometries, ranges, 2);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 3);
}

/* Its maxVertex lies beyond both buffers, which differ in size. */
static void update_from_another_buffer(void **state)
{
	static const uint32_t indices[] = { 0, 1, 2, 3, 4, 5 };
	const VkBuildAccelerationStructureFlagsKHR flags =
		VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
	const size_t sheet = sizeof(float[3][3]);
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkAccelerationStructureGeometryKHR geometry = triangles_at(s->vertices->address, 1000);
	VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometry.geometry.triangles;
	struct structure blas = { 0 };

	data->indexType = VK_INDEX_TYPE_UINT32;
	data->indexData.deviceAddress = rig_buffer(rig, indices, sizeof(indices))->address;
	rig_begin(rig);
	rig_build_one(rig, &blas, flags, geometry, 2);
	data->vertexData.deviceAddress =
		rig_buffer(rig, (char *)s->vertices->data + 2 * sheet, 2 * sheet)->address;
	rig_build_one(rig, &blas, flags, geometry, 2);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 1);
}

static void packed_vertices_between_other_data(void **state)
{
	static const uint32_t words[] = { 0, ~0u, 1023, ~0u, 1023 << 10, ~0u };
	static const VkTransformMatrixKHR around_the_ray = {
		{ { 4, 0, 0, -1 }, { 0, 4, 0, -1 }, { 0, 0, 1, 5 } }
	};
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	VkAccelerationStructureGeometryKHR geometry =
		triangles_at(rig_buffer(rig, words, sizeof(words))->address, 3);
	VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometry.geometry.triangles;
	struct structure blas = { 0 };

	data->vertexFormat = VK_FORMAT_A2B10G10R10_UNORM_PACK32;
	data->vertexStride = 8;
	data->transformData.deviceAddress =
		rig_buffer(rig, &around_the_ray, sizeof(around_the_ray))->address;
	s->results[0] = SHEETS;
	rig_begin(rig);
	rig_build_one(rig, &blas, 0, geometry, 1);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 0);
}

/* The layer copies inputs 64 MiB at a time. The last sheet starts in the second such piece. */
static void inputs_larger_than_the_workspace(void **state)
{
	const size_t stride = 12 << 20;
	struct sheets *s = *state;
	struct rig *rig = &s->rig;
	const struct buffer *sparse = rig_buffer(rig, NULL, 9 * stride);
	VkAccelerationStructureGeometryKHR geometry = triangles_at(sparse->address, 9);
	struct structure blas = { 0 };

	for (size_t i = 0; i < 9; i++)
		memcpy((char *)sparse->data + i * stride, (float *)s->vertices->data + 3 * (3 + i),
		       12);
	geometry.geometry.triangles.vertexStride = stride;
	rig_begin(rig);
	rig_build_one(rig, &blas, 0, geometry, 3);
	assert_int_equal(run_and_look(s, build_tlas_by_pointer(rig, blas)), 2);
}

int run_structure_tests(void)
{
	const struct CMUnitTest tests[] = {
		SHEETS_TEST(compaction_and_cloning),
		SHEETS_TEST(serialization_of_both_levels),
		SHEETS_TEST(offsets_of_a_build_range),
		SHEETS_TEST(a_geometry_within_the_vertices_of_another),
		SHEETS_TEST(an_indexed_geometry_without_triangles),
		SHEETS_TEST(update_from_another_buffer),
		SHEETS_TEST(packed_vertices_between_other_data),
		SHEETS_TEST(inputs_larger_than_the_workspace),
	};

	return cmocka_run_group_tests_name("structures", tests, NULL, NULL);
}
