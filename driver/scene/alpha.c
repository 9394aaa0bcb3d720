// SPDX-License-Identifier: MIT
/*
 * The alpha test. It samples the full-size image as Vulkan's samplers do, in
 * exactly rounded operations, so every machine cuts out the same hits.
 */
#include "scene/storage.h"

/* @texel is a whole number. */
static size_t wrap(double texel, uint32_t size, enum wrap_mode mode)
{
	const double period = mode == WRAP_MIRROR ? 2.0 * size : size;

	if (!isfinite(texel))
		return 0;
	if (mode == WRAP_CLAMP)
		return (size_t)MIN(MAX(texel, 0), size - 1);
	texel = fmod(texel, period);
	if (texel < 0)
		texel += period;
	return (size_t)(texel < size ? texel : period - 1 - texel);
}

static double fetch(const struct alpha_image *image, const struct rta_alpha_mask *mask, double x,
		    double y)
{
	return image->texels[wrap(y, image->height, mask->wrap[1]) * image->width +
			     wrap(x, image->width, mask->wrap[0])];
}

static double mix(double a, double b, double share_of_b)
{
	return a + (b - a) * share_of_b;
}

/* From 0 to 255. */
static double sample(const struct alpha_image *image, const struct rta_alpha_mask *mask, double u,
		     double v)
{
	const double shift = mask->nearest ? 0 : 0.5;
	const double x = u * image->width - shift, y = v * image->height - shift;
	const double left = floor(x), top = floor(y);

	if (mask->nearest)
		return fetch(image, mask, left, top);
	return mix(mix(fetch(image, mask, left, top), fetch(image, mask, left + 1, top), x - left),
		   mix(fetch(image, mask, left, top + 1), fetch(image, mask, left + 1, top + 1),
		       x - left),
		   y - top);
}

/* The texture coordinates as x and y, and the alpha as z. */
static struct vec attributes_at(const struct rta_model_mesh *mesh, const struct rta_hit *hit)
{
	struct vec corners[3];

	for (int i = 0; i < 3; i++) {
		const struct alpha_vertex *vertex =
			&mesh->mask->vertices[mesh->indices[3 * (size_t)hit->primitive + i]];

		corners[i] = vec(vertex->u, vertex->v, vertex->alpha);
	}
	return vec_step(vec_mix(corners[0], corners[1], hit->u), vec_sub(corners[2], corners[0]),
			hit->v);
}

bool rta_model_is_cut_out(const struct rta_model *model, const struct rta_hit *hit)
{
	const struct rta_model_mesh *mesh = model_find_mesh(model, hit->instance, hit->geometry);
	struct vec at;

	if (hit->status != RTA_HIT_TRIANGLE && hit->status != RTA_CANDIDATE_TRIANGLE)
		return false;
	if (!mesh || !mesh->mask || hit->primitive >= mesh->triangle_count)
		return false;
	at = attributes_at(mesh, hit);
	if (mesh->mask->image != NO_IMAGE)
		at.z *= sample(&model->storage->images[mesh->mask->image], mesh->mask, at.x, at.y) /
			255;
	return at.z < mesh->mask->cutoff;
}
