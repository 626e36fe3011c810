// Between a texel's bytes and its colour. A texel is a list of bit fields: its channel type says
// where they lie and how they hold a number, and its channel order says which colour each one is.
#include "analyzer/interp/image_texel.h"

#include "analyzer/ir/ops/math.h"

enum {
    FIRST_ORDER = 0x10b0,
    FIRST_TYPE = 0x10d0,
    FIRST_GLSL_TYPE = 0x10f0,
    ALPHA = 3,
};

// A letter per channel in memory: r, g, b, a; R, G, B in sRGB; l for luminance, i for intensity;
// and x for padding.
static const char *channels_of(const ImageShape *shape) {
    static const char *const orders[] = {"r",    "a",   "rg",   "ra",   "rgb",  "rgba", "bgra",
                                         "argb", "i",   "l",    "rx",   "rgx",  "rgbx", "r",
                                         "r",    "RGB", "RGBx", "RGBa", "BGRa", "abgr"};
    uint32_t index = shape->order - FIRST_ORDER;
    return index < G_N_ELEMENTS(orders) ? orders[index] : "rgba";
}

typedef enum {
    FIELD_FLOAT,
    FIELD_UNORM,
    FIELD_SNORM,
    FIELD_UINT,
    FIELD_SINT,
} FieldKind;

typedef struct {
    uint8_t start, bits;
} Field;

typedef struct {
    FieldKind kind;
    unsigned size;   // in bytes: of a channel, or of the whole texel if it is packed
    Field packed[4]; // or zeros
} ChannelType;

static const ChannelType *type_of(const ImageShape *shape) {
    static const ChannelType opencl[] = {
        {.kind = FIELD_SNORM, .size = 1},
        {.kind = FIELD_SNORM, .size = 2},
        {.kind = FIELD_UNORM, .size = 1},
        {.kind = FIELD_UNORM, .size = 2},
        {FIELD_UNORM, 2, {{11, 5}, {5, 6}, {0, 5}}},
        {FIELD_UNORM, 2, {{10, 5}, {5, 5}, {0, 5}}},
        {FIELD_UNORM, 4, {{20, 10}, {10, 10}, {0, 10}}},
        {.kind = FIELD_SINT, .size = 1},
        {.kind = FIELD_SINT, .size = 2},
        {.kind = FIELD_SINT, .size = 4},
        {.kind = FIELD_UINT, .size = 1},
        {.kind = FIELD_UINT, .size = 2},
        {.kind = FIELD_UINT, .size = 4},
        {.kind = FIELD_FLOAT, .size = 2},
        {.kind = FIELD_FLOAT, .size = 4},
        {FIELD_UNORM, 4, {{0, 24}}},
        {FIELD_UNORM, 4, {{22, 10}, {12, 10}, {2, 10}, {0, 2}}},
    };
    static const ChannelType glsl[] = {
        {FIELD_UNORM, 4, {{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
        {FIELD_UINT, 4, {{0, 10}, {10, 10}, {20, 10}, {30, 2}}},
        {FIELD_FLOAT, 4, {{0, 11}, {11, 11}, {22, 10}}},
    };
    static const ChannelType unknown = {.kind = FIELD_FLOAT, .size = 4};
    if (shape->type - FIRST_TYPE < G_N_ELEMENTS(opencl))
        return &opencl[shape->type - FIRST_TYPE];
    if (shape->type - FIRST_GLSL_TYPE < G_N_ELEMENTS(glsl))
        return &glsl[shape->type - FIRST_GLSL_TYPE];
    return &unknown;
}

static bool is_packed(const ChannelType *type) {
    return type->packed[0].bits != 0;
}

// It has no bits if a packed type lacks the channel.
static Field field_of(const ChannelType *type, unsigned channel) {
    if (is_packed(type))
        return type->packed[channel];
    return (Field){8 * type->size * channel, 8 * type->size};
}

unsigned image_texel_size(const ImageShape *shape) {
    const ChannelType *type = type_of(shape);
    return is_packed(type) ? type->size : type->size * strlen(channels_of(shape));
}

static uint32_t ones(unsigned bits) {
    return (uint32_t)((UINT64_C(1) << bits) - 1);
}

// Floats of 10 and 11 bits are halves with no sign and a shorter fraction.
static double decode_field(FieldKind kind, unsigned bits, uint32_t raw) {
    double with_sign = raw > ones(bits - 1) ? (double)raw - ones(bits) - 1 : raw;
    switch (kind) {
    case FIELD_UNORM:
        return (double)raw / ones(bits);
    case FIELD_SNORM:
        return fmax(with_sign / ones(bits - 1), -1);
    case FIELD_UINT:
        return raw;
    case FIELD_SINT:
        return with_sign;
    default:
        return bits == 32 ? float_value(raw) : ir_half_value(bits < 16 ? raw << (15 - bits) : raw);
    }
}

static uint32_t encode_field(FieldKind kind, unsigned bits, double value) {
    double max = ones(kind == FIELD_SNORM || kind == FIELD_SINT ? bits - 1 : bits);
    if (kind == FIELD_FLOAT && bits < 16)
        return (ir_half_bits(value < 0 ? 0 : fabs(value)) >> (15 - bits)) & ones(bits);
    if (kind == FIELD_FLOAT)
        return (uint32_t)ir_float_bits(bits == 32 ? IR_F32 : IR_F16, value);
    if (kind == FIELD_UNORM || kind == FIELD_SNORM)
        value = (float)(value * max);
    double min = kind == FIELD_SINT ? -max - 1 : kind == FIELD_SNORM ? -max : 0;
    return isnan(value) ? 0 : (uint32_t)llrint(CLAMP(value, min, max)) & ones(bits);
}

static double from_srgb(double c) {
    return c <= 0.04045 ? c / 12.92 : pow((c + 0.055) / 1.055, 2.4);
}

static double to_srgb(double c) {
    return c < 0.0031308 ? 12.92 * c : 1.055 * pow(c, 1 / 2.4) - 0.055;
}

// Luminance and intensity are written from red.
static unsigned component_of(char channel) {
    char letter = g_ascii_tolower(channel);
    return letter == 'g' ? 1 : letter == 'b' ? 2 : letter == 'a' ? ALPHA : 0;
}

Colour texel_decode(const ImageShape *shape, const uint8_t *bytes) {
    const ChannelType *type = type_of(shape);
    const char *channels = channels_of(shape);
    Uint128 texel = 0;
    memcpy(&texel, bytes, image_texel_size(shape));
    Colour colour = {{0, 0, 0, 1}};
    for (unsigned i = 0; channels[i]; i++) {
        Field field = field_of(type, i);
        if (channels[i] == 'x' || field.bits == 0)
            continue;
        uint32_t raw = (uint32_t)(texel >> field.start) & ones(field.bits);
        double value = decode_field(type->kind, field.bits, raw);
        if (channels[i] == 'l' || channels[i] == 'i')
            return (Colour){{value, value, value, channels[i] == 'i' ? value : 1}};
        colour.rgba[component_of(channels[i])] =
            g_ascii_isupper(channels[i]) ? from_srgb(value) : value;
    }
    return colour;
}

Colour texel_border(const ImageShape *shape) {
    return (Colour){{0, 0, 0, strpbrk(channels_of(shape), "aix") ? 0 : 1}};
}

static double written_value(const IrInst *inst, FieldKind kind, uint32_t bits) {
    if (ir_type_is_float(inst->type))
        return ir_float_value(inst->type, bits);
    bool is_signed = kind == FIELD_SINT || (kind != FIELD_UINT && inst->flags & IR_SIGNED);
    return is_signed ? (double)(int32_t)bits : bits;
}

void image_encode(const ImageAccess *access, const uint32_t texel[4], uint8_t *bytes) {
    const ChannelType *type = type_of(access->shape);
    const char *channels = channels_of(access->shape);
    Uint128 encoded = 0;
    for (unsigned i = 0; channels[i]; i++) {
        Field field = field_of(type, i);
        if (channels[i] == 'x' || field.bits == 0)
            continue;
        double value = written_value(access->inst, type->kind, texel[component_of(channels[i])]);
        if (g_ascii_isupper(channels[i]))
            value = to_srgb(value);
        encoded |= (Uint128)encode_field(type->kind, field.bits, value) << field.start;
    }
    memcpy(bytes, &encoded, image_texel_size(access->shape));
}
