/* The spellings of images and samplers. */
#ifndef GPUTD_TOOLS_IMAGE_ARGUMENTS_H
#define GPUTD_TOOLS_IMAGE_ARGUMENTS_H

#include "arguments.h"
#include "support/suggest.h"

typedef struct ImageForm ImageForm;

/* The one that was typed, such as "image2d". Else NULL, and all have been offered. */
const ImageForm *run_image_form(Suggestion *suggestion);
RunArgument run_read_image(Spelling *spelling, const ImageForm *form);
/* The same argument, with an image's texels as its spelling gives them. */
RunArgument run_pack_levels(Tool *tool, RunArgument argument);
RunArgument run_read_sampler(Spelling *spelling);

#endif
