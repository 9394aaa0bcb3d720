/* SPDX-License-Identifier: MIT */
/* Questions about acceleration structures, and the easy way to build them. */
#ifndef RTACCEL_STRUCTURE_H
#define RTACCEL_STRUCTURE_H

#include <rtaccel/device.h>
#include <rtaccel/dxr.h>

/* rta_get_prebuild_info() - The sizes that a build needs, on every device. */
RTA_API int rta_get_prebuild_info(const struct rta_build_inputs *inputs,
				  struct rta_prebuild_info *info, struct rta_error *error);

/*
 * rta_check_identifier() - Whether serialized data can be loaded.
 * @type: D3D12_SERIALIZED_DATA_TYPE; 0 is an acceleration structure.
 */
RTA_API enum rta_identifier_status
rta_check_identifier(uint32_t type, const struct rta_driver_identifier *identifier);

struct rta_instance_info {
	struct rta_instance_desc desc; /* as it was last built or updated */
	float inverse[3][3];	       /* of the transform's first three columns; zero if none */
};

/* rta_read_instances() - After earlier work, look up @count instances of @scene. */
RTA_API int rta_read_instances(struct rta_device *device, rta_address scene,
			       const uint32_t *indices, uint32_t count,
			       struct rta_instance_info *infos, struct rta_error *error);

/* Triangles in plain arrays. */
struct rta_mesh {
	const float *positions;	 /* three for each vertex */
	const uint32_t *indices; /* three for each triangle; NULL takes the vertices in order */
	uint32_t vertex_count;
	uint32_t triangle_count;
	uint32_t flags; /* enum rta_geometry_flags */
};

/* Triangles wherever a program keeps them, as in an interleaved vertex buffer. */
struct rta_strided_mesh {
	const void *positions; /* each vertex begins with three floats, at any alignment */
	const void *indices;   /* three for each triangle; NULL takes the vertices in order */
	uint32_t vertex_count;
	uint32_t triangle_count;
	uint32_t flags;		/* enum rta_geometry_flags */
	uint32_t vertex_stride; /* in bytes; 0 means 12 */
	uint32_t index_size;	/* in bytes: 2, or 4, which 0 means too */
	uint32_t reserved[7];	/* must be zero */
};

/* The meshes of one BLAS, which has a geometry for each. */
struct rta_mesh_group {
	const struct rta_strided_mesh *meshes;
	uint32_t count;
	uint32_t build_flags; /* enum rta_build_flags */
	uint64_t reserved[2]; /* must be zero */
};

/*
 * rta_build_structure() - Build on the host, and leave the compacted result in a
 * new device buffer of just its size. The structure is at the buffer's address.
 * Its flags, which an update must repeat, gain ALLOW_COMPACTION.
 */
RTA_API int rta_build_structure(struct rta_device *device, const struct rta_build_inputs *inputs,
				struct rta_buffer **structure, struct rta_error *error);

/* rta_build_meshes() - rta_build_structure() for a BLAS with a geometry for each mesh. */
RTA_API int rta_build_meshes(struct rta_device *device, const struct rta_mesh *meshes,
			     uint32_t count, uint32_t build_flags, struct rta_buffer **structure,
			     struct rta_error *error);

/*
 * rta_build_mesh_groups() - rta_build_meshes() for each of @count groups. Small ones are built
 * side by side, which is much faster than a call for each.
 * @structures: receives @count buffers, or after a failure, that many NULLs.
 */
RTA_API int rta_build_mesh_groups(struct rta_device *device, const struct rta_mesh_group *groups,
				  uint32_t count, struct rta_buffer **structures,
				  struct rta_error *error);

/* rta_build_instances() - rta_build_structure() for a TLAS, from the caller's array. */
RTA_API int rta_build_instances(struct rta_device *device,
				const struct rta_instance_desc *instances, uint32_t count,
				uint32_t build_flags, struct rta_buffer **structure,
				struct rta_error *error);

/*
 * rta_build_scene() - The easy call: from meshes to a compacted scene with one
 * untransformed instance. Trace it at the address of the buffer, which holds
 * both levels.
 */
RTA_API int rta_build_scene(struct rta_device *device, const struct rta_mesh *meshes,
			    uint32_t count, struct rta_buffer **scene, struct rta_error *error);

/* rta_build_strided_scene() - rta_build_scene() for strided vertices or 16-bit indices. */
RTA_API int rta_build_strided_scene(struct rta_device *device,
				    const struct rta_strided_mesh *meshes, uint32_t count,
				    struct rta_buffer **scene, struct rta_error *error);

#endif
