/* SPDX-License-Identifier: MIT */
/* Failures, arrays and numbers: small things that the library shares with the command. */
#ifndef SCENE_UTIL_H
#define SCENE_UTIL_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <rtaccel/rtaccel.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

void describe_failure(struct rta_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/* Yields @number, a negative errno. A macro, so that analysers see that. */
#define failure(error, number, ...) (describe_failure(error, __VA_ARGS__), (number))
#define fail_memory(error) failure(error, -ENOMEM, "out of memory")

/* Fails with the cause that errno holds. */
#define fail_errno(error) failure(error, -EIO, "%s", strerror(errno))

/* Puts the name of a file before the message, and passes @ret on. Does nothing if that is 0. */
#define blame_file(error, ret, path) \
	((ret) ? failure(error, ret, "%s: %s", path, (error)->message) : 0)

/* calloc(), for which NULL always means failure. */
static inline void *new_array(size_t count, size_t size)
{
	return calloc(count ? count : 1, size);
}

/* Returns @array with room for @count elements, or NULL, having left it alone. */
void *grow_array(void *array, size_t *room, size_t count, size_t size);

/* strtod(), with a result that rounds to the float that strtof() would give. */
double text_to_double(const char *text, char **end);

#endif
