#include "framehouse/call.h"

Call
call_blank(void)
{
	Call call = { 0 };

	for (CallField field = CALL_FIRST_MEASURED; field < CALL_FIELDS; field++)
		call.field[field] = ABSENT;
	return call;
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
