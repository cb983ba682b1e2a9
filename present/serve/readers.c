#include "readers.h"

#include "framehouse/report.h"
#include "framehouse/track.h"

#define READERS 4
#define TRIES 3
#define WATCH_US (100 * G_TIME_SPAN_MILLISECOND)
#define NEVER INT64_MAX

typedef struct {
	char *part;
	int64_t deadline_us;
	GString *json;
	GError *error;
	bool answered;
	bool abandoned; /* then its reader frees it */
} Question;

typedef struct {
	Readers *all;
	GThread *thread;
	Store *store;
	GMutex lock;
	int64_t interrupt_at_us;
} Reader;

struct Readers {
	Reader readers[READERS];
	GThread *watcher;
	GMutex lock; /* of what follows, and of the questions' flags */
	GCond changed;
	GQueue waiting; /* Question */
	bool dismissed;
	int at_work;
};

static void
question_free(Question *question)
{
	if (question->json)
		g_string_free(question->json, TRUE);
	g_clear_error(&question->error);
	g_free(question->part);
	g_free(question);
}

static void
interrupt_at(Reader *reader, int64_t time_us)
{
	g_mutex_lock(&reader->lock);
	reader->interrupt_at_us = time_us;
	g_mutex_unlock(&reader->lock);
}

static GString *
read_part(Reader *reader, const Question *question, GError **error)
{
	/* This may replace the connection, so no other thread may touch the store until it is done.
	 */
	g_autoptr(Transaction) snapshot = store_begin_read(reader->store, error);

	if (!snapshot)
		return NULL;
	interrupt_at(reader, question->deadline_us);

	GString *json = report_part(reader->store, question->part, error);

	interrupt_at(reader, NEVER);
	return json;
}

static bool
is_dismissed(Readers *all)
{
	g_mutex_lock(&all->lock);

	bool dismissed = all->dismissed;

	g_mutex_unlock(&all->lock);
	return dismissed;
}

/*
 * Only by failing does a store learn that its server has restarted, or that a file which it may not
 * lock has changed. It then connects again.
 */
static void
answer(Reader *reader, Question *question)
{
	for (int tries = 0; tries < TRIES; tries++) {
		g_clear_error(&question->error);
		question->json = read_part(reader, question, &question->error);
		if (!error_is(question->error, ERROR_STORE) || is_dismissed(reader->all) ||
		    g_get_monotonic_time() >= question->deadline_us)
			return;
	}
}

static void *
work(void *data)
{
	Reader *reader = data;
	Readers *all = reader->all;

	g_mutex_lock(&all->lock);
	while (!all->dismissed) {
		Question *question = g_queue_pop_head(&all->waiting);

		if (!question) {
			g_cond_wait(&all->changed, &all->lock);
			continue;
		}
		g_mutex_unlock(&all->lock);
		answer(reader, question);
		g_mutex_lock(&all->lock);
		question->answered = true;
		if (question->abandoned)
			question_free(question);
		g_cond_broadcast(&all->changed);
	}
	g_atomic_int_add(&all->at_work, -1);
	g_mutex_unlock(&all->lock);
	return NULL;
}

/* An interruption between two statements is lost, so it is repeated. */
static void *
watch(void *data)
{
	Readers *all = data;

	while (g_atomic_int_get(&all->at_work)) {
		int64_t now_us = is_dismissed(all) ? NEVER : g_get_monotonic_time();

		for (Reader *reader = all->readers; reader < all->readers + READERS; reader++) {
			g_mutex_lock(&reader->lock);
			if (reader->interrupt_at_us < now_us)
				store_interrupt(reader->store);
			g_mutex_unlock(&reader->lock);
		}
		g_usleep(WATCH_US);
	}
	return NULL;
}

Readers *
readers_new(const char *location, GError **error)
{
	g_autoptr(Readers) all = g_new0(Readers, 1);

	for (Reader *reader = all->readers; reader < all->readers + READERS; reader++) {
		*reader = (Reader){ .all = all, .interrupt_at_us = NEVER };
		reader->store = track_open(location, STORE_CURRENT, NULL, error);
		if (!reader->store)
			return NULL;
	}
	all->at_work = READERS;
	for (Reader *reader = all->readers; reader < all->readers + READERS; reader++)
		reader->thread = g_thread_new("reader", work, reader);
	all->watcher = g_thread_new("watcher", watch, all);
	return g_steal_pointer(&all);
}

GString *
readers_ask(Readers *readers, const char *part, int64_t deadline_us, GError **error)
{
	Question *question = g_new(Question, 1);
	GString *json = NULL;

	*question = (Question){ .part = g_strdup(part), .deadline_us = deadline_us };
	g_mutex_lock(&readers->lock);
	g_queue_push_tail(&readers->waiting, question);
	g_cond_broadcast(&readers->changed);
	while (!question->answered && !readers->dismissed && g_get_monotonic_time() < deadline_us)
		g_cond_wait_until(&readers->changed, &readers->lock, deadline_us);
	/* After the deadline, a reader's error may be only that it was interrupted. */
	if (readers->dismissed)
		fail(error, ERROR_STORE, "the server is stopping");
	else if (question->answered && question->json)
		json = g_steal_pointer(&question->json);
	else if (g_get_monotonic_time() >= deadline_us)
		fail(error, ERROR_STORE, "the warehouse did not answer in time");
	else
		g_propagate_error(error, g_steal_pointer(&question->error));
	if (question->answered || g_queue_remove(&readers->waiting, question))
		question_free(question);
	else
		question->abandoned = true;
	g_mutex_unlock(&readers->lock);
	return json;
}

void
readers_dismiss(Readers *readers)
{
	g_mutex_lock(&readers->lock);
	readers->dismissed = true;
	g_cond_broadcast(&readers->changed);
	g_mutex_unlock(&readers->lock);
}

void
readers_free(Readers *readers)
{
	if (!readers)
		return;
	readers_dismiss(readers);
	if (readers->watcher)
		g_thread_join(readers->watcher);
	for (Reader *reader = readers->readers; reader < readers->readers + READERS; reader++) {
		if (reader->thread)
			g_thread_join(reader->thread);
		store_close(reader->store);
	}
	g_free(readers);
}
