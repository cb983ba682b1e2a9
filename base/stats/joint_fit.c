/*
 * A step in one suspect leaks into the contrasts of the others. So steps are taken one at a time,
 * the clearest first, and what each explains is taken out of all the contrasts before the next is
 * sought. After each, every step is sized again, may pass to a likelier suspect, or is dropped.
 */
#include "joint_levels.h"

/* Low, so that a change that lasts two builds is proposed. Its size and error then decide. */
#define PROPOSAL_PENALTY 7
#define Z_TO_ADD 3.5
/* A smaller step is drift, and would only use up the fit. */
#define LEAST_SIZE 0.04
/* Bounds the work on noise that no steps describe. */
#define SPARE_PROPOSALS 100
#define SIZING_PASSES 3
/* The share of a step that the fastest runs of its sides must show. */
#define LEAST_SHARE_IN_FLOOR 0.7

static JointStep *
step_at(const JointFit *fit, size_t index)
{
	return &g_array_index(fit->steps, JointStep, index);
}

static void
summarise_builds(JointFit *fit, size_t suspect)
{
	g_autoptr(GArray) differences = reals_new();

	for (size_t build = 0; build < segment_count(fit->builds); build++) {
		const double *runs = matrix_row(fit->contrasts.values, suspect) +
				     segment_start(fit->builds, build);
		size_t count = segment_length(fit->builds, build);

		for (size_t i = 1; i < count; i++)
			reals_add(differences, runs[i] - runs[i - 1]);
		matrix_row(fit->rests, suspect)[build] = median_of_cells(runs, count);
	}
	fit->run_noise[suspect] = robust_deviation(differences) / G_SQRT2;
}

/* Takes a step out of every suspect's contrast or, with a @sign of -1, puts it back. */
static void
take_out(JointFit *fit, const JointStep *step, double sign)
{
	const size_t next_block = step->at / BLOCK_BUILDS + 1;
	const size_t end = MIN(next_block * BLOCK_BUILDS, fit->rests->columns);

	for (size_t suspect = 0; suspect < fit->suspects; suspect++) {
		double effect = sign * step->size *
				matrix_row(fit->contrasts.leaks, suspect)[step->suspect];
		double *rest = matrix_row(fit->rests, suspect);

		for (size_t build = step->at; build < end; build++)
			rest[build] -= effect;
		for (size_t block = next_block; block < fit->carried->columns; block++)
			matrix_row(fit->carried, suspect)[block] += effect;
		if (matrix_row(fit->overlaps, suspect)[step->suspect] != 0)
			matrix_row(fit->cuts, suspect)[step->at] += sign;
	}
}

static double
least_noise(const JointFit *fit, size_t suspect)
{
	return fmax(fit->run_noise[suspect] * sqrt(fit->usual_variance_share), LEAST_BUILD_NOISE);
}

static Window
sides_of(const JointFit *fit, size_t suspect, size_t at, Window window)
{
	window.first = MAX(window.first, at - MIN(at, SIDE_BUILDS));
	window.end = MIN(window.end, at + SIDE_BUILDS);
	return between_steps(fit, suspect, at, window);
}

/* The step that the rests show for a suspect at a build. Too short a side gives it no size. */
static JointStep
measure_step(const JointFit *fit, size_t suspect, size_t at, Window window)
{
	window = sides_of(fit, suspect, at, window);

	size_t before = at - window.first, after = window.end - at;
	JointStep step = { suspect, at, 0, 1, fit->noise[suspect] };

	if (before < SHORTEST_SEGMENT || after < SHORTEST_SEGMENT)
		return step;
	step.size = level_between(fit, suspect, at, window.end) -
		    level_between(fit, suspect, window.first, at);
	step.error = sqrt(build_variance(fit, suspect, window.first, at) / (double)before +
			  build_variance(fit, suspect, at, window.end) / (double)after +
			  variance_from_slowness(fit, window.first, at, window.end));
	return step;
}

static bool
has_step(const GArray *steps, size_t suspect, size_t at)
{
	for (size_t i = 0; i < steps->len; i++)
		if (g_array_index(steps, JointStep, i).suspect == suspect &&
		    g_array_index(steps, JointStep, i).at == at)
			return true;
	return false;
}

/* Segments a suspect's rests, and learns its noise from what they leave. */
static GArray *
segment_suspect(JointFit *fit, size_t suspect)
{
	g_autoptr(GArray) rests = rests_between(fit, suspect, 0, fit->fitted);
	double noise = fmax(successive_noise(rests), least_noise(fit, suspect));
	GArray *segments = best_segments(rests, noise, PROPOSAL_PENALTY);

	join_short_segments(rests, segments);

	g_autoptr(GArray) residuals = segment_residuals(rests, segments, RESIDUAL_CAP * noise);

	fit->noise[suspect] = fmax(noise, residual_noise(residuals, segments));
	return segments;
}

/* A step, and those beside it without which its sides would be too long. */
typedef struct {
	JointStep step, previous, next;
} Proposal;

static JointStep
measure_cut(const JointFit *fit, size_t suspect, const GArray *segments, size_t segment)
{
	if (segment == 0 || segment == segment_count(segments))
		return (JointStep){ .error = 1 };
	return measure_step(fit, suspect, segment_start(segments, segment),
			    (Window){ segment_start(segments, segment - 1),
				      segment_start(segments, segment + 1) });
}

static int
compare_proposals(const void *a, const void *b)
{
	return COMPARE(z_of(&((const Proposal *)b)->step), z_of(&((const Proposal *)a)->step));
}

/* The clearest first. */
static GArray *
make_proposals(JointFit *fit, const GArray *tried)
{
	GArray *proposals = g_array_new(FALSE, FALSE, sizeof(Proposal));

	for (size_t suspect = 0; suspect < fit->suspects; suspect++) {
		g_autoptr(GArray) segments = segment_suspect(fit, suspect);

		for (size_t i = 1; i < segment_count(segments); i++) {
			JointStep step = measure_cut(fit, suspect, segments, i);

			if (fabs(step.size) < LEAST_SIZE || z_of(&step) < Z_TO_ADD ||
			    has_step(tried, suspect, step.at) ||
			    has_step(fit->steps, suspect, step.at))
				continue;

			Proposal proposal = { step, measure_cut(fit, suspect, segments, i - 1),
					      measure_cut(fit, suspect, segments, i + 1) };

			g_array_append_val(proposals, proposal);
		}
	}
	g_array_sort(proposals, compare_proposals);
	return proposals;
}

static void
add_step(JointFit *fit, const JointStep *step)
{
	if (step->size == 0 || has_step(fit->steps, step->suspect, step->at))
		return;
	take_out(fit, step, 1);
	g_array_append_vals(fit->steps, step, 1);
}

/*
 * A step that another suspect proposed may stand a build off. The build beside it then lies at the
 * other side's level, give or take a quarter of the step.
 */
static void
settle_step(JointFit *fit, JointStep *step)
{
	const Window sides = sides_of(fit, step->suspect, step->at, (Window){ 0, fit->fitted });
	double level = level_between(fit, step->suspect, sides.first, sides.end);
	size_t at = step->at;

	if (at - sides.first > SHORTEST_SEGMENT &&
	    fabs((rest_at(fit, step->suspect, at - 1) - level) / step->size - 1) < 0.25)
		at--;
	else if (sides.end - at > SHORTEST_SEGMENT &&
		 fabs((rest_at(fit, step->suspect, at) - level) / step->size + 1) < 0.25)
		at++;
	if (has_step(fit->steps, step->suspect, at))
		return;
	take_out(fit, step, -1);
	step->at = at;
	take_out(fit, step, 1);
}

/* Sizes a step again and, if it @may_pass, gives it to the suspect that shows it most clearly. */
static void
resize_step(JointFit *fit, JointStep *step, bool may_pass)
{
	const Window all = { 0, fit->fitted };
	const size_t suspected = step->suspect;

	take_out(fit, step, -1);
	*step = measure_step(fit, step->suspect, step->at, all);
	for (size_t suspect = 0; may_pass && suspect < fit->suspects; suspect++) {
		JointStep rival = measure_step(fit, suspect, step->at, all);

		if (z_of(&rival) > z_of(step) && !has_step(fit->steps, suspect, step->at))
			*step = rival;
	}
	take_out(fit, step, 1);
	if (step->suspect != suspected)
		settle_step(fit, step);
}

/* A step reaches no further than its sides do. */
static bool
are_near(size_t one, size_t other)
{
	return MAX(one, other) - MIN(one, other) <= (size_t)2 * SIDE_BUILDS;
}

static void
resize_steps_near(JointFit *fit, size_t at)
{
	for (int pass = 0; pass < SIZING_PASSES; pass++) {
		for (size_t i = 0; i < fit->steps->len; i++) {
			JointStep *step = step_at(fit, i);

			if (are_near(step->at, at))
				resize_step(fit, step, pass == 1);
		}
	}
}

static void
drop_weak_steps(JointFit *fit)
{
	while (fit->steps->len) {
		guint weakest = 0;

		for (guint i = 1; i < fit->steps->len; i++)
			if (z_of(step_at(fit, i)) < z_of(step_at(fit, weakest)))
				weakest = i;

		JointStep dropped = *step_at(fit, weakest);

		if (z_of(&dropped) >= Z_TO_KEEP)
			return;
		take_out(fit, &dropped, -1);
		g_array_remove_index(fit->steps, weakest);
		resize_steps_near(fit, dropped.at);
	}
}

/* What is left of the fastest run of some builds, once the steps are taken out. */
static double
floor_between(const JointFit *fit, size_t suspect, size_t first, size_t end)
{
	double lowest = INFINITY;

	for (size_t build = first; build < end; build++) {
		g_autoptr(GArray) runs = runs_of_build(fit, suspect, build);
		double median = median_of(runs);

		lowest = fmin(lowest, rest_at(fit, suspect, build) + reals_data(runs)[0] - median);
	}
	return lowest;
}

/*
 * Some functions have a slow state that comes and goes and may last for builds. Then some runs of
 * the slower side are as fast as ever, which no run of slower code can be.
 */
static bool
moves_floor(const JointFit *fit, const JointStep *step)
{
	Window sides = sides_of(fit, step->suspect, step->at, (Window){ 0, fit->fitted });
	double beyond_step = floor_between(fit, step->suspect, step->at, sides.end) -
			     floor_between(fit, step->suspect, sides.first, step->at);

	return 1 + beyond_step / step->size >= LEAST_SHARE_IN_FLOOR;
}

static int
compare_steps(const void *a, const void *b)
{
	return COMPARE(((const JointStep *)a)->at, ((const JointStep *)b)->at);
}

static void
try_proposal(JointFit *fit, const Proposal *proposal, GArray *tried)
{
	guint known = fit->steps->len;

	add_step(fit, &proposal->step);
	add_step(fit, &proposal->previous);
	add_step(fit, &proposal->next);
	resize_steps_near(fit, proposal->step.at);
	drop_weak_steps(fit);
	/* One that passed to another suspect may have a step of its own left to show. */
	if (fit->steps->len <= known)
		g_array_append_vals(tried, &proposal->step, 1);
}

/* Tries the clearest proposal, and any that are too far from those tried to be changed by them. */
static size_t
try_proposals(JointFit *fit, GArray *tried)
{
	g_autoptr(GArray) proposals = make_proposals(fit, tried), places = integers_new();

	for (size_t i = 0; i < proposals->len; i++) {
		const Proposal *proposal = &g_array_index(proposals, Proposal, i);
		bool is_stale = false;

		for (size_t j = 0; j < places->len; j++)
			is_stale |= are_near((size_t)integer_at(places, j), proposal->step.at);
		if (is_stale)
			continue;
		try_proposal(fit, proposal, tried);
		integers_add(places, (int64_t)proposal->step.at);
	}
	return places->len;
}

static void
find_steps(JointFit *fit)
{
	g_autoptr(GArray) tried = g_array_new(FALSE, FALSE, sizeof(JointStep));

	for (size_t count = 0; count < SPARE_PROPOSALS + fit->fitted / 2;) {
		size_t more = try_proposals(fit, tried);

		if (!more)
			break;
		count += more;
	}
	for (size_t i = 0; i < fit->steps->len; i++)
		settle_step(fit, step_at(fit, i));
	/* The noise is known best now that the steps are out of the way. */
	for (size_t i = 0; i < fit->steps->len; i++)
		resize_step(fit, step_at(fit, i), true);
	drop_weak_steps(fit);
	for (size_t i = 0; i < fit->steps->len; i++)
		step_at(fit, i)->moves_floor = moves_floor(fit, step_at(fit, i));
	g_array_sort(fit->steps, compare_steps);
}

JointFit *
fit_jointly(const Panel *panel, size_t fitted)
{
	JointFit *fit = g_new(JointFit, 1);
	size_t suspects = panel->suspects->rows, builds = segment_count(panel->builds);

	*fit = (JointFit){
		.suspects = suspects,
		.fitted = fitted,
		.builds = g_array_copy((GArray *)panel->builds),
		.contrasts = contrasts_of(panel),
		.overlaps = matrix_row_products(panel->suspects, panel->suspects),
		.rests = matrix_new(suspects, builds),
		.carried = matrix_new(suspects, builds / BLOCK_BUILDS + 1),
		.cuts = matrix_new(suspects, builds),
		.run_noise = g_new0(double, suspects),
		.noise = g_new0(double, suspects),
		.slowness = reals_new(),
		.steps = g_array_new(FALSE, FALSE, sizeof(JointStep)),
	};
	fit->usual_variance_share = mean_variance_share(fit, 0, fitted);
	for (size_t suspect = 0; suspect < suspects; suspect++)
		summarise_builds(fit, suspect);
	for (size_t build = 0; build < builds; build++)
		reals_add(fit->slowness,
			  segment_median(fit->contrasts.slowness, fit->builds, build));
	fit->side_slowness = slowness_of_sides(fit);
	find_steps(fit);
	return fit;
}

void
joint_fit_free(JointFit *fit)
{
	if (!fit)
		return;
	g_array_unref(fit->builds);
	contrasts_release(&fit->contrasts);
	g_free(fit->overlaps);
	g_free(fit->rests);
	g_free(fit->carried);
	g_free(fit->cuts);
	g_free(fit->run_noise);
	g_free(fit->noise);
	g_array_unref(fit->slowness);
	g_free(fit->side_slowness);
	g_array_unref(fit->steps);
	g_free(fit);
}

const GArray *
joint_fit_steps(const JointFit *fit)
{
	return fit->steps;
}

GArray *
joint_fit_own_values(const JointFit *fit, size_t suspect)
{
	GArray *values = matrix_row_values(fit->contrasts.values, suspect);

	for (size_t i = 0; i < fit->steps->len; i++) {
		const JointStep *step = step_at(fit, i);
		double effect =
			step->size * matrix_row(fit->contrasts.leaks, suspect)[step->suspect];

		if (step->suspect == suspect)
			continue;
		for (size_t run = segment_start(fit->builds, step->at); run < values->len; run++)
			reals_data(values)[run] -= effect;
	}
	return values;
}
