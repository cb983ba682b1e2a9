#include "machine.h"

#define MAX_TAGGED_GPUS 16

/* The numbers of fields, by message. */
enum {
	SYSTEM_UTSNAME = 1,
	UTSNAME_RELEASE = 3,

	GPUS_GPU = 1,

	GPU_NAME = 1,
	GPU_VENDOR = 2,
	GPU_MODEL = 3,
	GPU_ARCHITECTURE = 4,
	GPU_EXTRA = 6,

	EXTRA_KEY = 1,
	EXTRA_VALUE = 2,

	TREE_PROCESS = 1,
	TREE_THREAD = 2,

	PROCESS_PID = 1,
	PROCESS_ARGUMENT = 3,

	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_PID = 3,

	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,

	OWNER_PID = 1,
	OWNER_TID = 2,
	OWNER_THREAD_NAME = 5,
	OWNER_PROCESS_NAME = 6,
};

static void
set_tag(Import *import, const char *prefix, const char *suffix, Message value)
{
	g_autofree char *key = g_strconcat(prefix, suffix, NULL);
	const char *text = import_name(import, value);

	if (text)
		tags_set(&import->capture->tags, key, text);
}

void
machine_read_system(Import *import, Message system)
{
	set_tag(import, "kernel", "",
		message_part(message_part(system, SYSTEM_UTSNAME), UTSNAME_RELEASE));
}

static void
read_gpu(Import *import, int index, Message gpu)
{
	g_autofree char *prefix = index ? g_strdup_printf("gpu%d", index) : g_strdup("gpu");

	set_tag(import, prefix, "", message_part(gpu, GPU_NAME));
	set_tag(import, prefix, "_vendor", message_part(gpu, GPU_VENDOR));
	set_tag(import, prefix, "_model", message_part(gpu, GPU_MODEL));
	set_tag(import, prefix, "_architecture", message_part(gpu, GPU_ARCHITECTURE));
	for (Message extra; index == 0 && message_next_part(&gpu, GPU_EXTRA, &extra);)
		if (message_equals(message_part(extra, EXTRA_KEY), "driver_version"))
			set_tag(import, "driver_version", "", message_part(extra, EXTRA_VALUE));
}

void
machine_read_gpus(Import *import, Message gpus)
{
	Message gpu;

	for (int index = 0; index < MAX_TAGGED_GPUS && message_next_part(&gpus, GPUS_GPU, &gpu);
	     index++)
		read_gpu(import, index, gpu);
}

static void
name_process(Import *import, uint32_t pid, Message path)
{
	const char *name = import_name(import, path);
	const char *slash = name ? strrchr(name, '/') : NULL;

	if (pid && name)
		import_task(import, pid)->program = slash && slash[1] ? slash + 1 : name;
}

static void
name_thread(Import *import, uint32_t tid, uint32_t pid, Message name)
{
	Task *thread = import_task(import, tid);

	thread->pid = pid;
	if (name.size)
		thread->thread_name = import_name(import, name);
}

static void
read_process(Import *import, Message process)
{
	uint32_t pid = (uint32_t)message_integer(process, PROCESS_PID);
	Message path;

	if (message_next_part(&process, PROCESS_ARGUMENT, &path))
		name_process(import, pid, path);
}

static void
read_thread(Import *import, Message thread)
{
	name_thread(import, (uint32_t)message_integer(thread, THREAD_TID),
		    (uint32_t)message_integer(thread, THREAD_PID),
		    message_part(thread, THREAD_NAME));
}

void
machine_read_process_tree(Import *import, Message tree)
{
	for (WireField field; !import->capture->error && message_next(&tree, &field);) {
		if (field.number == TREE_PROCESS)
			read_process(import, field_content(&field));
		else if (field.number == TREE_THREAD)
			read_thread(import, field_content(&field));
	}
}

uint32_t
machine_read_track(Import *import, Message track)
{
	Message thread = message_part(track, TRACK_THREAD);
	Message owner = thread.data ? thread : message_part(track, TRACK_PROCESS);
	uint32_t pid = (uint32_t)message_integer(owner, OWNER_PID);

	if (thread.data)
		name_thread(import, (uint32_t)message_integer(owner, OWNER_TID), pid,
			    message_part(owner, OWNER_THREAD_NAME));
	else
		name_process(import, pid, message_part(owner, OWNER_PROCESS_NAME));
	return pid;
}

const char *
machine_thread_name(const Import *import, uint32_t tid)
{
	const Task *thread = tid ? definition_find(import->tasks, tid) : NULL;

	if (!thread)
		return NULL;
	if (thread->thread_name)
		return thread->thread_name;

	const Task *process = thread->pid ? definition_find(import->tasks, thread->pid) : thread;

	return process ? process->program : NULL;
}
