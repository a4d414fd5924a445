/* An .entry: its parameters, its launch bounds, its declarations and its code. */
#include "backend/ptx/print/print.h"
#include "regalloc/classes.h"

/* The head */

static void print_parameter(Text *out, const KernelInfo *info, uint32_t index) {
  const KernelArg *arg = &info->args[index];
  uint32_t alignment = gt_ptx_parameter_alignment(info, arg);
  if (arg->size == alignment && arg->size <= sizeof(uint64_t))
    gt_text_format(out, "\t.param .u%u $param%u", 8 * arg->size, index);
  else /* An empty argument takes a byte, as in CUDA C++. */
    gt_text_format(out, "\t.param .align %u .b8 $param%u[%u]", alignment, index, MAX(arg->size, 1));
}

static uint32_t lesser_limit(uint32_t a, uint32_t b) {
  return a && b ? MIN(a, b) : a | b;
}

/* The registers of each thread, if each scheduler is to hold this many warps. */
static uint32_t registers_for(const gputd_subtarget *st, uint32_t regs, uint64_t warps) {
  return (uint32_t)MIN(align_down(regs / warps, st->reg_granule), st->max_regs_per_wave);
}

/* .maxnreg overrides the limit that the block's size implies, so it is printed only below that. */
static void print_register_limit(Text *out, const Function *fn, uint32_t threads) {
  const gputd_subtarget *st = fn->st;
  uint64_t warps = align_up(divide_up(threads, st->wave_size), st->wave_granule);
  uint32_t limit = register_cap(fn, LANE);
  if (fn->min_waves)
    limit = lesser_limit(limit, registers_for(st, st->regs_per_simd, fn->min_waves));
  if (limit && limit < registers_for(st, st->max_regs_per_workgroup, warps))
    gt_text_format(out, ".maxnreg %u\n", limit);
}

static void print_launch_bounds(Text *out, const Function *fn) {
  const KernelInfo *info = &fn->code.info;
  const uint32_t *required = info->required_workgroup_size;
  uint32_t threads = required[0] * required[1] * required[2];
  if (threads)
    gt_text_format(out, ".reqntid %u, %u, %u\n", required[0], required[1], required[2]);
  else
    gt_text_format(out, ".maxntid %u, 1, 1\n", threads = info->max_workgroup_size);
  print_register_limit(out, fn, threads);
}

static void print_head(Text *out, const Function *fn) {
  const KernelInfo *info = &fn->code.info;
  gt_ptx_print_linkage(out, fn->code.linkage);
  gt_text_string(out, ".entry ");
  gt_ptx_print_name(out, info->name);
  gt_text_string(out, "(");
  for (uint32_t i = 0; i < info->num_args; i++) {
    gt_text_string(out, i ? ",\n" : "\n");
    print_parameter(out, info, i);
  }
  gt_text_string(out, info->num_args ? "\n)\n" : ")\n");
  print_launch_bounds(out, fn);
}

/* Declarations */

static void count_registers(uint64_t *counts, const McOperand *operands, unsigned num_operands) {
  FOR_EACH_IN (const McOperand, operand, operands, num_operands)
    if (operand->kind == MC_VIRTUAL)
      counts[operand->dwords] = MAX(counts[operand->dwords], operand->imm + 1);
}

static void declare_registers(Text *out, const McKernel *code) {
  uint64_t counts[NUM_REGISTER_CLASSES] = {0};
  FOR_EACH_IN (const McInst, inst, code->insts, code->num_insts) {
    count_registers(counts, inst->defs, inst->num_defs);
    count_registers(counts, inst->uses, inst->num_uses);
    count_registers(counts, inst->ptx.elements, inst->ptx.num_elements);
  }
  for (unsigned i = 0; i < NUM_REGISTER_CLASSES; i++)
    if (counts[i])
      gt_text_format(out, "\t.reg %s %s<%u>;\n", gt_ptx_register_spellings[i].type,
                     gt_ptx_register_spellings[i].prefix, (unsigned)counts[i]);
}

/* A kernel sees only offsets, so no variable needs more alignment than an access does. But the
 * distance to the dynamic memory must suit the pointers into it. */
uint32_t gt_ptx_shared_alignment(const KernelInfo *info) {
  uint32_t alignment = MAX(info->dynamic_lds_alignment, MAX_VECTOR_BYTES);
  FOR_EACH_IN (const KernelArg, arg, info->args, info->num_args)
    if (is_power_of_two(arg->pointee_align))
      alignment = MAX(alignment, arg->pointee_align);
  return alignment;
}

/* An atomic on a byte touches its whole dword. */
static void declare_memory(Text *out, const char *space, uint32_t alignment, uint32_t bytes) {
  if (bytes)
    gt_text_format(out, "\t.%s .align %u .b8 $%s[%u];\n", space, alignment, space,
                   (unsigned)align_up(bytes, 4));
}

/* Code */

static uint32_t file_number(Printer *p, uint32_t file) {
  for (uint32_t i = p->files.count; i > 0; i--)
    if (p->files.items[i - 1] == file)
      return i;
  LIST_PUSH(&p->module->scratch, p->files, file);
  return p->files.count;
}

static void print_location(Printer *p, Location at) {
  if (at.line)
    gt_text_format(p->out, "\t.loc %u %u %u\n", file_number(p, at.file), at.line, at.column);
}

static void print_code(Printer *p, const McKernel *code) {
  bool *is_target = NEW_ARRAY(&p->module->scratch, bool, code->num_insts);
  FOR_EACH_IN (const McInst, inst, code->insts, code->num_insts)
    if (gt_ptx_rows[inst->opcode].flags & INST_HAS_TARGET)
      is_target[inst->imm] = true;
  for (uint32_t i = 0, location = 0; i < code->num_insts; i++) {
    const McInst *inst = &code->insts[i];
    if (is_target[i])
      gt_text_format(p->out, "$L%u:\n", i);
    if (inst->ptx.location && inst->ptx.location != location) {
      location = inst->ptx.location;
      print_location(p, source_location(&p->module->sources, location));
    }
    gt_ptx_print_inst(p, inst);
  }
}

void gt_ptx_print_kernel(Printer *p, const Function *fn) {
  const KernelInfo *info = &fn->code.info;
  gt_text_string(p->out, "\n");
  print_head(p->out, fn);
  gt_text_string(p->out, "{\n");
  declare_registers(p->out, &fn->code);
  declare_memory(p->out, "shared", gt_ptx_shared_alignment(info), info->lds_bytes);
  declare_memory(p->out, "local", MAX_VECTOR_BYTES, info->scratch_bytes);
  gt_text_string(p->out, "\n");
  print_code(p, &fn->code);
  gt_text_string(p->out, "}\n");
}
