/* SPDX-License-Identifier: MIT */
/* The capture file, version 1, as docs/capture.md defines it. */
#ifndef RTA_CORE_CAPTURE_FILE_H
#define RTA_CORE_CAPTURE_FILE_H

#include <rtaccel/device.h>

#define RTA_CAPTURE_MAGIC "RTACAPT\n"
#define RTA_CAPTURE_VERSION 1

/* Its program ended in good order, so nothing may follow the records. */
#define RTA_CAPTURE_CLOSED 0x1

struct rta_capture_header {
	char magic[8];
	uint16_t version, abi_version, tree_version, flags;
	uint64_t records_size;
	uint32_t records_crc, header_crc;
};

#define RTA_CAPTURE_UNANSWERED UINT32_MAX

/* This follows each packet, and the result follows it. */
struct rta_capture_answer {
	uint32_t outcome; /* 0 for DONE, an enum rta_fault, or RTA_CAPTURE_UNANSWERED */
	uint32_t reserved;
	uint64_t result_size;
};

/* One command of a capture, with its outcome. */
struct rta_record {
	union {
		const void *packet;
		const struct rta_cmd_header *header;
		const struct rta_cmd_upload *upload;
		const struct rta_cmd_download *download;
		const struct rta_cmd_copy *copy;
		const struct rta_cmd_fill *fill;
		const struct rta_cmd_trace *trace;
	};
	uint32_t outcome;
	const void *result; /* if @outcome is 0 */
};

/* What a command does, as far as its packet says. */
struct rta_effects {
	size_t command_size;
	uint64_t payload_size;
	rta_address source, dest; /* null unless it reads or writes a range of memory */
	uint64_t source_size, dest_size;
	uint64_t result_size; /* of a download's bytes, or a trace's hits wherever they go */
};

struct rta_capture_reader {
	const char *next, *end;
	rta_address memory_end; /* no command reaches this far */
};

/* @command is a whole struct rta_cmd_*. An opcode that is never captured has no size. */
struct rta_effects rta_command_effects(const void *command);

/* The header of a file without records. */
struct rta_capture_header rta_capture_empty_header(void);

/* Accounts for @size more bytes of records. */
void rta_capture_extend(struct rta_capture_header *header, const void *bytes, size_t size);

/* Says that no more will come. */
void rta_capture_finish(struct rta_capture_header *header);

/* Checks the whole capture, so that reading it cannot fail. */
int rta_capture_open(struct rta_capture_reader *reader, const void *capture, size_t size,
		     struct rta_error *error);

/* Returns false after the last record. */
bool rta_capture_next(struct rta_capture_reader *reader, struct rta_record *record);

#endif
