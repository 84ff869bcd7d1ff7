#include "import/chrome/reader/meaning.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* In microseconds. Any start, less any other, plus any duration, then fits in 63 bits. */
#define LATEST_START 4e15
#define LONGEST_DURATION 1e15

/* PyTorch's, under their present and their earlier names. ONNX Runtime uses "Kernel" too. */
static const struct {
    const char *category;
    ChromeKind kind;
    Rank rank;
} categories[] = {
    {"cpu_op", CHROME_OPERATOR, RANK_OPERATOR},
    {"Operator", CHROME_OPERATOR, RANK_OPERATOR},
    {"kernel", CHROME_KERNEL, RANK_OPERATOR},
    {"Kernel", CHROME_KERNEL, RANK_OPERATOR},
    {"gpu_memcpy", CHROME_TRANSFER, RANK_ALWAYS},
    {"gpu_memset", CHROME_TRANSFER, RANK_ALWAYS},
    {"Memcpy", CHROME_TRANSFER, RANK_ALWAYS},
    {"Memset", CHROME_TRANSFER, RANK_ALWAYS},
    {"cuda_runtime", CHROME_GPU_CALL, RANK_ALWAYS},
    {"cuda_driver", CHROME_GPU_CALL, RANK_ALWAYS},
    {"Runtime", CHROME_GPU_CALL, RANK_ALWAYS},
    /* These repeat time that other events have. */
    {"python_function", CHROME_OPERATOR, RANK_NEVER},
    {"gpu_user_annotation", CHROME_OPERATOR, RANK_NEVER},
    {"cuda_sync", CHROME_OPERATOR, RANK_NEVER},
};

static bool has(const RawEvent *event, RawMember member)
{
    return *raw_text(event, member);
}

/* clang's totals, the span of PyTorch's whole profile, and JAX's Python frames. */
static bool is_summary_or_frame(const RawEvent *event, const char *name)
{
    return (text_after(name, "Total ") && has(event, RAW_AVERAGE)) ||
           text_after(name, "PyTorch Profiler") ||
           (*name == '$' && strchr(name, ' ') && !has(event, RAW_CATEGORY));
}

Meaning meaning_of(const RawEvent *event)
{
    const char *name = raw_text(event, RAW_NAME), *category = raw_text(event, RAW_CATEGORY);

    for (size_t i = 0; i < G_N_ELEMENTS(categories); i++) {
        if (!strcmp(category, categories[i].category))
            return (Meaning){name, categories[i].kind, categories[i].rank, true};
    }
    /* ONNX Runtime has fences of the same op_name around each. */
    if (!strcmp(category, "Node") && g_str_has_suffix(name, "_kernel_time"))
        return (Meaning){has(event, RAW_OP_NAME) ? raw_text(event, RAW_OP_NAME) : name,
                         CHROME_OPERATOR, RANK_OPERATOR, false};
    if (has(event, RAW_KERNEL_DETAILS))
        return (Meaning){name, CHROME_KERNEL, RANK_OPERATOR, true};
    if (has(event, RAW_HLO_OP))
        return (Meaning){name, CHROME_OPERATOR, RANK_XLA, true};
    return (Meaning){name, CHROME_OPERATOR,
                     is_summary_or_frame(event, name) ? RANK_NEVER : RANK_PLAIN, false};
}

/* Digits, with or without a fraction, which is how nearly all are written. */
static bool read_decimal(const char *text, double most, int64_t *ns)
{
    size_t whole = strspn(text, G_CSET_DIGITS);
    const char *fraction = text + whole + (text[whole] == '.');
    size_t places = strspn(fraction, G_CSET_DIGITS);
    int64_t value = 0;

    if (!whole || whole > 16 || fraction[places])
        return false;
    for (size_t i = 0; i < whole; i++)
        value = value * 10 + (text[i] - '0');
    if ((double)value >= most)
        return false;
    for (size_t i = 0; i < 3; i++)
        value = value * 10 + (i < places ? fraction[i] - '0' : 0);
    *ns = value + (places > 3 && fraction[3] >= '5');
    return true;
}

bool read_nanoseconds(const RawEvent *event, RawMember member, int64_t *ns, GError **err)
{
    const char *text = raw_text(event, member), *key = member == RAW_START ? "ts" : "dur";
    double most = member == RAW_START ? LATEST_START : LONGEST_DURATION, value;

    if (read_decimal(text, most, ns))
        return true;
    if (!text_to_number(text, &value))
        return fail(err, "an event's \"%s\" is missing or is not a number", key);
    if (member == RAW_DURATION && value < 0)
        return fail(err, "an event's \"dur\" is negative");
    if (!(fabs(value) < most))
        return fail(err, "an event's \"%s\" is beyond %g microseconds, which is the limit", key,
                    most);
    *ns = llround(value * 1000);
    return true;
}
