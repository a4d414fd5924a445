/* Keys are written in alphabetical order, as the assembler sorts them. */
#include "object/amdgcn/metadata.h"
#include "object/document.h"
#include "target/properties.h"
#include "target/subtarget.h"

static void write_optional_string(Document *document, const char *key, const char *value) {
  if (value)
    gt_document_string(document, key, value);
}

static void write_flag(Document *document, const char *key, bool value) {
  if (value)
    gt_document_bool(document, key, true);
}

static void write_numbers(Document *document, const char *key, const uint32_t *values,
                          unsigned count) {
  gt_document_open_array(document, key);
  for (unsigned i = 0; i < count; i++)
    gt_document_number(document, NULL, values[i]);
  gt_document_close(document);
}

static void write_arg(Document *document, const KernelArg *arg) {
  gt_document_open_map(document, NULL);
  write_optional_string(document, ".access", arg->access);
  write_optional_string(document, ".actual_access", arg->actual_access);
  write_optional_string(document, ".address_space", arg->address_space);
  write_flag(document, ".is_const", arg->is_const);
  write_flag(document, ".is_pipe", arg->kind == ARG_PIPE);
  write_flag(document, ".is_restrict", arg->is_restrict);
  write_flag(document, ".is_volatile", arg->is_volatile);
  write_optional_string(document, ".name", arg->name);
  gt_document_number(document, ".offset", arg->offset);
  if (arg->pointee_align)
    gt_document_number(document, ".pointee_align", arg->pointee_align);
  gt_document_number(document, ".size", arg->size);
  write_optional_string(document, ".type_name", arg->type_name);
  gt_document_string(document, ".value_kind", gt_arg_kind_names[arg->kind]);
  gt_document_close(document);
}

static void write_args(Document *document, const gputd_subtarget *st, const KernelInfo *info) {
  KernelArg hidden[NUM_ARG_KINDS];
  unsigned num_hidden = gt_mc_hidden_args(st, info, hidden);
  gt_document_open_array(document, ".args");
  for (uint32_t i = 0; i < info->num_args; i++)
    write_arg(document, &info->args[i]);
  for (unsigned i = 0; i < num_hidden; i++)
    write_arg(document, &hidden[i]);
  gt_document_close(document);
}

static void write_grid_limits(Document *document, const KernelInfo *info) {
  static const char *const keys[] = {".max_num_workgroups_x", ".max_num_workgroups_y",
                                     ".max_num_workgroups_z"};
  for (unsigned axis = 0; axis < 3; axis++)
    if (info->max_workgroups[axis])
      gt_document_number(document, keys[axis], info->max_workgroups[axis]);
}

static void write_kernel(Document *document, const gputd_subtarget *st, const KernelInfo *info) {
  gt_document_open_map(document, NULL);
  if (gt_has_feature(st, FEATURE_MAI_INSTS))
    gt_document_number(document, ".agpr_count", info->agprs);
  write_args(document, st, info);
  gt_document_number(document, ".group_segment_fixed_size", info->lds_bytes);
  uint32_t least_align = info->uses_hidden_args ? HIDDEN_ARGS_ALIGN : 4;
  gt_document_number(document, ".kernarg_segment_align", MAX(info->kernarg_align, least_align));
  gt_document_number(document, ".kernarg_segment_size", gt_mc_kernarg_bytes(info));
  write_optional_string(document, ".kind", info->kind);
  if (info->opencl_version[0]) {
    gt_document_string(document, ".language", "OpenCL C");
    write_numbers(document, ".language_version",
                  (uint32_t[]){info->opencl_version[0], info->opencl_version[1]}, 2);
  }
  gt_document_number(document, ".max_flat_workgroup_size", info->max_workgroup_size);
  write_grid_limits(document, info);
  gt_document_string(document, ".name", info->name);
  gt_document_number(document, ".private_segment_fixed_size", info->scratch_bytes);
  if (info->required_workgroup_size[0])
    write_numbers(document, ".reqd_workgroup_size", info->required_workgroup_size, 3);
  gt_document_number(document, ".sgpr_count", gt_mc_total_sgprs(st, info));
  gt_document_number(document, ".sgpr_spill_count", info->sgpr_spills);
  gt_document_string(document, ".symbol",
                     gt_concatenate(document->out->arena, info->name, DESCRIPTOR_SUFFIX));
  if (info->uniform_workgroups && !info->is_version_4)
    gt_document_number(document, ".uniform_work_group_size", 1);
  if (!info->is_version_4)
    gt_document_bool(document, ".uses_dynamic_stack", info->has_dynamic_stack);
  write_optional_string(document, ".vec_type_hint", info->vec_type_hint);
  gt_document_number(document, ".vgpr_count", gt_mc_total_vgprs(st, info));
  gt_document_number(document, ".vgpr_spill_count", info->vgpr_spills);
  gt_document_number(document, ".wavefront_size", st->wave_size);
  if (has_wgp_mode(st) && !info->is_version_4)
    gt_document_number(document, ".workgroup_processor_mode", !gt_has_feature(st, FEATURE_CUMODE));
  if (info->workgroup_size_hint[0])
    write_numbers(document, ".workgroup_size_hint", info->workgroup_size_hint, 3);
  gt_document_close(document);
}

static void write_printf_formats(Document *document, const McProgram *program) {
  gt_document_open_array(document, "amdhsa.printf");
  for (uint32_t i = 0; i < program->num_printf_formats; i++)
    gt_document_string(document, NULL, program->printf_formats[i]);
  gt_document_close(document);
}

void gt_mc_write_metadata(Text *out, const McProgram *program, MetadataSyntax syntax) {
  Document document = {.out = out, .yaml = syntax == METADATA_YAML};
  gt_document_open_map(&document, NULL);
  gt_document_open_array(&document, "amdhsa.kernels");
  for (uint32_t i = 0; i < program->num_kernels; i++)
    write_kernel(&document, program->st, &program->kernels[i].info);
  gt_document_close(&document);
  if (program->num_printf_formats)
    write_printf_formats(&document, program);
  gt_document_string(&document, "amdhsa.target",
                     gt_concatenate(out->arena, TARGET_ID_PREFIX, program->st->target_id));
  uint32_t version[] = {1, program->code_object_version == 4 ? 1 : 2};
  write_numbers(&document, "amdhsa.version", version, COUNT_OF(version));
  gt_document_close(&document);
}
