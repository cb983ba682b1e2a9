/* A capture's GPU work between reading and storing. It waits in memory, since it must be sorted. */
#pragma once

#include "summary.h"

#include "framehouse/work_records.h"
#include "framehouse/work_writer.h"

/* What the reader called an item. The texts are kept in the capture, so equal ones are the same. */
typedef struct {
	const char *queue, *kind, *label, *shader;
} WorkName;

typedef struct {
	int64_t start_ns, end_ns, self_ns;
	int32_t frame; /* or NO_FRAME */
	union {
		uint32_t name; /* a place among the names, until it is nested */
		uint32_t site; /* and then among the sites */
	};
} Work;

struct WorkWriter {
	GArray *items;	  /* Work */
	GPtrArray *names; /* WorkName */
	GArray *sites;	  /* WorkSite */
	GHashTable *texts, *kinds, *name_places;
};

static inline Work *
work_at(const WorkWriter *writer, size_t place)
{
	return &g_array_index(writer->items, Work, place);
}

static inline WorkSite *
site_at(const WorkWriter *writer, size_t place)
{
	return &g_array_index(writer->sites, WorkSite, place);
}

/* The one copy in @capture of as much of @text as fits in @most_bytes. NULL stays NULL. */
const char *keep_work_text(Capture *capture, const char *text, size_t most_bytes);

/* Sorts the items by their start, and gives each its self time and its site. */
bool nest_work(Capture *capture, GError **error);

/* These take nested work. */
void summarise_work(Capture *capture);
bool give_frames_their_work(Capture *capture, GError **error);

bool fail_on_work_sites(GError **error);
