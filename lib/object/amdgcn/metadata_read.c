/* Reads what a launch needs from the metadata note. The simulator links only libc, so this walks
 * the MessagePack itself, in one pass and without recursion. */
#include "object/amdgcn/metadata.h"
#include "object/document.h"

#include <stdlib.h>

typedef struct PackReader {
  Arena *arena;
  const uint8_t *next, *end;
} PackReader;

typedef enum { ITEM_NUMBER, ITEM_STRING, ITEM_ARRAY, ITEM_MAP, ITEM_OTHER } ItemKind;

typedef struct Item {
  ItemKind kind;
  uint64_t value; /* A number, a string's length, or a container's count. */
  const char *text;
} Item;

static _Noreturn void malformed(const PackReader *reader, const char *why) {
  gt_fail(reader->arena->trap, GPUTD_ERROR_INVALID, "the code object's metadata is malformed: %s",
          why);
}

static const uint8_t *take(PackReader *reader, uint64_t bytes) {
  if (bytes > (uint64_t)(reader->end - reader->next))
    malformed(reader, "it ends too early");
  reader->next += bytes;
  return reader->next - bytes;
}

static uint64_t take_big_endian(PackReader *reader, unsigned bytes) {
  const uint8_t *data = take(reader, bytes);
  uint64_t value = 0;
  for (unsigned i = 0; i < bytes; i++)
    value = value << 8 | data[i];
  return value;
}

static Item take_bytes(PackReader *reader, ItemKind kind, uint64_t length) {
  return (Item){.kind = kind, .value = length, .text = (const char *)take(reader, length)};
}

static Item counted(ItemKind kind, uint64_t value) {
  return (Item){.kind = kind, .value = value};
}

static Item read_item(PackReader *reader) {
  unsigned tag = *take(reader, 1);
  if (tag < PACK_SMALL_MAP)
    return counted(ITEM_NUMBER, tag);
  if (tag < PACK_SMALL_STRING)
    return counted(tag < PACK_SMALL_ARRAY ? ITEM_MAP : ITEM_ARRAY, tag % 16);
  if (tag < PACK_NIL)
    return take_bytes(reader, ITEM_STRING, tag - PACK_SMALL_STRING);
  if (tag == PACK_NIL || tag >= PACK_NEGATIVE)
    return counted(ITEM_OTHER, 0);
  if (tag == PACK_FALSE || tag == PACK_TRUE)
    return counted(ITEM_NUMBER, tag == PACK_TRUE);
  if (tag - PACK_BINARY8 < 3)
    return take_bytes(reader, ITEM_OTHER, take_big_endian(reader, 1U << (tag - PACK_BINARY8)));
  if (tag - PACK_FLOAT32 < 2)
    return take_bytes(reader, ITEM_OTHER, 4U << (tag - PACK_FLOAT32));
  if (tag - PACK_UINT8 < 8) /* Four unsigned widths, then four signed. */
    return counted(ITEM_NUMBER, take_big_endian(reader, 1U << (tag - PACK_UINT8) % 4));
  if (tag - PACK_STRING8 < 3)
    return take_bytes(reader, ITEM_STRING, take_big_endian(reader, 1U << (tag - PACK_STRING8)));
  if (tag >= PACK_ARRAY16)
    return counted(tag < PACK_MAP16 ? ITEM_ARRAY : ITEM_MAP,
                   take_big_endian(reader, 2U << tag % 2));
  malformed(reader, "it is not MessagePack");
}

static Item expect(PackReader *reader, ItemKind kind) {
  Item item = read_item(reader);
  if (item.kind != kind)
    malformed(reader, "a value has the wrong type");
  return item;
}

static void skip_value(PackReader *reader) {
  for (uint64_t pending = 1; pending > 0; pending--) {
    Item item = read_item(reader);
    if (item.kind == ITEM_ARRAY || item.kind == ITEM_MAP)
      pending += item.kind == ITEM_MAP ? 2 * item.value : item.value;
  }
}

static bool spells(Item item, const char *text) {
  return item.value == strlen(text) && memcmp(item.text, text, item.value) == 0;
}

static uint32_t read_number(PackReader *reader) {
  uint64_t value = expect(reader, ITEM_NUMBER).value;
  if (value > UINT32_MAX)
    malformed(reader, "a number is too large");
  return (uint32_t)value;
}

static char *read_string(PackReader *reader) {
  Item item = expect(reader, ITEM_STRING);
  return gt_arena_string(reader->arena, item.text, item.value);
}

static ArgKind read_arg_kind(PackReader *reader) {
  const char *name = read_string(reader);
  ArgKind kind = gt_mc_find_arg_kind(name);
  if (kind == ARG_HIDDEN_OTHER && strncmp(name, "hidden_", strlen("hidden_")) != 0)
    gt_fail(reader->arena->trap, GPUTD_ERROR_UNSUPPORTED, "unknown kind of argument '%s'", name);
  return kind;
}

static KernelArg read_arg(PackReader *reader) {
  KernelArg arg = {0};
  for (uint64_t left = expect(reader, ITEM_MAP).value; left > 0; left--) {
    Item key = expect(reader, ITEM_STRING);
    if (spells(key, ".name"))
      arg.name = read_string(reader);
    else if (spells(key, ".type_name"))
      arg.type_name = read_string(reader);
    else if (spells(key, ".address_space"))
      arg.address_space = read_string(reader);
    else if (spells(key, ".access"))
      arg.access = read_string(reader);
    else if (spells(key, ".offset"))
      arg.offset = read_number(reader);
    else if (spells(key, ".size"))
      arg.size = read_number(reader);
    else if (spells(key, ".pointee_align"))
      arg.pointee_align = read_number(reader);
    else if (spells(key, ".is_const"))
      arg.is_const = read_number(reader);
    else if (spells(key, ".is_restrict"))
      arg.is_restrict = read_number(reader);
    else if (spells(key, ".is_volatile"))
      arg.is_volatile = read_number(reader);
    else if (spells(key, ".value_kind"))
      arg.kind = read_arg_kind(reader);
    else
      skip_value(reader);
  }
  if (arg.pointee_align && !is_power_of_two(arg.pointee_align))
    malformed(reader, "an alignment is not a power of two");
  return arg;
}

static void read_args(PackReader *reader, LoadedKernel *kernel) {
  LIST(KernelArg) args = {0};
  uint32_t num_explicit = 0;
  for (uint64_t left = expect(reader, ITEM_ARRAY).value; left > 0; left--) {
    KernelArg arg = read_arg(reader);
    if (!arg_is_hidden(arg.kind) && num_explicit++ != args.count)
      malformed(reader, "an explicit argument follows a hidden one");
    LIST_PUSH(reader->arena, args, arg);
  }
  kernel->args = args.items;
  kernel->num_args = args.count;
  kernel->num_explicit_args = num_explicit;
}

static void read_dimensions(PackReader *reader, uint32_t dimensions[3]) {
  if (expect(reader, ITEM_ARRAY).value != 3)
    malformed(reader, "a workgroup size does not have three dimensions");
  for (unsigned i = 0; i < 3; i++)
    dimensions[i] = read_number(reader);
}

static const char *read_symbol_as_name(PackReader *reader) {
  char *symbol = read_string(reader);
  symbol[gt_mc_kernel_name_length(symbol)] = '\0';
  return symbol;
}

static void read_kind(PackReader *reader, LoadedKernel *kernel) {
  Item kind = expect(reader, ITEM_STRING);
  kernel->is_initializer = spells(kind, "init");
  kernel->is_finalizer = spells(kind, "fini");
}

static LoadedKernel read_kernel(PackReader *reader) {
  LoadedKernel kernel = {.name = ""};
  for (uint64_t left = expect(reader, ITEM_MAP).value; left > 0; left--) {
    Item key = expect(reader, ITEM_STRING);
    if (spells(key, ".symbol"))
      kernel.name = read_symbol_as_name(reader);
    else if (spells(key, ".args"))
      read_args(reader, &kernel);
    else if (spells(key, ".kernarg_segment_size"))
      kernel.kernarg_bytes = read_number(reader);
    else if (spells(key, ".max_flat_workgroup_size"))
      kernel.max_workgroup_size = read_number(reader);
    else if (spells(key, ".reqd_workgroup_size"))
      read_dimensions(reader, kernel.required_workgroup_size);
    else if (spells(key, ".workgroup_size_hint"))
      read_dimensions(reader, kernel.workgroup_size_hint);
    else if (spells(key, ".vec_type_hint"))
      kernel.vec_type_hint = read_string(reader);
    else if (spells(key, ".kind"))
      read_kind(reader, &kernel);
    else if (spells(key, ".uniform_work_group_size"))
      kernel.uniform_workgroups = read_number(reader) != 0;
    else
      skip_value(reader);
  }
  for (uint32_t i = 0; i < kernel.num_args; i++) {
    if ((uint64_t)kernel.args[i].offset + kernel.args[i].size > kernel.kernarg_bytes)
      malformed(reader, "an argument lies outside the kernarg segment");
  }
  return kernel;
}

/* Each object that had a copy of a weak kernel leaves a description. A linker keeps the first copy,
 * unless a later one is strong. */
static bool is_described(const LoadedKernel *kernel) {
  return kernel->max_workgroup_size &&
         kernel->kernarg_bytes == kernel->descriptor.field[KD_KERNARG_BYTES];
}

static void read_kernels(PackReader *reader, LoadedKernel *kernels, uint32_t num_kernels) {
  for (uint64_t left = expect(reader, ITEM_ARRAY).value; left > 0; left--) {
    LoadedKernel described = read_kernel(reader);
    LoadedKernel *kernel =
        bsearch(&described, kernels, num_kernels, sizeof *kernels, gt_mc_compare_kernels);
    if (!kernel)
      gt_fail(reader->arena->trap, GPUTD_ERROR_INVALID,
              "the metadata describes kernel '%s', which has no descriptor", described.name);
    if (is_described(kernel))
      continue;
    described.descriptor = kernel->descriptor;
    described.descriptor_address = kernel->descriptor_address;
    described.entry_address = kernel->entry_address;
    *kernel = described;
  }
}

static void read_printf_formats(PackReader *reader, LoadedObject *object) {
  for (uint64_t left = expect(reader, ITEM_ARRAY).value; left > 0; left--)
    LIST_PUSH(reader->arena, object->printf_formats, read_string(reader));
}

void gt_mc_read_metadata(Arena *arena, const uint8_t *bytes, size_t size, LoadedKernel *kernels,
                         LoadedObject *object) {
  PackReader reader = {.arena = arena, .next = bytes, .end = bytes + size};
  for (uint64_t left = expect(&reader, ITEM_MAP).value; left > 0; left--) {
    Item key = expect(&reader, ITEM_STRING);
    if (spells(key, "amdhsa.kernels"))
      read_kernels(&reader, kernels, object->num_kernels);
    else if (spells(key, "amdhsa.printf"))
      read_printf_formats(&reader, object);
    else
      skip_value(&reader);
  }
}
