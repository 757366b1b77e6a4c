/* What each GX call does to the registers. Those that several calls share are written just before
 * the next display list. */
#include "gamecube/recorder/gx.h"

#include "gamecube/recorder/recorder.h"

enum {
    BP_MODE = 0x00,
    BP_ORDER = 0x28,
    BP_TEXCOORD_SIZE = 0x30,
    BP_DEPTH = 0x40,
    BP_BLEND = 0x41,
    BP_PIXEL_CONTROL = 0x43,
    BP_PALETTE_SOURCE = 0x64,
    BP_PALETTE_TARGET = 0x65,
    BP_FORGET_TEXTURES = 0x66,
    BP_TEXTURE = 0x80,
    BP_COLOR_COMBINER = 0xC0,
    BP_ALPHA_COMBINER = 0xC1,
    BP_TEV_COLOR = 0xE0,
    BP_ALPHA_TEST = 0xF3,
    BP_KONST_CHOICE = 0xF6,
};
enum {
    CP_MATRIX_SLOTS = 0x30,
    CP_MODES = 0x50,
    CP_FORMATS = 0x70,
    CP_ARRAY = 0xA0,
    CP_STRIDE = 0xB0
};
enum {
    XF_NORMAL_MATRICES = 0x400,
    XF_INPUTS = 0x1008,
    XF_CHANNEL_COUNT = 0x1009,
    XF_AMBIENT = 0x100A,
    XF_COLOR = 0x100C,
    XF_CHANNEL = 0x100E,
    XF_MATRIX_SLOTS = 0x1018,
    XF_TEXGEN_COUNT = 0x103F,
    XF_TEXGEN = 0x1040,
};

static void set_bits(uint32_t *word, uint32_t shift, uint32_t width, uint32_t value)
{
    uint32_t mask = ((1u << width) - 1) << shift;
    *word = (*word & ~mask) | (value << shift & mask);
}

static void set_bp(uint32_t address, uint32_t shift, uint32_t width, int64_t value)
{
    mp_gx_state *state = mp_recorder_state();
    set_bits(state->bp + address, shift, width, (uint32_t)value);
    state->stale_bp[address / 32] |= 1u << address % 32;
    state->is_bp_stale = true;
}

void DCFlushRange(void *start, uint32_t size)
{
    mp_record_memory(start, size);
}

void GX_InvVtxCache(void)
{
    mp_record_byte(0x48);
}

void GX_InvalidateTexAll(void)
{
    mp_record_bp(BP_FORGET_TEXTURES, 0x1000);
    mp_record_bp(BP_FORGET_TEXTURES, 0x1100);
}

/* ---- Vertices ---- */

void GX_ClearVtxDesc(void)
{
    for (int attribute = 0; attribute <= GX_VA_TEX7; attribute++) {
        mp_recorder_state()->modes[attribute] = 0;
    }
    mp_recorder_state()->is_format_stale = true;
}

void GX_SetVtxDesc(uint8_t attribute, uint8_t mode)
{
    mp_recorder_state()->modes[attribute] = mode;
    mp_recorder_state()->is_format_stale = true;
}

void GX_SetVtxAttrFmt(uint8_t format, uint32_t attribute, uint32_t components, uint32_t type,
                      uint32_t fraction)
{
    if (format == GX_VTXFMT0) { /* the only one that a VMD file can draw with */
        mp_recorder_state()->formats[attribute] = (uint8_t)(components | type << 1);
        mp_recorder_state()->fractions[attribute] = (uint8_t)fraction;
        mp_recorder_state()->is_format_stale = true;
    }
}

void GX_SetArray(uint32_t attribute, void *data, uint8_t stride)
{
    mp_record_cp(CP_ARRAY + attribute - GX_VA_POS, mp_recorder_address(data));
    mp_record_cp(CP_STRIDE + attribute - GX_VA_POS, stride);
}

static void record_vertex_format(const mp_gx_state *state)
{
    /* From the position on: the bit in three registers at which each field is. 0: no fraction. */
    static const uint8_t format_at[] = {0, 9, 13, 17, 21, 32, 41, 50, 59, 69, 78, 87};
    static const uint8_t fraction_at[] = {4, 0, 0, 0, 25, 36, 45, 54, 64, 73, 82, 91};
    uint32_t modes[2] = {state->modes[GX_VA_PTNMTXIDX], 0}, formats[3] = {1u << 30, 1u << 31, 0};
    uint32_t inputs = 0;
    for (uint32_t i = 0; i < sizeof format_at; i++) {
        uint32_t id = GX_VA_POS + i;
        bool is_uv = id >= GX_VA_TEX0;
        if (!state->modes[id]) {
            continue;
        }
        set_bits(modes + is_uv, is_uv ? 2 * (id - GX_VA_TEX0) : 9 + 2 * i, 2, state->modes[id]);
        set_bits(formats + format_at[i] / 32, format_at[i] % 32u, 4, state->formats[id]);
        if (fraction_at[i]) {
            set_bits(formats + fraction_at[i] / 32, fraction_at[i] % 32u, 5, state->fractions[id]);
        }
        inputs += is_uv ? 1u << 4 : id == GX_VA_NRM ? 1u << 2 : id != GX_VA_POS;
    }
    for (uint32_t i = 0; i < 2; i++) {
        mp_record_cp(CP_MODES + 16 * i, modes[i]);
    }
    for (uint32_t i = 0; i < 3; i++) {
        mp_record_cp(CP_FORMATS + 16 * i, formats[i]);
    }
    mp_record_xf(XF_INPUTS, inputs);
}

/* A texture coordinate is scaled by the size of the texture that a stage reads with it. */
static void scale_texcoords(const mp_gx_state *state)
{
    for (uint32_t stage = 0; stage <= (state->bp[BP_MODE] >> 10 & 15); stage++) {
        uint32_t order = state->bp[BP_ORDER + stage / 2] >> 12 * (stage % 2);
        if (order >> 6 & 1) {
            uint32_t shape = state->texture_shapes[order & 7], texcoord = order >> 3 & 7;
            set_bp(BP_TEXCOORD_SIZE + 2 * texcoord, 0, 10, shape);
            set_bp(BP_TEXCOORD_SIZE + 2 * texcoord + 1, 0, 10, shape >> 10);
        }
    }
}

static void record_stale_bp(const mp_gx_state *state)
{
    for (uint32_t word = 0; word < 8; word++) {
        while (state->stale_bp[word]) {
            uint32_t address = 32 * word + (uint32_t)__builtin_ctz(state->stale_bp[word]);
            mp_record_bp(address, state->bp[address]);
        }
    }
}

void GX_CallDispList(void *list, uint32_t size)
{
    mp_gx_state *state = mp_recorder_state();
    if (state->is_bp_stale) {
        scale_texcoords(state);
        record_stale_bp(state);
    }
    if (state->is_format_stale) {
        record_vertex_format(state);
    }
    for (uint32_t i = 0; state->are_slots_stale && i < 2; i++) {
        mp_record_cp(CP_MATRIX_SLOTS + 16 * i, state->matrix_slots[i]);
        mp_record_xf(XF_MATRIX_SLOTS + i, state->matrix_slots[i]);
    }
    state->is_bp_stale = state->is_format_stale = state->are_slots_stale = false;
    mp_record_call(list, size);
}

/* ---- Matrices and lighting ---- */

static void load_rows(uint32_t address, float matrix[3][4], uint32_t rows, uint32_t columns)
{
    mp_record_byte(0x10);
    mp_record_word((rows * columns - 1) << 16 | address);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++) {
            mp_record_float(&matrix[row][column]);
        }
    }
}

void GX_LoadPosMtxImm(float matrix[3][4], uint32_t slot)
{
    load_rows(4 * slot, matrix, 3, 4);
}

void GX_LoadNrmMtxImm(float matrix[3][4], uint32_t slot)
{
    load_rows(XF_NORMAL_MATRICES + 3 * slot, matrix, 3, 3);
}

void GX_LoadTexMtxImm(float matrix[3][4], uint32_t slot, uint8_t shape)
{
    load_rows(4 * slot, matrix, shape == GX_MTX2x4 ? 2 : 3, 4);
}

static void choose_matrix(uint32_t user, uint32_t slot)
{
    mp_gx_state *state = mp_recorder_state();
    uint32_t *slots = state->matrix_slots + user / 5, before = *slots;
    set_bits(slots, 6 * (user % 5), 6, slot);
    state->are_slots_stale |= *slots != before;
}

void GX_SetCurrentMtx(uint32_t slot)
{
    choose_matrix(0, slot);
}

void GX_SetNumChans(uint8_t count)
{
    set_bp(BP_MODE, 4, 3, count);
    mp_record_xf(XF_CHANNEL_COUNT, count);
}

void GX_SetChanCtrl(int32_t channel, uint8_t lit, uint8_t ambient_source, uint8_t color_source,
                    uint8_t lights, uint8_t diffuse, uint8_t attenuation)
{
    int control = color_source | lit << 1 | (lights & 15) << 2 | ambient_source << 6 |
                  (attenuation == GX_AF_SPEC ? 0 : diffuse << 7 | 1 << 10) |
                  (attenuation != GX_AF_NONE) << 9 | lights >> 4 << 11;
    mp_record_xf(XF_CHANNEL + (uint32_t)channel % 4, (uint32_t)control);
    if (channel >= GX_COLOR0A0) {
        mp_record_xf(XF_CHANNEL + GX_ALPHA0 + (uint32_t)channel % 2, (uint32_t)control);
    }
}

static uint32_t packed(GXColor color)
{
    return (uint32_t)color.r << 24 | (uint32_t)(color.g << 16 | color.b << 8 | color.a);
}

void GX_SetChanMatColor(int32_t channel, GXColor color)
{
    mp_record_xf(XF_COLOR + (uint32_t)channel % 2, packed(color));
}

void GX_SetChanAmbColor(int32_t channel, GXColor color)
{
    mp_record_xf(XF_AMBIENT + (uint32_t)channel % 2, packed(color));
}

/* ---- Textures ---- */

void GX_SetNumTexGens(uint32_t count)
{
    set_bp(BP_MODE, 0, 4, count);
    mp_record_xf(XF_TEXGEN_COUNT, count);
}

void GX_SetTexCoordGen(uint16_t texcoord, uint32_t type, uint32_t source, uint32_t slot)
{
    uint32_t projects = type == GX_TG_MTX3x4, has_three_inputs = source < GX_TG_TEX0;
    uint32_t row = has_three_inputs ? source : 5 + source - GX_TG_TEX0;
    mp_record_xf(XF_TEXGEN + texcoord, projects << 1 | has_three_inputs << 2 | row << 7);
    choose_matrix(1u + texcoord, slot);
}

void GX_InitTexObj(GXTexObj *texture, void *image, uint16_t width, uint16_t height, uint8_t format,
                   uint8_t wrap_s, uint8_t wrap_t, uint8_t mipmapped)
{
    *texture = (GXTexObj){
        .sampling = (uint32_t)(wrap_s | wrap_t << 2 | 1 << 4 | (mipmapped ? 6 : 4) << 5),
        .shape = (uint32_t)((width - 1) | (height - 1) << 10 | format << 20),
        .address = mp_recorder_address(image),
    };
}

void GX_InitTexObjCI(GXTexObj *texture, void *image, uint16_t width, uint16_t height,
                     uint8_t format, uint8_t wrap_s, uint8_t wrap_t, uint8_t mipmapped,
                     uint32_t palette_name)
{
    GX_InitTexObj(texture, image, width, height, format, wrap_s, wrap_t, mipmapped);
    texture->palette_name = palette_name;
}

void GX_InitTexObjLOD(GXTexObj *texture, uint8_t min_filter, uint8_t mag_filter, float min_lod,
                      float max_lod, float bias, uint8_t bias_clamp, uint8_t edge_lod,
                      uint8_t anisotropy)
{
    static const uint8_t filters[] = {0, 4, 1, 5, 2, 6};
    int bias_steps = bias < -4 ? -128 : bias >= 4 ? 127 : (int)(32 * bias);
    int fields = mag_filter | filters[min_filter] << 1 | !edge_lod << 4 | (bias_steps & 255) << 5 |
                 anisotropy << 15 | bias_clamp << 17;
    set_bits(&texture->sampling, 4, 18, (uint32_t)fields);
    texture->lod_range = (uint32_t)(16 * min_lod) | (uint32_t)(16 * max_lod) << 8;
}

/* Returns where GX_Init puts each palette in texture memory. */
static uint32_t palette_place(uint32_t name)
{
    return name < GX_BIGTLUT0 ? 0x200 + 16 * name : 0x300 + 64 * (name - GX_BIGTLUT0);
}

void GX_LoadTexObj(GXTexObj *texture, uint8_t map)
{
    mp_gx_state *state = mp_recorder_state();
    uint32_t name = texture->palette_name, cache = 0x400u * map;
    const uint32_t values[] = {
        texture->sampling,
        texture->lod_range,
        texture->shape,
        0xD8000 + cache,
        0xDC000 + cache,
        texture->address >> 5,
        palette_place(name) | state->palette_formats[name] << 10,
    };
    for (uint32_t i = 0; i < sizeof values / sizeof *values; i++) {
        mp_record_bp(BP_TEXTURE + map / 4u * 0x20 + map % 4u + 4 * i, values[i]);
    }
    state->texture_shapes[map] = texture->shape;
    state->is_bp_stale = true; /* for the scale of its coordinates */
}

void GX_InitTlutObj(GXTlutObj *palette, void *colors, uint8_t format, uint16_t entries)
{
    (void)entries; /* libogc fills the whole of a palette's place, whatever this says. */
    *palette = (GXTlutObj){mp_recorder_address(colors), format};
}

void GX_LoadTlut(GXTlutObj *palette, uint32_t name)
{
    uint32_t entries = name < GX_BIGTLUT0 ? 256 : 1024;
    mp_record_bp(BP_PALETTE_SOURCE, palette->address >> 5);
    mp_record_bp(BP_PALETTE_TARGET, palette_place(name) | entries / 16 << 10);
    mp_recorder_state()->palette_formats[name] = palette->format;
}

/* ---- Texture environment stages ---- */

void GX_SetNumTevStages(uint8_t count)
{
    set_bp(BP_MODE, 10, 4, count - 1);
}

void GX_SetTevOrder(uint8_t stage, uint8_t texcoord, uint32_t map, uint8_t channel)
{
    uint32_t texture = map < 8 ? map | (texcoord & 7u) << 3 | 1 << 6 : 0;
    uint32_t color = channel <= GX_COLOR1A1 ? channel % 2u : 7;
    set_bp(BP_ORDER + stage / 2u, 12 * (stage % 2u), 10, texture | color << 7);
}

/* Records a TEV colour at once, because konst colours and registers share their addresses. */
static void record_tev_color(uint32_t which, uint32_t is_konst, GXColorS10 c)
{
    const uint32_t kind = is_konst << 23;
    mp_record_bp(BP_TEV_COLOR + 2 * which, kind | (uint32_t)((c.a & 0x7FF) << 12 | (c.r & 0x7FF)));
    mp_record_bp(BP_TEV_COLOR + 2 * which + 1,
                 kind | (uint32_t)((c.g & 0x7FF) << 12 | (c.b & 0x7FF)));
}

void GX_SetTevKColor(uint8_t which, GXColor color)
{
    record_tev_color(which, 1, (GXColorS10){color.r, color.g, color.b, color.a});
}

void GX_SetTevColorS10(uint8_t which, GXColorS10 color)
{
    record_tev_color(which, 0, color);
}

void GX_SetTevKColorSel(uint8_t stage, uint8_t choice)
{
    set_bp(BP_KONST_CHOICE + stage / 2u, stage % 2 ? 14 : 4, 5, choice);
}

void GX_SetTevKAlphaSel(uint8_t stage, uint8_t choice)
{
    set_bp(BP_KONST_CHOICE + stage / 2u, stage % 2 ? 19 : 9, 5, choice);
}

void GX_SetTevColorIn(uint8_t stage, uint8_t a, uint8_t b, uint8_t c, uint8_t d)
{
    set_bp(BP_COLOR_COMBINER + 2u * stage, 0, 16, a << 12 | b << 8 | c << 4 | d);
}

void GX_SetTevAlphaIn(uint8_t stage, uint8_t a, uint8_t b, uint8_t c, uint8_t d)
{
    set_bp(BP_ALPHA_COMBINER + 2u * stage, 4, 12, a << 9 | b << 6 | c << 3 | d);
}

static int operation(uint8_t op, uint8_t bias, uint8_t scale, uint8_t clamp, uint8_t destination)
{
    /* A comparison is bias 3, with its width in place of the scale. */
    int kind = op > GX_TEV_SUB ? 3 | (op >> 1 & 3) << 4 : bias | scale << 4;
    return kind | (op & 1) << 2 | clamp << 3 | destination << 6;
}

void GX_SetTevColorOp(uint8_t stage, uint8_t op, uint8_t bias, uint8_t scale, uint8_t clamp,
                      uint8_t destination)
{
    set_bp(BP_COLOR_COMBINER + 2u * stage, 16, 8, operation(op, bias, scale, clamp, destination));
}

void GX_SetTevAlphaOp(uint8_t stage, uint8_t op, uint8_t bias, uint8_t scale, uint8_t clamp,
                      uint8_t destination)
{
    set_bp(BP_ALPHA_COMBINER + 2u * stage, 16, 8, operation(op, bias, scale, clamp, destination));
}

/* ---- Pixels ---- */

void GX_SetCullMode(uint8_t mode)
{
    set_bp(BP_MODE, 14, 2, mode >> 1 | (mode & 1) << 1); /* The hardware swaps front and back. */
}

void GX_SetZMode(uint8_t test, uint8_t function, uint8_t write)
{
    set_bp(BP_DEPTH, 0, 5, test | function << 1 | write << 4);
}

void GX_SetZCompLoc(uint8_t before_texturing)
{
    set_bp(BP_PIXEL_CONTROL, 6, 1, before_texturing);
}

void GX_SetBlendMode(uint8_t type, uint8_t source, uint8_t destination, uint8_t logic)
{
    set_bp(BP_BLEND, 0, 2, type == GX_BM_SUBTRACT ? GX_BM_BLEND : type);
    set_bp(BP_BLEND, 5, 11, destination | source << 3 | (type == GX_BM_SUBTRACT) << 6 | logic << 7);
}

void GX_SetAlphaCompare(uint8_t compare0, uint8_t reference0, uint8_t op, uint8_t compare1,
                        uint8_t reference1)
{
    set_bp(BP_ALPHA_TEST, 0, 24,
           reference0 | reference1 << 8 | compare0 << 16 | compare1 << 19 | op << 22);
}

void GX_SetDither(uint8_t dither)
{
    set_bp(BP_BLEND, 2, 1, dither);
}
