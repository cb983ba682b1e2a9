/*
 * Checked reading of a JSON configuration. The first fault is kept and later ones are ignored, so
 * that a reader can go straight through. A setting that is missing or bad gives its default.
 */
#pragma once

#include "framehouse/json.h"

typedef struct Section Section;

struct Section {
	json_object *json; /* NULL if the section is missing */
	const char *file;
	const char *place;	 /* as in "devices[2].via"; "" at the top */
	const Section *defaults; /* has the settings that this one lacks */
	GError **error;
	Texts *texts; /* keeps every text that is read from it */
};

void section_fail(const Section *section, const char *key, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

/* Refuses an object with any key but @keys, which have spaces between them. */
void section_allow(const Section *section, const char *keys);

/* The value of @key, in any letter case and of any type. */
Section section_at(const Section *section, const char *key);
Section section_object(const Section *section, const char *key);

/* A value that is not a list counts as a list of one. */
size_t section_length(const Section *list);
Section section_item(const Section *list, size_t index);

bool section_is_text(const Section *section);
bool setting_is_flag(const Section *section, const char *key);

/* The section itself as a text; NULL if it is missing or empty. */
const char *section_text(const Section *section);

const char *setting_text(const Section *section, const char *key, const char *otherwise);
const char *setting_required(const Section *section, const char *key);
bool setting_flag(const Section *section, const char *key, bool otherwise);
int64_t setting_integer(const Section *section, const char *key, int64_t least, int64_t most,
			int64_t otherwise);

/* Seconds, or a text with a unit. */
int64_t setting_duration(const Section *section, const char *key, int64_t otherwise_ns);

/* Resolves "~/", and a relative path from @folder; NULL stays NULL. */
const char *path_from(Texts *texts, const char *folder, const char *path);

/* The same, from the folder of the configuration. */
const char *section_path(const Section *section, const char *path);

/* One word for the shell. */
const char *shell_word(Texts *texts, const char *text);

/* A line for the shell that exports a variable, even an empty one. */
const char *shell_export(Texts *texts, const char *name, const char *value);
