/* SPDX-License-Identifier: MIT */
/* What surrounds each public function, so that the code within need not think of its caller. */
#ifndef SCENE_CALL_H
#define SCENE_CALL_H

#include <fenv.h>
#include <locale.h>

#include <rtaccel/device.h>

struct call {
	struct rta_error error; /* for the code within, since the caller's may be NULL */
	locale_t locale;
	fenv_t fenv;
};

/* Puts this thread in the C locale and the default floating-point mode. */
void call_begin(struct call *call);

/* Undoes that, hands a failure on to @error, and returns @ret. */
int call_end(struct call *call, int ret, struct rta_error *error);

#endif
