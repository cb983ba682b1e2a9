/* The report over HTTP, from a live warehouse. docs/serve.md describes it. */
#pragma once

#include "framehouse/base.h"

/* What it points to must outlive the server. */
typedef struct {
	const char *location;	  /* of the warehouse */
	const char *listen;	  /* "ADDRESS:PORT" */
	const char *const *hosts; /* more names that a request may call it by; ends with NULL */
	int64_t timeout_ns;	  /* for each of: a request to arrive, its query, and its answer */
	void (*warn)(const char *message); /* called from any thread */
} ServerOptions;

typedef struct Server Server;

/* It answers on threads of its own. */
Server *server_start(const ServerOptions *options, GError **error);

/* "http://127.0.0.1:8080/". */
const char *server_address(const Server *server);

/* Hangs up on the clients whose time is over. Call it a few times a second. */
void server_drop_late_clients(Server *server);

void server_stop(Server *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Server, server_stop)
