// SPDX-License-Identifier: MIT
/*
 * The header is written again after each packet and each answer, so the file is valid whenever its
 * program dies, and ends with the command that was running.
 */
#include "core/capture/recorder.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/util.h"
#include "core/backends.h"
#include "core/capture/file.h"

struct recorder {
	struct rta_backend backend;
	struct rta_backend *recorded;
	struct rta_request *request;
	int fd;
	struct rta_capture_header header; /* as the file has it */
	char path[PATH_MAX];
};

static struct recorder *to_recorder(struct rta_backend *backend)
{
	return container_of(backend, struct recorder, backend);
}

static int fail_to_write(const struct recorder *recorder, struct rta_error *error)
{
	int code = errno ? -errno : -EIO;

	return rta_fail(error, code, "cannot write the capture %s: %s", recorder->path,
			strerror(-code));
}

static bool write_at(int fd, const char *bytes, size_t size, uint64_t offset)
{
	while (size) {
		ssize_t length = pwrite64(fd, bytes, size, (off64_t)offset);

		if (length <= 0)
			return false;
		bytes += length;
		size -= length;
		offset += length;
	}
	return true;
}

static int commit(struct recorder *recorder, const struct rta_capture_header *header,
		  struct rta_error *error)
{
	if (!write_at(recorder->fd, (const char *)header, sizeof(*header), 0))
		return fail_to_write(recorder, error);
	recorder->header = *header;
	return 0;
}

static int append(struct recorder *recorder, const void *head, size_t head_size, const void *body,
		  size_t body_size, struct rta_error *error)
{
	struct rta_capture_header header = recorder->header;
	uint64_t offset = sizeof(header) + header.records_size;

	if (!write_at(recorder->fd, head, head_size, offset) ||
	    !write_at(recorder->fd, body, body_size, offset + head_size))
		return fail_to_write(recorder, error);
	rta_capture_extend(&header, head, head_size);
	rta_capture_extend(&header, body, body_size);
	return commit(recorder, &header, error);
}

/* @hits has room for the hits of a trace that leaves them in memory, and is otherwise NULL. */
static int run_and_record(struct recorder *recorder, const struct rta_effects *effects, void *hits,
			  struct rta_error *error)
{
	const struct rta_capture_header before = recorder->header;
	struct rta_request *request = recorder->request;
	struct rta_capture_answer answer = { 0 };
	int ret, written;

	ret = append(recorder, request->command, request->command_size, request->payload,
		     request->payload_size, error);
	if (!ret)
		ret = rta_backend_execute(recorder->recorded, request, error);
	if (!ret && hits && !request->completion.fault)
		ret = rta_backend_download(recorder->recorded, request->completion.tag,
					   effects->dest, effects->dest_size, hits, error);

	/* Only a command that the device itself failed to answer is worth playing again. */
	if (ret == -ECANCELED || ret == -ENOMEM ||
	    recorder->header.records_size == before.records_size) {
		commit(recorder, &before, NULL);
		return ret;
	}
	answer.outcome = ret ? RTA_CAPTURE_UNANSWERED : request->completion.fault;
	answer.result_size = answer.outcome ? 0 : effects->result_size;
	written = append(recorder, &answer, sizeof(answer), hits ? hits : request->data,
			 answer.result_size, ret ? NULL : error);
	if (written)
		commit(recorder, &before, NULL);
	return ret ? ret : written;
}

static void submit(struct rta_backend *backend, struct rta_request *request)
{
	to_recorder(backend)->request = request;
}

static int reap(struct rta_backend *backend, struct rta_error *error)
{
	struct recorder *recorder = to_recorder(backend);
	const struct rta_effects effects = rta_command_effects(recorder->request->command);
	void *hits = NULL;
	int ret;

	/* A query changes nothing, and no two devices give it the same answer. */
	if (!effects.command_size)
		return rta_backend_execute(recorder->recorded, recorder->request, error);
	if (effects.dest_size && effects.result_size) {
		hits = malloc(effects.result_size);
		if (!hits)
			return rta_fail_memory(error);
	}
	ret = run_and_record(recorder, &effects, hits, error);
	free(hits);
	return ret;
}

static int reset(struct rta_backend *backend, struct rta_error *error)
{
	struct rta_backend *recorded = to_recorder(backend)->recorded;

	return recorded->ops->reset(recorded, error);
}

static int map(struct rta_backend *backend, rta_address address, uint64_t size,
	       struct rta_error *error)
{
	return rta_backend_map(to_recorder(backend)->recorded, address, size, error);
}

static void unmap(struct rta_backend *backend, rta_address address, uint64_t size)
{
	rta_backend_unmap(to_recorder(backend)->recorded, address, size);
}

static void close_recorder(struct rta_backend *backend)
{
	struct recorder *recorder = to_recorder(backend);
	struct rta_capture_header header = recorder->header;

	recorder->recorded->ops->close(recorder->recorded);
	rta_capture_finish(&header);
	if (!ftruncate64(recorder->fd, (off64_t)(sizeof(header) + header.records_size)))
		commit(recorder, &header, NULL);
	close(recorder->fd);
	free(recorder);
}

static const struct rta_backend_ops recorder_ops = {
	.close = close_recorder,
	.submit = submit,
	.reap = reap,
	.reset = reset,
	.map = map,
	.unmap = unmap,
};

/* A program may open several devices, and none may overwrite a capture, or any other file. */
static int claim_file(struct recorder *recorder, const char *path, struct rta_error *error)
{
	const struct rta_capture_header empty = rta_capture_empty_header();
	struct stat status;
	int ret;

	for (unsigned int number = 0;; number++) {
		if (snprintf(recorder->path, sizeof(recorder->path), number ? "%s.%u" : "%s", path,
			     number) >= (int)sizeof(recorder->path))
			return rta_fail(error, -ENAMETOOLONG, "the capture's name is too long");
		if (!stat(recorder->path, &status) && !S_ISREG(status.st_mode))
			return rta_fail(error, -EINVAL, "the capture %s must be a regular file",
					recorder->path);
		recorder->fd = open64(recorder->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
		if (recorder->fd < 0)
			return fail_to_write(recorder, error);
		if ((!flock(recorder->fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK) &&
		    !lseek64(recorder->fd, 0, SEEK_END))
			break;
		close(recorder->fd);
	}
	ret = commit(recorder, &empty, error);
	if (ret)
		close(recorder->fd);
	return ret;
}

int rta_recorder_wrap(const char *path, struct rta_backend **backend, struct rta_error *error)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	int ret = recorder ? claim_file(recorder, path, error) : rta_fail_memory(error);

	if (ret) {
		free(recorder);
		return ret;
	}
	/* The wrapper shows no memory and cannot trace by itself, so everything is a command. */
	recorder->backend.ops = &recorder_ops;
	recorder->backend.depth = 1;
	recorder->recorded = *backend;
	snprintf(recorder->backend.description, sizeof(recorder->backend.description),
		 "%.100s, captured", (*backend)->description);
	*backend = &recorder->backend;
	return 0;
}
