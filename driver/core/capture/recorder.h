/* SPDX-License-Identifier: MIT */
/* A back end that writes another's commands and answers to a capture. */
#ifndef RTA_CORE_CAPTURE_RECORDER_H
#define RTA_CORE_CAPTURE_RECORDER_H

#include "base/backend.h"

/* Replaces *@backend, which it then owns. It writes to @path, or if that is taken, to "@path.N". */
int rta_recorder_wrap(const char *path, struct rta_backend **backend, struct rta_error *error);

#endif
