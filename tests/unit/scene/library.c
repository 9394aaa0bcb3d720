// SPDX-License-Identifier: MIT
/* What librtaccel-scene promises the process that it is a guest in. */
#include <fenv.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "config.h"

#include "scene/formats/child.h"
#include "scene/util.h"

#define SMALL_STACK 65536

static const char *const samples[] = {
	"masked-map-v2.rta", "tenth.off",
#ifdef HAVE_TINYGLTF
	"features.gltf",
#endif
#ifdef HAVE_MESHOPTIMIZER
	"roof-meshopt.glb",
#endif
#ifdef HAVE_ASSIMP
	"triangle.dxf",
#endif
};

static void failures_have_a_code_and_leave_zeros(void **state __attribute__((unused)))
{
	static const struct rta_model no_model;
	struct rta_model_options options = { .reserved[3] = 1 };
	struct rta_model model;
	struct rta_error error;
	struct rta_rays rays;

	memset(&model, 0xff, sizeof(model));
	assert_int_equal(rta_model_read("gone.ply", NULL, &model, &error), -ENOENT);
	assert_int_equal(error.code, -ENOENT);
	assert_string_equal(error.message, "gone.ply: No such file or directory");
	assert_memory_equal(&model, &no_model, sizeof(model));
	assert_int_equal(rta_model_read("rays.csv", NULL, &model, NULL), -EINVAL);
	assert_int_equal(rta_model_read("tenth.off", &options, &model, NULL), -EINVAL);
	options = (struct rta_model_options){ .flags = RTA_MODEL_ROUNDED };
	assert_int_equal(rta_model_read("tenth.off", &options, &model, NULL), -EINVAL);
	assert_int_equal(rta_rays_read("tenth.off", NULL, &rays, NULL), -EINVAL);
	assert_null(rays.storage);
}

static void the_rounding_mode_changes_nothing(void **state __attribute__((unused)))
{
	struct rta_model model;
	int ret, mode;

	fesetround(FE_DOWNWARD);
	ret = rta_model_read("tenth.off", NULL, &model, NULL);
	mode = fegetround();
	fesetround(FE_TONEAREST);
	assert_int_equal(ret, 0);
	assert_int_equal(mode, FE_DOWNWARD);
	assert_true(model.meshes[0].positions[2] == 0.1f);
	rta_model_free(&model);
}

/* Returns NULL, or the sample that failed. */
static void *read_samples(void *unused __attribute__((unused)))
{
	const struct rta_model_options options = { .flags = RTA_MODEL_ALPHA_MASKS };
	struct rta_model model;

	for (size_t i = 0; i < ARRAY_SIZE(samples); i++) {
		if (rta_model_read(samples[i], &options, &model, NULL))
			return (void *)samples[i];
		rta_model_free(&model);
	}
	return NULL;
}

static void threads_with_small_stacks_read_side_by_side(void **state __attribute__((unused)))
{
	pthread_attr_t attributes;
	pthread_t threads[4];
	void *failed;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, MAX(SMALL_STACK, PTHREAD_STACK_MIN));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], &attributes, read_samples, NULL), 0);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], &failed);
		assert_string_equal(failed ?: "none", "none");
	}
	pthread_attr_destroy(&attributes);
}

static void a_caller_may_ignore_its_children(void **state __attribute__((unused)))
{
	signal(SIGCHLD, SIG_IGN);
	assert_null(read_samples(NULL));
	signal(SIGCHLD, SIG_DFL);
}

/* Its origin needs version 2 of the format, though it has none of a read model's private parts. */
static void a_model_of_the_callers_own_is_saved(void **state __attribute__((unused)))
{
	float positions[] = { 0, 0, 0, 4, 0, 0, 0, 4, 0 };
	const struct rta_model model = {
		.meshes = &(struct rta_model_mesh){ positions, (uint32_t[]){ 0, 1, 2 }, 3,
						    .triangle_count = 1 },
		.blases = &(struct rta_model_blas){ (uint32_t[]){ 0 }, .mesh_count = 1 },
		.instances = &(
			struct rta_model_instance){ .transform = { { 1 }, { 0, 1 }, { 0, 0, 1 } } },
		.mesh_count = 1,
		.blas_count = 1,
		.instance_count = 1,
		.origin = { 5e6, 0, 0 },
	};
	const struct rta_model_options options = { .flags = RTA_MODEL_KEEP_AXES };
	const struct rta_ray ray = { { 1, 2, -3 }, 0, { 0, 0, 1 }, 9 };
	struct rta_device *device;
	FILE *file = tmpfile();
	struct rta_scene scene;
	struct rta_hit hit;
	char path[32];

	assert_int_equal(rta_device_open("soft", &device, NULL), 0);
	assert_int_equal(rta_scene_load(device, &model, &scene, NULL), 0);
	assert_int_equal(rta_scene_save(&scene, file, NULL), 0);
	assert_int_equal(fflush(file), 0);
	rta_scene_close(&scene);

	snprintf(path, sizeof(path), "/dev/fd/%d", fileno(file));
	assert_int_equal(rta_scene_open(device, path, &options, &scene, NULL), 0);
	assert_memory_equal(scene.model->origin, model.origin, sizeof(model.origin));
	for (int k = 0; k < 3; k++)
		assert_true(scene.model->conversion[k][k] == 1);
	assert_int_equal(rta_trace_ray(device, scene.address, &ray, NULL, &hit, NULL), 0);
	assert_true(hit.t == 3);
	rta_scene_close(&scene);
	rta_device_close(device);
	fclose(file);
}

#ifdef HAVE_ASSIMP

static int print_and_crash(struct bytes contents __attribute__((unused)),
			   struct import *import __attribute__((unused)),
			   struct rta_error *error __attribute__((unused)))
{
	fputs("noise", stderr);
	abort();
}

static void a_crash_stays_in_the_child(void **state __attribute__((unused)))
{
	const int saved_stderr = dup(STDERR_FILENO);
	FILE *printed = tmpfile();
	struct rta_error error;
	int ret;

	dup2(fileno(printed), STDERR_FILENO);
	ret = read_in_child("the reader", print_and_crash, (struct bytes){ "", 0 }, NULL, &error);
	dup2(saved_stderr, STDERR_FILENO);
	close(saved_stderr);
	assert_int_equal(ret, -EINVAL);
	assert_non_null(strstr(error.message, "the reader crashed"));
	assert_int_equal(lseek(fileno(printed), 0, SEEK_END), 0);
	assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
	fclose(printed);
}

#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(failures_have_a_code_and_leave_zeros),
		cmocka_unit_test(the_rounding_mode_changes_nothing),
		cmocka_unit_test(threads_with_small_stacks_read_side_by_side),
		cmocka_unit_test(a_caller_may_ignore_its_children),
		cmocka_unit_test(a_model_of_the_callers_own_is_saved),
#ifdef HAVE_ASSIMP
		cmocka_unit_test(a_crash_stays_in_the_child),
#endif
	};

	if (chdir(getenv("top_srcdir") ?: "..") || chdir("tests/unit/scene/samples"))
		return EXIT_FAILURE;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
