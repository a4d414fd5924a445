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
typedef struct gputd_answer {
  double opaque[64];
} gputd_answer;

/* Fails with GPUTD_ERROR_INVALID for an unknown key, and with GPUTD_ERROR_UNSUPPORTED if the
 * subtarget has no value for it, as a processor has no clock. */
GPUTD_API gputd_status gputd_query(const gputd_subtarget *st, const char *key, gputd_answer *value,
                                   gputd_diagnostic *diagnostic);

typedef enum gputd_answer_type {
  GPUTD_ANSWER_NONE, /* Not described, or it needs arguments. */
  GPUTD_ANSWER_NUMBER,
  GPUTD_ANSWER_TEXT, /* Also a ratio, which has a number as well. */
  GPUTD_ANSWER_FEATURE
} gputd_answer_type;

GPUTD_API gputd_answer_type gputd_answer_get_type(const gputd_answer *value);
/* As `gputd query` prints it: "1536", "1/4", "none", "gfx1100". */
GPUTD_API const char *gputd_answer_text(const gputd_answer *value);
/* 0.25 for "1/4", 0 for a rate of "none", 1 or 0 for a feature, and NaN where there is no number.
 */
GPUTD_API double gputd_answer_number(const gputd_answer *value);
/* The public source of a described field. Empty for what is computed. */
GPUTD_API const char *gputd_answer_source(const gputd_answer *value);
/* Whether it is an estimate, or is computed from one. */
GPUTD_API bool gputd_answer_is_estimate(const gputd_answer *value);
/* The key's usual spelling, what it means, and the heading that it belongs under. */
GPUTD_API const char *gputd_answer_key(const gputd_answer *value);
GPUTD_API const char *gputd_answer_description(const gputd_answer *value);
GPUTD_API const char *gputd_answer_section(const gputd_answer *value);

/* Keys are also numbered from 0, the same for every subtarget, but only within one release. */

/* Lists the keys. False once `index` is past the last. */
GPUTD_API bool gputd_query_at(const gputd_subtarget *st, unsigned index, gputd_answer *value);
/* The number of a key, which must have no arguments. */
GPUTD_API gputd_status gputd_find_key(const char *key, unsigned *index,
                                      gputd_diagnostic *diagnostic);
/* gputd_answer_number with no search and no text, for hot paths. */
GPUTD_API double gputd_number_at(const gputd_subtarget *st, unsigned index);

/* Tests a condition: a feature ("vopd"), a key whose value is neither 0 nor none ("fp16-ratio"), a
 * field's choice ("wmma"), or a comparison by =, <, <=, > or >= ("fp64-ratio>=1/2"). */
GPUTD_API gputd_status gputd_matches(const gputd_subtarget *st, const char *condition,
                                     bool *matches, gputd_diagnostic *diagnostic);

/* Finds the first key, from `*index` on, whose value differs. False if there is none. */
GPUTD_API bool gputd_next_difference(const gputd_subtarget *a, const gputd_subtarget *b,
                                     unsigned *index, gputd_answer *in_a, gputd_answer *in_b);

#ifdef __cplusplus
}
#endif

#endif
