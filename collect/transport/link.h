/* A way to run shell commands on a device: over SSH, or on this machine. One thread uses it. */
#pragma once

#include "framehouse/collect.h"

typedef struct {
	const char *host; /* NULL for this machine */
	const char *user, *key, *password, *host_key_alias;
	unsigned port; /* 0 leaves it to the SSH configuration */
} Address;

/* Reads [USER@]HOST[:PORT]. The text is never repeated in a message, as it may hold a password. */
bool address_parse(const char *text, Address *address, Texts *texts, GError **error);

typedef struct Link Link;
typedef struct Channel Channel;

#define CHANNEL_ENDED (-1)
#define CHANNEL_BROKEN (-2)

typedef enum {
	STREAM_OUTPUT,
	STREAM_ERRORS,
} Stream;

/*
 * A running command. Reads and writes give a count of bytes, which may be 0, or one of the above.
 */
struct Channel {
	gssize (*read)(Channel *channel, Stream stream, void *buffer, size_t size, int wait_ms);
	gssize (*write)(Channel *channel, const void *data, size_t size);
	void (*end_input)(Channel *channel);
	void (*free)(Channel *channel);
};

struct Link {
	Channel *(*start)(Link *link, const char *command, GError **error);
	void (*free)(Link *link);
	Access *access;
	const char *exports; /* shell text or NULL, for everything that runs on it */
	bool lost;	     /* it broke or fell silent, and is of no more use */
};

Link *local_link_open(Access *access);

/* @via is the host behind which @address lies, or NULL. */
Link *ssh_link_open(const Address *address, const Address *via, Access *access, GError **error);

static inline void
link_free(Link *link)
{
	if (link)
		link->free(link);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)
