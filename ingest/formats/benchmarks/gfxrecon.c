#include "../../format.h"

static bool
recognise(G_GNUC_UNUSED const char *head, G_GNUC_UNUSED size_t size)
{
	return false;
}

const Format gfxrecon_text_format = { "gfxrecon_text", recognise, NULL };
const Format gfxrecon_json_format = { "gfxrecon_json", recognise, NULL };
