/* Keeps the password of a connection out of what is shown, wherever its URI was typed. */
#include "framehouse/store.h"

bool
looks_like_connection(const char *location)
{
	return g_regex_match_simple("^[\\w+.-]+:/|://|:[^/]*@|password *=", location,
				    G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static const char password_pattern[] =
	"(?i)"
	/* In our URIs it may hold a bare "@", "/" or space, so it ends only at the last "@". */
	"postgres\\w*:/+[^\\s:/@]*:\\K.*(?=@)"
	/* With another scheme, or none, a "/" starts the path. */
	"|(?:(?<![\\w./-])|://)[\\w.-]+:\\K[^\\s/]+(?=@)"
	"|password *= *\\K(?:'[^']*'|[^\\s&']+)";

char *
hide_passwords(const char *text)
{
	return g_regex_replace_literal(fixed_regex(password_pattern), text, -1, 0, "***", 0, NULL);
}
