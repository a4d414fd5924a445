/* A function's blocks, phis and branches. Blocks are built in reverse post-order, so that operands
 * come before their uses. They stay open until the phis have their operands, because making one may
 * add code to the block that it comes from. */
#include "front/llvm/importer.h"

typedef struct SourceBlock {
  LLVMBasicBlockRef source;
  gputd_block first, last; /* Calls and expansions add blocks between. `last` is 0 until built. */
  unsigned unvisited;      /* Successors that the search for the order has yet to see. */
  uint32_t position;       /* In post-order. */
  bool may_repeat;
} SourceBlock;

/* The reachable blocks of a function, in post-order. All its calls in a kernel share this. */
typedef struct FunctionBody {
  LIST(SourceBlock *) blocks;
  bool is_being_built;
} FunctionBody;

static SourceBlock *block_of(const Importer *im, LLVMBasicBlockRef source) {
  return map_get(&im->values, source);
}

/* Nothing throws on a GPU, so an invoke is a call and a jump. */
static unsigned count_successors(LLVMBasicBlockRef block) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
  return LLVMIsAInvokeInst(end) ? 1 : LLVMGetNumSuccessors(end);
}

static SourceBlock *discover(Importer *im, LLVMBasicBlockRef source) {
  SourceBlock *block = NEW(&im->fe.arena, SourceBlock);
  block->source = source;
  block->unvisited = count_successors(source);
  map_put(&im->values, source, block);
  return block;
}

static void find_order(Importer *im, FunctionBody *body, LLVMValueRef function) {
  LIST(SourceBlock *) path = {0};
  LIST_PUSH(&im->fe.arena, path, discover(im, LLVMGetEntryBasicBlock(function)));
  while (path.count) {
    SourceBlock *block = LIST_LAST(path);
    if (!block->unvisited) {
      block->position = body->blocks.count;
      LIST_PUSH(&im->fe.arena, body->blocks, block);
      path.count--;
      continue;
    }
    LLVMBasicBlockRef next =
        LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block->source), --block->unvisited);
    if (!block_of(im, next))
      LIST_PUSH(&im->fe.arena, path, discover(im, next));
  }
}

/* Any cycle through a block has an edge that leads up the post-order, across that block or from it.
 */
static void find_repeating_blocks(const Importer *im, const FunctionBody *body) {
  uint32_t end = 0;
  for (uint32_t i = 0; i < body->blocks.count; i++) {
    SourceBlock *block = body->blocks.items[i];
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block->source);
    for (unsigned s = count_successors(block->source); s-- > 0;)
      end = MAX(end, block_of(im, LLVMGetSuccessor(jump, s))->position + 1);
    block->may_repeat = i < end;
  }
}

static FunctionBody *body_of(Importer *im, LLVMValueRef function) {
  const char *key = (const char *)function + 1; /* Its own address is its key as an operand. */
  FunctionBody *body = map_get(&im->values, key);
  if (!body) {
    body = NEW(&im->fe.arena, FunctionBody);
    find_order(im, body, function);
    if (gt_ll_function_info(im, function)->allocates)
      find_repeating_blocks(im, body);
    map_put(&im->values, key, body);
  }
  return body;
}

bool gt_ll_is_being_built(Importer *im, LLVMValueRef function) {
  return body_of(im, function)->is_being_built;
}

bool gt_ll_may_repeat(const Importer *im, LLVMValueRef inst) {
  return block_of(im, LLVMGetInstructionParent(inst))->may_repeat;
}

bool gt_ll_is_imported(const Importer *im, LLVMValueRef inst) {
  const SourceBlock *block = block_of(im, LLVMGetInstructionParent(inst));
  return block && block->last;
}

/* What is built from now on comes from this instruction. */
static inline void set_location(Importer *im, LLVMValueRef inst) {
  if (!im->has_debug_info)
    return;
  im->located = inst;
  gputd_use_location(im->fe.kernel, gt_ll_location_of(im, inst));
}

/* Phis */

/* The search for a provenance may build a constant expression. That goes in the entry block, since
 * no code may precede a phi. */
static const FrontValue *import_phi(Importer *im, LLVMValueRef phi, const SourceBlock *entry) {
  const FrontType *type = type_of(im, phi);
  Provenance provenance = {0};
  if (has_provenance(type)) {
    gputd_block current = gputd_current_block(im->fe.kernel);
    gputd_set_block(im->fe.kernel, entry->last);
    provenance = gt_ll_phi_provenance(im, phi);
    gputd_set_block(im->fe.kernel, current);
  }
  return gt_fe_value_phi(&im->fe, packs_into_dwords(type) ? gt_fe_dwords_type(&im->fe, type) : type,
                         provenance);
}

/* A phi's own address is the key of its value. */
static const char *key_of_dwords(LLVMValueRef phi) {
  return (const char *)phi + 1;
}

/* Returns the first instruction after them. Only then can code take packed vectors apart. */
static LLVMValueRef import_phis(Importer *im, const SourceBlock *block, const SourceBlock *entry) {
  LLVMValueRef first = LLVMGetFirstInstruction(block->source), end = first;
  bool has_packed = false;
  for (; LLVMIsAPHINode(end); end = LLVMGetNextInstruction(end)) {
    set_location(im, end);
    map_put(&im->values, end, import_phi(im, end, entry));
    has_packed |= packs_into_dwords(type_of(im, end));
    gt_fe_add_work(&im->fe, 1);
  }
  for (LLVMValueRef phi = first; has_packed && phi != end; phi = LLVMGetNextInstruction(phi)) {
    if (packs_into_dwords(type_of(im, phi))) {
      const FrontValue *dwords = raw_value_of(im, phi);
      map_put(&im->values, key_of_dwords(phi), dwords);
      map_put(&im->values, phi, gt_fe_bit_cast(&im->fe, type_of(im, phi), scalars_of(dwords)));
    }
  }
  return end;
}

static void complete_phis(Importer *im, const SourceBlock *block) {
  for (LLVMValueRef phi = LLVMGetFirstInstruction(block->source); LLVMIsAPHINode(phi);
       phi = LLVMGetNextInstruction(phi)) {
    set_location(im, phi);
    const FrontValue *value = raw_value_of(im, phi);
    if (packs_into_dwords(value->type))
      value = map_get(&im->values, key_of_dwords(phi));
    for (unsigned i = 0, count = LLVMCountIncoming(phi); i < count; i++) {
      const SourceBlock *from = block_of(im, LLVMGetIncomingBlock(phi, i));
      if (from) {
        gputd_set_block(im->fe.kernel, from->last);
        gt_fe_add_incoming_value(&im->fe, value, raw_value_of(im, LLVMGetIncomingValue(phi, i)));
      }
    }
  }
}

/* Blocks */

static void build_block(Importer *im, SourceBlock *block, const SourceBlock *entry) {
  LLVMValueRef end = LLVMGetBasicBlockTerminator(block->source);
  uint64_t count = 1;
  gputd_set_block(im->fe.kernel, block->first);
  for (LLVMValueRef inst = import_phis(im, block, entry); inst != end;
       inst = LLVMGetNextInstruction(inst), count++) {
    set_location(im, inst);
    const FrontValue *result = gt_ll_import_operation(im, inst, LLVMGetInstructionOpcode(inst));
    if (result)
      map_put(&im->values, inst, result);
  }
  LLVMOpcode opcode = LLVMGetInstructionOpcode(end);
  if (opcode == LLVMIndirectBr)
    REFUSE(&im->fe, "indirectbr is not supported");
  if (opcode == LLVMCallBr)
    REFUSE(&im->fe, "inline assembly, or any other callbr, is not supported");
  if (opcode == LLVMInvoke) {
    set_location(im, end);
    const FrontValue *result = gt_ll_import_call(im, end);
    if (result)
      map_put(&im->values, end, result);
  } else if (opcode != LLVMRet && opcode != LLVMBr && opcode != LLVMSwitch &&
             opcode != LLVMUnreachable)
    REFUSE(&im->fe, "exception handling is not supported");
  block->last = gputd_current_block(im->fe.kernel);
  gt_fe_add_work(&im->fe, count);
}

static gputd_block successor(const Importer *im, LLVMValueRef terminator, unsigned index) {
  return block_of(im, LLVMGetSuccessor(terminator, index))->first;
}

/* If the default is unreachable, the last case takes its place and needs no test. */
static gputd_block default_target(const Importer *im, LLVMValueRef inst) {
  LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetSuccessor(inst, 0));
  bool is_impossible = LLVMGetInstructionOpcode(first) == LLVMUnreachable;
  return successor(im, inst, is_impossible ? LLVMGetNumSuccessors(inst) - 1 : 0);
}

/* A switch on a wide integer becomes one on the index of the case that it equals. */
static void build_switch(Importer *im, LLVMValueRef inst) {
  Frontend *fe = &im->fe;
  unsigned count = LLVMGetNumSuccessors(inst) - 1;
  uint64_t *cases = NEW_UNINITIALIZED(&fe->arena, uint64_t, count);
  gputd_block *targets = NEW_UNINITIALIZED(&fe->arena, gputd_block, count);
  Scalar value = scalar_operand(im, inst, 0);
  Scalar key = is_wide(value) ? imm(fe, 32, count) : value;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef label = LLVMGetSwitchCaseValue(inst, i + 1);
    targets[i] = successor(im, inst, i + 1);
    cases[i] = is_wide(value) ? i : LLVMConstIntGetZExtValue(label);
    if (is_wide(value)) {
      Scalar matches = binary(fe, GPUTD_OP_IEQ, value, raw_value_of(im, label)->scalars[0]);
      key = select_if(fe, matches, imm(fe, 32, i), key);
    }
  }
  gputd_build_switch(fe->kernel, (gputd_value)key, default_target(im, inst), count, cases, targets);
}

static void build_branch(Importer *im, LLVMValueRef inst) {
  if (!LLVMIsConditional(inst)) {
    gputd_build_jump(im->fe.kernel, successor(im, inst, 0));
    return;
  }
  Scalar condition = raw_value_of(im, LLVMGetCondition(inst))->scalars[0];
  gputd_build_branch(im->fe.kernel, (gputd_value)condition, successor(im, inst, 0),
                     successor(im, inst, 1));
}

typedef struct ReturnSite {
  gputd_block block;
  const FrontValue *value; /* NULL for void. */
} ReturnSite;

typedef LIST(ReturnSite) ReturnSites;

static void end_block(Importer *im, const SourceBlock *block, ReturnSites *returns) {
  LLVMValueRef inst = LLVMGetBasicBlockTerminator(block->source);
  gputd_set_block(im->fe.kernel, block->last);
  set_location(im, inst);
  switch (LLVMGetInstructionOpcode(inst)) {
  case LLVMBr:
    build_branch(im, inst);
    return;
  case LLVMInvoke:
    gputd_build_jump(im->fe.kernel, successor(im, inst, 0));
    return;
  case LLVMSwitch:
    build_switch(im, inst);
    return;
  case LLVMRet: {
    const FrontValue *value = LLVMGetNumOperands(inst) ? raw_operand(im, inst, 0) : NULL;
    LIST_PUSH(&im->fe.arena, *returns, (ReturnSite){block->last, value});
    return;
  }
  default:
    gputd_build_return(im->fe.kernel);
  }
}

static const FrontValue *join_returns(Frontend *fe, const ReturnSites *returns,
                                      const FrontType *type) {
  if (returns->count == 1) {
    gputd_set_block(fe->kernel, returns->items[0].block);
    return returns->items[0].value;
  }
  gputd_block join = gputd_add_block(fe->kernel);
  gputd_set_block(fe->kernel, join);
  if (!returns->count)
    return gt_fe_filled(fe, type, false);
  Provenance provenance = {.is_null_or_undef = true};
  for (uint32_t i = 0; i < returns->count && has_provenance(type); i++)
    provenance = gt_fe_merge_provenance(provenance, returns->items[i].value->provenance);
  const FrontValue *result = gt_fe_value_phi(fe, type, provenance);
  for (uint32_t i = 0; i < returns->count; i++) {
    gputd_set_block(fe->kernel, returns->items[i].block);
    if (type->count)
      gt_fe_add_incoming_value(fe, result, returns->items[i].value);
    gputd_build_jump(fe->kernel, join);
  }
  gputd_set_block(fe->kernel, join);
  return result;
}

static const FrontValue *build_body(Importer *im, LLVMValueRef function) {
  FunctionBody *body = body_of(im, function);
  if (body->is_being_built)
    REFUSE(&im->fe, "its call of '%s' is recursive, and this target has no calls",
           name_of(function));
  LLVMValueRef caller = im->subject;
  im->subject = function;
  body->is_being_built = true;
  gt_ll_enter_nested(im);

  SourceBlock **blocks = body->blocks.items, *entry = LIST_LAST(body->blocks);
  for (uint32_t i = body->blocks.count; i-- > 0;) {
    blocks[i]->first =
        blocks[i] == entry ? gputd_current_block(im->fe.kernel) : gputd_add_block(im->fe.kernel);
    blocks[i]->last = 0;
  }
  for (uint32_t i = body->blocks.count; i-- > 0;)
    build_block(im, blocks[i], entry);
  for (uint32_t i = body->blocks.count; i-- > 0;)
    complete_phis(im, blocks[i]);
  ReturnSites returns = {0};
  for (uint32_t i = body->blocks.count; i-- > 0;)
    end_block(im, blocks[i], &returns);
  const FrontType *type = import_type(im, LLVMGetReturnType(LLVMGlobalGetValueType(function)));
  const FrontValue *result = join_returns(&im->fe, &returns, type);

  im->depth--;
  body->is_being_built = false;
  im->subject = caller;
  return result;
}

const FrontValue *gt_ll_import_body(Importer *im, LLVMValueRef function) {
  if (!im->has_debug_info)
    return build_body(im, function);
  LLVMValueRef call = im->located;
  if (!call) {
    gt_ll_import_source_range(im, function);
    return build_body(im, function);
  }
  gputd_location outer = im->inlined_at;
  im->inlined_at = gt_ll_location_of(im, call);
  const FrontValue *result = build_body(im, function);
  im->inlined_at = outer;
  set_location(im, call);
  return result;
}
