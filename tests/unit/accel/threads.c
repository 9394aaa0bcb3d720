// SPDX-License-Identifier: MIT
/*
 * The builder in its callers' threads: several at once, on small stacks, asking before it writes.
 */
#include <pthread.h>
#include <sys/mman.h>

#include "samples.h"

#define CALLERS 4
#define STACK_LIMIT (32 << 10)
#define STACK_ROOM (2 << 20)

/* Sanitizers and code without inlining, as at -O0, have far larger frames than what is shipped. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__NO_INLINE__)
#define FRAMES_ARE_INFLATED 1
#elif defined(__has_feature)
#define FRAMES_ARE_INFLATED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define FRAMES_ARE_INFLATED 0
#endif

struct caller {
	pthread_t thread;
	struct rta_accel_env env;
	struct host *host;
	const struct rta_build_inputs *inputs;
	void *dest;
	const char *first_frame;
	int ret;
};

static int fetch(const struct rta_accel_env *env, rta_address address, uint64_t size,
		 const void **bytes, struct rta_error *error)
{
	const struct host *host = container_of(env, struct caller, env)->host;

	return host->env.fetch(&host->env, address, size, bytes, error);
}

static void *build(void *argument)
{
	struct caller *caller = argument;

	caller->first_frame = __builtin_frame_address(0);
	rta_fpenv_enter();
	caller->ret = rta_accel_build(&caller->env, caller->inputs, caller->dest, NULL);
	return NULL;
}

static void start(struct caller *caller, struct host *host, const struct rta_build_inputs *inputs,
		  const pthread_attr_t *attributes)
{
	struct rta_prebuild_info info;

	assert_int_equal(rta_accel_prebuild(inputs, &info, NULL), 0);
	*caller = (struct caller){
		.env = { .pool = host->env.pool, .fetch = fetch },
		.host = host,
		.inputs = inputs,
		.dest = aligned_alloc(RTA_STRUCTURE_ALIGNMENT, info.result_size),
	};
	assert_non_null(caller->dest);
	assert_int_equal(pthread_create(&caller->thread, attributes, build, caller), 0);
}

static void finish(struct caller *caller, rta_address expected)
{
	pthread_join(caller->thread, NULL);
	assert_int_equal(caller->ret, 0);
	assert_memory_equal(caller->dest, host_at(caller->host, expected),
			    host_describe(caller->host, expected).size);
	free(caller->dest);
}

static void builds_that_share_a_pool_give_what_each_gives_alone(void **state)
{
	struct sample samples[CALLERS];
	struct caller callers[CALLERS];
	rta_address alone[CALLERS];
	struct host *host = *state;

	for (int i = 0; i < CALLERS; i++) {
		sample_grids(host, &samples[i], preferences[i], 40 + 10 * i);
		alone[i] = must_build(host, &samples[i].inputs);
	}
	for (int round = 0; round < 8; round++) {
		for (int i = 0; i < CALLERS; i++)
			start(&callers[i], host, &samples[i].inputs, NULL);
		for (int i = 0; i < CALLERS; i++)
			finish(&callers[i], alone[i]);
	}
}

/* The stack is painted first, so the deepest byte that has changed shows its use. */
static size_t stack_use(struct host *host, const struct rta_build_inputs *inputs, char *stack)
{
	rta_address expected = must_build(host, inputs);
	pthread_attr_t attributes;
	struct caller caller;
	size_t unused = 0;

	memset(stack, HOST_JUNK, STACK_ROOM);
	pthread_attr_init(&attributes);
	assert_int_equal(pthread_attr_setstack(&attributes, stack, STACK_ROOM), 0);
	start(&caller, host, inputs, &attributes);
	finish(&caller, expected);
	pthread_attr_destroy(&attributes);
	while (stack[unused] == (char)HOST_JUNK)
		unused++;
	return caller.first_frame - (stack + unused);
}

static void the_deepest_trees_need_half_of_a_small_stack(void **state)
{
	struct host *host = *state;
	struct sample sample;
	size_t most = 0;
	char *stack;

	if (FRAMES_ARE_INFLATED)
		skip();
	stack = mmap(NULL, STACK_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	require(stack && stack != MAP_FAILED);
	for (enum spread spread = 0; spread < SPREADS; spread++) {
		for (size_t p = 0; p < ARRAY_SIZE(preferences); p++) {
			size_t use;

			sample_spread(host, &sample, spread, p % 2 ? 5000 : 241);
			sample.inputs.flags = preferences[p];
			use = stack_use(host, &sample.inputs, stack);
			most = MAX(most, use);
			host_forget(host, 0);
		}
	}
	munmap(stack, STACK_ROOM);
	print_message("%zu bytes of stack\n", most);
	assert_in_range(most, 1, STACK_LIMIT);
}

/* The host checks, in every test, that begin_write() comes once, first and with the right size. */
static void a_refused_write_ends_the_job(void **state)
{
	struct host *host = *state;
	struct rta_build_inputs tlas, *inputs[] = { NULL, &tlas };
	struct sample sample;

	sample_grids(host, &sample, RTA_BUILD_ALLOW_UPDATE, 3);
	inputs[0] = &sample.inputs;
	sample_instances(host, &tlas, RTA_BUILD_ALLOW_UPDATE, 3, must_build(host, inputs[0]));
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++) {
		rta_address built = must_build(host, inputs[i]), result;
		rta_address data = host_serialize(host, built);

		host->refuses_writes = true;
		assert_int_equal(host_build(host, inputs[i], &result), -EBUSY);
		assert_int_equal(host_update(host, inputs[i], built, &result), -EBUSY);
		assert_int_equal(host_deserialize(host, data, &result), -EBUSY);
		host->refuses_writes = false;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		HOST_TEST(builds_that_share_a_pool_give_what_each_gives_alone),
		HOST_TEST(the_deepest_trees_need_half_of_a_small_stack),
		HOST_TEST(a_refused_write_ends_the_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
