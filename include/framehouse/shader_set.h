/* A compiler's statistics of many shaders: what one run in the mode "shader-stats" holds. */
#pragma once

#include "framehouse/stats.h"
#include "framehouse/store.h"

/* A run's totals are measurements with this before their names. */
#define STATISTIC_PREFIX "shader_stats."
#define SPILLS "spills"

typedef struct {
	const char *shader, *origin; /* the set keeps these */
	const char *stage;	     /* interned */
	size_t first_value, values;  /* where its values are in the set, by slot */
} CompiledShader;

typedef struct {
	GPtrArray *metrics; /* interned, by slot */
	GArray *shaders;    /* CompiledShader */
	GArray *values;	    /* reals */
	GStringChunk *names;
} ShaderSet;

ShaderSet *shader_set_new(void);
void shader_set_free(ShaderSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShaderSet, shader_set_free)

static inline const CompiledShader *
shader_set_at(const ShaderSet *set, size_t index)
{
	return &g_array_index(set->shaders, CompiledShader, index);
}

/* NAN if the shader has none. */
static inline double
shader_set_value(const ShaderSet *set, const CompiledShader *shader, size_t slot)
{
	return slot < shader->values ? reals_data(set->values)[shader->first_value + slot] : NAN;
}

/* The slot of an interned metric, or -1. */
int shader_set_slot(const ShaderSet *set, const char *metric);

void shader_set_add(ShaderSet *set, const char *shader, const char *stage, const char *origin);
/* Sets a value of the shader that was added last. */
void shader_set_put(ShaderSet *set, size_t slot, double value);

/* By name, stage and origin. */
int compare_compiled_shaders(const CompiledShader *a, const CompiledShader *b);

/* Gives @capture the shaders and their totals. Of two that are the same, the later counts. */
void capture_take_shader_set(Capture *capture, ShaderSet *set);

/* Sorted. With a @shader, only those of that name. */
ShaderSet *store_read_shader_set(Store *store, int64_t run, const char *shader, GError **error);
