/* The options of a build. Source: sections 5.6.4 and 5.6.5 of the specification. */
#include "runtime/opencl/program.h"

#include <ctype.h>

/* Spaces part words, except in double quotes. A backslash before a quote, a space or a backslash
 * makes that plain. Everything else is only text. */
static const char *read_word(Job *job, const char **text) {
  const char *c = *text;
  while (isspace((unsigned char)*c))
    c++;
  if (!*c)
    return NULL;
  Text word = {.arena = &job->arena};
  gt_text_string(&word, "");
  bool is_quoted = false;
  for (; *c && (is_quoted || !isspace((unsigned char)*c)); c++) {
    if (*c == '"') {
      is_quoted = !is_quoted;
      continue;
    }
    c += *c == '\\' && c[1] && strchr("\"\\ ", c[1]);
    gt_text_bytes(&word, c, 1);
  }
  if (is_quoted)
    gt_fail(&job->trap, GPUTD_ERROR_INVALID, "a quote in the options is not closed");
  *text = c;
  return word.data;
}

typedef enum { FORM_FLAG, FORM_PREFIX, FORM_WITH_VALUE } Form;

typedef struct KnownOption {
  const char *name;
  Form form;
  Steps steps;
} KnownOption;

static const KnownOption known_options[] = {
    {"-D", FORM_WITH_VALUE, STEP_COMPILE},
    {"-I", FORM_WITH_VALUE, STEP_COMPILE},
    {"-w", FORM_FLAG, STEP_COMPILE},
    {"-W", FORM_PREFIX, STEP_COMPILE},
    {"-cl-std=", FORM_PREFIX, STEP_COMPILE},
    {"-cl-kernel-arg-info", FORM_FLAG, STEP_COMPILE},
    {"-cl-opt-disable", FORM_FLAG, STEP_COMPILE},
    {"-cl-mad-enable", FORM_FLAG, STEP_COMPILE},
    {"-cl-single-precision-constant", FORM_FLAG, STEP_COMPILE},
    {"-cl-fp32-correctly-rounded-divide-sqrt", FORM_FLAG, STEP_COMPILE},
    {"-cl-strict-aliasing", FORM_FLAG, STEP_COMPILE},
    /* These only allow something, so a link is free to pass over them. */
    {"-cl-denorms-are-zero", FORM_FLAG, STEP_BUILD},
    {"-cl-no-signed-zeros", FORM_FLAG, STEP_BUILD},
    {"-cl-unsafe-math-optimizations", FORM_FLAG, STEP_BUILD},
    {"-cl-finite-math-only", FORM_FLAG, STEP_BUILD},
    {"-cl-fast-relaxed-math", FORM_FLAG, STEP_BUILD},
    {"-create-library", FORM_FLAG, STEP_LINK},
    {"-enable-link-options", FORM_FLAG, STEP_LINK},
    /* What programs also give AMD's runtime. */
    {"-U", FORM_WITH_VALUE, STEP_COMPILE},
    {"-g", FORM_FLAG, STEP_COMPILE},
    {"-O", FORM_PREFIX, STEP_COMPILE}};

static const KnownOption *find_option(Job *job, const char *word, Steps steps) {
  Steps wanted = steps == STEP_LINK ? STEP_LINK : STEP_COMPILE;
  for (size_t i = 0; i < COUNT_OF(known_options); i++) {
    const KnownOption *option = &known_options[i];
    size_t length = strlen(option->name) + (option->form == FORM_FLAG);
    if (option->steps & wanted && strncmp(word, option->name, length) == 0)
      return option;
  }
  gt_fail(&job->trap, GPUTD_ERROR_INVALID, "the %s has no option '%s'",
          wanted == STEP_LINK ? "linker" : "compiler", word);
}

BuildOptions icd_read_options(Job *job, const char *text, Steps steps) {
  BuildOptions options = {0};
  bool enables_link_options = false;
  for (const char *word; (word = read_word(job, &text));) {
    const KnownOption *option = find_option(job, word, steps);
    /* As one word, a value cannot be taken for an option or for a file of them. */
    if (option->form == FORM_WITH_VALUE && strcmp(word, option->name) == 0) {
      const char *value = read_word(job, &text);
      if (!value || !*value)
        gt_fail(&job->trap, GPUTD_ERROR_INVALID, "%s needs a value", word);
      word = gt_concatenate(&job->arena, word, value);
    }
    if (strcmp(option->name, "-cl-std=") == 0)
      options.standard = word + strlen(option->name);
    options.makes_library |= strcmp(word, "-create-library") == 0;
    options.keeps_argument_info |= strcmp(word, "-cl-kernel-arg-info") == 0;
    enables_link_options |= strcmp(word, "-enable-link-options") == 0;
    gt_job_add(job, &options.for_clang, word, NULL);
  }
  if (enables_link_options && !options.makes_library)
    gt_fail(&job->trap, GPUTD_ERROR_INVALID, "-enable-link-options needs -create-library");
  return options;
}
