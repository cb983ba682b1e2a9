/* Results come in order, also where work has work of its own, and a queue can be left at any time.
 */
#include "framehouse/work_queue.h"

typedef struct {
	Crew *crew;
	int64_t first, count, sum;
} Range;

static Range *
range_new(Crew *crew, int64_t first, int64_t count)
{
	return g_memdup2(&(Range){ crew, first, count, 0 }, sizeof(Range));
}

/* Sums the numbers of a range, in ten parts if it is long. */
static void
sum_range(void *item)
{
	Range *range = item;

	if (range->count == 1) {
		range->sum = range->first;
		return;
	}

	g_autoptr(WorkQueue) parts = work_queue_new(range->crew, sum_range, g_free);
	const int64_t tenth = range->count / 10;

	for (int64_t i = 0; i < 10; i++)
		work_queue_push(parts, range_new(range->crew, range->first + i * tenth, tenth));
	for (int64_t i = 0; i < 10; i++) {
		g_autofree Range *part = work_queue_pop(parts);

		g_assert_cmpint(part->first, ==, range->first + i * tenth);
		range->sum += part->sum;
	}
}

static void
test_nested_work(void)
{
	for (size_t threads = 1; threads <= 8; threads *= 2) {
		g_autoptr(Crew) crew = crew_new(threads);
		g_autoptr(WorkQueue) queue = work_queue_new(crew, sum_range, g_free);

		for (int64_t i = 0; i < 20; i++)
			work_queue_push(queue, range_new(crew, 1000 * i, 1000));
		for (int64_t i = 0; i < 20; i++) {
			g_assert_true(work_queue_wait(queue, INT64_C(60) * G_USEC_PER_SEC));

			g_autofree Range *range = work_queue_pop(queue);

			g_assert_cmpint(range->sum, ==, 1000 * (1000 * i) + 999 * 1000 / 2);
		}
	}
}

static int freed;

static void
count_and_free(void *item)
{
	freed++;
	g_free(item);
}

static void
test_leaving_early(void)
{
	g_autoptr(Crew) crew = crew_new(3);
	WorkQueue *queue = work_queue_new(crew, sum_range, count_and_free);

	for (int i = 0; i < 50; i++)
		work_queue_push(queue, range_new(crew, 0, 1000));
	g_assert_true(work_queue_is_full(queue));
	g_free(work_queue_pop(queue));
	work_queue_free(queue);
	g_assert_cmpint(freed, ==, 49);
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/work-queue/nested", test_nested_work);
	g_test_add_func("/work-queue/leaving-early", test_leaving_early);
	return g_test_run();
}
