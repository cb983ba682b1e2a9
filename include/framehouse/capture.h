/*
 * What readers hand to the store. A reader fills a Capture and finishes it; only then does the
 * store see it, so that a refused file leaves nothing behind and no lock is held while parsing.
 */
#pragma once

#include "framehouse/call.h"
#include "framehouse/labels.h"
#include "framehouse/metric.h"
#include "framehouse/mode.h"
#include "framehouse/records.h"
#include "framehouse/spool.h"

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

static inline bool
is_possible_time(int64_t ns, int64_t longest_ns)
{
	return ns >= 0 && ns <= longest_ns;
}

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

/* A content hash as it is stored: 32 hexadecimal digits of XXH3-128. */
typedef struct {
	char digits[33];
} Hash;

Hash hash_bytes(const void *data, size_t size);
Hash hash_from_halves(uint64_t high, uint64_t low);
/* That of one of a file's captures, counted from 0. */
Hash hash_of_part(Hash of_file, guint number);

/* Two recordings differ within so many bytes. */
#define LONGEST_HEAD_BYTES ((size_t)4096)

typedef struct CallWriter CallWriter;
typedef struct WorkWriter WorkWriter;
typedef struct Records Records;

typedef struct {
	/* The format, mode, labels and stream are interned. The other texts are kept here. */
	Texts texts;

	/* The reader says these. */
	const char *format;
	const char *mode;
	Labels labels;
	GArray *tags;
	const char *captured_at;
	Rank rank;
	Status status;
	const char *problem; /* why it is not complete */
	int64_t span_ns;     /* how long the recording took: nothing in it can be longer */
	const char *stream;  /* the frames that are measured */
	bool has_startup;    /* frame 0 is loading, and stays out of steady-state figures */
	bool states_better;  /* it says which way its measurements are better */
	Better better;

	/* Whoever opened the file says these, unless the reader has. */
	const char *name;
	Hash hash; /* empty until then */
	int64_t clock_offset_ns;

	/* By these a text file is known when it has grown. The first two are on its first capture.
	 */
	int64_t file_bytes;
	Hash head_hash;
	GArray *beginnings; /* the Hash that it may have had in the shorter file, longest last */

	/* These follow from what is added. */
	GArray *measurements;
	GArray *diagnostics;
	Records *records;  /* see capture_records() */
	GHashTable *names; /* the set of texts in name columns */
	CallWriter *calls;
	WorkWriter *work; /* until it is finished */
	int64_t frame_count, call_count, work_count;
	const char
		*sequence_hash; /* of the calls' numbers, functions and programs, or the pictures */
	CallFields unmeasured;
	GError *error; /* the first limit that was passed */

	/* The store says these. */
	int64_t id;
	bool already_stored;
	int64_t replaces; /* the stored capture that is its beginning, or 0 */
} Capture;

Capture *capture_new(const char *format, Rank rank, const char *mode);
void capture_free(Capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Capture, capture_free)
/* An array that owns the captures in it. */
GPtrArray *captures_new(void);

/* Says when it was captured, if parse_time() understands @text. */
void capture_set_time(Capture *capture, const char *text);

/* Lowers the status, keeping the first reason for the lowest. */
void capture_degrade(Capture *capture, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Counts something that was lost, skipped or doubted. The user is warned with the first detail. */
void capture_diagnose(Capture *capture, const char *code, int64_t count, const char *format, ...)
	G_GNUC_PRINTF(4, 5);

/*
 * Sets one number for the run. Its name gives its unit and direction (see metric_from_name()).
 * The first value for a name stands; NAN sets nothing.
 */
void capture_measure(Capture *capture, const char *metric, double value);
double capture_measurement(const Capture *capture, const char *metric);

/* Copies a record. Frames, samples, measurements and diagnostics have functions of their own. */
void capture_add(Capture *capture, const RecordType *type, const void *record);

/* A frame of which only the number is known. */
Frame frame_blank(int64_t number);

/* Past the limit it sets the capture's error and returns false, and the reader should stop. */
bool capture_add_frame(Capture *capture, const Frame *frame);

/* Of a frame that was added. Its @place is among all of the capture's, from 0. */
void capture_set_frame_duration(Capture *capture, int64_t place, int64_t duration_ns);

void capture_drop_frames(Capture *capture);

/* Returns false on an error. */
typedef bool (*FrameReviser)(Frame *frame, void *data, GError **error);

/* Goes through the frames in order, and keeps what @revise changes. None can be added afterwards.
 */
bool capture_revise_frames(Capture *capture, FrameReviser revise, void *data, GError **error);

/* The sample is kept as it is. capture_finish() finds those that are impossible or span a gap. */
void capture_add_sample(Capture *capture, const Sample *sample);

/* A stretch of a log without rows. One no longer than SHORTEST_GAP_NS is only a late row. */
typedef struct {
	int64_t start_ns, duration_ns;
} Gap;

#define SHORTEST_GAP_NS NS_PER_SECOND

void capture_note_gap(Capture *capture, Gap gap);

/*
 * Computes the summaries, and reports a limit passed on the way. Nothing can be added afterwards.
 */
bool capture_finish(Capture *capture, GError **error);

/* The records of one type, to be read after spool_rewind(); NULL if there are none. */
Spool *capture_records(const Capture *capture, const RecordType *type);

/*
 * The measurements that describe steady frames, which a warm-up changes. Add the frames of one
 * stream in order; the ones before @first_frame are left out.
 */
typedef struct SteadyFrames SteadyFrames;

SteadyFrames *steady_frames_new(int64_t first_frame);
void steady_frames_add(SteadyFrames *steady, const Frame *frame);
bool steady_frames_measure(SteadyFrames *steady, Capture *capture, GError **error);
void steady_frames_free(SteadyFrames *steady);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SteadyFrames, steady_frames_free)
