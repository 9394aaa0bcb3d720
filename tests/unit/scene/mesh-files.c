// SPDX-License-Identifier: MIT
/* The PLY, OBJ, STL and OFF readers: ordinary files in all their spellings, and damaged ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "scene/read.h"
#include "scene/util.h"

#define FILE_OF(name, literal)               \
	name,                                \
	{                                    \
		literal, sizeof(literal) - 1 \
	}

#define XYZ(type) "property " type " x\nproperty " type " y\nproperty " type " z\n"
#define PLY_HEAD(format, faces)                               \
	"ply\nformat " format " 1.0\nelement vertex 4\n" XYZ( \
		"float") "element face " faces                \
			 "\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_POINTS "0 0 0\n.5 0 0\n.5 2 0\n0 2 0\n"
#define OBJ_POINTS "v 0 0 0\nv .5 0 0\nv .5 2 0\nv 0 2 0\n"
#define FACET(a, b, c)                                                          \
	"facet normal 0 0 1\nouter loop\nvertex " a "\nvertex " b "\nvertex " c \
	"\nendloop\nendfacet\n"
#define FACETS FACET("0 0 0", ".5 0 0", ".5 2 0") FACET("0 0 0", ".5 2 0", "0 2 0")

/* Little-endian floats, and the four corners made of them. */
#define F0 "\0\0\0\0"
#define F_HALF "\0\0\0\x3f"
#define F2 "\0\0\0\x40"
#define P0 F0 F0 F0
#define P1 F_HALF F0 F0
#define P2 F_HALF F2 F0
#define P3 F0 F2 F0
#define LITTLE_QUAD "\4" F0 "\1\0\0\0\2\0\0\0\3\0\0\0"
#define D0 F0 F0
#define D_HALF "\x3f\xe0\0\0" F0
#define D2 "\x40\0\0\0" F0
#define ZEROS "00000000000000000000"
#define HUNDRED ZEROS ZEROS ZEROS ZEROS ZEROS
#define TEN "          "
#define STL_BINARY(title, count) \
	title TEN TEN TEN TEN TEN TEN TEN count P0 P0 P1 P2 "\0\0" P0 P0 P2 P3 "\0\0"

struct sample {
	const char *name;
	struct bytes contents;
	const char *cause;
};

/* Each of these holds the same two triangles. */
static const float rectangle[2][3][3] = { { { 0, 0, 0 }, { .5f, 0, 0 }, { .5f, 2, 0 } },
					  { { 0, 0, 0 }, { .5f, 2, 0 }, { 0, 2, 0 } } };

static const struct sample ordinary[] = {
	{ FILE_OF("plain.obj", OBJ_POINTS "f 1 2 3\nf 1 3 4\n"), NULL },
	{ FILE_OF("QUAD.OBJ", OBJ_POINTS "f 1 2 3 4"), NULL },
	{ FILE_OF("no extension", "# by hand\n" OBJ_POINTS "f 1 2 3 4\n"), NULL },
	{ FILE_OF("windows.obj",
		  "\xef\xbb\xbfv 0 0 0\r\n\t v\t5e-1 0 0\r\nv +.5 2. 0\r\nv 0 2 0\r\nf 1 2 3 4\r\n"),
	  NULL },
	{ FILE_OF("mac.obj", "v 0 0 0\rv .5 0 0\rv .5 2 0\rv 0 2 0\rf 1 2 3 4\r"), NULL },
	{ FILE_OF("relative.obj", OBJ_POINTS "f -4 -3 -2 -1\nv 9 9 9\n"), NULL },
	{ FILE_OF("forward.obj", "f 1 2 3 4\n" OBJ_POINTS), NULL },
	{ FILE_OF("rich.obj", "mtllib gone.mtl\n# C:\\models\\\no caf\xc3\xa9\n" OBJ_POINTS
			      "vt 0 0\nvn 0 0 1\nl 1 2\np 1\nf 1 2\nf 1/1/1 2//1 3/1 4 # top\n"),
	  NULL },
	{ FILE_OF("comments.obj", "v 0 0 0#a\nv .5 0 0\nv .5 2 0\nv 0 2 0\nf 1 2 3 4#5\n"), NULL },
	{ FILE_OF("continued.obj",
		  "v 0 0 0 1 0 0\nv .5 \\\n 0 0\nv .5 2 0\nv 0 2 0 1\nf 1 2\\\r\n3 4\n"),
	  NULL },
	{ FILE_OF("joined.obj", "v 0 0 0\n\xef\xbb\xbfv .5 0 0\nv .5 2 0\nv 0 2 0\nf 1 2 3 4\n"),
	  NULL },
	{ FILE_OF("text.ply", PLY_HEAD("ascii", "2") PLY_POINTS "3 0 1 2\n3 0 2 3\n"), NULL },
	{ FILE_OF("no newline.ply",
		  "\xef\xbb\xbf" PLY_HEAD("ascii", "3") PLY_POINTS "1 0\n2 0 1\n4 0 1 2 3"),
	  NULL },
	{ FILE_OF("little.ply", PLY_HEAD("binary_little_endian", "1") P0 P1 P2 P3 LITTLE_QUAD),
	  NULL },
	{ FILE_OF("big.ply",
		  "ply\r\nformat binary_big_endian 1.0\r\nelement vertex 4\n" XYZ(
			  "float64") "element face 1\r\nproperty list uint16 short vertex_index\r\nend_header\r\n" D0
			  D0 D0 D_HALF D0 D0 D_HALF D2 D0 D0 D2 D0 "\0\4\0\0\0\1\0\2\0\3"),
	  NULL },
	{ FILE_OF("starts with LF.ply",
		  "ply\nformat binary_little_endian 1.0\nelement vertex 4\nproperty uchar red\n" XYZ(
			  "float") "element face 1\nproperty list uchar uint vertex_indices\nend_header\n\n" P0
				   "\r" P1 "\n" P2 " " P3 LITTLE_QUAD),
	  NULL },
	{ FILE_OF("extras.ply",
		  "ply\nformat ascii 1.0\ncomment element face 9\nelement face 1\nproperty list uchar float texcoord\nproperty list uchar int vertex_indices\nelement edge 1\nproperty int a\nelement vertex 4\n" XYZ(
			  "double") "end_header\n2 .1 .2 4 0 1 2 3\n7\n" PLY_POINTS),
	  NULL },
	{ FILE_OF("strips.ply",
		  "ply\nformat ascii 1.0\nelement vertex 4\n" XYZ(
			  "float") "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" PLY_POINTS
				   "7 0 1 2 -1 0 2 3\n"),
	  NULL },
	{ FILE_OF("plain.off", "OFF\n4 2 0\n" PLY_POINTS "3 0 1 2\n3 0 2 3\n"), NULL },
	{ FILE_OF("modelnet", "OFF4 1 0\n" PLY_POINTS "4 0 1 2 3"), NULL },
	{ FILE_OF("bare.off", "4 1\r\n" PLY_POINTS "4 0 1\n 2 3\n0 1\n1 2\n"), NULL },
	{ FILE_OF("comments.off",
		  "\xef\xbb\xbf# a\nCNOFF # b\n\n4 3 5#c\n0 0 0 0 0 1 9 9 9\n# d\n.5 0 0\n.5 2 0\n0 2 0#e\n3 0 1 2 1.0 0 0\n#f\n2 0 1\n3 0 2 3\n# g"),
	  NULL },
	{ FILE_OF("projective.off", "4nOFF 2 4 1 0\n0 0 1\n1 0 2\n1 4 2\n0 2 1\n4 0 1 2 3\n"),
	  NULL },
	{ FILE_OF("text.stl", "solid a name\n" FACETS "endsolid a name"), NULL },
	{ FILE_OF("two solids.STL",
		  "SOLID\r\n" FACET("0 0 0", ".5 0 0", ".5 2 0") "ENDSOLID\r\nsolid vertex\n" FACET(
			  "0 0 0", ".5 2 0", "0 2 0") "endsolid vertex\n"),
	  NULL },
	{ FILE_OF("binary.stl", STL_BINARY("exported  ", "\2\0\0\0")), NULL },
	{ FILE_OF("solid.stl", STL_BINARY("solid part", "\2\0\0\0")), NULL },
};

static const struct sample damaged[] = {
	{ FILE_OF("a.txt", "hello\n"), "unknown format" },
	{ FILE_OF("a.obj", OBJ_POINTS), "no triangles" },
	{ FILE_OF("a.obj", OBJ_POINTS "f 1 2 5\n"),
	  "line 5: a face uses vertex 5, but the file has 4" },
	{ FILE_OF("a.obj", OBJ_POINTS "f 0 1 2\n"), "line 5: there is no vertex 0" },
	{ FILE_OF("a.obj", OBJ_POINTS "f -5 1 2\n"), "line 5: there is no vertex -5" },
	{ FILE_OF("a.obj", OBJ_POINTS "f 1 2 4294967297\n"), "vertex 4294967297" },
	{ FILE_OF("a.obj", OBJ_POINTS "f 1 2 3\nf 1 3"), "line 6: truncated" },
	{ FILE_OF("a.obj", "v 0 0\nv 1 1 1\n"), "line 1: a vertex needs three coordinates" },
	{ FILE_OF("a.obj", "v 0,5 0 0\n"), "line 1: '0,5' is not a number" },
	{ FILE_OF("a.obj", "v " HUNDRED HUNDRED HUNDRED HUNDRED HUNDRED " 0 0\n"),
	  "is not a number" },
	{ FILE_OF("a.obj", "v 1e39 0 0\n"), "too large" },
	{ FILE_OF("a.obj", "v\xc2\xa0"
			   "0 0 0\n"),
	  "line 1: the keyword holds the stray byte 0xc2" },
	{ FILE_OF("a.obj", "\xff\xfev\0 \0"), "UTF-16" },
	{ FILE_OF("a.ply", "solid\n"), "not a PLY file" },
	{ FILE_OF("a.ply", "ply\nformat ascii 1.0\nelement vert"), "truncated" },
	{ FILE_OF("a.ply", PLY_HEAD("ascii", "1") PLY_POINTS "3 0 1 4\n"),
	  "line 14: a face uses vertex 4" },
	{ FILE_OF("a.ply", PLY_HEAD("ascii", "1") PLY_POINTS "3 0 1 2\n3 0 2 3\n"),
	  "line 15: the file goes on" },
	{ FILE_OF("a.ply", PLY_HEAD("ascii", "49000000") PLY_POINTS),
	  "too short for the 49000000 'face'" },
	{ FILE_OF("a.ply", PLY_HEAD("ascii", "50000001") PLY_POINTS), "limit of 50000000" },
	{ FILE_OF("a.ply",
		  PLY_HEAD("binary_little_endian", "1") P0 P1 P2 P3 "\3" F0 F0 "\xff\xff\xff\xff"),
	  "byte 230: a face uses vertex -1" },
	{ FILE_OF("a.off", "OFF\n4 1 0\n" PLY_POINTS "3 0 1 4\n"), "line 7: a face uses vertex 4" },
	{ FILE_OF("a.off", "OFF\n4 1 0\n" PLY_POINTS "3 0 1 2\n3 0 2 3\n"),
	  "line 8: the file goes on" },
	{ FILE_OF("a.off", "OFF\n4 2 0\n" PLY_POINTS "3 0 1 2\n"), "truncated" },
	{ FILE_OF("a.off", "OFF\n4 900000 0\n" PLY_POINTS), "line 2: truncated" },
	{ FILE_OF("a.off", "OFF\n4 1 0\n0 0\n" PLY_POINTS),
	  "line 3: the line ends inside a vertex" },
	{ FILE_OF("a.off", "OFF BINARY\n"), "binary OFF" },
	{ FILE_OF("a.stl", "solid\n" FACETS), "truncated" },
	{ FILE_OF("a.stl", STL_BINARY("solid part", "\3\0\0\0")),
	  "3 triangles take 234 bytes, but the file has 184" },
	{ FILE_OF("a.stl", STL_BINARY("exported  ", "\1\0\0\0")), "damaged" },
};

/* The copy has no slack, so that a sanitizer sees any read beyond the end. */
static int parse(const char *name, struct bytes contents, struct rta_model *model,
		 struct rta_error *error)
{
	char *copy = malloc(contents.size);
	int ret;

	assert_non_null(copy);
	contents.data = memcpy(copy, contents.data, contents.size);
	ret = model_parse(name, contents, 0, &(struct budget){ 0 }, model, error);
	free(copy);
	return ret;
}

static void ordinary_files_give_the_same_triangles(void **state __attribute__((unused)))
{
	for (size_t i = 0; i < ARRAY_SIZE(ordinary); i++) {
		struct rta_error error;
		struct rta_model model;
		float found[2][3][3];

		if (parse(ordinary[i].name, ordinary[i].contents, &model, &error))
			fail_msg("%s: %s", ordinary[i].name, error.message);
		assert_int_equal(model.instance_count, 1);
		assert_int_equal(model_triangles(&model), 2);
		for (int j = 0; j < 6; j++)
			vec_store(found[j / 3][j % 3], mesh_corner(model.meshes, j / 3, j % 3));
		if (memcmp(found, rectangle, sizeof(found)) != 0)
			fail_msg("%s has other triangles", ordinary[i].name);
		rta_model_free(&model);
	}
}

static void damaged_files_name_their_fault(void **state __attribute__((unused)))
{
	for (size_t i = 0; i < ARRAY_SIZE(damaged); i++) {
		struct rta_error error = { .message = "success" };
		struct rta_model model;

		if (!parse(damaged[i].name, damaged[i].contents, &model, &error) ||
		    !strstr(error.message, damaged[i].cause))
			fail_msg("expected '%s', got '%s'", damaged[i].cause, error.message);
	}
}

/* OBJ has no counts and no end mark, so only the others can promise this. */
static void no_cut_loses_a_triangle_silently(void **state __attribute__((unused)))
{
	for (size_t i = 0; i < ARRAY_SIZE(ordinary); i++) {
		const struct sample *sample = &ordinary[i];

		if (!strstr(sample->name, ".ply") && !strstr(sample->name, ".stl") &&
		    !strstr(sample->name, ".off"))
			continue;
		for (size_t size = 1; size < sample->contents.size; size++) {
			struct rta_error error;
			struct rta_model model;

			if (!parse(sample->name, (struct bytes){ sample->contents.data, size },
				   &model, &error) &&
			    model_triangles(&model) != 2)
				fail_msg("%s loads from %zu bytes", sample->name, size);
			rta_model_free(&model);
		}
	}
}

/* With every triangle facing one way and the areas adding up, nothing overlaps or sticks out. */
static void check_polygon(const int (*corners)[2], size_t count, size_t start, int axis,
			  double area)
{
	struct vec sum = { 0 };
	struct rta_error error;
	double unsigned_sum = 0;
	struct rta_model model;
	char text[512];
	int used = 0;

	for (size_t i = 0; i < count; i++) {
		int p[3] = { 7, 7, 7 };

		p[axis % 3] = corners[(start + i) % count][axis / 3];
		p[(axis + 1) % 3] = corners[(start + i) % count][!(axis / 3)];
		used += sprintf(text + used, "v %d %d %d\n", p[0], p[1], p[2]);
	}
	for (size_t i = 0; i < count; i++)
		used += sprintf(text + used, "%s %zu", i ? "" : "f", i + 1);
	assert_int_equal(parse("a.obj", (struct bytes){ text, used }, &model, &error), 0);
	assert_int_equal(model_triangles(&model), count - 2);
	for (size_t i = 0; i < count - 2; i++) {
		struct vec a = mesh_corner(model.meshes, i, 0);
		struct vec twice = vec_cross(vec_sub(mesh_corner(model.meshes, i, 1), a),
					     vec_sub(mesh_corner(model.meshes, i, 2), a));

		sum = vec_add(sum, twice);
		unsigned_sum += vec_length(twice);
	}
	assert_true(unsigned_sum == 2 * area);
	assert_true(sum.x + sum.y + sum.z == (axis < 3 ? 2 : -2) * area);
	rta_model_free(&model);
}

static void concave_faces_keep_their_outline(void **state __attribute__((unused)))
{
	static const int dart[][2] = { { 0, 0 }, { 2, 1 }, { 4, 0 }, { 2, 4 } };
	static const int comb[][2] = { { 0, 0 }, { 2, 0 }, { 5, 0 }, { 5, 3 }, { 4, 3 },
				       { 4, 1 }, { 3, 1 }, { 3, 3 }, { 2, 3 }, { 2, 1 },
				       { 1, 1 }, { 1, 3 }, { 0, 3 } };
	static const int frame[][2] = { { 0, 0 }, { 3, 0 }, { 3, 3 }, { 0, 3 }, { 0, 0 },
					{ 1, 1 }, { 1, 2 }, { 2, 2 }, { 2, 1 }, { 1, 1 } };

	for (int axis = 0; axis < 6; axis++) {
		for (size_t start = 0; start < ARRAY_SIZE(comb); start++) {
			check_polygon(dart, ARRAY_SIZE(dart), start, axis, 6);
			check_polygon(comb, ARRAY_SIZE(comb), start, axis, 11);
			check_polygon(frame, ARRAY_SIZE(frame), start, axis, 8);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_files_give_the_same_triangles),
		cmocka_unit_test(damaged_files_name_their_fault),
		cmocka_unit_test(no_cut_loses_a_triangle_silently),
		cmocka_unit_test(concave_faces_keep_their_outline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
