/* Has the dynamic loader take each library from this one's folder if it is there. Unlike a search
 * path, that also holds against a program's RPATH and against dlopen of a whole path, either of
 * which would quietly give it the real runtime. Source: rtld-audit(7). */

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* The loader holds its lock, so one buffer is enough. */
EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
  static char path[PATH_MAX];
  (void)cookie;
  Dl_info self;
  if (flag != LA_SER_ORIG || strncmp(file_name(name), "lib", 3) != 0 || !dladdr(path, &self))
    return (char *)name;
  int folder_length = (int)(file_name(self.dli_fname) - self.dli_fname);
  int length =
      snprintf(path, sizeof path, "%.*s%s", folder_length, self.dli_fname, file_name(name));
  return length < PATH_MAX && access(path, R_OK) == 0 ? path : (char *)name;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
