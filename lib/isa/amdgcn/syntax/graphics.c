/* The operands and modifiers of exports and of interpolation. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

/* Attributes */

enum { CHANNEL_SHIFT = 6, HIGH_HALF = 256 };
static const char CHANNELS[] = "xyzw";
static const char *const parameters[] = {"p10", "p20", "p0"};

void gt_print_attribute(Text *out, unsigned source, uint64_t code) {
  if (source)
    gt_text_string(out, parameters[code % COUNT_OF(parameters)]);
  else
    gt_text_format(out, "attr%u.%c", (unsigned)(code & low_mask(CHANNEL_SHIFT)),
                   CHANNELS[code >> CHANNEL_SHIFT & 3]);
}

bool gt_take_attribute(const char **at, const Walk *walk, McOperand *operand) {
  const char *start = *at;
  uint32_t number = 0;
  if (walk->index) {
    bool is_read =
        take_one_of(at, walk, "p0, p10 or p20", parameters, COUNT_OF(parameters), &number);
    *operand = mc_immediate(number, 1);
    return is_read;
  }
  if (!take(at, "attr") || !gt_take_number(at, NUM_ATTRIBUTES - 1, &number) || !take(at, ".") ||
      !**at || !strchr(CHANNELS, **at))
    return gt_reject(walk->reader, start, "expected an attribute, from attr0.x to attr32.w");
  *operand =
      mc_immediate(number | (uint64_t)(strchr(CHANNELS, *(*at)++) - CHANNELS) << CHANNEL_SHIFT, 1);
  return true;
}

void gt_print_high(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  gt_text_string(out, inst->uses[0].imm & HIGH_HALF ? "high" : "");
}

bool gt_parse_high(const char **at, const Walk *walk, McInst *inst) {
  (void)walk;
  inst->uses[0].imm |= gt_take_name(at, "high") ? HIGH_HALF : 0;
  return true;
}

/* The counts that an interpolation waits for */

enum { FIRST_COUNT_BITS = 4 };

static bool has_second_count(const Walk *walk, const McInst *inst) {
  return inst->format == FORMAT_PARAMETER && parameter_loads_wait_for_sources(walk->st);
}

static const char *first_count(const Walk *walk, const McInst *inst) {
  if (inst->format == FORMAT_VINTERP)
    return "wait_exp";
  return has_second_count(walk, inst) ? "wait_va_vdst" : "wait_vdst";
}

void gt_print_waits(Text *out, const Walk *walk, const McInst *inst) {
  gt_text_format(out, "%s:%d", first_count(walk, inst), inst->imm & 15);
  if (has_second_count(walk, inst))
    gt_text_format(out, " wait_vm_vsrc:%d", inst->imm >> FIRST_COUNT_BITS);
}

bool gt_parse_waits(const char **at, const Walk *walk, McInst *inst) {
  uint32_t first = 0, second = 0;
  bool is_read = take_named(at, walk, first_count(walk, inst), 15, &first) &&
                 take_named(at, walk, "wait_vm_vsrc", 1, &second);
  inst->imm |= (int32_t)(first | second << FIRST_COUNT_BITS);
  return is_read;
}

/* Exports */

typedef struct TargetRange {
  char name[16];
  uint8_t first, count; /* The count is 1 for a name that takes no number, and 0 if it is absent. */
} TargetRange;

enum { NUM_TARGET_RANGES = 7 };

static TargetRange target_range(const gputd_subtarget *st, unsigned index) {
#define AS_RANGE(name, first, count) {name, first, count},
  return (TargetRange[NUM_TARGET_RANGES]){EXPORT_TARGETS(AS_RANGE)}[index];
}

void gt_print_export_target(Text *out, const Walk *walk, const McInst *inst) {
  for (unsigned i = 0; i < NUM_TARGET_RANGES; i++) {
    TargetRange range = target_range(walk->st, i);
    unsigned number = (unsigned)inst->imm - range.first;
    if (number < range.count)
      gt_text_format(out, range.count > 1 ? "%s%u" : "%s", range.name, number);
  }
}

bool gt_parse_export_target(const char **at, const Walk *walk, McInst *inst) {
  Word name = gt_peek_name(*at);
  for (unsigned i = 0; i < NUM_TARGET_RANGES; i++) {
    TargetRange range = target_range(walk->st, i);
    const char *next = name.start;
    uint32_t number = 0;
    if (range.count && take(&next, range.name) &&
        (range.count == 1 || gt_take_number(&next, range.count - 1U, &number)) &&
        next == word_end(name)) {
      inst->imm = (int32_t)(range.first + number);
      *at = next;
      return true;
    }
  }
  return gt_reject(walk->reader, *at, "expected a target that %s exports to", walk->st->name);
}
