#include "symbols/names.h"

#include <libiberty/demangle.h>
#include <libiberty/hashtab.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

enum {
    NAME_SIZE = 4096, /* Longer names and paths are cut. */
    FIRST_SLOTS = 1024,
};

struct pp_names {
    htab_t strings;
    size_t bytes;
};

struct demangled {
    char text[NAME_SIZE];
    size_t length;
    jmp_buf full;
};

static int same_string(const void *a, const void *b)
{
    return strcmp(a, b) == 0;
}

struct pp_names *pp_names_new(void)
{
    struct pp_names *names = calloc(1, sizeof *names);
    if (!names)
        return NULL;
    names->strings = htab_create_alloc(FIRST_SLOTS, htab_hash_string, same_string, free, calloc, free);
    if (names->strings)
        return names;
    free(names);
    return NULL;
}

void pp_names_free(struct pp_names *names)
{
    if (names)
        htab_delete(names->strings);
    free(names);
}

size_t pp_names_bytes(const struct pp_names *names)
{
    return names->bytes;
}

const char *pp_names_keep(struct pp_names *names, const char *text)
{
    char printable[NAME_SIZE];
    pp_text_printable(printable, sizeof printable, text ? text : "");
    void **slot = htab_find_slot(names->strings, printable, INSERT);
    if (slot && !*slot) {
        *slot = strdup(printable);
        names->bytes += strlen(printable) + PP_BYTES_AN_ALLOCATION;
    }
    return slot && *slot ? *slot : "";
}

/* A short name can refer to its own parts often enough to expand into gigabytes, and the demanglers offer no
 * way to stop. They work on the stack, so they can be left by a jump. */
static void append(const char *piece, size_t size, void *context)
{
    struct demangled *name = context;
    size = PP_MIN(size, sizeof name->text - 1 - name->length);
    memcpy(name->text + name->length, piece, size);
    name->length += size;
    name->text[name->length] = '\0';
    if (name->length == sizeof name->text - 1)
        longjmp(name->full, 1);
}

/* Link-time optimisation numbers static functions to keep them apart. Unlike ".constprop.0", which marks a
 * specialised copy, that tells the reader nothing. */
static void remove_link_time_suffix(char *name)
{
    static const char *const suffixes[] = {".lto_priv.", ".llvm."};
    for (size_t i = 0; i < PP_COUNT(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);
        if (!suffix || suffix == name)
            continue;
        const char *rest = suffix + strlen(suffixes[i]);
        rest += strcspn(rest, ".");
        memmove(suffix, rest, strlen(rest) + 1);
    }
}

static bool demangle(const char *mangled, struct demangled *name)
{
    if (strncmp(mangled, "_Z", 2) != 0 && strncmp(mangled, "_R", 2) != 0)
        return false;
    if (setjmp(name->full))
        return true;
    /* Rust first: its older mangling is also valid C++, with a hash for a last part. */
    name->length = 0;
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, append, name) && name->length > 0)
        return true;
    name->length = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, append, name) &&
           name->length > 0;
}

const char *pp_names_demangle(struct pp_names *names, const char *linker_name)
{
    char plain[NAME_SIZE];
    pp_text_printable(plain, sizeof plain, linker_name ? linker_name : "");
    remove_link_time_suffix(plain);
    struct demangled name;
    return pp_names_keep(names, demangle(plain, &name) ? name.text : plain);
}
