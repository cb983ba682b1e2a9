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
// NOLINTEND(bugprone-reserved-identifier)
