#include "collect_log.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void
erase_lines(CollectLog *log)
{
	if (log->lines_shown)
		(void)fprintf(stderr, "\r\033[%zuA\033[J", log->lines_shown);
	log->lines_shown = 0;
}

static void
draw_lines(CollectLog *log)
{
	struct winsize size;
	int width = 0;

	if (!log->activities || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
		return;
	for (size_t i = 0; i < log->activities->len; i++)
		width = MAX(width, (int)strlen(g_array_index(log->activities, Tag, i).key));
	log->lines_shown = MIN(log->activities->len, size.ws_row > 1 ? size.ws_row - 1U : 23);
	for (size_t i = 0; i < log->lines_shown; i++) {
		const Tag *activity = &g_array_index(log->activities, Tag, i);
		g_autofree char *line =
			g_strdup_printf("%-*s  %s", width, activity->key, activity->value);

		print_status(line);
		(void)fputc('\n', stderr);
	}
}

static void
show_progress(const char *device, const char *activity, void *data)
{
	CollectLog *log = data;

	tags_set(&log->activities, device, activity);
	erase_lines(log);
	draw_lines(log);
}

static void
show_news(NewsKind kind, const char *message, void *data)
{
	CollectLog *log = data;

	erase_lines(log);
	log->failures += kind == NEWS_FAILURE;
	if (kind == NEWS_NOTE)
		print_note("%s", message);
	else if (kind == NEWS_WARNING)
		print_warning("%s", message);
	else
		print_error("%s", message);
	draw_lines(log);
}

static int
count_enters(void *data)
{
	CollectLog *log = data;
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	char line[256];

	if (log->enters < 0 || poll(&input, 1, 0) <= 0)
		return log->enters;
	log->enters = read(STDIN_FILENO, line, sizeof(line)) > 0 ? log->enters + 1 : -1;

	/* The terminal has echoed the new line. */
	if (log->lines_shown && log->enters > 0 && isatty(STDIN_FILENO))
		log->lines_shown++;
	return log->enters;
}

CollectObserver
collect_log_observer(CollectLog *log, bool waits)
{
	return (CollectObserver){ show_progress, show_news, waits ? count_enters : NULL, log };
}

void
collect_log_release(CollectLog *log)
{
	erase_lines(log);
	g_clear_pointer(&log->activities, g_array_unref);
}
