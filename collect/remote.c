/* ingest ssh://host/path */
#include "transport/job.h"

#include "framehouse/collected.h"
#include "framehouse/fetched.h"

#define SCHEME "ssh://"
#define LONGEST_LISTING_NS (600 * NS_PER_SECOND)
#define LARGEST_LISTING ((size_t)256 << 20)

/* A file may have changed between its download and its storing, and clocks drift. */
#define SETTLING_SECONDS 60

typedef struct {
	const char *url; /* for people */
	char *path;	 /* for the device's shell, and so perhaps not UTF-8 */
	const char *relative_name;
	int64_t size;
	int64_t changed_at; /* in Unix seconds, on this machine's clock */
	bool stored;
} RemoteFile;

typedef struct {
	Ingest *ingest;
	Link *link;
	const char *url, *path;
	bool is_folder;
	GArray *files;
	Texts *texts;
} Harvesting;

typedef struct {
	const Ingest *ingest;
	const RemoteFile *file;
} Download;

static void
remote_file_release(void *data)
{
	g_free(((RemoteFile *)data)->path);
}

bool
is_remote_path(const char *path)
{
	return g_str_has_prefix(path, SCHEME);
}

static bool
refuse(Ingest *ingest, const char *url, const char *problem, GError **error)
{
	GError *cause = NULL;

	fail(&cause, ERROR_INPUT, "%s", problem);
	return intake_refuse(ingest, url, cause, error);
}

/* Harvest's records describe the profiles beside them, and so go first. */
static int
compare_files(const void *a, const void *b)
{
	const RemoteFile *x = a, *y = b;
	int precedence = is_harvest_record(y->url) - is_harvest_record(x->url);

	return precedence ? precedence : compare_versions(x->url, y->url);
}

static bool
add_file(Harvesting *harvesting, const char *name, const char *details, int64_t clock_lead)
{
	g_auto(GStrv) numbers = g_strsplit(details, " ", 2);
	g_autofree char *url = g_build_path("/", harvesting->url, name + strlen("."), NULL);
	RemoteFile file = { texts_keep(harvesting->texts, url) };

	if (g_strv_length(numbers) != 2 || !parse_integer(numbers[0], &file.size) ||
	    !parse_integer(numbers[1], &file.changed_at) || file.size < 0 ||
	    __builtin_sub_overflow(file.changed_at, clock_lead, &file.changed_at) ||
	    !ingest_expect(harvesting->ingest, file.size))
		return false;
	file.path = g_strconcat(harvesting->path, name + strlen("."), NULL);
	file.relative_name = texts_keep(harvesting->texts,
					g_str_has_prefix(name, "./") ? name + 2 : harvesting->path);
	g_array_append_val(harvesting->files, file);
	return true;
}

static bool
list_files(Harvesting *harvesting, GError **error)
{
	g_autoptr(Job) job =
		job_run(harvesting->link, "list", VARIABLES({ "PLACE", harvesting->path }),
			LONGEST_LISTING_NS, error);

	if (!job)
		return false;

	g_autoptr(GString) names = job_text(job, "names", LARGEST_LISTING);
	g_autoptr(GString) details = job_text(job, "details", LARGEST_LISTING);
	g_auto(GStrv) lines = g_strsplit(details->str, "\n", -1);
	const char *now = tags_get(job_facts(job), "now");
	const char *problem = tags_get(job_facts(job), "problem");
	int64_t its_time = 0;
	bool sound = now && parse_integer(now, &its_time) && its_time >= 0;
	char **line = lines;

	for (size_t at = 0; sound && at < names->len; at += strlen(names->str + at) + 1)
		sound = *line && names->str[at] == '.' &&
			add_file(harvesting, names->str + at, *line++,
				 its_time - g_get_real_time() / G_USEC_PER_SEC);
	if (!sound)
		return fail(error, ERROR_DEVICE, "the device's list of files cannot be read");
	harvesting->is_folder = tags_get(job_facts(job), "folder") != NULL;
	g_array_sort(harvesting->files, compare_files);
	return !problem || refuse(harvesting->ingest, harvesting->url, problem, error);
}

static bool
mark_stored(const Harvesting *harvesting, GError **error)
{
	const Ingest *ingest = harvesting->ingest;
	g_autoptr(GPtrArray) urls = g_ptr_array_new();
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < harvesting->files->len; i++) {
		RemoteFile *file = &g_array_index(harvesting->files, RemoteFile, i);

		g_ptr_array_add(urls, (char *)file->url);
		g_hash_table_insert(files, (char *)file->url, file);
	}

	g_autoptr(Table) stored = store_captures_named(ingest_store(ingest), urls, error);

	if (!stored)
		return false;
	for (size_t row = 0; row < stored->rows; row++) {
		RemoteFile *file = g_hash_table_lookup(files, table_text(stored, row, "name"));
		g_autoptr(GDateTime) time = parse_time(table_text(stored, row, "stored_at"));
		Labels labels = labels_of_row(stored, row);

		file->stored |= time &&
				g_date_time_to_unix(time) - SETTLING_SECONDS > file->changed_at &&
				ingest_agrees_with_labels(ingest, file->relative_name, &labels);
	}
	return true;
}

static void
show_download(int64_t done, G_GNUC_UNUSED int64_t size, void *data)
{
	const Download *download = data;

	ingest_show_progress(download->ingest, download->file->url, done);
}

static bool
take_file(const Harvesting *harvesting, const RemoteFile *file, GError **error)
{
	Ingest *ingest = harvesting->ingest;
	Download download = { ingest, file };

	if (file->stored)
		return ingest_report_present(ingest, file->url, file->size, error);

	g_autoptr(Job) job =
		job_start(harvesting->link, "fetch", VARIABLES({ "PLACE", file->path }), error);

	if (!job)
		return false;
	job_watch(job, show_download, &download);
	if (!job_await(job, "finished", 0, error))
		return false;
	if (job_file(job, "content") < 0)
		return refuse(ingest, file->url, "it is not a file that can be read", error);
	return ingest_descriptor(ingest, job_file(job, "content"), file->url, file->relative_name,
				 !harvesting->is_folder, error);
}

/* Makes a device's error say where it happened. Returns false. */
static bool
fail_at(const char *url, GError **error)
{
	if (error && error_is(*error, ERROR_DEVICE))
		g_prefix_error(error, "%s: ", url);
	return false;
}

bool
ingest_remote(Ingest *ingest, const char *url, Access *access, GError **error)
{
	const char *authority = url + strlen(SCHEME), *path = strchr(authority, '/');
	g_autofree char *where = path ? g_strndup(authority, (size_t)(path - authority)) : NULL;
	g_auto(Texts) texts = { 0 };
	Address address = { 0 };

	if (!path || !address_parse(where, &address, &texts, NULL))
		return fail(error, ERROR_USAGE,
			    "a remote path is ssh://[USER@]HOST[:PORT]/PATH, without a password");

	/* A command starts in the home folder. */
	g_autofree char *place =
		g_str_has_prefix(path, "/~/") ? g_strconcat(".", path + 2, NULL) : g_strdup(path);
	g_autoptr(Link) link = ssh_link_open(&address, NULL, access, error);
	g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(RemoteFile));
	Harvesting harvesting = { ingest, link, url, place, .files = files, .texts = &texts };

	g_array_set_clear_func(files, remote_file_release);
	if (!link || !list_files(&harvesting, error) || !mark_stored(&harvesting, error))
		return fail_at(url, error);
	for (size_t i = 0; i < files->len; i++) {
		const RemoteFile *file = &g_array_index(files, RemoteFile, i);

		if (!take_file(&harvesting, file, error))
			return fail_at(file->url, error);
	}
	return intake_flush(ingest, error);
}
