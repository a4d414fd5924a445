/* Checks a module's outline, and notes where its ids are defined and how they are decorated. */
#include "front/spirv/shader.h"

/* The bound is the least that the specification lets a consumer take. */
enum { MAX_BYTES = 64 << 20, MAX_BOUND = 0x3fffff, MAX_DECORATIONS = 1 << 22 };
enum { NEWEST_VERSION = 0x10600 };

#define FAIL(shader, ...) gt_fail(&(shader)->trap, GPUTD_ERROR_INVALID, __VA_ARGS__)

typedef struct Reader {
  gputd_shader *shader;
  Instruction inst;
  IdInfo *function; /* The one that is open. */
} Reader;

const char *gt_sp_string(Instruction inst, uint32_t index) {
  bool ends =
      index < length_of(inst) && memchr(inst + index, 0, 4 * (size_t)(length_of(inst) - index));
  return ends ? (const char *)(inst + index) : NULL;
}

const char *gt_sp_name_of(const gputd_shader *shader, uint32_t id) {
  uint32_t at = shader->ids[id].name_at;
  const char *name = at ? gt_sp_string(shader->words + at, 2) : NULL;
  return name ? name : "";
}

const Decoration *gt_sp_find_decoration(const gputd_shader *shader, uint32_t id, uint32_t kind) {
  for (uint32_t next = shader->ids[id].first_decoration; next;) {
    const Decoration *decoration = &shader->decorations.items[next - 1];
    if (decoration->kind == kind && decoration->member == WHOLE_OBJECT)
      return decoration;
    next = decoration->next;
  }
  return NULL;
}

/* The place is as spirv-dis --offsets shows it. */
void gt_sp_blame(const gputd_shader *shader, Instruction inst, Trap *trap) {
  gputd_diagnostic cause = trap->diagnostic;
  gt_diagnose(&trap->diagnostic, trap->status, "%s at byte 0x%x: %s",
              gt_sp_name("Op", opcode_of(inst)).text, 4 * (unsigned)(inst - shader->words),
              gputd_diagnostic_message(&cause));
}

static _Noreturn void refuse(const Reader *r, gputd_status status, const char *problem) {
  gt_fail(&r->shader->trap, status, "%s at byte 0x%x: %s",
          gt_sp_name("Op", opcode_of(r->inst)).text, 4 * (unsigned)(r->inst - r->shader->words),
          problem);
}

static uint32_t word_at(const Reader *r, uint32_t index) {
  if (index >= length_of(r->inst))
    refuse(r, GPUTD_ERROR_INVALID, "it has too few operands");
  return r->inst[index];
}

static IdInfo *id_at(const Reader *r, uint32_t index) {
  uint32_t id = word_at(r, index);
  if (!id || id >= r->shader->bound)
    refuse(r, GPUTD_ERROR_INVALID, "an id is 0, or not below the module's bound");
  return &r->shader->ids[id];
}

static uint32_t position_of(const Reader *r) {
  return (uint32_t)(r->inst - r->shader->words);
}

static void define(const Reader *r, uint32_t index) {
  if (id_at(r, index)->at)
    refuse(r, GPUTD_ERROR_INVALID, "its id is already defined");
  id_at(r, index)->at = position_of(r);
}

/* Decorations */

/* A bound on the list keeps searching it quick. */
static void add_decoration(const Reader *r, uint32_t index, Decoration decoration) {
  enum { MOST_FOR_ONE_OBJECT = 64 };
  gputd_shader *shader = r->shader;
  IdInfo *target = id_at(r, index);
  uint32_t count = 0;
  for (uint32_t next = target->first_decoration; next && decoration.member == WHOLE_OBJECT;
       next = shader->decorations.items[next - 1].next)
    count += shader->decorations.items[next - 1].member == WHOLE_OBJECT;
  if (shader->decorations.count == MAX_DECORATIONS || count == MOST_FOR_ONE_OBJECT)
    refuse(r, GPUTD_ERROR_LIMIT, "there are too many decorations");
  decoration.next = target->first_decoration;
  LIST_PUSH(&shader->arena, shader->decorations, decoration);
  target->first_decoration = shader->decorations.count;
  if (decoration.kind == SpvDecorationSpecId)
    LIST_PUSH(&shader->arena, shader->specialized, r->inst[index]);
  if (decoration.kind == SpvDecorationBuiltIn && decoration.value == SpvBuiltInWorkgroupSize)
    shader->workgroup_size_constant = r->inst[index];
}

static void read_decoration(const Reader *r, bool is_of_member) {
  uint32_t first = is_of_member ? 3 : 2, kind = word_at(r, first);
  int32_t member = is_of_member ? (int32_t)(r->inst[2] & INT32_MAX) : WHOLE_OBJECT;
  uint32_t value = first + 1 < length_of(r->inst) ? r->inst[first + 1] : 0;
  add_decoration(r, 1, (Decoration){0, member, kind, value});
}

static void read_group(const Reader *r, bool is_of_members) {
  uint32_t first = id_at(r, 1)->first_decoration;
  for (uint32_t i = 2; i < length_of(r->inst); i += is_of_members ? 2 : 1) {
    for (uint32_t next = first; next; next = r->shader->decorations.items[next - 1].next) {
      Decoration copy = r->shader->decorations.items[next - 1];
      copy.member = is_of_members ? (int32_t)(word_at(r, i + 1) & INT32_MAX) : WHOLE_OBJECT;
      add_decoration(r, i, copy);
    }
  }
}

/* Instructions */

static bool declares_value(uint32_t opcode) {
  return (opcode >= SpvOpConstantTrue && opcode <= SpvOpSpecConstantOp) || opcode == SpvOpUndef ||
         opcode == SpvOpVariable || opcode == SpvOpExtInst ||
         opcode == NewOpConstantCompositeReplicateEXT ||
         opcode == NewOpSpecConstantCompositeReplicateEXT;
}

static void read_declaration(Reader *r, uint32_t opcode) {
  gputd_shader *shader = r->shader;
  switch (opcode) {
  case SpvOpCapability:
    LIST_PUSH(&shader->arena, shader->capabilities, position_of(r));
    break;
  case SpvOpEntryPoint:
    LIST_PUSH(&shader->arena, shader->entry_points, position_of(r));
    break;
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId:
    LIST_PUSH(&shader->arena, shader->modes, position_of(r));
    break;
  case SpvOpMemoryModel:
    shader->memory_model_at = position_of(r);
    break;
  case SpvOpName:
    id_at(r, 1)->name_at = position_of(r);
    break;
  case SpvOpDecorate:
  case SpvOpMemberDecorate:
    read_decoration(r, opcode == SpvOpMemberDecorate);
    break;
  case SpvOpGroupDecorate:
  case SpvOpGroupMemberDecorate:
    read_group(r, opcode == SpvOpGroupMemberDecorate);
    break;
  case SpvOpFunction:
    define(r, 2);
    r->function = id_at(r, 2);
    break;
  default:
    if (declares_type(opcode) || opcode == SpvOpString || opcode == SpvOpExtInstImport)
      define(r, 1);
    else if (declares_value(opcode))
      define(r, 2);
    if (opcode == SpvOpVariable)
      LIST_PUSH(&shader->arena, shader->variables, r->inst[2]);
  }
}

/* Which of a switch's operands are labels depends on a type, so any may be. */
static void count_switch_edges(const Reader *r) {
  for (uint32_t i = 2; i < length_of(r->inst); i++)
    if (r->inst[i] < r->shader->bound)
      r->shader->ids[r->inst[i]].num_edges++;
}

static void read_statement(Reader *r, uint32_t opcode) {
  switch (opcode) {
  case SpvOpLabel:
    define(r, 1);
    break;
  case SpvOpVariable:
    define(r, 2);
    break;
  case SpvOpBranch:
    id_at(r, 1)->num_edges++;
    break;
  case SpvOpBranchConditional:
    id_at(r, 2)->num_edges++;
    id_at(r, 3)->num_edges++;
    break;
  case SpvOpSwitch:
    count_switch_edges(r);
    break;
  case SpvOpFunction:
    refuse(r, GPUTD_ERROR_INVALID, "the function before it has no end");
  case SpvOpFunctionEnd:
    r->function->end_at = position_of(r);
    r->function = NULL;
    break;
  default:
    break;
  }
}

static void read_instructions(gputd_shader *shader) {
  Reader r = {shader, shader->words + HEADER_WORDS, NULL};
  for (Instruction end = shader->words + shader->num_words; r.inst < end;
       r.inst += length_of(r.inst)) {
    if (!length_of(r.inst))
      refuse(&r, GPUTD_ERROR_INVALID, "its length is 0");
    if (length_of(r.inst) > (size_t)(end - r.inst))
      refuse(&r, GPUTD_ERROR_INVALID, "the module is cut short within it");
    if (r.function)
      read_statement(&r, opcode_of(r.inst));
    else
      read_declaration(&r, opcode_of(r.inst));
  }
  if (r.function || !shader->memory_model_at)
    FAIL(shader, "the module is cut short at byte 0x%x: %s", 4 * shader->num_words,
         r.function ? "its last function has no end" : "it has no OpMemoryModel");
}

/* The header */

bool gputd_is_spirv(const void *bytes, size_t size) {
  uint32_t magic = 0;
  if (bytes && size >= sizeof magic)
    memcpy(&magic, bytes, sizeof magic);
  return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
}

static void copy_words(gputd_shader *shader, const void *bytes, size_t size) {
  if (!gputd_is_spirv(bytes, size))
    FAIL(shader, "it is not SPIR-V, which starts with the word 0x%08x", SpvMagicNumber);
  if (size > MAX_BYTES)
    gt_fail(&shader->trap, GPUTD_ERROR_LIMIT, "a module may have at most %d MiB", MAX_BYTES >> 20);
  if (size % 4 || size < sizeof(uint32_t[HEADER_WORDS]))
    FAIL(shader, "the module is cut short at byte 0x%x, within %s", (unsigned)size,
         size % 4 ? "a word" : "its header");
  shader->num_words = (uint32_t)(size / 4);
  uint32_t *words = NEW_UNINITIALIZED(&shader->arena, uint32_t, shader->num_words);
  shader->words = memcpy(words, bytes, size);
  for (uint32_t i = *words == SpvMagicNumber ? 0 : shader->num_words; i-- > 0;)
    words[i] = __builtin_bswap32(words[i]);
}

void gt_sp_read(gputd_shader *shader, const void *bytes, size_t size) {
  copy_words(shader, bytes, size);
  uint32_t version = shader->words[1];
  if (version > NEWEST_VERSION || version >> 16 != 1)
    gt_fail(&shader->trap, GPUTD_ERROR_UNSUPPORTED, "it is SPIR-V %u.%u, and not 1.0 to 1.6",
            version >> 16, version >> 8 & UINT8_MAX);
  shader->bound = shader->words[3];
  if (shader->bound > MAX_BOUND)
    gt_fail(&shader->trap, GPUTD_ERROR_LIMIT, "its bound on ids is %u, and the limit is %d",
            shader->bound, MAX_BOUND);
  shader->ids = NEW_ARRAY(&shader->arena, IdInfo, shader->bound);
  read_instructions(shader);
}
