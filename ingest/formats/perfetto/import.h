/*
 * What the parts of the reader share. A trace is read in two steps, since its packets are not in
 * the order of time, and what explains one may come after it. While the file is read, each part
 * resolves what a packet's sequence defines and spools the rest. At the end it converts the times
 * and fills the capture.
 */
#pragma once

#include "wire.h"

#include "framehouse/capture.h"

typedef struct Clocks Clocks;

typedef struct {
	Capture *capture; /* its error refuses the file */
	Clocks *clocks;
	GHashTable *names;
	GHashTable *tasks;
	int64_t definitions;
} Import;

void import_init(Import *import, Capture *capture);
void import_release(Import *import);

/* Refuses the file if @count is past @limit, and returns whether it is within. */
bool import_check_limit(Import *import, int64_t count, int64_t limit, const char *what);

/* The one copy of a string, as UTF-8, that lasts as long as the import. NULL if it is empty. */
const char *import_name(Import *import, Message string);
const char *import_name_of_length(Import *import, const char *text, size_t length);

/*
 * A trace gives ids to many things. A table of such definitions is NULL until it has one, and each
 * is a structure that starts with its uint64_t id. All the tables share one limit.
 */
void *definition_find(GHashTable *table, uint64_t id);
/* Finds it or adds it, filled with zeros. */
void *definition_get(Import *import, GHashTable **table, uint64_t id, size_t size);
void definition_remove(Import *import, GHashTable *table, uint64_t id);
void definitions_clear(Import *import, GHashTable **table);

/* A process or a thread. Process 0 stands for all that the trace does not identify. */
typedef struct {
	uint64_t id;
	const char *program; /* from its command line, for a process */
	const char *thread_name;
	const char *guessed_program; /* what a driver calls it, which may be cut short */
	uint32_t pid;		     /* of a thread's process */
	int64_t stages;
} Task;

Task *import_task(Import *import, uint32_t id);

/* NULL if the trace does not say. */
const char *task_program(const Task *process);
