/* Any block comes back as it went in, and damage is noticed. */
#include "framehouse/call.h"

#include <xxhash.h>

static const char *const functions[] = { "glClear", "glDrawArrays", "glFlush" };

static int64_t
random_value(GRand *random, int bits)
{
	int64_t value =
		(int64_t)((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> (64 - bits);

	return value == ABSENT ? INT64_MAX : value;
}

static CallBlock *
random_block(GRand *random, size_t rows)
{
	CallBlock *block = g_new(CallBlock, 1);

	block->rows = rows;
	block->filled_fields = CALL_FIELDS;
	block->functions = functions;
	block->function_count = G_N_ELEMENTS(functions);
	for (CallField field = 0; field < CALL_FIELDS; field++) {
		int bits = g_rand_int_range(random, 1, 65);
		double absent =
			field < CALL_FIRST_MEASURED ? 0 : g_rand_double_range(random, -1, 2);

		for (size_t row = 0; row < rows; row++)
			block->column[field][row] = g_rand_double(random) < absent
							    ? ABSENT
							    : random_value(random, bits);
	}
	for (size_t row = 0; row < rows; row++)
		block->column[CALL_FUNCTION][row] =
			g_rand_int_range(random, 0, G_N_ELEMENTS(functions));
	return block;
}

static void
test_round_trip(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autoptr(CallPacker) packer = call_packer_new();
	g_autoptr(CallUnpacker) unpacker = call_unpacker_new();

	for (int trial = 0; trial < 300; trial++) {
		g_autofree CallBlock *block =
			random_block(random, trial < 10 ? CALL_BLOCK_ROWS
							: (size_t)g_rand_int_range(random, 1, 300));
		CallFields nonzero = 0, wanted = trial % 2 ? g_rand_int(random) & ALL_CALL_FIELDS
							   : ALL_CALL_FIELDS;
		const GByteArray *packed = call_packer_pack(packer, block, &nonzero);
		const CallBlock *back =
			call_unpacker_unpack(unpacker, packed->data, packed->len, wanted, 0);

		g_assert_true(back && back->rows == block->rows);
		g_assert_cmpstr(back->functions[2], ==, "glFlush");
		for (CallField field = 0; field < CALL_FIELDS; field++)
			if (wanted & CALL_BIT(field))
				g_assert_true(memcmp(back->column[field], block->column[field],
						     block->rows * sizeof(int64_t)) == 0);
	}
}

static void
test_damage(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	g_autoptr(CallPacker) packer = call_packer_new();
	g_autoptr(CallUnpacker) unpacker = call_unpacker_new();
	g_autofree CallBlock *block = random_block(random, 50);
	CallFields nonzero = 0;
	const GByteArray *packed = call_packer_pack(packer, block, &nonzero);

	for (size_t at = 0; at < packed->len; at++) {
		g_autofree uint8_t *copy = g_memdup2(packed->data, packed->len);

		g_assert_null(call_unpacker_unpack(unpacker, copy, at, ALL_CALL_FIELDS, 0));
		copy[at] ^= (uint8_t)(1 << at % 8);
		g_assert_null(
			call_unpacker_unpack(unpacker, copy, packed->len, ALL_CALL_FIELDS, 0));
	}
}

/* Unpacks a block as if its header gave this version and number of fields. */
static const CallBlock *
unpack_as(CallUnpacker *unpacker, const GByteArray *packed, uint8_t version, uint8_t fields)
{
	g_autofree uint8_t *copy = g_memdup2(packed->data, packed->len);

	copy[10] = version;
	copy[11] = fields;

	uint64_t checksum = GUINT64_TO_LE(XXH3_64bits(copy + 8, packed->len - 8));

	memcpy(copy, &checksum, sizeof(checksum));
	return call_unpacker_unpack(unpacker, copy, packed->len, ALL_CALL_FIELDS, 0);
}

static void
test_other_versions(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	g_autoptr(CallPacker) packer = call_packer_new();
	g_autoptr(CallUnpacker) unpacker = call_unpacker_new();
	g_autofree CallBlock *block = random_block(random, 50);
	CallFields nonzero = 0;
	const GByteArray *packed = call_packer_pack(packer, block, &nonzero);
	const CallBlock *unversioned = unpack_as(unpacker, packed, 0, 0);

	for (CallField field = 0; field < 13; field++)
		g_assert_cmpint(unversioned->column[field][49], ==, block->column[field][49]);

	const CallBlock *narrow = unpack_as(unpacker, packed, 1, CALL_FIRST_MEASURED);

	for (CallField field = 0; field < CALL_FIELDS; field++)
		g_assert_cmpint(narrow->column[field][49], ==,
				field < CALL_FIRST_MEASURED ? block->column[field][49] : ABSENT);
	g_assert_null(unpack_as(unpacker, packed, 2, CALL_FIELDS));
}

int
main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/round-trip", test_round_trip);
	g_test_add_func("/damage", test_damage);
	g_test_add_func("/other-versions", test_other_versions);
	return g_test_run();
}
