/* The text of `apitrace dump`, and what its calls do to shaders and programs. */
#pragma once

#include "../../format.h"

#include "framehouse/api_trace.h"

#define MAX_DUMPED_CALL ((size_t)16 << 20)
#define MAX_TRACE_SHADERS 500000
#define MAX_BINDINGS 5000000

/* As in `12 @0 glCreateShader(type = GL_VERTEX_SHADER) = 2`. Its texts last until the next call. */
typedef struct {
	int64_t number;
	const char *thread; /* "" if the dump does not say */
	const char *function;
	const char *arguments; /* what is between the brackets */
	const char *result;    /* "" for none */
} DumpedCall;

/* dump.c */

/* Follows a whole dump. */
ApiTrace *read_dump(Input *input, GError **error);

/* The values of a call's arguments, as they are printed. */
GPtrArray *split_arguments(const char *arguments);
/* The strings in a value, joined. NULL if it has none. */
char *strings_in(const char *value);

/* gl_state.c */
typedef struct GlState GlState;

GlState *gl_state_new(ApiTrace *trace);
void gl_state_free(GlState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GlState, gl_state_free)

/* Whether calls of @function can mean anything for the trace. */
bool gl_state_heeds(GlState *state, const char *function);

/* Adds to the trace what such a call means for it. The error says why the call cannot be followed.
 */
bool gl_state_follow(GlState *state, const DumpedCall *call, GError **error);
