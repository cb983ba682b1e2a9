/* Runs in other tools' formats. Memory does not grow with a run. docs/export.md has the formats. */
#pragma once

#include "framehouse/selection.h"

#include <stdio.h>

/* Chrome trace JSON, which Perfetto opens. With a range, only the time of those frames. */
bool export_trace(const Selection *selection, FrameRange frames, FILE *out, Table *remarks,
		  GError **error);

/* glretrace's classic profile. */
bool export_profile(const Selection *selection, FrameRange frames, FILE *out, Table *remarks,
		    GError **error);

/* Makes the empty file at @path a SQLite database with a row for each call of @runs. */
bool export_plain_sqlite(Store *store, const GArray *runs, const char *path, GError **error);

/* Writes HASH.shader_test into @folder for each program of the selected workloads. */
bool export_shaders(const Selection *selection, const char *folder, Table *remarks, GError **error);
