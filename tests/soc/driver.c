// SPDX-License-Identifier: MIT
/* The vfio device through the public API, on the mock of vfio-platform and UIO. */
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/util.h"
#include "mock-kernel.h"
#include "terrain.h"
#include "vfio/registers.h"

#define SIDE 24
#define RAYS 256
#define PLATFORM "vfio-platform"
#define UIO "uio_pdrv_genirq"

static struct rta_device *device;
static struct rta_buffer *scene;
static struct rta_ray rays[RAYS];
static struct rta_hit wanted[2][RAYS]; /* by the terrain's seed */

static int trace_on_soft(void **state)
{
	(void)state;
	make_rays(rays, RAYS);
	must(rta_device_open("soft", &device, &error));
	for (uint32_t seed = 0; seed < ARRAY_SIZE(wanted); seed++) {
		const struct rta_trace_desc desc = {
			.scene = rta_buffer_address(build_terrain(device, SIDE, seed)),
			.count = RAYS,
		};

		must(rta_trace(device, &desc, rays, wanted[seed], &error));
	}
	assert_memory_not_equal(wanted[0], wanted[1], sizeof(wanted[0]));
	rta_device_close(device);
	device = NULL;
	return 0;
}

static int boot(void **state)
{
	mock_boot(*state);
	return 0;
}

static int shut_down(void **state)
{
	(void)state;
	rta_device_close(device);
	device = NULL;
	mock_shut_down();
	return 0;
}

static void open_with_scene(const char *name)
{
	must(rta_device_open(name, &device, &error));
	scene = build_terrain(device, SIDE, 0);
}

static struct rta_trace_desc trace_desc(uint32_t count)
{
	return (struct rta_trace_desc){ .scene = rta_buffer_address(scene), .count = count };
}

static int trace(struct rta_hit *hits)
{
	const struct rta_trace_desc desc = trace_desc(RAYS);

	return rta_trace(device, &desc, rays, hits, &error);
}

static void check_trace(uint32_t seed)
{
	struct rta_hit hits[RAYS];

	must(trace(hits));
	assert_memory_equal(hits, wanted[seed], sizeof(hits));
}

static struct rta_buffer *make_buffer(enum rta_heap heap, const void *bytes, size_t size)
{
	struct rta_buffer *buffer;

	must(rta_buffer_create(device, heap, size, &buffer, &error));
	if (bytes)
		must(rta_write(device, rta_buffer_address(buffer), bytes, size, &error));
	return buffer;
}

static struct rta_command trace_command(uint32_t count, rta_address from, rta_address to)
{
	return (struct rta_command){ .type = RTA_COMMAND_TRACE,
				     .trace = { trace_desc(count), from, to } };
}

static void test_hits_are_those_of_soft_with_any_ring_and_bus(void **state)
{
	static const char *const names[] = { "vfio", "vfio:" MOCK_ADDRESS ",ring=256",
					     "vfio:ring=2048,verify=1" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		mock.soc.bus.stalls.state = i;
		rta_device_close(device);
		open_with_scene(names[i]);
		check_trace(0);
	}
	/* The driver slept, and no wake-up was lost. */
	assert_true(mock.interrupts > 0);
	assert_int_equal(mock.timeouts, 0);
}

static void test_a_rebuilt_scene_is_not_served_from_the_cache(void **state)
{
	rta_address first;

	(void)state;
	open_with_scene("vfio");
	check_trace(0);
	first = rta_buffer_address(scene);
	rta_buffer_destroy(scene);
	scene = build_terrain(device, SIDE, 1);
	assert_int_equal(rta_buffer_address(scene), first);
	check_trace(1);
}

static void test_rays_and_hits_in_buffers_are_not_copied(void **state)
{
	struct rta_buffer *hits;
	struct rta_command command;
	uint32_t before;

	(void)state;
	open_with_scene("vfio");
	check_trace(0);
	hits = make_buffer(RTA_HEAP_HOST, NULL, sizeof(wanted[0]));
	command = trace_command(RAYS,
				rta_buffer_address(make_buffer(RTA_HEAP_HOST, rays, sizeof(rays))),
				rta_buffer_address(hits));
	before = mock.submitted + vsoc_read(&mock.soc, RTA_SOC_COMPLETION_TAIL);
	must(rta_run(device, &command, 1, &error));
	assert_memory_equal(rta_buffer_map(hits), wanted[0], sizeof(wanted[0]));
	assert_int_equal(mock.submitted + vsoc_read(&mock.soc, RTA_SOC_COMPLETION_TAIL) - before,
			 sizeof(struct rta_cmd_trace) + sizeof(struct rta_completion));
}

static void test_buffers_are_pinned_while_they_live_and_start_as_zeros(void **state)
{
	static uint8_t ones[1 << 20], zeros[1 << 20];
	struct rta_buffer *buffer, *neighbour;
	uint64_t idle;

	(void)state;
	must(rta_device_open("vfio", &device, &error));
	assert_true(mock.lowest_iova >= 0x8100000);
	neighbour = make_buffer(RTA_HEAP_HOST, NULL, 16);
	idle = mock.pinned;
	buffer = make_buffer(RTA_HEAP_HOST, memset(ones, 1, sizeof(ones)), sizeof(ones));
	assert_int_equal(mock.pinned, idle + sizeof(ones));
	rta_buffer_destroy(buffer);
	assert_int_equal(mock.pinned, idle);
	buffer = make_buffer(RTA_HEAP_HOST, NULL, sizeof(zeros));
	assert_memory_equal(rta_buffer_map(buffer), zeros, sizeof(zeros));
	rta_buffer_destroy(buffer);

	mock.pin_limit = idle + sizeof(ones);
	must_fail(rta_buffer_create(device, RTA_HEAP_HOST, 4 * sizeof(ones), &buffer, &error),
		  -ENOMEM, "for DMA");
	assert_int_equal(mock.pinned, idle);
	rta_buffer_destroy(neighbour);
}

/*
 * With a 100 MHz core, the host takes 20 us to wake and 1 us for a register. The share is that of
 * the core's own trace_clocks, which leaves out the fetching of each command.
 */
static double busy_share(uint32_t rays_each)
{
	static struct rta_command commands[256];
	struct rta_buffer *from = make_buffer(RTA_HEAP_HOST, rays, sizeof(rays));
	struct rta_buffer *to = make_buffer(RTA_HEAP_HOST, NULL, sizeof(wanted[0]));
	struct rta_counters counters;
	uint64_t fence;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		size_t offset = i * rays_each % RAYS * sizeof(struct rta_ray);

		commands[i] = trace_command(rays_each, rta_buffer_address(from) + offset,
					    rta_buffer_address(to) + offset);
	}
	mock.wake_clocks = 2000;
	mock.read_clocks = 100;
	must(rta_read_counters(device, &counters, &error));
	must(rta_submit(device, commands, ARRAY_SIZE(commands), &fence, &error));
	must(rta_wait(device, fence, RTA_FOREVER, &error));
	must(rta_read_counters(device, &counters, &error));
	assert_memory_equal(rta_buffer_map(to), wanted[0], sizeof(wanted[0]));
	printf("traces of %u rays: tracing for %.1f%% of %ju clocks\n", rays_each,
	       100.0 * (double)counters.trace_clocks / (double)counters.clocks,
	       (uintmax_t)counters.clocks);
	return (double)counters.trace_clocks / (double)counters.clocks;
}

static void test_a_stream_of_small_traces_keeps_the_core_busy(void **state)
{
	(void)state;
	open_with_scene("vfio");
	check_trace(0);
	busy_share(1);
	assert_true(busy_share(16) >= 0.9);
}

static void cancel(void)
{
	rta_device_cancel(device);
}

static void freeze_bus(void)
{
	mock.soc.bus.frozen = true;
}

static void unplug(void)
{
	mock.unplugged = true;
}

static void scribble_on_doorbell(void)
{
	vsoc_write(&mock.soc, RTA_SOC_SUBMISSION_TAIL, 0xdeadbeef);
}

static int trace_with_mishap(void (*mishap)(void))
{
	struct rta_hit hits[RAYS];
	int ret;

	mock.on_sleep = mishap;
	ret = trace(hits);
	mock.on_sleep = NULL;
	return ret;
}

static void check_recovery(void)
{
	must(rta_device_reset(device, &error));
	check_trace(0);
}

static void test_a_cancelled_trace_is_aborted(void **state)
{
	(void)state;
	open_with_scene("vfio:ring=512");
	must_fail(trace_with_mishap(cancel), -ECANCELED, "cancelled");
	assert_int_equal(vsoc_read(&mock.soc, RTA_SOC_STATUS), 0);
	check_recovery();
}

static void test_a_hung_device_times_out_and_is_reset(void **state)
{
	(void)state;
	open_with_scene("vfio:timeout=100");
	mock.has_reset = true;
	must_fail(trace_with_mishap(freeze_bus), -ETIME, "hung");
	assert_int_equal(mock.resets, 1);
	check_recovery();
}

static unsigned int stutters;

/* Each sleep outlasts a sample of the watchdog, and the bus stands still for three of four. */
static void stutter(void)
{
	if (stutters == 12)
		return;
	mock.soc.bus.frozen = ++stutters % 4;
	usleep(51000);
}

static void test_short_pauses_do_not_add_up_to_a_hang(void **state)
{
	(void)state;
	open_with_scene("vfio:ring=512,timeout=200");
	check_trace(0); /* which uploads the scene, so that the next trace is one command */
	must(trace_with_mishap(stutter));
	assert_int_equal(stutters, 12);
}

static void test_a_hung_bus_is_named_until_it_answers(void **state)
{
	(void)state;
	open_with_scene("vfio:timeout=50");
	must_fail(trace_with_mishap(freeze_bus), -ETIME, "hung");
	must_fail(rta_device_reset(device, &error), -ETIME, "memory bus does not answer");
	mock.soc.bus.frozen = false;
	check_recovery();
}

static void test_a_fault_of_the_shell_is_named(void **state)
{
	(void)state;
	open_with_scene("vfio");
	must_fail(trace_with_mishap(scribble_on_doorbell), -EIO,
		  "0xdeadbeef: a submission tail misaligned or out of range");
	check_recovery();
}

static void test_a_bus_error_in_a_ring_is_named(void **state)
{
	(void)state;
	open_with_scene("vfio");
	must_fail(trace_with_mishap(mock_unmap_all), -EIO, "a bus error in the submission ring");
}

static void test_an_unplugged_device_is_named(void **state)
{
	(void)state;
	open_with_scene("vfio");
	must_fail(trace_with_mishap(unplug), -ENODEV, "no longer answers");
}

/* The mock fails the test if memory is mapped before the device has been stopped. */
static void test_a_device_that_was_left_running_is_taken_over(void **state)
{
	const struct rta_cmd_fill fill = { { RTA_OP_FILL, 0, sizeof(fill), 1 }, 0, 1 << 20, { 1 } };

	(void)state;
	open_with_scene("vfio");
	memcpy(mock_window(vsoc_read(&mock.soc, RTA_SOC_SUBMISSION_ADDRESS) + mock.submitted),
	       &fill, sizeof(fill));
	vsoc_write(&mock.soc, RTA_SOC_SUBMISSION_TAIL, mock.submitted + sizeof(fill));
	vsoc_write(&mock.soc, RTA_SOC_INTERRUPT_MASK, RTA_SOC_INTERRUPT_STATUS_SUBMISSION);
	vsoc_run(&mock.soc, 500);
	mock.unplugged = true; /* so that closing, like being killed, tells the device nothing */
	rta_device_close(device);
	mock.unplugged = false;
	assert_true(vsoc_read(&mock.soc, RTA_SOC_STATUS) & RTA_SOC_STATUS_BUSY);
	open_with_scene("vfio");
	check_trace(0);
}

static void note_device(const char *name, const char *description, void *text)
{
	if (strstr(name, "vfio") == name)
		sprintf((char *)text + strlen(text), "%s: %s", name, description);
}

static void test_an_unbound_device_is_listed_and_explained(void **state)
{
	char listed[512] = "";

	(void)state;
	rta_list_devices(note_device, listed);
	assert_string_equal(listed, "vfio:" MOCK_ADDRESS
				    ": the core on the platform bus, bound to nothing");
	must_fail(rta_device_open("vfio", &device, &error), -ENODEV,
		  "echo vfio-platform >devices/" MOCK_ADDRESS "/driver_override");
	must_fail(rta_device_open("vfio:b0000000.rtaccel", &device, &error), -ENODEV, "is not in");
	mock_set_attribute("of_node/compatible", "rtaccel,rta-soc2");
	must_fail(rta_device_open("vfio", &device, &error), -ENODEV, "no core is on");
}

static void test_vfio_says_what_is_missing(void **state)
{
	(void)state;
	must_fail(rta_device_open("vfio:ring=1000", &device, &error), -EINVAL, "power of two");
	mock.unplugged = true;
	must_fail(rta_device_open("vfio", &device, &error), -ENODEV, "this is not the core");
	mock.open_errno = EACCES;
	must_fail(rta_device_open("vfio", &device, &error), -EACCES, "chown $USER /dev/vfio/7");
	mock_set_attribute("iommu_group", NULL);
	must_fail(rta_device_open("vfio", &device, &error), -ENODEV, "bind the device to UIO");
}

static void test_uio_says_what_is_missing(void **state)
{
	struct rta_device *second;

	(void)state;
	must_fail(rta_device_open("vfio:ring=4194304", &device, &error), -ENOSPC, "reserve more");
	must(rta_device_open("vfio", &device, &error));
	assert_int_equal(rta_device_identity(device)->memory_size,
			 MOCK_RESERVED_SIZE - (512 << 10));
	must_fail(rta_device_open("vfio", &second, &error), -EBUSY, "another program");
	rta_device_close(device);
	mock_set_attribute("uio/uio0/maps/map1/addr", "0x10000000000\n");
	must_fail(rta_device_open("vfio", &device, &error), -EIO, "misaligned or too large");
	mock_set_attribute("uio/uio0/maps/map1/addr", NULL);
	must_fail(rta_device_open("vfio", &device, &error), -ENODEV, "reserved memory");
}

#define ON(driver, test)                                              \
	{                                                             \
#test " (" #driver ")", test, boot, shut_down, driver \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON(PLATFORM, test_hits_are_those_of_soft_with_any_ring_and_bus),
		ON(UIO, test_hits_are_those_of_soft_with_any_ring_and_bus),
		ON(PLATFORM, test_a_rebuilt_scene_is_not_served_from_the_cache),
		ON(PLATFORM, test_rays_and_hits_in_buffers_are_not_copied),
		ON(PLATFORM, test_buffers_are_pinned_while_they_live_and_start_as_zeros),
		ON(PLATFORM, test_a_stream_of_small_traces_keeps_the_core_busy),
		ON(PLATFORM, test_a_cancelled_trace_is_aborted),
		ON(PLATFORM, test_a_hung_device_times_out_and_is_reset),
		ON(PLATFORM, test_short_pauses_do_not_add_up_to_a_hang),
		ON(UIO, test_a_hung_bus_is_named_until_it_answers),
		ON(UIO, test_a_fault_of_the_shell_is_named),
		ON(PLATFORM, test_a_bus_error_in_a_ring_is_named),
		ON(PLATFORM, test_an_unplugged_device_is_named),
		ON(PLATFORM, test_a_device_that_was_left_running_is_taken_over),
		ON(UIO, test_a_device_that_was_left_running_is_taken_over),
		ON(NULL, test_an_unbound_device_is_listed_and_explained),
		ON(PLATFORM, test_vfio_says_what_is_missing),
		ON(UIO, test_uio_says_what_is_missing),
	};

	return cmocka_run_group_tests(tests, trace_on_soft, NULL);
}
