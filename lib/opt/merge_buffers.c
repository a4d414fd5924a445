/* Within a block, moves the constant part of each buffer offset into its access, joins neighbouring
 * accesses, and drops the dwords that nothing reads. Loads move up to the first of them and stores
 * down to the last, never past an access that may overlap.
 *
 * The hardware checks the sum of base and constant as if it could not wrap. So a constant moves
 * only where that sum cannot, or where the base is itself the offset of an access in bounds. */
#include "ir/aliasing.h"
#include "ir/buffers.h"
#include "opt/passes.h"

#include <stdlib.h>

/* One dword, word or byte that an access moves. */
typedef struct Element {
  BufferAccess place; /* Its base is the offset's variable part, or 0. */
  int32_t distance;   /* From that. */
  uint32_t epoch;     /* Elements of one epoch can pass each other. */
  uint32_t position;  /* Of its access, in the block. */
  Value value;
  bool stores;
} Element;

/* Elements that become one access, or several if they are narrow and fill no dword. */
typedef struct Run {
  const Element *first, *end;
  int32_t anchor; /* The distance that is added to the base by an instruction. */
  uint32_t next;  /* The next run at the same position, plus 1. */
} Run;

typedef struct BufferMerger {
  const uint8_t *num_uses;
  LIST(Element) elements;
  LIST(Run) runs;
  uint32_t *first_run; /* By position, plus 1. */
  uint32_t position;
} BufferMerger;

static bool is_movable(const Inst *inst) {
  return is_buffer_access(inst) && !(inst->flags & GPUTD_VOLATILE) && !inst->offset;
}

/* Gathering */

static Element first_element_of(const Function *fn, const Inst *access) {
  enum { FARTHEST = 1 << 28 };
  Element element = {.place = gt_describe_buffer_access(access), .stores = !access->num_defs};
  const Inst *sum = defined_with_constant(fn, element.place.base, OP_IADD);
  Value distance = sum ? use_of(sum, 1) : element.place.base;
  if (is_constant(distance) && signed_value(fn, distance) / FARTHEST == 0) {
    element.distance = (int32_t)signed_value(fn, distance);
    element.place.base = sum ? use_of(sum, 0) : 0;
  }
  return element;
}

static void add_elements(Emitter *e, const Inst *access, Element element) {
  BufferMerger *m = e->pass;
  unsigned align_log2 = element.place.align_log2;
  for (unsigned i = 0; i < count_buffer_values(access); i++, element.distance += access->bytes) {
    element.value = access->operands[i].value;
    element.place.align_log2 = (uint8_t)MIN(align_log2, count_trailing_zeros(i * access->bytes));
    if (element.stores || m->num_uses[element.value])
      LIST_PUSH(e->scratch, m->elements, element);
  }
}

static int compare_numbers(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

static int compare_bases(const Element *a, const Element *b) {
  if (a->place.base != b->place.base)
    return compare_numbers(a->place.base, b->place.base);
  return memcmp(a->place.descriptor, b->place.descriptor, sizeof a->place.descriptor);
}

/* Whether a store is apart from the latest few, which are all of its epoch. */
static bool continues_stores(const BufferMerger *m, const Element *store, unsigned bytes,
                             uint32_t epoch) {
  enum { LONGEST = 32 };
  for (uint32_t i = m->elements.count, seen = 0; i-- > 0; seen++) {
    const Element *other = &m->elements.items[i];
    if (seen == LONGEST)
      return false;
    if (!other->stores)
      continue;
    if (other->epoch != epoch)
      break;
    if (compare_bases(store, other) || (other->distance < store->distance + (int32_t)bytes &&
                                        store->distance < other->distance + other->place.bytes))
      return false;
  }
  return true;
}

static void gather(Emitter *e, const InstList *insts) {
  const BufferMerger *m = e->pass;
  uint32_t load_epoch = 1, store_epoch = 1;
  for (uint32_t i = 0; i < insts->count; i++) {
    const Inst *inst = insts->items[i];
    if (is_pure(inst->op) || inst->op == OP_PHI)
      continue;
    bool is_global = regions_of(e->fn, inst) & GLOBAL_REGIONS;
    load_epoch += is_global && orders_memory(e->fn, inst);
    if (!is_movable(inst)) {
      store_epoch += is_global;
      continue;
    }
    Element element = first_element_of(e->fn, inst);
    unsigned bytes = inst->bytes * count_buffer_values(inst);
    store_epoch += element.stores ? !continues_stores(m, &element, bytes, store_epoch) : is_global;
    element.epoch = element.stores ? store_epoch : is_global ? load_epoch : 0;
    element.position = i;
    add_elements(e, inst, element);
  }
}

/* Planning */

static int compare_kinds(const Element *a, const Element *b) {
  uint64_t first = (uint64_t)a->epoch << 32 | (uint32_t)a->place.flags << 16 | a->place.alias_class;
  uint64_t second =
      (uint64_t)b->epoch << 32 | (uint32_t)b->place.flags << 16 | b->place.alias_class;
  return a->stores != b->stores ? a->stores - b->stores : (first > second) - (first < second);
}

static int compare_elements(const void *first, const void *second) {
  const Element *a = first, *b = second;
  int order = compare_bases(a, b);
  order = order ? order : compare_kinds(a, b);
  order = order ? order : compare_numbers(a->distance, b->distance);
  return order ? order : compare_numbers(a->position, b->position);
}

static int32_t end_of(const Element *element) {
  return element->distance + element->place.bytes;
}

/* Elements that have one base, and what is known of it. */
typedef struct Cluster {
  const Element *end;
  bool is_short;         /* It is below 2^31. */
  uint32_t aligned_mask; /* Its bits that are 0. */
  int32_t lowest_inside; /* The least distance of an access in bounds. */
} Cluster;

static Cluster cluster_from(const Function *fn, const Element *first, const Element *end) {
  Value base = first->place.base;
  Cluster cluster = {first, !base || active_bits(fn, base) < 32,
                     base ? (uint32_t)low_mask(MIN(gt_low_zeros(fn, base), 30)) : INT32_MAX,
                     INT32_MAX};
  for (; cluster.end < end && !compare_bases(first, cluster.end); cluster.end++)
    if (cluster.end->place.flags & GPUTD_IN_BOUNDS)
      cluster.lowest_inside = MIN(cluster.lowest_inside, cluster.end->distance);
  return cluster;
}

static int32_t anchor_for(const Cluster *cluster, const Element *element) {
  if (cluster->is_short && element->distance >= 0)
    return 0;
  int32_t nearest = MIN(element->distance, cluster->lowest_inside);
  return (int32_t)((uint32_t)nearest & ~cluster->aligned_mask);
}

/* How many bytes from this element on can be reached with no danger of wrapping. */
static int32_t reach_of(const Cluster *cluster, const Element *element) {
  enum { ANY = 4 * MAX_SCALAR_BUFFER_DWORDS };
  if ((cluster->is_short && element->distance >= 0) || element->distance >= cluster->lowest_inside)
    return ANY;
  uint32_t to_boundary = (~(uint32_t)element->distance & cluster->aligned_mask) + 1;
  return (int32_t)MIN(MAX(to_boundary, 1U << MIN(element->place.align_log2, 6)), ANY);
}

/* Narrow elements may become a dword only if that cannot straddle the buffer's end. */
static bool may_widen(const Function *fn, const Element *first) {
  bool takes_unaligned = fn->module->legality.takes_unaligned >> GPUTD_SPACE_GLOBAL & 1;
  return (first->place.flags & GPUTD_IN_BOUNDS) &&
         (first->place.align_log2 >= 2 || takes_unaligned);
}

static const Element *find_end_of_run(const Function *fn, const Cluster *cluster,
                                      const Element *first) {
  bool widens = may_widen(fn, first),
       is_scalar = !first->place.base && suits_scalar_unit(&first->place);
  int32_t most = 4 * (is_scalar ? MAX_SCALAR_BUFFER_DWORDS : MAX_BUFFER_DWORDS);
  int32_t end = end_of(first),
          gap = !first->stores && !first->epoch && first->place.bytes == 4 ? 4 : 0;
  most = MIN(most, reach_of(cluster, first));
  const Element *next = first + 1;
  for (; next < cluster->end && !compare_kinds(first, next); next++) {
    int32_t offset = next->distance - first->distance;
    /* One access may wrap no more than it did before. */
    int32_t limit = next->position == first->position ? MAX(most, 4 * MAX_BUFFER_DWORDS) : most;
    bool is_twin = !offset && next->place.bytes == first->place.bytes;
    bool is_narrow = first->place.bytes < 4 || next->place.bytes < 4;
    if (!is_twin && ((is_narrow && !widens) || next->distance > end + gap ||
                     offset % next->place.bytes || offset + next->place.bytes > limit))
      break;
    end = MAX(end, end_of(next));
  }
  return next;
}

/* Gives back the last elements, until the run is a byte, a word, or whole dwords. */
static const Element *trim_run(const Element *first, const Element *end) {
  for (;; end--) {
    int32_t bytes = 0;
    for (const Element *element = first; element < end; element++)
      bytes = MAX(bytes, end_of(element) - first->distance);
    if (bytes <= 2 || bytes % 4 == 0)
      return end;
  }
}

static void add_run(Emitter *e, Run run) {
  BufferMerger *m = e->pass;
  uint32_t position = run.first->position;
  for (const Element *element = run.first; element < run.end; element++)
    position =
        element->stores ? MAX(position, element->position) : MIN(position, element->position);
  run.next = m->first_run[position];
  LIST_PUSH(e->scratch, m->runs, run);
  m->first_run[position] = m->runs.count;
}

static void plan_block(Emitter *e, const InstList *insts) {
  BufferMerger *m = e->pass;
  m->elements.count = m->runs.count = m->position = 0;
  gather(e, insts);
  if (!m->elements.count)
    return;
  m->first_run = NEW_ARRAY(e->scratch, uint32_t, insts->count);
  qsort(m->elements.items, m->elements.count, sizeof(Element), compare_elements);
  const Element *element = m->elements.items, *end = element + m->elements.count;
  while (element < end) {
    Cluster cluster = cluster_from(e->fn, element, end);
    while (element < cluster.end) {
      const Element *next = trim_run(element, find_end_of_run(e->fn, &cluster, element));
      add_run(e, (Run){element, next, anchor_for(&cluster, element), 0});
      element = next;
    }
  }
}

/* Emitting */

static void emit_load(Emitter *e, const Run *run, const BufferAccess *place, unsigned count) {
  const Inst *load = gt_emit_buffer_load(e, place, count);
  for (const Element *element = run->first; element < run->end; element++) {
    unsigned offset = (unsigned)(element->distance - run->first->distance);
    Value field = op2k(e, OP_LSHR, defs_of(load)[offset / 4].value, offset % 4 * 8);
    replace_value(e, element->value, op2k(e, OP_AND, field, low_mask(8 * element->place.bytes)));
  }
}

static void emit_store(Emitter *e, const Run *run, const BufferAccess *place, unsigned count) {
  Value dwords[MAX_BUFFER_DWORDS] = {0};
  for (const Element *element = run->first; element < run->end; element++) {
    unsigned offset = (unsigned)(element->distance - run->first->distance);
    Value value = rewritten(e, element->value), *whole = &dwords[offset / 4];
    if (element->place.bytes < place->bytes)
      value = op2k(e, OP_SHL, op2k(e, OP_AND, value, low_mask(8 * element->place.bytes)),
                   offset % 4 * 8);
    *whole = *whole ? op2(e, OP_OR, *whole, value) : value;
  }
  gt_emit_buffer_store(e, place, count, dwords);
}

static void emit_run(Emitter *e, const Run *run) {
  BufferAccess place = run->first->place;
  int32_t bytes = 0;
  for (const Element *element = run->first; element < run->end; element++)
    bytes = MAX(bytes, end_of(element) - run->first->distance);
  for (unsigned i = 0; i < BUFFER_DESCRIPTOR_DWORDS; i++)
    place.descriptor[i] = rewritten(e, place.descriptor[i]);
  Value variable = place.base ? rewritten(e, place.base) : dword(e, 0);
  place.base = op2k(e, OP_IADD, variable, (uint32_t)run->anchor);
  place.offset = (uint32_t)(run->first->distance - run->anchor);
  place.bytes = (uint8_t)MIN(bytes, 4);
  (run->first->stores ? emit_store : emit_load)(e, run, &place, (unsigned)divide_up(bytes, 4));
}

static void visit(Emitter *e, Inst *inst) {
  BufferMerger *m = e->pass;
  uint32_t position = m->position++;
  if (!is_movable(inst)) {
    gt_keep(e, inst);
    return;
  }
  for (uint32_t run = m->runs.count ? m->first_run[position] : 0; run;
       run = m->runs.items[run - 1].next)
    emit_run(e, &m->runs.items[run - 1]);
}

static bool has_buffer_access(const Function *fn) {
  FOR_EACH_BLOCK (block, fn)
    FOR_EACH_INST (inst, block->insts)
      if (is_buffer_access(inst))
        return true;
  return false;
}

void gt_merge_buffer_accesses(Function *fn, Arena *scratch) {
  if (!has_buffer_access(fn))
    return;
  BufferMerger m = {.num_uses = gt_count_uses(fn, scratch)};
  gt_rewrite(&(Emitter){.fn = fn,
                        .scratch = scratch,
                        .enter_block = plan_block,
                        .unchanged = UNCHANGED_STAYS,
                        .pass = &m},
             visit);
}
