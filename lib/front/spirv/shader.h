/* A SPIR-V module, indexed by its ids, and the embedder's settings for it. */
#ifndef GPUTD_FRONT_SPIRV_SHADER_H
#define GPUTD_FRONT_SPIRV_SHADER_H

#include "front/spirv/grammar.h"
#include "support/arena.h"

#include <gputd/spirv.h>

enum { HEADER_WORDS = 5, MAX_SETS = 32 };

/* Its first word holds the length and the opcode. */
typedef const uint32_t *Instruction;

static inline uint32_t opcode_of(Instruction inst) {
  return *inst & SpvOpCodeMask;
}

static inline uint32_t length_of(Instruction inst) {
  return *inst >> SpvWordCountShift;
}

static inline bool declares_type(uint32_t opcode) {
  return (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypePipe) ||
         opcode == NewOpTypeCooperativeMatrixKHR;
}

enum { WHOLE_OBJECT = -1 };

typedef struct Decoration {
  uint32_t next;  /* Of the same id: its index plus 1, or 0. */
  int32_t member; /* Or WHOLE_OBJECT. */
  uint32_t kind, value;
} Decoration;

typedef struct IdInfo {
  /* The word at which it is defined. Within functions, only labels and variables have that. */
  uint32_t at;
  uint32_t first_decoration;
  uint32_t name_at;
  uint32_t num_edges; /* To a label. There may be fewer. */
  uint32_t end_at;    /* Of a function. */
} IdInfo;

typedef struct Specialization {
  uint32_t id;
  uint64_t value;
} Specialization;

typedef struct Placement {
  gputd_place place; /* 0 for none. */
  uint32_t where;
} Placement;

typedef struct BindingPlace {
  uint32_t set, binding, offset, stride;
} BindingPlace;

/* What the variables of one set and binding have in common. If they need descriptors of several
 * kinds, as a mutable descriptor allows, there is one of these for each. */
typedef struct Binding {
  uint32_t set, number;
  gputd_descriptor_kind kind;
  uint32_t count;    /* 0 if it has no length. */
  Instruction image; /* Its type, if it has one. */
  const char *name;
  uint32_t variable, num_variables; /* The first of them, and how many. */
  bool is_used, is_array;
  bool is_writable, is_written;
  uint32_t offset, stride;
  gputd_value descriptor[4]; /* Of a buffer that is in no array, once it is loaded. */
} Binding;

static inline bool is_buffer_kind(gputd_descriptor_kind kind) {
  return kind == GPUTD_DESCRIPTOR_UNIFORM_BUFFER || kind == GPUTD_DESCRIPTOR_STORAGE_BUFFER;
}

typedef struct Reflection {
  uint32_t workgroup_size[3], push_constant_bytes;
  bool uses_group_count;
  LIST(Binding) bindings; /* In order. After building, only those that are used. */
} Reflection;

struct gputd_shader {
  gputd_allocator allocator; /* First, for gt_object_create. */
  Trap trap;                 /* Its status is the first misuse. */
  Arena arena;

  const uint32_t *words;
  uint32_t num_words, bound;
  IdInfo *ids;
  LIST(Decoration) decorations;
  IndexList capabilities, entry_points, modes; /* Each a list of the words where they start. */
  IndexList variables, specialized;            /* Ids: outside functions, and with a SpecId. */
  uint32_t workgroup_size_constant;
  uint32_t memory_model_at;

  LIST(Specialization) specializations;
  uint32_t options[GPUTD_SHADER_DEBUG_INFO + 1];
  bool has_driver_layout;
  Placement inputs[GPUTD_INPUT_TABLE + 1], sets[MAX_SETS];
  LIST(BindingPlace) binding_places;

  Reflection reflection;
};

/* reader.c */

/* Copies and indexes the module. After that each instruction lies within it, and each function has
 * an end. Fails through the shader's trap. */
void gt_sp_read(gputd_shader *shader, const void *bytes, size_t size);
/* NULL unless the string from this word on ends within the instruction. */
const char *gt_sp_string(Instruction inst, uint32_t index);
/* "" if it has no OpName. */
const char *gt_sp_name_of(const gputd_shader *shader, uint32_t id);
/* The decoration of an id as a whole, or NULL. */
const Decoration *gt_sp_find_decoration(const gputd_shader *shader, uint32_t id, uint32_t kind);
/* Puts the instruction's name and place before a failure's message. */
void gt_sp_blame(const gputd_shader *shader, Instruction inst, Trap *trap);

/* NULL if nothing that the index knows defines it. */
static inline Instruction definition_of(const gputd_shader *shader, uint32_t id) {
  return id < shader->bound && shader->ids[id].at ? shader->words + shader->ids[id].at : NULL;
}

/* entry_point.c */

gputd_status gt_sp_build(gputd_shader *shader, gputd_module *module, const char *entry,
                         gputd_kernel **kernel, gputd_diagnostic *diagnostic);

#endif
