/*
 * trace-cmd's trace.dat, as trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) describe it. No offset or
 * size in it is trusted.
 */
#pragma once

#include "trace.h"

#include <gio/gio.h>
#include <zstd.h>

/* The most that a header's section, or the pages in hand of all CPUs together, may take. */
#define MAX_DAT_MEMORY ((size_t)128 * 1024 * 1024)

/* A compressed CPU's data starts with the number of its chunks. */
#define CHUNK_COUNT_SIZE 4

typedef struct EventFormats EventFormats;

/* Where one CPU's pages of one instance are. */
typedef struct {
	unsigned cpu;
	uint64_t offset, end;
	uint32_t page_size;
	bool compressed;
} CpuData;

/* What turns a stamp into nanoseconds, in the order in which it is applied. */
typedef struct {
	GPtrArray *corrections; /* for each CPU of a guest, to its host's clock; else NULL */
	bool interpolates;
	uint32_t tick_multiplier, tick_shift;
	uint64_t offset_ns;
} DatClock;

typedef struct {
	Trace *trace;
	int descriptor;
	uint64_t size;
	bool big_endian;
	unsigned long_size; /* the kernel's */
	uint32_t page_size;
	ZSTD_DCtx *zstd; /* a compressed file has one of these two */
	GConverter *zlib;

	EventFormats *formats;
	GHashTable *tasks;	/* pid -> name */
	GArray *cpus;		/* CpuData */
	const char *tick_clock; /* a clock in use that does not count nanoseconds */
	DatClock clock;
} DatFile;

/* A place in the file, or in a section that was decompressed. Past its end all reads give zero. */
typedef struct {
	const DatFile *file;
	const uint8_t *memory; /* NULL to read the file */
	uint64_t at, end;
	bool overrun;
} Extent;

Extent extent_of_file(const DatFile *file, uint64_t offset);

/* Steps over @size bytes and returns them as an extent of their own. */
Extent extent_take(Extent *extent, uint64_t size);

bool extent_read(Extent *extent, void *buffer, size_t size);
uint64_t extent_number(Extent *extent, size_t size);

/* A string up to its NUL, made valid UTF-8. */
char *extent_name(Extent *extent);
void extent_skip_name(Extent *extent);

/* All that is left, followed by a NUL. */
char *extent_text(Extent *extent);

/*
 * Decompresses what starts with its packed and its plain size. False if that is damaged or larger
 * than @limit, which leaves @extent at the next block, or overrun.
 */
bool extent_decompress(Extent *extent, GByteArray *plain, size_t limit);

/* Reads the option TIME_SHIFT. False if it is damaged. */
bool dat_clock_read_shift(DatClock *clock, Extent *option);
void dat_clock_release(DatClock *clock);
uint64_t dat_clock_ns(const DatClock *clock, unsigned cpu, uint64_t stamp);

/* Fills in the rest of @file, from its descriptor and size. */
bool dat_read_header(DatFile *file, GError **error);

/* Says that the file is cut or damaged, which makes its capture incomplete. */
void dat_damaged(const DatFile *file, const char *what, uint64_t offset);

/* Sends the events of all CPUs to the trace, in the order of their times. */
bool dat_read_events(const DatFile *file, GError **error);

EventFormats *event_formats_new(bool big_endian);
void event_formats_free(EventFormats *formats);

/* False if the format is one that is needed, and is damaged. */
bool event_formats_add(EventFormats *formats, char *text);

/* Whether a record is of an event that is understood. */
bool event_formats_know(const EventFormats *formats, const uint8_t *record, size_t size);

/* Sets the type, pid and fields of @event from a known record, into which its texts point. */
void event_formats_decode(const EventFormats *formats, const uint8_t *record, size_t size,
			  TraceEvent *event);
