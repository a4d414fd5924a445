/* Finds the operands of machine instructions, and copies those that an instruction cannot take. */
#include "backend/amdgcn/select/select.h"
#include "ir/structure.h"

/* How many instructions later a copy is still reused. Longer would cost registers. */
enum { REUSE_DISTANCE = 48 };

Operand gt_source(Selector *s, Value value) {
  assert_from_passes(s->fn, !is_variable(value) || !is_absent(s->located[value]));
  if (is_variable(value))
    return s->located[value];
  unsigned bits = bits_of(s->fn, value);
  if (bits > 1)
    return (Operand){.value = value, .dwords = (bits + 31) / 32};
  unsigned dwords = mask_dwords(s->fn);
  return is_undefined(value) ? undefined_operand(dwords)
                             : immediate(s->fn, dwords, (uint64_t)signed_value(s->fn, value));
}

Operand gt_float_source(Selector *s, Value value) {
  const Inst *negation = defined_by(s->in, value, OP_FNEG);
  if (negation)
    value = use_of(negation, 0);
  const Inst *absolute = defined_by(s->in, value, OP_FABS);
  Operand operand = gt_source(s, absolute ? use_of(absolute, 0) : value);
  operand.flags |= (negation ? OPERAND_NEG : 0) | (absolute ? OPERAND_ABS : 0);
  return operand;
}

Operand gt_half(Selector *s, Value value, unsigned which) {
  const Inst *halves = defined_by(s->in, value, OP_PACK);
  return halves ? gt_source(s, use_of(halves, which))
                : gt_slice(s->fn, gt_source(s, value), which, 1);
}

static CachedValue *cache_entry(Selector *s, Operand source, int64_t how) {
  uint64_t key = source.value + ((uint64_t)source.first << 32) + (uint64_t)how * 0x10001;
  CachedValue *entry = &s->cache[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % NUM_CACHED];
  uint32_t position = block_at(s->fn, s->block)->insts.count;
  bool is_near = entry->block == s->block && position - entry->position <= REUSE_DISTANCE;
  if (entry->how != how || !is_same(entry->source, source) ||
      !(is_near || s->generic_block < entry->scope_end))
    *entry = (CachedValue){.source = source, .how = how, .block = s->block};
  entry->position = position;
  return entry;
}

Operand *gt_cached(Selector *s, Operand source, int64_t how) {
  return &cache_entry(s, source, how)->result;
}

/* In a long loop a copy matters less than the register that it would hold all the way. */
void gt_note_loops(Selector *s) {
  enum { SHORT_LOOP = 160, MOST_SCALARS = 16, MOST_VECTORS = 4 };
  const Function *in = s->in;
  s->loops = NEW_ARRAY(s->scratch, LoopRoom *, in->blocks.count);
  uint32_t *sizes = NEW_UNINITIALIZED(s->scratch, uint32_t, in->blocks.count); /* Up to each. */
  sizes[0] = 0;
  for (uint32_t b = 1; b < in->blocks.count; b++) {
    sizes[b] = sizes[b - 1] + block_at(in, b)->insts.count;
    LoopRoom *loop = s->loops[b - 1];
    if (is_loop_exit(in, b)) {
      uint32_t size = sizes[b - 1] - sizes[loop->preheader];
      loop->room[CLASS_SGPR] = size <= 4 * SHORT_LOOP ? MOST_SCALARS : 0;
      loop->room[CLASS_VGPR] = size <= SHORT_LOOP ? MOST_VECTORS : 0;
      loop = s->loops[loop->preheader];
    }
    if (is_loop_header(in, b))
      *(loop = NEW(s->scratch, LoopRoom)) =
          (LoopRoom){.preheader = b - 1, .end = exit_of_loop(in, b)};
    s->loops[b] = loop;
  }
}

/* Appends a copy or a collect for `known`: before the loop, if that has room and the same parts. */
static void fill_in(Selector *s, CachedValue *known, unsigned op, Operand result,
                    const Operand *parts, unsigned count) {
  LoopRoom *loop = s->loops && !s->has_whole_wave_code ? s->loops[s->generic_block] : NULL;
  uint8_t *room = loop ? &loop->room[class_of(s->fn, result.value)] : NULL;
  bool leaves = room && *room >= result.dwords;
  for (unsigned i = 0; leaves && i < count; i++)
    leaves = is_constant(parts[i].value) ||
             (parts[i].value &&
              info_of(s->fn, parts[i].value)->block <= s->machine_block[loop->preheader]);
  if (leaves) {
    *room -= result.dwords;
    known->scope_end = MAX(known->scope_end, loop->end);
  }
  append_op(s->fn, leaves ? s->machine_block[loop->preheader] : s->block, op, result, parts, count);
  known->result = result;
}

Operand gt_copy(Selector *s, RegClassId rc, Operand source) {
  Operand copy = new_register(s->fn, rc, source.dwords);
  unsigned modifiers = source.flags & OPERAND_MODIFIERS;
  source.flags ^= modifiers;
  append(s, OP_COPY, copy, &source, 1);
  copy.flags = modifiers;
  return copy;
}

Operand gt_in_class(Selector *s, RegClassId rc, Operand source) {
  assert(rc == CLASS_SGPR || rc == CLASS_VGPR);
  if (!is_constant(source.value) && is_vector(s, source) == (rc == CLASS_VGPR))
    return source;
  if (is_vector(s, source))
    gt_fail_in(s->fn, GPUTD_ERROR_INTERNAL, "a vector is needed in scalar registers");
  unsigned modifiers = source.flags & OPERAND_MODIFIERS;
  source.flags ^= modifiers;
  CachedValue *known = cache_entry(s, source, KEY_OF_COPY(rc));
  if (is_absent(known->result))
    fill_in(s, known, OP_COPY, new_register(s->fn, rc, source.dwords), &source, 1);
  Operand copy = known->result;
  copy.flags = modifiers;
  return copy;
}

/* Whether the parts are, in order, dwords of one value that can be named as a tuple. */
static bool are_in_place(const Selector *s, RegClassId rc, const Operand *parts, unsigned count,
                         unsigned dwords) {
  if (!is_variable(parts[0].value) || class_of(s->fn, parts[0].value) != rc ||
      parts[0].first % tuple_alignment(s->fn, rc, dwords))
    return false;
  for (unsigned i = 1; i < count; i++)
    if (parts[i].value != parts[0].value ||
        parts[i].first != parts[i - 1].first + parts[i - 1].dwords)
      return false;
  return true;
}

static bool collects(const Inst *collect, const Operand *parts, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (collect->num_uses != count || !is_same(uses_of(collect)[i], parts[i]))
      return false;
  return true;
}

/* Image accesses ask for the same coordinates again and again, and for one sampler throughout. */
static CachedValue *cached_tuple(Selector *s, RegClassId rc, const Operand *parts, unsigned count) {
  uint32_t hash = 0;
  bool is_fixed_descriptor = rc == CLASS_SGPR && count > 2;
  for (unsigned i = 0; i < count; i++) {
    hash = hash * 31 + parts[i].value + parts[i].first;
    is_fixed_descriptor &= is_constant(parts[i].value);
  }
  CachedValue *known = cache_entry(s, parts[0], KEY_OF_TUPLE(hash, rc));
  if (is_absent(known->result) ||
      !collects(info_of(s->fn, known->result.value)->def, parts, count)) {
    known->result = (Operand){0};
    known->block = s->block;
    known->scope_end = is_fixed_descriptor ? block_at(s->in, s->generic_block)->scope_end : 0;
  }
  return known;
}

Operand gt_collect(Selector *s, RegClassId rc, const Operand *parts, unsigned count) {
  if (count == 1)
    return gt_in_class(s, rc, parts[0]);
  unsigned dwords = 0;
  for (unsigned i = 0; i < count; i++)
    dwords += parts[i].dwords;
  if (are_in_place(s, rc, parts, count, dwords))
    return gt_slice(s->fn, parts[0], 0, dwords);
  CachedValue *known = cached_tuple(s, rc, parts, count);
  if (is_absent(known->result))
    fill_in(s, known, OP_COLLECT, new_register(s->fn, rc, dwords), parts, count);
  return known->result;
}

/* A fragment of a matrix serves several products, far apart. Were it collected for each, its parts
 * would stay alive beside the copies. */
static Operand collect_once(Selector *s, Value head, const Operand *parts, unsigned count) {
  if (!s->tuple_headed_by)
    s->tuple_headed_by = NEW_ARRAY(s->scratch, Value, s->in->values.count);
  Value known = s->tuple_headed_by[head];
  if (known && info_of(s->fn, known)->block == s->block &&
      collects(info_of(s->fn, known)->def, parts, count))
    return whole_value(s->fn, known);
  Operand tuple = gt_collect(s, CLASS_VGPR, parts, count);
  if (tuple.value != parts[0].value)
    s->tuple_headed_by[head] = tuple.value;
  return tuple;
}

/* Parts that all lived on beside the whole would have to be copied into it. */
static void read_from_tuple(const Selector *s, const Operand *uses, unsigned count, Operand tuple) {
  if (tuple.dwords != count || s->has_whole_wave_code || !s->fn->module->optimize)
    return;
  for (const Operand *use = uses; use < uses + count; use++)
    if (!is_variable(use->value) || s->num_uses[use->value] < 2 ||
        info_of(s->in, use->value)->block != s->generic_block ||
        op_of(s->in, use->value) == OP_PHI || !is_vector(s, s->located[use->value]))
      return;
  for (unsigned i = 0; i < count; i++)
    s->located[uses[i].value] = slice_of(tuple, i, 1);
}

Operand gt_operand_tuple(Selector *s, RegClassId rc, const Inst *inst, unsigned first,
                         unsigned count) {
  Operand parts[MAX_TUPLE_DWORDS];
  assert(count >= 1 && count <= COUNT_OF(parts));
  for (unsigned i = 0; i < count; i++) {
    parts[i] = gt_source(s, use_of(inst, first + i));
    if (rc == CLASS_SGPR && is_vector(s, parts[i]))
      parts[i] = ALU(s, AMD_v_readfirstlane_b32, parts[i]);
  }
  if (rc != CLASS_VGPR || count == 1 || !is_variable(use_of(inst, first)))
    return gt_collect(s, rc, parts, count);
  Operand tuple = collect_once(s, use_of(inst, first), parts, count);
  read_from_tuple(s, uses_of(inst) + first, count, tuple);
  return tuple;
}

void gt_locate_dwords(Selector *s, const Inst *inst, unsigned first, Operand tuple) {
  for (unsigned i = 0; i < tuple.dwords && first + i < inst->num_defs; i++)
    s->located[defs_of(inst)[first + i].value] = gt_slice(s->fn, tuple, i, 1);
}

/* Operand rules */

/* A scalar instruction has room for one literal. */
void gt_scalar_pair(Selector *s, Operand *a, Operand *b) {
  Immediate first = immediate_kind(s->fn, *a, a->dwords == 2 ? TYPE_B64 : TYPE_B32);
  Immediate second = immediate_kind(s->fn, *b, b->dwords == 2 ? TYPE_B64 : TYPE_B32);
  if (second == IMMEDIATE_IMPOSSIBLE ||
      (first == IMMEDIATE_LITERAL && second == IMMEDIATE_LITERAL && a->value != b->value))
    *b = gt_in_class(s, CLASS_SGPR, *b);
  if (first == IMMEDIATE_IMPOSSIBLE)
    *a = gt_in_class(s, CLASS_SGPR, *a);
}

typedef struct VectorInst {
  unsigned opcode, count, flags;
  Operand *sources;
  unsigned bus_room; /* What is left of the constant bus, for scalar registers and the literal. */
} VectorInst;

static void swap_sources(VectorInst *v) {
  assert(v->count >= 2 && gt_inst_descs[v->opcode].swapped);
  swap_operands(&v->sources[0], &v->sources[1]);
  v->opcode = gt_inst_descs[v->opcode].swapped;
}

/* The short form takes only a vector register for its second source. */
static void prefer_short_form(const Selector *s, VectorInst *v) {
  unsigned swapped = gt_inst_descs[v->opcode].swapped;
  if (swapped && !is_vector(s, v->sources[1]) && is_vector(s, v->sources[0]) &&
      gt_mc_has_short_form(s->fn->st, swapped))
    swap_sources(v);
}

/* A mask may end up outside VCC, which needs the long form. */
static bool is_surely_short(const Selector *s, const VectorInst *v) {
  const InstDesc *desc = &gt_inst_descs[v->opcode];
  if (v->flags || v->count > 2 || desc->defs[0] == TYPE_MASK || desc->defs[1] ||
      !gt_mc_has_short_form(s->fn->st, v->opcode) || (v->sources[0].flags & OPERAND_MODIFIERS))
    return false;
  return v->count == 1 ||
         (is_vector(s, v->sources[1]) && !(v->sources[1].flags & OPERAND_MODIFIERS));
}

static bool is_repeated(const VectorInst *v, unsigned index) {
  for (unsigned i = 0; i < index; i++)
    if (is_same(v->sources[i], v->sources[index]))
      return true;
  return false;
}

static void legalize_registers(Selector *s, VectorInst *v) {
  const uint8_t *types = gt_inst_descs[v->opcode].uses;
  if (types[v->count - 1] == TYPE_MASK) {
    v->sources[v->count - 1] = gt_in_class(s, CLASS_SGPR, v->sources[v->count - 1]);
    v->bus_room--;
  }
  for (unsigned i = 0; i < v->count && types[i] != TYPE_MASK; i++) {
    Operand *source = &v->sources[i];
    if (is_constant(source->value) || is_vector(s, *source) || is_repeated(v, i))
      continue;
    if (v->bus_room)
      v->bus_room--;
    else
      *source = gt_in_class(s, CLASS_VGPR, *source);
  }
}

static void legalize_constants(Selector *s, VectorInst *v) {
  const uint8_t *types = gt_inst_descs[v->opcode].uses;
  bool takes_literal = gt_has_feature(s->fn->st, FEATURE_VOP3_LITERAL) || is_surely_short(s, v);
  for (unsigned i = 0; i < v->count; i++) {
    Immediate kind = immediate_kind(s->fn, v->sources[i], types[i]);
    if (kind == IMMEDIATE_INLINE)
      continue;
    if (kind == IMMEDIATE_LITERAL && takes_literal && v->bus_room)
      takes_literal = false;
    else
      v->sources[i] = gt_in_class(s, v->bus_room ? CLASS_SGPR : CLASS_VGPR, v->sources[i]);
    if (v->bus_room)
      v->bus_room--;
  }
}

static unsigned legalize_vector(Selector *s, VectorInst v) {
  if (!has_opcode(s->fn, v.opcode) && has_opcode(s->fn, gt_inst_descs[v.opcode].swapped))
    swap_sources(&v);
  v.bus_room = gt_inst_descs[v.opcode].kind == KIND_SHIFT_64 ? 1 : s->fn->st->constant_bus_limit;
  legalize_registers(s, &v);
  prefer_short_form(s, &v);
  legalize_constants(s, &v);
  prefer_short_form(s, &v);
  return v.opcode;
}

Inst *gt_alu_inst(Selector *s, unsigned opcode, Operand *sources, unsigned count, unsigned flags) {
  Function *fn = s->fn;
  assert(count >= 1 && count <= MAX_USES);
  bool is_scalar = gt_inst_descs[opcode].unit == UNIT_SALU;
  if (is_scalar)
    gt_scalar_pair(s, &sources[0], &sources[count - 1]);
  else
    opcode = legalize_vector(s, (VectorInst){opcode, count, flags, sources, 0});
  const InstDesc *desc = &gt_inst_descs[opcode];
  if (!has_opcode(fn, opcode))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "%s has no %s", fn->st->name, desc->name);

  Inst *inst = new_inst(fn, machine_op(opcode), desc->defs[1] ? 2 : 1, count);
  payload_of(inst)->modifiers = (uint16_t)flags;
  for (unsigned i = 0; i < inst->num_defs; i++) {
    bool in_scalars = is_scalar || desc->defs[i] == TYPE_MASK || (desc->flags & INST_SCALAR_RESULT);
    defs_of(inst)[i] = new_register(s->fn, in_scalars ? CLASS_SGPR : CLASS_VGPR,
                                    gt_mc_type_dwords(fn->st, desc->defs[i]));
  }
  memcpy(uses_of(inst), sources, count * sizeof *sources);
  if (!is_scalar && fn->module->optimize)
    gt_absorb_fetches(s, inst);
  append_inst(fn, s->block, inst);
  return inst;
}
