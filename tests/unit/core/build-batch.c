// SPDX-License-Identifier: MIT
/* A batch of small builds, which threads make side by side, against the same builds one by one. */
#include <stdlib.h>

#include "barrier.h"
#include "core/build-batch.h"
#include "rig.h"

#define BUILDS (RTA_MAX_BATCHED_BUILDS + 12)
#define VERTICES 30
#define ROOM 2048

/* Each build has a region: its vertices, its compacted size, and then its structure. */
#define SIZE_OFFSET 480
#define DEST_OFFSET 512
#define REGION ((size_t)DEST_OFFSET + ROOM)

struct row {
	rta_address start;
	struct rta_geometry_desc geometries[BUILDS];
	struct rta_build_desc descs[BUILDS];
	struct rta_postbuild_desc postbuilds[BUILDS];
	struct rta_command commands[BUILDS];
};

static struct row row;

static atomic_bool builds_must_meet, builds_met;
static atomic_int builds_begun;

__typeof__(rta_accel_build) __real_rta_accel_build, __wrap_rta_accel_build;
int __wrap_rta_accel_build(const struct rta_accel_env *env, const struct rta_build_inputs *inputs,
			   void *dest, struct rta_error *error)
{
	/* The first build goes on only when a second has begun, which must be on another thread. */
	if (!builds_begun++ && builds_must_meet)
		builds_met = reaches(&builds_begun, 2);
	return __real_rta_accel_build(env, inputs, dest, error);
}

static void describe_row(struct rig *rig, enum rta_heap heap)
{
	row.start = rta_buffer_address(rig_buffer(rig, heap, BUILDS * REGION));
	for (int i = 0; i < BUILDS; i++) {
		rta_address region = row.start + i * REGION;

		row.geometries[i].triangles = (struct rta_triangles_desc){
			.vertex_format = RTA_FORMAT_R32G32B32_FLOAT,
			.vertex_count = VERTICES - 3 * (i % 4),
			.vertices = { region, sizeof(float[3]) },
		};
		row.descs[i] = (struct rta_build_desc){
			.dest = region + DEST_OFFSET,
			.inputs = { RTA_BOTTOM_LEVEL, RTA_BUILD_ALLOW_COMPACTION, 1,
				    .geometries = &row.geometries[i] },
		};
		row.postbuilds[i] = (struct rta_postbuild_desc){ region + SIZE_OFFSET,
								 RTA_POSTBUILD_COMPACTED_SIZE };
		row.commands[i] =
			(struct rta_command){ RTA_COMMAND_BUILD,
					      .build = { &row.descs[i], &row.postbuilds[i], 1 } };
	}
}

/* Runs the row in submissions of @together commands, from the same bytes each time. */
static int run_row(struct rig *rig, uint32_t together,
		   float memory[BUILDS * REGION / sizeof(float)])
{
	int ret = 0;

	for (size_t i = 0; i < BUILDS * REGION / sizeof(float); i++)
		memory[i] = (float)(i * i % 1009);
	assert_done(rig, rta_write(rig->device, row.start, memory, BUILDS * REGION, &rig->error));
	for (uint32_t i = 0; i < BUILDS && !ret; i += together) {
		uint64_t fence;

		assert_done(rig, rta_submit(rig->device, &row.commands[i], together, &fence,
					    &rig->error));
		ret = rta_wait(rig->device, fence, RTA_FOREVER, &rig->error);
	}
	assert_int_equal(rta_read(rig->device, row.start, memory, BUILDS * REGION, NULL), 0);
	return ret;
}

static void assert_as_one_by_one(struct rig *rig, int code, const char *words)
{
	static float expected[BUILDS * REGION / sizeof(float)], found[ARRAY_SIZE(expected)];

	assert_int_equal(run_row(rig, 1, expected), code);
	assert_refused(rig, run_row(rig, BUILDS, found), code, words);
	assert_memory_equal(found, expected, sizeof(expected));
}

static void batched_builds_have_the_same_bytes(void **state)
{
	for (enum rta_heap heap = 0; heap < 2; heap++) {
		describe_row(*state, heap);
		assert_as_one_by_one(*state, 0, NULL);
	}
}

static void builds_run_side_by_side_and_only_once(void **state)
{
	static float memory[BUILDS * REGION / sizeof(float)];

	for (enum rta_heap heap = 0; heap < 2; heap++) {
		describe_row(*state, heap);
		builds_begun = 0;
		builds_met = false;
		builds_must_meet = true;
		assert_done(*state, run_row(*state, BUILDS, memory));
		builds_must_meet = false;
		assert_true(builds_met);
		assert_int_equal(builds_begun, BUILDS);
	}
}

static void inputs_that_need_a_download_are_current(void **state)
{
	struct rig *rig = *state;
	struct rta_command fill = { RTA_COMMAND_FILL, .fill = { .size = REGION } };
	struct rta_buffer *vertices = rig_buffer(rig, RTA_HEAP_DEVICE, REGION);
	uint64_t sizes[2];

	/* The zeros that a shadow starts with would make leaves, and these NaNs make none. */
	fill.fill.dest = rta_buffer_address(vertices);
	fill.fill.value = UINT32_MAX;
	assert_done(rig, rta_run(rig->device, &fill, 1, &rig->error));
	describe_row(rig, RTA_HEAP_HOST);
	row.geometries[0].triangles.vertices.address = fill.fill.dest;
	for (int i = 0; i < 2; i++) {
		assert_done(rig, rta_run(rig->device, row.commands, i ? 1 : BUILDS, &rig->error));
		sizes[i] = rig_postbuild(rig, row.descs[0].dest, RTA_POSTBUILD_COMPACTED_SIZE);
	}
	assert_int_equal(sizes[0], sizes[1]);
}

static void a_build_sees_what_earlier_ones_wrote(void **state)
{
	describe_row(*state, RTA_HEAP_HOST);
	row.postbuilds[3].dest = row.geometries[8].triangles.vertices.address;
	row.geometries[20].triangles.vertices.address = row.descs[15].dest;
	row.geometries[20].triangles.vertex_format = RTA_FORMAT_R16G16B16A16_SNORM;
	assert_as_one_by_one(*state, 0, NULL);
}

static void builds_after_a_refused_one_write_nothing(void **state)
{
	describe_row(*state, RTA_HEAP_HOST);
	row.geometries[5].triangles.vertices.address = 0x100;
	assert_as_one_by_one(*state, -EFAULT, "commands[5]: geometries[0]");

	describe_row(*state, RTA_HEAP_HOST);
	row.descs[7].scratch = row.descs[7].dest;
	assert_as_one_by_one(*state, -EINVAL, "commands[7]: scratch");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(batched_builds_have_the_same_bytes),
		rig_test(builds_run_side_by_side_and_only_once),
		rig_test(inputs_that_need_a_download_are_current),
		rig_test(a_build_sees_what_earlier_ones_wrote),
		rig_test(builds_after_a_refused_one_write_nothing),
	};

	setenv("RTACCEL_THREADS", "3", true);
	return rig_run(tests, ARRAY_SIZE(tests));
}
