#include "targets/counters/gate.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "symbols/by_name.h"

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
static bool find_place(const struct pp_symbols *symbols, char *text, enum pp_symbol_kind kind, uint64_t *address,
                       uint32_t *size, pp_error *err)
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

static bool resolve_while(const char *given, const struct pp_symbols *symbols, struct pp_gate *gate,
                          pp_error *err)
{
    char text[TEXT_SIZE];
    char *value = split(text, given, '=');
    bool negative = value && *value == '-';
    uint32_t magnitude, size;
    if (!value || !pp_parse_u32(value + negative, &magnitude)) {
        pp_fail(err, PP_E_ARGUMENT, "--while takes VAR=VALUE, not '%.120s'", given);
        return pp_hint(err, "give a variable or a word's address, and a whole number, like mode=2");
    }
    *gate = (struct pp_gate){.kind = PP_GATE_WHILE};
    if (!find_place(symbols, text, PP_SYMBOL_DATA, &gate->address, &size, err))
        return false;
    gate->size = size ? size : 4;
    if ((gate->size != 1 && gate->size != 2 && gate->size != 4) || gate->address % gate->size) {
        pp_fail(err, PP_E_ARGUMENT, "--while %.120s: that is no aligned variable of 1, 2 or 4 bytes", given);
        return pp_hint(err, "for a word within a struct or array, write NAME+OFFSET");
    }
    uint32_t mask = UINT32_MAX >> (32 - 8 * gate->size);
    gate->value = (negative ? 0 - magnitude : magnitude) & mask;
    return magnitude <= (negative ? mask / 2 + 1 : mask) ||
           pp_fail(err, PP_E_ARGUMENT, "--while %.120s: a variable of %u bits cannot hold that", given,
                   8 * gate->size);
}

bool pp_gate_resolve(const struct pp_count_request *request, const struct pp_symbols *symbols,
                     struct pp_gate *gate, pp_error *err)
{
    *gate = (struct pp_gate){0};
    if (request->between && request->condition)
        return pp_fail(err, PP_E_ARGUMENT, "--between and --while cannot go together");
    if (request->between)
        return resolve_between(request->between, symbols, gate, err);
    return !request->condition || resolve_while(request->condition, symbols, gate, err);
}
