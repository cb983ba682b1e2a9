/* Follows contexts, shaders, programs and pipelines through a trace, to know what each draw uses.
 */
#include "dump.h"

#include <inttypes.h>

/* Enough of a draw's arguments to recognise it by. A multi-draw's arrays can take megabytes. */
#define LONGEST_ARGUMENTS 500

static const struct {
	const char *name, *type; /* a pipeline's bit is the type and "_BIT" */
} stages[] = {
	{ "vertex", "GL_VERTEX_SHADER" },
	{ "tessellation control", "GL_TESS_CONTROL_SHADER" },
	{ "tessellation evaluation", "GL_TESS_EVALUATION_SHADER" },
	{ "geometry", "GL_GEOMETRY_SHADER" },
	{ "fragment", "GL_FRAGMENT_SHADER" },
	{ "compute", "GL_COMPUTE_SHADER" },
};
#define STAGES G_N_ELEMENTS(stages)

/* A shader or a program. It outlives its number while it is attached or in use. */
typedef struct {
	const char *stage;	 /* a shader's */
	char *source, *compiled; /* its source now, and when it was last compiled */
	char *stand_in;		 /* what it is known by without a source */
	GPtrArray *attached;	 /* a program's shaders */
	GPtrArray *linked;	 /* Linked: what they were at its last link */
	const char *hash;
} Object;

typedef struct {
	const char *stage, *hash;
} Linked;

typedef struct {
	Object *programs[STAGES];
} Pipeline;

typedef struct {
	GHashTable *objects; /* by number; shared with the other contexts of its group */
	GHashTable *pipelines;
	int64_t program_number;
	Object *program;
	Pipeline *pipeline;
	const char *pipeline_hash; /* NULL while it has to be found again */
} Context;

typedef struct {
	const DumpedCall *call;
	GPtrArray *values;
} Arguments;

struct GlState {
	ApiTrace *trace;
	GHashTable *actions;  /* a function -> its Action, or NULL */
	GPtrArray *contexts;  /* owns them; the first is for a dump that names none */
	GHashTable *handles;  /* -> Context */
	GHashTable *threads;  /* -> its current Context */
	GHashTable *meanings; /* a program's number -> the hash that was last bound to it */
	Context *current;
	Hash history; /* of the calls so far, which tells shaders without a source from another
			 trace's */
};

static void
object_clear(void *data)
{
	Object *object = data;

	g_free(object->source);
	g_free(object->compiled);
	g_free(object->stand_in);
	g_ptr_array_unref(object->attached);
	g_ptr_array_unref(object->linked);
}

static void
object_unref(void *object)
{
	if (object)
		g_rc_box_release_full(object, object_clear);
}

static void
replace_object(Object **place, Object *object)
{
	Object *old = *place;

	*place = object ? g_rc_box_acquire(object) : NULL;
	object_unref(old);
}

static void
pipeline_free(void *data)
{
	for (size_t i = 0; i < STAGES; i++)
		object_unref(((Pipeline *)data)->programs[i]);
	g_free(data);
}

static void
context_free(void *data)
{
	Context *context = data;

	g_hash_table_unref(context->objects);
	g_hash_table_unref(context->pipelines);
	object_unref(context->program);
	g_free(context);
}

static Context *
add_context(GlState *state, const Context *sharing)
{
	Context *context = g_new0(Context, 1);

	context->objects = sharing ? g_hash_table_ref(sharing->objects)
				   : g_hash_table_new_full(NULL, NULL, NULL, object_unref);
	context->pipelines = g_hash_table_new_full(NULL, NULL, NULL, pipeline_free);
	g_ptr_array_add(state->contexts, context);
	return context;
}

GlState *
gl_state_new(ApiTrace *trace)
{
	GlState *state = g_new(GlState, 1);

	*state = (GlState){
		trace,
		.actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.contexts = g_ptr_array_new_with_free_func(context_free),
		.handles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.meanings = g_hash_table_new(NULL, NULL),
	};
	add_context(state, NULL);
	return state;
}

void
gl_state_free(GlState *state)
{
	g_hash_table_unref(state->actions);
	g_ptr_array_unref(state->contexts);
	g_hash_table_unref(state->handles);
	g_hash_table_unref(state->threads);
	g_hash_table_unref(state->meanings);
	g_free(state);
}

static const char *
value_at(const Arguments *arguments, size_t place)
{
	return arguments->values->pdata[place];
}

/* 0, which names no object, for what is no number. */
static int64_t
number_in(const char *text)
{
	int64_t number;

	return parse_integer(text, &number) && number > 0 ? number : 0;
}

static Object *
add_object(GlState *state, int64_t number)
{
	Object *object = g_rc_box_new0(Object);

	object->stand_in = g_strdup(state->history.digits);
	object->attached = g_ptr_array_new_with_free_func(object_unref);
	object->linked = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_insert(state->current->objects, GSIZE_TO_POINTER(number), object);
	return object;
}

/* A dump of part of a trace uses objects that it has not made. */
static Object *
object_at(GlState *state, const Arguments *arguments, size_t place)
{
	int64_t number = number_in(value_at(arguments, place));
	Object *object = g_hash_table_lookup(state->current->objects, GSIZE_TO_POINTER(number));

	return object ? object : add_object(state, number);
}

static const char *
stage_of_type(const char *type)
{
	for (size_t i = 0; i < STAGES; i++)
		if (g_str_has_prefix(type, stages[i].type))
			return stages[i].name;
	return UNKNOWN;
}

static void
create_shader(GlState *state, const Arguments *arguments)
{
	add_object(state, number_in(arguments->call->result))->stage =
		stage_of_type(value_at(arguments, 0));
}

static void
create_program(GlState *state, const Arguments *arguments)
{
	add_object(state, number_in(arguments->call->result));
}

static void
set_source(GlState *state, const Arguments *arguments)
{
	Object *shader = object_at(state, arguments, 0);

	g_free(shader->source);
	shader->source = strings_in(value_at(arguments, 2));
}

static void
compile(GlState *state, const Arguments *arguments)
{
	Object *shader = object_at(state, arguments, 0);

	g_free(shader->compiled);
	shader->compiled = g_strdup(shader->source);
}

/* Only a shader can be attached, and only to a program, so no object comes to hold itself. */
static void
attach(GlState *state, const Arguments *arguments)
{
	Object *program = object_at(state, arguments, 0), *shader = object_at(state, arguments, 1);

	if (program == shader || program->stage || shader->attached->len ||
	    g_ptr_array_find(program->attached, shader, NULL))
		return;
	shader->stage = shader->stage ? shader->stage : UNKNOWN;
	g_ptr_array_add(program->attached, g_rc_box_acquire(shader));
}

static void
detach(GlState *state, const Arguments *arguments)
{
	g_ptr_array_remove(object_at(state, arguments, 0)->attached,
			   object_at(state, arguments, 1));
}

static void
add_linked(GlState *state, Object *program, const char *stage, const char *source,
	   const char *stand_in)
{
	Linked linked = { stage, api_trace_add_shader(state->trace, stage, source, stand_in) };

	g_ptr_array_add(program->linked, g_memdup2(&linked, sizeof(linked)));
}

static void
add_call(GlState *state, const DumpedCall *call, const char *arguments)
{
	g_autofree char *kept =
		g_utf8_make_valid(arguments, (gssize)strnlen(arguments, LONGEST_ARGUMENTS));
	g_autofree char *marked =
		strlen(arguments) > LONGEST_ARGUMENTS ? g_strconcat(kept, "...", NULL) : NULL;

	api_trace_add_call(state->trace, call->number, call->function, marked ? marked : kept);
}

static void
bind(GlState *state, int64_t number, const char *hash, const DumpedCall *call, bool is_link)
{
	api_trace_bind(state->trace, number, call->number, hash, is_link);
	g_hash_table_insert(state->meanings, GSIZE_TO_POINTER(number), (char *)hash);
}

static void
finish_link(GlState *state, Object *program, int64_t number, const DumpedCall *call)
{
	g_autoptr(GPtrArray) hashes = g_ptr_array_new();
	g_autofree char *arguments = g_strdup_printf("program = %" PRId64, number);

	if (!program->linked->len)
		add_linked(state, program, UNKNOWN, NULL, state->history.digits);
	for (size_t i = 0; i < program->linked->len; i++)
		g_ptr_array_add(hashes, (char *)((const Linked *)program->linked->pdata[i])->hash);
	program->hash = api_trace_add_program(state->trace, hashes);
	state->current->pipeline_hash = NULL;
	bind(state, number, program->hash, call, true);
	add_call(state, call, arguments);
}

static void
link_program(GlState *state, const Arguments *arguments)
{
	int64_t number = number_in(value_at(arguments, 0));
	Object *program = object_at(state, arguments, 0);

	if (!number)
		return;
	g_ptr_array_set_size(program->linked, 0);
	for (size_t i = 0; i < program->attached->len; i++) {
		const Object *shader = program->attached->pdata[i];

		add_linked(state, program, shader->stage,
			   shader->compiled ? shader->compiled : shader->source, shader->stand_in);
	}
	finish_link(state, program, number, arguments->call);
}

static void
load_binary(GlState *state, const Arguments *arguments)
{
	int64_t number = number_in(value_at(arguments, 0));
	Object *program = object_at(state, arguments, 0);

	if (!number)
		return;
	g_ptr_array_set_size(program->linked, 0);
	add_linked(state, program, "binary", NULL, state->history.digits);
	finish_link(state, program, number, arguments->call);
}

static void
create_separable(GlState *state, const Arguments *arguments)
{
	int64_t number = number_in(arguments->call->result);
	g_autofree char *source = strings_in(value_at(arguments, arguments->values->len - 1));

	if (!number)
		return;

	Object *program = add_object(state, number);

	add_linked(state, program, stage_of_type(value_at(arguments, 0)), source,
		   program->stand_in);
	finish_link(state, program, number, arguments->call);
}

static void
use_program(GlState *state, const Arguments *arguments)
{
	Context *context = state->current;

	context->program_number = number_in(value_at(arguments, 0));
	replace_object(&context->program,
		       context->program_number ? object_at(state, arguments, 0) : NULL);
}

static Pipeline *
pipeline_at(GlState *state, const Arguments *arguments)
{
	void *number = GSIZE_TO_POINTER(number_in(value_at(arguments, 0)));

	state->current->pipeline_hash = NULL;
	if (number && !g_hash_table_contains(state->current->pipelines, number))
		g_hash_table_insert(state->current->pipelines, number, g_new0(Pipeline, 1));
	return g_hash_table_lookup(state->current->pipelines, number);
}

static void
bind_pipeline(GlState *state, const Arguments *arguments)
{
	state->current->pipeline = pipeline_at(state, arguments);
}

static void
use_stages(GlState *state, const Arguments *arguments)
{
	Pipeline *pipeline = pipeline_at(state, arguments);
	const char *bits = value_at(arguments, 1);
	Object *program = number_in(value_at(arguments, 2)) ? object_at(state, arguments, 2) : NULL;

	for (size_t i = 0; pipeline && i < STAGES; i++)
		if (strstr(bits, stages[i].type) || strstr(bits, "GL_ALL_SHADER_BITS"))
			replace_object(&pipeline->programs[i], program);
}

static void
create_context(GlState *state, const Arguments *arguments)
{
	const Context *sharing = NULL;

	/* Each window system has it in another place, and a dump may lack the names. */
	for (size_t i = 0; i < arguments->values->len && !sharing; i++)
		sharing = g_hash_table_lookup(state->handles, value_at(arguments, i));
	g_hash_table_insert(state->handles, g_strdup(arguments->call->result),
			    add_context(state, sharing));
}

static void
share_lists(GlState *state, const Arguments *arguments)
{
	Context *from = g_hash_table_lookup(state->handles, value_at(arguments, 0));
	Context *to = g_hash_table_lookup(state->handles, value_at(arguments, 1));

	if (!from || !to)
		return;
	g_hash_table_ref(from->objects);
	g_hash_table_unref(to->objects);
	to->objects = from->objects;
}

static void
make_current(GlState *state, const Arguments *arguments)
{
	Context *context = g_hash_table_lookup(state->handles,
					       value_at(arguments, arguments->values->len - 1));

	state->current = context ? context : state->contexts->pdata[0];
	g_hash_table_insert(state->threads, g_strdup(arguments->call->thread), state->current);
}

typedef struct {
	const char *functions; /* a regular expression */
	size_t least_arguments;
	void (*follow)(GlState *state, const Arguments *arguments);
} Action;

static const Action actions[] = {
	{ "glCreateShader(ObjectARB)?", 1, create_shader },
	{ "glCreateProgram(ObjectARB)?", 0, create_program },
	{ "glShaderSource(ARB)?", 3, set_source },
	{ "glCompileShader(ARB)?", 1, compile },
	{ "glAttach(Shader|ObjectARB)", 2, attach },
	{ "glDetach(Shader|ObjectARB)", 2, detach },
	{ "glLinkProgram(ARB)?", 1, link_program },
	{ "glProgramBinary(OES)?", 1, load_binary },
	{ "glCreateShaderProgramv?(EXT)?", 2, create_separable },
	{ "glUseProgram(ObjectARB)?", 1, use_program },
	{ "glBindProgramPipeline(EXT)?", 1, bind_pipeline },
	{ "glUseProgramStages(EXT)?", 3, use_stages },
	{ "(glX|egl|wgl)Create(New)?Context(AttribsARB|WithConfigSGIX)?", 0, create_context },
	{ "wglShareLists", 2, share_lists },
	{ "(glX|egl|wgl)Make(Context)?Current(ARB)?", 1, make_current },
};

static const Action draw = { NULL, 0, NULL };

/* NULL for a function that changes nothing here. */
static const Action *
action_of(GlState *state, const char *function)
{
	void *known = NULL;

	if (g_hash_table_lookup_extended(state->actions, function, NULL, &known))
		return known;
	if (is_draw(function))
		known = (Action *)&draw;
	for (size_t i = 0; i < G_N_ELEMENTS(actions) && !known; i++) {
		g_autofree char *whole = g_strdup_printf("^(%s)$", actions[i].functions);

		if (g_regex_match(fixed_regex(whole), function, 0, NULL))
			known = (Action *)&actions[i];
	}
	if (g_hash_table_size(state->actions) < MAX_FUNCTIONS)
		g_hash_table_insert(state->actions, g_strdup(function), known);
	return known;
}

static const char *
hash_of_pipeline(GlState *state, const Pipeline *pipeline)
{
	g_autoptr(GPtrArray) hashes = g_ptr_array_new();

	for (size_t i = 0; i < STAGES; i++) {
		const Object *program = pipeline->programs[i];

		for (size_t j = 0; program && j < program->linked->len; j++) {
			const Linked *linked = program->linked->pdata[j];

			if (linked->stage == stages[i].name || same_text(linked->stage, "binary"))
				g_ptr_array_add(hashes, (char *)linked->hash);
		}
	}
	return hashes->len ? api_trace_add_program(state->trace, hashes) : NULL;
}

/*
 * A number means its latest link, unless another context has its own program of that number, or
 * the number is 0 and a pipeline is bound. A pipeline is put together stage by stage, so only what
 * it is at a draw counts.
 */
static void
note_what_is_current(GlState *state, const DumpedCall *call, bool draws)
{
	Context *context = state->current;
	const char *hash = context->program ? context->program->hash : NULL;

	if (!context->program && context->pipeline) {
		if (!draws)
			return;
		if (!context->pipeline_hash)
			context->pipeline_hash = hash_of_pipeline(state, context->pipeline);
		hash = context->pipeline_hash;
	}
	if (hash != g_hash_table_lookup(state->meanings, GSIZE_TO_POINTER(context->program_number)))
		bind(state, context->program_number, hash, call, false);
}

static bool
act(GlState *state, const Action *action, const DumpedCall *call, GError **error)
{
	g_autoptr(GPtrArray) values = split_arguments(call->arguments);
	g_autofree char *history =
		g_strconcat(state->history.digits, call->function, call->arguments, NULL);

	if (values->len < action->least_arguments)
		return fail(error, ERROR_INPUT, "%s has too few arguments", call->function);
	state->history = hash_bytes(history, strlen(history));
	action->follow(state, &(Arguments){ call, values });
	return true;
}

static bool
check_limits(const GlState *state, GError **error)
{
	if (g_hash_table_size(state->trace->hashes) > MAX_TRACE_SHADERS)
		return fail(error, ERROR_INPUT,
			    "more than %d shaders and programs, which is the limit",
			    MAX_TRACE_SHADERS);
	if (state->trace->bindings->rows > MAX_BINDINGS)
		return fail(error, ERROR_INPUT,
			    "more than %d links and changes of pipeline, which is the limit",
			    MAX_BINDINGS);
	return true;
}

bool
gl_state_heeds(GlState *state, const char *function)
{
	return action_of(state, function) != NULL;
}

bool
gl_state_follow(GlState *state, const DumpedCall *call, GError **error)
{
	const Action *action = action_of(state, call->function);
	bool draws = action == &draw;
	int64_t calls_before = state->trace->call_count;

	state->current = g_hash_table_lookup(state->threads, call->thread);
	if (!state->current)
		state->current = state->contexts->pdata[0];
	if (draws)
		add_call(state, call, call->arguments);
	else if (!act(state, action, call, error))
		return false;
	/* A link has bound its number already. */
	if (draws || state->trace->call_count == calls_before)
		note_what_is_current(state, call, draws);
	return check_limits(state, error);
}
