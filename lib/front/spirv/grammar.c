#include "front/spirv/grammar.h"

#include "support/util.h"

#include <stdio.h>
#include <string.h>

static const struct {
  const char *kind, *name;
  uint32_t number;
} names[] = {
#define NAME(kind, name, number) {#kind, #name, number},
#define AS_OPCODE(name, number) NAME(Op, name, number)
#define AS_CAPABILITY(name, number) NAME(Capability, name, number)
#include "spirv_names.def"
    NEWER_OPCODES(AS_OPCODE) NEWER_CAPABILITIES(AS_CAPABILITY)};

SpirvName gt_sp_name(const char *kind, uint32_t number) {
  SpirvName name;
  bool is_opcode = strcmp(kind, "Op") == 0;
  snprintf(name.text, sizeof name.text, is_opcode ? "opcode %u" : "%u", number);
  for (size_t i = COUNT_OF(names); i-- > 0;)
    if (names[i].number == number && strcmp(names[i].kind, kind) == 0)
      snprintf(name.text, sizeof name.text, "%s%s", is_opcode ? kind : "", names[i].name);
  return name;
}
