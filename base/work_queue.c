#include "framehouse/work_queue.h"

/* One thread feeds a queue, and cannot keep more than this busy. */
#define LONGEST_USEFUL_QUEUE 16

typedef enum {
	TASK_WAITING,
	TASK_BEGUN,
	TASK_DONE,
} TaskState;

typedef struct {
	WorkQueue *queue;
	void *item;
	TaskState state;
	GList in_crew; /* its link among the crew's waiting tasks */
} Task;

/* The lock also guards the state of every task. */
struct Crew {
	size_t size;
	GMutex lock;
	GCond has_work;
	GQueue waiting;
	GPtrArray *threads;
	size_t idle_threads;
	bool dismissed;
};

struct WorkQueue {
	Crew *crew;
	void (*work)(void *item);
	GDestroyNotify free_item;
	GQueue tasks;
	GCond progressed;
};

/* Called with the lock, which it lets go of while it works. */
static void
do_task(Crew *crew, Task *task)
{
	g_queue_unlink(&crew->waiting, &task->in_crew);
	task->state = TASK_BEGUN;
	g_mutex_unlock(&crew->lock);
	task->queue->work(task->item);
	g_mutex_lock(&crew->lock);
	task->state = TASK_DONE;
	g_cond_signal(&task->queue->progressed);
}

static void *
serve(void *data)
{
	Crew *crew = data;

	g_mutex_lock(&crew->lock);
	while (!crew->dismissed) {
		if (crew->waiting.head) {
			do_task(crew, crew->waiting.head->data);
			continue;
		}
		crew->idle_threads++;
		g_cond_wait(&crew->has_work, &crew->lock);
		crew->idle_threads--;
	}
	g_mutex_unlock(&crew->lock);
	return NULL;
}

Crew *
crew_new(size_t size)
{
	Crew *crew = g_new0(Crew, 1);

	crew->size = size;
	crew->threads = g_ptr_array_new();
	g_mutex_init(&crew->lock);
	g_cond_init(&crew->has_work);
	return crew;
}

void
crew_free(Crew *crew)
{
	if (!crew)
		return;
	g_mutex_lock(&crew->lock);
	crew->dismissed = true;
	g_cond_broadcast(&crew->has_work);
	g_mutex_unlock(&crew->lock);
	for (size_t i = 0; i < crew->threads->len; i++)
		g_thread_join(crew->threads->pdata[i]);
	g_ptr_array_unref(crew->threads);
	g_cond_clear(&crew->has_work);
	g_mutex_clear(&crew->lock);
	g_free(crew);
}

size_t
crew_size(const Crew *crew)
{
	return crew->size;
}

WorkQueue *
work_queue_new(Crew *crew, void (*work)(void *item), GDestroyNotify free_item)
{
	WorkQueue *queue = g_new0(WorkQueue, 1);

	queue->crew = crew;
	queue->work = work;
	queue->free_item = free_item;
	g_cond_init(&queue->progressed);
	return queue;
}

static void *
take_oldest(WorkQueue *queue)
{
	g_autofree Task *task = g_queue_pop_head(&queue->tasks);

	return task->item;
}

static void
withdraw_tasks(WorkQueue *queue)
{
	Crew *crew = queue->crew;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);

	/* Tasks are begun in order, so from the end all that wait are gone before any is awaited.
	 */
	for (const GList *link = queue->tasks.tail; link; link = link->prev) {
		Task *task = link->data;

		if (task->state == TASK_WAITING)
			g_queue_unlink(&crew->waiting, &task->in_crew);
		while (task->state == TASK_BEGUN)
			g_cond_wait(&queue->progressed, &crew->lock);
	}
}

void
work_queue_free(WorkQueue *queue)
{
	if (!queue)
		return;
	withdraw_tasks(queue);
	while (queue->tasks.length)
		queue->free_item(take_oldest(queue));
	g_cond_clear(&queue->progressed);
	g_free(queue);
}

void
work_queue_push(WorkQueue *queue, void *item)
{
	Crew *crew = queue->crew;
	Task *task = g_new(Task, 1);
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);

	*task = (Task){ queue, item, TASK_WAITING, .in_crew.data = task };
	g_queue_push_tail(&queue->tasks, task);
	g_queue_push_tail_link(&crew->waiting, &task->in_crew);
	if (crew->waiting.length > crew->idle_threads && crew->threads->len < crew->size)
		g_ptr_array_add(crew->threads, g_thread_new("worker", serve, crew));
	g_cond_signal(&crew->has_work);
}

size_t
work_queue_length(const WorkQueue *queue)
{
	return queue->tasks.length;
}

static const Task *
oldest_task(const WorkQueue *queue)
{
	return queue->tasks.head->data;
}

bool
work_queue_is_full(WorkQueue *queue)
{
	Crew *crew = queue->crew;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);

	if (!queue->tasks.length)
		return false;
	return queue->tasks.length >= MIN(4 * crew->size, LONGEST_USEFUL_QUEUE) ||
	       crew->waiting.length > 4 * crew->size;
}

const void *
work_queue_oldest(const WorkQueue *queue)
{
	return oldest_task(queue)->item;
}

bool
work_queue_wait(WorkQueue *queue, int64_t timeout_us)
{
	const int64_t deadline_us = g_get_monotonic_time() + timeout_us;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->crew->lock);

	while (oldest_task(queue)->state != TASK_DONE)
		if (!g_cond_wait_until(&queue->progressed, &queue->crew->lock, deadline_us))
			return false;
	return true;
}

static Task *
first_waiting_task(const WorkQueue *queue)
{
	for (const GList *link = queue->tasks.head; link; link = link->next)
		if (((const Task *)link->data)->state == TASK_WAITING)
			return link->data;
	return NULL;
}

void *
work_queue_pop(WorkQueue *queue)
{
	Crew *crew = queue->crew;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&crew->lock);

	while (oldest_task(queue)->state != TASK_DONE) {
		Task *task = first_waiting_task(queue);

		if (task)
			do_task(crew, task);
		else
			g_cond_wait(&queue->progressed, &crew->lock);
	}
	return take_oldest(queue);
}
