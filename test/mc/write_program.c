/* Writes a program that has every awkward name, resource count and branch, without the compiler.
 *
 *   mc-write_program TARGET FEATURES OUTPUT.{s,o,hsaco}
 *
 * test/drivers/writers.py holds the three outputs against llvm-mc and ld.lld, and runs "far". */
// REQUIRES: llvm
// RUN: %python %drivers/writers.py -mcpu=all -mcpu=gfx700 -mcpu=gfx802 -mcpu=gfx908 -mcpu=gfx1010
// RUN: %python %drivers/writers.py -mcpu=gfx90a,+xnack,-sramecc,+tgsplit -mcpu=gfx1102,+cumode
// RUN: %python %drivers/writers.py -mcpu=gfx11-generic
#include "isa/amdgcn/encoding/encode.h"
#include "object/amdgcn/object.h"
#include "target/subtarget.h"
#include "unit.h"

enum { NUM_RANDOM_KERNELS = 20, OUT_OF_REACH = INT16_MAX + 100, MAX_ARGS = 20 };

static const char *const awkward_names[] = {
    "v0",       "exec",
    "y",        "NaN",
    "12",       "a b;c // d",
    "x\"y\\z",  "\xc3\xa9t\xc3\xa9",
    "ns::f<1>", "true",
    "_Z1kPf.1", "s_endpgm",
    "vcc_lo",   "a_name_that_is_longer_than_thirty_one_bytes"};

typedef struct Builder {
  Trap trap;
  Arena arena;
  gputd_subtarget st;
  uint64_t random;
  LIST(McInst) insts;
  LIST(McKernel) kernels;
} Builder;

static uint32_t below(Builder *b, uint32_t limit) {
  return random_between(&b->random, 0, limit - 1);
}

static uint32_t emit(Builder *b, McInst inst) {
  if (!gt_mc_choose_format(&b->st, &inst))
    gt_fail(&b->trap, GPUTD_ERROR_INTERNAL, "cannot encode %s", gt_inst_descs[inst.opcode].name);
  LIST_PUSH(&b->arena, b->insts, inst);
  return b->insts.count - 1;
}

static uint32_t emit_bare(Builder *b, Opcode opcode) {
  return emit(b, (McInst){.opcode = opcode});
}

static void land_here(Builder *b, uint32_t branch) {
  b->insts.items[branch].imm = (int32_t)b->insts.count;
}

/* Stops the simulator if a branch lands in it. */
static void emit_traps(Builder *b, uint32_t count) {
  while (count-- > 0)
    emit(b, (McInst){.opcode = AMD_s_trap, .imm = 2});
}

static void add_kernel(Builder *b, KernelInfo info, const McFixup *fixups, uint32_t num_fixups) {
  McKernel kernel = {.info = info,
                     .insts = b->insts.items,
                     .num_insts = b->insts.count,
                     .fixups = fixups,
                     .num_fixups = num_fixups,
                     .linkage = {.binding = BINDING_EXTERNAL}};
  gt_mc_encode_kernel(&b->arena, &b->st, &kernel);
  LIST_PUSH(&b->arena, b->kernels, kernel);
  memset(&b->insts, 0, sizeof b->insts);
}

/* Long branches forwards and backwards, taken and not, and short ones of every length near the one
 * that gfx10.1 gets wrong. */
static void add_far_kernel(Builder *b) {
  uint32_t to_end = emit_bare(b, AMD_s_cbranch_execnz);
  emit_traps(b, 1);
  uint32_t start = b->insts.count;
  uint32_t never = emit_bare(b, AMD_s_cbranch_execz);
  for (uint32_t distance = 0x3c; distance < 0x42; distance++) {
    uint32_t skip = emit_bare(b, AMD_s_branch);
    emit_traps(b, distance);
    land_here(b, skip);
  }
  emit_bare(b, AMD_s_endpgm);
  emit_traps(b, OUT_OF_REACH);
  land_here(b, never);
  emit_traps(b, 1);
  land_here(b, to_end);
  emit(b, (McInst){.opcode = AMD_s_branch, .imm = (int32_t)start});
  emit_traps(b, 1);
  add_kernel(b, (KernelInfo){.name = "far", .sgprs = 3, .vgprs = 1, .max_workgroup_size = 64}, NULL,
             0);
}

static const char *awkward_name(Builder *b) {
  return awkward_names[below(b, COUNT_OF(awkward_names))];
}

static void add_random_args(Builder *b, KernelInfo *info) {
  KernelArg *args = NEW_ARRAY(&b->arena, KernelArg, MAX_ARGS);
  info->args = args;
  info->num_args = below(b, MAX_ARGS);
  for (uint32_t i = 0; i < info->num_args; i++) {
    args[i] = (KernelArg){.name = below(b, 2) ? awkward_name(b) : NULL,
                          .type_name = below(b, 2) ? awkward_name(b) : "float4*",
                          .kind = below(b, ARG_HIDDEN_BLOCK_COUNT_X),
                          .offset = info->explicit_arg_bytes,
                          .size = 8U << below(b, 14),
                          .address_space = below(b, 2) ? "global" : NULL,
                          .access = below(b, 2) ? "read_only" : NULL,
                          .pointee_align = 4 * below(b, 2),
                          .is_const = below(b, 2),
                          .is_volatile = below(b, 2)};
    info->explicit_arg_bytes += args[i].size;
  }
}

static KernelInfo random_info(Builder *b, const char *name) {
  KernelInfo info = {.name = name};
  add_random_args(b, &info);
  info.uses_hidden_args = below(b, 2);
  info.hidden_services = below(b, INT32_MAX);
  info.inputs = below(b, 1 << NUM_INPUTS);
  info.local_id_dims = (uint8_t)(1 + below(b, 3));
  info.vgprs = 1 + below(b, 256);
  info.agprs = gt_has_feature(&b->st, FEATURE_MAI_INSTS) ? below(b, 2) * below(b, 257) : 0;
  info.sgprs = 2 + below(b, 88);
  info.uses_vcc = below(b, 2);
  info.uses_flat_scratch = gt_has_feature(&b->st, FEATURE_FLAT_ADDRESS_SPACE) && below(b, 2);
  info.lds_bytes = below(b, 32768);
  info.scratch_bytes = below(b, 2) * below(b, 100000);
  info.max_workgroup_size = 1 + below(b, 1024);
  for (unsigned i = 0, required = below(b, 2); i < 3; i++)
    info.required_workgroup_size[i] = required * (i + 4);
  info.uniform_workgroups = below(b, 2);
  info.flush_f32_denormals = below(b, 2);
  info.opencl_version[0] = (uint8_t)below(b, 3);
  return info;
}

static void add_random_kernel(Builder *b, uint32_t number, uint32_t num_globals) {
  const McOperand s0 = {.kind = MC_REG, .reg = REG_SGPR0, .dwords = 1};
  const McOperand literal = {.kind = MC_IMM, .dwords = 1, .mods = MOD_LITERAL};
  McFixup *fixups = NEW_ARRAY(&b->arena, McFixup, 2);
  for (unsigned i = 0; i < 2; i++) {
    McInst add = {AMD_s_add_u32, .num_defs = 1, .num_uses = 2, .defs = {s0}, .uses = {s0, literal}};
    fixups[i] = (McFixup){emit(b, add), (2 * number + i) % num_globals, (int32_t)below(b, 64) - 16,
                          below(b, 2)};
  }
  emit_traps(b, below(b, 100));
  emit_bare(b, AMD_s_endpgm);
  Text name = {.arena = &b->arena};
  if (number < COUNT_OF(awkward_names) && !strchr(awkward_names[number], '"'))
    gt_text_format(&name, "%s%s", awkward_names[number], number % 2 ? "" : "2");
  else
    gt_text_format(&name, "k%u", number);
  add_kernel(b, random_info(b, name.data), fixups, 2);
}

static void write_program(Builder *b, const char *path) {
  static const uint8_t bytes[100] = {1, 2, 255, [40] = 7, [99] = 9};
  static const McPointer pointers[] = {{8, 0, 3}, {16, 2, -8}, {48, 4, 0}};
  static const McGlobal globals[] = {
      {"v0", bytes, 100, 4,
       .linkage = {.binding = BINDING_EXTERNAL, .visibility = VISIBILITY_DEFAULT}},
      {".str", bytes, 3, 1, .writable = false},
      {"zeros", NULL, 100000, 8192, .writable = true,
       .linkage = {BINDING_WEAK, .comdat = "s1 group"}},
      {"x\"y\\z", bytes, 100, 16, .writable = true},
      {"vcc_lo", bytes, 64, 8, .pointers = pointers, .num_pointers = COUNT_OF(pointers)},
      {"ns::table", NULL, 12, 256, .linkage = {.section = "v1, and more"}},
      {"s_endpgm.0", NULL, 0, 1, .writable = true}};
  for (uint32_t i = 0; i < NUM_RANDOM_KERNELS; i++)
    add_random_kernel(b, i, COUNT_OF(globals));
  add_far_kernel(b);

  McProgram program = {.st = &b->st,
                       .kernels = b->kernels.items,
                       .num_kernels = b->kernels.count,
                       .globals = globals,
                       .num_globals = COUNT_OF(globals),
                       .code_object_version = NEWEST_CODE_OBJECT};
  Text out = {.arena = &b->arena};
  const char *suffix = strrchr(path, '.');
  if (suffix && strcmp(suffix, ".s") == 0)
    gt_mc_write_assembly(&out, &program);
  else if (suffix && strcmp(suffix, ".hsaco") == 0)
    gt_mc_write_loadable(&out, &program);
  else
    gt_mc_write_relocatable(&out, &program);
  FILE *file = fopen(path, "wb");
  bool written = file && fwrite(out.data, 1, out.length, file) == out.length;
  if (!file || fclose(file) != 0 || !written)
    gt_fail(&b->trap, GPUTD_ERROR_INVALID, "cannot write %s", path);
}

int main(int argc, char **argv) {
  static Builder b;
  b.arena.trap = &b.trap;
  if (argc != 4)
    return 2;
  if (TRAPPED(&b.trap) || gt_subtarget_init(&b.st, argv[1], argv[2], &b.trap.diagnostic)) {
    fprintf(stderr, "error: %s\n", gputd_diagnostic_message(&b.trap.diagnostic));
    return 1;
  }
  b.random = b.st.elf_flags;
  write_program(&b, argv[3]);
  gt_arena_free(&b.arena);
  return 0;
}
