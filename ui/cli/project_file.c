#include "ui/cli/project_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/ini.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/text.h"

#define FILE_NAME "probeprof.ini"
#define LIVE_COMMANDS "top record stat doctor enable disable"
#define COMMANDS LIVE_COMMANDS " report diff check"

/* The file comes with a checkout, so it has only what starts no program, permits nothing on the target, and
 * names no file to write. */
static const char KEYS[] = "target core probe swo-from method clock baud rate speed exceptions tasks watch "
                           "itm-port max-halt events event-file interval between while alarm power duration "
                           "wait-reset until-text until timeout elf by awake region source-map no-source "
                           "budget baseline";

enum {
    LARGEST_FILE = 64 * 1024
};

struct reading {
    struct pp_arguments *arguments;
    const char *command;
    enum pp_command_bit bit;
    bool own_section; /* This pass takes the command's section, which comes before the common part. */
    struct pp_option_set earlier;
    size_t used;
};

static bool refuse_key(const char *key, const char *option, pp_error *err)
{
    if (pp_arguments_has_option(option) || pp_text_has_word("command f o", key)) {
        pp_fail(err, PP_E_FORMAT, "%s can only be given on the command line", key);
        return pp_hint(err, "this file never starts a program, permits a halt or names a file to write");
    }
    struct pp_nearest nearest = {0};
    char word[32];
    for (const char *next = KEYS; pp_text_next_word(&next, word, sizeof word);)
        pp_nearest_consider(&nearest, key, word);
    pp_fail(err, PP_E_FORMAT, "unknown key '%s'", key);
    return nearest.name[0] ? pp_hint(err, "did you mean %s?", nearest.name)
                           : pp_hint(err, "the keys are the names of options, such as target");
}

static bool check_entry(const char *section, const char *key, const char *option, const char *value,
                        pp_error *err)
{
    if (*section && !pp_text_has_word("probeprof " COMMANDS, section)) {
        pp_fail(err, PP_E_FORMAT, "unknown section [%s]", section);
        return pp_hint(err, "a section is [probeprof], or a command's name such as [record]");
    }
    if (!pp_text_has_word(KEYS, key))
        return refuse_key(key, option, err);
    /* A chip file lists writes to the target, which could stop it. */
    if (strcmp(key, "target") == 0 && strpbrk(value, "./\\"))
        return pp_fail(err, PP_E_FORMAT, "a chip file can only be given on the command line");
    return strcmp(key, "method") != 0 || strcasecmp(value, "halt") != 0 ||
           pp_fail(err, PP_E_FORMAT, "method halt can only be given on the command line");
}

static bool is_overruled(const struct reading *reading, const char *key)
{
    const struct pp_arguments *arguments = reading->arguments;
    bool live = pp_text_has_word(LIVE_COMMANDS, reading->command);
    if (strcmp(key, "probe") == 0)
        return arguments->openocd_files.count;
    if (strcmp(key, "elf") == 0 && live)
        return arguments->operands.count;
    /* A recording may be of an earlier build than the project's ELF, and of another board. */
    return !live && !reading->own_section && pp_text_has_word("elf core clock baud", key);
}

static const char *keep_value(struct reading *reading, const char *value, pp_error *err)
{
    size_t length = strlen(value);
    char *copy = reading->arguments->project_values + reading->used;
    if (length >= sizeof reading->arguments->project_values - reading->used) {
        pp_fail(err, PP_E_FORMAT, "the values are longer than %zu bytes in all",
                sizeof reading->arguments->project_values);
        return NULL;
    }
    memcpy(copy, value, length + 1);
    reading->used += length + 1;
    return copy;
}

static bool take_entry(void *context, const char *section, const char *typed, const char *value,
                       pp_error *err)
{
    struct reading *reading = context;
    char option[PP_INI_LONGEST_LINE + 3];
    snprintf(option, sizeof option, "--%s", typed + strspn(typed, "-"));
    for (char *blank = strpbrk(option, "_ "); blank; blank = strpbrk(blank, "_ "))
        *blank = '-';
    const char *key = option + 2;
    size_t used = reading->used;
    const char *kept = keep_value(reading, value, err);
    if (!kept || !check_entry(section, key, option, kept, err))
        return false;
    bool common = !*section || strcmp(section, "probeprof") == 0;
    if ((reading->own_section ? strcmp(section, reading->command) == 0 : common) &&
        !is_overruled(reading, key))
        return pp_arguments_add_default(reading->arguments, reading->bit, &reading->earlier, option, kept,
                                        err);
    reading->used = used;
    return true;
}

static bool read_pass(struct reading *reading, const struct pp_buffer *text, bool own_section, pp_error *err)
{
    reading->own_section = own_section;
    reading->earlier = reading->arguments->given;
    return pp_ini_parse(pp_buffer_text(text), text->size, FILE_NAME, take_entry, reading, err);
}

bool pp_project_file_apply(struct pp_arguments *arguments, const char *command, enum pp_command_bit bit,
                           pp_error *err)
{
    if (arguments->help || arguments->no_project_file || !pp_text_has_word(COMMANDS, command) ||
        !pp_path_is_regular(FILE_NAME))
        return true;
    struct reading reading = {.arguments = arguments, .command = command, .bit = bit};
    struct pp_buffer text = {0};
    bool ok = pp_file_load(FILE_NAME, LARGEST_FILE, &text, err) && read_pass(&reading, &text, true, err) &&
              read_pass(&reading, &text, false, err);
    pp_buffer_free(&text);
    return ok;
}
