// SPDX-License-Identifier: MIT
/* rta_dispatch(): tables, payloads, follow-up rays, passes and misuse. */
#include "watched-pipeline.h"

struct payload {
	char log[64];
};

/* Appends the record's letter to the payload. */
static void sign(struct rta_shader *shader)
{
	struct payload *payload = rta_shader_payload(shader);

	payload->log[strlen(payload->log)] = *(const char *)rta_shader_data(shader);
}

static enum rta_verdict count_and_ignore(struct rta_shader *shader)
{
	uint32_t *calls = rta_shader_context(shader);

	assert_int_equal(rta_shader_hit(shader)->primitive, calls[rta_shader_ray_index(shader)]++);
	return RTA_IGNORE_HIT;
}

static void rays_pick_records_and_a_bad_index_stops_one_ray(void **state)
{
	const struct rta_hit_group groups[] = { { NULL, NULL, sign, "a" },
						{ NULL, NULL, sign, "b" },
						{ 0 },
						{ NULL, NULL, sign, "d" } };
	const struct rta_miss_record misses[] = { { sign, "x" }, { sign, "y" } };
	const struct {
		struct rta_ray_options options;
		const char *log;
		uint32_t status;
	} cases[] = {
		{ { 0, 1, 0, 0, 0 }, "b", RTA_HIT_TRIANGLE },
		{ { 0, 1, 1, 0, 0 }, "", RTA_HIT_TRIANGLE },
		{ { 0, 1, 3, 0, 0 }, "", RTA_BAD_TABLE_INDEX },
		{ { 0, 1, 0x12, 0, 9 }, "d", RTA_HIT_TRIANGLE },
		{ { RTA_RAY_SKIP_CLOSEST_HIT_SHADER, 1, 3, 0, 0 }, "", RTA_HIT_TRIANGLE },
		{ { 0, 0, 9, 0, 0x10001 }, "y", RTA_MISS },
		{ { 0, 0, 0, 0, 2 }, "", RTA_BAD_TABLE_INDEX },
		{ { 0x400, 1, 0, 0, 0 }, "x", RTA_INVALID_RAY },
	};
	struct payload payloads[ARRAY_SIZE(cases)] = { 0 };
	struct rta_long_ray rays[ARRAY_SIZE(cases)];
	struct rta_hit hits[ARRAY_SIZE(cases)];
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .misses = TABLE(misses),
					  .payloads = payloads,
					  .payload_stride = sizeof(*payloads),
					  .hits = hits };
	struct rta_error problem;

	(void)state;
	add_layers(1, 3, 0)->contribution = 1;
	build_scene();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		rays[i] = (struct rta_long_ray){ R, cases[i].options };
	desc.batch = batch_of(rays, ARRAY_SIZE(rays));
	MUST(rta_dispatch(device, &desc, &error));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_string_equal(payloads[i].log, cases[i].log);
		assert_int_equal(hits[i].status, cases[i].status);
	}
	assert_int_equal(hits[2].hit_group, 4);

	desc.hits = NULL;
	assert_int_equal(rta_dispatch(device, &desc, &problem), -ERANGE);
	expect_message(&problem, -ERANGE, "ray 2, depth 1: needs hit_groups[4]");
	assert_string_equal(payloads[7].log, "xx");
}

static void a_candidate_with_a_bad_index_ends_its_ray(void **state)
{
	const struct rta_hit_group groups[] = { { .any_hit = count_and_ignore } };
	const struct rta_miss_record misses[] = { { sign, "x" } };
	const struct rta_long_ray ray = long_ray(0);
	struct payload payload = { 0 };
	uint32_t calls = 0;
	struct rta_hit hit;
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .misses = TABLE(misses),
					  .payloads = &payload,
					  .hits = &hit,
					  .context = &calls };

	(void)state;
	add_layers(9, 3, 0);
	add_layers(1, 4.5f, 0)->contribution = 1;
	build_scene();
	desc.batch = batch_of(&ray, 1);
	MUST(rta_dispatch(device, &desc, &error));
	assert_int_equal(hit.status, RTA_BAD_TABLE_INDEX);
	assert_int_equal(calls, 2);
	assert_string_equal(payload.log, "");
}

/* Passes */

static struct rta_long_ray *copies_of_r(uint32_t count, uint32_t flags)
{
	struct rta_long_ray *rays = must_calloc(count, sizeof(*rays));

	for (uint32_t i = 0; i < count; i++)
		rays[i] = long_ray(flags);
	return rays;
}

/* The rays start at different layers, so that their lists end at every place in a pass. */
static void any_hit_runs_once_a_triangle_in_a_few_bounded_passes(void **state)
{
	const uint32_t count = on_rtl() ? 64 : 600, layers = on_rtl() ? 80 : 150;
	const struct rta_hit_group groups[] = { { .any_hit = count_and_ignore } };
	struct rta_long_ray *rays = copies_of_r(count, 0);
	uint32_t *calls = must_calloc(count, sizeof(*calls));
	struct rta_hit *hits = must_calloc(count, sizeof(*hits));
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .hits = hits,
					  .context = calls };

	(void)state;
	add_layers(layers + 5, 3, 0);
	add_layers(1, 2.5f + layers, RTA_GEOMETRY_OPAQUE);
	build_scene();
	for (uint32_t i = 0; i < count; i++) {
		calls[i] = i % 64;
		rays[i].ray.tmin = 2.5f + calls[i];
	}
	desc.batch = batch_of(rays, count);
	forget_passes();
	MUST(rta_dispatch(device, &desc, &error));
	for (uint32_t i = 0; i < count; i++) {
		assert_int_equal(calls[i], layers);
		assert_true(hits[i].t == 2.5f + layers);
	}
	assert_in_range(passes.count, 1, 10);
	assert_in_range(passes.largest, 1, 4 << 20);
	free(hits);
	free(calls);
	free(rays);
}

static void rays_that_need_no_decision_take_one_plain_pass(void **state)
{
	const struct rta_hit_group groups[] = { { .any_hit = count_and_ignore } };

	(void)state;
	add_layers(5, 3, 0);
	add_box(1, 0);
	build_scene();
	for (int forced = 0; forced < 2; forced++) {
		struct rta_long_ray *rays = copies_of_r(20, forced ? RTA_RAY_FORCE_OPAQUE : 0);
		struct rta_hit hits[20];
		struct rta_dispatch_desc desc = { .batch = batch_of(rays, 20), .hits = hits };

		if (forced)
			desc.hit_groups = TABLE(groups);
		forget_passes();
		MUST(rta_dispatch(device, &desc, &error));
		assert_int_equal(passes.count, 1);
		assert_int_equal(passes.last.hit_format, RTA_HITS_FULL);
		assert_true(hits[19].status == RTA_HIT_TRIANGLE && hits[19].t == 3);
		free(rays);
	}
}

/* Follow-up rays */

struct tally {
	uint32_t hits[RTA_MAX_RECURSION + 1], misses, waiting, most_waiting;
};

/*
 * Traces two more rays from behind the hit: one with a copy of a new payload, and one with the
 * ray's own.
 */
static void split(struct rta_shader *shader)
{
	struct tally *tally = rta_shader_context(shader);
	const uint32_t depth = rta_shader_depth(shader);
	uint32_t *payload = rta_shader_payload(shader), fresh = *payload;
	struct rta_follow_up next = {
		.ray = R, .options.mask = 0xff, .payload = &fresh, .payload_size = sizeof(fresh)
	};

	assert_int_equal(*payload, rta_shader_ray_index(shader));
	assert_int_equal(rta_shader_hit(shader)->primitive, depth - 1);
	tally->hits[depth]++;
	tally->waiting += depth == 1 ? 2 : 1;
	tally->most_waiting = MAX(tally->most_waiting, tally->waiting);

	next.ray.tmin = rta_shader_ray(shader)->ray.tmax;
	rta_queue_ray(shader, &next);
	fresh = UINT32_MAX;
	next.payload = payload;
	next.payload_size = 0;
	rta_queue_ray(shader, &next);
}

static void count_miss(struct rta_shader *shader)
{
	struct tally *tally = rta_shader_context(shader);

	assert_int_equal(*(uint32_t *)rta_shader_payload(shader), rta_shader_ray_index(shader));
	tally->misses++;
	tally->waiting--;
}

static void follow_ups_branch_without_piling_up(void **state)
{
	const uint32_t count = on_rtl() ? 3 : 10000, layers = 4;
	const struct rta_hit_group groups[] = { { .closest_hit = split } };
	const struct rta_miss_record misses[] = { { .miss = count_miss } };
	struct rta_long_ray *rays = copies_of_r(count, 0);
	uint32_t *payloads = must_calloc(count, sizeof(*payloads));
	struct tally tally = { 0 };
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .misses = TABLE(misses),
					  .payloads = payloads,
					  .payload_stride = sizeof(*payloads),
					  .context = &tally,
					  .recursion_limit = layers + 1 };
	struct rta_error problem;

	(void)state;
	for (uint32_t i = 0; i < count; i++)
		payloads[i] = i;
	add_layers(layers, 3, RTA_GEOMETRY_OPAQUE);
	build_scene();
	desc.batch = batch_of(rays, count);
	forget_passes();
	MUST(rta_dispatch(device, &desc, &error));
	for (uint32_t depth = 1; depth <= layers; depth++)
		assert_int_equal(tally.hits[depth], count << (depth - 1));
	assert_int_equal(tally.misses, count << layers);
	assert_in_range(tally.most_waiting, 1, 60000);
	assert_in_range(passes.count, 1, layers + 1 + passes.rays / 4000);

	desc.recursion_limit = layers;
	assert_int_equal(rta_dispatch(device, &desc, &problem), -ELOOP);
	expect_message(&problem, -ELOOP, "depth 4: another ray would pass the recursion limit");
	free(payloads);
	free(rays);
}

/* The record's data is the follow-up. Ray i puts its outcome i places on. */
static void try_elsewhere(struct rta_shader *shader)
{
	struct rta_follow_up next = *(const struct rta_follow_up *)rta_shader_data(shader);

	next.hit += rta_shader_ray_index(shader);
	rta_queue_ray(shader, &next);
}

static void a_miss_can_go_on_in_another_scene(void **state)
{
	struct rta_hit hits[2];
	struct rta_follow_up next = { .ray = R, .options.mask = 0xff, .hit = hits };
	const struct rta_miss_record misses[] = { { try_elsewhere, &next } };
	const struct rta_ray rays[] = { R, R };
	const struct rta_dispatch_desc desc = { .batch = { .rays = rays, .count = 2 },
						.misses = TABLE(misses) };

	(void)state;
	add_layers(1, 7, 0);
	build_scene();
	next.scene = built.address;
	MUST(rta_dispatch(device, &desc, &error));
	assert_true(hits[0].t == 7 && hits[1].t == 7);
}

/* Procedural hits */

static void report_three(struct rta_shader *shader)
{
	uint8_t attributes[RTA_MAX_ATTRIBUTE_BYTES];

	memset(attributes, 1, sizeof(attributes));
	assert_true(rta_report_hit(shader, 4, 1, attributes, sizeof(attributes)));
	memset(attributes, 2, sizeof(attributes));
	assert_true(rta_report_hit(shader, 4, 2, attributes, 3));
	memset(attributes, 3, sizeof(attributes));
	assert_false(rta_report_hit(shader, 3.5f, 3, attributes, sizeof(attributes)));
	assert_false(rta_report_hit(shader, NAN, 4, NULL, 0));
	assert_true(rta_shader_ray(shader)->ray.tmax == 4);
}

static enum rta_verdict ignore_kind_three(struct rta_shader *shader)
{
	return rta_shader_hit(shader)->kind == 3 ? RTA_IGNORE_HIT : RTA_ACCEPT_HIT;
}

static void keep_attributes(struct rta_shader *shader)
{
	memcpy(rta_shader_payload(shader), rta_shader_attributes(shader), RTA_MAX_ATTRIBUTE_BYTES);
}

static void attributes_are_those_of_the_closest_hit(void **state)
{
	const struct rta_hit_group groups[] = { { report_three, ignore_kind_three, keep_attributes,
						  NULL } };
	const struct rta_long_ray rays[] = { long_ray(RTA_RAY_SKIP_TRIANGLES), long_ray(0) };
	const uint8_t reported[RTA_MAX_ATTRIBUTE_BYTES] = { 2, 2, 2 };
	const float barycentrics[RTA_MAX_ATTRIBUTE_BYTES / 4] = { 0.25f, 0.5f };
	uint8_t payloads[2][RTA_MAX_ATTRIBUTE_BYTES];
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .payloads = payloads,
					  .payload_stride = sizeof(*payloads) };

	(void)state;
	add_box(3, 0);
	add_layers(1, 3.75f, RTA_GEOMETRY_OPAQUE);
	build_scene();
	desc.batch = batch_of(rays, 2);
	MUST(rta_dispatch(device, &desc, &error));
	assert_memory_equal(payloads[0], reported, sizeof(reported));
	assert_memory_equal(payloads[1], barycentrics, sizeof(barycentrics));
}

/* The boxes of instances 2 and 3 report a hit at the t in the payload. */
static void report_at_payload(struct rta_shader *shader)
{
	if (rta_shader_hit(shader)->instance > 1)
		rta_report_hit(shader, *(const float *)rta_shader_payload(shader), 0, NULL, 0);
}

static float entry_into_last_box(void)
{
	const struct rta_ray ray = { { 1, 2, -3 }, 5, { 0, 0, 1 }, INFINITY };
	const struct rta_trace_desc desc = { built.address, 1, .hit_format = RTA_HITS_CANDIDATES,
					     .candidates = 1 };
	struct rta_hit hit;

	MUST(rta_trace(device, &desc, &ray, &hit, &error));
	assert_int_equal(hit.status, RTA_CANDIDATE_OPAQUE_AABB);
	return hit.t;
}

static void build_boxes_and_triangle_at(float t)
{
	add_layers(1, t, RTA_GEOMETRY_OPAQUE);
	add_box(1, RTA_GEOMETRY_OPAQUE)->mask = 1;
	add_box(2, RTA_GEOMETRY_OPAQUE);
	add_box(6, RTA_GEOMETRY_OPAQUE);
	build_scene();
}

/* With the first box, the triangle ends a list that was fetched before the commit. */
static void an_aabb_at_tmax_follows_a_skipped_opaque_triangle(void **state)
{
	const struct rta_hit_group group = { .intersection = report_at_payload };
	struct rta_long_ray rays[] = { long_ray(0), long_ray(0) };
	struct rta_hit hits[2];
	float t;
	struct rta_dispatch_desc desc = { .hit_groups = { &group, 1, 0 },
					  .payloads = &t,
					  .hits = hits };

	build_boxes_and_triangle_at(9);
	t = entry_into_last_box();
	free_scene(state);
	build_boxes_and_triangle_at(t);
	rays[0].options.mask = 2;
	desc.batch = batch_of(rays, 2);
	MUST(rta_dispatch(device, &desc, &error));
	assert_int_equal(hits[0].instance, 3);
	assert_memory_equal(&hits[1], &hits[0], sizeof(*hits));
}

/* Misuse */

static const char *const misuses[] = {
	"intersection shader of ray 0, depth 1: hit kind 128",
	"33 bytes of attributes",
	"attributes is NULL",
	"only closest-hit and miss shaders",
	"any-hit shader of ray 0, depth 1: 3 is not a verdict",
	"only an intersection shader",
	"a miss has no object space",
	"follow_up.reserved",
	"follow_up.payload is NULL",
};

static void misuse_in_intersection(struct rta_shader *shader)
{
	const int which = *(const int *)rta_shader_context(shader);
	const char attributes[64] = "";

	assert_true(rta_shader_ray_index(shader) == 0 || which > 4);
	if (which == 3)
		rta_queue_ray(shader, &(struct rta_follow_up){ .ray = R });
	if (which <= 4)
		assert_false(rta_report_hit(shader, 4, which ? 0 : 128,
					    which == 2 ? NULL : attributes, which == 1 ? 33 : 4));
}

static enum rta_verdict give_no_verdict(struct rta_shader *shader)
{
	(void)shader;
	return 3;
}

static void misuse_in_miss(struct rta_shader *shader)
{
	const int which = *(const int *)rta_shader_context(shader);

	assert_true(rta_shader_ray_index(shader) == 0 && which > 4);
	if (which == 5)
		rta_report_hit(shader, 4, 0, NULL, 0);
	if (which == 6)
		assert_non_null(rta_shader_object_space(shader));
	rta_queue_ray(shader,
		      &(struct rta_follow_up){ .payload_size = 1, .reserved[3] = which == 7 });
}

static void a_shader_that_breaks_a_rule_ends_the_dispatch(void **state)
{
	const struct rta_hit_group groups[] = { { misuse_in_intersection, give_no_verdict, NULL,
						  NULL } };
	const struct rta_miss_record misses[] = { { .miss = misuse_in_miss } };
	const struct rta_long_ray rays[] = { long_ray(0), long_ray(0) };
	int which;
	struct rta_dispatch_desc desc = { .hit_groups = TABLE(groups),
					  .misses = TABLE(misses),
					  .context = &which };
	struct rta_error problem;

	(void)state;
	add_box(3, 0);
	build_scene();
	desc.batch = batch_of(rays, 2);
	for (which = 0; which < (int)ARRAY_SIZE(misuses); which++) {
		assert_int_equal(rta_dispatch(device, &desc, NULL), -EINVAL);
		assert_int_equal(rta_dispatch(device, &desc, &problem), -EINVAL);
		expect_message(&problem, -EINVAL, misuses[which]);
	}
}

static void a_bad_description_is_refused(void **state)
{
	const struct rta_hit_group groups[2] = { 0 };
	const struct {
		struct rta_dispatch_desc desc;
		const char *message;
	} cases[] = {
		{ { .batch.ray_format = RTA_RAYS_CAMERA }, "batch.ray_format" },
		{ { .batch = { .rays = &R, .count = RTA_MAX_RAYS + 1 } }, "batch.count" },
		{ { .batch.count = 1 }, "batch.rays" },
		{ { .batch.reserved[3] = 1 }, "batch.reserved" },
		{ { .batch = { .scene = 0x100, .rays = &R, .count = 1 } }, "scene" },
		{ { .hit_groups = { NULL, 1, 0 } }, "hit_groups.records" },
		{ { .hit_groups = { groups, 2, 0 } }, "hit_groups.stride" },
		{ { .hit_groups = { groups, 1, 8 } }, "hit_groups.stride" },
		{ { .misses = { groups, 1, 17 } }, "misses.stride" },
		{ { .recursion_limit = 32 }, "recursion_limit" },
		{ { .reserved[14] = 1 }, "reserved" },
	};
	struct rta_error problem;

	(void)state;
	MUST(rta_dispatch(device, &(struct rta_dispatch_desc){ 0 }, &error));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		int ret = rta_dispatch(device, &cases[i].desc, &problem);

		assert_true(ret < 0);
		expect_message(&problem, ret, cases[i].message);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		scene_test(rays_pick_records_and_a_bad_index_stops_one_ray),
		scene_test(a_candidate_with_a_bad_index_ends_its_ray),
		scene_test(any_hit_runs_once_a_triangle_in_a_few_bounded_passes),
		scene_test(rays_that_need_no_decision_take_one_plain_pass),
		scene_test(follow_ups_branch_without_piling_up),
		scene_test(a_miss_can_go_on_in_another_scene),
		scene_test(attributes_are_those_of_the_closest_hit),
		scene_test(an_aabb_at_tmax_follows_a_skipped_opaque_triangle),
		scene_test(a_shader_that_breaks_a_rule_ends_the_dispatch),
		scene_test(a_bad_description_is_refused),
	};

	(void)argc;
	return run_on_devices(argv, tests, ARRAY_SIZE(tests));
}
