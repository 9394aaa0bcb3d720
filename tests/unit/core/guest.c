// SPDX-License-Identifier: MIT
/* The library in an awkward process: small stacks, fork(), and limits on memory and processors. */
#include <ftw.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/thread.h"
#include "rig.h"
#include "terrain.h"

/* Sanitizers need large stacks and most of the address space, and forbid threads after fork(). */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED true
#else
#define SANITIZED false
#endif

#define MIB (1ULL << 20)

struct job {
	const char *device_name;
	struct rta_device *device;
	struct rta_ray_batch batch;
	uint32_t hits;
	bool passed;
};

static int count_hits(uint32_t ray, const struct rta_hit *hits, size_t count, void *context)
{
	(void)ray;
	(void)hits;
	((struct job *)context)->hits += count;
	return 0;
}

static enum rta_verdict count_candidate(struct rta_shader *shader)
{
	((struct job *)rta_shader_context(shader))->hits +=
		rta_shader_object_space(shader) && rta_shader_surface(shader)->clearance > 0;
	return RTA_ACCEPT_HIT;
}

static void count_from_launch(struct rta_shader *shader)
{
	const struct job *job = rta_shader_context(shader);

	rta_shader_trace(shader, job->batch.scene, NULL,
			 (const struct rta_ray *)job->batch.rays + rta_shader_ray_index(shader),
			 NULL);
}

static bool trace_every_way(struct job *job, struct rta_hit *hits)
{
	const struct rta_hit_group group = { .any_hit = count_candidate };
	const struct rta_trace_desc trace = { .scene = job->batch.scene,
					      .count = job->batch.count };
	const struct rta_dispatch_desc dispatch = { job->batch, { &group, 1, 0 }, .context = job };
	const struct rta_dispatch_rays_desc launch = {
		count_from_launch, NULL, { &group, 1, 0 }, .context = job
	};

	job->hits = 0;
	return !rta_trace(job->device, &trace, job->batch.rays, hits, NULL) &&
	       hits[trace.count - 1].status == RTA_HIT_TRIANGLE &&
	       !rta_trace_ray(job->device, trace.scene, &rig_ray, NULL, hits, NULL) &&
	       !rta_trace_all(job->device, &job->batch, count_hits, job, NULL) &&
	       !rta_dispatch(job->device, &dispatch, NULL) &&
	       !rta_dispatch_rays(job->device, &launch, trace.count, 1, 1, NULL) &&
	       !rta_count_hits(job->device, &job->batch, (void *)hits, NULL) &&
	       job->hits == 3 * trace.count;
}

static bool build_and_serialize(struct job *job, const struct rta_mesh *mesh, uint32_t flags)
{
	struct rta_buffer *blas, *data, *copy;
	struct rta_command copies[2] = { { .type = RTA_COMMAND_COPY_STRUCTURE } };
	uint64_t fence;

	if (rta_build_meshes(job->device, mesh, 1, flags, &blas, NULL) ||
	    rta_buffer_create(job->device, RTA_HEAP_HOST, 4 * rta_buffer_size(blas), &data, NULL) ||
	    rta_buffer_create(job->device, RTA_HEAP_HOST, 4 * rta_buffer_size(blas), &copy, NULL))
		return false;
	copies[1] = copies[0];
	copies[0].copy_structure =
		(struct rta_copy_structure_command){ rta_buffer_address(data),
						     rta_buffer_address(blas), RTA_COPY_SERIALIZE };
	copies[1].copy_structure = (struct rta_copy_structure_command){ rta_buffer_address(copy),
									rta_buffer_address(data),
									RTA_COPY_DESERIALIZE };
	return !rta_run(job->device, copies, 2, NULL) &&
	       !rta_submit(job->device, copies, 2, &fence, NULL) &&
	       !rta_wait(job->device, fence, RTA_FOREVER, NULL);
}

/* Opens a device, and builds and traces in each way that there is. */
static void *run_job(void *argument)
{
	struct job *job = argument;
	const bool simulated = !strncmp(job->device_name, "sim", 3);
	const uint32_t count = simulated ? 64 : 20000;
	struct rta_mesh mesh = terrain_create(simulated ? 8 : 120, 0);
	struct rta_ray *rays = calloc(count, sizeof(*rays));
	struct rta_hit *hits = calloc(count, sizeof(*hits));
	struct rta_buffer *scene;

	mesh.flags = 0;
	job->passed = rays && hits && !rta_device_open(job->device_name, &job->device, NULL) &&
		      !rta_build_scene(job->device, &mesh, 1, &scene, NULL) &&
		      build_and_serialize(job, &mesh, RTA_BUILD_PREFER_FAST_TRACE) &&
		      build_and_serialize(job, &mesh,
					  RTA_BUILD_PREFER_FAST_BUILD | RTA_BUILD_ALLOW_UPDATE);
	if (job->passed) {
		terrain_rays(rays, count);
		job->batch =
			(struct rta_ray_batch){ rta_buffer_address(scene), rays, .count = count };
		job->passed = trace_every_way(job, hits);
	}
	terrain_destroy(&mesh);
	free(hits);
	free(rays);
	return NULL;
}

static void *run_job_and_close(void *argument)
{
	struct job *job = argument;

	run_job(job);
	rta_device_close(job->device);
	return NULL;
}

/* A crash or a hang in @test fails like a false result. */
static void assert_in_child(bool (*test)(struct rig *rig, uint64_t), struct rig *rig, uint64_t size)
{
	pid_t child;
	int status;

	if (SANITIZED)
		skip();
	child = fork();
	if (!child) {
		alarm(120);
		signal(SIGSEGV, SIG_DFL);
		_exit(!test(rig, size));
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static bool runs_on_stack(struct rig *rig, uint64_t size)
{
	struct job job = { .device_name = rig->name };
	pthread_attr_t attributes;
	pthread_t thread;

	/* A large guard catches a frame that would leap over a small one. */
	pthread_attr_init(&attributes);
	pthread_attr_setguardsize(&attributes, 4 * MIB);
	pthread_attr_setstacksize(&attributes, MAX(size, (uint64_t)PTHREAD_STACK_MIN));
	return !pthread_create(&thread, &attributes, run_job_and_close, &job) &&
	       !pthread_join(thread, NULL) && job.passed;
}

static void a_small_stack_is_enough(void **state)
{
	assert_in_child(runs_on_stack, *state, 64 << 10);
}

/* The buffers come and go, so their sum is far above the limit. */
static bool runs_under_limit(struct rig *rig, uint64_t limit)
{
	struct job first = { .device_name = rig->name }, second = first;
	void *rest;

	setrlimit(RLIMIT_AS, &(struct rlimit){ limit, limit });
	run_job(&first);
	run_job(&second);
	for (int i = 0; i < 8 && first.passed; i++) {
		struct rta_buffer *buffer;

		if (rta_buffer_create(first.device, i % 2, 128 * MIB + i, &buffer, NULL))
			return false;
		rta_buffer_destroy(buffer);
	}
	rest = malloc(limit / 4);
	free(rest);
	return first.passed && second.passed && rest;
}

static void a_limit_on_address_space_is_left_to_the_program(void **state)
{
	static const uint64_t limits[] = { 1040 * MIB, 2100 * MIB, 4200 * MIB };
	struct rig *rig = *state;

	/* The child would inherit this device's 64 GiB. */
	rta_device_close(rig->device);
	rig->device = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		assert_in_child(runs_under_limit, rig, limits[i]);
}

static bool has_one_thread_under(struct rig *rig, uint64_t limit)
{
	(void)rig;
	setrlimit(RLIMIT_AS, &(struct rlimit){ limit, limit });
	return rta_usable_cpus("") == 1;
}

static void a_tight_limit_leaves_no_room_for_workers(void **state)
{
	assert_in_child(has_one_thread_under, *state, 300 * MIB);
}

static bool refuses_inherited_device(struct rig *rig, uint64_t scene)
{
	struct job own = { .device_name = rig->name };
	struct rta_counters counters;
	struct rta_buffer *buffer;
	struct rta_queue *queue;
	char byte;
	const int results[] = {
		rig_trace(rig, scene),
		rta_submit(rig->device, NULL, 0, NULL, NULL),
		rta_wait(rig->device, 1, RTA_FOREVER, NULL),
		rta_read(rig->device, scene, &byte, 1, NULL),
		rta_write(rig->device, scene, "x", 1, NULL),
		rta_buffer_create(rig->device, RTA_HEAP_HOST, 1, &buffer, NULL),
		rta_queue_create(rig->device, 0, &queue, NULL),
		rta_read_instances(rig->device, scene, NULL, 0, NULL, NULL),
		rta_read_counters(rig->device, &counters, NULL),
		rta_device_reset(rig->device, NULL),
	};

	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		if (results[i] != -ECHILD)
			return false;
	}
	rta_device_close(rig->device);
	run_job_and_close(&own);
	return strstr(rig->error.message, "fork()") && own.passed;
}

static void a_child_is_refused_at_once(void **state)
{
	struct rig *rig = *state;
	struct scene scene;

	scene_create(rig, &scene, 0);
	rig_submit_endless_work(rig, scene.top_desc.dest);
	assert_in_child(refuses_inherited_device, rig, scene.top_desc.dest);
	assert_done(rig, rta_device_reset(rig->device, &rig->error));
	assert_hit_at(rig, scene.top_desc.dest, 3);
}

static void write_file(const char *root, const char *name, const char *text)
{
	char path[256];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", root, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	assert_non_null(file);
	fputs(text, file);
	fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

static void threads_follow_the_mask_and_the_quota(void **state)
{
	char root[] = "/tmp/rtaccel-cgroup-XXXXXX";
	cpu_set_t all, one;
	unsigned int cpus;

	(void)state;
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	cpus = CPU_COUNT(&all);
	assert_non_null(mkdtemp(root));
	assert_int_equal(rta_usable_cpus(root), cpus);

	write_file(root, "proc/self/cgroup", "0::/a/b\n");
	write_file(root, "sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
	assert_int_equal(rta_usable_cpus(root), cpus);
	write_file(root, "sys/fs/cgroup/a/cpu.max", "150000 100000\n");
	assert_int_equal(rta_usable_cpus(root), MIN(cpus, 2));
	write_file(root, "sys/fs/cgroup/cpu.max", "50000 100000\n");
	assert_int_equal(rta_usable_cpus(root), 1);

	write_file(root, "proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/docker/hidden\n");
	write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
	write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
	assert_int_equal(rta_usable_cpus(root), cpus);
	write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
	assert_int_equal(rta_usable_cpus(root), 1);
	nftw(root, remove_entry, 8, FTW_DEPTH);

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	cpus = rta_usable_cpus(root);
	sched_setaffinity(0, sizeof(all), &all);
	assert_int_equal(cpus, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(a_small_stack_is_enough),
		rig_test(a_limit_on_address_space_is_left_to_the_program),
		cmocka_unit_test(a_tight_limit_leaves_no_room_for_workers),
		rig_test(a_child_is_refused_at_once),
		cmocka_unit_test(threads_follow_the_mask_and_the_quota),
	};

	setenv("RTACCEL_THREADS", "2", true);
	return rig_run(tests, ARRAY_SIZE(tests));
}
