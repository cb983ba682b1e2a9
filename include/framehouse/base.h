/* What every folder needs: errors, checked parsers, text and embedded files. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* An integer that was not measured. Reals use NAN and texts NULL; all are stored as NULL. */
#define ABSENT INT64_MIN

#define NS_PER_SECOND INT64_C(1000000000)

/* What a comparison function returns for two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The kind of an error decides the exit status. */
typedef enum {
	ERROR_USAGE,
	ERROR_INPUT,
	ERROR_STORE,
	ERROR_NO_WAREHOUSE,
	ERROR_SHARD_DOWN,
	ERROR_DEVICE,
} ErrorKind;

#define FRAMEHOUSE_ERROR framehouse_error_quark()
GQuark framehouse_error_quark(void);

/* Sets @error and returns false, so that a failure is one statement. */
bool fail(GError **error, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Passes on and frees a library's error as one of ours. Returns false. */
bool fail_from(GError **error, ErrorKind kind, GError *cause);

bool error_is(const GError *error, ErrorKind kind);

/* The parsers take a whole string and reject junk, overflow, infinities and hexadecimal. */
bool parse_integer(const char *text, int64_t *value);
bool parse_real(const char *text, double *value);

/* A number with one of ns, us, ms, s, min, h or d. A bare number is in @bare_unit_ns. */
bool parse_duration(const char *text, int64_t bare_unit_ns, int64_t *ns);

/* The same for bytes, with a unit such as B, kB, M or MiB. */
bool parse_size(const char *text, double bare_unit_bytes, double *bytes);

/*
 * An ISO 8601 date or time, local unless it names a zone, or "@" and Unix seconds. The date may be
 * written 2024/03/05.
 */
GDateTime *parse_time(const char *text);

/* The form in which times are stored: "2024-03-05T09:15:00Z". */
char *format_time(GDateTime *time);

/* Rounds to an integer. NAN, and whatever does not fit, gives ABSENT. */
int64_t round_to_integer(double value);

static inline bool
same_text(const char *a, const char *b)
{
	return g_strcmp0(a, b) == 0;
}

/*
 * The one copy of @text, made valid UTF-8, that lives as long as the process. NULL stays NULL.
 * Nothing is ever freed, so this is only for the names that a warehouse is made of: labels, modes,
 * metrics, functions, engines and the like. What is typed, composed or unique belongs in Texts.
 */
const char *intern(const char *text);
const char *intern_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Texts that live as long as their owner. A zeroed one is empty. */
typedef struct {
	GSList *kept;
} Texts;

/* A copy of @text, made valid UTF-8. NULL stays NULL. */
const char *texts_keep(Texts *texts, const char *text);
/* The same, and frees @text. */
const char *texts_take(Texts *texts, char *text);
const char *texts_printf(Texts *texts, const char *format, ...) G_GNUC_PRINTF(2, 3);
void texts_release(Texts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Texts, texts_release)

/* "GPU Busy (%)" becomes "gpu_busy_pct". */
char *snake_case(const char *title);
/* The same for the name of a metric or a source; interned. */
const char *snake_case_name(const char *title);
/* A copy that is safe on a terminal and in XML: control characters and invalid bytes become \xNN.
 */
char *printable(const char *text);

/* A regular expression that ignores letter case. NULL matches everything. */
GRegex *pattern_new(const char *pattern, GError **error);
/* One of the program's own patterns, for bytes. It is compiled once, and never freed. */
const GRegex *fixed_regex(const char *pattern);

/* The "s" of a counted noun. */
const char *plural(int64_t count);

/* Orders names as versions: 9.9 before 9.10, and 2.0-rc1 before 2.0. */
int compare_versions(const char *a, const char *b);

/* These sort an array of strings with g_ptr_array_sort(). */
int compare_text_pointers(const void *a, const void *b);
int compare_version_pointers(const void *a, const void *b);
/* The keys of a table whose keys are texts, sorted. They remain the table's. */
GPtrArray *sorted_keys(GHashTable *table);

/* A file embedded at build time, by its path in the source tree; NULL if there is none. */
const char *embedded_file(const char *path);

/* The paths of the files embedded directly below @folder, sorted. */
GPtrArray *embedded_folder(const char *folder);

/*
 * The SQL named "folder/file:name": what follows the line "-- name: NAME" in the embedded
 * folder/file.sql. Without ":name" it is the whole file.
 */
char *embedded_statement(const char *statement);
