/* A compiler for a small shading language, in the manner of GLSL. It builds code while it parses,
 * and inlines a call by parsing the function's text once more. */
#ifndef SHADE_H
#define SHADE_H

#include <gputd/builder.h>

enum { TILE = 8, LONGEST_MESSAGE = 200 };

/* Adds the kernel shade(uint *pixels, uint side), for workgroups of TILE by TILE. It calls
 * `vec3 main(vec2 position)`, with both from 0 to 1, and writes red, green and blue bytes.
 * Returns false, with "LINE: PROBLEM" in `message`, if the source is wrong. */
bool shade_compile(const char *source, gputd_module *module, char message[LONGEST_MESSAGE]);

#endif
