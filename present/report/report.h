/* The report's data: named parts, each a JSON object. web/parts.d.ts lists their members. */
#pragma once

#include "framehouse/comparison.h"
#include "framehouse/plot.h"

/* Where the members of a part go. */
typedef struct {
	GString *json;
	Table *remarks;	    /* for whoever asked for the parts */
	GPtrArray *shaders; /* those that the parts name first, whose own parts would be welcome */
} Parts;

Parts parts_new(void);
void parts_release(Parts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_release)

void part_add_value(Parts *parts, const char *name, Value value);
/* Adds a table, column by column. Reals keep seven digits, or all of their whole part. */
void part_add_table(Parts *parts, const char *name, const Table *table);
/* Adds and frees @table. Returns false for NULL. */
bool part_take_table(Parts *parts, const char *name, Table *table);

/* Keeps as many rows as a report holds. This and the next pass @table on, NULL included. */
Table *first_rows(Table *table);
/* Adds those of the first @rows to the shaders of @parts. */
Table *mention_shaders(Parts *parts, Table *table, size_t rows);
#define LEADING_ROWS 3

/* The points of @figure, thinned for a chart. Frees it. NULL stays NULL. */
Table *thinned_points(Figure *figure);

/* Where a question failed for want of data, an empty table that says so. Frees @cause. */
Table *table_or_reason(Table *table, GError **cause, GError **error);

/*
 * A scope is a selection of setups and branches, in all their builds. Its statements may use
 * "(:any_setup = 1 OR setup_id IN :setups)", the keys of selection_query(), and :number.
 */
Table *scope_query(const Selection *scope, const char *statement, int64_t number, GError **error);

/*
 * The results of some statements, from which the parts of many ids are cut. Each is sorted by its
 * first column, which holds the id, and gives a member that is named as the statement is.
 */
typedef struct Bundle Bundle;

/* @statements end with NULL. They get @id as :number, which is 0 to read those of all ids. */
Bundle *bundle_read(const Selection *scope, const char *const *statements, int64_t id,
		    GError **error);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Those that the first statement has rows of. */
GArray *bundle_ids(const Bundle *bundle);
/* That statement's rows of one id. */
Table *bundle_first_table(const Bundle *bundle, int64_t id);
void add_from_bundle(Parts *parts, const Bundle *bundle, int64_t id);

/* By setup, by setup, by event and by bisection. */
extern const char *const history_statements[],
	*const setup_statements[], *const event_statements[], *const bisection_statements[];

/* What every view needs. @title says what a file covers, and is NULL for a server. */
bool add_catalogue(Parts *parts, const Selection *scope, const char *title, GError **error);
/* For a @limit of 0, all. */
bool add_regressions(Parts *parts, const Selection *scope, int64_t limit, GError **error);
/* Of the build that @scope names, or else the newest. */
bool add_matrix(Parts *parts, const Selection *scope, GError **error);
bool add_series_list(Parts *parts, const Selection *scope, GError **error);
bool add_bisection_list(Parts *parts, const Selection *scope, GError **error);

/* The @limit runs that were stored last, and those of the build that @scope names. */
Table *list_runs(const Selection *scope, int64_t limit, GError **error);

/* From a row of query_regressions(), and a bundle of event_statements that has its id. */
bool add_event(Parts *parts, Store *store, const Table *events, size_t row, const Bundle *steps,
	       GError **error);
bool add_shader(Parts *parts, const Selection *scope, const char *hash, GError **error);

typedef struct {
	size_t first, end;
} RowSpan;

/* What has been read for a span of the rows of a table with the id and setup_id of runs. */
typedef struct {
	Store *store;
	const Table *runs;
	RowSpan span;
	Table *contents, *facts;
} RunBatch;

/* The same for a table of two builds of a setup, by their ids and their labels. */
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
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunBatch, run_batch_release)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PairBatch, pair_batch_release)

/* What some @runs hold. Contents have no row for what is only results. */
Table *read_run_contents(Store *store, const GArray *runs, GError **error);
/* New tables, of a row that the batch has. */
Table *run_batch_contents(const RunBatch *batch, int64_t run);
Table *run_batch_facts(const RunBatch *batch, int64_t run);
Table *pair_batch_contents(const PairBatch *batch, BuildPair pair);
/* Whether such contents have any of what a column counts. */
bool holds(const Table *contents, const char *what);

BuildPair build_pair_of_row(const Table *pairs, size_t row);

bool add_comparison(Parts *parts, PairBatch *batch, size_t row, GError **error);
bool add_run(Parts *parts, RunBatch *batch, size_t row, GError **error);
/* The costliest calls or work of one frame, beside the calls of a @base run unless that is 0. */
bool add_frame(Parts *parts, const Selection *run, int64_t frame, int64_t base, GError **error);

/* Adds members to a run's part, if the run has requests or GPU work. */
bool add_timeline(Parts *parts, Store *store, int64_t run, GError **error);

/* The page with its scripts and styles, around the script elements of @data. */
void write_whole_page(const char *data, FILE *out);
