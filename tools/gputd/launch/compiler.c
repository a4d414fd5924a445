#include "compiler.h"

#include "support/text.h"
#include "target/subtarget.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NUM_STREAMS = 3 };

extern char **environ;

bool is_spirv(FileContents file) {
  return file.size >= 4 && (memcmp(file.data, "\x03\x02\x23\x07", 4) == 0 ||
                            memcmp(file.data, "\x07\x23\x02\x03", 4) == 0);
}

/* This program with a suffix, or else whichever of that name is on the path. */
static const char *find_program(Tool *tool, const char *name) {
  char self[4096] = {0};
  Text path = {.arena = &tool->arena};
  if (readlink("/proc/self/exe", self, sizeof self - 1) > 0)
    gt_text_format(&path, "%s%s", self, name + strlen("gputd"));
  return path.data && access(path.data, X_OK) == 0 ? path.data : name;
}

static void add_options(Tool *tool, StringList *command, const char *option, StringList values) {
  for (uint32_t i = 0; i < values.count; i++) {
    LIST_PUSH(&tool->arena, *command, option);
    LIST_PUSH(&tool->arena, *command, values.items[i]);
  }
}

static StringList command_for(Tool *tool, const char *path, const char *target, bool is_shader) {
  bool is_native = tool_plain_subtarget(tool, target)->level == LEVEL_NATIVE;
  const char *first[] = {"-mcpu", target, "-filetype", is_native ? "obj" : "asm", "-o", "-"};
  StringList command = {0};
  LIST_PUSH(&tool->arena, command, find_program(tool, is_shader ? "gputd" : "gputd-llc"));
  if (is_shader)
    LIST_PUSH(&tool->arena, command, "compile");
  for (size_t i = 0; i < COUNT_OF(first); i++)
    LIST_PUSH(&tool->arena, command, first[i]);
  add_options(tool, &command, "-mattr", tool->features);
  add_options(tool, &command, "--set", tool->settings);
  add_options(tool, &command, "--load", tool->libraries);
  add_options(tool, &command, "--", (StringList){&path, 1, 1});
  LIST_PUSH(&tool->arena, command, NULL);
  return command;
}

static FileContents read_and_close(Tool *tool, FILE *file) {
  Text text = {.arena = &tool->arena};
  char block[4096];
  gt_text_string(&text, "");
  if (fseek(file, 0, SEEK_SET) == 0)
    while (!feof(file) && !ferror(file))
      gt_text_bytes(&text, block, fread(block, 1, sizeof block, file));
  fclose(file);
  return (FileContents){text.data, text.length};
}

static bool run_with(const Tool *tool, StringList command, FILE *const streams[NUM_STREAMS]) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < NUM_STREAMS; i++)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
  pid_t child;
  int status, error = posix_spawnp(&child, command.items[0], &actions, NULL,
                                   (char *const *)command.items, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    tool_fail(tool, "cannot run %s: %s", command.items[0], strerror(error));
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

static const char *error_in(char *messages) {
  char *error = strstr(messages, "error: ");
  if (!error)
    return "the compiler failed";
  error[strcspn(error, "\n")] = '\0';
  return error + strlen("error: ");
}

Compiled compile_for(Tool *tool, const char *path, FileContents source, const char *target) {
  StringList command = command_for(tool, path, target, is_spirv(source));
  FILE *streams[NUM_STREAMS] = {tmpfile(), tmpfile(), tmpfile()};
  if (!streams[0] || !streams[1] || !streams[2] ||
      fwrite(source.data, 1, source.size, streams[0]) != source.size ||
      fseek(streams[0], 0, SEEK_SET) != 0)
    tool_fail(tool, "cannot write a temporary file: %s", strerror(errno));
  bool succeeded = run_with(tool, command, streams);
  fclose(streams[0]);
  FileContents program = read_and_close(tool, streams[1]);
  FileContents messages = read_and_close(tool, streams[2]);
  return (Compiled){program, succeeded ? NULL : error_in(messages.data)};
}
