#include "framehouse/collected.h"

Table *
store_collected_runs(Store *store, const Labels *labels, const char *recipe, GError **error)
{
	Parameter parameters[LABEL_COUNT + 4] = {
		[LABEL_COUNT] = { "recipe_tag", text_value(RECIPE_TAG) },
		{ "recipe", text_value(recipe) },
		{ "environment_tag", text_value(ENVIRONMENT_TAG) },
	};

	for (int label = 0; label < LABEL_COUNT; label++)
		parameters[label] =
			(Parameter){ label_names[label], text_value(labels->text[label]) };
	return store_query(store, "schema/store/collected:runs", parameters, error);
}

Table *
store_captures_named(Store *store, const GPtrArray *names, GError **error)
{
	return store_query(store, "schema/store/collected:captures_named",
			   BIND({ "names", text_list_value(names) }), error);
}
