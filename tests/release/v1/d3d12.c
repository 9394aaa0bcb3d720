// SPDX-License-Identifier: MIT
/*
 * Instances from Microsoft's own D3D12_RAYTRACING_* structures, passed as they
 * are. Also needs: pkg-config --cflags DirectX-Headers
 */
#include <wsl/winadapter.h>

#include <directx/d3d12.h>

#include "example.h"

#define INSTANCES 3

/* In place of ID3D12GraphicsCommandList4::BuildRaytracingAccelerationStructure(). */
static D3D12_GPU_VIRTUAL_ADDRESS build(struct rta_device *device,
				       D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC *desc)
{
	const struct rta_command command = { .type = RTA_COMMAND_BUILD,
					     .build.desc = (const struct rta_build_desc *)desc };

	desc->DestAccelerationStructureData =
		room_for(device, (const struct rta_build_inputs *)&desc->Inputs);
	check(rta_run(device, &command, 1, &error));
	return desc->DestAccelerationStructureData;
}

static D3D12_GPU_VIRTUAL_ADDRESS build_square(struct rta_device *device)
{
	static const float vertices[4][2] = { { -1, -1 }, { 1, -1 }, { 1, 1 }, { -1, 1 } };
	static const UINT16 indices[] = { 0, 1, 2, 0, 2, 3 };
	D3D12_RAYTRACING_GEOMETRY_DESC geometry = {
		.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES,
		.Flags = D3D12_RAYTRACING_GEOMETRY_FLAG_OPAQUE,
		.Triangles = { .IndexFormat = DXGI_FORMAT_R16_UINT,
			       .VertexFormat = DXGI_FORMAT_R32G32_FLOAT,
			       .IndexCount = 6,
			       .VertexCount = 4,
			       .IndexBuffer = upload(device, indices, sizeof(indices)),
			       .VertexBuffer = { upload(device, vertices, sizeof(vertices)),
						 sizeof(vertices[0]) } },
	};
	D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
		.Inputs = { .Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
			    .NumDescs = 1,
			    .pGeometryDescs = &geometry },
	};

	return build(device, &desc);
}

/* Three squares, one behind the other, each with its own bit of the mask. */
static D3D12_GPU_VIRTUAL_ADDRESS build_scene(struct rta_device *device)
{
	D3D12_GPU_VIRTUAL_ADDRESS square = build_square(device);
	D3D12_RAYTRACING_INSTANCE_DESC instances[INSTANCES];
	D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC desc = {
		.Inputs = { .Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL,
			    .NumDescs = INSTANCES },
	};

	for (UINT i = 0; i < INSTANCES; i++)
		instances[i] = (D3D12_RAYTRACING_INSTANCE_DESC){
			.Transform = { { 1, 0, 0, 0 },
				       { 0, 1, 0, 0 },
				       { 0, 0, 1, 2.0f * (i + 1) } },
			.InstanceID = 100 + i,
			.InstanceMask = 1 << i,
			.InstanceContributionToHitGroupIndex = 10 * i,
			.AccelerationStructure = square,
		};
	desc.Inputs.InstanceDescs = upload(device, instances, sizeof(instances));
	return build(device, &desc);
}

int main(void)
{
	const struct rta_ray ray = { .origin = { 0.5f, 0, 0 },
				     .direction = { 0, 0, 1 },
				     .tmax = 100 };
	D3D12_GPU_VIRTUAL_ADDRESS scene;
	struct rta_device *device;

	check(rta_device_open(NULL, &device, &error));
	scene = build_scene(device);
	for (UINT i = 0; i < INSTANCES; i++) {
		const struct rta_ray_options options = { .flags = D3D12_RAY_FLAG_FORCE_OPAQUE,
							 .mask = 1 << i };
		struct rta_hit hit;

		check(rta_trace_ray(device, scene, &ray, &options, &hit, &error));
		printf("mask %u: InstanceID %u, hit group %u, t = %g\n", options.mask,
		       hit.instance_id, hit.hit_group, hit.t);
	}
	rta_device_close(device);
	return 0;
}
