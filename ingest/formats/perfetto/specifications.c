#include "specifications.h"

/* Intel and radeonsi give each kind of stage a row of its own: PROCESS-QUEUE-NUMBER-KIND. */
#define DISPLAY_ROW "^((.+)-[^-]+)-\\d\\d?-([A-Za-z][A-Za-z_-]*)$"

/* The numbers of fields, by message. */
enum {
	INTERNED_CONTEXT = 23,
	INTERNED_SPECIFICATION = 24,

	INTERNED_ID = 1,
	CONTEXT_PID = 2,
	SPECIFICATION_NAME = 2,

	LISTS_QUEUE = 2,
	LISTS_STAGE = 3,
	LISTED_NAME = 1,
};

typedef struct {
	uint64_t id;
	uint32_t pid;
} GraphicsContext;

typedef struct {
	uint64_t pid;
	const Sequence *sequence;
} Lister;

void
listers_release(Listers *listers)
{
	definitions_clear(listers->import, &listers->by_process);
}

static void
specify(Import *import, GHashTable **table, uint64_t id, Message name)
{
	Specification *specification = definition_get(import, table, id, sizeof(Specification));

	*specification = (Specification){ id, import_name(import, name) };
}

static void
read_context(Import *import, Sequence *sequence, Message entry)
{
	GraphicsContext *context =
		definition_get(import, &sequence->tables[TABLE_CONTEXTS],
			       message_integer(entry, INTERNED_ID), sizeof(GraphicsContext));

	context->pid = (uint32_t)message_integer(entry, CONTEXT_PID);
}

static void
read_specification(Import *import, Sequence *sequence, Message entry)
{
	specify(import, &sequence->tables[TABLE_SPECIFICATIONS],
		message_integer(entry, INTERNED_ID), message_part(entry, SPECIFICATION_NAME));
}

void
specifications_read_interned(Import *import, Sequence *sequence, Message interned)
{
	for (WireField field; !import->capture->error && message_next(&interned, &field);) {
		if (field.number == INTERNED_CONTEXT)
			read_context(import, sequence, field_content(&field));
		else if (field.number == INTERNED_SPECIFICATION)
			read_specification(import, sequence, field_content(&field));
	}
}

static void
read_list(Import *import, GHashTable **table, Message lists, uint32_t number)
{
	Message entry;

	for (uint64_t id = 0; !import->capture->error && message_next_part(&lists, number, &entry);
	     id++)
		specify(import, table, id, message_part(entry, LISTED_NAME));
}

void
specifications_read_lists(Listers *listers, const Packet *packet, Message lists)
{
	Import *import = listers->import;
	GHashTable **tables = packet->sequence->tables;
	Lister *lister = definition_get(import, &listers->by_process, packet->pid, sizeof(Lister));

	lister->sequence = packet->sequence;
	read_list(import, &tables[TABLE_LISTED_QUEUES], lists, LISTS_QUEUE);
	read_list(import, &tables[TABLE_LISTED_STAGES], lists, LISTS_STAGE);
}

/* Lists serve all of a process's sequences that have none. */
static Specification *
look_up(const Listers *listers, const Packet *packet, Reference reference)
{
	GHashTable *table = packet->sequence->tables[reference.table];

	if (!table && reference.table != TABLE_SPECIFICATIONS) {
		const Lister *lister = definition_find(listers->by_process, packet->pid);

		table = lister ? lister->sequence->tables[reference.table] : NULL;
	}

	Specification *specification = definition_find(table, reference.id);

	return specification && specification->name ? specification : NULL;
}

static const char *
matched_name(Import *import, const GMatchInfo *match, int group)
{
	g_autofree char *text = g_match_info_fetch(match, group);

	return import_name_of_length(import, text, strlen(text));
}

/* The rows of one queue are folded into it, so that their stages nest. */
static void
find_queue_of_row(Import *import, Specification *row)
{
	g_autoptr(GMatchInfo) match = NULL;

	row->queue = row->name;
	if (!g_regex_match(fixed_regex(DISPLAY_ROW), row->name, 0, &match))
		return;
	row->queue = matched_name(import, match, 1);
	row->program = matched_name(import, match, 2);
	row->row = matched_name(import, match, 3);
}

const Specification *
specification_of_kind(const Listers *listers, const Packet *packet, Reference kind)
{
	return look_up(listers, packet, kind);
}

const Specification *
specification_of_queue(const Listers *listers, const Packet *packet, Reference queue)
{
	Specification *row = look_up(listers, packet, queue);

	/* Turnip shows labels beside the work of its first queue, and they would count it again. */
	if (row && queue.table == TABLE_LISTED_QUEUES && same_text(row->name, "Annotations"))
		row = look_up(listers, packet, (Reference){ TABLE_LISTED_QUEUES, 0 });
	if (row && !row->queue)
		find_queue_of_row(listers->import, row);
	return row;
}

uint32_t
pid_of_context(const Packet *packet, uint64_t id)
{
	const GraphicsContext *context =
		definition_find(packet->sequence->tables[TABLE_CONTEXTS], id);

	return packet_pid(packet, context ? context->pid : 0);
}
