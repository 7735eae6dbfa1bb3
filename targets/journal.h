/* journal.h: every change made to a target's registers, noted on disk before it is made.
 *
 * Undoing replays the changes backwards, so a set-up sequence that respects the hardware's ordering rules
 * gives a clean-up that respects them too. A register that someone else has changed since is left alone. */
#pragma once
#include "base/os/file.h"
#include "probe/probe.h"

struct pp_journal;

/* Starts with what `file` holds from an earlier run. `file` is claimed by the caller and must outlive the
 * journal; NULL keeps the notes in memory only. */
struct pp_journal *pp_journal_new(struct pp_probe *probe, struct pp_file *file, pp_error *err);
void pp_journal_free(struct pp_journal *journal);

/* Sets the masked bits, as part of `group` (a number of the caller's choice). `*took` gets those bits as they
 * read back. Bits that have the value already are only watched. */
bool pp_journal_change(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t mask,
                       uint32_t value, uint32_t *took, pp_error *err);

/* Opens the CoreSight software lock of the block at `base`. Undoing closes it if it was closed. */
bool pp_journal_unlock(struct pp_journal *journal, unsigned group, uint32_t base, pp_error *err);

/* Writes a register that cannot be read back, such as one that starts a clock. Undoing makes the other write.
 */
bool pp_journal_command(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t value,
                        uint32_t undo_address, uint32_t undo_value, pp_error *err);

/* Notes a write that undoing must make, whatever the register then holds. A group of these can be paid or
 * cancelled ahead of later changes. */
bool pp_journal_owe(struct pp_journal *journal, unsigned group, uint32_t address, uint32_t value,
                    pp_error *err);
bool pp_journal_pay(struct pp_journal *journal, unsigned group, pp_error *err);
void pp_journal_cancel(struct pp_journal *journal, unsigned group);

/* Takes the register's present value for our own, after a server has written it on our behalf. */
bool pp_journal_accept(struct pp_journal *journal, uint32_t address, pp_error *err);

/* The number of changes so far, as a place to undo to. */
size_t pp_journal_depth(const struct pp_journal *journal);
bool pp_journal_undo(struct pp_journal *journal, size_t depth, pp_error *err);

/* Makes the group's changes permanent. */
bool pp_journal_forget(struct pp_journal *journal, unsigned group, pp_error *err);

/* Gives up the changes to a CoreSight block that may no longer be touched. */
void pp_journal_forget_block(struct pp_journal *journal, uint32_t base);

enum {
    PP_JOURNAL_ALL_GROUPS = 0
};

/* Sets `*changed` to a register of the group that no longer holds what we wrote, or to 0. */
bool pp_journal_check(struct pp_journal *journal, unsigned group, uint32_t *changed, pp_error *err);

/* The noted bits of a register before the first change. False if it has not been changed. */
bool pp_journal_original(const struct pp_journal *journal, uint32_t address, uint32_t *bits);
