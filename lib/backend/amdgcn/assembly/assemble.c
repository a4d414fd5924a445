/* Replaces inline assembly by its instructions, and splits blocks at its labels and branches. The
 * passes for waits and hazards then see that code like any other. */
#include "backend/amdgcn/assembly/assembly.h"
#include "ir/build/building.h"
#include "isa/amdgcn/assembler.h"
#include "isa/amdgcn/code.h"
#include "isa/amdgcn/encoding/encode.h"
#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/syntax/syntax.h"

typedef struct Splicer {
  Function *fn;
  Arena *scratch;
  uint32_t block; /* The last one. */
  /* Of the statement that is being replaced. */
  const Inst *inst;
  Text text;
} Splicer;

/* The encoder takes the shortest form, unless the text asks for another. */
static void keep_form(const Function *fn, McInst *line) {
  bool is_long = line->format == FORMAT_VOP3 || line->format == FORMAT_VOP3B;
  gt_mc_choose_format(fn->st, line);
  if (is_long && is_short_format(line->format)) {
    line->flags |= MC_STAYS_LONG;
    gt_mc_choose_format(fn->st, line);
  }
}

void gt_amdgcn_read_assembly(Function *fn, InlineAssembly *assembly) {
  if (assembly->constraints) {
    gt_read_constraints(fn, assembly);
    return;
  }
  Assembly code;
  bool is_read =
      gt_amdgcn_assemble(&fn->module->arena, fn->st, assembly->text, strlen(assembly->text), &code);
  require(fn, is_read && code.num_insts == 1 && !code.num_references,
          "a text with no constraints must be one instruction");
  assembly->line = code.insts;
  keep_form(fn, assembly->line);
}

/* Problems */

static _Noreturn void fail_at(const Splicer *s, uint32_t line, uint32_t column,
                              const char *problem) {
  const char *at = s->text.data;
  for (; line > 1 && strchr(at, '\n'); line--)
    at = strchr(at, '\n') + 1;
  at += column ? column - 1 : strspn(at, " \t");
  gt_fail_in_assembly(s->fn, s->inst, (uint32_t)(at - s->text.data), problem);
}

/* Code that gives a reserved register back as it was does not list it. */
static bool loses_reserved(const Splicer *s, const McOperand *def) {
  const InlineAssembly *assembly = s->inst->assembly;
  for (unsigned i = 0; def->kind == MC_REG && i < def->dwords; i++) {
    Operand reg = physical(def->reg + i, 1);
    if (!is_reserved(s->fn, reg))
      continue;
    FOR_EACH_IN (const Operand, clobber, assembly->clobbers.items, assembly->clobbers.count)
      if (overlaps(reg, *clobber))
        return true;
    FOR_EACH_DEF (result, s->inst)
      if (overlaps(reg, *result))
        return true;
  }
  return false;
}

static void check_instruction(const Splicer *s, const McInst *mc) {
  if (desc_of(mc)->flags & INST_GRAPHICS)
    fail_at(s, mc->line, 0, "this instruction is only for graphics stages");
  if (desc_of(mc)->kind == KIND_RAY && desc_of(mc)->defs[0] == TYPE_B320)
    fail_at(s, mc->line, 0, "this instruction overwrites its ray, which is not supported");
  for (unsigned i = 0; i < mc->num_defs; i++)
    if (loses_reserved(s, &mc->defs[i]))
      fail_at(s, mc->line, 0, "it overwrites a register that holds the stack or its descriptor");
}

/* Waits go in between its instructions, so the distances that its author counted do not hold. */
static void refuse_computed_jump(const Splicer *s, const Assembly *code) {
  bool reads_address = false;
  FOR_EACH_IN (const McInst, mc, code->insts, code->num_insts) {
    reads_address |= mc->opcode == AMD_s_getpc_b64;
    if (reads_address && (mc->opcode == AMD_s_setpc_b64 || mc->opcode == AMD_s_swappc_b64))
      fail_at(s, mc->line, 0, "a jump that counts from s_getpc_b64 is not supported; use a label");
  }
}

/* Instructions */

static gputd_space space_of(const InstDesc *desc) {
  if (desc->unit == UNIT_LDS)
    return GPUTD_SPACE_LOCAL;
  if (desc->space == SPACE_FLAT)
    return GPUTD_SPACE_FLAT;
  return desc->unit == UNIT_VMEM || desc->unit == UNIT_SMEM ? GPUTD_SPACE_GLOBAL : 0;
}

/* Its operands say which registers it touches, and its line holds all the rest. */
static Inst *inst_of_line(Function *fn, const McInst *mc) {
  Arena *arena = &fn->module->arena;
  InlineAssembly *assembly = NEW(arena, InlineAssembly);
  Text text = {.arena = &fn->module->scratch};
  assembly->line = NEW_UNINITIALIZED(arena, McInst, 1);
  *assembly->line = *mc;
  assembly->line->issues_with_next = false;
  keep_form(fn, assembly->line);
  gt_amdgcn_print(&text, fn->st, assembly->line, NULL);
  assembly->text = gt_arena_string(arena, text.data, text.length);

  unsigned num_scattered = desc_of(mc)->space == SPACE_IMAGE ? mc->num_scattered : 0;
  Inst *inst = new_inst(fn, machine_op(mc->opcode), mc->num_defs, mc->num_uses + num_scattered);
  for (unsigned i = 0; i < mc->num_defs + mc->num_uses; i++) {
    const McOperand *operand = i < mc->num_defs ? &mc->defs[i] : &mc->uses[i - mc->num_defs];
    if (operand->kind == MC_REG)
      inst->operands[i] = physical(operand->reg, operand->dwords);
  }
  for (unsigned i = 0; i < num_scattered; i++)
    uses_of(inst)[mc->num_uses + i] = physical(REG_VGPR0 + mc->image.scattered[i], 1);
  inst->assembly = assembly;
  inst->flags = HAS_ASSEMBLY | (mc->issues_with_next ? ISSUES_WITH_NEXT : 0);
  inst->space = (uint8_t)space_of(desc_of(mc));
  return inst;
}

/* It reaches registers that it does not name. */
static bool indexes_registers(const McInst *mc) {
  return desc_of(mc)->kind == KIND_MOVREL || mc->opcode == AMD_s_set_gpr_idx_on;
}

static void put_instruction(Splicer *s, const McInst *mc, const uint32_t *block_of) {
  Function *fn = s->fn;
  check_instruction(s, mc);
  /* These two count the instructions after them, among which waits may yet go. */
  if (mc->opcode == AMD_s_clause || mc->opcode == AMD_s_delay_alu)
    return;
  if (indexes_registers(mc))
    payload_of(append_op(fn, s->block, PSEUDO_DRAIN, (Operand){0}, NULL, 0))->counters =
        counters_at_calls(fn);
  bool branches = gt_mc_has_branch_target(mc);
  Inst *inst = branches ? gt_from_mc(fn, mc) : inst_of_line(fn, mc);
  if (branches)
    payload_of(inst)->target = block_of[mc->imm];
  append_inst(fn, s->block, inst);
}

/* Blocks */

/* For each instruction, and for what follows the last. */
static uint32_t *assign_blocks(const Splicer *s, const Assembly *code) {
  uint32_t *block_of = NEW_ARRAY(s->scratch, uint32_t, code->num_insts + 1);
  for (uint32_t i = 0; i < code->num_insts; i++)
    if (gt_mc_has_branch_target(&code->insts[i]))
      block_of[i + 1] = block_of[code->insts[i].imm] = 1;
  for (uint32_t i = 0; i <= code->num_insts; i++)
    block_of[i] += i ? block_of[i - 1] : s->block;
  return block_of;
}

static void put_assembly(Splicer *s, const Inst *inst) {
  Function *fn = s->fn;
  fn->location = inst->location;
  s->inst = inst;
  s->text = gt_expand_assembly(fn, inst, s->scratch);
  Assembly code;
  if (!gt_amdgcn_assemble(s->scratch, fn->st, s->text.data, s->text.length, &code))
    fail_at(s, code.line, code.column, code.problem);
  if (code.num_references)
    fail_at(s, code.references->line, code.references->column,
            "a symbol is not supported, and this statement sets no constant of that name");
  refuse_computed_jump(s, &code);
  const uint32_t *block_of = assign_blocks(s, &code);
  for (uint32_t i = 0; i <= code.num_insts; i++) {
    if (block_of[i] != s->block)
      s->block = gt_add_block(fn);
    if (i < code.num_insts)
      put_instruction(s, &code.insts[i], block_of);
  }
}

void gt_assemble_inline(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_LOWERED);
  if (!fn->has_assembly)
    return;
  Splicer s = {.fn = fn, .scratch = scratch};
  const Block *old = fn->blocks.items;
  uint32_t count = fn->blocks.count, *first_part = NEW_UNINITIALIZED(scratch, uint32_t, count);
  memset(&fn->blocks, 0, sizeof fn->blocks);
  for (uint32_t b = 0; b < count; b++) {
    first_part[b] = s.block = gt_add_block(fn);
    FOR_EACH_INST (inst, old[b].insts) {
      if (is_assembly(inst))
        put_assembly(&s, inst);
      else
        append_inst(fn, s.block, inst);
    }
  }
  for (uint32_t b = 0; b < count; b++)
    FOR_EACH_INST (inst, old[b].insts)
      if (is_branch(inst))
        payload_of(inst)->target = first_part[payload_of(inst)->target];
  gt_link_branches(fn);
}
