/* The warehouses that commands work on, and the runs that their arguments name. */
#include "capture_files.h"

#include "framehouse/track.h"

#include <inttypes.h>

static void
print_plain_note(const char *message)
{
	print_note("%s", message);
}

Session *
session_new(void)
{
	Session *session = g_new0(Session, 1);
	const char *location = g_getenv("FRAMEHOUSE_DB");

	session->location = g_strdup(location && *location ? location : "framehouse.db");
	session->file_runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	session->files_read = g_ptr_array_new_with_free_func(g_free);
	store_set_listener(print_plain_note);
	return session;
}

void
session_free(Session *session)
{
	store_close(session->warehouse);
	store_close(session->scratch);
	g_hash_table_unref(session->file_runs);
	g_ptr_array_unref(session->files_read);
	g_free(session->location);
	g_free(session);
}

int
profile_number(const char *word)
{
	if (g_ascii_strcasecmp(word, "p1") == 0)
		return 0;
	if (g_ascii_strcasecmp(word, "p2") == 0)
		return 1;
	return -1;
}

bool
require_profiles(const Session *session, int count, GError **error)
{
	return session->profiles[count - 1] ||
	       fail(error, ERROR_USAGE, "there is no p%d; start with 'framehouse console %s'",
		    count, count > 1 ? "A B" : "RUN");
}

const char *
warehouse_location(Invocation *call)
{
	Session *session = call->session;
	const char *location = option_text(call, "db");

	if (location && !same_text(location, session->location)) {
		g_clear_pointer(&session->warehouse, store_close);
		g_free(session->location);
		session->location = g_strdup(location);
	}
	return session->location;
}

static void
print_refit_warning(const char *message)
{
	print_warning("%s", message);
}

const RefitObserver refit_observer = { print_progress, print_plain_note, print_refit_warning };

static bool
begin_snapshot(Invocation *call, Store *store, GError **error)
{
	int64_t unfitted;

	call->snapshot = store_begin_read(store, error);
	if (!call->snapshot || !track_count_unfitted(store, &unfitted, error))
		return false;
	if (unfitted)
		print_warning(
			"the series of %" PRId64
			" setup%s lack their latest runs, because a writer is at work or was stopped; the next write, or 'framehouse fit', adds them",
			unfitted, plural(unfitted));
	return true;
}

Store *
open_warehouse(Invocation *call, StoreOpening opening, GError **error)
{
	Session *session = call->session;
	const char *location = warehouse_location(call);
	Store **store = session->files_only ? &session->scratch : &session->warehouse;

	if (!*store)
		*store = track_open(location, opening, &refit_observer, error);
	if (!*store)
		return NULL;
	if (!call->command->writes && !call->snapshot && !begin_snapshot(call, *store, error))
		return NULL;
	return *store;
}

bool
fit_what_was_written(Session *session, GError **error)
{
	if (!session->warehouse || !store_take_written(session->warehouse))
		return true;

	bool done = track_update(session->warehouse, error);

	store_take_written(session->warehouse);
	return done;
}

static bool
names_file(const Invocation *call, const char *argument)
{
	return argument && !is_selector(argument) && !call->command->writes &&
	       g_file_test(argument, G_FILE_TEST_EXISTS);
}

Selection *
open_selection(Invocation *call, const char *argument, GError **error)
{
	/* For a command that writes, these options are new labels. */
	Labels labels = call->command->writes ? (Labels){ 0 } : option_labels(call);

	if (names_file(call, argument))
		return select_file(call, argument, &labels, error);

	g_autoptr(Selection) selection = selection_new(NULL);

	if (argument && !selection_parse(selection, argument, error))
		return NULL;
	if (!selection_narrow(selection, labels.text, error))
		return NULL;
	selection->store = open_warehouse(call, STORE_EXISTING, error);
	return selection->store ? g_steal_pointer(&selection) : NULL;
}

/* So that the same rules of the policy hold for both. Sides of several workloads give nothing. */
static Selection *
open_file_beside(Invocation *call, const char *path, const Selection *stored, GError **error)
{
	g_autoptr(Table) runs = selection_runs(stored, error);
	Labels labels = option_labels(call);

	if (!runs)
		return NULL;
	if (table_end_of_group(runs, 0, "device workload") == runs->rows) {
		Labels theirs = labels_of_row(runs, 0);

		labels.text[LABEL_DEVICE] = theirs.text[LABEL_DEVICE];
		labels.text[LABEL_WORKLOAD] = theirs.text[LABEL_WORKLOAD];
	}
	return select_file(call, path, &labels, error);
}

bool
open_sides(Invocation *call, const char *first, const char *second, Selection **base,
	   Selection **other, GError **error)
{
	if (names_file(call, first) && !names_file(call, second))
		return open_sides(call, second, first, other, base, error);
	*base = open_selection(call, first, error);
	if (!*base)
		return false;
	if (names_file(call, second) && !names_file(call, first))
		*other = open_file_beside(call, second, *base, error);
	else
		*other = open_selection(call, second, error);
	return *other != NULL;
}

GArray *
open_stored_runs(Invocation *call, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) ids = integers_new();

	for (char **argument = call->arguments; *argument; argument++) {
		g_autoptr(Selection) selection = open_selection(call, *argument, error);
		g_autoptr(Table) runs = selection ? selection_runs(selection, error) : NULL;

		if (!runs)
			return NULL;
		for (size_t row = 0; row < runs->rows; row++)
			if (g_hash_table_add(seen,
					     GSIZE_TO_POINTER(table_integer(runs, row, "id"))))
				integers_add(ids, table_integer(runs, row, "id"));
	}
	return g_steal_pointer(&ids);
}
