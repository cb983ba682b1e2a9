#include "wire.h"

bool
message_take_fixed(Message *rest, size_t size, uint64_t *value)
{
	Message bytes;
	uint64_t little_endian = 0;

	if (!message_take_bytes(rest, size, &bytes))
		return false;
	memcpy(&little_endian, bytes.data, size);
	*value = GUINT64_FROM_LE(little_endian);
	return true;
}

bool
message_next_part(Message *rest, uint32_t number, Message *part)
{
	for (WireField field; message_next(rest, &field);) {
		if (field.number == number) {
			*part = field_content(&field);
			return true;
		}
	}
	return false;
}

bool
message_find(Message message, uint32_t number, WireField *field)
{
	bool found = false;

	for (WireField next; message_next(&message, &next);) {
		if (next.number == number) {
			*field = next;
			found = true;
		}
	}
	return found;
}

uint64_t
message_integer(Message message, uint32_t number)
{
	WireField field;

	return message_find(message, number, &field) ? field_integer(&field) : 0;
}

Message
message_part(Message message, uint32_t number)
{
	WireField field;

	if (message_find(message, number, &field))
		return field_content(&field);
	return (Message){ .malformed = message.malformed };
}

double
field_real(const WireField *field)
{
	double real;

	if (field->type != WIRE_FIXED64)
		*field->content.malformed = true;
	memcpy(&real, &field->value, sizeof(real));
	return real;
}
