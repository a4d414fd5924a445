/* Chooses a subtarget from the kernels' attributes and the caller's wishes. */
#include "llvm/subtarget.h"

#include "llvm/importer.h"

#include <gputd/query.h>

/* What the kernels ask for. Any of it may be NULL. */
typedef struct Request {
  const char *processor, *features, *wave_size;
} Request;

static Request request_of(LLVMValueRef kernel) {
  Request request = {function_attribute(kernel, "target-cpu"),
                     function_attribute(kernel, "target-features"), NULL};
  if (request.processor && !*request.processor)
    request.processor = NULL;
  if (request.features && strstr(request.features, "+wavefrontsize64"))
    request.wave_size = "+wavefrontsize64";
  else if (request.features && strstr(request.features, "+wavefrontsize32"))
    request.wave_size = "+wavefrontsize32";
  return request;
}

static bool conflict(const char *a, const char *b) {
  return a && b && strcmp(a, b) != 0;
}

static gputd_status gather_requests(LLVMModuleRef source, bool needs_processor, Request *all,
                                    gputd_diagnostic *diagnostic) {
  for (LLVMValueRef f = LLVMGetFirstFunction(source); f; f = LLVMGetNextFunction(f)) {
    if (!is_kernel(f) || LLVMIsDeclaration(f))
      continue;
    Request one = request_of(f);
    if (needs_processor && conflict(all->processor, one.processor))
      return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                         "function '%s' is for %s, but an earlier kernel is for %s", name_of(f),
                         one.processor, all->processor);
    if (conflict(all->wave_size, one.wave_size))
      return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                         "function '%s' has %s, but an earlier kernel has %s", name_of(f),
                         one.wave_size, all->wave_size);
    all->processor = all->processor ? all->processor : one.processor;
    all->features = all->features ? all->features : one.features;
    all->wave_size = all->wave_size ? all->wave_size : one.wave_size;
  }
  return GPUTD_OK;
}

static gputd_status create(const char *processor, gputd_subtarget **subtarget,
                           gputd_diagnostic *diagnostic) {
  if (!processor || !*processor)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "no kernel has a \"target-cpu\", so a processor must be named (-mcpu)");
  return gputd_subtarget_create(processor, NULL, subtarget, diagnostic);
}

void gt_ll_apply_known_features(gputd_subtarget *st, const char *features) {
  if (gputd_subtarget_change_features(st, features, NULL) == GPUTD_OK)
    return;
  while (*features) {
    char one[64] = {0};
    size_t length = strcspn(features, ",");
    memcpy(one, features, MIN(length, sizeof one - 1));
    gputd_subtarget_change_features(st, one, NULL);
    features += length + (features[length] == ',');
  }
}

/* The size that AMDGCN code was made for says nothing about another family. */
static void apply_wave_size(gputd_subtarget *st, const char *feature) {
  bool is_amdgcn = false;
  gputd_matches(st, "family=amdgcn", &is_amdgcn, NULL);
  if (feature && is_amdgcn)
    gt_ll_apply_known_features(st, feature);
}

gputd_status gputd_llvm_choose_subtarget(LLVMModuleRef source, const char *target,
                                         const char *features, gputd_subtarget **subtarget,
                                         gputd_diagnostic *diagnostic) {
  if (!source || !subtarget)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "choosing a subtarget needs a source");
  *subtarget = NULL;
  Request request = {0};
  gputd_status status = gather_requests(source, !target, &request, diagnostic);
  if (status == GPUTD_OK)
    status = create(target ? target : request.processor, subtarget, diagnostic);
  if (status != GPUTD_OK)
    return status;
  if (!target && request.features)
    gt_ll_apply_known_features(*subtarget, request.features);
  apply_wave_size(*subtarget, request.wave_size);
  if (features && *features)
    status = gputd_subtarget_change_features(*subtarget, features, diagnostic);
  if (status != GPUTD_OK) {
    gputd_subtarget_destroy(*subtarget);
    *subtarget = NULL;
  }
  return status;
}

gputd_status gputd_llvm_adopt_wave_size(LLVMModuleRef source, gputd_subtarget *subtarget,
                                        gputd_diagnostic *diagnostic) {
  if (!source || !subtarget)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "adopting a wave size needs a source");
  Request request = {0};
  gputd_status status = gather_requests(source, false, &request, diagnostic);
  if (status == GPUTD_OK)
    apply_wave_size(subtarget, request.wave_size);
  return status;
}

gputd_status gt_ll_subtarget_or(LLVMModuleRef source, const char *processor, const char *features,
                                gputd_subtarget **subtarget, gputd_diagnostic *diagnostic) {
  Request request = {0};
  gputd_status status = gather_requests(source, true, &request, diagnostic);
  if (status == GPUTD_OK)
    status = create(request.processor ? request.processor : processor, subtarget, diagnostic);
  const char *lists[] = {features, request.features, request.wave_size};
  for (size_t i = 0; i < COUNT_OF(lists) && status == GPUTD_OK; i++)
    if (lists[i])
      gt_ll_apply_known_features(*subtarget, lists[i]);
  return status;
}
