/*
 * Harvest's machine_info_NAME.json and software_info_ENV_NAME.json, each read into a list of tags.
 */
#include "document.h"
#include "harvest.h"

#define MAX_RECORD_SIZE ((size_t)16 << 20)

/* A software record does not name its device; its file does. */
static char *
device_of_software(const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	g_auto(GStrv) parts = g_regex_split_simple(
		"^software_info_([a-z]+)_(.+?)\\.(?:json|pb)(?:\\.\\w+)?$", base, G_REGEX_RAW, 0);

	if (g_strv_length(parts) < 3)
		return NULL;
	if (same_text(parts[1], "host"))
		return g_strdup(parts[2]);
	return g_strdup_printf("%s/%s", parts[2], parts[1]);
}

static bool
read_record(Reading *reading, GError **error)
{
	static const Tag fields[] = {
		{ "machine", "/name/value" }, { "hwid", "/hwid" },
		{ "time", "/createTime" },    { "kernel", "/kernelRelease" },
		{ "os", "/os/prettyName" },   { "board", "/chromeos/board" },
		{ "build", "/os/buildId" },   { "build", "/chromeos/version" },
	};
	g_autofree char *text = g_malloc(MAX_RECORD_SIZE + 1);
	g_autofree char *device = device_of_software(input_name(reading->input));
	GArray *tags = NULL;

	text[input_read(reading->input, text, MAX_RECORD_SIZE)] = '\0';

	g_autoptr(json_object) record = json_parse(text, input_name(reading->input), error);

	if (!record)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		tags_set(&tags, fields[i].key, document_text(record, fields[i].value));
	tags_set(&tags, "device", device);
	reading->description = tags;
	return true;
}

static bool
recognise_record(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{\\s*\"(name|id)\"\\s*:\\s*\\{\\s*\"value\"") &&
	       strstr(head, "\"createTime\"");
}

const Format harvest_record_format = { "Harvest device record", recognise_record, read_record };

bool
is_harvest_record(const char *path)
{
	g_autofree char *name = g_path_get_basename(path);

	return g_str_has_prefix(name, "machine_info_") || g_str_has_prefix(name, "software_info_");
}
