/* From the stamps in a trace.dat's pages to the times that `trace-cmd report` shows. */
#include "dat.h"

#define INTERPOLATES 1

/* The three numbers that every correction has. */
#define CORRECTION_SIZE (3 * sizeof(uint64_t))

/* One measurement of a guest's clock against its host's. */
typedef struct {
	uint64_t stamp, offset, scale, scale_bits;
} Correction;

static int
compare_corrections(const void *a, const void *b)
{
	return COMPARE(((const Correction *)a)->stamp, ((const Correction *)b)->stamp);
}

static void
read_column(Extent *option, GArray *corrections, size_t member)
{
	for (guint i = 0; i < corrections->len; i++)
		G_STRUCT_MEMBER(uint64_t, &g_array_index(corrections, Correction, i), member) =
			extent_number(option, sizeof(uint64_t));
}

static GArray *
read_corrections(Extent *option)
{
	GArray *corrections = g_array_new(FALSE, TRUE, sizeof(Correction));
	uint64_t count = extent_number(option, 4);
	Extent columns = extent_take(option, count * CORRECTION_SIZE);

	if (!option->overrun)
		g_array_set_size(corrections, (guint)count);
	read_column(&columns, corrections, offsetof(Correction, stamp));
	read_column(&columns, corrections, offsetof(Correction, offset));
	read_column(&columns, corrections, offsetof(Correction, scale));
	return corrections;
}

/* Of several at one moment, the first is kept. */
static void
put_in_order(GArray *corrections)
{
	Correction *all = (Correction *)corrections->data;
	guint kept = 0;

	g_array_sort(corrections, compare_corrections);
	for (guint i = 0; i < corrections->len; i++)
		if (!kept || all[i].stamp != all[kept - 1].stamp)
			all[kept++] = all[i];
	g_array_set_size(corrections, kept);
}

bool
dat_clock_read_shift(DatClock *clock, Extent *option)
{
	g_autoptr(GPtrArray) cpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

	extent_number(option, 8); /* the id of the host's trace */

	uint64_t flags = extent_number(option, 4), cpu_count = extent_number(option, 4);

	if (cpu_count > MAX_CPUS || option->end - option->at > MAX_DAT_MEMORY)
		return false;
	while (cpus->len < cpu_count)
		g_ptr_array_add(cpus, read_corrections(option));

	/* These were added to the format later, at its end. */
	bool has_scale_bits = option->at < option->end;

	for (guint cpu = 0; cpu < cpus->len; cpu++) {
		if (has_scale_bits)
			read_column(option, cpus->pdata[cpu], offsetof(Correction, scale_bits));
		put_in_order(cpus->pdata[cpu]);
	}
	if (option->overrun)
		return false;
	dat_clock_release(clock);
	clock->corrections = g_steal_pointer(&cpus);
	clock->interpolates = flags & INTERPOLATES;
	return true;
}

void
dat_clock_release(DatClock *clock)
{
	g_clear_pointer(&clock->corrections, g_ptr_array_unref);
}

static uint64_t
scaled(uint64_t stamp, uint64_t multiplier, uint64_t bits)
{
	return (uint64_t)((unsigned __int128)stamp * multiplier >> bits % 64);
}

/* The first of the two around @stamp, or of the two that are nearest. */
static const Correction *
pair_around(const GArray *corrections, uint64_t stamp)
{
	guint low = 0, high = corrections->len - 1;

	while (high - low > 1) {
		guint middle = low + (high - low) / 2;

		if (g_array_index(corrections, Correction, middle).stamp <= stamp)
			low = middle;
		else
			high = middle;
	}
	return &g_array_index(corrections, Correction, low);
}

/* How far the offset has moved since the first of @pair, going in a line to the second. */
static uint64_t
drift(const Correction *pair, uint64_t stamp)
{
	__int128 interval = pair[1].stamp - pair[0].stamp;
	__int128 since = (int64_t)(stamp - pair[0].stamp);
	__int128 change = (int64_t)(pair[1].offset - pair[0].offset);

	return (uint64_t)((since * change + interval / 2) / interval);
}

static uint64_t
on_hosts_clock(const DatClock *clock, const GArray *corrections, uint64_t stamp)
{
	if (!corrections->len)
		return stamp;
	if (corrections->len == 1)
		return stamp + g_array_index(corrections, Correction, 0).offset;

	const Correction *pair = pair_around(corrections, stamp);

	return scaled(stamp, pair->scale, pair->scale_bits) + pair->offset +
	       (clock->interpolates ? drift(pair, stamp) : 0);
}

uint64_t
dat_clock_ns(const DatClock *clock, unsigned cpu, uint64_t stamp)
{
	if (clock->corrections && cpu < clock->corrections->len)
		stamp = on_hosts_clock(clock, clock->corrections->pdata[cpu], stamp);
	if (clock->tick_multiplier)
		stamp = scaled(stamp, clock->tick_multiplier, clock->tick_shift);
	return stamp + clock->offset_ns;
}
