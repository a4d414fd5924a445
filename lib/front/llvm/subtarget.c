/* Chooses a subtarget from the kernels' attributes and the caller's options. */
#include "front/llvm/subtarget.h"

#include "front/llvm/importer.h"
#include "target/modes.h"

#include <stdio.h>

/* Feature lists */

/* An item of "+a,-b", with its sign. A longer one is cut, and so is unknown. */
typedef struct FeatureFlag {
  char text[96];
} FeatureFlag;

static bool take_flag(const char **list, FeatureFlag *flag) {
  if (!*list)
    return false;
  *list += strspn(*list, ",");
  if (!**list)
    return false;
  size_t length = strcspn(*list, ",");
  snprintf(flag->text, sizeof flag->text, "%.*s", (int)MIN(length, sizeof flag->text), *list);
  *list += length;
  return true;
}

static const char *features_of(LLVMValueRef function) {
  return function_attribute(function, "target-features");
}

void gt_ll_apply_known_features(gputd_subtarget *st, const char *features) {
  if (gputd_subtarget_change_features(st, features, NULL) == GPUTD_OK)
    return;
  for (FeatureFlag flag; take_flag(&features, &flag);)
    gputd_subtarget_change_features(st, flag.text, NULL);
}

bool gt_ll_turns_off(LLVMValueRef function, Feature feature) {
  return gt_sign_in(features_of(function), feature) == '-';
}

static LLVMValueRef first_defined(LLVMValueRef f, bool must_be_kernel) {
  while (f && ((must_be_kernel && !is_kernel(f)) || !is_defined_here(f)))
    f = LLVMGetNextFunction(f);
  return f;
}

/* In a module that has no kernel, the functions stand in for them. */
static LLVMValueRef next_kernel(LLVMModuleRef source, LLVMValueRef previous) {
  if (previous)
    return first_defined(LLVMGetNextFunction(previous), is_kernel(previous));
  LLVMValueRef kernel = first_defined(LLVMGetFirstFunction(source), true);
  return kernel ? kernel : first_defined(LLVMGetFirstFunction(source), false);
}

static bool is_known(const FeatureFlag *flag) {
  Feature feature;
  const char *name = flag->text + (strchr("+-", flag->text[0]) != NULL);
  return gt_find_feature(name, FAMILY_AMDGCN, &feature, NULL) == GPUTD_OK;
}

/* Appends those that `names` lacks, as far as they fit. */
static void list_unknown(const char *features, char *names, size_t size) {
  for (FeatureFlag flag; take_flag(&features, &flag);) {
    size_t length = strlen(names);
    char quoted[sizeof flag.text + 2];
    snprintf(quoted, sizeof quoted, "'%s'", flag.text);
    if (!strstr(names, quoted) && !is_known(&flag))
      snprintf(names + length, size - length, "%s%s", length ? ", " : "", quoted);
  }
}

gputd_status gputd_llvm_check_features(LLVMModuleRef source, gputd_diagnostic *diagnostic) {
  if (!source)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "checking features needs a source");
  if (!is_for_amdgcn(source))
    return GPUTD_OK;
  char names[sizeof *diagnostic] = "";
  const char *checked = NULL; /* LLVM keeps one copy of each list. */
  for (LLVMValueRef f = NULL; (f = next_kernel(source, f));) {
    const char *features = features_of(f);
    if (features != checked)
      list_unknown(features, names, sizeof names);
    checked = features;
  }
  return *names ? gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                              "unknown features are ignored: %s", names)
                : GPUTD_OK;
}

/* Modes */

/* A kernel that says nothing of XNACK or ECC suits either setting. Any other mode is then off. */
static gputd_status adopt_mode(LLVMModuleRef source, Feature mode, gputd_subtarget *st,
                               gputd_diagnostic *diagnostic) {
  bool may_be_any = mode == FEATURE_XNACK || mode == FEATURE_SRAMECC;
  char by_default = may_be_any ? '\0' : gt_has_feature(st, mode) ? '+' : '-';
  char chosen = 0;
  for (LLVMValueRef f = NULL; (f = next_kernel(source, f));) {
    char named = gt_sign_in(features_of(f), mode), sign = named ? named : by_default;
    if (chosen && sign && sign != chosen)
      return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                         "function '%s' has %c%s, but an earlier kernel has %c%s", name_of(f), sign,
                         gt_features[mode].name, chosen, gt_features[mode].name);
    chosen = sign ? sign : chosen;
  }
  if (chosen && chosen != by_default)
    gt_apply_feature(st, chosen, mode);
  return GPUTD_OK;
}

gputd_status gputd_llvm_adopt_modes(LLVMModuleRef source, gputd_subtarget *subtarget,
                                    gputd_diagnostic *diagnostic) {
  if (!source || !subtarget)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "adopting modes needs a source");
  gputd_status status = GPUTD_OK;
  for (size_t i = 0; i < NUM_MODES && status == GPUTD_OK; i++)
    if (gt_is_mode_open(subtarget, gt_modes[i]))
      status = adopt_mode(source, gt_modes[i], subtarget, diagnostic);
  return status;
}

/* Wave sizes */

static const char *processor_of(LLVMValueRef kernel) {
  const char *processor = function_attribute(kernel, "target-cpu");
  return processor && *processor ? processor : NULL;
}

static bool has_wave_size(const gputd_subtarget *st, unsigned lanes) {
  return lanes >= st->min_wave_size && lanes <= st->max_wave_size;
}

/* A kernel that names only a processor has that one's usual size. But where both it and `st` have a
 * choice, the choice is left to the user, as in llc. */
unsigned gt_ll_wave_size_of(LLVMValueRef kernel, const gputd_subtarget *st) {
  unsigned named = gt_wave_size_in(features_of(kernel));
  if (named)
    return named;
  const char *processor = processor_of(kernel);
  gputd_subtarget own;
  if (!processor || strcmp(processor, st->name) == 0 ||
      gt_subtarget_init(&own, processor, NULL, NULL) != GPUTD_OK || own.family != FAMILY_AMDGCN)
    return 0;
  return has_wave_size(&own, st->wave_size) && has_wave_size(st, own.wave_size) ? 0 : own.wave_size;
}

gputd_status gputd_llvm_adopt_wave_size(LLVMModuleRef source, gputd_subtarget *subtarget,
                                        gputd_diagnostic *diagnostic) {
  if (!source || !subtarget)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "adopting a wave size needs a source");
  unsigned chosen = 0;
  for (LLVMValueRef f = NULL; (f = next_kernel(source, f));) {
    unsigned lanes = gt_ll_wave_size_of(f, subtarget);
    if (chosen && lanes && lanes != chosen)
      return gt_diagnose(
          diagnostic, GPUTD_ERROR_UNSUPPORTED,
          "function '%s' has +wavefrontsize%u, but an earlier kernel has +wavefrontsize%u",
          name_of(f), lanes, chosen);
    chosen = lanes ? lanes : chosen;
  }
  if (chosen && subtarget->family == FAMILY_AMDGCN)
    gt_apply_feature(subtarget, '+',
                     chosen == 64 ? FEATURE_WAVEFRONTSIZE64 : FEATURE_WAVEFRONTSIZE32);
  return GPUTD_OK;
}

/* The whole choice */

static gputd_status find_processor(LLVMModuleRef source, const char **processor,
                                   gputd_diagnostic *diagnostic) {
  const char *chosen = NULL;
  for (LLVMValueRef f = NULL; (f = next_kernel(source, f));) {
    const char *own = processor_of(f);
    if (chosen && own && strcmp(own, chosen) != 0)
      return gt_diagnose(diagnostic, GPUTD_ERROR_UNSUPPORTED,
                         "function '%s' is for %s, but an earlier kernel is for %s", name_of(f),
                         own, chosen);
    chosen = own ? own : chosen;
  }
  *processor = chosen ? chosen : *processor;
  if (!*processor || !**processor)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID,
                       "no kernel has a \"target-cpu\", so a processor must be named (-mcpu)");
  return GPUTD_OK;
}

static const char *first_features(LLVMModuleRef source) {
  const char *features = NULL;
  for (LLVMValueRef f = NULL; !features && (f = next_kernel(source, f));)
    features = features_of(f);
  return features ? features : "";
}

/* Leaves no subtarget after an error. */
static gputd_status finish(gputd_subtarget **subtarget, gputd_status status) {
  if (status != GPUTD_OK) {
    gputd_subtarget_destroy(*subtarget);
    *subtarget = NULL;
  }
  return status;
}

/* The modes come first, while it is still plain which of them a kernel leaves unset. */
gputd_status gt_ll_subtarget_or(LLVMModuleRef source, const char *processor, const char *features,
                                gputd_subtarget **subtarget, gputd_diagnostic *diagnostic) {
  *subtarget = NULL;
  gputd_status status = find_processor(source, &processor, diagnostic);
  if (status == GPUTD_OK)
    status = gputd_subtarget_create(processor, NULL, subtarget, diagnostic);
  if (status != GPUTD_OK)
    return status;
  if (features)
    gt_ll_apply_known_features(*subtarget, features);
  status = gputd_llvm_adopt_modes(source, *subtarget, diagnostic);
  gt_ll_apply_known_features(*subtarget, first_features(source));
  if (status == GPUTD_OK)
    status = gputd_llvm_adopt_wave_size(source, *subtarget, diagnostic);
  return finish(subtarget, status);
}

gputd_status gputd_llvm_choose_subtarget(LLVMModuleRef source, const char *target,
                                         const char *features, gputd_subtarget **subtarget,
                                         gputd_diagnostic *diagnostic) {
  if (!source || !subtarget)
    return gt_diagnose(diagnostic, GPUTD_ERROR_INVALID, "choosing a subtarget needs a source");
  gputd_status status = target ? gputd_subtarget_create(target, NULL, subtarget, diagnostic)
                               : gt_ll_subtarget_or(source, NULL, NULL, subtarget, diagnostic);
  if (status == GPUTD_OK && target)
    status = gputd_llvm_adopt_modes(source, *subtarget, diagnostic);
  if (status == GPUTD_OK && target)
    status = gputd_llvm_adopt_wave_size(source, *subtarget, diagnostic);
  if (status == GPUTD_OK && features && *features)
    status = gputd_subtarget_change_features(*subtarget, features, diagnostic);
  return finish(subtarget, status);
}
