/* What an apitrace trace says of its programs and draws. docs/shaders.md gives the rules. */
#pragma once

#include "framehouse/spool.h"
#include "framehouse/store.h"

#define SHADER_HASH_DIGITS 16

/* How much of a hash stands for it in names and messages: eight digits, after a driver's "0x". */
static inline int
short_hash_length(const char *hash)
{
	return g_str_has_prefix(hash, "0x") ? 10 : 8;
}

typedef struct {
	Table *shaders;	 /* hash, stage, source */
	Table *members;	 /* program_hash, shader_hash */
	Table *bindings; /* program, from_call_no, hash, is_link */
	Spool *calls;	 /* the links, draws and dispatches */
	int64_t call_count, draws;
	uint64_t sum_of_calls;
	GHashTable *hashes; /* the set of those of its shaders and programs, which it owns */
} ApiTrace;

ApiTrace *api_trace_new(void);
void api_trace_free(ApiTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ApiTrace, api_trace_free)

/*
 * These give a hash that lasts as long as the trace. Without a @source, a shader is known by
 * @stand_in. @shaders are hashes, in any order.
 */
const char *api_trace_add_shader(ApiTrace *trace, const char *stage, const char *source,
				 const char *stand_in);
const char *api_trace_add_program(ApiTrace *trace, GPtrArray *shaders);

/* From this call on, the number @program means @hash, which may be NULL. */
void api_trace_bind(ApiTrace *trace, int64_t program, int64_t call_no, const char *hash,
		    bool is_link);
void api_trace_add_call(ApiTrace *trace, int64_t call_no, const char *function,
			const char *arguments);

typedef void (*TraceCallVisitor)(int64_t call_no, const char *function, const char *arguments,
				 void *data);
bool api_trace_each_call(const ApiTrace *trace, TraceCallVisitor visit, void *data, GError **error);

/* Of all that it holds, in whatever order. */
Hash api_trace_digest(const ApiTrace *trace);

typedef enum {
	TRACE_NEW,
	TRACE_PRESENT,
	TRACE_REPLACES,
} TraceNews;

/* A workload's version has one trace. These take the workload and version from @labels. */
bool store_match_trace(Store *store, const Labels *labels, const ApiTrace *trace, TraceNews *news,
		       GError **error);
bool store_add_trace(Store *store, const Labels *labels, const char *name, const ApiTrace *trace,
		     GError **error);
bool store_has_trace(Store *store, const Labels *labels, bool *has, GError **error);
/* Removes traces, by their ids, and what their runs had of them. */
bool store_delete_traces(Store *store, const GArray *traces, GError **error);

/* Splits by shader the calls of those runs of unfitted setups that have not met their trace yet. */
bool store_apply_traces(Store *store, GError **error);

/* Which shader a program's number stands for at each call. */
typedef struct Bindings Bindings;

/* Empty unless a stored trace is applied to the run. */
Bindings *store_bindings_of_run(Store *store, int64_t run, GError **error);
void bindings_free(Bindings *bindings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bindings, bindings_free)
bool bindings_are_empty(const Bindings *bindings);
/* Interned; NULL if there is none. */
const char *bindings_shader(const Bindings *bindings, int64_t program, int64_t call_no);
