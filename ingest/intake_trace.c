/* Stores what a trace says, for the workload that a profile in its place would be of. */
#include "intake.h"
#include "labels.h"

#include <inttypes.h>

static bool
find_labels(const Ingest *ingest, const Origin *origin, Labels *labels, GError **error)
{
	g_autoptr(Capture) stand_in = capture_new("", RANK_ATTACHMENT, "");
	GPtrArray *captures;

	stand_in->name = origin->name;
	if (ingest->layout && !layout_apply(ingest->layout, origin->relative_name, stand_in, error))
		return false;
	captures = g_ptr_array_new();
	g_ptr_array_add(captures, g_steal_pointer(&stand_in));

	g_autoptr(Run) run = run_of_captures(captures, &ingest->options);

	*labels = run->labels;
	return true;
}

static char *
describe(const Origin *origin, const Labels *labels, const ApiTrace *trace, TraceNews news)
{
	int64_t links = trace->call_count - trace->draws;

	return g_strdup_printf("%s: %sthe trace of %s, version %s, with %" PRId64
			       " link%s and %" PRId64 " draw%s",
			       origin->name, news == TRACE_REPLACES ? "replaces " : "",
			       labels->text[LABEL_WORKLOAD], labels->text[LABEL_WORKLOAD_VERSION],
			       links, plural(links), trace->draws, plural(trace->draws));
}

bool
intake_trace(Ingest *ingest, const ApiTrace *trace, const Origin *origin, GError **error)
{
	GError *cause = NULL;
	Labels labels;
	TraceNews news;

	if (!find_labels(ingest, origin, &labels, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	if (!store_match_trace(ingest->store, &labels, trace, &news, error))
		return false;
	if (news != TRACE_PRESENT && !ingest->options.dry_run &&
	    !store_add_trace(ingest->store, &labels, origin->name, trace, error))
		return false;

	g_autofree char *description = describe(origin, &labels, trace, news);

	return batch_add_outcome(ingest->batch, origin->name,
				 news == TRACE_PRESENT ? OUTCOME_PRESENT : OUTCOME_STORED,
				 description, error);
}
