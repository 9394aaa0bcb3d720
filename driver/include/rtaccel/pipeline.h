/* SPDX-License-Identifier: MIT */
/*
 * DXR's ray-tracing pipeline, with C functions for shaders; there is no HLSL.
 *
 * rta_dispatch_rays() launches ray-generation shaders, and rta_dispatch() starts
 * from a batch of rays. Unless RTA_DISPATCH_PARALLEL is given, shaders run one at
 * a time in the thread that made that call, in its floating-point mode, and in the
 * same order on every device. They may call the library, but must not change a
 * scene that is being traced. docs/shaders.md is the guide.
 */
#ifndef RTACCEL_PIPELINE_H
#define RTACCEL_PIPELINE_H

#include <rtaccel/query.h>

#define RTA_MAX_RECURSION 31
#define RTA_MAX_ATTRIBUTE_BYTES 32

/* One call of a shader. It, and what it hands out, is valid until that call returns. */
struct rta_shader;

enum rta_verdict {
	RTA_ACCEPT_HIT = 0,
	RTA_IGNORE_HIT = 1,
	RTA_ACCEPT_HIT_AND_END_SEARCH = 2,
};

typedef void rta_shader_function(struct rta_shader *shader);
typedef enum rta_verdict rta_any_hit_function(struct rta_shader *shader);

/* A record of the hit-group table. Any of its shaders may be NULL. */
struct rta_hit_group {
	rta_shader_function *intersection; /* for each AABB that the ray meets */
	rta_any_hit_function *any_hit;	   /* for each hit that is not opaque; NULL accepts */
	rta_shader_function *closest_hit;
	void *data;
};

/* A record of the miss table. */
struct rta_miss_record {
	rta_shader_function *miss; /* may be NULL; runs for invalid rays too */
	void *data;
};

/* A record of the callable table. */
struct rta_callable_record {
	rta_shader_function *callable; /* may be NULL */
	void *data;
};

/*
 * @count records, @stride bytes apart. With a count of one and a stride of zero,
 * that record serves every index, as in DXR. An empty table has no shaders.
 */
struct rta_shader_table {
	const void *records;
	uint32_t count;
	uint32_t stride;
};

enum rta_dispatch_flags {
	/*
	 * Shaders may run at once in any of the device's threads, each in the caller's
	 * floating-point mode. Those that descend from one ray of a batch, or one invocation of a
	 * launch, stay in one thread and in one order. So if they write only to what is their
	 * own, the results do not depend on the number of threads.
	 */
	RTA_DISPATCH_PARALLEL = 0x1,
};

/* DXR's uint3: the size of a launch, or a place in it. */
struct rta_extent {
	uint32_t x, y, z;
};

struct rta_dispatch_rays_desc {
	rta_shader_function *ray_generation;
	void *data;			    /* for that shader */
	struct rta_shader_table hit_groups; /* of struct rta_hit_group */
	struct rta_shader_table misses;	    /* of struct rta_miss_record */
	struct rta_shader_table callables;  /* of struct rta_callable_record */
	void *context;			    /* for all shaders */
	uint32_t recursion_limit;	    /* on a ray's depth; 0 means RTA_MAX_RECURSION */
	uint32_t flags;			    /* enum rta_dispatch_flags */
	uint32_t stack_size; /* of an invocation, from 32 KiB to 1 GiB; 0 means 256 KiB */
	uint32_t in_flight; /* the most unfinished invocations in a thread, up to 8192; 0 chooses */
	uint64_t reserved[8]; /* must be zero */
};

/*
 * rta_dispatch_rays() - DispatchRays(): run the ray-generation shader once for each of
 * @width x @height x @depth invocations, at most RTA_MAX_RAYS in all.
 *
 * Each invocation has a stack of its own. While it waits in rta_shader_trace() or
 * rta_ray_query_proceed(), others run in its thread, so it must hold no lock there. If the
 * launch fails, those calls and rta_call_shader() do not return, and no C++ destructor runs.
 *
 * A ray that needs a record beyond the end of a table stops there, with the status
 * RTA_BAD_TABLE_INDEX, and the launch returns -ERANGE once all invocations are done. A shader
 * that breaks a rule below ends the launch, with an error that names it.
 */
RTA_API int rta_dispatch_rays(struct rta_device *device, const struct rta_dispatch_rays_desc *desc,
			      uint32_t width, uint32_t height, uint32_t depth,
			      struct rta_error *error);

struct rta_dispatch_desc {
	struct rta_ray_batch batch;
	struct rta_shader_table hit_groups; /* of struct rta_hit_group */
	struct rta_shader_table misses;	    /* of struct rta_miss_record */
	void *payloads;			    /* ray i has the one i * @payload_stride bytes on */
	size_t payload_stride;
	struct rta_hit *hits;	  /* receives each ray's outcome, unless NULL */
	void *context;		  /* for all shaders */
	uint32_t recursion_limit; /* on a ray's depth; 0 means RTA_MAX_RECURSION */
	union {
		uint32_t reserved[15]; /* must be zero, but for the first */
		uint32_t flags;	       /* enum rta_dispatch_flags */
	};
};

/*
 * rta_dispatch() - Trace a batch of rays, and all that their shaders queue.
 *
 * A ray that needs a record beyond the end of a table stops there, with the
 * status RTA_BAD_TABLE_INDEX, and disturbs no other. If it has no struct rta_hit
 * to say so, the dispatch returns -ERANGE once all rays are done. A shader that
 * breaks a rule below ends the dispatch at once, with an error that names it.
 */
RTA_API int rta_dispatch(struct rta_device *device, const struct rta_dispatch_desc *desc,
			 struct rta_error *error);

/* rta_shader_payload() - The ray's payload, or a callable shader's parameter. */
RTA_API void *rta_shader_payload(const struct rta_shader *shader);

/* rta_shader_data() - The @data of the record that the shader came from. */
RTA_API void *rta_shader_data(const struct rta_shader *shader);

/* rta_shader_context() - The dispatch's @context. */
RTA_API void *rta_shader_context(const struct rta_shader *shader);

/*
 * rta_shader_ray_index() - The place in the batch of the ray, or of its first ancestor. In a
 * launch, the invocation's number: x + width * (y + height * z).
 */
RTA_API uint32_t rta_shader_ray_index(const struct rta_shader *shader);

/* rta_shader_launch_index() - DispatchRaysIndex(). A batch is a launch of one row. */
RTA_API struct rta_extent rta_shader_launch_index(const struct rta_shader *shader);

/* rta_shader_launch_size() - DispatchRaysDimensions(). */
RTA_API struct rta_extent rta_shader_launch_size(const struct rta_shader *shader);

/*
 * rta_shader_depth() - 0 in ray generation, 1 for its rays or those of a batch, 2 for one that
 * their shaders traced or queued, and so on.
 */
RTA_API uint32_t rta_shader_depth(const struct rta_shader *shader);

/*
 * rta_shader_ray() - The world-space ray and its options. Its tmax is RayTCurrent(). From this
 * and the next two calls, ray generation gets zeros, and a callable shader what its caller would.
 */
RTA_API const struct rta_long_ray *rta_shader_ray(const struct rta_shader *shader);

/*
 * rta_shader_hit() - The AABB of an intersection shader; the RTA_HIT_TRIANGLE or
 * RTA_HIT_PROCEDURAL of an any-hit or closest-hit shader; or the RTA_MISS or
 * RTA_INVALID_RAY of a miss shader.
 */
RTA_API const struct rta_hit *rta_shader_hit(const struct rta_shader *shader);

/*
 * rta_shader_attributes() - RTA_MAX_ATTRIBUTE_BYTES, aligned to 8: what was
 * reported with a procedural hit, or a triangle's two barycentrics, and then zeros.
 */
RTA_API const void *rta_shader_attributes(const struct rta_shader *shader);

/* rta_shader_object_space() - The object-space ray and both matrices, in a hit group. */
RTA_API const struct rta_object_space *rta_shader_object_space(struct rta_shader *shader);

/* rta_shader_surface() - Position fetch, in the any-hit or closest-hit shader of a triangle. */
RTA_API const struct rta_surface *rta_shader_surface(struct rta_shader *shader);

/*
 * rta_shader_trace() - TraceRay(), in a ray-generation, closest-hit or miss shader of a launch.
 * It returns when the ray's shaders have run on @payload.
 * @scene: a top-level structure, or null, in which every ray misses.
 * @options: NULL means RTA_RAY_OPTIONS_INIT.
 *
 * Return: the ray's outcome, which is there even if no closest-hit or miss shader ran.
 */
RTA_API struct rta_hit rta_shader_trace(struct rta_shader *shader, rta_address scene,
					const struct rta_ray_options *options,
					const struct rta_ray *ray, void *payload);

/*
 * rta_call_shader() - CallShader(), in any but an intersection or any-hit shader. An @index
 * beyond the callable table ends the dispatch with -ERANGE.
 */
RTA_API void rta_call_shader(struct rta_shader *shader, uint32_t index, void *parameter);

/* Room for a shader's ray query. It needs no setting up or freeing, and cannot be copied. */
struct rta_query_storage {
	uint64_t opaque[96];
};

/*
 * rta_shader_query() - TraceRayInline(), in any shader, with the arguments of rta_shader_trace().
 *
 * Return: a query for the rta_ray_query_*() calls. It lies in @storage, and is valid until this
 * call of the shader returns.
 */
RTA_API struct rta_ray_query *rta_shader_query(struct rta_shader *shader,
					       struct rta_query_storage *storage, rta_address scene,
					       const struct rta_ray_options *options,
					       const struct rta_ray *ray);

/*
 * rta_report_hit() - In an intersection shader, offer a hit to the any-hit shader.
 * @kind: at most RTA_KIND_MAX_PROCEDURAL.
 * @size: of @attributes; at most RTA_MAX_ATTRIBUTE_BYTES.
 *
 * Return: whether the hit was committed. It is not if @t lies outside the ray's
 * current [tmin, tmax], if it is ignored, or if the search has ended.
 */
RTA_API bool rta_report_hit(struct rta_shader *shader, float t, uint32_t kind,
			    const void *attributes, size_t size);

/* TraceRay()'s arguments, for a ray that nothing waits for. */
struct rta_follow_up {
	rta_address scene; /* null means the scene of the shader's ray */
	struct rta_ray ray;
	struct rta_ray_options options;
	void *payload;
	size_t payload_size;  /* if not zero, the ray gets its own copy of that many bytes */
	struct rta_hit *hit;  /* receives the outcome, unless NULL; must outlive the dispatch */
	uint64_t reserved[4]; /* must be zero */
};

/*
 * rta_queue_ray() - In a closest-hit or miss shader, add a ray to a later batch
 * of this dispatch. Any number may be queued, down to the recursion limit.
 * In a launch, they are traced after the invocation's ray-generation shader returns.
 */
RTA_API void rta_queue_ray(struct rta_shader *shader, const struct rta_follow_up *follow_up);

#endif
