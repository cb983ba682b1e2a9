/* Result tables as aligned text, CSV or JSON. */
#pragma once

#include "framehouse/store.h"

#include <stdio.h>

typedef enum {
	RENDER_ALIGNED,
	RENDER_CSV,
	RENDER_JSON,
} RenderFormat;

/* Writes the rows. The notes and warnings are the caller's to show. */
void render_table(const Table *table, RenderFormat format, FILE *out);

/* Writes a result of any size in bounded memory. */
bool render_cursor(Cursor *cursor, RenderFormat format, FILE *out, GError **error);

/* The answer of query_shader(), for people. */
void render_shader(const Table *shader, FILE *out);

/* A number for people, in a unit of the table `metrics`: 1234567 ns gives "1.23 ms". */
char *readable_quantity(double value, const char *unit);

/* "+12.5%", or from ten times up "109x". */
char *readable_change(double percent);
/* A cell as the aligned form shows it. */
char *readable_cell(const Table *table, size_t row, size_t column);
/* As printable(), but tabs and line ends stay. */
char *readable_lines(const char *text);

/* For a page that writes numbers as those do: their rules, and a column's unit in them, or NULL. */
Table *readable_notations(void);
const char *unit_of_column(const Table *table, const char *column);

/* Appends a value as JSON. The text is also safe inside an HTML script element. */
void append_json(GString *json, const Value *value);
