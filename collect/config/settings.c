#include "settings.h"

#include <inttypes.h>

#define LONGEST_DURATION_NS (NS_PER_SECOND * 3600 * 24 * 30)

static const char *
place_of(const Section *section, const char *key)
{
	if (!key)
		return section->place;
	return texts_printf(section->texts, "%s%s%s", section->place, *section->place ? "." : "",
			    key);
}

void
section_fail(const Section *section, const char *key, const char *format, ...)
{
	const char *place = place_of(section, key);
	va_list arguments;

	if (*section->error)
		return;
	va_start(arguments, format);
	g_autofree char *problem = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	fail(section->error, ERROR_INPUT, "%s: %s%s%s", section->file, place, *place ? ": " : "",
	     problem);
}

static bool
has_type(const Section *section, json_type type, const char *description)
{
	if (section->json && !json_object_is_type(section->json, type))
		section_fail(section, NULL, "%s is expected", description);
	return json_object_is_type(section->json, type);
}

void
section_allow(const Section *section, const char *keys)
{
	g_auto(GStrv) allowed = g_strsplit(keys, " ", -1);

	if (!has_type(section, json_type_object, "an object"))
		return;
	json_object_object_foreach (section->json, key, value) {
		g_autofree char *lower = g_ascii_strdown(key, -1);

		(void)value;
		if (!g_strv_contains((const char *const *)allowed, lower))
			section_fail(section, key, "no such setting; there are: %s", keys);
	}
}

Section
section_at(const Section *section, const char *key)
{
	Section found = { NULL, section->file,	place_of(section, key),
			  NULL, section->error, section->texts };

	if (json_object_is_type(section->json, json_type_object)) {
		json_object_object_foreach (section->json, name, value) {
			if (g_ascii_strcasecmp(name, key) == 0)
				found.json = value;
		}
	}
	return found.json || !section->defaults ? found : section_at(section->defaults, key);
}

Section
section_object(const Section *section, const char *key)
{
	Section found = section_at(section, key);

	if (!has_type(&found, json_type_object, "an object"))
		found.json = NULL;
	return found;
}

size_t
section_length(const Section *list)
{
	return json_object_is_type(list->json, json_type_array)
		       ? json_object_array_length(list->json)
		       : list->json != NULL;
}

Section
section_item(const Section *list, size_t index)
{
	Section item = *list;

	if (json_object_is_type(list->json, json_type_array)) {
		item.json = json_object_array_get_idx(list->json, index);
		item.place = texts_printf(list->texts, "%s[%zu]", list->place, index);
		if (!item.json)
			section_fail(&item, NULL, "a list cannot hold null");
	}
	return item;
}

bool
section_is_text(const Section *section)
{
	return json_object_is_type(section->json, json_type_string);
}

bool
setting_is_flag(const Section *section, const char *key)
{
	return json_object_is_type(section_at(section, key).json, json_type_boolean);
}

const char *
section_text(const Section *section)
{
	if (!has_type(section, json_type_string, "a text in quotes") ||
	    !*json_object_get_string(section->json))
		return NULL;
	return texts_keep(section->texts, json_object_get_string(section->json));
}

const char *
setting_text(const Section *section, const char *key, const char *otherwise)
{
	Section setting = section_at(section, key);
	const char *text = section_text(&setting);

	return text ? text : texts_keep(section->texts, otherwise);
}

const char *
setting_required(const Section *section, const char *key)
{
	const char *text = setting_text(section, key, NULL);

	if (!text)
		section_fail(section, key, "this setting is needed");
	return text ? text : "";
}

bool
setting_flag(const Section *section, const char *key, bool otherwise)
{
	Section setting = section_at(section, key);

	return has_type(&setting, json_type_boolean, "true or false")
		       ? json_object_get_boolean(setting.json)
		       : otherwise;
}

int64_t
setting_integer(const Section *section, const char *key, int64_t least, int64_t most,
		int64_t otherwise)
{
	Section setting = section_at(section, key);
	int64_t value;

	if (!setting.json)
		return otherwise;
	if (parse_integer(json_object_get_string(setting.json), &value) && value >= least &&
	    value <= most)
		return value;
	section_fail(&setting, NULL, "a whole number from %" PRId64 " to %" PRId64 " is expected",
		     least, most);
	return otherwise;
}

int64_t
setting_duration(const Section *section, const char *key, int64_t otherwise_ns)
{
	Section setting = section_at(section, key);
	int64_t ns;

	if (!setting.json)
		return otherwise_ns;
	if (parse_duration(json_object_get_string(setting.json), NS_PER_SECOND, &ns) && ns >= 0 &&
	    ns <= LONGEST_DURATION_NS)
		return ns;
	section_fail(&setting, NULL,
		     "seconds, or a time such as \"250ms\", up to 30 days, is expected");
	return otherwise_ns;
}

const char *
path_from(Texts *texts, const char *folder, const char *path)
{
	if (!path || g_path_is_absolute(path))
		return path;
	if (g_str_has_prefix(path, "~/"))
		return texts_printf(texts, "%s%s", g_get_home_dir(), path + 1);
	return same_text(folder, ".") ? path : texts_printf(texts, "%s/%s", folder, path);
}

const char *
section_path(const Section *section, const char *path)
{
	g_autofree char *folder = g_path_get_dirname(section->file);

	return path_from(section->texts, folder, path);
}

const char *
shell_word(Texts *texts, const char *text)
{
	if (g_regex_match_simple("^[\\w./+-][\\w./+,:-]*\\z|^-[\\w./+,:=-]*\\z", text, G_REGEX_RAW,
				 0))
		return texts_keep(texts, text);
	return texts_take(texts, g_shell_quote(text));
}

const char *
shell_export(Texts *texts, const char *name, const char *value)
{
	g_autofree char *quoted = g_shell_quote(value);

	return texts_printf(texts, "export %s=%s\n", name, quoted);
}
