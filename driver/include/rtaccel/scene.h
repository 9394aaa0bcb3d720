/* SPDX-License-Identifier: MIT */
/*
 * librtaccel-scene: from mesh files to scenes that can be traced, and from ray
 * files to rays. Link with `pkg-config --libs rtaccel-scene`. docs/scene-library.md
 * is the guide.
 *
 * The caller provides the room for each struct, and the library fills it in and
 * owns what it points to. A call that fails leaves it all zeros, which is safe to
 * free. Calls on different structs may run in different threads. None prints,
 * exits or installs a signal handler, and none depends on the locale.
 */
#ifndef RTACCEL_SCENE_H
#define RTACCEL_SCENE_H

#include <stdio.h>

#include <rtaccel/rtaccel.h>

enum rta_model_flags {
	/* Read glTF's alpha cut-offs and their textures, for rta_model_is_cut_out(). */
	RTA_MODEL_ALPHA_MASKS = 1 << 0,
	/* Keep the file's own axes and units where assimp would convert them. */
	RTA_MODEL_KEEP_AXES = 1 << 1,
	/* Only reported: the file is in map coordinates, but assimp read it as float32. */
	RTA_MODEL_ROUNDED = 1 << 2,
};

struct rta_model_options {
	uint32_t flags;	       /* enum rta_model_flags */
	uint32_t reserved[15]; /* must be zero */
};

/* A geometry. One that holds only points or lines in the file has no triangles. */
struct rta_model_mesh {
	float *positions;  /* three for each vertex */
	uint32_t *indices; /* three for each triangle, all below @vertex_count */
	uint32_t vertex_count;
	uint32_t triangle_count;
	struct rta_alpha_mask *mask; /* NULL if the mesh is opaque; its contents are private */
	float color[3];		     /* the material's base colour */
	uint32_t reserved[9];
};

/* What becomes a BLAS. Its geometry i is the model's mesh @meshes[i]. */
struct rta_model_blas {
	uint32_t *meshes;
	uint32_t mesh_count; /* at least one */
	uint32_t reserved[5];
};

struct rta_model_instance {
	float transform[3][4]; /* from the meshes' space to the scene's, by rows */
	uint32_t blas;
	uint32_t reserved[3];
};

/*
 * A file's contents, in plain arrays on the host. A hit's instance, geometry and
 * primitive are indices into them.
 */
struct rta_model {
	struct rta_model_mesh *meshes;
	struct rta_model_blas *blases;
	struct rta_model_instance *instances;
	uint32_t mesh_count;
	uint32_t blas_count;
	uint32_t instance_count;
	uint32_t flags; /* RTA_MODEL_ALPHA_MASKS if that was asked for, and RTA_MODEL_ROUNDED */

	/*
	 * Where the scene's (0, 0, 0) lies in the file's coordinates. It is zero unless
	 * float32 is too coarse there. Subtract it from a ray's origin, in doubles.
	 */
	double origin[3];

	/* The matrix, by rows, by which assimp converted axes and units. Else the identity. */
	float conversion[3][3];

	uint32_t reserved[17];
	struct rta_model_storage *storage; /* private */
};

/*
 * rta_model_read() - Read a mesh file or a saved scene. The message of a failure
 * begins with @path. A file without triangles is a failure.
 * @path: "-" is standard input.
 * @options: may be NULL.
 *
 * The formats that go through assimp are read in a child process, which has ended
 * when the call returns.
 */
RTA_API int rta_model_read(const char *path, const struct rta_model_options *options,
			   struct rta_model *model, struct rta_error *error);

/* rta_model_free() - Free all that @model points to, after closing its scenes. */
RTA_API void rta_model_free(struct rta_model *model);

/*
 * rta_model_is_cut_out() - Whether an alpha mask removes the point that @hit names.
 * An any-hit shader ignores such a hit. Any number of threads may ask at once.
 */
RTA_API bool rta_model_is_cut_out(const struct rta_model *model, const struct rta_hit *hit);

/*
 * A model's acceleration structures on a device. Instance i has the ID i, the mask
 * 0xff and the hit-group contribution 0. Only meshes with alpha masks are not opaque.
 */
struct rta_scene {
	rta_address address; /* of the TLAS: what to trace */
	struct rta_device *device;
	const struct rta_model *model;
	struct rta_buffer **structures; /* each BLAS of the model, then the TLAS */
	struct rta_model *owned_model;	/* private */
	uint64_t reserved[7];
};

/* rta_scene_open() - The easy call: rta_model_read() and rta_scene_load(). It keeps the model. */
RTA_API int rta_scene_open(struct rta_device *device, const char *path,
			   const struct rta_model_options *options, struct rta_scene *scene,
			   struct rta_error *error);

/*
 * rta_scene_load() - Put @model, which must outlive the scene, on a device. The
 * structures of a saved scene are deserialized, and those of any other are built.
 */
RTA_API int rta_scene_load(struct rta_device *device, const struct rta_model *model,
			   struct rta_scene *scene, struct rta_error *error);

/* rta_scene_build() - rta_scene_load() that always builds, with enum rta_build_flags. */
RTA_API int rta_scene_build(struct rta_device *device, const struct rta_model *model,
			    uint32_t build_flags, struct rta_scene *scene, struct rta_error *error);

/* rta_scene_bytes() - The device memory that the structures take. */
RTA_API uint64_t rta_scene_bytes(const struct rta_scene *scene);

/* rta_scene_save() - Write a saved scene. The caller flushes @file, and checks ferror(). */
RTA_API int rta_scene_save(const struct rta_scene *scene, FILE *file, struct rta_error *error);

/* rta_scene_close() - Free the structures. Call it before the device is closed. */
RTA_API void rta_scene_close(struct rta_scene *scene);

enum rta_rays_format {
	RTA_RAYS_FILE_RAW = 0, /* an array of struct rta_ray */
	RTA_RAYS_FILE_CSV = 1,
	RTA_RAYS_FILE_NPY = 2,
};

struct rta_rays {
	const struct rta_ray *rays;
	uint64_t count;	 /* at least one */
	uint32_t format; /* enum rta_rays_format, as told by the file's contents */
	uint32_t reserved[9];
	struct rta_rays_storage *storage; /* private */
};

/*
 * rta_rays_read() - Read a file of rays.
 * @path: "-" is standard input.
 * @origin: a model's, to be subtracted from each ray's origin before it is rounded; or NULL.
 */
RTA_API int rta_rays_read(const char *path, const double origin[3], struct rta_rays *rays,
			  struct rta_error *error);

/* rta_rays_free() - Free all that @rays points to. */
RTA_API void rta_rays_free(struct rta_rays *rays);

#endif
