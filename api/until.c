#include "api/until.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "targets/cortex_m/data_memory.h"

bool pp_until_text_init(struct pp_until_text *until, const char *text, pp_error *err)
{
    until->text = text;
    until->length = strlen(text);
    return (until->length && until->length <= PP_LONGEST_CUE_TEXT) ||
           pp_fail(err, PP_E_ARGUMENT, "--until-text takes 1 to %d bytes", PP_LONGEST_CUE_TEXT);
}

bool pp_until_text_take(struct pp_until_text *until, const struct pp_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct pp_event *event = &batch->events[i];
        if (event->kind == PP_EVENT_GAP_BEGIN && event->detail == PP_GAP_RESET)
            memset(until->recent, 0, sizeof until->recent);
        if (event->kind != PP_EVENT_ITM_WRITE)
            continue;
        char *recent = until->recent[(event->detail >> 8) % PP_ITM_PORTS];
        for (unsigned byte = 0; byte < (event->detail & 0xFFU) && byte < sizeof event->value; byte++) {
            char next = (char)(event->value >> 8 * byte);
            if (!next) /* Padding of a wider write. */
                continue;
            memmove(recent, recent + 1, until->length - 1);
            recent[until->length - 1] = next;
            if (memcmp(recent, until->text, until->length) == 0)
                return true;
        }
    }
    return false;
}

bool pp_until_value_init(struct pp_until_value *until, const char *condition, struct pp_symbols *symbols,
                         pp_error *err)
{
    char text[256];
    bool fits = (size_t)snprintf(text, sizeof text, "%s", condition) < sizeof text;
    char *equals = strchr(text, '=');
    if (!fits || !equals || equals == text)
        return pp_fail(err, PP_E_ARGUMENT, "--until takes VAR=VALUE, not '%.120s'", condition);
    *equals = '\0';
    const char *name = pp_text_trim(text), *value = pp_text_trim(equals + 1 + (equals[1] == '='));
    if (!pp_variable_find(symbols, name, &until->variable, err))
        return false;
    struct pp_value_type *type = &until->variable.type;
    if (until->variable.indirect || !pp_value_is_scalar(type)) {
        pp_fail(err, PP_E_ARGUMENT, "--until: '%s' is no single number at a fixed address", name);
        return pp_hint(err, "name a member or an element, like tests.state");
    }
    if (!until->variable.typed && *value == '-')
        type->kind = PP_VALUE_SIGNED;
    return pp_value_parse(type, value, &until->value) ||
           pp_fail(err, PP_E_ARGUMENT, "--until: %s cannot have the value '%s'", name, value);
}

bool pp_until_value_poll(const struct pp_until_value *until, struct pp_probe *probe,
                         enum pp_until_reading *reading, pp_error *err)
{
    const struct pp_variable *variable = &until->variable;
    uint8_t bytes[8] = {0};
    bool readable = false;
    if (!pp_data_read(probe, variable->address, bytes, variable->type.size, &readable, err))
        return false;
    bool equal = pp_value_from_bytes(&variable->type, bytes) == until->value;
    *reading = !readable ? PP_UNTIL_UNREADABLE : equal ? PP_UNTIL_EQUAL : PP_UNTIL_OTHER;
    return true;
}
