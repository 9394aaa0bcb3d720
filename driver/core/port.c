// SPDX-License-Identifier: MIT
#include "core/port.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/formats.h"

/* A packet's size has 32 bits, so longer payloads go in pieces. */
#define MAX_PAYLOAD (1U << 30)
#define MAX_STREAMED_RAYS (MAX_PAYLOAD / sizeof(struct rta_cursor_ray))

static const char *fault_name(uint32_t fault)
{
	static const char *const names[] = {
		[RTA_FAULT_OPCODE] = "unknown opcode",
		[RTA_FAULT_FIELD] = "bad field",
		[RTA_FAULT_SIZE] = "wrong packet size",
		[RTA_FAULT_ADDRESS] = "bad address range",
		[RTA_FAULT_TREE] = "tree link outside memory",
		[RTA_FAULT_DEPTH] = "tree too deep",
		[RTA_FAULT_STEPS] = "walk too long",
		[RTA_FAULT_BUS] = "memory error",
	};

	return fault && fault < ARRAY_SIZE(names) ? names[fault] : "unknown fault";
}

int rta_port_check(const struct rta_port *port, struct rta_error *error)
{
	if (unlikely(atomic_load_explicit(&port->cancelled, memory_order_relaxed)))
		return rta_fail(error, -ECANCELED, "cancelled");
	if (unlikely(port->failure.code))
		return rta_fail(error, port->failure.code, "the device needs a reset after: %s",
				port->failure.message);
	return 0;
}

int rta_port_reset(struct rta_port *port, struct rta_error *error)
{
	int ret;

	atomic_store(&port->cancelled, false);
	ret = port->backend->ops->reset(port->backend, &port->failure);
	port->failure.code = ret;
	return ret ? rta_fail(error, ret, "%s", port->failure.message) : 0;
}

static int check_answer(const struct rta_request *request, struct rta_error *error)
{
	const struct rta_completion *completion = &request->completion;

	if (unlikely(completion->type == RTA_COMPLETION_FAULT))
		return rta_fail(error, -EIO,
				"device fault in command %" PRIu64 " (%s) at address 0x%" PRIx64
				": %s",
				completion->tag, rta_opcode_name(completion->opcode),
				completion->address, fault_name(completion->fault));
	if (unlikely(request->data_received != request->data_size))
		return rta_fail(error, -EPROTO, "the device returned %zu bytes of %zu",
				request->data_received, request->data_size);
	return 0;
}

/* Completes @header, which begins the command of @request, and runs that. */
static int send_command(struct rta_port *port, enum rta_opcode opcode,
			struct rta_cmd_header *header, struct rta_request *request,
			struct rta_error *error)
{
	int ret = rta_port_check(port, error);

	if (ret)
		return ret;
	header->opcode = opcode;
	header->size = request->command_size + request->payload_size;
	header->tag = ++port->last_tag;
	request->command = header;
	ret = rta_backend_execute(port->backend, request, &port->failure);
	if (!ret)
		ret = check_answer(request, &port->failure);
	port->failure.code = ret == -ENOMEM ? 0 : ret;
	return unlikely(ret) ? rta_fail(error, ret, "%s", port->failure.message) : 0;
}

static int send_header(struct rta_port *port, enum rta_opcode opcode, uint16_t flags, void *data,
		       size_t size, struct rta_error *error)
{
	struct rta_cmd_header header = { .flags = flags };
	struct rta_request request = {
		.command_size = sizeof(header),
		.data = data,
		.data_size = size,
	};

	return send_command(port, opcode, &header, &request, error);
}

int rta_port_identify(struct rta_port *port, struct rta_identity *identity, struct rta_error *error)
{
	return send_header(port, RTA_OP_QUERY, 0, identity, sizeof(*identity), error);
}

int rta_port_counters(struct rta_port *port, struct rta_counters *counters, struct rta_error *error)
{
	return send_header(port, RTA_OP_QUERY, RTA_QUERY_COUNTERS, counters, sizeof(*counters),
			   error);
}

int rta_port_fence(struct rta_port *port, struct rta_error *error)
{
	return send_header(port, RTA_OP_FENCE, 0, NULL, 0, error);
}

int rta_port_upload(struct rta_port *port, rta_address dest, const void *data, uint64_t size,
		    struct rta_error *error)
{
	int ret = 0;

	for (uint64_t done = 0; done < size && !ret; done += MAX_PAYLOAD) {
		struct rta_cmd_upload upload = { .address = dest + done };
		struct rta_request request = {
			.command_size = sizeof(upload),
			.payload = (const char *)data + done,
			.payload_size = MIN(size - done, MAX_PAYLOAD),
		};

		ret = send_command(port, RTA_OP_UPLOAD, &upload.header, &request, error);
	}
	return ret;
}

int rta_port_download(struct rta_port *port, rta_address source, void *data, uint64_t size,
		      struct rta_error *error)
{
	struct rta_cmd_download download = { .address = source, .length = size };
	struct rta_request request = {
		.command_size = sizeof(download),
		.data = data,
		.data_size = size,
	};

	return send_command(port, RTA_OP_DOWNLOAD, &download.header, &request, error);
}

int rta_port_copy(struct rta_port *port, rta_address dest, rta_address source, uint64_t size,
		  struct rta_error *error)
{
	struct rta_cmd_copy copy = { .address = dest, .length = size, .source = source };
	struct rta_request request = { .command_size = sizeof(copy) };

	return send_command(port, RTA_OP_COPY, &copy.header, &request, error);
}

int rta_port_fill(struct rta_port *port, rta_address dest, uint64_t size, uint32_t value,
		  struct rta_error *error)
{
	struct rta_cmd_fill fill = { .address = dest, .length = size };
	struct rta_request request = { .command_size = sizeof(fill) };

	for (size_t i = 0; i < sizeof(fill.pattern); i += sizeof(value))
		memcpy(&fill.pattern[i], &value, sizeof(value));
	return send_command(port, RTA_OP_FILL, &fill.header, &request, error);
}

int rta_port_trace(struct rta_port *port, struct rta_cmd_trace *trace, const void *rays, void *hits,
		   struct rta_error *error)
{
	bool streamed = !trace->rays && trace->ray_format != RTA_RAYS_CAMERA;
	uint32_t left = trace->count;

	for (;;) {
		uint32_t count = streamed ? MIN(left, MAX_STREAMED_RAYS) : left;
		uint64_t hit_bytes = rta_hit_bytes(trace->hit_format, count, trace->candidates);
		struct rta_request request = {
			.command_size = sizeof(*trace),
			.payload = rays,
			.payload_size = trace->rays ? 0 : rta_ray_bytes(trace->ray_format, count),
			.data = hits,
			.data_size = trace->hits ? 0 : hit_bytes,
		};
		int ret;

		trace->count = count;
		ret = send_command(port, RTA_OP_TRACE, &trace->header, &request, error);
		left -= count;
		if (ret || !left)
			return ret;
		rays = (const char *)rays + request.payload_size;
		if (trace->hits)
			trace->hits += hit_bytes;
		else
			hits = (char *)hits + hit_bytes;
	}
}
