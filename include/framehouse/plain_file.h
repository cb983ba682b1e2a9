/* A SQLite file of ordinary tables. It is no warehouse, and needs nothing of ours to be read. */
#pragma once

#include "framehouse/store.h"

typedef struct PlainFile PlainFile;

/* Opens the empty file at @path, and makes its tables with the embedded script @tables. */
PlainFile *plain_file_open(const char *path, const char *tables, GError **error);

/* Appends what is left of @rows to @table, column by column of the same name. */
bool plain_file_append(PlainFile *file, const char *table, Cursor *rows, GError **error);

/* Runs the embedded script @indexes, and commits. Without this the file is worthless. */
bool plain_file_finish(PlainFile *file, const char *indexes, GError **error);

void plain_file_close(PlainFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PlainFile, plain_file_close)
