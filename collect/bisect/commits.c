/* The commits from the good end to the bad one, and the branch that the runs of each go on. */
#include "bisect.h"

#include <gio/gio.h>

#define FULL_HASH_DIGITS 40
#define SHORT_HASH_DIGITS 12

/* What git prints, without the last line's end. @words end with NULL. */
static char *
ask_git(const char *repository, const char *const *words, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *output = NULL, *complaint = NULL;
	GError *cause = NULL;
	int status;

	g_strv_builder_add_many(builder, "git", "-C", repository, NULL);
	g_strv_builder_addv(builder, (const char **)words);

	g_auto(GStrv) command = g_strv_builder_end(builder);

	if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
			  &status, &cause)) {
		fail_from(error, ERROR_USAGE, cause);
		return NULL;
	}
	if (g_spawn_check_wait_status(status, NULL))
		return g_strchomp(g_steal_pointer(&output));
	fail(error, ERROR_USAGE, "git: %.*s", (int)strcspn(complaint, "\n"), complaint);
	return NULL;
}

static char *
resolve(const char *repository, const char *name, GError **error)
{
	g_autofree char *commit = g_strconcat(name, "^{commit}", NULL);
	char *hash = ask_git(
		repository,
		(const char *[]){ "rev-parse", "--verify", "--end-of-options", commit, NULL },
		error);

	if (!hash)
		g_prefix_error(error, "cannot find the commit '%s' in %s: ", name, repository);
	return hash;
}

static Table *
commits_in_repository(const BisectRequest *request, GError **error)
{
	g_autofree char *good = resolve(request->repository, request->good, error);
	g_autofree char *bad = good ? resolve(request->repository, request->bad, error) : NULL;

	if (!bad)
		return NULL;

	g_autofree char *range = g_strconcat(good, "..", bad, NULL);
	g_autofree char *later =
		ask_git(request->repository,
			(const char *[]){ "rev-list", "--reverse", "--first-parent",
					  "--ancestry-path", range, NULL },
			error);

	if (!later)
		return NULL;
	if (!*later) {
		fail(error, ERROR_USAGE,
		     "the first parents of %s do not lead back to %s; name the older commit first, "
		     "or give the commits with --list",
		     request->bad, request->good);
		return NULL;
	}

	g_auto(GStrv) hashes = g_strsplit(later, "\n", -1);
	Table *commits = table_new("build");

	table_add_row(commits, ROW(text_value(good)));
	for (char **hash = hashes; *hash; hash++)
		table_add_row(commits, ROW(text_value(*hash)));
	return commits;
}

static Table *
commits_between(const Table *all, const BisectRequest *request, const char *source, GError **error)
{
	int64_t first = track_find_listed(all, request->good);
	int64_t last = track_find_listed(all, request->bad);
	/* So does the output of "git rev-list --reverse GOOD..BAD". */
	bool starts_after_good = request->list && first == ABSENT && last == (int64_t)all->rows - 1;
	g_autoptr(Table) commits = table_new("build");

	if (last == ABSENT || (first == ABSENT && !starts_after_good)) {
		fail(error, ERROR_USAGE, "'%s' is not in %s%s",
		     last == ABSENT ? request->bad : request->good, source,
		     request->list ? "" : "; give the commits with --list or --repository");
		return NULL;
	}
	if (first >= last) {
		fail(error, ERROR_USAGE, "%s must come before %s in %s, where the oldest is first",
		     request->good, request->bad, source);
		return NULL;
	}
	if (starts_after_good)
		table_add_row(commits, ROW(text_value(request->good)));
	for (int64_t row = MAX(first, 0); row <= last; row++)
		table_copy_row(commits, all, (size_t)row);
	return g_steal_pointer(&commits);
}

static Table *
configured_builds(const Farm *farm)
{
	Table *builds = table_new("build");

	for (size_t i = 0; i < farm->builds->len; i++)
		table_add_row(builds, ROW(text_value(g_array_index(farm->builds, Build, i).name)));
	return builds;
}

static Table *
list_commits(const Farm *farm, Store *store, const BisectRequest *request, const char *home,
	     GError **error)
{
	g_autoptr(Table) all = NULL;
	g_autofree char *source = NULL;

	if (request->repository)
		return commits_in_repository(request, error);
	if (request->list) {
		all = read_build_list(request->list, false, error);
		source = g_strdup(same_text(request->list, "-") ? "the list" : request->list);
	} else if (farm_find_build(farm, request->good) && farm_find_build(farm, request->bad)) {
		all = configured_builds(farm);
		source = g_strdup("the configuration's builds");
	} else {
		all = store_query(store, "collect/bisect/bisect:ordered_builds",
				  BIND({ "branch", text_value(home) }), error);
		source = g_strconcat("the order of branch ", home, NULL);
	}
	return all ? commits_between(all, request, source, error) : NULL;
}

static int
shown_length(const char *name)
{
	return strlen(name) == FULL_HASH_DIGITS ? SHORT_HASH_DIGITS : (int)strlen(name);
}

Table *
find_commits(const Farm *farm, Store *store, const BisectRequest *request, const char *home,
	     GError **error)
{
	g_autoptr(Table) commits = list_commits(farm, store, request, home, error);
	bool keeps_order;

	if (!commits)
		return NULL;
	if (commits->rows > MAX_COMMITS) {
		fail(error, ERROR_USAGE, "more than %d commits, which is the limit", MAX_COMMITS);
		return NULL;
	}
	table_add_column(commits, "branch");
	if (!track_match_builds(store, home, commits, &keeps_order, error))
		return NULL;

	const char *good = table_text(commits, 0, "build");
	const char *bad = table_text(commits, commits->rows - 1, "build");
	g_autofree char *own = g_strdup_printf("bisect/%.*s..%.*s", shown_length(good), good,
					       shown_length(bad), bad);

	for (size_t row = 0; row < commits->rows; row++)
		if (!table_text(commits, row, "branch"))
			table_set(commits, row, "branch", text_value(keeps_order ? home : own));
	return g_steal_pointer(&commits);
}

bool
order_own_branch(Store *store, const Table *commits, const char *home, GError **error)
{
	for (size_t row = 0; row < commits->rows; row++)
		if (!same_text(table_text(commits, row, "branch"), home))
			return track_order_builds(store, table_text(commits, row, "branch"),
						  ORDER_BY_LIST, commits, error);
	return true;
}
