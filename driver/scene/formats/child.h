/* SPDX-License-Identifier: MIT */
/* Running a reader that cannot be trusted with damaged files, in a child process. */
#ifndef SCENE_FORMATS_CHILD_H
#define SCENE_FORMATS_CHILD_H

#include "scene/formats/readers.h"

/* Calls @read there and fetches its model. @name stands in the message if it crashes. */
int read_in_child(const char *name, model_reader *read, struct bytes contents,
		  struct import *import, struct rta_error *error);

#endif
