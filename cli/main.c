#include "command.h"

#include "framehouse/partial_file.h"

#include <locale.h>
#include <signal.h>

const int stopping_signals[STOPPING_SIGNALS] = { SIGINT, SIGTERM, SIGHUP };

/* The handler has been reset by now, so the signal ends the program as it would have. */
static void
tidy_up_and_die(int signal_number)
{
	partial_file_remove();
	(void)raise(signal_number);
}

/* A signal that was ignored, as under nohup, stays so. */
static void
tidy_up_on_signals(void)
{
	const struct sigaction tidy = { .sa_handler = tidy_up_and_die,
					.sa_flags = (int)SA_RESETHAND };
	struct sigaction before;

	for (size_t i = 0; i < STOPPING_SIGNALS; i++)
		if (sigaction(stopping_signals[i], NULL, &before) == 0 &&
		    before.sa_handler != SIG_IGN)
			sigaction(stopping_signals[i], &tidy, NULL);
}

int
main(G_GNUC_UNUSED int argc, char **argv)
{
	g_autoptr(Session) session = session_new();

	/* Only for characters: numbers are read and written alike everywhere. */
	(void)setlocale(LC_CTYPE, "");
	tidy_up_on_signals();
	return run_command_line(session, (const char *const *)argv + 1);
}
