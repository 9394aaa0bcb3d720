// SPDX-License-Identifier: MIT
/* What goes on, and what waits, while another thread is in the middle of a build or a trace. */
#include <pthread.h>

#include "accel/accel.h"
#include "barrier.h"
#include "base/backend.h"
#include "rig.h"

/* Long enough for a call that wrongly does not wait to finish. */
#define GRACE_US 30000

static struct barrier in_blas_build, in_tlas_build, in_trace;

__typeof__(rta_accel_build) __real_rta_accel_build, __wrap_rta_accel_build;
int __wrap_rta_accel_build(const struct rta_accel_env *env, const struct rta_build_inputs *inputs,
			   void *dest, struct rta_error *error)
{
	barrier_pass(inputs->type == RTA_TOP_LEVEL ? &in_tlas_build : &in_blas_build);
	return __real_rta_accel_build(env, inputs, dest, error);
}

__typeof__(*rta_soft_ops.trace) __real_rta_soft_trace, __wrap_rta_soft_trace;
int __wrap_rta_soft_trace(const struct rta_backend *backend, const struct rta_cmd_trace *trace,
			  const void *rays, void *hits, struct rta_trace_report *report)
{
	barrier_pass(&in_trace);
	return __real_rta_soft_trace(backend, trace, rays, hits, report);
}

/* One call on a thread of its own. */
struct task {
	struct rig *rig;
	struct scene *scene;
	int (*call)(struct task *task);
	pthread_t thread;
	struct rta_hit hit;
	int result;
	atomic_int done;
};

static void *run_task(void *argument)
{
	struct task *task = argument;

	task->result = task->call(task);
	task->done = 1;
	return NULL;
}

static void start(struct task *task, struct rig *rig, struct scene *scene,
		  int (*call)(struct task *task))
{
	*task = (struct task){ .rig = rig, .scene = scene, .call = call };
	assert_int_equal(pthread_create(&task->thread, NULL, run_task, task), 0);
}

static void start_and_hold(struct task *task, struct rig *rig, struct scene *scene,
			   int (*call)(struct task *task), struct barrier *barrier)
{
	barrier_arm(barrier);
	start(task, rig, scene, call);
	assert_true(reaches(&barrier->arrived, 1));
}

static void let_go(struct task *task, struct barrier *barrier)
{
	barrier->opened = 1;
	pthread_join(task->thread, NULL);
	assert_false(barrier->timed_out);
	assert_int_equal(task->result, 0);
}

static int rebuild(struct task *task)
{
	const struct rta_command builds[] = {
		{ RTA_COMMAND_BUILD, .build = { .desc = &task->scene->bottom_desc } },
		{ RTA_COMMAND_BUILD, .build = { .desc = &task->scene->top_desc } },
	};

	return rta_run(task->rig->device, builds, ARRAY_SIZE(builds), NULL);
}

static int trace(struct task *task)
{
	return rta_trace_ray(task->rig->device, task->scene->top_desc.dest, &rig_ray, NULL,
			     &task->hit, NULL);
}

static int overwrite_blas(struct task *task)
{
	return rta_write(task->rig->device, task->scene->bottom_desc.dest, (char[256]){ 0 }, 256,
			 NULL);
}

static int free_blas(struct task *task)
{
	rta_buffer_destroy(task->scene->bottom);
	return 0;
}

static int move_vertices(struct task *task)
{
	return rta_write(task->rig->device, rta_buffer_address(task->scene->vertices),
			 (float[9]){ 0 }, sizeof(float[9]), NULL);
}

static int reset(struct task *task)
{
	return rta_device_reset(task->rig->device, NULL);
}

static int trace_until_cancelled(struct task *task)
{
	const struct rta_camera camera = { { 1, 2, -3 }, 0, { 0, 0, 1 }, 9, .width = 64 };
	const struct rta_trace_desc desc = { task->scene->top_desc.dest, 4096, RTA_RAYS_CAMERA,
					     RTA_HITS_OCCLUSION, .camera = &camera };
	uint32_t bits[4096 / 32];

	return rta_trace(task->rig->device, &desc, NULL, bits, NULL) != -ECANCELED;
}

static bool traces_on_host(const struct rig *rig)
{
	return rta_device_identity(rig->device)->features & RTA_FEATURE_HOST_TRACE;
}

static void other_work_goes_on_during_a_build(void **state)
{
	struct rig *rig = *state;
	struct scene building, other;
	struct task build;

	scene_create(rig, &building, 0);
	scene_move_triangle(rig, &building, 1);
	start_and_hold(&build, rig, &building, rebuild, &in_blas_build);

	scene_create(rig, &other, 0);
	assert_hit_at(rig, other.top_desc.dest, 3);
	rta_buffer_destroy(other.bottom);
	if (traces_on_host(rig))
		assert_hit_at(rig, building.top_desc.dest, 3);

	let_go(&build, &in_blas_build);
	assert_hit_at(rig, building.top_desc.dest, 4);
}

static void other_builds_finish_during_a_tlas_build(void **state)
{
	struct rig *rig = *state;
	struct scene building, other;
	struct task build;

	scene_create(rig, &building, 0);
	start_and_hold(&build, rig, &building, rebuild, &in_tlas_build);
	scene_create(rig, &other, 0);
	assert_done(rig, rig_build(rig, &other.top_desc));
	assert_hit_at(rig, other.top_desc.dest, 3);
	rta_buffer_destroy(other.bottom);
	let_go(&build, &in_tlas_build);
}

static void a_build_keeps_its_inputs(void **state)
{
	struct rig *rig = *state;
	struct task build, write;
	struct scene scene;

	scene_create(rig, &scene, 0);
	start_and_hold(&build, rig, &scene, rebuild, &in_blas_build);
	start(&write, rig, &scene, move_vertices);
	usleep(GRACE_US);
	assert_false(write.done);
	let_go(&build, &in_blas_build);
	pthread_join(write.thread, NULL);
	assert_hit_at(rig, scene.top_desc.dest, 3);
}

static void no_trace_sees_half_of_a_rebuild(void **state)
{
	struct rig *rig = *state;
	struct task build, ray;
	struct scene scene;

	scene_create(rig, &scene, 0);
	assert_hit_at(rig, scene.top_desc.dest, 3);
	scene_move_triangle(rig, &scene, 1);
	start_and_hold(&build, rig, &scene, rebuild, &in_tlas_build);
	start(&ray, rig, &scene, trace);
	usleep(GRACE_US);
	let_go(&build, &in_tlas_build);
	pthread_join(ray.thread, NULL);
	assert_int_equal(ray.result, 0);
	assert_true(ray.hit.t == 4);
}

static void a_change_waits_for_the_traces_of_its_scene(void **state)
{
	int (*const changes[])(struct task *) = { overwrite_blas, free_blas, rebuild };
	struct rig *rig = *state;

	if (!traces_on_host(rig))
		return;
	/* A scene's first trace takes a counted pin, and later ones a hazard pointer. */
	for (size_t i = 0; i < 2 * ARRAY_SIZE(changes); i++) {
		struct task ray, change;
		struct scene scene;

		scene_create(rig, &scene, 0);
		scene_move_triangle(rig, &scene, 1);
		if (i % 2)
			assert_hit_at(rig, scene.top_desc.dest, 3);
		start_and_hold(&ray, rig, &scene, trace, &in_trace);
		assert_hit_at(rig, scene.top_desc.dest, 3);
		start(&change, rig, &scene, changes[i / 2]);
		usleep(GRACE_US);
		assert_false(change.done);
		let_go(&ray, &in_trace);
		assert_true(ray.hit.status == RTA_HIT_TRIANGLE && ray.hit.t == 3);
		pthread_join(change.thread, NULL);
		assert_int_equal(change.result, 0);
		assert_int_equal(rig_trace(rig, scene.top_desc.dest),
				 changes[i / 2] == rebuild ? 0 : -ESTALE);
	}
}

static void a_reset_cancels_a_trace_and_waits_for_it(void **state)
{
	struct rig *rig = *state;
	struct task rays, resetting;
	struct scene scene;

	if (!traces_on_host(rig))
		return;
	scene_create(rig, &scene, 0);
	start_and_hold(&rays, rig, &scene, trace_until_cancelled, &in_trace);
	start(&resetting, rig, &scene, reset);
	while (!rig_trace(rig, scene.top_desc.dest) && !resetting.done)
		usleep(1000);
	usleep(GRACE_US);
	assert_false(resetting.done);
	let_go(&rays, &in_trace);
	pthread_join(resetting.thread, NULL);
	assert_hit_at(rig, scene.top_desc.dest, 3);
}

static void a_queue_does_not_wait_for_another(void **state)
{
	struct rig *rig = *state;
	struct rta_command build = { .type = RTA_COMMAND_BUILD };
	struct rta_queue *slow, *quick;
	struct scene building, other;
	uint64_t slow_fence, fence;

	scene_describe(rig, &building, RTA_HEAP_HOST, 0);
	assert_done(rig, rta_queue_create(rig->device, 0, &slow, &rig->error));
	assert_done(rig, rta_queue_create(rig->device, 0, &quick, &rig->error));
	barrier_arm(&in_blas_build);
	build.build.desc = &building.bottom_desc;
	assert_done(rig, rta_queue_submit(slow, &build, 1, &slow_fence, &rig->error));
	assert_true(reaches(&in_blas_build.arrived, 1));

	scene_create(rig, &other, 0);
	build.build.desc = &other.top_desc;
	assert_done(rig, rta_queue_submit(quick, &build, 1, &fence, &rig->error));
	assert_done(rig, rta_queue_wait(quick, fence, RTA_FOREVER, &rig->error));
	assert_hit_at(rig, other.top_desc.dest, 3);
	rta_buffer_destroy(other.bottom);
	assert_int_equal(rta_queue_completed(slow), 0);

	in_blas_build.opened = 1;
	assert_done(rig, rta_queue_wait(slow, slow_fence, RTA_FOREVER, &rig->error));
	assert_false(in_blas_build.timed_out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(other_work_goes_on_during_a_build),
		rig_test(other_builds_finish_during_a_tlas_build),
		rig_test(a_build_keeps_its_inputs),
		rig_test(no_trace_sees_half_of_a_rebuild),
		rig_test(a_change_waits_for_the_traces_of_its_scene),
		rig_test(a_reset_cancels_a_trace_and_waits_for_it),
		rig_test(a_queue_does_not_wait_for_another),
	};

	return rig_run(tests, ARRAY_SIZE(tests));
}
