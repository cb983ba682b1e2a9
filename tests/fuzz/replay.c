/* Replays the inputs in found/, named TARGET-WHAT, and a few seeded mutations of each. */
#include "targets.h"

#include <glib.h>

#define MUTATIONS 100

static void
replay(const void *path)
{
	g_autofree char *target = g_path_get_basename(path), *content = NULL;
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	gsize size;

	target[strcspn(target, "-")] = '\0';
	g_assert_true(g_file_get_contents(path, &content, &size, NULL));
	fuzz(target, (const uint8_t *)content, size);
	for (int i = 0; i < MUTATIONS; i++) {
		g_autofree uint8_t *changed = g_memdup2(content, size);

		changed[g_rand_int(random) % size] = (uint8_t)content[g_rand_int(random) % size];
		fuzz(target, changed, i % 4 ? size : g_rand_int(random) % size);
	}
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);

	g_autoptr(GDir) folder = g_dir_open(argv[1], 0, NULL);

	for (const char *name; (name = g_dir_read_name(folder));) {
		g_autofree char *test = g_strconcat("/", name, NULL);

		g_test_add_data_func_full(test, g_build_filename(argv[1], name, NULL), replay,
					  g_free);
	}
	return g_test_run();
}
