#include "targets/journal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "protocols/tcl_rpc.h"

enum {
    MOST_ENTRIES = 96,
    BLOCK_SIZE = 0x1000,
    LOCK_ACCESS = 0xFB0,
    LOCK_STATUS = 0xFB4,
    LOCK_CLOSED = 1 << 1,
};

#define LOCK_KEY UINT32_C(0xC5ACCE55)

/* After this line, one for each entry, with its fields in hexadecimal. */
static const char file_header[] = "probeprof journal 1\n";

enum entry_kind {
    BITS = 0,
    LOCK = 1,    /* `address` is the lock's status register. */
    COMMAND = 2, /* It has no mask. While `after` is set, undoing writes `before` to `address`. */
};

struct entry {
    uint32_t group, kind;
    uint32_t address, mask, before, after;
};

struct pp_journal {
    struct pp_probe *probe;
    struct pp_file *file;
    struct entry entries[MOST_ENTRIES];
    size_t count;
};

static bool load(struct pp_journal *journal, pp_error *err)
{
    char text[MOST_ENTRIES * 80];
    size_t size;
    if (!pp_file_read_at(journal->file, 0, text, sizeof text - 1, &size, err))
        return false;
    text[size] = '\0';
    if (strncmp(text, file_header, strlen(file_header)) != 0)
        return true;
    const char *rest = text + strlen(file_header);
    for (uint32_t fields[6]; journal->count < MOST_ENTRIES && (rest = pp_tcl_numbers(rest, fields, 6));)
        journal->entries[journal->count++] =
            (struct entry){fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]};
    return true;
}

static bool store(struct pp_journal *journal, pp_error *err)
{
    if (!journal->file)
        return true;
    struct pp_buffer text = {0};
    pp_buffer_printf(&text, "%s", file_header);
    for (const struct entry *entry = journal->entries; entry < journal->entries + journal->count; entry++)
        pp_buffer_printf(&text,
                         "0x%02" PRIx32 " 0x%" PRIx32 " 0x%08" PRIx32 " 0x%08" PRIx32 " 0x%08" PRIx32
                         " 0x%08" PRIx32 "\n",
                         entry->group, entry->kind, entry->address, entry->mask, entry->before, entry->after);
    pp_buffer_printf(&text, "end\n");
    bool ok =
        text.out_of_memory ? pp_fail_memory(err) : pp_file_rewrite(journal->file, text.data, text.size, err);
    pp_buffer_free(&text);
    return ok;
}

struct pp_journal *pp_journal_new(struct pp_probe *probe, struct pp_file *file, pp_error *err)
{
    struct pp_journal *journal = calloc(1, sizeof *journal);
    if (!journal) {
        pp_fail_memory(err);
        return NULL;
    }
    journal->probe = probe;
    journal->file = file;
    if (!file || load(journal, err))
        return journal;
    free(journal);
    return NULL;
}

void pp_journal_free(struct pp_journal *journal)
{
    free(journal);
}

static bool push(struct pp_journal *journal, struct entry entry, pp_error *err)
{
    if (journal->count == MOST_ENTRIES)
        return pp_fail(err, PP_E_MEMORY, "more than %d register changes to keep track of", MOST_ENTRIES);
    journal->entries[journal->count++] = entry;
    if (store(journal, err))
        return true;
    journal->count--;
    return false;
}

static bool read_back(struct pp_journal *journal, struct entry *entry, pp_error *err)
{
    uint32_t word;
    if (!pp_probe_read_word(journal->probe, entry->address, &word, err))
        return false;
    if ((word & entry->mask) == entry->after)
        return true;
    entry->after = word & entry->mask;
    return store(journal, err);
}

bool pp_journal_change(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t mask,
                       uint32_t value, uint32_t *took, pp_error *err)
{
    uint32_t word;
    if (!pp_probe_read_word(journal->probe, address, &word, err) ||
        !push(journal, (struct entry){group, BITS, address, mask, word & mask, value & mask}, err))
        return false;
    struct entry *entry = &journal->entries[journal->count - 1];
    if (entry->before != entry->after &&
        !(pp_probe_write_word(journal->probe, address, (word & ~mask) | entry->after, err) &&
          read_back(journal, entry, err)))
        return false;
    if (took)
        *took = entry->after;
    return true;
}

/* The key is written whatever the status says, since early Cortex-M7 cores report it wrongly. */
bool pp_journal_unlock(struct pp_journal *journal, unsigned group, uint32_t base, pp_error *err)
{
    uint32_t status;
    if (!pp_probe_read_word(journal->probe, base + LOCK_STATUS, &status, err))
        return false;
    bool closed = status & LOCK_CLOSED;
    if (closed &&
        !push(journal, (struct entry){group, LOCK, base + LOCK_STATUS, LOCK_CLOSED, LOCK_CLOSED, 0}, err))
        return false;
    return pp_probe_write_word(journal->probe, base + LOCK_ACCESS, LOCK_KEY, err) &&
           (!closed || read_back(journal, &journal->entries[journal->count - 1], err));
}

bool pp_journal_command(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t value,
                        uint32_t undo_address, uint32_t undo_value, pp_error *err)
{
    return push(journal, (struct entry){group, COMMAND, undo_address, 0, undo_value, true}, err) &&
           pp_probe_write_word(journal->probe, address, value, err);
}

bool pp_journal_owe(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t value,
                    pp_error *err)
{
    return push(journal, (struct entry){group, COMMAND, address, 0, value, true}, err);
}

bool pp_journal_pay(struct pp_journal *journal, unsigned group, pp_error *err)
{
    bool owed = false;
    for (size_t i = journal->count; i-- > 0;) {
        const struct entry *entry = &journal->entries[i];
        if (entry->group != group || !entry->after)
            continue;
        if (!pp_probe_write_word(journal->probe, entry->address, entry->before, err))
            return false;
        owed = true;
    }
    if (owed)
        pp_journal_cancel(journal, group);
    return true;
}

void pp_journal_cancel(struct pp_journal *journal, unsigned group)
{
    while (journal->count && journal->entries[journal->count - 1].group == group)
        journal->count--;
    pp_journal_forget(journal, group, NULL);
}

bool pp_journal_accept(struct pp_journal *journal, uint32_t address, pp_error *err)
{
    for (size_t i = journal->count; i-- > 0;)
        if (journal->entries[i].address == address)
            return read_back(journal, &journal->entries[i], err);
    return true;
}

size_t pp_journal_depth(const struct pp_journal *journal)
{
    return journal->count;
}

static bool overlap(const struct entry *a, const struct entry *b)
{
    return a->address == b->address && (a->mask & b->mask);
}

static bool undo_entry(struct pp_journal *journal, const struct entry *entry, bool newest, pp_error *err)
{
    if (entry->kind == COMMAND)
        return !entry->after || pp_probe_write_word(journal->probe, entry->address, entry->before, err);
    if (!entry->mask)
        return true;
    uint32_t word;
    if (!pp_probe_read_word(journal->probe, entry->address, &word, err))
        return false;
    if ((word & entry->mask) == entry->after) {
        if (entry->before == entry->after)
            return true;
        if (entry->kind == LOCK)
            return pp_probe_write_word(journal->probe, entry->address - LOCK_STATUS + LOCK_ACCESS, 0, err);
        return pp_probe_write_word(journal->probe, entry->address, (word & ~entry->mask) | entry->before,
                                   err);
    }
    /* The newest change may have been noted but never made, or undone but never struck out. */
    if (newest && (word & entry->mask) == entry->before)
        return true;

    /* Someone else owns these bits now, so earlier changes to them must not be undone either. */
    for (struct entry *earlier = journal->entries; earlier < entry; earlier++) {
        if (overlap(earlier, entry)) {
            earlier->mask &= ~entry->mask;
            earlier->before &= earlier->mask;
            earlier->after &= earlier->mask;
        }
    }
    return true;
}

bool pp_journal_undo(struct pp_journal *journal, size_t depth, pp_error *err)
{
    for (bool newest = true; journal->count > depth; newest = false) {
        if (!undo_entry(journal, &journal->entries[journal->count - 1], newest, err))
            return false;
        journal->count--;
        /* A full disk must not stop the clean-up; a stale note is harmless. */
        store(journal, NULL);
    }
    return true;
}

bool pp_journal_forget(struct pp_journal *journal, unsigned group, pp_error *err)
{
    /* The entries stay, empty, so that depths keep their meaning. */
    for (struct entry *entry = journal->entries; entry < journal->entries + journal->count; entry++)
        if (entry->group == group)
            entry->mask = entry->before = entry->after = 0;
    return store(journal, err);
}

void pp_journal_forget_block(struct pp_journal *journal, uint32_t base)
{
    for (struct entry *entry = journal->entries; entry < journal->entries + journal->count; entry++)
        if (entry->address - base < BLOCK_SIZE)
            entry->mask = entry->before = entry->after = 0;
}

/* The bits of an entry that no later one has changed again. */
static uint32_t final_bits(const struct pp_journal *journal, size_t index)
{
    uint32_t mask = journal->entries[index].mask;
    for (size_t later = index + 1; later < journal->count; later++)
        if (overlap(&journal->entries[later], &journal->entries[index]))
            mask &= ~journal->entries[later].mask;
    return mask;
}

bool pp_journal_check(struct pp_journal *journal, unsigned group, uint32_t *changed, pp_error *err)
{
    uint32_t addresses[MOST_ENTRIES];
    uint32_t masks[MOST_ENTRIES] = {0};
    uint32_t expected[MOST_ENTRIES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < journal->count; i++) {
        const struct entry *entry = &journal->entries[i];
        uint32_t mask = final_bits(journal, i);
        if ((group != PP_JOURNAL_ALL_GROUPS && entry->group != group) || entry->kind != BITS || !mask)
            continue;
        size_t slot = 0;
        while (slot < count && addresses[slot] != entry->address)
            slot++;
        count += slot == count;
        addresses[slot] = entry->address;
        masks[slot] |= mask;
        expected[slot] |= entry->after & mask;
    }
    uint32_t words[MOST_ENTRIES];
    *changed = 0;
    if (count && !journal->probe->ops->read_list(journal->probe, addresses, words, count, err))
        return false;
    for (size_t i = 0; i < count && !*changed; i++)
        if ((words[i] & masks[i]) != expected[i])
            *changed = addresses[i];
    return true;
}

bool pp_journal_original(const struct pp_journal *journal, uint32_t address, uint32_t *bits)
{
    for (const struct entry *entry = journal->entries; entry < journal->entries + journal->count; entry++) {
        if (entry->address == address && entry->mask) {
            *bits = entry->before;
            return true;
        }
    }
    return false;
}
