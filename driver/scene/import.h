/* SPDX-License-Identifier: MIT */
/* A model while a reader collects it, with its coordinates still in doubles. */
#ifndef SCENE_IMPORT_H
#define SCENE_IMPORT_H

#include "scene/soup.h"
#include "scene/storage.h"
#include "scene/transform.h"

struct import {
	const char *path; /* without ".gz"; the files that it names are beside it */
	uint32_t flags;	  /* enum rta_model_flags */
	struct budget *budget;
	struct rta_model *model; /* has no meshes until import_finish() */

	struct soup *soups;
	uint32_t soup_count;
	struct transform *transforms; /* the exact one of each instance */
	size_t soup_room, blas_room, instance_room, transform_room;

	bool is_recentred; /* set by import_recentre() */
};

/* Takes over @soup as mesh number @import->soup_count. Frees it on failure. */
int import_add_mesh(struct import *import, struct soup *soup, struct rta_error *error);

/* Adds a BLAS of the given meshes or, for NULL, of the last @count that were added. */
int import_add_blas(struct import *import, const uint32_t *meshes, uint32_t count, uint32_t *blas,
		    struct rta_error *error);

int import_add_instance(struct import *import, uint32_t blas, const struct placement *placement,
			struct rta_error *error);

/* Where float32 would lose the coordinates, chooses the origin and subtracts it. */
int import_recentre(struct import *import, struct rta_error *error);

/* Recentres, rounds and triangulates, which completes the model. */
int import_finish(struct import *import, struct rta_error *error);

/* Frees all but the model. */
void import_free(struct import *import);

#endif
