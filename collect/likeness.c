/* Runs with the same labels and recipe pass for repetitions. This says when they are not alike. */
#include "worker.h"

#include "framehouse/collected.h"

/* Splitting @exports as a shell would gives "export" and "NAME=VALUE" in turn. */
static void
add_variables(GHashTable *variables, const char *exports)
{
	g_auto(GStrv) words = NULL;

	if (!exports || !g_shell_parse_argv(exports, NULL, &words, NULL))
		return;
	for (char **word = words; word[0] && word[1]; word += 2)
		g_hash_table_insert(variables, g_strndup(word[1], strcspn(word[1], "=")),
				    g_strdup(word[1]));
}

Hash
environment_hash(const Device *device, const char *exports)
{
	g_autoptr(GHashTable) variables =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GString) all = g_string_new(NULL);

	add_variables(variables, device->exports);
	add_variables(variables, exports);

	g_autoptr(GPtrArray) names = sorted_keys(variables);

	for (size_t i = 0; i < names->len; i++) {
		g_string_append(all, g_hash_table_lookup(variables, names->pdata[i]));
		g_string_append_c(all, '\0');
	}
	return hash_bytes(all->str, all->len);
}

static bool
same_program(const char *command, const char *other)
{
	return strncmp(command, other, strcspn(command, " ") + 1) == 0;
}

/* Runs from before a tag was recorded lack it, and are not doubted. */
static void
warn_of_other_settings(Table *remarks, const Task *task, const Table *runs, size_t row)
{
	const char *device = task->labels.text[LABEL_DEVICE];
	const char *build = task->labels.text[LABEL_BUILD];
	const char *environment = table_text(runs, row, ENVIRONMENT_TAG);
	const char *folder = table_text(runs, row, "driver_folder");
	const char *command = table_text(runs, row, "command");

	if (environment && !same_text(environment, task->environment_hash))
		table_warn(
			remarks,
			"%s: stored runs of build %s were made under another environment, and count as "
			"repetitions; give each environment a name in \"variants\", or exclude "
			"device=%s,build=%s," ENVIRONMENT_TAG "=%s",
			device, build, device, build, environment);
	if (environment && !same_text(folder, task->driver_folder))
		table_warn(remarks,
			   "%s: stored runs of build %s were made with %s%s, and count as "
			   "repetitions; give each driver a name in \"builds\", or exclude them",
			   device, build, folder ? "the driver in " : "the system's driver",
			   folder ? folder : "");
	if (command && task->workload->program && !same_program(command, task->recipe->command))
		table_warn(remarks,
			   "%s: stored runs of build %s were replayed by %.*s, and count as "
			   "repetitions; exclude them if that matters",
			   device, build, (int)strcspn(command, " "), command);
}

static void
warn_of_mixed_tag(Table *remarks, const Task *task, const Table *runs, const char *tag)
{
	const char *first = NULL;

	for (size_t row = 0; row < runs->rows; row++) {
		const char *value = table_text(runs, row, tag);

		if (!first)
			first = value;
		else if (value && !same_text(value, first))
			table_warn(remarks,
				   "%s: the repetitions of build %s differ in %s: '%s' and '%s'",
				   task->labels.text[LABEL_DEVICE], task->labels.text[LABEL_BUILD],
				   tag, first, value);
	}
}

void
warn_of_unlike_runs(Table *remarks, const Task *task, const Table *runs)
{
	for (size_t row = 0; row < runs->rows; row++)
		warn_of_other_settings(remarks, task, runs, row);
	for (const char *const *tag = driver_tags; *tag; tag++)
		warn_of_mixed_tag(remarks, task, runs, *tag);
}
