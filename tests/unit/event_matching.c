/* Which steps are one event, and which stored event that is. */
#include "../../track/event_matching.h"

#define COUNT(array) (guint) G_N_ELEMENTS(array)

/* It has runs of every place up to 30 but 11 to 19. */
static Setup
setup_with(const FoundStep *steps, guint count)
{
	Setup setup = { .id = 1,
			.places = integers_new(),
			.steps = g_array_new(FALSE, FALSE, sizeof(FoundStep)) };

	for (int64_t place = 0; place <= 30; place++)
		if (place <= 10 || place >= 20)
			integers_add(setup.places, place);
	g_array_append_vals(setup.steps, steps, count);
	return setup;
}

static void
setup_release(Setup *setup)
{
	g_array_unref(setup->places);
	g_array_unref(setup->steps);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_release)

/* Each event as its place and the series of its steps: "5:2,1 9:3". */
static void
assert_events(const GPtrArray *events, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (size_t i = 0; i < events->len; i++) {
		const Event *event = events->pdata[i];

		g_string_append_printf(text, "%s%zu", i ? " " : "", event->place);
		for (size_t j = 0; j < event->steps->len; j++)
			g_string_append_printf(
				text, "%c%d", j ? ',' : ':',
				(int)((const FoundStep *)event->steps->pdata[j])->series);
	}
	g_assert_cmpstr(text->str, ==, expected);
}

static void
test_near_steps_of_one_direction_are_one_event(void)
{
	static const FoundStep steps[] = {
		{ .series = 1, .place = 4, .clarity = 3 },
		{ .series = 2, .place = 5, .clarity = 9 },
		{ .series = 3, .place = 5, .clarity = 2, .direction = DIRECTION_BETTER },
		{ .series = 4, .place = 7, .clarity = 5 },
		/* No build between these two has runs. */
		{ .series = 5, .place = 10, .clarity = 4 },
		{ .series = 6, .place = 20, .clarity = 1 },
	};
	g_auto(Setup) setup = setup_with(steps, COUNT(steps));
	g_autoptr(GPtrArray) events = group_steps(&setup);

	assert_events(events, "5:2,1 5:3 7:4 10:5,6");
}

static void
test_calls_lead_and_two_culprits_are_two_events(void)
{
	static const FoundStep steps[] = {
		{ .series = 1, .place = 5, .clarity = 90 },
		{ .series = 2,
		  .place = 5,
		  .share_pct = 12,
		  .culprit = { "glClear", 0, CALL_CLOCK_GPU } },
		{ .series = 3, .place = 5, .share_pct = 4, .culprit = { "glFlush" } },
		{ .series = 4, .place = 6, .share_pct = 3, .culprit = { "glFinish" } },
	};
	g_auto(Setup) setup = setup_with(steps, COUNT(steps));
	g_autoptr(GPtrArray) events = group_steps(&setup);

	assert_events(events, "5:3,2,1 6:4");
}

static void
test_the_nearest_stored_event_is_taken(void)
{
	static const FoundStep steps[] = {
		{ .series = 1, .place = 3 },
		{ .series = 1, .place = 5 },
		{ .series = 1, .place = 21 },
		{ .series = 1, .place = 27 },
	};
	static const StoredEvent known[] = {
		{ .id = 7, .place = 5 },
		{ .id = 8, .place = 10, .is_triaged = true },
		{ .id = 9, .place = 27, .direction = DIRECTION_BETTER },
		{ .id = 10, .place = 30 },
	};
	static const int64_t expected[] = { 0, 7, 8, 0 };
	g_auto(Setup) setup = setup_with(steps, COUNT(steps));
	g_autoptr(GPtrArray) events = group_steps(&setup);
	g_autoptr(GArray) stored = g_array_new(FALSE, FALSE, sizeof(StoredEvent));

	match_events(events, g_array_append_vals(stored, known, COUNT(known)), setup.places);
	for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
		g_assert_cmpint(((const Event *)events->pdata[i])->id, ==, expected[i]);
		g_assert_cmpint(((const Event *)events->pdata[i])->is_triaged, ==,
				expected[i] == 8);
	}
}

static void
test_a_device_takes_only_what_a_machine_explains(void)
{
	static const FoundStep steps[] = {
		{ .series = 1,
		  .place = 2,
		  .leads = true,
		  .before = 10,
		  .after = 12,
		  .clarity = 20 },
		{ .series = 2,
		  .place = 5,
		  .leads = true,
		  .before = 10,
		  .after = 40,
		  .clarity = 20 },
		{ .series = 3, .place = 8, .exact = true },
		{ .series = 4, .place = 22, .culprit = { "glClear" } },
		{ .series = 5, .place = 26 },
	};
	g_auto(Setup) setup = setup_with(steps, COUNT(steps));
	g_autoptr(GArray) shifts = g_array_new(FALSE, FALSE, sizeof(DeviceShift));
	g_autoptr(GPtrArray) events = group_steps(&setup);

	for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
		g_array_append_vals(shifts,
				    &(DeviceShift){ steps[i].place, steps[i].place - 1, 0.2 }, 1);

	g_autoptr(GPtrArray) of_device = events_of_shifts(shifts);

	((Event *)events->pdata[4])->is_triaged = true;
	yield_to_device(events, &setup, shifts, of_device);
	assert_events(events, "5:2 8:3 22:4 26:5");
	assert_events(of_device, "2:1 5 8 22 26");
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/events/near", test_near_steps_of_one_direction_are_one_event);
	g_test_add_func("/events/calls", test_calls_lead_and_two_culprits_are_two_events);
	g_test_add_func("/events/stored", test_the_nearest_stored_event_is_taken);
	g_test_add_func("/events/device", test_a_device_takes_only_what_a_machine_explains);
	return g_test_run();
}
