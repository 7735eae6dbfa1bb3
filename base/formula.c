#include "base/formula.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_PENDING = 32
};

/* Operators wait here until one that binds no tighter comes. */
struct evaluation {
    struct pp_quantity values[MOST_PENDING + 1];
    char operators[MOST_PENDING];
    size_t value_count, operator_count;
    bool undefined;
};

void pp_formula_name(char *out, size_t size, const char *name)
{
    size_t length = strnlen(name, size - 1);
    for (size_t i = 0; i < length; i++)
        out[i] = (char)(name[i] == '-' ? '_' : tolower((unsigned char)name[i]));
    out[length] = '\0';
}

static unsigned reversed(enum pp_bound bound)
{
    return (bound & PP_AT_LEAST ? PP_AT_MOST : 0U) | (bound & PP_AT_MOST ? PP_AT_LEAST : 0U);
}

static void apply(struct evaluation *state)
{
    char sign = state->operators[--state->operator_count];
    struct pp_quantity right = state->values[--state->value_count];
    struct pp_quantity *left = &state->values[state->value_count - 1];
    state->undefined |= sign == '/' && right.value == 0;
    left->bound |= sign == '-' || sign == '/' ? reversed(right.bound) : right.bound;
    left->value = sign == '+'        ? left->value + right.value
                  : sign == '-'      ? left->value - right.value
                  : sign == '*'      ? left->value * right.value
                  : right.value == 0 ? 0
                                     : left->value / right.value;
}

static int precedence(char sign)
{
    return sign == '(' ? 0 : sign == '*' || sign == '/' ? 2 : 1;
}

static void reduce(struct evaluation *state, int least_precedence)
{
    while (state->operator_count &&
           precedence(state->operators[state->operator_count - 1]) >= least_precedence)
        apply(state);
}

/* Returns the text after the operand, or NULL if there is none. */
static const char *take_operand(struct evaluation *state, const char *text, pp_formula_lookup *lookup,
                                void *context)
{
    struct pp_quantity *operand = &state->values[state->value_count++];
    *operand = (struct pp_quantity){0};
    if (!isalpha((unsigned char)*text) && *text != '_')
        return pp_parse_decimal(text, &operand->value);
    int length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    char name[64];
    snprintf(name, sizeof name, "%.*s", length, text);
    pp_formula_name(name, sizeof name, name);
    state->undefined |= !lookup(context, name, operand);
    return text + length;
}

enum pp_formula_outcome pp_formula_evaluate(const char *formula, pp_formula_lookup *lookup, void *context,
                                            struct pp_quantity *result)
{
    struct evaluation state = {0};
    bool wants_operand = true;
    for (const char *text = formula; *(text += strspn(text, " \t"));) {
        if (wants_operand && *text != '(') {
            text = take_operand(&state, text, lookup, context);
            wants_operand = false;
            if (!text)
                return PP_FORMULA_MALFORMED;
        } else if (*text == ')') {
            reduce(&state, 1);
            if (!state.operator_count)
                return PP_FORMULA_MALFORMED;
            state.operator_count--;
            text++;
        } else if (state.operator_count < MOST_PENDING && (wants_operand || strchr("+-*/", *text))) {
            if (!wants_operand)
                reduce(&state, precedence(*text));
            state.operators[state.operator_count++] = *text++;
            wants_operand = true;
        } else {
            return PP_FORMULA_MALFORMED;
        }
    }
    if (wants_operand)
        return PP_FORMULA_MALFORMED;
    reduce(&state, 1);
    *result = state.values[0];
    return state.operator_count                          ? PP_FORMULA_MALFORMED
           : state.undefined || !isfinite(result->value) ? PP_FORMULA_UNDEFINED
                                                         : PP_FORMULA_OK;
}
