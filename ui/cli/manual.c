#include "ui/cli/manual.h"

#include <string.h>

#include "base/array.h"
#include "ui/cli/option_table.h"
#include "ui/cli/output.h"

static const char OPENING[] =
    ".TH PROBEPROF 1 \"\" \"probeprof " PP_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\n"
    "probeprof \\- show where a microcontroller spends its time\n"
    ".SH SYNOPSIS\n"
    "\\fBprobeprof\\fR [\\fICOMMAND\\fR] [\\fIOPTIONS\\fR] ...\n"
    ".SH DESCRIPTION\n"
    "probeprof programs a chip's debug hardware through an ordinary probe, and samples or counts what the\n"
    "firmware does. Unless an option permits it, the firmware is not changed, stopped or reset.\n"
    ".PP\n"
    "Without a command it runs\n.BR top .\n"
    "Results go to standard output, and progress and warnings to standard error.\n";

static const char CLOSING[] =
    ".SH EXIT STATUS\n"
    "0 done, 1 failed, 2 wrong usage, 3 over budget.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n.B PROBEPROF_OPENOCD\n"
    "The HOST:PORT at which to look for a running OpenOCD, in place of localhost:6666.\n"
    ".TP\n.B PROBEPROF_USB\n"
    "If it is off, no USB probe is looked for.\n"
    ".TP\n.B XDG_STATE_HOME\n"
    "A target's old settings are noted in its folder probeprof, so that the next run can clean up.\n"
    ".SH FILES\n"
    ".TP\n.I probeprof.ini\n"
    "In the working directory: a project's usual options, by their long names.\n"
    ".SH EXAMPLES\n"
    ".EX\n"
    "probeprof demo\n"
    "probeprof app.elf\n"
    "probeprof record app.elf \\-\\-duration 10s \\-o run.ppr\n"
    "probeprof report run.ppr \\-\\-format json\n"
    ".EE\n"
    ".SH SEE ALSO\n"
    ".BR openocd (1).\n"
    "The full manual is installed in share/doc/probeprof.\n";

static void write_roff(struct pp_buffer *out, const char *font, const char *text)
{
    pp_buffer_printf(out, "\\&\\f%s", font);
    for (; *text; text++) {
        const char *escape = *text == '-'    ? "\\-"
                             : *text == '\\' ? "\\e"
                             : *text == '\'' ? "\\(aq"
                             : *text == '`'  ? "\\(ga"
                                             : NULL;
        pp_buffer_append(out, escape ? escape : text, escape ? strlen(escape) : 1);
    }
    pp_buffer_printf(out, "\\fR");
}

static void write_commands(struct pp_buffer *out)
{
    pp_buffer_printf(out, ".SH COMMANDS\n");
    struct pp_manual_command command;
    for (size_t i = 0; pp_manual_command(i, &command); i++) {
        pp_buffer_printf(out, ".TP\n\\fBprobeprof %s\\fR [\\fIOPTIONS\\fR] ", command.name);
        write_roff(out, "I", command.operands);
        pp_buffer_printf(out, "\n");
        write_roff(out, "R", command.purpose);
        pp_buffer_printf(out, "\n");
    }
    pp_buffer_printf(out,
                     ".TP\n\\fBprobeprof help\\fR [\\fICOMMAND\\fR|\\fBman\\fR|\\fBbash\\fR|\\fBzsh\\fR]\n"
                     "print a command's options, this page, or a shell's completion\n"
                     ".TP\n\\fBprobeprof \\-\\-version\\fR\nprint the version\n");
}

static void write_option(const struct pp_option *option, struct pp_buffer *out)
{
    pp_buffer_printf(out, ".TP\n");
    if (*option->letter) {
        write_roff(out, "B", option->letter);
        pp_buffer_printf(out, ", ");
    }
    write_roff(out, "B", option->name);
    if (option->value) {
        pp_buffer_printf(out, " ");
        write_roff(out, "I", option->value);
    }
    pp_buffer_printf(out, "\n");
    write_roff(out, "R", option->help);
    const char *lead = "\n.br\nFor ";
    struct pp_manual_command command;
    for (size_t i = 0; pp_manual_command(i, &command); i++) {
        if (option->commands & command.bit) {
            pp_buffer_printf(out, "%s%s", lead, command.name);
            lead = ", ";
        }
    }
    pp_buffer_printf(out, ".\n");
}

static void write_man_page(struct pp_buffer *out)
{
    pp_buffer_printf(out, "%s", OPENING);
    write_commands(out);
    pp_buffer_printf(out, ".SH OPTIONS\n");
    for (const struct pp_option *option = pp_option_table; option->name; option++)
        write_option(option, out);
    pp_buffer_printf(out, "%s", CLOSING);
}

static const struct topic {
    const char *name;
    void (*write)(struct pp_buffer *out);
} TOPICS[] = {{"man", write_man_page}, {"bash", pp_completion_for_bash}, {"zsh", pp_completion_for_zsh}};

bool pp_manual_has(const char *topic)
{
    for (size_t i = 0; topic && i < PP_COUNT(TOPICS); i++)
        if (strcmp(topic, TOPICS[i].name) == 0)
            return true;
    return false;
}

bool pp_manual_print(const char *topic, pp_error *err)
{
    struct pp_buffer text = {0};
    for (size_t i = 0; i < PP_COUNT(TOPICS); i++)
        if (strcmp(topic, TOPICS[i].name) == 0)
            TOPICS[i].write(&text);
    bool ok = pp_output_write(&text, NULL, err);
    pp_buffer_free(&text);
    return ok;
}
