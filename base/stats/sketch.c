/*
 * Each doubling of the value is cut into 128 buckets, and a bucket stands for its middle, which is
 * at most 1/256 from any value in it. Values below 256 have a bucket each.
 */
#include "framehouse/stats.h"

#define BUCKET_BITS 7
#define BUCKETS (1 << BUCKET_BITS)
#define OCTAVES (36 - BUCKET_BITS + 1)

G_NO_INLINE static uint32_t *
add_octave(Sketch *sketch, int octave)
{
	sketch->octaves[octave] = g_new0(uint32_t, BUCKETS);
	return sketch->octaves[octave];
}

/* Octave 0 holds the values below BUCKETS, and octave n those from BUCKETS << (n - 1). */
static inline uint32_t *
octave_buckets(Sketch *sketch, int octave)
{
	if (G_UNLIKELY(!sketch->octaves[octave]))
		return add_octave(sketch, octave);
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

/* Halves the range without a branch, since which half it is cannot be predicted. */
static size_t
count_at_most(const int64_t *sorted, size_t count, int64_t value)
{
	size_t first = 0;

	for (size_t left = count; left > 1; left -= left / 2)
		first += sorted[first + left / 2] <= value ? left / 2 : 0;
	return first + (count && sorted[first] <= value);
}

/* The exact values are kept sorted, in an array whose size is a power of two. */
static void
make_room(Sketch *sketch, size_t more)
{
	const size_t count = (size_t)sketch->count;
	const guint bits = g_bit_storage(count + more - 1);

	if (count == 0 || bits > g_bit_storage(count - 1))
		sketch->exact = g_renew(int64_t, sketch->exact, (size_t)1 << bits);
}

G_NO_INLINE static void
add_among_few(Sketch *sketch, int64_t value)
{
	const size_t count = (size_t)sketch->count;

	if (count == SKETCH_EXACT_VALUES) {
		switch_to_buckets(sketch);
		count_in_bucket(sketch, value);
		return;
	}
	if (count == 0)
		sketch->origin = sketch->min = sketch->max = value;
	make_room(sketch, 1);

	size_t place = count_at_most(sketch->exact, count, value);

	memmove(sketch->exact + place + 1, sketch->exact + place, (count - place) * sizeof(value));
	sketch->exact[place] = value;
}

static inline void
add_to_sums(Sketch *sketch, int64_t value)
{
	double offset = (double)(value - sketch->origin);

	sketch->count++;
	sketch->sum += value;
	sketch->squares += offset * offset;
	sketch->min = MIN(sketch->min, value);
	sketch->max = MAX(sketch->max, value);
}

void
sketch_add(Sketch *sketch, int64_t value)
{
	if (G_LIKELY(sketch->octaves))
		count_in_bucket(sketch, value);
	else
		add_among_few(sketch, value);
	add_to_sums(sketch, value);
}

/* From the end, so that no value is overwritten before it has moved. */
static void
merge_sorted(int64_t *into, size_t count, const int64_t *from, size_t more)
{
	while (more) {
		size_t last = count + more - 1;

		if (count && into[count - 1] > from[more - 1])
			into[last] = into[--count];
		else
			into[last] = from[--more];
	}
}

static void
merge_exact(Sketch *into, const Sketch *from)
{
	if (!into->count)
		into->origin = into->min = into->max = from->exact[0];
	if (!into->octaves && into->count + from->count > SKETCH_EXACT_VALUES)
		switch_to_buckets(into);
	if (!into->octaves) {
		make_room(into, (size_t)from->count);
		merge_sorted(into->exact, (size_t)into->count, from->exact, (size_t)from->count);
	}
	for (int64_t i = 0; i < from->count; i++) {
		if (into->octaves)
			count_in_bucket(into, from->exact[i]);
		add_to_sums(into, from->exact[i]);
	}
}

static double
sum_of_offsets(const Sketch *sketch)
{
	return (double)sketch->sum - (double)sketch->origin * (double)sketch->count;
}

static void
add_buckets(uint32_t *restrict into, const uint32_t *restrict from)
{
	for (int bucket = 0; bucket < BUCKETS; bucket++)
		into[bucket] += from[bucket];
}

void
sketch_merge(Sketch *into, const Sketch *from)
{
	if (!from->count)
		return;
	if (!from->octaves) {
		merge_exact(into, from);
		return;
	}
	if (!into->count)
		into->origin = into->min = into->max = from->origin;
	if (!into->octaves)
		switch_to_buckets(into);
	for (int octave = 0; octave < OCTAVES; octave++)
		if (from->octaves[octave])
			add_buckets(octave_buckets(into, octave), from->octaves[octave]);

	double shift = (double)(from->origin - into->origin);

	into->squares +=
		from->squares + shift * (2 * sum_of_offsets(from) + shift * (double)from->count);
	into->count += from->count;
	into->sum += from->sum;
	into->min = MIN(into->min, from->min);
	into->max = MAX(into->max, from->max);
}

static int64_t
count_in_octave(const uint32_t *buckets)
{
	int64_t count = 0;

	for (int bucket = 0; buckets && bucket < BUCKETS; bucket++)
		count += buckets[bucket];
	return count;
}

static double
value_of_rank(const Sketch *sketch, int64_t rank)
{
	if (!sketch->octaves)
		return (double)sketch->exact[rank];
	for (int octave = 0; octave < OCTAVES; octave++) {
		const uint32_t *buckets = sketch->octaves[octave];
		int64_t count = count_in_octave(buckets);
		int bucket = 0;

		if (rank >= count) {
			rank -= count;
			continue;
		}
		while (rank >= buckets[bucket])
			rank -= buckets[bucket++];
		return CLAMP(bucket_middle(octave, bucket), (double)sketch->min,
			     (double)sketch->max);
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
