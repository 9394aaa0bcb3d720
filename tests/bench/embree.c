// SPDX-License-Identifier: MIT
/* Building a model with Embree. */
#include "embree.h"

static void on_error(void *context, enum RTCError code, const char *message)
{
	(void)context;
	errx(EXIT_FAILURE, "Embree: error %d: %s", code, message);
}

static RTCGeometry make_mesh(RTCDevice device, const struct rta_model_mesh *mesh)
{
	RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);

	if (mesh->triangle_count) {
		memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
					       RTC_FORMAT_FLOAT3, sizeof(float[3]),
					       mesh->vertex_count),
		       mesh->positions, mesh->vertex_count * sizeof(float[3]));
		memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
					       sizeof(uint32_t[3]), mesh->triangle_count),
		       mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
	}
	rtcCommitGeometry(geometry);
	return geometry;
}

static RTCScene build_blas(const struct embree_scene *embree, const struct rta_model_blas *blas)
{
	RTCScene built = rtcNewScene(embree->device);

	for (uint32_t i = 0; i < blas->mesh_count; i++)
		rtcAttachGeometryByID(built, embree->meshes[blas->meshes[i]], i);
	rtcSetSceneBuildQuality(built, embree->quality);
	rtcCommitScene(built);
	return built;
}

static bool is_instanced(const struct rta_model *model)
{
	bool moved = false;

	if (model->instance_count != 1)
		return true;
	for (int row = 0; row < 3; row++)
		for (int column = 0; column < 4; column++)
			moved |= model->instances[0].transform[row][column] !=
				 (float)(row == column);
	return moved;
}

static void build_scene(void *context)
{
	struct embree_scene *embree = context;
	const struct rta_model *model = embree->model;
	RTCScene *blases;

	if (!is_instanced(model)) {
		embree->top = build_blas(embree, &model->blases[model->instances[0].blas]);
		return;
	}
	blases = must_allocate(model->blas_count, sizeof(*blases));
	for (uint32_t i = 0; i < model->blas_count; i++)
		blases[i] = build_blas(embree, &model->blases[i]);
	embree->top = rtcNewScene(embree->device);
	for (uint32_t i = 0; i < model->instance_count; i++) {
		RTCGeometry instance = rtcNewGeometry(embree->device, RTC_GEOMETRY_TYPE_INSTANCE);

		rtcSetGeometryInstancedScene(instance, blases[model->instances[i].blas]);
		rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR,
					model->instances[i].transform);
		rtcCommitGeometry(instance);
		rtcAttachGeometryByID(embree->top, instance, i);
		rtcReleaseGeometry(instance);
	}
	rtcCommitScene(embree->top);
	for (uint32_t i = 0; i < model->blas_count; i++)
		rtcReleaseScene(blases[i]);
	free(blases);
}

static void release_scene(void *context)
{
	struct embree_scene *embree = context;

	if (embree->top)
		rtcReleaseScene(embree->top);
	embree->top = NULL;
}

struct runner embree_scene_create(struct embree_scene *embree, const struct rta_model *model,
				  enum RTCBuildQuality quality, const char *isa)
{
	bool held = isa && !strcmp(isa, "avx2");

	*embree = (struct embree_scene){
		.model = model,
		.quality = quality,
		.device = rtcNewDevice(held ? "threads=1,max_isa=avx2" : "threads=1"),
		.meshes = must_allocate(model->mesh_count, sizeof(*embree->meshes)),
	};
	if (!embree->device)
		on_error(NULL, rtcGetDeviceError(NULL), "no device");
	rtcSetDeviceErrorFunction(embree->device, on_error, NULL);
	for (uint32_t i = 0; i < model->mesh_count; i++)
		embree->meshes[i] = make_mesh(embree->device, &model->meshes[i]);
	build_scene(embree);
	return (struct runner){ .prepare = release_scene, .run = build_scene, .context = embree };
}

void embree_scene_destroy(struct embree_scene *embree)
{
	release_scene(embree);
	for (uint32_t i = 0; i < embree->model->mesh_count; i++)
		rtcReleaseGeometry(embree->meshes[i]);
	free(embree->meshes);
	rtcReleaseDevice(embree->device);
}
