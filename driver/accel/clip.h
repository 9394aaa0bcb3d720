/* SPDX-License-Identifier: MIT */
/* The boxes of the pieces into which spatial splits cut a leaf of triangles. */
#ifndef RTA_ACCEL_CLIP_H
#define RTA_ACCEL_CLIP_H

#include "accel/vector.h"

#define RTA_MAX_PIECES 256

/*
 * The box of one of @count pieces of the triangles (0, 1, 2) and (3, 1, 2). For any count, the
 * pieces' boxes together cover every hit that docs/arithmetic.md can give on those triangles.
 */
struct rta_box rta_piece_box(const vfloat vertices[4], unsigned int piece, unsigned int count);

#endif
