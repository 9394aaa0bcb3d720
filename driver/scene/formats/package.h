/* SPDX-License-Identifier: MIT */
/* The container of a 3MF file: a ZIP archive of XML parts (Open Packaging Conventions). */
#ifndef SCENE_FORMATS_PACKAGE_H
#define SCENE_FORMATS_PACKAGE_H

#include "scene/input.h"

struct package {
	struct zip *zip;
	struct budget *budget;
	uint64_t part_count;
};

/* A name is its namespace, a space and its local name; or the last alone. */
struct xml_element {
	const char *name;
	const char **attributes; /* a name and a value for each, then NULL */
	unsigned int depth;	 /* 1 for the root */
};

/* The first failure ends the parsing. Any but @start may be NULL. */
struct xml_handlers {
	int (*start)(void *context, const struct xml_element *element, struct rta_error *error);
	int (*end)(void *context, const struct xml_element *element, struct rta_error *error);
	int (*declare)(void *context, const char *prefix, const char *uri, struct rta_error *error);
};

/* Returns NULL if the element has none of that name. */
const char *xml_attribute(const struct xml_element *element, const char *name);

int package_open(struct package *package, struct bytes contents, struct budget *budget,
		 struct rta_error *error);
void package_close(struct package *package);

/* The number of the part with that path. */
int package_find(const struct package *package, const char *path, uint64_t *part,
		 struct rta_error *error);

/* The part that the package's relationships name as its 3D model. */
int package_find_model(const struct package *package, uint64_t *part, struct rta_error *error);

/* The message of a failure begins with the part and the line. */
int package_parse(const struct package *package, uint64_t part, const struct xml_handlers *handlers,
		  void *context, struct rta_error *error);

#endif
