#include "framehouse/api_trace.h"

#include "framehouse/call.h"

#include <xxhash.h>

/* In the spool, the function and the arguments follow, each with its NUL. */
typedef struct {
	int64_t call_no;
	size_t function_size, arguments_size;
} SpooledCall;

ApiTrace *
api_trace_new(void)
{
	ApiTrace *trace = g_new(ApiTrace, 1);

	*trace = (ApiTrace){
		.shaders = table_new("hash stage source"),
		.members = table_new("program_hash shader_hash"),
		.bindings = table_new("program from_call_no hash is_link"),
		.calls = spool_new(),
		.hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	return trace;
}

void
api_trace_free(ApiTrace *trace)
{
	if (!trace)
		return;
	table_free(trace->shaders);
	table_free(trace->members);
	table_free(trace->bindings);
	spool_free(trace->calls);
	g_hash_table_unref(trace->hashes);
	g_free(trace);
}

static const char *
name_content(ApiTrace *trace, const char *content, bool *is_new)
{
	char *hash = g_strndup(hash_bytes(content, strlen(content)).digits, SHADER_HASH_DIGITS);
	const char *known = g_hash_table_lookup(trace->hashes, hash);

	*is_new = !known;
	if (known) {
		g_free(hash);
		return known;
	}
	g_hash_table_add(trace->hashes, hash);
	return hash;
}

const char *
api_trace_add_shader(ApiTrace *trace, const char *stage, const char *source, const char *stand_in)
{
	g_autofree char *content =
		g_strconcat(stage, source ? "\n" : " ", source ? source : stand_in, NULL);
	bool is_new;
	const char *hash = name_content(trace, content, &is_new);

	if (is_new)
		table_add_row(trace->shaders,
			      ROW(text_value(hash), text_value(stage), text_value(source)));
	return hash;
}

const char *
api_trace_add_program(ApiTrace *trace, GPtrArray *shaders)
{
	g_autoptr(GString) content = g_string_new(NULL);
	bool is_new;

	g_ptr_array_sort(shaders, compare_text_pointers);
	for (guint i = shaders->len; i-- > 1;)
		if (shaders->pdata[i] == shaders->pdata[i - 1])
			g_ptr_array_remove_index(shaders, i);
	for (size_t i = 0; i < shaders->len; i++)
		g_string_append_printf(content, "%s\n", (const char *)shaders->pdata[i]);

	const char *hash = name_content(trace, content->str, &is_new);

	for (size_t i = 0; is_new && i < shaders->len; i++)
		table_add_row(trace->members, ROW(text_value(hash), text_value(shaders->pdata[i])));
	return hash;
}

void
api_trace_bind(ApiTrace *trace, int64_t program, int64_t call_no, const char *hash, bool is_link)
{
	table_add_row(trace->bindings, ROW(integer_value(program), integer_value(call_no),
					   text_value(hash), integer_value(is_link)));
}

static uint64_t
hash_of_cells(const Value *cells, size_t count)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < count; i++) {
		if (cells[i].null)
			continue;
		if (cells[i].type == VALUE_TEXT)
			hash = XXH3_64bits_withSeed(cells[i].text, strlen(cells[i].text), hash + i);
		else
			hash = XXH3_64bits_withSeed("", 0, hash + (uint64_t)cells[i].integer);
	}
	return hash;
}

void
api_trace_add_call(ApiTrace *trace, int64_t call_no, const char *function, const char *arguments)
{
	SpooledCall call = { call_no, strlen(function) + 1, strlen(arguments) + 1 };

	spool_write(trace->calls, &call, sizeof(call));
	spool_write(trace->calls, function, call.function_size);
	spool_write(trace->calls, arguments, call.arguments_size);
	trace->call_count++;
	trace->draws += is_draw(function);
	trace->sum_of_calls += hash_of_cells(
		ROW(integer_value(call_no), text_value(function), text_value(arguments)), 3);
}

bool
api_trace_each_call(const ApiTrace *trace, TraceCallVisitor visit, void *data, GError **error)
{
	g_autoptr(GString) texts = g_string_new(NULL);
	SpooledCall call;

	if (!spool_rewind(trace->calls, error))
		return false;
	while (!spool_at_end(trace->calls)) {
		if (!spool_read(trace->calls, &call, sizeof(call), error))
			return false;
		g_string_set_size(texts, call.function_size + call.arguments_size);
		if (!spool_read(trace->calls, texts->str, texts->len, error))
			return false;
		visit(call.call_no, texts->str, texts->str + call.function_size, data);
	}
	return true;
}

Hash
api_trace_digest(const ApiTrace *trace)
{
	const Table *const tables[] = { trace->shaders, trace->members, trace->bindings };
	uint64_t sum = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (size_t row = 0; row < tables[i]->rows; row++)
			sum += hash_of_cells(table_row(tables[i], row), tables[i]->columns->len);
	return hash_from_halves(sum, trace->sum_of_calls);
}
