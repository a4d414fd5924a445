/* Target names as people and their tools write them, and the ones that must be refused.
 * RUN: target-names
 */
#include "target/subtargets.h"

/* What was typed, its target ID, and the name if that is not the processor's. */
static const char *const accepted[][3] = {
    {"GFX1100", "gfx1100"},
    {" gfx1100 \r\n", "gfx1100"},
    {"\xef\xbb\xbfgfx1100", "gfx1100"},
    {"gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"},
    {"GFX90A:XNACK+", "gfx90a:xnack+"},
    {"MI300X:xnack-", "gfx942:xnack-", "Instinct MI300X"},
    {"amdgcn-amd-amdhsa--gfx90a:xnack-", "gfx90a:xnack-"},
    {"hipv4-amdgcn-amd-amdhsa--gfx942", "gfx942"},
    {"hip-amdgcn-amd-amdhsa-gfx906", "gfx906"},
    {"amdgcn-amd-amdhsa-unknown-gfx11-generic", "gfx11-generic"},
    {"amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc", "gfx906:sramecc+:xnack+"},
    {"amdgcn-mesa-mesa3d--tahiti", "gfx600"},
    {"openmp-nvptx64-nvidia-cuda--sm_80", "sm_80"},
    {"gfx9-4-generic:sramecc+", "gfx9-4-generic:sramecc+"},
    {"90010", "gfx90a"},
    {"110000", "gfx1100"},
    {"9.0.10", "gfx90a"},
    {"9.0.12", "gfx90c"},
    {"11.0.0", "gfx1100"},
    {"11.0.3", "gfx1103"},
    {"navi31", "gfx1100"},
    {"Navi 31", "gfx1100"},
    {"NAVI32", "gfx1101"},
    {"navi33", "gfx1102"},
    {"sienna_cichlid", "gfx1030"},
    {"CDNA3", "gfx942"},
    {"polaris10", "gfx803", "polaris10"},
    {"AMD Radeon RX 7900 XTX", "gfx1100", "Radeon RX 7900 XTX"},
    {"AMD Radeon\xe2\x84\xa2 RX 7900 XTX", "gfx1100", "Radeon RX 7900 XTX"},
    {"AMD Radeon RX 7900 XTX (RADV NAVI31)", "gfx1100", "Radeon RX 7900 XTX"},
    {"Navi 31 [Radeon RX 7900 XT/7900 XTX] (rev c8)", "gfx1100"},
    {"NVIDIA Corporation AD102 [GeForce RTX 4090] (rev a1)", "sm_89", "GeForce RTX 4090"},
    {"rx7900xtx", "gfx1100", "Radeon RX 7900 XTX"},
    {"radeonrx7900xt", "gfx1100", "Radeon RX 7900 XT"},
    {"7900 XTX", "gfx1100", "Radeon RX 7900 XTX"},
    {"AMD Radeon 780M Graphics", "gfx1103", "Radeon 780M"},
    {"AMD Radeon(TM) Vega 8 Graphics", "gfx902", "Radeon Vega 8"},
    {"MI300X", "gfx942", "Instinct MI300X"},
    {"AMD Instinct MI300X OAM", "gfx942", "Instinct MI300X"},
    {"rv630", "r630"},
    {"sm_90a", "sm_90a"},
    {"SM90A", "sm_90a"},
    {"sm_100f", "sm_100f"},
    {"sm_101", "sm_110"},
    {"compute_86", "compute_86"},
    {"90a-real", "sm_90a"},
    {"86-virtual", "compute_86"},
    {"8.6", "sm_86"},
    {"12.0", "sm_120"},
    {"sm_12", "sm_12"},
    {"NVIDIA GeForce GTX 1070", "sm_61", "GeForce GTX 1070"},
    {"GeForce GTX 1070/PCIe/SSE2", "sm_61", "GeForce GTX 1070"},
    {"4090", "sm_89", "GeForce RTX 4090"},
    {"NVIDIA A100-SXM4-40GB", "sm_80", "A100 40 GB"},
    {"NVIDIA A100-SXM4-80GB", "sm_80", "A100 80 GB SXM"},
    {"NVIDIA A100 80GB PCIe", "sm_80", "A100 80 GB PCIe"},
    {"Intel(R) Iris(R) Xe Graphics", "xe-lp"},
    {"Tesla V100-PCIE-16GB", "sm_70", "Tesla V100 PCIe"},
    {"skl", "gen9"},
    {"Gen7.5", "gen7.5"},
    {"Xe-HPG", "xe-hpg"},
    {"Intel(R) UHD Graphics 630", "gen9", "UHD Graphics 630"},
    {"Intel HD 630", "gen9", "HD Graphics 630"},
    {"Mesa Intel(R) UHD Graphics 630 (CFL GT2)", "gen9", "UHD Graphics 630"},
    {"Intel(R) Arc(TM) A770 Graphics", "xe-hpg", "Arc A770 16 GB"},
};

/* What was typed, its features, and a part of the message. */
static const char *const refused[][3] = {
    {"gfx9999", NULL, "unknown processor or product 'gfx9999'"},
    {"gfx9010", NULL, "did you mean 'gfx90a'?"},
    {"gfx940", NULL, "did you mean 'gfx942'?"},
    {"gxf1100", NULL, "did you mean 'gfx1100'?"},
    {"rx7900xtz", NULL, "did you mean 'Radeon RX 7900 XT"},
    {"", NULL, "names no processor"},
    {"generic", NULL, "fits several targets: gfx9-generic, "},
    {"amdgcn-amd-amdhsa--", NULL, "names no processor"},
    {"9.0.1", NULL, "no known processor has the version '9.0.1'"},
    {"gfx1100,gfx1101", NULL, "unknown"},
    {"gfx1100:xnack+", NULL, "gfx1100 has no xnack setting"},
    {"gfx900:sramecc-", NULL, "gfx900 has no sramecc setting"},
    {"gfx90a:xnack", NULL, "needs a sign"},
    {"gfx90a:xnack+:xnack-", NULL, "sets xnack twice"},
    {"gfx90a:xnak+", NULL, "did you mean 'xnack'?"},
    {"gfx90a:", NULL, "can set only sramecc and xnack"},
    {"sm_80a", NULL, "sm_80 has no 'a' variant"},
    {"sm_90f", NULL, "sm_90 has no 'f' variant"},
    {"RX 7900", NULL,
     "Radeon RX 7900 GRE (gfx1100), Radeon RX 7900 XT (gfx1100), Radeon RX 7900 XTX"},
    {"rdna3", NULL, "fits several targets: gfx1100, gfx1101, gfx1102, gfx1103"},
    {"Tesla", NULL, "sm_10, sm_11, sm_12, sm_13"},
    {"Polaris", NULL, "polaris10 (gfx803), polaris11 (gfx803)"},
    {"1100", NULL, "gfx1100, Data Center GPU Max 1100"},
    /* A different product, though the start of its name is a known one's, or the other way. */
    {"GTX 750", NULL, "did you mean 'GeForce GTX 750 Ti'?"},
    {"GTX 1070 Ti", NULL, "unknown"},
    {"RTX 4090 Laptop GPU", NULL, "unknown"},
    {"AMD Radeon HD 5500 Series", NULL, "unknown"},
    {"gfx1100", "+gfx11-ful-vgprs",
     "unknown feature 'gfx11-ful-vgprs'; did you mean 'gfx11-full-vgprs'?"},
    {"gfx1100", "+wavefrontsize46", "did you mean 'wavefrontsize64'?"},
    {"gfx1100", "+", "unknown feature ''"},
    {"gfx1100", "+xnack", "gfx1100 has no xnack setting"},
    {"gfx1100", "+wavefrontsize32,+wavefrontsize64", "exclude each other"},
    {"gfx900", "+wavefrontsize32", "gfx900 has a 'wave-size' of 64, not 32"},
    {"sm_80", "+cumode", "the nvidia family has no feature 'cumode'"},
    {"sm_11", "+fp64", "set 'fp64-ratio'"},
    {"gen9", "+large-grf", "gen9 has no large-GRF mode"},
};

static void check_refused(const char *target, const char *features, const char *part) {
  gputd_subtarget *st;
  gputd_diagnostic diagnostic;
  CHECK_THAT(gputd_subtarget_create(target, features, &st, &diagnostic) == GPUTD_ERROR_INVALID,
             "'%s' is taken for %s", target, gputd_subtarget_name(st));
  CHECK(!st);
  CHECK_CONTAINS(gputd_diagnostic_message(&diagnostic), part);
}

/* Damaged names may be accepted or refused, but only in one line. */
static void check_damaged_names(void) {
  uint64_t seed = 1;
  for (unsigned round = 0; round < 400; round++) {
    char name[400] = {0};
    size_t length =
        (size_t)snprintf(name, sizeof name, "%s", accepted[round % COUNT_OF(accepted)][0]);
    if (round % 10 == 0)
      memset(name + length, round % 20 ? '9' : ':', random_between(&seed, 100, 300));
    name[random_between(&seed, 0, (unsigned)length)] = ":+-.( \n\xff"
                                                       "0a"[round % 11];
    gputd_subtarget st;
    gputd_diagnostic diagnostic;
    if (gt_subtarget_init(&st, name, round % 7 ? NULL : name, &diagnostic) != GPUTD_OK)
      CHECK(!strchr(gputd_diagnostic_message(&diagnostic), '\n'));
  }
}

int main(void) {
  for (size_t i = 0; i < COUNT_OF(accepted); i++) {
    gputd_subtarget st = subtarget(accepted[i][0], NULL);
    CHECK_STRING(gputd_subtarget_target_id(&st), accepted[i][1]);
    CHECK_STRING(gputd_subtarget_name(&st), accepted[i][2] ? accepted[i][2] : st.name);
  }
  for (size_t i = 0; i < COUNT_OF(refused); i++)
    check_refused(refused[i][0], refused[i][1], refused[i][2]);
  check_refused(NULL, NULL, "names no processor");
  check_damaged_names();
  return 0;
}
