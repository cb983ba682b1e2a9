/* Calls into and out of the table `call_blocks`, a packed block in each row. */
#include "sqlite_store.h"

typedef struct {
	Loader *loader;
	int64_t run, capture;
} BlockLoader;

static bool
load_block(const PackedCalls *about, const uint8_t *packed, void *data,
	   G_GNUC_UNUSED GError **error)
{
	const BlockLoader *blocks = data;

	loader_add(blocks->loader,
		   ROW(integer_value(blocks->run), integer_value(blocks->capture),
		       integer_value(about->first_call), integer_value(about->calls),
		       integer_value(about->first_frame), integer_value(about->last_frame),
		       bytes_value(packed, about->size)));
	return !blocks->loader->error;
}

void
sqlite_load_calls(Loader *loader, int64_t run, const Capture *capture,
		  G_GNUC_UNUSED GHashTable *name_ids)
{
	capture_each_packed(capture, load_block, &(BlockLoader){ loader, run, capture->id },
			    &loader->error);
}

bool
sqlite_read_calls(Store *store, CallReading *reading, GError **error)
{
	g_autoptr(CallUnpacker) unpacker = call_unpacker_new();
	g_autoptr(Cursor) cursor =
		store_stream(store, "schema/store/sqlite/engine:blocks",
			     BIND({ "run", integer_value(reading->found.run) },
				  { "first_frame", integer_value(reading->first_frame) },
				  { "last_frame", integer_value(reading->last_frame) }),
			     error);

	while (cursor && cursor_next(cursor)) {
		const Value *packed = &cursor->row[cursor->columns->len - 1];
		const CallBlock *block =
			packed->type == VALUE_BYTES
				? call_unpacker_unpack(unpacker, packed->bytes.data,
						       packed->bytes.size, ALL_CALL_FIELDS,
						       reading->unmeasured)
				: NULL;

		if (!block)
			return fail_damaged_calls(reading, error);
		checksum_add(&reading->found, cursor->row, cursor->columns->len);
		if (!reading->visit(block, reading->data, error))
			return false;
	}
	return cursor && cursor_finish(cursor, error);
}
