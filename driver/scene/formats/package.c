// SPDX-License-Identifier: MIT
/* libzip unpacks a part piece by piece, and expat parses each piece. */
#include "scene/formats/package.h"

#include <expat.h>
#include <zip.h>

#include "scene/text.h"

#define PIECE_SIZE 65536
#define MAX_XML_DEPTH 100
#define MODEL_RELATIONSHIP "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"

struct parser {
	XML_Parser expat;
	const struct xml_handlers *handlers;
	void *context;
	unsigned int depth;
	int ret;
	struct rta_error *error;
};

const char *xml_attribute(const struct xml_element *element, const char *name)
{
	for (const char **at = element->attributes; *at; at += 2)
		if (!strcmp(at[0], name))
			return at[1];
	return NULL;
}

static void stop_on_failure(struct parser *parser, int ret)
{
	parser->ret = ret;
	if (ret)
		XML_StopParser(parser->expat, XML_FALSE);
}

static void start_element(void *data, const char *name, const char **attributes)
{
	struct parser *parser = data;
	const struct xml_element element = { name, attributes, ++parser->depth };

	if (parser->ret)
		return;
	if (element.depth > MAX_XML_DEPTH)
		stop_on_failure(parser,
				failure(parser->error, -E2BIG,
					"the XML is nested more than %d deep", MAX_XML_DEPTH));
	else
		stop_on_failure(parser,
				parser->handlers->start(parser->context, &element, parser->error));
}

static void end_element(void *data, const char *name)
{
	struct parser *parser = data;
	const struct xml_element element = { name, NULL, parser->depth-- };

	if (!parser->ret && parser->handlers->end)
		stop_on_failure(parser,
				parser->handlers->end(parser->context, &element, parser->error));
}

static void declare_namespace(void *data, const char *prefix, const char *uri)
{
	struct parser *parser = data;

	if (!parser->ret && parser->handlers->declare && prefix && uri && !parser->depth)
		stop_on_failure(parser, parser->handlers->declare(parser->context, prefix, uri,
								  parser->error));
}

/* 3MF forbids it, since its entities could expand without bound. */
static void refuse_doctype(void *data, const char *name,
			   const char *system_id __attribute__((unused)),
			   const char *public_id __attribute__((unused)),
			   int has_subset __attribute__((unused)))
{
	struct parser *parser = data;

	stop_on_failure(parser, failure(parser->error, -EINVAL,
					"3MF allows no document type, but here is '%.40s'", name));
}

/* @size is what the archive declares, and has been accounted for. */
static int parse_pieces(struct parser *parser, zip_file_t *file, uint64_t size)
{
	struct rta_error *error = parser->error;
	zip_int64_t got;

	do {
		void *piece = XML_GetBuffer(parser->expat, PIECE_SIZE);

		if (!piece)
			return fail_memory(error);
		got = zip_fread(file, piece, PIECE_SIZE);
		if (got < 0)
			return failure(error, -EINVAL, "damaged: %s", zip_file_strerror(file));
		if ((uint64_t)got > size)
			return failure(error, -EINVAL,
				       "damaged: it is longer than the archive says");
		size -= got;
		if (XML_ParseBuffer(parser->expat, (int)got, !got) != XML_STATUS_OK)
			return failure(error, parser->ret ?: -EINVAL, "line %lu: %s",
				       (unsigned long)XML_GetCurrentLineNumber(parser->expat),
				       parser->ret ?
					       error->message :
					       XML_ErrorString(XML_GetErrorCode(parser->expat)));
	} while (got);
	return 0;
}

static int parse_file(struct parser *parser, zip_file_t *file, uint64_t size)
{
	int ret;

	parser->expat = XML_ParserCreateNS(NULL, ' ');
	if (!parser->expat)
		return fail_memory(parser->error);
	XML_SetUserData(parser->expat, parser);
	XML_SetElementHandler(parser->expat, start_element, end_element);
	XML_SetStartNamespaceDeclHandler(parser->expat, declare_namespace);
	XML_SetStartDoctypeDeclHandler(parser->expat, refuse_doctype);
	ret = parse_pieces(parser, file, size);
	XML_ParserFree(parser->expat);
	return ret;
}

int package_parse(const struct package *package, uint64_t part, const struct xml_handlers *handlers,
		  void *context, struct rta_error *error)
{
	struct parser parser = { .handlers = handlers, .context = context, .error = error };
	zip_stat_t status;
	zip_file_t *file;
	int ret;

	file = zip_stat_index(package->zip, part, 0, &status) ?
		       NULL :
		       zip_fopen_index(package->zip, part, 0);
	if (!file)
		return failure(error, -EINVAL, "cannot unpack it: %s", zip_strerror(package->zip));
	ret = budget_spend(package->budget, status.size, 1, error) ?:
		      parse_file(&parser, file, status.size);
	zip_fclose(file);
	return blame_file(error, ret, status.name);
}

/* Paths ignore case, and archives hold them with or without their percent-encoding. */
int package_find(const struct package *package, const char *path, uint64_t *part,
		 struct rta_error *error)
{
	char *name = strdup(path + (*path == '/'));
	zip_int64_t index;

	if (!name)
		return fail_memory(error);
	index = zip_name_locate(package->zip, name, 0);
	if (index < 0) {
		decode_percents(name);
		index = zip_name_locate(package->zip, name, ZIP_FL_NOCASE);
	}
	free(name);
	if (index < 0)
		return failure(error, -EINVAL, "the archive lacks the part %.200s", path);
	*part = index;
	return 0;
}

struct model_search {
	const struct package *package;
	uint64_t part;
	bool found;
};

static int see_relationship(void *context, const struct xml_element *element,
			    struct rta_error *error)
{
	const char *type = xml_attribute(element, "Type"), *path = xml_attribute(element, "Target");
	struct model_search *search = context;

	if (search->found || !type || !path || strcmp(type, MODEL_RELATIONSHIP) != 0)
		return 0;
	search->found = true;
	return package_find(search->package, path, &search->part, error);
}

int package_find_model(const struct package *package, uint64_t *part, struct rta_error *error)
{
	static const struct xml_handlers handlers = { .start = see_relationship };
	struct model_search search = { .package = package };
	uint64_t relationships;
	int ret;

	if (package_find(package, "/_rels/.rels", &relationships, error))
		return failure(error, -EINVAL, "this ZIP archive is not 3MF; unpack it first");
	ret = package_parse(package, relationships, &handlers, &search, error);
	if (!ret && !search.found)
		return failure(error, -EINVAL, "the archive names no 3D model");
	*part = search.part;
	return ret;
}

int package_open(struct package *package, struct bytes contents, struct budget *budget,
		 struct rta_error *error)
{
	zip_source_t *source;
	zip_error_t cause;

	*package = (struct package){ .budget = budget };
	zip_error_init(&cause);
	source = zip_source_buffer_create(contents.data, contents.size, 0, &cause);
	if (source)
		package->zip = zip_open_from_source(source, ZIP_RDONLY, &cause);
	if (package->zip) {
		package->part_count = zip_get_num_entries(package->zip, 0);
	} else {
		describe_failure(error, "truncated, or not 3MF: %s", zip_error_strerror(&cause));
		zip_source_free(source);
	}
	zip_error_fini(&cause);
	return package->zip ? 0 : -EINVAL;
}

void package_close(struct package *package)
{
	zip_discard(package->zip);
}
