/*
 * The files of known hosts. libssh parses their lines, but cannot be left to judge a key: it passes
 * over those that are revoked, and knows neither aliases nor names with an underscore.
 */
#include "known_hosts.h"

#include <errno.h>
#include <stdio.h>

#define DEFAULT_ALGORITHMS                                                                         \
	"ssh-ed25519,ecdsa-sha2-nistp521,ecdsa-sha2-nistp384,ecdsa-sha2-nistp256,rsa-sha2-512,rsa-sha2-256"

#define REVOKED "@revoked "

typedef struct {
	struct ssh_knownhosts_entry *entry;
	bool revoked;
	const char *file;
	unsigned line;
} KnownKey;

/* Devices log in side by side, and several may share a host. */
static GMutex files_lock;

static void
known_key_release(void *data)
{
	ssh_knownhosts_entry_free(((KnownKey *)data)->entry);
}

/* libssh takes a line if any of its patterns matches, though another says "!NAME". */
static bool
excludes(const char *line, const char *name)
{
	const char *key = strchrnul(line, ' ');
	g_autofree char *list = g_strndup(line, (size_t)(key - line));
	char *rest = list;

	for (char *pattern; (pattern = strsep(&rest, ","));)
		if (*pattern == '!' && g_pattern_match_simple(pattern + 1, name))
			return true;
	return false;
}

/* As in OpenSSH, a line that cannot be read says nothing. */
static void
add_line(GArray *keys, const char *name, char *line, KnownKey key)
{
	g_strstrip(g_strdelimit(line, "\t", ' '));
	key.revoked = g_str_has_prefix(line, REVOKED);
	if (key.revoked)
		line = g_strchug(line + strlen(REVOKED));
	if (*line == '#' || *line == '@' || excludes(line, name))
		return;
	if (ssh_known_hosts_parse_line(name, line, &key.entry) == SSH_OK)
		g_array_append_val(keys, key);
}

/* The keys that are filed under the host's name. */
static GArray *
read_known_keys(const SshConfig *config)
{
	GArray *keys = g_array_new(FALSE, FALSE, sizeof(KnownKey));

	g_array_set_clear_func(keys, known_key_release);
	for (guint i = 0; i < config->known_hosts->len; i++) {
		KnownKey place = { .file = config->known_hosts->pdata[i] };
		g_autofree char *text = NULL;

		g_file_get_contents(place.file, &text, NULL, NULL);
		for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
			place.line++;
			add_line(keys, config->key_name, line, place);
		}
	}
	return keys;
}

static bool
has_key_for(const char *algorithm, const void *data)
{
	const GArray *keys = data;
	enum ssh_keytypes_e type = g_str_has_prefix(algorithm, "rsa-sha2-")
					   ? SSH_KEYTYPE_RSA
					   : ssh_key_type_from_name(algorithm);

	for (guint i = 0; i < keys->len; i++) {
		const KnownKey *key = &g_array_index(keys, KnownKey, i);

		if (!key->revoked && ssh_key_type(key->entry->publickey) == type)
			return true;
	}
	return false;
}

char *
host_key_algorithms(const SshConfig *config)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);
	g_autoptr(GArray) keys = read_known_keys(config);
	const char *allowed = ssh_config_get(config, "hostkeyalgorithms");

	return prefer_algorithms(allowed ? allowed : DEFAULT_ALGORITHMS, has_key_for, keys);
}

/* With NULL for @wanted, any key will do. */
static const KnownKey *
find_key(const GArray *keys, ssh_key wanted, bool revoked)
{
	for (guint i = 0; i < keys->len; i++) {
		const KnownKey *key = &g_array_index(keys, KnownKey, i);

		if (key->revoked == revoked &&
		    (!wanted ||
		     ssh_key_cmp(wanted, key->entry->publickey, SSH_KEY_CMP_PUBLIC) == 0))
			return key;
	}
	return NULL;
}

static const char *
fingerprint(ssh_key key, Texts *texts)
{
	unsigned char *hash = NULL;
	char *text = NULL;
	size_t size;

	if (ssh_get_publickey_hash(key, SSH_PUBLICKEY_HASH_SHA256, &hash, &size) == SSH_OK)
		text = ssh_get_fingerprint_hash(SSH_PUBLICKEY_HASH_SHA256, hash, size);

	const char *kept = texts_keep(texts, text ? text : "unreadable");

	ssh_string_free_char(text);
	ssh_clean_pubkey_hash(&hash);
	return kept;
}

static bool
lacks_last_line_end(FILE *file)
{
	bool lacks = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n' && !feof(file);

	fseek(file, 0, SEEK_END);
	return lacks;
}

static bool
record_key(const SshConfig *config, ssh_key key, GError **error)
{
	const char *path = config->known_hosts->pdata[0];
	g_autofree char *folder = g_path_get_dirname(path);
	FILE *file = g_mkdir_with_parents(folder, 0700) == 0 ? fopen(path, "a+e") : NULL;
	char *encoded = NULL;
	bool written =
		file && ssh_pki_export_pubkey_base64(key, &encoded) == SSH_OK &&
		fprintf(file, "%s%s %s %s\n", lacks_last_line_end(file) ? "\n" : "",
			config->key_name, ssh_key_type_to_char(ssh_key_type(key)), encoded) > 0;

	ssh_string_free_char(encoded);
	if (file && fclose(file) == 0 && written)
		return true;
	return fail(error, ERROR_DEVICE, "cannot record the host key of %s in %s: %s",
		    config->key_name, path, g_strerror(errno));
}

bool
host_key_check(const SshConfig *config, ssh_key key, bool trust_new, GError **error)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&files_lock);
	g_autoptr(GArray) keys = read_known_keys(config);
	g_auto(Texts) texts = { 0 };
	const KnownKey *revoked = find_key(keys, key, true), *old = find_key(keys, NULL, false);
	const char *name = config->key_name;

	if (revoked)
		return fail(error, ERROR_DEVICE, "the host key of %s, %s, is revoked at %s:%u",
			    name, fingerprint(key, &texts), revoked->file, revoked->line);
	if (find_key(keys, key, false))
		return true;
	if (old)
		return fail(
			error, ERROR_DEVICE,
			"the host key of %s has changed to %s; if that is expected, remove the old one with ssh-keygen -R %s -f %s",
			name, fingerprint(key, &texts), texts_take(&texts, g_shell_quote(name)),
			texts_take(&texts, g_shell_quote(old->file)));
	if (!trust_new)
		return fail(
			error, ERROR_DEVICE,
			"the host key of %s, %s, is not known; give --known-hosts FILE, or --trust-new-hosts to record it",
			name, fingerprint(key, &texts));
	return record_key(config, key, error);
}
