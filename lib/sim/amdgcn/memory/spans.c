/* The loops here run over all lanes up to the last active one, so that the host can use its vector
 * unit. A lane that is not active repeats the address of the first that is.
 *
 * This file is compiled once for each kind of host; see rows.h. */
#include "sim/amdgcn/memory/spans.h"

#include "sim/amdgcn/alu/fast_path.h"

/* Where the lanes are, as distances from the first active one. */
typedef struct Spread {
  unsigned count;
  uint64_t origin, bits; /* Any bit that is set in some address is set in `bits`. */
  int32_t lowest, highest;
  int32_t distances[MAX_LANES];
} Spread;

/* A span, and the distance from its start to the origin. */
typedef struct Anchor {
  MemorySpan span;
  uint64_t offset;
} Anchor;

/* False if the lanes are too far apart, or do not all go to the same memory. */
static bool find_spread(const VectorAccess *access, Spread *spread) {
  const Addresses *addresses = &access->addresses;
  uint64_t exec = access->wave->exec;
  if (!exec || (addresses->in_lds != exec && addresses->in_global != exec) ||
      access->wave->dispatch->launch->takes_no_shortcuts)
    return false;
  unsigned count = spread->count = bit_length(exec);
  uint64_t origin = spread->origin = addresses->of_lane[count_trailing_zeros(exec)];
  uint64_t filled[MAX_LANES], bits = 0, far = 0;
  const uint64_t *of_lane = addresses->of_lane;
  if (exec != low_mask(count)) {
    for (unsigned lane = 0; lane < count; lane++)
      filled[lane] = exec >> lane & 1 ? of_lane[lane] : origin;
    of_lane = filled;
  }
  for (unsigned lane = 0; lane < count; lane++) {
    bits |= of_lane[lane];
    far |= of_lane[lane] - origin - (uint64_t)INT32_MIN;
    spread->distances[lane] = (int32_t)(of_lane[lane] - origin);
  }
  int32_t lowest = 0, highest = 0;
  for (unsigned lane = 0; lane < count; lane++) {
    lowest = MIN(lowest, spread->distances[lane]);
    highest = MAX(highest, spread->distances[lane]);
  }
  spread->bits = bits;
  spread->lowest = lowest;
  spread->highest = highest;
  return far >> 32 == 0;
}

/* Of the element that lies `offset` after each lane's address. */
static bool find_anchor(const VectorAccess *access, const Spread *spread, unsigned offset,
                        bool writes, Anchor *anchor) {
  const Wave *wave = access->wave;
  bool in_lds = access->addresses.in_lds;
  if ((spread->bits | offset) & ((in_lds ? access->lds_alignment : access->global_alignment) - 1))
    return false;
  uint64_t origin = spread->origin + offset;
  MemorySpan span = in_lds ? wave->state.group->lds
                           : gt_memory_span(&wave->dispatch->launch->memory, origin, writes);
  span.size = MIN(span.size, in_lds ? access->lds_limit : UINT64_MAX);
  *anchor = (Anchor){span, origin - span.address};
  return span_holds(&span, origin + (uint64_t)spread->lowest, access->op->desc->bytes) &&
         span_holds(&span, origin + (uint64_t)spread->highest, access->op->desc->bytes);
}

static void record(const VectorAccess *access, unsigned offset, AccessKind kind) {
  const Wave *wave = access->wave;
  if (wave->state.recording)
    gt_record_lanes(wave->state.recording, access->addresses.in_lds ? PATH_LDS : PATH_GLOBAL,
                    wave->exec, access->addresses.of_lane, offset, access->op->desc->bytes, kind);
}

/* With the size as a constant, each lane takes a few instructions. */
#define WITH_SIZE(function, bytes, ...)                                                            \
  ((bytes) == 4    ? function(4, __VA_ARGS__)                                                      \
   : (bytes) == 8  ? function(8, __VA_ARGS__)                                                      \
   : (bytes) == 16 ? function(16, __VA_ARGS__)                                                     \
   : (bytes) == 12 ? function(12, __VA_ARGS__)                                                     \
   : (bytes) == 2  ? function(2, __VA_ARGS__)                                                      \
                   : function(1, __VA_ARGS__))

/* ---- Loads ---- */

static inline void gather(unsigned bytes, const Spread *spread, const uint8_t *restrict origin,
                          uint32_t *restrict lanes) {
  for (unsigned lane = 0; lane < spread->count; lane++) {
    for (unsigned i = 0; 4 * i < bytes; i++) {
      uint32_t dword = 0;
      memcpy(&dword, origin + spread->distances[lane] + 4 * i, MIN(bytes, 4));
      lanes[i * MAX_LANES + lane] = dword;
    }
  }
}

/* Some lanes are not active, or get less than a dword. */
static void merge_loaded(const VectorAccess *access, const uint32_t *loaded, unsigned reg) {
  const Wave *wave = access->wave;
  const InstDesc *desc = access->op->desc;
  uint32_t *lanes = lanes_of(wave, reg);
  for (unsigned i = 0; 4 * i < desc->bytes; i++) {
    FOR_EACH_LANE (lane, wave->exec) {
      uint32_t value = extended(desc, loaded[i * MAX_LANES + lane]);
      uint32_t *place = &lanes[i * MAX_LANES + lane];
      *place = desc->flags & INST_ACCUMULATES ? gt_merge_half(wave, desc, *place, value) : value;
    }
  }
}

/* Lanes mostly lie close, and then one look at all that is between them is enough. */
static bool may_be_unwritten(const VectorAccess *access, const Spread *spread, Anchor anchor) {
  enum { MOST_MARKS = 2048 };
  unsigned bytes = access->op->desc->bytes;
  uint64_t first = (anchor.offset + (uint64_t)spread->lowest) / 4;
  uint64_t count = (anchor.offset + (uint64_t)spread->highest + bytes - 1) / 4 - first + 1;
  if (count <= MOST_MARKS && !memchr(anchor.span.written + first, 0, count))
    return false;
  uint8_t all = 1;
  for (unsigned lane = 0; lane < spread->count; lane++)
    for (unsigned i = 0; 4 * i < bytes; i++)
      all &= anchor.span.written[(anchor.offset + (uint64_t)spread->distances[lane]) / 4 + i];
  return !all;
}

static void load_element(VectorAccess *access, const Spread *spread, Anchor anchor,
                         unsigned element) {
  const Wave *wave = access->wave;
  const InstDesc *desc = access->op->desc;
  unsigned offset = element_offset(access->op, element), first = element * desc->bytes / 4;
  unsigned reg = access->op->inst.defs[0].reg + first;
  bool is_whole =
      wave->exec == low_mask(spread->count) && !(desc->flags & (INST_ACCUMULATES | INST_SIGNED));
  uint32_t room[MAX_LANE_DWORDS * MAX_LANES], *loaded = is_whole ? lanes_of(wave, reg) : room;
  record(access, offset, ACCESS_READ);
  WITH_SIZE(gather, desc->bytes, spread, anchor.span.data + anchor.offset, loaded);
  if (!is_whole)
    merge_loaded(access, loaded, reg);
  if (!anchor.span.written || !may_be_unwritten(access, spread, anchor))
    return;
  FOR_EACH_LANE (lane, wave->exec) {
    gt_find_unwritten(access, anchor.span, lane, access->addresses.of_lane[lane] + offset, first);
  }
}

static bool load_from_spans(VectorAccess *access) {
  const Op *op = access->op;
  Spread spread;
  Anchor anchors[2];
  if (!find_spread(access, &spread))
    return false;
  for (unsigned i = 0; i < num_elements(op->desc); i++)
    if (!find_anchor(access, &spread, element_offset(op, i), false, &anchors[i]))
      return false;
  for (unsigned i = 0; i < num_elements(op->desc); i++)
    load_element(access, &spread, anchors[i], i);
  return true;
}

/* ---- Stores ---- */

static inline void scatter(unsigned bytes, const VectorAccess *access, const Spread *spread,
                           Anchor anchor, const uint32_t *restrict lanes) {
  unsigned shift = access->op->desc->flags & INST_HIGH_HALF ? 16 : 0;
  uint8_t *restrict data = anchor.span.data, *restrict written = anchor.span.written;
  FOR_EACH_LANE (lane, access->wave->exec) {
    uint64_t offset = anchor.offset + (uint64_t)spread->distances[lane];
    for (unsigned i = 0; 4 * i < bytes; i++) {
      uint32_t dword = lanes[i * MAX_LANES + lane] >> (bytes < 4 ? shift : 0);
      memcpy(data + offset + 4 * i, &dword, MIN(bytes, 4));
    }
    if (!written)
      continue;
    memset(written + offset / 4, 1, (bytes + 3) / 4);
    written[(offset + bytes - 1) / 4] = 1;
  }
}

static bool store_to_span(const VectorAccess *access, const McOperand *data) {
  const Op *op = access->op;
  Spread spread;
  Anchor anchors[2];
  if (!find_spread(access, &spread))
    return false;
  for (unsigned i = 0; i < num_elements(op->desc); i++)
    if (!find_anchor(access, &spread, element_offset(op, i), true, &anchors[i]))
      return false;
  for (unsigned i = 0; i < num_elements(op->desc); i++) {
    record(access, element_offset(op, i), ACCESS_WRITE);
    WITH_SIZE(scatter, op->desc->bytes, access, &spread, anchors[i],
              lanes_of(access->wave, data[i].reg));
  }
  return true;
}

const SpanCode FOR_HOST(gt_span_code) = {load_from_spans, store_to_span};
