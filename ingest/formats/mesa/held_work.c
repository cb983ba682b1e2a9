#include "held_work.h"

#include "lines.h"

enum {
	QUEUE,
	KIND,
	LABEL,
	SHADER,
	TEXTS
};

/* What is spooled of an item, followed by its texts. An empty text stands for NULL too. */
typedef struct {
	int64_t frame, start_ns, duration_ns;
	uint8_t lengths[TEXTS];
	uint32_t merged;
} Head;

G_STATIC_ASSERT(MAX_WORK_NAME <= UINT8_MAX);

typedef struct {
	Head head;
	char texts[TEXTS * (MAX_WORK_NAME + 1)];
} Packed;

static uint8_t
pack_text(char *to, const char *text)
{
	size_t length = text ? strnlen(text, MAX_WORK_NAME) : 0;

	if (length)
		memcpy(to, text, length);
	to[length] = '\0';
	return (uint8_t)length;
}

void
hold_work(Spool *held, const HeldItem *work)
{
	const WorkItem *item = &work->item;
	const char *const texts[TEXTS] = { item->queue, item->kind, item->label, item->shader };
	Packed packed;
	size_t size = 0;

	packed.head =
		(Head){ item->frame, item->start_ns, item->duration_ns, .merged = work->merged };
	for (int i = 0; i < TEXTS; i++) {
		packed.head.lengths[i] = pack_text(packed.texts + size, texts[i]);
		size += packed.head.lengths[i] + 1U;
	}
	spool_write(held, &packed, sizeof(Head) + size);
}

/* The texts of @work lie in @packed. */
static bool
unpack(Spool *held, Packed *packed, HeldItem *work, GError **error)
{
	const Head *head = &packed->head;
	const char *texts[TEXTS];
	size_t size = 0;

	if (!spool_read(held, &packed->head, sizeof(Head), error))
		return false;
	for (int i = 0; i < TEXTS; i++) {
		texts[i] = packed->texts + size;
		size += head->lengths[i] + 1U;
	}
	work->merged = head->merged;
	work->item = (WorkItem){
		.queue = texts[QUEUE],
		.kind = texts[KIND],
		.label = head->lengths[LABEL] ? texts[LABEL] : NULL,
		.shader = head->lengths[SHADER] ? texts[SHADER] : NULL,
		.frame = head->frame,
		.start_ns = head->start_ns,
		.duration_ns = head->duration_ns,
	};
	return spool_read(held, packed->texts, size, error);
}

bool
release_work(Spool *held, WorkReviser revise, void *data, Capture *capture, Reading *reading,
	     GError **error)
{
	g_autoptr(Capture) owned = capture;
	Packed packed;
	HeldItem work;

	if (!spool_size(held))
		return fail(error, ERROR_INPUT, "%s: the file times no GPU work%s%s",
			    input_name(reading->input), capture->problem ? "; " : "",
			    capture->problem ? capture->problem : "");
	/* Known before the capture is finished, this marks its last frame as partial. */
	if (input_was_cut(reading->input))
		note_cut(capture, reading->input);
	if (!spool_rewind(held, error))
		return false;
	while (!spool_at_end(held)) {
		if (!unpack(held, &packed, &work, error))
			return false;
		revise(&work, data);
		if (!capture_add_work(capture, &work.item))
			break;
	}
	return reading_add(reading, g_steal_pointer(&owned), error);
}
