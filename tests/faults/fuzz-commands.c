// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for the software device. The input is a run of packets, which
 * may upload any bytes and then trace them as a tree, as two-triangles.commands does.
 */
#include <stdlib.h>
#include <string.h>

#include "base/fpenv.h"
#include "base/util.h"
#include "soft/soft.h"

#define MAX_PACKET 1024
#define MAX_RAYS 64
#define MAX_CANDIDATES 8
#define MAX_STEPS 1000

union packet {
	struct rta_cmd_header header;
	struct rta_cmd_trace trace;
	uint8_t bytes[MAX_PACKET];
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Any command is answered, within the room that it was given, and a reset clears a fault. */
static void execute(struct rta_backend *soft, union packet *packet)
{
	static uint8_t data[1 << 20];
	uint16_t opcode = packet->header.opcode;
	size_t fixed = rta_soft_command_size(opcode);
	struct rta_request request = { .command = packet, .data = data, .data_size = sizeof(data) };

	request.command_size = MAX(MIN(fixed, packet->header.size), sizeof(packet->header));
	request.payload = packet->bytes + request.command_size;
	request.payload_size = packet->header.size - request.command_size;

	/* Larger requests are legal, but only slow. */
	if (opcode == RTA_OP_TRACE) {
		packet->trace.count %= MAX_RAYS;
		packet->trace.candidates %= MAX_CANDIDATES;
		packet->trace.step_limit %= MAX_STEPS;
	}
	if (rta_backend_execute(soft, &request, NULL) ||
	    request.completion.tag != packet->header.tag)
		abort();
	if (request.completion.type == RTA_COMPLETION_FAULT && soft->ops->reset(soft, NULL))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const atomic_bool cancelled;
	struct rta_backend_host host = { .cancelled = &cancelled };
	rta_fpenv saved = rta_fpenv_enter();
	char text[] = "memory=1048576";
	struct rta_options options;
	struct rta_backend *soft;

	if (rta_pool_create(1, &host.pool, NULL) || rta_options_parse(&options, text, NULL) ||
	    rta_soft_ops.open(&host, &options, &soft, NULL))
		abort();
	for (size_t done = 0; done < size;) {
		union packet packet = { .bytes = { 0 } };

		memcpy(&packet, data + done, MIN(size - done, sizeof(packet)));
		packet.header.size = MAX(packet.header.size % MAX_PACKET, sizeof(packet.header));
		done += packet.header.size;
		execute(soft, &packet);
	}
	soft->ops->close(soft);
	rta_pool_destroy(host.pool);
	rta_fpenv_leave(saved);
	return 0;
}
