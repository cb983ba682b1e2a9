/* What ChromeOS Harvest adds to glretrace's output: a file name, a trailer, and device records. */
#pragma once

#include "../format.h"

#define HARVEST_MARKER ">>>>>> Extra Tracing Info <<<<<<"

typedef struct HarvestTrailer HarvestTrailer;

HarvestTrailer *harvest_trailer_new(void);
void harvest_trailer_free(HarvestTrailer *trailer);
void harvest_trailer_add(HarvestTrailer *trailer, const char *line);

/* Labels and tags a capture from its file's name, if that is Harvest's, and its trailer, if any. */
void harvest_label(Capture *capture, const char *name, const HarvestTrailer *trailer);

bool is_from_harvest(const Capture *capture);

/* These add to @records the machine and software records that have the names Harvest gives them. */
void harvest_read_record(const char *path, GPtrArray *records);
void harvest_read_records(const char *folder, GPtrArray *records);

/* Remembers which device writes files with this one's suffix. */
void harvest_note_device(const Capture *capture, GHashTable *devices_by_suffix);

/* Adds what @records say of its device. A failed replay, which has no trailer, gets its device too.
 */
void harvest_describe(Capture *capture, const GPtrArray *records, GHashTable *devices_by_suffix);
