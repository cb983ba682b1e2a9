#include "import.h"

#include "clocks.h"

#include <inttypes.h>

#define MAX_DEFINITIONS 1000000
#define MAX_DISTINCT_NAMES 250000
#define MAX_NAME_LENGTH 400

void
import_init(Import *import, Capture *capture)
{
	*import = (Import){
		.capture = capture,
		.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	import->clocks = clocks_new(import);
}

void
import_release(Import *import)
{
	clocks_free(import->clocks);
	definitions_clear(import, &import->tasks);
	g_hash_table_unref(import->names);
}

bool
import_check_limit(Import *import, int64_t count, int64_t limit, const char *what)
{
	if (count > limit && !import->capture->error)
		fail(&import->capture->error, ERROR_INPUT,
		     "more than %" PRId64 " %s, which is the limit", limit, what);
	return count <= limit;
}

static const char *
add_name(Import *import, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	const char *known = g_hash_table_lookup(import->names, valid);

	if (known)
		return known;
	if (!import_check_limit(import, g_hash_table_size(import->names) + 1, MAX_DISTINCT_NAMES,
				"distinct names"))
		return UNKNOWN;
	g_hash_table_add(import->names, valid);
	return g_steal_pointer(&valid);
}

const char *
import_name_of_length(Import *import, const char *text, size_t length)
{
	char copy[MAX_NAME_LENGTH + 1];

	if (!length || !*text)
		return NULL;
	length = MIN(length, MAX_NAME_LENGTH);
	memcpy(copy, text, length);
	copy[length] = '\0';

	const char *known = g_hash_table_lookup(import->names, copy);

	return known ? known : add_name(import, copy);
}

const char *
import_name(Import *import, Message string)
{
	return import_name_of_length(import, (const char *)string.data, string.size);
}

/* g_int64_hash() may ignore the upper half, in which alone some ids differ. */
static guint
hash_id(const void *id)
{
	return (guint)(*(const uint64_t *)id % UINT32_C(4294967291));
}

void *
definition_find(GHashTable *table, uint64_t id)
{
	return table ? g_hash_table_lookup(table, &id) : NULL;
}

void *
definition_get(Import *import, GHashTable **table, uint64_t id, size_t size)
{
	uint64_t *definition = definition_find(*table, id);

	if (definition)
		return definition;
	if (!*table)
		*table = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL);
	definition = g_malloc0(size);
	*definition = id;
	g_hash_table_add(*table, definition);
	import_check_limit(import, ++import->definitions, MAX_DEFINITIONS, "ids in use at once");
	return definition;
}

void
definition_remove(Import *import, GHashTable *table, uint64_t id)
{
	import->definitions -= g_hash_table_remove(table, &id);
}

void
definitions_clear(Import *import, GHashTable **table)
{
	if (*table)
		import->definitions -= g_hash_table_size(*table);
	g_clear_pointer(table, g_hash_table_unref);
}

Task *
import_task(Import *import, uint32_t id)
{
	return definition_get(import, &import->tasks, id, sizeof(Task));
}

const char *
task_program(const Task *process)
{
	return process->program ? process->program : process->guessed_program;
}
