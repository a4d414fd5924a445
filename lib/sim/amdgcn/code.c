/* Decodes each instruction when a wave first reaches it. */
#include "isa/amdgcn/syntax/syntax.h"
#include "sim/amdgcn/wave.h"

#include <inttypes.h>

#define LANE_ROW(name, ...) [AMD_##name] = gt_sim_lanes,
#define SCALAR_ROW(name, ...) [AMD_##name] = gt_sim_scalar,
#define CALL_ROW(name, class, results, sources, function, ...) [AMD_##name] = gt_sim_##function,
static Semantics *const semantics[NUM_OPCODES] = {
#include "td/amdgcn/instructions.def"
};

Semantics *gt_semantics_of(unsigned opcode) {
  return semantics[opcode];
}

void gt_prepare_code(Dispatch *dispatch) {
  gputd_sim_launch *launch = dispatch->launch;
  uint64_t first = UINT64_MAX, end = 0;
  for (uint32_t i = 0; i < launch->object->num_ranges; i++) {
    const LoadedRange *range = &launch->object->ranges[i];
    if (range->executable) {
      first = MIN(first, range->address);
      end = MAX(end, range->address + range->size);
    }
  }
  dispatch->code_address = align_down(first, 4);
  dispatch->code_bytes = end - dispatch->code_address;
  if (!launch->code->decoded)
    launch->code->decoded = NEW(&launch->code->arena, DecodedCode);
  dispatch->code = launch->code->decoded;
  dispatch->executor.num_sites = (uint32_t)divide_up(dispatch->code_bytes, 4);
  dispatch->host = gt_choose_host_code(launch);
  dispatch->decoder = NEW(&launch->run_arena, const Decoder *);
}

RegisterName gt_register_name(const Wave *wave, unsigned reg, unsigned dwords) {
  RegisterName name = {{0}};
  Text text = {name.text, 0, sizeof name.text, &wave->dispatch->launch->run_arena};
  gt_amdgcn_print_register(&text, wave->st, reg, dwords);
  return name;
}

void gt_print_place(const Dispatch *dispatch, const Op *op, Text *out) {
  const gputd_sim_launch *launch = dispatch->launch;
  const LoadedSymbol *symbol = gt_mc_symbol_at(launch->object, op->address);
  const char *name = symbol ? symbol->name : launch->kernel->name;
  uint64_t start = symbol ? symbol->address : launch->kernel->entry_address;
  /* A long mangled name would crowd the rest out of a diagnostic. */
  gt_text_format(out, "%.60s%s%c0x%" PRIx64, name, strlen(name) > 60 ? "..." : "",
                 op->address < start ? '-' : '+',
                 MAX(op->address, start) - MIN(op->address, start));
}

void gt_print_op(const Dispatch *dispatch, const Op *op, Text *out) {
  if (op->partner)
    gt_amdgcn_print_pair(out, &dispatch->launch->st, &op->inst, &op->partner->inst);
  else
    gt_amdgcn_print(out, &dispatch->launch->st, &op->inst, NULL);
}

void gt_describe_op(const Wave *wave, const Op *op, Text *out) {
  gt_print_place(wave->dispatch, op, out);
  if (!op->desc)
    return;
  gt_text_string(out, " '");
  gt_print_op(wave->dispatch, op, out);
  gt_text_string(out, "'");
}

static unsigned allocated_of(const Dispatch *dispatch, unsigned reg) {
  return reg >= REG_AGPR0   ? dispatch->allocated.agprs
         : reg >= REG_VGPR0 ? dispatch->allocated.vgprs
                            : dispatch->allocated.sgprs;
}

bool gt_is_allocated(const Dispatch *dispatch, unsigned reg, unsigned dwords) {
  return reg % REG_VGPR0 + dwords <= allocated_of(dispatch, reg);
}

static void check_allocated(const Wave *wave, const McOperand *operand) {
  unsigned reg = operand->reg;
  bool is_special = reg >= MIN(wave->st->addressable_sgprs, REG_FLAT_SCRATCH) && reg < REG_VGPR0;
  if (operand->kind != MC_REG || is_special ||
      gt_is_allocated(wave->dispatch, reg, operand->dwords))
    return;
  const char *file = reg >= REG_AGPR0 ? "AGPRs" : reg >= REG_VGPR0 ? "VGPRs" : "SGPRs";
  gt_fault(&wave->state, NO_LANE, "uses %s, and the kernel's descriptor allocates %u %s",
           gt_register_name(wave, reg, operand->dwords).text, allocated_of(wave->dispatch, reg),
           file);
}

static void check_operands(const Wave *wave, const McInst *inst) {
  for (unsigned i = 0; i < inst->num_defs; i++)
    check_allocated(wave, &inst->defs[i]);
  for (unsigned i = 0; i < inst->num_uses; i++)
    check_allocated(wave, &inst->uses[i]);
  gt_check_errata(wave, inst);
}

/* GDS, texture faults, and the operands of graphics stages. */
static bool has_unsupported_form(const McInst *inst) {
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (inst->uses[i].reg == REG_LDS_DIRECT || inst->uses[i].reg == REG_EXITING_WAVE)
      return true;
  return inst->rare_flags && semantics[inst->opcode] != gt_sim_grid_barrier;
}

static void fill_op(const gputd_subtarget *st, Op *op, const McInst *inst) {
  op->inst = *inst;
  op->desc = desc_of(inst);
  op->run = semantics[inst->opcode];
  if (op->run == gt_sim_scalar && (op->desc->flags & INST_HAS_TARGET))
    op->run = gt_sim_branch;
  op->event = gt_mc_memory_event(st, inst);
  op->may_poll = gt_sees_other_workgroups(st, inst);
  if (op->desc->kind == KIND_WAIT)
    op->wait = gt_mc_wait_of(st, inst);
}

static const uint8_t *code_at(const Dispatch *dispatch, uint64_t address) {
  return dispatch->launch->object->image + (address - dispatch->launch->object->base);
}

DecodeResult gt_decode_at(const Dispatch *dispatch, uint64_t address, DecodedInst *decoded) {
  if (!*dispatch->decoder)
    *dispatch->decoder = gt_mc_create_decoder(&dispatch->launch->run_arena, &dispatch->launch->st);
  return gt_mc_decode(*dispatch->decoder, code_at(dispatch, address),
                      dispatch->code_address + dispatch->code_bytes - address, decoded);
}

static _Noreturn void refuse(const Wave *wave, DecodeResult result, const DecodedInst *decoded,
                             const uint8_t *bytes) {
  if (result == DECODE_TRUNCATED)
    gt_fault(&wave->state, NO_LANE, "runs past the end of the code");
  if (result == DECODE_ILLEGAL)
    gt_unsupported(&wave->state, "meets %s with illegal or unknown operands",
                   desc_of(&decoded->insts[0])->name);
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  gt_unsupported(&wave->state, "meets the unknown instruction 0x%08x", word);
}

static Op *decode(Wave *wave, uint64_t address) {
  Dispatch *dispatch = wave->dispatch;
  Op *op = NEW(&dispatch->launch->code->arena, Op);
  op->address = address;
  wave->op = op;
  DecodedInst decoded;
  DecodeResult result = gt_decode_at(dispatch, address, &decoded);
  if (result != DECODE_OK)
    refuse(wave, result, &decoded, code_at(dispatch, address));
  op->end = address + 4 * (uint64_t)decoded.dwords;
  fill_op(wave->st, op, &decoded.insts[0]);
  if (decoded.num_insts == 2) {
    op->partner = NEW(&dispatch->launch->code->arena, Op);
    fill_op(wave->st, op->partner, &decoded.insts[1]);
    op->run = gt_sim_pair;
  }
  for (unsigned i = 0; i < decoded.num_insts; i++) {
    if (has_unsupported_form(&decoded.insts[i]))
      gt_sim_unsupported(wave, op);
    check_operands(wave, &decoded.insts[i]);
    op->touched |= gt_digest_registers(&decoded.insts[i]);
  }
  gt_plan_op(wave, op);
  return op;
}

Op *gt_op_at(Wave *wave, uint64_t address) {
  Dispatch *dispatch = wave->dispatch;
  uint64_t offset = address - dispatch->code_address;
  if (offset == dispatch->code_bytes)
    gt_fault(&wave->state, NO_LANE, "runs past the end of the code");
  if (offset > dispatch->code_bytes || offset % 4)
    gt_fault(&wave->state, NO_LANE, "jumps to 0x%" PRIx64 ", where no instruction is", address);
  uint32_t site = (uint32_t)(offset / 4);
  Op *op = site_value(&dispatch->code->ops, site);
  return op ? op
            : gt_site_map_add(&dispatch->launch->code->arena, &dispatch->code->ops, site,
                              decode(wave, address));
}
