// SPDX-License-Identifier: MIT
/* Devices, heaps, and the commands that move bytes. */
#include <stdlib.h>

#include "rig.h"

enum {
	SIZE = 777
};

static void bad_names_are_explained(void **state)
{
	static const struct {
		const char *name, *words;
		int code;
	} cases[] = {
		{ "gpu", "\"gpu\": no such device", -ENODEV },
		{ "soft:colour=red", "unknown option \"colour\"", -EINVAL },
		{ "soft:fast", "unknown option \"fast\"", -EINVAL },
		{ "soft:threads=0", "threads is \"0\"", -EINVAL },
		{ "soft:threads=-1", "threads is \"-1\"", -EINVAL },
		{ "soft:threads=2x", "threads is \"2x\"", -EINVAL },
		{ "soft:a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q", "more than 16 options", -EINVAL },
	};
	struct rig *rig = *state;
	struct rta_device *device;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_refused(rig, rta_device_open(cases[i].name, &device, &rig->error),
			       cases[i].code, cases[i].words);
		assert_null(device);
		assert_int_equal(rta_device_open(cases[i].name, &device, NULL), cases[i].code);
	}
	setenv("RTACCEL_THREADS", "many", 1);
	assert_refused(rig, rta_device_open(NULL, &device, &rig->error), -EINVAL,
		       "RTACCEL_THREADS is \"many\"");
	unsetenv("RTACCEL_THREADS");
}

static void addresses_are_first_fit(void **state)
{
	struct rig *rig = *state;
	struct rta_buffer *a = rig_buffer(rig, RTA_HEAP_DEVICE, 0);
	struct rta_buffer *b = rig_buffer(rig, RTA_HEAP_DEVICE, 257);
	struct rta_buffer *c = rig_buffer(rig, RTA_HEAP_DEVICE, 1);
	struct rta_buffer *host = rig_buffer(rig, RTA_HEAP_HOST, 1);

	assert_int_equal(rta_buffer_address(a), 0x10000);
	assert_int_equal(rta_buffer_address(b), 0x10100);
	assert_int_equal(rta_buffer_address(c), 0x10300);
	assert_int_equal(rta_buffer_address(host), 1ULL << 48);
	assert_int_equal(rta_buffer_size(b), 257);
	assert_null(rta_buffer_map(a));
	assert_int_equal((uintptr_t)rta_buffer_map(host) % 256, 0);

	rta_buffer_destroy(b);
	assert_int_equal(rta_buffer_address(rig_buffer(rig, RTA_HEAP_DEVICE, 513)), 0x10400);
	assert_int_equal(rta_buffer_address(rig_buffer(rig, RTA_HEAP_DEVICE, 256)), 0x10100);
	assert_int_equal(rta_buffer_address(rig_buffer(rig, RTA_HEAP_DEVICE, 256)), 0x10200);
	assert_int_equal(rta_buffer_address(rig_buffer(rig, RTA_HEAP_DEVICE, 256)), 0x10700);
}

static void impossible_buffers_are_refused(void **state)
{
	struct rig *rig = *state;
	uint64_t memory = rta_device_identity(rig->device)->memory_size;
	struct rta_buffer *buffer;

	assert_refused(
		rig, rta_buffer_create(rig->device, RTA_HEAP_DEVICE, memory, &buffer, &rig->error),
		-ENOSPC, "device memory");
	assert_refused(
		rig,
		rta_buffer_create(rig->device, RTA_HEAP_HOST, UINT64_MAX, &buffer, &rig->error),
		-ENOSPC, "host memory");
	assert_refused(rig, rta_buffer_create(rig->device, 2, 1, &buffer, &rig->error), -EINVAL,
		       "heap");
	assert_null(buffer);
}

static void reused_memory_is_zero(void **state)
{
	static const uint8_t zeros[20000];
	static uint8_t bytes[sizeof(zeros)];
	struct rig *rig = *state;

	for (int round = 0; round < 4; round++) {
		struct rta_buffer *buffer = rig_buffer(rig, round % 2, sizeof(bytes));
		rta_address address = rta_buffer_address(buffer);

		assert_done(rig, rta_write(rig->device, address + 999, zeros, 1, &rig->error));
		assert_done(rig, rta_read(rig->device, address, bytes, sizeof(bytes), &rig->error));
		assert_memory_equal(bytes, zeros, sizeof(bytes));
		memset(bytes, 0xa5, sizeof(bytes));
		assert_done(rig,
			    rta_write(rig->device, address, bytes, sizeof(bytes), &rig->error));
		rta_buffer_destroy(buffer);
	}
}

/* Writes, copies and fills at every alignment, between both heaps, against plain arrays. */
static void moves_match_a_model(void **state)
{
	struct rig *rig = *state;
	uint8_t model[3][SIZE] = { 0 }, bytes[SIZE];
	unsigned int seed = 1;
	rta_address base[3];

	for (int i = 0; i < 3; i++)
		base[i] = rta_buffer_address(
			rig_buffer(rig, i ? RTA_HEAP_DEVICE : RTA_HEAP_HOST, SIZE));
	for (int round = 0; round < 240; round++) {
		unsigned int to = rand_r(&seed) % 3, from = (to + 1 + rand_r(&seed) % 2) % 3;
		unsigned int unit = round % 2 ? 16 : round % 3 == 2 ? 4 : 1;
		unsigned int size = ROUND_DOWN(rand_r(&seed) % 200, unit);
		unsigned int dest = ROUND_DOWN(rand_r(&seed) % (SIZE - size), unit);
		unsigned int source = ROUND_DOWN(rand_r(&seed) % (SIZE - size), unit);
		struct rta_command command = { .type = RTA_COMMAND_WRITE + round % 3 };
		uint32_t value = rand_r(&seed);

		for (unsigned int i = 0; i < size; i++)
			bytes[i] = command.type == RTA_COMMAND_WRITE ? (uint8_t)rand_r(&seed) :
				   command.type == RTA_COMMAND_COPY  ? model[from][source + i] :
								       (uint8_t)(value >> i % 4 * 8);
		if (command.type == RTA_COMMAND_WRITE)
			command.write = (struct rta_write_command){ base[to] + dest, bytes, size };
		else if (command.type == RTA_COMMAND_COPY)
			command.copy = (struct rta_copy_command){ base[to] + dest,
								  base[from] + source, size };
		else
			command.fill = (struct rta_fill_command){ base[to] + dest, size, value };
		assert_done(rig, rta_run(rig->device, &command, 1, &rig->error));
		memcpy(&model[to][dest], bytes, size);
		if (round % 8 == 7) {
			assert_done(rig, rta_read(rig->device, base[to], bytes, SIZE, &rig->error));
			assert_memory_equal(bytes, model[to], SIZE);
		}
	}
}

static void bad_moves_are_refused(void **state)
{
	struct rig *rig = *state;
	rta_address base = rta_buffer_address(rig_buffer(rig, RTA_HEAP_DEVICE, 100));
	uint8_t bytes[101] = { 1 };
	const struct {
		struct rta_command command;
		int code;
		const char *words;
	} cases[] = {
		{ { .type = 0 }, -EINVAL, "no command" },
		{ { .type = 99 }, -EINVAL, "no command" },
		{ { RTA_COMMAND_WRITE, .write = { base, NULL, 1 } }, -EINVAL, "data is NULL" },
		{ { RTA_COMMAND_WRITE, .write = { base, bytes, 101 } }, -EFAULT, "ends after 100" },
		{ { RTA_COMMAND_WRITE, .write = { base + 200, bytes, 1 } },
		  -EFAULT,
		  "ends after 0" },
		{ { RTA_COMMAND_WRITE, .write = { 0, bytes, 1 } }, -EFAULT, "dest: address 0x0" },
		{ { RTA_COMMAND_COPY, .copy = { base, base + 9, 10 } }, -EINVAL, "overlaps" },
		{ { RTA_COMMAND_COPY, .copy = { base, UINT64_MAX, 10 } }, -EFAULT, "source" },
		{ { RTA_COMMAND_COPY, .copy = { base, base, UINT64_MAX } }, -EINVAL, "size" },
		{ { RTA_COMMAND_FILL, .fill = { base + 2, 4, 1 } }, -EINVAL, "multiple of 4" },
		{ { RTA_COMMAND_FILL, .fill = { base, 6, 1 } }, -EINVAL, "size is 6" },
		{ { RTA_COMMAND_FILL, .fill = { base, 104, 1 } }, -EFAULT, "dest" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(rig, rta_run(rig->device, &cases[i].command, 1, &rig->error),
			       cases[i].code, cases[i].words);
	assert_refused(rig, rta_read(rig->device, base, bytes, 101, &rig->error), -EFAULT,
		       "source");
	assert_done(rig, rta_read(rig->device, base, bytes, 100, &rig->error));
	assert_memory_equal(bytes, (uint8_t[100]){ 0 }, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(bad_names_are_explained),
		rig_test(addresses_are_first_fit),
		rig_test(impossible_buffers_are_refused),
		rig_test(reused_memory_is_zero),
		rig_test(moves_match_a_model),
		rig_test(bad_moves_are_refused),
	};

	return rig_run(tests, ARRAY_SIZE(tests));
}
