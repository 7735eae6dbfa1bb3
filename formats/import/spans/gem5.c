/* gem5.c: the `[STC Perf Tag]` records in the log of a patched gem5.
 *   13000: system.cpu1.ncp: [STC Perf Tag]
 * UnitName:vme,InstName:vadd,Event:InstInNCP,Status:start,InstId:55-20
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/warning.h"
#include "formats/import/spans/span_import.h"
#include "formats/import/text_lines.h"

#define TAG "[STC Perf Tag]"

enum {
    TICKS_PER_NS = 1000,
    USUAL_HZ = 1000 * 1000 * 1000,
};

struct record {
    struct pp_slice unit, name, event, status, id;
    uint64_t cpu;
    struct pp_mark mark;
};

struct log {
    struct pp_span_import import;
    struct pp_text_lines lines;
    uint64_t unknown_units, first_unknown_line;
    char first_unknown[64];
};

/* A spreadsheet leaves quotes around a cell. */
static struct pp_slice bare(struct pp_slice text)
{
    text = pp_slice_trim(text);
    pp_slice_take(&text, "\"");
    text.size -= text.size && text.at[text.size - 1] == '"';
    return pp_slice_trim(text);
}

static uint64_t cpu_of(struct pp_slice object)
{
    struct pp_slice rest = pp_slice_after(object, "cpu");
    uint64_t cpu = 0;
    bool is_number = rest.at && pp_slice_take_decimal(&rest, &cpu) &&
                     (!rest.size || rest.at[0] == '.' || rest.at[0] == ':');
    return is_number ? cpu : 0;
}

static void take_pair(struct record *record, struct pp_slice pair)
{
    const char *colon = memchr(pair.at, ':', pair.size);
    if (!colon)
        return;
    struct pp_slice key = bare((struct pp_slice){pair.at, (size_t)(colon - pair.at)});
    struct pp_slice value = bare(pp_slice_from(pair, (size_t)(colon - pair.at) + 1));
    value.size = PP_MIN(value.size, PP_SPAN_TEXT_SIZE - 1);
    if (pp_slice_is(key, "InstName")) {
        record->name = value;
    } else if (pp_slice_is(key, "Status")) {
        record->status = value;
    } else {
        if (pp_slice_is(key, "UnitName"))
            record->unit = value;
        else if (pp_slice_is(key, "Event"))
            record->event = value;
        else if (pp_slice_is(key, "InstId"))
            record->id = value;
        pp_mark_add_note(&record->mark, key, value);
    }
}

static bool parse(struct pp_slice line, struct pp_slice pairs, struct record *record)
{
    struct pp_slice head = bare((struct pp_slice){line.at, (size_t)(pairs.at - line.at)});
    if (!pp_slice_take_decimal(&head, &record->mark.time))
        return false;
    head = pp_slice_trim(head);
    if (!pp_slice_take(&head, ":"))
        return false;
    record->cpu = cpu_of(head);
    for (size_t start = 0, at = 0; at <= pairs.size; at++) {
        if (at < pairs.size && pairs.at[at] != ',' && pairs.at[at] != ';' && pairs.at[at] != '\t')
            continue;
        take_pair(record, (struct pp_slice){pairs.at + start, at - start});
        start = at + 1;
    }
    record->mark.kind = pp_slice_is(record->status, "start")  ? PP_MARK_START
                        : pp_slice_is(record->status, "stop") ? PP_MARK_STOP
                                                              : PP_MARK_POINT;
    return record->unit.size && record->name.size && record->event.size && record->status.size;
}

/* NULL for a unit that the format does not know. */
static const char *known_unit(const struct record *record)
{
    static const char *const by_event[][2] = {{"SysDMA", "sysdma"}, {"Sync", "sync"}, {"Issue", "mcu"}};
    static const char *const by_name[] = {"mme", "vme", "mte"};
    for (size_t i = 0; i < PP_COUNT(by_event); i++)
        if (pp_slice_is(record->event, by_event[i][0]))
            return by_event[i][1];
    for (size_t i = 0; i < PP_COUNT(by_name); i++)
        if (pp_slice_is(record->unit, by_name[i]))
            return by_name[i];
    return NULL;
}

static bool find_unit(struct log *log, struct record *record, pp_error *err)
{
    char group_name[32] = "global", unit_name[PP_SPAN_TEXT_SIZE];
    if (!pp_slice_is(record->event, "SysDMA"))
        snprintf(group_name, sizeof group_name, "cpu%" PRIu64, record->cpu);
    const char *unit = known_unit(record);
    if (!unit) {
        snprintf(unit_name, sizeof unit_name, "%.*s", (int)record->unit.size, record->unit.at);
        unit = unit_name;
        if (log->unknown_units++ == 0) {
            log->first_unknown_line = log->lines.number;
            snprintf(log->first_unknown, sizeof log->first_unknown, "%.63s", unit);
        }
    }
    uint32_t group = 0;
    return pp_span_import_group(&log->import, (struct pp_slice){group_name, strlen(group_name)}, group_name,
                                &group, err) &&
           pp_span_import_unit(&log->import, group, pp_hash_bytes(0, unit, strlen(unit)), unit,
                               &record->mark.unit, err);
}

static bool add_record(struct log *log, struct record *record, pp_error *err)
{
    struct pp_mark *mark = &record->mark;
    if (!find_unit(log, record, err))
        return false;
    mark->key = pp_hash_bytes(pp_hash_bytes(record->cpu, "", 1), record->event.at, record->event.size);
    if (record->id.size) {
        mark->pairing = PP_PAIR_ONLY;
        mark->key = pp_hash_bytes(mark->key, record->id.at, record->id.size);
    } else {
        mark->pairing = PP_PAIR_OLDEST;
        mark->key = pp_hash_bytes(pp_hash_bytes(mark->key, record->unit.at, record->unit.size),
                                  record->name.at, record->name.size);
    }

    /* Another stage of an instruction must not count towards its latency. */
    bool is_usual = pp_slice_is(record->event, "InstInNCP") || pp_slice_is(record->event, "Issue") ||
                    pp_slice_is(record->event, "Sync") || pp_slice_is(record->event, "SysDMA");
    char name[PP_SPAN_TEXT_SIZE];
    snprintf(name, sizeof name, "%.*s%s%.*s%s", (int)record->name.size, record->name.at, is_usual ? "" : " (",
             is_usual ? 0 : (int)record->event.size, record->event.at, is_usual ? "" : ")");
    return pp_span_import_add(&log->import, mark, name, err);
}

static bool read_records(struct log *log, pp_error *err)
{
    struct pp_text_lines *lines = &log->lines;
    for (struct pp_slice line; pp_text_lines_next(lines, &line, err);) {
        struct pp_slice pairs = pp_slice_after(line, TAG);
        struct record record = {0};
        if (!pairs.at)
            continue;
        /* A status that was cut would read as an instant's. */
        if (!parse(line, pairs, &record) ||
            (lines->is_unended && record.mark.kind == PP_MARK_POINT && !pp_slice_is(record.status, "once")))
            pp_text_lines_count_skipped(lines, line);
        else if (!add_record(log, &record, err))
            return false;
    }
    if (lines->failed)
        return false;
    if (!log->import.count) {
        pp_text_lines_refuse(lines, TAG " record that can be read", err);
        return lines->skipped ? false : pp_hint(err, "run the patched gem5 with --debug-flags=StcPerf");
    }
    pp_text_lines_warn(lines, 0, &log->import.notes);
    if (log->unknown_units)
        pp_event_list_add_text(&log->import.notes, PP_EVENT_WARNING, 0, PP_WARN_UNKNOWN_UNITS,
                               "%" PRIu64
                               " %s a unit other than mme, vme and mte, which gets lanes of its own; "
                               "the first is '%s', on line %" PRIu64,
                               log->unknown_units, log->unknown_units == 1 ? "record names" : "records name",
                               log->first_unknown, log->first_unknown_line);
    return pp_span_import_finish(&log->import, err);
}

static bool read_log(struct pp_input *input, pp_error *err)
{
    uint32_t clock_hz = input->options->clock_hz ? input->options->clock_hz : USUAL_HZ;
    struct log log = {.import = {.input = input, .ticks_per_ns = TICKS_PER_NS, .clock_hz = clock_hz},
                      .lines.stream = &input->stream};
    bool ok = read_records(&log, err);
    pp_span_import_free(&log.import);
    return ok;
}

/* Much other output may come before the first record. */
static bool is_log(const uint8_t *head, size_t size)
{
    return pp_slice_after(pp_text_head(head, size), TAG).at ||
           pp_slice_after(pp_text_head(head, size), "gem5 Simulator System").at;
}

const struct pp_input_reader pp_gem5_reader = {
    .format = {"gem5", "gem5 log", "a gem5 log with " TAG " records"},
    .is_text = true,
    .recognises = is_log,
    .read = read_log,
};
