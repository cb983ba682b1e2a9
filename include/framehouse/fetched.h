/* What collect/ needs of ingest/, for the files that travel to and from a device. */
#pragma once

#include "framehouse/api_trace.h"
#include "framehouse/ingest.h"

Store *ingest_store(const Ingest *ingest);

/* Whether it is sure, without reading a file, that its run would get no other labels than these. */
bool ingest_agrees_with_labels(const Ingest *ingest, const char *relative_name,
			       const Labels *stored);

/* Whether @path has a name that Harvest gives its machine and software records. */
bool is_harvest_record(const char *path);

/* Counts a file that is still to come in the progress. False if the total would overflow. */
bool ingest_expect(Ingest *ingest, int64_t size);

/* Shows that so many bytes of the file in hand have arrived. */
void ingest_show_progress(const Ingest *ingest, const char *name, int64_t bytes);

/* Reports that such a file is stored already, and will not come. */
bool ingest_report_present(Ingest *ingest, const char *name, int64_t size, GError **error);

/* Reports @cause and returns true if it is the input's fault; otherwise passes it on. Takes it. */
bool intake_refuse(Ingest *ingest, const char *name, GError *cause, GError **error);

/* Stores all files so far, also those that were held back. */
bool intake_flush(Ingest *ingest, GError **error);

/*
 * The finished captures of a plain file. None if it is in no known format, or @descriptor is -1.
 * @snapshots is as in IngestOptions.
 */
GPtrArray *captures_of_descriptor(int descriptor, const char *name, const Snapshots *snapshots,
				  GError **error);

/* Whether it is one of a benchmark's several cases, whose run is named after it. */
bool is_case_of_suite(const Capture *capture);

/* What `apitrace dump` says of the trace in a file. @name is for messages. */
ApiTrace *describe_trace(int descriptor, const char *name, GError **error);

/* The tags that describe the driver in the output of `glxinfo -B`. */
GArray *glxinfo_tags(const char *output);

typedef bool (*ContentSink)(const void *bytes, size_t size, void *data, GError **error);

/*
 * Passes the content of a trace to @sink, piece by piece. With @packed, the file may be
 * compressed, and may be an archive that holds the trace.
 */
bool read_trace_content(int descriptor, bool packed, ContentSink sink, void *data, GError **error);
