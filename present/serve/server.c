/* From a request to its answer, on libmicrohttpd, with a thread for each connection. */
#include "framehouse/server.h"

#include "clients.h"
#include "listener.h"
#include "readers.h"

#include "framehouse/report.h"

#include <microhttpd.h>

#define MOST_CONNECTIONS 256U
/* For a request's line and headers, and the headers of its answer. */
#define CONNECTION_BYTES ((size_t)32 * 1024)

struct Server {
	ServerOptions options;
	Listener listener;
	Clients clients;
	Readers *readers;
	struct MHD_Daemon *daemon;
};

typedef struct MHD_Connection Connection;

typedef struct {
	unsigned status;
	const char *media_type;
	char *body;
} Answer;

static const char *const fixed_headers[][2] = {
	{ "Content-Security-Policy",
	  "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
	  "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'" },
	{ "X-Content-Type-Options", "nosniff" },
	{ "Cross-Origin-Resource-Policy", "same-origin" },
	{ "Referrer-Policy", "no-referrer" },
	{ "Cache-Control", "no-store" },
	{ "Allow", "GET, HEAD" },
};

static int
socket_of(Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static int64_t
next_deadline_us(const Server *server)
{
	return g_get_monotonic_time() + server->options.timeout_ns / 1000;
}

static void
restart_clock(Server *server, Connection *connection)
{
	clients_set_deadline(&server->clients, socket_of(connection), next_deadline_us(server));
}

static Answer
refusal(unsigned status, const char *reason)
{
	g_autofree char *hidden = hide_passwords(reason), *safe = printable(hidden);

	return (Answer){ status, "text/plain; charset=utf-8", g_strconcat(safe, "\n", NULL) };
}

static Answer
answer_with_part(Server *server, Connection *connection)
{
	const char *part = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "part");
	g_autoptr(GError) error = NULL;

	if (!part)
		return refusal(MHD_HTTP_NOT_FOUND, "name a part, as in data?part=warehouse");
	/* The wait for the warehouse is not the client's fault. */
	clients_set_deadline(&server->clients, socket_of(connection), INT64_MAX);

	GString *json = readers_ask(server->readers, part, next_deadline_us(server), &error);

	if (json)
		return (Answer){ MHD_HTTP_OK, "application/json", g_string_free(json, FALSE) };
	if (error_is(error, ERROR_USAGE))
		return refusal(MHD_HTTP_NOT_FOUND, error->message);

	g_autofree char *warning = g_strdup_printf("%.100s: %s", part, error->message);

	server->options.warn(warning);
	return refusal(MHD_HTTP_SERVICE_UNAVAILABLE, error->message);
}

static Answer
answer_for_path(Server *server, Connection *connection, const char *path)
{
	Answer file = { MHD_HTTP_OK };

	if (same_text(path, "/data"))
		return answer_with_part(server, connection);
	if (*path == '/')
		file.body = report_file(path + 1, &file.media_type);
	return file.body ? file : refusal(MHD_HTTP_NOT_FOUND, "there is no such page");
}

static const char *
header(Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* Has no body if the request is acceptable. */
static Answer
objection(const Server *server, Connection *connection, const char *method)
{
	const char *host = header(connection, "Host"),
		   *length = header(connection, "Content-Length");

	if (!host)
		return refusal(MHD_HTTP_BAD_REQUEST, "the request has no Host header");
	if (!listener_is_called(&server->listener, host))
		return refusal(MHD_HTTP_FORBIDDEN,
			       "the server does not go by this name; 'serve --host NAME' adds one");
	if (!same_text(method, "GET") && !same_text(method, "HEAD"))
		return refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "the server only reads");
	if ((length && !same_text(length, "0")) || header(connection, "Transfer-Encoding"))
		return refusal(MHD_HTTP_CONTENT_TOO_LARGE, "a request may have no body");
	return (Answer){ 0 };
}

static enum MHD_Result
send_answer(Server *server, Connection *connection, Answer answer)
{
	struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
		strlen(answer.body), answer.body, g_free);

	if (!response) {
		g_free(answer.body);
		return MHD_NO;
	}
	MHD_add_response_header(response, "Content-Type", answer.media_type);
	for (size_t i = 0; i < G_N_ELEMENTS(fixed_headers); i++)
		MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);

	enum MHD_Result result = MHD_queue_response(connection, answer.status, response);

	MHD_destroy_response(response);
	restart_clock(server, connection);
	return result;
}

/*
 * Called once for the headers, and again when the request is complete. An answer to the first call
 * ends the connection, with any body unread.
 */
static enum MHD_Result
on_request(void *server, Connection *connection, const char *path, const char *method,
	   G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *body,
	   G_GNUC_UNUSED size_t *body_size, void **accepted)
{
	if (*accepted)
		return send_answer(server, connection, answer_for_path(server, connection, path));

	Answer refused = objection(server, connection, method);

	if (refused.body)
		return send_answer(server, connection, refused);
	*accepted = server;
	return MHD_YES;
}

static void
on_answered(void *server, Connection *connection, G_GNUC_UNUSED void **accepted,
	    G_GNUC_UNUSED enum MHD_RequestTerminationCode how)
{
	restart_clock(server, connection);
}

static void
on_connection(void *data, Connection *connection, G_GNUC_UNUSED void **context,
	      enum MHD_ConnectionNotificationCode event)
{
	Server *server = data;

	if (event == MHD_CONNECTION_NOTIFY_STARTED)
		restart_clock(server, connection);
	else
		clients_forget(&server->clients, socket_of(connection));
}

Server *
server_start(const ServerOptions *options, GError **error)
{
	g_autoptr(Server) server = g_new0(Server, 1);

	server->options = *options;
	if (!listener_open(&server->listener, options->listen, options->hosts, error))
		return NULL;
	server->readers = readers_new(options->location, error);
	if (!server->readers)
		return NULL;
	// clang-format off
	server->daemon = MHD_start_daemon(
		MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0,
		NULL, NULL, on_request, server,
		MHD_OPTION_LISTEN_SOCKET, listener_copy_socket(&server->listener),
		MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_answered, server,
		MHD_OPTION_END);
	// clang-format on
	if (!server->daemon) {
		fail(error, ERROR_STORE, "cannot start to serve on %s", options->listen);
		return NULL;
	}
	if (!server->listener.is_private)
		options->warn("whoever can reach this address can read the whole warehouse");
	return g_steal_pointer(&server);
}

const char *
server_address(const Server *server)
{
	return server->listener.address;
}

void
server_drop_late_clients(Server *server)
{
	clients_drop_late(&server->clients);
}

void
server_stop(Server *server)
{
	if (!server)
		return;
	if (server->daemon) {
		readers_dismiss(server->readers);
		MHD_stop_daemon(server->daemon);
	}
	readers_free(server->readers);
	listener_release(&server->listener);
	g_free(server);
}
