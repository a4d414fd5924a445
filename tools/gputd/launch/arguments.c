#include "arguments.h"

#include "argument_types.h"
#include "common/files.h"
#include "common/options.h"
#include "image_arguments.h"
#include "sim/launch.h"

#include <ctype.h>
#include <stdlib.h>

const char run_argument_help[] =
    "Give one --arg for each of the kernel's explicit arguments, in order:\n"
    "  u32:7  f32:1.5            a scalar: u8 to u64, i8 to i64, f16, f32 or f64\n"
    "  f32:1,2,3,4               a vector\n"
    "  bytes:0a000000ff          a struct, or any other value; also bytes:file:PATH\n"
    "  f32[]:1,2,3               a buffer with these elements\n"
    "  raw:u32[]:1,2,3           numbers as bytes, whatever type the kernel declares\n"
    "  zeros:BYTES  file:PATH    a buffer of zeros, or with the file's bytes\n"
    "  seeded:SEED:KIND          a buffer without bounds, of u32, index, f32 or f64 values\n"
    "  null                      a null pointer\n"
    "  local:BYTES               local memory\n"
    "  image2d:WxH:ORDER:TYPE:TEXELS   such as image2d:64x48:rgba:unorm_int8:file:PATH;\n"
    "                            TEXELS is zeros, file:PATH or a list such as f32[]:1,2,3,4,\n"
    "                            and levels=N or samples=N may come before it. Also image1d,\n"
    "                            image3d, image1d_array, image2d_array, image1d_buffer,\n"
    "                            imagecube, imagecube_array, image2d_msaa, image2d_array_msaa\n"
    "  sampler:normalized:repeat:linear   or unnormalized; none, clamp, clamp_to_edge,\n"
    "                            mirrored_repeat or mirrored_clamp_to_edge; nearest. Then any of\n"
    "                            :minify=nearest :mip=linear :compare=less :border=white\n"
    "                            :bias=0.5 :min_lod=1 :max_lod=2\n"
    "\n"
    "A shader takes the same spellings after --bind SET.BINDING= and --push. Repeat --bind, or\n"
    "write 0.1[2]=, for the elements of an array, and for the sampler of a combined image.\n"
    "A buffer after --push is pushed as its address, and goes by push.N, where N counts every\n"
    "--push from 0. --push address:SET.BINDING pushes that of a bound buffer.\n"
    "\n"
    "examples:\n"
    "  gputd run scale.o --kernel scale --global 4 --local 4 \\\n"
    "    --arg f32[]:1,2,3,4 --arg f32:1.5 --print 0\n"
    "  gputd run shader.o --groups 1 --bind 0.0=f32[]:1,2,3,4 --push f32:1.5 --print 0.0";

const char *run_next_field(Spelling *spelling) {
  size_t length = strcspn(spelling->rest, ":");
  const char *field = gt_arena_string(&spelling->tool->arena, spelling->rest, length);
  spelling->rest += length + (spelling->rest[length] != '\0');
  return field;
}

static Text read_hex(Tool *tool, const char *text) {
  size_t length = strlen(text);
  if (length % 2 || strspn(text, "0123456789abcdefABCDEF") != length)
    tool_fail_usage(tool, "bytes: needs pairs of hex digits, not '%s'", text);
  Text bytes = {.arena = &tool->arena};
  for (; *text; text += 2)
    gt_text_bytes(&bytes, &(uint8_t){(uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16)}, 1);
  return bytes;
}

static RunArgument read_file(Spelling *spelling) {
  FileContents contents = tool_read_file(spelling->tool, spelling->rest);
  return (RunArgument){.kind = RUN_BUFFER, .data = contents.data, .size = contents.size};
}

static RunArgument read_bytes(Spelling *spelling) {
  Spelling path = *spelling;
  if (strcmp(run_next_field(&path), "file") == 0) {
    RunArgument file = read_file(&path);
    file.kind = RUN_VALUE;
    return file;
  }
  Text bytes = read_hex(spelling->tool, spelling->rest);
  return (RunArgument){.kind = RUN_VALUE, .data = bytes.data, .size = bytes.length};
}

static RunArgument read_null(Spelling *spelling) {
  if (*spelling->rest)
    tool_fail_usage(spelling->tool, "null takes nothing after it");
  return (RunArgument){.kind = RUN_BUFFER};
}

static RunArgument read_zeros(Spelling *spelling) {
  size_t size = tool_size(spelling->tool, "zeros:", spelling->rest, MAX_BUFFER_BYTES);
  return (RunArgument){
      .kind = RUN_BUFFER, .data = NEW_ARRAY(&spelling->tool->arena, char, size), .size = size};
}

static RunArgument read_local(Spelling *spelling) {
  return (RunArgument){.kind = RUN_LOCAL,
                       .size = tool_size(spelling->tool, "local:", spelling->rest, UINT32_MAX)};
}

static RunArgument read_seeded(Spelling *spelling) {
  static const char *const kinds[] = {[GPUTD_SEEDED_BITS] = "u32",
                                      [GPUTD_SEEDED_INDICES] = "index",
                                      [GPUTD_SEEDED_FLOATS] = "f32",
                                      [GPUTD_SEEDED_DOUBLES] = "f64"};
  const char *whole = spelling->rest;
  uint64_t seed = tool_number(spelling->tool, "a seed", run_next_field(spelling), UINT64_MAX);
  for (unsigned kind = 0; kind < COUNT_OF(kinds); kind++)
    if (strcmp(spelling->rest, kinds[kind]) == 0)
      return (RunArgument){.kind = RUN_SEEDED, .seed = seed, .seeded_values = kind};
  tool_fail_usage(spelling->tool, "'seeded:%s' must end in :u32, :index, :f32 or :f64", whole);
}

static const struct {
  const char *name;
  RunArgument (*read)(Spelling *spelling);
} forms[] = {{"bytes", read_bytes},        {"null", read_null},   {"file", read_file},
             {"zeros", read_zeros},        {"local", read_local}, {"seeded", read_seeded},
             {"sampler", run_read_sampler}};

static bool is_all_hex(const char *numbers) {
  for (const char *at = numbers; at; at = strchr(at, ',')) {
    at += strspn(at, ", \n");
    if (at[0] != '0' || tolower((unsigned char)at[1]) != 'x')
      return false;
  }
  return true;
}

static RunArgument read_form(Spelling *spelling, const char *form) {
  Tool *tool = spelling->tool;
  Suggestion suggestion = {.typed = form};
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    if (strcmp(form, forms[i].name) == 0)
      return forms[i].read(spelling);
    gt_suggest_offer(&suggestion, forms[i].name);
  }
  const ImageForm *image_form = run_image_form(&suggestion);
  if (image_form)
    return run_read_image(spelling, image_form);
  size_t length = strcspn(form, "[");
  const NumberType *type = run_number_type(gt_arena_string(&tool->arena, form, length));
  if (!type || (form[length] && strcmp(form + length, "[]") != 0))
    tool_fail_usage(tool, "unknown kind of argument '%s'%s", form,
                    suggestion.best ? gt_suggest_hint(&suggestion) : "; see 'gputd run --help'");
  Text bytes = run_read_numbers(tool, type, spelling->rest);
  return (RunArgument){.kind = form[length] ? RUN_BUFFER : RUN_VALUE,
                       .data = bytes.data,
                       .size = bytes.length,
                       .type = type,
                       .is_hex = is_all_hex(spelling->rest)};
}

RunArgument run_read_argument(Spelling spelling) {
  const char *form = run_next_field(&spelling);
  bool is_raw = strcmp(form, "raw") == 0;
  RunArgument argument = read_form(&spelling, is_raw ? run_next_field(&spelling) : form);
  argument.is_raw = is_raw;
  return argument;
}

static gputd_status add(gputd_sim_launch *launch, const RunArgument *argument,
                        gputd_diagnostic *diagnostic) {
  switch (argument->kind) {
  case RUN_VALUE:
    return gputd_sim_add_value(launch, argument->data, argument->size, diagnostic);
  case RUN_BUFFER:
    return gputd_sim_add_buffer(launch, argument->data, argument->size, diagnostic);
  case RUN_SEEDED:
    return gputd_sim_add_seeded(launch, argument->seed, argument->seeded_values, diagnostic);
  case RUN_LOCAL:
    return gputd_sim_add_local(launch, argument->size, diagnostic);
  case RUN_IMAGE:
    return gputd_sim_add_made_image(launch, argument->data ? &argument->image : NULL,
                                    argument->data, argument->size, diagnostic);
  default:
    return gputd_sim_add_made_sampler(launch, &argument->sampler, diagnostic);
  }
}

void run_pass_argument(Tool *tool, gputd_sim_launch *launch, RunArgument *argument) {
  gputd_diagnostic diagnostic;
  argument->is_passed = true;
  argument->index = launch->arguments.count;
  tool_require(tool, add(launch, argument, &diagnostic), &diagnostic);
  if (argument->type && argument->kind != RUN_IMAGE && !argument->is_raw)
    run_check_type(tool, launch, argument->type->name, argument->is_hex);
}
