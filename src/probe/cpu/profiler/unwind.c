#include "probe/cpu/profiler/unwind.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

/* DWARF's numbers for them. */
enum { FP = 6, SP = 7, RETURN_ADDRESS = 16 };
#define WORD 8

/* How to find the frame's address, which is the caller's sp. The return address lies below it. */
typedef struct {
    enum { FROM_SP, FROM_FP, STORED_AT_FP, OUTERMOST, UNKNOWN } base;
    int64_t offset;
    int64_t saved_fp; /* from the frame's address; 0 if it is not saved */
} Rule;

static const Rule frame_pointer = {FROM_FP, 16, -16};
/* Python's code for each function only aligns the stack and calls the interpreter. */
static const Rule trampoline = {FROM_SP, 16, 0};

static Rule rule_of_frame(Dwarf_Frame *frame)
{
    Dwarf_Op room[3], *steps;
    size_t count;
    Rule rule = {UNKNOWN, 0, 0};

    if (dwarf_frame_register(frame, RETURN_ADDRESS, room, &steps, &count) == 0 && !count && steps)
        return (Rule){OUTERMOST, 0, 0};
    if (dwarf_frame_register(frame, FP, room, &steps, &count) == 0 && count == 2 &&
        steps[1].atom == DW_OP_plus_uconst)
        rule.saved_fp = (int64_t)steps[1].number;
    if (dwarf_frame_cfa(frame, &steps, &count) != 0 || !count)
        return rule;
    if (count == 1 && steps->atom == DW_OP_bregx && (steps->number == SP || steps->number == FP))
        return (Rule){steps->number == SP ? FROM_SP : FROM_FP, (int64_t)steps->number2,
                      rule.saved_fp};
    /* A function that aligns its stack, and a jump through the linker's table. */
    if (count == 2 && steps->atom == DW_OP_breg6 && steps[1].atom == DW_OP_deref)
        return (Rule){STORED_AT_FP, (int64_t)steps->number, 0};
    return count > 2 && steps->atom == DW_OP_breg7 ? (Rule){FROM_SP, WORD, 0} : rule;
}

static Rule read_rule(Location at)
{
    Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
                                                                 dwfl_module_dwarf_cfi};

    for (size_t i = 0; i < G_N_ELEMENTS(tables) && module_is_readable(at.module); i++) {
        Dwarf_Addr bias;
        Dwarf_CFI *table = tables[i](at.module->elf, &bias);
        Dwarf_Frame *frame;
        if (table && dwarf_cfi_addrframe(table, at.address - bias, &frame) == 0) {
            Rule rule = rule_of_frame(frame);
            free(frame);
            return rule;
        }
    }
    return frame_pointer;
}

static const Rule *rule_at(const Process *process, Location at)
{
    Module *module = at.module;

    if (module->generator)
        return process->runs_python ? &trampoline : &frame_pointer;
    if (!module->rules)
        module->rules = g_hash_table_new_full(NULL, NULL, NULL, g_free);

    Rule *rule = g_hash_table_lookup(module->rules, ADDRESS_KEY(at.address));
    if (!rule) {
        *(rule = g_new(Rule, 1)) = read_rule(at);
        g_hash_table_insert(module->rules, ADDRESS_KEY(at.address), rule);
    }
    return rule;
}

static bool read_word(const StackCopy *stack, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - stack->registers.sp;

    if (stack->length < WORD || offset > stack->length - WORD)
        return false;
    memcpy(word, stack->bytes + offset, WORD);
    return true;
}

static bool step_out(const StackCopy *stack, const Rule *rule, Registers *now)
{
    uint64_t frame = (rule->base == FROM_SP ? now->sp : now->fp) + (uint64_t)rule->offset;

    if (rule->base == UNKNOWN || (rule->base == STORED_AT_FP && !read_word(stack, frame, &frame)) ||
        frame <= now->sp || !read_word(stack, frame - WORD, &now->pc))
        return false;
    /* Later Pythons align it by pushing a frame pointer. */
    if (rule->base == STORED_AT_FP || (rule == &trampoline && now->fp == now->sp))
        read_word(stack, now->fp, &now->fp);
    else if (rule->saved_fp)
        read_word(stack, frame + (uint64_t)rule->saved_fp, &now->fp);
    now->sp = frame;
    return true;
}

int unwind(Process *process, const StackCopy *stack, Location *frames, int most)
{
    Registers now = stack->registers;
    int count = 0;

    while (count < most - 1) {
        /* A return address may already be that of the next function. */
        Location at = process_locate(process, now.pc - (count > 0));
        if (!at.module)
            break;
        frames[count++] = at;
        if (!stack->length)
            break;

        const Rule *rule = rule_at(process, at);
        if (rule->base == OUTERMOST)
            return count;
        if (!step_out(stack, rule, &now))
            break;
        if (!now.pc)
            return count;
    }
    frames[count] = (Location){0};
    return count + 1;
}
