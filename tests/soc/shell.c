// SPDX-License-Identifier: MIT
/* rta_soc at its registers and rings, with no driver, under garbage, errors and aborts. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "../../sim/vsoc/soc.h"
#include "base/util.h"
#include "vfio/registers.h"

#include <cmocka.h>

/* The window straddles a multiple of 4 GiB, so that adding its base has to carry. */
#define BASE 0x12ffffc000ULL
#define MEMORY 0x7000
#define RING 0x400
#define SUBMISSIONS MEMORY
#define COMPLETIONS (WINDOW - RING)
#define WINDOW 0x8000
#define PATIENCE 400000

#define NOWHERE UINT64_MAX

static struct vsoc soc;
static uint8_t window[WINDOW];
static uint64_t bad_offset, accesses, random_state = 1;
static uint32_t submitted, received;
static unsigned int rounds = 1;

static uint32_t below(uint32_t limit)
{
	return (rta_sim_random(&random_state) >> 32) % limit;
}

static void scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = below(256);
}

static void *translate(void *context, uint64_t address, bool writing)
{
	uint64_t offset = address - BASE;

	(void)context;
	(void)writing;
	assert_in_range(address, BASE, BASE + WINDOW - 1);
	accesses++;
	return offset / 32 == bad_offset / 32 ? NULL : window + offset;
}

static uint32_t get(uint32_t offset)
{
	return vsoc_read(&soc, offset);
}

static void set(uint32_t offset, uint32_t value)
{
	vsoc_write(&soc, offset, value);
}

static void settle(void)
{
	while (!vsoc_is_idle(&soc))
		vsoc_run(&soc, 16);
}

static void abort_and_wait(void)
{
	uint64_t start = soc.bus.clock;

	set(RTA_SOC_CONTROL, RTA_SOC_CONTROL_ABORT);
	while (get(RTA_SOC_STATUS))
		assert_true(soc.bus.clock - start < PATIENCE);
	assert_int_equal(soc.bus.reads.count + soc.bus.writes.count, 0);
	assert_int_equal(get(RTA_SOC_FAULT), 0);
}

static void stop_and_set_up(void)
{
	abort_and_wait();
	submitted = received = 0;
	set(RTA_SOC_WINDOW_BASE_LOW, (uint32_t)BASE);
	set(RTA_SOC_WINDOW_BASE_HIGH, BASE >> 32);
	set(RTA_SOC_WINDOW_SIZE, WINDOW);
	set(RTA_SOC_MEMORY_SIZE, MEMORY);
	set(RTA_SOC_SUBMISSION_ADDRESS, SUBMISSIONS);
	set(RTA_SOC_SUBMISSION_SIZE, RING);
	set(RTA_SOC_COMPLETION_ADDRESS, COMPLETIONS);
	set(RTA_SOC_COMPLETION_SIZE, RING);
}

static void restart(void)
{
	stop_and_set_up();
	set(RTA_SOC_CONTROL, RTA_SOC_CONTROL_START);
	assert_int_equal(get(RTA_SOC_STATUS), RTA_SOC_STATUS_RUNNING);
}

/* Puts in as much as fits. */
static size_t put(const void *bytes, size_t size)
{
	size_t room = RING - (submitted - get(RTA_SOC_SUBMISSION_HEAD));

	size = MIN(size, room);
	for (size_t i = 0; i < size; i++)
		memcpy(&window[SUBMISSIONS + submitted++ % RING], (const char *)bytes + i, 1);
	set(RTA_SOC_SUBMISSION_TAIL, submitted);
	return size;
}

/* Takes out as much as is there, and leaves garbage in its place. */
static size_t take(void *bytes, size_t size)
{
	size_t filled = get(RTA_SOC_COMPLETION_TAIL) - received;

	size = MIN(size, filled);
	for (size_t i = 0; i < size; i++) {
		uint8_t *byte = &window[COMPLETIONS + received++ % RING];

		((uint8_t *)bytes)[i] = *byte;
		*byte = below(256);
	}
	set(RTA_SOC_COMPLETION_HEAD, received);
	return size;
}

static size_t random_piece(size_t most)
{
	size_t piece = RTA_GRANULE * (size_t)below(below(2) ? 4 : 80);

	return MIN(piece, most);
}

/* Moves both streams in pieces of random sizes. */
static void exchange(const void *commands, size_t size, void *answers, size_t answers_size)
{
	uint64_t start = soc.bus.clock;

	for (size_t sent = 0, got = 0; got < answers_size;) {
		sent += put((const char *)commands + sent, random_piece(size - sent));
		got += take((char *)answers + got, random_piece(answers_size - got));
		vsoc_run(&soc, below(100));
		assert_true(soc.bus.clock - start < PATIENCE);
	}
}

static void check_done(const struct rta_completion *completion, uint64_t tag)
{
	assert_int_equal(completion->type, RTA_COMPLETION_DONE);
	assert_int_equal(completion->tag, tag);
}

/* Uploads random bytes to a random place and downloads them. */
static void round_trip(uint32_t most_granules)
{
	static uint8_t commands[MEMORY + 64], answers[MEMORY + 96], expected[MEMORY];
	uint32_t size = RTA_GRANULE * (1 + below(most_granules));
	uint32_t address = RTA_GRANULE * below((MEMORY - size) / RTA_GRANULE + 1);
	const struct rta_cmd_upload upload = { { RTA_OP_UPLOAD, 0, sizeof(upload) + size, 1 },
					       address,
					       0 };
	const struct rta_cmd_download download = { { RTA_OP_DOWNLOAD, 0, sizeof(download), 2 },
						   address,
						   size };
	struct rta_completion completion;

	memcpy(expected, window, MEMORY);
	scramble(expected + address, size);
	memcpy(commands, &upload, 32);
	memcpy(commands + 32, expected + address, size);
	memcpy(commands + 32 + size, &download, 32);
	exchange(commands, size + 64, answers, size + 96);
	assert_memory_equal(window, expected, MEMORY);
	assert_memory_equal(answers + 64, expected + address, size);
	memcpy(&completion, answers + 64 + size, sizeof(completion));
	check_done(&completion, 2);
}

static void expect_fault(uint32_t fault, uint64_t address)
{
	assert_int_equal(get(RTA_SOC_FAULT), fault);
	assert_int_equal(get(RTA_SOC_FAULT_ADDRESS_LOW), (uint32_t)address);
	assert_int_equal(get(RTA_SOC_FAULT_ADDRESS_HIGH), address >> 32);
	assert_true(get(RTA_SOC_INTERRUPT_STATUS) & RTA_SOC_INTERRUPT_STATUS_FAULT);
}

static void expect_recovery(void)
{
	bad_offset = NOWHERE;
	restart();
	round_trip(8);
}

static int set_up(void **state)
{
	(void)state;
	bad_offset = NOWHERE;
	soc.bus.frozen = false;
	soc.bus.stalls.state = 1 + below(1000);
	vsoc_reset(&soc);
	restart();
	return 0;
}

static void test_streams_of_any_size_pass_through_small_rings(void **state)
{
	(void)state;
	for (unsigned int i = 0; i < 24 * rounds; i++)
		round_trip(i % 4 ? 40 : 600);
}

static void test_the_interrupt_follows_its_causes_and_its_mask(void **state)
{
	const struct rta_cmd_header fence = { RTA_OP_FENCE, 0, sizeof(fence), 7 };
	const struct rta_cmd_download download = { { RTA_OP_DOWNLOAD, 0, 32, 8 }, 0, MEMORY };
	struct rta_completion completion;
	uint8_t ring[RING] = { 0 };

	(void)state;
	put(&fence, sizeof(fence));
	settle();
	assert_false(soc.pins.irq);
	set(RTA_SOC_INTERRUPT_MASK, RTA_SOC_INTERRUPT_STATUS_COMPLETION);
	assert_true(soc.pins.irq);
	take(&completion, sizeof(completion));
	check_done(&completion, 7);
	assert_false(soc.pins.irq);

	/* Data without an end raises it only at half the ring. */
	put(&download, sizeof(download));
	while (!soc.pins.irq)
		vsoc_run(&soc, 1);
	assert_in_range(get(RTA_SOC_COMPLETION_TAIL) - received, RING / 2, RING);

	/* The core now waits for room, and so leaves the submissions where they are. */
	set(RTA_SOC_INTERRUPT_MASK, RTA_SOC_INTERRUPT_STATUS_SUBMISSION);
	assert_true(soc.pins.irq);
	put(ring, RING);
	assert_false(soc.pins.irq);
}

static void test_the_counters_count(void **state)
{
	const struct rta_cmd_copy copy = {
		{ RTA_OP_COPY, 0, sizeof(copy), 1 }, 0, 0x1000, 0x1000, 0
	};
	uint32_t beat = RTA_SOC_FEATURES_DATA_BYTES(get(RTA_SOC_FEATURES));
	uint32_t clocks = get(RTA_SOC_CLOCKS), active, busy;
	uint64_t start = soc.bus.clock;

	(void)state;
	put(&copy, sizeof(copy));
	settle();
	assert_int_equal(get(RTA_SOC_COMMANDS), 1);
	assert_int_equal(get(RTA_SOC_READ_BEATS) * beat, 0x1000 + 64);
	assert_int_equal(get(RTA_SOC_WRITE_BEATS) * beat, 0x1000 + 32);
	active = get(RTA_SOC_ACTIVE_CLOCKS);
	busy = get(RTA_SOC_BUSY_CLOCKS);
	clocks = get(RTA_SOC_CLOCKS) - clocks;
	assert_int_equal(clocks, soc.bus.clock - start);
	assert_in_range(active, 0x1000 / beat, busy);
	assert_in_range(busy, active, clocks - 1);
}

static void test_a_bad_set_up_is_named_and_touches_nothing(void **state)
{
	static const struct {
		uint32_t offset, value, fault;
		uint64_t address;
	} cases[] = {
		{ RTA_SOC_WINDOW_BASE_LOW, 0x100, RTA_SOC_FAULT_WINDOW, 0x1200000100 },
		{ RTA_SOC_WINDOW_BASE_HIGH, 0xff, RTA_SOC_FAULT_WINDOW, 0xffffffc000 },
		{ RTA_SOC_WINDOW_BASE_HIGH, ~0U, RTA_SOC_FAULT_WINDOW, 0xffffffffffffc000 },
		{ RTA_SOC_WINDOW_SIZE, WINDOW + 64, RTA_SOC_FAULT_WINDOW, BASE },
		{ RTA_SOC_MEMORY_SIZE, WINDOW + 64, RTA_SOC_FAULT_WINDOW, BASE },
		{ RTA_SOC_MEMORY_SIZE, 0x1010, RTA_SOC_FAULT_WINDOW, BASE },
		{ RTA_SOC_WINDOW_SIZE, MEMORY, RTA_SOC_FAULT_SUBMISSION_RING, SUBMISSIONS },
		{ RTA_SOC_SUBMISSION_ADDRESS, 0x7d00, RTA_SOC_FAULT_SUBMISSION_RING, 0x7d00 },
		{ RTA_SOC_SUBMISSION_ADDRESS, -RING, RTA_SOC_FAULT_SUBMISSION_RING,
		  (uint32_t)-RING },
		{ RTA_SOC_SUBMISSION_ADDRESS, 0x10, RTA_SOC_FAULT_SUBMISSION_RING, 0x10 },
		{ RTA_SOC_SUBMISSION_SIZE, 0, RTA_SOC_FAULT_SUBMISSION_RING, SUBMISSIONS },
		{ RTA_SOC_SUBMISSION_SIZE, 0x80, RTA_SOC_FAULT_SUBMISSION_RING, SUBMISSIONS },
		{ RTA_SOC_SUBMISSION_SIZE, 0x300, RTA_SOC_FAULT_SUBMISSION_RING, SUBMISSIONS },
		{ RTA_SOC_COMPLETION_ADDRESS, WINDOW, RTA_SOC_FAULT_COMPLETION_RING, WINDOW },
		{ RTA_SOC_COMPLETION_SIZE, 2 * RING, RTA_SOC_FAULT_COMPLETION_RING, COMPLETIONS },
	};

	(void)state;
	accesses = 0;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		stop_and_set_up();
		set(cases[i].offset, cases[i].value);
		set(RTA_SOC_CONTROL, RTA_SOC_CONTROL_START);
		set(RTA_SOC_SUBMISSION_TAIL, 16);
		settle();
		expect_fault(cases[i].fault, cases[i].address);
		assert_int_equal(get(RTA_SOC_STATUS), 0);
	}
	assert_int_equal(accesses, 0);
	expect_recovery();
}

static void test_a_bad_write_is_named_and_changes_nothing(void **state)
{
	static const struct {
		uint32_t offset, value, strobe, fault, address;
	} cases[] = {
		{ RTA_SOC_MAGIC, 0, 0xf, RTA_SOC_FAULT_REGISTER, RTA_SOC_MAGIC },
		{ 0x83c, 16, 0xf, RTA_SOC_FAULT_REGISTER, 0x83c },
		{ RTA_SOC_CONTROL, 3, 0xf, RTA_SOC_FAULT_REGISTER, RTA_SOC_CONTROL },
		{ RTA_SOC_CONTROL, RTA_SOC_CONTROL_START, 0xf, RTA_SOC_FAULT_REGISTER,
		  RTA_SOC_CONTROL },
		{ RTA_SOC_INTERRUPT_MASK, 9, 0xf, RTA_SOC_FAULT_REGISTER, RTA_SOC_INTERRUPT_MASK },
		{ RTA_SOC_WINDOW_BASE_LOW, 0, 0xf, RTA_SOC_FAULT_REGISTER,
		  RTA_SOC_WINDOW_BASE_LOW },
		{ RTA_SOC_SUBMISSION_TAIL, 16, 1, RTA_SOC_FAULT_REGISTER, RTA_SOC_SUBMISSION_TAIL },
		{ RTA_SOC_SUBMISSION_TAIL, 8, 0xf, RTA_SOC_FAULT_SUBMISSION_TAIL, 8 },
		{ RTA_SOC_SUBMISSION_TAIL, RING + 16, 0xf, RTA_SOC_FAULT_SUBMISSION_TAIL,
		  RING + 16 },
		{ RTA_SOC_SUBMISSION_TAIL, -16, 0xf, RTA_SOC_FAULT_SUBMISSION_TAIL, -16 },
		{ RTA_SOC_COMPLETION_HEAD, 1, 0xf, RTA_SOC_FAULT_COMPLETION_HEAD, 1 },
		{ RTA_SOC_COMPLETION_HEAD, 16, 0xf, RTA_SOC_FAULT_COMPLETION_HEAD, 16 },
		{ RTA_SOC_COMPLETION_HEAD, -16, 0xf, RTA_SOC_FAULT_COMPLETION_HEAD, -16 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint32_t before;

		restart();
		before = get(cases[i].offset);
		vsoc_write_bytes(&soc, cases[i].offset, cases[i].value, 0);
		assert_int_equal(get(RTA_SOC_FAULT), 0);
		vsoc_write_bytes(&soc, cases[i].offset, cases[i].value, cases[i].strobe);
		expect_fault(cases[i].fault, cases[i].address);
		assert_int_equal(get(cases[i].offset), before);
	}
	expect_recovery();
}

static void test_bus_errors_are_named(void **state)
{
	const struct rta_cmd_fill fill = {
		{ RTA_OP_FILL, 0, sizeof(fill), 1 }, 0x100, 0x100, { 1 }
	};
	struct rta_completion completion;

	(void)state;
	memset(window, 0, MEMORY);
	bad_offset = SUBMISSIONS + 32;
	put(&fill, sizeof(fill));
	settle();
	expect_fault(RTA_SOC_FAULT_SUBMISSION_BUS, SUBMISSIONS);
	assert_int_equal(window[0x100], 0);

	restart();
	bad_offset = COMPLETIONS;
	put(&fill, sizeof(fill));
	settle();
	expect_fault(RTA_SOC_FAULT_COMPLETION_BUS, COMPLETIONS);
	assert_int_equal(get(RTA_SOC_COMPLETION_TAIL), 0);

	restart();
	bad_offset = 0x1e0;
	exchange(&fill, sizeof(fill), &completion, sizeof(completion));
	assert_int_equal(completion.fault, RTA_FAULT_BUS);
	expect_fault(RTA_FAULT_BUS, 0x100);
	expect_recovery();
}

/* Only the first part of a narrow bus's beat has the error. */
static void *translate_with_bad_word(void *context, uint64_t address, bool writing)
{
	return address == BASE + 0x200 ? NULL : translate(context, address, writing);
}

static void test_an_error_in_part_of_a_beat_counts(void **state)
{
	const struct rta_cmd_copy copy = { { RTA_OP_COPY, 0, sizeof(copy), 1 }, 0, 64, 0x200, 0 };

	(void)state;
	soc.bus.translate = translate_with_bad_word;
	put(&copy, sizeof(copy));
	settle();
	soc.bus.translate = translate;
	expect_fault(RTA_FAULT_BUS, 0x200);
}

static void test_commands_cannot_reach_the_rings(void **state)
{
	const struct rta_cmd_fill fill = { { RTA_OP_FILL, 0, sizeof(fill), 1 }, MEMORY, 16, { 0 } };

	(void)state;
	put(&fill, sizeof(fill));
	settle();
	expect_fault(RTA_FAULT_ADDRESS, MEMORY);
	expect_recovery();
}

/* translate() fails the test at any access outside the window. */
static void test_garbage_in_the_ring_is_a_fault(void **state)
{
	(void)state;
	for (unsigned int i = 0; i < 20 * rounds; i++) {
		uint8_t garbage[RING];

		restart();
		scramble(garbage, sizeof(garbage));
		if (i % 2)
			memcpy(garbage, &(uint32_t){ 1 + below(RTA_OP_TRACE) }, sizeof(uint32_t));
		put(garbage, sizeof(garbage));
		settle();
		assert_in_range(get(RTA_SOC_FAULT), RTA_FAULT_OPCODE, RTA_FAULT_ADDRESS);
	}
	expect_recovery();
}

static void start_long_copy(void)
{
	const struct rta_cmd_copy copy = {
		{ RTA_OP_COPY, 0, sizeof(copy), 1 }, 0, MEMORY / 2, MEMORY / 2, 0
	};
	const struct rta_cmd_download download = { { RTA_OP_DOWNLOAD, 0, 32, 2 }, 0, MEMORY };

	put(&copy, sizeof(copy));
	put(&download, sizeof(download));
}

static void test_garbage_in_the_registers_stays_in_the_window(void **state)
{
	(void)state;
	for (unsigned int i = 0; i < 40 * rounds; i++) {
		restart();
		start_long_copy();
		for (int writes = 0; writes < 20; writes++) {
			uint32_t value = below(2) ? RTA_GRANULE * below(128) : below(UINT32_MAX);

			set(4 * below(32), value);
			vsoc_run(&soc, below(50));
		}
		assert_int_not_equal(get(RTA_SOC_FAULT), 0);
	}
	expect_recovery();
}

static void test_an_abort_at_any_moment_leaves_the_bus_quiet_and_memory_sane(void **state)
{
	static uint8_t before[MEMORY];

	(void)state;
	for (unsigned int i = 0; i < 40 * rounds; i++) {
		scramble(window, MEMORY);
		memcpy(before, window, MEMORY);
		restart();
		start_long_copy();
		vsoc_run(&soc, below(i % 4 ? 1000 : 12000));
		abort_and_wait();
		accesses = 0;
		vsoc_run(&soc, 200);
		assert_int_equal(accesses + soc.bus.reads.count + soc.bus.writes.count, 0);
		for (size_t at = 0; at < MEMORY; at++)
			assert_true(window[at] == before[at] ||
				    window[at] == before[at % (MEMORY / 2) + MEMORY / 2]);
	}
	expect_recovery();
}

static void test_an_abort_waits_for_the_bus(void **state)
{
	(void)state;
	start_long_copy();
	while (!soc.bus.writes.count)
		vsoc_run(&soc, 1);
	soc.bus.frozen = true;
	set(RTA_SOC_CONTROL, RTA_SOC_CONTROL_ABORT);
	vsoc_run(&soc, 2000);
	assert_int_equal(get(RTA_SOC_STATUS), RTA_SOC_STATUS_DRAINING);
	set(RTA_SOC_WINDOW_BASE_LOW, 0);
	expect_fault(RTA_SOC_FAULT_REGISTER, RTA_SOC_WINDOW_BASE_LOW);
	soc.bus.frozen = false;
	expect_recovery();
}

#define TEST(name) cmocka_unit_test_setup(name, set_up)

/* The argument is how many times to repeat the random tests. */
int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(test_streams_of_any_size_pass_through_small_rings),
		TEST(test_the_interrupt_follows_its_causes_and_its_mask),
		TEST(test_the_counters_count),
		TEST(test_a_bad_set_up_is_named_and_touches_nothing),
		TEST(test_a_bad_write_is_named_and_changes_nothing),
		TEST(test_bus_errors_are_named),
		TEST(test_an_error_in_part_of_a_beat_counts),
		TEST(test_commands_cannot_reach_the_rings),
		TEST(test_garbage_in_the_ring_is_a_fault),
		TEST(test_garbage_in_the_registers_stays_in_the_window),
		TEST(test_an_abort_at_any_moment_leaves_the_bus_quiet_and_memory_sane),
		TEST(test_an_abort_waits_for_the_bus),
	};
	int failures;

	if (argc > 1)
		rounds = strtoul(argv[1], NULL, 10);
	soc.bus.translate = translate;
	soc.bus.latency = 10;
	vsoc_init(&soc, 1);
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	vsoc_release(&soc);
	return failures;
}
