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
    PP_FOR_DIFF = 1 << 7,
    PP_FOR_CHECK = 1 << 8,
    PP_FOR_ENABLE = 1 << 12,
    PP_FOR_DISABLE = 1 << 13,
};

struct pp_word_list {
    const char *items[33]; /* Ended by NULL. */
    size_t count;
};

/* Options, by their place in the table. */
struct pp_option_set {
    bool has[160];
};

struct pp_arguments {
    struct pp_option_set given;
    char *const *command; /* The words after "--"; NULL if there is none. */
    const char *until_text, *until;
    uint64_t timeout_ns;
    bool wait_reset, no_project_file;
    char project_values[4096]; /* The texts that come from probeprof.ini. */
    struct pp_options options;
    struct pp_summary_options summary;
    const struct pp_export_format *format; /* NULL if not given. */
    struct pp_export_options export;
    const char *output, *report_path;
    struct pp_word_list operands, elfs, regions, source_maps, watches, openocd_files;
    struct pp_word_list events, event_files, alarms;
    const char *budget, *baseline, *junit, *diff_format;
    bool shows_noise;
    bool help;
};

/* Options are never abbreviated, so that a new one cannot break a script. */
bool pp_arguments_parse(struct pp_arguments *arguments, const char *command, enum pp_command_bit bit,
                        char **words, pp_error *err);

/* `name` is as in "--target". */
bool pp_arguments_has_option(const char *name);

/* Does nothing if the command lacks the option, or `earlier` has it. A flag's value is yes or no. */
bool pp_arguments_add_default(struct pp_arguments *arguments, enum pp_command_bit bit,
                              const struct pp_option_set *earlier, const char *name, const char *value,
                              pp_error *err);

void pp_arguments_describe(enum pp_command_bit bit, struct pp_buffer *help);

bool pp_word_list_add(struct pp_word_list *list, const char *word, pp_error *err);
