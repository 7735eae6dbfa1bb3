/* The state machine that turns a line table's program into rows (DWARF 5, section 6.2.5). */
#include "symbols/line_table.h"

#include <dwarf.h>

#include "base/array.h"

struct machine {
    struct pp_line_table *table;
    struct pp_line_index *index;
    struct pp_reader program;
    struct pp_line_row state;
    size_t unit;
    size_t first_row; /* Of the sequence being read. */
};

static const struct pp_line_row FIRST_STATE = {.address = 0, .file = 1, .line = 1};

static void end_sequence(struct machine *machine, uint32_t end)
{
    struct pp_line_index *index = machine->index;
    size_t count = index->row_count - machine->first_row;
    if (count > 0 && index->rows[machine->first_row].address < end &&
        PP_RESERVE(index->sequences, index->sequence_capacity, index->sequence_count + 1)) {
        index->sequences[index->sequence_count++] = (struct pp_line_sequence){
            index->rows[machine->first_row].address, end, machine->first_row, count, machine->unit};
        machine->first_row = index->row_count;
    }
    index->row_count = machine->first_row;
}

static void add_row(struct machine *machine)
{
    struct pp_line_index *index = machine->index;
    struct pp_line_row row = machine->state;
    row.address &= index->address_mask;
    if (index->row_count > machine->first_row) {
        struct pp_line_row *last = &index->rows[index->row_count - 1];
        if (row.address == last->address) { /* The earlier row covers no code. */
            *last = row;
            return;
        }
        if (row.address < last->address)
            end_sequence(machine, last->address);
    }
    if (index->row_count < index->row_capacity ||
        PP_RESERVE(index->rows, index->row_capacity, index->row_count + 1))
        index->rows[index->row_count++] = row;
    else
        machine->program.failed = true;
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->state.address += (uint32_t)steps * machine->table->address_step;
}

static void run_extended(struct machine *machine)
{
    struct pp_reader operands = pp_read_part(&machine->program, pp_read_uleb(&machine->program));
    switch (pp_read_byte(&operands)) {
    case DW_LNE_end_sequence:
        end_sequence(machine, machine->state.address & machine->index->address_mask);
        machine->state = FIRST_STATE;
        break;
    case DW_LNE_set_address:
        machine->state.address = (uint32_t)pp_read_number(&operands, operands.left);
        break;
    case DW_LNE_define_file:
        if (!pp_line_table_add_file(machine->table, pp_read_string(&operands), &operands))
            machine->program.failed = true;
        break;
    default:
        break;
    }
}

static void run_standard(struct machine *machine, unsigned opcode)
{
    const struct pp_line_table *table = machine->table;
    struct pp_reader *program = &machine->program;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(machine);
        break;
    case DW_LNS_advance_pc:
        advance(machine, pp_read_uleb(program));
        break;
    case DW_LNS_advance_line:
        machine->state.line += (uint32_t)pp_read_leb(program, true);
        break;
    case DW_LNS_set_file:
        machine->state.file = (uint32_t)pp_read_uleb(program);
        break;
    case DW_LNS_const_add_pc:
        advance(machine, (UINT8_MAX - (unsigned)table->opcode_base) / table->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        machine->state.address += (uint32_t)pp_read_number(program, 2);
        break;
    default:
        for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
            pp_read_uleb(program);
    }
}

static void run_special(struct machine *machine, unsigned opcode)
{
    const struct pp_line_table *table = machine->table;
    unsigned code = opcode - table->opcode_base;
    advance(machine, code / table->line_range);
    machine->state.line += (uint32_t)table->line_base + code % table->line_range;
    add_row(machine);
}

void pp_line_table_run(struct pp_line_table *table, size_t unit, struct pp_line_index *index)
{
    struct machine machine = {table, index, table->program, FIRST_STATE, unit, index->row_count};
    while (machine.program.left > 0 && !machine.program.failed) {
        unsigned opcode = pp_read_byte(&machine.program);
        if (opcode >= table->opcode_base)
            run_special(&machine, opcode);
        else if (opcode == 0)
            run_extended(&machine);
        else
            run_standard(&machine, opcode);
    }
    index->row_count = machine.first_row;
}
