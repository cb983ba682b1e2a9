/* The figures of `engines`, as docs/kernel-traces.md defines them. */
#include "framehouse/request.h"
#include "framehouse/stats.h"

/* How far back a span looks for its place before the sorting is left to the end. */
#define NEARBY_SPANS 32

typedef enum {
	SCOPE_ENGINE,
	SCOPE_VIRTUAL,
	SCOPE_GPU,
	SCOPE_PROCESS,
	SCOPE_CONTEXT,
	SCOPE_COUNT,
} Scope;

static const char *const scope_names[] = { "engine", "virtual", "gpu", "process", "context" };

typedef struct {
	int64_t count;
	double sum;
} Sum;

typedef struct {
	Scope scope;
	const char *engine, *process;
	int64_t context;
} GroupKey;

typedef struct {
	GroupKey key;
	const char *first_process;
	bool timed;
	int64_t requests, preemptions, busy_ns, wait_ns;
	Sum batch, queued, runnable, submit, execute, save, queue_latency;
	Sketch queue_latencies, latencies;
} UsageGroup;

struct EngineUsage {
	TimeRange window;
	UsageGrouping grouping;
	GHashTable *groups;
	UsageGroup *recent[SCOPE_COUNT];
	GArray *spans; /* TimeRange, of all engines */
	bool unsorted;
	bool saw_waits;
	int64_t requests, batches;
};

TimeRange
request_life(const Request *request)
{
	const int64_t times[] = { request->queued_at_ns,    request->ready_at_ns,
				  request->handed_at_ns,    request->started_at_ns,
				  request->signalled_at_ns, request->ended_at_ns };
	TimeRange life = { ABSENT, ABSENT };

	for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
		if (times[i] != ABSENT && (life.start_ns == ABSENT || times[i] < life.start_ns))
			life.start_ns = times[i];
		life.end_ns = MAX(life.end_ns, times[i]);
	}
	if (life.end_ns == ABSENT)
		life.start_ns = life.end_ns = request->retired_at_ns;
	return life;
}

static guint
hash_key(const void *data)
{
	const GroupKey *key = data;

	return ((g_direct_hash(key->engine) * 31 + g_direct_hash(key->process)) * 31 +
		(guint)key->context) *
		       31 +
	       key->scope;
}

static gboolean
same_key(const void *a, const void *b)
{
	const GroupKey *x = a, *y = b;

	return x->scope == y->scope && x->engine == y->engine && x->process == y->process &&
	       x->context == y->context;
}

static void
group_free(void *data)
{
	UsageGroup *group = data;

	sketch_release(&group->queue_latencies);
	sketch_release(&group->latencies);
	g_free(group);
}

EngineUsage *
engine_usage_new(TimeRange window, UsageGrouping grouping)
{
	EngineUsage *usage = g_new0(EngineUsage, 1);

	usage->window = window;
	usage->grouping = grouping;
	usage->groups = g_hash_table_new_full(hash_key, same_key, group_free, NULL);
	usage->spans = g_array_new(FALSE, FALSE, sizeof(TimeRange));
	return usage;
}

void
engine_usage_free(EngineUsage *usage)
{
	if (!usage)
		return;
	g_hash_table_unref(usage->groups);
	g_array_unref(usage->spans);
	g_free(usage);
}

static UsageGroup *
group_of(EngineUsage *usage, GroupKey key)
{
	UsageGroup *group = usage->recent[key.scope];

	if (!group || !same_key(group, &key))
		group = g_hash_table_lookup(usage->groups, &key);
	if (!group) {
		group = g_new0(UsageGroup, 1);
		group->key = key;
		g_hash_table_add(usage->groups, group);
	}
	return usage->recent[key.scope] = group;
}

/* The groups in which something counts, ending with NULL. */
typedef struct {
	UsageGroup *each[4];
} Groups;

static Groups
groups_of(EngineUsage *usage, const RequestInterval *part)
{
	const char *place = part->engine ? part->engine : part->virtual_engine;
	Groups groups = { 0 };
	UsageGroup **next = groups.each;

	if (part->engine)
		*next++ = group_of(usage, (GroupKey){ SCOPE_ENGINE, part->engine, NULL, ABSENT });
	if (part->virtual_engine)
		*next++ = group_of(usage, (GroupKey){ SCOPE_VIRTUAL, part->virtual_engine, NULL,
						      part->context });
	if (place && usage->grouping == GROUP_BY_PROCESS)
		*next = group_of(usage, (GroupKey){ SCOPE_PROCESS, place, part->process, ABSENT });
	if (place && usage->grouping == GROUP_BY_CONTEXT)
		*next = group_of(usage, (GroupKey){ SCOPE_CONTEXT, place, NULL, part->context });
	return groups;
}

static int64_t
time_between(int64_t start, int64_t end)
{
	return start == ABSENT || end == ABSENT ? ABSENT : MAX(end - start, 0);
}

static int64_t
time_in_window(const EngineUsage *usage, int64_t start, int64_t end)
{
	if (start == ABSENT || end == ABSENT)
		return ABSENT;
	return time_between(MAX(start, usage->window.start_ns), MIN(end, usage->window.end_ns));
}

static void
total_add(Sum *total, int64_t value)
{
	if (value == ABSENT)
		return;
	total->count++;
	total->sum += (double)value;
}

static void
add_saturating(int64_t *sum, int64_t value)
{
	*sum += MIN(value, INT64_MAX - *sum);
}

static void
add_latency(Sketch *latencies, int64_t value)
{
	if (value != ABSENT)
		sketch_add(latencies, MIN(value, SKETCH_MAX));
}

/* Spans come nearly in order, and those of a busy GPU touch, so few are kept or moved. */
static void
keep_span(EngineUsage *usage, TimeRange span)
{
	TimeRange *spans = (TimeRange *)(void *)usage->spans->data;
	guint count = usage->spans->len, place = count;

	while (place > 0 && count - place < NEARBY_SPANS &&
	       spans[place - 1].start_ns > span.start_ns)
		place--;
	if (place > 0 && spans[place - 1].start_ns > span.start_ns) {
		usage->unsorted = true;
	} else if (place > 0 && spans[place - 1].end_ns >= span.start_ns) {
		spans[place - 1].end_ns = MAX(spans[place - 1].end_ns, span.end_ns);
		return;
	}
	g_array_insert_val(usage->spans, place, span);
}

static void
add_interval(EngineUsage *usage, const Groups *groups, const RequestInterval *interval)
{
	int64_t time = time_in_window(usage, interval->start_ns, interval->end_ns);

	for (UsageGroup *const *group = groups->each; *group; group++) {
		if (interval->kind == INTERVAL_PREEMPTED)
			total_add(&(*group)->runnable, time);
		else
			add_saturating(interval->kind == INTERVAL_HELD ? &(*group)->busy_ns
								       : &(*group)->wait_ns,
				       time);
	}
	if (interval->kind == INTERVAL_HELD && time > 0) {
		int64_t start = MAX(interval->start_ns, usage->window.start_ns);

		keep_span(usage, (TimeRange){ start, start + time });
	}
}

void
engine_usage_add_interval(EngineUsage *usage, const RequestInterval *interval)
{
	Groups groups = groups_of(usage, interval);

	add_interval(usage, &groups, interval);
}

static void
count_request(const EngineUsage *usage, UsageGroup *group, const Request *request)
{
	int64_t queued = request->queued_at_ns, started = request->started_at_ns;
	/* Only i915 says when a request became runnable. Elsewhere the hand-over proves it. */
	int64_t ready =
		request->ready_at_ns != ABSENT ? request->ready_at_ns : request->handed_at_ns;

	group->requests++;
	if (!group->first_process)
		group->first_process = request->process;
	if (request->preemptions != ABSENT)
		group->preemptions += request->preemptions;
	total_add(&group->batch, request->gpu_ns);
	total_add(&group->queued, time_in_window(usage, queued, ready));
	total_add(&group->runnable, time_in_window(usage, ready, started));
	total_add(&group->submit, time_between(queued, ready));
	total_add(&group->execute, time_between(ready, started));
	if (request->ended_at_ns > request->signalled_at_ns)
		total_add(&group->save,
			  time_between(request->signalled_at_ns, request->ended_at_ns));
	total_add(&group->queue_latency, time_between(queued, started));
	add_latency(&group->queue_latencies, time_between(queued, started));
	add_latency(&group->latencies, time_between(queued, request->ended_at_ns));
}

void
engine_usage_add_request(EngineUsage *usage, const Request *request)
{
	TimeRange life = request_life(request);
	bool timed = request->gpu_ns != ABSENT;
	bool inside =
		life.end_ns >= usage->window.start_ns && life.start_ns <= usage->window.end_ns;
	RequestInterval span = { request->engine,  request->virtual_engine, request->process,
				 request->context, request->seqno,	    INTERVAL_HELD };
	Groups groups = groups_of(usage, &span);

	usage->saw_waits |= request->wait_ns != ABSENT;
	usage->requests += inside;
	usage->batches += inside && timed;
	for (UsageGroup **group = groups.each; *group; group++) {
		(*group)->timed |= timed;
		if (inside)
			count_request(usage, *group, request);
	}
	if (request->spans == 1) {
		span.start_ns = request->started_at_ns;
		span.end_ns = request->started_at_ns + request->gpu_ns;
		add_interval(usage, &groups, &span);
	}
}

static int
compare_spans(const void *a, const void *b)
{
	const TimeRange *x = a, *y = b;

	return COMPARE(x->start_ns, y->start_ns);
}

static int64_t
time_with_any_engine_busy(EngineUsage *usage)
{
	int64_t busy = 0, reached = INT64_MIN;

	if (usage->unsorted)
		g_array_sort(usage->spans, compare_spans);
	for (guint i = 0; i < usage->spans->len; i++) {
		TimeRange span = g_array_index(usage->spans, TimeRange, i);

		busy += time_between(MAX(span.start_ns, reached), span.end_ns);
		reached = MAX(reached, span.end_ns);
	}
	return busy;
}

static double
mean(Sum total)
{
	return total.count ? total.sum / (double)total.count : NAN;
}

static double
share(const EngineUsage *usage, bool known, double time)
{
	int64_t length = usage->window.end_ns - usage->window.start_ns;

	return known && length > 0 ? 100 * time / (double)length : NAN;
}

static EngineSummary
summarise(const EngineUsage *usage, const UsageGroup *group)
{
	Scope scope = group->key.scope;
	bool waits = usage->saw_waits && scope != SCOPE_GPU;
	double busy_pct = share(usage, group->timed, (double)group->busy_ns);

	return (EngineSummary){
		.scope = scope_names[scope],
		.engine = group->key.engine,
		.context = group->key.context,
		.process = scope == SCOPE_ENGINE ? NULL : group->first_process,
		.requests = group->requests,
		.batches = group->timed ? group->batch.count : ABSENT,
		.batch_ns = scope == SCOPE_GPU ? NAN : mean(group->batch),
		.busy_ns = group->timed ? group->busy_ns : ABSENT,
		.wait_ns = waits ? group->wait_ns : ABSENT,
		.busy_pct = busy_pct,
		.idle_pct = scope == SCOPE_ENGINE || scope == SCOPE_GPU ? 100 - busy_pct : NAN,
		.runnable_pct = share(usage, group->runnable.count, group->runnable.sum),
		.queued_pct = share(usage, group->queued.count, group->queued.sum),
		.wait_pct = share(usage, waits, (double)group->wait_ns),
		.submit_ns = mean(group->submit),
		.execute_ns = mean(group->execute),
		.save_ns = mean(group->save),
		.queue_latency_ns = mean(group->queue_latency),
		.queue_p50_ns = sketch_quantile(&group->queue_latencies, 0.5),
		.queue_p90_ns = sketch_quantile(&group->queue_latencies, 0.9),
		.queue_p99_ns = sketch_quantile(&group->queue_latencies, 0.99),
		.latency_p50_ns = sketch_quantile(&group->latencies, 0.5),
		.latency_p90_ns = sketch_quantile(&group->latencies, 0.9),
		.latency_p99_ns = sketch_quantile(&group->latencies, 0.99),
		.preemptions = group->preemptions ? group->preemptions : ABSENT,
	};
}

/* By scope and engine, and then the busiest first. */
static int
compare_groups(const void *a, const void *b)
{
	const UsageGroup *x = a, *y = b;

	if (x->key.scope != y->key.scope)
		return x->key.scope < y->key.scope ? -1 : 1;
	if (x->key.engine != y->key.engine)
		return compare_versions(x->key.engine, y->key.engine);
	if (x->key.scope != SCOPE_VIRTUAL && x->busy_ns != y->busy_ns)
		return x->busy_ns > y->busy_ns ? -1 : 1;
	if (x->key.context != y->key.context)
		return x->key.context < y->key.context ? -1 : 1;
	return g_strcmp0(x->key.process, y->key.process);
}

GArray *
engine_usage_summarise(EngineUsage *usage)
{
	GArray *summaries = g_array_new(FALSE, FALSE, sizeof(EngineSummary));
	UsageGroup *gpu = group_of(usage, (GroupKey){ SCOPE_GPU, NULL, NULL, ABSENT });
	g_autoptr(GList) groups = g_list_sort(g_hash_table_get_keys(usage->groups), compare_groups);

	gpu->requests = usage->requests;
	gpu->batch.count = usage->batches;
	gpu->busy_ns = time_with_any_engine_busy(usage);
	for (const GList *each = groups; each; each = each->next) {
		const UsageGroup *group = each->data;
		EngineSummary summary = summarise(usage, group);

		/* The engines sort before the GPU. One that was idle throughout keeps its row. */
		gpu->timed |= group->timed;
		if (group->requests || group->wait_ns || group == gpu ||
		    (group->timed && group->key.scope == SCOPE_ENGINE))
			g_array_append_val(summaries, summary);
	}
	return summaries;
}
