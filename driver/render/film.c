// SPDX-License-Identifier: MIT
/* Finding edges, and smoothing shadows up to them but not across. */
#include "render/film.h"

#include "scene/util.h"

/* Light that comes back from the very things that block the sky. */
#define SHUT_IN_LIGHT 0.12

static bool is_miss(const struct texel *texel)
{
	return !vec_dot(texel->normal, texel->normal);
}

/* Whether two pixels see one smooth surface: each faces and lies much as the other does. */
static bool continuous(const struct film *film, const struct texel *a, const struct texel *b)
{
	struct vec from_eye = vec_sub(a->position, film->view->eye);

	return vec_dot(a->normal, b->normal) > 0.8 &&
	       fabs(vec_dot(vec_sub(b->position, a->position), a->normal)) <
		       1.5 * film->view->pixel * vec_dot(from_eye, film->view->forward);
}

static bool differ(const struct film *film, const struct texel *a, const struct texel *b)
{
	if (is_miss(a) || is_miss(b))
		return is_miss(a) != is_miss(b);
	return memcmp(a->color, b->color, sizeof(a->color)) != 0 || !continuous(film, a, b);
}

bool film_on_edge(const struct film *film, uint32_t x, uint32_t y)
{
	const struct texel *centre = film_at(film, x, y);

	return (x && differ(film, centre, centre - 1)) ||
	       (y && differ(film, centre, film_at(film, x, y - 1))) ||
	       (x + 1 < film->view->width && differ(film, centre, centre + 1)) ||
	       (y + 1 < film->view->height && differ(film, centre, film_at(film, x, y + 1)));
}

/* The share of unblocked rays around a pixel. Each pixel counts alike, however many it cast. */
static double openness(const struct film *film, uint32_t x, uint32_t y, enum ray_kind kind)
{
	const uint32_t reach = film->tile[kind] / 2;
	const uint32_t left = x - MIN(x, reach), right = MIN(x + reach, film->view->width - 1);
	const uint32_t bottom = MIN(y + reach, film->view->height - 1);
	const struct texel *centre = film_at(film, x, y);
	double sum = 0, weights = 0;

	if (!centre->cast[kind])
		return 0;
	for (uint32_t row = y - MIN(y, reach); row <= bottom; row++) {
		const struct texel *other = film_at(film, left, row);

		for (uint32_t column = left; column <= right; column++, other++) {
			double weight;

			if (!other->cast[kind])
				continue;

			/* Others count a little, or a lone pixel would be all noise. */
			weight = other == centre || continuous(film, centre, other) ? 1 : 0.03;
			sum += weight * other->open[kind] / other->cast[kind];
			weights += weight;
		}
	}
	return sum / weights;
}

struct vec film_develop(const struct film *film, uint32_t x, uint32_t y)
{
	const struct texel *texel = film_at(film, x, y);
	struct vec sum =
		vec_scale(backdrop_radiance((y + 0.5) / film->view->height), texel->misses);

	sum = vec_step(sum, texel->lit.direct, openness(film, x, y, SHADOW_RAY));
	sum = vec_step(sum, texel->lit.ambient,
		       SHUT_IN_LIGHT + (1 - SHUT_IN_LIGHT) * openness(film, x, y, AMBIENT_RAY));
	return to_display(vec_scale(sum, 1.0 / texel->samples));
}
