// Numbers from SPIR-V extensions that the oldest supported headers lack.
#ifndef KCHECK_ANALYZER_IR_SPIRV_NEWER_H
#define KCHECK_ANALYZER_IR_SPIRV_NEWER_H

#include <stddef.h>
#include <stdint.h>

enum {
    OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    OP_TYPE_MATRIX = 4456, // these five are of SPV_KHR_cooperative_matrix
    OP_MATRIX_LOAD,
    OP_MATRIX_STORE,
    OP_MATRIX_MUL_ADD,
    OP_MATRIX_LENGTH,
    OP_CONSTANT_REPLICATE,
    OP_SPEC_CONSTANT_REPLICATE,
    OP_CONSTRUCT_REPLICATE,
};

enum {
    ENCODING_BFLOAT16 = 0,
};

// A copy of the module that the linked SPIRV-Tools can parse: each word of an instruction that it
// cannot is an OpNop. NULL if that does not help.
uint32_t *spirv_mask_newer(const uint32_t *words, size_t count);

#endif
