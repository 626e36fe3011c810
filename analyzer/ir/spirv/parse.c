// Indexes a module's instructions, ids, names, decorations and lines in one pass.
#include "analyzer/ir/spirv/parse.h"
#include "analyzer/ir/spirv/newer.h"
#include "analyzer/ir/spirv/tools.h"
#include "base/error.h"
#include "base/spirv_words.h"

#include <string.h>

enum {
    BOUND_WORD = 3,
    MAX_ID_BOUND = 0x3fffff, // a universal limit of the specification
    ANY_VALUE = -1,
};

typedef struct {
    SpirvModule *module;
    const uint32_t *next_word;
    uint32_t function; // as in SpirvId
    const char *function_name;
    SpirvLine line; // that the next instruction is the first of, if it has a file
    uint32_t place;
    uint32_t words_to_skip; // of an instruction that was masked
    GPtrArray *debug_insts;
} Parser;

const char *spirv_string(const SpirvInst *inst, uint32_t index) {
    bool ends = index < inst->count && memchr(inst->words + index, 0, 4UL * (inst->count - index));
    return ends ? (const char *)(inst->words + index) : "";
}

static const SpirvDecoration *find_own(const SpirvModule *module, uint32_t id, uint32_t kind,
                                       int64_t value) {
    for (uint32_t i = spirv_id(module, id)->decorations; i; i = spirv_decoration(module, i)->next) {
        const SpirvDecoration *decoration = spirv_decoration(module, i);
        if (decoration->kind == kind && decoration->member == SPIRV_NO_MEMBER &&
            (value == ANY_VALUE || decoration->value == value)) {
            return decoration;
        }
    }
    return NULL;
}

static const SpirvDecoration *find_decoration(const SpirvModule *module, uint32_t id, uint32_t kind,
                                              int64_t value) {
    const SpirvDecoration *found = find_own(module, id, kind, value);
    for (uint32_t i = spirv_id(module, id)->decorations; i && !found;) {
        const SpirvDecoration *decoration = spirv_decoration(module, i);
        if (decoration->kind == DECORATION_GROUP) {
            found = find_own(module, decoration->value, kind, value);
        }
        i = decoration->next;
    }
    return found;
}

bool spirv_decorated(const SpirvModule *module, uint32_t id, uint32_t kind, uint32_t *value) {
    const SpirvDecoration *found = find_decoration(module, id, kind, ANY_VALUE);
    if (found && value) {
        *value = found->value;
    }
    return found != NULL;
}

bool spirv_has_attribute(const SpirvModule *module, uint32_t id,
                         SpvFunctionParameterAttribute what) {
    return find_decoration(module, id, SpvDecorationFuncParamAttr, what) != NULL;
}

void spirv_decorate(SpirvModule *module, uint32_t id, uint32_t member, uint32_t kind,
                    uint32_t value) {
    SpirvDecoration decoration = {kind, member, value, spirv_id(module, id)->decorations};
    spirv_id(module, id)->decorations = module->decorations->len;
    g_array_append_val(module->decorations, decoration);
    if (kind == SpvDecorationBuiltIn && value == SpvBuiltInWorkgroupSize && module->is_shader) {
        module->group_size_id = id;
    }
}

static bool note_debug_info(Parser *parser, const SpirvInst *inst) {
    SpirvModule *module = parser->module;
    const char *set = spirv_string(spirv_operand(module, inst, 3), 2);
    if (g_str_has_prefix(set, SHADER_DEBUG_INFO) &&
        !spirv_debug_line(module, inst, &parser->line)) {
        SpirvInst *kept = arena_keep(module->arena, g_memdup2(inst, sizeof *inst));
        g_hash_table_insert(module->debug_info, GUINT_TO_POINTER(inst->result), kept);
        g_ptr_array_add(parser->debug_insts, kept);
    }
    return strstr(set, "DebugInfo") != NULL;
}

// Returns whether the instruction is of no further use.
static bool note_annotation(Parser *parser, const SpirvInst *inst) {
    SpirvModule *module = parser->module;
    uint32_t target = spirv_word(inst, 1);
    switch (inst->op) {
    case SpvOpName:
        spirv_id(module, target)->name = spirv_string(inst, 2);
        return true;
    case SpvOpMemberName:
        spirv_decorate(module, target, spirv_word(inst, 2), DECORATION_MEMBER_NAME,
                       module->insts->len);
        return false;
    case SpvOpDecorate:
        spirv_decorate(module, target, SPIRV_NO_MEMBER, spirv_word(inst, 2), spirv_word(inst, 3));
        return true;
    case SpvOpMemberDecorate:
        spirv_decorate(module, target, spirv_word(inst, 2), spirv_word(inst, 3),
                       spirv_word(inst, 4));
        return true;
    case SpvOpGroupDecorate:
        for (uint32_t i = 2; i < inst->count; i++) {
            spirv_decorate(module, inst->words[i], SPIRV_NO_MEMBER, DECORATION_GROUP, target);
        }
        return true;
    case SpvOpLine:
        // glslang does not repeat a line in a new block, so a line lasts until the next.
        if (spirv_word(inst, 2)) {
            parser->line = (SpirvLine){spirv_string(spirv_operand(module, inst, 1), 2),
                                       spirv_word(inst, 2), spirv_word(inst, 3)};
        }
        return true;
    case SpvOpNoLine:
    case SpvOpNop:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        return true;
    case SpvOpExtInst:
    case OP_EXT_INST_WITH_FORWARD_REFS:
        return note_debug_info(parser, inst);
    default:
        return false;
    }
}

// The translator writes "kernel_arg_type.KERNEL.TYPE,TYPE,".
static void note_string(SpirvModule *module, const char *text) {
    const char *dot = g_str_has_prefix(text, "kernel_arg_type") ? strchr(text, '.') : NULL;
    dot = dot ? strchr(dot + 1, '.') : NULL;
    if (dot) {
        g_hash_table_insert(module->parameter_types, g_strndup(text, (size_t)(dot - text)),
                            (gpointer)(dot + 1));
    }
}

static void note_mode(SpirvModule *module, const SpirvInst *inst) {
    gpointer entry = GUINT_TO_POINTER(spirv_word(inst, 1));
    GSList *modes = g_hash_table_lookup(module->modes, entry);
    g_hash_table_steal(module->modes, entry);
    g_hash_table_insert(module->modes, entry,
                        g_slist_prepend(modes, GUINT_TO_POINTER(module->insts->len)));
}

// An OpenCL name with a dot is a function's static data or the compiler's, and waits to be used.
static void note_variable(SpirvModule *module, const SpirvInst *inst) {
    const char *name = spirv_id(module, inst->result)->name;
    SpvStorageClass storage = spirv_word(inst, 3);
    if (storage != SpvStorageClassInput && storage != SpvStorageClassPrivate &&
        storage != SpvStorageClassFunction && (module->is_shader || (name && !strchr(name, '.')))) {
        g_array_append_val(module->resources, inst->result);
    }
}

static void note_global(SpirvModule *module, const SpirvInst *inst) {
    uint32_t first = spirv_word(inst, 1);
    switch (inst->op) {
    case SpvOpCapability:
        g_array_append_val(module->capabilities, first);
        break;
    case SpvOpMemoryModel:
        module->is_shader = spirv_word(inst, 2) != SpvMemoryModelOpenCL;
        break;
    case SpvOpExtInstImport:
        if (strcmp(spirv_string(inst, 2), "OpenCL.std") == 0) {
            module->opencl_set = first;
        } else if (strcmp(spirv_string(inst, 2), "GLSL.std.450") == 0) {
            module->glsl_set = first;
        }
        break;
    case SpvOpEntryPoint:
        if (first == SpvExecutionModelKernel || first == SpvExecutionModelGLCompute) {
            SpirvEntry entry = {.name = spirv_string(inst, 3), .id = spirv_word(inst, 2)};
            g_array_append_val(module->entries, entry);
        }
        break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        note_mode(module, inst);
        break;
    case SpvOpString:
        note_string(module, spirv_string(inst, 2));
        break;
    case SpvOpVariable:
        note_variable(module, inst);
        break;
    default:
        break;
    }
}

// glslang appends the parameter types to a function's name, and Clang mangles overloads.
static const char *plain_name(Arena *arena, const char *name) {
    size_t length = strcspn(name, "(");
    if (g_str_has_prefix(name, "_Z")) {
        char *rest;
        guint64 stated = g_ascii_strtoull(name + (name[2] == 'L' ? 3 : 2), &rest, 10);
        if (stated > 0 && stated <= strlen(rest)) {
            name = rest;
            length = stated;
        }
    }
    return arena_keep(arena, g_strndup(name, length));
}

static void begin_function(Parser *parser, const SpirvInst *inst) {
    SpirvModule *module = parser->module;
    SpirvFunction function = {.first = module->insts->len, .end = module->insts->len + 1};
    g_array_append_val(module->functions, function);
    parser->function = module->functions->len;
    SpirvId *id = spirv_id(module, inst->result);
    id->name = id->name && *id->name ? plain_name(module->arena, id->name)
                                     : ARENA_PRINTF(module->arena, "%%%u", inst->result);
    parser->function_name = id->name;
}

static uint32_t current_place(Parser *parser) {
    SpirvModule *module = parser->module;
    const SpirvLine *line = &parser->line;
    if (line->file) {
        IrSite place = {
            .at = source_locate(module->source, line->file, line->line, line->column),
            .function = parser->function_name,
        };
        parser->place = module->places->len;
        g_array_append_val(module->places, place);
        parser->line.file = NULL;
    }
    return parser->place;
}

static void define(Parser *parser, const SpirvInst *inst) {
    SpirvModule *module = parser->module;
    SpirvId *id = spirv_id(module, inst->result);
    uint32_t *counter = &module->global_count;
    if (parser->function) {
        SpirvFunction *function = spirv_function(module, parser->function - 1);
        counter = inst->op == SpvOpLabel ? &function->label_count : &function->value_count;
    }
    id->inst = module->insts->len;
    id->function = parser->function;
    id->slot = (*counter)++;
}

static uint32_t find_id_words(const spv_parsed_instruction_t *parsed) {
    uint32_t mask = 0;
    for (uint16_t i = 0; i < parsed->num_operands; i++) {
        if (parsed->operands[i].type == SPV_OPERAND_TYPE_ID) {
            mask |= 1U << MIN(parsed->operands[i].offset, 31);
        }
    }
    return mask;
}

static bool is_fresh(const SpirvModule *module, uint32_t id) {
    return id > 0 && id < module->id_count && spirv_id(module, id)->inst == 0;
}

// Without a grammar: a result is a fresh id, which comes first or after a type. Any other word that
// names an earlier value may be an operand.
static SpirvInst read_unknown(const Parser *parser) {
    const SpirvModule *module = parser->module;
    const uint32_t *words = parser->next_word;
    SpirvInst inst = {.words = words,
                      .op = (uint16_t)(words[0] & SpvOpCodeMask),
                      .count = (uint16_t)(words[0] >> SpvWordCountShift)};
    if (inst.op < SpvOpTypeVoid && inst.op != SpvOpExtInst && inst.op != SpvOpUndef) {
        return inst;
    }
    const SpirvInst *first = spirv_operand(module, &inst, 1);
    bool is_declaration = !parser->function && module->global_count > 1 &&
                          (inst.op < SpvOpDecorate || inst.op > SpvOpDecorateId) &&
                          inst.op != SpvOpDecorateString && inst.op != SpvOpMemberDecorateString;
    if (first->result && !first->type && first->op != SpvOpLabel &&
        is_fresh(module, spirv_word(&inst, 2)) && (parser->function || is_declaration)) {
        inst.type = words[1];
        inst.result = words[2];
    } else if (is_declaration && is_fresh(module, spirv_word(&inst, 1))) {
        inst.result = words[1];
    }
    bool has_literals = inst.op == SpvOpTypeFloat || inst.op == SpvOpConstant;
    for (uint32_t i = 1U + !!inst.type + !!inst.result; i < inst.count && !has_literals; i++) {
        inst.id_words |= (uint32_t)(spirv_def(module, words[i])->type != 0) << MIN(i, 31);
    }
    return inst;
}

static spv_result_t parse_inst(void *context, const spv_parsed_instruction_t *parsed) {
    Parser *parser = context;
    SpirvModule *module = parser->module;
    SpirvInst inst = {parser->next_word,
                      parsed->opcode,
                      parsed->num_words,
                      parsed->type_id,
                      parsed->result_id,
                      find_id_words(parsed),
                      0};
    if (parser->words_to_skip > 0) {
        parser->words_to_skip--;
        return SPV_SUCCESS;
    }
    if (parsed->words[0] != inst.words[0]) {
        inst = read_unknown(parser);
        parser->words_to_skip = inst.count - 1U;
    }
    parser->next_word += inst.count;
    if (inst.result >= module->id_count) {
        return SPV_ERROR_INVALID_ID;
    }
    if (note_annotation(parser, &inst)) {
        return SPV_SUCCESS;
    }
    if (inst.op == SpvOpFunctionEnd) {
        *parser = (Parser){
            .module = module, .next_word = parser->next_word, .debug_insts = parser->debug_insts};
        return SPV_SUCCESS;
    }
    if (inst.op == SpvOpFunction) {
        begin_function(parser, &inst);
    }
    if (parser->function) {
        inst.place = current_place(parser);
        spirv_function(module, parser->function - 1)->end = module->insts->len + 1;
    } else {
        parser->line.file = NULL;
        note_global(module, &inst);
    }
    if (inst.result) {
        define(parser, &inst);
    }
    g_array_append_val(module->insts, inst);
    return SPV_SUCCESS;
}

// Index 0 of some arrays stands for "none".
static GArray *new_array(guint element_size, guint length) {
    return g_array_set_size(g_array_sized_new(FALSE, TRUE, element_size, 1), length);
}

static SpirvModule *new_module(Arena *arena, const Source *source) {
    SpirvModule *module = ARENA_NEW(arena, SpirvModule, 1);
    module->arena = arena;
    module->source = source;
    module->id_count = source->words[BOUND_WORD] + 1;
    module->ids = ARENA_NEW(arena, SpirvId, module->id_count);
    module->global_count = 1;
    module->insts = new_array(sizeof(SpirvInst), 1);
    module->decorations = new_array(sizeof(SpirvDecoration), 1);
    module->places = new_array(sizeof(IrSite), 1);
    module->functions = new_array(sizeof(SpirvFunction), 0);
    module->entries = new_array(sizeof(SpirvEntry), 0);
    module->resources = new_array(sizeof(uint32_t), 0);
    module->capabilities = new_array(sizeof(uint32_t), 0);
    module->modes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    module->parameter_types = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    module->debug_info = g_hash_table_new(NULL, NULL);
    module->specialised = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return module;
}

SpirvModule *spirv_parse(Arena *arena, const Source *source, GError **error) {
    if (!source->words || source->word_count < SPIRV_HEADER_WORDS ||
        source->words[0] != SpvMagicNumber) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "invalid SPIR-V: the header is wrong");
        return NULL;
    }
    if (source->words[BOUND_WORD] > MAX_ID_BOUND) {
        g_set_error(error, ERROR_DOMAIN, ERROR_LIMIT,
                    "it compiles to more than the %d values that a SPIR-V module may have",
                    MAX_ID_BOUND);
        return NULL;
    }
    g_autofree uint32_t *masked =
        source->too_new ? spirv_mask_newer(source->words, source->word_count) : NULL;
    g_autoptr(GPtrArray) debug_insts = g_ptr_array_new();
    Parser parser = {.module = new_module(arena, source),
                     .debug_insts = debug_insts,
                     .next_word = source->words + SPIRV_HEADER_WORDS};
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    if (spvBinaryParse(context, &parser, masked ?: source->words, source->word_count, NULL,
                       parse_inst, &diagnostic) != SPV_SUCCESS) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "invalid SPIR-V: %s",
                    diagnostic ? diagnostic->error : "an id exceeds the module's bound");
        g_clear_pointer(&parser.module, spirv_free);
    } else {
        spirv_take_debug_names(parser.module, debug_insts);
    }
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return parser.module;
}

void spirv_free(SpirvModule *module) {
    g_array_unref(module->insts);
    g_array_unref(module->decorations);
    g_array_unref(module->places);
    g_array_unref(module->functions);
    g_array_unref(module->entries);
    g_array_unref(module->resources);
    g_array_unref(module->capabilities);
    g_hash_table_unref(module->modes);
    g_hash_table_unref(module->parameter_types);
    g_hash_table_unref(module->debug_info);
    g_hash_table_unref(module->specialised);
    g_clear_pointer(&module->shaping, g_hash_table_unref);
}
