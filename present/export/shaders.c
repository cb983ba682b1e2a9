/* Stored programs as shader-db's input, named so that their statistics come back under their
 * hashes. */
#include "framehouse/export.h"

#include <errno.h>
#include <inttypes.h>

#define FIRST_GLSL_VERSION 110

/* shader-db chooses the kind of context by this, as in "GLSL ES >= 3.00". */
static char *
requirement_of(const Table *shaders, size_t first, size_t end)
{
	int64_t newest = 0;
	bool is_es = false;

	for (size_t row = first; row < end; row++) {
		g_autoptr(GMatchInfo) match = NULL;
		int64_t version = FIRST_GLSL_VERSION;

		if (g_regex_match(fixed_regex("#\\h*version\\h+(\\d{3})(\\h+es)?"),
				  table_text(shaders, row, "source"), 0, &match)) {
			g_autofree char *digits = g_match_info_fetch(match, 1);

			parse_integer(digits, &version);
			is_es |= version == 100 || g_match_info_get_match_count(match) > 2;
		}
		newest = MAX(newest, version);
	}
	return g_strdup_printf("GLSL %s>= %" PRId64 ".%02" PRId64, is_es ? "ES " : "", newest / 100,
			       newest % 100);
}

static bool
has_all_sources(const Table *shaders, size_t first, size_t end)
{
	for (size_t row = first; row < end; row++)
		if (!table_text(shaders, row, "source"))
			return false;
	return true;
}

static bool
write_program(const Table *shaders, size_t first, size_t end, const char *folder, GError **error)
{
	g_autofree char *path = g_strdup_printf("%s/%s.shader_test", folder,
						table_text(shaders, first, "program_hash"));
	g_autofree char *requirement = requirement_of(shaders, first, end);
	g_autoptr(GString) text = g_string_new(NULL);
	GError *cause = NULL;

	g_string_printf(text, "[require]\n%s\n%s", requirement,
			end - first == 1 ? "SSO ENABLED\n" : "");
	for (size_t row = first; row < end; row++)
		g_string_append_printf(text, "\n[%s shader]\n%s\n",
				       table_text(shaders, row, "stage"),
				       table_text(shaders, row, "source"));
	return g_file_set_contents(path, text->str, (gssize)text->len, &cause) ||
	       fail_from(error, ERROR_STORE, cause);
}

bool
export_shaders(const Selection *selection, const char *folder, Table *remarks, GError **error)
{
	g_autoptr(Table) shaders =
		selection_query(selection, "present/export/shaders", NULL, error);
	int64_t written = 0;

	if (!shaders)
		return false;
	if (!shaders->rows)
		return fail(error, ERROR_USAGE,
			    "no program is stored for that; ingest the workload's trace");
	if (g_mkdir_with_parents(folder, 0777) != 0)
		return fail(error, ERROR_STORE, "cannot make %s: %s", folder, g_strerror(errno));
	for (size_t first = 0, end; first < shaders->rows; first = end) {
		end = table_end_of_group(shaders, first, "program_hash");
		if (!has_all_sources(shaders, first, end)) {
			table_warn(remarks,
				   "programs whose source is not in their trace are left out");
			continue;
		}
		if (!write_program(shaders, first, end, folder, error))
			return false;
		written++;
	}
	table_note(remarks, "wrote %" PRId64 " program%s to %s", written, plural(written), folder);
	return true;
}
