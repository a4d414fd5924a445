/* For LD_PRELOAD. Half of the first write to a file succeeds. Then the process gets the signal
 * numbered $SIGNAL, or without one the disk is full. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int descriptor, const void *data, size_t size) {
  static unsigned writes;
  const char *number = getenv("SIGNAL");
  if (descriptor > STDERR_FILENO && ++writes == 1)
    return syscall(SYS_write, descriptor, data, size / 2);
  if (descriptor > STDERR_FILENO && writes == 2) {
    if (!number) {
      errno = ENOSPC;
      return -1;
    }
    kill(getpid(), (int)strtol(number, NULL, 10));
  }
  return syscall(SYS_write, descriptor, data, size);
}
