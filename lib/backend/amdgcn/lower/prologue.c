/* What a kernel must set up before its own code. Source: LLVM's AMDGPUUsage, "Function Prolog". */
#include "backend/amdgcn/lower/lower.h"
#include "target/properties.h"

enum { HWREG_ALL_BITS = 31 << 11 };

static void add_wave_offset(Lowerer *l, unsigned to, unsigned from, Operand wave_offset) {
  PUT(l, AMD_s_add_u32, physical(to, 1), physical(from, 1), wave_offset);
  PUT(l, AMD_s_addc_u32, physical(to + 1, 1), physical(from + 1, 1), immediate(l->fn, 1, 0));
}

static void set_up_flat_scratch(Lowerer *l, unsigned init, Operand wave_offset) {
  const Function *fn = l->fn;
  unsigned flat_scratch = gt_mc_flat_scratch_reg(fn->st);
  if (!has_scratch_instructions(fn)) {
    /* Here it is a size and an offset in units of 256 bytes, not an address. */
    Operand offset = physical(init, 1);
    PUT(l, AMD_s_mov_b32, physical(flat_scratch, 1), physical(init + 1, 1));
    PUT(l, AMD_s_add_i32, offset, offset, wave_offset);
    PUT(l, AMD_s_lshr_b32, physical(flat_scratch + 1, 1), offset, immediate(l->fn, 1, 8));
  } else if (flat_scratch) {
    add_wave_offset(l, flat_scratch, init, wave_offset);
  } else {
    add_wave_offset(l, init, init, wave_offset);
    for (unsigned i = 0; i < 2; i++)
      payload_of(PUT(l, AMD_s_setreg_b32, (Operand){0}, physical(init + i, 1)))->immediate =
          (int32_t)(HWREG_ALL_BITS | (HWREG_FLAT_SCRATCH + i));
  }
}

void gt_put_lds_bound(Lowerer *l) {
  if (m0_bounds_lds(l->fn->st) && l->reaches_lds)
    PUT(l, AMD_s_mov_b32, physical(REG_M0, 1), immediate(l->fn, 1, UINT32_MAX));
}

void gt_put_kernel_prologue(Lowerer *l) {
  Function *fn = l->fn;
  EntryLayout layout = gt_lay_out_inputs(fn);
  Operand wave_offset = physical(layout.reg[INPUT_SCRATCH_WAVE_OFFSET], 1);
  if (layout.dwords[INPUT_FLAT_SCRATCH_INIT]) {
    set_up_flat_scratch(l, layout.reg[INPUT_FLAT_SCRATCH_INIT], wave_offset);
    fn->code.info.uses_flat_scratch = true;
  }
  if (layout.dwords[INPUT_SCRATCH_DESCRIPTOR])
    add_wave_offset(l, REG_SGPR0, REG_SGPR0, wave_offset);
  if (fn->moves_stack)
    gt_put_move(
        l, physical(REG_STACK_POINTER, 1),
        immediate(fn, 1,
                  align_up(fn->code.info.scratch_bytes, STACK_ALIGNMENT) << stack_shift(fn)));
  gt_put_lds_bound(l);
}
