/* Hardware registers, messages and versions. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

enum { GEOMETRY_OPERATIONS = 1, SYSTEM_OPERATIONS };
enum { OPERATION_SHIFT = 4, STREAM_SHIFT = 8 };

#define NAMES_OF_NUMBERS 1
#include "td/amdgcn/names.def"

static const NumberName *find_number(const gputd_subtarget *st, const NumberName *row,
                                     unsigned number) {
  for (; *row->name; row++)
    if (row->number == number && name_applies(st, row))
      return row;
  return NULL;
}

static const NumberName *take_known(const char **at, const gputd_subtarget *st,
                                    const NumberName *row) {
  for (; row && *row->name; row++)
    if (name_applies(st, row) && gt_take_name(at, row->name))
      return row;
  return NULL;
}

static bool take_name_or_number(const char **at, const Walk *walk, const NumberName *names,
                                const char *what, uint32_t most, uint32_t *number) {
  const NumberName *row = take_known(at, walk->st, names);
  if (row) {
    *number = row->number;
    return true;
  }
  Word name = gt_peek_name(*at);
  if (*name.start >= 'A' && *name.start <= 'Z' && !gt_name_find(&walk->reader->constants, name))
    return gt_reject(walk->reader, *at, "'%.*s' is not %s of %s", WORD_ARGUMENTS(name), what,
                     walk->st->name);
  return gt_take_up_to(at, walk->reader, what, most, number);
}

static void print_hardware_register(Text *out, const gputd_subtarget *st, HardwareBits bits) {
  const NumberName *row = find_number(st, hardware_registers, bits.id);
  if (row)
    gt_text_format(out, "hwreg(%s", row->name);
  else
    gt_text_format(out, "hwreg(%u", bits.id);
  if (bits.position || bits.count != 32)
    gt_text_format(out, ", %u, %u", bits.position, bits.count);
  gt_text_string(out, ")");
}

bool gt_take_hardware_register(const char **at, const Walk *walk, uint32_t *imm) {
  Reader *reader = walk->reader;
  uint32_t position = 0;
  int64_t count = 32;
  if (!take_name_or_number(at, walk, hardware_registers, "a hardware register", 63, imm))
    return false;
  if (gt_take_mark(at, ',') && !(gt_take_up_to(at, reader, "the first bit", 31, &position) &&
                                 gt_expect_mark(at, reader, ',') &&
                                 gt_take_integer(at, reader, "the number of bits", 1, 32, &count)))
    return false;
  *imm |= position << HWREG_POSITION_SHIFT | (uint32_t)(count - 1) << HWREG_COUNT_SHIFT;
  return gt_expect_mark(at, reader, ')');
}

static const NumberName *operations_of(const NumberName *message) {
  if (!message || !message->operations)
    return NULL;
  return message->operations == GEOMETRY_OPERATIONS ? geometry_operations : system_operations;
}

static uint32_t message_mask(const gputd_subtarget *st) {
  return messages_have_operations(st) ? 15 : UINT8_MAX;
}

/* Whether the bits are a message that has a name, with what it takes and nothing else. */
static bool is_named_message(const gputd_subtarget *st, uint32_t imm) {
  const NumberName *message = find_number(st, messages, imm & message_mask(st));
  uint32_t operation = imm >> OPERATION_SHIFT & 15, stream = imm >> STREAM_SHIFT;
  if (!operations_of(message))
    return message && imm == message->number;
  bool has_stream = message->operations == GEOMETRY_OPERATIONS && operation;
  return find_number(st, operations_of(message), operation) && stream <= (has_stream ? 3U : 0U) &&
         (operation || strcmp(message->name, "MSG_GS") != 0);
}

static void print_message(Text *out, const gputd_subtarget *st, uint32_t imm) {
  const NumberName *message = find_number(st, messages, imm & message_mask(st));
  if (!message || !is_named_message(st, imm)) {
    gt_text_format(out, "%u", imm);
    return;
  }
  uint32_t operation = imm >> OPERATION_SHIFT & 15;
  gt_text_format(out, "sendmsg(%s", message->name);
  if (message->operations)
    gt_text_format(out, ", %s", find_number(st, operations_of(message), operation)->name);
  if (message->operations == GEOMETRY_OPERATIONS && operation)
    gt_text_format(out, ", %u", imm >> STREAM_SHIFT);
  gt_text_string(out, ")");
}

bool gt_take_message(const char **at, const Walk *walk, uint32_t *imm) {
  const gputd_subtarget *st = walk->st;
  const char *start = *at, *after_name = start;
  uint32_t operation = 0, stream = 0;
  if (!take_name_or_number(at, walk, messages, "a message", message_mask(st), imm))
    return false;
  const NumberName *operations = operations_of(find_number(st, messages, *imm));
  if (gt_take_mark(at, ',') &&
      !take_name_or_number(at, walk, operations, "an operation", 7, &operation))
    return false;
  if (gt_take_mark(at, ',') && !gt_take_up_to(at, walk->reader, "a stream", 3, &stream))
    return false;
  *imm |= operation << OPERATION_SHIFT | stream << STREAM_SHIFT;
  if (take_known(&after_name, st, messages) && !is_named_message(st, *imm))
    return gt_reject(walk->reader, start, "this message takes another operation or stream");
  return gt_expect_mark(at, walk->reader, ')');
}

void gt_take_version(const char **at, const Walk *walk, uint32_t *imm) {
  const char *next = *at;
  for (const NumberName *row; (row = take_known(&next, walk->st, versions));) {
    *imm |= row->number;
    *at = next;
    if (!gt_take_mark(&next, '|'))
      return;
  }
}

void gt_print_named_number(Text *out, const Walk *walk, const McInst *inst) {
  if (walk->row->imm_syntax == IMM_HWREG)
    print_hardware_register(out, walk->st, hardware_bits_of(inst));
  else
    print_message(out, walk->st, (uint16_t)inst->imm);
}
