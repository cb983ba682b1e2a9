/* Every command, in the order of the help. */
#include "command.h"

extern const Command ingest_command, collect_command, bisect_command, shader_command, runs_command,
	show_command, calls_command, work_command, frames_command, frame_command, engines_command,
	samples_command, attachment_command, compare_command, explain_command, history_command,
	matrix_command, regressions_command, check_command, builds_command, policy_command,
	triage_command, exclude_command, sql_command, query_command, console_command, plot_command,
	report_command, export_command, help_command, relabel_command, merge_command,
	delete_command, prune_command, copy_command, shards_command, fit_command, verify_command,
	backup_command, serve_command;

#define GROUP(title, ...)                                                                          \
	{                                                                                          \
		title, (const Command *const[])                                                    \
		{                                                                                  \
			__VA_ARGS__, NULL                                                          \
		}                                                                                  \
	}

const CommandGroup command_groups[] = {
	GROUP("Store captures", &ingest_command, &collect_command),
	GROUP("Look at a run", &runs_command, &show_command, &calls_command, &work_command,
	      &frames_command, &frame_command, &engines_command, &samples_command,
	      &attachment_command),
	GROUP("Find what changed", &compare_command, &explain_command, &shader_command,
	      &history_command, &matrix_command, &regressions_command, &check_command,
	      &bisect_command),
	GROUP("Steer the tracking", &builds_command, &policy_command, &triage_command,
	      &exclude_command),
	GROUP("Explore and share", &sql_command, &query_command, &console_command, &plot_command,
	      &report_command, &serve_command, &export_command, &help_command),
	GROUP("Keep the warehouse", &relabel_command, &merge_command, &delete_command,
	      &prune_command, &copy_command, &shards_command, &fit_command, &verify_command,
	      &backup_command),
	{ 0 },
};
