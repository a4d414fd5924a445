/* Peak rates and register files, computed from the descriptions, against the published figures.
 * RUN: target-published
 */
#include "target/subtargets.h"

enum { UNPUBLISHED = -1 };

/* Sources: those that td/ names for each product. Where no peak is published, the figure is the
 * product of the published core count and clock. */
static const struct {
  const char *name, *processor;
  unsigned units;
  double fp32_gflops, fp64_gflops, memory_gbps;
} products[] = {
    {"Radeon HD 2900 XT", "r600", 4, 475.5, 0, 105.6},
    {"Radeon HD 3870", "rv670", 4, 497.3, 99.2, 72.1},
    {"Radeon HD 4670", "rv730", 8, 480, 0, 32},
    {"Radeon HD 4870", "rv770", 10, 1200, 240, 115.2},
    {"Radeon HD 5450", "cedar", 2, 104, 0, 12.8},
    {"Radeon HD 5770", "juniper", 10, 1360, 0, 76.8},
    {"Radeon HD 5870", "cypress", 20, 2720, 544, 153.6},
    {"Radeon HD 6870", "barts", 14, 2016, 0, 134.4},
    {"Radeon HD 6970", "cayman", 24, 2703, 675, 176},
    {"Radeon HD 7770", "gfx601", 10, 1280, 80, 72},
    {"Radeon HD 7870", "gfx601", 20, 2560, 160, 153.6},
    {"Radeon HD 7970", "gfx600", 32, 3788.8, 947.2, 264},
    {"Radeon R9 M270X", "gfx601", 10, 992, 62, 72},
    {"Radeon R9 290X", "gfx702", 44, 5632, 704, 320},
    {"FirePro W9100", "gfx701", 44, 5237.8, 2618.9, 320},
    {"Radeon R9 285", "gfx802", 28, 3290, 206.6, 176},
    {"Radeon R9 Fury X", "gfx803", 64, 8601.6, 537.6, 512},
    {"Radeon RX 560 (full)", "gfx803", 16, 2611, 163.2, 112},
    {"Radeon RX 580", "gfx803", 36, 6175, 385.9, 256},
    {"Radeon RX Vega 64", "gfx900", 64, 12665, 791.6, 483.8},
    {"Vega 8 (Ryzen 5 2500U)", "gfx902", 8, 1126.4, 70.4, 38.4},
    {"Vega 8 (Ryzen 3 2200G)", "gfx902", 8, 1126.4, 70.4, 46.9},
    {"Instinct MI60", "gfx906", 64, 14750, 7373, 1024},
    {"Instinct MI100", "gfx908", 120, 23070, 11540, 1228.8},
    {"Instinct MI210", "gfx90a", 104, 22630, 22630, 1638.4},
    {"Instinct MI250X", "gfx90a", 220, 47870, 47870, 3276.8},
    {"Instinct MI300X", "gfx942", 304, 163400, 81700, 5300},
    {"Instinct MI355X", "gfx950", 256, 157286, 78643, 8000},
    {"Radeon RX 5700 XT", "gfx1010", 40, 9754, 609.6, 448},
    {"Radeon RX 6600 XT", "gfx1032", 32, 10605, 662.8, 256},
    {"Radeon RX 6700 XT", "gfx1031", 40, 13215, 825.9, 384},
    {"Radeon RX 6900 XT", "gfx1030", 80, 23040, 1440, 512},
    {"Radeon RX 7600", "gfx1102", 32, 21750, 340, 288},
    {"Radeon RX 7800 XT", "gfx1101", 60, 37320, 583, 624},
    {"Radeon RX 7900 XTX", "gfx1100", 96, 61440, 960, 960},
    {"Radeon 780M", "gfx1103", 12, 8294, 130, 89.6},
    {"Radeon 8060S", "gfx1151", 40, 29696, 464, 256},
    {"Radeon RX 9060 XT", "gfx1200", 32, 25640, 400, 320},
    {"Radeon RX 9070 XT", "gfx1201", 64, 48660, 760, 640},
    {"GeForce 8800 GTX", "sm_10", 16, 345.6, 0, 86.4},
    {"GeForce 8800 GT", "sm_11", 14, 336, 0, 57.6},
    {"GeForce 9800 GTX", "sm_11", 16, 432, 0, 70.4},
    {"GeForce GT 240", "sm_12", 12, 257.3, 0, 54.4},
    {"GeForce GTX 280", "sm_13", 30, 622, 78, 141.7},
    {"Tesla C1060", "sm_13", 30, 622.1, 77.8, 102.4},
    {"GeForce GTX 480", "sm_20", 15, 1345, 168.1, 177.4},
    {"Tesla C2050", "sm_20", 14, 1030, 515.2, 144},
    {"GeForce GTX 460 1 GB", "sm_21", 7, 907.2, 75.6, 115.2},
    {"GeForce GTX 680", "sm_30", 8, 3090.4, 128.8, 192.3},
    {"GeForce GT 750M", "sm_30", 2, 742.7, 30.9, 80},
    {"Tesla K40", "sm_35", 15, 5040, 1680, 288},
    {"GeForce GTX 750 Ti", "sm_50", 5, 1305.6, 40.8, 86.4},
    {"GeForce GTX 965M", "sm_52", 8, 1933, 60.4, 80},
    {"GeForce GTX 980", "sm_52", 16, 4980.7, 155.6, 224.3},
    {"Tesla P100 SXM", "sm_60", 56, 10610, 5304, 732},
    {"GeForce GTX 1070", "sm_61", 15, 6462.7, 201.9, 256},
    {"GeForce GTX 1080", "sm_61", 20, 8872.9, 277.2, 320},
    {"Tesla V100 PCIe", "sm_70", 80, 14030, 7014, 900},
    {"GeForce RTX 2080 Ti", "sm_75", 68, 13450, 420.2, 616},
    {"A100 40 GB", "sm_80", 108, 19500, 9700, 1555},
    {"A100 80 GB PCIe", "sm_80", 108, 19500, 9700, 1935},
    {"A100 80 GB SXM", "sm_80", 108, 19500, 9700, 2039},
    {"GeForce RTX 3090", "sm_86", 82, 35580, 558, 935.8},
    {"GeForce RTX 4090", "sm_89", 128, 82600, 1291, 1008},
    {"H100 SXM", "sm_90", 132, 66900, 33500, 3352},
    {"B200", "sm_100", 148, 74450, 37225, 8000},
    {"GeForce RTX 5090", "sm_120", 170, 104800, 1637, 1792},
    {"HD Graphics 4600", "gen7.5", 20, 384, 96, 25.6},
    {"HD Graphics 5500", "gen8", 24, 364.8, 91.2, 25.6},
    {"HD Graphics 530", "gen9", 24, 441.6, 110.4, 34.1},
    {"HD Graphics 620", "gen9", 24, 403.2, 100.8, 34.1},
    {"HD Graphics 630", "gen9", 24, 441.6, 110.4, 38.4},
    {"UHD Graphics 620", "gen9", 24, 441.6, 110.4, 38.4},
    {"UHD Graphics 630", "gen9", 24, 460.8, 115.2, 42.7},
    {"Iris Plus G7", "gen11", 64, 1126.4, 0, 59.7},
    {"Iris Xe MAX", "xe-lp", 96, 2534, 0, 68},
    {"Arc A770 16 GB", "xe-hpg", 512, 19660.8, 0, 560},
    {"Data Center GPU Max 1100", "xe-hpc", 448, 22221, 22221, 1228.8},
    {"Arc B580", "xe2", 160, 14592, 912, 456},
    {"Radeon RX 480", "gfx803", 36, 5834, 365, 256},
    {"Radeon RX 570", "gfx803", 32, 5095, 318.4, 224},
    {"Radeon RX Vega 56", "gfx900", 56, 10544, 659, 409.6},
    {"Instinct MI50", "gfx906", 60, 13250, 6624, 1024},
    {"Instinct MI25", "gfx900", 64, 12290, 768, 484},
    {"Instinct MI250", "gfx90a", 208, 45260, 45260, 3276.8},
    {"Instinct MI300A", "gfx942", 228, 122600, 61300, 5300},
    {"Radeon RX 5700", "gfx1010", 36, 7949, 496.8, 448},
    {"Radeon RX 5500 XT", "gfx1012", 22, 5196, 324.7, 224},
    {"Radeon RX 6600", "gfx1032", 28, 8928, 558, 224},
    {"Radeon RX 6500 XT", "gfx1034", 16, 5765, 360.3, 144},
    {"Radeon RX 6700", "gfx1031", 36, 11290, 705.6, 320},
    {"Radeon RX 6800 XT", "gfx1030", 72, 20736, 1296, 512},
    {"Radeon RX 6800", "gfx1030", 60, 16166, 1010, 512},
    {"Radeon RX 7700 XT", "gfx1101", 54, 35170, 550, 432},
    {"Radeon RX 7600 XT", "gfx1102", 32, 22570, 353, 288},
    {"Radeon RX 7900 XT", "gfx1100", 84, 51610, 806, 800},
    {"Radeon RX 7900 GRE", "gfx1100", 80, 45980, 718, 576},
    {"Radeon RX 9070", "gfx1201", 56, 36120, 564, 640},
    {"GeForce GTX 1060 6 GB", "sm_61", 10, 4375, 136.7, 192},
    {"GeForce GTX 1060 3 GB", "sm_61", 9, 3935.2, 122.9, 192},
    {"GeForce GTX 1050 Ti", "sm_61", 6, 2138.1, 66.8, 112},
    {"Tesla P40", "sm_61", 30, 11760, 367.4, 345.6},
    {"GeForce GTX 1080 Ti", "sm_61", 28, 11339.7, 354.3, 484},
    {"GeForce RTX 2080", "sm_75", 46, 10070, 314.6, 448},
    {"GeForce RTX 2070", "sm_75", 36, 7465, 233.3, 448},
    {"GeForce RTX 2060", "sm_75", 30, 6451, 201.6, 336},
    {"Tesla V100 SXM2", "sm_70", 80, 14900, 7450, 900},
    {"GeForce RTX 3080", "sm_86", 68, 29770, 465, 760},
    {"GeForce RTX 3070", "sm_86", 46, 20310, 318, 448},
    {"GeForce RTX 3060 Ti", "sm_86", 38, 16200, 253, 448},
    {"GeForce RTX 3060", "sm_86", 28, 12740, 199, 360},
    {"GeForce RTX 4080", "sm_89", 76, 48700, 761, 717},
    {"GeForce RTX 4070", "sm_89", 46, 29100, 455, 504},
    {"GeForce RTX 4060", "sm_89", 24, 15100, 236, 272},
    {"RTX A6000", "sm_86", 84, 38710, 604.8, 768},
    {"H100 PCIe", "sm_90", 114, 51200, 25600, 2039},
    {"L40", "sm_89", 142, 90520, 1414, 864},
    {"GeForce RTX 5080", "sm_120", 84, 56280, 879.3, 960},
    {"GeForce RTX 5070", "sm_120", 48, 30970, 483.8, 672},
    {"Arc A750", "xe-hpg", 448, 17203.2, 0, 512},
    {"Arc A380", "xe-hpg", 128, 4198.4, 0, 186},
    {"A10", "sm_86", 72, 31240, UNPUBLISHED, 600},
    {"A40", "sm_86", 84, 37420, UNPUBLISHED, 695.8},
    {"L4", "sm_89", 58, 30300, UNPUBLISHED, 300},
    {"Data Center GPU Max 1550", "xe-hpc", 1024, 52429, 52429, 3276.8},
    {"Tesla T4", "sm_75", 40, 8100, UNPUBLISHED, 320},
};

/* Sources: ROCm's GPU hardware specifications, the CUDA guide, and Intel's Gen9 paper. */
static const struct {
  const char *target, *key;
  double value;
} figures[] = {
    {"gfx900", "reg-file-bytes-per-cu", KIB(256)},
    {"gfx908", "reg-file-bytes-per-cu", KIB(256 + 256)},
    {"gfx90a", "reg-file-bytes-per-cu", KIB(512)},
    {"gfx1030", "reg-file-bytes-per-unit", KIB(512)},
    {"gfx1100", "reg-file-bytes-per-unit", KIB(768)},
    {"gfx1100", "reg-file-bytes-per-simd", KIB(192)},
    {"gfx1102", "reg-file-bytes-per-simd", KIB(128)},
    {"gfx1201", "reg-file-bytes-per-unit", KIB(768)},
    {"cypress", "reg-file-bytes-per-simd", KIB(256)},
    {"gen9", "reg-file-bytes-per-cu", KIB(28)},
    {"xe-hpc", "reg-file-bytes-per-unit", KIB(512)},
    {"sm_10", "reg-file-bytes-per-cu", KIB(32)},
    {"sm_13", "reg-file-bytes-per-cu", KIB(64)},
    {"sm_20", "reg-file-bytes-per-cu", KIB(128)},
    {"sm_37", "reg-file-bytes-per-cu", KIB(512)},
    {"sm_90", "reg-file-bytes-per-cu", KIB(256)},
    {"cypress", "fp32-lanes-per-cu", 80},
    {"cayman", "fp32-lanes-per-cu", 64},
    {"sm_13", "transcendental-lanes-per-cu", 2},
    {"sm_13", "fp64-lanes-per-cu", 1},
    {"sm_30", "fp32-lanes-per-cu", 192},
    {"sm_61", "fp32-lanes-per-cu", 128},
    {"gen7.5", "max-waves-per-unit", 70},
    {"RX 7900 XTX", "workgroup-units", 48},
    {"RX 7900 XTX", "fp32-lanes", 6144},
    {"RX 580", "max-waves-per-unit", 32},
    {"R9 Fury X", "max-waves-per-unit", 40},
    {"GTX 280", "peak-dual-fp32-gflops", 933},
    {"MI250X", "peak-dual-fp32-gflops", 95740},
    {"MI300X", "peak-matrix-fp16-gflops", 1307400},
    {"A100", "peak-matrix-fp16-gflops", 312000},
    {"HD 7970", "peak-gtexels", 118.4},
    /* Sources: CLRX's GCN timings, and Mesa's ACO and Intel models. */
    {"gfx900", "busy:valu", 4},
    {"gfx900", "busy:transcendental", 16},
    {"gfx900", "busy:fp64", 64},
    {"tahiti", "busy:fp64", 16},
    {"gfx803", "busy:fma", 16},
    {"gfx1030", "latency:valu", 5},
    {"gfx1030", "latency:int-mul", 8},
    {"gfx1030", "latency:transcendental", 10},
    {"gfx1030", "latency:fp64", 22},
    {"gfx1100", "latency:fp64", 38},
    {"gen9", "busy:valu", 4},
    {"sm_13", "busy:transcendental", 16},
    {"sm_13", "busy:fp64", 32},
    {"cypress", "latency:valu", 8},
};

static void check_within_one_percent(const gputd_subtarget *st, const char *key, double published) {
  double ours = number_of(st, key);
  CHECK_THAT(published == UNPUBLISHED || (ours >= 0.99 * published && ours <= 1.01 * published),
             "%s has %s = %g, but %g is published", gputd_subtarget_name(st), key, ours, published);
}

int main(void) {
  CHECK_EQUAL(COUNT_OF(products), gt_num_records - FIRST_PRODUCT);
  for (size_t i = 0; i < COUNT_OF(products); i++) {
    gputd_subtarget st = subtarget(products[i].name, NULL);
    CHECK_STRING(gputd_subtarget_processor(&st), products[i].processor);
    CHECK_EQUAL(number_of(&st, "units"), products[i].units);
    check_within_one_percent(&st, "peak-fp32-gflops", products[i].fp32_gflops);
    check_within_one_percent(&st, "peak-fp64-gflops", products[i].fp64_gflops);
    check_within_one_percent(&st, "peak-memory-gbps", products[i].memory_gbps);
  }
  for (size_t i = 0; i < COUNT_OF(figures); i++) {
    gputd_subtarget st = subtarget(figures[i].target, NULL);
    check_within_one_percent(&st, figures[i].key, figures[i].value);
  }
  return 0;
}
