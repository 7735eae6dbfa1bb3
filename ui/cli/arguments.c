#include "ui/cli/arguments.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "ui/cli/option_table.h"
#include "ui/cli/project_file.h"

bool pp_arguments_has_option(const char *name)
{
    for (size_t i = 0; pp_option_table[i].name; i++)
        if (strcmp(name, pp_option_table[i].name) == 0)
            return true;
    return false;
}

bool pp_arguments_add_default(struct pp_arguments *arguments, enum pp_command_bit bit,
                              const struct pp_option_set *earlier, const char *name, const char *value,
                              pp_error *err)
{
    for (size_t i = 0; pp_option_table[i].name; i++) {
        const struct pp_option *option = &pp_option_table[i];
        if (!(option->commands & bit) || strcmp(name, option->name) != 0 || earlier->has[i])
            continue;
        arguments->given.has[i] = true;
        void *field = (char *)arguments + option->offset;
        if (option->value)
            return option->read(option, field, value, err);
        static const char *const answers[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
        for (size_t answer = 0; answer < PP_COUNT(answers); answer++)
            if (strcasecmp(value, answers[answer]) == 0)
                return answer % 2 == 0 || option->read(option, field, NULL, err);
        return pp_fail(err, PP_E_ARGUMENT, "%s takes yes or no, not '%s'", name, value);
    }
    return true;
}

static bool refuse_unknown(const char *name, const char *command, unsigned bit, pp_error *err)
{
    const struct pp_option *nearest = NULL;
    size_t least_distance = 3;
    for (const struct pp_option *option = pp_option_table; option->name; option++) {
        if (strcmp(name, option->name) == 0 || strcmp(name, option->letter) == 0) {
            pp_fail(err, PP_E_ARGUMENT, "%s is no option of `%s`", name, command);
            return pp_hint(err, "`probeprof %s --help` lists its options", command);
        }
        size_t distance = pp_name_distance(name, option->name);
        if (option->commands & bit && distance < least_distance && strlen(name) > 2) {
            least_distance = distance;
            nearest = option;
        }
    }
    pp_fail(err, PP_E_ARGUMENT, "unknown option %s", name);
    return nearest ? pp_hint(err, "did you mean %s?", nearest->name)
                   : pp_hint(err, "`probeprof %s --help` lists the options", command);
}

/* Reads the option at `**words`, and its value, and leaves `*words` at the last word used. */
static bool read_option(struct pp_arguments *arguments, const char *command, unsigned bit, char ***words,
                        pp_error *err)
{
    const char *word = **words;
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    const char *value = word[length] ? word + length + (word[1] == '-') : NULL;
    for (const struct pp_option *option = pp_option_table; option->name; option++) {
        if (!(option->commands & bit) ||
            (strcmp(name, option->name) != 0 && strcmp(name, option->letter) != 0))
            continue;
        if (option->value && !value) {
            if (!(*words)[1])
                return pp_fail(err, PP_E_ARGUMENT, "%s needs a value: %s", name, option->value);
            value = *++*words;
        }
        arguments->given.has[option - pp_option_table] = true;
        return option->read(option, (char *)arguments + option->offset, value, err);
    }
    return refuse_unknown(word[1] == '-' || !value ? name : word, command, bit, err);
}

static bool check_combination(const struct pp_arguments *arguments, pp_error *err)
{
    const struct pp_time_range *range = &arguments->options.range;
    if (range->to_ns && range->to_ns <= range->from_ns)
        return pp_fail(err, PP_E_ARGUMENT, "--to (%g s) must be later than --from (%g s)",
                       (double)range->to_ns / 1e9, (double)range->from_ns / 1e9);
    const struct pp_count_request *counting = &arguments->options.counting;
    bool gated = counting->between || counting->condition;
    if (counting->for_power && gated)
        return pp_fail(err, PP_E_ARGUMENT,
                       "--power needs the whole time, so it cannot go with --between or --while");
    if (counting->sample_period &&
        (gated || counting->interval_ns || counting->for_power || arguments->alarms.count))
        return pp_fail(err, PP_E_ARGUMENT,
                       "--period takes samples and no counts, so it cannot go with --between, "
                       "--while, --interval, --alarm or --power");
    const char *probe = arguments->options.probe.spec;
    if (arguments->openocd_files.count && probe && strcasecmp(probe, "auto") != 0 &&
        strcasecmp(probe, "openocd") != 0)
        return pp_fail(err, PP_E_ARGUMENT, "-f starts an OpenOCD, so it cannot go with --probe %s", probe);
    return true;
}

bool pp_arguments_parse(struct pp_arguments *arguments, const char *command, enum pp_command_bit bit,
                        char **words, pp_error *err)
{
    *arguments = (struct pp_arguments){0};
    arguments->options.elf_paths = arguments->elfs.items;
    arguments->options.regions = arguments->regions.items;
    arguments->options.features.watches = arguments->watches.items;
    arguments->options.probe.openocd_files = arguments->openocd_files.items;
    struct pp_count_request *counting = &arguments->options.counting;
    counting->events = arguments->events.items;
    counting->event_files = arguments->event_files.items;
    counting->alarms = arguments->summary.counts.alarms = arguments->alarms.items;
    for (; *words; words++) {
        if (bit == PP_FOR_RECORD && strcmp(*words, "--") == 0) {
            if (!words[1])
                return pp_fail(err, PP_E_ARGUMENT, "a command must follow --");
            arguments->command = words + 1;
            break;
        }
        bool is_option = (*words)[0] == '-' && (*words)[1];
        if (!(is_option ? read_option(arguments, command, bit, &words, err)
                        : pp_word_list_add(&arguments->operands, *words, err)))
            return false;
    }
    arguments->options.features.branches |= arguments->options.features.mtb_buffer != NULL;
    if (!pp_project_file_apply(arguments, command, bit, err))
        return false;
    counting->for_power = arguments->summary.counts.power.given;
    return check_combination(arguments, err);
}

void pp_arguments_describe(enum pp_command_bit bit, struct pp_buffer *help)
{
    for (const struct pp_option *option = pp_option_table; option->name; option++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s%s%s %s", option->letter, option->letter[0] ? ", " : "    ",
                 option->name, option->value ? option->value : "");
        if (option->commands & bit)
            pp_buffer_printf(help, "  %-30s %s\n", usage, option->help);
    }
}
