/* What the columns of nvidia-smi's --query-gpu and dmon mean. */
#pragma once

#include "log.h"

bool is_query_header(const Sheet *sheet);
bool is_dmon_header(const Sheet *sheet);

/* The titles that nvidia-smi would have printed for a list such as "timestamp,power.draw". */
GStrv query_titles(const char *fields);

void nvidia_map_columns(Log *log);
