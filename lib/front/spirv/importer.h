/* Builds one entry point. Every call is inlined, every value is its scalars, and a block that
 * specialization has made unreachable is never read.
 *
 * The module is not validated first. Each operand is checked as far as reading it needs, and the
 * builder checks the widths. */
#ifndef GPUTD_FRONT_SPIRV_IMPORTER_H
#define GPUTD_FRONT_SPIRV_IMPORTER_H

#include "front/common/scalars.h"
#include "front/spirv/types.h"

typedef struct Pointer Pointer;
typedef struct Frame Frame;
typedef struct Loop Loop;
typedef struct Inputs Inputs;
typedef struct VariableUse VariableUse;

/* What an id stands for, if it is no type. */
typedef struct Object {
  const Type *type;
  /* Of a pointer, unless it has only scalars; and where an image's or a sampler's descriptor is. */
  const Pointer *pointer;
  const Pointer *sampler; /* Of a sampled image. */
  Scalar scalars[];       /* None if it has a `pointer`. */
} Object;

typedef struct LoadedBuiltin {
  uint32_t which;
  const Object *object;
} LoadedBuiltin;

enum { NUM_FLOAT_WIDTHS = 3 };

typedef struct Importer {
  Frontend fe;
  gputd_shader *shader;
  const gputd_subtarget *st;
  Instruction inst;         /* The one being read, which a failure is blamed on. */
  Instruction specializing; /* What is blamed instead while that is not in the module. */
  /* By id: its Object, its Type, or its Block. Which of them follows from the definition. */
  const void **made;
  unsigned depth; /* Of the types and constants that are being made. */

  gputd_block prologue; /* It stays open, for what is computed once. */
  Frame *frame;
  const Loop *loop;
  uint32_t label; /* Of the current block. */
  bool is_anchored;

  unsigned float_flags[NUM_FLOAT_WIDTHS];
  bool keeps_f32_denormals;
  bool has_quads; /* Each four lanes are a square of work-items. */
  VariableUse *uses;
  Inputs *inputs;
  LIST(LoadedBuiltin) builtins;
  Scalar aliased_local; /* Where all blocks in local memory start. */
  uint32_t num_tables;

  gputd_source_file main_file;
  gputd_location location;
  const char *file;
  uint32_t line;
} Importer;

#define INVALID(im, ...) gt_fail(&(im)->fe.trap, GPUTD_ERROR_INVALID, __VA_ARGS__)
#define UNSUPPORTED(im, ...) REFUSE(&(im)->fe, __VA_ARGS__)
#define TOO_LARGE(im, ...) gt_fail(&(im)->fe.trap, GPUTD_ERROR_LIMIT, __VA_ARGS__)
#define expect(im, condition, ...) ((condition) ? (void)0 : INVALID(im, __VA_ARGS__))

/* Operands, counted in words from the opcode's */

static inline bool has_word(const Importer *im, uint32_t index) {
  return index < length_of(im->inst);
}

static inline uint32_t word_at(Importer *im, uint32_t index) {
  expect(im, has_word(im, index), "it has too few operands");
  return im->inst[index];
}

static inline uint32_t id_at(Importer *im, uint32_t index) {
  uint32_t id = word_at(im, index);
  expect(im, id && id < im->shader->bound, "the id %u is out of the module's range", id);
  return id;
}

static inline const Decoration *result_decoration(Importer *im, uint32_t kind) {
  uint32_t id = id_at(im, 2);
  return im->shader->ids[id].first_decoration ? gt_sp_find_decoration(im->shader, id, kind) : NULL;
}

static inline unsigned wave_size(const Importer *im) {
  return gputd_get_wavefront_size(im->st);
}

static inline unsigned float_index(unsigned bits) {
  return MIN(bits / 32, NUM_FLOAT_WIDTHS - 1);
}

/* The builder's flags for a mask of FPFastMathMode. */
static inline unsigned flags_of_fast_math(uint32_t mask) {
  return (mask & NewFPFastMathModeAllowContract ? GPUTD_CONTRACT : 0) |
         (mask & SpvFPFastMathModeNSZMask ? GPUTD_NO_SIGNED_ZEROS : 0);
}

/* types.c */

const Type *gt_sp_type(Importer *im, uint32_t id);
const Type *gt_sp_pointee(Importer *im, const Type *pointer);
/* What the decorations of a variable say. */
uint8_t gt_sp_access_of(const gputd_shader *shader, uint32_t id);
/* Goes on at a definition, to make a type or a constant. Returns the instruction to come back to.
 */
Instruction gt_sp_descend(Importer *im, Instruction definition);
void gt_sp_ascend(Importer *im, Instruction back);

static inline const Type *type_at(Importer *im, uint32_t index) {
  return gt_sp_type(im, id_at(im, index));
}

static inline const Type *result_type(Importer *im) {
  return type_at(im, 1);
}

/* values.c */

const Object *gt_sp_object(Importer *im, uint32_t id);
/* Its scalars are not set. */
Object *gt_sp_new_object(Importer *im, const Type *type);
const Object *gt_sp_copy_scalars(Importer *im, const Type *type, const Scalar *scalars);
const Object *gt_sp_scalar_object(Importer *im, const Type *type, Scalar scalar);
/* All zeros, or all undefined. */
const Object *gt_sp_filled(Importer *im, const Type *type, bool is_defined);
/* The same object, with scalars in place of any `pointer`. */
const Object *gt_sp_as_data(Importer *im, const Object *object);
/* Each of these arrays has one item for each of the type's slots. */
const uint8_t *gt_sp_slot_widths(Importer *im, const Type *type);
const Scalar *gt_sp_to_slots(Importer *im, const Object *object);
const Object *gt_sp_from_slots(Importer *im, const Type *type, const Scalar *slots);
/* The numbers in an object of a numeric type, and the reverse. */
ScalarSpan gt_sp_components(Importer *im, const Object *object);
const Object *gt_sp_from_components(Importer *im, const Type *type, ScalarSpan components);

static inline const Object *object_at(Importer *im, uint32_t index) {
  return gt_sp_object(im, id_at(im, index));
}

static inline const Object *data_at(Importer *im, uint32_t index) {
  const Object *object = object_at(im, index);
  return object->pointer ? gt_sp_as_data(im, object) : object;
}

static inline ScalarSpan components_at(Importer *im, uint32_t index) {
  return gt_sp_components(im, object_at(im, index));
}

static inline ScalarSpan exact_components_at(Importer *im, uint32_t index, uint64_t count) {
  ScalarSpan span = components_at(im, index);
  expect(im, span.count == count, "an operand has %u components where %u are needed",
         (unsigned)span.count, (unsigned)count);
  return span;
}

static inline Scalar scalar_at(Importer *im, uint32_t index) {
  return *exact_components_at(im, index, 1).scalars;
}

static inline const Object *result_of_components(Importer *im, ScalarSpan components) {
  return gt_sp_from_components(im, result_type(im), components);
}

static inline const Object *scalar_result(Importer *im, Scalar scalar) {
  return gt_sp_scalar_object(im, result_type(im), scalar);
}

static inline bool is_known(const Importer *im, Scalar scalar, uint64_t *number) {
  return gputd_is_constant(im->fe.kernel, (gputd_value)scalar, number);
}

/* constants.c */

/* Of the current instruction, which is outside the functions, and is no variable. */
const Object *gt_sp_make_constant(Importer *im);
/* An operand that must be a constant integer. */
uint64_t gt_sp_number_at(Importer *im, uint32_t index);

/* instructions.c */

/* Any instruction that neither ends a block nor is a phi. Returns its result, or NULL for none. */
const Object *gt_sp_translate(Importer *im);
gputd_intrinsic gt_sp_find_intrinsic(const Importer *im, const char *name);
/* Refuses one that the target lacks. */
void gt_sp_intrinsic(Importer *im, const char *name, unsigned num_operands, const Scalar *operands,
                     unsigned num_results, Scalar *results);

static inline Scalar call_intrinsic(Importer *im, const char *name, unsigned num_operands,
                                    const Scalar *operands) {
  Scalar result;
  gt_sp_intrinsic(im, name, num_operands, operands, 1, &result);
  return result;
}

/* flow.c */

/* Inlines a function, whose arguments are the current instruction's operands from `first` on. */
const Object *gt_sp_call(Importer *im, uint32_t function, uint32_t first);
/* For an operation across lanes: only the lanes in one round of its loop may meet there. */
void gt_sp_stay_in_loop(Importer *im);
/* Builds at the end of the prologue, and returns the block to go back to with gputd_set_block. */
gputd_block gt_sp_enter_prologue(const Importer *im);

/* An `if` without an else, around code that may not run. All zeros is none. */
typedef struct Guard {
  gputd_block fork, join;
} Guard;

Guard gt_sp_begin_guard(Importer *im, Scalar condition);
/* Each of the values that the code has made becomes 0 where it did not run. */
void gt_sp_end_guard(Importer *im, Guard guard, ScalarSpan values);

/* composites.c */

const Object *gt_sp_construct(Importer *im);
const Object *gt_sp_replicate(Importer *im, const Type *type, const Object *part);
const Object *gt_sp_extract(Importer *im);
const Object *gt_sp_insert(Importer *im);
const Object *gt_sp_shuffle(Importer *im);
const Object *gt_sp_select(Importer *im);
const Object *gt_sp_copy_logical(Importer *im);
/* A component or a column, by an index that need not be constant. */
const Object *gt_sp_get_part(Importer *im, const Object *whole, Scalar index);
const Object *gt_sp_set_part(Importer *im, const Object *whole, Scalar index, const Object *part);

/* lines.c */

void gt_sp_follow_line(Importer *im);
/* An instruction of NonSemantic.Shader.DebugInfo.100. */
void gt_sp_follow_debug_info(Importer *im);
/* What lines.c knows of each inlined call. */
typedef struct SourceCall {
  uint32_t function;
  gputd_source_function source;
  gputd_location call;
  bool is_outermost;
} SourceCall;
SourceCall *gt_sp_source_call(const Importer *im);

/* subgroups.c */

/* Refuses a target that has no operations across lanes. */
void gt_sp_require_lanes(Importer *im);
const Object *gt_sp_subgroup_operation(Importer *im);
const Object *gt_sp_derivative(Importer *im);
/* An instruction of SPV_AMD_shader_ballot. */
const Object *gt_sp_amd_ballot(Importer *im);

/* images.c */

const Object *gt_sp_sampled_image(Importer *im);
const Object *gt_sp_texel_pointer(Importer *im);
const Object *gt_sp_sample(Importer *im);
const Object *gt_sp_read_image(Importer *im);
const Object *gt_sp_write_image(Importer *im);
const Object *gt_sp_query_image(Importer *im);
/* SPV_AMD_gcn_shader: a direction's face of a cube, or its place on that. */
const Object *gt_sp_cube_face(Importer *im, bool wants_place);
/* `operation` is as in the intrinsics' names. `expected` is 0 but for "cmpswap". */
Scalar gt_sp_image_atomic(Importer *im, const Pointer *pointer, const char *operation, Scalar value,
                          Scalar expected);

/* cooperative.c */

uint64_t gt_sp_cooperative_use(Importer *im, const Type *type);
/* Fills in a cooperative matrix's length and count. */
void gt_sp_lay_out_cooperative(Importer *im, Type *type);
const Object *gt_sp_load_cooperative(Importer *im);
const Object *gt_sp_store_cooperative(Importer *im);
const Object *gt_sp_multiply_cooperative(Importer *im);

#endif
