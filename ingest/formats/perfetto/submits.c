#include "submits.h"

#define MAX_SUBMITS 10000000

/* The numbers of fields, by message. */
enum {
	VULKAN_SUBMIT = 2,
	SUBMIT_PID = 2,
	SUBMIT_ID = 6,
};

typedef struct {
	Stamp stamp;
	uint32_t pid, id;
} WaitingSubmit;

typedef struct {
	int64_t id, time_ns;
} Submit;

struct Submits {
	Import *import;
	Spool *waiting;
	GArray *sorted;
};

Submits *
submits_new(Import *import)
{
	Submits *submits = g_new(Submits, 1);

	*submits = (Submits){ import, spool_new(), g_array_new(FALSE, FALSE, sizeof(Submit)) };
	return submits;
}

void
submits_free(Submits *submits)
{
	spool_free(submits->waiting);
	g_array_unref(submits->sorted);
	g_free(submits);
}

void
submits_read(Submits *submits, const Packet *packet, Message vulkan_event)
{
	Message submit = message_part(vulkan_event, VULKAN_SUBMIT);
	WireField id;

	if (!message_find(submit, SUBMIT_ID, &id))
		return;

	WaitingSubmit waiting = { packet->stamp,
				  packet_pid(packet, (uint32_t)message_integer(submit, SUBMIT_PID)),
				  (uint32_t)field_integer(&id) };

	spool_write(submits->waiting, &waiting, sizeof(waiting));
	import_check_limit(submits->import,
			   (int64_t)(spool_size(submits->waiting) / sizeof(waiting)), MAX_SUBMITS,
			   "submissions");
}

static int
compare_submits(const void *a, const void *b)
{
	const Submit *x = a, *y = b;

	return x->id != y->id ? COMPARE(x->id, y->id) : COMPARE(x->time_ns, y->time_ns);
}

bool
submits_gather(Submits *submits, uint32_t pid, GError **error)
{
	WaitingSubmit waiting;

	if (!spool_rewind(submits->waiting, error))
		return false;
	while (!spool_at_end(submits->waiting)) {
		if (!spool_read(submits->waiting, &waiting, sizeof(waiting), error))
			return false;
		if (waiting.pid != pid)
			continue;

		Submit submit = { waiting.id,
				  clocks_convert(submits->import->clocks, waiting.stamp) };

		if (submit.time_ns != ABSENT)
			g_array_append_val(submits->sorted, submit);
	}
	g_array_sort(submits->sorted, compare_submits);
	return true;
}

static guint
count_before(const GArray *sorted, Submit submit)
{
	guint low = 0, high = sorted->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (compare_submits(&g_array_index(sorted, Submit, middle), &submit) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static int64_t
time_if_it_has_id(const GArray *sorted, guint place, int64_t id)
{
	const Submit *submit = &g_array_index(sorted, Submit, place);

	return submit->id == id ? submit->time_ns : ABSENT;
}

int64_t
submits_find(const Submits *submits, int64_t id, int64_t near_ns)
{
	const GArray *sorted = submits->sorted;
	guint place = count_before(sorted, (Submit){ id, near_ns });
	int64_t before_ns = place > 0 ? time_if_it_has_id(sorted, place - 1, id) : ABSENT;
	int64_t after_ns = place < sorted->len ? time_if_it_has_id(sorted, place, id) : ABSENT;

	if (before_ns == ABSENT)
		return after_ns;
	return after_ns != ABSENT && after_ns - near_ns < near_ns - before_ns ? after_ns
									      : before_ns;
}
