#include "framehouse/function_table.h"

static bool
is_function_name(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!g_ascii_isgraph(name[i]))
			return false;
	return length > 0 && length <= MAX_FUNCTION_NAME;
}

int
function_table_add(FunctionTable *table, size_t free_slot, const char *name, size_t length)
{
	if (table->count == MAX_FUNCTIONS || !is_function_name(name, length))
		return -1;
	table->names[table->count] = intern_printf("%.*s", (int)length, name);
	table->lengths[table->count] = (uint8_t)length;
	table->slots[free_slot] = (uint16_t)++table->count;
	return table->slots[free_slot] - 1;
}
