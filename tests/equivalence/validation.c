// SPDX-License-Identifier: MIT
/* The option validate=1 names a newcomer's mistakes, each once, and changes no result. */
#include <unistd.h>

#include "fixture.h"

static char warnings[4096];

static void make_mistakes(void)
{
	const struct rta_mesh mesh = { T[0], NULL, 3, 1, 0 };
	struct rta_long_ray rays[7];
	struct rta_hit hits[ARRAY_SIZE(rays)];
	struct rta_instance_desc instances[4];
	struct rta_buffer *blas, *tlas;

	MUST(rta_build_meshes(device, &mesh, 1, 0, &blas, &error));
	for (size_t i = 0; i < ARRAY_SIZE(instances); i++)
		instances[i] =
			(struct rta_instance_desc)RTA_INSTANCE_INIT(rta_buffer_address(blas));
	instances[1] = (struct rta_instance_desc){ 0 };
	instances[2].mask = 0;
	instances[3].transform[1][1] = NAN;
	assert_int_equal(rta_build_instances(device, instances, 4, 0, &tlas, NULL), -EINVAL);
	instances[3].transform[1][1] = 0;
	MUST(rta_build_instances(device, instances, 4, 0, &tlas, &error));

	for (size_t i = 0; i < ARRAY_SIZE(rays); i++)
		rays[i] = (struct rta_long_ray){ R, RTA_RAY_OPTIONS_INIT };
	rays[1].options = (struct rta_ray_options){ 0 };
	rays[2].options.flags = RTA_RAY_ALL_FLAGS;
	rays[3].ray.origin[1] = NAN;
	rays[4].ray.direction[2] = 0;
	rays[5].ray.tmin = -1;
	rays[6].ray.tmax = 0;
	for (int i = 0; i < 2; i++)
		MUST(rta_dispatch(device,
				  &(struct rta_dispatch_desc){ { rta_buffer_address(tlas), rays,
								 ARRAY_SIZE(rays),
								 .ray_format = RTA_RAYS_LONG },
							       .hits = hits },
				  &error));
	assert_true(hits[0].t == 3 && hits[1].status == RTA_MISS);
}

static void trace_without_mask(struct rta_shader *shader)
{
	rta_shader_trace(shader, 0, &(struct rta_ray_options){ 0 }, &R, NULL);
}

/* The bad ray of the batch lies beyond its first pass. */
static void make_late_mistakes(void)
{
	static struct rta_ray rays[20000];

	for (size_t i = 0; i < ARRAY_SIZE(rays); i++)
		rays[i] = R;
	rays[19999].tmin = -1;
	MUST(rta_dispatch(
		device,
		&(struct rta_dispatch_desc){ .batch = { .rays = rays, .count = ARRAY_SIZE(rays) } },
		&error));
	MUST(rta_dispatch_rays(
		device, &(struct rta_dispatch_rays_desc){ .ray_generation = trace_without_mask }, 1,
		1, 1, &error));
}

/* Returns the number of lines that went to stderr. */
static int collect_warnings(const char *name, void (*make)(void))
{
	const int saved = dup(STDERR_FILENO);
	FILE *file = tmpfile();
	int lines = 0;

	assert_non_null(file);
	MUST(rta_device_open(name, &device, &error));
	dup2(fileno(file), STDERR_FILENO);
	make();
	dup2(saved, STDERR_FILENO);
	close(saved);
	rta_device_close(device);

	rewind(file);
	warnings[fread(warnings, 1, sizeof(warnings) - 1, file)] = 0;
	fclose(file);
	for (const char *c = warnings; *c; c++)
		lines += *c == '\n';
	return lines;
}

static void each_mistake_is_named_once(void **state)
{
	static const char *const expected[] = {
		"not built, because instances[3].transform[1][1]",
		"instance 2 has the mask 0",
		"instance 3 has a singular transform",
		"ray 1 has the mask 0",
		"ray 2 is invalid: its flags",
		"ray 3 is invalid: its origin",
		"ray 4 is invalid: its direction",
		"ray 5 is invalid: 0 <= tmin",
		"ray 6 has a tmax of 0",
	};

	(void)state;
	unsetenv("RTACCEL_VALIDATE");
	assert_int_equal(collect_warnings("soft", make_mistakes), 0);
	setenv("RTACCEL_VALIDATE", "1", 1);
	assert_int_equal(collect_warnings("soft:validate=0", make_mistakes), 0);
	assert_int_equal(collect_warnings("soft", make_mistakes), ARRAY_SIZE(expected));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		if (!strstr(warnings, expected[i]))
			fail_msg("no \"%s\" in:\n%s", expected[i], warnings);
}

static void a_ray_has_the_number_that_the_program_gave_it(void **state)
{
	(void)state;
	assert_int_equal(collect_warnings("soft:validate=1", make_late_mistakes), 2);
	assert_non_null(strstr(warnings, "ray 19999 is invalid: 0 <= tmin"));
	assert_non_null(strstr(warnings, "a shader's ray has the mask 0"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_mistake_is_named_once),
		cmocka_unit_test(a_ray_has_the_number_that_the_program_gave_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
