/* What the user should know about what was stored. */
#include "intake.h"

#include "framehouse/track.h"

#include <inttypes.h>

#define MOST_METRICS_NAMED 5

static int
tally_of(const DiagnosticTally *tally, const char *code)
{
	return GPOINTER_TO_INT(g_hash_table_lookup(tally->captures, code));
}

/* Returns whether this one is still to be told. */
static bool
add_to_tally(DiagnosticTally *tally, const char *code)
{
	int captures = tally_of(tally, code) + 1;

	g_hash_table_insert(tally->captures, (char *)code, GINT_TO_POINTER(captures));
	return captures <= tally->most_told;
}

GPtrArray *
run_warnings(const Run *run, DiagnosticTally *tally)
{
	GPtrArray *warnings = g_ptr_array_new_with_free_func(g_free);

	for (size_t i = 0; i < run->captures->len; i++) {
		const Capture *capture = run->captures->pdata[i];

		if (capture->already_stored)
			continue;
		if (capture->replaces)
			g_ptr_array_add(
				warnings,
				g_strdup_printf(
					"%s: it has grown, and replaces its beginning in run %" PRId64,
					capture->name, run->id));
		if (capture->status != STATUS_COMPLETE)
			g_ptr_array_add(warnings, g_strdup_printf("%s: %s: %s", capture->name,
								  status_name(capture->status),
								  capture->problem));
		for (size_t j = 0; j < capture->diagnostics->len; j++) {
			const Diagnostic *diagnostic =
				&g_array_index(capture->diagnostics, Diagnostic, j);

			if (tally && !add_to_tally(tally, diagnostic->code))
				continue;
			if (diagnostic->count > 1)
				g_ptr_array_add(warnings,
						g_strdup_printf("%s: %s (%" PRId64 " in all)",
								capture->name, diagnostic->detail,
								diagnostic->count));
			else
				g_ptr_array_add(warnings, g_strdup_printf("%s: %s", capture->name,
									  diagnostic->detail));
		}
	}
	if (run->twin && run_adds_anything(run))
		g_ptr_array_add(warnings,
				g_strdup_printf("%s: run %" PRId64
						" has the same content under other labels",
						run_primary(run)->name, run->twin));
	if (run->longer_twin)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"%s: run %" PRId64
				" has the same labels, and is of a longer file that starts alike; if this is its beginning, delete this run",
				run_primary(run)->name, run->longer_twin));
	return warnings;
}

static void
warn(const Ingest *ingest, const char *message)
{
	if (ingest->observer.warn)
		ingest->observer.warn(message, ingest->observer.data);
}

static void
note_metrics(GHashTable *metrics, const Run *run)
{
	for (size_t i = 0; i < run->captures->len; i++) {
		const GArray *given = ((const Capture *)run->captures->pdata[i])->measurements;

		for (size_t j = 0; j < given->len; j++)
			g_hash_table_add(metrics,
					 (char *)g_array_index(given, Measurement, j).metric);
	}
}

void
warn_of_run(Ingest *ingest, const Run *run)
{
	g_autoptr(GPtrArray) warnings = run_warnings(run, &ingest->diagnosed);

	for (size_t i = 0; i < warnings->len; i++)
		warn(ingest, warnings->pdata[i]);
	note_metrics(ingest->metrics, run);
}

void
warn_of_untold(const Ingest *ingest)
{
	const DiagnosticTally *tally = &ingest->diagnosed;
	g_autoptr(GList) codes =
		g_list_sort(g_hash_table_get_keys(tally->captures), (GCompareFunc)strcmp);

	for (const GList *link = codes; link; link = link->next) {
		const char *code = link->data;
		int untold = tally_of(tally, code) - tally->most_told;
		g_autofree char *message = g_strdup_printf(
			"%s in %d more capture%s; 'framehouse show RUN' has a run's diagnostics",
			code, untold, plural(untold));

		if (untold > 0)
			warn(ingest, message);
	}
}

struct HeldWarnings {
	Spool *messages; /* each a size, and then its text */
	GHashTable *metrics;
};

HeldWarnings *
held_warnings_new(void)
{
	HeldWarnings *held = g_new(HeldWarnings, 1);

	*held = (HeldWarnings){ spool_new(), g_hash_table_new(NULL, NULL) };
	return held;
}

void
held_warnings_free(HeldWarnings *held)
{
	if (!held)
		return;
	spool_free(held->messages);
	g_hash_table_unref(held->metrics);
	g_free(held);
}

void
held_warnings_add(HeldWarnings *held, const Run *run)
{
	g_autoptr(GPtrArray) warnings = run_warnings(run, NULL);

	for (size_t i = 0; i < warnings->len; i++) {
		size_t size = strlen(warnings->pdata[i]) + 1;

		spool_write(held->messages, &size, sizeof(size));
		spool_write(held->messages, warnings->pdata[i], size);
	}
	note_metrics(held->metrics, run);
}

bool
held_warnings_give(HeldWarnings *held, Ingest *ingest, GError **error)
{
	g_autoptr(GList) metrics = g_hash_table_get_keys(held->metrics);
	size_t size;

	for (const GList *link = metrics; link; link = link->next)
		g_hash_table_add(ingest->metrics, link->data);
	if (!spool_rewind(held->messages, error))
		return false;
	while (!spool_at_end(held->messages)) {
		if (!spool_read(held->messages, &size, sizeof(size), error))
			return false;

		g_autofree char *message = g_malloc(size);

		if (!spool_read(held->messages, message, size, error))
			return false;
		warn(ingest, message);
	}
	return true;
}

/* @consequence is followed by the names of the @doubtful metrics that have this @basis. */
static void
warn_of_metrics(const Ingest *ingest, const Table *doubtful, Basis basis, const char *consequence)
{
	g_autoptr(GString) message = g_string_new(consequence);
	size_t count = 0;

	for (size_t row = 0; row < doubtful->rows; row++)
		if (same_text(table_text(doubtful, row, "basis"), basis_name(basis)) &&
		    ++count <= MOST_METRICS_NAMED)
			g_string_append_printf(message, "%s'%s'", count > 1 ? ", " : ": ",
					       table_text(doubtful, row, "name"));
	if (count > MOST_METRICS_NAMED)
		g_string_append_printf(message, " and %zu more", count - MOST_METRICS_NAMED);
	g_string_append(message, "; " HOW_TO_STATE_DIRECTION);
	if (count)
		warn(ingest, message->str);
}

bool
warn_of_directions(const Ingest *ingest, GError **error)
{
	g_autoptr(Table) doubtful = track_doubtful_metrics(ingest->store, ingest->metrics, error);

	if (!doubtful)
		return false;
	warn_of_metrics(ingest, doubtful, BASIS_AMBIGUOUS,
			"changes are shown but not judged where the name is ambiguous");
	warn_of_metrics(ingest, doubtful, BASIS_DEFAULT,
			"lower is taken to be better where the name gives no hint");
	return true;
}
