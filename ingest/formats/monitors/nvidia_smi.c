/* nvidia-smi --query-gpu=... --format=csv, and nvidia-smi dmon. A row is one GPU at one instant. */
#include "nvidia_smi.h"

#define FORMAT "nvidia-smi"
#define MAX_GPUS 1024
#define DAY_NS (86400 * SECONDS)

/* A row holds until the GPU's next, so each waits for that. */
typedef struct {
	const char *name;
	int64_t rows;
	Interval interval; /* of the waiting row; until the next comes, it is as long as the last */
	double values[];
} Gpu;

typedef struct {
	Log *log;
	int date, time, identity; /* columns; a timestamp is a time that needs no date */
	bool identity_is_index, identity_is_unique;
	GPtrArray *gpus;
	GHashTable *gpus_by_identity;
	GDateTime *began;
	double latest;	/* the time of the row before */
	int64_t bursts; /* how often a long gap between rows followed a much shorter one */
} NvidiaSmi;

static bool
is_header(const Sheet *sheet)
{
	return is_query_header(sheet) || is_dmon_header(sheet);
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

static void
find_identity(NvidiaSmi *smi)
{
	static const char *const titles[] = { "index",	    "gpu",     "uuid",
					      "pci.bus_id", "pci.bus", "serial" };

	smi->identity = NO_COLUMN;
	for (size_t i = 0; smi->identity == NO_COLUMN && i < G_N_ELEMENTS(titles); i++)
		smi->identity = sheet_column(smi->log->sheet, titles[i]);
	smi->identity_is_index =
		sheet_has(smi->log->sheet, "index") || sheet_has(smi->log->sheet, "gpu");
	smi->identity_is_unique = smi->identity != NO_COLUMN;
	if (!smi->identity_is_unique)
		smi->identity = sheet_column(smi->log->sheet, "name");
}

static Gpu *
gpu_of_row(NvidiaSmi *smi, GError **error)
{
	const Sheet *sheet = smi->log->sheet;
	const char *identity = sheet_text(sheet, smi->identity);
	Gpu *gpu = g_hash_table_lookup(smi->gpus_by_identity, identity);

	if (gpu)
		return gpu;
	if (smi->gpus->len == MAX_GPUS) {
		input_fail(sheet->input, error, "more than %d GPUs, which is the limit", MAX_GPUS);
		return NULL;
	}
	gpu = g_malloc0(sizeof(Gpu) + (size_t)smi->log->columns * sizeof(double));
	gpu->name = smi->identity_is_index ? intern_printf("gpu%s", identity)
					   : intern_printf("gpu%u", smi->gpus->len);
	if (!smi->gpus->len) {
		GArray **tags = &smi->log->capture->tags;

		tags_set(tags, "gpu", sheet_text(sheet, sheet_column(sheet, "name")));
		tags_set(tags, "driver_version",
			 sheet_text(sheet, sheet_column(sheet, "driver_version")));
	}
	g_ptr_array_add(smi->gpus, gpu);
	g_hash_table_insert(smi->gpus_by_identity, g_strdup(identity), gpu);
	return gpu;
}

/* dmon -o T gives only the time of day. */
static bool
lacks_date(const NvidiaSmi *smi)
{
	return smi->date == NO_COLUMN && !sheet_has(smi->log->sheet, "timestamp");
}

static GDateTime *
time_of_row(const NvidiaSmi *smi)
{
	const char *date = sheet_text(smi->log->sheet, smi->date);
	const char *time = sheet_text(smi->log->sheet, smi->time);
	g_autofree char *text = lacks_date(smi) ? g_strconcat("2000-01-01T", time, "Z", NULL)
						: g_strconcat(date, *date ? "T" : "", time, NULL);

	return strchr(time, ':') ? parse_time(text) : NULL;
}

/* Nanoseconds since the first row. */
static bool
read_time(NvidiaSmi *smi, double *time, GError **error)
{
	const Sheet *sheet = smi->log->sheet;
	Capture *capture = smi->log->capture;
	g_autoptr(GDateTime) now = time_of_row(smi);

	if (!now)
		return input_fail(sheet->input, error,
				  "'%.40s%s%.40s' is not a timestamp such as %s",
				  sheet_text(sheet, smi->date), smi->date == NO_COLUMN ? "" : " ",
				  sheet_text(sheet, smi->time),
				  lacks_date(smi) ? "16:02:12" : "2025/04/24 16:02:12.560");
	if (!smi->began) {
		smi->began = g_date_time_ref(now);
		if (!lacks_date(smi))
			capture->captured_at = texts_take(&capture->texts, format_time(now));
	}
	*time = (double)g_date_time_difference(now, smi->began) * MICROSECONDS;

	/* A time of day that leaps back has passed midnight. */
	if (lacks_date(smi))
		*time += DAY_NS * round((smi->latest - *time) / DAY_NS);
	smi->latest = *time;
	return true;
}

/* By the time a row is added, every GPU has had one. A single GPU is the device itself. */
static void
add_waiting_row(NvidiaSmi *smi, const Gpu *gpu)
{
	Capture *capture = smi->log->capture;

	log_add_row(smi->log, gpu->values, smi->gpus->len > 1 ? gpu->name : NULL, gpu->interval);
	capture->span_ns = MAX(capture->span_ns,
			       round_to_integer(gpu->interval.start + gpu->interval.duration));
}

static bool
read_row(NvidiaSmi *smi, GError **error)
{
	const Log *log = smi->log;
	Gpu *gpu = gpu_of_row(smi, error);
	Interval interval = { NAN, NAN };

	if (!gpu)
		return false;
	if (smi->time == NO_COLUMN) {
		interval = log_periodic_interval(log, gpu->rows);
	} else if (!read_time(smi, &interval.start, error)) {
		return false;
	} else if (gpu->rows) {
		interval.duration = interval.start - gpu->interval.start;
		if (interval.duration < 0 || interval.start > LONGEST_LOG_NS)
			return input_fail(
				log->sheet->input, error,
				"time runs backwards or leaps; the rows must be those of one log, in order");
		smi->bursts += interval.duration > 4 * gpu->interval.duration + 50 * MILLISECONDS;
		gpu->interval.duration = interval.duration;
	}
	if (gpu->rows++)
		add_waiting_row(smi, gpu);
	gpu->interval = interval;
	memcpy(gpu->values, log->values, (size_t)log->columns * sizeof(double));
	return true;
}

static bool
read_rows(NvidiaSmi *smi, GError **error)
{
	Log *log = smi->log;

	while (log_next_row(log)) {
		g_autoptr(GError) fault = NULL;

		if (read_row(smi, &fault))
			continue;
		if (log->sheet->ended || log->rows == 1) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
		capture_degrade(log->capture, STATUS_INCOMPLETE, "the last row is cut off");
	}
	for (size_t i = 0; i < smi->gpus->len; i++)
		if (((const Gpu *)smi->gpus->pdata[i])->rows)
			add_waiting_row(smi, smi->gpus->pdata[i]);
	if (!smi->identity_is_unique && smi->bursts >= 2 && smi->bursts * 20 >= log->rows)
		return fail(
			error, ERROR_INPUT,
			"%s: the rows come in bursts, as from several GPUs, and nothing tells them apart; add 'index' to --query-gpu",
			input_name(log->sheet->input));
	return true;
}

static bool
read_log(Log *log, GError **error)
{
	const Sheet *sheet = log->sheet;
	g_autoptr(GPtrArray) gpus = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) gpus_by_identity =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	NvidiaSmi smi = { log, NO_COLUMN, sheet_column(sheet, "timestamp"), .gpus = gpus,
			  .gpus_by_identity = gpus_by_identity };

	if (is_dmon_header(sheet)) {
		smi.date = sheet_column(sheet, "Date");
		smi.time = sheet_column(sheet, "Time");
	}
	nvidia_map_columns(log);
	find_identity(&smi);

	bool done = read_rows(&smi, error) && log_finish(log, error);

	g_clear_pointer(&smi.began, g_date_time_unref);
	return done;
}

static bool
read_with_header(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, FORMAT, error);

	return log && read_log(log, error);
}

const Format nvidia_smi_format = { "log of nvidia-smi", recognise, read_with_header };

/* The first line has a cell that is a number, perhaps with a unit. */
static bool
recognise_rows(const char *head, G_GNUC_UNUSED size_t size)
{
	return head_matches(
		head, "\\A\\s*(.*[,;\\t] *)?\"? *\\d[\\d.]*( ?(%|W|MiB|MHz))?\"? *([,;\\t]|$)");
}

static bool
read_without_header(Reading *reading, GError **error)
{
	g_auto(GStrv) titles = query_titles(reading->options->columns);
	g_autoptr(Log) log = log_new(reading, sheet_open_with_titles(reading->input, titles),
				     capture_new(FORMAT, RANK_MONITOR, FORMAT));

	return read_log(log, error);
}

const Format nvidia_smi_rows_format = { "log of nvidia-smi", recognise_rows, read_without_header };
