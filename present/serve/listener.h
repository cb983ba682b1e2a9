/* Where the server listens, and by which names it may be called. */
#pragma once

#include "framehouse/base.h"

#include <gio/gio.h>

typedef struct {
	GSocket *socket;
	char *address;	  /* as a URL, with the port that it got */
	GPtrArray *names; /* without ports and brackets */
	bool is_private;  /* only this machine reaches it */
	bool is_everywhere;
} Listener;

bool listener_open(Listener *listener, const char *where, const char *const *hosts, GError **error);
void listener_release(Listener *listener);

/* A descriptor for the caller to close. */
int listener_copy_socket(const Listener *listener);

/*
 * Whether a Host header names this server. Any web site can point a name of its own at our address,
 * and its pages could then read the warehouse through a visitor's browser.
 */
bool listener_is_called(const Listener *listener, const char *host);
