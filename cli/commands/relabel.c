#include "../results.h"

#include <inttypes.h>

static bool
read_changes(const Invocation *call, const Labels *labels, GArray **tags, GError **error)
{
	bool anything = option_given(call, "tag") || option_given(call, "untag");

	for (int label = 0; label < LABEL_COUNT; label++)
		anything |= labels->text[label] && *labels->text[label];
	for (const char *const *key = option_texts(call, "untag"); *key; key++)
		tags_set_removal(tags, *key);
	return (anything || fail(error, ERROR_USAGE,
				 "say what to change, as with --device NAME or --tag KEY=VALUE")) &&
	       option_tags(call, tags, error);
}

static bool
run(Invocation *call, GError **error)
{
	Labels labels = option_labels(call);
	g_autoptr(GArray) tags = tags_new();
	g_autoptr(GArray) runs =
		read_changes(call, &labels, &tags, error) ? open_stored_runs(call, error) : NULL;

	if (!runs)
		return false;

	g_autoptr(GArray) folds =
		store_relabel_runs(call->session->warehouse, runs, &labels, tags, error);

	if (!folds)
		return false;
	for (size_t i = 0; i < folds->len; i++) {
		const Fold *fold = &g_array_index(folds, Fold, i);

		print_warning("run %" PRId64 " has the same content and labels as run %" PRId64
			      ", and is folded into it",
			      fold->removed, fold->kept);
	}
	return print_changed_runs(call, runs, "relabelled");
}

const Command relabel_command = {
	.name = "relabel",
	.arguments = "SELECTOR...",
	.summary = "correct the labels or tags of stored runs",
	.description =
		"Gives the runs that the arguments name the labels and tags of the options.\n"
		"Their series are fitted again, and triage follows a series that moves whole.\n"
		"Two runs of one capture that come to have the same labels are folded into one.",
	.examples = "framehouse relabel 12 --build b08 --tag governor=performance\n"
		    "framehouse relabel device=lab --device eve",
	.least_arguments = 1,
	.most_arguments = ANY_NUMBER,
	.options =
		(const Option[]){
			{ "device", "NAME", "the new device" },
			{ "workload", "NAME", "the new workload" },
			{ "workload-version", "NAME", "the new workload version" },
			{ "variant", "NAME", "the new variant" },
			{ "build", "NAME", "the new build" },
			{ "branch", "NAME", "the new branch" },
			{ "tag", "KEY=VALUE", "set a tag; may be repeated" },
			{ "untag", "KEY", "remove a tag; may be repeated" },
			{ 0 },
		},
	.writes = true,
	.run = run,
};
