#include "formats/import/spans/span_import.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "base/warning.h"

#define OTHER_NAMES "[other names]"

bool pp_titled_rename(struct pp_titled *titled, uint32_t number, const char *title, pp_error *err)
{
    char *copy = pp_text_printable_copy(title);
    if (!copy)
        return pp_fail_memory(err);
    free(titled->titles[number].text);
    titled->titles[number].text = copy;
    return true;
}

static bool find(struct pp_span_import *import, struct pp_titled *titled, struct pp_slice key,
                 const char *title, uint32_t *number, pp_error *err)
{
    if (!PP_RESERVE(titled->titles, titled->capacity, titled->keys.count + 1))
        return pp_fail_memory(err);
    if (pp_name_table_number(&titled->keys, key.at, key.size, PP_MOST_LANES, number))
        return titled->titles[*number].text || pp_titled_rename(titled, *number, title, err);
    if (titled->keys.out_of_memory)
        return pp_fail_memory(err);
    return pp_fail(err, PP_E_FORMAT, "%s has more than the limit of %d units, threads and counters",
                   import->input->stream.path, PP_MOST_LANES);
}

bool pp_span_import_group(struct pp_span_import *import, struct pp_slice key, const char *title,
                          uint32_t *group, pp_error *err)
{
    return find(import, &import->groups, key, title, group, err);
}

bool pp_span_import_unit(struct pp_span_import *import, uint32_t group, uint64_t key, const char *title,
                         uint32_t *unit, pp_error *err)
{
    uint64_t both[] = {group, key};
    if (!find(import, &import->units, (struct pp_slice){(const char *)both, sizeof both}, title, unit, err))
        return false;
    import->units.titles[*unit].group = group;
    return true;
}

void pp_mark_add_note(struct pp_mark *mark, struct pp_slice key, struct pp_slice value)
{
    size_t used = strlen(mark->note);
    const struct pp_slice parts[] = {{", ", used ? 2 : 0}, key, {"=", key.size ? 1 : 0}, value};
    for (size_t i = 0; value.size && i < PP_COUNT(parts); i++) {
        size_t size = PP_MIN(parts[i].size, sizeof mark->note - 1 - used);
        memcpy(mark->note + used, parts[i].at, size);
        used += size;
    }
    mark->note[used] = '\0';
}

bool pp_span_import_add(struct pp_span_import *import, struct pp_mark *mark, const char *name, pp_error *err)
{
    uint32_t number = 0;
    if (!pp_name_table_number(&import->names, name, strlen(name), PP_MOST_SPAN_NAMES - 1, &number)) {
        import->has_more_names = true;
        if (!pp_name_table_number(&import->names, OTHER_NAMES, strlen(OTHER_NAMES), PP_MOST_SPAN_NAMES,
                                  &number))
            return pp_fail_memory(err);
    }
    mark->name = (uint16_t)number;
    mark->end = mark->kind == PP_MARK_SPAN ? mark->end : mark->time;
    import->first = import->count ? PP_MIN(import->first, mark->time) : mark->time;
    import->last = PP_MAX(import->last, mark->end);
    mark->order = import->count++;
    bool is_half = mark->kind == PP_MARK_START || mark->kind == PP_MARK_STOP;
    return pp_mark_sorter_add(is_half ? &import->halves : &import->wholes, mark, err);
}

bool pp_span_import_finish(struct pp_span_import *import, pp_error *err)
{
    if (import->has_more_names)
        pp_event_list_add_text(&import->notes, PP_EVENT_WARNING, 0, PP_WARN_MANY_NAMES,
                               "only the first %d names are told apart; the rest count as " OTHER_NAMES,
                               PP_MOST_SPAN_NAMES - 1);
    pp_event_list_add_text(&import->notes, PP_EVENT_SETTING, 0, PP_SETTING_INPUT, "%s",
                           import->input->format->title);
    bool ok = pp_span_import_pair(import, err);
    pp_mark_sorter_free(&import->halves);
    return ok && pp_span_import_place(import, err);
}

static void free_titled(struct pp_titled *titled)
{
    for (size_t i = 0; i < titled->capacity; i++)
        free(titled->titles[i].text);
    free(titled->titles);
    pp_name_table_free(&titled->keys);
}

void pp_span_import_free(struct pp_span_import *import)
{
    pp_event_list_free(&import->notes);
    pp_name_table_free(&import->names);
    free_titled(&import->groups);
    free_titled(&import->units);
    pp_mark_sorter_free(&import->halves);
    pp_mark_sorter_free(&import->wholes);
}
