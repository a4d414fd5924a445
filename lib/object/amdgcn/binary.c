/* A kernel's bare code, for a driver that loads it without ELF. The constants that it reads follow
 * it, at distances that the code has built in. */
#include "isa/amdgcn/code.h"
#include "object/amdgcn/object.h"

/* Returns where it lies. `places` has that for each global, or 0. */
static uint32_t place_constant(Text *out, const McProgram *program, uint32_t *places,
                               uint32_t index) {
  const McGlobal *global = &program->globals[index];
  if (places[index])
    return places[index];
  if (global->writable || global->is_function || global->is_declaration || global->is_alias ||
      global->num_pointers || uses_got(global) || global->align > 256)
    gt_fail(out->arena->trap, GPUTD_ERROR_UNSUPPORTED,
            "bare code can refer only to plain constants, and kernel '%.200s' refers to '%.200s'",
            program->kernels->info.name, global->name);
  gt_text_zeros(out, align_up(out->length, MAX(global->align, 4)) - out->length);
  places[index] = out->length;
  if (global->bytes)
    gt_text_bytes(out, global->bytes, global->size);
  else
    gt_text_zeros(out, global->size);
  return places[index];
}

static void add_padding(Text *out, const gputd_subtarget *st) {
  CodePadding padding = gt_mc_code_padding(st);
  uint64_t end = align_up(out->length, padding.align_bytes) + padding.bytes;
  while (out->length < end)
    gt_text_bytes(out, &padding.word, sizeof padding.word);
}

void gt_mc_write_binary(Text *out, const McProgram *program) {
  if (program->num_kernels != 1)
    gt_fail(out->arena->trap, GPUTD_ERROR_INVALID,
            "bare code is that of one kernel, and the module has %u", program->num_kernels);
  const McKernel *kernel = program->kernels;
  uint32_t *places = NEW_ARRAY(out->arena, uint32_t, program->num_globals);
  assert(!out->length);
  gt_text_bytes(out, kernel->code.words, kernel->code.bytes);
  add_padding(out, program->st);
  for (uint32_t i = 0; i < kernel->num_fixups; i++) {
    const McFixup *fixup = &kernel->fixups[i];
    int64_t literal = 4 * ((int64_t)kernel->code.starts[fixup->inst + 1] - 1);
    int64_t place = place_constant(out, program, places, fixup->global);
    uint32_t half =
        (uint32_t)((uint64_t)(place + fixup->addend - literal) >> (fixup->high ? 32 : 0));
    memcpy(out->data + literal, &half, sizeof half);
  }
}
