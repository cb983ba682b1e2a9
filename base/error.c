#include "framehouse/base.h"

GQuark
framehouse_error_quark(void)
{
	return g_quark_from_static_string("framehouse-error");
}

bool
fail(GError **error, ErrorKind kind, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_propagate_error(error,
			  g_error_new_valist(FRAMEHOUSE_ERROR, (int)kind, format, arguments));
	va_end(arguments);
	return false;
}

bool
fail_from(GError **error, ErrorKind kind, GError *cause)
{
	fail(error, kind, "%s", cause->message);
	g_error_free(cause);
	return false;
}

bool
error_is(const GError *error, ErrorKind kind)
{
	return g_error_matches(error, FRAMEHOUSE_ERROR, (int)kind);
}
