/* Calls, and the blocks in which they travel. schema/record/call_codec.c has the packed form. */
#pragma once

#include "framehouse/base.h"

typedef enum {
	CALL_FRAME,
	CALL_NO,
	CALL_FUNCTION, /* a place in the list of function names that goes with the call */
	CALL_PROGRAM,
	CALL_CPU, /* before its start, which is packed with its help */
	CALL_CPU_START,
	CALL_GPU,
	CALL_GPU_START,
	CALL_PIXELS,
	CALL_VSIZE_START,
	CALL_VSIZE_CHANGE,
	CALL_RSS_START,
	CALL_RSS_CHANGE,
	CALL_FIELDS,
} CallField;

/* The fields from here on are measured, and may be ABSENT. */
#define CALL_FIRST_MEASURED CALL_CPU

typedef unsigned CallFields;
#define CALL_BIT(field) (1U << (field))
#define ALL_CALL_FIELDS (CALL_BIT(CALL_FIELDS) - 1)

typedef struct {
	int64_t field[CALL_FIELDS];
} Call;

/* A call of which nothing is known yet. */
Call call_blank(void);

/* Whether glretrace counts @function as a draw. */
bool is_draw(const char *function);

/* Not a power of two, so that a row's cells do not compete for one cache set. */
#define CALL_BLOCK_ROWS 16000
#define MAX_FUNCTIONS 10000
#define MAX_FUNCTION_NAME 200

typedef struct {
	size_t rows;
	size_t function_count;
	const char *const *functions;
	size_t filled_fields; /* the columns from here on are not filled in, and stand for ABSENT */
	int64_t column[CALL_FIELDS][CALL_BLOCK_ROWS];
} CallBlock;

/* Memory is seldom measured, so a block fills the columns from here on only once it has to. */
#define CALL_FIRST_SELDOM CALL_VSIZE_START

/* Makes it empty. */
void call_block_start(CallBlock *block);
void call_block_fill_all_fields(CallBlock *block);

static inline void
call_block_add(CallBlock *block, const Call *call)
{
	bool needs_all = block->filled_fields == CALL_FIELDS;

	for (CallField field = CALL_FIRST_SELDOM; field < CALL_FIELDS; field++)
		needs_all |= call->field[field] != ABSENT;
	if (G_UNLIKELY(needs_all)) {
		call_block_fill_all_fields(block);
		for (CallField field = CALL_FIRST_SELDOM; field < CALL_FIELDS; field++)
			block->column[field][block->rows] = call->field[field];
	}

	const size_t row = block->rows++;

#pragma GCC unroll 16
	for (CallField field = 0; field < CALL_FIRST_SELDOM; field++)
		block->column[field][row] = call->field[field];
}

/* Adds @count rows of @from, for which @block must have room. */
void call_block_add_rows(CallBlock *block, CallBlock *from, size_t first, size_t count);

typedef struct CallPacker CallPacker;

CallPacker *call_packer_new(void);
void call_packer_free(CallPacker *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallPacker, call_packer_free)

/* The result is valid until the packer is used again. Adds to @nonzero the fields not all zero. */
const GByteArray *call_packer_pack(CallPacker *packer, const CallBlock *block, CallFields *nonzero);

typedef struct CallUnpacker CallUnpacker;

CallUnpacker *call_unpacker_new(void);
void call_unpacker_free(CallUnpacker *unpacker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallUnpacker, call_unpacker_free)

/*
 * Decodes the @wanted fields, those in @unmeasured as ABSENT. The block is valid until the unpacker
 * is used again. NULL if the bytes are damaged.
 */
const CallBlock *call_unpacker_unpack(CallUnpacker *unpacker, const uint8_t *packed, size_t size,
				      CallFields wanted, CallFields unmeasured);
