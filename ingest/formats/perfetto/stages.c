#include "stages.h"

#include "stage_event.h"

#include "framehouse/work_writer.h"

#define MAX_QUEUES 1000

/* Mesa numbers the names that it makes up while running from here, and its fixed ones below. */
#define FIRST_DYNAMIC_ID (UINT64_C(1) << 32)
#define LABEL_KIND "annotation"

/* Between two snapshots, a GPU's clock drifts by much less. */
#define GREATEST_DRIFT_NS 1000000

typedef struct {
	const char *title;
	const Sequence *writer; /* stands in for a process that is unknown */
	uint32_t pid, gpu;
} QueueKey;

typedef struct {
	QueueKey key;
	Task *process;
	int64_t stages;
	const char *name;
	int64_t submission, offset_ns; /* of its latest stage */
} Queue;

typedef struct {
	Stamp start;
	int64_t duration_ns, submission;
	Queue *queue;
	const char *kind, *label, *shader;
} WaitingStage;

struct Stages {
	Import *import;
	Frames *frames;
	Listers listers;
	GHashTable *queues_by_key;
	GPtrArray *queues;
	Spool *waiting;
};

static guint
hash_queue(const void *data)
{
	const QueueKey *key = data;

	return g_direct_hash(key->title) + g_direct_hash(key->writer) + key->pid * 31 + key->gpu;
}

static gboolean
same_queue(const void *a, const void *b)
{
	const QueueKey *x = a, *y = b;

	return x->title == y->title && x->writer == y->writer && x->pid == y->pid &&
	       x->gpu == y->gpu;
}

Stages *
stages_new(Import *import, Frames *frames)
{
	Stages *stages = g_new(Stages, 1);

	*stages = (Stages){
		.import = import,
		.frames = frames,
		.listers.import = import,
		.queues_by_key = g_hash_table_new(hash_queue, same_queue),
		.queues = g_ptr_array_new_with_free_func(g_free),
		.waiting = spool_new(),
	};
	return stages;
}

void
stages_free(Stages *stages)
{
	listers_release(&stages->listers);
	g_hash_table_unref(stages->queues_by_key);
	g_ptr_array_unref(stages->queues);
	spool_free(stages->waiting);
	g_free(stages);
}

/* Each process has queues of its own, since one's work is never a part of another's. */
static Queue *
queue_of(Stages *stages, const Packet *packet, const StageEvent *event, const Specification *row)
{
	uint32_t pid = pid_of_context(packet, event->context);
	QueueKey key = { row->queue, pid ? NULL : packet->sequence, pid, event->gpu };
	Queue *queue = g_hash_table_lookup(stages->queues_by_key, &key);

	if (queue)
		return queue;
	queue = g_new(Queue, 1);
	*queue = (Queue){ key, import_task(stages->import, pid), .submission = ABSENT };
	if (row->program)
		queue->process->guessed_program = row->program;
	g_hash_table_add(stages->queues_by_key, queue);
	g_ptr_array_add(stages->queues, queue);
	import_check_limit(stages->import, stages->queues->len, MAX_QUEUES, "queues");
	return queue;
}

/* Intel's driver makes names up too, such as "draw_indexed(36)" in the row "draw". */
static bool
is_drivers_name(const Specification *row, const char *name)
{
	return (same_text(row->row, "draw") || same_text(row->row, "compute")) &&
	       g_str_has_prefix(name, row->row);
}

static void
name_stage(Import *import, const Specification *row, const Specification *kind, WaitingStage *stage)
{
	if (kind->id < FIRST_DYNAMIC_ID) {
		stage->kind = kind->name;
	} else if (is_drivers_name(row, kind->name)) {
		stage->kind = import_name_of_length(import, kind->name, strcspn(kind->name, "("));
	} else {
		stage->kind = LABEL_KIND;
		stage->label = kind->name;
	}
}

static int64_t
frame_number(Message digits)
{
	g_autofree char *text = g_strndup((const char *)digits.data, digits.size);
	int64_t number;

	return text && parse_integer(text, &number) && number >= 0 ? number : ABSENT;
}

static void
mark_frame(Stages *stages, const Packet *packet, const StageEvent *event, const Queue *queue)
{
	frames_mark(stages->frames, &(FrameMark){
					    .marking = MARKED_BY_STAGE,
					    .pid = queue->key.pid,
					    .start = packet->stamp,
					    .end = stamp_after(packet->stamp, event->duration_ns),
					    .number = frame_number(event->frame),
					    .follows_loss = sequence_end_frame(packet->sequence),
				    });
}

static const char *
own_name(Import *import, const Packet *packet, const StageEvent *event)
{
	if (event->name_id)
		return sequence_event_name(packet->sequence, event->name_id);
	return import_name(import, event->name);
}

static void
take_event(Stages *stages, const Packet *packet, const StageEvent *event)
{
	Import *import = stages->import;
	const Specification *row = specification_of_queue(&stages->listers, packet, event->queue);
	const Specification *kind = specification_of_kind(&stages->listers, packet, event->kind);

	if (!row || !kind) {
		capture_diagnose(import->capture, "unresolved_stages", 1,
				 "render stages whose queue or kind is not defined were skipped; a "
				 "ring buffer may have overwritten the definitions");
		return;
	}

	WaitingStage stage = {
		.start = packet->stamp,
		.duration_ns = (int64_t)event->duration_ns,
		.submission = event->submission,
		.queue = queue_of(stages, packet, event, row),
		.label = own_name(import, packet, event),
		.shader = import_name(import, event->shader),
	};

	name_stage(import, row, kind, &stage);
	if (row->row && same_text(stage.kind, "frame")) {
		mark_frame(stages, packet, event, stage.queue);
		return;
	}
	if (stage.label && same_text(row->row, "queue")) {
		capture_diagnose(import->capture, "queue_labels", 1,
				 "labels on queues were skipped, as they span the GPU's idle time");
		return;
	}
	stage.queue->stages++;
	stage.queue->process->stages++;
	spool_write(stages->waiting, &stage, sizeof(stage));
	import_check_limit(import, (int64_t)(spool_size(stages->waiting) / sizeof(stage)),
			   MAX_WORK_ITEMS, "render stages");
}

void
stages_read(Stages *stages, const Packet *packet, Message message)
{
	StageEvent event = stage_event_decode(message);

	if (event.lists.data)
		specifications_read_lists(&stages->listers, packet, event.lists);
	if (event.is_event)
		take_event(stages, packet, &event);
}

static int
compare_queues(const void *a, const void *b)
{
	return COMPARE((*(Queue *const *)b)->stages, (*(Queue *const *)a)->stages);
}

/* Queues of one title are numbered from the busiest on. Process ids would differ between runs. */
static void
name_queues(Stages *stages)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

	g_ptr_array_sort(stages->queues, compare_queues);
	for (guint i = 0; i < stages->queues->len; i++) {
		Queue *queue = stages->queues->pdata[i];
		const char *title = queue->key.title;
		guint number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, title)) + 1;

		g_hash_table_insert(counts, (char *)title, GUINT_TO_POINTER(number));
		queue->name = number == 1 ? title
					  : texts_printf(&stages->import->capture->texts, "%s #%u",
							 title, number);
	}
}

/* A submission keeps one offset, or a snapshot amid it would push stages out of their parents. */
static int64_t
start_within_submission(const WaitingStage *stage, int64_t start_ns)
{
	Queue *queue = stage->queue;
	int64_t offset_ns = start_ns - stage->start.ns;

	if (stage->submission == ABSENT || stage->submission != queue->submission ||
	    ABS(offset_ns - queue->offset_ns) > GREATEST_DRIFT_NS) {
		queue->submission = stage->submission;
		queue->offset_ns = offset_ns;
	}
	return stage->start.ns + queue->offset_ns;
}

static void
add_item(Stages *stages, const WaitingStage *stage)
{
	int64_t start_ns = clocks_convert(stages->import->clocks, stage->start);

	if (start_ns == ABSENT)
		return;

	WorkItem item = {
		.queue = stage->queue->name,
		.kind = stage->kind,
		.label = stage->label,
		.shader = stage->shader,
		.frame = frames_find(stages->frames, stage->queue->key.pid, start_ns,
				     stage->submission),
		.start_ns = start_within_submission(stage, start_ns),
		.duration_ns = stage->duration_ns,
	};

	capture_add_work(stages->import->capture, &item);
}

bool
stages_finish(Stages *stages, GError **error)
{
	WaitingStage stage;

	name_queues(stages);
	if (!spool_rewind(stages->waiting, error))
		return false;
	while (!spool_at_end(stages->waiting) && !stages->import->capture->error) {
		if (!spool_read(stages->waiting, &stage, sizeof(stage), error))
			return false;
		add_item(stages, &stage);
	}
	return true;
}
