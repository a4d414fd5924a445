/* Finds the AMDHSA code objects that a runtime would load on a device, in a plain or compressed
 * offload bundle, in a host program, library or archive, or in a bare code object.
 * It reads only their headers. */
#ifndef GPUTD_BUNDLE_H
#define GPUTD_BUNDLE_H

#include <gputd/target.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gputd_found_code gputd_found_code;

/* For a trusted image in memory, as HIP's functions get: one bundle or one code object. */
#define GPUTD_UNKNOWN_SIZE ((size_t)-1)

/* Takes one code object from each bundle that has any for `device`; a program has a bundle for each
 * source file. The processor's own code is preferred to generic code. Where the device's target ID
 * leaves xnack or sramecc open any setting suits, and xnack- is preferred.
 *
 * GPUTD_ERROR_UNSUPPORTED, if nothing suits, names the targets that are there. With a NULL `device`
 * it only lists them. It keeps no pointer to `bytes`. On success the caller owns `*found`. On
 * failure it is NULL. */
GPUTD_API gputd_status gputd_find_code(const void *bytes, size_t size,
                                       const gputd_subtarget *device, gputd_found_code **found,
                                       gputd_diagnostic *diagnostic);
/* Accepts NULL. */
GPUTD_API void gputd_found_code_destroy(gputd_found_code *found);

/* These give NULL past the last. What they give lives as long as `found`. */

GPUTD_API const void *gputd_found_object(const gputd_found_code *found, size_t index, size_t *size);
/* Each target ID that there is code for, suitable or not, in the order met. There is at least one.
 */
GPUTD_API const char *gputd_found_target(const gputd_found_code *found, size_t index);

#ifdef __cplusplus
}
#endif

#endif
