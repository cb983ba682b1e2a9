#include "framehouse/shown_run.h"

#include <inttypes.h>

bool
shown_run_open(const Selection *selection, ShownRun *run, Table *remarks, GError **error)
{
	*run = (ShownRun){ .store = selection->store };
	if (!selection_one_run(selection, &run->id, remarks, error))
		return false;

	g_autoptr(Table) row = store_query(run->store, "query/run/shown_run", BIND_RUN(run), error);

	if (!row)
		return false;
	run->mode = intern(table_text(row, 0, "mode"));
	run->pruned = table_integer(row, 0, "pruned");
	if (selection->text && !is_selector(selection->text)) {
		run->name = run->title = texts_keep(&run->texts, selection->text);
		return true;
	}
	run->name = texts_printf(&run->texts, "run %" PRId64, run->id);
	run->title = texts_printf(&run->texts, "%s: %s on %s, build %s", run->name,
				  table_text(row, 0, "workload"), table_text(row, 0, "device"),
				  table_text(row, 0, "build"));
	return true;
}

void
shown_run_release(ShownRun *run)
{
	texts_release(&run->texts);
}

bool
shown_run_lacks(const ShownRun *run, const char *data, const char *source, GError **error)
{
	return fail(error, ERROR_USAGE, "%s has no %s (%s %s); ingest %s", run->name, data,
		    run->pruned ? "it was pruned, and its mode is" : "its mode is", run->mode,
		    source);
}

bool
shown_run_lacks_calls(const ShownRun *run, GError **error)
{
	return shown_run_lacks(run, "calls", "the output of 'glretrace --pcpu --pgpu'", error);
}
