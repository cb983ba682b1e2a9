/* Values, and the tables in which statements and questions give their results. */
#pragma once

#include "framehouse/base.h"

typedef enum {
	VALUE_INTEGER,
	VALUE_REAL,
	VALUE_TEXT,
	VALUE_BYTES,
	VALUE_INTEGER_LIST, /* only as a parameter, written "IN :name" */
	VALUE_TEXT_LIST,
} ValueType;

/* A NULL keeps its type, which PostgreSQL needs for a parameter. A value owns nothing. */
typedef struct {
	ValueType type;
	bool null;
	union {
		int64_t integer;
		double real;
		const char *text;
		struct {
			const void *data;
			size_t size;
		} bytes;
		const GArray *integers; /* of int64_t */
		const GPtrArray *texts;
	};
} Value;

static inline Value
integer_value(int64_t integer)
{
	return (Value){ .type = VALUE_INTEGER, .null = integer == ABSENT, .integer = integer };
}

static inline Value
real_value(double real)
{
	return (Value){ .type = VALUE_REAL, .null = isnan(real), .real = real };
}

static inline Value
text_value(const char *text)
{
	return (Value){ .type = VALUE_TEXT, .null = !text, .text = text };
}

static inline Value
bytes_value(const void *data, size_t size)
{
	return (Value){ .type = VALUE_BYTES, .bytes = { data, size } };
}

static inline Value
integer_list_value(const GArray *integers)
{
	return (Value){ .type = VALUE_INTEGER_LIST, .integers = integers };
}

static inline Value
text_list_value(const GPtrArray *texts)
{
	return (Value){ .type = VALUE_TEXT_LIST, .texts = texts };
}

#define ROW(...) ((const Value[]){ __VA_ARGS__ })

/* These give ABSENT, NAN or NULL for a NULL, or for a value of another kind. */
int64_t value_integer(const Value *value);
double value_real(const Value *value);
const char *value_text(const Value *value);
/* For numbers and texts. Two NULLs are the same. */
bool same_value(const Value *a, const Value *b);

/* A list of integers, such as run ids. */
GArray *integers_new(void);
GArray *integers_of_one(int64_t value);
void integers_add(GArray *integers, int64_t value);
/* Sorts, and removes repeats. */
void integers_make_set(GArray *integers);
/* How many of the sorted @integers are less than @value. */
size_t integers_count_below(const GArray *integers, int64_t value);
bool integers_contain(const GArray *sorted, int64_t value);
/* For looking up where in @integers, which need no order, a value is. It must be there. */
GHashTable *integers_index(const GArray *integers);
size_t index_of_integer(GHashTable *index, int64_t value);

static inline int64_t
integer_at(const GArray *integers, size_t index)
{
	return g_array_index(integers, int64_t, index);
}

/*
 * A column's name ends in its unit, which the aligned form makes readable. Where rows differ in
 * unit, a "unit" column gives it for "difference" and for the columns whose names end in "value".
 */
typedef struct {
	GPtrArray *columns; /* names */
	GArray *cells;	    /* Value, row by row */
	size_t rows;
	size_t omitted;	     /* how many more rows a limit has left out */
	GPtrArray *hidden;   /* columns that the aligned form leaves out */
	GPtrArray *legend;   /* what its figures are: for people, as programs have the manual */
	GPtrArray *notes;    /* how to read the result */
	GPtrArray *warnings; /* why to doubt it */
	GStringChunk *texts;
} Table;

/* @columns are names with a space between them; NULL for none yet. */
Table *table_new(const char *columns);
/* One without rows, whose columns have these @names. */
Table *table_with_columns(const GPtrArray *names);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Adds a column on the right, NULL in the rows that exist. */
void table_add_column(Table *table, const char *name);

/* Copies a value for each column. */
void table_add_row(Table *table, const Value *row);

/* Adds a row of NULLs to fill with table_set(), and returns its number. */
size_t table_add_empty_row(Table *table);
void table_set(Table *table, size_t row, const char *column, Value value);
void table_set_at(Table *table, size_t row, size_t column, Value value);
/* Adds a row with those of @from's cells whose columns @to has too, and returns its number. */
size_t table_copy_row(Table *to, const Table *from, size_t row);

/* The place of a column, or -1. Everywhere else an unknown column is a bug. */
int table_find_column(const Table *table, const char *name);

const Value *table_row(const Table *table, size_t row);
const Value *table_cell(const Table *table, size_t row, const char *column);
int64_t table_integer(const Table *table, size_t row, const char *column);
double table_real(const Table *table, size_t row, const char *column);
const char *table_text(const Table *table, size_t row, const char *column);

/* Whether a column is other than NULL in any row. */
bool table_has_values(const Table *table, const char *column);

/* One column as a list of integers. */
GArray *table_integers(const Table *table, const char *column);

/* The numbers that a column has in some @rows, which are integers. NULLs are left out. */
GArray *reals_of_rows(const Table *table, const GArray *rows, const char *column);
/* The texts of a column, each once and in version order. They are the table's. */
GPtrArray *distinct_values(const Table *table, const char *column);
/* The first row after @first that differs from it in any of @columns, a list as for table_new(). */
size_t table_end_of_group(const Table *table, size_t first, const char *columns);

/* Sorts by one key a row, largest first and NAN last. Equal keys keep their order. */
void table_rank(Table *table, const double *keys);
void table_rank_by(Table *table, const char *column);

/* Keeps the first @rows rows, and counts the others as omitted. 0 keeps all. */
void table_limit(Table *table, int64_t rows);

/* These leave columns out of the aligned form only. The lists are as for table_new(). */
void table_hide(Table *table, const char *columns);
void table_hide_empty(Table *table);
void table_hide_constant(Table *table, const char *columns);

/* A remark that the table already has is not repeated. */
void table_add_legend(Table *table, const char *text);
void table_note(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_warn(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Gives @to the notes and warnings of @from. */
void table_take_remarks(Table *to, const Table *from);
