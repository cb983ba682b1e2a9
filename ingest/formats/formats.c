/* Every format, in the order in which they are tried. */
#include "../format.h"

#define WIDE_BYTES_CHECKED 32

extern const Format glretrace_format, harvest_record_format, harvest_comparison_format;
extern const Format piglit_format, intel_json_format, intel_table_format, intel_legacy_format;
extern const Format mangohud_format, mangohud_summary_format, presentmon_format;
extern const Format nvidia_smi_format, mesa_overlay_format, results_format;
extern const Format glretrace_failure_format, capframex_format, nvidia_smi_rows_format;
extern const Format trace_dat_format, trace_text_format, i915_perf_format, snapshots_format;
extern const Format api_trace_format, dump_format, shader_db_format, fossilize_format;
extern const Format perfetto_format, intel_measure_format, u_trace_format, renderdoc_format;
extern const Format gfxrecon_text_format, gfxrecon_json_format, google_benchmark_format;
extern const Format scenes_text_format, glmark2_csv_format, glmark2_xml_format;

static const Format *const formats[] = {
	&api_trace_format,
	&fossilize_format,
	&trace_dat_format,
	&i915_perf_format,
	&perfetto_format,
	&trace_text_format,
	&intel_measure_format,
	&u_trace_format,
	&renderdoc_format,
	&piglit_format, /* before glretrace, whose output it quotes */
	&intel_json_format,
	&capframex_format,
	&gfxrecon_json_format,
	&google_benchmark_format,
	&harvest_comparison_format,
	&glretrace_format,
	&harvest_record_format,
	&gfxrecon_text_format,
	&scenes_text_format,
	&glmark2_csv_format,
	&glmark2_xml_format,
	&results_format,
	&mangohud_format,
	&mangohud_summary_format,
	&presentmon_format,
	&intel_table_format,
	&intel_legacy_format,
	&nvidia_smi_format,
	&mesa_overlay_format,
	&snapshots_format,
	&shader_db_format,
	&glretrace_failure_format, /* any log may quote an error */
	&dump_format,		   /* and glretrace quotes the calls that it warns of */
};

const Format *
find_format(const char *head, size_t size, const IngestOptions *options)
{
	if (options->snapshots)
		return &snapshots_format;
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->recognise(head, size))
			return formats[i];
	if (options->columns && nvidia_smi_rows_format.recognise(head, size))
		return &nvidia_smi_rows_format;
	return NULL;
}

/* In UTF-16, each character of ASCII is its own byte and a zero. @low says which comes first. */
static bool
starts_as_wide_ascii(const char *head, size_t size, size_t low)
{
	for (size_t i = 0; i + 1 < MIN(size, WIDE_BYTES_CHECKED); i += 2) {
		char c = head[i + low];

		if (head[i + 1 - low] || !(g_ascii_isprint(c) || g_ascii_isspace(c)))
			return false;
	}
	return size >= WIDE_BYTES_CHECKED;
}

const char *
advice_on_unknown(const char *head, size_t size, const IngestOptions *options)
{
	if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff"))
		return "; if it is text in UTF-16, give --encoding UTF-16";
	if (starts_as_wide_ascii(head, size, 0))
		return "; if it is text in UTF-16, give --encoding UTF-16LE";
	if (starts_as_wide_ascii(head, size, 1))
		return "; if it is text in UTF-16, give --encoding UTF-16BE";
	if (strlen(head) < size)
		return "";
	if (options->columns)
		return "; for --columns, its first line must be a row of readings";
	if (nvidia_smi_rows_format.recognise(head, size))
		return "; if it is a log of nvidia-smi without a header, give its --query-gpu as --columns";
	return "";
}
