// Answers "is float enough?" for a kernel that computes in double precision.
#ifndef KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_FLOAT_TRIAL_H
#define KCHECK_CHECKS_PORTABILITY_UNSUPPORTED_64BIT_FLOAT_TRIAL_H

#include "checks/core/check.h"

// Repeats a trial with doubles rounded to floats, and tells the finding how far the results moved.
// Says nothing if the trial is NULL, did not finish, or wrote no result. Returns whether they
// moved by more than rounding explains.
bool float_trial_describe(const CheckContext *context, Finding *finding, const Trial *trial);

#endif
