/* OpenCL C as input, which Clang turns into bitcode. */
#ifndef GPUTD_TOOLS_OPENCL_C_H
#define GPUTD_TOOLS_OPENCL_C_H

#include "common/compile.h"

bool is_opencl_c(const CompileRequest *request);
/* Clang's messages go to standard error. Its failure ends the tool. */
FileContents compile_opencl_c(Tool *tool, const CompileRequest *request);
/* As a response file, for those who run Clang themselves. */
void print_clang_flags(Tool *tool, const CompileRequest *request);

#endif
