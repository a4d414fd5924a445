/* Builds Vulkan compute shaders, in SPIR-V up to 1.6, as kernels of <gputd/builder.h>.
 * docs/spirv.md says what is taken, and docs/embedding.md walks through it.
 *
 * Open a shader, set what is to differ from the defaults, and build it. The functions that return
 * no status keep their first misuse in the shader, and gputd_shader_build reports it. */
#ifndef GPUTD_SPIRV_H
#define GPUTD_SPIRV_H

#include <gputd/builder.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_shader gputd_shader;

/* Whether the bytes start with SPIR-V's magic number, in either byte order. */
GPUTD_API bool gputd_is_spirv(const void *bytes, size_t size);

/* The bytes are copied. On success the caller owns `*shader`. On failure it is NULL. */
GPUTD_API gputd_status gputd_shader_open(const void *bytes, size_t size,
                                         const gputd_allocator *allocator, gputd_shader **shader,
                                         gputd_diagnostic *diagnostic);
/* What has been built from it stays. Accepts NULL. */
GPUTD_API void gputd_shader_close(gputd_shader *shader);

/* ---- Specialization constants ---- */

typedef enum gputd_constant_kind {
  GPUTD_CONSTANT_NONE = 0,
  GPUTD_CONSTANT_BOOLEAN,
  GPUTD_CONSTANT_UNSIGNED,
  GPUTD_CONSTANT_SIGNED,
  GPUTD_CONSTANT_FLOAT
} gputd_constant_kind;

/* The type of the constant with this SpecId. `bits` may be NULL. */
GPUTD_API gputd_constant_kind gputd_shader_constant_kind(const gputd_shader *shader, uint32_t id,
                                                         unsigned *bits);
/* The constant takes the low bits of `value`; a boolean is true unless that is 0. As in Vulkan, an
 * id that the shader lacks is ignored. */
GPUTD_API void gputd_shader_specialize(gputd_shader *shader, uint32_t id, uint64_t value);

/* ---- Options ---- */

typedef enum gputd_shader_option {
  /* 1 unless set: a read outside a buffer gives 0, and a write there is dropped. With 0, the shader
   * promises to make neither. */
  GPUTD_SHADER_ROBUST_BUFFERS = 1,
  /* 16 unless set: the length of an array of descriptors that has none, in the default layout. */
  GPUTD_SHADER_UNSIZED_DESCRIPTORS,
  /* 0 unless set: the upper half of the addresses that arrive as GPUTD_PLACE_SHORT_ADDRESS. */
  GPUTD_SHADER_HIGH_ADDRESS,
  /* 1 unless set: the module's lines become DWARF. Errors name them in any case. */
  GPUTD_SHADER_DEBUG_INFO
} gputd_shader_option;

GPUTD_API void gputd_shader_set_option(gputd_shader *shader, gputd_shader_option option,
                                       uint32_t value);

/* ---- A driver's layout, on AMDGCN ----
 *
 * Once anything is placed, all that the shader uses must be, and the kernel has no arguments. Until
 * then every descriptor is an argument. */

typedef enum gputd_shader_input {
  GPUTD_INPUT_SET = 1, /* The descriptors of one set. */
  GPUTD_INPUT_PUSH_CONSTANTS,
  GPUTD_INPUT_GROUP_COUNT, /* Three dwords: gl_NumWorkGroups. */
  GPUTD_INPUT_TABLE        /* The memory that GPUTD_PLACE_TABLE and the next refer to. */
} gputd_shader_input;

typedef enum gputd_place {
  GPUTD_PLACE_SGPRS = 1,     /* Its contents are in the user SGPRs from `where` on. */
  GPUTD_PLACE_ADDRESS,       /* Its address is in the user SGPRs `where` and `where` + 1. */
  GPUTD_PLACE_SHORT_ADDRESS, /* The lower half of its address is in the user SGPR `where`. */
  GPUTD_PLACE_TABLE,         /* Its contents are `where` bytes into the table. */
  GPUTD_PLACE_TABLE_ADDRESS  /* Its 64-bit address is `where` bytes into the table. */
} gputd_place;

/* `set` is 0 for all but GPUTD_INPUT_SET. */
GPUTD_API void gputd_shader_place(gputd_shader *shader, gputd_shader_input input, uint32_t set,
                                  gputd_place place, uint32_t where);
/* A binding's first descriptor is `offset` bytes into its set, and each further one `stride` bytes
 * on. A buffer's or a sampler's has 16 bytes, an image's 32, and a combined one is an image's and
 * then a sampler's. Unless this is called for one of its bindings, a set holds all that the module
 * declares in it, in order, each at a multiple of 16 bytes. */
GPUTD_API void gputd_shader_place_binding(gputd_shader *shader, uint32_t set, uint32_t binding,
                                          uint32_t offset, uint32_t stride);

/* ---- Building ---- */

/* Adds an entry point to the module, as a kernel of its name. `entry` may be NULL if there is only
 * one compute shader. The subgroup is the module's wave. A shader can be built again, with other
 * settings or in another module. After a failure the module can only be destroyed. `kernel` may be
 * NULL. */
GPUTD_API gputd_status gputd_shader_build(gputd_shader *shader, gputd_module *module,
                                          const char *entry, gputd_kernel **kernel,
                                          gputd_diagnostic *diagnostic);

/* ---- Reflection, of the latest build ---- */

typedef enum gputd_shader_number {
  GPUTD_SHADER_WORKGROUP_SIZE_X = 1,
  GPUTD_SHADER_WORKGROUP_SIZE_Y,
  GPUTD_SHADER_WORKGROUP_SIZE_Z,
  GPUTD_SHADER_PUSH_CONSTANT_BYTES,
  GPUTD_SHADER_USES_GROUP_COUNT,
  GPUTD_SHADER_BINDINGS /* How many the entry point uses. */
} gputd_shader_number;

GPUTD_API uint32_t gputd_shader_reflect(const gputd_shader *shader, gputd_shader_number which);

/* The numbers are those of VkDescriptorType. */
typedef enum gputd_descriptor_kind {
  GPUTD_DESCRIPTOR_SAMPLER = 0,
  GPUTD_DESCRIPTOR_COMBINED_IMAGE,
  GPUTD_DESCRIPTOR_SAMPLED_IMAGE,
  GPUTD_DESCRIPTOR_STORAGE_IMAGE,
  GPUTD_DESCRIPTOR_UNIFORM_TEXELS,
  GPUTD_DESCRIPTOR_STORAGE_TEXELS,
  GPUTD_DESCRIPTOR_UNIFORM_BUFFER,
  GPUTD_DESCRIPTOR_STORAGE_BUFFER
} gputd_descriptor_kind;

typedef enum gputd_binding_number {
  GPUTD_BINDING_SET = 1,
  GPUTD_BINDING_NUMBER,
  GPUTD_BINDING_KIND,  /* A gputd_descriptor_kind. */
  GPUTD_BINDING_COUNT, /* Of descriptors; 0 for an array that has no length. */
  GPUTD_BINDING_IS_WRITTEN,
  /* In bytes: among the kernel's arguments, or in a driver's layout within the set. */
  GPUTD_BINDING_OFFSET,
  GPUTD_BINDING_STRIDE
} gputd_binding_number;

/* Bindings are in the order of their sets and numbers. A mutable one comes once for each kind that
 * the shader takes it for. Past the last, these give 0 and NULL. */
GPUTD_API uint32_t gputd_shader_reflect_binding(const gputd_shader *shader, size_t index,
                                                gputd_binding_number which);
/* Its name in the source, or "". It lives as long as the shader. */
GPUTD_API const char *gputd_shader_binding_name(const gputd_shader *shader, size_t index);

#ifdef __cplusplus
}
#endif

#endif
