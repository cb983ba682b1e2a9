/* The options of the commands that reach devices. */
#pragma once

#include "command.h"

#include "framehouse/collect.h"

// clang-format off
#define ACCESS_OPTIONS \
	{ "known-hosts", "FILE", "check host keys against this, not ~/.ssh/known_hosts" }, \
	{ "trust-new-hosts", NULL, "accept and record the key of a host not seen before" }, \
	{ "ssh-config", "FILE", "read this, not ~/.ssh/config" }, \
	{ "patience", "TIME", "how long a device may be silent; else 30s" }
// clang-format on

bool option_access(const Invocation *call, Access *access, GError **error);
