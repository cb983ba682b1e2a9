/*
 * Makes a GL driver slower in a known way, when it is preloaded into glretrace. It must bear
 * libGL's soname, because that is where glretrace looks its functions up.
 *
 * SLOW lists FUNCTION:PROGRAM:FRACTION:FIRST-LAST with commas between, where * is any function or
 * program. Each such call in those frames then spins for that fraction of its own time.
 * STUTTER=FUNCTION:N:MICROSECONDS stalls the first such call of every Nth frame.
 * DROP=FUNCTION:FRAME leaves such calls out from that frame on, which is faster and looks wrong.
 * CLOCK=1.2 runs the monotonic clock that much faster, which looks like a slower machine.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// clang-format off
/* Each takes at most six arguments, all of which are passed in integer registers. */
#define FUNCTIONS(X) \
	X(glBindBuffer) X(glBindFramebufferEXT) X(glBindTexture) X(glBufferSubData) X(glCallList) \
	X(glClear) X(glCompileShader) X(glDisableVertexAttribArray) X(glDrawArrays) \
	X(glDrawElements) X(glEnableVertexAttribArray) X(glLinkProgram) X(glUseProgram) \
	X(glVertexAttribPointer) X(glViewport)
#define AS_ID(name) ID_##name,
#define AS_NAME(name) #name,
enum { FUNCTIONS(AS_ID) FUNCTION_COUNT };
static const char *const names[] = { FUNCTIONS(AS_NAME) };
// clang-format on

#define ANY (-1)
#define MOST_RULES 16
#define NS_PER_SECOND 1000000000L

typedef unsigned long Word;
typedef void (*Function)(Word, Word, Word, Word, Word, Word);

typedef struct {
	long function, program, first_frame, last_frame;
	double fraction;
} Slowdown;

static Function real_functions[FUNCTION_COUNT];
static Function (*real_lookup)(const char *name);
static Slowdown slowdowns[MOST_RULES];
static int slowdown_count;
static long stutter_function = ANY, stutter_period, stutter_ns;
static long dropped_function = ANY, dropped_from;
static double clock_speed = 1;

static long program, frame;
static bool stutter_is_due;

static int
real_clock(clockid_t id, struct timespec *time)
{
	static int (*next)(clockid_t, struct timespec *);

	if (!next)
		next = dlsym(RTLD_NEXT, "clock_gettime");
	return next(id, time);
}

static long
now_ns(void)
{
	struct timespec time;

	real_clock(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

int
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
clock_gettime(clockid_t id, struct timespec *time)
{
	static long start_ns;

	if (id != CLOCK_MONOTONIC)
		return real_clock(id, time);

	long ns = now_ns();

	if (!start_ns)
		start_ns = ns;
	ns = start_ns + (long)((double)(ns - start_ns) * clock_speed);
	*time = (struct timespec){ ns / NS_PER_SECOND, ns % NS_PER_SECOND };
	return 0;
}

static const char *
next_field(char **rule)
{
	const char *field = strsep(rule, ":-");

	if (!field)
		abort();
	return field;
}

static long
next_number(char **rule)
{
	const char *field = next_field(rule);

	return *field == '*' ? ANY : strtol(field, NULL, 10);
}

static long
next_function(char **rule)
{
	const char *field = next_field(rule);

	for (long id = 0; id < FUNCTION_COUNT; id++)
		if (strcmp(field, names[id]) == 0)
			return id;
	if (*field != '*')
		abort();
	return ANY;
}

static void
read_slowdowns(char *rules)
{
	for (char *rule; (rule = strsep(&rules, ",")) && *rule;) {
		if (slowdown_count == MOST_RULES)
			abort();

		Slowdown *slowdown = &slowdowns[slowdown_count++];

		slowdown->function = next_function(&rule);
		slowdown->program = next_number(&rule);
		slowdown->fraction = strtod(next_field(&rule), NULL);
		slowdown->first_frame = next_number(&rule);
		slowdown->last_frame = next_number(&rule);
	}
}

__attribute__((constructor)) static void
configure(void)
{
	char *stutter = getenv("STUTTER"), *drop = getenv("DROP");
	const char *speed = getenv("CLOCK");

	read_slowdowns(getenv("SLOW"));
	if (stutter && *stutter) {
		stutter_function = next_function(&stutter);
		stutter_period = next_number(&stutter);
		stutter_ns = 1000 * next_number(&stutter);
	}
	if (drop && *drop) {
		dropped_function = next_function(&drop);
		dropped_from = next_number(&drop);
	}
	if (speed)
		clock_speed = strtod(speed, NULL);
	real_lookup = dlsym(RTLD_NEXT, "glXGetProcAddressARB");
	for (int id = 0; real_lookup && id < FUNCTION_COUNT; id++)
		real_functions[id] = real_lookup(names[id]);
}

static double
factor_for(long function)
{
	double factor = 1;

	for (const Slowdown *rule = slowdowns; rule < slowdowns + slowdown_count; rule++)
		if ((rule->function == ANY || rule->function == function) &&
		    (rule->program == ANY || rule->program == program) &&
		    frame >= rule->first_frame && frame <= rule->last_frame)
			factor *= 1 + rule->fraction;
	return factor;
}

static void
call(long function, Word a, Word b, Word c, Word d, Word e, Word f)
{
	if (function == ID_glUseProgram)
		program = (unsigned)a;
	if (function == dropped_function && frame >= dropped_from)
		return;

	long start_ns = now_ns();

	real_functions[function](a, b, c, d, e, f);

	long end_ns = start_ns + (long)((double)(now_ns() - start_ns) * factor_for(function));

	if (function == stutter_function && stutter_is_due) {
		stutter_is_due = false;
		end_ns += stutter_ns;
	}
	while (now_ns() < end_ns)
		continue;
}

#define WRAP(name)                                                                                 \
	void name(Word a, Word b, Word c, Word d, Word e, Word f);                                 \
	void name(Word a, Word b, Word c, Word d, Word e, Word f)                                  \
	{                                                                                          \
		call(ID_##name, a, b, c, d, e, f);                                                 \
	}
FUNCTIONS(WRAP)

void glXSwapBuffers(void *display, Word drawable);
Function glXGetProcAddressARB(const char *name);
Function glXGetProcAddress(const char *name);

void
glXSwapBuffers(void *display, Word drawable)
{
	static void (*next)(void *, Word);

	if (!next)
		next = dlsym(RTLD_NEXT, "glXSwapBuffers");
	next(display, drawable);
	frame++;
	stutter_is_due = stutter_period && frame % stutter_period == 0;
}

#define AS_WRAPPER(name) name,

Function
glXGetProcAddressARB(const char *name)
{
	static const Function wrappers[] = { FUNCTIONS(AS_WRAPPER) };

	for (int id = 0; id < FUNCTION_COUNT; id++)
		if (strcmp(name, names[id]) == 0)
			return wrappers[id];
	return real_lookup(name);
}

Function
glXGetProcAddress(const char *name)
{
	return glXGetProcAddressARB(name);
}
