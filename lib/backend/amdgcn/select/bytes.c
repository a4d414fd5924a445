/* Masks, shifts and ORs that only move whole bytes. One v_perm_b32 takes any four from two dwords.
 */
#include "backend/amdgcn/select/select.h"

enum { MAX_DEPTH = 4, ZERO_BYTE = 0x0c };

/* Where each byte of a dword comes from. */
typedef struct ByteMap {
  Value source[4]; /* 0 for a byte that is 0. */
  uint8_t index[4];
  unsigned saved; /* The instructions on the way that nothing else needs. */
} ByteMap;

static ByteMap as_it_stands(const Selector *s, Value value) {
  ByteMap map = {.index = {0, 1, 2, 3}};
  for (unsigned i = 0; 8 * i < active_bits(s->in, value); i++)
    map.source[i] = value;
  return map;
}

static bool moves_whole_bytes(const Selector *s, const Inst *inst) {
  if (inst->op == OP_OR)
    return is_variable(use_of(inst, 1));
  if ((inst->op != OP_AND && inst->op != OP_SHL && inst->op != OP_LSHR) ||
      !is_constant(use_of(inst, 1)))
    return false;
  uint32_t number = (uint32_t)constant_value(s->in, use_of(inst, 1));
  return inst->op == OP_AND ? (number & 0x01010101) * 0xff == number
                            : number % 8 == 0 && number < 32;
}

static bool merge(ByteMap *into, const ByteMap *other) {
  for (unsigned i = 0; i < 4; i++) {
    if (into->source[i] && other->source[i])
      return false;
    into->index[i] = other->source[i] ? other->index[i] : into->index[i];
    into->source[i] |= other->source[i];
  }
  into->saved += other->saved;
  return true;
}

/* Returns how many there are, or 3 for more than two. */
static unsigned find_sources(const ByteMap *map, Value sources[2]) {
  unsigned count = 0;
  for (unsigned i = 0; i < 4; i++) {
    Value source = map->source[i];
    if (!source || (count && source == sources[0]) || (count > 1 && source == sources[1]))
      continue;
    if (count == 2)
      return 3;
    sources[count++] = source;
  }
  return count;
}

/* The same bytes, but read from the value itself. */
static ByteMap closed(ByteMap map, Value value) {
  for (unsigned i = 0; i < 4; i++) {
    map.source[i] = map.source[i] ? value : 0;
    map.index[i] = (uint8_t)i;
  }
  map.saved = 0;
  return map;
}

static ByteMap map_of(const Selector *s, Value value, unsigned depth);

static bool map_union(const Selector *s, const Inst *inst, unsigned depth, ByteMap *map) {
  ByteMap sides[] = {map_of(s, use_of(inst, 0), depth), map_of(s, use_of(inst, 1), depth)};
  Value sources[2];
  for (unsigned i = 0; i < 3; i++) {
    *map = sides[0];
    if (!merge(map, &sides[1]))
      return false;
    if (find_sources(map, sources) <= 2)
      break;
    unsigned side = find_sources(&sides[0], sources) < 2 ? 1 : 0;
    sides[side] = closed(sides[side], use_of(inst, side));
  }
  return true;
}

static bool map_operation(const Selector *s, const Inst *inst, unsigned depth, ByteMap *map) {
  if (!moves_whole_bytes(s, inst))
    return false;
  if (inst->op == OP_OR)
    return map_union(s, inst, depth, map);
  ByteMap from = map_of(s, use_of(inst, 0), depth);
  uint32_t number = (uint32_t)constant_value(s->in, use_of(inst, 1));
  *map = (ByteMap){.saved = from.saved};
  for (unsigned i = 0; i < 4; i++) {
    unsigned at = inst->op == OP_AND ? i : inst->op == OP_SHL ? i - number / 8 : i + number / 8;
    if (at < 4 && (inst->op != OP_AND || (number >> 8 * i & 1))) {
      map->source[i] = from.source[at];
      map->index[i] = from.index[at];
    }
  }
  return true;
}

/* Work on scalars stays with the scalar unit, and work from another block stays there. */
static ByteMap map_of(const Selector *s, Value value, unsigned depth) {
  const ValueInfo *info = is_variable(value) ? info_of(s->in, value) : NULL;
  ByteMap map;
  if (depth == MAX_DEPTH || !info || info->block != s->generic_block ||
      info->uniformity == SCALAR || !map_operation(s, info->def, depth + 1, &map))
    return as_it_stands(s, value);
  if (s->num_uses[value] > 1 && info->def->op == OP_OR)
    return closed(map, value);
  map.saved = s->num_uses[value] == 1 ? map.saved + 1 : 0;
  return map;
}

static bool is_whole_half(const ByteMap *map, unsigned first) {
  return map->source[first] && map->source[first] == map->source[first + 1] &&
         map->index[first] % 2 == 0 && map->index[first + 1] == map->index[first] + 1;
}

Value gt_source_of_halves(const Selector *s, Value value, bool reads_high[2]) {
  const Inst *both = defined_by(s->in, value, OP_OR);
  ByteMap map;
  bool is_one = both && info_of(s->in, value)->block == s->generic_block &&
                map_operation(s, both, 1, &map) && is_whole_half(&map, 0) &&
                is_whole_half(&map, 2) && map.source[0] == map.source[2];
  reads_high[0] = is_one && map.index[0];
  reads_high[1] = !is_one || map.index[2];
  return is_one ? map.source[0] : value;
}

static Operand permute(Selector *s, const ByteMap *map, const Value sources[2]) {
  uint32_t selector = 0;
  for (unsigned i = 0; i < 4; i++) {
    unsigned byte = map->source[i] == sources[0] ? map->index[i] : 4 + map->index[i];
    selector |= (map->source[i] ? byte : ZERO_BYTE) << 8 * i;
  }
  return ALU(s, AMD_v_perm_b32, gt_source(s, sources[1]), gt_source(s, sources[0]),
             number(s, selector));
}

Operand gt_select_bytes(Selector *s, const Inst *inst) {
  ByteMap map;
  Value sources[2];
  bool is_mapped = has_opcode(s->fn, AMD_v_perm_b32) && map_operation(s, inst, 0, &map);
  unsigned count = is_mapped ? find_sources(&map, sources) : 0;
  if (!count)
    return (Operand){0};
  assert(count <= 2);
  sources[1] = sources[count - 1];
  Operand result = {0};
  if (is_whole_half(&map, 0) && is_whole_half(&map, 2) && !map.index[0] && !map.index[2]) {
    result = gt_select_half_load(s, map.source[0], map.source[2]);
    result = is_absent(result) ? gt_select_two_halves(s, map.source[0], map.source[2]) : result;
  }
  /* A scalar would have to share the way into the ALU with the selector. */
  bool has_scalar =
      !is_vector(s, gt_source(s, sources[0])) || !is_vector(s, gt_source(s, sources[1]));
  return is_absent(result) && map.saved >= (has_scalar ? 3 : 2) ? permute(s, &map, sources)
                                                                : result;
}
