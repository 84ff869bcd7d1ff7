/* The harness for a linker's arguments and its list of inputs, a word on each line, and its
 * objects. */
#include <string.h>

#include "base/words.h"
#include "fuzz.h"
#include "link/arguments.h"
#include "link/image.h"
#include "link/script.h"

void fuzz_link(const char *data, size_t size)
{
    g_auto(GStrv) words = g_strsplit(data, "\n", -1), inputs = layout_inputs(data);
    g_autofree char *output = NULL;

    WORDS_EACH (input, inputs)
        if (input[strspn(input, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._/?:")])
            finding("the pattern %s could be read as a part of the script", input);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *exact = g_memdup2(data, size);
    sum_pinned_code(exact, size, sum);
    g_free(layout_script(inputs, size, 1));
    if (strchr(data, '@'))
        return; /* it names a file */

    g_auto(GStrv) arguments = link_arguments(AS_WORDS(words), &output);
    WORDS_EACH (argument, arguments)
        path_in_argument(argument);
    ordering_option(arguments);
}
