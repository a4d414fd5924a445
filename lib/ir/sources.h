/* Adds to a module's Sources. Each function returns the number of the record, which may be an old
 * one. Only building, parsing and the pass "inline" add any, so kernels can compile on threads. */
#ifndef GPUTD_IR_SOURCES_H
#define GPUTD_IR_SOURCES_H

#include "ir/ir.h"

/* 0 for NULL or "". */
uint32_t gt_add_source_string(Module *module, const char *text);
uint32_t gt_add_source_file(Module *module, const char *directory, const char *name);
uint32_t gt_add_source_function(Module *module, SourceFunction function);
uint32_t gt_add_frame(Module *module, uint32_t function, uint32_t call);
/* 0 if it has neither a line nor a frame. */
uint32_t gt_add_location(Module *module, Location location);

/* Where code from `location` is once its function has been inlined at `call`. Code from nowhere is
 * then the call's. `function` is that of a location that has no frame. */
uint32_t gt_inline_location(Module *module, uint32_t location, uint32_t function, uint32_t call);

#endif
