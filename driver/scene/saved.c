// SPDX-License-Identifier: MIT
/*
 * A saved scene holds the meshes, which shading needs, and their serialized
 * structures. Every later release must read each version that is here.
 */
#include "scene/saved.h"

#include <inttypes.h>
#include <zlib.h>

#include "scene/call.h"
#include "scene/scene.h"
#include "scene/util.h"

/* As in PNG, these bytes show a file that was sent as text. */
#define MAGIC "\x89RTA\r\n\x1a\n"
#define LATEST_VERSION 2

struct file_header {
	char magic[8];
	uint32_t version;
	uint32_t mesh_count, blas_count, instance_count;
	uint64_t size; /* of the whole file */
};

/* Follows the header from version 2 on. */
struct header_v2 {
	double origin[3];
	float conversion[3][3];
	uint32_t flags, image_count, reserved;
};

struct mesh_header {
	uint32_t vertex_count, triangle_count;
	float color[3];
};

/* The transform and the index of the BLAS. */
#define INSTANCE_SIZE offsetof(struct rta_model_instance, reserved)

_Static_assert(INSTANCE_SIZE == 52 && sizeof(struct header_v2) == 72 &&
		       sizeof(struct rta_alpha_mask) == 20,
	       "these are saved as they are");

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

static void put_u32(struct writer *writer, uint32_t value)
{
	put(writer, &value, sizeof(value));
}

/* A model that needs nothing newer is saved as version 1, so that release 1 can read it. */
static uint32_t version_for(const struct rta_model *model)
{
	return model->flags || model_is_converted(model) || !vec_is_zero(model_origin(model)) ? 2 :
												1;
}

static void put_header_v2(struct writer *writer, const struct rta_model *model)
{
	/* A model that the caller filled in has no storage. */
	struct header_v2 header = { .flags = model->flags,
				    .conversion = { { 1 }, { 0, 1 }, { 0, 0, 1 } },
				    .image_count =
					    model->storage ? model->storage->image_count : 0 };

	memcpy(header.origin, model->origin, sizeof(header.origin));
	if (model_is_converted(model))
		memcpy(header.conversion, model->conversion, sizeof(header.conversion));
	put(writer, &header, sizeof(header));
	for (uint32_t i = 0; i < header.image_count; i++) {
		const struct alpha_image *image = &model->storage->images[i];

		put_u32(writer, image->width);
		put_u32(writer, image->height);
		put(writer, image->texels, (size_t)image->width * image->height);
	}
}

static void put_mesh(struct writer *writer, const struct rta_model_mesh *mesh, uint32_t version)
{
	struct mesh_header header = { mesh->vertex_count, mesh->triangle_count, { 0 } };

	memcpy(header.color, mesh->color, sizeof(header.color));
	put(writer, &header, sizeof(header));
	put(writer, mesh->positions, mesh->vertex_count * sizeof(float[3]));
	put(writer, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
	if (version < 2)
		return;
	put_u32(writer, mesh->mask != NULL);
	if (mesh->mask)
		put(writer, mesh->mask, alpha_mask_size(mesh->vertex_count));
}

static void put_model(struct writer *writer, const struct rta_model *model,
		      struct rta_buffer *const *structures, uint64_t file_size)
{
	const struct file_header header = { .magic = MAGIC,
					    .version = version_for(model),
					    .mesh_count = model->mesh_count,
					    .blas_count = model->blas_count,
					    .instance_count = model->instance_count,
					    .size = file_size };

	put(writer, &header, sizeof(header));
	if (header.version >= 2)
		put_header_v2(writer, model);
	for (uint32_t i = 0; i < model->mesh_count; i++)
		put_mesh(writer, &model->meshes[i], header.version);
	for (uint32_t i = 0; i < model->blas_count; i++) {
		const struct rta_model_blas *blas = &model->blases[i];

		put_u32(writer, blas->mesh_count);
		put(writer, blas->meshes, blas->mesh_count * sizeof(*blas->meshes));
	}
	for (uint32_t i = 0; i < model->instance_count; i++)
		put(writer, &model->instances[i], INSTANCE_SIZE);
	for (uint32_t i = 0; structures && i <= model->blas_count; i++) {
		uint64_t size = rta_buffer_size(structures[i]);

		put(writer, &size, sizeof(size));
		put(writer, rta_buffer_map(structures[i]), size);
	}
	put_u32(writer, writer->crc);
}

void saved_write(FILE *file, const struct rta_model *model, struct rta_buffer *const *structures)
{
	struct writer measurer = { 0 }, writer = { .file = file };

	put_model(&measurer, model, structures, 0);
	put_model(&writer, model, structures, measurer.size);
}

static int save(const struct rta_scene *scene, FILE *file, struct rta_error *error)
{
	uint32_t count = scene->model->blas_count + 1, done;
	struct rta_buffer **structures = new_array(count, sizeof(*structures));
	int ret = 0;

	if (!structures)
		return fail_memory(error);
	for (done = 0; done < count; done++) {
		ret = scene_serialize(scene, done, &structures[done], error);
		if (ret)
			goto free_structures;
	}
	saved_write(file, scene->model, structures);
free_structures:
	while (done--)
		rta_buffer_destroy(structures[done]);
	free(structures);
	return ret;
}

int rta_scene_save(const struct rta_scene *scene, FILE *file, struct rta_error *error)
{
	struct call call;

	call_begin(&call);
	return call_end(&call, save(scene, file, &call.error), error);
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

static int get_image(struct bytes *rest, struct alpha_image *image, struct rta_error *error)
{
	uint64_t size;

	if (!get(rest, &image->width, sizeof(image->width)) ||
	    !get(rest, &image->height, sizeof(image->height)))
		return fail_damaged(error);
	size = (uint64_t)image->width * image->height;
	if (!size || size > rest->size)
		return fail_damaged(error);
	image->texels = malloc(size);
	if (!image->texels)
		return fail_memory(error);
	get(rest, image->texels, size);
	return 0;
}

static int get_header_v2(struct bytes *rest, struct rta_model *model, struct rta_error *error)
{
	struct rta_model_storage *storage = model->storage;
	struct header_v2 header;
	int ret = 0;

	if (!get(rest, &header, sizeof(header)) || header.reserved ||
	    header.flags & ~(RTA_MODEL_ALPHA_MASKS | RTA_MODEL_ROUNDED) ||
	    header.image_count > rest->size / sizeof(uint32_t[2]) ||
	    !isfinite(header.origin[0] + header.origin[1] + header.origin[2]))
		return fail_damaged(error);
	memcpy(model->origin, header.origin, sizeof(model->origin));
	memcpy(model->conversion, header.conversion, sizeof(model->conversion));
	model->flags = header.flags;
	storage->images = new_array(header.image_count, sizeof(*storage->images));
	if (!storage->images)
		return fail_memory(error);
	storage->image_count = header.image_count;
	for (uint32_t i = 0; i < header.image_count && !ret; i++)
		ret = get_image(rest, &storage->images[i], error);
	return ret;
}

static int get_mask(struct bytes *rest, struct rta_model_mesh *mesh, uint32_t images,
		    struct rta_error *error)
{
	const size_t size = alpha_mask_size(mesh->vertex_count);
	struct rta_alpha_mask *mask;
	uint32_t has_mask;

	if (!get(rest, &has_mask, sizeof(has_mask)) || has_mask > 1)
		return fail_damaged(error);
	if (!has_mask)
		return 0;
	mask = mesh->mask = malloc(size);
	if (!mask)
		return fail_memory(error);
	if (!get(rest, mask, size) || (mask->image >= images && mask->image != NO_IMAGE) ||
	    mask->wrap[0] >= WRAP_MODE_COUNT || mask->wrap[1] >= WRAP_MODE_COUNT)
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
	struct bytes *structures = new_array(model->blas_count + 1, sizeof(*structures));

	if (!structures)
		return fail_memory(error);
	model->storage->structures = structures;
	for (uint32_t i = 0; i <= model->blas_count; i++) {
		uint64_t size;

		if (!get(rest, &size, sizeof(size)) || size > rest->size)
			return fail_damaged(error);
		structures[i] = (struct bytes){ take(rest, size), size };
	}
	return rest->size ? fail_damaged(error) : 0;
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
	if (header->version < 1 || header->version > LATEST_VERSION)
		return failure(error, -ENOTSUP,
			       "the saved scene has version %u; this rtaccel reads up to %d",
			       header->version, LATEST_VERSION);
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
		    header->blas_count * sizeof(uint64_t) + header->instance_count * INSTANCE_SIZE >
	    rest->size)
		return fail_damaged(error);
	return 0;
}

bool saved_recognise(struct bytes contents)
{
	return !memcmp(contents.data, MAGIC, MIN(contents.size, 4));
}

static int get_model(struct bytes *rest, struct rta_model *model, struct rta_error *error)
{
	struct file_header header;
	int ret;

	model->flags = 0;
	ret = get_header(rest, &header, error);
	if (!ret && header.version >= 2)
		ret = get_header_v2(rest, model, error);
	if (!ret)
		ret = model_allocate(model, header.mesh_count, header.blas_count,
				     header.instance_count, error);
	if (ret)
		return ret;
	for (uint32_t i = 0; i < model->mesh_count && !ret; i++) {
		ret = get_mesh(rest, &model->meshes[i], error);
		if (!ret && header.version >= 2)
			ret = get_mask(rest, &model->meshes[i], model->storage->image_count, error);
	}
	for (uint32_t i = 0; i < model->blas_count && !ret; i++)
		ret = get_blas(rest, &model->blases[i], model->mesh_count, error);
	for (uint32_t i = 0; i < model->instance_count && !ret; i++)
		if (!get(rest, &model->instances[i], INSTANCE_SIZE) ||
		    model->instances[i].blas >= model->blas_count)
			ret = fail_damaged(error);
	return ret;
}

int saved_read_model(struct bytes contents, struct rta_model *model, struct rta_error *error)
{
	return get_model(&contents, model, error);
}

/* The saved structures of masked meshes are not opaque, so they go too and are built anew. */
static void drop_masks(struct rta_model *model)
{
	model->flags &= ~RTA_MODEL_ALPHA_MASKS;
	for (uint32_t i = 0; i < model->mesh_count; i++) {
		if (!model->meshes[i].mask)
			continue;
		free(model->meshes[i].mask);
		model->meshes[i].mask = NULL;
		free(model->storage->structures);
		model->storage->structures = NULL;
	}
}

int saved_read(struct bytes contents, uint32_t flags, struct rta_model *model,
	       struct rta_error *error)
{
	int ret = get_model(&contents, model, error) ?: get_structures(&contents, model, error);

	if (ret)
		return ret;
	if (flags & RTA_MODEL_KEEP_AXES && model_is_converted(model))
		return failure(
			error, -EINVAL,
			"the scene was saved with converted axes or units; to keep the file's own, build it again");
	if (!(flags & RTA_MODEL_ALPHA_MASKS))
		drop_masks(model);
	else if (!(model->flags & RTA_MODEL_ALPHA_MASKS))
		return failure(error, -EINVAL,
			       "the scene was saved without alpha masks; build it again with them");
	return 0;
}
