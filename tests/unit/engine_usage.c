#include "framehouse/request.h"

#define assert_near(value, expected) g_assert_cmpfloat_with_epsilon(value, expected, 1e-9)

static Request
blank_request(const char *engine, const char *process)
{
	return (Request){
		.engine = intern(engine),
		.process = intern(process),
		.context = 1,
		.queued_at_ns = ABSENT,
		.ready_at_ns = ABSENT,
		.handed_at_ns = ABSENT,
		.started_at_ns = ABSENT,
		.signalled_at_ns = ABSENT,
		.ended_at_ns = ABSENT,
		.retired_at_ns = ABSENT,
		.gpu_ns = ABSENT,
		.wait_ns = ABSENT,
		.preemptions = ABSENT,
	};
}

/* One that has the engine from its start to its end. */
static Request
timed_request(const char *engine, const char *process, int64_t queued, int64_t ready,
	      int64_t started, int64_t ended)
{
	Request request = blank_request(engine, process);

	request.queued_at_ns = queued;
	request.ready_at_ns = ready;
	request.started_at_ns = started;
	request.ended_at_ns = ended;
	request.gpu_ns = ended - started;
	request.spans = 1;
	return request;
}

static GArray *
summarise(TimeRange window, UsageGrouping grouping, const Request *requests, size_t count)
{
	g_autoptr(EngineUsage) usage = engine_usage_new(window, grouping);

	for (size_t i = 0; i < count; i++)
		engine_usage_add_request(usage, &requests[i]);
	return engine_usage_summarise(usage);
}

static const EngineSummary *
row_at(const GArray *rows, size_t place, const char *scope, const char *engine)
{
	g_assert_cmpuint(place, <, rows->len);

	const EngineSummary *row = &g_array_index(rows, EngineSummary, place);

	g_assert_cmpstr(row->scope, ==, scope);
	g_assert_cmpstr(row->engine, ==, engine);
	return row;
}

static void
test_life(void)
{
	Request request = blank_request("gfx", "game");

	g_assert_cmpint(request_life(&request).end_ns, ==, ABSENT);
	request.retired_at_ns = 900;
	g_assert_cmpint(request_life(&request).start_ns, ==, 900);
	g_assert_cmpint(request_life(&request).end_ns, ==, 900);
	request.handed_at_ns = 20;
	request.signalled_at_ns = 50;
	g_assert_cmpint(request_life(&request).start_ns, ==, 20);
	g_assert_cmpint(request_life(&request).end_ns, ==, 50);
}

static void
test_stages(void)
{
	Request requests[] = {
		timed_request("gfx", "menu", 0, 10, 100, 200),
		timed_request("gfx", "game", 50, 80, 200, 500),
		timed_request("copy", "game", 400, ABSENT, 450, 650),
	};

	requests[1].signalled_at_ns = 480;
	requests[2].handed_at_ns = 420;

	g_autoptr(GArray) rows = summarise((TimeRange){ 0, 1000 }, GROUP_BY_PROCESS, requests,
					   G_N_ELEMENTS(requests));
	const EngineSummary *gfx = row_at(rows, 1, "engine", "gfx");

	g_assert_cmpint(gfx->requests, ==, 2);
	g_assert_cmpint(gfx->batches, ==, 2);
	g_assert_cmpint(gfx->busy_ns, ==, 100 + 300);
	assert_near(gfx->batch_ns, 200);
	assert_near(gfx->busy_pct, 40);
	assert_near(gfx->idle_pct, 60);
	assert_near(gfx->queued_pct, (10 + 30) / 10.0);
	assert_near(gfx->runnable_pct, (90 + 120) / 10.0);
	assert_near(gfx->submit_ns, 20);
	assert_near(gfx->execute_ns, 105);
	assert_near(gfx->save_ns, 20);
	assert_near(gfx->queue_latency_ns, 125);
	assert_near(gfx->queue_p90_ns, 100 + 0.9 * (150 - 100));
	assert_near(gfx->latency_p50_ns, (200 + 450) / 2.0);
	g_assert_cmpint(gfx->wait_ns, ==, ABSENT);
	g_assert_cmpint(gfx->preemptions, ==, ABSENT);

	/* Its hand-over stands in for the time at which it was ready. */
	assert_near(row_at(rows, 0, "engine", "copy")->submit_ns, 20);
	/* The engines overlap from 450 to 500. */
	g_assert_cmpint(row_at(rows, 2, "gpu", NULL)->busy_ns, ==, 650 - 100);
	g_assert_cmpstr(row_at(rows, 3, "process", "copy")->process, ==, "game");
	g_assert_cmpstr(row_at(rows, 4, "process", "gfx")->process, ==, "game");
	g_assert_cmpint(row_at(rows, 5, "process", "gfx")->busy_ns, ==, 100);
	g_assert_cmpuint(rows->len, ==, 6);
}

/* Shares are cut to the window; means are of whole requests. */
static void
test_window(void)
{
	const Request requests[] = {
		timed_request("gfx", "game", 0, 50, 60, 120),
		timed_request("gfx", "game", 150, 160, 190, 290),
		timed_request("gfx", "game", 201, 210, 290, 300),
		timed_request("copy", "game", 0, 0, 0, 99),
	};
	g_autoptr(GArray) rows = summarise((TimeRange){ 100, 200 }, GROUP_BY_PROCESS, requests,
					   G_N_ELEMENTS(requests));
	const EngineSummary *copy = row_at(rows, 0, "engine", "copy");
	const EngineSummary *gfx = row_at(rows, 1, "engine", "gfx");

	g_assert_cmpint(gfx->requests, ==, 2);
	assert_near(gfx->busy_pct, 20 + 10);
	assert_near(gfx->queued_pct, 10);
	assert_near(gfx->batch_ns, (60 + 100) / 2.0);
	assert_near(gfx->submit_ns, (50 + 10) / 2.0);

	/* An idle engine keeps its row, but its process has none. */
	g_assert_cmpint(copy->requests, ==, 0);
	assert_near(copy->idle_pct, 100);
	row_at(rows, 3, "process", "gfx");
	g_assert_cmpuint(rows->len, ==, 4);
}

static void
test_unmeasured_is_absent(void)
{
	Request request = blank_request("gfx", "game");

	request.queued_at_ns = 10;

	g_autoptr(GArray) rows = summarise((TimeRange){ 0, 100 }, GROUP_BY_ENGINE, &request, 1);
	const EngineSummary *gfx = row_at(rows, 0, "engine", "gfx");

	g_assert_cmpint(gfx->requests, ==, 1);
	g_assert_cmpint(gfx->batches, ==, ABSENT);
	g_assert_cmpint(gfx->busy_ns, ==, ABSENT);
	g_assert_true(isnan(gfx->busy_pct) && isnan(gfx->idle_pct) && isnan(gfx->queued_pct));
	g_assert_true(isnan(gfx->queue_latency_ns) && isnan(gfx->latency_p50_ns));
	g_assert_cmpint(row_at(rows, 1, "gpu", NULL)->busy_ns, ==, ABSENT);
	g_assert_cmpuint(rows->len, ==, 2);
}

static void
test_empty_window(void)
{
	Request request = timed_request("gfx", "game", 0, 0, 0, 100);
	g_autoptr(GArray) rows = summarise((TimeRange){ 50, 50 }, GROUP_BY_ENGINE, &request, 1);

	g_assert_cmpint(row_at(rows, 0, "engine", "gfx")->busy_ns, ==, 0);
	g_assert_true(isnan(row_at(rows, 0, "engine", "gfx")->busy_pct));
}

/* A request of a virtual engine is preempted on one physical engine, and ends on another. */
static void
test_intervals(void)
{
	const char *first = intern("vcs0"), *second = intern("vcs1"), *virtual = intern("video");
	Request request = timed_request("vcs1", "player", 0, 0, 10, 90);
	const RequestInterval intervals[] = {
		{ second, virtual, request.process, 1, 0, INTERVAL_HELD, 60, 90 },
		{ second, virtual, request.process, 1, 0, INTERVAL_PREEMPTED, 30, 60 },
		{ first, virtual, request.process, 1, 0, INTERVAL_HELD, 10, 30 },
		{ second, virtual, request.process, 1, 0, INTERVAL_WAITED, 85, 120 },
	};
	Request other = timed_request("vcs0", "player", 30, 30, 30, 35);
	g_autoptr(EngineUsage) usage = engine_usage_new((TimeRange){ 0, 100 }, GROUP_BY_CONTEXT);

	request.virtual_engine = virtual;
	request.spans = 2;
	request.gpu_ns = 50;
	request.wait_ns = 35;
	request.preemptions = 1;
	other.context = 2;
	for (size_t i = 0; i < G_N_ELEMENTS(intervals); i++)
		engine_usage_add_interval(usage, &intervals[i]);
	engine_usage_add_request(usage, &request);
	engine_usage_add_request(usage, &other);

	g_autoptr(GArray) rows = engine_usage_summarise(usage);
	const EngineSummary *whole = row_at(rows, 2, "virtual", "video");

	g_assert_cmpint(row_at(rows, 0, "engine", "vcs0")->busy_ns, ==, 20 + 5);
	g_assert_cmpint(row_at(rows, 0, "engine", "vcs0")->wait_ns, ==, 0);
	g_assert_cmpint(row_at(rows, 1, "engine", "vcs1")->busy_ns, ==, 30);
	g_assert_cmpint(whole->busy_ns, ==, 50);
	g_assert_cmpint(whole->wait_ns, ==, 100 - 85);
	g_assert_cmpint(whole->preemptions, ==, 1);
	assert_near(whole->runnable_pct, 10 + 30);
	g_assert_cmpint(row_at(rows, 3, "gpu", NULL)->busy_ns, ==, 55);
	g_assert_cmpint(row_at(rows, 4, "context", "vcs0")->context, ==, 2);
}

#define ENGINES 3
#define LENGTH_NS 4000

/* Visits every nanosecond. A NULL @engine stands for any. */
static int64_t
count_busy_ns(const GArray *requests, const char *engine, TimeRange window)
{
	bool busy[LENGTH_NS] = { false };
	int64_t count = 0;

	for (size_t i = 0; i < requests->len; i++) {
		const Request *request = &g_array_index(requests, Request, i);

		if (engine && !same_text(request->engine, engine))
			continue;
		for (int64_t now = request->started_at_ns; now < request->ended_at_ns; now++)
			busy[now] = true;
	}
	for (int64_t now = window.start_ns; now < window.end_ns; now++)
		count += busy[now];
	return count;
}

static int
compare_starts(const void *a, const void *b)
{
	return COMPARE(((const Request *)a)->started_at_ns, ((const Request *)b)->started_at_ns);
}

/* Each is swapped with one up to @reach places further on. */
static void
disorder(GArray *requests, GRand *random, int reach)
{
	Request *each = &g_array_index(requests, Request, 0);
	int count = (int)requests->len;

	for (int i = 0; i < count; i++) {
		int other = g_rand_int_range(random, i, MIN(i + reach + 1, count));
		Request moved = each[i];

		each[i] = each[other];
		each[other] = moved;
	}
}

static void
test_busy_time_in_any_order(void)
{
	static const char *const engines[ENGINES] = { "a", "b", "c" };
	static const int reaches[] = { 0, 3, 40, LENGTH_NS };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (size_t trial = 0; trial < 200; trial++) {
		g_autoptr(GArray) requests = g_array_new(FALSE, FALSE, sizeof(Request));
		TimeRange window = { g_rand_int_range(random, 0, 1000),
				     g_rand_int_range(random, 3000, LENGTH_NS) };

		for (size_t i = 0; i < ENGINES; i++) {
			for (int64_t now = 0; now < LENGTH_NS - 100;) {
				int64_t start = now + g_rand_int_range(random, 0, 60);
				int64_t end = start + g_rand_int_range(random, 0, 30);
				Request request =
					timed_request(engines[i], "game", now, now, start, end);

				g_array_append_val(requests, request);
				now = end;
			}
		}
		g_array_sort(requests, compare_starts);
		disorder(requests, random, reaches[trial % G_N_ELEMENTS(reaches)]);

		g_autoptr(GArray) rows =
			summarise(window, GROUP_BY_ENGINE, &g_array_index(requests, Request, 0),
				  requests->len);

		for (size_t i = 0; i < ENGINES; i++)
			g_assert_cmpint(row_at(rows, i, "engine", engines[i])->busy_ns, ==,
					count_busy_ns(requests, engines[i], window));
		g_assert_cmpint(row_at(rows, ENGINES, "gpu", NULL)->busy_ns, ==,
				count_busy_ns(requests, NULL, window));
	}
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/engine-usage/life", test_life);
	g_test_add_func("/engine-usage/stages", test_stages);
	g_test_add_func("/engine-usage/window", test_window);
	g_test_add_func("/engine-usage/unmeasured-is-absent", test_unmeasured_is_absent);
	g_test_add_func("/engine-usage/empty-window", test_empty_window);
	g_test_add_func("/engine-usage/intervals", test_intervals);
	g_test_add_func("/engine-usage/busy-time-in-any-order", test_busy_time_in_any_order);
	return g_test_run();
}
