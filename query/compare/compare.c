/* Two selections' measurements side by side. */
#include "comparison.h"

Comparison *
query_compare(const Selection *base, const Selection *other, const char *pattern, GError **error)
{
	g_auto(Comparer) comparer = { 0 };

	if (!comparer_init(&comparer, other->store, pattern, error))
		return NULL;

	Comparison *result = comparer.result;
	g_autoptr(Pairing) pairing = pairing_for_comparison(base, other, result->remarks, error);

	if (!pairing || !comparer_add_pairs(&comparer, pairing->pairs, error))
		return NULL;
	judge_comparison(result);
	rank_comparison(result);
	if (!result->rows->len)
		table_note(result->remarks, "the sides have no %smetric in common",
			   pattern ? "such " : "");
	return g_steal_pointer(&comparer.result);
}
