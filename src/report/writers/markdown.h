/* A document as GitHub's Markdown. */
#pragma once

#include "report/document.h"

/* `links` is {chart's name: the address of its picture, percent-encoded}. */
void write_markdown(GString *out, const Document *document, const cJSON *links);
/* In as few lines as can be, of paragraphs, tables and then items. Code joins the item before it.
 */
void write_tight_markdown(GString *out, const Document *document);
