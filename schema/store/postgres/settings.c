/* The settings of a connection, taken from a URI so that its password cannot reach a message. */
#include "postgres_store.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

/* libpq's messages repeat these, so each must have a form that no stray password is part of. */
static const Tag shown_settings[] = {
	{ "host", "^[^=@&;?\\s]*$" },
	{ "port", "^[0-9]{0,5}(,[0-9]{0,5})*$" },
	{ "user", "^[^=:]*$" },
	{ "dbname", "^[^=:@]*$" },
};

/* A bare "@", "/" or "?" around a password makes libpq take pieces of it for something else. */
static bool
has_clear_password(const char *uri)
{
	const char *authority = strstr(uri, "://") + 3, *at = strrchr(authority, '@');

	return !at || at == authority + strcspn(authority, "@/?");
}

static bool
can_be_shown(const GArray *settings)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shown_settings); i++) {
		const char *value = tags_get(settings, shown_settings[i].key);

		if (value && !g_regex_match_simple(shown_settings[i].value, value, G_REGEX_RAW, 0))
			return false;
	}
	return true;
}

/* libpq's own complaint is not used, because it repeats the URI. */
GArray *
postgres_parse_uri(const char *uri, GError **error)
{
	g_autoptr(PQconninfoOption) options =
		is_postgres_uri(uri) ? PQconninfoParse(uri, NULL) : NULL;
	g_autoptr(GArray) settings = tags_new();

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
		tags_set(&settings, option->keyword, option->val);
	if (options && has_clear_password(uri) && can_be_shown(settings))
		return g_steal_pointer(&settings);
	fail(error, ERROR_USAGE,
	     "the URI is not of the form postgresql://USER@HOST:PORT/DATABASE; in a password write "
	     "@ / ? %% as %%40 %%2F %%3F %%25, or keep it in ~/.pgpass");
	return NULL;
}

GArray *
postgres_credentials(Store *store)
{
	static const char *const keys[] = { "user",	   "password",	      "passfile",
					    "sslmode",	   "sslcert",	      "sslkey",
					    "sslrootcert", "connect_timeout", NULL };
	g_autoptr(PQconninfoOption) options = PQconninfo(connection_of(store));
	GArray *settings = NULL;

	for (const PQconninfoOption *option = options; option && option->keyword; option++)
		if (g_strv_contains(keys, option->keyword))
			tags_set(&settings, option->keyword, option->val);
	return settings;
}
