/* Everything that a subtarget knows, by key. Nothing here allocates.
 *
 * A key is a described field ("simd-width"), a figure computed from them ("peak-fp32-gflops"), an
 * IsaInfo function in either spelling ("total-num-vgprs", "getTotalNumVGPRs"), or "feature:NAME".
 * Arguments follow a colon or stand in brackets: "max-num-vgprs:8", "getMaxNumSGPRs(8,true)". */
#ifndef GPUTD_QUERY_H
#define GPUTD_QUERY_H

#include <gputd/target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One answer. The strings that come from it live as long as it does. */
typedef struct gputd_value {
  double opaque[64];
} gputd_value;

/* Fails with GPUTD_ERROR_INVALID for an unknown key, and with GPUTD_ERROR_UNSUPPORTED if the
 * subtarget has no value for it, as a processor has no clock. */
GPUTD_API gputd_status gputd_query(const gputd_subtarget *st, const char *key, gputd_value *value,
                                   gputd_diagnostic *diagnostic);

typedef enum gputd_value_type {
  GPUTD_VALUE_NONE, /* Not described, or it needs arguments. */
  GPUTD_VALUE_NUMBER,
  GPUTD_VALUE_TEXT, /* Also a ratio, which has a number as well. */
  GPUTD_VALUE_FEATURE
} gputd_value_type;

GPUTD_API gputd_value_type gputd_value_get_type(const gputd_value *value);
/* As `gputd query` prints it: "1536", "1/4", "none", "gfx1100". */
GPUTD_API const char *gputd_value_text(const gputd_value *value);
/* 0.25 for "1/4", 0 for a rate of "none", 1 or 0 for a feature, and NaN where there is no number.
 */
GPUTD_API double gputd_value_number(const gputd_value *value);
/* The public source of a described field. Empty for what is computed. */
GPUTD_API const char *gputd_value_source(const gputd_value *value);
/* Whether it is an estimate, or is computed from one. */
GPUTD_API bool gputd_value_is_estimate(const gputd_value *value);
/* The key's usual spelling, what it means, and the heading that it belongs under. */
GPUTD_API const char *gputd_value_key(const gputd_value *value);
GPUTD_API const char *gputd_value_description(const gputd_value *value);
GPUTD_API const char *gputd_value_section(const gputd_value *value);

/* Keys are also numbered from 0, the same for every subtarget, but only within one release. */

/* Lists the keys. False once `index` is past the last. */
GPUTD_API bool gputd_query_at(const gputd_subtarget *st, unsigned index, gputd_value *value);
/* The number of a key, which must have no arguments. */
GPUTD_API gputd_status gputd_find_key(const char *key, unsigned *index,
                                      gputd_diagnostic *diagnostic);
/* gputd_value_number with no search and no text, for hot paths. */
GPUTD_API double gputd_number_at(const gputd_subtarget *st, unsigned index);

/* Tests a condition: a feature ("vopd"), a key whose value is neither 0 nor none ("fp16-ratio"), or
 * a comparison by =, <, <=, > or >= ("family=nvidia", "fp64-ratio>=1/2"). */
GPUTD_API gputd_status gputd_matches(const gputd_subtarget *st, const char *condition,
                                     bool *matches, gputd_diagnostic *diagnostic);

/* Finds the first key, from `*index` on, whose value differs. False if there is none. */
GPUTD_API bool gputd_next_difference(const gputd_subtarget *a, const gputd_subtarget *b,
                                     unsigned *index, gputd_value *in_a, gputd_value *in_b);

#ifdef __cplusplus
}
#endif

#endif
