/* Compiles a module of <gputd/builder.h> to machine code, in memory. */
#ifndef GPUTD_CODEGEN_H
#define GPUTD_CODEGEN_H

#include <gputd/builder.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gputd_compile_option {
  GPUTD_COMPILE_OPTIMIZE = 1, /* 1 unless set; 0 skips the optional passes. */
  GPUTD_COMPILE_VERIFY,       /* 1 checks the IR and the allocation after every pass. */
  GPUTD_COMPILE_MAX_VGPRS,    /* Register limits below the target's own; 0 for none. */
  GPUTD_COMPILE_MAX_SGPRS,
  /* 1 unless set: refuses a value that is used where not every path has made it. With 0, that is
   * undefined behaviour. */
  GPUTD_COMPILE_CHECK_INPUT,
  /* 6 unless set; or 5, which has no generic processors; or 4, which has other hidden arguments. */
  GPUTD_COMPILE_CODE_OBJECT_VERSION,
  GPUTD_COMPILE_SCHEDULE_THOROUGHLY, /* 1 tries many more orders of each block, and takes longer. */
  /* The gputd_format that will be written, for a module that is still empty. PTX needs this. After
   * GPUTD_FORMAT_LOADABLE, hidden functions that nothing calls are not compiled, and so no
   * relocatable object can be written. */
  GPUTD_COMPILE_FORMAT,
  /* 1 by default. With 0, a native target keeps only the bytes of each kernel's code, which takes a
   * tenth of the memory, and cannot write assembly. */
  GPUTD_COMPILE_KEEP_ASSEMBLY
} gputd_compile_option;

typedef enum gputd_format {
  GPUTD_FORMAT_ASSEMBLY = 1, /* For a modelled target, the listing that the simulator runs. */
  GPUTD_FORMAT_OBJECT,       /* A relocatable code object. */
  GPUTD_FORMAT_LOADABLE,     /* A code object that needs no linker. */
  GPUTD_FORMAT_IR,           /* The IR's text form, at whatever stage the module is. */
  GPUTD_FORMAT_PTX,          /* For NVIDIA's sm_30 and later. Needs GPUTD_COMPILE_FORMAT. */
  /* The bare instructions of the only kernel, and after them any constants that it reads. They run
   * at any multiple of 256. */
  GPUTD_FORMAT_BINARY
} gputd_format;

typedef enum gputd_statistic {
  GPUTD_STATISTIC_VGPRS = 1,
  GPUTD_STATISTIC_SGPRS,         /* With VCC and the other special registers. */
  GPUTD_STATISTIC_LDS_BYTES,     /* For each workgroup. */
  GPUTD_STATISTIC_SCRATCH_BYTES, /* For each work-item. */
  GPUTD_STATISTIC_VGPR_SPILLS,
  GPUTD_STATISTIC_SGPR_SPILLS,
  GPUTD_STATISTIC_INSTRUCTIONS, /* Waits and no-ops included. */
  GPUTD_STATISTIC_WAVES,        /* For each SIMD; on AMDGCN, by LLVM's rules. */
  GPUTD_STATISTIC_WAVE_SIZE,
  GPUTD_STATISTIC_BUNDLES,     /* Of ALU instructions; 0 unless the target is VLIW. */
  GPUTD_STATISTIC_BUNDLE_SLOTS /* The slots that they fill. */
} gputd_statistic;

/* What a driver writes to start a kernel on AMDGCN, by the names of AMD's registers. */
typedef enum gputd_setting {
  GPUTD_SETTING_COMPUTE_PGM_RSRC1 = 1,
  GPUTD_SETTING_COMPUTE_PGM_RSRC2, /* With LDS_SIZE, which a kernel's descriptor leaves out. */
  GPUTD_SETTING_COMPUTE_PGM_RSRC3  /* 0 on a chip that lacks it. */
} gputd_setting;

/* Takes effect in gputd_compile. An unknown option is a misuse, which the module keeps. */
GPUTD_API void gputd_set_compile_option(gputd_module *module, gputd_compile_option option,
                                        uint32_t value);

/* Runs the passes that the module's kernels have not had yet. Building cannot go on afterwards.
 * GPUTD_ERROR_INVALID is a misuse of the builder, and GPUTD_ERROR_UNSUPPORTED something that the
 * target lacks. After a failure the module can only be destroyed. */
GPUTD_API gputd_status gputd_compile(gputd_module *module, gputd_diagnostic *diagnostic);
/* Does one kernel's share of that ahead of it. Several threads may call this at once, each for
 * other kernels of one module, while nothing else uses the module; its allocator must allow that.
 * It leaves a kernel that uses functions to gputd_compile.
 * The code is the same as on one thread. gputd_compile must still follow, and reports the failure
 * of the first kernel that had one. */
GPUTD_API gputd_status gputd_compile_kernel(gputd_kernel *kernel, gputd_diagnostic *diagnostic);
/* Lets gputd_compile_kernel run for a complete kernel while this thread builds the next ones. The
 * kernel keeps the module's present options, and the globals that it uses must not change any more.
 * Returns false for a kernel that must be left to gputd_compile. */
GPUTD_API bool gputd_detach_kernel(gputd_kernel *kernel);

/* Only native targets have code objects. */
GPUTD_API bool gputd_module_has_format(const gputd_module *module, gputd_format format);
/* The module owns the bytes, until it is destroyed. A NUL follows them. All formats but
 * GPUTD_FORMAT_IR need a compiled module, and that one ends building. */
GPUTD_API gputd_status gputd_module_write(gputd_module *module, gputd_format format,
                                          const void **bytes, size_t *size,
                                          gputd_diagnostic *diagnostic);

/* Adds the globals and kernels of IR text, as GPUTD_FORMAT_IR writes it, to an empty module. */
GPUTD_API gputd_status gputd_module_read(gputd_module *module, const char *text, size_t size,
                                         gputd_diagnostic *diagnostic);

/* Kernels in the order they were added; NULL past the last. */
GPUTD_API gputd_kernel *gputd_module_kernel(const gputd_module *module, size_t index);
/* It lives as long as the module. */
GPUTD_API const char *gputd_kernel_name(const gputd_kernel *kernel);
/* 0 until the kernel is compiled. */
GPUTD_API uint32_t gputd_kernel_statistic(const gputd_kernel *kernel, gputd_statistic statistic);
/* Likewise, and on a target that has no such register. */
GPUTD_API uint32_t gputd_kernel_setting(const gputd_kernel *kernel, gputd_setting setting);

#ifdef __cplusplus
}
#endif

#endif
