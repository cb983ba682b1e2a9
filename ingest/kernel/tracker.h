/*
 * What the drivers' trackers share. A GpuJob is a request that events may still come for. Only a
 * bounded number are kept; the rest wait in a spool for the end of the trace, which decides the
 * window and the engines' names.
 */
#pragma once

#include "trace.h"

#include "framehouse/request.h"

#define MAX_ENGINES 1000
#define MAX_CRTCS 64

typedef struct Driver Driver;

typedef struct {
	const Driver *driver;
	uint32_t device;
	int64_t id;
} ContextKey;

/* A stream of requests that complete in order. */
typedef struct {
	ContextKey key;
	int64_t number;	     /* what its requests show */
	int64_t latest_done; /* the highest `order` among its jobs that are done */
	int64_t free_at_ns;  /* stands in for the engine's, where none is named */
} Context;

typedef struct {
	const Driver *driver;
	char *device, *ring;
	int64_t code;	    /* what finds it, for a driver that numbers its engines */
	int64_t free_at_ns; /* its time is given out up to here */
	int64_t timed;	    /* how many spans it has given */

	/* The end of the trace decides these. */
	const char *name;
	bool duplicate;
} Engine;

typedef struct {
	IntervalKind kind;
	Engine *engine;
	int64_t start_ns, end_ns;
} Stretch;

/* A job's place in one queue at a time. */
typedef struct {
	GList node;
	GQueue *queue;
} Place;

typedef struct {
	const Context *owner; /* NULL where the number alone names a job */
	int64_t number;
} JobKey;

/* What is spooled of a job, followed by its stretches. */
typedef struct {
	Request request;
	Engine *engine;
	const Driver *driver;
	guint stretch_count;
} JobRecord;

typedef struct {
	JobKey key;
	JobRecord record;
	Stretch *stretches;
	guint latest_span; /* in stretches */
	Context *context;
	int64_t order; /* within its context */
	bool done;     /* the trace accounts for its end */
	Place by_age;
} GpuJob;

typedef struct {
	int64_t requests, handed, timed, estimated;
} RequestCounts;

/* One driver's part of a trace. */
typedef struct {
	const Driver *driver;
	bool saw_waits;	      /* so a request without a wait was not waited for */
	RequestCounts counts; /* filled in at the end */
} Tracker;

/* All that the rest knows of a driver. Only the events and the two texts are needed. */
struct Driver {
	const EventType *events; /* ends with a NULL name */
	const char *to_record;	 /* advice for a trace without requests */
	const char *to_time;	 /* the same for one whose requests have no GPU time */

	/* The scheduler also reports the jobs of drivers that use it, and they must count once. */
	bool is_scheduler, uses_scheduler;

	/* Its jobs never get a GPU time, and to_time says what gives them an end. */
	bool gives_only_latency;

	/*
	 * For state of its own, a driver defines a structure that starts with a Tracker, Engine,
	 * Context or GpuJob, and gives its size here. The rest of it starts as zeros.
	 */
	size_t tracker_size, engine_size, context_size, job_size;

	/* Any fence, whoever owns it. The calls begin when the driver has named an engine. */
	void (*fence_signalled)(Trace *trace, const TraceEvent *event);
	/* No more events will come for the jobs so far: some were lost, or the trace has ended. */
	void (*settle)(Trace *trace);
	/* The job is about to be spooled and freed. */
	void (*forget_job)(GpuJob *job);
	/* Takes the place of the advice in to_time when no request was handed to the GPU. */
	void (*diagnose_none_handed)(Capture *capture, int64_t requests);
};

/* Every driver, ending with NULL. */
extern const Driver *const drivers[];

typedef struct {
	int64_t time_ns, hardware_time_ns, sequence;
} Vblank;

struct Trace {
	Capture *capture;
	int64_t events, first_ns, last_ns;
	int64_t cpu_start_ns[MAX_CPUS];
	bool cpu_was_heard[MAX_CPUS]; /* an event of its was added */
	int64_t previous_ns;	      /* of the last event that was added */

	int64_t marked_loss, declared_loss;
	bool has_marks;
	int64_t gap_at_ns; /* the latest loss amid a CPU's events */
	int64_t orphans;   /* requests that lack their end, though later ones have theirs */
	int64_t first_orphan_ns;

	GPtrArray *trackers, *engines, *all_contexts;
	GHashTable *contexts, *jobs, *tasks;
	Context *recent_context; /* these two spare most look-ups, as events come in runs */
	GpuJob *recent_job;
	GQueue open_jobs, closed_jobs; /* oldest first */
	Spool *written;

	Sample frequency;
	Vblank vblanks[MAX_CRTCS];
};

/* Moves a job to the end of @queue, or with NULL out of the one it is in. */
void place_move(Place *place, GQueue *queue);

/* Reports an event that says too little to be of use. */
void trace_skip_event(Trace *trace, const TraceEvent *event);

/* Made on first use. */
Tracker *trace_tracker(Trace *trace, const Driver *driver);

Engine *trace_named_engine(Trace *trace, const Driver *driver, const char *device,
			   const char *ring);

/* The engine with this code, or NULL. A tracker sets the code of a new engine itself. */
Engine *trace_coded_engine(const Trace *trace, const Driver *driver, int64_t code);

Context *trace_find_context(Trace *trace, ContextKey key);
Context *trace_context(Trace *trace, ContextKey key);

/* Replaces any context that had this key. */
Context *trace_new_context(Trace *trace, ContextKey key);

GpuJob *trace_find_job(Trace *trace, JobKey key);

/* Replaces any job that had this key. */
GpuJob *trace_new_job(Trace *trace, const Driver *driver, JobKey key);

/* Says in which context a job is, and where. */
void job_identify(GpuJob *job, Context *context, int64_t seqno);

/* Takes the event's task as the job's process. */
void job_set_process(Trace *trace, GpuJob *job, const TraceEvent *event);

void job_queue(Trace *trace, GpuJob *job, const TraceEvent *event);
void job_hand_over(GpuJob *job, Engine *engine, int64_t time_ns);

/* Gives a job its engine for a time, or for the part of it that no other job has had. */
void job_hold(GpuJob *job, int64_t start_ns, int64_t end_ns);
void job_add_wait(GpuJob *job, int64_t start_ns, int64_t end_ns);

/* Nothing more is expected of it, though late events still find it for a while. */
void job_close(Trace *trace, GpuJob *job, bool done);

/* Spares a closed job from being spooled as soon as closed ones are. */
void job_keep_open(Trace *trace, GpuJob *job);

/* The end of a job on a ring that runs one at a time: it had the ring since the previous end. */
void job_end(Trace *trace, GpuJob *job, int64_t time_ns);

/* These spool the jobs that are too many to keep, and all that are left. */
void trace_write_old_jobs(Trace *trace);
void trace_write_jobs(Trace *trace);

/* Lets each driver settle its jobs. */
void trace_settle(Trace *trace);

/* The events that belong to no one driver, ending with a NULL name. */
extern const EventType shared_events[];

/* Notes the requested frequency. */
void frequency_change(Trace *trace, int64_t time_ns, double mhz);

/* For a driver's event that gives it in MHz. */
extern const FieldSource frequency_fields[];
void track_frequency(Trace *trace, const TraceEvent *event);

/* Adds the sample of the frequency that held until now. */
void frequency_finish(Trace *trace, int64_t time_ns);
