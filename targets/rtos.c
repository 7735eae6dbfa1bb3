#include "targets/rtos.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/embedded.h"
#include "base/ini.h"
#include "symbols/variables.h"

#define CORE_MARK "{core}"

enum {
    PATH_SIZE = 2 * PP_INI_LONGEST_LINE
};

extern const struct pp_embedded_file pp_rtos_files[];

enum key {
    NAME,
    SYMBOL,
    CURRENT,
    TASK_NAME,
    IDLE,
    IDLE_NAMES,
    IDLES_IN_PENDSV,
    KEY_COUNT
};

struct description {
    char values[KEY_COUNT][PP_INI_LONGEST_LINE];
};

struct found {
    char path[PATH_SIZE];
    uint32_t address;
    bool per_core;
};

static bool take_key(void *context, const char *section, const char *key, const char *value, pp_error *err)
{
    static const char *const keys[KEY_COUNT] = {"name", "symbol",     "current",        "task_name",
                                                "idle", "idle_names", "idles_in_pendsv"};
    struct description *description = context;
    for (size_t i = 0; i < KEY_COUNT && strcmp(section, "rtos") == 0; i++) {
        if (strcmp(key, keys[i]) == 0) {
            snprintf(description->values[i], sizeof description->values[i], "%s", value);
            return true;
        }
    }
    return pp_fail(err, PP_E_FORMAT, "[%s] has no key '%s'", section, key);
}

/* The first of several paths, with blanks between them, that the firmware has. */
static bool find_any(struct pp_symbols *symbols, const char *paths, unsigned core, struct found *found)
{
    for (size_t length; (length = strcspn(paths, " ")); paths += length + strspn(paths + length, " ")) {
        char word[PP_INI_LONGEST_LINE];
        snprintf(word, sizeof word, "%.*s", (int)length, paths);
        const char *mark = strstr(word, CORE_MARK);
        if (mark)
            snprintf(found->path, sizeof found->path, "%.*s%u%s", (int)(mark - word), word, core,
                     mark + strlen(CORE_MARK));
        else
            snprintf(found->path, sizeof found->path, "%s", word);
        struct pp_variable variable;
        if (!pp_variable_find(symbols, found->path, &variable, NULL))
            continue;
        found->address = variable.address;
        found->per_core = mark;
        pp_variable_free(&variable);
        return true;
    }
    return false;
}

static void find_naming(struct pp_symbols *symbols, const char *current, const char *member,
                        struct pp_rtos *rtos)
{
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s->%s", current, member);
    struct pp_variable name;
    if (!pp_variable_find(symbols, path, &name, NULL))
        return;
    rtos->naming = name.type.kind == PP_VALUE_TEXT      ? PP_NAME_INSIDE
                   : name.type.kind == PP_VALUE_POINTER ? PP_NAME_POINTED_TO
                                                        : PP_TASKS_UNNAMED;
    rtos->name_offset = name.address;
    rtos->name_size = name.type.size;
    pp_variable_free(&name);
}

static bool resolve(struct pp_symbols *symbols, const struct description *description, unsigned core,
                    struct pp_rtos *rtos, pp_error *err)
{
    *rtos = (struct pp_rtos){.idles_in_pendsv = strcmp(description->values[IDLES_IN_PENDSV], "yes") == 0};
    snprintf(rtos->name, sizeof rtos->name, "%.31s", description->values[NAME]);
    snprintf(rtos->idle_names, sizeof rtos->idle_names, "%.63s", description->values[IDLE_NAMES]);
    struct found current, idle;
    if (!find_any(symbols, description->values[CURRENT], core, &current)) {
        pp_fail(err, PP_E_UNSUPPORTED, "the ELF has %s, but does not say where %s is", rtos->name,
                current.path);
        return pp_hint(err, "build the kernel with -g too, which does not change the code");
    }
    rtos->current_address = current.address;
    rtos->per_core = current.per_core;
    find_naming(symbols, current.path, description->values[TASK_NAME], rtos);
    if (find_any(symbols, description->values[IDLE], core, &idle))
        rtos->idle_address = idle.address;
    return true;
}

bool pp_rtos_find(struct pp_symbols *symbols, unsigned core, struct pp_rtos *rtos, pp_error *err)
{
    if (!symbols || !pp_symbols_elf_count(symbols)) {
        pp_fail(err, PP_E_UNSUPPORTED, "the RTOS is recognised from the ELF, and there is none");
        return pp_hint(err, "give the firmware's ELF file");
    }
    char known[200] = "";
    for (const struct pp_embedded_file *file = pp_rtos_files; file->name; file++) {
        struct description description = {0};
        struct found symbol;
        if (!pp_ini_parse(file->text, file->size, file->name, take_key, &description, err))
            return false;
        if (find_any(symbols, description.values[SYMBOL], core, &symbol))
            return resolve(symbols, &description, core, rtos, err);
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%.31s",
                 !used          ? ""
                 : file[1].name ? ", "
                                : " or ",
                 description.values[NAME]);
    }
    pp_fail(err, PP_E_UNSUPPORTED, "the ELF has no %s", known);
    return pp_hint(err, "--exceptions shows what interrupts a main loop, and --watch can follow another "
                        "kernel's current task");
}

bool pp_rtos_names_idle(const struct pp_rtos *rtos, const char *task_name)
{
    const char *word = rtos->idle_names;
    for (size_t length; (length = strcspn(word, " ")); word += length + strspn(word + length, " "))
        if (strlen(task_name) == length && strncmp(word, task_name, length) == 0)
            return true;
    return false;
}
