/*
 * GLib's locks are bare futexes, in which ThreadSanitizer sees no order. Its build of the program
 * links these in front of them.
 */
#include <glib.h>

// NOLINTBEGIN(bugprone-reserved-identifier)
void __tsan_acquire(void *address);
void __tsan_release(void *address);

__typeof__(g_mutex_lock) __real_g_mutex_lock, __wrap_g_mutex_lock;
__typeof__(g_mutex_unlock) __real_g_mutex_unlock, __wrap_g_mutex_unlock;
__typeof__(g_cond_wait) __real_g_cond_wait, __wrap_g_cond_wait;
__typeof__(g_cond_wait_until) __real_g_cond_wait_until, __wrap_g_cond_wait_until;
__typeof__(g_async_queue_push) __real_g_async_queue_push, __wrap_g_async_queue_push;
__typeof__(g_async_queue_pop) __real_g_async_queue_pop, __wrap_g_async_queue_pop;

void
__wrap_g_mutex_lock(GMutex *mutex)
{
	__real_g_mutex_lock(mutex);
	__tsan_acquire(mutex);
}

void
__wrap_g_mutex_unlock(GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_mutex_unlock(mutex);
}

void
__wrap_g_cond_wait(GCond *condition, GMutex *mutex)
{
	__tsan_release(mutex);
	__real_g_cond_wait(condition, mutex);
	__tsan_acquire(mutex);
}

gboolean
__wrap_g_cond_wait_until(GCond *condition, GMutex *mutex, gint64 deadline_us)
{
	__tsan_release(mutex);

	gboolean signalled = __real_g_cond_wait_until(condition, mutex, deadline_us);

	__tsan_acquire(mutex);
	return signalled;
}

void
__wrap_g_async_queue_push(GAsyncQueue *queue, void *item)
{
	__tsan_release(item);
	__real_g_async_queue_push(queue, item);
}

void *
__wrap_g_async_queue_pop(GAsyncQueue *queue)
{
	void *item = __real_g_async_queue_pop(queue);

	__tsan_acquire(item);
	return item;
}
// NOLINTEND(bugprone-reserved-identifier)
