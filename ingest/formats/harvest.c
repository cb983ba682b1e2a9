/* The names and trailers of Harvest's profiles, and the devices that they come from. */
#include "harvest.h"

struct HarvestTrailer {
	GArray *tags;
};

struct HarvestDevices {
	GPtrArray *records;	      /* each an array of Tag */
	GHashTable *searched_folders; /* for records */
	GHashTable *by_suffix;	      /* suffix_key() -> a device, as profiles with a trailer say */
};

HarvestTrailer *
harvest_trailer_new(void)
{
	return g_new0(HarvestTrailer, 1);
}

void
harvest_trailer_free(HarvestTrailer *trailer)
{
	if (trailer)
		g_clear_pointer(&trailer->tags, g_array_unref);
	g_free(trailer);
}

/* "4.5 (Compatibility Profile) Mesa 22.3.6" and "4.6.0 NVIDIA 535.104" end in the driver's. */
static const char *
driver_version(const char *gl_version)
{
	const char *mesa = strstr(gl_version, "Mesa "), *last_word = strrchr(gl_version, ' ');

	if (mesa)
		return mesa + strlen("Mesa ");
	return last_word ? last_word + 1 : gl_version;
}

void
harvest_trailer_add(HarvestTrailer *trailer, const char *line)
{
	static const Tag fields[] = {
		{ "command", "CMD:" },
		{ "trace_id", "TRACE_ID:" },
		{ "exec_env", "EXEC_ENV:" },
		{ "machine", "MACHINE_NAME:" },
		{ "vendor", "OpenGL vendor string:" },
		{ "renderer", "OpenGL renderer string:" },
		{ "gl_version", "OpenGL version string:" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		if (!g_str_has_prefix(line, fields[i].value))
			continue;

		g_autofree char *value = g_strstrip(g_strdup(line + strlen(fields[i].value)));
		char *redirection =
			same_text(fields[i].key, "command") ? strstr(value, " > /tmp/") : NULL;

		/*
		 * The temporary file is another one every time, which would make every run differ.
		 */
		if (redirection)
			*redirection = '\0';
		tags_set(&trailer->tags, fields[i].key, value);
		if (same_text(fields[i].key, "gl_version"))
			tags_set(&trailer->tags, "driver_version", driver_version(value));
	}
}

/* Harvest's trailer quotes these lines of glxinfo. */
GArray *
glxinfo_tags(const char *output)
{
	g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
	HarvestTrailer trailer = { tags_new() };

	for (char **line = lines; *line; line++)
		harvest_trailer_add(&trailer, *line);
	return trailer.tags;
}

/*
 * Splits "demo.trace.20240305-101500.crostini.prof" into trace, time and suffix; NULL if unlike it.
 */
static GStrv
split_name(const char *name)
{
	g_autofree char *base = g_path_get_basename(name);
	g_auto(GStrv) parts = g_regex_split_simple("\\.(\\d{8}-\\d{6})", base, G_REGEX_RAW, 0);

	return g_strv_length(parts) == 3 && *parts[0] ? g_steal_pointer(&parts) : NULL;
}

void
harvest_label(Capture *capture, const char *name, const HarvestTrailer *trailer)
{
	g_auto(GStrv) parts = split_name(name);

	if (parts) {
		capture->labels.text[LABEL_WORKLOAD] = intern(parts[0]);
		capture_set_time(capture, g_strdelimit(parts[1], "-", 'T'));
	}
	/* Failures all read alike, and only their times tell them apart. */
	if (parts && capture->status == STATUS_FAILED && !capture->call_count) {
		g_autofree char *identity =
			g_strjoin(" ", parts[1], parts[2], capture->problem, NULL);

		capture->hash = hash_bytes(identity, strlen(identity));
	}
	if (!trailer)
		return;
	tags_set_all(&capture->tags, trailer->tags);

	const char *machine = tags_get(capture->tags, "machine"),
		   *guest = tags_get(capture->tags, "exec_env");

	if (machine)
		capture->labels.text[LABEL_DEVICE] =
			guest && !same_text(guest, "host") ? intern_printf("%s/%s", machine, guest)
							   : intern(machine);
}

HarvestDevices *
harvest_devices_new(void)
{
	HarvestDevices *devices = g_new(HarvestDevices, 1);

	devices->records = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	devices->searched_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	devices->by_suffix = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return devices;
}

void
harvest_devices_free(HarvestDevices *devices)
{
	if (!devices)
		return;
	g_ptr_array_unref(devices->records);
	g_hash_table_unref(devices->searched_folders);
	g_hash_table_unref(devices->by_suffix);
	g_free(devices);
}

void
harvest_take_description(HarvestDevices *devices, Reading *reading)
{
	if (reading->description)
		g_ptr_array_add(devices->records, g_steal_pointer(&reading->description));
}

/* A bad record is reported when the walk comes to it. */
void
harvest_look_ahead(HarvestDevices *devices, const char *path)
{
	const IngestOptions options = { 0 };
	g_auto(Reading) reading;

	reading_init(&reading, &options);
	if (is_harvest_record(path) && read_file(path, &reading, NULL))
		harvest_take_description(devices, &reading);
}

static void
search_beside(HarvestDevices *devices, const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);

	if (!g_hash_table_add(devices->searched_folders, g_strdup(folder)))
		return;

	g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

	if (!entries)
		return;
	for (const char *name; (name = g_dir_read_name(entries));) {
		g_autofree char *sibling = g_build_filename(folder, name, NULL);

		harvest_look_ahead(devices, sibling);
	}
}

static bool
is_from_harvest(const Capture *capture)
{
	return g_str_has_prefix(capture->format, "glretrace") &&
	       (capture->captured_at || tags_get(capture->tags, "machine"));
}

/* The folder and the suffix, which Harvest's configuration sets for each device. */
static char *
suffix_key(const Capture *capture)
{
	g_auto(GStrv) parts = split_name(capture->name);
	g_autofree char *folder = g_path_get_dirname(capture->name);

	return parts ? g_strdup_printf("%s/%s", folder, parts[2]) : NULL;
}

static const char *
device_with_same_suffix(const HarvestDevices *devices, const Capture *capture)
{
	g_autofree char *key = suffix_key(capture);

	return key ? g_hash_table_lookup(devices->by_suffix, key) : NULL;
}

/* A suffix that two devices use names neither. */
static void
note_suffix(HarvestDevices *devices, const Capture *capture)
{
	g_autofree char *key = suffix_key(capture);
	const char *device = capture->labels.text[LABEL_DEVICE];

	if (!key || !device)
		return;

	const char *earlier = g_hash_table_lookup(devices->by_suffix, key);

	if (earlier && !same_text(earlier, device))
		device = intern(UNKNOWN);
	g_hash_table_insert(devices->by_suffix, g_steal_pointer(&key), (char *)device);
}

/* What describes a profile may lie beside it, or come later in its archive or folder. */
bool
harvest_must_wait(HarvestDevices *devices, const Capture *capture, const char *path,
		  bool in_archive)
{
	if (!is_from_harvest(capture))
		return false;
	note_suffix(devices, capture);
	if (!in_archive)
		search_beside(devices, path);
	return in_archive || !capture->labels.text[LABEL_DEVICE];
}

/* Harvest keeps only its latest record, which says nothing of a run on another day. */
static bool
is_of_same_day(const char *run_time, const char *record_time)
{
	g_autoptr(GDateTime) run = run_time ? parse_time(run_time) : NULL;
	g_autoptr(GDateTime) record = record_time ? parse_time(record_time) : NULL;

	return run && record && ABS(g_date_time_difference(run, record)) <= G_TIME_SPAN_DAY;
}

static void
apply_record(Capture *capture, const GArray *record)
{
	static const char *const software[] = { "kernel", "os", "board" };

	tags_set(&capture->tags, "hwid", tags_get(record, "hwid"));
	if (!is_of_same_day(capture->captured_at, tags_get(record, "time")))
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(software); i++)
		tags_set(&capture->tags, software[i], tags_get(record, software[i]));
	if (tags_get(record, "build"))
		capture->labels.text[LABEL_BUILD] = intern(tags_get(record, "build"));
}

void
harvest_describe(HarvestDevices *devices, Capture *capture)
{
	if (!is_from_harvest(capture))
		return;
	note_suffix(devices, capture);
	if (!capture->labels.text[LABEL_DEVICE])
		capture->labels.text[LABEL_DEVICE] = device_with_same_suffix(devices, capture);

	const char *device = capture->labels.text[LABEL_DEVICE];

	if (!device)
		return;

	g_autofree char *machine = g_strndup(device, strcspn(device, "/"));

	for (size_t i = 0; i < devices->records->len; i++) {
		const GArray *record = devices->records->pdata[i];

		if (same_text(tags_get(record, "device"), device) ||
		    same_text(tags_get(record, "machine"), machine))
			apply_record(capture, record);
	}
}

static bool
recognise_comparison(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(head, "\\A\\h*\\S+\\h+\\S+\\h+%\\h+Trace name");
}

const Format harvest_comparison_format = { "Harvest frame-rate comparison", recognise_comparison,
					   NULL };
