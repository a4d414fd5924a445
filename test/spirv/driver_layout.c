/* A shader finds its inputs at every kind of place, behind descriptors that a driver has made.
 * REQUIRES: glslang
 * RUN: glslangValidator -V %S/Inputs/placed.comp -o %t.spv
 * RUN: spirv-driver_layout < %t.spv
 */
#include "unit.h"

#include <gputd/codegen.h>
#include <gputd/sim.h>
#include <gputd/spirv.h>

/* The last dword of a raw buffer's descriptor. Source: Mesa's ac_build_buffer_descriptor. */
static const struct {
  const char *name;
  uint32_t format;
} chips[] = {
    {"gfx600", 0x27fac}, {"gfx900", 0x27fac}, {"gfx1030", 0x31016fac}, {"gfx1201", 0x30016fac}};

enum { SET_0_AT = 0, SET_1_AT = 4, GROUPS_AT = 18, POINTER_AT = 22, TABLE_DWORDS = 24 };
enum { BINDING_3_DWORD = 8, USER_SGPRS = 16 };

typedef struct Dispatch {
  uint32_t table[TABLE_DWORDS], sgprs[USER_SGPRS];
  uint32_t inputs[3], results[4];
} Dispatch;

static void require(gputd_status status, const gputd_diagnostic *why) {
  CHECK_THAT(status == GPUTD_OK, "%s", gputd_diagnostic_message(why));
}

/* Set 0 takes each place in turn. The others stay where they are. */
static void place(gputd_shader *shader, unsigned sgpr, gputd_place how, uint64_t table) {
  const uint32_t where[] = {[GPUTD_PLACE_SGPRS] = sgpr + 4,
                            [GPUTD_PLACE_ADDRESS] = sgpr,
                            [GPUTD_PLACE_SHORT_ADDRESS] = sgpr,
                            [GPUTD_PLACE_TABLE] = 4 * SET_0_AT,
                            [GPUTD_PLACE_TABLE_ADDRESS] = 4 * POINTER_AT};
  gputd_shader_set_option(shader, GPUTD_SHADER_HIGH_ADDRESS, (uint32_t)(table >> 32));
  gputd_shader_place(shader, GPUTD_INPUT_TABLE, 0, GPUTD_PLACE_ADDRESS, sgpr);
  gputd_shader_place(shader, GPUTD_INPUT_PUSH_CONSTANTS, 0, GPUTD_PLACE_SGPRS, sgpr + 2);
  gputd_shader_place(shader, GPUTD_INPUT_GROUP_COUNT, 0, GPUTD_PLACE_TABLE, 4 * GROUPS_AT);
  gputd_shader_place(shader, GPUTD_INPUT_SET, 0, how, where[how]);
  gputd_shader_place(shader, GPUTD_INPUT_SET, 1, GPUTD_PLACE_TABLE, 4 * SET_1_AT);
  gputd_shader_place_binding(shader, 1, 3, 4 * BINDING_3_DWORD, 16);
}

static uint64_t map(gputd_sim_launch *launch, void *data, size_t size) {
  gputd_diagnostic why;
  uint64_t address;
  require(gputd_sim_map(launch, data, size, "memory", &address, &why), &why);
  return address;
}

static void describe(uint32_t *descriptor, uint64_t address, uint32_t size, uint32_t format) {
  memcpy(descriptor, (uint32_t[]){(uint32_t)address, (uint32_t)(address >> 32), size, format}, 16);
}

/* Returns the table's address. */
static uint64_t run(gputd_sim_launch *launch, unsigned sgpr, uint32_t format, Dispatch *d) {
  *d = (Dispatch){.table[GROUPS_AT] = 2, .inputs = {1, 2, 3}};
  uint64_t table = map(launch, d->table, sizeof d->table);
  describe(d->table + SET_0_AT, map(launch, d->results, sizeof d->results), 16, format);
  describe(d->table + SET_1_AT + BINDING_3_DWORD, map(launch, d->inputs, 12), 12, format);
  memcpy(d->table + POINTER_AT, &table, sizeof table);
  memcpy(d->sgprs + sgpr, &table, sizeof table);
  memcpy(d->sgprs + sgpr + 2, (uint32_t[]){10, 20}, 8);
  memcpy(d->sgprs + sgpr + 4, d->table + SET_0_AT, 16);

  gputd_diagnostic why;
  size_t size = gputd_sim_parameter_number(launch, 0, GPUTD_PARAMETER_SIZE);
  require(gputd_sim_add_value(launch, d->sgprs, size, &why), &why);
  require(gputd_sim_run(launch, 1, (uint32_t[]){4}, (uint32_t[]){2}, NULL, &why), &why);
  return table;
}

/* The table's address is learnt from a launch, and is the same in the next. */
static void check(gputd_shader *shader, size_t chip, gputd_place how, uint64_t *table) {
  gputd_diagnostic why;
  gputd_subtarget *st;
  gputd_module *module;
  gputd_sim_program *program;
  gputd_sim_launch *launch;
  const void *code;
  size_t size;
  require(gputd_subtarget_create(chips[chip].name, NULL, &st, &why), &why);
  require(gputd_module_create(st, NULL, &module, &why), &why);
  unsigned sgpr = gputd_first_user_sgpr(module);
  place(shader, sgpr, how, *table);
  require(gputd_shader_build(shader, module, NULL, NULL, &why), &why);
  require(gputd_compile(module, &why), &why);
  require(gputd_module_write(module, GPUTD_FORMAT_OBJECT, &code, &size, &why), &why);
  require(gputd_sim_load(code, size, &program, &why), &why);
  require(gputd_sim_create_launch(program, NULL, &launch, &why), &why);

  /* The last input is beyond its buffer, and so reads as 0. */
  static const uint32_t right[] = {2011, 2022, 2013, 2020};
  Dispatch d;
  *table = run(launch, sgpr, chips[chip].format, &d);
  for (unsigned i = 0; i < COUNT_OF(right); i++)
    CHECK_THAT(d.results[i] == right[i], "on %s, place %d gives %u, not %u", chips[chip].name, how,
               d.results[i], right[i]);

  gputd_sim_destroy_launch(launch);
  gputd_sim_unload(program);
  gputd_module_destroy(module);
  gputd_subtarget_destroy(st);
}

int main(void) {
  static char spirv[1 << 16];
  size_t size = fread(spirv, 1, sizeof spirv, stdin);
  gputd_diagnostic why;
  gputd_shader *shader;
  require(gputd_shader_open(spirv, size, NULL, &shader, &why), &why);
  uint64_t table = 0;
  for (size_t chip = 0; chip < COUNT_OF(chips); chip++)
    for (gputd_place how = GPUTD_PLACE_SGPRS; how <= GPUTD_PLACE_TABLE_ADDRESS; how++)
      check(shader, chip, how, &table);
  gputd_shader_close(shader);
  return 0;
}
