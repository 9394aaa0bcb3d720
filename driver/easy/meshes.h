/* SPDX-License-Identifier: MIT */
/* From a program's own vertex and index arrays to compacted BLASes. */
#ifndef RTA_EASY_MESHES_H
#define RTA_EASY_MESHES_H

#include <rtaccel/rtaccel.h>

/* Builds one BLAS, @offset bytes into a new buffer. */
int rta_build_mesh_group(struct rta_device *device, const struct rta_mesh_group *group,
			 uint64_t offset, struct rta_buffer **structure, struct rta_error *error);

/* The same meshes as a new array, for free(). */
int rta_to_strided_meshes(const struct rta_mesh *meshes, uint32_t count,
			  struct rta_strided_mesh **strided, struct rta_error *error);

#endif
