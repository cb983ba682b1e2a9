/* What the readers of compilers' statistics share. */
#pragma once

#include "../../format.h"

#include "framehouse/shader_set.h"

#define MAX_COMPILED_SHADERS 5000000
#define MAX_STATISTICS 128
#define MAX_STAGES 1000
#define LONGEST_STATISTICS_NAME 1000
#define LARGEST_STATISTIC 1e20

/* For a title that names no statistic, such as a hash. */
#define NO_SLOT (-1)

typedef struct {
	Input *input;
	ShaderSet *set;
	GHashTable *slots;  /* by title, as the file has it */
	GHashTable *stages; /* the set of them, interned */
} StatisticsReader;

StatisticsReader statistics_reader_new(Input *input);
void statistics_reader_release(StatisticsReader *reader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StatisticsReader, statistics_reader_release)

bool statistics_slot(StatisticsReader *reader, const char *title, int *slot, GError **error);
bool statistics_start_shader(StatisticsReader *reader, const char *shader, const char *stage,
			     const char *origin, GError **error);
/* Gives the last shader its spills, if its compiler counts them by kind of register. */
bool statistics_end_shader(StatisticsReader *reader, GError **error);

/* Makes the run. @cut says why it is incomplete, or is NULL. */
bool statistics_finish(StatisticsReader *reader, Reading *reading, const char *format,
		       const char *cut, GError **error);
