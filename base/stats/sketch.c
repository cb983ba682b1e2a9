/*
 * Each doubling of the value is cut into 128 buckets, and a bucket stands for its middle, which is
 * at most 1/256 from any value in it. Values below 256 have a bucket each.
 */
#include "framehouse/stats.h"

#define BUCKET_BITS 7
#define BUCKETS (1 << BUCKET_BITS)
#define OCTAVES (36 - BUCKET_BITS + 1)

/* Octave 0 holds the values below BUCKETS, and octave n those from BUCKETS << (n - 1). */
static uint32_t *
octave_buckets(Sketch *sketch, int octave)
{
	if (G_UNLIKELY(!sketch->octaves[octave]))
		sketch->octaves[octave] = g_new0(uint32_t, BUCKETS);
	return sketch->octaves[octave];
}

static inline void
count_in_bucket(Sketch *sketch, int64_t value)
{
	int shift = 63 - BUCKET_BITS - __builtin_clzll((uint64_t)value | BUCKETS);
	int64_t bucket = ((int64_t)shift << BUCKET_BITS) + (value >> shift);

	octave_buckets(sketch, (int)(bucket >> BUCKET_BITS))[bucket & (BUCKETS - 1)]++;
}

static double
bucket_middle(int octave, int bucket)
{
	if (octave == 0)
		return bucket;

	double width = ldexp(1, octave - 1);

	return (BUCKETS + bucket) * width + (width - 1) / 2;
}

static void
switch_to_buckets(Sketch *sketch)
{
	sketch->octaves = g_new0(uint32_t *, OCTAVES);
	for (int64_t i = 0; i < sketch->count; i++)
		count_in_bucket(sketch, sketch->exact[i]);
	g_clear_pointer(&sketch->exact, g_free);
}

/* Keeps the values sorted, in an array that doubles. */
static void
insert_exact(Sketch *sketch, int64_t value)
{
	int64_t place = sketch->count;

	if (place == 0)
		sketch->origin = sketch->min = sketch->max = value;
	if ((place & (place - 1)) == 0)
		sketch->exact = g_renew(int64_t, sketch->exact, (size_t)MAX(2 * place, 1));
	for (; place > 0 && sketch->exact[place - 1] > value; place--)
		sketch->exact[place] = sketch->exact[place - 1];
	sketch->exact[place] = value;
}

void
sketch_add(Sketch *sketch, int64_t value)
{
	if (G_UNLIKELY(!sketch->octaves) && sketch->count == SKETCH_EXACT_VALUES)
		switch_to_buckets(sketch);
	if (G_LIKELY(sketch->octaves))
		count_in_bucket(sketch, value);
	else
		insert_exact(sketch, value);

	double offset = (double)(value - sketch->origin);

	sketch->count++;
	sketch->sum += value;
	sketch->squares += offset * offset;
	sketch->min = MIN(sketch->min, value);
	sketch->max = MAX(sketch->max, value);
}

static double
sum_of_offsets(const Sketch *sketch)
{
	return (double)sketch->sum - (double)sketch->origin * (double)sketch->count;
}

void
sketch_merge(Sketch *into, const Sketch *from)
{
	if (!from->octaves) {
		for (int64_t i = 0; i < from->count; i++)
			sketch_add(into, from->exact[i]);
		return;
	}
	if (!into->count)
		into->origin = into->min = into->max = from->origin;
	if (!into->octaves)
		switch_to_buckets(into);
	for (int octave = 0; octave < OCTAVES; octave++)
		for (int bucket = 0; from->octaves[octave] && bucket < BUCKETS; bucket++)
			octave_buckets(into, octave)[bucket] += from->octaves[octave][bucket];

	double shift = (double)(from->origin - into->origin);

	into->squares +=
		from->squares + shift * (2 * sum_of_offsets(from) + shift * (double)from->count);
	into->count += from->count;
	into->sum += from->sum;
	into->min = MIN(into->min, from->min);
	into->max = MAX(into->max, from->max);
}

static double
value_of_rank(const Sketch *sketch, int64_t rank)
{
	if (!sketch->octaves)
		return (double)sketch->exact[rank];
	for (int octave = 0; octave < OCTAVES; octave++) {
		for (int bucket = 0; sketch->octaves[octave] && bucket < BUCKETS; bucket++) {
			rank -= sketch->octaves[octave][bucket];
			if (rank < 0)
				return fmin(
					fmax(bucket_middle(octave, bucket), (double)sketch->min),
					(double)sketch->max);
		}
	}
	return (double)sketch->max;
}

double
sketch_quantile(const Sketch *sketch, double fraction)
{
	if (!sketch->count)
		return NAN;

	double rank = fraction * (double)(sketch->count - 1);
	double below = value_of_rank(sketch, (int64_t)rank);
	double above = value_of_rank(sketch, (int64_t)ceil(rank));

	return below + (rank - floor(rank)) * (above - below);
}

/* Sums the logarithms of those values whose ranks lie from @first up to @end. */
typedef struct {
	int64_t first, end, rank;
	double sum;
} LogSum;

static void
add_equal_values(LogSum *logs, double value, int64_t count)
{
	int64_t counted = MIN(logs->rank + count, logs->end) - MAX(logs->rank, logs->first);

	if (counted > 0)
		logs->sum += (double)counted * log(fmax(value, 1));
	logs->rank += count;
}

double
sketch_geometric_mean(const Sketch *sketch, double from, double to)
{
	LogSum logs = { (int64_t)(from * (double)sketch->count),
			(int64_t)ceil(to * (double)sketch->count) };

	for (int64_t i = 0; !sketch->octaves && i < sketch->count; i++)
		add_equal_values(&logs, (double)sketch->exact[i], 1);
	for (int octave = 0; sketch->octaves && octave < OCTAVES; octave++)
		for (int bucket = 0; sketch->octaves[octave] && bucket < BUCKETS; bucket++)
			if (sketch->octaves[octave][bucket])
				add_equal_values(&logs, bucket_middle(octave, bucket),
						 sketch->octaves[octave][bucket]);
	return logs.end > logs.first ? exp(logs.sum / (double)(logs.end - logs.first)) : NAN;
}

double
sketch_deviation(const Sketch *sketch)
{
	double count = (double)sketch->count, offsets = sum_of_offsets(sketch);

	if (sketch->count < 2)
		return NAN;
	return sqrt(fmax(0, sketch->squares - offsets * offsets / count) / (count - 1));
}

void
sketch_release(Sketch *sketch)
{
	for (int octave = 0; sketch->octaves && octave < OCTAVES; octave++)
		g_free(sketch->octaves[octave]);
	g_free(sketch->octaves);
	g_free(sketch->exact);
	*sketch = (Sketch){ 0 };
}
