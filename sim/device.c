// SPDX-License-Identifier: MIT
/* The sim device: carries commands to the Verilated core, clock by clock, and computes nothing. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/backend.h"
#include "base/error.h"
#include "base/stream.h"
#include "base/util.h"
#include "memory.h"
#include "model.h"
#include "rules.h"

#define MIN_MEMORY (64ULL << 10)
#define MAX_MEMORY (1ULL << SIM_ADDR_BITS)
#define MAX_LATENCY 10000

/* A core that neither moves a word nor takes a step for this long has hung. */
#define HANG_CLOCKS (10ULL * MAX_LATENCY)

struct sim {
	struct rta_backend backend;
	const atomic_bool *cancelled;
	uint64_t clock, clock_limit, records_uploads, shares_memory, overlaps;
	bool needs_reset;
	struct rta_stream stream;

	struct rta_sim_model *model;
	struct rta_sim_pins pins;
	struct rta_sim_stalls stalls;
	struct rta_sim_monitor monitor;
	struct rta_sim_memory memory;
	struct rta_arena arena;
};

extern const struct rta_backend_ops rta_sim_ops __attribute__((visibility("default")));

/* The time of a later submission depends on the host's threads, and would show in the clocks. */
static bool may_send(const struct sim *sim)
{
	const struct rta_request *oldest = sim->stream.oldest;

	return sim->overlaps || sim->stream.sent < oldest->command_size + oldest->payload_size;
}

static void drive_streams(struct sim *sim)
{
	struct rta_sim_pins *pins = &sim->pins;

	if (!rta_sim_waits(pins->command))
		pins->command.valid =
			may_send(sim) && !rta_sim_stalled(&sim->stalls, RTA_SIM_COMMAND) &&
			rta_stream_pull(&sim->stream, pins->command_granule.data, RTA_GRANULE);
	pins->completion.ready = !rta_sim_stalled(&sim->stalls, RTA_SIM_COMPLETION);
}

static int run_clock(struct sim *sim, struct rta_error *error)
{
	struct rta_sim_pins *pins = &sim->pins;
	const char *rule;
	int ret;

	rta_sim_stalls_roll(&sim->stalls, sim->clock++);
	drive_streams(sim);
	rta_sim_memory_clock(&sim->memory, pins, &sim->stalls, sim->clock);
	rta_sim_model_clock(sim->model, pins);

	rule = rta_sim_broken_rule(&sim->monitor, pins);
	if (!rule && rta_sim_moves(pins->completion)) {
		ret = rta_stream_push(&sim->stream, pins->completion_granule.data, RTA_GRANULE,
				      error);
		if (ret)
			return ret;
		if (pins->completion_granule.last != rta_stream_answered(&sim->stream))
			rule = "TLAST does not mark the end of the answer";
	}
	if (rule)
		return rta_fail(error, -EPROTO, "the core broke a rule at clock %" PRIu64 ": %s",
				sim->clock, rule);
	return 0;
}

static bool shows_life(const struct rta_sim_pins *pins)
{
	return pins->stepping || rta_sim_moves(pins->command) || rta_sim_moves(pins->completion) ||
	       rta_sim_moves(pins->r) || rta_sim_moves(pins->b);
}

static int explain_silence(const struct rta_request *request, uint64_t since,
			   struct rta_error *error)
{
	const struct rta_cmd_header *header = request->command;

	if (request->command_size + request->payload_size < MAX(header->size, sizeof(*header)))
		return rta_fail(error, -EPROTO, "a packet is shorter than its header says");
	return rta_fail(error, -ETIME, "the core hung at clock %" PRIu64, since);
}

static int run_command(struct sim *sim, struct rta_error *error)
{
	uint64_t start = sim->clock, alive = start;
	int ret;

	while (!rta_stream_answered(&sim->stream)) {
		if (atomic_load_explicit(sim->cancelled, memory_order_relaxed))
			return rta_fail(error, -ECANCELED, "the simulation was cancelled");
		if (sim->clock - start == sim->clock_limit)
			return rta_fail(error, -ETIME,
					"the command took more than its limit of %" PRIu64
					" clocks",
					sim->clock_limit);
		if (sim->clock - alive == HANG_CLOCKS)
			return explain_silence(sim->stream.oldest, alive, error);
		ret = run_clock(sim, error);
		if (ret)
			return ret;
		if (shows_life(&sim->pins))
			alive = sim->clock;
	}
	return 0;
}

static void sim_submit(struct rta_backend *backend, struct rta_request *request)
{
	rta_stream_add(&container_of(backend, struct sim, backend)->stream, request);
}

/* The clock runs only here, so simulated time does not depend on the host's speed. */
static int sim_reap(struct rta_backend *backend, struct rta_error *error)
{
	struct sim *sim = container_of(backend, struct sim, backend);
	const struct rta_cmd_header *header = sim->stream.oldest->command;
	int ret;

	rta_sim_model_pause_record(sim->model,
				   header->opcode == RTA_OP_UPLOAD && !sim->records_uploads);
	if (sim->needs_reset)
		ret = rta_fail(error, -EIO, "the device must be reset after a fault");
	else
		ret = run_command(sim, error);
	sim->needs_reset = ret || sim->stream.faulted;
	if (ret)
		sim->stream = (struct rta_stream){ 0 };
	else
		rta_stream_retire(&sim->stream);
	return ret;
}

/* One clock of reset must be enough. */
static int sim_reset(struct rta_backend *backend, struct rta_error *error)
{
	struct sim *sim = container_of(backend, struct sim, backend);

	(void)error;
	sim->pins.command.valid = false;
	sim->pins.reset = true;
	rta_sim_memory_reset(&sim->memory, &sim->pins);
	rta_sim_model_clock(sim->model, &sim->pins);
	sim->clock++;
	sim->pins.reset = false;
	memset(&sim->monitor, 0, sizeof(sim->monitor));
	sim->needs_reset = false;
	return 0;
}

static int take_numbers(struct sim *sim, struct rta_options *options, uint64_t *seed,
			struct rta_error *error)
{
	const struct {
		const char *key;
		uint64_t least, most, otherwise, *value;
	} numbers[] = {
		{ "memory", MIN_MEMORY, MAX_MEMORY, MAX_MEMORY, &sim->pins.memory_size },
		{ "latency", 1, MAX_LATENCY, 40, &sim->memory.latency },
		{ "width", 1, 2ULL * RTA_SIM_BEAT, RTA_SIM_BEAT, &sim->memory.width },
		{ "stalls", 0, UINT64_MAX, 0, &sim->stalls.state },
		{ "state", 1, INT_MAX, 1, seed },
		{ "limit", 1, UINT64_MAX, UINT64_MAX, &sim->clock_limit },
		{ "bad", 0, MAX_MEMORY - 1, UINT64_MAX, &sim->memory.bad_address },
		{ "wave-uploads", 0, 1, 0, &sim->records_uploads },
		{ "shared", 0, 1, 0, &sim->shares_memory },
		{ "overlap", 0, 1, 0, &sim->overlaps },
	};

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		int ret;

		*numbers[i].value = numbers[i].otherwise;
		ret = rta_option_number(options, numbers[i].key, NULL, numbers[i].least,
					numbers[i].most, numbers[i].value, error);
		if (ret)
			return ret;
	}
	sim->pins.memory_size = ROUND_DOWN(sim->pins.memory_size, RTA_BLOCK_SIZE);
	return 0;
}

static int sim_open(const struct rta_backend_host *host, struct rta_options *options,
		    struct rta_backend **backend, struct rta_error *error)
{
	const char *wave = rta_option_text(options, "wave", NULL);
	struct sim *sim = calloc(1, sizeof(*sim));
	uint64_t seed;
	int ret;

	if (!sim)
		return rta_fail_memory(error);
	ret = take_numbers(sim, options, &seed, error);
	if (ret)
		goto free_sim;

	ret = rta_arena_init(&sim->arena, sim->pins.memory_size, error);
	if (ret)
		goto free_sim;
	sim->memory.bytes = (uint8_t *)sim->arena.bytes;
	sim->model = rta_sim_model_create((int)seed);
	if (!sim->model) {
		ret = rta_fail_memory(error);
		goto unmap;
	}
	ret = wave ? rta_sim_model_record(sim->model, wave) : 0;
	if (ret) {
		rta_error_set(error, ret, "cannot write %s: %s", wave, strerror(-ret));
		goto destroy_model;
	}

	sim->backend.ops = &rta_sim_ops;
	sim->backend.depth = RTA_MAX_IN_FLIGHT;
	sim->backend.memory = sim->shares_memory ? sim->arena.bytes : NULL;
	sim->cancelled = host->cancelled;
	snprintf(sim->backend.description, sizeof(sim->backend.description),
		 "the RTL under Verilator, memory of %" PRIu64 " clocks and %" PRIu64
		 " bytes a clock%s",
		 sim->memory.latency, sim->memory.width,
		 sim->stalls.state ? ", random stalls" : "");
	*backend = &sim->backend;
	return sim_reset(*backend, error);

destroy_model:
	rta_sim_model_destroy(sim->model);
unmap:
	rta_arena_release(&sim->arena);
free_sim:
	free(sim);
	return ret;
}

static void sim_close(struct rta_backend *backend)
{
	struct sim *sim = container_of(backend, struct sim, backend);

	rta_sim_model_destroy(sim->model);
	rta_arena_release(&sim->arena);
	free(sim);
}

static int sim_map(struct rta_backend *backend, rta_address address, uint64_t size,
		   struct rta_error *error)
{
	return rta_arena_map(&container_of(backend, struct sim, backend)->arena, address, size,
			     error);
}

static void sim_unmap(struct rta_backend *backend, rta_address address, uint64_t size)
{
	rta_arena_unmap(&container_of(backend, struct sim, backend)->arena, address, size);
}

static void sim_list(rta_device_visitor *visit, void *context)
{
	visit("sim", "the RTL under Verilator", context);
}

const struct rta_backend_ops rta_sim_ops = {
	.list = sim_list,
	.open = sim_open,
	.close = sim_close,
	.submit = sim_submit,
	.reap = sim_reap,
	.reset = sim_reset,
	.map = sim_map,
	.unmap = sim_unmap,
};
