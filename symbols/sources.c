#include "symbols/listing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "symbols/source_path.h"
#include "symbols/source_text.h"

struct rule {
    char from[PP_PATH_SIZE], to[PP_PATH_SIZE];
};

struct source {
    char *name;
    struct pp_source_text text;
};

struct pp_sources {
    struct rule *rules; /* The longest `from` first. */
    size_t rule_count, rule_capacity;
    struct source *files;
    size_t file_count, file_capacity;
};

struct pp_sources *pp_sources_new(void)
{
    return calloc(1, sizeof(struct pp_sources));
}

void pp_sources_free(struct pp_sources *sources)
{
    if (!sources)
        return;
    for (size_t i = 0; i < sources->file_count; i++) {
        free(sources->files[i].name);
        pp_source_text_free(&sources->files[i].text);
    }
    free(sources->files);
    free(sources->rules);
    free(sources);
}

/* Files that were not found may be found under a new rule. */
static void forget_missing(struct pp_sources *sources)
{
    size_t kept = 0;
    for (size_t i = 0; i < sources->file_count; i++) {
        if (sources->files[i].text.line_count > 0)
            sources->files[kept++] = sources->files[i];
        else
            free(sources->files[i].name);
    }
    sources->file_count = kept;
}

/* A shell leaves a ~ alone in the middle of a word. */
static void expand_home(char expanded[PP_PATH_SIZE], const char *path)
{
    const char *home = path[0] == '~' && (path[1] == '/' || !path[1]) ? pp_environment("HOME") : NULL;
    snprintf(expanded, PP_PATH_SIZE, "%s%s", home ? home : "", home ? path + 1 : path);
}

bool pp_sources_map(struct pp_sources *sources, const char *rule, pp_error *err)
{
    const char *equals = strchr(rule, '=');
    if (!equals || equals == rule || !equals[1] || strlen(rule) >= PP_PATH_SIZE) {
        pp_fail(err, PP_E_ARGUMENT, "the source map \"%.120s\" is not of the form OLD=NEW", rule);
        return pp_hint(err, "name the folder where it was built, then the one here: 'C:\\work\\app=./app'");
    }
    struct rule added;
    expand_home(added.to, equals + 1);
    if (!pp_path_exists(added.to)) {
        pp_fail(err, PP_E_ARGUMENT, "the source map leads to %s, which does not exist", added.to);
        return pp_hint(err, "after the =, name the folder that holds the sources on this computer");
    }
    if (!PP_RESERVE(sources->rules, sources->rule_capacity, sources->rule_count + 1))
        return pp_fail_memory(err);

    char from[PP_PATH_SIZE];
    snprintf(from, sizeof from, "%.*s", (int)(equals - rule), rule);
    pp_source_path_tidy(added.from, from);

    size_t place = sources->rule_count++;
    for (; place > 0 && strlen(sources->rules[place - 1].from) < strlen(added.from); place--)
        sources->rules[place] = sources->rules[place - 1];
    sources->rules[place] = added;
    forget_missing(sources);
    return true;
}

static bool apply(const struct rule *rule, const char *path, char found[PP_PATH_SIZE])
{
    const char *rest = pp_source_path_under(path, rule->from);
    return rest &&
           snprintf(found, PP_PATH_SIZE, "%s%s%s", rule->to, rest[0] ? "/" : "", rest) < PP_PATH_SIZE &&
           pp_source_path_find(found);
}

static bool find(const struct pp_sources *sources, const char *file, char found[PP_PATH_SIZE])
{
    char tidy[PP_PATH_SIZE];
    char written[PP_PATH_SIZE];
    pp_source_path_tidy(tidy, file);
    snprintf(written, sizeof written, "%s", file);
    for (char *slash = written; (slash = strchr(slash, '\\'));)
        *slash = '/';

    /* Untidied too, so that a rule for "C:/app/mdk" reaches "C:/app/mdk/../src/main.c". */
    for (size_t i = 0; i < sources->rule_count; i++)
        if (apply(&sources->rules[i], tidy, found) || apply(&sources->rules[i], written, found))
            return true;
    /* As written first, since a ".." after a symbolic link does not undo it. */
    snprintf(found, PP_PATH_SIZE, "%s", pp_path_exists(written) ? written : tidy);
    return pp_source_path_find(found);
}

static const struct pp_source_text *text_of(struct pp_sources *sources, const char *file)
{
    for (size_t i = sources->file_count; i > 0; i--)
        if (strcmp(sources->files[i - 1].name, file) == 0)
            return &sources->files[i - 1].text;

    if (!PP_RESERVE(sources->files, sources->file_capacity, sources->file_count + 1))
        return NULL;
    struct source *source = &sources->files[sources->file_count];
    *source = (struct source){.name = strdup(file)};
    if (!source->name)
        return NULL;
    sources->file_count++;
    char path[PP_PATH_SIZE];
    if (find(sources, file, path))
        pp_source_text_load(&source->text, path);
    return &source->text;
}

const char *pp_sources_line(struct pp_sources *sources, const char *file, uint32_t line)
{
    const struct pp_source_text *text = file[0] && line > 0 ? text_of(sources, file) : NULL;
    return text ? pp_source_text_line(text, line) : NULL;
}
