// SPDX-License-Identifier: MIT
/* Fails each of the builder's working arrays, along the paths that only large builds take. */
#include "samples.h"

static int countdown;

void *__real_rta_work_array(size_t count, size_t size);
void *__wrap_rta_work_array(size_t count, size_t size);
void *__wrap_rta_work_array(size_t count, size_t size)
{
	return --countdown ? __real_rta_work_array(count, size) : NULL;
}

static int build_and_copy(struct host *host, const struct rta_build_inputs *inputs)
{
	rta_address built, updated, loaded;
	int ret = host_build(host, inputs, &built);

	if (!ret)
		ret = inputs->flags & RTA_BUILD_ALLOW_UPDATE ?
			      host_update(host, inputs, built, &updated) :
			      host_deserialize(host, host_serialize(host, built), &updated);
	return ret ? ret : host_deserialize(host, host_serialize(host, updated), &loaded);
}

/* Leaks are for the sanitizer to find. */
static void fail_each(struct host *host, const struct rta_build_inputs *inputs)
{
	unsigned int kept = host->count;

	for (int failing = 1;; failing++) {
		int ret;

		countdown = failing;
		ret = build_and_copy(host, inputs);
		host_forget(host, kept);
		if (countdown > 0) {
			assert_true(!ret && failing > 10);
			break;
		}
		assert_int_equal(ret, -ENOMEM);
	}
	countdown = 0;
}

static void every_failure_is_enomem(void **state)
{
	struct rta_build_inputs tlas;
	struct host *host = *state;
	struct sample sample;

	sample_grids(host, &sample, RTA_BUILD_ALLOW_UPDATE, 40);
	memcpy(sample.vertices[0], (float[]){ -1, 2, 0 }, sizeof(float[3]));
	sample.vertices[1][2] = sample.vertices[41][2] = 0; /* and triangle 0 is collinear */
	fail_each(host, &sample.inputs);
	sample.inputs.flags |= RTA_BUILD_PREFER_FAST_BUILD;
	fail_each(host, &sample.inputs);
	sample_instances(host, &tlas, RTA_BUILD_ALLOW_UPDATE, 3000,
			 must_build(host, &sample.inputs));
	fail_each(host, &tlas);
	sample_planks(host, &sample, 0, 100);
	fail_each(host, &sample.inputs);
}

int main(void)
{
	const struct CMUnitTest tests[] = { HOST_TEST(every_failure_is_enomem) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
