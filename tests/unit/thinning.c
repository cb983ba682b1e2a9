#include "framehouse/plot.h"

#define SLOTS 50
#define LENGTH 1000

typedef struct {
	double lowest[SLOTS], highest[SLOTS];
} Extremes;

static Extremes
extremes_of(const GArray *points)
{
	Extremes found;

	for (int slot = 0; slot < SLOTS; slot++) {
		found.lowest[slot] = INFINITY;
		found.highest[slot] = -INFINITY;
	}
	for (size_t i = 0; i < points->len; i++) {
		Point point = g_array_index(points, Point, i);
		int slot = (int)point.x / (LENGTH / SLOTS);

		g_assert_true(i == 0 || point.x > g_array_index(points, Point, i - 1).x);
		found.lowest[slot] = fmin(found.lowest[slot], point.y);
		found.highest[slot] = fmax(found.highest[slot], point.y);
	}
	return found;
}

static void
test_extremes_survive(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int trial = 0; trial < 200; trial++) {
		g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(Point));

		for (int x = 0; x < LENGTH; x += g_rand_int_range(random, 1, 2 + trial % 20)) {
			bool gap = g_rand_int_range(random, 0, 10) == 0;
			Point point = { x + 0.5, gap ? NAN : g_rand_double(random) };

			g_array_append_val(points, point);
		}

		g_autoptr(GArray) thinned = points_thin(points, 0, LENGTH, SLOTS);
		Extremes before = extremes_of(points), after = extremes_of(thinned);

		g_assert_true(thinned->len <= 4 * SLOTS);
		for (int slot = 0; slot < SLOTS; slot++) {
			g_assert_cmpfloat(before.lowest[slot], ==, after.lowest[slot]);
			g_assert_cmpfloat(before.highest[slot], ==, after.highest[slot]);
		}
	}
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/thinning/extremes-survive", test_extremes_survive);
	return g_test_run();
}
