/* The virtual table `calls`. The program links it, and the loadable extension is built from it. */
#pragma once

#ifdef FRAMEHOUSE_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

int calls_table_register(sqlite3 *db);
