#include "../../format.h"

static bool
recognise(G_GNUC_UNUSED const char *head, G_GNUC_UNUSED size_t size)
{
	return false;
}

const Format scenes_text_format = { "scenes_text", recognise, NULL };
const Format glmark2_csv_format = { "glmark2_csv", recognise, NULL };
const Format glmark2_xml_format = { "glmark2_xml", recognise, NULL };
