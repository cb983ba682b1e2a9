/*
 * What readers hand to the store. A reader fills a Capture and finishes it; only then does the
 * store see it, so that a refused file leaves nothing behind and no lock is held while parsing.
 *
 * Every text in these structures is interned, and so has no owner.
 */
#pragma once

#include "framehouse/call.h"
#include "framehouse/spool.h"
#include "framehouse/table.h"

#include <stddef.h>

#define UNKNOWN "unknown"
#define DEFAULT_BRANCH "main"

#define MAX_FRAMES 10000000
#define MAX_NAMES 100000 /* distinct metrics, sources, engines and processes in a capture */

/* The longest that a call can have taken. */
#define LONGEST_CALL_NS (60 * NS_PER_SECOND)

/* The same within a replay of known length. */
static inline int64_t
longest_possible_call(int64_t span_ns)
{
	return span_ns == ABSENT ? LONGEST_CALL_NS : CLAMP(span_ns, 0, LONGEST_CALL_NS);
}

typedef enum {
	LABEL_DEVICE,
	LABEL_WORKLOAD,
	LABEL_WORKLOAD_VERSION,
	LABEL_VARIANT,
	LABEL_BRANCH,
	LABEL_BUILD,
	LABEL_COUNT,
} Label;

/* The columns of `runs` that hold the labels. */
extern const char *const label_names[LABEL_COUNT];

/* The label called @name, with "-" or "_" between its words; -1 if there is none. */
int label_from_name(const char *name);

typedef struct {
	const char *text[LABEL_COUNT]; /* NULL where nothing is said */
} Labels;

/* Gives @labels what they lack from @weaker. */
void labels_fill(Labels *labels, const Labels *weaker);

typedef struct {
	const char *key, *value;
} Tag;

/* @tags is an array of Tag that is made on first use. An empty value sets nothing. */
void tags_set(GArray **tags, const char *key, const char *value);
void tags_set_all(GArray **tags, const GArray *others);
const char *tags_get(const GArray *tags, const char *key);

typedef enum {
	STATUS_COMPLETE,
	STATUS_INCOMPLETE,
	STATUS_FAILED,
} Status;

const char *status_name(Status status);
Status status_from_name(const char *name);

/* Which capture of a run is the primary one: that of the highest rank. */
typedef enum {
	RANK_ATTACHMENT = 10,
	RANK_MONITOR = 20,
	RANK_KERNEL_TRACE = 30,
	RANK_SAMPLED_FRAMES = 40,
	RANK_RESULT = 50,
	RANK_FRAME_LOG = 60,
	RANK_BENCHMARK = 70,
	RANK_PROFILE = 80,
} Rank;

typedef enum {
	COLUMN_INTEGER, /* int64_t */
	COLUMN_REAL,	/* double */
	COLUMN_TEXT,	/* interned const char * */
	COLUMN_NAME,	/* the same, stored as an id of the table `names` */
	COLUMN_BYTES,	/* Chunk */
} ColumnType;

/* A piece of a file that is kept as it is. */
typedef struct {
	size_t size;
	uint8_t data[64 * 1024];
} Chunk;

typedef struct {
	const char *name;
	ColumnType type;
	size_t offset;
} Column;

#define COLUMN(record, member, type)                                                               \
	{                                                                                          \
#member, COLUMN_##type, offsetof(record, member)                                   \
	}
#define NAME_COLUMN(record, member)                                                                \
	{                                                                                          \
#member "_id", COLUMN_NAME, offsetof(record, member)                               \
	}

/*
 * Maps a structure to a table that starts with run_id and capture_id. That is all the store needs
 * to write, copy, prune and delete its rows.
 */
typedef struct {
	const char *table;
	size_t size;
	const Column *columns; /* ends with a NULL name */
	bool numbered;	       /* the table has a `position` column, counting a capture's rows */
	bool detail;	       /* large: goes to the shards, and is what `prune` drops */
} RecordType;

/* Every record type, ending with NULL. */
extern const RecordType *const record_types[];

typedef struct {
	const char *stream; /* "" unless a capture has several */
	int64_t frame;
	int64_t partial;
	int64_t impossible;
	int64_t start_ns, duration_ns, cpu_ns, gpu_ns;
	int64_t calls, draws, pixels;
} Frame;

typedef struct {
	const char *metric;
	double value;
} Measurement;

typedef struct {
	const char *unit;
	const char *better; /* "lower", "higher" or "neither" */
	bool exact;
} Metric;

/* What a metric's name implies, where no policy says otherwise. */
Metric metric_from_name(const char *name);

/* From a row with the columns of `metrics`. */
Metric metric_of_row(const Table *table, size_t row);

typedef struct {
	const char *code;
	int64_t count;
	const char *detail;
} Diagnostic;

typedef struct {
	int64_t frame, call_no;
	const char *metric;
	double value;
} Counter;

typedef struct {
	const char *metric;
	const char *scope; /* "frame" or "call" */
	int64_t readings;
	double total, mean, min, max;
} CounterSummary;

typedef struct {
	const char *metric;
	const char *source; /* "" for the device as a whole */
	int64_t time_ns;    /* the start of its interval, on the capture's clock */
	int64_t duration_ns;
	double value;
} Sample;

typedef struct {
	int64_t calls; /* those with a possible time on this clock */
	int64_t total_ns, min_ns, max_ns;
	double deviation_ns, median_ns, p90_ns, p99_ns;
	int64_t startup_ns, steady_calls;
	double steady_median_ns;
	int64_t worst_frame, worst_call_no;
} ClockSummary;

typedef struct {
	const char *function; /* "" in a summary of a whole program */
	int64_t program;      /* ALL_PROGRAMS in a summary of a whole function */
	int64_t calls, pixels;
	ClockSummary cpu, gpu;
} CallSummary;

#define ALL_PROGRAMS (-1)

extern const RecordType frame_records, measurement_records, diagnostic_records, counter_records,
	counter_summary_records, sample_records, call_summary_records;

typedef struct CallWriter CallWriter;
typedef struct SampleMeans SampleMeans;

typedef struct {
	/* The reader says these. */
	const char *format;
	Rank rank;
	const char *mode;
	Labels labels;
	GArray *tags;
	const char *captured_at;
	Status status;
	const char *problem; /* why it is not complete */
	int64_t span_ns;     /* how long the recording took: nothing in it can be longer */
	const char *stream;  /* the frames that are measured */
	bool has_startup;    /* frame 0 is loading, and stays out of steady-state figures */

	/* Whoever opened the file says these, unless the reader has. */
	const char *name;
	const char *hash;
	int64_t clock_offset_ns;

	/* These follow from what is added. */
	GArray *frames; /* Frame; a reader may revise them until it finishes the capture */
	GArray *measurements;
	GArray *diagnostics;
	GHashTable *spools; /* RecordType -> Spool */
	GHashTable *names;  /* the set of texts in name columns */
	CallWriter *calls;
	SampleMeans *sample_means;
	int64_t frame_count, call_count;
	const char *sequence_hash; /* of the calls' numbers, functions and programs */
	CallFields unmeasured;
	GError *error; /* the first limit that was passed */

	/* The store says these. */
	int64_t id;
	bool already_stored;
} Capture;

Capture *capture_new(const char *format, Rank rank, const char *mode);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)

/* Lowers the status, keeping the first reason for the lowest. */
void capture_degrade(Capture *capture, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Counts something that was lost, skipped or doubted. The user is warned with the first detail. */
void capture_diagnose(Capture *capture, const char *code, int64_t count, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/*
 * Sets one number for the run. Its name gives its unit and direction (schema/series/metrics.c).
 * The first value for a name stands; NAN sets nothing.
 */
void capture_measure(Capture *capture, const char *metric, double value);
double capture_measurement(const Capture *capture, const char *metric);

/* Copies a record. Frames, samples, measurements and diagnostics have functions of their own. */
void capture_add(Capture *capture, const RecordType *type, const void *record);

/* A frame of which only the number is known. */
Frame frame_blank(int64_t number);
void capture_add_frame(Capture *capture, const Frame *frame);

void capture_add_sample(Capture *capture, const Sample *sample);

/* Computes the summaries, and reports a limit passed on the way. Nothing can be added afterwards.
 */
bool capture_finish(Capture *capture, GError **error);

/* The records of one type, to be read after spool_rewind(); NULL if there are none. */
Spool *capture_records(const Capture *capture, const RecordType *type);

/*
 * Calls are added in the order of the replay. A second thread sums them up and packs them. Frames
 * get their sums from them, and calls after the last frame make a partial one.
 */
CallWriter *capture_call_writer(Capture *capture);

/* The value of CALL_FUNCTION for a name; -1 if the name is too long or one too many. */
int call_writer_function(CallWriter *writer, const char *name, size_t length);
const char *call_writer_function_name(const CallWriter *writer, int64_t function);

void call_writer_add(CallWriter *writer, const Call *call);

/*
 * For a reader's inner loop: a block with room, in which to fill the next rows and count them. The
 * memory columns, which are seldom measured, may be left as they are: ABSENT.
 */
CallBlock *call_writer_block(CallWriter *writer);

/* Says that a field was measured even if it holds nothing but zeros. */
void call_writer_vouch(CallWriter *writer, CallField field);

typedef struct {
	int64_t first_call; /* its place among the capture's calls */
	int64_t calls;
	int64_t first_frame, last_frame;
	size_t size;
} PackedCalls;

typedef bool (*PackedCallsVisitor)(const PackedCalls *about, const uint8_t *packed, void *data,
				   GError **error);
typedef bool (*CallBlockVisitor)(const CallBlock *block, void *data, GError **error);

/* These go through a finished capture's calls. */
bool capture_each_packed(const Capture *capture, PackedCallsVisitor visit, void *data,
			 GError **error);
bool capture_each_block(const Capture *capture, CallBlockVisitor visit, void *data, GError **error);

/* A content hash as it is stored: 32 hexadecimal digits of XXH3-128; interned. */
const char *hash_bytes(const void *data, size_t size);
const char *hash_from_halves(uint64_t high, uint64_t low);

typedef struct {
	Labels labels; /* all of them, unless it is added to */
	GArray *tags;
	GPtrArray *captures;
	const char *captured_at;
	const char *stored_at; /* NULL for now */
	bool excluded, pruned;
	const char *note;

	int64_t add_to; /* the stored run that takes the captures; 0 for a new run */

	/* The store says these. */
	int64_t id;
	bool is_new;
	int64_t twin; /* a run with the same content under other labels, or 0 */
} Run;

Run *run_new(void);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* An array that owns the runs in it. */
GPtrArray *runs_new(void);

Capture *run_primary(const Run *run);

/* Whether store_add_runs() found anything in it that was not stored yet. */
bool run_adds_anything(const Run *run);
