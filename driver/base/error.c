// SPDX-License-Identifier: MIT
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rta_error_set(struct rta_error *error, int code, const char *format, ...)
{
	va_list args;

	if (!error)
		return;
	error->code = code;
	va_start(args, format);
	vsnprintf(error->message, sizeof(error->message), format, args);
	va_end(args);
}

void rta_error_prefix(struct rta_error *error, const char *format, ...)
{
	char place[sizeof(error->message)], cause[sizeof(error->message)];
	va_list args;

	if (!error)
		return;
	va_start(args, format);
	vsnprintf(place, sizeof(place), format, args);
	va_end(args);
	memcpy(cause, error->message, sizeof(cause));
	rta_error_set(error, error->code, "%s: %s", place, cause);
}
