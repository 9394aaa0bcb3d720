/* SPDX-License-Identifier: MIT */
/* Filling in a caller's struct rta_error, which may be NULL. */
#ifndef RTA_BASE_ERROR_H
#define RTA_BASE_ERROR_H

#include <errno.h>

#include <rtaccel/device.h>

void rta_error_set(struct rta_error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

/* Puts the place of a failure in front of its message, with a colon. */
void rta_error_prefix(struct rta_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3), cold));

/* Yields @code, a negative errno that is evaluated twice. A macro, so that analysers see that. */
#define rta_fail(error, code, ...) (rta_error_set(error, code, __VA_ARGS__), (code))
#define rta_fail_memory(error) rta_fail(error, -ENOMEM, "out of host memory")

#endif
