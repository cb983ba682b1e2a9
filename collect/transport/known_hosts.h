/* Whether a server is the host that it should be. */
#pragma once

#include "ssh_config.h"

#include <libssh/libssh.h>

/* The kinds of key to ask a server for: it shows only one, so those that are known come first. */
char *host_key_algorithms(const SshConfig *config);

/* With @trust_new, the key of a host that has none yet is recorded. */
bool host_key_check(const SshConfig *config, ssh_key key, bool trust_new, GError **error);
