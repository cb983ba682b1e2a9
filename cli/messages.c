/* What the program says: results on standard output, and all else on standard error. */
#include "command.h"

#include <sys/ioctl.h>
#include <unistd.h>

void
print_status(const char *line)
{
	static bool showing;
	struct winsize size;

	if ((!line && !showing) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
		return;

	g_autofree char *hidden = hide_passwords(line ? line : "");
	g_autofree char *safe = printable(hidden);
	glong room = size.ws_col > 1 ? size.ws_col - 1 : 79;
	g_autofree char *fitted = g_utf8_substring(safe, 0, MIN(room, g_utf8_strlen(safe, -1)));

	(void)fprintf(stderr, "\r%s\033[K", fitted);
	showing = line != NULL;
}

void
print_progress(size_t runs_done, size_t runs)
{
	g_autofree char *line = g_strdup_printf("%zu of %zu runs", runs_done, runs);

	print_status(line);
}

G_GNUC_PRINTF(2, 0)
static void
print_message(const char *prefix, const char *format, va_list arguments)
{
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	g_autofree char *hidden = hide_passwords(message);
	g_autofree char *safe = printable(hidden);

	print_status(NULL);
	(void)fflush(stdout);
	(void)fprintf(stderr, "%s%s\n", prefix, safe);
}

void
print_note(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("", format, arguments);
	va_end(arguments);
}

void
print_warning(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("warning: ", format, arguments);
	va_end(arguments);
}

void
print_error(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_message("error: ", format, arguments);
	va_end(arguments);
}

void
print_remarks(const Table *result)
{
	for (size_t i = 0; i < result->notes->len; i++)
		print_note("%s", (char *)result->notes->pdata[i]);
	for (size_t i = 0; i < result->warnings->len; i++)
		print_warning("%s", (char *)result->warnings->pdata[i]);
}

bool
print_result(Invocation *call, Table *result)
{
	if (!result)
		return false;
	print_status(NULL);
	if (result->rows || call->format != RENDER_ALIGNED)
		render_table(result, call->format, stdout);
	for (size_t i = 0; call->format == RENDER_ALIGNED && i < result->legend->len; i++)
		print_note("%s", (char *)result->legend->pdata[i]);
	print_remarks(result);
	if (result->omitted)
		print_note("%zu more are left out; --limit 0 shows all", result->omitted);
	table_free(result);
	return true;
}
