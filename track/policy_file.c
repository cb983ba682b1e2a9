/* A policy from JSON. configs/policy.json shows every key. */
#include "framehouse/json.h"
#include "framehouse/track.h"

#define COLUMNS "device workload metric threshold_pct ignored warmup_frames better unit exact"

static const struct {
	const char *key, *column;
	json_type type;
	const char *expected;
} keys[] = {
	{ "device", "device", json_type_string, "a name or pattern" },
	{ "workload", "workload", json_type_string, "a name or pattern" },
	{ "metric", "metric", json_type_string, "a name or pattern" },
	{ "threshold_pct", "threshold_pct", json_type_double, "a number above 0" },
	{ "ignore", "ignored", json_type_boolean, "true or false" },
	{ "warmup_frames", "warmup_frames", json_type_int, "a whole number of 0 or more" },
	{ "better", "better", json_type_string, "\"lower\", \"higher\" or \"neither\"" },
	{ "unit", "unit", json_type_string, "text" },
	{ "exact", "exact", json_type_boolean, "true or false" },
};

/* A NULL value if @json is not what the key takes. */
static Value
value_for(size_t key, json_object *json, Texts *texts)
{
	json_type type = json_object_get_type(json);
	double number = json_object_get_double(json);
	Better better;

	if (keys[key].type == json_type_double &&
	    (type == json_type_double || type == json_type_int))
		return real_value(number > 0 && isfinite(number) ? number : NAN);
	if (type != keys[key].type)
		return text_value(NULL);
	if (type != json_type_string)
		return integer_value(
			number >= 0 && number <= MAX_FRAMES ? json_object_get_int64(json) : ABSENT);
	if (same_text(keys[key].key, "better") &&
	    !better_from_name(json_object_get_string(json), &better))
		return text_value(NULL);
	return text_value(texts_keep(texts, json_object_get_string(json)));
}

static bool
read_key(Table *policy, size_t row, const char *name, json_object *json, GError **error)
{
	g_auto(Texts) texts = { 0 };

	for (size_t key = 0; key < G_N_ELEMENTS(keys); key++) {
		if (g_ascii_strcasecmp(name, keys[key].key) != 0)
			continue;
		table_set(policy, row, keys[key].column, value_for(key, json, &texts));
		return !table_cell(policy, row, keys[key].column)->null ||
		       fail(error, ERROR_INPUT, "\"%s\" takes %s, not %s", name, keys[key].expected,
			    json_object_to_json_string(json));
	}
	return fail(error, ERROR_INPUT, "unknown key \"%s\"", name);
}

static bool
says(const Table *policy, size_t row, const char *column)
{
	return !table_cell(policy, row, column)->null;
}

static bool
read_rule(Table *policy, json_object *rule, GError **error)
{
	size_t row = table_add_empty_row(policy);
	json_object_iter member;

	if (!json_object_is_type(rule, json_type_object))
		return fail(error, ERROR_INPUT, "a rule is an object");
	json_object_object_foreachC (rule, member) {
		if (!read_key(policy, row, member.key, member.val, error))
			return false;
	}
	if ((says(policy, row, "better") || says(policy, row, "unit") ||
	     says(policy, row, "exact")) &&
	    (says(policy, row, "device") || says(policy, row, "workload")))
		return fail(
			error, ERROR_INPUT,
			"\"better\", \"unit\" and \"exact\" belong to a metric, whatever the device and workload");
	return !(says(policy, row, "warmup_frames") && says(policy, row, "metric")) ||
	       fail(error, ERROR_INPUT, "\"warmup_frames\" belongs to a run, whatever the metric");
}

Table *
policy_read(const char *path, GError **error)
{
	g_autoptr(json_object) file = json_parse_file(path, error);
	g_autoptr(Table) policy = table_new(COLUMNS);
	json_object *rules;

	if (!file)
		return NULL;
	if (!json_object_object_get_ex(file, "rules", &rules) ||
	    !json_object_is_type(rules, json_type_array) || json_object_object_length(file) != 1) {
		fail(error, ERROR_INPUT,
		     "%s: a policy is an object with one key, \"rules\", which holds a list", path);
		return NULL;
	}
	for (size_t i = 0; i < json_object_array_length(rules); i++) {
		if (!read_rule(policy, json_object_array_get_idx(rules, i), error)) {
			g_prefix_error(error, "%s: rule %zu: ", path, i + 1);
			return NULL;
		}
	}
	return g_steal_pointer(&policy);
}
