/* Two GPUs that gputd does not know. Build: cc -shared -fPIC my_gpus.c -o my_gpus.so */
#include <gputd/description.h>

/* From an existing chip: Navi 33 with Navi 31's register file, and fast FP64. */
static const gputd_description big_navi33 = {
    GPUTD_DESCRIPTION_HEADER,
    .name = "big-navi33",
    .base = "gfx1102",
    .features = "+gfx11-full-vgprs",
    .facts =
        (const gputd_fact[]){{"fp64-ratio", "1/2"}, {"units", "64"}, {"clock-mhz", "2000"}, {0}},
};

/* From a family, which gives only what all its members share. */
static const gputd_description wide_eu = {
    GPUTD_DESCRIPTION_HEADER,
    .name = "wide-eu",
    .base = "intel",
    .facts = (const gputd_fact[]){{"pipeline", "gen"},
                                  {"simd-width", "8"},
                                  {"issue-cycles", "1"},
                                  {"alus-per-cu", "2"},
                                  {"cus-per-unit", "4"},
                                  {"regs-per-simd", "1280"},
                                  {"max-waves-per-simd", "10"},
                                  {"max-workgroup-size", "512"},
                                  {"lds-bytes-per-unit", "96K"},
                                  {0}},
};

GPUTD_DESCRIBE(&big_navi33, &wide_eu);
