/* Harvest's machine_info_NAME.json and software_info_ENV_NAME.json, each read into a list of tags.
 */
#include "harvest.h"

#include "framehouse/json.h"

#define MAX_RECORD_SIZE ((size_t)16 << 20)

static const char *
text_at(json_object *record, const char *pointer)
{
	json_object *value;

	if (json_pointer_get(record, pointer, &value) != 0 ||
	    !json_object_is_type(value, json_type_string))
		return NULL;
	return json_object_get_string(value);
}

/* A software record does not name its device; its file does. */
static const char *
device_of_software(const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	g_auto(GStrv) parts = g_regex_split_simple(
		"^software_info_([a-z]+)_(.+?)\\.(?:json|pb)(?:\\.\\w+)?$", base, G_REGEX_RAW, 0);

	if (g_strv_length(parts) < 3)
		return NULL;
	return same_text(parts[1], "host") ? intern(parts[2])
					   : intern_printf("%s/%s", parts[2], parts[1]);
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
	GArray *tags = NULL;

	text[input_read(reading->input, text, MAX_RECORD_SIZE)] = '\0';

	g_autoptr(json_object) record = json_parse(text, input_name(reading->input), error);

	if (!record)
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		tags_set(&tags, fields[i].key, text_at(record, fields[i].value));
	tags_set(&tags, "device", device_of_software(input_name(reading->input)));
	if (tags)
		g_ptr_array_add(reading->device_records, tags);
	return true;
}

static bool
recognise_record(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\s*\\{\\s*\"(name|id)\"\\s*:\\s*\\{\\s*\"value\"") &&
	       strstr(head, "\"createTime\"");
}

const Format harvest_record_format = { "Harvest device record", recognise_record, read_record };

/* A bad record is reported when the walk comes to it. */
void
harvest_read_record(const char *path, GPtrArray *records)
{
	g_autofree char *name = g_path_get_basename(path);
	g_auto(Reading) reading;

	reading_init(&reading, &(const IngestOptions){ 0 });
	if ((g_str_has_prefix(name, "machine_info_") || g_str_has_prefix(name, "software_info_")) &&
	    read_file(path, &reading, NULL))
		g_ptr_array_extend_and_steal(records, g_steal_pointer(&reading.device_records));
}

void
harvest_read_records(const char *folder, GPtrArray *records)
{
	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *path = g_build_filename(folder, name, NULL);

		harvest_read_record(path, records);
	}
}
