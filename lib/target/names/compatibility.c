/* Whether code built for one target runs on another. Sources: LLVM's AMDGPU User Guide for target
 * IDs and generic targets, and the CUDA C++ Programming Guide for cubins and PTX. */
#include "support/diagnostic.h"
#include "target/subtarget.h"

PRINTF_LIKE(2) static bool refuse(gputd_diagnostic *why_not, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  gt_diagnose_list(why_not, GPUTD_ERROR_UNSUPPORTED, format, arguments);
  va_end(arguments);
  return false;
}

/* Code for "any" runs either way. Code that assumes a setting needs a device known to have it. */
static bool setting_fits(const char *name, Setting code, Setting device, const char *device_name,
                         gputd_diagnostic *why_not) {
  if (code == SETTING_UNSUPPORTED || code == SETTING_ANY || code == device)
    return true;
  char sign = code == SETTING_ON ? '+' : '-';
  if (device == SETTING_ANY)
    return refuse(why_not,
                  "the code needs %s%c, and the device's name does not give its setting; "
                  "name it as rocminfo does, as in %s:%s%c",
                  name, sign, device_name, name, sign);
  if (device == SETTING_UNSUPPORTED)
    return code == SETTING_OFF ||
           refuse(why_not, "the code needs %s+, which %s does not have", name, device_name);
  return refuse(why_not, "the code needs %s%c, but the device is set to %s%c", name, sign, name,
                device == SETTING_ON ? '+' : '-');
}

static const char *generic_name(const gputd_subtarget *st) {
  return st->generic_target ? gt_records[st->generic_target].name : "";
}

static bool processor_fits(const gputd_subtarget *code, const gputd_subtarget *device,
                           gputd_diagnostic *why_not) {
  if (strcmp(code->name, device->name) == 0 || strcmp(code->name, generic_name(device)) == 0)
    return true;
  if (code->generic_version)
    return refuse(why_not, "%s does not cover %s%s%s", code->name, device->name,
                  device->generic_target ? ", which belongs to " : "", generic_name(device));
  if (code->generic_target && code->generic_target == device->generic_target)
    return refuse(why_not, "code for %s runs on no other processor; build for %s to cover %s too",
                  code->name, generic_name(code), device->name);
  return refuse(why_not, "code for %s runs on no other processor, and the device is %s", code->name,
                device->name);
}

static bool cuda_version_fits(const gputd_subtarget *code, const gputd_subtarget *device,
                              gputd_diagnostic *why_not) {
  if (code->version == device->version)
    return true;
  if (code->id.variant == 'a')
    return refuse(why_not, "%s uses features of %s alone, and the device is %s", code->target_id,
                  code->name, device->name);
  if (device->version < code->version)
    return refuse(why_not, "the device, %s, is older than %s", device->name, code->target_id);
  if (code->id.is_virtual && !code->id.variant)
    return true;
  if (device->version / VERSION(1, 0, 0) != code->version / VERSION(1, 0, 0))
    return refuse(why_not,
                  "%s runs only within its major version, and the device is %s; "
                  "the driver can compile PTX for compute%s",
                  code->target_id, device->name, code->name + strlen("sm"));
  if (code->binary_rule == BINARY_LATER_MINOR && device->binary_rule == BINARY_LATER_MINOR)
    return true;
  return refuse(why_not, "machine code does not carry over between %s and %s, as one is a Tegra",
                code->name, device->name);
}

bool gputd_is_compatible(const gputd_subtarget *built_for, const gputd_subtarget *device,
                         gputd_diagnostic *why_not) {
  if (built_for->family != device->family)
    return refuse(why_not, "%s is of the %s family, and %s of the %s family", built_for->name,
                  choice_name(FIELD_family, built_for->family), device->name,
                  choice_name(FIELD_family, device->family));
  if (built_for->family == FAMILY_NVIDIA)
    return cuda_version_fits(built_for, device, why_not);
  return processor_fits(built_for, device, why_not) &&
         setting_fits("sramecc", built_for->id.sramecc, device->id.sramecc, device->name,
                      why_not) &&
         setting_fits("xnack", built_for->id.xnack, device->id.xnack, device->name, why_not);
}

static gputd_status adopt_setting(gputd_subtarget *device, Setting own, Setting needed,
                                  const char *on, const char *off, gputd_diagnostic *diagnostic) {
  if (own != SETTING_ANY || (needed != SETTING_ON && needed != SETTING_OFF))
    return GPUTD_OK;
  return gputd_subtarget_change_features(device, needed == SETTING_ON ? on : off, diagnostic);
}

gputd_status gt_set_up_for_code(gputd_subtarget *device, const gputd_subtarget *code,
                                gputd_diagnostic *diagnostic) {
  gputd_status status =
      adopt_setting(device, device->id.xnack, code->id.xnack, "+xnack", "-xnack", diagnostic);
  if (status == GPUTD_OK)
    status = adopt_setting(device, device->id.sramecc, code->id.sramecc, "+sramecc", "-sramecc",
                           diagnostic);
  if (status == GPUTD_OK && !gputd_is_compatible(code, device, diagnostic))
    return GPUTD_ERROR_UNSUPPORTED;
  return status;
}
