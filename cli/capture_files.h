/* Capture files that are named in place of stored runs. */
#pragma once

#include "command.h"

/* Reads the file into the session's scratch warehouse, under the policy of the real one. */
Selection *select_file(Invocation *call, const char *path, const Labels *labels, GError **error);
