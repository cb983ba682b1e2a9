/* The last build of a joint fit, against the level of those before it. */
#include "joint_levels.h"

static double
capped_square(double value, double cap)
{
	return fmin(value * value, cap * cap);
}

/*
 * One build has no second to bear it out, so its change must also stand out from the excursions of
 * earlier builds and runs, which a robust noise does not see. Each counts up to the change's @size.
 */
static double
variance_of_excursions(const JointFit *fit, size_t suspect, double size)
{
	double level = level_between(fit, suspect, 0, fit->fitted), of_builds = 0, of_runs = 0;
	size_t pairs = 0;

	for (size_t build = 0; build <= fit->fitted; build++) {
		g_autoptr(GArray) runs = runs_of_build(fit, suspect, build);

		if (build < fit->fitted)
			of_builds += capped_square(rest_at(fit, suspect, build) - level, size);
		for (size_t i = 1; i < runs->len; i++)
			of_runs +=
				capped_square(reals_data(runs)[i] - reals_data(runs)[i - 1], size) /
				2;
		pairs += runs->len - 1;
	}
	return fmax(of_builds / (double)MAX(fit->fitted - 1, 1),
		    of_runs / (double)MAX(pairs, 1) * variance_share(fit, fit->fitted));
}

static JointChange
change_in_last(const JointFit *fit, size_t suspect, size_t base_builds)
{
	const size_t last = fit->fitted;
	Window base = between_steps(fit, suspect, last,
				    (Window){ last - MIN(base_builds, last), last + 1 });
	double builds = (double)(last - base.first);
	double of_base = build_variance(fit, suspect, base.first, last) / builds +
			 variance_from_slowness(fit, base.first, last, last + 1);
	double of_runs = pow(fit->run_noise[suspect], 2);
	double shared = fmax(pow(fit->noise[suspect], 2) - of_runs * fit->usual_variance_share, 0);
	double repetitions = (double)(segment_start(fit->builds, last + 1) - (last + 1));
	JointChange change = {
		.size = rest_at(fit, suspect, last) - level_between(fit, suspect, base.first, last),
		.error = sqrt(of_base + fmax(shared + of_runs * variance_share(fit, last),
					     pow(LEAST_BUILD_NOISE, 2))),
		.least_error = last >= BUILDS_TO_LEND_NOISE ? sqrt(of_base + shared) : 0,
		.freedom = (double)last - 1 + repetitions / 2,
	};

	change.error = fmax(change.error, sqrt((1 + 1 / builds) *
					       variance_of_excursions(fit, suspect, change.size)));
	if (change.freedom < 2)
		change.error = change.least_error = NAN;
	return change;
}

/* The suspect whose change is clearest among those not @settled, or SIZE_MAX if none is clear. */
static size_t
clearest_change(const GArray *changes, const bool *settled)
{
	size_t clearest = SIZE_MAX;
	double highest = Z_TO_KEEP;

	for (size_t suspect = 0; suspect < changes->len; suspect++) {
		const JointChange *change = &g_array_index(changes, JointChange, suspect);

		if (!settled[suspect] && fabs(change->size) / change->error > highest) {
			highest = fabs(change->size) / change->error;
			clearest = suspect;
		}
	}
	return clearest;
}

GArray *
joint_fit_compare_last(const JointFit *fit, size_t base_builds)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(JointChange));
	g_autofree bool *settled = g_new0(bool, fit->suspects);

	for (size_t suspect = 0; suspect < fit->suspects; suspect++) {
		JointChange change = change_in_last(fit, suspect, base_builds);

		g_array_append_val(changes, change);
	}
	for (size_t clearest; (clearest = clearest_change(changes, settled)) != SIZE_MAX;) {
		double size = g_array_index(changes, JointChange, clearest).size;

		settled[clearest] = true;
		for (size_t suspect = 0; suspect < fit->suspects; suspect++)
			if (!settled[suspect])
				g_array_index(changes, JointChange, suspect).size -=
					size * matrix_row(fit->contrasts.leaks, suspect)[clearest];
	}
	return changes;
}
