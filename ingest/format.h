/* What a reader is. ingest/formats/formats.c lists them all. */
#pragma once

#include "batch.h"
#include "formats/result_rows.h"
#include "io/input.h"

#include "framehouse/fetched.h"
#include "framehouse/work_queue.h"

/* The most runs that one file can give. */
#define MAX_CAPTURES 2000000

typedef struct {
	Input *input;
	const IngestOptions *options;
	Crew *crew;	     /* threads with which a reader may share its work, or NULL */
	GPtrArray *captures; /* add to it with reading_add() */
	ResultRows *rows;    /* what follows the captures, in a long table of results; or NULL */
	GArray *description; /* tags, from a file that describes other captures and holds none */
	ApiTrace *trace;     /* from a trace or its dump, which hold no captures either */
	bool is_named;	     /* the user gave `ingest` this very file */
	char *skip_reason;   /* set if the file is empty or no capture */
	bool recognised;

	/* What the input said, for the captures that are made after it. */
	char *name;
	bool was_cut;

	/* For beginnings.h. */
	Batch *earlier; /* the files before this one, or NULL */
	GBytes *opening;
	GPtrArray *head_hashes;
} Reading;

void reading_init(Reading *reading, const IngestOptions *options);
void reading_release(Reading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_release)

/*
 * Finishes a capture and takes it, also on failure. Its name and hash come from the file, unless
 * the reader has set them.
 */
bool reading_add(Reading *reading, Capture *capture, GError **error);

/* Refuses a file that gives more than MAX_CAPTURES. */
bool fail_on_too_many(const Input *input, GError **error);

/* Turns some more of the rows into captures: as many as it is good to store at a time. */
bool reading_take_slice(Reading *reading, GError **error);
bool reading_take_all(Reading *reading, GError **error);

typedef struct {
	const char *name;
	/* @head is the start of the file, followed by a NUL. */
	bool (*recognise)(const char *head, size_t size);
	/* NULL for a file that is known and of no use, such as a summary of another. */
	bool (*read)(Reading *reading, GError **error);
} Format;

/* The first format that recognises @head, or NULL. */
const Format *find_format(const char *head, size_t size, const IngestOptions *options);

/* The end of the message about a file of no known format: the option that may help, or "". */
const char *advice_on_unknown(const char *head, size_t size, const IngestOptions *options);

/* Whether a line of @head matches a regular expression, in any letter case. */
bool head_matches(const char *head, const char *pattern);

/* Reads the file that @source gives into @reading, whose input it sets meanwhile. */
bool read_source(Source *source, const char *name, Reading *reading, GError **error);

/* The same for a plain or compressed file, which is refused if it gives nothing. */
bool read_file(const char *path, Reading *reading, GError **error);
