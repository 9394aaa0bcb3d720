// SPDX-License-Identifier: MIT
/* Files are mapped, so that one that is refused has taken no memory. */
#include "scene/input.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "scene/util.h"

#define MAX_STREAM_MIB 1024
#define READ_SIZE 65536

static int map_file(int fd, size_t size, struct input *input, struct rta_error *error)
{
	void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return fail_errno(error);
	*input = (struct input){ { data, size }, true };
	return 0;
}

static int read_stream(int fd, struct input *input, struct rta_error *error)
{
	struct bytes *contents = &input->contents;
	size_t room = 0;
	ssize_t got;

	do {
		char *data =
			grow_array((void *)contents->data, &room, contents->size + READ_SIZE, 1);

		if (!data)
			return fail_memory(error);
		contents->data = data;
		got = read(fd, data + contents->size, READ_SIZE);
		if (got < 0)
			return fail_errno(error);
		contents->size += got;
		if (contents->size > (size_t)MAX_STREAM_MIB << 20)
			return failure(error, -EFBIG, "a pipe may carry at most %d MiB; use a file",
				       MAX_STREAM_MIB);
	} while (got);
	return contents->size ? 0 : failure(error, -EINVAL, "the file is empty");
}

int input_open(const char *path, struct input *input, struct rta_error *error)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct stat status;
	int ret;

	*input = (struct input){ 0 };
	if (fd < 0)
		return fail_errno(error);
	if (fstat(fd, &status))
		ret = fail_errno(error);
	else if (S_ISREG(status.st_mode) && status.st_size)
		ret = map_file(fd, status.st_size, input, error);
	else
		ret = read_stream(fd, input, error);
	close(fd);
	if (ret)
		input_close(input);
	return ret;
}

void input_close(struct input *input)
{
	if (input->mapped)
		munmap((void *)input->contents.data, input->contents.size);
	else
		free((void *)input->contents.data);
	*input = (struct input){ 0 };
}
