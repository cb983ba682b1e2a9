/* Every format, in the order in which they are tried. */
#include "../format.h"

extern const Format glretrace_format, harvest_record_format, harvest_comparison_format;
extern const Format piglit_format, intel_json_format, intel_table_format, intel_legacy_format;
extern const Format mangohud_format, mangohud_summary_format, presentmon_format;
extern const Format nvidia_smi_format, mesa_overlay_format, results_format;
extern const Format trace_dat_format, trace_text_format, i915_perf_format;

static const Format *const formats[] = {
	&trace_dat_format,	  &i915_perf_format,
	&trace_text_format,	  &piglit_format, /* before glretrace, whose output it quotes */
	&intel_json_format,	  &harvest_comparison_format,
	&glretrace_format,	  &harvest_record_format,
	&results_format,	  &mangohud_format,
	&mangohud_summary_format, &presentmon_format,
	&intel_table_format,	  &intel_legacy_format,
	&nvidia_smi_format,	  &mesa_overlay_format,
};

const Format *
find_format(const char *head, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i]->recognise(head, size))
			return formats[i];
	return NULL;
}
