/* The timing report as one page without scripts: the summary, a roofline, the first unit's timeline
 * and the annotated listing. */
#include "report/timing.h"

#include <inttypes.h>
#include <math.h>

/* What a wave does in one column of the timeline: it stalls, issues, or is not there. */
enum { ISSUING = NUM_STALLS, NUM_STATES };
enum { COLUMNS = 1100, MAX_ROWS = 128, ROW_HEIGHT = 9, BAR_WIDTH = 160 };

static const char page_style[] =
    ":root{color-scheme:light dark}"
    "body{font:14px/1.45 system-ui,sans-serif;margin:24px auto;padding:0 16px;max-width:1140px}"
    "h1{font-size:20px;overflow-wrap:anywhere}h2{font-size:16px;margin:24px 0 6px}"
    "pre,.code,.place{font:12px/1.5 ui-monospace,monospace}pre,.code{white-space:pre-wrap}"
    "svg{max-width:100%;height:auto}svg text{fill:currentColor;font-size:11px}"
    "table{border-collapse:collapse;width:100%}tr:hover{background:#8882}"
    "th,td{padding:0 8px;text-align:right;vertical-align:baseline;white-space:nowrap}"
    ".code,.place,.left{text-align:left}i{display:inline-block;height:10px;background:var(--c)}"
    "rect{fill:var(--c)}.key{margin-right:14px;white-space:nowrap}.key i{width:10px}"
    ".s0{--c:#e69f00}.s1{--c:#d55e00}.s2{--c:#cc79a7}.s3{--c:#f0e442}.s4{--c:#56b4e9}"
    ".s5{--c:#0072b2}.s6{--c:#999}.s7{--c:#009e73}";
_Static_assert(NUM_STATES == 8, "each has a colour");

static void write_escaped(Text *out, const char *text) {
  for (; *text; text++) {
    if (*text == '<' || *text == '&')
      gt_text_string(out, *text == '<' ? "&lt;" : "&amp;");
    else
      gt_text_bytes(out, text, 1);
  }
}

static void write_key(Text *out) {
  gt_text_format(out, "<p><span class='key s%d'><i></i> issuing</span>", ISSUING);
  for (Stall stall = 0; stall < NUM_STALLS; stall++)
    gt_text_format(out, " <span class='key s%d' title='Waiting %s'><i></i> %s</span>", stall,
                   gt_stall_explanations[stall], gt_stall_names[stall]);
  gt_text_string(out, "</p>");
}

typedef struct Strip {
  float time[COLUMNS][NUM_STATES];
} Strip;

static void paint(Strip *strip, double scale, unsigned state, uint64_t start, uint64_t end) {
  double from = (double)start * scale, to = (double)end * scale;
  for (unsigned column = (unsigned)from; column < COLUMNS && column < to; column++)
    strip->time[column][state] += (float)(fmin(to, column + 1) - fmax(from, column));
}

static unsigned state_in(const Strip *strip, unsigned column) {
  unsigned longest = 0;
  for (unsigned state = 0; state < NUM_STATES; state++)
    longest = strip->time[column][state] > strip->time[column][longest] ? state : longest;
  return strip->time[column][longest] > 0 ? longest : NUM_STATES;
}

static void write_strip(Text *out, const Strip *strip, unsigned row) {
  for (unsigned first = 0, end; first < COLUMNS; first = end) {
    unsigned state = state_in(strip, first);
    for (end = first + 1; end < COLUMNS && state_in(strip, end) == state;)
      end++;
    if (state != NUM_STATES)
      gt_text_format(out, "<rect class='s%u' x='%u' y='%u' width='%u' height='%d'/>", state, first,
                     row * ROW_HEIGHT, end - first, ROW_HEIGHT - 1);
  }
}

static void write_timeline(Text *out, const Timing *timing) {
  const TimelineEvent *events = timing->timeline.items, *end = events + timing->timeline.count;
  uint64_t cycles = end[-1].issue + end[-1].site->cycles;
  unsigned rows = 0;
  for (const TimelineEvent *event = events; event < end; event++)
    rows = MIN(MAX(rows, event->slot + 1U), MAX_ROWS);
  Strip *strips = NEW_ARRAY(out->arena, Strip, rows);
  double scale = COLUMNS / (double)cycles;
  for (const TimelineEvent *event = events; event < end; event++) {
    if (event->slot >= rows)
      continue;
    paint(&strips[event->slot], scale, event->stall, event->start, event->ready);
    paint(&strips[event->slot], scale, STALL_PIPE, event->ready, event->issue);
    paint(&strips[event->slot], scale, ISSUING, event->issue, event->issue + event->site->cycles);
  }
  gt_text_format(out, "<h2>Timeline</h2><p>The first %s, with a row for each resident %s%s.</p>",
                 choice_name(FIELD_unit_name, timing->st.unit_name),
                 gt_terms[timing->st.family].wave,
                 timing->timeline.count == MAX_TIMELINE_EVENTS ? "; only its start is kept" : "");
  write_key(out);
  unsigned height = rows * ROW_HEIGHT + 14;
  gt_text_format(out, "<svg width='%d' viewBox='0 0 %d %u'>", COLUMNS, COLUMNS, height + 4);
  for (unsigned row = 0; row < rows; row++)
    write_strip(out, &strips[row], row);
  gt_text_format(out,
                 "<text y='%u'>cycle 0</text><text x='%d' y='%u' text-anchor='end'>%" PRIu64
                 "</text></svg>",
                 height, COLUMNS, height, cycles);
}

/* What issues together goes on a line each, as in a listing. */
static void write_issue(Text *out, const char *text) {
  static const char joint[] = " :: ";
  for (const char *end; (end = strstr(text, joint)); text = end + strlen(joint)) {
    write_escaped(out, gt_arena_string(out->arena, text, (size_t)(end - text)));
    gt_text_string(out, "<br>");
  }
  write_escaped(out, text);
}

static void write_site(Text *out, const SiteTiming *site, uint64_t longest) {
  const Traffic *traffic = &site->traffic;
  double issues = (double)site->issues;
  gt_text_format(out, "<tr><td>%" PRIu64 "<td>%.1f<td class='left'>", site->issues,
                 (double)gt_total_stalls(site->stalls) / issues);
  for (Stall stall = 0; stall < NUM_STALLS; stall++)
    if (site->stalls[stall])
      gt_text_format(out, "<i class='s%d' style='width:%.1fpx' title='%s'></i>", stall,
                     BAR_WIDTH * (double)site->stalls[stall] / (double)longest,
                     gt_stall_names[stall]);
  gt_text_string(out, "<td>");
  if (traffic->transactions)
    gt_text_format(out, "%.3g transactions", (double)traffic->transactions / issues);
  else if (traffic->bank_steps)
    gt_text_format(out, "%.3g bank steps", (double)traffic->bank_steps / issues);
  gt_text_string(out, "<td class='place'>");
  write_escaped(out, site->site.place);
  gt_text_string(out, "<td class='code'>");
  write_issue(out, site->site.text);
  gt_text_string(out, "\n");
}

/* A row above the instructions, wherever their source changes. */
static void write_source(Text *out, const char *source, const char *last) {
  if (source && last ? strcmp(source, last) == 0 : source == last)
    return;
  gt_text_string(out, "<tr><td colspan='4'><td colspan='2' class='left'><em>");
  write_escaped(out, source ? source : "no source");
  gt_text_string(out, "</em>\n");
}

static void write_listing(Text *out, const Timing *timing) {
  uint64_t longest = 0;
  for (uint32_t i = 0; i < timing->sites.count; i++)
    longest = MAX(longest, gt_total_stalls(timing->sites.items[i]->stalls));
  gt_text_string(out, "<h2>Listing</h2><p>The instructions that ran. A stall counts against the "
                      "one that waits: the number is the cycles for each issue, and the bar their "
                      "sum.</p><table><tr><th>issues<th>stall<th class='left'>by cause"
                      "<th>each access<th class='left'>place<th class='left'>instruction\n");
  for (uint32_t i = 0; i < timing->sites.count; i++) {
    write_source(out, timing->sites.items[i]->source,
                 i ? timing->sites.items[i - 1]->source : NULL);
    write_site(out, timing->sites.items[i], longest);
  }
  gt_text_string(out, "</table>");
}

void gt_write_timing_html(Text *out, const Timing *timing, uint32_t batches) {
  Text title = {.arena = out->arena}, summary = title;
  write_escaped(&title, timing->kernel);
  gt_text_string(&title, " on ");
  write_escaped(&title, gt_timing_target_name(timing));
  gt_write_timing_summary(&summary, timing, batches);
  gt_text_format(out,
                 "<!doctype html><html lang='en'><meta charset='utf-8'><title>%s</title>"
                 "<meta name='viewport' content='width=device-width'><style>%s</style>\n"
                 "<h1>%s</h1><p>" TIMING_DISCLAIMER "</p><pre>",
                 title.data, page_style, title.data);
  write_escaped(out, summary.data);
  gt_text_string(out, "</pre>\n");
  gt_draw_roofline(out, timing);
  write_timeline(out, timing);
  write_listing(out, timing);
  gt_text_string(out, "</html>\n");
}
