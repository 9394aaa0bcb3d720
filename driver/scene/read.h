/* SPDX-License-Identifier: MIT */
/* Reading a model from memory. */
#ifndef SCENE_READ_H
#define SCENE_READ_H

#include "scene/storage.h"

/* rta_model_read() for the contents of a file. Those of a saved scene must outlive the model. */
int model_parse(const char *path, struct bytes contents, uint32_t flags, struct budget *budget,
		struct rta_model *model, struct rta_error *error);

#endif
