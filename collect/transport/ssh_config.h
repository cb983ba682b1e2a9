/* What the SSH configuration says of one host. */
#pragma once

#include "link.h"

typedef struct {
	const char *file; /* for ssh -F; NULL where ssh finds it by itself */
	const char *given_host;
	const char *host; /* what to connect to */
	const char *user;
	unsigned port;
	const char *key_name;	/* under which its host key is filed */
	GPtrArray *known_hosts; /* paths; new keys go into the first */
	GPtrArray *identities;	/* paths, without the default ones */
	GHashTable *settings;
	Texts texts;
} SshConfig;

/* What @address and @access say overrides the files. */
SshConfig *ssh_config_read(const Address *address, const Access *access, GError **error);
void ssh_config_free(SshConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SshConfig, ssh_config_free)

/* The value of any other keyword, which is given in small letters; NULL if it has none. */
const char *ssh_config_get(const SshConfig *config, const char *keyword);

/* Replaces %h and the other tokens of ssh_config(5). */
const char *ssh_config_expand(SshConfig *config, const char *text);

/* Protects @text from the replacing of tokens, by OpenSSH or by libssh. */
const char *ssh_config_escape(SshConfig *config, const char *text);

/* Reorders a list of algorithms, so that those that are @preferred come first. */
char *prefer_algorithms(const char *list, bool (*preferred)(const char *name, const void *data),
			const void *data);

/* The last few lines that ssh or a proxy printed, as one. */
char *summarise_complaint(const char *printed);
