// A SPIR-V module, indexed by id. The accessors are checked: a missing word reads as 0, and an
// unknown id as an OpNop, so that no module can lead the reader outside its arrays.
#ifndef KCHECK_ANALYZER_IR_SPIRV_PARSE_H
#define KCHECK_ANALYZER_IR_SPIRV_PARSE_H

#include "analyzer/ir/module.h"

#include <spirv/unified1/spirv.h>

#define SPIRV_NO_MEMBER UINT32_MAX
#define SPIRV_HEADER_WORDS 5

typedef struct {
    const uint32_t *words;
    uint16_t op, count;
    uint32_t type, result;
    uint32_t id_words; // bit n: word n is an operand that names an id; the last bit serves the rest
    uint32_t place;    // index into the module's places; 0 if it has no line
} SpirvInst;

// OpMemberName and OpGroupDecorate are kept as decorations too.
enum {
    DECORATION_MEMBER_NAME = SpvDecorationMax - 1,
    DECORATION_GROUP = SpvDecorationMax - 2,
};

typedef struct {
    uint32_t kind;
    uint32_t member;
    uint32_t value; // its first operand; for a member's name, the instruction that ends in it
    uint32_t next;  // of the same id, or 0
} SpirvDecoration;

typedef struct {
    const char *name;
    uint32_t inst;
    uint32_t function; // one more than the index of the function that it is in; 0 at module scope
    uint32_t slot;     // counts the module's globals, or its function's labels or values
    uint32_t decorations;
    bool is_held; // a variable whose value is always that of the last store lowered
} SpirvId;

typedef struct {
    uint32_t first, end; // instructions, from OpFunction up to OpFunctionEnd
    uint32_t value_count, label_count;
    uint64_t inlined_size;
} SpirvFunction;

typedef struct {
    const char *name;
    uint32_t id;       // that execution modes name
    uint32_t function; // the kernel's body, past any wrapper
} SpirvEntry;

struct SpirvModule {
    Arena *arena;
    const Source *source;
    bool is_shader;
    GArray *insts; // SpirvInst, without names, decorations and lines; the first is an OpNop
    SpirvId *ids;
    uint32_t id_count;
    uint32_t global_count;
    GArray *decorations;  // SpirvDecoration
    GArray *places;       // IrSite
    GArray *functions;    // SpirvFunction
    GArray *entries;      // SpirvEntry
    GArray *resources;    // ids of the variables that every kernel has, used or not
    GArray *capabilities; // uint32_t
    uint32_t opencl_set, glsl_set;
    uint32_t group_size_id;      // the constant that is decorated as WorkgroupSize, or 0
    GHashTable *modes;           // from an entry point's id to a GSList of instruction indices
    GHashTable *parameter_types; // from "kernel_arg_type.NAME" and its like to the list
    GHashTable *shaping;         // the SpecIds whose values the reader needs to know
    GHashTable *debug_info;      // from an id to its SpirvInst of NonSemantic.Shader.DebugInfo.100
    GHashTable *specialised;     // from a SpecId to the text of the value that the user gave
};

SpirvModule *spirv_parse(Arena *arena, const Source *source, GError **error);
void spirv_free(SpirvModule *module);

void spirv_decorate(SpirvModule *module, uint32_t id, uint32_t member, uint32_t kind,
                    uint32_t value);

typedef struct {
    const char *file;
    uint32_t line, column;
} SpirvLine;

// For instructions of NonSemantic.Shader.DebugInfo.100. The first is false for all but a DebugLine.
bool spirv_debug_line(const SpirvModule *module, const SpirvInst *inst, SpirvLine *line);
void spirv_take_debug_names(SpirvModule *module, const GPtrArray *insts);

// Fills in the functions, their calls and the kernels, and finds the held variables.
void spirv_study_functions(SpirvModule *spirv, IrModule *module);

bool spirv_read_specialisations(SpirvModule *module, const char *const *settings, GError **error);

void spirv_find_shaping_constants(SpirvModule *module);

// Reads `text` as a value of the scalar type `type_id`.
bool spirv_parse_scalar(const SpirvModule *module, uint32_t type_id, const char *text,
                        uint64_t *bits);

static inline uint32_t spirv_word(const SpirvInst *inst, uint32_t index) {
    return index < inst->count ? inst->words[index] : 0;
}

static inline bool spirv_word_is_id(const SpirvInst *inst, uint32_t index) {
    return inst->id_words >> MIN(index, 31) & 1;
}

static inline const SpirvInst *spirv_inst(const SpirvModule *module, uint32_t index) {
    return &g_array_index(module->insts, SpirvInst, index);
}

static inline SpirvId *spirv_id(const SpirvModule *module, uint32_t id) {
    return &module->ids[id < module->id_count ? id : 0];
}

static inline const SpirvInst *spirv_def(const SpirvModule *module, uint32_t id) {
    return spirv_inst(module, spirv_id(module, id)->inst);
}

// The instruction that defines the id in one of another's words.
static inline const SpirvInst *spirv_operand(const SpirvModule *module, const SpirvInst *inst,
                                             uint32_t index) {
    return spirv_def(module, spirv_word(inst, index));
}

static inline SpirvFunction *spirv_function(const SpirvModule *module, uint32_t index) {
    return &g_array_index(module->functions, SpirvFunction, index);
}

static inline const SpirvDecoration *spirv_decoration(const SpirvModule *module, uint32_t index) {
    return &g_array_index(module->decorations, SpirvDecoration, index);
}

// The string that starts at a word, or "".
const char *spirv_string(const SpirvInst *inst, uint32_t index);

// `value` may be NULL.
bool spirv_decorated(const SpirvModule *module, uint32_t id, uint32_t kind, uint32_t *value);
bool spirv_has_attribute(const SpirvModule *module, uint32_t id,
                         SpvFunctionParameterAttribute what);

#endif
