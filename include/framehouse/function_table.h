/* Numbers the names of functions in the order in which they are met. It is asked once for each
 * call. */
#pragma once

#include "framehouse/call.h"

#define FUNCTION_SLOT_BITS 15
#define FUNCTION_SLOTS (1 << FUNCTION_SLOT_BITS)
G_STATIC_ASSERT(FUNCTION_SLOTS > 2 * MAX_FUNCTIONS);

/* A zeroed one is empty. */
typedef struct {
	size_t count;
	const char *names[MAX_FUNCTIONS]; /* only appended to, so a thread may read those it was
					     told of */
	uint8_t lengths[MAX_FUNCTIONS];
	uint16_t slots[FUNCTION_SLOTS]; /* a place in @names plus one, by hash */
} FunctionTable;

/* GL names share their beginnings and differ towards the end. */
static inline size_t
function_slot(const char *name, size_t length)
{
	uint64_t head = 0, tail = 0;

	if (G_LIKELY(length >= 8)) {
		memcpy(&head, name + (length - 8) / 2, 8);
		memcpy(&tail, name + length - 8, 8);
	} else {
		for (size_t i = 0; i < length; i++)
			tail = tail << 8 | (uint8_t)name[i];
	}
	return (size_t)(((head * 31 + tail + length) * UINT64_C(0x9e3779b97f4a7c15)) >>
			(64 - FUNCTION_SLOT_BITS));
}

/* For names this short, a call to memcmp() costs more than the comparison. */
static inline bool
same_function_name(const char *a, const char *b, size_t length)
{
	uint64_t x, y, differences = 0;

	if (G_UNLIKELY(length < 8 || length > 32))
		return memcmp(a, b, length) == 0;
	for (size_t word = 0; word < 4; word++) {
		memcpy(&x, a + MIN(8 * word, length - 8), 8);
		memcpy(&y, b + MIN(8 * word, length - 8), 8);
		differences |= x ^ y;
	}
	return !differences;
}

int function_table_add(FunctionTable *table, size_t free_slot, const char *name, size_t length);

/* The number of a name; -1 if it is no function's name, or one too many. */
static inline int
function_table_number(FunctionTable *table, const char *name, size_t length)
{
	size_t slot = function_slot(name, length);

	for (; table->slots[slot]; slot = (slot + 1) % FUNCTION_SLOTS) {
		int known = table->slots[slot] - 1;

		if (table->lengths[known] == length &&
		    same_function_name(table->names[known], name, length))
			return known;
	}
	return function_table_add(table, slot, name, length);
}
