/* Functions, blocks and phis. A block is read once something leads to it, which is after all that
 * dominate it. The structurizer finds the constructs again, so of the merge instructions only a
 * loop's matters. */
#include "front/spirv/importer.h"

enum { DEEPEST_CALLS = 64 };

typedef struct Phi {
  Instruction inst;
  const Type *type;
  Scalar *slots;
  uint32_t next_pair; /* Where to look first for the next edge's operand. */
} Phi;

typedef struct Block {
  const Frame *frame; /* An earlier call of the function leaves blocks behind. */
  uint32_t label;
  gputd_block built, latest_source;
  const Loop *loop;
  LIST(Phi) phis;
  struct Block *next; /* To be read. */
} Block;

struct Loop {
  const Loop *outer;
  const Block *header;
  uint32_t merge;
};

/* A block that has no end yet. */
typedef struct Return {
  gputd_block from;
  const Object *result;
} Return;

struct Frame {
  Frame *caller;
  unsigned depth;
  SourceCall source;
  Instruction start, end; /* Of the function. */
  Block *first_waiting, **last_waiting;
  const Block *current; /* NULL where a block has only gone on from another. */
  LIST(Return) returns;
};

SourceCall *gt_sp_source_call(const Importer *im) {
  return &im->frame->source;
}

gputd_block gt_sp_enter_prologue(const Importer *im) {
  gputd_block block = gputd_current_block(im->fe.kernel);
  gputd_set_block(im->fe.kernel, im->prologue);
  return block;
}

static void define(Importer *im, const Object *object) {
  uint32_t id = id_at(im, 2), at = im->shader->ids[id].at;
  expect(im, !at || im->shader->words + at == im->inst, "%%%u is already defined", id);
  im->made[id] = object;
}

/* Edges */

static Instruction label_of(Importer *im, uint32_t label) {
  Instruction inst = definition_of(im->shader, label);
  expect(im,
         inst && opcode_of(inst) == SpvOpLabel && inst > im->frame->start && inst < im->frame->end,
         "%%%u is not a later block of its function", label);
  return inst;
}

static bool may_precede_phi(Instruction inst) {
  uint32_t opcode = opcode_of(inst);
  return opcode == SpvOpLine || opcode == SpvOpNoLine || opcode == SpvOpPhi;
}

static void find_phis(Importer *im, Block *block) {
  Instruction branch = im->inst, label = label_of(im, block->label);
  for (im->inst = label + length_of(label); may_precede_phi(im->inst);
       im->inst += length_of(im->inst))
    if (opcode_of(im->inst) == SpvOpPhi)
      LIST_PUSH(&im->fe.arena, block->phis, (Phi){im->inst, result_type(im), NULL, 0});
  im->inst = branch;
}

static const Loop *loop_around(const Importer *im, uint32_t label) {
  const Loop *loop = im->loop;
  bool leaves = loop && loop->header->frame == im->frame && loop->merge == label;
  return leaves ? loop->outer : loop;
}

static Scalar *add_phis(Importer *im, const Type *type) {
  const uint8_t *widths = gt_sp_slot_widths(im, type);
  Scalar *slots = NEW_UNINITIALIZED(&im->fe.arena, Scalar, type->slots);
  for (uint32_t i = 0; i < type->slots; i++)
    slots[i] = gt_fe_phi(&im->fe, widths[i]);
  return slots;
}

static Block *block_for(Importer *im, uint32_t label) {
  gputd_kernel *kernel = im->fe.kernel;
  label_of(im, label);
  Block *block = (Block *)im->made[label];
  if (block && block->frame == im->frame)
    return block;
  im->made[label] = block = NEW(&im->fe.arena, Block);
  *block = (Block){.frame = im->frame,
                   .label = label,
                   .built = gputd_add_block(kernel),
                   .loop = loop_around(im, label)};
  find_phis(im, block);
  gputd_block source = gputd_current_block(kernel);
  gputd_set_block(kernel, block->built);
  for (uint32_t i = 0; i < block->phis.count; i++)
    block->phis.items[i].slots = add_phis(im, block->phis.items[i].type);
  gputd_set_block(kernel, source);
  *im->frame->last_waiting = block;
  im->frame->last_waiting = &block->next;
  return block;
}

/* What a phi takes from the current block. */
static const Object *incoming(Importer *im, Phi *phi) {
  enum { FIRST_PAIR = 3 };
  Instruction branch = im->inst;
  im->inst = phi->inst;
  uint32_t pairs = (MAX(length_of(phi->inst), FIRST_PAIR) - FIRST_PAIR) / 2, tried = 0, at = 0;
  for (; tried < pairs; tried++) {
    at = FIRST_PAIR + 2 * (phi->next_pair++ % pairs);
    if (phi->inst[at + 1] == im->label)
      break;
  }
  expect(im, tried < pairs, "it has no value for the block %%%u", im->label);
  gt_fe_add_work(&im->fe, 1 + tried / 64);
  const Object *object = object_at(im, at);
  expect(im, object->type->slots == phi->type->slots, "%%%u has another type", phi->inst[at]);
  im->inst = branch;
  return object;
}

static void feed_phis(Importer *im, const Scalar *slots, const Object *object) {
  const Scalar *values = gt_sp_to_slots(im, gt_sp_as_data(im, object));
  gputd_block source = gputd_current_block(im->fe.kernel);
  for (uint32_t i = 0; i < object->type->slots; i++)
    gt_fe_add_incoming(&im->fe, slots[i], source, values[i]);
}

/* The branch itself is still to be built. */
static gputd_block add_edge(Importer *im, uint32_t label) {
  Block *block = block_for(im, label);
  gputd_block source = gputd_current_block(im->fe.kernel);
  for (uint32_t i = 0; block->latest_source != source && i < block->phis.count; i++)
    feed_phis(im, block->phis.items[i].slots, incoming(im, &block->phis.items[i]));
  block->latest_source = source;
  return block->built;
}

/* The structurizer would put a block that leads only out of its loop after that loop, where all the
 * lanes have come together. So the block gets an edge to the header, which no lane takes. */
void gt_sp_stay_in_loop(Importer *im) {
  if (!im->loop || im->is_anchored)
    return;
  Frontend *fe = &im->fe;
  const Block *header = im->loop->header;
  gputd_block source = gputd_current_block(fe->kernel), rest = gputd_add_block(fe->kernel);
  for (uint32_t i = 0; i < header->phis.count; i++) {
    const Phi *phi = &header->phis.items[i];
    for (uint32_t k = 0; k < phi->type->slots; k++)
      gt_fe_add_incoming(fe, phi->slots[k], source,
                         gt_fe_undefined(fe, width_of(fe, phi->slots[k])));
  }
  gputd_build_branch(fe->kernel, (gputd_value)imm(fe, 1, 1), rest, header->built);
  gputd_set_block(fe->kernel, rest);
  im->is_anchored = true;
}

/* Branches. Each returns the label of a block that goes on in the current one, or 0. */

static uint32_t jump(Importer *im, uint32_t label) {
  if (im->shader->ids[label].num_edges != 1) {
    gputd_build_jump(im->fe.kernel, add_edge(im, label));
    return 0;
  }
  Block only = {.label = label};
  find_phis(im, &only);
  for (uint32_t i = 0; i < only.phis.count; i++) {
    const Object *object = incoming(im, &only.phis.items[i]);
    Instruction branch = im->inst;
    im->inst = only.phis.items[i].inst;
    define(im, object);
    im->inst = branch;
  }
  im->loop = loop_around(im, label);
  im->frame->current = NULL;
  return label;
}

static uint32_t branch(Importer *im) {
  Scalar condition = scalar_at(im, 1);
  uint64_t known;
  if (is_known(im, condition, &known))
    return jump(im, id_at(im, known ? 2 : 3));
  gputd_block if_true = add_edge(im, id_at(im, 2)), if_false = add_edge(im, id_at(im, 3));
  gputd_build_branch(im->fe.kernel, (gputd_value)condition, if_true, if_false);
  return 0;
}

static uint32_t build_switch(Importer *im) {
  Scalar selector = scalar_at(im, 1);
  unsigned bits = width_of(&im->fe, selector), step = bits == 64 ? 3 : 2;
  uint32_t otherwise = id_at(im, 2), count = (length_of(im->inst) - 3) / step;
  uint64_t *cases = NEW_UNINITIALIZED(&im->fe.arena, uint64_t, count), known;
  gputd_block *targets = NEW_UNINITIALIZED(&im->fe.arena, gputd_block, count);
  bool is_settled = is_known(im, selector, &known);
  for (uint32_t i = 0, at = 3; i < count; i++, at += step) {
    cases[i] =
        (im->inst[at] | (bits == 64 ? (uint64_t)im->inst[at + 1] << 32 : 0)) & low_mask(bits);
    if (is_settled && cases[i] == known)
      return jump(im, id_at(im, at + step - 1));
    if (!is_settled)
      targets[i] = add_edge(im, id_at(im, at + step - 1));
  }
  if (is_settled || !count)
    return jump(im, otherwise);
  gputd_build_switch(im->fe.kernel, (gputd_value)selector, add_edge(im, otherwise), count, cases,
                     targets);
  return 0;
}

static void begin_loop(Importer *im) {
  uint32_t control = word_at(im, 3);
  if (!im->frame->current)
    return;
  Loop *loop = NEW(&im->fe.arena, Loop);
  *loop = (Loop){im->loop, im->frame->current, id_at(im, 1)};
  im->loop = loop;
  im->is_anchored = true;
  if (control & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask))
    gputd_set_unrolling(im->fe.kernel, control & SpvLoopControlUnrollMask);
}

static void leave_function(Importer *im, const Object *result) {
  Return way_out = {gputd_current_block(im->fe.kernel), result};
  LIST_PUSH(&im->fe.arena, im->frame->returns, way_out);
}

/* Blocks */

/* Returns the label of a block that goes on from it, or 0. */
static uint32_t read_block(Importer *im, Instruction label) {
  im->label = label[1];
  im->is_anchored = false;
  for (im->inst = label + length_of(label);; im->inst += length_of(im->inst)) {
    gt_fe_add_work(&im->fe, 1);
    switch (opcode_of(im->inst)) {
    case SpvOpBranch:
      return jump(im, id_at(im, 1));
    case SpvOpBranchConditional:
      return branch(im);
    case SpvOpSwitch:
      return build_switch(im);
    case SpvOpReturn:
    case SpvOpReturnValue:
      leave_function(im, opcode_of(im->inst) == SpvOpReturn ? NULL : object_at(im, 1));
      return 0;
    case SpvOpUnreachable:
      gputd_build_return(im->fe.kernel);
      return 0;
    case SpvOpLabel:
    case SpvOpFunctionEnd:
      INVALID(im, "the block before it has no end");
    case SpvOpLoopMerge:
      begin_loop(im);
      break;
    case SpvOpSelectionMerge:
    case SpvOpPhi:
      break;
    default: {
      const Object *result = gt_sp_translate(im);
      if (result)
        define(im, result);
    }
    }
  }
}

static void read_blocks_from(Importer *im, Instruction label) {
  for (uint32_t next; (next = read_block(im, label));)
    label = label_of(im, next);
  gt_fe_check_module(&im->fe);
}

static void read_waiting_blocks(Importer *im) {
  for (const Block *block = im->frame->first_waiting; block; block = block->next) {
    gputd_set_block(im->fe.kernel, block->built);
    im->frame->current = block;
    im->loop = block->loop;
    for (uint32_t i = 0; i < block->phis.count; i++) {
      const Phi *phi = &block->phis.items[i];
      im->inst = phi->inst;
      define(im, gt_sp_from_slots(im, phi->type, phi->slots));
    }
    read_blocks_from(im, definition_of(im->shader, block->label));
  }
}

/* Functions */

static Frame *new_frame(Importer *im, uint32_t function) {
  Instruction inst = definition_of(im->shader, function);
  expect(im, inst && opcode_of(inst) == SpvOpFunction, "%%%u is not a function", function);
  Frame *frame = NEW(&im->fe.arena, Frame);
  *frame = (Frame){.caller = im->frame,
                   .depth = im->frame ? im->frame->depth + 1 : 0,
                   .source = {function, 0, im->location, !im->frame},
                   .start = inst,
                   .end = im->shader->words + im->shader->ids[function].end_at,
                   .last_waiting = &frame->first_waiting};
  for (const Frame *caller = im->frame; caller; caller = caller->caller)
    expect(im, caller->source.function != function, "the function %%%u calls itself", function);
  if (frame->depth > DEEPEST_CALLS)
    TOO_LARGE(im, "calls nest more than %d deep", DEEPEST_CALLS);
  return frame;
}

/* Moves the frame's start to its first label. */
static void pass_arguments(Importer *im, Frame *frame, uint32_t first) {
  Instruction call = im->inst;
  for (; opcode_of(frame->start) != SpvOpLabel; frame->start += length_of(frame->start)) {
    expect(im, frame->start < frame->end, "the function has no body");
    gt_fe_add_work(&im->fe, 1);
    if (opcode_of(frame->start) != SpvOpFunctionParameter)
      continue;
    const Object *argument = object_at(im, first++);
    im->inst = frame->start;
    define(im, argument);
    im->inst = call;
  }
}

/* Building goes on where the returns meet. */
static const Object *join_returns(Importer *im, const Frame *frame, const Type *type) {
  gputd_kernel *kernel = im->fe.kernel;
  const Return *returns = frame->returns.items;
  bool is_void = type->kind == KIND_VOID;
  for (uint32_t i = 0; !is_void && i < frame->returns.count; i++)
    expect(im, returns[i].result && returns[i].result->type->slots == type->slots,
           "the function returns another type");
  if (frame->returns.count == 1) {
    gputd_set_block(kernel, returns->from);
    return is_void ? NULL : returns->result;
  }
  gputd_block join = gputd_add_block(kernel);
  gputd_set_block(kernel, join);
  const Scalar *slots = frame->returns.count && !is_void ? add_phis(im, type) : NULL;
  for (uint32_t i = 0; i < frame->returns.count; i++) {
    gputd_set_block(kernel, returns[i].from);
    if (slots)
      feed_phis(im, slots, returns[i].result);
    gputd_build_jump(kernel, join);
  }
  gputd_set_block(kernel, join);
  return is_void ? NULL : slots ? gt_sp_from_slots(im, type, slots) : gt_sp_filled(im, type, false);
}

const Object *gt_sp_call(Importer *im, uint32_t function, uint32_t first) {
  Instruction call = im->inst;
  const Loop *loop = im->loop;
  uint32_t label = im->label, line = im->line;
  const char *file = im->file;
  Frame *frame = new_frame(im, function);
  const Type *type = gt_sp_type(im, frame->start[1]);
  pass_arguments(im, frame, first);
  im->frame = frame;
  read_blocks_from(im, frame->start);
  read_waiting_blocks(im);
  im->frame = frame->caller;
  im->inst = call;
  im->loop = loop;
  im->label = label;
  im->file = file;
  im->line = line;
  im->is_anchored = false;
  gputd_use_location(im->fe.kernel, im->location = frame->source.call);
  return join_returns(im, frame, type);
}

/* Guards */

Guard gt_sp_begin_guard(Importer *im, Scalar condition) {
  gputd_kernel *kernel = im->fe.kernel;
  gputd_block fork = gputd_current_block(kernel), inside = gputd_add_block(kernel);
  Guard guard = {fork, gputd_add_block(kernel)};
  gputd_build_branch(kernel, (gputd_value)condition, inside, guard.join);
  gputd_set_block(kernel, inside);
  return guard;
}

void gt_sp_end_guard(Importer *im, Guard guard, ScalarSpan values) {
  Frontend *fe = &im->fe;
  if (!guard.fork)
    return;
  gputd_block inside = gputd_current_block(fe->kernel);
  gputd_build_jump(fe->kernel, guard.join);
  gputd_set_block(fe->kernel, guard.join);
  for (uint64_t i = 0; i < values.count; i++) {
    Scalar phi = gt_fe_phi(fe, values.bits);
    gt_fe_add_incoming(fe, phi, inside, values.scalars[i]);
    gt_fe_add_incoming(fe, phi, guard.fork, imm(fe, values.bits, 0));
    values.scalars[i] = phi;
  }
}
