/* data_types.h: following members, elements and pointers through DWARF's types. */
#pragma once
#include <elfutils/libdw.h>

#include "symbols/variables.h"

/* Narrows `variable`, whose address and byte order are those of `entry`, to the part that `steps` names, and
 * fills in its type. `steps` is the end of `path`, from its first '.', '[' or "->" on. */
bool pp_data_follow(Dwarf_Die *entry, const char *path, const char *steps, struct pp_variable *variable,
                    pp_error *err);
