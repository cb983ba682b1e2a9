/* What frames get from the GPU work in them. */
#include "work.h"

typedef struct {
	int64_t frame, start_ns, gpu_ns;
} FrameWork;

typedef struct {
	const char *stream;
	GHashTable *by_frame;
} Filling;

/* A frame's number -> FrameWork. */
static GHashTable *
sum_by_frame(const WorkWriter *writer)
{
	GHashTable *by_frame = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);

	for (size_t i = 0; i < writer->items->len; i++) {
		const Work *work = work_at(writer, i);
		FrameWork first = { work->frame, work->start_ns };

		if (work->frame == NO_FRAME)
			continue;

		FrameWork *sums = g_hash_table_lookup(by_frame, &first.frame);

		if (!sums) {
			sums = g_memdup2(&first, sizeof(first));
			g_hash_table_insert(by_frame, &sums->frame, sums);
		}
		sums->gpu_ns += work->self_ns;
	}
	return by_frame;
}

static int
compare_frames(const void *a, const void *b)
{
	return COMPARE(((const FrameWork *)a)->frame, ((const FrameWork *)b)->frame);
}

/* A frame lasts until the work of the next one starts. */
static void
make_frames(Capture *capture, GHashTable *by_frame)
{
	g_autoptr(GList) all = g_list_sort(g_hash_table_get_values(by_frame), compare_frames);

	for (const GList *link = all; link; link = link->next) {
		const FrameWork *sums = link->data, *next = link->next ? link->next->data : NULL;
		Frame frame = frame_blank(sums->frame);

		frame.stream = capture->stream;
		frame.start_ns = sums->start_ns;
		frame.partial = !link->next && capture->status != STATUS_COMPLETE;
		if (link->next && next->frame == sums->frame + 1 && next->start_ns > sums->start_ns)
			frame.duration_ns = next->start_ns - sums->start_ns;
		capture_add_frame(capture, &frame);
	}
}

static bool
fill_frame(Frame *frame, void *data, G_GNUC_UNUSED GError **error)
{
	const Filling *filling = data;
	const FrameWork *sums = g_hash_table_lookup(filling->by_frame, &frame->frame);

	if (sums && frame->gpu_ns == ABSENT && same_text(frame->stream, filling->stream))
		frame->gpu_ns = sums->gpu_ns;
	return true;
}

bool
give_frames_their_work(Capture *capture, GError **error)
{
	g_autoptr(GHashTable) by_frame = sum_by_frame(capture->work);

	if (!capture->frame_count)
		make_frames(capture, by_frame);
	return capture_revise_frames(capture, fill_frame, &(Filling){ capture->stream, by_frame },
				     error);
}
