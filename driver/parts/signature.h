// Whether a recorded launch still fits a kernel that has been edited.
#ifndef KCHECK_DRIVER_PARTS_SIGNATURE_H
#define KCHECK_DRIVER_PARTS_SIGNATURE_H

#include "analyzer/source/source.h"

// Whether the kernel takes the same parameters, or uses only resources that it had, in both.
bool signature_is_kept(const Source *recorded, const Source *today, const char *kernel);

#endif
