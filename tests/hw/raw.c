// SPDX-License-Identifier: MIT
#include "raw.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/fpenv.h"
#include "core/backends.h"

unsigned int raw_rounds = 4;

void raw_parse_arguments(int argc, char **argv)
{
	if (argc > 1)
		raw_rounds = strtoul(argv[1], NULL, 0);
	if (argc > 2)
		cmocka_set_test_filter(argv[2]);
}

void raw_seed(uint64_t seed)
{
	srand48((long)seed);
}

uint32_t raw_below(uint32_t limit)
{
	return (uint32_t)(drand48() * limit);
}

float raw_between(float low, float high)
{
	return (float)(low + drand48() * (high - low));
}

void raw_scramble(void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = raw_below(256);
}

struct raw_device *raw_open(const char *kind, const char *format, ...)
{
	struct raw_device *device = test_calloc(1, sizeof(*device));
	const struct rta_backend_ops *ops;
	struct rta_options options = { 0 };
	struct rta_error *error = &device->error;
	char text[512];
	int length = snprintf(text, sizeof(text), "memory=%d%s", RAW_MEMORY, format ? "," : "");
	va_list arguments;

	va_start(arguments, format);
	if (format)
		vsnprintf(text + length, sizeof(text) - length, format, arguments);
	va_end(arguments);

	device->host.cancelled = &device->cancelled;
	if (rta_backend_find(kind, &ops, error) || rta_options_parse(&options, text, error) ||
	    rta_pool_create(1, &device->host.pool, error) ||
	    ops->open(&device->host, &options, &device->backend, error) ||
	    rta_options_check_all_taken(&options, error))
		fail_msg("%s: %s", kind, error->message);
	return device;
}

void raw_close(struct raw_device *device)
{
	device->backend->ops->close(device->backend);
	rta_pool_destroy(device->host.pool);
	test_free(device);
}

void raw_reset(struct raw_device *device)
{
	assert_int_equal(device->backend->ops->reset(device->backend, &device->error), 0);
}

static struct raw_packet wrap(union raw_command command, uint16_t opcode, size_t size,
			      const void *payload, size_t payload_size)
{
	command.header.opcode = opcode;
	command.header.size = size + payload_size;
	raw_scramble(&command.header.tag, sizeof(command.header.tag));
	return (struct raw_packet){ command, size, payload, payload_size };
}

struct raw_packet raw_header_only(uint16_t opcode, uint16_t flags)
{
	union raw_command command = { .trace.header.flags = flags };

	return wrap(command, opcode, sizeof(command.header), NULL, 0);
}

struct raw_packet raw_upload(rta_address address, const void *bytes, size_t size)
{
	union raw_command command = { .upload.address = address };

	return wrap(command, RTA_OP_UPLOAD, sizeof(command.upload), bytes, size);
}

struct raw_packet raw_download(rta_address address, uint64_t length)
{
	union raw_command command = { .download = { .address = address, .length = length } };

	return wrap(command, RTA_OP_DOWNLOAD, sizeof(command.download), NULL, 0);
}

struct raw_packet raw_copy(rta_address address, rta_address source, uint64_t length)
{
	union raw_command command = {
		.copy = { .address = address, .length = length, .source = source }
	};

	return wrap(command, RTA_OP_COPY, sizeof(command.copy), NULL, 0);
}

struct raw_packet raw_fill(rta_address address, uint64_t length)
{
	union raw_command command = { .fill = { .address = address, .length = length } };

	raw_scramble(command.fill.pattern, sizeof(command.fill.pattern));
	return wrap(command, RTA_OP_FILL, sizeof(command.fill), NULL, 0);
}

struct raw_packet raw_trace(struct rta_cmd_trace trace, const void *rays)
{
	return wrap((union raw_command){ .trace = trace }, RTA_OP_TRACE, sizeof(trace), rays,
		    trace.rays ? 0 : rta_ray_bytes(trace.ray_format, trace.count));
}

int raw_send(struct raw_device *device, struct raw_packet packet)
{
	struct rta_request request = {
		.command = &packet.command,
		.command_size = packet.command_size,
		.payload = packet.payload,
		.payload_size = packet.payload_size,
		.data = device->data,
		.data_size = sizeof(device->data),
	};
	rta_fpenv saved = rta_fpenv_enter();
	int ret = rta_backend_execute(device->backend, &request, &device->error);

	rta_fpenv_leave(saved);
	device->completion = request.completion;
	device->received = request.data_received;
	if (ret)
		return ret;
	assert_int_equal(request.completion.type,
			 request.completion.fault ? RTA_COMPLETION_FAULT : RTA_COMPLETION_DONE);
	return (int)request.completion.fault;
}

static void expect_done(const struct raw_device *device, int ret)
{
	if (ret < 0)
		fail_msg("%s", device->error.message);
	assert_int_equal(ret, 0);
}

void raw_run(struct raw_device *device, struct raw_packet packet)
{
	expect_done(device, raw_send(device, packet));
}

struct rta_identity raw_identity(struct raw_device *device)
{
	raw_run(device, raw_header_only(RTA_OP_QUERY, 0));
	assert_int_equal(device->received, sizeof(struct rta_identity));
	return *(struct rta_identity *)device->data;
}

struct rta_counters raw_counters(struct raw_device *device)
{
	struct rta_counters counters;

	raw_run(device, raw_header_only(RTA_OP_QUERY, RTA_QUERY_COUNTERS));
	assert_int_equal(device->received, sizeof(counters));
	memcpy(&counters, device->data, sizeof(counters));
	return counters;
}

struct raw_twins raw_open_twins(unsigned int seed)
{
	raw_seed(seed);
	return (struct raw_twins){
		.soft = raw_open("soft", NULL),
		.sim = raw_open("sim", "state=%u,stalls=%u,latency=%u", seed + 1, seed % 2 * seed,
				1 + raw_below(60)),
	};
}

void raw_close_twins(struct raw_twins twins)
{
	raw_close(twins.soft);
	raw_close(twins.sim);
}

static bool data_may_differ(const union raw_command *command)
{
	return command->header.opcode == RTA_OP_QUERY ||
	       (command->header.opcode == RTA_OP_TRACE &&
		command->trace.hit_format == RTA_HITS_COST);
}

static void print_command(const struct raw_packet *packet)
{
	uint64_t words[sizeof(packet->command) / sizeof(uint64_t)];

	memcpy(words, &packet->command, sizeof(words));
	print_error("the command's words:");
	for (size_t i = 0; i < packet->command_size / sizeof(*words); i++)
		print_error(" %#jx", (uintmax_t)words[i]);
	print_error("\n");
}

int raw_send_twins(struct raw_twins twins, struct raw_packet packet)
{
	const struct raw_device *soft = twins.soft, *sim = twins.sim;
	int ret = raw_send(twins.soft, packet), sim_ret = raw_send(twins.sim, packet);
	size_t compared = ret || data_may_differ(&packet.command) ? 0 : soft->received;

	if (ret != sim_ret || memcmp(soft->data, sim->data, compared) != 0)
		print_command(&packet);
	if (ret != sim_ret)
		fail_msg("soft gave %d and sim %d %s", ret, sim_ret,
			 sim_ret < 0 ? sim->error.message : "");
	if (ret >= 0) {
		assert_memory_equal(&soft->completion, &sim->completion, sizeof(sim->completion));
		assert_int_equal(soft->received, sim->received);
		assert_memory_equal(soft->data, sim->data, compared);
	}
	if (ret) {
		raw_reset(twins.soft);
		raw_reset(twins.sim);
	}
	return ret;
}

void raw_run_twins(struct raw_twins twins, struct raw_packet packet)
{
	expect_done(twins.sim, raw_send_twins(twins, packet));
}
