#include "base/watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/bytes.h"

enum field {
    ADDRESS,
    KIND,
    SIZE,
    FIRST_BIT,
    BIT_COUNT,
    READS,
    WRITES,
    FIELD_COUNT
};

enum {
    ENUMERATORS_IN_PART = 12,
    MOST_ENUMERATORS = 20 * ENUMERATORS_IN_PART,
};

void pp_watch_announce(const struct pp_watch *watch, unsigned number, struct pp_event_list *events)
{
    const struct pp_value_type *type = &watch->type;
    uint16_t detail = (uint16_t)(number << PP_DATA_COMPARATOR_SHIFT);
    pp_event_list_add_text(events, PP_EVENT_WATCH, 0, detail, "%" PRIu32 " %u %" PRIu32 " %u %u %d %d %s",
                           watch->address, (unsigned)type->kind, type->size, type->first_bit, type->bit_count,
                           watch->reads, watch->writes, watch->name);
    struct pp_buffer part = {0};
    size_t count = PP_MIN(type->enumerator_count, MOST_ENUMERATORS);
    for (size_t i = 0; i < count; i++) {
        pp_buffer_printf(&part, "%" PRIu64 " %s ", type->enumerators[i].value, type->enumerators[i].name);
        if (i + 1 == count || (i + 1) % ENUMERATORS_IN_PART == 0) {
            pp_event_list_add_text(events, PP_EVENT_WATCH, 0, ++detail, "%s", pp_buffer_text(&part));
            pp_buffer_clear(&part);
        }
    }
    pp_buffer_free(&part);
}

static bool take_number(const char **text, uint64_t *number)
{
    char *end;
    *number = strtoull(*text, &end, 10);
    bool found = end > *text && *end == ' ';
    *text = end + found;
    return found;
}

static void take_description(struct pp_watch *watch, const char *text)
{
    uint64_t fields[FIELD_COUNT];
    for (size_t i = 0; i < FIELD_COUNT; i++)
        if (!take_number(&text, &fields[i]) || fields[i] > UINT32_MAX)
            return;
    const struct pp_value_type type = {(enum pp_value_kind)fields[KIND], (uint32_t)fields[SIZE],
                                       (uint8_t)fields[FIRST_BIT], .bit_count = (uint8_t)fields[BIT_COUNT]};
    if (fields[KIND] > PP_VALUE_POINTER || !pp_value_is_scalar(&type) ||
        fields[FIRST_BIT] + PP_MAX(fields[BIT_COUNT], 1) > 8 * fields[SIZE])
        return;
    pp_watch_free(watch);
    *watch = (struct pp_watch){"", (uint32_t)fields[ADDRESS], type, fields[READS], fields[WRITES]};
    snprintf(watch->name, sizeof watch->name, "%s", text);
}

static bool knows(const struct pp_value_type *type, uint64_t value)
{
    for (size_t i = 0; i < type->enumerator_count; i++)
        if (type->enumerators[i].value == value)
            return true;
    return false;
}

void pp_watch_assume(struct pp_watch *watch, unsigned number)
{
    if (*watch->name)
        return;
    snprintf(watch->name, sizeof watch->name, number < PP_FIRST_WATCH ? "[comparator %u]" : "[variable %u]",
             number);
    watch->type.size = 4;
}

bool pp_watch_take(struct pp_watch *watch, unsigned part, const char *text)
{
    struct pp_value_type *type = &watch->type;
    if (!part) {
        take_description(watch, text);
        return true;
    }
    if (!type->enumerators)
        type->enumerators = calloc(MOST_ENUMERATORS, sizeof *type->enumerators);
    for (uint64_t value;
         type->enumerators && type->enumerator_count < MOST_ENUMERATORS && take_number(&text, &value);) {
        size_t length = strcspn(text, " ");
        if (!knows(type, value)) {
            struct pp_enumerator *enumerator = &type->enumerators[type->enumerator_count++];
            enumerator->value = value;
            snprintf(enumerator->name, sizeof enumerator->name, "%.*s", (int)length, text);
        }
        text += length;
    }
    return type->enumerators;
}

void pp_watch_free(struct pp_watch *watch)
{
    free(watch->type.enumerators);
    watch->type.enumerators = NULL;
    watch->type.enumerator_count = 0;
}

void pp_watch_add_poll(struct pp_event_list *events, unsigned number, uint64_t time_ns, const uint8_t *bytes,
                       uint32_t size)
{
    if (size > 4)
        pp_event_list_add(events, PP_EVENT_POLLED_UPPER, time_ns, pp_get_le32(bytes + 4),
                          pp_data_detail(number, size, false));
    pp_event_list_add(events, PP_EVENT_POLLED_VALUE, time_ns, pp_get_le32(bytes),
                      pp_data_detail(number, size, false));
}
