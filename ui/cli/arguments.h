/* arguments.h: the command line, read into plain data. */
#pragma once
#include "api/options.h"
#include "base/buffer.h"
#include "formats/export.h"

/* Each option names the commands that take it. */
enum pp_command_bit {
    PP_FOR_TOP = 1 << 0,
    PP_FOR_RECORD = 1 << 1,
    PP_FOR_REPORT = 1 << 2,
    PP_FOR_DOCTOR = 1 << 3,
    PP_FOR_DEMO = 1 << 4,
    PP_FOR_LIST = 1 << 5,
    PP_FOR_STAT = 1 << 6,
    PP_FOR_ENABLE = 1 << 12,
    PP_FOR_DISABLE = 1 << 13,
};

struct pp_word_list {
    const char *items[33]; /* Ended by NULL. */
    size_t count;
};

struct pp_arguments {
    struct pp_options options;
    struct pp_summary_options summary;
    const struct pp_export_format *format; /* NULL if not given. */
    struct pp_export_options export;
    const char *output;
    struct pp_word_list operands, elfs, regions, source_maps, watches, openocd_files;
    struct pp_word_list events, event_files, alarms;
    bool help;
};

/* Options are never abbreviated, so that a new one cannot break a script. */
bool pp_arguments_parse(struct pp_arguments *arguments, const char *command, enum pp_command_bit bit,
                        char **words, pp_error *err);

void pp_arguments_describe(enum pp_command_bit bit, struct pp_buffer *help);

bool pp_word_list_add(struct pp_word_list *list, const char *word, pp_error *err);
