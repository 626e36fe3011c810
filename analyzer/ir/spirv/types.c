// Lays out SPIR-V types, on demand. Offsets and strides come from the decorations where there are
// any. Elsewhere OpenCL C has its natural layout, and GLSL's private and shared data follow std430.
#include "analyzer/ir/spirv/lower.h"
#include "analyzer/ir/spirv/newer.h"
#include "base/bytes.h"

#define MAX_TYPE_BYTES ((uint64_t)IR_OFFSET_BIAS)

enum {
    STD140_ALIGN = 16,
};

typedef struct {
    TypeVariant variant;
    const char *name;
    uint32_t offset;
    bool has_offset;
} MemberFacts;

// A stated offset or stride may be tighter than the natural alignment, as in a scalar block.
static uint32_t align_within(uint32_t align, uint64_t offset) {
    uint64_t bits = align | offset;
    return (uint32_t)(bits & -bits);
}

uint64_t type_stride(const Type *type) {
    return round_up(type->layout.size, type->layout.align);
}

static Type *new_type(Lowering *lowering, const SpirvInst *inst) {
    Type *type = ARENA_NEW(lowering->kernel->arena, Type, 1);
    type->inst = inst;
    type->layout.align = 1;
    return type;
}

uint64_t type_part_count(const Type *type) {
    if (type->layout.kind == LAYOUT_STRUCT) {
        return type->part_count;
    }
    return type->column ? type->column_count : type->layout.count;
}

TypePart type_part(Lowering *lowering, const Type *type, uint64_t index) {
    if (index >= type_part_count(type)) {
        lower_malformed(lowering, "an index is outside its composite");
        return (TypePart){.type = lowering->nothing};
    }
    if (type->layout.kind == LAYOUT_STRUCT) {
        const IrMember *member = &type->parts[index];
        return (TypePart){(const Type *)member->layout, member->offset, type->first_scalars[index]};
    }
    const Type *part = type->column ? type->column : type_element(type);
    uint64_t stride =
        type->layout.row_major ? ir_type_size(type->layout.scalar) : type->layout.stride;
    return (TypePart){part, index * stride, (uint32_t)index * part->scalar_count};
}

static void set_one_leaf(Lowering *lowering, Type *type, IrType value_type) {
    Leaf *leaf = ARENA_NEW(lowering->kernel->arena, Leaf, 1);
    *leaf = (Leaf){.type = value_type, .lanes = 1};
    type->leaves = leaf;
    type->scalar_count = 1;
}

static void gather_leaves(Lowering *lowering, Type *type) {
    Leaf leaves[MAX_SCALARS];
    uint64_t parts = type_part_count(type);
    uint32_t count = 0;
    type->is_large = parts > MAX_SCALARS || (type->layout.kind == LAYOUT_ARRAY && parts == 0);
    for (uint64_t i = 0; i < parts && !type->is_large; i++) {
        TypePart part = type_part(lowering, type, i);
        type->is_large = part.type->is_large || count + part.type->scalar_count > MAX_SCALARS;
        for (uint32_t j = 0; j < part.type->scalar_count && !type->is_large; j++) {
            leaves[count] = part.type->leaves[j];
            leaves[count++].offset += part.offset;
        }
    }
    if (type->is_large) {
        set_one_leaf(lowering, type, IR_PTR);
        return;
    }
    if (type->layout.kind == LAYOUT_VECTOR && type->layout.stride == type->layout.element->size) {
        for (uint32_t i = 0; i < count; i++) {
            leaves[i].lanes = i ? 0 : (uint8_t)count;
        }
    }
    type->leaves = arena_keep(lowering->kernel->arena, g_memdup2(leaves, count * sizeof *leaves));
    type->scalar_count = count;
}

static void make_scalar(Lowering *lowering, Type *type, IrType value_type) {
    type->layout.kind = LAYOUT_SCALAR;
    type->layout.is_bool = value_type == IR_BOOL;
    type->layout.scalar = value_type == IR_BOOL ? IR_I32 : value_type;
    type->layout.size = type->layout.align = ir_type_size(type->layout.scalar);
    set_one_leaf(lowering, type, value_type);
}

static void make_number(Lowering *lowering, Type *type, TypeVariant variant) {
    bool is_encoded = type->inst->op == SpvOpTypeFloat && type->inst->count > 3;
    if (is_encoded) {
        type->is_bfloat = spirv_word(type->inst, 3) == ENCODING_BFLOAT16;
        type->unmodelled = type->is_bfloat ? NULL : "floats of 8 bits or fewer";
        make_scalar(lowering, type, type->is_bfloat ? IR_I16 : IR_I8);
        return;
    }
    bool is_float = type->inst->op == SpvOpTypeFloat;
    IrType found = is_float ? IR_F16 : IR_I8;
    IrType widest = is_float ? IR_F64 : IR_I64;
    uint32_t width = spirv_word(type->inst, 2);
    while (found < widest && 8 * ir_type_size(found) != width) {
        found++;
    }
    if (8 * ir_type_size(found) != width) {
        lower_fail(lowering, ERROR_UNSUPPORTED, "it uses a number of %u bits", width);
    }
    make_scalar(lowering, type, found);
    type->layout.is_signed = is_float || (lowering->module->is_shader ? spirv_word(type->inst, 3)
                                                                      : !variant.is_unsigned);
}

static void make_sequence(Lowering *lowering, Type *type, IrLayoutKind kind, const Type *element,
                          uint64_t count, uint64_t stride) {
    if (stride != 0 && count > MAX_TYPE_BYTES / stride) {
        lower_fail(lowering, ERROR_LIMIT, "an array is larger than 8 TiB");
        count = 1;
    }
    type->layout.kind = kind;
    type->layout.element = &element->layout;
    type->layout.count = count;
    type->layout.stride = stride;
    type->layout.size = count * stride;
    type->layout.align = align_within(element->layout.align, stride);
    type->layout.scalar = kind == LAYOUT_ARRAY ? IR_VOID : element->layout.scalar;
    type->layout.is_signed = element->layout.is_signed;
    type->layout.is_bool = element->layout.is_bool;
    type->depth = element->depth + 1;
    type->is_bfloat = element->is_bfloat;
}

static void make_vector(Lowering *lowering, Type *type, const Type *scalar, uint64_t count,
                        uint64_t stride) {
    if (count < 2 || count > IR_MAX_LANES || scalar->layout.kind != LAYOUT_SCALAR) {
        lower_malformed(lowering, "a vector is not made of 2 to 16 scalars");
        count = 1;
    }
    make_sequence(lowering, type, LAYOUT_VECTOR, scalar, count, stride);
    type->unmodelled = scalar->unmodelled;
    if (stride == scalar->layout.size) {
        type->layout.align = (uint32_t)MAX(stride, 1) << g_bit_storage(count - 1);
        type->layout.size = lowering->module->is_shader ? type->layout.size : type->layout.align;
    }
    gather_leaves(lowering, type);
}

static const Type *new_vector(Lowering *lowering, const Type *like, uint64_t count,
                              uint64_t stride) {
    Type *type = new_type(lowering, like->inst);
    make_vector(lowering, type, type_element(like), count, stride);
    type->layout.name = type_name(lowering, type);
    return type;
}

// The column of a row-major matrix is a vector whose lanes lie a row apart.
static void make_matrix(Lowering *lowering, Type *type, TypeVariant variant) {
    const Type *column = type_of(lowering, spirv_word(type->inst, 2));
    uint32_t columns = spirv_word(type->inst, 3);
    if (column->layout.kind != LAYOUT_VECTOR || column->layout.count > 4 || columns < 2 ||
        columns > 4) {
        lower_malformed(lowering, "a matrix is not made of 2 to 4 vectors");
        return;
    }
    uint64_t rows = column->layout.count;
    const Type *line =
        variant.row_major ? new_vector(lowering, column, columns, column->layout.stride) : column;
    uint64_t stride = variant.matrix_stride ? variant.matrix_stride : type_stride(line);
    stride = variant.std140 ? round_up(type_stride(line), STD140_ALIGN) : stride;
    make_sequence(lowering, type, LAYOUT_MATRIX, line, variant.row_major ? rows : columns, stride);
    type->layout.row_major = variant.row_major;
    type->layout.align = MAX(type->layout.align, variant.std140 ? STD140_ALIGN : 1);
    type->column = variant.row_major ? new_vector(lowering, column, rows, stride) : column;
    type->column_count = columns;
    gather_leaves(lowering, type);
}

static void make_array(Lowering *lowering, Type *type, TypeVariant variant) {
    const Type *element = type_variant(lowering, spirv_word(type->inst, 2), variant);
    uint64_t count = 0;
    if (type->inst->op == SpvOpTypeArray) {
        count = constant_operand(lowering, type->inst, 3, 0);
    }
    uint64_t stride = type_stride(element);
    uint32_t stated;
    if (variant.std140) {
        stride = round_up(stride, STD140_ALIGN);
    } else if (spirv_decorated(lowering->module, type->inst->result, SpvDecorationArrayStride,
                               &stated)) {
        stride = stated;
    }
    make_sequence(lowering, type, LAYOUT_ARRAY, element, count, stride);
    type->layout.align = MAX(type->layout.align, variant.std140 ? STD140_ALIGN : 1);
    gather_leaves(lowering, type);
}

const Type *type_open_array(Lowering *lowering, const Type *element) {
    Type *type = new_type(lowering, lowering->nothing->inst);
    make_sequence(lowering, type, LAYOUT_ARRAY, element, 0, type_stride(element));
    gather_leaves(lowering, type);
    type->layout.name = type_name(lowering, type);
    return type;
}

static MemberFacts *read_member_facts(const SpirvModule *module, uint32_t id, uint32_t count) {
    MemberFacts *facts = g_new0(MemberFacts, count + 1);
    for (uint32_t i = spirv_id(module, id)->decorations; i; i = spirv_decoration(module, i)->next) {
        const SpirvDecoration *decoration = spirv_decoration(module, i);
        MemberFacts *member = &facts[MIN(decoration->member, count)];
        if (decoration->kind == DECORATION_MEMBER_NAME) {
            const SpirvInst *named = spirv_inst(module, decoration->value);
            member->name = spirv_string(named, named->op == SpvOpString ? 2 : 3);
        } else if (decoration->kind == SpvDecorationOffset) {
            member->offset = decoration->value;
            member->has_offset = true;
        } else if (decoration->kind == SpvDecorationMatrixStride) {
            member->variant.matrix_stride = decoration->value;
        } else if (decoration->kind == SpvDecorationRowMajor) {
            member->variant.row_major = true;
        }
    }
    return facts;
}

static void add_member(Lowering *lowering, Type *type, IrMember *member, const Type *part,
                       const MemberFacts *facts, uint32_t align) {
    member->layout = &part->layout;
    member->offset = facts->has_offset ? facts->offset : round_up(type->layout.size, align);
    member->name = facts->name && *facts->name
                       ? facts->name
                       : ARENA_PRINTF(lowering->kernel->arena, "%u", (unsigned)type->layout.count);
    type->layout.count++;
    type->layout.size = MAX(type->layout.size, member->offset + part->layout.size);
    type->layout.align = MAX(type->layout.align, align_within(align, member->offset));
    type->depth = MAX(type->depth, part->depth + 1);
}

// SPIR-V has lost the names and the signs of an OpenCL struct's members.
static void restore_member(Lowering *lowering, const Type *type, IrMember *member) {
    const char *name = spirv_id(lowering->module, type->inst->result)->name;
    const SourceMember *declared =
        name ? source_member(lowering->module->source, name, member->offset) : NULL;
    if (declared && *declared->name) {
        member->name = declared->name;
    } else if (type->layout.is_union && member->offset > 0) {
        member->name = "rest";
    }
    if (declared && declared->is_unsigned && member->layout->kind != LAYOUT_STRUCT) {
        uint32_t id = ((const Type *)member->layout)->inst->result;
        member->layout = &type_variant(lowering, id, (TypeVariant){.is_unsigned = true})->layout;
    }
}

// Clang fills some gaps with bytes of its own. In a union they belong to the other members.
static void drop_padding(Lowering *lowering, Type *type, const char *name) {
    const Source *source = lowering->module->source;
    if (!name || type->layout.is_union || !source_member(source, name, 0)) {
        return;
    }
    IrMember *kept = ARENA_NEW(lowering->kernel->arena, IrMember, type->part_count);
    type->layout.members = kept;
    type->layout.count = 0;
    for (const IrMember *part = type->parts; part < type->parts + type->part_count; part++) {
        const IrLayout *unit =
            part->layout->kind == LAYOUT_ARRAY ? part->layout->element : part->layout;
        if (unit->scalar != IR_I8 || source_member(source, name, part->offset)) {
            kept[type->layout.count++] = *part;
        }
    }
}

static void make_struct(Lowering *lowering, Type *type, TypeVariant variant) {
    uint32_t count = type->inst->count - 2U;
    uint32_t id = type->inst->result;
    bool is_packed = spirv_decorated(lowering->module, id, SpvDecorationCPacked, NULL);
    g_autofree MemberFacts *facts = read_member_facts(lowering->module, id, count);
    IrMember *members = ARENA_NEW(lowering->kernel->arena, IrMember, count);
    uint32_t *first_scalars = ARENA_NEW(lowering->kernel->arena, uint32_t, count + 1);
    type->layout.kind = LAYOUT_STRUCT;
    const char *name = spirv_id(lowering->module, id)->name;
    type->layout.is_union = name && g_str_has_prefix(name, "union.");
    type->parts = type->layout.members = members;
    type->part_count = count;
    type->layout.align = variant.std140 ? STD140_ALIGN : 1;
    type->first_scalars = first_scalars;
    for (uint32_t i = 0; i < count; i++) {
        facts[i].variant.std140 = variant.std140;
        facts[i].has_offset &= !variant.std140;
        const Type *part = type_variant(lowering, type->inst->words[i + 2], facts[i].variant);
        add_member(lowering, type, &members[i], part, &facts[i],
                   is_packed ? 1 : part->layout.align);
        if (!lowering->module->is_shader) {
            restore_member(lowering, type, &members[i]);
        }
        first_scalars[i + 1] = first_scalars[i] + part->scalar_count;
    }
    if (type->layout.size > MAX_TYPE_BYTES) {
        lower_fail(lowering, ERROR_LIMIT, "a struct is larger than 8 TiB");
    }
    bool is_block = spirv_decorated(lowering->module, id, SpvDecorationBlock, NULL) ||
                    spirv_decorated(lowering->module, id, SpvDecorationBufferBlock, NULL);
    if (!facts[0].has_offset && !is_block) {
        type->layout.size = type_stride(type);
    }
    drop_padding(lowering, type, name);
    gather_leaves(lowering, type);
}

// The code is built for one subgroup size, which decides how many elements an invocation holds.
static void make_cooperative_matrix(Lowering *lowering, Type *type) {
    const Type *component = type_of(lowering, spirv_word(type->inst, 2));
    uint64_t rows = constant_operand(lowering, type->inst, 4, 0) & UINT16_MAX;
    uint64_t columns = constant_operand(lowering, type->inst, 5, 0) & UINT16_MAX;
    uint32_t *size = &lowering->kernel->required_subgroup_size;
    *size = *size ?: lowering->options.host.subgroup_size ?: IR_USUAL_SUBGROUP_SIZE;
    uint64_t count = (rows * columns + *size - 1) / *size;
    if (constant_operand(lowering, type->inst, 3, 0) != SpvScopeSubgroup) {
        type->unmodelled = "cooperative matrices that span a workgroup";
    } else if (count == 0 || count > MAX_SCALARS || component->layout.kind != LAYOUT_SCALAR ||
               component->unmodelled) {
        type->unmodelled = "cooperative matrices of this size or type";
    }
    if (type->unmodelled) {
        make_scalar(lowering, type, IR_I64);
        return;
    }
    make_sequence(lowering, type, LAYOUT_ARRAY, component, count, component->layout.size);
    type->rows = (uint32_t)rows;
    type->columns = (uint32_t)columns;
    gather_leaves(lowering, type);
}

static void make_sampled_image(Type *type) {
    static const Leaf leaves[] = {{0, IR_PTR, 1}, {8, IR_I32, 1}};
    type->layout = (IrLayout){.kind = LAYOUT_OPAQUE, .size = 16, .align = 8};
    type->leaves = leaves;
    type->scalar_count = G_N_ELEMENTS(leaves);
}

static const char *unmodelled_name(SpvOp op) {
    switch (op) {
    case SpvOpTypeEvent:
    case SpvOpTypeOpaque:
        return NULL;
    case SpvOpTypePipe:
    case SpvOpTypePipeStorage:
    case SpvOpTypeReserveId:
        return "pipes";
    case SpvOpTypeQueue:
    case SpvOpTypeDeviceEvent:
        return "device-side enqueue";
    case SpvOpTypeCooperativeMatrixNV:
        return "NVIDIA's cooperative matrices";
    case SpvOpTypeRayQueryKHR:
    case SpvOpTypeAccelerationStructureKHR:
        return "ray queries";
    default:
        return "an unknown type";
    }
}

static void make_type(Lowering *lowering, Type *type, TypeVariant variant) {
    type->layout.kind = LAYOUT_OPAQUE;
    switch (type->inst->op) {
    case SpvOpTypeVoid:
        break;
    case SpvOpTypeBool:
        make_scalar(lowering, type, IR_BOOL);
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        make_number(lowering, type, variant);
        break;
    case SpvOpTypeVector: {
        const Type *scalar = type_variant(lowering, spirv_word(type->inst, 2), variant);
        make_vector(lowering, type, scalar, spirv_word(type->inst, 3), scalar->layout.size);
        break;
    }
    case SpvOpTypeMatrix:
        make_matrix(lowering, type, variant);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        make_array(lowering, type, variant);
        break;
    case SpvOpTypeStruct:
        make_struct(lowering, type, variant);
        break;
    case SpvOpTypePointer:
        g_ptr_array_add(lowering->pointers, type);
        make_scalar(lowering, type, IR_PTR);
        break;
    case SpvOpTypeImage:
        make_scalar(lowering, type, IR_PTR);
        break;
    case SpvOpTypeSampler:
        make_scalar(lowering, type, IR_I32);
        break;
    case SpvOpTypeSampledImage:
        make_sampled_image(type);
        break;
    case OP_TYPE_MATRIX:
        make_cooperative_matrix(lowering, type);
        break;
    default:
        make_scalar(lowering, type, IR_I64);
        type->unmodelled = unmodelled_name(type->inst->op);
    }
}

// A struct may point to itself, so pointees wait until the outermost type is complete.
static void lay_out_pointees(Lowering *lowering) {
    while (lowering->pointers->len > 0) {
        Type *pointer = g_ptr_array_steal_index(lowering->pointers, lowering->pointers->len - 1);
        pointer->layout.element = &type_of(lowering, spirv_word(pointer->inst, 3))->layout;
        pointer->layout.name = type_name(lowering, pointer);
    }
}

static const Type *build_type(Lowering *lowering, uint32_t id, TypeVariant variant,
                              const Type **slot) {
    const SpirvInst *inst = spirv_def(lowering->module, id);
    if (lowering->error || lowering->type_depth > MAX_NESTING) {
        lower_fail(lowering, ERROR_LIMIT, "its types nest more than %d deep", MAX_NESTING);
        return lowering->nothing;
    }
    Type *type = new_type(lowering, inst);
    lowering->type_depth++;
    make_type(lowering, type, variant);
    type->layout.name = type_name(lowering, type);
    if (type->depth > MAX_NESTING) {
        lower_fail(lowering, ERROR_LIMIT, "its types nest more than %d deep", MAX_NESTING);
    }
    *slot = type;
    if (lowering->type_depth == 1) {
        lay_out_pointees(lowering);
    }
    lowering->type_depth--;
    return type;
}

const Type *type_of(Lowering *lowering, uint32_t id) {
    const SpirvId *entry = spirv_id(lowering->module, id);
    if (entry->function || !entry->inst || spirv_def(lowering->module, id)->type) {
        lower_malformed(lowering, "a type is not defined");
        return lowering->nothing;
    }
    const Type **slot = &global_slot(lowering, id)->type;
    return *slot ? *slot : build_type(lowering, id, (TypeVariant){0}, slot);
}

const Type *type_variant(Lowering *lowering, uint32_t id, TypeVariant variant) {
    uint64_t traits = (uint64_t)variant.matrix_stride << 3 | (uint64_t)variant.row_major << 2 |
                      (uint64_t)variant.std140 << 1 | variant.is_unsigned;
    if (traits == 0) {
        return type_of(lowering, id);
    }
    uint64_t key = traits << 24 ^ id;
    const Type *type = g_hash_table_lookup(lowering->variants, &key);
    if (!type) {
        type = build_type(lowering, id, variant, &type);
        g_hash_table_insert(lowering->variants, g_memdup2(&key, sizeof key), (gpointer)type);
    }
    return type;
}

IrSpace type_space(const Lowering *lowering, const Type *pointer) {
    switch (spirv_word(pointer->inst, 2)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassInput:
        return SPACE_PRIVATE;
    case SpvStorageClassWorkgroup:
        return SPACE_LOCAL;
    case SpvStorageClassUniformConstant:
        return lowering->module->is_shader ? SPACE_ARGUMENT : SPACE_CONSTANT;
    case SpvStorageClassUniform:
        return SPACE_CONSTANT;
    case SpvStorageClassPushConstant:
        return SPACE_ARGUMENT;
    case SpvStorageClassImage:
        return SPACE_IMAGE;
    case SpvStorageClassGeneric:
        return SPACE_GENERIC;
    default:
        return SPACE_GLOBAL;
    }
}
