/* Looks up which shader a program's number stands for at a call. */
#include "traces.h"

typedef struct {
	int64_t program, from_call_no;
	const char *shader;
} Binding;

struct Bindings {
	GArray *all;	/* by program, and then by call */
	GArray *reused; /* the numbers that stand for several things, sorted */
};

static Bindings *
bindings_new(void)
{
	return g_memdup2(&(Bindings){ g_array_new(FALSE, FALSE, sizeof(Binding)), integers_new() },
			 sizeof(Bindings));
}

void
bindings_free(Bindings *bindings)
{
	if (!bindings)
		return;
	g_array_unref(bindings->all);
	g_array_unref(bindings->reused);
	g_free(bindings);
}

Bindings *
store_read_bindings(Store *store, int64_t trace, GError **error)
{
	g_autoptr(Table) rows = store_query(store, "schema/store/traces:bindings",
					    BIND({ "trace", integer_value(trace) }), error);

	if (!rows)
		return NULL;

	Bindings *bindings = bindings_new();
	/* The number 0 starts out as no program, and then stands for each pipeline. */
	Binding last = { 0 };

	for (size_t row = 0; row < rows->rows; row++) {
		Binding binding = { table_integer(rows, row, "program"),
				    table_integer(rows, row, "from_call_no"),
				    intern(table_text(rows, row, "hash")) };

		if (binding.program == last.program && binding.shader != last.shader)
			integers_add(bindings->reused, binding.program);
		g_array_append_val(bindings->all, binding);
		last = binding;
	}
	integers_make_set(bindings->reused);
	return bindings;
}

Bindings *
store_bindings_of_run(Store *store, int64_t run, GError **error)
{
	int64_t trace;

	if (!store_query_integer(store, "schema/store/traces:applied_to_run",
				 BIND({ "run", integer_value(run) }), &trace, error))
		return NULL;
	return trace == ABSENT ? bindings_new() : store_read_bindings(store, trace, error);
}

bool
bindings_are_empty(const Bindings *bindings)
{
	return !bindings->all->len;
}

bool
bindings_reuse(const Bindings *bindings, int64_t program)
{
	return integers_contain(bindings->reused, program);
}

const char *
bindings_shader(const Bindings *bindings, int64_t program, int64_t call_no)
{
	const Binding *all = (const Binding *)(void *)bindings->all->data;
	size_t low = 0, high = bindings->all->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (all[middle].program < program ||
		    (all[middle].program == program && all[middle].from_call_no <= call_no))
			low = middle + 1;
		else
			high = middle;
	}
	return low && all[low - 1].program == program ? all[low - 1].shader : NULL;
}
