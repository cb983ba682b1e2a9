/* Turns each file's captures into runs, stores them, and says what became of them. */
#include "intake.h"

#include "labels.h"

typedef struct {
	Origin origin;
	Texts texts; /* the origin's */
	GPtrArray *captures;
} HeldFile;

static void
held_file_free(void *data)
{
	HeldFile *held = data;

	g_ptr_array_unref(held->captures);
	texts_release(&held->texts);
	g_free(held);
}

Ingest *
ingest_new(Store *store, const IngestOptions *options, const IngestObserver *observer,
	   GError **error)
{
	g_autoptr(Ingest) ingest = g_new0(Ingest, 1);

	ingest->store = store;
	ingest->options = *options;
	ingest->observer = *observer;
	ingest->harvest = harvest_devices_new();
	ingest->held_back = g_ptr_array_new_with_free_func(held_file_free);
	ingest->one_run = g_ptr_array_new_with_free_func((GDestroyNotify)capture_free);
	ingest->metrics = g_hash_table_new(NULL, NULL);
	if (options->layout && !(ingest->layout = layout_new(options->layout, error)))
		return NULL;
	return g_steal_pointer(&ingest);
}

void
ingest_free(Ingest *ingest)
{
	if (!ingest)
		return;
	g_clear_pointer(&ingest->layout, g_regex_unref);
	harvest_devices_free(ingest->harvest);
	g_ptr_array_unref(ingest->held_back);
	g_clear_pointer(&ingest->one_run, g_ptr_array_unref);
	g_hash_table_unref(ingest->metrics);
	g_free(ingest);
}

static void
report(const Ingest *ingest, IngestReport news)
{
	if (ingest->observer.report)
		ingest->observer.report(&news, ingest->observer.data);
}

Store *
ingest_store(const Ingest *ingest)
{
	return ingest->store;
}

bool
ingest_agrees_with_labels(const Ingest *ingest, const char *relative_name, const Labels *stored)
{
	g_autoptr(Capture) named = capture_new("", RANK_ATTACHMENT, "");
	Labels wanted = ingest->options.labels;

	if (ingest->options.one_run || ingest->options.add_to || ingest->options.build_from)
		return false;
	named->name = relative_name;
	if (ingest->layout && !layout_apply(ingest->layout, relative_name, named, NULL))
		return false;
	labels_fill(&wanted, &named->labels);
	for (int label = 0; label < LABEL_COUNT; label++)
		if (wanted.text[label] && !same_text(wanted.text[label], stored->text[label]))
			return false;
	return true;
}

bool
ingest_expect(Ingest *ingest, int64_t size)
{
	return !__builtin_add_overflow(ingest->bytes_total, size, &ingest->bytes_total);
}

void
ingest_show_download(const Ingest *ingest, const char *name, int64_t bytes)
{
	if (ingest->observer.progress)
		ingest->observer.progress(name, ingest->bytes_done + bytes, ingest->bytes_total,
					  ingest->observer.data);
}

void
ingest_report_present(Ingest *ingest, const char *name, int64_t size)
{
	ingest->bytes_total -= size;
	report(ingest, (IngestReport){ name, OUTCOME_PRESENT });
}

bool
intake_refuse(Ingest *ingest, const char *name, GError *cause, GError **error)
{
	if (!error_is(cause, ERROR_INPUT)) {
		g_propagate_error(error, cause);
		return false;
	}
	if (!g_str_has_prefix(cause->message, name))
		g_prefix_error(&cause, "%s: ", name);
	report(ingest, (IngestReport){ name, OUTCOME_REFUSED, cause->message, NULL });
	g_error_free(cause);
	return true;
}

static bool
store_runs(Ingest *ingest, const char *name, GPtrArray *runs, GError **error)
{
	const char *build_from = ingest->options.build_from;
	GError *cause = NULL;
	bool anything_new = false, done;

	for (size_t i = 0; build_from && i < runs->len; i++) {
		const Run *run = runs->pdata[i];

		if (!tags_get(run->tags, build_from) && run_primary(run)->status != STATUS_FAILED) {
			fail(&cause, ERROR_INPUT, "it has no tag '%s' to take the build from",
			     build_from);
			return intake_refuse(ingest, name, cause, error);
		}
	}
	if (ingest->options.dry_run)
		done = store_match_runs(ingest->store, runs, &cause);
	else
		done = store_add_runs(ingest->store, runs, &cause);
	if (!done)
		return intake_refuse(ingest, name, cause, error);
	for (size_t i = 0; i < runs->len; i++) {
		warn_of_run(ingest, runs->pdata[i]);
		anything_new |= run_adds_anything(runs->pdata[i]);
	}
	report(ingest,
	       (IngestReport){ name, anything_new ? OUTCOME_STORED : OUTCOME_PRESENT, NULL, runs });
	return true;
}

/* Empties @captures. */
static bool
store_captures(Ingest *ingest, const Origin *origin, GPtrArray *captures, GError **error)
{
	g_autoptr(GPtrArray) runs = runs_new();
	GError *cause = NULL;

	for (size_t i = 0; i < captures->len; i++) {
		harvest_describe(ingest->harvest, captures->pdata[i]);
		if (ingest->layout && !layout_apply(ingest->layout, origin->relative_name,
						    captures->pdata[i], &cause))
			return intake_refuse(ingest, origin->name, cause, error);
	}
	if (ingest->options.add_to && captures->len > 1) {
		fail(&cause, ERROR_INPUT, "it holds %u runs, and so cannot join one",
		     captures->len);
		return intake_refuse(ingest, origin->name, cause, error);
	}
	for (size_t i = 0; i < captures->len; i++) {
		Capture *capture = g_steal_pointer(&captures->pdata[i]);

		if (ingest->options.one_run) {
			g_ptr_array_add(ingest->one_run, capture);
		} else {
			GPtrArray *alone = g_ptr_array_new();

			g_ptr_array_add(alone, capture);
			g_ptr_array_add(runs, run_of_captures(alone, &ingest->options));
		}
	}
	return !runs->len || store_runs(ingest, origin->name, runs, error);
}

bool
intake_file(Ingest *ingest, Source *source, const Origin *origin, GError **error)
{
	g_autofree char *skip_reason = NULL;
	GError *cause = NULL;
	g_auto(Reading) reading;
	bool known;

	reading_init(&reading, &ingest->options);
	reading.store = ingest->store;
	if (!read_source(source, origin->name, &reading, &skip_reason, &known, &cause))
		return intake_refuse(ingest, origin->name, cause, error);
	harvest_take_description(ingest->harvest, &reading);
	if (skip_reason) {
		Outcome outcome = origin->named && !known ? OUTCOME_REFUSED : OUTCOME_SKIPPED;

		report(ingest, (IngestReport){ origin->name, outcome, skip_reason, NULL });
		return true;
	}
	if (!harvest_must_wait(ingest->harvest, reading.captures->pdata[0], origin->name,
			       origin->in_archive))
		return store_captures(ingest, origin, reading.captures, error);

	HeldFile held = { *origin, .captures = g_steal_pointer(&reading.captures) };

	held.origin.name = texts_keep(&held.texts, origin->name);
	held.origin.relative_name = texts_keep(&held.texts, origin->relative_name);
	g_ptr_array_add(ingest->held_back, g_memdup2(&held, sizeof(held)));
	return true;
}

bool
intake_flush(Ingest *ingest, GError **error)
{
	for (size_t i = 0; i < ingest->held_back->len; i++) {
		HeldFile *held = ingest->held_back->pdata[i];

		if (!store_captures(ingest, &held->origin, held->captures, error))
			return false;
	}
	g_ptr_array_set_size(ingest->held_back, 0);
	return true;
}

static bool
store_one_run(Ingest *ingest, GError **error)
{
	g_autoptr(GPtrArray) runs = runs_new();

	if (!ingest->one_run->len)
		return true;
	g_ptr_array_add(runs, run_of_captures(g_steal_pointer(&ingest->one_run), &ingest->options));
	return store_runs(ingest, run_primary(runs->pdata[0])->name, runs, error);
}

bool
ingest_finish(Ingest *ingest, GError **error)
{
	return intake_flush(ingest, error) && store_one_run(ingest, error) &&
	       warn_of_directions(ingest, error);
}
