/* The parts that span a whole scope. */
#include "report.h"

#include "framehouse/layouts.h"
#include "framehouse/render.h"

static bool
add_list(Parts *parts, const Selection *scope, const char *statement, GError **error)
{
	return part_take_table(parts, strchr(statement, ':') + 1,
			       scope_query(scope, statement, 0, error));
}

bool
add_catalogue(Parts *parts, const Selection *scope, const char *title, GError **error)
{
	part_add_value(parts, "title", text_value(title));
	part_take_table(parts, "notations", readable_notations());
	return add_list(parts, scope, "present/report/lists:setups", error) &&
	       add_list(parts, scope, "present/report/lists:builds", error);
}

/* An empty warehouse has none, which is no error for a server. */
bool
add_regressions(Parts *parts, const Selection *scope, int64_t limit, GError **error)
{
	GError *cause = NULL;
	g_autoptr(Table) events = query_regressions(scope, false, limit, &cause);
	Table *causes =
		table_or_reason(events ? regressions_by_cause(events) : NULL, &cause, error);

	return part_take_table(parts, "causes", mention_shaders(parts, causes, SIZE_MAX)) &&
	       add_list(parts, scope, "present/report/lists:open_steps", error);
}

bool
add_matrix(Parts *parts, const Selection *scope, GError **error)
{
	GError *cause = NULL;

	return part_take_table(parts, "cells",
			       table_or_reason(query_matrix(scope, &cause), &cause, error));
}

Table *
list_runs(const Selection *scope, int64_t limit, GError **error)
{
	return scope_query(scope, "present/report/lists:runs", limit, error);
}

bool
add_series_list(Parts *parts, const Selection *scope, GError **error)
{
	return add_list(parts, scope, "present/report/lists:series", error);
}

bool
add_bisection_list(Parts *parts, const Selection *scope, GError **error)
{
	return add_list(parts, scope, "present/report/lists:bisections", error);
}
