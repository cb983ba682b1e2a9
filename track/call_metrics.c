/* What the series of functions and programs are called, and how the policy treats them. */
#include "call_panel.h"

#include "framehouse/api_trace.h"

#include <inttypes.h>

char *
call_metric_name(const Culprit *culprit, const char *part)
{
	GString *name = g_string_new(culprit->function);

	if (culprit->program != ABSENT)
		g_string_append_printf(name, ".%" PRId64, culprit->program);
	if (culprit->shares_number)
		g_string_append_printf(name, ".%.*s", short_hash_length(culprit->shader),
				       culprit->shader);
	if (part)
		g_string_append_printf(name, ".%s", part);
	g_string_append_printf(name, ".%s_cost_ns", call_clock_name(culprit->clock));
	return g_string_free(name, FALSE);
}

char *
suspect_metric_name(const CallPanel *panel, const Suspect *suspect)
{
	const Culprit *culprit = &suspect->culprit;

	if (culprit->phase == CALL_PHASE_STARTUP)
		return call_metric_name(culprit,
					panel->aspect == ASPECT_LOW ? "startup" : "startup_total");
	if (panel->aspect == ASPECT_LOW)
		return call_metric_name(culprit, NULL);
	if (panel->aspect == ASPECT_HIGH)
		return call_metric_name(culprit, "slower_half");

	int64_t before = (panel->aspect - ASPECT_FIRST_STRETCH) * panel->stretch_frames;
	g_autofree char *frames = g_strdup_printf("frames_%" PRId64 "_%" PRId64, before + 1,
						  before + panel->stretch_frames);

	return call_metric_name(culprit, frames);
}

bool
is_of_all_calls(const Culprit *culprit, const char *metric)
{
	Culprit named = *culprit;

	named.shares_number = false;
	if (culprit->shader) {
		g_autofree char *hash =
			g_strndup(culprit->shader, (size_t)short_hash_length(culprit->shader));

		named.shares_number = strstr(metric, hash) != NULL;
	}

	g_autofree char *plain = call_metric_name(&named, NULL);

	return culprit->phase == CALL_PHASE_STARTUP || same_text(metric, plain);
}

bool
call_policy_find_totals(CallPolicy *policy, Store *store, const GArray *runs, GError **error)
{
	int64_t windows;

	if (!store_query_integer(store, "track/calls:windows",
				 BIND({ "runs", integer_list_value(runs) }), &windows, error))
		return false;
	policy->totals[CALL_CLOCK_CPU] = "cpu_cost_ns";
	policy->totals[CALL_CLOCK_GPU] = windows ? "frame_gpu_cost_ns" : "gpu_cost_ns";
	return true;
}

static Treatment
treatment_of_time(const CallPolicy *policy, const char *metric)
{
	return policy_treatment(policy->rules, policy->device, policy->workload, metric,
				(Metric){ .unit = "ns", .better = BETTER_LOWER });
}

Treatment
call_treatment(const CallPolicy *policy, const char *metric, CallClock clock, double least_pct)
{
	Treatment total = treatment_of_time(policy, policy->totals[clock]);
	Treatment own = treatment_of_time(policy, metric);

	/* A rule that is meant for these calls sets another threshold than their total has. */
	if (!own.names_threshold || own.threshold_pct == total.threshold_pct)
		own.threshold_pct = fmax(total.threshold_pct, least_pct);
	own.ignored |= total.ignored;
	return own;
}
