#include "clocks.h"

#include "../../kernel/events.h"

#include <inttypes.h>

#define MAX_READINGS 1000000
#define MAX_STEPS 4 /* from a clock to the primary one */

#define FIRST_SEQUENCE_CLOCK 64
#define LAST_SEQUENCE_CLOCK 127

/* The numbers of fields, by message. */
enum {
	SNAPSHOT_CLOCK = 1,
	SNAPSHOT_PRIMARY = 2,

	READING_ID = 1,
	READING_TIME = 2,
	READING_INCREMENTAL = 3,
	READING_UNIT_NS = 4,
};

struct Clock {
	uint64_t key;
	uint64_t id;
	uint64_t unit_ns;
	bool incremental;
	Stamp latest; /* what its next increment is added to */

	int rank;     /* 1 for the primary clock, 2 for its neighbours; 0 if nothing leads there */
	GArray *ties; /* by their own time */
};

/* One moment on a clock, and on another that is nearer to the primary one. */
typedef struct {
	int64_t own_ns;
	Stamp nearer;
} Tie;

typedef struct {
	Stamp stamp;
	guint snapshot;
} ClockReading;

struct Clocks {
	Import *import;
	GHashTable *all;
	GArray *readings;
	guint snapshots;
	uint32_t primary_id;
	int64_t latest_ns;
};

Clocks *
clocks_new(Import *import)
{
	Clocks *clocks = g_new0(Clocks, 1);

	clocks->import = import;
	clocks->readings = g_array_new(FALSE, FALSE, sizeof(ClockReading));
	return clocks;
}

static void
release_clock(void *data, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *unused)
{
	Clock *clock = data;

	g_clear_pointer(&clock->ties, g_array_unref);
}

void
clocks_free(Clocks *clocks)
{
	if (clocks->all)
		g_hash_table_foreach(clocks->all, release_clock, NULL);
	definitions_clear(clocks->import, &clocks->all);
	g_array_unref(clocks->readings);
	g_free(clocks);
}

Clock *
clocks_get(Clocks *clocks, uint32_t sequence, uint64_t id)
{
	uint64_t key = id;

	if (id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK)
		key |= (uint64_t)sequence << 32;

	Clock *clock = definition_get(clocks->import, &clocks->all, key, sizeof(Clock));

	clock->id = id;
	return clock;
}

Stamp
stamp_at(const Clock *clock, uint64_t ns)
{
	return ns < LATEST_TIME_NS ? (Stamp){ clock, (int64_t)ns } : (Stamp){ 0 };
}

Stamp
stamp_after(Stamp start, uint64_t duration_ns)
{
	return stamp_at(start.clock, (uint64_t)start.ns + MIN(duration_ns, LATEST_TIME_NS));
}

static uint64_t
in_nanoseconds(const Clock *clock, uint64_t timestamp)
{
	guint64 ns;

	return g_uint64_checked_mul(&ns, timestamp, MAX(clock->unit_ns, 1)) ? ns : UINT64_MAX;
}

Stamp
clock_read(Clock *clock, uint64_t timestamp)
{
	if (!clock->incremental)
		return stamp_at(clock, in_nanoseconds(clock, timestamp));
	clock->latest = stamp_after(clock->latest, in_nanoseconds(clock, timestamp));
	return clock->latest;
}

static void
add_reading(Clocks *clocks, Stamp stamp)
{
	ClockReading reading = { stamp, clocks->snapshots };

	if (stamp.clock && import_check_limit(clocks->import, clocks->readings->len + 1,
					      MAX_READINGS, "readings in clock snapshots"))
		g_array_append_val(clocks->readings, reading);
}

static void
note_date(Capture *capture, Stamp now)
{
	g_autofree char *seconds = g_strdup_printf("@%" PRId64, now.ns / NS_PER_SECOND);

	capture_set_time(capture, seconds);
}

static void
read_clock(Clocks *clocks, uint32_t sequence, Message reading)
{
	Capture *capture = clocks->import->capture;
	Clock *clock = clocks_get(clocks, sequence, (uint32_t)message_integer(reading, READING_ID));

	clock->unit_ns = message_integer(reading, READING_UNIT_NS);
	clock->incremental = message_integer(reading, READING_INCREMENTAL);
	clock->latest =
		stamp_at(clock, in_nanoseconds(clock, message_integer(reading, READING_TIME)));
	add_reading(clocks, clock->latest);
	if (clock->id == CLOCK_ID_REALTIME && clock->latest.clock && !capture->captured_at)
		note_date(capture, clock->latest);
}

void
clocks_read_snapshot(Clocks *clocks, uint32_t sequence, Message snapshot)
{
	if (!clocks->primary_id)
		clocks->primary_id = (uint32_t)message_integer(snapshot, SNAPSHOT_PRIMARY);
	for (Message reading; message_next_part(&snapshot, SNAPSHOT_CLOCK, &reading);)
		read_clock(clocks, sequence, reading);
	clocks->snapshots++;
}

void
clocks_tie(Clocks *clocks, Stamp a, Stamp b)
{
	add_reading(clocks, a);
	add_reading(clocks, b);
	clocks->snapshots++;
}

static void
add_tie(Stamp own, Stamp nearer)
{
	Clock *clock = (Clock *)own.clock;
	Tie tie = { own.ns, nearer };

	if (!clock->rank) {
		clock->rank = nearer.clock->rank + 1;
		clock->ties = g_array_new(FALSE, FALSE, sizeof(Tie));
	}
	if (clock->rank > nearer.clock->rank)
		g_array_append_val(clock->ties, tie);
}

/* If one of a snapshot's clocks has @rank, ties those to it that are further away. */
static void
tie_snapshot(const ClockReading *readings, guint count, int rank)
{
	guint anchor = 0;

	while (anchor < count && readings[anchor].stamp.clock->rank != rank)
		anchor++;
	for (guint i = 0; anchor < count && i < count; i++)
		add_tie(readings[i].stamp, readings[anchor].stamp);
}

static void
tie_neighbours(const GArray *all, int rank)
{
	const ClockReading *readings = (const ClockReading *)all->data;

	for (guint first = 0, end = 0; first < all->len; first = end) {
		while (end < all->len && readings[end].snapshot == readings[first].snapshot)
			end++;
		tie_snapshot(readings + first, end - first, rank);
	}
}

static int
compare_ties(const void *a, const void *b)
{
	return COMPARE(((const Tie *)a)->own_ns, ((const Tie *)b)->own_ns);
}

static void
sort_ties(void *data, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *unused)
{
	Clock *clock = data;

	if (clock->ties)
		g_array_sort(clock->ties, compare_ties);
}

void
clocks_resolve(Clocks *clocks)
{
	clocks_get(clocks, 0, clocks->primary_id ? clocks->primary_id : CLOCK_ID_BOOTTIME)->rank =
		1;
	for (int rank = 1; rank <= MAX_STEPS; rank++)
		tie_neighbours(clocks->readings, rank);
	g_hash_table_foreach(clocks->all, sort_ties, NULL);
}

/* By the latest tie that is not after it, or else by the first. */
static Stamp
step_nearer(Stamp stamp)
{
	const Tie *ties = (const Tie *)stamp.clock->ties->data;
	guint low = 0, high = stamp.clock->ties->len;

	while (high - low > 1) {
		guint middle = (low + high) / 2;

		if (ties[middle].own_ns <= stamp.ns)
			low = middle;
		else
			high = middle;
	}
	return stamp_at(ties[low].nearer.clock,
			(uint64_t)(ties[low].nearer.ns + stamp.ns - ties[low].own_ns));
}

int64_t
clocks_try(Clocks *clocks, Stamp stamp)
{
	while (stamp.clock && stamp.clock->ties)
		stamp = step_nearer(stamp);
	if (!stamp.clock || !stamp.clock->rank)
		return ABSENT;
	clocks->latest_ns = MAX(clocks->latest_ns, stamp.ns);
	return stamp.ns;
}

int64_t
clocks_convert(Clocks *clocks, Stamp stamp)
{
	Capture *capture = clocks->import->capture;
	int64_t time_ns = clocks_try(clocks, stamp);

	if (time_ns != ABSENT)
		return time_ns;
	if (stamp.clock && !stamp.clock->rank)
		capture_diagnose(
			capture, "unknown_clock", 1,
			"events were skipped, as no snapshot ties their clock to the trace's");
	else
		capture_diagnose(capture, "untimed_events", 1,
				 "events without a possible timestamp were skipped");
	return ABSENT;
}

int64_t
clocks_latest_ns(const Clocks *clocks)
{
	return clocks->latest_ns;
}
