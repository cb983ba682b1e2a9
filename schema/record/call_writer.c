/* Takes calls from a reader, and has a second thread sum them up and pack them into a spool. */
#include "summary.h"

/* One block is being filled and one worked on; the rest let either thread run ahead. */
#define BLOCKS_IN_FLIGHT 6

#define FUNCTION_SLOTS 32768
G_STATIC_ASSERT(FUNCTION_SLOTS > 2 * MAX_FUNCTIONS);

typedef struct {
	const char *names[MAX_FUNCTIONS]; /* only appended to, so the worker may read its share */
	uint8_t lengths[MAX_FUNCTIONS];
	uint16_t slots[FUNCTION_SLOTS]; /* a place in @names plus one, by hash */
	size_t count;
} Functions;

struct CallWriter {
	Functions *functions;
	CallBlock *filling;
	CallFields vouched;

	GThread *worker;	  /* started when the first block is full */
	GAsyncQueue *full_blocks; /* the writer itself stands for the end */
	GAsyncQueue *spare_blocks;

	/* The worker's, until it is stopped. */
	CallSummariser *summariser;
	CallPacker *packer;
	Spool *spool;
	CallFields nonzero;
	int64_t calls;
};

static void
clear_memory_columns(CallBlock *block)
{
	for (CallField field = CALL_VSIZE_START; field < CALL_FIELDS; field++)
		for (size_t row = 0; row < CALL_BLOCK_ROWS; row++)
			block->column[field][row] = ABSENT;
}

static CallBlock *
block_new(void)
{
	CallBlock *block = g_new(CallBlock, 1);

	block->rows = 0;
	clear_memory_columns(block);
	return block;
}

CallWriter *
call_writer_new(void)
{
	CallWriter *writer = g_new0(CallWriter, 1);

	writer->functions = g_new0(Functions, 1);
	writer->filling = block_new();
	writer->full_blocks = g_async_queue_new();
	writer->spare_blocks = g_async_queue_new_full(g_free);
	writer->summariser = call_summariser_new(LONGEST_CALL_NS);
	writer->packer = call_packer_new();
	writer->spool = spool_new();
	return writer;
}

static void
stop_worker(CallWriter *writer)
{
	if (!writer->worker)
		return;
	g_async_queue_push(writer->full_blocks, writer);
	g_thread_join(g_steal_pointer(&writer->worker));
}

/* Frees all but the spool: a file may hold many captures, and they wait until it is read. */
static void
release_workspace(CallWriter *writer)
{
	stop_worker(writer);
	g_clear_pointer(&writer->functions, g_free);
	g_clear_pointer(&writer->filling, g_free);
	g_clear_pointer(&writer->full_blocks, g_async_queue_unref);
	g_clear_pointer(&writer->spare_blocks, g_async_queue_unref);
	g_clear_pointer(&writer->summariser, call_summariser_free);
	g_clear_pointer(&writer->packer, call_packer_free);
}

void
call_writer_free(CallWriter *writer)
{
	if (!writer)
		return;
	release_workspace(writer);
	spool_free(writer->spool);
	g_free(writer);
}

/* GL names share their beginnings and differ towards the end. */
static inline size_t
function_slot(const char *name, size_t length)
{
	uint64_t head = 0, tail = 0;

	if (G_LIKELY(length >= 8)) {
		memcpy(&head, name + (length - 8) / 2, 8);
		memcpy(&tail, name + length - 8, 8);
	} else {
		for (size_t i = 0; i < length; i++)
			tail = tail << 8 | (uint8_t)name[i];
	}
	return (size_t)(((head * 31 + tail + length) * UINT64_C(0x9e3779b97f4a7c15)) >> 49);
}

/* For names this short, a call to memcmp() costs more than the comparison. */
static inline bool
same_name(const char *a, const char *b, size_t length)
{
	uint64_t x, y, differences = 0;

	if (G_UNLIKELY(length < 8 || length > 32))
		return memcmp(a, b, length) == 0;
	for (size_t word = 0; word < 4; word++) {
		memcpy(&x, a + MIN(8 * word, length - 8), 8);
		memcpy(&y, b + MIN(8 * word, length - 8), 8);
		differences |= x ^ y;
	}
	return !differences;
}

static bool
is_function_name(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!g_ascii_isgraph(name[i]))
			return false;
	return length > 0 && length <= MAX_FUNCTION_NAME;
}

int
call_writer_function(CallWriter *writer, const char *name, size_t length)
{
	Functions *functions = writer->functions;
	size_t slot = function_slot(name, length);

	for (; functions->slots[slot]; slot = (slot + 1) % FUNCTION_SLOTS) {
		int known = functions->slots[slot] - 1;

		if (functions->lengths[known] == length &&
		    same_name(functions->names[known], name, length))
			return known;
	}
	if (functions->count == MAX_FUNCTIONS || !is_function_name(name, length))
		return -1;
	functions->names[functions->count] = intern_printf("%.*s", (int)length, name);
	functions->lengths[functions->count] = (uint8_t)length;
	functions->slots[slot] = (uint16_t)++functions->count;
	return functions->slots[slot] - 1;
}

const char *
call_writer_function_name(const CallWriter *writer, int64_t function)
{
	return writer->functions->names[function];
}

static void
process_block(CallWriter *writer, CallBlock *block)
{
	const GByteArray *packed = call_packer_pack(writer->packer, block, &writer->nonzero);
	PackedCalls about = {
		.first_call = writer->calls,
		.calls = (int64_t)block->rows,
		.first_frame = block->column[CALL_FRAME][0],
		.last_frame = block->column[CALL_FRAME][block->rows - 1],
		.size = packed->len,
	};

	spool_write(writer->spool, &about, sizeof(about));
	spool_write(writer->spool, packed->data, packed->len);
	call_summariser_add(writer->summariser, block);
	writer->calls += about.calls;
	clear_memory_columns(block);
	g_async_queue_push(writer->spare_blocks, block);
}

static void *
process_blocks(void *data)
{
	CallWriter *writer = data;

	for (void *block; (block = g_async_queue_pop(writer->full_blocks)) != writer;)
		process_block(writer, block);
	return NULL;
}

static CallBlock *
take_filled_block(CallWriter *writer)
{
	writer->filling->functions = writer->functions->names;
	writer->filling->function_count = writer->functions->count;
	return g_steal_pointer(&writer->filling);
}

CallBlock *
call_writer_block(CallWriter *writer)
{
	if (G_LIKELY(writer->filling->rows < CALL_BLOCK_ROWS))
		return writer->filling;
	if (!writer->worker) {
		writer->worker = g_thread_new("packer", process_blocks, writer);
		for (int i = 1; i < BLOCKS_IN_FLIGHT; i++)
			g_async_queue_push(writer->spare_blocks, block_new());
	}
	g_async_queue_push(writer->full_blocks, take_filled_block(writer));
	writer->filling = g_async_queue_pop(writer->spare_blocks);
	writer->filling->rows = 0;
	return writer->filling;
}

void
call_writer_add(CallWriter *writer, const Call *call)
{
	CallBlock *block = call_writer_block(writer);

	for (CallField field = 0; field < CALL_FIELDS; field++)
		block->column[field][block->rows] = call->field[field];
	block->rows++;
}

void
call_writer_vouch(CallWriter *writer, CallField field)
{
	writer->vouched |= CALL_BIT(field);
}

static bool
summarise_block(const CallBlock *block, void *summariser, G_GNUC_UNUSED GError **error)
{
	call_summariser_add(summariser, block);
	return true;
}

/*
 * The length of the replay is known only at its end. If a call proves to be longer, the summaries
 * are made again without it.
 */
static bool
summarise(CallWriter *writer, Capture *capture, GError **error)
{
	if (capture->span_ns != ABSENT &&
	    call_summariser_longest(writer->summariser) > capture->span_ns) {
		call_summariser_free(writer->summariser);
		writer->summariser = call_summariser_new(capture->span_ns);
		if (!capture_each_block(capture, summarise_block, writer->summariser, error))
			return false;
	}
	return call_summariser_finish(writer->summariser, writer->functions->names, capture, error);
}

bool
call_writer_finish(CallWriter *writer, Capture *capture, bool with_summaries, GError **error)
{
	const CallFields measured = ALL_CALL_FIELDS & ~(CALL_BIT(CALL_FIRST_MEASURED) - 1);

	stop_worker(writer);
	if (writer->filling->rows)
		process_block(writer, take_filled_block(writer));
	if (with_summaries) {
		capture->call_count = writer->calls;
		capture->unmeasured = measured & ~(writer->nonzero | writer->vouched);
		if (writer->calls && !summarise(writer, capture, error))
			return false;
	}
	for (size_t i = 0; i < writer->functions->count; i++)
		capture_note_name(capture, writer->functions->names[i]);
	release_workspace(writer);
	return true;
}

bool
capture_each_packed(const Capture *capture, PackedCallsVisitor visit, void *data, GError **error)
{
	g_autoptr(GByteArray) packed = g_byte_array_new();
	Spool *spool = capture->calls ? capture->calls->spool : NULL;
	PackedCalls about;

	if (spool && !spool_rewind(spool, error))
		return false;
	while (spool && !spool_at_end(spool)) {
		if (!spool_read(spool, &about, sizeof(about), error))
			return false;
		g_byte_array_set_size(packed, (guint)about.size);
		if (!spool_read(spool, packed->data, about.size, error) ||
		    !visit(&about, packed->data, data, error))
			return false;
	}
	return true;
}

typedef struct {
	CallUnpacker *unpacker;
	CallFields unmeasured;
	CallBlockVisitor visit;
	void *data;
} Unpacking;

static bool
unpack_and_visit(const PackedCalls *about, const uint8_t *packed, void *data, GError **error)
{
	const Unpacking *unpacking = data;
	const CallBlock *block = call_unpacker_unpack(unpacking->unpacker, packed, about->size,
						      ALL_CALL_FIELDS, unpacking->unmeasured);

	if (!block)
		return fail(error, ERROR_STORE, "a temporary file in %s is damaged",
			    g_get_tmp_dir());
	return unpacking->visit(block, unpacking->data, error);
}

bool
capture_each_block(const Capture *capture, CallBlockVisitor visit, void *data, GError **error)
{
	g_autoptr(CallUnpacker) unpacker = call_unpacker_new();
	Unpacking unpacking = { unpacker, capture->unmeasured, visit, data };

	return capture_each_packed(capture, unpack_and_visit, &unpacking, error);
}
