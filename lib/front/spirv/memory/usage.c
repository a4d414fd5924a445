/* Finds the variables that an entry point uses, which decide its inputs; and those that only ever
 * hold one constant, which is how front ends index a table. */
#include "front/spirv/memory/memory.h"

#include <spirv/unified1/GLSL.std.450.h>

typedef struct Survey {
  Importer *im;
  Instruction inst;
  IndexList functions;
} Survey;

/* The variable that an operand leads into, or 0. A bad operand is found when it is translated. */
static uint32_t root_at(const Survey *s, uint32_t index) {
  const gputd_shader *shader = s->im->shader;
  uint32_t id = index < length_of(s->inst) && s->inst[index] < shader->bound ? s->inst[index] : 0;
  Instruction definition = definition_of(shader, id);
  return definition && opcode_of(definition) == SpvOpVariable ? id : s->im->uses[id].root;
}

static void note_read(const Survey *s, uint32_t index) {
  s->im->uses[root_at(s, index)].is_used = true;
}

static void note_write(const Survey *s, uint32_t index) {
  VariableUse *use = &s->im->uses[root_at(s, index)];
  use->is_used = use->is_written = true;
}

static void note_writes_from(const Survey *s, uint32_t first) {
  for (uint32_t i = first; i < length_of(s->inst); i++)
    note_write(s, i);
}

static void note_store(const Survey *s) {
  uint32_t variable = root_at(s, 1), value = length_of(s->inst) > 2 ? s->inst[2] : 0;
  VariableUse *use = &s->im->uses[variable];
  Instruction definition = definition_of(s->im->shader, value);
  bool is_constant = definition && (opcode_of(definition) == SpvOpConstantComposite ||
                                    opcode_of(definition) == SpvOpSpecConstantComposite);
  if (is_constant && variable == s->inst[1] && (!use->constant || use->constant == value)) {
    use->constant = value;
    use->is_used = true;
  } else {
    note_write(s, 1);
    note_write(s, 2);
  }
}

static void note_chain(const Survey *s) {
  note_read(s, 3);
  if (length_of(s->inst) > 2 && s->inst[2] && s->inst[2] < s->im->shader->bound)
    s->im->uses[s->inst[2]].root = root_at(s, 3);
}

static void reach_function(Survey *s, uint32_t function) {
  Instruction definition = definition_of(s->im->shader, function);
  if (!definition || opcode_of(definition) != SpvOpFunction || s->im->uses[function].is_used)
    return;
  s->im->uses[function].is_used = true;
  LIST_PUSH(&s->im->fe.arena, s->functions, function);
}

static bool is_atomic(uint32_t opcode) {
  return (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor) || opcode == SpvOpAtomicFAddEXT ||
         opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
}

static void note_instruction(Survey *s) {
  uint32_t opcode = opcode_of(s->inst), length = length_of(s->inst);
  switch (opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain:
  case SpvOpCopyObject:
    note_chain(s);
    break;
  case SpvOpLoad:
  case SpvOpArrayLength:
  case NewOpCooperativeMatrixLoadKHR:
    note_read(s, 3);
    break;
  case SpvOpStore:
    note_store(s);
    break;
  case SpvOpCopyMemory:
    note_write(s, 1);
    note_read(s, 2);
    break;
  case SpvOpFunctionCall:
    reach_function(s, length > 3 ? s->inst[3] : 0);
    note_writes_from(s, 4);
    break;
  case SpvOpExtInst:
    if (length > 4 && (s->inst[4] == GLSLstd450Modf || s->inst[4] == GLSLstd450Frexp))
      note_write(s, 6);
    break;
  case SpvOpSelect:
  case SpvOpPhi:
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
  case SpvOpPtrDiff:
  case SpvOpImageTexelPointer:
    note_writes_from(s, 3);
    break;
  case SpvOpReturnValue:
  case SpvOpAtomicStore:
  case NewOpCooperativeMatrixStoreKHR:
    note_write(s, 1);
    break;
  default:
    if (is_atomic(opcode))
      note_write(s, 3);
  }
}

void gt_sp_find_uses(Importer *im, uint32_t function) {
  const gputd_shader *shader = im->shader;
  Survey s = {.im = im};
  im->uses = NEW_ARRAY(&im->fe.arena, VariableUse, shader->bound);
  reach_function(&s, function);
  for (uint32_t i = 0; i < s.functions.count; i++) {
    const IdInfo *info = &shader->ids[s.functions.items[i]];
    for (s.inst = shader->words + info->at; s.inst < shader->words + info->end_at;
         s.inst += length_of(s.inst))
      note_instruction(&s);
  }
}
