/* A row starts and ends in ticks, and gives its length in microseconds. */
#include "intel_measure.h"

/* The counter of many GPUs has 36 bits, and wraps about once an hour. */
#define COUNTER_RANGE (INT64_C(1) << 36)

/* The rates in use, such as 12.5 and 19.2 MHz, are multiples of this. */
#define RATE_STEP_HZ 1e5

static int64_t
ticks_between(int64_t from, int64_t to)
{
	int64_t ticks = to - from;

	if (from >= COUNTER_RANGE || to >= COUNTER_RANGE || ABS(ticks) <= COUNTER_RANGE / 2)
		return ticks;
	return ticks < 0 ? ticks + COUNTER_RANGE : ticks - COUNTER_RANGE;
}

static void
keep_longer(Yardstick *longest, int64_t ticks, double ns)
{
	if (ticks > longest->ticks && ns >= 1)
		*longest = (Yardstick){ ticks, ns };
}

int64_t
intel_clock_add(IntelClock *clock, const IntelRow *row)
{
	keep_longer(row->events > 1 ? &clock->merged : &clock->single,
		    ticks_between(row->start, row->end), row->time_ns);

	/* The first row's idle time counts from tick 0, and means nothing. */
	if (clock->started) {
		keep_longer(&clock->idle, ticks_between(clock->end, row->start), row->idle_ns);
		clock->position += ticks_between(clock->counter, row->start);
	} else {
		clock->position = row->start;
	}
	clock->started = true;
	clock->counter = row->start;
	clock->end = row->end;
	return clock->position;
}

/* Times are printed to the nanosecond, so a round rate that fits within one is the true one. */
static double
rate_of(Yardstick stick)
{
	if (!stick.ticks)
		return 0;

	double rate = (double)stick.ticks / stick.ns * NS_PER_SECOND;
	double round_rate = round(rate / RATE_STEP_HZ) * RATE_STEP_HZ;

	return fabs(round_rate / rate - 1) * stick.ns <= 1 ? round_rate : rate;
}

double
intel_clock_rate(const IntelClock *clock)
{
	if (clock->single.ticks)
		return rate_of(clock->single);

	/* A row of several batches leaves the time between them out, which overstates the rate. */
	double by_rows = rate_of(clock->merged), by_gaps = rate_of(clock->idle);

	return by_rows > 0 && by_gaps > 0 ? fmin(by_rows, by_gaps) : fmax(by_rows, by_gaps);
}
