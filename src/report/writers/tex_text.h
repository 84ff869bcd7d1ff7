/* Any text as ASCII that LaTeX prints, in every engine and font encoding, with no package. */
#pragma once

#include "base/error.h"

/*
 * What a file must define if its text has TEX_CHARACTER: the character, or else [U+65E5]. It
 * expands fully, since a list of tables may come before the definition.
 */
#define TEX_CHARACTER "\\ckxchar"
#define TEX_CHARACTER_DEFINITION                                                                   \
    "\\def" TEX_CHARACTER "#1{\\ifnum0\\ifdefined\\Umathchar\\iffontchar\\font\"#1 1"              \
    "\\fi\\fi>0 \\char\"#1\\relax\\else[U+#1]\\fi}%\n"

/* With `breakable`, a line may also end inside a path or another long word. */
void append_tex_text(GString *out, const char *text, bool breakable);
