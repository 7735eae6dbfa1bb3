#include "targets/counters/selection.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/formula.h"
#include "base/text.h"

enum {
    MOST_ASKED = PP_MOST_COUNTED - 2, /* The rest is for the clock and the passes. */
    WORD_SIZE = 200,
};

struct parser {
    struct pp_selection *selection;
    const struct pp_event_table *table;
    pp_error *err;
};

/* An event while its modifiers are read. */
struct draft {
    struct pp_selected_event event;
    const struct pp_table_event *entry; /* NULL for a number that has no name. */
    char name[WORD_SIZE], unit[WORD_SIZE];
};

const struct pp_event_filter *pp_event_filter(const struct pp_counted_event *event, const char *name)
{
    for (size_t i = 0; i < event->filter_count; i++)
        if (strcmp(event->filters[i].name, name) == 0)
            return &event->filters[i];
    return NULL;
}

static bool refuse_name(const struct parser *parser, const char *name)
{
    const struct pp_event_table *table = parser->table;
    struct pp_nearest nearest = {0};
    for (size_t i = 0; i < table->event_count; i++) {
        pp_nearest_consider(&nearest, name, table->events[i].name);
        const char *aliases = table->events[i].aliases;
        for (char alias[WORD_SIZE]; pp_text_next_word(&aliases, alias, sizeof alias);)
            pp_nearest_consider(&nearest, name, alias);
    }
    pp_fail(parser->err, PP_E_ARGUMENT, "'%.80s' is no event of the %s", name, table->description);
    if (!nearest.name[0])
        return pp_hint(parser->err, "give its number, or name it in a file for --event-file");
    return pp_hint(parser->err, "did you mean %s? `probeprof list events` describes them all%s", nearest.name,
                   table->takes_numbers ? ", and a number works too" : "");
}

static bool parse_number(const char *name, uint32_t *number)
{
    char hexadecimal[WORD_SIZE + 2];
    snprintf(hexadecimal, sizeof hexadecimal, "0x%s", name + 1);
    return pp_parse_u32(name[0] == 'r' ? hexadecimal : name, number);
}

static bool look_up(const struct parser *parser, struct draft *draft)
{
    const struct pp_event_table *table = parser->table;
    uint32_t *code = &draft->event.counted.code;
    draft->entry = pp_event_table_event(table, draft->name);
    if (!draft->entry) {
        if (!table->takes_numbers || !parse_number(draft->name, code))
            return refuse_name(parser, draft->name);
        if (*code < table->least_number || *code > table->most_number)
            return pp_fail(parser->err, PP_E_ARGUMENT, "the %s has no event %.40s: its numbers are %u to %u",
                           table->description, draft->name, table->least_number, table->most_number) ||
                   pp_hint(parser->err, "a number after r is hexadecimal; a plain one is decimal");
    }
    /* Where units differ, one number is several events. */
    for (size_t i = 0; !draft->entry && i < table->event_count; i++)
        if (table->events[i].number.given && table->events[i].number.value == *code &&
            !table->events[i].units[0])
            draft->entry = &table->events[i];
    draft->event.counted.counters = UINT32_MAX;
    if (!draft->entry)
        return true;
    snprintf(draft->name, sizeof draft->name, "%s", draft->entry->name);
    *code = draft->entry->number.value;
    draft->event.counted.counters = draft->entry->counters ? draft->entry->counters : UINT32_MAX;
    draft->event.sum = draft->entry->sum[0] ? draft->entry->sum : NULL;
    return true;
}

static bool refuse_filter(const struct parser *parser, const char *name)
{
    const struct pp_event_table *table = parser->table;
    struct pp_buffer known = {0};
    for (size_t i = 0; i < table->filter_count; i++)
        pp_buffer_printf(&known, " :%s%s", table->filters[i].name, table->filters[i].most.given ? "=N" : "");
    pp_fail(parser->err, PP_E_ARGUMENT, "the %s has no filter :%.40s", table->description, name);
    pp_hint(parser->err, "%s%s", known.size ? "its filters are" : "it has none, so leave it out",
            pp_buffer_text(&known));
    pp_buffer_free(&known);
    return false;
}

static bool check_fit(const struct parser *parser, const struct draft *draft,
                      const struct pp_table_filter *filter)
{
    const struct pp_counted_event *event = &draft->event.counted;
    if (draft->entry && pp_text_has_word(draft->entry->without, filter->name)) {
        pp_fail(parser->err, PP_E_ARGUMENT, "the hardware ignores :%s when it counts %s", filter->name,
                draft->name);
        return pp_hint(parser->err, "leave the filter out");
    }
    if (filter->events[0] && !pp_text_has_word(filter->events, draft->name)) {
        pp_fail(parser->err, PP_E_ARGUMENT, ":%s does not go with %s", filter->name, draft->name);
        return pp_hint(parser->err, "it is for %s", filter->events);
    }
    for (size_t i = 0; i < event->filter_count; i++) {
        const struct pp_table_filter *other = pp_event_table_filter(parser->table, event->filters[i].name);
        if (other == filter)
            return pp_fail(parser->err, PP_E_ARGUMENT, "%s has :%s twice", draft->name, filter->name);
        if (pp_text_has_word(filter->excludes, other->name) ||
            pp_text_has_word(other->excludes, filter->name))
            return pp_fail(parser->err, PP_E_ARGUMENT, "%s cannot have both :%s and :%s", draft->name,
                           other->name, filter->name);
    }
    return event->filter_count < PP_MOST_FILTERS ||
           pp_fail(parser->err, PP_E_ARGUMENT, "%s has more than %d filters", draft->name, PP_MOST_FILTERS);
}

/* Filters are kept in the table's order, so that :u:k and :k:u are one event. */
static bool add_filter(const struct parser *parser, struct draft *draft, const char *name, const char *value)
{
    const struct pp_table_filter *filter = pp_event_table_filter(parser->table, name);
    if (!filter)
        return refuse_filter(parser, name);
    struct pp_event_filter chosen = {0};
    memcpy(chosen.name, filter->name, sizeof chosen.name);
    if (value && !filter->most.given)
        return pp_fail(parser->err, PP_E_ARGUMENT, ":%s takes no value", filter->name);
    if (filter->most.given &&
        !(value && pp_parse_u32(value, &chosen.value) && chosen.value <= filter->most.value))
        return pp_fail(parser->err, PP_E_ARGUMENT, ":%s takes a value from 0 to %u, as in :%s=%u",
                       filter->name, filter->most.value, filter->name, PP_MIN(filter->most.value, 16));
    if (!check_fit(parser, draft, filter))
        return false;
    struct pp_counted_event *event = &draft->event.counted;
    size_t place = event->filter_count++;
    for (; place && pp_event_table_filter(parser->table, event->filters[place - 1].name) > filter; place--)
        event->filters[place] = event->filters[place - 1];
    event->filters[place] = chosen;
    event->filter_bits |= filter->bits.value;
    return true;
}

/* As in perf, :uk is :u:k. */
static bool is_run_of_letters(const struct pp_event_table *table, const char *word)
{
    for (const char *letter = word; *letter; letter++)
        if (!pp_event_table_filter(table, (char[]){*letter, '\0'}))
            return false;
    return *word && !pp_event_table_filter(table, word);
}

static bool add_modifier(const struct parser *parser, struct draft *draft, char mark, char *word)
{
    if (mark == '@') {
        if (!*word || draft->unit[0])
            return pp_fail(parser->err, PP_E_ARGUMENT, "%s takes one core or unit after @", draft->name);
        if (draft->entry && draft->entry->units[0] && !pp_text_has_word(draft->entry->units, word))
            return pp_fail(parser->err, PP_E_ARGUMENT, "%s is an event of %s only", draft->name,
                           draft->entry->units);
        snprintf(draft->unit, sizeof draft->unit, "%s", word);
        return true;
    }
    char *value = strchr(word, '=');
    if (value)
        *value++ = '\0';
    if (value || !is_run_of_letters(parser->table, word))
        return add_filter(parser, draft, word, value);
    for (const char *letter = word; *letter; letter++)
        if (!add_filter(parser, draft, (char[]){*letter, '\0'}, NULL))
            return false;
    return true;
}

static bool write_label(const struct parser *parser, struct draft *draft)
{
    struct pp_counted_event *event = &draft->event.counted;
    size_t size = sizeof event->label;
    size_t used = (size_t)snprintf(event->label, size, "%s", draft->name);
    for (size_t i = 0; i < event->filter_count && used < size; i++) {
        const struct pp_event_filter *filter = &event->filters[i];
        used +=
            (size_t)(pp_event_table_filter(parser->table, filter->name)->most.given
                         ? snprintf(event->label + used, size - used, ":%s=%u", filter->name, filter->value)
                         : snprintf(event->label + used, size - used, ":%s", filter->name));
    }
    return used < size ||
           pp_fail(parser->err, PP_E_ARGUMENT, "the event '%.60s...' is too long", event->label);
}

static void merge(struct pp_selected_event *kept, const struct pp_selected_event *again)
{
    if (again->role == PP_ROLE_SHOWN)
        kept->role = PP_ROLE_SHOWN;
    size_t used = strlen(kept->asked);
    if (!pp_text_has_word(kept->asked, again->asked))
        snprintf(kept->asked + used, sizeof kept->asked - used, " %.100s", again->asked);
    used = strlen(kept->units);
    if (!again->units[0])
        kept->units[0] = '\0';
    else if (used && !pp_text_has_word(kept->units, again->units))
        snprintf(kept->units + used, sizeof kept->units - used, " %.100s", again->units);
}

/* The count of events if it is not among them. */
static size_t index_of(const struct pp_selection *selection, const struct pp_selected_event *event)
{
    size_t index = 0;
    while (index < selection->count &&
           strcmp(selection->events[index].counted.label, event->counted.label) != 0)
        index++;
    return index;
}

static bool keep(const struct parser *parser, const struct pp_selected_event *event, pp_event_set *group)
{
    struct pp_selection *selection = parser->selection;
    size_t index = index_of(selection, event);
    if (index == MOST_ASKED)
        return pp_fail(parser->err, PP_E_ARGUMENT, "too many events: the limit is %d", MOST_ASKED);
    if (index == selection->count)
        selection->events[selection->count++] = *event;
    else
        merge(&selection->events[index], event);
    if (!event->sum)
        *group |= (pp_event_set)1 << index;
    return true;
}

/* `text` is an EVENT with no blanks. */
static bool read_event(const struct parser *parser, const char *text, enum pp_event_role role,
                       struct draft *draft)
{
    *draft = (struct draft){.event.role = role};
    size_t length = strcspn(text, ":@");
    if (!length)
        return pp_fail(parser->err, PP_E_ARGUMENT, "an event's name is missing before '%s'", text);
    snprintf(draft->name, sizeof draft->name, "%.*s", (int)length, text);
    snprintf(draft->event.asked, sizeof draft->event.asked, "%.*s", (int)strcspn(text, "@"), text);
    if (!look_up(parser, draft))
        return false;
    for (const char *mark = text + length; *mark; mark += 1 + length) {
        char word[WORD_SIZE];
        length = strcspn(mark + 1, ":@");
        snprintf(word, sizeof word, "%.*s", (int)length, mark + 1);
        if (!add_modifier(parser, draft, *mark, word))
            return false;
    }
    const char *units = draft->unit[0] || !draft->entry ? draft->unit : draft->entry->units;
    snprintf(draft->event.units, sizeof draft->event.units, "%.*s", (int)sizeof draft->event.units - 1,
             units);
    draft->event.is_clock =
        !draft->event.counted.filter_count && strcmp(draft->name, parser->table->clock) == 0;
    return write_label(parser, draft);
}

struct sum_terms {
    const struct parser *parser;
    const char *modifiers;
    pp_event_set *group;
    bool failed;
};

static bool add_term(void *context, const char *name, struct pp_quantity *quantity)
{
    (void)quantity;
    struct sum_terms *terms = context;
    char text[2 * WORD_SIZE];
    struct draft draft;
    snprintf(text, sizeof text, "%s%s", name, terms->modifiers);
    terms->failed = terms->failed || !read_event(terms->parser, text, PP_ROLE_TERM, &draft) ||
                    !keep(terms->parser, &draft.event, terms->group);
    return true;
}

static bool add_event(const struct parser *parser, const char *event, size_t length, const char *modifiers,
                      size_t modifiers_length, pp_event_set *group)
{
    char text[WORD_SIZE];
    if (length + modifiers_length >= sizeof text)
        return pp_fail(parser->err, PP_E_ARGUMENT, "the event '%.60s...' is too long", event);
    snprintf(text, sizeof text, "%.*s%.*s", (int)length, event, (int)modifiers_length, modifiers);
    pp_formula_name(text, sizeof text, text);
    struct draft draft;
    if (!read_event(parser, text, PP_ROLE_SHOWN, &draft) || !keep(parser, &draft.event, group))
        return false;
    pp_event_set *its_terms = &parser->selection->events[index_of(parser->selection, &draft.event)].terms;
    struct sum_terms terms = {parser, text + strcspn(text, ":@"), its_terms, false};
    struct pp_quantity unused;
    if (draft.event.sum)
        pp_formula_evaluate(draft.event.sum, add_term, &terms, &unused);
    *group |= *its_terms;
    return !terms.failed;
}

static bool add_group(const struct parser *parser, pp_event_set group)
{
    struct pp_selection *selection = parser->selection;
    for (size_t i = 0; i < selection->group_count; i++)
        if (selection->groups[i] == group)
            return true;
    if (selection->group_count == PP_COUNT(selection->groups))
        return pp_fail(parser->err, PP_E_ARGUMENT, "too many groups: the limit is %d", PP_MOST_COUNTED);
    selection->groups[selection->group_count++] = group;
    return true;
}

#define SEPARATORS ", \t\r\n"

static bool refuse_braces(const struct parser *parser, const char *list)
{
    pp_fail(parser->err, PP_E_ARGUMENT, "'%.120s' is not a list of events", list);
    return pp_hint(parser->err, "write it like 'cycles,{loads,stores}:u', in quotes; a group holds events, "
                                "and no other group");
}

static bool add_list(struct pp_selection *selection, const struct pp_event_table *table, const char *list,
                     pp_error *err)
{
    const struct parser parser = {selection, table, err};
    if (!list[strspn(list, SEPARATORS)])
        return refuse_braces(&parser, list);
    for (const char *item = list; *(item += strspn(item, SEPARATORS));) {
        bool braced = *item == '{';
        const char *end = item + braced + strcspn(item + braced, braced ? "{}" : SEPARATORS "{}");
        const char *modifiers = end + (braced && *end);
        size_t modifiers_length = strcspn(modifiers, SEPARATORS);
        if ((braced && *end != '}') || (modifiers_length && !(braced && strchr(":@", *modifiers))))
            return refuse_braces(&parser, list);
        pp_event_set group = 0;
        for (const char *event = item + braced; (event += strspn(event, SEPARATORS)) < end;) {
            size_t length = strcspn(event, SEPARATORS "}");
            if (!add_event(&parser, event, length, modifiers, modifiers_length, &group))
                return false;
            event += length;
        }
        if (!(group ? add_group(&parser, group) : refuse_braces(&parser, list)))
            return false;
        item = modifiers + modifiers_length;
    }
    return true;
}

/* Adds an event as a group of its own, unless it is in one already. */
static bool add_needed_event(const struct parser *parser, const char *text)
{
    pp_event_set group = 0, grouped = 0;
    for (size_t i = 0; i < parser->selection->group_count; i++)
        grouped |= parser->selection->groups[i];
    return add_event(parser, text, strlen(text), "", 0, &group) &&
           (!(group & ~grouped) || add_group(parser, group));
}

static bool add_factor(void *context, const char *name, struct pp_quantity *quantity)
{
    (void)quantity;
    struct sum_terms *terms = context;
    char text[2 * WORD_SIZE];
    snprintf(text, sizeof text, "%s%s", name, terms->modifiers);
    terms->failed = terms->failed || (strcmp(name, "seconds") != 0 && !add_needed_event(terms->parser, text));
    return true;
}

/* `text` names a metric or, if `may_be_event`, an event. */
static bool add_needs(const struct parser *parser, const char *text, bool may_be_event)
{
    size_t length = strcspn(text, ":@");
    for (size_t i = 0; i < parser->table->metric_count; i++) {
        const struct pp_table_metric *metric = &parser->table->metrics[i];
        if (strlen(metric->name) != length || strncmp(metric->name, text, length) != 0)
            continue;
        struct sum_terms terms = {.parser = parser, .modifiers = text + length};
        struct pp_quantity unused;
        pp_formula_evaluate(metric->formula, add_factor, &terms, &unused);
        return !terms.failed;
    }
    return !may_be_event || add_needed_event(parser, text);
}

static bool add_lists(struct pp_selection *selection, const struct pp_event_table *table,
                      const struct pp_count_request *request, pp_error *err)
{
    if (!pp_count_request_has_events(request)) {
        if (table->defaults.size)
            return add_list(selection, table, table->defaults.data, err);
        pp_fail(err, PP_E_ARGUMENT, "the %s has no default events", table->description);
        return pp_hint(err, "choose some with -e; `probeprof list events` describes them");
    }
    for (size_t i = 0; request->events[i]; i++)
        if (!add_list(selection, table, request->events[i], err))
            return false;
    return true;
}

bool pp_selection_add_request(struct pp_selection *selection, const struct pp_event_table *table,
                              const struct pp_count_request *request, pp_error *err)
{
    const struct parser parser = {selection, table, err};
    bool ok = add_lists(selection, table, request, err);
    for (size_t i = 0; ok && request->alarms && request->alarms[i]; i++) {
        char text[WORD_SIZE];
        pp_formula_name(text, sizeof text, request->alarms[i]);
        text[strcspn(text, "<>")] = '\0';
        const char *name = pp_text_trim(text);
        ok = (request->between && strcmp(name, "passes") == 0) || add_needs(&parser, name, true);
    }
    return ok && (!request->for_power ||
                  (add_needs(&parser, "sleep_share", false) && add_needs(&parser, "stall_share", false)));
}

void pp_selection_complete(struct pp_selection *selection, const struct pp_event_table *table,
                           enum pp_gate_kind gate, uint32_t pass_code)
{
    bool has_clock = false;
    for (struct pp_selected_event *event = selection->events; event < selection->events + selection->count;
         event++) {
        event->counted.gated = gate != PP_GATE_NONE;
        event->is_clock &= !event->counted.gated;
        has_clock |= event->is_clock;
    }
    if (gate == PP_GATE_BETWEEN)
        selection->events[selection->count++] = (struct pp_selected_event){
            .counted = {.label = "passes", .code = pass_code, .counters = UINT32_MAX},
            .role = PP_ROLE_PASSES};
    const struct parser parser = {selection, table, NULL};
    struct draft clock;
    if (!has_clock && read_event(&parser, table->clock, PP_ROLE_CLOCK, &clock))
        selection->events[selection->count++] = clock.event;
}
