#include "symbols/symbols.h"

#include <libiberty/hashtab.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/os/thread.h"
#include "symbols/functions.h"
#include "symbols/internal.h"
#include "symbols/search.h"
#include "symbols/segment_list.h"

enum {
    MAX_RESTORED_FUNCTIONS = 250000,
    MAX_RESTORED_MB = 100,
    FIRST_SLOTS = 64,
};

struct entry {
    struct pp_function function; /* Until it is `named`, `linker_name` is as the file has it. */
    atomic_bool named;
    struct module *module;     /* NULL if it was restored from a recording. */
    struct pp_location origin; /* `function` is NULL until it is asked for. */
};

/* One ELF file, and what has been read from it. */
struct module {
    struct pp_elf_file *file;
    struct pp_debug_info *debug;
    struct pp_code_map map;
    struct entry *entries;
    struct module *next;
};

struct span {
    uint32_t start, end;
    struct entry *entry;
};

struct restored_locations {
    uint32_t address;
    uint32_t count;
    struct pp_location locations[];
};

struct pp_symbols {
    struct pp_lock *lock; /* Guards what is read on demand: `names`, each `debug` and the entries. */
    struct pp_names *names;
    struct module *modules; /* In the order that they were added. */
    struct pp_segment_list segments;
    struct span *by_index, *by_address;
    size_t function_count, index_capacity, address_capacity;
    htab_t restored;
    size_t restored_bytes;
};

static hashval_t hash_address(const void *item)
{
    return *(const uint32_t *)item;
}

static int same_address(const void *a, const void *b)
{
    return *(const uint32_t *)a == *(const uint32_t *)b;
}

struct pp_symbols *pp_symbols_new(void)
{
    struct pp_symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols)
        return NULL;
    symbols->lock = pp_lock_new();
    symbols->names = pp_names_new();
    symbols->restored = htab_create_alloc(FIRST_SLOTS, hash_address, same_address, free, calloc, free);
    if (symbols->lock && symbols->names && symbols->restored)
        return symbols;
    pp_symbols_free(symbols);
    return NULL;
}

static void free_module(struct module *module)
{
    pp_debug_info_free(module->debug);
    pp_code_map_free(&module->map);
    pp_elf_file_close(module->file);
    free(module->entries);
    free(module);
}

void pp_symbols_free(struct pp_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->function_count; i++)
        if (!symbols->by_index[i].entry->module)
            free(symbols->by_index[i].entry);
    while (symbols->modules) {
        struct module *module = symbols->modules;
        symbols->modules = module->next;
        free_module(module);
    }
    if (symbols->restored)
        htab_delete(symbols->restored);
    if (symbols->lock)
        pp_lock_free(symbols->lock);
    pp_names_free(symbols->names);
    free(symbols->segments.items);
    free(symbols->by_index);
    free(symbols->by_address);
    free(symbols);
}

/* Of the first `count` by address, a function that has any address from `first` to `last`; else NULL. */
static struct entry *entry_within(const struct pp_symbols *symbols, size_t count, uint32_t first,
                                  uint32_t last)
{
    size_t after = PP_COUNT_UP_TO(symbols->by_address, count, last);
    return after > 0 && symbols->by_address[after - 1].end > first ? symbols->by_address[after - 1].entry
                                                                   : NULL;
}

static bool reserve_functions(struct pp_symbols *symbols, size_t extra)
{
    return PP_RESERVE(symbols->by_index, symbols->index_capacity, symbols->function_count + extra) &&
           PP_RESERVE(symbols->by_address, symbols->address_capacity, symbols->function_count + extra);
}

/* Room must have been reserved. `place` is where it goes in `by_address`. */
static void insert_function(struct pp_symbols *symbols, struct entry *entry, size_t place)
{
    struct span span = {entry->function.start, entry->function.end, entry};
    memmove(&symbols->by_address[place + 1], &symbols->by_address[place],
            (symbols->function_count - place) * sizeof span);
    symbols->by_address[place] = span;
    entry->function.index = (uint32_t)symbols->function_count;
    symbols->by_index[symbols->function_count++] = span;
}

static bool fail_no_functions(const struct pp_elf_file *file, pp_error *err)
{
    if (file->segment_count == 0 && file->section_count > 1) {
        pp_fail(err, PP_E_FORMAT, "%s holds no code", file->short_path);
        return pp_hint(err, "check that the linker script keeps the vector table and names an entry point");
    }
    pp_fail(err, PP_E_FORMAT, "%s is stripped: it names no functions", file->short_path);
    return pp_hint(err, "pass the file from before `strip`, or link without -s; add -g for source lines");
}

static bool adopt(struct pp_symbols *symbols, struct module *module, const struct pp_raw_function *functions,
                  size_t count, pp_error *err)
{
    module->entries = calloc(count, sizeof *module->entries);
    if (!module->entries || !reserve_functions(symbols, count) ||
        !pp_segment_list_add(&symbols->segments, pp_elf_file_image(module->file)))
        return pp_fail_memory(err);

    size_t known = symbols->function_count;
    for (size_t i = 0; i < count; i++) {
        const struct pp_raw_function *raw = &functions[i];
        if (entry_within(symbols, known, raw->start, raw->end - 1))
            continue;
        struct entry *entry = &module->entries[i];
        entry->function =
            (struct pp_function){.linker_name = raw->name, .start = raw->start, .end = raw->end};
        entry->module = module;
        insert_function(symbols, entry, symbols->function_count);
    }
    if (known > 0)
        PP_SORT_BY_ADDRESS(symbols->by_address, symbols->function_count);
    if (functions[0].start == 0)
        pp_debug_info_keep_at_zero(module->debug, functions[0].name, functions[0].end);

    return true;
}

static bool read_module(struct pp_symbols *symbols, struct module *module, const char *path, pp_error *err)
{
    module->file = pp_elf_file_open(path, err);
    if (!module->file || !pp_segment_list_check(&symbols->segments, pp_elf_file_image(module->file), err))
        return false;
    module->debug = pp_debug_info_new(module->file, symbols->names);

    struct pp_raw_function *functions = NULL;
    size_t count = 0;
    bool found =
        module->debug && pp_find_functions(module->file, module->debug, &module->map, &functions, &count);
    bool ok = false;
    if (!found)
        pp_fail_memory(err);
    else if (count == 0)
        fail_no_functions(module->file, err);
    else
        ok = adopt(symbols, module, functions, count, err);
    free(functions);
    return ok;
}

bool pp_symbols_add_elf(struct pp_symbols *symbols, const char *path, pp_error *err)
{
    struct module *module = calloc(1, sizeof *module);
    if (!module)
        return pp_fail_memory(err);
    if (!read_module(symbols, module, path, err)) {
        free_module(module);
        return false;
    }
    struct module **last = &symbols->modules;
    while (*last)
        last = &(*last)->next;
    *last = module;
    return true;
}

size_t pp_symbols_elf_count(const struct pp_symbols *symbols)
{
    size_t count = 0;
    for (const struct module *module = symbols->modules; module; module = module->next)
        count++;
    return count;
}

static const struct pp_elf_file *file_at(const struct pp_symbols *symbols, size_t index)
{
    const struct module *module = symbols->modules;
    for (; module && index > 0; index--)
        module = module->next;
    return module ? module->file : NULL;
}

const struct pp_elf_identity *pp_symbols_elf(const struct pp_symbols *symbols, size_t index)
{
    const struct pp_elf_file *file = file_at(symbols, index);
    return file ? &file->identity : NULL;
}

uint64_t pp_symbols_code_hash(const struct pp_symbols *symbols, size_t index)
{
    const struct pp_elf_file *file = file_at(symbols, index);
    return file ? pp_elf_file_code_hash(file) : 0;
}

struct pp_image pp_symbols_image(const struct pp_symbols *symbols)
{
    return (struct pp_image){symbols->segments.items, symbols->segments.count};
}

/* Names are demangled when a function is first handed out, since most are never sampled. */
static const struct pp_function *named(const struct pp_symbols *symbols, struct entry *entry)
{
    if (!atomic_load(&entry->named)) {
        pp_lock_acquire(symbols->lock);
        if (!atomic_load(&entry->named)) {
            entry->function.name = pp_names_demangle(symbols->names, entry->function.linker_name);
            entry->function.linker_name = pp_names_keep(symbols->names, entry->function.linker_name);
            atomic_store(&entry->named, true);
        }
        pp_lock_release(symbols->lock);
    }
    return &entry->function;
}

size_t pp_symbols_function_count(const struct pp_symbols *symbols)
{
    return symbols->function_count;
}

const struct pp_function *pp_symbols_function(const struct pp_symbols *symbols, size_t index)
{
    return index < symbols->function_count ? named(symbols, symbols->by_index[index].entry) : NULL;
}

const struct pp_function *pp_symbols_function_at(const struct pp_symbols *symbols, uint32_t address)
{
    struct entry *entry = entry_within(symbols, symbols->function_count, address, address);
    return entry ? named(symbols, entry) : NULL;
}

struct pp_location pp_symbols_function_origin(struct pp_symbols *symbols, const struct pp_function *function)
{
    struct entry *entry = symbols->by_index[function->index].entry;
    pp_lock_acquire(symbols->lock);
    if (!entry->origin.function)
        entry->origin = pp_debug_info_origin(entry->module->debug, &entry->function);
    struct pp_location origin = entry->origin;
    pp_lock_release(symbols->lock);
    return origin;
}

static bool has_bytes(const struct module *module, uint32_t address)
{
    struct pp_image image = pp_elf_file_image(module->file);
    return pp_image_bytes(&image, address, 1) != NULL;
}

/* The file that has a function at the address, or else bytes. */
static struct module *module_at(const struct pp_symbols *symbols, uint32_t address)
{
    const struct entry *entry = entry_within(symbols, symbols->function_count, address, address);
    if (entry && entry->module)
        return entry->module;
    struct module *module = symbols->modules;
    while (module && !has_bytes(module, address))
        module = module->next;
    return module;
}

struct pp_code pp_symbols_code_at(const struct pp_symbols *symbols, uint32_t address)
{
    const struct module *module = module_at(symbols, address);
    return module ? (struct pp_code){module->file, &module->map} : (struct pp_code){0};
}

void pp_symbols_each_elf(struct pp_symbols *symbols,
                         void (*visit)(void *context, const struct pp_elf_parts *parts), void *context)
{
    pp_lock_acquire(symbols->lock);
    for (const struct module *module = symbols->modules; module; module = module->next)
        visit(context,
              &(struct pp_elf_parts){module->file, pp_debug_info_dwarf(module->debug), symbols->names});
    pp_lock_release(symbols->lock);
}

size_t pp_symbols_locate(struct pp_symbols *symbols, uint32_t address,
                         struct pp_location locations[PP_MAX_INLINE_DEPTH])
{
    struct entry *entry = entry_within(symbols, symbols->function_count, address, address);
    const char *function = entry ? named(symbols, entry)->name : NULL;
    struct module *module = module_at(symbols, address);

    pp_lock_acquire(symbols->lock);
    size_t count = module ? pp_debug_info_locate(module->debug, address, function, locations) : 0;
    const struct restored_locations *restored = count == 0 ? htab_find(symbols->restored, &address) : NULL;
    if (restored) {
        count = restored->count;
        memcpy(locations, restored->locations, count * sizeof *locations);
    }
    pp_lock_release(symbols->lock);
    return count;
}

enum pp_code_fit pp_symbols_fit(struct pp_symbols *symbols, uint32_t address)
{
    const struct module *module = module_at(symbols, address);
    if (!module)
        return PP_FIT_OUTSIDE;
    if (has_bytes(module, address))
        return pp_code_map_fit(&module->map, module->file, address);
    /* A function in ROM, or one that IAR's start-up code unpacks into RAM, has no bytes to check. */
    return address % 2 == 0 ? PP_FIT_INSTRUCTION : PP_FIT_MISPLACED;
}

static struct pp_location keep_location(struct pp_symbols *symbols, const struct pp_location *location)
{
    return (struct pp_location){pp_names_keep(symbols->names, location->function),
                                pp_names_keep(symbols->names, location->file), location->line};
}

/* Names compress so well that a small recording could fill any memory. */
static bool make_room_to_restore(struct pp_symbols *symbols, size_t bytes, pp_error *err)
{
    symbols->restored_bytes += bytes;
    if (symbols->restored_bytes + pp_names_bytes(symbols->names) <= (size_t)MAX_RESTORED_MB << 20)
        return true;
    pp_fail(err, PP_E_FORMAT, "the recording's names and lines take more than %d MB", MAX_RESTORED_MB);
    return pp_hint(err, "give its ELF files with --elf, which then take their place");
}

bool pp_symbols_restore_function(struct pp_symbols *symbols, const struct pp_function *function,
                                 const struct pp_location *origin, pp_error *err)
{
    if (function->start >= function->end ||
        entry_within(symbols, symbols->function_count, function->start, function->end - 1))
        return true;
    if (symbols->function_count >= MAX_RESTORED_FUNCTIONS) {
        pp_fail(err, PP_E_FORMAT, "the recording names more than %d functions", MAX_RESTORED_FUNCTIONS);
        return pp_hint(err, "give its ELF files with --elf, which then take their place");
    }
    if (!make_room_to_restore(symbols, sizeof(struct entry) + PP_BYTES_AN_ALLOCATION, err))
        return false;
    struct entry *entry = reserve_functions(symbols, 1) ? calloc(1, sizeof *entry) : NULL;
    if (!entry)
        return pp_fail_memory(err);
    entry->function = *function;
    entry->function.name = pp_names_keep(symbols->names, function->name);
    entry->function.linker_name = pp_names_keep(symbols->names, function->linker_name);
    atomic_store(&entry->named, true);
    entry->origin = keep_location(symbols, origin ? origin : &(struct pp_location){0});
    entry->origin.function = entry->function.name;
    insert_function(symbols, entry,
                    PP_COUNT_UP_TO(symbols->by_address, symbols->function_count, function->start));
    return true;
}

bool pp_symbols_restore_locations(struct pp_symbols *symbols, uint32_t address,
                                  const struct pp_location *locations, size_t count, pp_error *err)
{
    count = PP_MIN(count, PP_MAX_INLINE_DEPTH);
    /* A replay restores each address again. */
    bool is_new = !htab_find(symbols->restored, &address);
    if (!make_room_to_restore(symbols, is_new ? count * sizeof *locations + PP_BYTES_AN_ALLOCATION : 0, err))
        return false;
    struct restored_locations *restored = malloc(sizeof *restored + count * sizeof *locations);
    void **slot = restored ? htab_find_slot(symbols->restored, &address, INSERT) : NULL;
    if (!slot) {
        free(restored);
        return pp_fail_memory(err);
    }
    restored->address = address;
    restored->count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        restored->locations[i] = keep_location(symbols, &locations[i]);
    free(*slot);
    *slot = restored;
    return true;
}
