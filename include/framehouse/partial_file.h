/* A file that is written under a temporary name, and renamed when it is whole. One at a time. */
#pragma once

/* Makes one beside @path, and gives a descriptor and its name, or -1 and errno. */
int partial_file_create(const char *path, const char **name);

/*
 * Removes it, unless it has been renamed, with whatever SQLite kept beside it. Its name is no
 * longer valid. Safe in a signal handler.
 */
void partial_file_remove(void);
