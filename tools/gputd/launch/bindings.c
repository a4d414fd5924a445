#include "bindings.h"

#include "common/options.h"
#include "sim/launch.h"

#include <ctype.h>
#include <stdlib.h>

#define DEFAULT_SAMPLER "sampler:normalized:clamp_to_edge:nearest"

/* SET.BINDING[ELEMENT], and what follows it. */
typedef struct Place {
  uint32_t set, binding, element;
  bool has_element;
  const char *rest;
} Place;

/* A combined image and its sampler are two of these, with one place. */
struct Binding {
  Place place;
  RunArgument argument;
};

typedef struct Binder {
  Tool *tool;
  gputd_sim_launch *launch;
  Bindings bindings;
} Binder;

/* ---- Places ---- */

static bool take_number(const char **text, uint32_t *number) {
  if (!isdigit((unsigned char)**text))
    return false;
  char *end;
  unsigned long long value = strtoull(*text, &end, 10);
  *text = end;
  *number = (uint32_t)value;
  return value < UINT32_MAX;
}

static bool take_text(const char **text, const char *wanted) {
  bool is_there = strncmp(*text, wanted, strlen(wanted)) == 0;
  *text += is_there ? strlen(wanted) : 0;
  return is_there;
}

static bool read_place(const char *text, Place *place) {
  *place = (Place){.rest = text};
  const char **rest = &place->rest;
  if (!take_number(rest, &place->set) || !take_text(rest, ".") ||
      !take_number(rest, &place->binding))
    return false;
  place->has_element = take_text(rest, "[");
  return !place->has_element || (take_number(rest, &place->element) && take_text(rest, "]"));
}

static bool is_of_binding(const Binding *binding, Place place, bool is_sampler) {
  return binding->place.set == place.set && binding->place.binding == place.binding &&
         (binding->argument.kind == RUN_SAMPLER) == is_sampler;
}

static RunArgument *find(const Bindings *bindings, Place place, bool is_sampler) {
  for (uint32_t i = 0; i < bindings->bound.count; i++) {
    Binding *binding = &bindings->bound.items[i];
    if (is_of_binding(binding, place, is_sampler) && binding->place.element == place.element)
      return &binding->argument;
  }
  return NULL;
}

/* The one after that which was bound last, or 0. */
static uint32_t next_element(const Bindings *bindings, Place place, bool is_sampler) {
  for (uint32_t i = bindings->bound.count; i-- > 0;)
    if (is_of_binding(&bindings->bound.items[i], place, is_sampler))
      return bindings->bound.items[i].place.element + 1;
  return 0;
}

const RunArgument *run_find_bound(const Tool *tool, const Bindings *bindings, const char *option,
                                  const char *name) {
  const char *rest = name;
  uint32_t index;
  if (take_text(&rest, "push.") && take_number(&rest, &index) && !*rest) {
    if (index >= bindings->pushed.count)
      tool_fail_usage(tool, "%s: there is no %s; the first --push is push.0", option, name);
    return &bindings->pushed.items[index];
  }
  Place place;
  if (!read_place(name, &place) || *place.rest)
    tool_fail_usage(tool, "%s needs a shader's SET.BINDING, such as 0.1, not '%s'", option, name);
  const RunArgument *argument = find(bindings, place, false);
  argument = argument ? argument : find(bindings, place, true);
  if (!argument)
    tool_fail_usage(tool, "%s: nothing is bound to %s", option, name);
  return argument;
}

/* ---- --bind ---- */

static RunArgument read_argument(const Binder *binder, const char *text) {
  return run_read_argument((Spelling){binder->tool, &binder->launch->st, text, true});
}

static void add_binding(Binder *binder, const char *text) {
  Tool *tool = binder->tool;
  Place place;
  bool is_place = read_place(text, &place);
  bool names_sampler = take_text(&place.rest, ".sampler");
  if (!is_place || !take_text(&place.rest, "="))
    tool_fail_usage(tool, "--bind needs SET.BINDING=ARG, such as 0.1=zeros:64, not '%s'", text);
  int length = (int)(place.rest - 1 - text);
  RunArgument argument = read_argument(binder, place.rest);
  bool is_sampler = argument.kind == RUN_SAMPLER;
  if (names_sampler && !is_sampler)
    tool_fail_usage(tool, "--bind %.*s needs a sampler", length, text);
  if (argument.kind == RUN_VALUE)
    argument.kind = RUN_BUFFER;
  if (argument.kind == RUN_LOCAL)
    tool_fail_usage(tool, "--bind %.*s needs a buffer, such as f32[]:1,2, an image or a sampler",
                    length, text);
  if (!place.has_element)
    place.element = next_element(&binder->bindings, place, is_sampler);
  if (find(&binder->bindings, place, is_sampler))
    tool_fail_usage(tool, "%u.%u[%u] is bound twice", place.set, place.binding, place.element);
  LIST_PUSH(&tool->arena, binder->bindings.bound, (Binding){place, argument});
}

static const char *phrase_of(ArgKind kind) {
  return kind == ARG_IMAGE ? "an image" : kind == ARG_SAMPLER ? "a sampler" : "a buffer";
}

static ArgKind kind_of(const RunArgument *argument) {
  return argument->kind == RUN_IMAGE     ? ARG_IMAGE
         : argument->kind == RUN_SAMPLER ? ARG_SAMPLER
                                         : ARG_GLOBAL_BUFFER;
}

/* What stands in for a combined image's sampler, or for an element of an array. */
static RunArgument stand_in(Binder *binder, const KernelArg *declared, Place place) {
  bool is_sampler = declared->kind == ARG_SAMPLER;
  if (!*place.rest && !(place.has_element && next_element(&binder->bindings, place, is_sampler)))
    tool_fail(binder->tool, "the shader uses %s at %u.%u (set %u, binding %u); give it with --bind",
              phrase_of(declared->kind), place.set, place.binding, place.set, place.binding);
  if (is_sampler)
    return read_argument(binder, DEFAULT_SAMPLER);
  return (RunArgument){.kind = declared->kind == ARG_IMAGE ? RUN_IMAGE : RUN_BUFFER};
}

/* A mutable descriptor has a parameter for each kind, and all but one stay null. */
static bool is_for_another(const Binder *binder, const KernelArg *declared, ArgKind kind) {
  const LoadedKernel *kernel = binder->launch->kernel;
  for (uint32_t i = 0; kind != declared->kind && i < kernel->num_explicit_args; i++)
    if (kernel->args[i].kind == kind && strcmp(kernel->args[i].name, declared->name) == 0)
      return true;
  return false;
}

static void pass_resource(Binder *binder, const KernelArg *declared, Place place) {
  RunArgument *bound = find(&binder->bindings, place, declared->kind == ARG_SAMPLER);
  RunArgument null = {.kind = RUN_BUFFER};
  if (bound && is_for_another(binder, declared, kind_of(bound)))
    bound = &null;
  RunArgument argument = bound ? *bound : stand_in(binder, declared, place);
  if (declared->kind == ARG_IMAGE && argument.kind == RUN_BUFFER && !argument.data)
    argument.kind = RUN_IMAGE;
  if (kind_of(&argument) != declared->kind)
    tool_fail(binder->tool, "binding %s must be %s, not %s", declared->name,
              phrase_of(declared->kind), phrase_of(kind_of(&argument)));
  run_pass_argument(binder->tool, binder->launch, &argument);
  if (bound)
    *bound = argument;
}

static void pass_value(Binder *binder, const void *bytes, size_t size) {
  gputd_diagnostic diagnostic;
  tool_require(binder->tool, gputd_sim_add_value(binder->launch, bytes, size, &diagnostic),
               &diagnostic);
}

static void pass_size(Binder *binder, Place place) {
  const RunArgument *buffer = find(&binder->bindings, place, false);
  uint64_t size = 0;
  if (buffer && buffer->kind != RUN_IMAGE)
    size = buffer->kind == RUN_SEEDED ? UINT32_MAX : buffer->size;
  pass_value(binder, &(uint32_t){(uint32_t)MIN(size, UINT32_MAX)}, sizeof(uint32_t));
}

/* ---- --push ---- */

/* That of GLSL's scalars and vectors. A longer list is an array. */
static size_t alignment_of(const RunArgument *value) {
  if (!value->type)
    return 1;
  size_t count = value->size / value->type->bytes;
  return value->type->bytes * (value->is_raw || count > 4 ? 1 : count == 3 ? 4 : count);
}

static uint64_t address_of(Binder *binder, const RunArgument *buffer, const char *name) {
  Tool *tool = binder->tool;
  if (buffer->kind != RUN_BUFFER)
    tool_fail_usage(tool, "--push takes values and buffers with bounds, and %s is neither", name);
  uint64_t address = 0;
  gputd_diagnostic diagnostic;
  if (buffer->data)
    tool_require(
        tool,
        gputd_sim_map(binder->launch, buffer->data, buffer->size, name, &address, &diagnostic),
        &diagnostic);
  return address;
}

static void append(Text *constants, const void *bytes, size_t size, size_t alignment) {
  gt_text_zeros(constants, align_up(constants->length, alignment) - constants->length);
  if (size)
    gt_text_bytes(constants, bytes, size);
}

static void push(Binder *binder, Text *constants, const char *text) {
  Tool *tool = binder->tool;
  Text name = {.arena = &tool->arena};
  RunArgument argument;
  if (take_text(&text, "address:")) {
    argument = *run_find_bound(tool, &binder->bindings, "--push address:", text);
    gt_text_string(&name, text);
  } else {
    argument = read_argument(binder, text);
    gt_text_format(&name, "push.%u", binder->bindings.pushed.count);
  }
  LIST_PUSH(&tool->arena, binder->bindings.pushed, argument);
  if (argument.kind == RUN_VALUE) {
    append(constants, argument.data, argument.size, alignment_of(&argument));
    return;
  }
  uint64_t address = address_of(binder, &argument, name.data);
  append(constants, &address, sizeof address, sizeof address);
}

/* ---- The shader's parameters ---- */

static bool is_value_named(const KernelArg *declared, const char *name) {
  return declared->kind == ARG_BY_VALUE && declared->name && strcmp(declared->name, name) == 0;
}

static bool is_binding(const KernelArg *declared, Place *place) {
  return declared->name && read_place(declared->name, place);
}

bool run_is_shader(const gputd_sim_launch *launch) {
  const LoadedKernel *kernel = launch->kernel;
  Place place;
  for (uint32_t i = 0; i < kernel->num_explicit_args; i++)
    if (!is_binding(&kernel->args[i], &place) && !is_value_named(&kernel->args[i], "push") &&
        !is_value_named(&kernel->args[i], "groups"))
      return false;
  return true;
}

static const KernelArg *next_parameter(const Binder *binder) {
  const gputd_sim_launch *launch = binder->launch;
  uint32_t index = launch->arguments.count;
  return index < launch->kernel->num_explicit_args ? &launch->kernel->args[index] : NULL;
}

static void pass_bindings(Binder *binder) {
  Place place;
  for (const KernelArg *next; (next = next_parameter(binder)) && is_binding(next, &place);) {
    if (next->kind == ARG_BY_VALUE)
      pass_size(binder, place);
    else
      pass_resource(binder, next, place);
  }
}

static void pass_constants(Binder *binder, Text constants, const uint32_t groups[3]) {
  const KernelArg *next = next_parameter(binder);
  if (next && is_value_named(next, "push")) {
    if (constants.length < next->size)
      tool_fail(binder->tool, "the shader reads %u bytes of push constants, and --push gives %u",
                next->size, constants.length);
    pass_value(binder, constants.data, next->size);
    next = next_parameter(binder);
  }
  if (next && is_value_named(next, "groups"))
    pass_value(binder, groups, 3 * sizeof *groups);
}

Bindings run_bind(Tool *tool, gputd_sim_launch *launch, StringList binds, StringList pushes,
                  const uint32_t groups[3]) {
  Binder binder = {.tool = tool, .launch = launch};
  for (uint32_t i = 0; i < binds.count; i++)
    add_binding(&binder, binds.items[i]);
  pass_bindings(&binder);
  Text constants = {.arena = &tool->arena};
  for (uint32_t i = 0; i < pushes.count; i++)
    push(&binder, &constants, pushes.items[i]);
  pass_constants(&binder, constants, groups);
  return binder.bindings;
}
