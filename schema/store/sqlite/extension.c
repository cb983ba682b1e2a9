/* Lets any SQLite client read `calls`: ".load framehouse" in the shell. */
#include "calls_table.h"

SQLITE_EXTENSION_INIT1

/* SQLite derives this name from the file's. */
__attribute__((visibility("default"))) int sqlite3_framehouse_init(sqlite3 *db, char **message,
								   const sqlite3_api_routines *api);

int
sqlite3_framehouse_init(sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
	(void)message;
	SQLITE_EXTENSION_INIT2(api);

	int result = calls_table_register(db);

	/* GLib cannot be unloaded. */
	return result == SQLITE_OK ? SQLITE_OK_LOAD_PERMANENTLY : result;
}
