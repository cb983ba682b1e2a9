/* Every format, in the order in which they are tried. */
#include "../format.h"

extern const Format glretrace_format, harvest_record_format, harvest_comparison_format;
extern const Format results_format;
extern const Format __attribute__((weak)) trace_dat_format, trace_text_format, i915_perf_format;

static const Format *const formats[] = {
	&trace_dat_format, &i915_perf_format,	   &trace_text_format, &harvest_comparison_format,
	&glretrace_format, &harvest_record_format, &results_format,
};

const Format *
find_format(const char *head, size_t size)
{
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (formats[i] && formats[i]->recognise(head, size))
			return formats[i];
	return NULL;
}
