#include "sequences.h"

#define MAX_SEQUENCES 100000

/* The numbers of fields, by message. */
enum {
	DEFAULTS_TRACK_EVENT = 11,
	DEFAULTS_CLOCK = 58,
	TRACK_DEFAULTS_TRACK = 11,

	INTERNED_EVENT_NAME = 2,
	EVENT_NAME_ID = 1,
	EVENT_NAME_TEXT = 2,
};

typedef struct {
	uint64_t id;
	const char *text;
} EventName;

static void
clear_state(Import *import, Sequence *sequence)
{
	for (SequenceTable table = 0; table < INTERNED_TABLES; table++)
		definitions_clear(import, &sequence->tables[table]);
	sequence->default_clock = 0;
	sequence->default_track = 0;
}

/* A lost packet may have cleared the state, after which the same ids mean other things. */
static void
note_loss(Import *import, Sequence *sequence)
{
	clear_state(import, sequence);
	definitions_clear(import, &sequence->tables[TABLE_OPEN_PRESENTS]);
	sequence->lacks_state = true;

	/* The service says this of every sequence's first packet. */
	if (!sequence->has_begun)
		return;
	sequence->lost_within_frame = true;
	capture_diagnose(import->capture, "lost_packets", 1,
			 "packets were lost while tracing; larger buffers keep more");
}

static void
read_defaults(Sequence *sequence, Message defaults)
{
	sequence->default_clock = (uint32_t)message_integer(defaults, DEFAULTS_CLOCK);
	sequence->default_track =
		message_integer(message_part(defaults, DEFAULTS_TRACK_EVENT), TRACK_DEFAULTS_TRACK);
}

static Stamp
read_stamp(Import *import, const Sequence *sequence, const PacketHeader *header)
{
	uint32_t clock = header->clock ? header->clock : sequence->default_clock;

	if (!header->has_timestamp)
		return (Stamp){ 0 };
	return clock_read(
		clocks_get(import->clocks, header->sequence, clock ? clock : CLOCK_ID_BOOTTIME),
		header->timestamp);
}

bool
sequences_enter(Import *import, GHashTable **sequences, const PacketHeader *header, Packet *packet)
{
	Sequence *sequence = definition_get(import, sequences, header->sequence, sizeof(Sequence));

	if (!sequence->has_begun)
		import_check_limit(import, g_hash_table_size(*sequences), MAX_SEQUENCES,
				   "sequences");
	if (header->follows_loss)
		note_loss(import, sequence);
	if (header->clears_state) {
		clear_state(import, sequence);
		sequence->lacks_state = false;
	}
	if (header->defaults.data)
		read_defaults(sequence, header->defaults);
	sequence->has_begun = true;
	*packet = (Packet){ sequence, read_stamp(import, sequence, header), header->pid };
	return !(header->needs_state && sequence->lacks_state);
}

static void
release_sequence(void *data, G_GNUC_UNUSED void *value, void *import)
{
	Sequence *sequence = data;

	for (SequenceTable table = 0; table < SEQUENCE_TABLES; table++)
		definitions_clear(import, &sequence->tables[table]);
}

void
sequences_clear(Import *import, GHashTable **sequences)
{
	if (*sequences)
		g_hash_table_foreach(*sequences, release_sequence, import);
	definitions_clear(import, sequences);
}

void
sequence_read_event_names(Import *import, Sequence *sequence, Message interned)
{
	for (Message entry; !import->capture->error &&
			    message_next_part(&interned, INTERNED_EVENT_NAME, &entry);) {
		EventName *name =
			definition_get(import, &sequence->tables[TABLE_EVENT_NAMES],
				       message_integer(entry, EVENT_NAME_ID), sizeof(EventName));

		name->text = import_name(import, message_part(entry, EVENT_NAME_TEXT));
	}
}

const char *
sequence_event_name(const Sequence *sequence, uint64_t id)
{
	const EventName *name = definition_find(sequence->tables[TABLE_EVENT_NAMES], id);

	return name ? name->text : NULL;
}

bool
sequence_end_frame(Sequence *sequence)
{
	bool lost = sequence->lost_within_frame;

	sequence->lost_within_frame = false;
	return lost;
}
