/* The registers that are more than storage. */
#include "sim/amdgcn/wave.h"

#include <inttypes.h>

static uint64_t aperture_value(unsigned reg) {
  uint64_t base = reg < REG_PRIVATE_BASE ? SHARED_APERTURE : PRIVATE_APERTURE;
  return reg == REG_SHARED_LIMIT || reg == REG_PRIVATE_LIMIT ? base + UINT32_MAX : base;
}

ScalarValue gt_read_special(Wave *wave, unsigned reg, unsigned dwords) {
  switch (reg) {
  case REG_NULL:
    return (ScalarValue){0, 0};
  case REG_SCC:
    return wave->scc;
  case REG_EXECZ:
    return (ScalarValue){wave->exec == 0, 0};
  case REG_VCCZ:
    return (ScalarValue){read_sgprs(wave, REG_VCC, wave->st->wave_size / 32).bits == 0, 0};
  default:
    return (ScalarValue){aperture_value(reg) & low_mask(32 * dwords), 0};
  }
}

void gt_update_exec(Wave *wave) {
  ScalarValue exec = read_sgprs(wave, REG_EXEC, 2);
  uint64_t undefined = exec.undefined & wave->all_lanes;
  if (undefined)
    gt_report_undefined(wave, (int)count_trailing_zeros(undefined), "its bit of EXEC", NULL);
  wave->exec = exec.bits & wave->all_lanes;
  wave->join_address = 0;
}

/* Kernels often load LDS that they will not use, so global memory is the better suspect. */
void gt_note_unwritten_load(Wave *wave, uint64_t address, bool in_lds) {
  UnwrittenLoad *last = &wave->unwritten_load;
  UnwrittenLoad origin = first_wave(wave)->lds_origin;
  if (!last->op || last->in_lds || !in_lds)
    *last = in_lds && origin.op ? origin : (UnwrittenLoad){wave->op, address, in_lds};
}

void gt_describe_address(const Wave *wave, uint64_t address, bool in_lds, Text *out) {
  const Region *region =
      in_lds ? NULL : gt_memory_region_near(&wave->dispatch->launch->memory, address);
  gt_text_format(out, "offset %" PRIu64 " of %s", address - (region ? region->address : 0),
                 region ? region->name : "LDS");
}

/* One such load spoils many values, and is reported once for them all. */
static void blame_load(const Wave *wave, int lane, const char *what) {
  const UnwrittenLoad *load = &wave->unwritten_load;
  Finding finding = {GPUTD_FINDING_UNINITIALIZED, lane, "the use", site_of(wave, load->op), true};
  if (!gt_is_new_finding(&wave->state, finding))
    return;
  Text place = {.arena = &wave->dispatch->launch->run_arena};
  gt_describe_address(wave, load->address, load->in_lds, &place);
  gt_report(
      &wave->state, finding,
      "takes %s from an undefined value; the workgroup has loaded %s, which was never written",
      what, place.data);
}

void gt_report_undefined(const Wave *wave, int lane, const char *what, const McOperand *operand) {
  Finding finding = FINDING(UNINITIALIZED, lane);
  if (is_allowed(&wave->state, GPUTD_SIM_ALLOW_UNDEFINED))
    return;
  if (wave->unwritten_load.op)
    blame_load(wave, lane, what);
  else if (!operand)
    gt_report(&wave->state, finding, "takes %s from a register that was never written", what);
  else if (gt_is_new_finding(&wave->state, finding))
    gt_report(&wave->state, finding, "takes %s from %s, which holds a value that was never written",
              what, gt_register_name(wave, operand->reg, operand->dwords).text);
}
