#include "record/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs_draft.h"
#include "base/json_parse.h"
#include "base/json_print.h"
#include "base/notice.h"
#include "base/text.h"
#include "plan/types.h"
#include "record/renumber.h"
#include "table/cases.h"
#include "table/timer.h"

struct Journal {
    Fd fd;
    char *path;
    off_t length; /* of the whole lines */
    GString *line;
    gint64 last_sync;
};

/* A crash can cut the last line short, and a power cut can leave zeros in what was not synced. */
static off_t end_of_whole_lines(Fd fd)
{
    char block[65536];
    off_t end = 0, start = 0;

    for (ssize_t got; (got = pread(fd, block, sizeof block, start)) != 0; start += got) {
        if (got < 0)
            return -1;

        size_t text = strnlen(block, got);
        const char *last = memrchr(block, '\n', text);
        end = last ? start + (last - block) + 1 : end;
        if (text < (size_t)got)
            break;
    }
    return end;
}

/* Lines beyond a stretch of zeros cannot be resumed from, but they are not thrown away. */
static bool keep_torn_lines(const Journal *journal, GError **err)
{
    off_t torn = fs_size(journal->path) - journal->length;
    g_autoptr(GString) tail = fs_read_tail(journal->path, MAX(torn, 0));
    g_autofree char *path =
        g_strdup_printf("%s.torn-%lld", journal->path, (long long)journal->length);

    return !memchr(tail->str, '\n', tail->len) ||
           fs_write(path, tail->str, tail->len, FS_DURABLE, err);
}

Journal *journal_open(const char *dir, GError **err)
{
    g_autoptr(Journal) journal = g_new0(Journal, 1);

    journal->path = fs_join(dir, JOURNAL_FILE);
    journal->line = g_string_new(NULL);
    journal->last_sync = g_get_monotonic_time();
    journal->fd = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    journal->length = journal->fd < 0 ? -1 : end_of_whole_lines(journal->fd);
    if (journal->length >= 0 && !keep_torn_lines(journal, err))
        return NULL;
    if (journal->length < 0 || ftruncate(journal->fd, journal->length) != 0) {
        error_set_errno(err, "cannot open %s", journal->path);
        return NULL;
    }
    return g_steal_pointer(&journal);
}

void journal_free(Journal *journal)
{
    fd_close(journal->fd);
    g_free(journal->path);
    g_string_free(journal->line, true);
    g_free(journal);
}

bool journal_sync(Journal *journal, GError **err)
{
    bool synced = fdatasync(journal->fd) == 0 || errno == EINVAL;

    journal->last_sync = g_get_monotonic_time();
    return synced || fail_errno(err, "cannot write %s", journal->path);
}

bool journal_write(Journal *journal, const Run *run, GError **err)
{
    g_autoptr(cJSON) line = run_json(run);

    json_print_to(g_string_truncate(journal->line, 0), line, JSON_COMPACT);
    g_string_append_c(journal->line, '\n');
    if (!fs_write_all(journal->fd, journal->line->str, journal->line->len)) {
        error_set_errno(err, "cannot write %s", journal->path);
        (void)!ftruncate(journal->fd, journal->length);
        return false;
    }
    journal->length += (off_t)journal->line->len;
    return g_get_monotonic_time() - journal->last_sync < G_USEC_PER_SEC ||
           journal_sync(journal, err);
}

bool journal_each(const char *dir, RunVisitor *visit, void *data, GError **err)
{
    g_autofree char *path = fs_join(dir, JOURNAL_FILE), *text = NULL;

    if (!fs_check_line_lengths(path, JSON_MAX_BYTES, err))
        return false;

    g_autoptr(cJSON) line = NULL;
    g_autoptr(GArray) fields = NULL;
    g_autoptr(GString) before = g_string_new(NULL);
    FILE *file = fopen(path, "re");
    size_t room = 0;
    long number = 0;
    bool good = true;

    if (!file)
        return fail_errno(err, "cannot read %s", path);
    for (ssize_t length; good && (length = getline(&text, &room, file)) > 0;) {
        bool whole = text[length - 1] == '\n';
        number++;
        if (memchr(text, '\0', length)) {
            if (recording_is_finished(dir))
                good = fail(err, "%s: line %ld: it has been overwritten with zeros", path, number);
            else if (whole)
                warn("%s was torn at line %ld, as by a power cut; the runs from there on are left "
                     "out",
                     path, number);
            break;
        }
        if (!whole || !*g_strstrip(text))
            continue; /* a last line with no end is a write that a crash cut short */
        if (!line || !json_renumber(line, before->str, text)) {
            cJSON_Delete(line);
            line = json_parse(text, strlen(text), path, NULL);
            g_clear_pointer(&fields, g_array_unref);
            fields = run_fields_of(line);
        }
        g_string_assign(before, text);
        good =
            (line ? run_lend(fields, line, visit, data, err) : fail(err, "it is not valid JSON")) ||
            fail_in(err, "%s: line %ld: ", path, number);
    }
    good = good && (!ferror(file) || fail_errno(err, "cannot read %s", path));
    fclose(file);
    return good;
}

JournalTarget journal_target_of(Table *table, const char *experiment, RecordingHeader *header)
{
    guint first = table->variants->len, count = list_length(header->variants);
    return (JournalTarget){table, table_take_recording(table, experiment, header), first, count};
}

/* A run's output can be judged only once the baseline of its round has run too. */
static void amend(TableVariant *variant, const Row *amendment)
{
    for (guint i = variant->rows->len; i-- > 0;) {
        Row *row = variant_row(variant, i);
        if (row->round == amendment->round && row->warmup == amendment->warmup) {
            row->status = amendment->status;
            row->reason = amendment->reason;
            return;
        }
    }
}

static void note_output(TableVariant *variant, const Run *run)
{
    VariantDescription *description = variant->description;

    JSON_EACH (unit, cJSON_IsObject(run->units) ? run->units : NULL)
        variant_note_unit(variant, unit->string, cJSON_GetStringValue(unit));
    LIST_EACH (const char, metric, run->converted)
        texts_add_unique(&description->converted, metric);
    if (run->stdout_digest)
        variant_note_output(variant, run->stdout_digest);
    description->output_as_recorded |= run->as_recorded;
}

static void append_digest(char **digests, const char *digest)
{
    g_autofree char *before = *digests;
    *digests = g_strconcat(before ? before : "", digest, NULL);
}

static void note_unmoved(TableVariant *variant, const Run *run)
{
    LayoutInfo **info = &variant->description->layouts;

    JSON_EACH (file, cJSON_IsObject(run->unmoved) ? run->unmoved : NULL) {
        const char *digest = cJSON_IsString(file) ? file->valuestring : "";
        *info = *info ? *info : layout_info_new();
        if (!(*info)->reason || !(*info)->fixed || text_equal((*info)->fixed, (*info)->code)) {
            g_free((*info)->reason);
            (*info)->reason =
                g_strdup_printf("the runs load %s, which the command does not name", file->string);
        }
        append_digest(&(*info)->code, digest);
        append_digest(&(*info)->fixed, digest);
    }
}

static void note_usage(const JournalTarget *target, TableVariant *variant, const Usage *usage)
{
    if (usage && (guint)usage->same_as < target->variant_count)
        usage = table_variant(target->table, target->first_variant + usage->same_as)
                    ->description->usage;

    Usage *copy = usage && usage->same_as == -1 ? struct_copy(&usage_type, usage) : NULL;
    if (copy) {
        usage_free(variant->description->usage);
        variant->description->usage = copy;
    }
}

bool journal_add_run(const Run *run, void *data, GError **err)
{
    const JournalTarget *target = data;

    if (run->variant < 0 || (guint)run->variant >= target->variant_count)
        return fail(err, "\"variant\" is not one of the recording's %u", target->variant_count);
    if (run->status == ROW_STATUSES || run->round < 0)
        return fail(err, "\"status\" or \"round\" is missing or unknown");

    TableVariant *variant = table_variant(target->table, target->first_variant + run->variant);
    Row row = {.recording = target->recording,
               .point = variant->rows->len ? variant_row(variant, 0)->point
                                           : table_intern(target->table, variant_point(variant)),
               .reason = table_intern(target->table, run->reason),
               .round = run->round,
               .position = MAX(run->position, 0),
               .status = run->status,
               .warmup = run->warmup,
               .left_processes = run->strays != 0,
               .duet = run->duet,
               .layout = (unsigned)CLAMP(run->layout, 0, PLAN_MAX_LAYOUTS),
               .tree = run->memory_samples >= 0,
               .memory_samples = (guint8)CLAMP(run->memory_samples, 0, G_MAXUINT8),
               .step = run->step};
    if (run->amends) {
        amend(variant, &row);
        return true;
    }

    Recording *recording = table_recording(target->table, target->recording->index);
    if (row_counts(&row) && row.round >= recording->rounds && row.round < G_MAXINT)
        recording->rounds = row.round + 1;

    guint at = variant_add_row(variant, row);
    size_t gaps = variant_gaps(variant);
    JSON_EACH (metric, cJSON_IsObject(run->metrics) ? run->metrics : NULL)
        columns_set(&variant->metrics, metric->string, at, json_value(metric));
    timer_add_to_row(target->table, variant, at, run->timer);
    timer_add_to_row(target->table, variant, at, run->series);
    variant_add_cases(variant, at, run->cases);
    LIST_EACH (const char, metric, run->not_finite)
        columns_set(&variant->metrics, metric, at, INFINITY);
    note_unmoved(variant, run);
    note_usage(target, variant, run->usage);
    if (row.status == ROW_OK)
        note_output(variant, run);
    return table_count_gaps(target->table, variant_gaps(variant) - gaps, err);
}
