// Data under which a value that is bounded in exact arithmetic sits right at its bound.
#ifndef KCHECK_CHECKS_VALUES_EDGE_DATA_H
#define KCHECK_CHECKS_VALUES_EDGE_DATA_H

#include "checks/core/check.h"

enum {
    EDGE_DATA_COUNT = 8,
};

// The trial's launch with other floats wherever they were made up: parallel vectors for an even
// kind, and flat data for an odd one. NULL if there are none to change.
Launch *edge_data_launch(const CheckContext *context, const Trial *trial, unsigned kind);

#endif
