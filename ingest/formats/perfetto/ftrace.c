#include "ftrace.h"

#include "backlog.h"
#include "ftrace_layouts.h"
#include "machine.h"

/* For the kernel's clocks that have no id in a snapshot. */
#define FIRST_FTRACE_CLOCK_ID (UINT64_C(1) << 32)

/* The numbers of fields, by message. */
enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_FOLLOWS_LOSS = 3,
	BUNDLE_CLOCK = 5,
	BUNDLE_CLOCK_NS = 6,
	BUNDLE_BOOTTIME_NS = 7,
	BUNDLE_DESCRIPTOR = 11,

	EVENT_TIME = 1,
	EVENT_THREAD = 2,

	EVENT_FREQUENCY = 332,
	FREQUENCY_GPU = 1,
	FREQUENCY_KHZ = 2,

	EVENT_KGSL_FREQUENCY = 509,
	KGSL_MHZ = 1,
	KGSL_GPU = 2,

	EVENT_MEMORY = 340,
	MEMORY_GPU = 1,
	MEMORY_PID = 2,
	MEMORY_BYTES = 3,
};

enum {
	FTRACE_BOOTTIME = 0,
	FTRACE_MONOTONIC_RAW = 4,
	FTRACE_CLOCKS,
};

typedef struct {
	uint64_t number;
	int64_t events;
	Stamp first, last;
	bool has_loss; /* which its next event will mark */
} Cpu;

struct Ftrace {
	Import *import;
	Trace *trace;
	Counters *counters;
	Layouts layouts;
	GHashTable *cpus;
	bool is_tied[FTRACE_CLOCKS];
	Backlog *events; /* a TraceEvent without a type marks a loss */
};

Ftrace *
ftrace_new(Import *import, Trace *trace, Counters *counters)
{
	Ftrace *ftrace = g_new(Ftrace, 1);

	*ftrace = (Ftrace){ import, trace, counters,
			    .events = backlog_new(import, sizeof(TraceEvent)) };
	layouts_init(&ftrace->layouts, import);
	return ftrace;
}

void
ftrace_free(Ftrace *ftrace)
{
	layouts_release(&ftrace->layouts);
	definitions_clear(ftrace->import, &ftrace->cpus);
	backlog_free(ftrace->events);
	g_free(ftrace);
}

/* A bundle on another clock than boottime may give one moment on both, the same in each bundle. */
static const Clock *
clock_of(Ftrace *ftrace, uint64_t number, Message bundle)
{
	Clocks *clocks = ftrace->import->clocks;
	const Clock *boottime = clocks_get(clocks, 0, CLOCK_ID_BOOTTIME);

	if (number == FTRACE_BOOTTIME)
		return boottime;
	if (number >= FTRACE_CLOCKS)
		return NULL;

	const Clock *clock =
		clocks_get(clocks, 0,
			   number == FTRACE_MONOTONIC_RAW ? CLOCK_ID_MONOTONIC_RAW
							  : FIRST_FTRACE_CLOCK_ID + number);
	uint64_t boottime_ns = message_integer(bundle, BUNDLE_BOOTTIME_NS);

	if (boottime_ns && !ftrace->is_tied[number]) {
		clocks_tie(clocks, stamp_at(clock, message_integer(bundle, BUNDLE_CLOCK_NS)),
			   stamp_at(boottime, boottime_ns));
		ftrace->is_tied[number] = true;
	}
	return clock;
}

static void
mark_loss(Ftrace *ftrace, Cpu *cpu, Stamp stamp)
{
	if (cpu->has_loss)
		backlog_add(ftrace->events, stamp, &(TraceEvent){ .cpu = (unsigned)cpu->number });
	cpu->has_loss = false;
}

static void
count_event(Ftrace *ftrace, Cpu *cpu, Stamp stamp)
{
	if (!stamp.clock)
		return;
	if (!cpu->events++ || stamp.ns < cpu->first.ns)
		cpu->first = stamp;
	if (stamp.ns >= cpu->last.ns)
		cpu->last = stamp;
	mark_loss(ftrace, cpu, stamp);
}

/* The events that need no tracker. */
static void
read_level(Counters *counters, Stamp stamp, uint32_t number, Message event)
{
	if (number == EVENT_FREQUENCY)
		counters_set_frequency(counters, stamp,
				       (uint32_t)message_integer(event, FREQUENCY_GPU),
				       (double)message_integer(event, FREQUENCY_KHZ) / 1000);
	else if (number == EVENT_KGSL_FREQUENCY)
		counters_set_frequency(counters, stamp, (uint32_t)message_integer(event, KGSL_GPU),
				       (double)message_integer(event, KGSL_MHZ));
	else if (number == EVENT_MEMORY && message_integer(event, MEMORY_PID) == 0)
		counters_set_memory(counters, stamp, (uint32_t)message_integer(event, MEMORY_GPU),
				    (double)message_integer(event, MEMORY_BYTES));
}

static void
read_event(Ftrace *ftrace, Cpu *cpu, const Clock *clock, Message message)
{
	TraceEvent event = { .cpu = (unsigned)cpu->number, .pid = ABSENT };
	WireField payload = { 0 };
	Stamp stamp = { 0 };

	for (WireField field; message_next(&message, &field);) {
		if (field.number == EVENT_TIME)
			stamp = stamp_at(clock, field_integer(&field));
		else if (field.number == EVENT_THREAD)
			event.pid = (uint32_t)field_integer(&field);
		else if (field.type == WIRE_DELIMITED)
			payload = field;
	}
	count_event(ftrace, cpu, stamp);
	if (layouts_decode(&ftrace->layouts, &payload, &event))
		backlog_add(ftrace->events, stamp, &event);
	else
		read_level(ftrace->counters, stamp, payload.number, payload.content);
}

void
ftrace_read(Ftrace *ftrace, Message bundle)
{
	Import *import = ftrace->import;
	uint64_t cpu_number = 0, clock_number = FTRACE_BOOTTIME;
	bool follows_loss = false;
	Message rest = bundle;

	for (WireField field; !import->capture->error && message_next(&rest, &field);) {
		if (field.number == BUNDLE_CPU)
			cpu_number = field_integer(&field);
		else if (field.number == BUNDLE_CLOCK)
			clock_number = field_integer(&field);
		else if (field.number == BUNDLE_FOLLOWS_LOSS)
			follows_loss = field_integer(&field);
		else if (field.number == BUNDLE_DESCRIPTOR)
			layouts_describe(&ftrace->layouts, field_content(&field));
	}
	if (!import_check_limit(import, (int64_t)MIN(cpu_number, MAX_CPUS) + 1, MAX_CPUS, "CPUs"))
		return;

	Cpu *cpu = definition_get(import, &ftrace->cpus, cpu_number, sizeof(Cpu));
	const Clock *clock = clock_of(ftrace, clock_number, bundle);

	cpu->has_loss |= follows_loss;
	for (Message event;
	     !import->capture->error && message_next_part(&bundle, BUNDLE_EVENT, &event);)
		read_event(ftrace, cpu, clock, event);
}

static void
end_cpu(void *data, G_GNUC_UNUSED void *value, void *owner)
{
	Ftrace *ftrace = owner;
	Cpu *cpu = data;

	if (!cpu->events)
		return;
	mark_loss(ftrace, cpu, cpu->last);

	int64_t first_ns = clocks_try(ftrace->import->clocks, cpu->first);
	int64_t last_ns = clocks_try(ftrace->import->clocks, cpu->last);

	if (first_ns != ABSENT && last_ns != ABSENT)
		trace_count_events(ftrace->trace, (unsigned)cpu->number, cpu->events, first_ns,
				   last_ns);
}

static void
take_event(void *data, int64_t time_ns, const void *record)
{
	Ftrace *ftrace = data;
	TraceEvent event = *(const TraceEvent *)record;

	if (!event.type) {
		trace_mark_loss(ftrace->trace, event.cpu, time_ns, 0);
		return;
	}
	event.time_ns = time_ns;
	event.task = machine_thread_name(ftrace->import, (uint32_t)event.pid);
	/* It is counted, but clocks that step may have put it outside its CPU's times. */
	trace_count_events(ftrace->trace, event.cpu, 0, time_ns, time_ns);
	trace_add_event(ftrace->trace, &event);
}

bool
ftrace_finish(Ftrace *ftrace, GError **error)
{
	if (ftrace->cpus)
		g_hash_table_foreach(ftrace->cpus, end_cpu, ftrace);
	return backlog_replay(ftrace->events, take_event, ftrace, error);
}
