/*
 * Work that is done on several threads, and whose results are taken in the order in which it was
 * given. Many queues can share one crew of threads, and a piece of work may have a queue of its
 * own.
 */
#pragma once

#include "framehouse/base.h"

typedef struct Crew Crew;

/* Up to @size threads, which start when they are needed. */
Crew *crew_new(size_t size);
/* Its queues must have been freed. */
void crew_free(Crew *crew);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Crew, crew_free)

size_t crew_size(const Crew *crew);

/* Only the thread that made a queue may use it. */
typedef struct WorkQueue WorkQueue;

WorkQueue *work_queue_new(Crew *crew, void (*work)(void *item), GDestroyNotify free_item);
/* Waits for the items that have been begun, and frees all. */
void work_queue_free(WorkQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WorkQueue, work_queue_free)

void work_queue_push(WorkQueue *queue, void *item);
size_t work_queue_length(const WorkQueue *queue);

/* Whether the next step should be a pop: one more item would take memory, and be done no sooner. */
bool work_queue_is_full(WorkQueue *queue);

/* The item that work_queue_pop() gives next, which may still be worked on. */
const void *work_queue_oldest(const WorkQueue *queue);

/* Whether the oldest item is done by the end of @timeout_us. */
bool work_queue_wait(WorkQueue *queue, int64_t timeout_us);

/*
 * Takes the oldest item, once it is done. Until then the caller works on this queue's items itself,
 * so it gets on even if the whole crew is busy.
 */
void *work_queue_pop(WorkQueue *queue);
