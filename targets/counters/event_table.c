#include "targets/counters/event_table.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/embedded.h"
#include "base/formula.h"
#include "base/os/file.h"
#include "base/text.h"

extern const struct pp_embedded_file pp_event_files[];

enum {
    LARGEST_FILE = 1 << 20,
    MOST_ENTRIES = 1024, /* Events, or filters. */
    MOST_INCLUDES = 8,
};

struct reader {
    struct pp_event_table *table;
    unsigned depth;
    bool has_defaults; /* This file has begun its own default set. */
};

/* Each kind of entry begins with its name. */
static void *find_named(void *entries, size_t count, size_t size, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp((char *)entries + i * size, name) == 0)
            return (char *)entries + i * size;
    return NULL;
}

const struct pp_table_event *pp_event_table_event(const struct pp_event_table *table, const char *name)
{
    const struct pp_table_event *found = find_named(table->events, table->event_count, sizeof *found, name);
    for (size_t i = 0; !found && i < table->event_count; i++)
        if (pp_text_has_word(table->events[i].aliases, name))
            found = &table->events[i];
    return found;
}

const struct pp_table_filter *pp_event_table_filter(const struct pp_event_table *table, const char *name)
{
    const struct pp_table_filter *found =
        find_named(table->filters, table->filter_count, sizeof *found, name);
    for (size_t i = 0; !found && i < table->filter_count; i++)
        if (pp_text_has_word(table->filters[i].aliases, name))
            found = &table->filters[i];
    return found;
}

struct entries {
    void *pointer; /* To the array's pointer. */
    size_t *count, *capacity;
    size_t size, most, longest_name;
};

#define ENTRIES(table, kind, most, name_size)                                               \
    ((struct entries){&(table)->kind##s, &(table)->kind##_count, &(table)->kind##_capacity, \
                      sizeof *(table)->kind##s, most, (name_size)-1})

/* The entry of that name, made if need be. */
static void *entry_named(struct entries entries, const char *given, pp_error *err)
{
    char name[PP_TABLE_TEXT_SIZE];
    pp_formula_name(name, sizeof name, given);
    if (!islower((unsigned char)name[0]) || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] ||
        strlen(name) > entries.longest_name) {
        pp_fail(err, PP_E_FORMAT, "'%s' cannot be a name", given);
        pp_hint(err, "begin with a letter, and use up to %zu letters, digits, - and _", entries.longest_name);
        return NULL;
    }
    char *items;
    memcpy(&items, entries.pointer, sizeof items);
    char *entry = find_named(items, *entries.count, entries.size, name);
    if (entry)
        return entry;
    if (*entries.count == entries.most) {
        pp_fail(err, PP_E_FORMAT, "too many entries like '%s': the limit is %zu", name, entries.most);
        return NULL;
    }
    if (!pp_array_reserve(entries.pointer, entries.capacity, *entries.count + 1, entries.size)) {
        pp_fail_memory(err);
        return NULL;
    }
    memcpy(&items, entries.pointer, sizeof items);
    return memcpy(items + (*entries.count)++ * entries.size, name, strlen(name) + 1);
}

static bool read_text(void *field, const char *value, pp_error *err)
{
    (void)err;
    pp_text_printable(field, PP_TABLE_TEXT_SIZE, value);
    return true;
}

static bool read_names(void *field, const char *value, pp_error *err)
{
    read_text(field, value, err);
    pp_formula_name(field, PP_TABLE_TEXT_SIZE, field);
    return true;
}

static bool read_number(void *field, const char *value, pp_error *err)
{
    struct pp_table_number *number = field;
    number->given = pp_parse_u32(value, &number->value);
    return number->given || pp_fail(err, PP_E_FORMAT, "'%s' is not a number such as 72 or 0x48", value);
}

static bool read_counters(void *field, const char *value, pp_error *err)
{
    uint32_t *counters = field, counter;
    *counters = 0;
    for (char word[PP_TABLE_TEXT_SIZE]; pp_text_next_word(&value, word, sizeof word);) {
        if (!pp_parse_u32(word, &counter) || counter >= PP_MOST_COUNTERS)
            return pp_fail(err, PP_E_FORMAT, "'%s' is not a counter from 0 to %d", word,
                           PP_MOST_COUNTERS - 1);
        *counters |= 1U << counter;
    }
    return true;
}

static bool any_name(void *context, const char *name, struct pp_quantity *quantity)
{
    (void)context, (void)name, (void)quantity;
    return true;
}

static bool read_formula(void *field, const char *value, pp_error *err)
{
    struct pp_quantity result;
    if (pp_formula_evaluate(value, any_name, NULL, &result) != PP_FORMULA_MALFORMED)
        return read_text(field, value, err);
    pp_fail(err, PP_E_FORMAT, "'%s' is not a formula", value);
    return pp_hint(err, "join events and numbers with + - * / and brackets, like misses / (loads + stores)");
}

static const struct key {
    const char *section, *name;
    bool (*read)(void *field, const char *value, pp_error *err); /* NULL: read_table_key does it. */
    size_t offset;
} keys[] = {
    {"table", "description", read_text, offsetof(struct pp_event_table, description)},
    {"table", "clock", read_names, offsetof(struct pp_event_table, clock)},
    {"table", "default", NULL, 0},
    {"table", "numbers", NULL, 0},
    {"table", "include", NULL, 0},
    {"event", "number", read_number, offsetof(struct pp_table_event, number)},
    {"event", "description", read_text, offsetof(struct pp_table_event, description)},
    {"event", "aliases", read_names, offsetof(struct pp_table_event, aliases)},
    {"event", "counters", read_counters, offsetof(struct pp_table_event, counters)},
    {"event", "units", read_names, offsetof(struct pp_table_event, units)},
    {"event", "without", read_names, offsetof(struct pp_table_event, without)},
    {"event", "sum", read_formula, offsetof(struct pp_table_event, sum)},
    {"filter", "description", read_text, offsetof(struct pp_table_filter, description)},
    {"filter", "aliases", read_names, offsetof(struct pp_table_filter, aliases)},
    {"filter", "bits", read_number, offsetof(struct pp_table_filter, bits)},
    {"filter", "most", read_number, offsetof(struct pp_table_filter, most)},
    {"filter", "events", read_names, offsetof(struct pp_table_filter, events)},
    {"filter", "excludes", read_names, offsetof(struct pp_table_filter, excludes)},
    {"metric", "title", read_text, offsetof(struct pp_table_metric, title)},
    {"metric", "formula", read_formula, offsetof(struct pp_table_metric, formula)},
    {"metric", "unit", read_text, offsetof(struct pp_table_metric, unit)},
    {"metric", "cost", read_formula, offsetof(struct pp_table_metric, cost)},
    {"metric", "advice", read_text, offsetof(struct pp_table_metric, advice)},
};

static const struct key *find_key(const char *section, const char *name, pp_error *err)
{
    struct pp_nearest nearest = {0};
    for (const struct key *key = keys; key < keys + PP_COUNT(keys); key++) {
        if (strcmp(section, key->section) != 0)
            continue;
        if (strcmp(name, key->name) == 0)
            return key;
        pp_nearest_consider(&nearest, name, key->name);
    }
    if (nearest.name[0]) {
        pp_fail(err, PP_E_FORMAT, "unknown key '%s' in [%s]", name, section);
        pp_hint(err, "did you mean '%s'?", nearest.name);
    } else {
        pp_fail(err, PP_E_FORMAT, "'%s' is in %s section", name, *section ? "an unknown" : "no");
        pp_hint(err, "the sections are [events], [event NAME], [metric NAME], [filter NAME] and [table]");
    }
    return NULL;
}

static bool read_listed_event(struct pp_event_table *table, const char *name, const char *value,
                              pp_error *err)
{
    char number[PP_TABLE_TEXT_SIZE];
    pp_text_next_word(&value, number, sizeof number);
    struct pp_table_event *event =
        entry_named(ENTRIES(table, event, MOST_ENTRIES, PP_EVENT_NAME_SIZE), name, err);
    return event && read_number(&event->number, number, err) &&
           read_text(event->description, value + strspn(value, " \t,"), err);
}

static bool add_built_in(struct pp_event_table *table, const char *name, unsigned depth, pp_error *err);

static bool read_table_key(struct reader *reader, const char *name, const char *value, pp_error *err)
{
    struct pp_event_table *table = reader->table;
    if (strcmp(name, "include") == 0)
        return add_built_in(table, value, reader->depth + 1, err);
    if (strcmp(name, "default") == 0) {
        if (!reader->has_defaults)
            pp_buffer_clear(&table->defaults);
        pp_buffer_printf(&table->defaults, "%s%s", reader->has_defaults ? "," : "", value);
        reader->has_defaults = true;
        return !table->defaults.out_of_memory || pp_fail_memory(err);
    }
    char least[PP_TABLE_TEXT_SIZE];
    pp_text_next_word(&value, least, sizeof least);
    table->takes_numbers = pp_parse_u32(least, &table->least_number) &&
                           pp_parse_u32(value + strspn(value, " \t,"), &table->most_number);
    return table->takes_numbers || pp_fail(err, PP_E_FORMAT, "expected the LEAST and the GREATEST number");
}

static bool take_value(void *context, const char *section, const char *name, const char *value, pp_error *err)
{
    struct reader *reader = context;
    struct pp_event_table *table = reader->table;
    if (strcmp(section, "events") == 0)
        return read_listed_event(table, name, value, err);
    char kind[PP_TABLE_TEXT_SIZE];
    pp_text_next_word(&section, kind, sizeof kind);
    const struct key *key = find_key(kind, name, err);
    if (!key)
        return false;
    if (!key->read)
        return read_table_key(reader, name, value, err);
    struct entries entries =
        strcmp(kind, "event") == 0    ? ENTRIES(table, event, MOST_ENTRIES, PP_EVENT_NAME_SIZE)
        : strcmp(kind, "filter") == 0 ? ENTRIES(table, filter, MOST_ENTRIES, PP_FILTER_NAME_SIZE)
                                      : ENTRIES(table, metric, PP_MOST_METRICS, PP_EVENT_NAME_SIZE);
    char *entry = strcmp(kind, "table") == 0 ? (char *)table
                                             : entry_named(entries, section + strspn(section, " \t"), err);
    return entry && key->read(entry + key->offset, value, err);
}

static bool add_built_in(struct pp_event_table *table, const char *name, unsigned depth, pp_error *err)
{
    struct reader reader = {.table = table, .depth = depth};
    for (const struct pp_embedded_file *file = pp_event_files; file->name && depth < MOST_INCLUDES; file++)
        if (strcmp(file->name, name) == 0)
            return pp_ini_parse(file->text, file->size, name, take_value, &reader, err);
    return pp_fail(err, PP_E_FORMAT, "there is no built-in event table '%s'", name);
}

struct name_check {
    const struct pp_event_table *table;
    bool of_sum; /* Which adds up events that are counted, and nothing else. */
    char unknown[PP_EVENT_NAME_SIZE];
};

static bool check_name(void *context, const char *name, struct pp_quantity *quantity)
{
    (void)quantity;
    struct name_check *check = context;
    const struct pp_table_event *event =
        find_named(check->table->events, check->table->event_count, sizeof *event, name);
    if (check->of_sum ? !event || event->sum[0] : !event && strcmp(name, "seconds") != 0)
        snprintf(check->unknown, sizeof check->unknown, "%s", name);
    return true;
}

static bool check_formula(struct name_check check, const char *origin, const char *owner, const char *formula,
                          pp_error *err)
{
    struct pp_quantity result;
    pp_formula_evaluate(formula, check_name, &check, &result);
    if (!check.unknown[0])
        return true;
    pp_fail(err, PP_E_FORMAT, "%s: %s uses '%s', which is no %sevent", origin, owner, check.unknown,
            check.of_sum ? "counted " : "");
    return pp_hint(err, "use the first names in `probeprof list events`, with _ and not -");
}

static bool check_whole(const struct pp_event_table *table, const char *origin, pp_error *err)
{
    for (size_t i = 0; i < table->event_count; i++) {
        const struct pp_table_event *event = &table->events[i];
        if (!event->number.given && !event->sum[0])
            return pp_fail(err, PP_E_FORMAT, "%s: [event %s] has no number", origin, event->name);
        if (table->takes_numbers && event->number.given && event->number.value > table->most_number)
            return pp_fail(err, PP_E_FORMAT, "%s: %s has the number %u, and the chip's end at %u", origin,
                           event->name, event->number.value, table->most_number);
        if (!check_formula((struct name_check){.table = table, .of_sum = true}, origin, event->name,
                           event->sum, err))
            return false;
    }
    for (size_t i = 0; i < table->metric_count; i++) {
        const struct pp_table_metric *metric = &table->metrics[i];
        const struct name_check check = {.table = table};
        if (!metric->formula[0])
            return pp_fail(err, PP_E_FORMAT, "%s: [metric %s] has no formula", origin, metric->name);
        if (!check_formula(check, origin, metric->name, metric->formula, err) ||
            !check_formula(check, origin, metric->name, metric->cost, err))
            return false;
    }
    return true;
}

bool pp_event_table_add(struct pp_event_table *table, const char *origin, const char *text, size_t size,
                        pp_error *err)
{
    struct reader reader = {.table = table};
    return pp_ini_parse(text, size, origin, take_value, &reader, err) && check_whole(table, origin, err);
}

bool pp_event_table_load(struct pp_event_table *table, const char *name, const char *const *user_files,
                         pp_error *err)
{
    bool ok = add_built_in(table, name, 0, err) && check_whole(table, name, err);
    for (size_t i = 0; ok && user_files && user_files[i]; i++) {
        struct pp_buffer text = {0};
        ok = pp_file_load(user_files[i], LARGEST_FILE, &text, err) &&
             pp_event_table_add(table, user_files[i], pp_buffer_text(&text), text.size, err);
        pp_buffer_free(&text);
    }
    return ok;
}

void pp_event_table_free(struct pp_event_table *table)
{
    pp_buffer_free(&table->defaults);
    free(table->events);
    free(table->filters);
    free(table->metrics);
    *table = (struct pp_event_table){0};
}
