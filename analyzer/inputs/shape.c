// Image shapes: OpenCL's channel orders and types, GLSL's formats in those terms, and their names.
#include "analyzer/inputs/shape.h"
#include "analyzer/inputs/refuse.h"
#include "analyzer/inputs/scalars.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>

enum {
    DEFAULT_SIDE = 16,
    MAX_SIDE = 1 << 27,
    CUBE_FACES = 6,
};

// The values of OpenCL's cl_channel_order.
enum {
    R = 0x10B0,
    A,
    RG,
    RA,
    RGB,
    RGBA,
    BGRA,
    ARGB,
    INTENSITY,
    LUMINANCE,
    DEPTH = 0x10BD,
    SRGBA = 0x10C1,
    SBGRA,
    ABGR,
};

// The values of cl_channel_type.
enum {
    SNORM8 = 0x10D0,
    SNORM16,
    UNORM8,
    UNORM16,
    UNORM565,
    UNORM555,
    UNORM101010,
    INT8,
    INT16,
    INT32,
    UINT8,
    UINT16,
    UINT32,
    HALF,
    FLOAT,
    // GLSL's packed formats, which OpenCL lacks.
    UNORM1010102 = 0x10F0,
    UINT1010102,
    FLOAT111110,
};

typedef struct {
    const char *name;
    uint32_t code;
    unsigned channels;
} Order;

typedef struct {
    const char *name;
    uint32_t code;
    IrType scalar;
    bool is_signed, normalized;
    uint32_t packs; // the one order of a packed type, or 0
} ChannelType;

static const Order orders[] = {
    {"rgba", RGBA, 4},   {"r", R, 1},
    {"a", A, 1},         {"rg", RG, 2},
    {"ra", RA, 2},       {"rgb", RGB, 3},
    {"bgra", BGRA, 4},   {"argb", ARGB, 4},
    {"abgr", ABGR, 4},   {"srgba", SRGBA, 4},
    {"sbgra", SBGRA, 4}, {"intensity", INTENSITY, 1},
    {"depth", DEPTH, 1}, {"luminance", LUMINANCE, 1},
};

static const ChannelType channel_types[] = {
    {"float", FLOAT, IR_F32, false, false, 0},
    {"half", HALF, IR_F16, false, false, 0},
    {"snorm8", SNORM8, IR_I8, true, true, 0},
    {"snorm16", SNORM16, IR_I16, true, true, 0},
    {"unorm8", UNORM8, IR_I8, false, true, 0},
    {"unorm16", UNORM16, IR_I16, false, true, 0},
    {"unorm565", UNORM565, IR_I16, false, true, RGB},
    {"unorm555", UNORM555, IR_I16, false, true, RGB},
    {"unorm101010", UNORM101010, IR_I32, false, true, RGB},
    {"unorm1010102", UNORM1010102, IR_I32, false, true, RGBA},
    {"uint1010102", UINT1010102, IR_I32, false, false, RGBA},
    {"float111110", FLOAT111110, IR_I32, false, false, RGB},
    {"int8", INT8, IR_I8, true, false, 0},
    {"int16", INT16, IR_I16, true, false, 0},
    {"int32", INT32, IR_I32, true, false, 0},
    {"uint8", UINT8, IR_I8, false, false, 0},
    {"uint16", UINT16, IR_I16, false, false, 0},
    {"uint32", UINT32, IR_I32, false, false, 0},
};

#define FORMATS(suffix, type)                                                                      \
    [SpvImageFormatR##suffix] = {R, type}, [SpvImageFormatRg##suffix] = {RG, type},                \
    [SpvImageFormatRgba##suffix] = {RGBA, type}

static const uint16_t declared_formats[][2] = {
    FORMATS(32f, FLOAT),
    FORMATS(16f, HALF),
    FORMATS(16, UNORM16),
    FORMATS(8, UNORM8),
    FORMATS(16Snorm, SNORM16),
    FORMATS(8Snorm, SNORM8),
    FORMATS(32i, INT32),
    FORMATS(16i, INT16),
    FORMATS(8i, INT8),
    FORMATS(32ui, UINT32),
    FORMATS(16ui, UINT16),
    FORMATS(8ui, UINT8),
    [SpvImageFormatR11fG11fB10f] = {RGB, FLOAT111110},
    [SpvImageFormatRgb10A2] = {RGBA, UNORM1010102},
    [SpvImageFormatRgb10a2ui] = {RGBA, UINT1010102},
};

static const Order *order_of(const ImageShape *shape) {
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i].code == shape->order)
            return &orders[i];
    return &orders[0];
}

static const ChannelType *channel_type_of(const ImageShape *shape) {
    for (size_t i = 0; i < G_N_ELEMENTS(channel_types); i++)
        if (channel_types[i].code == shape->type)
            return &channel_types[i];
    return &channel_types[0];
}

// The fields that an image of this type has, in the order in which --image gives them.
static unsigned sides_of(const IrImageType *type, ImageShape *shape, uint32_t *sides[4]) {
    unsigned count = 0;
    sides[count++] = &shape->width;
    if (type->dim != IMAGE_1D && type->dim != IMAGE_BUFFER)
        sides[count++] = &shape->height;
    if (type->dim == IMAGE_3D)
        sides[count++] = &shape->depth;
    if (type->arrayed)
        sides[count++] = &shape->layers;
    return count;
}

ImageShape shape_default(const IrImageType *type) {
    uint32_t integers = type->is_signed ? INT32 : UINT32;
    ImageShape shape = {1, 1, 1, 1, type->depth ? DEPTH : RGBA, FLOAT};
    if (ir_type_is_integer(type->texel))
        shape.type = integers;
    if (type->format != SpvImageFormatUnknown && type->format < G_N_ELEMENTS(declared_formats)) {
        shape.order = declared_formats[type->format][0];
        shape.type = declared_formats[type->format][1];
    }
    uint32_t *sides[4];
    for (unsigned i = sides_of(type, &shape, sides); i-- > 0;)
        *sides[i] = DEFAULT_SIDE;
    if (type->dim == IMAGE_CUBE)
        shape.layers *= CUBE_FACES;
    return shape;
}

TexelStorage shape_storage(const ImageShape *shape) {
    const ChannelType *type = channel_type_of(shape);
    return (TexelStorage){scalar_layout(type->scalar, type->is_signed),
                          type->packs ? 1 : order_of(shape)->channels, type->normalized};
}

bool shape_is_srgb(const ImageShape *shape) {
    return shape->order == SRGBA || shape->order == SBGRA;
}

// UINT64_MAX on overflow.
uint64_t shape_bytes(const ImageShape *shape) {
    TexelStorage texel = shape_storage(shape);
    uint64_t row = texel.scalar->size * texel.channels * shape->width;
    guint64 bytes = (uint64_t)shape->height * shape->depth;
    if (!g_uint64_checked_mul(&bytes, bytes, row) ||
        !g_uint64_checked_mul(&bytes, bytes, shape->layers))
        return UINT64_MAX;
    return bytes;
}

static bool parse_sides(const IrImageType *type, const char *text, ImageShape *shape,
                        GError **error) {
    uint32_t *sides[4];
    unsigned count = sides_of(type, shape, sides);
    g_auto(GStrv) numbers = g_strsplit(text, "x", -1);
    bool valid = g_strv_length(numbers) == count;
    for (unsigned i = 0; valid && i < count; i++) {
        guint64 side = 1;
        valid = g_ascii_string_to_unsigned(numbers[i], 10, 1, MAX_SIDE, &side, NULL);
        *sides[i] = (uint32_t)side;
    }
    if (!valid)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "this image takes %u size%s from 1 to %d%s",
                    count, count == 1 ? "" : "s", MAX_SIDE, count == 1 ? "" : ", joined by 'x'");
    return valid;
}

static bool parse_format_word(const char *word, ImageShape *shape, GError **error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        g_string_append_printf(known, " %s", orders[i].name);
        if (g_ascii_strcasecmp(word, orders[i].name) == 0) {
            shape->order = orders[i].code;
            return true;
        }
    }
    g_string_append(known, "; the types are");
    for (size_t i = 0; i < G_N_ELEMENTS(channel_types); i++) {
        g_string_append_printf(known, " %s", channel_types[i].name);
        if (g_ascii_strcasecmp(word, channel_types[i].name) == 0) {
            shape->type = channel_types[i].code;
            return true;
        }
    }
    return INPUT_ERROR(error, "'%s' is no channel order or type; the orders are%s", word,
                       known->str);
}

bool shape_parse(const IrImageType *type, const char *text, ImageShape *shape, GError **error) {
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    if (!parse_sides(type, words[0] ? words[0] : "", shape, error))
        return false;
    for (guint i = 1; i < g_strv_length(words); i++)
        if (!parse_format_word(words[i], shape, error))
            return false;
    const ChannelType *channel = channel_type_of(shape);
    if (channel->packs ? channel->packs != shape->order : shape->order == RGB)
        return INPUT_ERROR(error, "the order %s does not go with the type %s",
                           order_of(shape)->name, channel->name);
    return true;
}

bool shape_read(const uint64_t sides[4], const char *format, ImageShape *shape, GError **error) {
    g_autofree char *text = g_strdup_printf("%" PRIu64 "x%" PRIu64 "x%" PRIu64 "x%" PRIu64 ",%s",
                                            sides[0], sides[1], sides[2], sides[3], format);
    *shape = (ImageShape){.order = RGBA, .type = FLOAT};
    return shape_parse(&(IrImageType){.dim = IMAGE_3D, .arrayed = true}, text, shape, error) &&
           (shape_bytes(shape) < (uint64_t)IR_OFFSET_BIAS ||
            INPUT_ERROR(error, "an image is larger than 8 TiB"));
}

void shape_format(const IrImageType *type, const ImageShape *shape, GString *out) {
    ImageShape copy = *shape;
    uint32_t *sides[4];
    unsigned count = sides_of(type, &copy, sides);
    for (unsigned i = 0; i < count; i++)
        g_string_append_printf(out, i ? "x%u" : "%u", *sides[i]);
    ImageShape usual = shape_default(type);
    if (shape->order != usual.order || shape->type != usual.type)
        g_string_append_printf(out, ",%s,%s", order_of(shape)->name, channel_type_of(shape)->name);
}
