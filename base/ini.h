/* ini.h: INI text as people save it: any line ending, a BOM, UTF-16, indentation, and any letter case. */
#pragma once
#include <stddef.h>

#include "base/error.h"

enum {
    PP_INI_LONGEST_LINE = 190
};

/* `section` and `key` are in lower case, and `value` has no quotes. A failure says what, not where. */
typedef bool pp_ini_handler(void *context, const char *section, const char *key, const char *value,
                            pp_error *err);

/* Stops at the first mistake, and names `origin` and the line. */
bool pp_ini_parse(const char *text, size_t size, const char *origin, pp_ini_handler *handler, void *context,
                  pp_error *err);

/* As it was typed, but for the blanks around each part. */
struct pp_ini_entry {
    const char *section, *key, *value;
    int line;
};

typedef bool pp_ini_reader(void *context, const struct pp_ini_entry *entry, pp_error *err);

/* The same, for files whose sections hold names. It also skips a title above the first section. */
bool pp_ini_read(const char *text, size_t size, const char *origin, pp_ini_reader *reader, void *context,
                 pp_error *err);
