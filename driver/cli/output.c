// SPDX-License-Identifier: MIT
/* Writing under a temporary name, then renaming. */
#include "cli/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/interrupt.h"
#include "scene/util.h"

static bool is_standard_output(const char *path)
{
	return !strcmp(path, "-") || !strcmp(path, "/dev/stdout");
}

static int fail_writing(const struct output *output, struct rta_error *error)
{
	return failure(error, errno == EPIPE ? -EPIPE : -EIO, "cannot write %s: %s",
		       output->file == stdout ? "to standard output" : output->path,
		       strerror(errno));
}

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

/* A link is followed, so that it stays a link. Returns false, with errno set, on failure. */
static bool open_temporary(struct output *output, const struct stat *old)
{
	char *name;
	int fd;

	if (old && access(output->path, W_OK))
		return false;
	output->final = old ? realpath(output->path, NULL) : strdup(output->path);
	if (!output->final ||
	    asprintf(&name, "%.*s.rtaccel-XXXXXX", (int)(basename(output->final) - output->final),
		     output->final) < 0)
		return false;
	output->temporary = name;
	fd = mkostemp(output->temporary, O_CLOEXEC);
	if (fd < 0)
		return false;
	fchmod(fd, old ? old->st_mode & ACCESSPERMS : mode_of_new_files());
	output->file = fdopen(fd, "w");
	if (!output->file) {
		close(fd);
		unlink(output->temporary);
	}
	return output->file;
}

int output_open(struct output *output, const char *path, struct rta_error *error)
{
	struct stat old;
	bool exists = !stat(path, &old);
	int ret;

	*output = (struct output){ .path = path };
	if (is_standard_output(path))
		output->file = stdout;
	else if (exists && !S_ISREG(old.st_mode))
		output->file = fopen(path, "we");
	else if (exists || (errno == ENOENT && *path))
		open_temporary(output, exists ? &old : NULL);
	if (output->file)
		return 0;
	ret = fail_writing(output, error);
	free(output->temporary);
	free(output->final);
	return ret;
}

int output_status(const struct output *output, struct rta_error *error)
{
	return ferror(output->file) ? fail_writing(output, error) : 0;
}

int output_close(struct output *output, int ret, struct rta_error *error)
{
	if (!ret && (fflush(output->file) || ferror(output->file) ||
		     (output->temporary && fsync(fileno(output->file)))))
		ret = fail_writing(output, error);
	if (output->file != stdout && fclose(output->file) && !ret) {
		output->file = NULL;
		ret = fail_writing(output, error);
	}
	if (!ret)
		ret = interrupt_check(error);
	if (!ret && output->temporary && rename(output->temporary, output->final))
		ret = failure(error, -EIO, "cannot replace %s: %s", output->path, strerror(errno));
	if (ret && output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->final);
	return ret;
}

int output_check(const char *path, const char *input, struct rta_error *error)
{
	struct stat old, source;
	struct output output;
	int ret;

	if (!is_standard_output(path) && !stat(path, &old)) {
		/* Opening a pipe for nothing would end its reader. */
		if (!S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode))
			return 0;
		if (input && !stat(input, &source) && source.st_dev == old.st_dev &&
		    source.st_ino == old.st_ino)
			return failure(error, -EINVAL,
				       "%s is an input; name another file for the output", path);
	}
	ret = output_open(&output, path, error);
	if (!ret)
		output_close(&output, -ECANCELED, error);
	return ret;
}
