#include "nvidia_smi.h"

#define UNIT "(?: \\[.*\\])?"

static const ChannelRule query_rules[] = {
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

/* The names are those that the same readings get from --query-gpu. */
static const ChannelRule dmon_rules[] = {
	{ "Date|Time|gpu", .flags = CHANNEL_TEXT },
	{ "pwr", "gpu_power_w" },
	{ "g?temp", "gpu_temp_c" },
	{ "mtemp", "gpu_memory_temp_c" },
	{ "sm", "gpu_busy_pct" },
	{ "mem", "gpu_memory_busy_pct" },
	{ "enc", "utilization_encoder_pct" },
	{ "dec", "utilization_decoder_pct" },
	{ "jpg", "utilization_jpeg_pct" },
	{ "ofa", "utilization_ofa_pct" },
	{ "pclk", "gpu_freq_mhz" },
	{ "mclk", "gpu_memory_freq_mhz" },
	{ "fb", "gpu_memory_used_bytes", MEBIBYTES },
	{ "bar1", "bar1_memory_used_bytes", MEBIBYTES },
	{ "ccpm", "protected_memory_used_bytes", MEBIBYTES },
	{ "rxpci", "pcie_read_mb_per_s" },
	{ "txpci", "pcie_write_mb_per_s" },
	{ "pviol", "power_violation_pct" },
	{ 0 },
};

bool
is_query_header(const Sheet *sheet)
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

/* pmon has these columns too, but a row for each process. */
bool
is_dmon_header(const Sheet *sheet)
{
	static const char *const pairs[][2] = {
		{ "pwr", "gtemp" }, { "pwr", "temp" },	  { "sm", "mem" },	{ "mclk", "pclk" },
		{ "fb", "bar1" },   { "pviol", "tviol" }, { "rxpci", "txpci" },
	};

	if (!sheet_has(sheet, "gpu") || sheet_has(sheet, "pid"))
		return false;
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		if (sheet_has(sheet, pairs[i][0]) && sheet_has(sheet, pairs[i][1]))
			return true;
	return false;
}

static const char *
unit_of_field(const char *field)
{
	static const struct {
		const char *pattern, *unit;
	} units[] = {
		{ "\\[", "" }, /* the user gave it */
		{ "^(utilization\\.|fan\\.speed)", " [%]" },
		{ "memory\\.(total|reserved|used|free)$", " [MiB]" },
		{ "power\\.(draw|.*limit)", " [W]" },
		{ "^clocks\\.", " [MHz]" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
		if (head_matches(field, units[i].pattern))
			return units[i].unit;
	return "";
}

GStrv
query_titles(const char *fields)
{
	GStrv titles = g_strsplit(fields, ",", MAX_COLUMNS);

	for (char **title = titles; *title; title++) {
		g_autofree char *field = g_strstrip(*title);

		*title = g_strconcat(field, unit_of_field(field), NULL);
	}
	return titles;
}

void
nvidia_map_columns(Log *log)
{
	log_map(log, is_dmon_header(log->sheet) ? dmon_rules : query_rules);
}
