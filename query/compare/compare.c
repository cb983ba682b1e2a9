/* Two selections' measurements side by side. */
#include "comparison.h"

Comparison *
query_compare(const Selection *base, const Selection *other, const char *pattern, GError **error)
{
	g_auto(Comparer) comparer = { 0 };

	if (!comparer_init(&comparer, other->store, pattern, error))
		return NULL;

	g_autoptr(Pairing) pairing =
		pairing_for_comparison(base, other, comparer.result->remarks, error);

	if (!pairing || !comparer_add_pairs(&comparer, pairing->pairs, error))
		return NULL;
	for (size_t i = 0; i < pairing->pairs->len; i++)
		if (!comparer_finish_pair(&comparer, pair_at(pairing->pairs, i), false, error))
			return NULL;
	return comparer_conclude(&comparer, pattern);
}
