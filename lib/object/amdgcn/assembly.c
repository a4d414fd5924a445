/* Writes a program as text that llvm-mc assembles to the object that relocatable.c writes. */
#include "isa/amdgcn/code.h"
#include "isa/amdgcn/syntax/syntax.h"
#include "object/amdgcn/directives.h"
#include "object/amdgcn/layout.h"
#include "object/amdgcn/metadata.h"
#include "target/subtarget.h"

#include <inttypes.h>

/* Whether the assembler would read the name as something other than one symbol. */
static bool needs_quotes(const char *name) {
  static const char *const operands[] = {"vcc", "exec", "m0",  "scc",  "null",  "off",
                                         "abs", "neg",  "lit", "sext", "flat",  "src_",
                                         "tba", "tma",  "pc",  "lds_", "xnack_"};
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$0123456789";
  if (strchr("0123456789.$", name[0]) || name[strspn(name, letters)] != '\0')
    return true;
  for (size_t i = 0; i < COUNT_OF(operands); i++) {
    if (strncmp(name, operands[i], strlen(operands[i])) == 0)
      return true;
  }
  size_t prefix = strspn(name, "acmpstv");
  return prefix > 0 && name[prefix] >= '0' && name[prefix] <= '9';
}

static const char *quote(Arena *arena, const char *name) {
  Text quoted = {.arena = arena};
  gt_text_string(&quoted, "\"");
  for (const char *c = name; *c; c++) {
    if (*c == '"' || *c == '\\' || *c == '\n')
      gt_text_string(&quoted, "\\");
    gt_text_bytes(&quoted, *c == '\n' ? "n" : c, 1);
  }
  gt_text_string(&quoted, "\"");
  return quoted.data;
}

static const char *spell_symbol(Arena *arena, const char *name) {
  return needs_quotes(name) ? quote(arena, name) : name;
}

/* For the places where the assembler reads no escapes. */
static void require_plain(const Text *out, const char *what, const char *name) {
  if (strpbrk(name, "\"\\\n"))
    gt_fail(out->arena->trap, GPUTD_ERROR_UNSUPPORTED,
            "%s '%s': assembly cannot spell a quote, a backslash or a line break there; write an "
            "object instead",
            what, name);
}

static void print_section(Text *out, const McSection *section) {
  static const char *const flags[NUM_SECTION_KINDS] = {[SECTION_READ_ONLY] = "a",
                                                       [SECTION_CODE] = "ax",
                                                       [SECTION_DATA] = "aw",
                                                       [SECTION_ZEROS] = "aw"};
  const char *name = section->name;
  if (strcmp(name, ".text") == 0 && !section->comdat) {
    gt_text_string(out, "\t.text\n");
    return;
  }
  require_plain(out, "section", name);
  const char *type = section->kind == SECTION_ZEROS ? "nobits" : "progbits";
  gt_text_format(out, "\t.section\t%s,\"%s%s\",@%s",
                 needs_quotes(name + (*name == '.')) ? quote(out->arena, name) : name,
                 flags[section->kind], section->comdat ? "G" : "",
                 gt_call_array_of(name) ? gt_call_array_of(name)->section + 1 : type);
  if (section->comdat) {
    require_plain(out, "comdat", section->comdat);
    gt_text_format(out, ",%s,comdat", spell_symbol(out->arena, section->comdat));
  }
  gt_text_string(out, "\n");
}

static void print_linkage(Text *out, const char *symbol, Linkage linkage) {
  if (visibility_of(linkage) != VISIBILITY_DEFAULT)
    gt_text_format(out, "\t.%s\t%s\n",
                   linkage.visibility == VISIBILITY_HIDDEN ? "hidden" : "protected", symbol);
  if (linkage.binding != BINDING_INTERNAL)
    gt_text_format(out, "\t.%s\t%s\n", linkage.binding == BINDING_WEAK ? "weak" : "globl", symbol);
}

static void print_label(Text *out, const char *symbol, const char *type, uint32_t alignment) {
  gt_text_format(out, "\t.p2align\t%u\n\t.type\t%s,@%s\n%s:\n", count_trailing_zeros(alignment),
                 symbol, type, symbol);
}

/* Numbers the instructions that branches land on, from 1. */
static uint32_t *number_labels(Arena *arena, const McKernel *kernel) {
  uint32_t *labels = NEW_ARRAY(arena, uint32_t, (size_t)kernel->num_insts + 1);
  for (uint32_t i = 0; i < kernel->num_insts; i++) {
    if (gt_mc_has_branch_target(&kernel->insts[i]))
      labels[kernel->insts[i].imm] = 1;
  }
  uint32_t count = 0;
  for (uint32_t i = 0; i <= kernel->num_insts; i++) {
    if (labels[i])
      labels[i] = ++count;
  }
  return labels;
}

/* `index` tells its labels from those of other code. */
static void print_instructions(Text *out, const McProgram *program, const McKernel *kernel,
                               LineRows rows, uint32_t index) {
  const uint32_t *labels = number_labels(out->arena, kernel);
  Text operand = {.arena = out->arena};
  uint32_t next_fixup = 0, next_row = 0;
  for (uint32_t i = 0; i <= kernel->num_insts; i++) {
    if (labels[i])
      gt_text_format(out, ".LBB%u_%u:\n", index, labels[i]);
    if (i == kernel->num_insts)
      break;
    if (next_row < rows.count && rows.items[next_row].inst == i)
      gt_mc_print_row(out, rows.items[next_row++]);
    const McInst *inst = &kernel->insts[i];
    operand.length = 0;
    if (gt_mc_has_branch_target(inst)) {
      gt_text_format(&operand, ".LBB%u_%u", index, labels[inst->imm]);
    } else if (next_fixup < kernel->num_fixups && kernel->fixups[next_fixup].inst == i) {
      const McFixup *fixup = &kernel->fixups[next_fixup++];
      const McGlobal *global = &program->globals[fixup->global];
      gt_text_format(&operand, "%s@%s@%s%+d", spell_symbol(out->arena, global->name),
                     uses_got(global) ? "gotpcrel32" : "rel32", fixup->high ? "hi" : "lo",
                     fixup->addend);
    }
    gt_text_string(out, "\t");
    if (inst->issues_with_next)
      gt_amdgcn_print_pair(out, program->st, inst, &kernel->insts[++i]);
    else
      gt_amdgcn_print(out, program->st, inst, operand.length ? operand.data : NULL);
    gt_text_string(out, "\n");
  }
}

/* In llc's words, which people's scripts look for. */
static void print_summary(Text *out, const gputd_subtarget *st, const KernelInfo *info,
                          uint32_t code_bytes) {
  gt_text_format(out, "; Kernel info:\n; codeLenInByte = %u\n; TotalNumSgprs: %u\n; NumVgprs: %u\n",
                 code_bytes, gt_mc_total_sgprs(st, info), info->vgprs);
  if (gt_has_feature(st, FEATURE_MAI_INSTS))
    gt_text_format(out, "; NumAgprs: %u\n; TotalNumVgprs: %u\n", info->agprs,
                   gt_mc_total_vgprs(st, info));
  gt_text_format(out, "; ScratchSize: %u\n; LDSByteSize: %u bytes/workgroup\n; Occupancy: %u\n",
                 info->scratch_bytes, info->lds_bytes, info->waves_per_simd);
}

static void print_code(Text *out, const ObjectLayout *layout, const McSymbol *placed,
                       Linkage linkage, uint32_t index) {
  const char *symbol = spell_symbol(out->arena, placed->name);
  gt_text_string(out, "\n");
  print_section(out, placed->section);
  print_linkage(out, symbol, linkage);
  print_label(out, symbol, "function", placed->align);
  LineRows rows = {0};
  if (layout->dwarf) {
    gt_mc_print_code_label(out, (uint32_t)(placed->section - layout->sections), placed->offset);
    rows = gt_line_rows(layout->dwarf, placed->code);
  }
  print_instructions(out, layout->program, placed->code, rows, index);
  gt_text_format(out, ".Lfunc_end%u:\n\t.size\t%s, .Lfunc_end%u-%s\n", index, symbol, index,
                 symbol);
}

static void print_function(Text *out, const ObjectLayout *layout, uint32_t index) {
  const McProgram *program = layout->program;
  const McGlobal *global = &program->globals[index];
  const KernelInfo *info = &global->code->info;
  print_code(out, layout, &layout->symbols[global_symbol(layout, index)], global->linkage,
             program->num_kernels + index);
  gt_text_format(out,
                 "; Function info:\n; codeLenInByte = %u\n; TotalNumSgprs: %u\n; NumVgprs: %u\n"
                 "; ScratchSize: %u\n",
                 global->code->code.bytes, gt_mc_total_sgprs(program->st, info), info->vgprs,
                 info->scratch_bytes);
}

static void print_kernel(Text *out, const ObjectLayout *layout, uint32_t index) {
  const McProgram *program = layout->program;
  const McKernel *kernel = &program->kernels[index];
  require_plain(out, "kernel", kernel->info.name);
  const char *symbol = spell_symbol(out->arena, kernel->info.name);
  uint32_t code_bytes = kernel->code.bytes;
  print_code(out, layout, &layout->symbols[code_symbol(index)], kernel->linkage, index);
  print_section(out, layout->symbols[descriptor_symbol(index)].section);
  gt_text_format(out, "\t.p2align\t6\n\t.amdhsa_kernel %s\n", symbol);
  gt_mc_print_descriptor(out, program->st, &kernel->info, code_bytes);
  gt_text_string(out, "\t.end_amdhsa_kernel\n");
  print_summary(out, program->st, &kernel->info, code_bytes);
}

static void print_contents(Text *out, const McProgram *program, const McGlobal *global) {
  uint64_t printed = 0;
  for (uint32_t i = 0; i < global->num_pointers; i++) {
    const McPointer *pointer = &global->pointers[i];
    gt_mc_print_bytes(out, global->bytes, printed, pointer->offset);
    gt_text_format(out, "\t.quad\t%s%+" PRId64 "\n",
                   spell_symbol(out->arena, program->globals[pointer->global].name),
                   pointer->addend);
    printed = pointer->offset + sizeof(uint64_t);
  }
  gt_mc_print_bytes(out, global->bytes, printed, global->size);
}

static void print_global(Text *out, const ObjectLayout *layout, uint32_t index) {
  const McProgram *program = layout->program;
  const McGlobal *global = &program->globals[index];
  const McSymbol *placed = &layout->symbols[global_symbol(layout, index)];
  const char *symbol = spell_symbol(out->arena, global->name);
  gt_text_string(out, "\n");
  if (placed->linkage.section)
    print_section(out, placed->section);
  print_linkage(out, symbol, global->linkage);
  if (global->is_declaration)
    return;
  if (global->linkage.binding == BINDING_COMMON) {
    gt_text_format(out, "\t.comm\t%s,%" PRIu64 ",%u\n", symbol, global->size,
                   count_trailing_zeros(placed->align));
    return;
  }
  if (global->is_alias) {
    gt_text_format(out, "\t.type\t%s,@%s\n\t.set\t%s, %s+%u\n", symbol,
                   placed->kind == SECTION_CODE ? "function" : "object", symbol,
                   spell_symbol(out->arena, program->globals[global->aliasee].name),
                   global->aliasee_offset);
  } else {
    print_label(out, symbol, "object", placed->align);
    print_contents(out, program, global);
  }
  gt_text_format(out, "\t.size\t%s, %" PRIu64 "\n", symbol, placed->size);
}

static void print_padding(Text *out, const ObjectLayout *layout) {
  CodePadding padding = gt_mc_code_padding(layout->program->st);
  for (uint32_t i = 0; padding.bytes && i < layout->num_sections; i++) {
    if (layout->sections[i].kind != SECTION_CODE)
      continue;
    gt_text_string(out, "\n");
    print_section(out, &layout->sections[i]);
    gt_text_format(out, "\t.p2alignl\t%u, %#x\n\t.fill\t%u, 4, %#x\n",
                   count_trailing_zeros(padding.align_bytes), padding.word, padding.bytes / 4,
                   padding.word);
  }
}

void gt_mc_write_assembly(Text *out, const McProgram *program) {
  ObjectLayout layout = gt_mc_lay_out_object(out->arena, program, false);
  gt_text_format(out, "\t.amdgcn_target \"" TARGET_ID_PREFIX "%s\"\n", program->st->target_id);
  gt_text_format(out, "\t.amdhsa_code_object_version %u\n", program->code_object_version);
  if (layout.dwarf)
    gt_mc_print_files(out, layout.dwarf);
  for (uint32_t i = 0; i < program->num_kernels; i++)
    print_kernel(out, &layout, i);
  for (uint32_t i = 0; i < program->num_globals; i++)
    if (program->globals[i].code)
      print_function(out, &layout, i);
  print_padding(out, &layout);
  for (uint32_t i = 0; i < program->num_globals; i++)
    if (!program->globals[i].code && !program->globals[i].is_omitted)
      print_global(out, &layout, i);
  if (layout.dwarf)
    gt_mc_print_debug_sections(out, layout.dwarf);
  gt_text_string(out, "\n\t.amdgpu_metadata\n---");
  gt_mc_write_metadata(out, program, METADATA_YAML);
  gt_text_string(out, "\n...\n\t.end_amdgpu_metadata\n");
}
