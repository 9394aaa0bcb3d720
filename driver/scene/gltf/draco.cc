// SPDX-License-Identifier: MIT
/* The glue to Draco. No exception leaves it. */
#include "scene/gltf/draco.h"

#include <cerrno>
#include <cstdio>

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct draco_mesh {
	draco::Mesh mesh;
};

/* Before version 2.2 of the bitstream, counts had a fixed width. */
static bool decode_count(draco::DecoderBuffer *buffer, uint32_t *count, bool is_varint)
{
	return is_varint ? draco::DecodeVarint(count, buffer) : buffer->Decode(count);
}

bool draco_declared_counts(const char *data, size_t size, draco_counts *counts)
try {
	draco::GeometryMetadata metadata;
	draco::DecoderBuffer buffer;
	draco::DracoHeader header;
	uint32_t new_vertices;
	uint8_t traversal;

	buffer.Init(data, size);
	if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
	    (header.flags & METADATA_FLAG_MASK &&
	     !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)))
		return false;
	const int version = 10 * header.version_major + header.version_minor;
	if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING)
		return decode_count(&buffer, &counts->triangles, version >= 22) &&
		       decode_count(&buffer, &counts->vertices, version >= 22);
	return buffer.Decode(&traversal) &&
	       (version >= 22 || decode_count(&buffer, &new_vertices, version >= 20)) &&
	       decode_count(&buffer, &counts->vertices, version >= 20) &&
	       decode_count(&buffer, &counts->triangles, version >= 20);
} catch (const std::exception &) {
	return false;
}

static int fail_decoding(const char *cause, rta_error *error)
{
	snprintf(error->message, sizeof(error->message), "the Draco data is damaged: %s", cause);
	return -EINVAL;
}

int draco_decode(const char *data, size_t size, draco_mesh **mesh, draco_counts *counts,
		 rta_error *error)
try {
	draco::DecoderBuffer buffer;

	buffer.Init(data, size);
	*mesh = new draco_mesh;
	const draco::Status status =
		draco::Decoder().DecodeBufferToGeometry(&buffer, &(*mesh)->mesh);
	*counts = { (*mesh)->mesh.num_points(), (*mesh)->mesh.num_faces() };
	return status.ok() ? 0 : fail_decoding(status.error_msg(), error);
} catch (const std::exception &cause) {
	return fail_decoding(cause.what(), error);
}

void draco_free(draco_mesh *mesh)
{
	delete mesh;
}

void draco_get_indices(const draco_mesh *mesh, uint32_t *indices)
{
	for (draco::FaceIndex i(0); i < mesh->mesh.num_faces(); ++i)
		for (const draco::PointIndex &corner : mesh->mesh.face(i))
			*indices++ = corner.value();
}

bool draco_get_attribute(draco_mesh *mesh, uint32_t id, int components, double *values)
{
	const int index = mesh->mesh.GetAttributeIdByUniqueId(id);

	if (index < 0)
		return false;
	draco::PointAttribute *attribute = mesh->mesh.attribute(index);
	attribute->set_normalized(false);
	for (draco::PointIndex i(0); i < mesh->mesh.num_points(); ++i, values += components)
		if (!attribute->ConvertValue(attribute->mapped_index(i), int8_t(components),
					     values))
			return false;
	return true;
}
