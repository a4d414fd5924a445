#include "mc/locations.h"

#include "support/text.h"

const char *gt_file_path(Arena *arena, const Sources *sources, uint32_t file) {
  const char *directory = file_directory(sources, file), *name = file_name(sources, file);
  if (!*directory)
    return name;
  Text path = {.arena = arena};
  gt_text_format(&path, "%s%s%s", directory, strchr(directory, '\0')[-1] == '/' ? "" : "/", name);
  return path.data;
}
