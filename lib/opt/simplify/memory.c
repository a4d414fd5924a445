/* Spares the loads whose values are known: from a table of constants, or from an earlier load or
 * store. A load that a loop cannot change goes before that loop. */
#include "ir/buffers.h"
#include "opt/simplify/simplify.h"

/* Of memory that can change. Each access looks at them all. */
enum { MOST_RECENT = 16 };
/* Each holds a register throughout the loop. */
enum { MOST_HOISTED_DWORDS = 16 };

/* What an access has found or left in memory. */
typedef struct Contents {
  Value descriptor[BUFFER_DESCRIPTOR_DWORDS]; /* Zeros unless it is in a buffer. */
  Value base;
  uint32_t space;
  int64_t offset;
  uint32_t bytes, count; /* Of each value, and of values. */
  const Operand *values;
  MemoryRegions regions;
  uint32_t block;
} Contents;

struct KnownMemory {
  Contents recent[MOST_RECENT]; /* A count of 0 is none. */
  unsigned oldest;
  LIST(Contents) invariant;
  HashTable table; /* Indexes into that, plus 1. */
};

KnownMemory *gt_new_known_memory(Arena *scratch) {
  return NEW(scratch, KnownMemory);
}

static bool is_transfer(const Inst *inst) {
  return (inst->op == OP_LOAD || inst->op == OP_STORE || is_buffer_access(inst)) &&
         !(inst->flags & GPUTD_VOLATILE);
}

static Contents contents_of(const Simplifier *s, const Inst *access) {
  const Function *fn = s->e.fn;
  Contents c = {.space = access->space,
                .offset = access->offset,
                .bytes = access->bytes,
                .regions = regions_of(fn, access),
                .block = s->e.block};
  if (is_buffer_access(access)) {
    BufferAccess buffer = gt_describe_buffer_access(access);
    memcpy(c.descriptor, buffer.descriptor, sizeof c.descriptor);
    c.base = buffer.base;
    c.count = count_buffer_values(access);
    c.values = access->operands;
  } else {
    c.base = use_of(access, 0);
    c.count = access->num_defs + access->num_uses - 1U;
    c.values = access->operands + (access->num_defs ? 0 : 1);
  }
  const Inst *sum = defined_with_constant(fn, c.base, OP_IADD);
  Value distance = sum ? use_of(sum, 1) : c.base;
  /* Small enough that two sums cannot meet by wrapping around. */
  if (is_constant(distance) && signed_value(fn, distance) / (1 << 28) == 0) {
    c.offset += signed_value(fn, distance);
    c.base = sum ? use_of(sum, 0) : 0;
  }
  return c;
}

static int64_t end_of(const Contents *c) {
  return c->offset + (int64_t)c->bytes * c->count;
}

static bool have_one_base(const Contents *a, const Contents *b) {
  return a->base == b->base && a->space == b->space &&
         memcmp(a->descriptor, b->descriptor, sizeof a->descriptor) == 0;
}

/* Forgetting */

void gt_forget_memory(Simplifier *s, MemoryRegions regions) {
  FOR_EACH_IN (Contents, known, s->memory->recent, MOST_RECENT)
    if (known->regions & regions)
      known->count = 0;
}

static void forget_overwritten(Simplifier *s, const Contents *stored) {
  FOR_EACH_IN (Contents, known, s->memory->recent, MOST_RECENT) {
    bool is_apart = have_one_base(known, stored) &&
                    (end_of(known) <= stored->offset || end_of(stored) <= known->offset);
    if ((known->regions & stored->regions) && !is_apart)
      known->count = 0;
  }
}

/* Remembering */

static HashSlot *slot_for(Simplifier *s, const Contents *c, uint32_t *hash) {
  KnownMemory *m = s->memory;
  *hash = hash_of_bits((uint64_t)c->base << 32 ^ (uint64_t)c->descriptor[0] << 16 ^
                       (uint64_t)c->offset);
  HashSlot *slot = hash_first(&m->table, s->e.scratch, *hash);
  for (; slot->item; slot = hash_next(&m->table, slot)) {
    const Contents *known = &m->invariant.items[slot->item - 1];
    if (have_one_base(known, c) && known->offset == c->offset)
      break;
  }
  return slot;
}

static void remember(Simplifier *s, const Contents *c) {
  KnownMemory *m = s->memory;
  if (c->regions) {
    m->recent[m->oldest++ % MOST_RECENT] = *c;
    return;
  }
  uint32_t hash;
  HashSlot *slot = slot_for(s, c, &hash);
  LIST_PUSH(s->e.scratch, m->invariant, *c);
  hash_store(&m->table, slot, hash, m->invariant.count);
}

/* A value that is wider than its place in memory is cut to that. */
static bool take_from(Simplifier *s, const Contents *known, const Contents *wanted, Inst *load,
                      unsigned bits) {
  const Function *fn = s->e.fn;
  int64_t skipped = wanted->offset - known->offset;
  if (!known->count || !have_one_base(known, wanted) || known->bytes != wanted->bytes ||
      skipped < 0 || skipped % known->bytes || end_of(wanted) > end_of(known) ||
      block_at(fn, known->block)->scope_end <= s->e.block)
    return false;
  const Operand *source = known->values + skipped / known->bytes;
  FOR_EACH_DEF (def, load) {
    Value kept = op2k(&s->e, OP_AND, (source++)->value, low_mask(8 * known->bytes));
    def->value = convert(&s->e, bits < bits_of(fn, kept) ? OP_TRUNC : OP_ZEXT, bits, kept);
  }
  return true;
}

static bool recall(Simplifier *s, const Contents *wanted, Inst *load, unsigned bits) {
  if (!wanted->regions) {
    uint32_t hash, item = slot_for(s, wanted, &hash)->item;
    return item && take_from(s, &s->memory->invariant.items[item - 1], wanted, load, bits);
  }
  FOR_EACH_IN (const Contents, known, s->memory->recent, MOST_RECENT)
    if (take_from(s, known, wanted, load, bits))
      return true;
  return false;
}

static bool read_table(Simplifier *s, const Contents *wanted, Inst *load, unsigned bits) {
  Function *fn = s->e.fn;
  const Inst *address = defined_by(fn, wanted->base, OP_GLOBAL);
  if (!address)
    return false;
  const Global *global = global_at(fn->module, (uint32_t)constant_value(fn, use_of(address, 0)));
  const McGlobal *table = &global->data;
  if (table->writable || !table->bytes || global->pointers.count ||
      table->linkage.binding != BINDING_INTERNAL || wanted->offset < 0 ||
      (uint64_t)end_of(wanted) > table->size)
    return false;
  const uint8_t *bytes = (const uint8_t *)table->bytes + wanted->offset;
  FOR_EACH_DEF (def, load) {
    uint64_t number = 0;
    memcpy(&number, bytes, wanted->bytes);
    def->value = constant(fn, bits, number);
    bytes += wanted->bytes;
  }
  return true;
}

/* Hoisting */

/* Whether the open loop does not change a value, though it may compute it. */
static bool is_invariant(const Simplifier *s, Value value, unsigned depth) {
  if (is_constant(value) || info_of(s->e.fn, value)->block < s->loop.header)
    return true;
  const Inst *inst = info_of(s->e.fn, value)->def;
  if (!depth || !is_pure(inst->op))
    return false;
  FOR_EACH_USE (use, inst)
    if (!is_invariant(s, use->value, depth - 1))
      return false;
  return true;
}

static Value compute_before_loop(Simplifier *s, Value value) {
  if (is_constant(value) || info_of(s->e.fn, value)->block < s->loop.header)
    return value;
  Expr x = expr_of(s->e.fn, info_of(s->e.fn, value)->def);
  for (unsigned i = 0; i < 3 && x.use[i]; i++)
    x.use[i] = compute_before_loop(s, x.use[i]);
  return gt_emit(&s->e, x);
}

/* Only a load that the first round is sure to make. */
static bool can_hoist(const Simplifier *s, const Inst *load) {
  enum { DEPTH = 4 };
  if (!s->loop.header || s->loop.open_ifs || (regions_of(s->e.fn, load) & s->loop.written) ||
      s->loop.hoisted_dwords + load->num_defs > MOST_HOISTED_DWORDS)
    return false;
  FOR_EACH_USE (use, load)
    if (!is_invariant(s, use->value, DEPTH))
      return false;
  return true;
}

static void append(Simplifier *s, Inst *inst, const Inst *old) {
  for (unsigned i = 0; i < inst->num_defs; i++) {
    const ValueInfo *model = info_of(&s->old, defs_of(old)[i].value);
    defs_of(inst)[i].value = new_value(s->e.fn, model->bits, UNCLASSIFIED);
    info_of(s->e.fn, defs_of(inst)[i].value)->active_bits = model->active_bits;
  }
  append_inst(s->e.fn, s->e.block, inst);
}

static void append_load(Simplifier *s, Inst *load, const Inst *old) {
  unsigned bits = bits_of(&s->old, result_of(old));
  Contents wanted = contents_of(s, load);
  if (read_table(s, &wanted, load, bits) || recall(s, &wanted, load, bits))
    return;
  uint32_t block = s->e.block;
  if (can_hoist(s, load)) {
    s->loop.hoisted_dwords += load->num_defs;
    wanted.block = s->e.block = s->loop.header - 1;
    FOR_EACH_USE (use, load)
      use->value = compute_before_loop(s, use->value);
  }
  append(s, load, old);
  remember(s, &wanted);
  s->e.block = block;
}

void gt_append_unless_known(Simplifier *s, Inst *inst, const Inst *old) {
  if (is_transfer(inst) && inst->num_defs) {
    append_load(s, inst, old);
    return;
  }
  append(s, inst, old);
  if (is_transfer(inst)) {
    Contents stored = contents_of(s, inst);
    forget_overwritten(s, &stored);
    /* A buffer may drop the store. */
    if (!is_buffer_access(inst) || (inst->flags & GPUTD_IN_BOUNDS))
      remember(s, &stored);
  } else if (orders_memory(s->e.fn, inst)) {
    gt_forget_memory(s, inst->space ? regions_of(s->e.fn, inst) : ALL_REGIONS);
  }
}
