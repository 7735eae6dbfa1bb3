#include "profile/gate/budget.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/buffer.h"
#include "base/text.h"

static const struct key {
    const char *name;
    enum pp_subject subject;
    enum pp_rule_kind kind;
    enum pp_aspect aspect;
} KEYS[] = {
    {"max_load", PP_SUBJECT_CPU, PP_RULE_LIMIT, PP_ASPECT_SHARE},
    {"max_increase", PP_SUBJECT_CPU, PP_RULE_INCREASE, PP_ASPECT_SHARE},
    {"max_share", PP_SUBJECT_FUNCTION, PP_RULE_LIMIT, PP_ASPECT_SHARE},
    {"max_increase", PP_SUBJECT_FUNCTION, PP_RULE_INCREASE, PP_ASPECT_SHARE},
    {"max_cycles", PP_SUBJECT_EXCEPTION, PP_RULE_LIMIT, PP_ASPECT_MAX_CYCLES},
    {"max_own_cycles", PP_SUBJECT_EXCEPTION, PP_RULE_LIMIT, PP_ASPECT_MAX_OWN_CYCLES},
    {"max_mean_cycles", PP_SUBJECT_EXCEPTION, PP_RULE_LIMIT, PP_ASPECT_MEAN_CYCLES},
    {"max_per_second", PP_SUBJECT_EXCEPTION, PP_RULE_LIMIT, PP_ASPECT_PER_SECOND},
    {"max_share", PP_SUBJECT_EXCEPTION, PP_RULE_LIMIT, PP_ASPECT_SHARE},
    {"max_increase", PP_SUBJECT_EXCEPTION, PP_RULE_INCREASE, PP_ASPECT_SHARE},
    {"max_share", PP_SUBJECT_TASK, PP_RULE_LIMIT, PP_ASPECT_SHARE},
    {"max_increase", PP_SUBJECT_TASK, PP_RULE_INCREASE, PP_ASPECT_SHARE},
    {"max_per_second", PP_SUBJECT_COUNTER, PP_RULE_LIMIT, PP_ASPECT_PER_SECOND},
    {"max_increase", PP_SUBJECT_COUNTER, PP_RULE_INCREASE, PP_ASPECT_PER_SECOND},
    {"min_samples", PP_SUBJECT_QUALITY, PP_RULE_MIN_SAMPLES, PP_ASPECT_SHARE},
    {"max_lost", PP_SUBJECT_QUALITY, PP_RULE_MAX_LOST, PP_ASPECT_SHARE},
    {"max_margin", PP_SUBJECT_QUALITY, PP_RULE_MAX_MARGIN, PP_ASPECT_SHARE},
};

enum {
    TEXT_SIZE = PP_INI_LONGEST_LINE + 1
};

static bool takes_percentage(const struct pp_rule *rule)
{
    return rule->kind == PP_RULE_INCREASE ||
           (rule->aspect == PP_ASPECT_SHARE && rule->kind != PP_RULE_MIN_SAMPLES);
}

static void copy_unquoted(char out[TEXT_SIZE], const char *text)
{
    size_t length = strlen(text);
    size_t quoted = length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0];
    snprintf(out, TEXT_SIZE, "%.*s", (int)(length - 2 * quoted), text + quoted);
}

static bool read_section(struct pp_rule *rule, const char *section, pp_error *err)
{
    if (!*section)
        return pp_fail(err, PP_E_FORMAT,
                       "a limit needs a section above it, such as [cpu] or [function NAME]");
    char word[TEXT_SIZE];
    size_t length = strcspn(section, " \t:");
    snprintf(word, sizeof word, "%.*s", (int)length, section);
    const char *name = section + length + strspn(section + length, " \t");
    name += name[0] == ':' && name[1] != ':';
    copy_unquoted(rule->pattern, name + strspn(name, " \t"));
    pp_text_printable(rule->pattern, sizeof rule->pattern, rule->pattern);

    rule->subject = strcasecmp(word, "interrupt") == 0 ? PP_SUBJECT_EXCEPTION : PP_SUBJECTS;
    for (enum pp_subject subject = 0; subject < PP_SUBJECTS; subject++)
        if (strcasecmp(word, pp_subject_name(subject)) == 0)
            rule->subject = subject;
    if (rule->subject == PP_SUBJECTS) {
        pp_fail(err, PP_E_FORMAT, "[%s] is no section of a budget", section);
        return pp_hint(err, "there are [cpu], [function NAME], [exception NAME], [task NAME], [counter NAME] "
                            "and [quality]");
    }
    bool is_named = rule->subject != PP_SUBJECT_CPU && rule->subject != PP_SUBJECT_QUALITY;
    if (is_named && !rule->pattern[0])
        return pp_fail(err, PP_E_FORMAT, "[%s] needs a name, or * for every one: [%s NAME]", word, word);
    return is_named || !rule->pattern[0] || pp_fail(err, PP_E_FORMAT, "[%s] takes no name", word);
}

/* "Max Load" and "max-load" are max_load. */
static bool same_letters(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t_-");
        b += strspn(b, " \t_-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool read_key(struct pp_rule *rule, const char *name, pp_error *err)
{
    for (const struct key *key = KEYS; key < KEYS + PP_COUNT(KEYS); key++) {
        if (key->subject == rule->subject && same_letters(name, key->name)) {
            rule->key = key->name;
            rule->kind = key->kind;
            rule->aspect = key->aspect;
            return true;
        }
    }
    struct pp_buffer known = {0};
    const char *nearest = NULL;
    for (const struct key *key = KEYS; key < KEYS + PP_COUNT(KEYS); key++) {
        if (key->subject != rule->subject)
            continue;
        pp_buffer_printf(&known, "%s%s", known.size ? ", " : "", key->name);
        nearest = pp_name_distance(name, key->name) <= 2 ? key->name : nearest;
    }
    pp_fail(err, PP_E_FORMAT, "'%s' is no key of [%s]", name, pp_subject_name(rule->subject));
    if (nearest)
        pp_hint(err, "did you mean %s?", nearest);
    else
        pp_hint(err, "it takes %s", pp_buffer_text(&known));
    pp_buffer_free(&known);
    return false;
}

static bool is_group_of_three(const char *text)
{
    return strspn(text, "0123456789") == 3;
}

/* Drops what stands between thousands, and makes a decimal comma a point. A percentage has no thousands. */
static void drop_separators(char *text, bool percentage)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        bool between_thousands = !percentage && out > text && text[0] != '0' && strchr(", _'", *in) &&
                                 isdigit((unsigned char)out[-1]) && is_group_of_three(in + 1);
        if (!between_thousands)
            *out++ = (char)(*in == ',' ? '.' : *in);
    }
    *out = '\0';
}

/* Leaves `*rest` at the unit. */
static bool read_number(const char *text, double *value, const char **rest)
{
    const char *end = pp_parse_decimal(text + (*text == '+'), value);
    if (!end)
        return false;
    if (tolower((unsigned char)*end) == 'e') {
        char *after;
        long exponent = strtol(end + 1, &after, 10);
        *value *= pow(10, (double)exponent);
        end = after > end + 1 ? after : end;
    }
    *rest = end + strspn(end, " \t");
    return isfinite(*value);
}

static bool read_percentage(struct pp_rule *rule, const char *text, const char *typed, pp_error *err)
{
    const char *unit;
    bool in_points = rule->aspect == PP_ASPECT_SHARE;
    if (!read_number(text, &rule->limit, &unit) ||
        !(strcmp(unit, "%") == 0 || (!*unit && rule->limit == 0) ||
          (in_points && (strcasecmp(unit, "points") == 0 || strcasecmp(unit, "point") == 0))))
        return pp_fail(err, PP_E_FORMAT, "%s takes a percentage with its sign, such as 2.5%%, not '%s'",
                       rule->key, typed);
    rule->limit /= 100;
    return !in_points || rule->limit <= 1 ||
           pp_fail(err, PP_E_FORMAT, "%s cannot be over 100%%, as '%s' is", rule->key, typed);
}

static bool read_count(struct pp_rule *rule, const char *text, const char *typed, pp_error *err)
{
    static const char PREFIXES[] = "kmg";
    const char *own_unit = rule->kind == PP_RULE_MIN_SAMPLES      ? "samples"
                           : rule->aspect == PP_ASPECT_PER_SECOND ? "/s"
                                                                  : "cycles";
    const char *unit = "";
    bool ok = read_number(text, &rule->limit, &unit);
    const char *prefix = *unit ? strchr(PREFIXES, tolower((unsigned char)*unit)) : NULL;
    if (prefix) {
        rule->limit *= pow(1000, (double)(prefix - PREFIXES + 1));
        unit += 1 + strspn(unit + 1, " \t");
    }
    if (!ok || (*unit && strcasecmp(unit, own_unit) != 0))
        return pp_fail(err, PP_E_FORMAT, "%s takes a number such as 400, 10k or 1.5M, not '%s'", rule->key,
                       typed);
    const char *mark = strchr(typed, prefix ? ',' : '.');
    if (!mark || typed[0] == '0' || !is_group_of_three(mark + 1))
        return true;
    pp_fail(err, PP_E_FORMAT, "'%s' could have a decimal mark or a mark between thousands", typed);
    return pp_hint(err, "write it without the mark, or with fewer decimals");
}

static bool read_limit(struct pp_rule *rule, const char *value, pp_error *err)
{
    char typed[TEXT_SIZE], text[TEXT_SIZE];
    copy_unquoted(typed, value);
    memcpy(text, typed, strlen(typed) + 1);
    drop_separators(text, takes_percentage(rule));
    return takes_percentage(rule) ? read_percentage(rule, text, typed, err)
                                  : read_count(rule, text, typed, err);
}

static bool take_entry(void *context, const struct pp_ini_entry *entry, pp_error *err)
{
    struct pp_budget *budget = context;
    struct pp_rule rule = {.line = entry->line};
    if (!read_section(&rule, entry->section, err) || !read_key(&rule, entry->key, err) ||
        !read_limit(&rule, entry->value, err))
        return false;
    for (const struct pp_rule *other = budget->rules; other && other < budget->rules + budget->count; other++)
        if (other->subject == rule.subject && strcmp(other->key, rule.key) == 0 &&
            strcmp(other->pattern, rule.pattern) == 0)
            return pp_fail(err, PP_E_FORMAT, "line %d has set %s of [%s] already", other->line, rule.key,
                           entry->section);
    if (budget->count == PP_MOST_RULES)
        return pp_fail(err, PP_E_FORMAT, "a budget holds at most %d limits; use patterns", PP_MOST_RULES);
    if (!PP_RESERVE(budget->rules, budget->capacity, budget->count + 1))
        return pp_fail_memory(err);
    budget->rules[budget->count++] = rule;
    return true;
}

bool pp_budget_parse(struct pp_budget *budget, const char *text, size_t size, const char *origin,
                     pp_error *err)
{
    *budget = (struct pp_budget){0};
    if (!pp_ini_read(text, size, origin, take_entry, budget, err))
        return false;
    for (size_t i = 0; i < budget->count; i++)
        if (budget->rules[i].kind != PP_RULE_MAX_MARGIN)
            return true;
    pp_fail(err, PP_E_FORMAT, "%s sets no limit", origin);
    return pp_hint(err, "the least is a line [cpu], and below it max_load = 80%%");
}

void pp_budget_free(struct pp_budget *budget)
{
    free(budget->rules);
    *budget = (struct pp_budget){0};
}

struct pp_phrase pp_rule_title(const struct pp_rule *rule)
{
    struct pp_phrase title;
    bool percentage = takes_percentage(rule);
    snprintf(title.text, sizeof title.text, "[%s%s%s] %s = %.12g%s", pp_subject_name(rule->subject),
             rule->pattern[0] ? " " : "", rule->pattern, rule->key, rule->limit * (percentage ? 100 : 1),
             percentage ? "%" : "");
    return title;
}
