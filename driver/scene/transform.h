/* SPDX-License-Identifier: MIT */
/* Affine transforms in doubles. */
#ifndef SCENE_TRANSFORM_H
#define SCENE_TRANSFORM_H

#include "scene/vector.h"

struct transform {
	double m[3][4]; /* by rows */
};

/*
 * A node's transform, twice. @rounded is made of factors that were rounded to
 * float32, as assimp has them. Models that float32 holds well use that one, so
 * that their hits keep the bits that users have stored.
 */
struct placement {
	struct transform exact, rounded;
};

#define IDENTITY ((struct transform){ { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } })
#define IDENTITY_PLACEMENT ((struct placement){ IDENTITY, IDENTITY })

static inline struct vec transform_column(const struct transform *t, int column)
{
	return vec(t->m[0][column], t->m[1][column], t->m[2][column]);
}

static inline struct vec transform_point(const struct transform *t, struct vec point)
{
	return vec(vec_dot(vec_load_double(t->m[0]), point) + t->m[0][3],
		   vec_dot(vec_load_double(t->m[1]), point) + t->m[1][3],
		   vec_dot(vec_load_double(t->m[2]), point) + t->m[2][3]);
}

/* Applies @inner first. */
static inline struct transform transform_compose(const struct transform *outer,
						 const struct transform *inner)
{
	struct transform result;

	for (int r = 0; r < 3; r++) {
		for (int c = 0; c < 4; c++)
			result.m[r][c] =
				vec_dot(vec_load_double(outer->m[r]), transform_column(inner, c));
		result.m[r][3] += outer->m[r][3];
	}
	return result;
}

/* From four columns that begin @stride numbers apart. */
static inline struct transform transform_from_columns(const double *numbers, int stride)
{
	struct transform result;

	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			result.m[r][c] = numbers[c * stride + r];
	return result;
}

static inline void transform_store(float to[3][4], const struct transform *t)
{
	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			to[r][c] = (float)t->m[r][c];
}

static inline struct placement placement_from_matrix(struct transform matrix)
{
	struct placement result = { matrix, matrix };

	for (int r = 0; r < 3; r++)
		for (int c = 0; c < 4; c++)
			result.rounded.m[r][c] = (float)matrix.m[r][c];
	return result;
}

static inline struct placement placement_compose(const struct placement *outer,
						 const struct placement *inner)
{
	return (struct placement){ transform_compose(&outer->exact, &inner->exact),
				   transform_compose(&outer->rounded, &inner->rounded) };
}

#endif
