/* SPDX-License-Identifier: MIT */
/* What every test helper needs. A helper that cannot go on ends the test program. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include <rtaccel/device.h>

/* Automake's exit status for a test that was skipped. */
#define EXIT_SKIPPED 77

/* Runs a call of the library whose last argument is `&error`. */
#define MUST(call)                                                                          \
	do {                                                                                \
		struct rta_error error;                                                     \
		if ((call) < 0)                                                             \
			errx(EXIT_FAILURE, "%s:%d: %s", __FILE__, __LINE__, error.message); \
	} while (0)

static inline void *must_calloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

static inline void *must_grow(void *memory, size_t count, size_t size)
{
	memory = reallocarray(memory, count ? count : 1, size);
	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

/* NULL for an instruction set that this host lacks. */
static inline struct rta_device *open_if_supported(const char *name)
{
	struct rta_device *opened;
	struct rta_error error;
	int ret = rta_device_open(name, &opened, &error);

	if (ret && ret != -ENOTSUP)
		errx(EXIT_FAILURE, "%s: %s", name, error.message);
	if (ret)
		warnx("leaving out %s: %s", name, error.message);
	return ret ? NULL : opened;
}

#endif
