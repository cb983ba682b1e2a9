/* The report's data: JSON objects in script elements, which data.js reads when it needs them. */
#pragma once

#include "framehouse/plot.h"

/* Starts a script element whose object the next two add to. */
void part_open(GString *html, const char *id);

/* Adds a member, whose value the caller appends. */
void part_add_name(GString *html, const char *name);

/* Adds a table, column by column. Reals keep seven digits, unless they are whole. */
void part_add_table(GString *html, const char *name, const Table *table);

void part_close(GString *html);

/* Adds and frees @table. Returns false for NULL. */
bool part_take_table(GString *html, const char *name, Table *table);

/* Where a question failed for want of data, an empty table that says so. Frees @cause. */
Table *table_or_reason(Table *table, GError **cause, GError **error);

/* Each of these appends one part. */

/* Two builds of a setup, from a row of the statement "pairs". */
bool add_comparison(GString *html, Store *store, const Table *pairs, size_t row, GError **error);

bool add_run(GString *html, Store *store, int64_t id, Table *remarks, GError **error);

/* Adds members to a run's part, if the run has requests. */
bool add_timeline(GString *html, Store *store, int64_t run, GError **error);
