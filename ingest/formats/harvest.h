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

/* What the files of one ingest say of Harvest's devices. A profile alone says too little. */
typedef struct HarvestDevices HarvestDevices;

HarvestDevices *harvest_devices_new(void);
void harvest_devices_free(HarvestDevices *devices);

/* Takes the description from a file that was read, if it gave one. */
void harvest_take_description(HarvestDevices *devices, Reading *reading);

/* Reads a file before its turn, if it is a record that earlier files may need. */
void harvest_look_ahead(HarvestDevices *devices, const char *path);

/* Whether a file that comes after @path may yet say more about @capture, which was read from it. */
bool harvest_must_wait(HarvestDevices *devices, const Capture *capture, const char *path,
		       bool in_archive);

/* Adds what is known of its device. A failed replay, which has no trailer, gets its device too. */
void harvest_describe(HarvestDevices *devices, Capture *capture);
