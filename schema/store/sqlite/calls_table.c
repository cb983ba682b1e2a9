/*
 * Reads packed blocks as a row per call.
 *
 * Limits on run_id and frame choose the blocks, and only the columns that a query uses are decoded.
 * SQLite still tests every row, so a limit need only never exclude a row that matches.
 */
#include "calls_table.h"

#include "framehouse/call.h"

enum {
	COLUMN_RUN,
	COLUMN_CAPTURE,
	COLUMN_POSITION,
	COLUMN_FRAME
};

static const CallField column_fields[] = {
	CALL_FRAME,	   CALL_NO,	   CALL_FUNCTION,   CALL_PROGRAM, CALL_CPU_START,
	CALL_CPU,	   CALL_GPU_START, CALL_GPU,	    CALL_PIXELS,  CALL_VSIZE_START,
	CALL_VSIZE_CHANGE, CALL_RSS_START, CALL_RSS_CHANGE,
};

/* The columns of the statement "blocks". */
enum {
	BLOCK_RUN,
	BLOCK_CAPTURE,
	BLOCK_FIRST_CALL,
	BLOCK_CALLS,
	BLOCK_FIRST_FRAME,
	BLOCK_LAST_FRAME,
	BLOCK_UNMEASURED,
	BLOCK_PACKED
};

typedef struct {
	sqlite3_vtab base;
	sqlite3 *db;
	char *blocks_sql;
} CallsTable;

typedef struct {
	int64_t first, last;
} Range;

typedef struct {
	sqlite3_vtab_cursor base;
	sqlite3_stmt *blocks;
	CallUnpacker *unpacker;
	CallFields wanted;
	Range frames;
	const CallBlock *block; /* NULL at the end */
	size_t row, end_row;
	int64_t run, capture, first_call;
} CallsCursor;

static int
calls_connect(sqlite3 *db, G_GNUC_UNUSED void *data, G_GNUC_UNUSED int argc,
	      const char *const *argv, sqlite3_vtab **result, G_GNUC_UNUSED char **message)
{
	g_autofree char *declaration =
		embedded_statement("schema/store/sqlite/calls_table:declare");
	g_autofree char *blocks = embedded_statement("schema/store/sqlite/calls_table:blocks");
	int status = sqlite3_declare_vtab(db, strstr(declaration, "CREATE"));

	if (status != SQLITE_OK)
		return status;
	sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);

	CallsTable *table = g_new0(CallsTable, 1);

	table->db = db;
	/* The warehouse may be attached under any name. */
	table->blocks_sql = sqlite3_mprintf(blocks, argv[1], argv[1]);
	*result = &table->base;
	return SQLITE_OK;
}

/* Distinct from calls_connect(), or SQLite would also offer the module as a table of its own. */
static int
calls_create(sqlite3 *db, void *data, int argc, const char *const *argv, sqlite3_vtab **result,
	     char **message)
{
	return calls_connect(db, data, argc, argv, result, message);
}

static int
calls_disconnect(sqlite3_vtab *base)
{
	sqlite3_free(((CallsTable *)base)->blocks_sql);
	g_free(base);
	return SQLITE_OK;
}

static char
comparison_of(unsigned char op)
{
	switch (op) {
	case SQLITE_INDEX_CONSTRAINT_EQ:
		return '=';
	case SQLITE_INDEX_CONSTRAINT_GE:
	case SQLITE_INDEX_CONSTRAINT_GT:
		return '>';
	case SQLITE_INDEX_CONSTRAINT_LE:
	case SQLITE_INDEX_CONSTRAINT_LT:
		return '<';
	default:
		return 0;
	}
}

/* Rows come by run and position. A list after IN is looked up value by value, which breaks that. */
static bool
is_natural_order(sqlite3_index_info *info, bool one_run)
{
	int term = info->nOrderBy > 0 && info->aOrderBy[0].iColumn == COLUMN_RUN &&
		   !info->aOrderBy[0].desc;

	for (int i = 0; i < info->nConstraint; i++)
		if (sqlite3_vtab_in(info, i, -1))
			return false;
	return (one_run || term) && info->nOrderBy == term + 1 &&
	       info->aOrderBy[term].iColumn == COLUMN_POSITION && !info->aOrderBy[term].desc;
}

/*
 * The plan's number is the fields to decode. Its text has two characters for each argument of
 * calls_filter(): 'r' for the run or 'f' for the frame, then '=', '>' or '<'.
 */
static int
calls_best_index(G_GNUC_UNUSED sqlite3_vtab *base, sqlite3_index_info *info)
{
	g_autoptr(GString) plan = g_string_new(NULL);
	CallFields wanted = CALL_BIT(CALL_FRAME);
	bool one_run = false;
	double rows = 1e9;

	for (int i = 0; i < info->nConstraint; i++) {
		int column = info->aConstraint[i].iColumn;
		char comparison = comparison_of(info->aConstraint[i].op);

		if (!info->aConstraint[i].usable || !comparison ||
		    (column != COLUMN_RUN && column != COLUMN_FRAME))
			continue;
		g_string_append_printf(plan, "%c%c", column == COLUMN_RUN ? 'r' : 'f', comparison);
		info->aConstraintUsage[i].argvIndex = (int)plan->len / 2;
		one_run |= column == COLUMN_RUN && comparison == '=';
		rows /= comparison == '=' ? 1000 : 10;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(column_fields); i++)
		if (info->colUsed & (UINT64_C(1) << (COLUMN_FRAME + i)))
			wanted |= CALL_BIT(column_fields[i]);
	info->idxNum = (int)wanted;
	info->idxStr = sqlite3_mprintf("%s", plan->str);
	info->needToFreeIdxStr = true;
	info->orderByConsumed = is_natural_order(info, one_run);
	info->estimatedRows = (sqlite3_int64)rows + 1;
	info->estimatedCost = rows + CALL_BLOCK_ROWS;
	return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

G_GNUC_PRINTF(3, 4)
static int
report(sqlite3_vtab *table, int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	sqlite3_free(table->zErrMsg);
	table->zErrMsg = sqlite3_vmprintf(format, arguments);
	va_end(arguments);
	return status;
}

static int
calls_open(sqlite3_vtab *base, sqlite3_vtab_cursor **result)
{
	const CallsTable *table = (CallsTable *)base;
	sqlite3_stmt *blocks;
	int status = sqlite3_prepare_v2(table->db, table->blocks_sql, -1, &blocks, NULL);

	if (status != SQLITE_OK)
		return report(base, status, "%s", sqlite3_errmsg(table->db));

	CallsCursor *cursor = g_new0(CallsCursor, 1);

	cursor->blocks = blocks;
	cursor->unpacker = call_unpacker_new();
	*result = &cursor->base;
	return SQLITE_OK;
}

static int
calls_close(sqlite3_vtab_cursor *base)
{
	CallsCursor *cursor = (CallsCursor *)base;

	sqlite3_finalize(cursor->blocks);
	call_unpacker_free(cursor->unpacker);
	g_free(cursor);
	return SQLITE_OK;
}

/* The block, if it is intact and agrees with the row that holds it. */
static const CallBlock *
unpack_block(const CallsCursor *cursor)
{
	sqlite3_stmt *row = cursor->blocks;
	const uint8_t *packed = sqlite3_column_blob(row, BLOCK_PACKED);
	const CallBlock *block = call_unpacker_unpack(
		cursor->unpacker, packed, (size_t)sqlite3_column_bytes(row, BLOCK_PACKED),
		cursor->wanted, (CallFields)sqlite3_column_int(row, BLOCK_UNMEASURED));

	if (!block || !block->rows ||
	    (int64_t)block->rows != sqlite3_column_int64(row, BLOCK_CALLS) ||
	    block->column[CALL_FRAME][0] != sqlite3_column_int64(row, BLOCK_FIRST_FRAME) ||
	    block->column[CALL_FRAME][block->rows - 1] !=
		    sqlite3_column_int64(row, BLOCK_LAST_FRAME))
		return NULL;
	return block;
}

static int
next_block(CallsCursor *cursor)
{
	do {
		int status = sqlite3_step(cursor->blocks);

		cursor->block = NULL;
		if (status == SQLITE_DONE)
			return SQLITE_OK;
		if (status != SQLITE_ROW)
			return report(cursor->base.pVtab, status, "%s",
				      sqlite3_errmsg(sqlite3_db_handle(cursor->blocks)));
		cursor->run = sqlite3_column_int64(cursor->blocks, BLOCK_RUN);
		cursor->capture = sqlite3_column_int64(cursor->blocks, BLOCK_CAPTURE);
		cursor->first_call = sqlite3_column_int64(cursor->blocks, BLOCK_FIRST_CALL);
		cursor->block = unpack_block(cursor);
		if (!cursor->block)
			return report(cursor->base.pVtab, SQLITE_CORRUPT_VTAB,
				      "the packed calls of run %lld are damaged",
				      (long long)cursor->run);

		const int64_t *frames = cursor->block->column[CALL_FRAME];

		cursor->row = 0;
		cursor->end_row = cursor->block->rows;
		while (cursor->row < cursor->end_row && frames[cursor->row] < cursor->frames.first)
			cursor->row++;
		while (cursor->row < cursor->end_row &&
		       frames[cursor->end_row - 1] > cursor->frames.last)
			cursor->end_row--;
	} while (cursor->row == cursor->end_row);
	return SQLITE_OK;
}

static int
calls_filter(sqlite3_vtab_cursor *base, int wanted, const char *plan, int argc,
	     sqlite3_value **argv)
{
	CallsCursor *cursor = (CallsCursor *)base;
	Range runs = { INT64_MIN, INT64_MAX };

	cursor->frames = runs;
	cursor->wanted = (CallFields)wanted;
	for (int i = 0; i < argc; i++, plan += 2) {
		Range *range = plan[0] == 'r' ? &runs : &cursor->frames;

		if (sqlite3_value_numeric_type(argv[i]) != SQLITE_INTEGER)
			continue;
		if (plan[1] != '<')
			range->first = MAX(range->first, sqlite3_value_int64(argv[i]));
		if (plan[1] != '>')
			range->last = MIN(range->last, sqlite3_value_int64(argv[i]));
	}
	sqlite3_reset(cursor->blocks);
	sqlite3_bind_int64(cursor->blocks, 1, runs.first);
	sqlite3_bind_int64(cursor->blocks, 2, runs.last);
	sqlite3_bind_int64(cursor->blocks, 3, cursor->frames.first);
	sqlite3_bind_int64(cursor->blocks, 4, cursor->frames.last);
	return next_block(cursor);
}

static int
calls_next(sqlite3_vtab_cursor *base)
{
	CallsCursor *cursor = (CallsCursor *)base;

	return ++cursor->row < cursor->end_row ? SQLITE_OK : next_block(cursor);
}

static int
calls_eof(sqlite3_vtab_cursor *base)
{
	return !((CallsCursor *)base)->block;
}

static int64_t
position_of(const CallsCursor *cursor)
{
	return (int64_t)((uint64_t)cursor->first_call + cursor->row);
}

static int
calls_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	const CallsCursor *cursor = (CallsCursor *)base;

	if (column < COLUMN_FRAME) {
		const int64_t place[] = { cursor->run, cursor->capture, position_of(cursor) };

		sqlite3_result_int64(context, place[column]);
		return SQLITE_OK;
	}

	CallField field = column_fields[column - COLUMN_FRAME];
	int64_t value = cursor->block->column[field][cursor->row];

	if (field == CALL_FUNCTION)
		sqlite3_result_text(context, cursor->block->functions[value], -1, SQLITE_TRANSIENT);
	else if (value != ABSENT)
		sqlite3_result_int64(context, value);
	return SQLITE_OK;
}

/* SQLite merges the branches of an OR by row id, so it must tell all calls apart. */
static int
calls_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
	const CallsCursor *cursor = (CallsCursor *)base;

	*rowid = (int64_t)(((uint64_t)cursor->run << 34) + (uint64_t)position_of(cursor));
	return SQLITE_OK;
}

int
calls_table_register(sqlite3 *db)
{
	static const sqlite3_module module = {
		.xCreate = calls_create,
		.xConnect = calls_connect,
		.xBestIndex = calls_best_index,
		.xDisconnect = calls_disconnect,
		.xDestroy = calls_disconnect,
		.xOpen = calls_open,
		.xClose = calls_close,
		.xFilter = calls_filter,
		.xNext = calls_next,
		.xEof = calls_eof,
		.xColumn = calls_column,
		.xRowid = calls_rowid,
	};

	return sqlite3_create_module(db, "framehouse_calls", &module, NULL);
}
