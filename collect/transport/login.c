#include "login.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

/* libssh's own first choice, ChaCha20, takes several times as long. */
#define CIPHERS                                                                                    \
	"aes128-gcm@openssh.com,aes256-gcm@openssh.com,chacha20-poly1305@openssh.com,aes128-ctr,aes192-ctr,aes256-ctr"

#define MAX_PROMPT_ROUNDS 4

bool
address_parse(const char *text, Address *address, Texts *texts, GError **error)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"^(?:([^@:/\\s]+)@)?(?|\\[([\\w:.%]+)\\]|(\\w[\\w.-]*))(?::(\\d+))?()$", text,
		G_REGEX_RAW, 0);
	int64_t port = 0;

	if (g_strv_length(parts) < 5 ||
	    (*parts[3] && (!parse_integer(parts[3], &port) || port < 1 || port > UINT16_MAX)))
		return fail(error, ERROR_USAGE,
			    "an address is [USER@]HOST[:PORT], without a password");
	address->user = *parts[1] ? texts_keep(texts, parts[1]) : NULL;
	address->host = texts_keep(texts, parts[2]);
	address->port = (unsigned)port;
	return true;
}

static bool
set_option(ssh_session session, enum ssh_options_e option, const void *value)
{
	return !value || ssh_options_set(session, option, value) == SSH_OK;
}

/* What is set after the configuration is read overrides it. */
ssh_session
login_prepare(const Address *address, const Access *access, GError **error)
{
	g_autofree char *folder = g_build_filename(g_get_home_dir(), ".ssh", NULL);
	long seconds = (access->patience_ns + NS_PER_SECOND - 1) / NS_PER_SECOND;
	const int yes = 1;

	if (access->ssh_config && g_access(access->ssh_config, R_OK) != 0) {
		fail(error, ERROR_DEVICE, "%s: %s", access->ssh_config, g_strerror(errno));
		return NULL;
	}

	ssh_session session = ssh_new();

	if (set_option(session, SSH_OPTIONS_SSH_DIR, folder) &&
	    set_option(session, SSH_OPTIONS_HOST, address->host) &&
	    set_option(session, SSH_OPTIONS_USER, address->user) &&
	    set_option(session, SSH_OPTIONS_CIPHERS_C_S, CIPHERS) &&
	    set_option(session, SSH_OPTIONS_CIPHERS_S_C, CIPHERS) &&
	    ssh_options_parse_config(session, access->ssh_config) == SSH_OK &&
	    set_option(session, SSH_OPTIONS_PORT, address->port ? &address->port : NULL) &&
	    set_option(session, SSH_OPTIONS_KNOWNHOSTS, access->known_hosts) &&
	    set_option(session, SSH_OPTIONS_STRICTHOSTKEYCHECK, &yes) &&
	    set_option(session, SSH_OPTIONS_NODELAY, &yes) &&
	    set_option(session, SSH_OPTIONS_TIMEOUT, &seconds))
		return session;
	fail(error, ERROR_DEVICE, "%s: %s", address->host, ssh_get_error(session));
	ssh_free(session);
	return NULL;
}

static const char *
fingerprint(ssh_session session, Texts *texts)
{
	ssh_key key = NULL;
	unsigned char *hash = NULL;
	char *text = NULL;
	size_t size;

	if (ssh_get_server_publickey(session, &key) == SSH_OK &&
	    ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) == SSH_OK)
		text = ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size);

	const char *kept = texts_keep(texts, text ? text : "unreadable");

	ssh_string_free_char(text);
	ssh_clean_pubkey_hash(&hash);
	ssh_key_free(key);
	return kept;
}

static bool
check_host_key(ssh_session session, const Address *address, const Access *access, GError **error)
{
	static GMutex file_lock;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file_lock);
	g_auto(Texts) texts = { 0 };

	if (address->host_key_alias) {
		set_option(session, SSH_OPTIONS_HOST, address->host_key_alias);
		set_option(session, SSH_OPTIONS_PORT_STR, "22");
	}
	switch (ssh_session_is_known_server(session)) {
	case SSH_KNOWN_HOSTS_OK:
		return true;
	case SSH_KNOWN_HOSTS_CHANGED:
	case SSH_KNOWN_HOSTS_OTHER:
		return fail(
			error, ERROR_DEVICE,
			"the host key of %s has changed to %s; if that is expected, remove the old one with ssh-keygen -R",
			address->host, fingerprint(session, &texts));
	case SSH_KNOWN_HOSTS_UNKNOWN:
	case SSH_KNOWN_HOSTS_NOT_FOUND:
		if (!access->trust_new_hosts)
			return fail(
				error, ERROR_DEVICE,
				"the host key of %s, %s, is not known; give --known-hosts FILE, or --trust-new-hosts to record it",
				address->host, fingerprint(session, &texts));
		if (ssh_session_update_known_hosts(session) == SSH_OK)
			return true;
		break;
	case SSH_KNOWN_HOSTS_ERROR:
		break;
	}
	return fail(error, ERROR_DEVICE, "cannot check the host key of %s: %s", address->host,
		    ssh_get_error(session));
}

/* An empty passphrase keeps libssh from asking at the terminal. */
static bool
offer_key(ssh_session session, const char *path, char **hint)
{
	ssh_key key = NULL;

	if (ssh_pki_import_privkey_file(path, "", NULL, NULL, &key) != SSH_OK)
		*hint = g_strdup_printf(
			"; '%s' is not a private key that can be read without a passphrase", path);

	bool accepted = key && ssh_userauth_publickey(session, NULL, key) == SSH_AUTH_SUCCESS;

	ssh_key_free(key);
	return accepted;
}

/* ChromeOS test images take a password only as the answer to a prompt. */
static bool
offer_password(ssh_session session, const char *password)
{
	unsigned methods = (unsigned)ssh_userauth_list(session, NULL);
	int answer = SSH_AUTH_DENIED;

	if (methods & SSH_AUTH_METHOD_PASSWORD)
		return ssh_userauth_password(session, NULL, password) == SSH_AUTH_SUCCESS;
	if (!(methods & SSH_AUTH_METHOD_INTERACTIVE))
		return false;
	for (int round = 0; round < MAX_PROMPT_ROUNDS; round++) {
		answer = ssh_userauth_kbdint(session, NULL, NULL);
		if (answer != SSH_AUTH_INFO)
			break;
		for (int i = 0; i < ssh_userauth_kbdint_getnprompts(session); i++)
			ssh_userauth_kbdint_setanswer(session, (unsigned)i, password);
	}
	return answer == SSH_AUTH_SUCCESS;
}

static bool
authenticate(ssh_session session, const Address *address, GError **error)
{
	g_autofree char *hint = NULL;

	if (ssh_userauth_none(session, NULL) == SSH_AUTH_SUCCESS)
		return true;
	if (address->key && offer_key(session, address->key, &hint))
		return true;
	if (address->password && offer_password(session, address->password))
		return true;
	if (ssh_userauth_publickey_auto(session, NULL, "") == SSH_AUTH_SUCCESS)
		return true;
	return fail(error, ERROR_DEVICE, "cannot log in to %s: it accepted no key%s%s",
		    address->host, address->password ? ", nor the password" : "", hint ? hint : "");
}

bool
login_complete(ssh_session session, const Address *address, const Access *access, GError **error)
{
	if (ssh_connect(session) != SSH_OK)
		return fail(error, ERROR_DEVICE, "cannot reach %s: %s", address->host,
			    ssh_get_error(session));
	return check_host_key(session, address, access, error) &&
	       authenticate(session, address, error);
}
