#include "job.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* libssh lets the device send as much ahead as is asked for, which hides a long round trip. */
#define READ_SIZE (4 * 1024 * 1024)

#define LONGEST_LINE ((size_t)64 * 1024)
#define LONGEST_COMPLAINT 1000
#define GLANCE_MS 100
#define LONGEST_CLEAN_UP_NS (10 * NS_PER_SECOND)
#define PULSES_PER_PATIENCE 4

struct Job {
	Link *link;
	Channel *channel;
	int64_t heard_ns;
	bool ended;
	Job *companion;

	GByteArray *received;
	GString *complaint; /* the end of its standard error */
	GArray *facts;
	GHashTable *files; /* name -> descriptor */
	TransferProgress progress;
	void *progress_data;
};

static int64_t
now_ns(void)
{
	return g_get_monotonic_time() * 1000;
}

const char *
shell_seconds(Texts *texts, int64_t ns)
{
	if (!ns || ns == NO_LIMIT)
		return NULL;
	return texts_printf(texts, "%" PRId64 ".%03d", ns / NS_PER_SECOND,
			    (int)(ns % NS_PER_SECOND / 1000000));
}

static void
append_assignment(GString *script, const Tag *variable)
{
	const char *value = variable->value ? variable->value : "";
	bool at_home = g_str_has_suffix(variable->key, "_FOLDER") && g_str_has_prefix(value, "~/");
	g_autofree char *quoted = g_shell_quote(value + at_home);

	g_string_append_printf(script, "%s=%s%s\n", variable->key, at_home ? "$HOME" : "", quoted);
}

/* The braces keep a script that arrives cut short from running. */
static GString *
compose(const Link *link, const char *scripts, const Tag *variables)
{
	g_auto(GStrv) names = g_strsplit(scripts, " ", -1);
	GString *text = g_string_new("{\n");
	g_auto(Texts) texts = { 0 };
	int64_t pulse_ns = link->access->patience_ns / PULSES_PER_PATIENCE;

	if (link->exports)
		g_string_append(text, link->exports);
	append_assignment(text, &(Tag){ "PULSE_SECONDS", shell_seconds(&texts, pulse_ns) });
	for (; variables && variables->key; variables++)
		append_assignment(text, variables);
	g_string_append(text, embedded_file("collect/device/prelude.sh"));
	for (char **name = names; *name; name++)
		g_string_append(text,
				embedded_file(texts_printf(&texts, "collect/device/%s.sh", *name)));
	return g_string_append(text, "}\n");
}

static void
close_file(void *descriptor)
{
	close(GPOINTER_TO_INT(descriptor));
}

static Job *
job_new(Link *link, Channel *channel)
{
	Job job = { link,
		    channel,
		    .heard_ns = now_ns(),
		    .received = g_byte_array_new(),
		    .complaint = g_string_new(NULL),
		    .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_file) };

	return g_memdup2(&job, sizeof(job));
}

/* The script goes through standard input, since Dropbear takes no command over 9,000 bytes. */
Job *
job_start(Link *link, const char *scripts, const Tag *variables, GError **error)
{
	g_autoptr(GString) text = compose(link, scripts, variables);
	g_autofree char *command =
		g_strdup_printf("exec sh -c 'eval \"$(head -c %zu)\"' framehouse", text->len);
	Channel *channel = link->start(link, command, error);

	if (!channel)
		return NULL;

	g_autoptr(Job) job = job_new(link, channel);

	return job_write(job, text->str, text->len, error) ? g_steal_pointer(&job) : NULL;
}

/* Empty lines are signs of life. */
static void
read_complaints(Job *job)
{
	char text[4096];
	gssize count = job->channel->read(job->channel, STREAM_ERRORS, text, sizeof(text), 0);
	GString *complaint = job->complaint;

	for (gssize i = 0; i < count; i++) {
		job->heard_ns = now_ns();
		if (text[i] != '\n' && text[i])
			g_string_append_c(complaint, text[i]);
		else if (complaint->len && !g_str_has_suffix(complaint->str, "; "))
			g_string_append(complaint, "; ");
	}
	if (complaint->len > LONGEST_COMPLAINT)
		g_string_erase(complaint, 0, (gssize)(complaint->len - LONGEST_COMPLAINT));
}

static void
read_answers(Job *job, int wait_ms)
{
	guint before = job->received->len;

	g_byte_array_set_size(job->received, before + READ_SIZE);

	gssize count = job->channel->read(job->channel, STREAM_OUTPUT, job->received->data + before,
					  (size_t)READ_SIZE, wait_ms);

	g_byte_array_set_size(job->received, before + (guint)MAX(count, 0));
	job->ended = count < 0;
	job->link->lost |= count == CHANNEL_BROKEN;
	if (count > 0)
		job->heard_ns = now_ns();
	else
		read_complaints(job);
}

static bool
fail_with_complaint(const Job *job, GError **error)
{
	const GString *complaint = job->complaint;

	if (job->link->lost)
		return fail(error, ERROR_DEVICE, "the connection was lost");
	if (!complaint->len)
		return fail(error, ERROR_DEVICE, "the device's shell ended early");
	return fail(error, ERROR_DEVICE, "%.*s",
		    (int)complaint->len - (g_str_has_suffix(complaint->str, "; ") ? 2 : 0),
		    complaint->str);
}

static double
patience_seconds(const Job *job)
{
	return (double)job->link->access->patience_ns / NS_PER_SECOND;
}

/* Reads once, and fails if there is no point in reading again. */
static bool
receive(Job *job, int wait_ms, GError **error)
{
	if (g_atomic_int_get(&job->link->access->stopping))
		return fail(error, ERROR_DEVICE, "interrupted");
	if (job->companion)
		read_complaints(job->companion);
	read_answers(job, wait_ms);
	if (job->ended)
		return fail_with_complaint(job, error);
	if (now_ns() - job->heard_ns <= job->link->access->patience_ns)
		return true;
	job->link->lost = true;
	return fail(error, ERROR_DEVICE, "the device has not answered for %g s",
		    patience_seconds(job));
}

static bool
receive_into(Job *job, int descriptor, int64_t size, int64_t *done, GError **error)
{
	for (int64_t moved_ns = now_ns();;) {
		guint count = (guint)MIN(size - *done, job->received->len);

		if (!write_whole(descriptor, job->received->data, count, error))
			return false;
		g_byte_array_remove_range(job->received, 0, count);
		*done += count;
		if (*done == size)
			return true;
		if (count)
			moved_ns = now_ns();
		else if (now_ns() - moved_ns > job->link->access->patience_ns)
			return fail(error, ERROR_DEVICE, "nothing has come for %g s",
				    patience_seconds(job));
		if (job->progress)
			job->progress(*done, size, job->progress_data);
		if (!receive(job, GLANCE_MS, error))
			return false;
	}
}

/* A file that shrank while it was sent would be filled up with what follows it. */
static bool
check_file_end(Job *job, const char *name, GError **error)
{
	g_autofree char *mark = g_strdup_printf("\n@sent %s\n", name);
	int64_t since_ns = now_ns();

	while (job->received->len < strlen(mark) &&
	       now_ns() - since_ns <= job->link->access->patience_ns)
		if (!receive(job, GLANCE_MS, error))
			return false;
	if (job->received->len < strlen(mark) ||
	    memcmp(job->received->data, mark, strlen(mark)) != 0)
		return fail(error, ERROR_DEVICE, "it is not as long as was announced");
	return true;
}

/* @heading is "SIZE NAME". */
static bool
receive_file(Job *job, const char *heading, GError **error)
{
	g_auto(GStrv) words = g_strsplit(heading, " ", 2);
	int64_t size, done = 0;

	if (g_strv_length(words) != 2 || !parse_integer(words[0], &size) || size < 0)
		return fail(error, ERROR_DEVICE, "the device announced a file as '%s'", heading);

	int descriptor = scratch_file(error);

	if (descriptor < 0)
		return false;
	if (receive_into(job, descriptor, size, &done, error) &&
	    check_file_end(job, words[1], error)) {
		g_hash_table_insert(job->files, g_strdup(words[1]), GINT_TO_POINTER(descriptor));
		return true;
	}
	close(descriptor);
	g_prefix_error(error, "a download stopped after %" PRId64 " of %" PRId64 " bytes: ", done,
		       size);
	return false;
}

static char *
take_line(Job *job)
{
	GByteArray *received = job->received;
	const guint8 *end = received->len ? memchr(received->data, '\n', received->len) : NULL;

	if (!end) {
		if (received->len > LONGEST_LINE)
			g_byte_array_set_size(received, 0);
		return NULL;
	}

	char *line = g_strndup((const char *)received->data, (size_t)(end - received->data));

	g_byte_array_remove_range(received, 0, (guint)(end - received->data) + 1);
	return line;
}

bool
job_await(Job *job, const char *key, int64_t limit_ns, GError **error)
{
	int64_t since_ns = job->heard_ns = now_ns();

	while (now_ns() - since_ns - job->link->access->patience_ns <= limit_ns) {
		g_autofree char *line = take_line(job);

		if (!line && !receive(job, GLANCE_MS, error))
			return false;

		/* Other lines come from the login shell's start-up files. */
		char *value = line && *line == '@' ? strchr(line, ' ') : NULL;

		if (!value)
			continue;
		*value++ = '\0';
		if (same_text(line + 1, "file")) {
			int64_t before_ns = now_ns();

			if (!receive_file(job, value, error))
				return false;
			since_ns += now_ns() - before_ns;
			continue;
		}
		tags_set(&job->facts, line + 1, g_strchomp(value));
		if (same_text(line + 1, key))
			return true;
	}
	return fail(error, ERROR_DEVICE, "the device has not finished a step in %g s",
		    (double)limit_ns / NS_PER_SECOND + patience_seconds(job));
}

Job *
job_run(Link *link, const char *script, const Tag *variables, int64_t limit_ns, GError **error)
{
	g_autoptr(Job) job = job_start(link, script, variables, error);

	return job && job_await(job, "finished", limit_ns, error) ? g_steal_pointer(&job) : NULL;
}

bool
job_listen(Job *job, bool *spoke, GError **error)
{
	bool alive = receive(job, GLANCE_MS, error);

	*spoke = job->received->len && memchr(job->received->data, '@', job->received->len);
	return alive;
}

bool
job_write(Job *job, const void *data, size_t size, GError **error)
{
	int64_t moved_ns = job->heard_ns = now_ns();

	for (size_t done = 0; done < size;) {
		gssize count =
			job->channel->write(job->channel, (const char *)data + done, size - done);

		if (now_ns() - moved_ns > job->link->access->patience_ns) {
			job->link->lost = true;
			return fail(error, ERROR_DEVICE, "the device has taken no data for %g s",
				    patience_seconds(job));
		}
		if (count > 0) {
			done += (size_t)count;
			moved_ns = job->heard_ns = now_ns();
		}
		if (!receive(job, count <= 0, error))
			return false;
	}
	return true;
}

void
job_accompany(Job *job, Job *other)
{
	job->companion = other;
}

void
job_watch(Job *job, TransferProgress progress, void *data)
{
	job->progress = progress;
	job->progress_data = data;
}

const GArray *
job_facts(const Job *job)
{
	return job->facts;
}

int
job_file(const Job *job, const char *name)
{
	void *found;

	if (!g_hash_table_lookup_extended(job->files, name, NULL, &found))
		return -1;
	lseek(GPOINTER_TO_INT(found), 0, SEEK_SET);
	return GPOINTER_TO_INT(found);
}

GString *
job_text(const Job *job, const char *name, size_t most)
{
	int descriptor = job_file(job, name);
	off_t size = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END);
	GString *text = g_string_set_size(g_string_new(NULL), MIN((size_t)size, most));
	gssize count = pread(descriptor, text->str, text->len, size - (off_t)text->len);

	return g_string_truncate(text, (size_t)MAX(count, 0));
}

static void
await_clean_up(Job *job)
{
	int64_t deadline_ns = now_ns() + MIN(job->link->access->patience_ns, LONGEST_CLEAN_UP_NS);

	job->channel->end_input(job->channel);
	while (!job->ended && now_ns() < deadline_ns) {
		g_byte_array_set_size(job->received, 0);
		read_answers(job, GLANCE_MS);
	}
	job->link->lost |= !job->ended;
}

void
job_free(Job *job)
{
	if (!job)
		return;
	if (!job->ended && !job->link->lost)
		await_clean_up(job);
	job->channel->free(job->channel);
	g_byte_array_unref(job->received);
	g_string_free(job->complaint, TRUE);
	g_clear_pointer(&job->facts, g_array_unref);
	g_hash_table_unref(job->files);
	g_free(job);
}
