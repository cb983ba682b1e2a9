/* Takes calls from a reader, and has other threads sum them up and pack them, a block at a time. */
#include "summary.h"

#include "framehouse/function_table.h"

typedef struct {
	CallWriter *writer;
	int64_t first_call;
	CallPacker *packer;
	const GByteArray *packed;
	CallFields nonzero; /* in this block, or an earlier one */
	CallBlock block;
} BlockJob;

struct CallWriter {
	FunctionTable *functions;
	BlockJob *filling;
	CallFields vouched, nonzero;
	Spool *spool;

	Crew *crew, *own_crew;
	WorkQueue *jobs; /* made when the first block is full */

	/* Blocks are summed up in order, so that no sum depends on the number of threads. */
	GMutex lock;
	GCond turn_passed;
	int64_t calls_summed;
	CallSummariser *summariser;
};

static BlockJob *
job_new(CallWriter *writer)
{
	BlockJob *job = g_new(BlockJob, 1);

	job->writer = writer;
	job->first_call = 0;
	job->nonzero = 0;
	job->packer = call_packer_new();
	call_block_start(&job->block);
	return job;
}

static void
job_free(void *data)
{
	BlockJob *job = data;

	call_packer_free(job->packer);
	g_free(job);
}

CallWriter *
call_writer_new(void)
{
	CallWriter *writer = g_new0(CallWriter, 1);

	writer->functions = g_new0(FunctionTable, 1);
	writer->filling = job_new(writer);
	writer->spool = spool_new();
	writer->summariser = call_summariser_new(LONGEST_CALL_NS);
	g_mutex_init(&writer->lock);
	g_cond_init(&writer->turn_passed);
	return writer;
}

/* Frees all but the spool: a file may hold many captures, and they wait until it is read. */
static void
release_workspace(CallWriter *writer)
{
	g_clear_pointer(&writer->jobs, work_queue_free);
	g_clear_pointer(&writer->own_crew, crew_free);
	g_clear_pointer(&writer->functions, g_free);
	g_clear_pointer(&writer->filling, job_free);
	g_clear_pointer(&writer->summariser, call_summariser_free);
}

void
call_writer_free(CallWriter *writer)
{
	if (!writer)
		return;
	release_workspace(writer);
	spool_free(writer->spool);
	g_cond_clear(&writer->turn_passed);
	g_mutex_clear(&writer->lock);
	g_free(writer);
}

void
call_writer_use_crew(CallWriter *writer, Crew *crew)
{
	if (!writer->crew)
		writer->crew = crew;
}

int
call_writer_function(CallWriter *writer, const char *name, size_t length)
{
	return function_table_number(writer->functions, name, length);
}

const char *
call_writer_function_name(const CallWriter *writer, int64_t function)
{
	return writer->functions->names[function];
}

static void
sum_up_in_turn(const BlockJob *job)
{
	CallWriter *writer = job->writer;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&writer->lock);

	while (writer->calls_summed != job->first_call)
		g_cond_wait(&writer->turn_passed, &writer->lock);
	call_summariser_add(writer->summariser, &job->block);
	writer->calls_summed += (int64_t)job->block.rows;
	g_cond_broadcast(&writer->turn_passed);
}

static void
do_job(void *data)
{
	BlockJob *job = data;

	job->packed = call_packer_pack(job->packer, &job->block, &job->nonzero);
	sum_up_in_turn(job);
}

static void
keep_result(CallWriter *writer, const BlockJob *job)
{
	const CallBlock *block = &job->block;
	PackedCalls about = {
		.first_call = job->first_call,
		.calls = (int64_t)block->rows,
		.first_frame = block->column[CALL_FRAME][0],
		.last_frame = block->column[CALL_FRAME][block->rows - 1],
		.size = job->packed->len,
	};

	spool_write(writer->spool, &about, sizeof(about));
	spool_write(writer->spool, job->packed->data, job->packed->len);
	writer->nonzero |= job->nonzero;
}

static void
name_functions(const CallWriter *writer, CallBlock *block)
{
	block->functions = writer->functions->names;
	block->function_count = writer->functions->count;
}

static void
hand_over_block(CallWriter *writer)
{
	const int64_t next_call = writer->filling->first_call + CALL_BLOCK_ROWS;

	if (!writer->crew)
		writer->crew = writer->own_crew = crew_new(1);
	if (!writer->jobs)
		writer->jobs = work_queue_new(writer->crew, do_job, job_free);
	name_functions(writer, &writer->filling->block);
	work_queue_push(writer->jobs, writer->filling);
	if (work_queue_is_full(writer->jobs)) {
		writer->filling = work_queue_pop(writer->jobs);
		keep_result(writer, writer->filling);
	} else {
		writer->filling = job_new(writer);
	}
	writer->filling->first_call = next_call;
	call_block_start(&writer->filling->block);
}

static void
finish_blocks(CallWriter *writer)
{
	while (writer->jobs && work_queue_length(writer->jobs)) {
		BlockJob *job = work_queue_pop(writer->jobs);

		keep_result(writer, job);
		job_free(job);
	}
	if (!writer->filling->block.rows)
		return;
	name_functions(writer, &writer->filling->block);
	do_job(writer->filling);
	keep_result(writer, writer->filling);
}

static CallBlock *
block_with_room(CallWriter *writer)
{
	if (writer->filling->block.rows == CALL_BLOCK_ROWS)
		hand_over_block(writer);
	return &writer->filling->block;
}

void
call_writer_add(CallWriter *writer, const Call *call)
{
	call_block_add(block_with_room(writer), call);
}

void
call_writer_add_rows(CallWriter *writer, CallBlock *from, size_t first, size_t count)
{
	while (count) {
		CallBlock *block = block_with_room(writer);
		size_t part = MIN(count, CALL_BLOCK_ROWS - block->rows);

		call_block_add_rows(block, from, first, part);
		first += part;
		count -= part;
	}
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

	finish_blocks(writer);
	if (with_summaries) {
		capture->call_count = writer->calls_summed;
		capture->unmeasured = measured & ~(writer->nonzero | writer->vouched);
		if (capture->call_count && !summarise(writer, capture, error))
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
