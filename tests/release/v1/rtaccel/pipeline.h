/* SPDX-License-Identifier: MIT */
/*
 * DXR's ray-tracing pipeline, with C functions for shaders; there is no HLSL.
 *
 * Shaders run one at a time in the thread that called rta_dispatch(), in its
 * floating-point mode, and in the same order on every device. They may call the
 * library, but must not change a scene that is being traced. docs/shaders.md is
 * the guide.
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

/*
 * @count records, @stride bytes apart. With a count of one and a stride of zero,
 * that record serves every index, as in DXR. An empty table has no shaders.
 */
struct rta_shader_table {
	const void *records;
	uint32_t count;
	uint32_t stride;
};

struct rta_dispatch_desc {
	struct rta_ray_batch batch;
	struct rta_shader_table hit_groups; /* of struct rta_hit_group */
	struct rta_shader_table misses;	    /* of struct rta_miss_record */
	void *payloads;			    /* ray i has the one i * @payload_stride bytes on */
	size_t payload_stride;
	struct rta_hit *hits;	  /* receives each ray's outcome, unless NULL */
	void *context;		  /* for all shaders */
	uint32_t recursion_limit; /* on a ray's depth; 0 means RTA_MAX_RECURSION */
	uint32_t reserved[15];	  /* must be zero */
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

/* rta_shader_payload() - The ray's payload. */
RTA_API void *rta_shader_payload(const struct rta_shader *shader);

/* rta_shader_data() - The @data of the record that the shader came from. */
RTA_API void *rta_shader_data(const struct rta_shader *shader);

/* rta_shader_context() - The dispatch's @context. */
RTA_API void *rta_shader_context(const struct rta_shader *shader);

/* rta_shader_ray_index() - The place in the batch of the ray, or of its first ancestor. */
RTA_API uint32_t rta_shader_ray_index(const struct rta_shader *shader);

/* rta_shader_depth() - 1 for a ray of the batch, 2 for one that its shaders queued, and so on. */
RTA_API uint32_t rta_shader_depth(const struct rta_shader *shader);

/* rta_shader_ray() - The world-space ray and its options. Its tmax is RayTCurrent(). */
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

/* rta_shader_object_space() - The object-space ray and both matrices. Not for miss shaders. */
RTA_API const struct rta_object_space *rta_shader_object_space(struct rta_shader *shader);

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

/* TraceRay()'s arguments. */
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
 */
RTA_API void rta_queue_ray(struct rta_shader *shader, const struct rta_follow_up *follow_up);

#endif
