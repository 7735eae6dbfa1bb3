/* formula.h: arithmetic on named quantities, which may be known only as bounds. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum pp_bound {
    PP_EXACT = 0,
    PP_AT_LEAST = 1,
    PP_AT_MOST = 2,
    PP_ROUGHLY = PP_AT_LEAST | PP_AT_MOST, /* It may be off either way. */
};

struct pp_quantity {
    double value;
    enum pp_bound bound;
};

enum pp_formula_outcome {
    PP_FORMULA_OK,
    PP_FORMULA_UNDEFINED, /* A name has no value, or a divisor is 0. */
    PP_FORMULA_MALFORMED,
};

/* False if the name has no value. */
typedef bool pp_formula_lookup(void *context, const char *name, struct pp_quantity *quantity);

/* + - * / and brackets, on decimal numbers and names. Every name is looked up, in lower case, as far as the
 * formula is well formed. Bounds are carried through for factors that are not negative. */
enum pp_formula_outcome pp_formula_evaluate(const char *formula, pp_formula_lookup *lookup, void *context,
                                            struct pp_quantity *result);

/* Copies a name as formulas and event tables spell it: in lower case, with _ for -. `out` may be `name`. */
void pp_formula_name(char *out, size_t size, const char *name);
