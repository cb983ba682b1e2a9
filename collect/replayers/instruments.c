#include "instruments.h"

const Instrument instruments[] = {
	{
		.name = "u-trace",
		.mode = "u-trace",
		.title = "u_trace",
		.function = "switch_on_u_trace",
		.advice = "only some of Mesa's hardware drivers have it",
	},
	{
		.name = "intel-measure",
		.mode = "intel-measure",
		.title = "INTEL_MEASURE",
		.function = "switch_on_intel_measure",
		.advice = "only Mesa's Intel drivers have it",
	},
	{
		.name = "overlay",
		.mode = "mesa-overlay",
		.title = "Mesa's overlay",
		.function = "switch_on_overlay",
		.advice = "the device needs the layer VK_LAYER_MESA_overlay",
		.needs = CAN_PRESENT_WITH_VULKAN,
	},
	{ 0 },
};

char *
instrument_preamble(const Instrument *instrument)
{
	if (!instrument)
		return g_strdup("");
	return g_strdup_printf("%s%s\n", embedded_file("collect/device/instruments.sh"),
			       instrument->function);
}
