// SPDX-License-Identifier: MIT
/* Capturing a program and playing it again. Files are taken apart as docs/capture.md says. */
#include "config.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "base/util.h"
#include "terrain.h"

#define RAYS 12
#define HEADER 32

static struct {
	_Alignas(RTA_GRANULE) uint8_t bytes[1 << 16];
	size_t size;
} file;

static char directory[] = P_tmpdir "/rtaccel-XXXXXX";
static struct rta_replay_report report;

static void load(const char *path)
{
	FILE *stream = fopen(path, "rb");

	assert_non_null(stream);
	file.size = fread(file.bytes, 1, sizeof(file.bytes), stream);
	assert_true(feof(stream));
	fclose(stream);
}

static void load_sample(void)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/tests/soc/capture-v1.rtacap", getenv("top_srcdir"));
	load(path);
}

static void mend_checksums(void)
{
	uint32_t *words = (uint32_t *)file.bytes;

	words[6] = crc32(0, file.bytes + HEADER, file.size - HEADER);
	words[7] = crc32(0, file.bytes, HEADER - 4);
}

/* The answer to command @number, counting from 1, with its result after it. */
static uint8_t *find_answer(unsigned int number, const struct rta_cmd_trace **command)
{
	for (uint8_t *at = file.bytes + HEADER; at < file.bytes + file.size;) {
		*command = (const void *)at;
		at += (*command)->header.size;
		if (!--number)
			return at;
		at += RTA_GRANULE + ((const uint64_t *)at)[1];
	}
	return NULL;
}

static int replay_bytes(const char *name, const void *bytes, size_t size, uint32_t flags)
{
	struct rta_device *device;
	int ret;

	must(rta_device_open(name, &device, &error));
	ret = rta_replay(device, bytes, size, flags, &report, &error);
	rta_device_close(device);
	return ret;
}

static int replay(const char *name)
{
	return replay_bytes(name, file.bytes, file.size, 0);
}

/* Every command and all hits but short ones, with rays and hits in streams and in memory. */
static void run_program(struct rta_device *device)
{
	const struct rta_camera camera = { { 0.5F, 0.5F, 2 }, 0, { -0.3F, -0.3F, -1 }, 9,
					   { 0.2F, 0, 0 },    4, { 0, 0.2F, 0 },       0 };
	struct rta_trace_desc desc = { .scene = rta_buffer_address(build_terrain(device, 4, 0)),
				       .count = RAYS };
	struct rta_command commands[3];
	struct rta_hit hits[2 * RAYS];
	struct rta_ray rays[RAYS];
	struct rta_buffer *buffer;
	rta_address at;

	make_rays(rays, RAYS);
	must(rta_trace_ray(device, desc.scene, rays, NULL, hits, &error));
	for (; desc.hit_format <= RTA_HITS_ALL_CANDIDATES; desc.hit_format++) {
		desc.candidates = desc.hit_format >= RTA_HITS_CANDIDATES ? 2 : 0;
		must(rta_trace(device, &desc, rays, hits, &error));
	}
	desc = (struct rta_trace_desc){ desc.scene, RAYS, RTA_RAYS_CAMERA, .camera = &camera };
	must(rta_trace(device, &desc, NULL, hits, &error));

	must(rta_buffer_create(device, RTA_HEAP_DEVICE, 2048, &buffer, &error));
	at = rta_buffer_address(buffer);
	must(rta_write(device, at, rays, sizeof(rays), &error));
	commands[0] =
		(struct rta_command){ RTA_COMMAND_COPY, .copy = { at + 512, at, sizeof(rays) } };
	commands[1] = (struct rta_command){
		RTA_COMMAND_TRACE,
		.trace = { { .scene = desc.scene, .count = RAYS }, at + 512, at + 1024 }
	};
	commands[2] = commands[1];
	commands[2].trace.desc.hit_format = RTA_HITS_COST;
	commands[2].trace.hits = at;
	must(rta_run(device, commands, ARRAY_SIZE(commands), &error));
	must(rta_read(device, at, hits, sizeof(hits), &error));
}

static struct rta_device *open_captured(const char *name)
{
	struct rta_device *device;

	unlink("run");
	setenv("RTACCEL_CAPTURE", "run", 1);
	must(rta_device_open(name, &device, &error));
	unsetenv("RTACCEL_CAPTURE");
	return device;
}

static void capture_program(const char *name)
{
	struct rta_device *device = open_captured(name);

	run_program(device);
	rta_device_close(device);
	load("run");
}

static void test_a_capture_plays_on_every_device(void **state)
{
	static const char *const names[] = {
		"soft",
#ifdef HAVE_VERILATOR
		"sim",
		"sim:shared=1,stalls=1",
#endif
		"soft:verify=1",
	};

	(void)state;
	for (size_t from = 0; from < ARRAY_SIZE(names); from++) {
		capture_program(names[from]);
		for (size_t to = 0; to < ARRAY_SIZE(names); to++) {
			must(replay(names[to]));
			assert_int_equal(report.rays, 1 + 9 * RAYS);
		}
	}
}

static void test_the_sample_of_version_1_plays(void **state)
{
	(void)state;
	load_sample();
	must(replay("soft"));
	assert_int_equal(report.rays, 1 + 9 * RAYS);
}

static void test_damage_anywhere_is_refused(void **state)
{
	struct rta_device *device;

	(void)state;
	load_sample();
	must(rta_device_open("soft", &device, &error));
	for (size_t i = 0; i < file.size; i++) {
		file.bytes[i] ^= 1 << i % 8;
		assert_int_equal(rta_replay(device, file.bytes, file.size, 0, &report, NULL),
				 -EINVAL);
		file.bytes[i] ^= 1 << i % 8;
		assert_int_equal(rta_replay(device, file.bytes, i, 0, &report, NULL), -EINVAL);
		assert_int_equal(report.commands, 0);
	}
	rta_device_close(device);
	must_fail(replay_bytes("soft", file.bytes, file.size + 1, 0), -EINVAL, "bytes follow");
	must_fail(replay_bytes("soft", file.bytes, file.size - 16, 0), -EINVAL,
		  "16 bytes are miss");
	file.bytes[12]++;
	mend_checksums();
	must_fail(replay("soft"), -ENOTSUP, "the release that made it");
	file.bytes[8]++;
	mend_checksums();
	must_fail(replay("soft"), -ENOTSUP, "version 2");
}

static void test_nonsense_with_good_checksums_is_survived(void **state)
{
	unsigned int refused = 0, differed = 0;

	(void)state;
	for (uint32_t round = 0; round < 400; round++) {
		const struct rta_cmd_trace *command = NULL;
		size_t answer, target;
		int ret;

		load_sample();
		answer = find_answer(1 + round % 12, &command) - file.bytes;
		target = (const uint8_t *)command - file.bytes + (size_t)(noise(round) * 64);
		if (round % 5 == 0)
			target = answer + (size_t)(noise(round) * 16);
		file.bytes[target] = (uint8_t)(noise(~round) * 256);
		mend_checksums();
		ret = replay_bytes("soft:threads=1,memory=1048576", file.bytes, file.size,
				   RTA_REPLAY_REDUCE);
		free(report.reduced);
		refused += ret == -EINVAL;
		differed += ret == -EBADMSG;
	}
	assert_true(refused > 20 && differed > 20);
}

static void check_reduction(unsigned int number, unsigned int ray)
{
	const struct rta_cmd_trace *trace = NULL;
	uint8_t *hits = find_answer(number, &trace) + RTA_GRANULE;
	size_t size = ((const uint64_t *)hits)[-1];
	char name[32], cause[sizeof(error.message)];
	void *reduced;

	if (trace->hit_format == RTA_HITS_OCCLUSION)
		hits[ray / 8] ^= 1 << ray % 8;
	else if (trace->hit_format == RTA_HITS_SHORT)
		hits[ray * sizeof(struct rta_short_hit) + sizeof(float)] ^= 1;
	else
		hits[(ray + 1) * size / RAYS - 12] ^= 1;
	mend_checksums();
	snprintf(name, sizeof(name), "ray %u (", ray);
	must_fail(replay_bytes("soft", file.bytes, file.size, RTA_REPLAY_REDUCE), -EBADMSG, name);
	assert_int_equal(report.commands, number - 1);
	assert_int_equal(report.reduced_rays, 1);

	/* The same ray and the same field, now as ray 0. */
	snprintf(cause, sizeof(cause), "ray 0 (%s", strstr(error.message, name) + strlen(name));
	reduced = report.reduced;
	must_fail(replay_bytes("soft", reduced, report.reduced_size, 0), -EBADMSG, cause);
	assert_int_equal(report.rays, 0);
	free(reduced);
}

static void test_a_difference_is_named_and_cut_down_to_its_ray(void **state)
{
	const struct rta_cmd_trace *trace = NULL;
	unsigned int reduced = 0;

	(void)state;
	for (unsigned int number = 1; load_sample(), find_answer(number, &trace); number++) {
		if (trace->header.opcode != RTA_OP_TRACE || trace->count != RAYS ||
		    trace->hit_format == RTA_HITS_COST)
			continue;
		for (unsigned int ray = 0; ray < RAYS; ray++) {
			load_sample();
			check_reduction(number, ray);
		}
		reduced++;
	}
	assert_int_equal(reduced, 7);
}

static void test_a_fan_with_short_hits_is_cut_down_to_its_ray(void **state)
{
	struct rta_device *device = open_captured("soft");
	const struct rta_trace_desc desc = { rta_buffer_address(build_terrain(device, 4, 0)), RAYS,
					     RTA_RAYS_FANS, .hit_format = RTA_HITS_SHORT };
	struct rta_ray_fan fan = { .origin = { 0.5F, 0.5F, 2 }, .tmax = 9 };
	const struct rta_cmd_trace *trace = NULL;
	struct rta_short_hit hits[RAYS];
	unsigned int number = 1;

	(void)state;
	for (int i = 0; i < RAYS; i++) {
		fan.directions[i][0] = 0.01F * (float)i;
		fan.directions[i][2] = -1;
	}
	must(rta_trace(device, &desc, &fan, hits, &error));
	assert_int_equal(hits[7].status, RTA_HIT_TRIANGLE);
	rta_device_close(device);
	load("run");
	while (find_answer(number, &trace) && trace->header.opcode != RTA_OP_TRACE)
		number++;
	check_reduction(number, 7);
}

static void test_a_download_that_differs_is_kept_whole(void **state)
{
	void *reduced;

	(void)state;
	load_sample();
	file.bytes[file.size - 1] ^= 1;
	mend_checksums();
	must_fail(replay_bytes("soft", file.bytes, file.size, RTA_REPLAY_REDUCE), -EBADMSG,
		  "(download): the byte at 0x");
	reduced = report.reduced;
	must_fail(replay_bytes("soft", reduced, report.reduced_size, 0), -EBADMSG, "ff is 0x");
	free(reduced);
}

static void test_the_capture_of_a_killed_program_plays(void **state)
{
	int status;

	(void)state;
	if (!fork()) {
		run_program(open_captured("soft"));
		raise(SIGKILL);
	}
	wait(&status);
	assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
	load("run");
	must(replay_bytes("soft", file.bytes, file.size + 5, 0));
	assert_int_equal(report.rays, 1 + 9 * RAYS);
}

ssize_t __real_pwrite64(int fd, const void *bytes, size_t size, off64_t offset);
ssize_t __wrap_pwrite64(int fd, const void *bytes, size_t size, off64_t offset);

static struct rta_device *to_cancel;

/* A command is recorded just before it runs, so this cancels it once it is under way. */
ssize_t __wrap_pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
	if (to_cancel)
		rta_device_cancel(to_cancel);
	return __real_pwrite64(fd, bytes, size, offset);
}

static void test_a_cancelled_command_is_left_out(void **state)
{
	struct rta_device *device = open_captured("soft");
	const struct rta_trace_desc desc = {
		.scene = rta_buffer_address(build_terrain(device, 4, 0)), .count = RAYS
	};
	struct rta_ray rays[RAYS];
	struct rta_hit hits[RAYS];

	(void)state;
	make_rays(rays, RAYS);
	must(rta_trace(device, &desc, rays, hits, &error));
	to_cancel = device;
	must_fail(rta_trace(device, &desc, rays, hits, &error), -ECANCELED, "cancelled");
	to_cancel = NULL;
	rta_device_close(device);
	load("run");
	must(replay("soft"));
	assert_int_equal(report.rays, RAYS);
}

#ifdef HAVE_VERILATOR
static void capture_failing_write(const char *name, int code)
{
	struct rta_device *device = open_captured(name);
	struct rta_buffer *buffer;

	must(rta_buffer_create(device, RTA_HEAP_DEVICE, 4096, &buffer, &error));
	assert_int_equal(rta_write(device, rta_buffer_address(buffer), file.bytes, 4096, NULL),
			 code);
	rta_device_close(device);
	load("run");
}

static void test_faults_and_hangs_are_captured(void **state)
{
	(void)state;
	capture_failing_write("sim:bad=65536", -EIO);
	must(replay("sim:bad=65536"));
	must_fail(replay("soft"), -EBADMSG, "command 1 (upload): fault is 0, but 8 in the capture");

	capture_failing_write("sim:limit=200", -ETIME);
	must_fail(replay("sim:limit=200"), -ETIME, "command 1 (upload)");
	must(replay("soft"));
	assert_int_equal(report.commands, 1);
}
#endif

static void test_no_file_is_overwritten(void **state)
{
	struct rta_device *second;
	size_t size;

	(void)state;
	capture_program("soft");
	size = file.size;
	must(rta_device_open("soft:capture=run", &second, &error));
	rta_device_close(second);
	load("run");
	assert_int_equal(file.size, size);
	load("run.1");
	must(replay("soft"));
	assert_int_equal(report.commands, 0);
	assert_int_equal(unlink("run.1"), 0);
	must_fail(rta_device_open("soft:capture=no/run", &second, &error), -ENOENT, "no/run");
	must_fail(rta_device_open("soft:capture=.", &second, &error), -EINVAL, "regular file");
}

static void test_a_full_disk_is_an_error_and_leaves_a_valid_capture(void **state)
{
	struct rta_device *device = open_captured("soft");
	struct rlimit usual, tight;
	struct rta_buffer *buffer;
	int ret;

	(void)state;
	must(rta_buffer_create(device, RTA_HEAP_DEVICE, 4096, &buffer, &error));
	must(rta_write(device, rta_buffer_address(buffer), file.bytes, 16, &error));
	getrlimit(RLIMIT_FSIZE, &usual);
	tight = (struct rlimit){ 1024, usual.rlim_max };
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &tight);
	ret = rta_write(device, rta_buffer_address(buffer), file.bytes, 4096, &error);
	setrlimit(RLIMIT_FSIZE, &usual);
	must_fail(ret, -EFBIG, "cannot write the capture run");
	rta_device_close(device);
	load("run");
	must(replay("soft"));
	assert_int_equal(report.commands, 1);
}

static void test_a_replay_needs_the_device_to_itself_and_leaves_it_clean(void **state)
{
	uint8_t bytes[4096], zeros[sizeof(bytes)] = { 0 };
	struct rta_device *device;
	struct rta_buffer *buffer;

	(void)state;
	load_sample();
	must(rta_device_open("soft", &device, &error));
	must(rta_replay(device, file.bytes, file.size, 0, &report, &error));
	must(rta_buffer_create(device, RTA_HEAP_DEVICE, sizeof(bytes), &buffer, &error));
	must(rta_read(device, rta_buffer_address(buffer), bytes, sizeof(bytes), &error));
	assert_memory_equal(bytes, zeros, sizeof(bytes));
	must_fail(rta_replay(device, file.bytes, file.size, 0, &report, &error), -EBUSY, "buffers");
	must_fail(rta_replay(device, file.bytes, file.size, 2, &report, &error), -EINVAL, "flags");
	rta_device_close(device);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_capture_plays_on_every_device),
		cmocka_unit_test(test_the_sample_of_version_1_plays),
		cmocka_unit_test(test_damage_anywhere_is_refused),
		cmocka_unit_test(test_nonsense_with_good_checksums_is_survived),
		cmocka_unit_test(test_a_difference_is_named_and_cut_down_to_its_ray),
		cmocka_unit_test(test_a_fan_with_short_hits_is_cut_down_to_its_ray),
		cmocka_unit_test(test_a_download_that_differs_is_kept_whole),
		cmocka_unit_test(test_the_capture_of_a_killed_program_plays),
		cmocka_unit_test(test_a_cancelled_command_is_left_out),
#ifdef HAVE_VERILATOR
		cmocka_unit_test(test_faults_and_hangs_are_captured),
#endif
		cmocka_unit_test(test_no_file_is_overwritten),
		cmocka_unit_test(test_a_full_disk_is_an_error_and_leaves_a_valid_capture),
		cmocka_unit_test(test_a_replay_needs_the_device_to_itself_and_leaves_it_clean),
	};
	int failures;

	if (!mkdtemp(directory) || chdir(directory))
		return EXIT_FAILURE;
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	unlink("run");
	rmdir(directory);
	return failures;
}
