/* The modifiers of SDWA and of DPP. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

static bool start_extension(const char *at, const Walk *walk, unsigned extension, McInst *inst) {
  if (inst->extension && inst->extension != extension)
    return gt_reject(walk->reader, at, "SDWA, DPP and DPP8 do not go together");
  inst->extension = (uint8_t)extension;
  return true;
}

/* SDWA */

static const char *const parts[] = {"DWORD",  "BYTE_0", "BYTE_1", "BYTE_2",
                                    "BYTE_3", "WORD_0", "WORD_1"};
static const char *const unused[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};

static bool names_result_part(const Walk *walk, const McInst *inst) {
  return inst->format != FORMAT_VOPC && walk->row->kind != KIND_CONVERT;
}

void gt_print_sdwa(Text *out, const Walk *walk, const McInst *inst) {
  if (inst->extension != EXTENSION_SDWA)
    return;
  if (names_result_part(walk, inst))
    gt_text_format(out, "dst_sel:%s dst_unused:%s ", parts[inst->defs[0].part],
                   unused[inst->unused]);
  gt_text_format(out, "src0_sel:%s", parts[inst->uses[0].part]);
  if (inst->format != FORMAT_VOP1)
    gt_text_format(out, " src1_sel:%s", parts[inst->uses[1].part]);
}

static bool take_part(const char **at, const Walk *walk, uint8_t *part) {
  unsigned index;
  bool is_read = take_one_of(at, walk, "BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD", parts,
                             COUNT_OF(parts), &index);
  *part = (uint8_t)index;
  return is_read;
}

bool gt_parse_sdwa(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  bool is_read, has_result = names_result_part(walk, inst);
  if (has_result && take_key(at, "dst_sel", ':')) {
    is_read = take_part(at, walk, &inst->defs[0].part);
  } else if (has_result && take_key(at, "dst_unused", ':')) {
    unsigned index;
    is_read = take_one_of(at, walk, "UNUSED_PAD, UNUSED_SEXT or UNUSED_PRESERVE", unused,
                          COUNT_OF(unused), &index);
    inst->unused = (uint8_t)index;
    seen_by(walk)->has_dst_unused = true;
  } else if (take_key(at, "src0_sel", ':')) {
    is_read = take_part(at, walk, &inst->uses[0].part);
  } else if (inst->format != FORMAT_VOP1 && take_key(at, "src1_sel", ':')) {
    is_read = take_part(at, walk, &inst->uses[1].part);
  } else {
    return true;
  }
  return is_read && start_extension(start, walk, EXTENSION_SDWA, inst);
}

/* DPP */

typedef struct DppControl {
  const char *name; /* With a colon at its end if a number follows. */
  unsigned first;
} DppControl;

#define AS_INDEX(enumerator, number, name) INDEX_OF_##enumerator,
enum { DPP_CONTROLS(AS_INDEX) NUM_DPP_CONTROLS };

static DppControl dpp_control_at(const gputd_subtarget *st, unsigned index) {
#define AS_CONTROL(enumerator, number, name) {name, number},
  const DppControl controls[] = {DPP_CONTROLS(AS_CONTROL)};
  return controls[index];
}

static bool takes_number(DppControl control) {
  return control.name[strlen(control.name) - 1] == ':';
}

static void print_dpp_control(Text *out, const gputd_subtarget *st, unsigned bits) {
  if (bits < DPP_ROW_SHL) {
    gt_print_list(out, "quad_perm", bits, 4, 2);
    return;
  }
  unsigned index = NUM_DPP_CONTROLS - 1;
  while (dpp_control_at(st, index).first > bits)
    index--;
  DppControl control = dpp_control_at(st, index);
  gt_text_string(out, control.name);
  if (takes_number(control))
    gt_text_format(out, "%u", bits - control.first);
}

void gt_print_dpp(Text *out, const Walk *walk, const McInst *inst) {
  uint32_t start = out->length;
  if (inst->extension == EXTENSION_DPP8) {
    gt_print_list(out, "dpp8", inst->dpp.control, 8, 3);
  } else if (inst->extension == EXTENSION_DPP) {
    print_dpp_control(out, walk->st, inst->dpp.control);
    gt_text_format(out, " row_mask:0x%x bank_mask:0x%x%s", inst->dpp.row_mask, inst->dpp.bank_mask,
                   inst->flags & MC_BOUND_CTRL ? " bound_ctrl:1" : "");
  } else if (walk->row->kind == KIND_SWAP_LANES) {
    gt_text_string(out, inst->flags & MC_BOUND_CTRL ? "bound_ctrl:1" : "");
  } else {
    return;
  }
  if (inst->flags & MC_FETCH_INACTIVE) {
    print_blank(out, start);
    gt_text_string(out, "fi:1");
  }
}

static bool take_lanes(const char **at, const Walk *walk, unsigned count, unsigned bits,
                       uint32_t *control) {
  const char *start = *at;
  return gt_take_list(at, walk, count, bits, control) == count ||
         gt_reject(walk->reader, start, "expected a list of %u lanes", count);
}

/* Leaves `at` alone if no control is there. */
static bool take_dpp_control(const char **at, const Walk *walk, uint32_t *bits) {
  if (take_key(at, "quad_perm", ':'))
    return take_lanes(at, walk, 4, 2, bits);
  Word name = gt_peek_name(*at);
  const char *next = word_end(name);
  uint32_t number = 0;
  bool is_known = false;
  for (unsigned i = 0; i < NUM_DPP_CONTROLS; i++) {
    DppControl control = dpp_control_at(walk->st, i);
    const char *fixed = control.name + strcspn(control.name, ":");
    if (!words_equal(name, (Word){control.name, (size_t)(fixed - control.name)}))
      continue;
    if (take(&fixed, ":") && !is_known &&
        !(gt_expect_mark(&next, walk->reader, ':') &&
          gt_take_up_to(&next, walk->reader, "this number", *fixed ? 31 : 15, &number)))
      return false;
    is_known = true;
    uint32_t only;
    if (!gt_take_number(&fixed, 31, &only) || only == number) {
      *bits = control.first + (takes_number(control) ? number : 0);
      *at = next;
      return true;
    }
  }
  return !is_known || gt_reject(walk->reader, *at, "this control does not take %u", number);
}

static bool take_mask(const char **at, const Walk *walk, const char *name, uint8_t *mask) {
  uint32_t bits = *mask;
  bool is_read = take_named(at, walk, name, 15, &bits);
  *mask = (uint8_t)bits;
  return is_read;
}

static bool take_dpp_flags(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  uint32_t bit = 0;
  if (!take_named(at, walk, "bound_ctrl", 1, &bit))
    return false;
  if (*at != start) {
    inst->flags |= bit || !bound_ctrl_means_its_number(walk->st) ? MC_BOUND_CTRL : 0;
    return true;
  }
  bool is_read = take_named(at, walk, "fi", 1, &bit);
  inst->flags |= bit ? MC_FETCH_INACTIVE : 0;
  return is_read;
}

bool gt_parse_dpp(const char **at, const Walk *walk, McInst *inst) {
  const char *start = *at;
  if (take_key(at, "dpp8", ':'))
    return take_lanes(at, walk, 8, 3, &inst->dpp.control) &&
           start_extension(start, walk, EXTENSION_DPP8, inst);
  if (!take_dpp_control(at, walk, &inst->dpp.control))
    return false;
  if (*at == start)
    return take_dpp_flags(at, walk, inst) &&
           (*at != start || inst->extension == EXTENSION_DPP8 ||
            (take_mask(at, walk, "row_mask", &inst->dpp.row_mask) &&
             (*at != start || take_mask(at, walk, "bank_mask", &inst->dpp.bank_mask))));
  if (inst->extension == EXTENSION_DPP)
    return gt_reject(walk->reader, start, "DPP takes one control");
  return start_extension(start, walk, EXTENSION_DPP, inst);
}
