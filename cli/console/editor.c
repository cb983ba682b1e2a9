/* The prompt, on libedit. */
#include "console.h"

#include <errno.h>
#include <histedit.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define HISTORY_LINES 2000
#define MOST_LISTED 200

/* Global, because a signal handler is given no data. */
static const Session *volatile interrupted_session;

static void
interrupt(G_GNUC_UNUSED int signal)
{
	const int saved = errno;

	if (interrupted_session->warehouse)
		store_interrupt(interrupted_session->warehouse);
	if (interrupted_session->scratch)
		store_interrupt(interrupted_session->scratch);
	errno = saved;
}

static Console *
console_of(EditLine *editor)
{
	Console *console = NULL;

	el_get(editor, EL_CLIENTDATA, &console);
	return console;
}

static const char *
prompt(EditLine *editor)
{
	return console_of(editor)->statement->len ? "       ...> " : "framehouse> ";
}

static void
print_choices(const GPtrArray *choices)
{
	struct winsize size = { 0 };
	size_t count = MIN(choices->len, MOST_LISTED), width = 1;

	for (size_t i = 0; i < count; i++)
		width = MAX(width, strlen(choices->pdata[i]) + 1);
	(void)ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);

	size_t columns = MAX((size.ws_col ? size.ws_col : 80) / width, 1);

	for (size_t i = 0; i < count; i++)
		printf("%s%-*s", i % columns ? "" : "\n", (int)width, (char *)choices->pdata[i]);
	if (choices->len > count)
		printf("\nand %zu more", choices->len - count);
	putchar('\n');
}

/* The whole characters with which all @choices start. They are sorted, so the ends decide. */
static char *
shared_start(const GPtrArray *choices)
{
	const char *first = choices->pdata[0], *last = choices->pdata[choices->len - 1], *end;
	gssize length = 0;

	while (first[length] && first[length] == last[length])
		length++;
	g_utf8_validate(first, length, &end);
	return g_strndup(first, (size_t)(end - first));
}

static unsigned char
complete(EditLine *editor, G_GNUC_UNUSED int key)
{
	const Console *console = console_of(editor);
	const LineInfo *typing = el_line(editor);
	g_autofree char *line =
		g_strdup_printf("%s%.*s", console->statement->str,
				(int)(typing->cursor - typing->buffer), typing->buffer);
	size_t typed;
	g_autoptr(GPtrArray) choices = completions(console->session, line, &typed);

	if (!choices->len)
		return CC_REFRESH_BEEP;

	g_autofree char *start = shared_start(choices);

	if (strlen(start) <= typed && choices->len > 1) {
		print_choices(choices);
		return CC_REDISPLAY;
	}
	el_deletestr(editor, (int)g_utf8_strlen(line + strlen(line) - typed, -1));
	el_insertstr(editor, start);
	return CC_REFRESH;
}

static EditLine *
editor_new(Console *console, History *past)
{
	EditLine *editor = el_init("framehouse", stdin, stdout, stderr);

	el_set(editor, EL_CLIENTDATA, console);
	el_set(editor, EL_PROMPT, prompt);
	el_set(editor, EL_EDITOR, "emacs");
	el_set(editor, EL_SIGNAL, 1);
	el_set(editor, EL_HIST, history, past);
	/* el_set() would leak its wide copies of these two texts. */
	el_wset(editor, EL_ADDFN, L"complete", L"Complete a word", complete);
	el_set(editor, EL_BIND, "^I", "complete", NULL);
	el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
	el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
	el_source(editor, NULL);
	return editor;
}

/* Another console may be open too, so the file is read again before it is written. */
static void
remember(History *past, const char *path, const char *line)
{
	g_autofree char *entry = g_strstrip(hide_passwords(line));
	HistEvent event;

	if (!*entry)
		return;
	if (access(path, W_OK) == 0) {
		history(past, &event, H_CLEAR);
		history(past, &event, H_LOAD, path);
	}
	history(past, &event, H_ENTER, entry);
	history(past, &event, H_SAVE, path);
}

static void
converse(Console *console, EditLine *editor, History *past, const char *path)
{
	while (!console->finished) {
		int count;
		const char *line = el_gets(editor, &count);

		if (line) {
			remember(past, path, line);
			console_take_line(console, line);
			continue;
		}
		console->finished = count >= 0 || errno != EINTR;
		g_string_truncate(console->statement, 0);
		putchar('\n');
	}
}

void
console_interact(Console *console)
{
	g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "framehouse", NULL);
	g_autofree char *path = g_build_filename(folder, "history", NULL);
	struct sigaction cancelling = { .sa_handler = interrupt }, before;
	History *past = history_init();
	HistEvent event;

	(void)g_mkdir_with_parents(folder, 0700);
	history(past, &event, H_SETSIZE, HISTORY_LINES);
	history(past, &event, H_SETUNIQUE, 1);
	history(past, &event, H_LOAD, path);
	interrupted_session = console->session;
	sigaction(SIGINT, &cancelling, &before);

	EditLine *editor = editor_new(console, past);

	converse(console, editor, past, path);
	sigaction(SIGINT, &before, NULL);
	el_end(editor);
	history_end(past);
}
