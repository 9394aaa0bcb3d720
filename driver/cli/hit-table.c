// SPDX-License-Identifier: MIT
#include "cli/hit-table.h"

#include <inttypes.h>
#include <math.h>

#include "scene/util.h"

/* The same for any number of rows, so that the header can be written again. */
#define NPY_HEADER_SIZE 256
#define NPY_MAGIC "\x93NUMPY\1\0"

#define NPY_FIELDS                                                                       \
	"[('ray', '<i8'), ('status', '|u1'), ('t', '<f4'), ('u', '<f4'), ('v', '<f4'), " \
	"('instance', '<i4'), ('geometry', '<i4'), ('primitive', '<i4'), ('front', '|b1')]"

enum status {
	STATUS_MISS,
	STATUS_HIT,
	STATUS_INVALID
};

struct npy_row {
	int64_t ray;
	uint8_t status;
	float t, u, v;
	int32_t instance, geometry, primitive;
	bool front;
} __attribute__((packed));

static void write_npy_header(FILE *file, uint64_t rows)
{
	const uint16_t size = NPY_HEADER_SIZE - (sizeof(NPY_MAGIC) - 1) - sizeof(size);
	char text[NPY_HEADER_SIZE];

	snprintf(text, sizeof(text),
		 "{'descr': " NPY_FIELDS ", 'fortran_order': False, 'shape': (%" PRIu64 ",), }",
		 rows);
	fwrite(NPY_MAGIC, sizeof(NPY_MAGIC) - 1, 1, file);
	fwrite(&size, sizeof(size), 1, file);
	fprintf(file, "%-*s\n", size - 1, text);
}

int hit_table_open(struct hit_table *table, const char *path, uint64_t rows,
		   struct rta_error *error)
{
	int ret;

	*table = (struct hit_table){ .is_npy = !strcasecmp(strrchr(path, '.') ?: "", ".npy"),
				     .declared_rows = rows };
	ret = output_open(&table->output, path, error);
	if (ret)
		return ret;
	if (table->is_npy && !rows && ftello(table->output.file) < 0)
		return output_close(
			&table->output,
			failure(error, -ESPIPE,
				"%s is a pipe, but a .npy header needs the count of hits first",
				path),
			error);
	if (table->is_npy)
		write_npy_header(table->output.file, rows);
	else
		fputs("ray,status,t,u,v,instance,geometry,primitive,front\n", table->output.file);
	return 0;
}

static struct npy_row row_of(uint64_t ray, const struct rta_hit *hit)
{
	struct npy_row row = { (int64_t)ray, STATUS_MISS, INFINITY, 0, 0, -1, -1, -1, false };

	if (hit->status == RTA_INVALID_RAY) {
		row.status = STATUS_INVALID;
		row.t = NAN;
	} else if (hit->status != RTA_MISS) {
		row = (struct npy_row){
			row.ray,       STATUS_HIT,     hit->t,
			hit->u,	       hit->v,	       hit->instance,
			hit->geometry, hit->primitive, hit->kind == RTA_KIND_FRONT_FACE
		};
	}
	return row;
}

void hit_table_add(struct hit_table *table, uint64_t ray, const struct rta_hit *hit)
{
	const struct npy_row row = row_of(ray, hit);
	FILE *file = table->output.file;

	table->rows++;
	if (table->is_npy)
		fwrite(&row, sizeof(row), 1, file);
	else if (row.status == STATUS_HIT)
		fprintf(file, "%" PRIu64 ",hit,%.9g,%.9g,%.9g,%d,%d,%d,%d\n", ray, row.t, row.u,
			row.v, row.instance, row.geometry, row.primitive, row.front);
	else
		fprintf(file, "%" PRIu64 ",%s,,,,,,,\n", ray,
			row.status == STATUS_MISS ? "miss" : "invalid");
}

int hit_table_close(struct hit_table *table, int ret, struct rta_error *error)
{
	if (!ret && table->is_npy && table->rows != table->declared_rows) {
		if (fseeko(table->output.file, 0, SEEK_SET))
			ret = output_status(&table->output, error) ?: fail_errno(error);
		else
			write_npy_header(table->output.file, table->rows);
	}
	return output_close(&table->output, ret, error);
}
