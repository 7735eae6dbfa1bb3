/* completion.c: scripts that complete a command line in bash and in zsh. */
#include <ctype.h>
#include <string.h>

#include "api/inventory.h"
#include "formats/export.h"
#include "formats/input.h"
#include "ui/cli/manual.h"
#include "ui/cli/option_table.h"

static bool is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

/* Of "thread|handlers|NAME", the words in lower case. */
static void list_choices(const char *value, struct pp_buffer *words)
{
    for (const char *word = value; strchr(value, '|') && *word;) {
        size_t length = strcspn(word, "|");
        if (islower((unsigned char)*word))
            pp_buffer_printf(words, " %.*s", (int)length, word);
        word += length + (word[length] == '|');
    }
}

/* Each word comes after a blank. */
static void list_values(const struct pp_option *option, struct pp_buffer *words)
{
    pp_buffer_clear(words);
    if (is(option->value, "CHIP"))
        pp_inventory_target_names(words);
    else if (is(option->value, "PROBE"))
        pp_inventory_probe_names(words);
    else if (is(option->value, "FORMAT") && is(option->name, "--input-format"))
        for (size_t i = 0; pp_input_format(i); i++)
            pp_buffer_printf(words, " %s", pp_input_format(i)->name);
    else if (is(option->value, "FORMAT"))
        for (size_t i = 0; pp_export_format(i); i++)
            pp_buffer_printf(words, " %s", pp_export_format(i)->name);
    else
        list_choices(option->value, words);
}

static bool takes_file(const struct pp_option *option)
{
    return strstr(option->value, "FILE") || strchr(option->value, '/') ||
           (strchr(option->value, '.') && !strstr(option->value, "..."));
}

/* NULL if they are files. */
static const char *operand_words(const struct pp_manual_command *command)
{
    return is(command->name, "list") ? "targets probes events formats" : *command->operands ? NULL : "";
}

static void write_command_names(const char *separator, struct pp_buffer *out)
{
    struct pp_manual_command command;
    for (size_t i = 0; pp_manual_command(i, &command); i++)
        pp_buffer_printf(out, "%s%s", i ? separator : "", command.name);
}

static void write_bash_values(const struct pp_manual_command *command, struct pp_buffer *out)
{
    struct pp_buffer words = {0};
    for (const struct pp_option *option = pp_option_table; option->name; option++) {
        if (!(option->commands & command->bit) || !option->value)
            continue;
        list_values(option, &words);
        pp_buffer_printf(out, "    '%s %s'", command->name, option->name);
        if (*option->letter)
            pp_buffer_printf(out, " | '%s %s'", command->name, option->letter);
        pp_buffer_printf(out, ") words='%s' files=%s ;;\n", pp_buffer_text(&words),
                         takes_file(option) ? "yes" : "");
    }
    pp_buffer_free(&words);
}

static void write_bash_words(const struct pp_manual_command *command, struct pp_buffer *out)
{
    pp_buffer_printf(out, "        '%s -'*) words='", command->name);
    for (const struct pp_option *option = pp_option_table; option->name; option++)
        if (option->commands & command->bit)
            pp_buffer_printf(out, " %s", option->name);
    pp_buffer_printf(out, "' files= ;;\n");
    if (operand_words(command))
        pp_buffer_printf(out, "        '%s '*) words='%s' files= ;;\n", command->name,
                         operand_words(command));
}

void pp_completion_for_bash(struct pp_buffer *out)
{
    struct pp_manual_command command;
    pp_manual_command(0, &command);
    pp_buffer_printf(out,
                     "# Completion for probeprof in bash, as `probeprof help bash` prints it.\n"
                     "_probeprof() {\n"
                     "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}\n"
                     "    local command=%s words='' files=yes commands='",
                     command.name);
    write_command_names(" ", out);
    pp_buffer_printf(out, "'\n"
                          "    # The shell splits --option=value into three words.\n"
                          "    if [[ $word == = ]]; then\n"
                          "        word=\n"
                          "    elif [[ $before == = ]]; then\n"
                          "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                          "    fi\n"
                          "    if ((COMP_CWORD == 1)); then\n"
                          "        words=\"$commands help\"\n"
                          "    elif [[ \" $commands help \" == *\" ${COMP_WORDS[1]} \"* ]]; then\n"
                          "        command=${COMP_WORDS[1]}\n"
                          "    fi\n"
                          "    case \"$command $before\" in\n");
    for (size_t i = 0; pp_manual_command(i, &command); i++)
        write_bash_values(&command, out);
    pp_buffer_printf(out, "    *)\n        case \"$command $word\" in\n");
    for (size_t i = 0; pp_manual_command(i, &command); i++)
        write_bash_words(&command, out);
    pp_buffer_printf(out,
                     "        'help '*) words=\"$commands man bash zsh\" files= ;;\n"
                     "        esac\n"
                     "        ;;\n"
                     "    esac\n"
                     "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
                     "    if [[ $files ]]; then\n"
                     "        compopt -o filenames 2>/dev/null || true\n"
                     "        mapfile -t -O \"${#COMPREPLY[@]}\" COMPREPLY < <(compgen -f -- \"$word\")\n"
                     "    fi\n"
                     "}\n"
                     "complete -F _probeprof probeprof\n");
}

/* Inside single quotes, and inside a specification of _arguments. */
static void write_zsh_text(const char *text, struct pp_buffer *out)
{
    for (; *text; text++) {
        if (*text == '\'')
            pp_buffer_printf(out, "'\\''");
        else
            pp_buffer_printf(out, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void write_zsh_option(const struct pp_option *option, const char *name, struct pp_buffer *out)
{
    pp_buffer_printf(out, "            '*%s%s[", name, !option->value ? "" : name[1] == '-' ? "=" : "+");
    write_zsh_text(option->help, out);
    pp_buffer_printf(out, "]");
    if (option->value) {
        struct pp_buffer words = {0};
        list_values(option, &words);
        pp_buffer_printf(out, ":");
        write_zsh_text(option->value, out);
        if (words.size)
            pp_buffer_printf(out, ":(%s)", pp_buffer_text(&words) + 1);
        else
            pp_buffer_printf(out, ":%s", takes_file(option) ? "_files" : " ");
        pp_buffer_free(&words);
    }
    pp_buffer_printf(out, "' \\\n");
}

static void write_zsh_command(const struct pp_manual_command *command, struct pp_buffer *out)
{
    pp_buffer_printf(out, "    %s)\n        _arguments -S \\\n", command->name);
    for (const struct pp_option *option = pp_option_table; option->name; option++) {
        if (!(option->commands & command->bit))
            continue;
        write_zsh_option(option, option->name, out);
        if (*option->letter)
            write_zsh_option(option, option->letter, out);
    }
    if (operand_words(command))
        pp_buffer_printf(out, "            '1::what:(%s)'\n        ;;\n", operand_words(command));
    else
        pp_buffer_printf(out, "            '*:file:_files'\n        ;;\n");
}

void pp_completion_for_zsh(struct pp_buffer *out)
{
    struct pp_manual_command command;
    pp_manual_command(0, &command);
    pp_buffer_printf(out,
                     "#compdef probeprof\n"
                     "# Completion for probeprof in zsh, as `probeprof help zsh` prints it.\n"
                     "local command=%s\n"
                     "local -a known=(\n",
                     command.name);
    for (size_t i = 0; pp_manual_command(i, &command); i++) {
        pp_buffer_printf(out, "    '%s:", command.name);
        write_zsh_text(command.purpose, out);
        pp_buffer_printf(out, "'\n");
    }
    pp_buffer_printf(out, "    'help:list the options of a command'\n"
                          ")\n"
                          "if ((CURRENT == 2)); then\n"
                          "    _describe command known\n"
                          "else\n"
                          "    case $words[2] in\n    ");
    write_command_names("|", out);
    pp_buffer_printf(out, "|help)\n"
                          "        command=$words[2]\n"
                          "        shift words\n"
                          "        ((CURRENT--))\n"
                          "        ;;\n"
                          "    esac\n"
                          "fi\n"
                          "case $command in\n"
                          "    help) _describe command known ;;\n");
    for (size_t i = 0; pp_manual_command(i, &command); i++)
        write_zsh_command(&command, out);
    pp_buffer_printf(out, "esac\n");
}
