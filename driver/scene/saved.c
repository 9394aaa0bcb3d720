// SPDX-License-Identifier: MIT
/*
 * A saved scene holds the meshes, which shading needs, and their serialized
 * structures. Every later release must read this version.
 */
#include "scene/saved.h"

#include <inttypes.h>
#include <zlib.h>

#include "scene/util.h"

/* As in PNG, these bytes show a file that was sent as text. */
#define MAGIC "\x89RTA\r\n\x1a\n"
#define VERSION 1

struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t mesh_count, blas_count, instance_count;
	uint64_t size; /* of the whole file */
};

struct mesh_header {
	uint32_t vertex_count, triangle_count;
	float color[3];
};

_Static_assert(sizeof(struct rta_model_instance) == 52, "instances are saved as they are");

/* Without a file, it only measures. */
struct writer {
	FILE *file;
	uint64_t size;
	uint32_t crc;
};

static void put(struct writer *writer, const void *data, size_t size)
{
	writer->size += size;
	if (!writer->file || !size)
		return;
	writer->crc = crc32_z(writer->crc, data, size);
	fwrite(data, 1, size, writer->file);
}

static void put_model(struct writer *writer, const struct rta_model *model,
		      struct rta_buffer *const *structures, uint64_t file_size)
{
	struct file_header header = {
		MAGIC,	  VERSION, model->mesh_count, model->blas_count, model->instance_count,
		file_size
	};
	uint32_t crc;

	put(writer, &header, sizeof(header));
	for (uint32_t i = 0; i < model->mesh_count; i++) {
		const struct rta_model_mesh *mesh = &model->meshes[i];

		put(writer,
		    &(struct mesh_header){ mesh->vertex_count,
					   mesh->triangle_count,
					   { mesh->color[0], mesh->color[1], mesh->color[2] } },
		    sizeof(struct mesh_header));
		put(writer, mesh->positions, mesh->vertex_count * sizeof(float[3]));
		put(writer, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
	}
	for (uint32_t i = 0; i < model->blas_count; i++) {
		const struct rta_model_blas *blas = &model->blases[i];

		put(writer, &blas->mesh_count, sizeof(blas->mesh_count));
		put(writer, blas->meshes, blas->mesh_count * sizeof(*blas->meshes));
	}
	put(writer, model->instances, model->instance_count * sizeof(*model->instances));
	for (uint32_t i = 0; i <= model->blas_count; i++) {
		uint64_t size = rta_buffer_size(structures[i]);

		put(writer, &size, sizeof(size));
		put(writer, rta_buffer_map(structures[i]), size);
	}
	crc = writer->crc;
	put(writer, &crc, sizeof(crc));
}

int saved_write(FILE *file, const struct rta_scene *scene, struct rta_error *error)
{
	uint32_t count = scene->model->blas_count + 1, done;
	struct rta_buffer **structures = new_array(count, sizeof(*structures));
	struct writer measurer = { 0 }, writer = { .file = file };
	int ret = 0;

	if (!structures)
		return fail_memory(error);
	for (done = 0; done < count; done++) {
		ret = scene_serialize(scene, done, &structures[done], error);
		if (ret)
			goto free_structures;
	}
	put_model(&measurer, scene->model, structures, 0);
	put_model(&writer, scene->model, structures, measurer.size);
free_structures:
	while (done--)
		rta_buffer_destroy(structures[done]);
	free(structures);
	return ret;
}

static int fail_damaged(struct rta_error *error)
{
	return failure(error, -EINVAL,
		       "the saved scene is damaged: its counts and indices disagree");
}

/* Returns NULL, and takes nothing, if less than @size is left. */
static const char *take(struct bytes *rest, uint64_t size)
{
	if (size > rest->size)
		return NULL;
	rest->data += size;
	rest->size -= size;
	return rest->data - size;
}

static bool get(struct bytes *rest, void *to, uint64_t size)
{
	const char *from = take(rest, size);

	if (from)
		memcpy(to, from, size);
	return from;
}

static bool all_below(const uint32_t *indices, size_t count, uint32_t limit)
{
	for (size_t i = 0; i < count; i++)
		if (indices[i] >= limit)
			return false;
	return true;
}

static int get_mesh(struct bytes *rest, struct rta_model_mesh *mesh, struct rta_error *error)
{
	struct mesh_header header;
	int ret;

	if (!get(rest, &header, sizeof(header)) ||
	    ((uint64_t)header.vertex_count + header.triangle_count) * sizeof(float[3]) > rest->size)
		return fail_damaged(error);
	ret = mesh_allocate(mesh, header.vertex_count, header.triangle_count, error);
	if (ret)
		return ret;
	memcpy(mesh->color, header.color, sizeof(mesh->color));
	get(rest, mesh->positions, mesh->vertex_count * sizeof(float[3]));
	get(rest, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
	if (!all_below(mesh->indices, 3 * (size_t)mesh->triangle_count, mesh->vertex_count))
		return fail_damaged(error);
	return 0;
}

static int get_blas(struct bytes *rest, struct rta_model_blas *blas, uint32_t meshes,
		    struct rta_error *error)
{
	if (!get(rest, &blas->mesh_count, sizeof(blas->mesh_count)) || !blas->mesh_count ||
	    blas->mesh_count > rest->size / sizeof(*blas->meshes))
		return fail_damaged(error);
	blas->meshes = new_array(blas->mesh_count, sizeof(*blas->meshes));
	if (!blas->meshes)
		return fail_memory(error);
	get(rest, blas->meshes, blas->mesh_count * sizeof(*blas->meshes));
	return all_below(blas->meshes, blas->mesh_count, meshes) ? 0 : fail_damaged(error);
}

static int get_structures(struct bytes *rest, struct rta_model *model, struct rta_error *error)
{
	model->structures = new_array(model->blas_count + 1, sizeof(*model->structures));
	if (!model->structures)
		return fail_memory(error);
	for (uint32_t i = 0; i <= model->blas_count; i++) {
		uint64_t size;

		if (!get(rest, &size, sizeof(size)) || size > rest->size)
			return fail_damaged(error);
		model->structures[i] = (struct bytes){ take(rest, size), size };
	}
	return 0;
}

/* Leaves in @rest what lies between the header and the checksum. */
static int get_header(struct bytes *rest, struct file_header *header, struct rta_error *error)
{
	const struct bytes whole = *rest;
	uint32_t crc;

	if (!get(rest, header, sizeof(*header)) || rest->size < sizeof(crc))
		return failure(error, -EINVAL, "truncated: the saved scene ends in its header");
	if (memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0)
		return failure(error, -EINVAL, "the saved scene is damaged: it was copied as text");
	if (header->version != VERSION)
		return failure(error, -ENOTSUP,
			       "the saved scene has version %u; this rtaccel reads up to %d",
			       header->version, VERSION);
	if (header->size != whole.size)
		return failure(error, -EINVAL,
			       "%s: the saved scene has %zu bytes in place of %" PRIu64,
			       whole.size < header->size ? "truncated" : "damaged", whole.size,
			       header->size);
	rest->size -= sizeof(crc);
	memcpy(&crc, rest->data + rest->size, sizeof(crc));
	if (crc != crc32_z(0, (const Bytef *)whole.data, whole.size - sizeof(crc)))
		return failure(error, -EINVAL, "the saved scene is damaged: its checksum is wrong");
	if (header->mesh_count * sizeof(struct mesh_header) +
		    header->blas_count * sizeof(uint64_t) +
		    header->instance_count * sizeof(struct rta_model_instance) >
	    rest->size)
		return fail_damaged(error);
	return 0;
}

bool saved_recognise(struct bytes contents)
{
	return !memcmp(contents.data, MAGIC, MIN(contents.size, 4));
}

int saved_read(struct bytes contents, struct rta_model *model, struct rta_error *error)
{
	struct file_header header;
	int ret;

	ret = get_header(&contents, &header, error);
	if (!ret)
		ret = model_allocate(model, header.mesh_count, header.blas_count,
				     header.instance_count, error);
	for (uint32_t i = 0; i < model->mesh_count && !ret; i++)
		ret = get_mesh(&contents, &model->meshes[i], error);
	for (uint32_t i = 0; i < model->blas_count && !ret; i++)
		ret = get_blas(&contents, &model->blases[i], model->mesh_count, error);
	for (uint32_t i = 0; i < model->instance_count && !ret; i++)
		if (!get(&contents, &model->instances[i], sizeof(struct rta_model_instance)) ||
		    model->instances[i].blas >= model->blas_count)
			ret = fail_damaged(error);
	if (!ret)
		ret = get_structures(&contents, model, error);
	return !ret && contents.size ? fail_damaged(error) : ret;
}
