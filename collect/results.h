/* The captures of one replay, while they are gathered. */
#pragma once

#include "worker.h"

typedef struct {
	Worker *worker;
	const Task *task;
	const Replay *replay;
	GPtrArray *captures; /* of the replay's own run */
	GPtrArray *others;   /* the further results in its output */
} Results;

/* @part is NULL for the replay's result. */
const char *capture_name(Texts *texts, const Worker *worker, const Task *task, const char *part);

/* Stands for a command whose output is no capture: it failed, say, or only its time counts. */
Capture *command_capture(const Worker *worker, const Task *task);

/* Keeps the end of what a command printed, as diagnostics. */
void attach_output(Capture *capture, const Job *job);

/* output.c: adds what the workload itself gave, or says why the replay has failed. */
bool read_output(Results *results, GError **error);
