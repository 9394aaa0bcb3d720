/* SPDX-License-Identifier: MIT */
/* Commands sent straight to a backend, past the driver's checks, for cmocka tests. */
#ifndef TESTS_HW_RAW_H
#define TESTS_HW_RAW_H

#include <setjmp.h>
#include <stdarg.h>

#include "base/backend.h"
#include "base/formats.h"

#include <cmocka.h>

/* Small enough to compare as a whole, and not a power of two. */
#define RAW_MEMORY 0x10040

union raw_command {
	struct rta_cmd_header header;
	struct rta_cmd_upload upload;
	struct rta_cmd_download download;
	struct rta_cmd_copy copy;
	struct rta_cmd_fill fill;
	struct rta_cmd_trace trace;
};

struct raw_packet {
	union raw_command command;
	size_t command_size;
	const void *payload;
	size_t payload_size;
};

struct raw_device {
	struct rta_backend_host host;
	struct rta_backend *backend;
	atomic_bool cancelled;

	/* What the last command gave */
	struct rta_error error;
	struct rta_completion completion;
	size_t received;
	_Alignas(RTA_GRANULE) uint8_t data[RAW_MEMORY];
};

/* A soft and a sim device that are given the same commands. */
struct raw_twins {
	struct raw_device *soft, *sim;
};

/* How many times to repeat each random test; the program's first argument changes it. */
extern unsigned int raw_rounds;

/* Takes the arguments [ROUNDS [NAME-PATTERN]]. */
void raw_parse_arguments(int argc, char **argv);

void raw_seed(uint64_t seed);
uint32_t raw_below(uint32_t limit);
float raw_between(float low, float high);
void raw_scramble(void *bytes, size_t size);

/* Opens a device of RAW_MEMORY bytes. @format, unless NULL, gives further options. */
struct raw_device *raw_open(const char *kind, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void raw_close(struct raw_device *device);
void raw_reset(struct raw_device *device);

struct raw_packet raw_header_only(uint16_t opcode, uint16_t flags);
struct raw_packet raw_upload(rta_address address, const void *bytes, size_t size);
struct raw_packet raw_download(rta_address address, uint64_t length);
struct raw_packet raw_copy(rta_address address, rta_address source, uint64_t length);
struct raw_packet raw_fill(rta_address address, uint64_t length); /* with a random pattern */

/* Fills in the header. @rays follow unless the trace has their address. */
struct raw_packet raw_trace(struct rta_cmd_trace trace, const void *rays);

/* Returns the fault, which is 0 for DONE, or a negative errno. */
int raw_send(struct raw_device *device, struct raw_packet packet);

/* The same for a command that must end in DONE. */
void raw_run(struct raw_device *device, struct raw_packet packet);

struct rta_identity raw_identity(struct raw_device *device);
struct rta_counters raw_counters(struct raw_device *device);

/* @seed sets the sim device's initial state and its stalls. Even seeds have no stalls. */
struct raw_twins raw_open_twins(unsigned int seed);
void raw_close_twins(struct raw_twins twins);

/* Both must answer with the same bytes. They are reset unless the result is 0. */
int raw_send_twins(struct raw_twins twins, struct raw_packet packet);
void raw_run_twins(struct raw_twins twins, struct raw_packet packet);

#endif
