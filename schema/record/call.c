#include "framehouse/call.h"

Call
call_blank(void)
{
	Call call = { 0 };

	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		call.field[field] = ABSENT;
	return call;
}

void
call_block_start(CallBlock *block)
{
	block->rows = 0;
	block->filled_fields = CALL_FIRST_SELDOM;
}

void
call_block_fill_all_fields(CallBlock *block)
{
	for (; block->filled_fields < CALL_FIELDS; block->filled_fields++)
		for (size_t row = 0; row < block->rows; row++)
			block->column[block->filled_fields][row] = ABSENT;
}

void
call_block_add_rows(CallBlock *block, CallBlock *from, size_t first, size_t count)
{
	if (block->filled_fields != from->filled_fields) {
		call_block_fill_all_fields(block);
		call_block_fill_all_fields(from);
	}
	for (size_t field = 0; field < block->filled_fields; field++)
		memcpy(block->column[field] + block->rows, from->column[field] + first,
		       count * sizeof(int64_t));
	block->rows += count;
}

bool
is_draw(const char *function)
{
	static const char *const families[] = {
		"glDrawArrays",	      "glDrawElement",
		"glDrawRangeElement", "glDrawTransformFeedback",
		"glDrawPixels",	      "glMultiDraw",
		"glMultiModeDraw",    "glCallList",
		"glBlitFramebuffer",  "glRect",
		"glEvalMesh",	      "glDispatchCompute",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
		if (g_str_has_prefix(function, families[i]))
			return true;
	return same_text(function, "glClear") || same_text(function, "glBegin");
}
