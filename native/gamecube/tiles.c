/* Where each texel's code lies. Tiles run in rows from the top left, as do the texels in one. */
#include "base/endian.h"
#include "base/memory.h"
#include "gamecube/texel.h"

typedef struct {
    size_t width, height, bits; /* of a tile, and for a texel */
    size_t palette_capacity;
} tiling;

static const tiling TILINGS[] = {
    [MP_GX_I4] = {8, 8, 4, 0},      [MP_GX_I8] = {8, 4, 8, 0},
    [MP_GX_IA4] = {8, 4, 8, 0},     [MP_GX_IA8] = {4, 4, 16, 0},
    [MP_GX_RGB565] = {4, 4, 16, 0}, [MP_GX_RGB5A3] = {4, 4, 16, 0},
    [MP_GX_RGBA8] = {4, 4, 32, 0},  [MP_GX_C4] = {8, 8, 4, 16},
    [MP_GX_C8] = {8, 4, 8, 256},    [MP_GX_C14X2] = {4, 4, 16, MP_GX_LARGEST_PALETTE},
    [MP_GX_CMPR] = {8, 8, 4, 0},
};

bool mp_gx_is_format(int number)
{
    return number >= 0 && (size_t)number < MP_COUNT_OF(TILINGS) && TILINGS[number].bits;
}

size_t mp_gx_palette_capacity(mp_gx_format format)
{
    return TILINGS[format].palette_capacity;
}

static size_t tile_size(tiling tile)
{
    return tile.width * tile.height * tile.bits / 8;
}

static size_t tiles_along(size_t side, size_t tile_side)
{
    return (side + tile_side - 1) / tile_side;
}

size_t mp_gx_level_size(mp_gx_format format, mp_extent size)
{
    tiling tile = TILINGS[format];
    return tiles_along(size.width, tile.width) * tiles_along(size.height, tile.height) *
           tile_size(tile);
}

/* Stores one texel's code. The texels of a tile must be stored in order. */
static void store_code(uint8_t *tile, size_t bits, size_t place, uint32_t code)
{
    if (bits == 4) {
        tile[place / 2] = (uint8_t)(place % 2 ? tile[place / 2] | code : code << 4);
    } else if (bits == 8) {
        tile[place] = (uint8_t)code;
    } else if (bits == 16) {
        mp_store_be16(tile + 2 * place, code);
    } else {
        mp_store_be16(tile + 2 * place, code >> 16);
        mp_store_be16(tile + 32 + 2 * place, code);
    }
}

static uint32_t load_code(const uint8_t *tile, size_t bits, size_t place)
{
    if (bits == 4) {
        return place % 2 ? tile[place / 2] & 15U : (uint32_t)tile[place / 2] >> 4;
    }
    if (bits == 8) {
        return tile[place];
    }
    uint32_t first = mp_load_be16(tile + 2 * place);
    return bits == 16 ? first : first << 16 | mp_load_be16(tile + 32 + 2 * place);
}

void mp_gx_encode(uint8_t *out, mp_gx_format format, const uint8_t *rgba, mp_extent size,
                  const mp_gx_palette *palette)
{
    tiling tile = TILINGS[format];
    for (size_t top = 0; top < size.height; top += tile.height) {
        for (size_t left = 0; left < size.width; left += tile.width, out += tile_size(tile)) {
            for (size_t place = 0; place < tile.width * tile.height; place++) {
                mp_texel texel = mp_texel_clamped(rgba, size, left + place % tile.width,
                                                  top + place / tile.width);
                uint32_t code = tile.palette_capacity
                                    ? palette->indices[mp_texel_narrow(palette->format, texel)]
                                    : mp_texel_narrow(format, texel);
                store_code(out, tile.bits, place, code);
            }
        }
    }
}

static mp_texel blend(mp_texel a, mp_texel b, int eighths_of_b, uint8_t alpha)
{
    int eighths_of_a = 8 - eighths_of_b;
    return (mp_texel){(uint8_t)((eighths_of_a * a.r + eighths_of_b * b.r) >> 3),
                      (uint8_t)((eighths_of_a * a.g + eighths_of_b * b.g) >> 3),
                      (uint8_t)((eighths_of_a * a.b + eighths_of_b * b.b) >> 3), alpha};
}

/* Decodes one texel of a CMPR tile. Unlike DXT1, the console blends in eighths, and its transparent
 * texel is not black. */
static mp_texel cmpr_texel(const uint8_t *tile, size_t x, size_t y)
{
    static const int FOUR_COLORS[] = {0, 8, 3, 5}, THREE_COLORS[] = {0, 8, 4, 4};
    const uint8_t *block = tile + 8 * (y / 4 * 2 + x / 4);
    uint32_t first = mp_load_be16(block), second = mp_load_be16(block + 2);
    int index = block[4 + y % 4] >> (6 - 2 * (x % 4)) & 3;
    return blend(mp_texel_widen(MP_GX_RGB565, first), mp_texel_widen(MP_GX_RGB565, second),
                 first > second ? FOUR_COLORS[index] : THREE_COLORS[index],
                 first <= second && index == 3 ? 0 : 255);
}

mp_status mp_gx_decode(uint8_t *rgba, mp_gx_format format, const uint8_t *tiles, mp_extent size,
                       const mp_gx_palette *palette, mp_error *error)
{
    tiling tile = TILINGS[format];
    size_t across = tiles_along(size.width, tile.width);
    for (size_t y = 0; y < size.height; y++) {
        for (size_t x = 0; x < size.width; x++, rgba += 4) {
            const uint8_t *own =
                tiles + (y / tile.height * across + x / tile.width) * tile_size(tile);
            uint32_t code =
                load_code(own, tile.bits, y % tile.height * tile.width + x % tile.width);
            mp_texel texel;
            if (format == MP_GX_CMPR) {
                texel = cmpr_texel(own, x % 8, y % 8);
            } else if (tile.palette_capacity) {
                size_t index = code % tile.palette_capacity;
                if (index >= palette->count) {
                    return MP_FAIL(error, MP_BAD_FILE,
                                   "a texel uses entry %d of a palette of only %d", (int)index,
                                   (int)palette->count);
                }
                texel = mp_texel_widen(palette->format, mp_load_be16(palette->entries + 2 * index));
            } else {
                texel = mp_texel_widen(format, code);
            }
            memcpy(rgba, &texel, sizeof texel);
        }
    }
    return MP_OK;
}
