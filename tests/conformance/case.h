/* SPDX-License-Identifier: MIT */
/* Reading a case of the corpus, whose form README.md gives. Any fault in it ends the program. */
#ifndef TESTS_CONFORMANCE_CASE_H
#define TESTS_CONFORMANCE_CASE_H

#include <jansson.h>

#include "../support/scene.h"

struct test_case {
	json_t *json, *updates;
	const char *any_hit;
	struct scene scene;
	struct rta_long_ray *rays;
	uint32_t ray_count;
};

void case_load(struct test_case *test, const char *path);
void case_free(struct test_case *test);

/* Changes the scene as update @index says. False if there is no such update. */
bool case_update(struct test_case *test, size_t index);

#endif
