/* The numbers that operands and immediates hold, with their names in assembly.
 * Sources: AMD's instruction set manuals, and LLVM 22's SIDefines.h. */
#ifndef GPUTD_TD_AMDGCN_OPERANDS_H
#define GPUTD_TD_AMDGCN_OPERANDS_H

/* clang-format off */
/* The registers that have one name at any width. X(enumerator, number, name) */
#define NAMED_REGISTERS(X)                                                                 \
  X(REG_M0,            124, "m0")                                                          \
  X(REG_NULL,          125, "null")                                                        \
  /* The apertures of flat addressing. Read them as 64 bits. */                            \
  X(REG_SHARED_BASE,   235, "src_shared_base")                                             \
  X(REG_SHARED_LIMIT,  236, "src_shared_limit")                                            \
  X(REG_PRIVATE_BASE,  237, "src_private_base")                                            \
  X(REG_PRIVATE_LIMIT, 238, "src_private_limit")                                           \
  X(REG_EXITING_WAVE,  239, "src_pops_exiting_wave_id")                                    \
  X(REG_VCCZ,          251, "src_vccz")                                                    \
  X(REG_EXECZ,         252, "src_execz")                                                   \
  X(REG_SCC,           253, "src_scc")                                                     \
  X(REG_LDS_DIRECT,    254, "src_lds_direct") /* The dword of LDS that M0 points at. */

/* The values of dpp_ctrl, ascending. Any value below the first is a permutation of each quad. A name
 * that ends in a colon takes a count or a lane, which is added to the number. */
#define DPP_CONTROLS(X)                                                                    \
  X(DPP_ROW_SHL,         0x100, "row_shl:")                                                \
  X(DPP_ROW_SHR,         0x110, "row_shr:")                                                \
  X(DPP_ROW_ROR,         0x120, "row_ror:")                                                \
  X(DPP_WAVE_SHL,        0x130, "wave_shl:1")                                              \
  X(DPP_WAVE_ROL,        0x134, "wave_rol:1")                                              \
  X(DPP_WAVE_SHR,        0x138, "wave_shr:1")                                              \
  X(DPP_WAVE_ROR,        0x13c, "wave_ror:1")                                              \
  X(DPP_ROW_MIRROR,      0x140, "row_mirror")                                              \
  X(DPP_ROW_HALF_MIRROR, 0x141, "row_half_mirror")                                         \
  X(DPP_ROW_BCAST15,     0x142, "row_bcast:15")                                            \
  X(DPP_ROW_BCAST31,     0x143, "row_bcast:31")                                            \
  X(DPP_ROW_SHARE,       0x150, has_dpp16(st) ? "row_share:" : "row_newbcast:")            \
  X(DPP_ROW_XMASK,       0x160, "row_xmask:")

/* Where exports go. X(name, the first number, how many the subtarget `st` has) */
#define EXPORT_TARGETS(X)                                                                  \
  X("mrt",            0,  8)                                                               \
  X("mrtz",           8,  1)                                                               \
  X("null",           9,  exports_parameters(st))                                          \
  X("pos",            12, 4 + exports_primitives(st))                                      \
  X("prim",           20, exports_primitives(st))                                          \
  X("dual_src_blend", 21, exports_parameters(st) ? 0 : 2)                                  \
  X("param",          32, exports_parameters(st) ? 32 : 0)
/* clang-format on */

#define AS_NUMBERED(enumerator, number, name) enumerator = (number),
enum { NAMED_REGISTERS(AS_NUMBERED) DPP_CONTROLS(AS_NUMBERED) };
#undef AS_NUMBERED

/* A 64-bit VCC or EXEC is the same number with 2 dwords. */
enum {
  REG_SGPR0 = 0,
  REG_FLAT_SCRATCH = 102, /* On gfx8 and gfx9. Others have SGPRs here. */
  REG_VCC = 106,
  REG_TTMP0 = 108, /* Before gfx9, the addresses of the trap handler and its memory come first. */
  REG_EXEC = 126,
  NUM_SCALAR_REGS = 128,
  REG_VGPR0 = 256,
  REG_AGPR0 = 512,
  NUM_REGS = 768
};

/* The hardware registers that s_getreg and s_setreg name. */
enum {
  HWREG_MODE = 1,
  HWREG_APERTURES = 15,
  HWREG_FLAT_SCRATCH = 20, /* The low half. The high one follows. */
  HWREG_CYCLES = 29,
  HWREG_CYCLES_HIGH = 30
};
/* Their immediate has the register, the first bit, and the number of bits less 1. */
enum { HWREG_POSITION_SHIFT = 6, HWREG_COUNT_SHIFT = 11 };

enum {
  MESSAGE_INTERRUPT = 1,
  MESSAGE_FREE_VGPRS = 3,
  MESSAGE_GET_DOORBELL = 128,
  MESSAGE_GET_REALTIME = 131
};
/* The operands of s_trap that the HSA runtime's handler knows. */
enum { TRAP_ABORT = 2, TRAP_DEBUG = 3 };

#endif
