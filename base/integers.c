/* Lists of integers, such as ids. */
#include "framehouse/table.h"

GArray *
integers_new(void)
{
	return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

GArray *
integers_of_one(int64_t value)
{
	return g_array_append_vals(integers_new(), &value, 1);
}

void
integers_add(GArray *integers, int64_t value)
{
	g_array_append_val(integers, value);
}

static int
compare_integers(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

void
integers_make_set(GArray *integers)
{
	guint kept = 0;

	g_array_sort(integers, compare_integers);
	for (size_t i = 0; i < integers->len; i++)
		if (!kept || integer_at(integers, i) != integer_at(integers, kept - 1))
			g_array_index(integers, int64_t, kept++) = integer_at(integers, i);
	g_array_set_size(integers, kept);
}

size_t
integers_count_below(const GArray *integers, int64_t value)
{
	size_t low = 0, high = integers->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (integer_at(integers, middle) < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool
integers_contain(const GArray *sorted, int64_t value)
{
	size_t place = integers_count_below(sorted, value);

	return place < sorted->len && integer_at(sorted, place) == value;
}

GHashTable *
integers_index(const GArray *integers)
{
	GHashTable *index = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < integers->len; i++)
		g_hash_table_insert(index, GSIZE_TO_POINTER(integer_at(integers, i)),
				    GSIZE_TO_POINTER(i));
	return index;
}

size_t
index_of_integer(GHashTable *index, int64_t value)
{
	return GPOINTER_TO_SIZE(g_hash_table_lookup(index, GSIZE_TO_POINTER(value)));
}
