// SPDX-License-Identifier: MIT
#include "scene/formats/assimp-files.h"

#include <assimp/cfileio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct main_file {
	const char *path;
	struct bytes contents;
};

static FILE *stream_of(const struct aiFile *file)
{
	return (FILE *)file->UserData;
}

static size_t read_file(struct aiFile *file, char *to, size_t size, size_t count)
{
	return fread(to, size, count, stream_of(file));
}

static size_t tell(struct aiFile *file)
{
	return ftello(stream_of(file));
}

static enum aiReturn seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
	static const int whence[] = {
		[aiOrigin_SET] = SEEK_SET,
		[aiOrigin_CUR] = SEEK_CUR,
		[aiOrigin_END] = SEEK_END,
	};

	return fseeko(stream_of(file), (off_t)offset, whence[origin]) ? aiReturn_FAILURE :
									aiReturn_SUCCESS;
}

static size_t size_of(struct aiFile *file)
{
	size_t here = tell(file), size;

	if (seek(file, 0, aiOrigin_END))
		return 0;
	size = tell(file);
	return seek(file, here, aiOrigin_SET) ? 0 : size;
}

static void close_file(struct aiFileIO *io __attribute__((unused)), struct aiFile *file)
{
	fclose(stream_of(file));
	free(file);
}

/* An import only reads. */
static struct aiFile *open_file(struct aiFileIO *io, const char *path,
				const char *mode __attribute__((unused)))
{
	const struct main_file *model = (const struct main_file *)io->UserData;
	struct aiFile *file = malloc(sizeof(*file));
	FILE *stream;

	if (!file)
		return NULL;
	if (!strcmp(path, model->path))
		stream = fmemopen((void *)model->contents.data, model->contents.size, "r");
	else
		stream = fopen(path, "r");
	if (!stream) {
		free(file);
		return NULL;
	}
	*file = (struct aiFile){
		.ReadProc = read_file,
		.TellProc = tell,
		.FileSizeProc = size_of,
		.SeekProc = seek,
		.UserData = (aiUserData)stream,
	};
	return file;
}

const struct aiScene *assimp_import(const char *path, struct bytes contents, unsigned int steps)
{
	struct main_file model = { path, contents };
	struct aiFileIO io = { open_file, close_file, (aiUserData)&model };

	return aiImportFileEx(path, steps, &io);
}
