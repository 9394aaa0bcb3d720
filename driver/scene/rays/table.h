/* SPDX-License-Identifier: MIT */
/* Rows, cells and numbers of delimited text, as spreadsheets write them. */
#ifndef SCENE_RAYS_TABLE_H
#define SCENE_RAYS_TABLE_H

#include "scene/text.h"

#define MAX_COLUMNS 64

struct row {
	struct bytes cells[MAX_COLUMNS]; /* without quotes or blanks around them */
	size_t count; /* up to the last that is not empty; may exceed MAX_COLUMNS */
	size_t line;
};

/* Takes the next row, if there is one. With ' ' as @delimiter, any run of blanks is one. */
bool table_next_row(struct text *text, char delimiter, struct row *row);

/* An empty cell for a column beyond the row's last. */
static inline struct bytes row_cell(const struct row *row, size_t column)
{
	return column < MIN(row->count, MAX_COLUMNS) ? row->cells[column] : (struct bytes){ "", 0 };
}

/* What a number shows of the file's decimal mark. */
enum decimal_mark {
	MARK_NONE,
	MARK_POINT,
	MARK_COMMA,
	MARK_DOUBTFUL_COMMA, /* as in 1,234, where it may separate thousands */
	MARK_COUNT
};

/* Takes decimal commas, and separators of thousands. Returns false if the cell is no number. */
bool cell_to_number(struct bytes cell, double *value, enum decimal_mark *mark);

#endif
