/* The line table. As an assembler would, it has one sequence for each section of code.
 * Source: DWARF 5, section 6.2. */
#include "object/dwarf/encoding.h"

enum {
  DW_LNS_advance_pc = 2,
  DW_LNS_advance_line = 3,
  DW_LNS_set_file = 4,
  DW_LNS_set_column = 5,
  DW_LNS_negate_stmt = 6,
  DW_LNS_set_prologue_end = 10
};
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address = 2 };
enum { DW_LNCT_path = 1, DW_LNCT_directory_index = 2 };
enum { ADDRESS_STEP = 4, LINE_BASE = -5, LINE_RANGE = 14, OPCODE_BASE = 13 };

/* ---- Rows ---- */

static bool is_same_place(LineRow a, LineRow b) {
  return a.file == b.file && a.line == b.line && a.column == b.column;
}

/* As in LLVM, a statement starts where the line changes, and line 0 keeps the last row's file. */
LineRows gt_line_rows(Dwarf *dwarf, const McKernel *kernel) {
  LineRows rows = {0};
  LineRow last = {0}, statement = {0};
  bool is_in_prologue = true;
  for (uint32_t i = 0; i < kernel->num_insts; i++) {
    if (!has_bytes(kernel, i))
      continue;
    Location at = source_location(dwarf->sources, kernel->locations[i]);
    LineRow row = {i,       at.line ? gt_file_number(dwarf, at.file) : last.file,
                   at.line, MIN(at.column, UINT16_MAX),
                   false,   false};
    if (rows.count && is_same_place(row, last))
      continue;
    row.ends_prologue = is_in_prologue && row.line && kernel->locations[i] != kernel->opening;
    row.is_statement = row.ends_prologue ||
                       (row.line && (row.line != statement.line || row.file != statement.file));
    is_in_prologue &= !row.ends_prologue;
    statement = row.line ? row : statement;
    LIST_PUSH(dwarf->arena, rows, row);
    last = row;
  }
  return rows;
}

/* ---- The program ---- */

/* The registers of DWARF's state machine. */
typedef struct LineState {
  DebugSection *out;
  uint64_t address;
  LineRow row;
} LineState;

static void put_extended(DebugSection *out, unsigned opcode, unsigned operand_bytes) {
  put_byte(out, 0);
  gt_put_unsigned(out, 1 + operand_bytes);
  put_byte(out, opcode);
}

static void put_standard(DebugSection *out, unsigned opcode, uint64_t operand) {
  put_byte(out, opcode);
  gt_put_unsigned(out, operand);
}

/* One special opcode adds the row, and makes those steps that are small enough. */
static void put_steps(DebugSection *out, uint64_t steps, int64_t lines) {
  if (lines < LINE_BASE || lines >= LINE_BASE + LINE_RANGE) {
    put_byte(out, DW_LNS_advance_line);
    gt_put_signed(out, lines);
    lines = 0;
  }
  unsigned opcode = OPCODE_BASE + (unsigned)(lines - LINE_BASE);
  if (steps > (UINT8_MAX - opcode) / LINE_RANGE) {
    put_standard(out, DW_LNS_advance_pc, steps);
    steps = 0;
  }
  put_byte(out, opcode + (unsigned)steps * LINE_RANGE);
}

static void put_row(LineState *state, uint64_t address, LineRow row) {
  DebugSection *out = state->out;
  assert(address >= state->address && "code is in ascending order");
  if (row.file != state->row.file)
    put_standard(out, DW_LNS_set_file, row.file);
  if (row.column != state->row.column)
    put_standard(out, DW_LNS_set_column, row.column);
  if (row.is_statement != state->row.is_statement)
    put_byte(out, DW_LNS_negate_stmt);
  if (row.ends_prologue)
    put_byte(out, DW_LNS_set_prologue_end);
  put_steps(out, (address - state->address) / ADDRESS_STEP, (int64_t)row.line - state->row.line);
  *state = (LineState){out, address, row};
}

/* For the code from `next` on that shares its section. Returns the first that does not. */
static uint32_t put_sequence(Dwarf *dwarf, DebugSection *out, uint32_t next) {
  const PlacedCode *first = &dwarf->codes[next];
  LineState state = {out, first->offset, {.file = 1, .line = 1, .is_statement = true}};
  put_extended(out, DW_LNE_set_address, ADDRESS_BYTES);
  gt_put_address(out, next);
  for (; next < dwarf->num_codes && dwarf->codes[next].section == first->section; next++) {
    const PlacedCode *code = &dwarf->codes[next];
    LineRows rows = gt_line_rows(dwarf, code->kernel);
    for (uint32_t i = 0; i < rows.count; i++)
      put_row(&state, code->offset + inst_offset(code->kernel, rows.items[i].inst), rows.items[i]);
  }
  put_standard(out, DW_LNS_advance_pc, (first->section_bytes - state.address) / ADDRESS_STEP);
  put_extended(out, DW_LNE_end_sequence, 0);
  return next;
}

/* ---- The header ---- */

/* Returns the index of each file's directory. The first is the unit's. */
static const uint32_t *put_directories(const Dwarf *dwarf, DebugSection *out) {
  IndexList directories = {0};
  uint32_t *indexes = NEW_ARRAY(dwarf->arena, uint32_t, dwarf->files.count);
  for (uint32_t i = 0; i < dwarf->files.count; i++) {
    uint32_t directory = source_file(dwarf->sources, dwarf->files.items[i]).directory;
    while (directory && indexes[i] < directories.count &&
           directories.items[indexes[i]] != directory)
      indexes[i]++;
    if (indexes[i] == directories.count)
      LIST_PUSH(dwarf->arena, directories, directory);
  }
  static const uint8_t format[] = {1, DW_LNCT_path, DW_FORM_string};
  gt_text_bytes(&out->bytes, format, sizeof format);
  gt_put_unsigned(out, directories.count);
  for (uint32_t i = 0; i < directories.count; i++)
    gt_put_string(out, source_string(dwarf->sources, directories.items[i]));
  return indexes;
}

static void put_files(const Dwarf *dwarf, DebugSection *out) {
  static const uint8_t format[] = {2, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index,
                                   DW_FORM_udata};
  const uint32_t *directories = put_directories(dwarf, out);
  gt_text_bytes(&out->bytes, format, sizeof format);
  gt_put_unsigned(out, dwarf->files.count);
  for (uint32_t i = 0; i < dwarf->files.count; i++) {
    gt_put_string(out, file_name(dwarf->sources, dwarf->files.items[i]));
    gt_put_unsigned(out, directories[i]);
  }
}

static void put_header(const Dwarf *dwarf, DebugSection *out) {
  static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
  gt_put_fixed(out, DWARF_VERSION, 2);
  put_byte(out, ADDRESS_BYTES);
  put_byte(out, 0); /* No segments. */
  uint32_t start = gt_start_length(out);
  put_byte(out, ADDRESS_STEP);
  put_byte(out, 1); /* Operations in an instruction. */
  put_byte(out, 1); /* A row is a statement at first. */
  put_byte(out, (uint8_t)LINE_BASE);
  put_byte(out, LINE_RANGE);
  put_byte(out, OPCODE_BASE);
  gt_text_bytes(&out->bytes, operand_counts, sizeof operand_counts);
  put_files(dwarf, out);
  gt_end_length(out, start);
}

/* The program is made first, since it finds the files that the header lists. */
void gt_write_debug_line(Dwarf *dwarf) {
  DebugSection program = {.bytes = {.arena = dwarf->arena}}, *out = &dwarf->sections[DEBUG_LINE];
  for (uint32_t next = 0; next < dwarf->num_codes;)
    next = put_sequence(dwarf, &program, next);
  uint32_t start = gt_start_length(out);
  put_header(dwarf, out);
  out->references = program.references;
  for (uint32_t i = 0; i < out->references.count; i++)
    out->references.items[i].offset += out->bytes.length;
  gt_text_bytes(&out->bytes, program.bytes.data, program.bytes.length);
  gt_end_length(out, start);
}
