// SPDX-License-Identifier: MIT
/*
 * libFuzzer target for descriptors. The input is a struct plan and then the one
 * buffer that its geometries read. Whatever builds is updated and saved as well.
 */
#include <string.h>

#include "../unit/accel/host.h"

#define GEOMETRIES 3
#define INSTANCES 12

/* Short fields, which the fuzzer gets right often enough. */
struct geometry_plan {
	uint8_t type, flags, index_format, vertex_format;
	uint8_t index_count, vertex_count, stride;
	uint8_t transform, indices, vertices; /* 0 for null, or 1 + an offset */
};

struct plan {
	uint16_t bottom_flags, top_flags;
	uint8_t geometry_count, instance_count, layout;
	uint8_t shift; /* of the vertices and the instances, in the update */
	struct geometry_plan geometries[GEOMETRIES];
};

static rta_address place(rta_address buffer, uint8_t offset)
{
	return offset ? buffer + offset - 1 : 0;
}

static struct rta_geometry_desc describe(const struct geometry_plan *plan, rta_address buffer,
					 uint8_t shift)
{
	struct rta_strided_address elements = { place(buffer + shift, plan->vertices),
						plan->stride };
	struct rta_geometry_desc desc = { .type = plan->type, .flags = plan->flags };

	if (plan->type == RTA_GEOMETRY_AABBS)
		desc.aabbs = (struct rta_aabbs_desc){ plan->vertex_count, elements };
	else
		desc.triangles = (struct rta_triangles_desc){
			.transform = place(buffer, plan->transform),
			.index_format = plan->index_format,
			.vertex_format = plan->vertex_format,
			.index_count = plan->index_count,
			.vertex_count = plan->vertex_count,
			.indices = place(buffer, plan->indices),
			.vertices = elements,
		};
	return desc;
}

/* Builds on the first pass, and updates on the second. */
static bool make(struct host *host, const struct rta_build_inputs *inputs, rta_address *structure)
{
	rta_address result, loaded;
	struct audit made, saved;

	if (*structure ? host_update(host, inputs, *structure, &result) :
			 host_build(host, inputs, &result))
		return false;
	require(!host_deserialize(host, host_serialize(host, result), &loaded));
	made = audit_image(host_at(host, result));
	saved = audit_image(host_at(host, loaded));
	require(made.enabled == saved.enabled && made.area == saved.area);
	*structure = result;
	return true;
}

/* Any bytes will do for instances, once most of their flags and addresses make sense. */
static rta_address add_instances(struct host *host, const uint8_t *data, size_t size,
				 rta_address bottom, bool pointers)
{
	struct rta_instance_desc descs[INSTANCES] = { 0 };
	rta_address addresses[INSTANCES], first;

	memcpy(descs, data, MIN(size, sizeof(descs)));
	for (int i = 0; i < INSTANCES; i++) {
		if (descs[i].structure % 256 == 255)
			continue;
		descs[i].structure = descs[i].structure % 8 == 7 ? 0 : bottom;
		descs[i].flags &= 7;
	}
	first = host_add(host, descs, sizeof(descs));
	for (int i = 0; i < INSTANCES; i++)
		addresses[i] = first + i * sizeof(*descs);
	return pointers ? host_add(host, addresses, sizeof(addresses)) : first;
}

static void run(struct host *host, const struct plan *plan, const uint8_t *data, size_t size)
{
	rta_address buffer = host_add(host, data, size), bottom = 0, top = 0;

	for (int pass = 0; pass < 2; pass++) {
		size_t shift = MIN(size, pass ? plan->shift : 0U);
		struct rta_geometry_desc descs[GEOMETRIES];
		const struct rta_geometry_desc *pointers[] = { &descs[0], &descs[1], &descs[2] };
		struct rta_build_inputs inputs = { RTA_BOTTOM_LEVEL, plan->bottom_flags,
						   plan->geometry_count % (GEOMETRIES + 1),
						   plan->layout, .geometries = descs };

		for (int i = 0; i < GEOMETRIES; i++)
			descs[i] = describe(&plan->geometries[i], buffer, shift);
		if (plan->layout)
			inputs.geometry_pointers = pointers;
		if (!make(host, &inputs, &bottom))
			return;
		inputs.type = RTA_TOP_LEVEL;
		inputs.flags = plan->top_flags;
		inputs.count = plan->instance_count % (INSTANCES + 2);
		inputs.instances =
			add_instances(host, data + shift, size - shift, bottom, plan->layout);
		make(host, &inputs, &top);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct host host;
	struct plan plan;

	if (size < sizeof(plan))
		return 0;
	memcpy(&plan, data, sizeof(plan));
	host_open(&host, 1);
	run(&host, &plan, data + sizeof(plan), size - sizeof(plan));
	host_close(&host);
	return 0;
}
