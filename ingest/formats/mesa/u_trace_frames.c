#include "u_trace_frames.h"

/* The items before @end, and after those of the stretch before, are in @frame. */
typedef struct {
	int64_t end, frame;
} FrameStretch;

struct FrameMarks {
	GArray *marks;
	bool follow_items;
	GArray *stretches; /* until the end of the file, those that presents have ended */
	guint next_stretch;
	int64_t next_item, first_frame;
};

FrameMarks *
frame_marks_new(void)
{
	FrameMarks *marks = g_new0(FrameMarks, 1);

	marks->marks = g_array_new(FALSE, FALSE, sizeof(FrameMark));
	marks->stretches = g_array_new(FALSE, FALSE, sizeof(FrameStretch));
	return marks;
}

void
frame_marks_free(FrameMarks *marks)
{
	if (!marks)
		return;
	g_array_unref(marks->marks);
	g_array_unref(marks->stretches);
	g_free(marks);
}

void
frame_marks_follow_items(FrameMarks *marks)
{
	marks->follow_items = true;
}

bool
frame_marks_add(FrameMarks *marks, FrameMark mark)
{
	g_array_append_val(marks->marks, mark);
	return marks->marks->len <= MAX_FRAMES;
}

static int64_t
end_of_stretches(const GArray *stretches)
{
	return stretches->len ? g_array_index(stretches, FrameStretch, stretches->len - 1).end : 0;
}

static void
add_stretch(FrameMarks *marks, int64_t end, int64_t frame)
{
	FrameStretch stretch = { end, frame };

	if (end > end_of_stretches(marks->stretches))
		g_array_append_val(marks->stretches, stretch);
}

void
frame_marks_add_present(FrameMarks *marks, int64_t position)
{
	add_stretch(marks, position, marks->stretches->len);
}

static FrameMark *
mark_at(const GArray *marks, guint index)
{
	return &g_array_index(marks, FrameMark, index);
}

/*
 * A context that only loads or compiles states frame 0 and no other. Without that mark, its work
 * counts for the frame that was being drawn meanwhile.
 */
static GArray *
without_idle_contexts(const GArray *marks)
{
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(FrameMark));

	for (guint i = 0; i < marks->len; i++) {
		int64_t next = i + 1 < marks->len ? mark_at(marks, i + 1)->number : 0;
		bool carries_on = kept->len && next > mark_at(kept, kept->len - 1)->number;

		if (mark_at(marks, i)->number > 0 || (next > 0 && !carries_on))
			g_array_append_vals(kept, mark_at(marks, i), 1);
	}
	return kept;
}

/* One context may follow another from frame 0. Any other step back shows two at once. */
static bool
are_interleaved(const GArray *marks)
{
	for (guint i = 1; i < marks->len; i++)
		if (mark_at(marks, i)->number > 0 &&
		    mark_at(marks, i)->number <= mark_at(marks, i - 1)->number)
			return true;
	return false;
}

/* Keeps the marks of the context that drew most frames. Unnamed contexts all look the same. */
static void
keep_busiest_context(GArray *marks)
{
	FrameMark highest = *mark_at(marks, 0);
	guint kept = 0;

	for (guint i = 0; i < marks->len; i++)
		if (mark_at(marks, i)->number > highest.number)
			highest = *mark_at(marks, i);
	for (guint i = 0; i < marks->len; i++)
		if (mark_at(marks, i)->context == highest.context)
			*mark_at(marks, kept++) = *mark_at(marks, i);
	g_array_set_size(marks, kept);
}

/* A context that follows another carries on from the other's last frame. */
static void
add_marked_stretches(FrameMarks *marks, const GArray *list)
{
	int64_t frame = mark_at(list, 0)->number;

	for (guint i = 0; i < list->len; i++) {
		const FrameMark *mark = mark_at(list, i);
		int64_t previous = frame;

		if (i > 0)
			frame += CLAMP(mark->number - mark[-1].number, 1, MAX_FRAMES);
		if (marks->follow_items)
			add_stretch(marks, mark->position, frame);
		else if (i > 0)
			add_stretch(marks, mark->position, previous);
	}

	add_stretch(marks, INT64_MAX, frame + marks->follow_items);
}

void
frame_marks_settle(FrameMarks *marks, Capture *capture)
{
	bool starts_at_zero = !marks->marks->len || mark_at(marks->marks, 0)->number == 0;
	g_autoptr(GArray) list = without_idle_contexts(marks->marks);

	if (are_interleaved(list)) {
		keep_busiest_context(marks->marks);
		g_array_unref(list);
		list = without_idle_contexts(marks->marks);
	}
	if (are_interleaved(list)) {
		g_array_set_size(marks->stretches, 0);
		capture_diagnose(capture, "unclear_frames", 1,
				 "frames are left out, since several contexts draw theirs at once");
	} else if (!marks->stretches->len && list->len) {
		add_marked_stretches(marks, list);
	}
	if (!marks->stretches->len)
		return;
	marks->first_frame = g_array_index(marks->stretches, FrameStretch, 0).frame;
	capture->has_startup = starts_at_zero && marks->first_frame == 0;
}

int64_t
frame_marks_next_frame(FrameMarks *marks)
{
	if (marks->next_stretch == marks->stretches->len)
		return ABSENT;

	FrameStretch stretch = g_array_index(marks->stretches, FrameStretch, marks->next_stretch);

	if (++marks->next_item == stretch.end)
		marks->next_stretch++;
	return stretch.frame - marks->first_frame;
}
