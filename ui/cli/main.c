/* main.c: picks the command, and turns its outcome into an exit status. */
#include <locale.h>
#include <string.h>

#include "base/array.h"
#include "base/os/console.h"
#include "base/os/path.h"
#include "base/text.h"
#include "ui/cli/commands.h"
#include "ui/cli/manual.h"
#include "ui/cli/output.h"

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_OVER_BUDGET = 3,
};

static const struct command {
    const char *name, *operands, *purpose;
    enum pp_command_bit bit;
    bool (*run)(struct pp_arguments *arguments, pp_error *err);
} commands[] = {
    {"top", "app.elf | run.ppr", "show hotspots live, or browse a recording", PP_FOR_TOP, pp_command_top},
    {"record", "app.elf [-- COMMAND]", "sample into a recording, run.ppr by default", PP_FOR_RECORD,
     pp_command_record},
    {"stat", "[app.elf]", "count hardware events, to see why code is slow", PP_FOR_STAT, pp_command_stat},
    {"report", "INPUT", "print or export a recording or a capture", PP_FOR_REPORT, pp_command_report},
    {"enable", "[app.elf]", "turn SWO on, for a logic analyser", PP_FOR_ENABLE, pp_command_enable},
    {"disable", "", "put back what enable or a killed run left", PP_FOR_DISABLE, pp_command_disable},
    {"diff", "OLD.ppr NEW.ppr", "show what changed between two recordings", PP_FOR_DIFF, pp_command_diff},
    {"check", "run.ppr", "hold a recording to a budget, for CI", PP_FOR_CHECK, pp_command_check},
    {"doctor", "[app.elf]", "check the probe, the chip and the ELF", PP_FOR_DOCTOR, pp_command_doctor},
    {"demo", "", "show the live view on a virtual board", PP_FOR_DEMO, pp_command_demo},
    {"list", "WHAT", "show the targets, probes, events or formats", PP_FOR_LIST, pp_command_list},
};

bool pp_manual_command(size_t index, struct pp_manual_command *described)
{
    if (index >= PP_COUNT(commands))
        return false;
    const struct command *command = &commands[index];
    *described = (struct pp_manual_command){command->name, command->operands, command->purpose, command->bit};
    return true;
}

static void describe_program(struct pp_buffer *help)
{
    pp_buffer_printf(help,
                     "probeprof shows where a microcontroller spends its time, through its debug probe.\n\n"
                     "Usage: probeprof [COMMAND] [OPTIONS] ...    (without a command: top)\n\n");
    for (const struct command *command = commands; command < commands + PP_COUNT(commands); command++)
        pp_buffer_printf(help, "  %-7s %-20s %s\n", command->name, command->operands, command->purpose);
    pp_buffer_printf(help,
                     "\nExamples:\n"
                     "  probeprof app.elf      through the USB probe, or an OpenOCD that is running\n"
                     "  probeprof app.elf -f interface/stlink-dap.cfg -f target/stm32f1x.cfg\n"
                     "  probeprof record app.elf --duration 10s -o run.ppr\n"
                     "  probeprof report run.ppr --format json\n\n"
                     "`probeprof COMMAND --help` lists a command's options, and --version the version.\n"
                     "Exit status: 0 done, 1 failed, 2 wrong usage, 3 over budget.\n");
}

static bool print_help(const struct command *command, pp_error *err)
{
    struct pp_buffer help = {0};
    if (command) {
        pp_buffer_printf(&help, "Usage: probeprof %s [OPTIONS] %s\n  %s\n\nOptions:\n", command->name,
                         command->operands, command->purpose);
        pp_arguments_describe(command->bit, &help);
    } else {
        describe_program(&help);
    }
    bool ok = pp_output_write(&help, NULL, err);
    pp_buffer_free(&help);
    return ok;
}

static const struct command *find_command(const char *word, size_t most_distance)
{
    for (const struct command *command = commands; word && command < commands + PP_COUNT(commands); command++)
        if (pp_name_distance(word, command->name) <= most_distance)
            return command;
    return NULL;
}

/* A bare word that names no file is a mistyped command rather than an ELF. */
static bool check_first_word(const char *word, pp_error *err)
{
    if (word[0] == '-' || strpbrk(word, "./") || pp_path_exists(word))
        return true;
    const struct command *nearest = find_command(word, 1) ? find_command(word, 1) : find_command(word, 2);
    pp_fail(err, PP_E_ARGUMENT, "'%s' is neither a command nor a file", word);
    return nearest ? pp_hint(err, "did you mean `probeprof %s`?", nearest->name)
                   : pp_hint(err, "`probeprof --help` lists the commands");
}

static void announce(const char *text)
{
    pp_output_paragraph(stderr, "note: ", text);
}

static bool run(char **words, pp_error *err)
{
    if (strcmp(words[0], "--version") == 0)
        return puts("probeprof " PP_VERSION) >= 0 || pp_fail(err, PP_E_IO, "cannot write the output");
    if (strcmp(words[0], "help") == 0 && pp_manual_has(words[1]))
        return pp_manual_print(words[1], err);
    if (strcmp(words[0], "help") == 0)
        return print_help(find_command(words[1], 0), err);
    const struct command *named = find_command(words[0], 0);
    if (!named && !check_first_word(words[0], err))
        return false;
    const struct command *command = named ? named : &commands[0];
    struct pp_arguments arguments;
    if (!pp_arguments_parse(&arguments, command->name, command->bit, named ? words + 1 : words, err))
        return false;
    arguments.options.announce = announce;
    return arguments.help ? print_help(named, err)
                          : pp_output_prepare(&arguments, err) && command->run(&arguments, err);
}

int main(int count, char **words)
{
    /* Only the character set: numbers are always written with a point. */
    setlocale(LC_CTYPE, "");
    pp_console_survive_write_errors();
    if (count < 2) {
        struct pp_buffer help = {0};
        describe_program(&help);
        fputs(pp_buffer_text(&help), stderr);
        pp_buffer_free(&help);
        return EXIT_USAGE;
    }
    pp_error error = {0};
    if (run(words + 1, &error))
        return EXIT_DONE;
    pp_output_error(&error);
    if (error.code == PP_E_OVER_BUDGET)
        return EXIT_OVER_BUDGET;
    return error.code == PP_E_ARGUMENT ? EXIT_USAGE : EXIT_FAILED;
}
