// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for captures, which it replays on the software device and reduces. It puts the
 * size and checksums right, so that the records are reached. Seed: tests/soc/capture-v1.rtacap.
 */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <rtaccel/replay.h>

#include "base/util.h"
#include "core/capture/file.h"

#define MAX_RAYS 256
#define MAX_RESULT (1 << 16)
#define MAX_STEPS 10000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void reseal(struct rta_capture_header *header, size_t size)
{
	header->records_size = 0;
	header->records_crc = 0;
	rta_capture_extend(header, header + 1, size - sizeof(*header));
}

/* Larger traces are legal, but only slow. */
static bool is_slow(const void *capture, size_t size)
{
	struct rta_capture_reader reader;
	struct rta_record record;

	if (rta_capture_open(&reader, capture, size, NULL))
		return false;
	while (rta_capture_next(&reader, &record))
		if (record.header->opcode == RTA_OP_TRACE &&
		    (record.trace->count > MAX_RAYS || record.trace->step_limit > MAX_STEPS ||
		     rta_command_effects(record.packet).result_size > MAX_RESULT))
			return true;
	return false;
}

/* No capture may leave the device faulted or in use, so all inputs share one. */
static void replay(const void *capture, size_t size)
{
	static struct rta_device *device;
	struct rta_capture_reader reader;
	struct rta_replay_report report;
	struct rta_error error = { 0 };
	int ret;

	if (!device && rta_device_open("soft:threads=1,memory=262144", &device, NULL))
		abort();
	ret = rta_replay(device, capture, size, RTA_REPLAY_REDUCE, &report, &error);
	assert(!ret || ret == -EINVAL || ret == -ENOTSUP || ret == -ENOSPC || ret == -EBADMSG);
	assert(!ret || (error.message[0] && !strchr(error.message, '\n')));
	assert(!report.reduced == (ret != -EBADMSG));
	if (report.reduced && rta_capture_open(&reader, report.reduced, report.reduced_size, NULL))
		abort();
	free(report.reduced);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	void *capture;

	if (posix_memalign(&capture, RTA_GRANULE, size))
		abort();
	memcpy(capture, data, size);
	if (size > sizeof(struct rta_capture_header))
		reseal(capture, size);
	if (!is_slow(capture, size))
		replay(capture, size);
	free(capture);
	return 0;
}
