#include "packets.h"

#include <gio/gio.h>
#include <inttypes.h>
#include <zstd.h>

#define MAX_PACKET_MIB 64
#define MAX_PACKET_SIZE ((size_t)MAX_PACKET_MIB * 1024 * 1024)
#define MAX_NESTING 2

/* All that is decompressed may be so many times the size of the file so far, and a little more. */
#define MAX_EXPANSION 1000
#define FREE_EXPANSION_BYTES (INT64_C(1024) * 1024)

#define DECOMPRESSION_STEP ((size_t)64 * 1024)

/* A trace is one message, which repeats this field. */
#define TRACE_PACKET 1
#define TRACE_PACKET_TAG (TRACE_PACKET << 3 | WIRE_DELIMITED)

/* The numbers of fields, by message. */
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_INTERNED = 12,
	PACKET_FLAGS = 13,
	PACKET_CLEARS_STATE = 41,
	PACKET_FOLLOWS_LOSS = 42,
	PACKET_CLOCK = 58,
	PACKET_DEFAULTS = 59,
	PACKET_PID = 79,
};

enum {
	FLAG_CLEARS_STATE = 1,
	FLAG_NEEDS_STATE = 2,
};

typedef struct {
	Input *input;
	Capture *capture;
	PacketTaker take;
	void *data;
	int64_t bytes_taken, bytes_decompressed;
	bool is_exhausted, malformed;
	GConverter *zlib;
	ZSTD_DCtx *zstd;
} PacketReader;

/* Returns false for a field that is of no use. */
static bool
take_field(RawPacket *packet, const WireField *field)
{
	PacketHeader *header = &packet->header;

	switch (field->number) {
	case PACKET_TIMESTAMP:
		header->timestamp = field_integer(field);
		header->has_timestamp = true;
		return true;
	case PACKET_SEQUENCE:
		header->sequence = (uint32_t)field_integer(field);
		return true;
	case PACKET_CLOCK:
		header->clock = (uint32_t)field_integer(field);
		return true;
	case PACKET_PID:
		header->pid = (uint32_t)field_integer(field);
		return true;
	case PACKET_FLAGS:
		header->clears_state |= (field_integer(field) & FLAG_CLEARS_STATE) != 0;
		header->needs_state = field_integer(field) & FLAG_NEEDS_STATE;
		return true;
	case PACKET_CLEARS_STATE:
		header->clears_state |= field_integer(field) != 0;
		return true;
	case PACKET_FOLLOWS_LOSS:
		header->follows_loss = field_integer(field);
		return true;
	case PACKET_DEFAULTS:
		header->defaults = field_content(field);
		return true;
	case PACKET_INTERNED:
		packet->interned = field_content(field);
		return true;
	case PAYLOAD_FTRACE:
	case PAYLOAD_PROCESS_TREE:
	case PAYLOAD_CLOCK_SNAPSHOT:
	case PAYLOAD_TRACK_EVENT:
	case PAYLOAD_SYSTEM_INFO:
	case PAYLOAD_DEFLATE:
	case PAYLOAD_COUNTERS:
	case PAYLOAD_RENDER_STAGE:
	case PAYLOAD_TRACK_DESCRIPTOR:
	case PAYLOAD_VULKAN_EVENT:
	case PAYLOAD_FRAME_TIMELINE:
	case PAYLOAD_GPU_INFO:
	case PAYLOAD_GPU_FREQUENCY:
	case PAYLOAD_ZSTD:
		packet->kind = field->number;
		packet->payload = field_content(field);
		return true;
	default:
		return false;
	}
}

/* Logs have bells, backspaces and escapes. They do not have the other control characters. */
static bool
is_binary(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] < ' ' && (bytes[i] < '\a' || bytes[i] > '\r') && bytes[i] != '\033')
			return true;
	return false;
}

/* Judges the fields that start within the first @known_size bytes. */
static bool
has_known_field(Message packet, size_t known_size)
{
	size_t unknown_size = packet.size - known_size;
	RawPacket parts = { 0 };
	bool found = false;

	for (WireField field; packet.size > unknown_size && message_next(&packet, &field);)
		found |= take_field(&parts, &field);
	return found && !*packet.malformed;
}

/* A compressed packet is often longer than the head. */
static bool
begins_as_packet(const uint8_t *start, size_t known_size, size_t size)
{
	if (size > MAX_PACKET_SIZE || !is_binary(start, known_size))
		return false;

	g_autofree uint8_t *padded = g_malloc0(size);
	bool malformed = false;

	memcpy(padded, start, known_size);
	return has_known_field((Message){ padded, size, &malformed }, known_size);
}

/*
 * There is no magic number, and a packet's tag is a line feed. So a trace is well-formed up to and
 * including a packet that has a field we know, and a byte that text does not have.
 */
bool
packets_recognise(const char *head, size_t size)
{
	bool malformed = false;
	Message rest = { (const uint8_t *)head, size, &malformed };
	uint64_t tag, length;

	while (message_take_varint(&rest, &tag) && tag == TRACE_PACKET_TAG &&
	       message_take_varint(&rest, &length) && !malformed) {
		if (length > rest.size)
			return size == INPUT_HEAD_SIZE &&
			       begins_as_packet(rest.data, rest.size, length);
		if (has_known_field((Message){ rest.data, length, &malformed }, length) &&
		    is_binary(rest.data, length))
			return true;
		rest.data += length;
		rest.size -= length;
	}
	return false;
}

typedef enum {
	STEP_MORE,
	STEP_DONE,
	STEP_FAILED
} Step;

static Step
step_zlib(PacketReader *reader, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	gsize read = 0, written = 0;
	GConverterResult result = g_converter_convert(
		reader->zlib, (const char *)in->src + in->pos, in->size - in->pos, out->dst,
		out->size, G_CONVERTER_INPUT_AT_END, &read, &written, NULL);

	in->pos += read;
	out->pos = written;
	if (result == G_CONVERTER_FINISHED)
		return in->pos == in->size ? STEP_DONE : STEP_FAILED;
	return result == G_CONVERTER_ERROR ? STEP_FAILED : STEP_MORE;
}

static Step
step_zstd(PacketReader *reader, ZSTD_inBuffer *in, ZSTD_outBuffer *out)
{
	size_t to_come = ZSTD_decompressStream(reader->zstd, out, in);

	if (ZSTD_isError(to_come))
		return STEP_FAILED;
	if (in->pos < in->size)
		return STEP_MORE;
	if (!to_come)
		return STEP_DONE;
	return out->pos == out->size ? STEP_MORE : STEP_FAILED;
}

static bool
check_expansion(const PacketReader *reader, size_t size, GError **error)
{
	if (size > MAX_PACKET_SIZE)
		return fail(error, ERROR_INPUT,
			    "it expands to more than %d MiB, which is the limit", MAX_PACKET_MIB);
	if (reader->bytes_decompressed > FREE_EXPANSION_BYTES + MAX_EXPANSION * reader->bytes_taken)
		return fail(error, ERROR_INPUT,
			    "the trace expands to more than %d times its size, which is the limit",
			    MAX_EXPANSION);
	return true;
}

static bool
decompress(PacketReader *reader, const RawPacket *packet, GByteArray *plain, GError **error)
{
	ZSTD_inBuffer in = { packet->payload.data, packet->payload.size, 0 };
	Step step = STEP_MORE;

	g_converter_reset(reader->zlib);
	while (step == STEP_MORE) {
		guint size = plain->len;

		g_byte_array_set_size(plain, size + DECOMPRESSION_STEP);

		ZSTD_outBuffer out = { plain->data + size, DECOMPRESSION_STEP, 0 };

		step = packet->kind == PAYLOAD_ZSTD ? step_zstd(reader, &in, &out)
						    : step_zlib(reader, &in, &out);
		g_byte_array_set_size(plain, size + (guint)out.pos);
		reader->bytes_decompressed += (int64_t)out.pos;
		if (!check_expansion(reader, plain->len, error))
			return false;
	}
	return step == STEP_DONE || fail(error, ERROR_INPUT, "its compressed data is damaged");
}

static bool take_packet(PacketReader *reader, Message bytes, int nesting, GError **error);

static bool
take_compressed(PacketReader *reader, const RawPacket *packet, int nesting, GError **error)
{
	g_autoptr(GByteArray) plain = g_byte_array_new();

	if (nesting > MAX_NESTING)
		return fail(error, ERROR_INPUT,
			    "it is compressed more than %d times over, which is the limit",
			    MAX_NESTING);
	if (!decompress(reader, packet, plain, error))
		return false;

	Message rest = { plain->data, plain->len, &reader->malformed };

	for (WireField field; !reader->malformed && message_next(&rest, &field);) {
		reader->malformed = field.number != TRACE_PACKET;
		if (!take_packet(reader, field_content(&field), nesting, error))
			return false;
	}
	return true;
}

static bool
take_packet(PacketReader *reader, Message bytes, int nesting, GError **error)
{
	RawPacket packet = { 0 };

	for (WireField field; message_next(&bytes, &field);)
		take_field(&packet, &field);
	if (!reader->malformed) {
		if (packet.kind != PAYLOAD_DEFLATE && packet.kind != PAYLOAD_ZSTD)
			reader->take(reader->data, &packet);
		else if (!take_compressed(reader, &packet, nesting + 1, error))
			return false;
	}
	if (reader->malformed)
		return fail(error, ERROR_INPUT, "it is damaged");
	if (reader->capture->error)
		return fail(error, ERROR_INPUT, "%s", reader->capture->error->message);
	return true;
}

static bool
take_bytes(PacketReader *reader, uint8_t *buffer, size_t size)
{
	size_t got = input_read(reader->input, buffer, size);

	reader->bytes_taken += (int64_t)got;
	reader->is_exhausted = got < size;
	return got == size;
}

static bool
take_length(PacketReader *reader, uint64_t *length)
{
	uint8_t bytes[MAX_VARINT_SIZE];
	Message varint = { bytes, 0, &reader->malformed };

	do {
		if (!take_bytes(reader, &bytes[varint.size], 1))
			return false;
	} while (bytes[varint.size++] >= 0x80 && varint.size < sizeof(bytes));
	return message_take_varint(&varint, length);
}

/* The end of the file is no error, and sets is_exhausted. */
static bool
read_packet(PacketReader *reader, GByteArray *bytes, GError **error)
{
	uint8_t tag;
	uint64_t size;

	if (!take_bytes(reader, &tag, 1))
		return true;
	if (tag != TRACE_PACKET_TAG || !take_length(reader, &size))
		return reader->is_exhausted || fail(error, ERROR_INPUT, "its header is damaged");
	if (size > MAX_PACKET_SIZE)
		return fail(error, ERROR_INPUT, "it is longer than %d MiB, which is the limit",
			    MAX_PACKET_MIB);
	g_byte_array_set_size(bytes, (guint)size);
	return !take_bytes(reader, bytes->data, size) ||
	       take_packet(reader, (Message){ bytes->data, size, &reader->malformed }, 0, error);
}

static bool
read_packets(PacketReader *reader, GError **error)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	int64_t offset = 0;

	while (!reader->is_exhausted) {
		offset = reader->bytes_taken;
		if (!read_packet(reader, bytes, error)) {
			g_prefix_error(error, "%s: the packet at byte %" PRId64 ": ",
				       input_name(reader->input), offset);
			return false;
		}
	}
	if (reader->bytes_taken > offset)
		capture_degrade(reader->capture, STATUS_INCOMPLETE,
				"the file ends within the packet at byte %" PRId64, offset);
	return input_check(reader->input, error);
}

bool
packets_read(Input *input, Capture *capture, PacketTaker take, void *data, GError **error)
{
	g_autoptr(GZlibDecompressor) zlib = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
	PacketReader reader = {
		input, capture, take, data, .zlib = G_CONVERTER(zlib), .zstd = ZSTD_createDCtx()
	};
	bool done = read_packets(&reader, error);

	ZSTD_freeDCtx(reader.zstd);
	return done;
}
