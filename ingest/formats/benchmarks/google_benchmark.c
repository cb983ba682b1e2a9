#include "../../format.h"

static bool
recognise(G_GNUC_UNUSED const char *head, G_GNUC_UNUSED size_t size)
{
	return false;
}

const Format google_benchmark_format = { "google_benchmark", recognise, NULL };
