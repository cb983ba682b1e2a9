/*
 * Protobuf without a schema. Nothing here fails: a malformed field ends its message, one of the
 * wrong type reads as empty, and both raise a flag that is checked after each packet.
 *
 * nanopb makes a call for each byte, and takes twice as long to read render stages.
 */
#pragma once

#include "framehouse/base.h"

#define MAX_VARINT_SIZE 10

typedef enum {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_DELIMITED = 2,
	WIRE_FIXED32 = 5,
} WireType;

/* Also a string or a packed list. @data is NULL for one that is absent. */
typedef struct {
	const uint8_t *data;
	size_t size;
	bool *malformed;
} Message;

typedef struct {
	uint32_t number;
	WireType type;
	uint64_t value;
	Message content;
} WireField;

static inline bool
message_give_up(Message *rest)
{
	*rest->malformed = true;
	rest->size = 0;
	return false;
}

static inline bool
message_take_bytes(Message *rest, uint64_t size, Message *taken)
{
	if (size > rest->size)
		return message_give_up(rest);
	taken->data = rest->data;
	taken->size = size;
	rest->data += size;
	rest->size -= size;
	return true;
}

static inline bool
message_take_varint(Message *rest, uint64_t *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && rest->size; shift += 7) {
		uint8_t byte = *rest->data++;

		rest->size--;
		*value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return message_give_up(rest);
}

bool message_take_fixed(Message *rest, size_t size, uint64_t *value);

/* Takes the first field of @rest. False at its end. */
static inline bool
message_next(Message *rest, WireField *field)
{
	uint64_t tag, size;

	if (!rest->size || !message_take_varint(rest, &tag))
		return false;
	*field = (WireField){ (uint32_t)(tag >> 3), tag & 7, .content.malformed = rest->malformed };
	if (!field->number || tag > UINT32_MAX)
		return message_give_up(rest);
	switch (field->type) {
	case WIRE_VARINT:
		return message_take_varint(rest, &field->value);
	case WIRE_DELIMITED:
		return message_take_varint(rest, &size) &&
		       message_take_bytes(rest, size, &field->content);
	case WIRE_FIXED64:
		return message_take_fixed(rest, sizeof(uint64_t), &field->value);
	case WIRE_FIXED32:
		return message_take_fixed(rest, sizeof(uint32_t), &field->value);
	default:
		return message_give_up(rest);
	}
}

/* The same for the next field of this number, which is a message. */
bool message_next_part(Message *rest, uint32_t number, Message *part);

/* These search the whole message, in which the last field of a number stands. */
bool message_find(Message message, uint32_t number, WireField *field);
uint64_t message_integer(Message message, uint32_t number); /* 0 if it is absent */
Message message_part(Message message, uint32_t number);

static inline bool
message_equals(Message string, const char *text)
{
	return string.data && string.size == strlen(text) &&
	       memcmp(string.data, text, string.size) == 0;
}

static inline uint64_t
field_integer(const WireField *field)
{
	if (field->type == WIRE_DELIMITED)
		*field->content.malformed = true;
	return field->value;
}

static inline Message
field_content(const WireField *field)
{
	if (field->type != WIRE_DELIMITED)
		*field->content.malformed = true;
	return field->content;
}

double field_real(const WireField *field);
