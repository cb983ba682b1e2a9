#include "listener.h"

#include <fcntl.h>

/* The name in "NAME", "NAME:PORT" or "[IPV6]:PORT", or NULL. With no port, @port is ABSENT. */
static char *
split_host(const char *text, int64_t *port)
{
	const GRegex *form =
		fixed_regex("^(?|\\[([[:xdigit:]:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?\\z");
	g_autoptr(GMatchInfo) match = NULL;

	if (!g_regex_match(form, text, 0, &match))
		return NULL;

	g_autofree char *digits = g_match_info_fetch(match, 2);

	if (!digits || !parse_integer(digits, port))
		*port = ABSENT;
	return g_match_info_fetch(match, 1);
}

static bool
add_names(Listener *listener, const char *const *hosts, GError **error)
{
	for (int64_t port; *hosts; hosts++) {
		char *name = split_host(*hosts, &port);

		if (!name)
			return fail(error, ERROR_USAGE,
				    "--host takes a name such as perf.example, not '%s'", *hosts);
		g_ptr_array_add(listener->names, name);
	}
	return true;
}

static GSocketAddress *
parse_address(const char *where, GError **error)
{
	int64_t port;
	g_autofree char *name = split_host(where, &port);
	GSocketAddress *address = NULL;

	if (name && port != ABSENT && port <= UINT16_MAX)
		address = g_inet_socket_address_new_from_string(
			same_text(name, "localhost") ? "127.0.0.1" : name, (guint)port);
	if (!address)
		fail(error, ERROR_USAGE,
		     "--listen takes an IP address and a port, such as 127.0.0.1:8080 or [::1]:8080, not '%s'",
		     where);
	return address;
}

static void
describe(Listener *listener, GInetSocketAddress *bound)
{
	GInetAddress *address = g_inet_socket_address_get_address(bound);
	char *name = g_inet_address_to_string(address);

	listener->address = g_uri_join(G_URI_FLAGS_NONE, "http", NULL, name,
				       g_inet_socket_address_get_port(bound), "/", NULL, NULL);
	listener->is_private = g_inet_address_get_is_loopback(address);
	listener->is_everywhere = g_inet_address_get_is_any(address);
	g_ptr_array_add(listener->names, name);
}

/* Gives the address with its port, which the system may have chosen. */
static GSocketAddress *
listen_at(GSocket *socket, GSocketAddress *address, GError **error)
{
	g_socket_set_listen_backlog(socket, 128);
	if (!g_socket_bind(socket, address, TRUE, error) || !g_socket_listen(socket, error))
		return NULL;
	return g_socket_get_local_address(socket, error);
}

bool
listener_open(Listener *listener, const char *where, const char *const *hosts, GError **error)
{
	static const char *const loopback[] = { "localhost", "127.0.0.1", "[::1]", NULL };
	g_autoptr(GSocketAddress) address = parse_address(where, error);
	g_autoptr(GError) cause = NULL;

	listener->names = g_ptr_array_new_with_free_func(g_free);
	if (!address || !add_names(listener, loopback, error) || !add_names(listener, hosts, error))
		return false;

	g_autoptr(GSocket) socket =
		g_socket_new(g_socket_address_get_family(address), G_SOCKET_TYPE_STREAM,
			     G_SOCKET_PROTOCOL_TCP, &cause);
	g_autoptr(GSocketAddress) bound = socket ? listen_at(socket, address, &cause) : NULL;

	if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
		return fail(error, ERROR_STORE,
			    "another program is listening on %s; choose another port with --listen",
			    where);
	if (!bound)
		return fail(error, ERROR_STORE, "cannot listen on %s: %s", where, cause->message);
	describe(listener, G_INET_SOCKET_ADDRESS(bound));
	listener->socket = g_steal_pointer(&socket);
	return true;
}

int
listener_copy_socket(const Listener *listener)
{
	return fcntl(g_socket_get_fd(listener->socket), F_DUPFD_CLOEXEC, 0);
}

void
listener_release(Listener *listener)
{
	g_clear_pointer(&listener->names, g_ptr_array_unref);
	g_clear_object(&listener->socket);
	g_free(listener->address);
}

/* The port does not count, since a tunnel or a proxy has its own. */
bool
listener_is_called(const Listener *listener, const char *host)
{
	int64_t port;
	g_autofree char *name = split_host(host, &port);

	if (!name)
		return false;
	for (size_t i = 0; i < listener->names->len; i++)
		if (g_ascii_strcasecmp(name, listener->names->pdata[i]) == 0)
			return true;
	return listener->is_everywhere && g_hostname_is_ip_address(name);
}
