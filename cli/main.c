#include "command.h"

#include <locale.h>

int
main(G_GNUC_UNUSED int argc, char **argv)
{
	g_autoptr(Session) session = session_new();

	/* Only for characters: numbers are read and written alike everywhere. */
	(void)setlocale(LC_CTYPE, "");
	return run_command_line(session, (const char *const *)argv + 1);
}
