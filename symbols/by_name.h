/* by_name.h: from a name that the user typed to an address, by the ELF files' symbol tables. */
#pragma once
#include "symbols/symbols.h"

enum pp_symbol_kind {
    PP_SYMBOL_CODE, /* A function or a label. */
    PP_SYMBOL_DATA,
};

struct pp_named_symbol {
    uint32_t address, size;
};

/* PP_E_ARGUMENT if there is none, with the nearest name as the hint, or if there are several. `symbols` may
 * be NULL. */
bool pp_symbols_by_name(const struct pp_symbols *symbols, const char *name, enum pp_symbol_kind kind,
                        struct pp_named_symbol *found, pp_error *err);
