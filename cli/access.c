#include "access.h"

bool
option_access(const Invocation *call, Access *access, GError **error)
{
	*access = (Access){
		.ssh_config = option_text(call, "ssh-config"),
		.known_hosts = option_text(call, "known-hosts"),
		.trust_new_hosts = option_given(call, "trust-new-hosts"),
		.patience_ns = DEFAULT_PATIENCE_NS,
	};
	if (!option_duration(call, "patience", NS_PER_SECOND, &access->patience_ns, error))
		return false;
	return (access->patience_ns >= NS_PER_SECOND &&
		access->patience_ns <= NS_PER_SECOND * 3600 * 24) ||
	       fail(error, ERROR_USAGE, "--patience takes a time from 1s to 1d");
}
