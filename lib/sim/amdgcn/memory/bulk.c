/* Accesses that treat the wave as a whole: loads straight to LDS, transposing loads, blocks of
 * registers, and LDS counters. */
#include "sim/amdgcn/alu/elements.h"
#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/memory/access.h"
#include "sim/races/races.h"

static void check_lds_races(Wave *wave, const uint64_t *addresses, uint64_t lanes, unsigned bytes,
                            const uint32_t *data) {
  if (wave->state.group->history)
    gt_check_races(&wave->state, &(LaneAccesses){.traits = (data ? WRITES : UPDATES) | SUITS_GROUP,
                                                 .in_lds = true,
                                                 .site = site_of(wave, wave->op),
                                                 .lanes = lanes,
                                                 .addresses = addresses,
                                                 .bytes = bytes,
                                                 .data = data});
}

/* A lane that is outside its buffer writes zeros. */
void gt_sim_load_to_lds(Wave *wave, const Op *op) {
  enum { ADDRESS_BITS = 18 };
  LaneData data;
  gt_read_lanes(wave, op, &data);
  unsigned bytes = MAX(op->desc->bytes, 4), slot_bytes = bytes > 4 ? 16 : 4;
  uint32_t start = (uint32_t)op->inst.imm;
  start += wave->exec ? defined_m0(wave, "an address in LDS") & low_mask(ADDRESS_BITS) : 0;
  uint64_t addresses[MAX_LANES];
  for (unsigned lane = 0; lane < MAX_LANES; lane++)
    addresses[lane] = start + lane * slot_bytes;
  check_lds_races(wave, addresses, wave->exec, bytes, data.dwords);
  FOR_EACH_LANE (lane, wave->exec) {
    uint32_t words[MAX_LANE_DWORDS];
    for (size_t i = 0; i < bytes / 4; i++)
      words[i] = data.dwords[i * MAX_LANES + lane];
    gt_lds_copy(&wave->state, lane, (uint32_t)addresses[lane], words, bytes, ACCESS_WRITE);
  }
  gt_issue_fill(wave, op, start, slot_bytes);
}

typedef struct Origin {
  unsigned lane, slot;
} Origin;

/* Where an element of a transposing load's result was read. No manual gives these; they are those
 * of AMD's emulator, rocjitsu. */
static Origin origin_of(const InstDesc *desc, unsigned lane, unsigned slot) {
  unsigned bits = desc->stride, count = 8U * desc->bytes / bits;
  /* Squares of 8 by 8. A wave64 has the second half of each result 32 lanes later. */
  if (desc->space != SPACE_LDS)
    return (Origin){lane % 32 / 8 * 8 + lane / 32 * 4 + slot, lane % 8};
  /* Each 16 lanes read the rows of a tile 16 wide, and each gets a column. */
  if (bits >= 8)
    return (Origin){lane / 16 * 16 + slot * (16 / count) + lane % 16 / count, lane % count};
  /* Two such tiles take turns in 32 lanes, in runs of 8 rows or of 4. */
  unsigned run = bits == 4 ? 8 : 4;
  return (Origin){lane / 32 * 32 + slot / run * 2 * run + lane / 16 % 2 * run + slot % run,
                  lane % 16};
}

void gt_sim_load_transposed(Wave *wave, const Op *op) {
  const McOperand *def = &op->inst.defs[0];
  unsigned bits = op->desc->stride;
  uint64_t exec = wave->exec;
  LaneData read = {0}, result = {0};
  wave->exec &= op->desc->space == SPACE_LDS ? UINT64_MAX : UINT32_MAX;
  gt_read_lanes(wave, op, &read);
  wave->exec = exec;
  FOR_EACH_LANE (lane, exec) {
    for (unsigned slot = 0; slot < 32 * def->dwords / bits; slot++) {
      Origin origin = origin_of(op->desc, lane, slot);
      write_slot(&result.dwords[lane], slot, bits,
                 read_slot(&read.dwords[origin.lane], origin.slot, bits));
    }
  }
  gt_write_loaded(wave, def, &result);
}

/* A load must not overwrite its own address while there is more to load. */
void gt_sim_move_block(Wave *wave, const Op *op) {
  bool stores = op->desc->flags & INST_STORES;
  unsigned data = data_use(op->desc), first = op->inst.uses[data].reg;
  uint32_t chosen = (uint32_t)defined_m0(wave, "a set of registers");
  uint32_t loaded[32][MAX_LANES];
  InstDesc of_dword = *op->desc;
  of_dword.flags &= ~(uint32_t)INST_ACCUMULATES;
  FOR_EACH_LANE (index, chosen) {
    Op part = *op;
    part.desc = &of_dword;
    part.inst.imm += 4 * (int32_t)index;
    part.inst.uses[data] = mc_register(first + index, 1);
    LaneData read;
    if (stores) {
      gt_sim_store(wave, &part);
    } else {
      gt_read_lanes(wave, &part, &read);
      memcpy(loaded[index], read.dwords, sizeof loaded[index]);
    }
  }
  FOR_EACH_LANE (index, stores ? 0 : chosen) {
    LaneData read = {0};
    memcpy(read.dwords, loaded[index], sizeof loaded[index]);
    gt_write_loaded(wave, &(McOperand){.reg = (uint16_t)(first + index), .dwords = 1}, &read);
  }
}

void gt_sim_count_lanes(Wave *wave, const Op *op) {
  if (!wave->exec)
    return;
  unsigned lane = count_trailing_zeros(wave->exec);
  uint64_t addresses[MAX_LANES];
  addresses[lane] = (uint16_t)defined_m0(wave, "an address") + (uint32_t)op->inst.imm;
  check_alignment(wave, (int)lane, addresses[lane], 4);
  check_lds_races(wave, addresses, UINT64_C(1) << lane, 4, NULL);
  uint32_t old = 0;
  gt_lds_copy(&wave->state, lane, (uint32_t)addresses[lane], &old, 4, ACCESS_ATOMIC_READ);
  uint32_t updated = (uint32_t)gt_atomic_rows[op->desc->atomic](old, count_ones(wave->exec), 0);
  gt_lds_copy(&wave->state, lane, (uint32_t)addresses[lane], &updated, 4, ACCESS_ATOMIC_WRITE);
  LaneData result = {0};
  for (unsigned i = 0; i < MAX_LANES; i++)
    result.dwords[i] = old;
  gt_write_loaded(wave, &op->inst.defs[0], &result);
}
