// SPDX-License-Identifier: MIT
/* The sim device's options have their effect, and its check of AXI's rules can fail. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../sim/rules.h"
#include "raw.h"

static uint64_t clocks_to_read(const char *options, uint64_t length)
{
	struct raw_device *sim = raw_open("sim", "%s", options);
	uint64_t clocks;

	raw_run(sim, raw_download(0, length));
	clocks = raw_counters(sim).clocks;
	raw_close(sim);
	return clocks;
}

static void test_memory_options(void **state)
{
	(void)state;
	assert_int_equal(clocks_to_read("latency=140", 16), clocks_to_read("width=32", 16) + 100);
	assert_in_range(clocks_to_read("latency=1,width=3", 3 * 4096), 4096, 4096 + 100);
	assert_in_range(clocks_to_read("latency=1", 4096), 256, 256 + 100);
	assert_true(clocks_to_read("latency=1,stalls=1", 16384) > 1024 * 3 / 2);
	assert_int_equal(clocks_to_read("stalls=5,state=2", 4096),
			 clocks_to_read("stalls=5,state=3", 4096));
}

/* Long enough to outlast the clearing of the cache after reset, which a write would wait for. */
#define UPLOAD_BYTES 65536

/* Of an upload and a fence. */
static unsigned int recorded_clocks(const char *options)
{
	static const char bytes[UPLOAD_BYTES];
	char path[] = "wave-XXXXXX", line[256];
	FILE *file = fdopen(mkstemp(path), "r");
	struct raw_device *sim = raw_open("sim", "wave=%s,%s", path, options);
	unsigned int scopes = 0, times = 0;

	raw_run(sim, raw_upload(0, bytes, sizeof(bytes)));
	raw_run(sim, raw_header_only(RTA_OP_FENCE, 0));
	raw_close(sim);
	unlink(path);
	while (fgets(line, sizeof(line), file)) {
		scopes += strstr(line, "$scope module tracer") != NULL;
		times += line[0] == '#';
	}
	fclose(file);
	assert_int_equal(scopes, 1);
	return times / 2;
}

static void test_waveform(void **state)
{
	(void)state;
	assert_in_range(recorded_clocks("state=1"), 10, 30);
	assert_in_range(recorded_clocks("wave-uploads=1"), UPLOAD_BYTES / RTA_GRANULE,
			UPLOAD_BYTES / RTA_GRANULE + 100);
}

static const struct rta_sim_burst two_beats = { .address = 0xc0, .len = 1, .size = 5, .burst = 1 };

static void expect_rule(struct rta_sim_pins first, struct rta_sim_pins second, const char *words)
{
	struct rta_sim_monitor monitor = { 0 };
	const char *rule;

	first.memory_size = second.memory_size = 0x1000;
	assert_null(rta_sim_broken_rule(&monitor, &first));
	rule = rta_sim_broken_rule(&monitor, &second);
	assert_non_null(rule);
	assert_non_null(strstr(rule, words));
}

static void test_rules(void **state)
{
	const struct rta_sim_handshake waits = { true, false }, moves = { true, true };
	const struct rta_sim_pins idle = { 0 }, write = { .aw = moves, .aw_burst = two_beats };
	const struct rta_sim_pins one_beat = { .w = moves, .w_beat.last = true };
	const struct rta_sim_pins done = { .completion = waits, .completion_granule.last = true };
	struct rta_sim_pins read = { .ar = waits, .ar_burst = two_beats }, other = read;

	(void)state;
	expect_rule(done, idle, "a completion changed");
	expect_rule((struct rta_sim_pins){ .aw = waits, .aw_burst = two_beats }, idle,
		    "write address changed");
	expect_rule((struct rta_sim_pins){ .w = waits }, one_beat, "write data changed");
	expect_rule(write, one_beat, "WLAST");
	expect_rule(one_beat, write, "WLAST");
	expect_rule(write, done, "transaction open");
	other.ar_burst.address = 0x1000;
	expect_rule(read, other, "read address changed");
	expect_rule(idle, other, "leaves memory");
	other.ar_burst.address = 0xe0;
	expect_rule(idle, other, "crosses a page");
	other.ar_burst.address = 0x10;
	expect_rule(idle, other, "aligned");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_memory_options),
		cmocka_unit_test(test_waveform),
		cmocka_unit_test(test_rules),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
