/* nvidia-smi --query-gpu=... --format=csv. A row is one GPU at one instant. */
#include "log.h"

#define MAX_GPUS 1024
#define UNIT "(?: \\[.*\\])?"

static const ChannelRule rules[] = {
	{ "timestamp|index|(?:gpu_)?(?:name|uuid|serial|bus_id)|pci\\..*|.*version.*|inforom\\..*",
	  .flags = CHANNEL_TEXT },
	{ "utilization\\.gpu" UNIT, "gpu_busy_pct" },
	{ "utilization\\.memory" UNIT, "gpu_memory_busy_pct" },
	{ "temperature\\.gpu", "gpu_temp_c" },
	{ "temperature\\.memory", "gpu_memory_temp_c" },
	{ "power\\.draw" UNIT, "gpu_power_w" },
	{ "power\\.draw\\.instant" UNIT, "gpu_power_w" }, /* more GPUs have it than the average */
	{ "power\\.draw\\.average" UNIT, "gpu_power_w" },
	{ "enforced\\.power\\.limit" UNIT, "gpu_power_limit_w" },
	{ "power\\.limit" UNIT, "gpu_power_limit_w" },
	{ "clocks\\.(?:current\\.graphics|gr)" UNIT, "gpu_freq_mhz" },
	{ "clocks\\.(?:current\\.)?sm" UNIT, "gpu_freq_mhz" },
	{ "clocks\\.(?:current\\.memory|mem)" UNIT, "gpu_memory_freq_mhz" },
	{ "memory\\.used" UNIT, "gpu_memory_used_bytes", MEBIBYTES },
	{ "memory\\.free" UNIT, "gpu_memory_free_bytes", MEBIBYTES },
	{ "memory\\.total" UNIT, "gpu_memory_total_bytes", MEBIBYTES },
	{ 0 },
};

/* A row holds until the GPU's next, so each waits for that. */
typedef struct {
	const char *name;
	int64_t rows;
	Interval interval; /* of the waiting row; until the next comes, it is as long as the last */
	double values[];
} Gpu;

typedef struct {
	Log *log;
	int timestamp, identity; /* columns */
	bool identity_is_unique;
	GPtrArray *gpus;
	GHashTable *gpus_by_identity;
	GDateTime *began;
	int64_t bursts; /* how often a long gap between rows followed a much shorter one */
} NvidiaSmi;

static bool
is_header(const Sheet *sheet)
{
	static const char *const families[] = { "utilization.", "temperature.", "power.draw",
						"power.limit",	"clocks.",	"memory.used",
						"fan.speed" };

	for (int column = 0; sheet->separator != ' ' && column < sheet_columns(sheet); column++) {
		const char *title = sheet_title(sheet, column);

		/* Prose and code have such words too, but more after them than a unit. */
		for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
			if (g_ascii_strncasecmp(title, families[i], strlen(families[i])) == 0 &&
			    head_matches(title,
					 "^(\\w+(\\.\\w+)+ \\[.+\\]|temperature\\.(gpu|memory))$"))
				return true;
	}
	return false;
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

static void
find_identity(NvidiaSmi *smi)
{
	static const char *const titles[] = { "index", "uuid", "pci.bus_id", "pci.bus", "serial" };

	smi->identity = NO_COLUMN;
	for (size_t i = 0; smi->identity == NO_COLUMN && i < G_N_ELEMENTS(titles); i++)
		smi->identity = sheet_column(smi->log->sheet, titles[i]);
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
	gpu->name = sheet_has(sheet, "index") ? intern_printf("gpu%s", identity)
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

/* Nanoseconds since the first row. */
static bool
read_timestamp(NvidiaSmi *smi, double *time, GError **error)
{
	const char *text = sheet_text(smi->log->sheet, smi->timestamp);
	g_autofree char *iso = g_strdelimit(g_strdup(text), "/", '-');
	g_autoptr(GDateTime) now = strchr(iso, ':') ? parse_time(iso) : NULL;

	if (!now)
		return input_fail(smi->log->sheet->input, error,
				  "'%.40s' is not a timestamp such as 2025/04/24 16:02:12.560",
				  text);
	if (!smi->began) {
		smi->began = g_date_time_ref(now);
		smi->log->capture->captured_at =
			texts_take(&smi->log->capture->texts, format_time(now));
	}
	*time = (double)g_date_time_difference(now, smi->began) * MICROSECONDS;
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
	if (smi->timestamp == NO_COLUMN) {
		interval = log_periodic_interval(log, gpu->rows);
	} else if (!read_timestamp(smi, &interval.start, error)) {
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
read_nvidia_smi(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, "nvidia-smi", error);

	if (!log)
		return false;

	g_autoptr(GPtrArray) gpus = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) gpus_by_identity =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	NvidiaSmi smi = { log, sheet_column(log->sheet, "timestamp"), .gpus = gpus,
			  .gpus_by_identity = gpus_by_identity };

	log_map(log, rules);
	find_identity(&smi);

	bool done = read_rows(&smi, error) && log_finish(log, error);

	g_clear_pointer(&smi.began, g_date_time_unref);
	return done;
}

const Format nvidia_smi_format = { "log of nvidia-smi", recognise, read_nvidia_smi };
