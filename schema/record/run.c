#include "framehouse/run.h"

Run *
run_new(void)
{
	Run *run = g_new0(Run, 1);

	run->captures = captures_new();
	return run;
}

void
run_free(Run *run)
{
	if (!run)
		return;
	g_clear_pointer(&run->tags, g_array_unref);
	g_ptr_array_unref(run->captures);
	texts_release(&run->texts);
	g_free(run);
}

GPtrArray *
runs_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
}

Capture *
run_primary(const Run *run)
{
	Capture *primary = run->captures->pdata[0];

	for (size_t i = 1; i < run->captures->len; i++) {
		Capture *capture = run->captures->pdata[i];

		if (capture->rank > primary->rank ||
		    (capture->rank == primary->rank &&
		     strcmp(capture->hash.digits, primary->hash.digits) < 0))
			primary = capture;
	}
	return primary;
}

bool
run_adds_anything(const Run *run)
{
	for (size_t i = 0; i < run->captures->len; i++)
		if (!((const Capture *)run->captures->pdata[i])->already_stored)
			return true;
	return false;
}
