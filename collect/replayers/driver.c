/* Whether a replay ran on the driver of its build's folder. device/driver.sh gathers the facts. */
#include "../worker.h"

#define LONGEST_LIST ((size_t)16 << 20)

typedef struct {
	bool offers_driver, loaded_library, loaded_driver; /* of the folder */
	const char *other_driver;			   /* one that was loaded from elsewhere */
} Findings;

static bool
is_driver(const char *path)
{
	return g_regex_match_simple("/(\\w+_dri|libgallium[^/]*|libvulkan_\\w+|amdvlk\\d+|"
				    "libnvidia-e?glcore|libmali[^/]*)\\.so[^/]*$",
				    path, G_REGEX_RAW, 0);
}

static GStrv
read_paths(const Job *job, const char *list)
{
	g_autoptr(GString) text = job_text(job, list, LONGEST_LIST);

	return g_strsplit(g_strchomp(text->str), "\n", -1);
}

/* A folder may offer a library by a link to another place. */
static Findings
examine(const char *folder, char **offered, char **loaded)
{
	g_autofree char *inside = g_strconcat(folder, "/", NULL);
	Findings findings = { 0 };

	for (char **path = offered; *path; path++)
		findings.offers_driver |= is_driver(*path);
	for (char **path = loaded; *path; path++) {
		if (g_str_has_prefix(*path, inside) ||
		    g_strv_contains((const char *const *)offered, *path)) {
			findings.loaded_library = true;
			findings.loaded_driver |= is_driver(*path);
		} else if (is_driver(*path)) {
			findings.other_driver = *path;
		}
	}
	return findings;
}

bool
replay_check_driver(Worker *worker, const Task *task, const Replay *replay, GError **error)
{
	const char *folder = task->driver_folder;

	if (!folder || replay->error)
		return true;

	const char *real_folder = tags_get(job_facts(replay->workload), "driver_folder");
	g_auto(GStrv) offered = read_paths(replay->workload, "offered");
	g_auto(GStrv) loaded = read_paths(replay->workload, "loaded");

	if (!real_folder || !*loaded) {
		worker_warn_once(worker,
				 "cannot check that the driver in %s is the one that runs: "
				 "that takes glibc's loader",
				 folder);
		return true;
	}

	Findings found = examine(real_folder, offered, loaded);

	/* A build may be one of libdrm, say, which the system's driver uses. */
	bool serves_other_driver = found.loaded_library && !found.offers_driver;

	if (found.other_driver && !found.loaded_driver && !serves_other_driver)
		return fail(error, ERROR_DEVICE,
			    "it ran on %s, not on a driver in %s; the folder needs all that Mesa "
			    "installs, since from 24.2 on dri/ alone is ignored",
			    found.other_driver, folder);
	if (found.other_driver && found.loaded_driver)
		worker_warn_once(worker, "%s: beside the driver in %s, it loaded %s", task->title,
				 folder, found.other_driver);
	if (!found.loaded_library)
		worker_warn_once(worker, "%s: it loaded nothing from %s", task->title, folder);
	return true;
}
