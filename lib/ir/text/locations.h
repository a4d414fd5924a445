/* Source locations in IR text:
 *
 *   unit k.cl directory="/src" language=21
 *   frame 1 k declared=k.cl:7
 *   frame 2 square linkage_name=_Z6squaref declared=math.h:2 at=k.cl:9:3 in=1
 *     %3:i32 = fmul %2, %2 at=math.h:3:12 in=2
 *
 * A file that is not in the unit's directory has `directory=` after its numbers. */
#ifndef GPUTD_IR_TEXT_LOCATIONS_H
#define GPUTD_IR_TEXT_LOCATIONS_H

#include "ir/ir.h"
#include "ir/text/lexer.h"

/* Nothing for location 0. */
void gt_print_location(Text *out, const Sources *sources, uint32_t location);
/* The lines of the unit and of the frames. */
void gt_print_sources(Text *out, const Sources *sources);

typedef struct SourceParser {
  Lexer *lexer;
  Module *module;
  IndexList frames; /* The module's number for each of the text's. */
} SourceParser;

/* Each is false if something else comes next. */
bool gt_accept_location(SourceParser *p, uint32_t *location);
bool gt_accept_source_line(SourceParser *p);

#endif
