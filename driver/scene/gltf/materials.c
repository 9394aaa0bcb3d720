// SPDX-License-Identifier: MIT
/* A primitive's base colour, and the alpha mask of a material whose alphaMode is MASK. */
#include "scene/gltf/gltf.h"

enum {
	GL_NEAREST = 9728,
	GL_CLAMP_TO_EDGE = 33071,
	GL_MIRRORED_REPEAT = 33648,
};

/* The base colour, from the core material or from the older specular-glossiness one. */
struct base_color {
	double factor[4];
	int texture, texcoord;
	const json_t *transform; /* KHR_texture_transform, or NULL */
};

static double number_or(const json_t *value, double otherwise)
{
	return json_is_number(value) ? json_number_value(value) : otherwise;
}

static struct base_color base_color_of(const json_t *entry, const struct gltf_material *material)
{
	const json_t *older = gltf_extension(entry, "KHR_materials_pbrSpecularGlossiness");
	const json_t *info =
		json_object_get(json_object_get(entry, "pbrMetallicRoughness"), "baseColorTexture");
	struct base_color color = { { 1, 1, 1, 1 }, material->texture, material->texcoord, NULL };

	for (size_t i = 0; i < MIN(material->color.count, 4); i++)
		color.factor[i] = material->color.at[i];
	if (older) {
		for (size_t i = 0; i < 4; i++)
			color.factor[i] = number_or(
				json_array_get(json_object_get(older, "diffuseFactor"), i), 1);
		info = json_object_get(older, "diffuseTexture");
		color.texture = gltf_index(info, "index");
		color.texcoord = MAX(gltf_index(info, "texCoord"), 0);
	}
	color.transform = gltf_extension(info, "KHR_texture_transform");
	if (gltf_index(color.transform, "texCoord") != GLTF_NONE)
		color.texcoord = gltf_index(color.transform, "texCoord");
	return color;
}

/* Scales, rotates and offsets. As v points down, an anticlockwise rotation has these signs. */
static struct transform texture_transform(const json_t *extension)
{
	const json_t *offset = json_object_get(extension, "offset");
	const json_t *scale = json_object_get(extension, "scale");
	const struct vec rotation =
		vec_on_circle(number_or(json_object_get(extension, "rotation"), 0) / (2 * M_PI));
	const double u = number_or(json_array_get(scale, 0), 1);
	const double v = number_or(json_array_get(scale, 1), 1);

	return (struct transform){
		{ { rotation.x * u, rotation.y * v, 0, number_or(json_array_get(offset, 0), 0) },
		  { -rotation.y * u, rotation.x * v, 0, number_or(json_array_get(offset, 1), 0) } }
	};
}

static int read_texcoords(struct primitive *primitive, const struct base_color *color,
			  struct rta_alpha_mask *mask, struct rta_error *error)
{
	const struct transform transform = texture_transform(color->transform);
	struct gltf_array texcoords;
	char name[32];
	int ret;

	snprintf(name, sizeof(name), "TEXCOORD_%d", color->texcoord);
	ret = primitive_read(primitive, name, 2, &texcoords, error);
	if (!ret && !texcoords.values)
		return failure(error, -EINVAL, "its texture needs %s, which the primitive lacks",
			       name);
	for (size_t i = 0; i < primitive->soup.vertex_count && !ret; i++) {
		struct vec at = transform_point(
			&transform, vec(texcoords.values[2 * i], texcoords.values[2 * i + 1], 0));

		mask->vertices[i].u = (float)at.x;
		mask->vertices[i].v = (float)at.y;
	}
	free(texcoords.values);
	return ret;
}

static int read_texture(struct primitive *primitive, const struct base_color *color,
			struct rta_alpha_mask *mask, struct rta_error *error)
{
	struct gltf *gltf = primitive->gltf;
	struct gltf_texture texture;
	int ret;

	ret = gltf_get_texture(gltf->document, color->texture, &texture, error);
	if (ret)
		return ret;
	if (texture.image == GLTF_NONE)
		return failure(
			error, -ENOTSUP,
			"texture %d has no PNG or JPEG image, and alpha masks are read from no other",
			color->texture);
	ret = gltf_read_image(gltf, texture.image, &mask->image, error);
	if (ret || mask->image == NO_IMAGE)
		return ret;
	mask->nearest = texture.mag_filter == GL_NEAREST;
	for (int axis = 0; axis < 2; axis++) {
		if (texture.wrap[axis] == GL_CLAMP_TO_EDGE)
			mask->wrap[axis] = WRAP_CLAMP;
		else if (texture.wrap[axis] == GL_MIRRORED_REPEAT)
			mask->wrap[axis] = WRAP_MIRROR;
	}
	return read_texcoords(primitive, color, mask, error);
}

static int read_vertex_alphas(struct primitive *primitive, double factor,
			      struct rta_alpha_mask *mask, struct rta_error *error)
{
	struct gltf_array colors;
	int ret = primitive_read(primitive, "COLOR_0", 0, &colors, error);

	for (size_t i = 0; i < primitive->soup.vertex_count && !ret; i++)
		mask->vertices[i].alpha =
			(float)(colors.components == 4 ? factor * colors.values[4 * i + 3] :
							 factor);
	free(colors.values);
	return ret;
}

static bool cuts_nothing(const struct rta_alpha_mask *mask, uint32_t vertex_count)
{
	for (size_t i = 0; i < vertex_count; i++)
		if (mask->vertices[i].alpha < mask->cutoff)
			return false;
	return mask->image == NO_IMAGE;
}

static int read_mask(struct primitive *primitive, const struct base_color *color, double cutoff,
		     struct rta_error *error)
{
	struct soup *soup = &primitive->soup;
	int ret;

	soup->mask = calloc(1, alpha_mask_size(soup->vertex_count));
	if (!soup->mask)
		return fail_memory(error);
	soup->mask->cutoff = (float)cutoff;
	soup->mask->image = NO_IMAGE;
	ret = read_vertex_alphas(primitive, color->factor[3], soup->mask, error);
	if (!ret && color->texture != GLTF_NONE)
		ret = read_texture(primitive, color, soup->mask, error);

	/* An opaque geometry is traced without shaders. */
	if (!ret && cuts_nothing(soup->mask, soup->vertex_count)) {
		free(soup->mask);
		soup->mask = NULL;
	}
	return ret;
}

int primitive_read_material(struct primitive *primitive, struct rta_error *error)
{
	const struct gltf *gltf = primitive->gltf;
	const int index = primitive->source.material;
	struct gltf_material material;
	struct base_color color;
	int ret;

	primitive->soup.color = vec(1, 1, 1);
	if (index == GLTF_NONE)
		return 0;
	ret = gltf_get_material(gltf->document, index, &material, error);
	if (ret)
		return ret;
	color = base_color_of(gltf_entry(gltf, "materials", index), &material);
	primitive->soup.color = vec_load_double(color.factor);
	if (material.is_masked && gltf->import->flags & RTA_MODEL_ALPHA_MASKS &&
	    primitive->soup.triangle_count)
		ret = read_mask(primitive, &color, material.cutoff, error);
	return blame(error, ret, "material %d", index);
}
