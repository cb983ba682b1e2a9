/* Loading rows with binary COPY. Every integer column is a bigint, and every real a float8. */
#include "postgres_store.h"

#define SEND_SIZE ((size_t)256 * 1024)

typedef struct {
	Loader base;
	GByteArray *buffer;
} PostgresLoader;

static void
put_number(GByteArray *buffer, uint64_t number, guint size)
{
	g_byte_array_set_size(buffer, buffer->len + size);
	store_big_endian(buffer->data + buffer->len - size, number, size);
}

static void
put_bytes(GByteArray *buffer, const void *bytes, size_t size)
{
	put_number(buffer, size, 4);
	g_byte_array_append(buffer, bytes, (guint)size);
}

Loader *
postgres_open_loader(Store *coordinator, const char *table, const char *columns, int64_t run,
		     GError **error)
{
	static const uint8_t header[19] = "PGCOPY\n\377\r\n";
	Store *store = run ? postgres_home_of_detail(coordinator, run, error) : coordinator;

	if (!store)
		return NULL;

	g_autofree char *sql =
		g_strdup_printf("COPY %s (%s) FROM STDIN (FORMAT binary)", table, columns);
	g_autoptr(PGresult) result = PQexec(connection_of(store), sql);

	if (PQresultStatus(result) != PGRES_COPY_IN) {
		postgres_fail(store, result, error);
		return NULL;
	}

	PostgresLoader *loader = g_new0(PostgresLoader, 1);

	loader->base.store = store;
	loader->base.columns = (size_t)PQnfields(result);
	loader->buffer = g_byte_array_append(g_byte_array_new(), header, sizeof(header));
	return &loader->base;
}

static void
send_buffer(PostgresLoader *loader)
{
	Store *store = loader->base.store;

	if (PQputCopyData(connection_of(store), (const char *)loader->buffer->data,
			  (int)loader->buffer->len) != 1)
		postgres_fail(store, NULL, &loader->base.error);
	g_byte_array_set_size(loader->buffer, 0);
}

void
postgres_load_row(Loader *loader, const Value *row)
{
	GByteArray *buffer = ((PostgresLoader *)loader)->buffer;

	put_number(buffer, loader->columns, 2);
	for (const Value *value = row; value < row + loader->columns; value++) {
		if (value->null) {
			put_number(buffer, UINT32_MAX, 4);
		} else if (value->type == VALUE_TEXT) {
			put_bytes(buffer, value->text, strlen(value->text));
		} else if (value->type == VALUE_BYTES) {
			put_bytes(buffer, value->bytes.data, value->bytes.size);
		} else {
			/* A real shares its bits with the integer in the union. */
			put_number(buffer, 8, 4);
			put_number(buffer, (uint64_t)value->integer, 8);
		}
	}
	if (buffer->len >= SEND_SIZE)
		send_buffer((PostgresLoader *)loader);
}

/* The server reports a bad row only in the result that follows the end. */
void
postgres_close_loader(Loader *loader)
{
	PostgresLoader *self = (PostgresLoader *)loader;
	PGconn *connection = connection_of(loader->store);

	put_number(self->buffer, UINT16_MAX, 2);
	if (!loader->error)
		send_buffer(self);
	if (PQputCopyEnd(connection, loader->error ? "given up" : NULL) != 1 && !loader->error)
		postgres_fail(loader->store, NULL, &loader->error);
	for (PGresult *result; (result = PQgetResult(connection)); PQclear(result))
		if (PQresultStatus(result) != PGRES_COMMAND_OK && !loader->error)
			postgres_fail(loader->store, result, &loader->error);
	g_byte_array_unref(self->buffer);
}
