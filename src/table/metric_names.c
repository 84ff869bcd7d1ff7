#include "table/metric_names.h"

#include <string.h>

#include "base/text.h"

#define TIMES "time", "runtime", "walltime", "elapsed", "duration", "latency", "latencies", "ttft"
#define TIME_UNITS                                                                                 \
    "s", "sec", "secs", "second", "seconds", "ms", "msec", "millis", "milliseconds", "us", "µs",   \
        "μs", "usec", "micros", "microseconds", "ns", "nsec", "nanos", "nanoseconds", "minutes"
#define SPEEDS                                                                                     \
    "throughput", "bandwidth", "speedup", "fps", "qps", "rps", "tps", "iops", "flops", "mflops",   \
        "gflops", "tflops", "mips", "kbps", "mbps", "gbps"
#define MEMORY "rss", "memory", "mem", "vram", "allocs", "allocations"
#define SIZE_UNITS "b", "bytes", "kb", "mb", "gb", "kib", "mib", "gib"

static const char *const costs[] = {
    TIMES,    MEMORY, "loss",   "error",    "errors",   "err",          "mse",    "rmse",
    "mae",    "wer",  "ppl",    "cost",     "failures", "perplexity",   "misses", "miss",
    "faults", "fid",  "cycles", "timeouts", "energy",   "instructions", NULL};
static const char *const gains[] = {SPEEDS,   "accuracy", "acc",  "f1",   "map", "auc",
                                    "recall", "iou",      "miou", "bleu", NULL};
/* They say which figure of a quantity this is, and leave its direction as it is. */
static const char *const qualifiers[] = {
    "train", "training", "val",    "valid", "validation", "test", "eval",  "dev",     "mean",
    "avg",   "average",  "median", "min",   "max",        "peak", "total", "final",   "best",
    "last",  "first",    "top",    "p",     "score",      "rate", "pct",   "percent", "macro",
    "micro", "epoch",    "step",   "usage", "used",       NULL};
/* More time saved, or more memory free, is no cost. */
static const char *const reversers[] = {
    "saved",    "saving", "savings",   "reduction", "improvement", "gain",    "remaining",
    "left",     "free",   "available", "avail",     "budget",      "limit",   "drop",
    "delta",    "diff",   "change",    "neg",       "negative",    "inverse", "uptime",
    "headroom", "slack",  "between",   NULL};
/* More of these a second is no gain. */
static const char *const mishaps[] = {
    "error",   "errors", "failed", "failures", "fail",        "timeouts", "misses", "faults",
    "dropped", "drops",  "lost",   "retries",  "retransmits", "rejected", "stalls", NULL};
/* What is counted, where a name such as tokens_s leaves out the "per". */
static const char *const counted[] = {
    "tokens",  "tok",    "toks",         "requests", "req",      "reqs",     "ops",   "op",
    "img",     "imgs",   "images",       "samples",  "examples", "it",       "iters", "iterations",
    "items",   "frames", "queries",      "rows",     "steps",    "events",   "msgs",  "messages",
    "packets", "words",  "transactions", "txn",      "txns",     "tx",       "msg",   "bit",
    "bits",    "kbit",   "mbit",         "gbit",     "gflop",    SIZE_UNITS, NULL};

static bool is_in(const char *word, const char *const *words)
{
    return word && g_strv_contains(words, word);
}

/* In lower case, with a slash as a word. Capitals divide words only as in maxLatencyMs. */
static GPtrArray *words_of(const char *name)
{
    g_autoptr(GString) spaced = g_string_new(NULL);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);

    for (const char *p = name; *p; p++) {
        bool starts_word =
            p - name > 1 && g_ascii_isupper(*p) && g_ascii_islower(p[-1]) && g_ascii_islower(p[1]);
        g_string_append(spaced, starts_word || *p == '/' ? " " : "");
        g_string_append_c(spaced, g_ascii_ispunct(*p) && *p != '/' ? ' ' : g_ascii_tolower(*p));
        g_string_append(spaced, *p == '/' ? " " : "");
    }

    /* An imported opsPerSecond has lost its capitals. */
    g_string_replace(spaced, "persec", " per sec", 0);

    g_auto(GStrv) pieces = text_split(spaced->str, " ");
    for (char **piece = pieces; *piece; piece++)
        g_ptr_array_add(words, g_strdup(*piece));
    return words;
}

static const char *word_from_end(const GPtrArray *words, guint back)
{
    return back < words->len ? words->pdata[words->len - 1 - back] : NULL;
}

static bool any_in(const GPtrArray *words, const char *const *list)
{
    for (guint i = 0; i < words->len; i++) {
        if (is_in(words->pdata[i], list))
            return true;
    }
    return false;
}

bool metric_has_word(const char *metric, const char *const *words)
{
    g_autoptr(GPtrArray) own = words_of(metric);
    return any_in(own, words);
}

/* A benchmark, a kernel or a group before the last dot can be called anything. */
static GPtrArray *own_words(const char *metric)
{
    const char *dot = strrchr(metric, '.');
    return words_of(dot && g_ascii_isalpha(dot[1]) && strlen(dot) > 4 ? dot + 1 : metric);
}

typedef enum { ENDS_OTHERWISE, ENDS_IN_TIME, ENDS_IN_RATE, ENDS_IN_EITHER } Ending;

/* "time/s" and "load_ms" are times, "req/s" and "tokens_s" rates, and "widgets_s" is either. */
static Ending ending_of(const GPtrArray *words)
{
    const char *last = word_from_end(words, 0), *before = word_from_end(words, 1);

    if (!is_in(last, WORDS(TIME_UNITS)))
        return ENDS_OTHERWISE;
    if (text_equal(before, "per"))
        return ENDS_IN_RATE;
    if (text_equal(before, "/"))
        return is_in(word_from_end(words, 2), WORDS(TIMES)) ? ENDS_IN_TIME : ENDS_IN_RATE;
    if (!before || any_in(words, WORDS(TIMES, "per")))
        return ENDS_IN_TIME;

    bool seconds = is_in(last, WORDS("s", "sec", "second"));
    if (seconds && is_in(before, counted) && !text_equal(before, "b"))
        return ENDS_IN_RATE;
    /* In mAP_s, the s is for small. */
    if (is_in(before, gains) || is_in(before, WORDS("speed", "rate", "ops", "transfer")))
        return ENDS_IN_EITHER;
    return seconds && g_str_has_suffix(before, "s") && !g_str_has_suffix(before, "ss")
               ? ENDS_IN_EITHER
               : ENDS_IN_TIME;
}

static const char *unit_of_rate(const GPtrArray *words)
{
    if (!is_in(word_from_end(words, 0), WORDS("s", "sec", "second")))
        return "";
    if (text_equal(word_from_end(words, 2), "bytes"))
        return "B/s";
    /* Otherwise the unit is in the name already. */
    return text_equal(word_from_end(words, 1), "per") &&
                   !is_in(word_from_end(words, 2), WORDS(SIZE_UNITS))
               ? "/s"
               : "";
}

const char *unit_from_name(const char *metric)
{
    const struct {
        const char *unit, *const *endings;
    } units[] = {
        {"s", WORDS("s", "sec", "secs", "second", "seconds", "time", "elapsed", "duration",
                    "runtime", "walltime")},
        {"ms", WORDS("ms", "msec", "millis", "milliseconds")},
        {"us", WORDS("us", "µs", "μs", "usec", "micros", "microseconds")},
        {"ns", WORDS("ns", "nsec", "nanos", "nanoseconds")},
        {"B", WORDS("rss", "bytes")},
        {"kB", WORDS("kb")},
        {"MB", WORDS("mb")},
        {"GB", WORDS("gb")},
        {"KiB", WORDS("kib")},
        {"MiB", WORDS("mib")},
        {"GiB", WORDS("gib")},
        {"Hz", WORDS("frequency")},
        {"°C", WORDS("temperature")},
    };
    g_autoptr(GPtrArray) words = own_words(metric);
    Ending ending = ending_of(words);

    if (g_str_has_suffix(metric, "time_with_module"))
        return "s";
    if (ending == ENDS_IN_RATE || ending == ENDS_IN_EITHER)
        return ending == ENDS_IN_RATE ? unit_of_rate(words) : "";
    if (text_equal(word_from_end(words, 0), "size") &&
        is_in(word_from_end(words, 1), WORDS("binary", "obj", "code")))
        return "B";
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (is_in(word_from_end(words, 0), units[i].endings))
            return units[i].unit;
    }
    return "";
}

/* "top1", "p99" and "50" qualify too, and map50 is a map. */
static char *stem_of(const char *word)
{
    size_t length = strlen(word);

    while (length && g_ascii_isdigit(word[length - 1]) && !text_equal(word, "f1"))
        length--;
    return g_strndup(word, length);
}

/* The last word that is no qualifier or unit says what the quantity is. */
static Direction direction_of_head(const GPtrArray *words, guint end)
{
    while (end-- > 0) {
        g_autofree char *word = stem_of(words->pdata[end]);
        if (is_in(word, gains))
            return DIRECTION_HIGHER;
        if (is_in(word, costs) || is_in(word, WORDS(TIME_UNITS)))
            return DIRECTION_LOWER;
        if (text_equal(word, "size") && end &&
            is_in(words->pdata[end - 1], WORDS("binary", "obj", "code")))
            return DIRECTION_LOWER;
        if (*word && !is_in(word, qualifiers) && !is_in(word, WORDS("/", SIZE_UNITS)))
            break;
    }
    return DIRECTION_UNKNOWN;
}

/* Of ms_per_token and ns/op, what stands before the "per" is the quantity. */
static guint end_of_quantity(const GPtrArray *words)
{
    for (guint i = 1; i + 1 < words->len; i++) {
        if (text_equal(words->pdata[i], "per") ||
            (text_equal(words->pdata[i], "/") &&
             is_in(words->pdata[i - 1], WORDS(TIME_UNITS, "allocs"))))
            return i;
    }
    return words->len;
}

static Direction direction_of_words(const char *metric, const GPtrArray *words)
{
    Ending ending = ending_of(words);

    if (g_str_has_suffix(metric, "time_with_module"))
        return DIRECTION_LOWER;
    if (any_in(words, reversers))
        return DIRECTION_UNKNOWN;
    if (ending == ENDS_IN_RATE)
        return any_in(words, costs) && !any_in(words, WORDS(SPEEDS)) ? DIRECTION_UNKNOWN
                                                                     : DIRECTION_HIGHER;
    if (ending == ENDS_IN_EITHER)
        return DIRECTION_UNKNOWN;
    if (ending == ENDS_IN_TIME || text_equal(word_from_end(words, 0), "time"))
        return DIRECTION_LOWER;

    guint end = end_of_quantity(words);
    /* instructions_per_cycle is one cost over another. */
    if (end < words->len &&
        is_in(word_from_end(words, 0), WORDS("cycle", "instruction", "watt", "joule", "dollar")))
        return DIRECTION_UNKNOWN;

    Direction head = direction_of_head(words, end);
    /* A speed may be that of memory, and a group that stands before a slash may be called time. */
    if (head == DIRECTION_HIGHER && is_in(word_from_end(words, 0), WORDS(SPEEDS)))
        return head;
    /* time_to_accuracy and accuracy_loss have a word of each kind. */
    return any_in(words, head == DIRECTION_HIGHER ? costs : gains) ? DIRECTION_UNKNOWN : head;
}

Direction direction_from_name(const char *metric)
{
    g_autoptr(GPtrArray) words = own_words(metric);
    Direction direction = direction_of_words(metric, words);

    return direction == DIRECTION_HIGHER && any_in(words, mishaps) ? DIRECTION_UNKNOWN : direction;
}

bool metric_defies_unit(const char *metric)
{
    return metric_has_word(metric, reversers) || metric_has_word(metric, mishaps);
}

bool is_time_unit(const char *unit)
{
    return is_in(unit, WORDS("s", "ms", "us", "ns"));
}

Direction direction_from_unit(const char *unit)
{
    g_autoptr(GPtrArray) words = words_of(unit);
    const char *first = words->len ? words->pdata[0] : NULL;

    if (is_in(first, WORDS(TIME_UNITS, "min", "h")))
        return DIRECTION_LOWER;
    return ending_of(words) == ENDS_IN_RATE || is_in(first, WORDS(SPEEDS, "bps"))
               ? DIRECTION_HIGHER
               : DIRECTION_UNKNOWN;
}

static bool tells_of_quality(const GPtrArray *words)
{
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = stem_of(words->pdata[i]);
        if ((is_in(word, gains) && !is_in(word, WORDS(SPEEDS))) ||
            is_in(word, WORDS("loss", "precision", "mae", "mse", "rmse", "ssim", "psnr", "score",
                              "reward", "ppl", "perplexity")))
            return true;
    }
    return false;
}

bool metric_is_resource(const char *metric)
{
    g_autoptr(GPtrArray) words = words_of(metric);
    const char *last = word_from_end(words, 0);

    if (tells_of_quality(words))
        return is_in(last, WORDS(TIMES)) || ending_of(words) == ENDS_IN_TIME;
    return ending_of(words) != ENDS_OTHERWISE ||
           (is_in(last, WORDS(SIZE_UNITS)) && !text_equal(last, "b")) ||
           any_in(words, WORDS(TIMES, TIME_UNITS, SPEEDS, MEMORY, "speed", "cycles", "instructions",
                               "power", "energy", "util", "utilization"));
}
