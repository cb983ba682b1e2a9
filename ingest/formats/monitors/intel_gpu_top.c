/* The names that intel_gpu_top uses, and its text (-l) and CSV (-c) forms. */
#include "intel_gpu_top.h"

#include "log.h"

#define TILE "(?:[- ](gt\\d+))?"

static const ChannelRule rules[] = {
	{ "freq(?:uency)?" TILE "(?: MHz)? req(?:uested)?", "gpu_freq_requested_mhz" },
	{ "freq(?:uency)?" TILE "(?: MHz)? act(?:ual)?", "gpu_freq_mhz" },
	{ "IRQ /s|interrupts count", "interrupts_per_s" },
	{ "RC6" TILE " (?:%|value)", "rc6_pct" },
	{ "power(?: W)? (?:gpu|W|value)", "gpu_power_w" },
	{ "power(?: W)? (?:pkg|package)", "package_power_w" },
	{ "IMC MiB/s rd|imc-bandwidth reads", "memory_read_mib_per_s" },
	{ "IMC MiB/s wr|imc-bandwidth writes", "memory_write_mib_per_s" },
	{ "(.+) (?:%|busy)", "engine_busy_pct" },
	{ "(.+) se(?:ma)?", "engine_semaphore_pct" },
	{ "(.+) wa(?:it)?", "engine_wait_pct" },
	{ 0 },
};

const char *
intel_engine_name(const char *name)
{
	static const Tag classes[] = {
		{ "render_3d", "rcs" }, { "blitter", "bcs" }, { "videoenhance", "vecs" },
		{ "video", "vcs" },	{ "compute", "ccs" },
	};
	const char *slash = strrchr(name, '/');
	bool has_instance = slash && !slash[1 + strspn(slash + 1, "0123456789")];
	g_autofree char *title =
		has_instance ? g_strndup(name, (size_t)(slash - name)) : g_strdup(name);
	const char *class = snake_case_name(title);

	for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
		if (same_text(class, classes[i].key))
			class = classes[i].value;
	return intern_printf("%s%s", class, has_instance ? slash + 1 : "");
}

void
intel_map_channels(LogChannel *channels, int count)
{
	channels_map(channels, count, rules);
	for (int i = 0; i < count; i++)
		if (g_str_has_prefix(channels[i].metric, "engine_"))
			channels[i].source = intel_engine_name(channels[i].source);
}

static bool
is_header(const Sheet *sheet)
{
	if (sheet->separator == ' ')
		return sheet_has(sheet, "%") && sheet_has(sheet, "se") && sheet_has(sheet, "wa");
	return sheet_has(sheet, "Freq MHz act") || sheet_has(sheet, "Freq GT0 MHz act") ||
	       sheet_has(sheet, "IRQ /s");
}

static bool
recognise(const char *head, G_GNUC_UNUSED size_t size)
{
	return sheet_recognise(head, is_header);
}

/* Groups may be a single space apart, so only the words themselves show where one ends. */
static GPtrArray *
split_groups(const Sheet *sheet, Texts *texts)
{
	GPtrArray *groups = g_ptr_array_new();
	g_auto(GStrv) words = sheet_split(sheet, sheet->upper_header ? sheet->upper_header : "");

	for (char **word = words; *word; word++) {
		if (groups->len && head_matches(*word, "^(MHz|GT\\d+|W|\\w+/s)$")) {
			void **last = &groups->pdata[groups->len - 1];

			*last = (char *)texts_printf(texts, "%s %s", (char *)*last, *word);
		} else {
			g_ptr_array_add(groups, (char *)texts_keep(texts, *word));
		}
	}
	return groups;
}

/* Gives the text form's items, on the second line, the names of their groups on the first. */
static bool
join_header_lines(Log *log, GError **error)
{
	g_autoptr(GPtrArray) groups = split_groups(log->sheet, &log->titles);
	size_t begun = 0;

	for (int column = 0; column < log->columns; column++) {
		const char *item = sheet_title(log->sheet, column);
		g_autofree char *pair =
			g_strconcat(sheet_title(log->sheet, column - 1), " ", item, NULL);

		begun += !head_matches(pair, "^(req act|gpu pkg|rd wr|% se|se wa)$");
		if (begun && begun <= groups->len)
			log->channels[column].title = texts_printf(
				&log->titles, "%s %s", (char *)groups->pdata[begun - 1], item);
	}
	return begun == groups->len ||
	       input_fail(log->sheet->input, error,
			  "this line has the items of %zu groups, but the line above names %u",
			  begun, groups->len);
}

static bool
read_table(Reading *reading, GError **error)
{
	g_autoptr(Log) log = log_open(reading, is_header, INTEL_GPU_TOP, error);

	if (!log || (log->sheet->separator == ' ' && !join_header_lines(log, error)))
		return false;
	intel_map_channels(log->channels, log->columns);
	while (log_next_row(log)) {
		/* The first row is printed at once, and covers next to no time. */
		Interval interval = log_periodic_interval(log, MAX(log->rows - 2, 0));

		if (log->rows == 1 && !isnan(interval.duration))
			interval.duration = 0;
		log_add_row(log, log->values, NULL, interval);
		log->capture->span_ns = round_to_integer(interval.start + interval.duration);
	}
	return log_finish(log, error);
}

const Format intel_table_format = { "table of intel_gpu_top", recognise, read_table };
