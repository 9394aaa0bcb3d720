// SPDX-License-Identifier: MIT
/* Files are mapped, so that one that is refused has taken no memory. */
#include "scene/input.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "scene/util.h"

#define MAX_STREAM_MIB 1024
#define READ_SIZE 65536

#define BASE_BUDGET (UINT64_C(1) << 30)
#define BUDGET_PER_BYTE 32

int budget_spend(struct budget *budget, uint64_t count, uint64_t size, struct rta_error *error)
{
	const uint64_t limit = BASE_BUDGET + BUDGET_PER_BYTE * budget->read;

	if (size && count > (limit - budget->spent) / size)
		return failure(error, -EFBIG,
			       "the data expands beyond the limit of 1 GiB plus %d times its size",
			       BUDGET_PER_BYTE);
	budget->spent += count * size;
	return 0;
}

/* Returns errno itself, so that a caller can tell a missing file from a damaged one. */
static int fail_reading(struct rta_error *error)
{
	const int cause = errno > 0 ? errno : EIO;

	return failure(error, -cause, "%s", strerror(cause));
}

static int map_file(int fd, size_t offset, size_t size, struct input *input,
		    struct rta_error *error)
{
	char *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return fail_reading(error);
	*input = (struct input){ { data + offset, size - offset }, data, size };
	lseek(fd, (off_t)size, SEEK_SET);
	return 0;
}

/* Returns where the next READ_SIZE bytes can go, or NULL. */
static char *make_room(struct input *input, size_t *room)
{
	char *data = grow_array(input->memory, room, input->contents.size + READ_SIZE, 1);

	if (!data)
		return NULL;
	input->contents.data = input->memory = data;
	return data + input->contents.size;
}

static int read_stream(int fd, struct input *input, struct rta_error *error)
{
	size_t room = 0;
	ssize_t got;

	do {
		char *end = make_room(input, &room);

		if (!end)
			return fail_memory(error);
		got = TEMP_FAILURE_RETRY(read(fd, end, READ_SIZE));
		if (got < 0)
			return fail_reading(error);
		input->contents.size += got;
		if (input->contents.size > (size_t)MAX_STREAM_MIB << 20)
			return failure(error, -EFBIG, "a pipe may carry at most %d MiB; use a file",
				       MAX_STREAM_MIB);
	} while (got);
	return input->contents.size ? 0 : failure(error, -EINVAL, "the file is empty");
}

int input_read(int fd, struct input *input, struct rta_error *error)
{
	const off_t offset = lseek(fd, 0, SEEK_CUR);
	struct stat status;
	int ret;

	*input = (struct input){ 0 };
	if (fstat(fd, &status))
		return fail_reading(error);
	if (S_ISREG(status.st_mode) && offset >= 0 && offset < status.st_size)
		return map_file(fd, offset, status.st_size, input, error);
	ret = read_stream(fd, input, error);
	if (ret)
		input_close(input);
	return ret;
}

int input_open(const char *path, struct input *input, struct budget *budget,
	       struct rta_error *error)
{
	/* Opening /dev/stdin anew would start a file again from its beginning. */
	bool is_stdin = !strcmp(path, "-") || !strcmp(path, "/dev/stdin");
	int fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			    open(path, O_RDONLY | O_CLOEXEC);
	int ret;

	*input = (struct input){ 0 };
	if (fd < 0)
		return fail_reading(error);
	ret = input_read(fd, input, error);
	close(fd);
	budget->read += input->contents.size;
	return ret;
}

/* The fourth byte holds flags. Checking it keeps raw floats from passing for gzip. */
static bool is_gzip(struct bytes contents)
{
	return bytes_start_with(contents, "\x1f\x8b\x08") &&
	       (contents.size < 4 || (uint8_t)contents.data[3] < 0x20);
}

/* A file may be several members in a row, as bgzip and cat make them. */
static int inflate_members(z_stream *stream, struct bytes rest, struct input *output,
			   struct budget *budget, struct rta_error *error)
{
	size_t room = 0;

	for (;;) {
		int status, ret;

		stream->next_in = (const Bytef *)rest.data;
		stream->avail_in = MIN(rest.size, READ_SIZE);
		stream->next_out = (Bytef *)make_room(output, &room);
		stream->avail_out = READ_SIZE;
		status = stream->next_out ? inflate(stream, Z_NO_FLUSH) : Z_MEM_ERROR;
		if (status == Z_MEM_ERROR)
			return fail_memory(error);
		if (status == Z_BUF_ERROR)
			return failure(error, -EINVAL, "truncated: the gzip data ends early");
		if (status != Z_OK && status != Z_STREAM_END)
			return failure(error, -EINVAL, "the gzip data is damaged: %s",
				       stream->msg ?: "unknown fault");
		rest.size -= (const char *)stream->next_in - rest.data;
		rest.data = (const char *)stream->next_in;
		output->contents.size += READ_SIZE - stream->avail_out;
		ret = budget_spend(budget, READ_SIZE - stream->avail_out, 1, error);
		if (ret)
			return ret;
		if (status != Z_STREAM_END)
			continue;

		/* Tapes and some archivers pad the end with zeros. */
		for (; rest.size && !*rest.data; rest.size--)
			rest.data++;
		if (!rest.size)
			return output->contents.size ? 0 :
						       failure(error, -EINVAL, "the file is empty");
		inflateReset(stream);
	}
}

int input_gunzip(struct input *input, struct budget *budget, struct rta_error *error)
{
	const int gzip_only = 16;
	struct input output = { 0 };
	z_stream stream = { 0 };
	int ret;

	if (!is_gzip(input->contents))
		return 0;
	if (inflateInit2(&stream, MAX_WBITS + gzip_only) != Z_OK)
		return fail_memory(error);
	ret = inflate_members(&stream, input->contents, &output, budget, error);
	inflateEnd(&stream);
	input_close(input);
	*input = output;
	return ret;
}

void input_close(struct input *input)
{
	if (input->mapped_size)
		munmap(input->memory, input->mapped_size);
	else
		free(input->memory);
	*input = (struct input){ 0 };
}
