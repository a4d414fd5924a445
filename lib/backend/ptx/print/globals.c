/* Variables and their initial values. All are in .global, where an address is also a generic one.
 */
#include "backend/ptx/print/print.h"

#include <inttypes.h>

enum { POINTER_BYTES = 8, ELEMENTS_PER_LINE = 16 };

bool gt_ptx_needs_byte_masks(const McGlobal *global) {
  uint64_t offsets = global->size;
  FOR_EACH_IN (const McPointer, pointer, global->pointers, global->num_pointers)
    offsets |= pointer->offset;
  return global->num_pointers && offsets % POINTER_BYTES;
}

/* An address can be the initial value of a 64-bit element, or be cut into bytes. */
static unsigned element_bytes(const McGlobal *global) {
  return global->num_pointers && !gt_ptx_needs_byte_masks(global) ? POINTER_BYTES : 1;
}

/* PTX has no empty arrays. An atomic on a byte touches its whole dword, so that is aligned. */
static void print_declarator(Text *out, const McGlobal *global) {
  unsigned bytes = element_bytes(global);
  gt_text_format(out, ".global .align %u .u%u ", MAX(global->align, MAX(bytes, 4)), 8 * bytes);
  gt_ptx_print_name(out, global->name);
  gt_text_format(out, "[%" PRIu64 "]", MAX(global->size / bytes, 1));
}

/* Initial values */

static void print_address(const Printer *p, const McPointer *pointer) {
  gt_ptx_print_name(p->out, p->module->globals.items[pointer->global].data.name);
  if (pointer->addend)
    gt_text_format(p->out, "+%" PRId64, pointer->addend);
}

static void print_byte_of_address(const Printer *p, const McPointer *pointer, uint64_t byte) {
  gt_text_format(p->out, "0x%" PRIX64 "(", UINT64_C(0xff) << 8 * byte);
  print_address(p, pointer);
  gt_text_string(p->out, ")");
}

static void print_number(Text *out, const McGlobal *global, uint64_t offset, unsigned bytes) {
  uint64_t number = 0;
  for (unsigned i = 0; global->bytes && i < bytes; i++)
    number |= (uint64_t)((const uint8_t *)global->bytes)[offset + i] << 8 * i;
  gt_text_format(out, "%" PRIu64, number);
}

/* The zeros after this are implied. */
static uint64_t initialized_bytes(const McGlobal *global) {
  uint64_t end = global->bytes ? global->size : 0;
  while (end && !((const uint8_t *)global->bytes)[end - 1])
    end--;
  if (global->num_pointers)
    end = MAX(end, global->pointers[global->num_pointers - 1].offset + POINTER_BYTES);
  return end;
}

static void print_initializer(const Printer *p, const McGlobal *global) {
  uint64_t end = initialized_bytes(global);
  unsigned bytes = element_bytes(global);
  for (uint64_t offset = 0, next = 0; offset < end; offset += bytes) {
    bool starts_line = offset / bytes % ELEMENTS_PER_LINE == 0;
    gt_text_string(p->out, !offset ? " = {\n\t" : starts_line ? ",\n\t" : ", ");
    const McPointer *pointer = next < global->num_pointers ? &global->pointers[next] : NULL;
    if (!pointer || offset < pointer->offset)
      print_number(p->out, global, offset, bytes);
    else if (bytes == POINTER_BYTES)
      print_address(p, pointer);
    else
      print_byte_of_address(p, pointer, offset - pointer->offset);
    next += pointer && offset + bytes == pointer->offset + POINTER_BYTES;
  }
  gt_text_string(p->out, end ? "\n}" : "");
}

/* The order. A name must be declared before it is used, so this is a depth-first search. */

typedef struct Progress {
  enum { UNSEEN, OPEN, DECLARED } state;
  uint32_t num_followed; /* Of its pointers. */
} Progress;

static void define(const Printer *p, const McGlobal *global) {
  gt_ptx_print_linkage(p->out, global->linkage);
  print_declarator(p->out, global);
  print_initializer(p, global);
  gt_text_string(p->out, ";\n");
}

/* Only .extern declares a variable without defining it. */
static void declare_ahead(const Printer *p, const McGlobal *global) {
  if (global->linkage.binding == BINDING_INTERNAL)
    gt_fail(&p->module->trap, GPUTD_ERROR_UNSUPPORTED,
            "the initializer of '%.200s' leads back to it, which PTX allows only if it is exported",
            global->name);
  gt_text_string(p->out, ".extern ");
  print_declarator(p->out, global);
  gt_text_string(p->out, ";\n");
}

static void define_with_targets(const Printer *p, Progress *progress, IndexList *open) {
  while (open->count) {
    uint32_t index = LIST_LAST(*open);
    const McGlobal *global = &p->module->globals.items[index].data;
    if (progress[index].num_followed == global->num_pointers) {
      define(p, global);
      progress[index].state = DECLARED;
      open->count--;
      continue;
    }
    uint32_t target = global->pointers[progress[index].num_followed++].global;
    if (progress[target].state == OPEN) {
      declare_ahead(p, &p->module->globals.items[target].data);
      progress[target].state = DECLARED;
    } else if (progress[target].state == UNSEEN) {
      progress[target].state = OPEN;
      LIST_PUSH(&p->module->scratch, *open, target);
    }
  }
}

void gt_ptx_print_globals(const Printer *p) {
  Module *module = p->module;
  Progress *progress = NEW_ARRAY(&module->scratch, Progress, module->globals.count);
  IndexList open = {0};
  for (uint32_t i = 0; i < module->globals.count; i++) {
    if (progress[i].state != UNSEEN || global_at(module, i)->data.is_omitted)
      continue;
    gt_text_string(p->out, "\n");
    progress[i].state = OPEN;
    LIST_PUSH(&module->scratch, open, i);
    define_with_targets(p, progress, &open);
  }
}
