#include "targets/counters/gate.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "symbols/by_name.h"
#include "symbols/variables.h"

enum {
    TEXT_SIZE = 512
};

static bool parse_address(const char *text, uint64_t *address)
{
    char *end;
    errno = 0;
    *address = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

/* "NAME", "NAME+OFFSET" or an address, whose size is then 0. */
static bool find_place(const struct pp_symbols *symbols, char *text, enum pp_symbol_kind kind,
                       uint64_t *address, uint32_t *size, pp_error *err)
{
    *size = 0;
    text = pp_text_trim(text);
    if (isdigit((unsigned char)*text))
        return parse_address(text, address) || pp_fail(err, PP_E_ARGUMENT, "'%.80s' is not an address", text);
    uint32_t offset = 0;
    char *plus = strrchr(text, '+');
    bool has_offset = plus && pp_parse_u32(pp_text_trim(plus + 1), &offset);
    if (has_offset)
        *plus = '\0';
    struct pp_named_symbol symbol;
    if (!pp_symbols_by_name(symbols, pp_text_trim(text), kind, &symbol, err))
        return false;
    *address = (uint64_t)symbol.address + offset;
    *size = has_offset ? 0 : symbol.size;
    return true;
}

/* Cuts a copy of `given` in two, and returns the second part; NULL unless both have something. */
static char *split(char text[TEXT_SIZE], const char *given, char mark)
{
    char *second = snprintf(text, TEXT_SIZE, "%s", given) < TEXT_SIZE ? strchr(text, mark) : NULL;
    if (!second)
        return NULL;
    *second++ = '\0';
    second = pp_text_trim(second + (mark == '=' && *second == '='));
    return *pp_text_trim(text) && *second && !strchr(second, mark) ? second : NULL;
}

static bool resolve_between(const char *given, const struct pp_symbols *symbols, struct pp_gate *gate,
                            pp_error *err)
{
    char text[TEXT_SIZE];
    char *second = split(text, given, ',');
    if (!second) {
        pp_fail(err, PP_E_ARGUMENT, "--between takes START,END, not '%.120s'", given);
        return pp_hint(err, "each is a function, a label or an address, like control_step,control_step+0x84");
    }
    uint64_t start, end;
    uint32_t size;
    if (!find_place(symbols, text, PP_SYMBOL_CODE, &start, &size, err) ||
        !find_place(symbols, second, PP_SYMBOL_CODE, &end, &size, err))
        return false;
    if (start > UINT32_MAX || end > UINT32_MAX || (start | end) & 1)
        return pp_fail(err, PP_E_ARGUMENT, "--between %.120s: no instruction can begin there", given);
    if (start == end)
        return pp_fail(err, PP_E_ARGUMENT, "--between %.120s starts and ends at the same address", given);
    *gate = (struct pp_gate){.kind = PP_GATE_BETWEEN, .start = (uint32_t)start, .end = (uint32_t)end};
    return true;
}

static bool refuse_value(const char *given, const struct pp_value_type *type, pp_error *err)
{
    struct pp_buffer names = {0};
    for (size_t i = 0; i < type->enumerator_count; i++)
        pp_buffer_printf(&names, "%s%s", i ? ", " : "give a whole number, or one of ",
                         type->enumerators[i].name);
    pp_fail(err, PP_E_ARGUMENT, "--while %.120s: that variable of %u bits cannot hold the value", given,
            8 * type->size);
    pp_hint(err, "%s", names.size ? pp_buffer_text(&names) : "give a number that fits its type");
    pp_buffer_free(&names);
    return false;
}

static bool set_condition(const char *given, const struct pp_variable *variable, const char *text,
                          struct pp_gate *gate, pp_error *err)
{
    struct pp_value_type type = variable->type;
    gate->size = type.size;
    if (variable->indirect || type.bit_count || !pp_value_is_scalar(&type) || type.size > 4 ||
        type.size == 3 || gate->address % type.size) {
        pp_fail(err, PP_E_ARGUMENT,
                "--while %.120s: that is no aligned number of 1, 2 or 4 bytes at a fixed address", given);
        return pp_hint(err, "name a member or an element, like motor.mode, or give a word's address");
    }
    if (!variable->typed && *text == '-')
        type.kind = PP_VALUE_SIGNED;
    uint64_t value;
    if (!pp_value_parse(&type, text, &value))
        return refuse_value(given, &type, err);
    gate->value = (uint32_t)value & UINT32_MAX >> (32 - 8 * type.size);
    return true;
}

static bool resolve_while(const char *given, struct pp_symbols *symbols, struct pp_gate *gate, pp_error *err)
{
    char text[TEXT_SIZE];
    char *value = split(text, given, '=');
    if (!value) {
        pp_fail(err, PP_E_ARGUMENT, "--while takes VAR=VALUE, not '%.120s'", given);
        return pp_hint(err,
                       "give a variable or a word's address, and a number or an enumerator, like mode=2");
    }
    *gate = (struct pp_gate){.kind = PP_GATE_WHILE};
    struct pp_variable variable = {.type.size = 4};
    char *name = pp_text_trim(text);
    uint32_t size;
    bool ok;
    if (isdigit((unsigned char)*name) || strchr(name, '+') || !symbols || !pp_symbols_elf_count(symbols)) {
        ok = find_place(symbols, name, PP_SYMBOL_DATA, &gate->address, &size, err);
    } else {
        ok = pp_variable_find(symbols, name, &variable, err);
        gate->address = variable.address;
    }
    ok = ok && set_condition(given, &variable, value, gate, err);
    pp_variable_free(&variable);
    return ok;
}

bool pp_gate_resolve(const struct pp_count_request *request, struct pp_symbols *symbols, struct pp_gate *gate,
                     pp_error *err)
{
    *gate = (struct pp_gate){0};
    if (request->between && request->condition)
        return pp_fail(err, PP_E_ARGUMENT, "--between and --while cannot go together");
    if (request->between)
        return resolve_between(request->between, symbols, gate, err);
    return !request->condition || resolve_while(request->condition, symbols, gate, err);
}
