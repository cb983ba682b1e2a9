/* The engines' loads and the memory that the workload's DRM clients add up to. */
#include "monitor.h"

/* A figure of one GPU, added up over the workload's clients. The texts are interned. */
typedef struct {
	const char *metric, *card, *part;
	double value;
} Total;

static double *
total_of(GArray *totals, const char *metric, const char *card, const char *part)
{
	Total blank = { intern(metric), card, intern(part) };

	for (size_t i = 0; i < totals->len; i++) {
		Total *total = &g_array_index(totals, Total, i);

		if (total->metric == blank.metric && total->card == card &&
		    total->part == blank.part)
			return &total->value;
	}
	g_array_append_val(totals, blank);
	return &g_array_index(totals, Total, totals->len - 1).value;
}

/* i915's engines get the names that they have in every other capture. */
static const char *
engine_name(const Client *client, const ClientEngine *engine)
{
	static const Tag i915_names[] = {
		{ "render", "rcs" },	     { "copy", "bcs" },	   { "video", "vcs" },
		{ "video-enhance", "vecs" }, { "compute", "ccs" },
	};

	for (size_t i = 0; same_text(client->driver, "i915") && i < G_N_ELEMENTS(i915_names); i++)
		if (same_text(engine->name, i915_names[i].key))
			return i915_names[i].value;
	return engine->name;
}

static double
busy_pct(const ClientEngine *then, const ClientEngine *now, int64_t elapsed_ns)
{
	double share = (now->busy_ns - then->busy_ns) / (double)elapsed_ns;

	if (isnan(share))
		share = (now->busy_cycles - then->busy_cycles) /
			(now->total_cycles - then->total_cycles);
	return 100 * share / now->capacity;
}

static void
total_engines(GArray *totals, const Period *interval, const Snapshot *from, const Client *client)
{
	const char *card = card_of_client(interval->readings, client);

	for (size_t i = 0; i < client->engines->len; i++) {
		const ClientEngine *now = &g_array_index(client->engines, ClientEngine, i);
		const ClientEngine *then = snapshot_engine(from, client, now->name);
		double busy = then ? busy_pct(then, now, interval->duration_ns) : NAN;

		if (isfinite(busy) && busy >= 0)
			*total_of(totals, "engine_busy_pct", card, engine_name(client, now)) +=
				busy;
	}
}

/* A GPU without a sensor for its load is as busy as its busiest engine. */
void
add_engine_loads(const Period *interval, const Snapshot *from, const Snapshot *to)
{
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));

	for (size_t i = 0; i < to->clients->len; i++)
		total_engines(totals, interval, from, &g_array_index(to->clients, Client, i));
	for (size_t i = 0, engines = totals->len; i < engines; i++) {
		const Total engine = g_array_index(totals, Total, i);

		if (!snapshot_value(to, "gpu_busy", engine.card)) {
			double *busiest = total_of(totals, "gpu_busy_pct", engine.card, "");

			*busiest = fmax(*busiest, engine.value);
		}
	}

	/* The clock is coarser than the counters, and some count a job only when it ends. */
	for (size_t i = 0; i < totals->len; i++) {
		const Total *total = &g_array_index(totals, Total, i);

		add_sample_of_part(interval, total->metric, total->card, total->part,
				   fmin(total->value, 100));
	}
}

/* What is resident is in use. Not every driver tells that from the total. */
static const char *
kind_in_use(const Client *client)
{
	for (size_t i = 0; i < client->memory->len; i++)
		if (same_text(g_array_index(client->memory, ClientMemory, i).kind, "resident"))
			return "resident";
	return "total";
}

static void
total_memory(GArray *totals, const char *card, const Client *client)
{
	const char *in_use = kind_in_use(client);

	for (size_t i = 0; i < client->memory->len; i++) {
		const ClientMemory *memory = &g_array_index(client->memory, ClientMemory, i);
		const char *metric =
			intern_printf("client_%s_%s_bytes", memory->region, memory->kind);

		*total_of(totals, metric, card, "") += memory->bytes;
		if (same_text(memory->kind, in_use))
			*total_of(totals, "gpu_memory_used_bytes", card, "") += memory->bytes;
	}
}

void
add_memory(const Period *interval, const Snapshot *snapshot)
{
	g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));

	for (size_t i = 0; i < snapshot->clients->len; i++) {
		const Client *client = &g_array_index(snapshot->clients, Client, i);

		total_memory(totals, card_of_client(interval->readings, client), client);
	}
	for (size_t i = 0; i < totals->len; i++) {
		const Total *total = &g_array_index(totals, Total, i);

		add_sample_of_part(interval, total->metric, total->card, "", total->value);
	}
}
