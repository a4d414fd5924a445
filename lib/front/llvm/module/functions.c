/* The functions that are not kernels. Each gets a symbol when it is first needed. */
#include "front/llvm/importer.h"

static bool needs_stack(LLVMValueRef inst, LLVMBasicBlockRef block) {
  return LLVMIsAAllocaInst(inst) &&
         (!LLVMIsAConstantInt(LLVMGetOperand(inst, 0)) || LLVMGetPreviousBasicBlock(block));
}

FunctionInfo *gt_ll_function_info(Importer *im, LLVMValueRef function) {
  const char *key = (const char *)function + 1; /* Its own address is its key as an intrinsic. */
  FunctionInfo *info = map_get(&im->known, key);
  if (info)
    return info;
  info = NEW(&im->module_arena, FunctionInfo);
  for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
    for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
      info->size++;
      info->allocates |= needs_stack(i, b);
    }
  }
  for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
    info->num_uses++;
  info->num_uses += gt_ll_is_entry_point(im, function);
  map_put(&im->known, key, info);
  return info;
}

static unsigned flags_of(Importer *im, LLVMValueRef function) {
  unsigned flags = gt_ll_linkage_flags(im, function);
  if (!is_defined_here(function))
    return flags | GPUTD_GLOBAL_DECLARED;
  bool is_discardable =
      LLVMGetLinkage(function) == LLVMLinkOnceODRLinkage && !gt_ll_is_entry_point(im, function);
  return flags | (is_discardable ? GPUTD_GLOBAL_DISCARDABLE : 0);
}

const FunctionInfo *gt_ll_want_function(Importer *im, LLVMValueRef function) {
  FunctionInfo *info = gt_ll_function_info(im, function);
  gputd_module *module = im->fe.module;
  if (info->global)
    return info;
  if (!im->has_calls || is_kernel(function) || LLVMGetIntrinsicID(function))
    REFUSE(&im->fe, "taking the address of %s '%s' is not supported%s",
           is_kernel(function) ? "kernel" : "function", name_of(function),
           im->has_calls ? "" : " on this target, which has no calls");
  info->layout = gt_ll_lay_out_call(im, function);
  info->global = gputd_add_function(module, gt_ll_new_symbol(im, function),
                                    gt_ll_type_of_layout(info->layout), flags_of(im, function));
  if (is_defined_here(function)) {
    gputd_place_global(module, info->global, section_of(function), gt_ll_comdat_of(im, function));
    LIST_PUSH(&im->module_arena, im->wanted, function);
  }
  gt_fe_check_module(&im->fe);
  return info;
}

void gt_ll_import_function(Importer *im, LLVMValueRef function) {
  const FunctionInfo *info = gt_ll_function_info(im, function);
  gt_ll_begin_root(im, function, gputd_define_function(im->fe.module, info->global));
  gt_ll_receive_parameters(im, info->layout);
  gt_ll_check_wave_size(im, function);
  gt_ll_build_return(im, info->layout, gt_ll_import_body(im, function));
  gt_fe_check_module(&im->fe);
}
