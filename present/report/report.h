/* The report's data: JSON objects in script elements, which data.js reads when it needs them. */
#pragma once

#include "framehouse/comparison.h"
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

typedef struct {
	size_t first, end;
} RowSpan;

/* What has been read for a span of the rows of the statement "runs". */
typedef struct {
	Store *store;
	const Table *runs;
	RowSpan span;
	Table *contents, *facts;
} RunBatch;

/* The same for the statement "pairs". */
typedef struct {
	Store *store;
	const Table *pairs;
	RowSpan span;
	Table *contents;
	ComparisonBatch *comparisons;
} PairBatch;

/* Unless a batch has @row, these read it and those that follow. */
bool run_batch_reach(RunBatch *batch, size_t row, GError **error);
bool pair_batch_reach(PairBatch *batch, size_t row, GError **error);

void run_batch_release(RunBatch *batch);
void pair_batch_release(PairBatch *batch);

/* New tables, of a row that the batch has. Contents have no row for what is only results. */
Table *run_batch_contents(const RunBatch *batch, int64_t run);
Table *run_batch_facts(const RunBatch *batch, int64_t run);
Table *pair_batch_contents(const PairBatch *batch, BuildPair pair);

BuildPair build_pair_of_row(const Table *pairs, size_t row);

/* Each of these appends the part of one row. */
bool add_comparison(GString *html, PairBatch *batch, size_t row, GError **error);
bool add_run(GString *html, RunBatch *batch, size_t row, Table *remarks, GError **error);

/* Adds members to a run's part, if the run has requests. */
bool add_timeline(GString *html, Store *store, int64_t run, GError **error);
