/* Runs a wave, one issue group at a time: a bundle, a pair or a single line. Every line of a group
 * reads its sources before any writes its result. */
#include "isa/simt/groups.h"
#include "sim/simt/wave.h"

#include <assert.h>
#include <inttypes.h>

/* What a line gives, until its group is over. */
typedef struct LineResults {
  Lanes result[CHANNELS];
  uint64_t carries;
} LineResults;

/* Sources */

static void fill(const Wave *wave, Lanes *out, uint32_t value) {
  for (unsigned lane = 0; lane < wave->dispatch->num_lanes; lane++)
    out->of[lane] = value;
}

static const Lanes *take_from_queue(Wave *wave) {
  const Lanes *oldest = &wave->queue.items[wave->queue_head++];
  if (wave->queue_head == wave->queue.count)
    wave->queue_head = wave->queue.count = 0;
  return oldest;
}

/* The dwords of an operand, where they are or else in `room`. */
static const Lanes *read_operand(Wave *wave, McOperand operand, Lanes *room) {
  if (operand.kind == MC_REG)
    return &wave->registers[operand.reg];
  if (operand.kind == MC_FORWARDED)
    return &wave->forwarded[operand.reg];
  if (operand.kind == MC_QUEUE)
    return take_from_queue(wave);
  if (operand.kind == MC_ID) {
    gt_read_id(wave, operand.reg, room);
    return room;
  }
  for (unsigned i = 0; i < operand.dwords; i++) {
    uint32_t value = i < 2 ? (uint32_t)(operand.imm >> 32 * i) : 0;
    if (operand.kind == MC_ARGUMENT)
      memcpy(&value, wave->dispatch->arguments + 4 * (size_t)(operand.reg + i), sizeof value);
    fill(wave, &room[i], value);
  }
  return room;
}

static const Lanes *read_source(Wave *wave, const McInst *line, unsigned index, Lanes *room) {
  McOperand operand = line->uses[index];
  const Lanes *source = read_operand(wave, operand, room);
  if (!operand.mods)
    return source;
  uint32_t sign = line->pattern->row->uses[index] == TYPE_F16 ? 1U << 15 : 1U << 31;
  uint32_t cleared = operand.mods & MOD_ABS ? sign : 0;
  uint32_t flipped = operand.mods & MOD_NEG ? sign : 0;
  memmove(room, source, operand.dwords * sizeof *room);
  Lanes *top = &room[operand.dwords - 1];
  for (unsigned lane = 0; lane < wave->dispatch->num_lanes; lane++)
    top->of[lane] = (top->of[lane] & ~cleared) ^ flipped;
  return room;
}

/* In a bundle, the last line of an instruction names a double's low dword, and the first its high.
 */
static const Lanes *join_double(Wave *wave, const McInst *first, const McInst *last, unsigned index,
                                Lanes *room) {
  room[0] = *read_source(wave, last, index, &room[2]);
  room[1] = *read_source(wave, first, index, &room[2]);
  return room;
}

static const Lanes *read_predicate(const Wave *wave, const McInst *line, Lanes *room) {
  for (unsigned lane = 0; lane < wave->dispatch->num_lanes; lane++)
    room->of[lane] = wave->predicates[line->predicate] >> lane & 1;
  return room;
}

/* Instructions */

static void wait_at_barrier(Wave *wave) {
  if (!wave->active)
    return;
  gt_barrier_arrive(&wave->state, wave->active, wave->line);
  gt_barrier_wait(&wave->state);
}

/* The instruction is written from `first` to `last`. */
static void evaluate(Wave *wave, const McInst *first, const McInst *last, LineResults *outcome) {
  const Pattern *pattern = first->pattern;
  Lanes rooms[MAX_SOURCES][CHANNELS];
  Operands operands = {.result = outcome->result, .carries = wave->carries};
  for (unsigned i = 0; i < MAX_SOURCES; i++) {
    if (pattern->in_bundle && pattern->source_dwords[i] == 2)
      operands.sources[i] = join_double(wave, first, last, i, rooms[i]);
    else if (first->uses[i].kind)
      operands.sources[i] = read_source(wave, first, i, rooms[i]);
  }
  if (pattern->reads_predicate)
    operands.sources[0] = read_predicate(wave, first, rooms[0]);
  Operation operation = operation_of(first);
  if (traits_of(pattern) & TAKES_IMAGE)
    gt_access_image(wave, first, &operands);
  else if (traits_of(pattern) & ACCESSES)
    gt_access_memory(wave, first, &operands);
  else if (operation == DO_BARRIER)
    wait_at_barrier(wave);
  else if (operation != DO_FENCE)
    gt_compute_lanes(wave->dispatch, pattern->row, &operands);
  outcome->carries = operands.carries;
}

static uint64_t true_lanes(const Wave *wave, const Lanes *truths) {
  uint64_t lanes = 0;
  for (unsigned lane = 0; lane < wave->dispatch->num_lanes; lane++)
    lanes |= (uint64_t)(truths->of[lane] != 0) << lane;
  return lanes;
}

static void write_flags(const Wave *wave, uint64_t *flags, uint64_t value) {
  *flags = (*flags & ~wave->active) | (value & wave->active);
}

static void write_register(Wave *wave, uint32_t number, const Lanes *value) {
  assert(number < wave->dispatch->num_dwords && "the checker bounds registers");
  Lanes *reg = &wave->registers[number];
  if (wave->active == wave->state.lanes) {
    memcpy(reg, value, wave->dispatch->num_lanes * sizeof *reg->of);
    return;
  }
  FOR_EACH_LANE (lane, wave->active)
    reg->of[lane] = value->of[lane];
}

static void commit(Wave *wave, const McInst *line, const Lanes *result, uint64_t carries) {
  const Pattern *pattern = line->pattern;
  for (unsigned i = 0; line->defs[0].kind == MC_REG && i < line->defs[0].dwords; i++)
    write_register(wave, line->defs[0].reg + i, &result[i]);
  if (pattern->sets_predicate)
    write_flags(wave, &wave->predicates[line->predicate], true_lanes(wave, result));
  if (traits_of(pattern) & SETS_CARRY)
    write_flags(wave, &wave->carries, carries);
  if (has_flag(pattern, SETS_MASK))
    wave->clause_mask = true_lanes(wave, result);
  if (has_flag(pattern, QUEUES_RESULT))
    LIST_PUSH(&wave->dispatch->launch->run_arena, wave->queue, *result);
}

/* Groups */

/* Returns the number of instructions. */
static unsigned issue(Wave *wave, const McInst *lines, unsigned count) {
  const Isa *isa = wave->dispatch->isa;
  assert(count <= MAX_SLOTS && "the checker bounds bundles and pairs");
  LineResults outcomes[MAX_SLOTS];
  const LineResults *outcome_of[MAX_SLOTS];
  unsigned instructions = 0;
  for (unsigned i = 0, span; i < count; i += span, instructions++) {
    span = gt_instruction_lines(isa, &lines[i], count - i);
    wave->culprit = wave->line + i;
    evaluate(wave, &lines[i], &lines[i + span - 1], &outcomes[i]);
    for (unsigned part = 0; part < span; part++)
      outcome_of[i + part] = &outcomes[i];
  }
  const uint8_t *slots = &wave->dispatch->slots[wave->line];
  for (unsigned i = 0; i < count; i++) {
    const Pattern *pattern = lines[i].pattern;
    /* A double goes to an even slot and the next. */
    unsigned dword = pattern->in_bundle && pattern->result_dwords == 2 ? slots[i] % 2 : 0;
    const Lanes *result = &outcome_of[i]->result[dword];
    commit(wave, &lines[i], result, outcome_of[i]->carries);
    if (pattern->in_bundle)
      wave->forwarded[slots[i]] = *result;
  }
  return instructions;
}

static void describe_line(const Wave *wave, uint32_t index, Text *out) {
  const Dispatch *dispatch = wave->dispatch;
  const McInst *line = &dispatch->listed->insts[index];
  gt_text_format(out, "%s, line %u: ", dispatch->listed->info.name, line->line);
  gt_simt_print(out, dispatch->isa, dispatch->listed, line);
}

uint64_t gt_locate_line(const WaveState *state, Text *out) {
  describe_line((const Wave *)state, ((const Wave *)state)->culprit, out);
  return 0;
}

/* With the result of the first active lane. */
static void trace(const Wave *wave, unsigned count) {
  gputd_sim_launch *launch = wave->dispatch->launch;
  Text *text = &wave->dispatch->trace;
  const uint32_t *group = wave->state.group->id;
  for (uint32_t index = wave->line; index < wave->line + count; index++) {
    McOperand result = wave->dispatch->listed->insts[index].defs[0];
    text->length = 0;
    gt_text_format(text, "%u,%u,%u wave %u ", group[0], group[1], group[2], wave->state.index);
    describe_line(wave, index, text);
    gt_text_format(text, " ; lanes 0x%" PRIx64, wave->active);
    for (unsigned i = 0; wave->active && result.kind == MC_REG && i < result.dwords; i++)
      gt_text_format(text, "%s0x%x", i ? " " : ", the first gets ",
                     wave->registers[result.reg + i].of[count_trailing_zeros(wave->active)]);
    launch->tracer(launch->tracer_context, text->data);
  }
}

static unsigned step(Wave *wave) {
  const Dispatch *dispatch = wave->dispatch;
  assert(wave->next_line < dispatch->listed->num_insts && "a checked kernel ends in DO_END");
  wave->line = wave->culprit = wave->next_line;
  const McInst *line = &dispatch->listed->insts[wave->line];
  unsigned count = group_size(line), instructions = 1;
  wave->next_line += count;
  if (!line->pattern->in_bundle) {
    wave->active &= wave->clause_mask;
    wave->clause_mask = UINT64_MAX;
  }
  uint64_t lanes = wave->active;
  if (traits_of(line->pattern) & CONTROLS)
    gt_control_lanes(wave, line);
  else
    instructions = issue(wave, line, count);
  record_step(&wave->state, wave->line, lanes, wave->next_line != wave->line + count);
  if (dispatch->launch->tracer)
    trace(wave, count);
  if (dispatch->isa->first[DO_ENDIF])
    gt_reconverge(wave);
  return instructions;
}

uint64_t gt_run_listing(WaveState *state, uint64_t steps) {
  uint64_t done = 0;
  while (done < steps && state->status == WAVE_RUNNING)
    done += step((Wave *)state);
  return MIN(done, steps);
}
