/* Stands in for libogc away from the console: the calls and constants that runtime/vmd.c uses,
 * with the same names, values and parameter types. The calls go to the thread's current recorder.
 * C99, like the loader. */
#ifndef MP_RECORDER_GX_H
#define MP_RECORDER_GX_H

#include <stdint.h>

enum { GX_TRUE = 1, GX_LEQUAL = 3, GX_VTXFMT0 = 0, GX_SRC_VTX = 1 };
enum { GX_DIRECT = 1, GX_INDEX8, GX_INDEX16 };
enum { GX_U8, GX_S8, GX_U16, GX_S16, GX_F32 };
enum { GX_RGBA8 = 5, GX_NRM_XYZ = 0 };
enum { GX_VA_PTNMTXIDX, GX_VA_POS = 9, GX_VA_NRM, GX_VA_CLR0, GX_VA_CLR1, GX_VA_TEX0 };
enum { GX_VA_TEX7 = 20, GX_POSMTXARRAY, GX_NRMMTXARRAY };
enum { GX_QUADS = 0x80, GX_TRIANGLES = 0x90, GX_TRIANGLEFAN = 0xA0, GX_POINTS = 0xB8 };
enum { GX_PNMTX0, GX_TEXMTX0 = 30, GX_IDENTITY = 60 };
enum { GX_MTX2x4, GX_MTX3x4 };
enum { GX_TG_MTX3x4, GX_TG_MTX2x4 };
enum { GX_TG_POS, GX_TG_NRM, GX_TG_TEX0 = 4, GX_TG_TEX7 = 11 };
enum { GX_COLOR0, GX_COLOR1, GX_ALPHA0, GX_ALPHA1, GX_COLOR0A0, GX_COLOR1A1, GX_COLORZERO };
enum { GX_AF_SPEC, GX_AF_SPOT, GX_AF_NONE };
enum { GX_BM_NONE, GX_BM_BLEND, GX_BM_LOGIC, GX_BM_SUBTRACT };
enum { GX_TF_CI4 = 8, GX_TF_CI14 = 10, GX_TL_RGB5A3 = 2, GX_TLUT0 = 0, GX_BIGTLUT0 = 16 };
enum { GX_CLAMP, GX_REPEAT, GX_MIRROR };
enum { GX_NEAR_MIP_LIN = 4, GX_LIN_MIP_LIN };
enum { GX_KCOLOR0, GX_TEVREG0 = 1, GX_CC_ZERO = 15, GX_CA_ZERO = 7 };
enum { GX_TEV_SUB = 1, GX_TEV_COMP_R8_GT = 8 };
enum { GX_BL_ZERO = 0, GX_BL_ONE = 1, GX_BL_SRCCLR = 2, GX_BL_DSTCLR = 2 };
enum { GX_BL_SRCALPHA = 4, GX_BL_INVSRCALPHA = 5, GX_LO_COPY = 3 };
enum { GX_CC_ONE = 12, GX_CC_KONST = 14, GX_CA_KONST = 6, GX_TEVPREV = 0, GX_MAX_TEVSTAGE = 16 };
enum { GX_TEV_ADD = 0, GX_TB_ZERO = 0, GX_CS_SCALE_1 = 0 };
enum { GX_TEV_KCSEL_K0 = 0x0C, GX_TEV_KASEL_K0_A = 0x1C };

typedef struct {
    uint8_t r, g, b, a;
} GXColor;

typedef struct {
    int16_t r, g, b, a;
} GXColorS10;

typedef struct {
    uint32_t sampling, lod_range, shape, address, palette_name;
} GXTexObj;

typedef struct {
    uint32_t address, format;
} GXTlutObj;

void DCFlushRange(void *start, uint32_t size);
void GX_InvVtxCache(void);
void GX_InvalidateTexAll(void);

void GX_ClearVtxDesc(void);
void GX_SetVtxDesc(uint8_t attribute, uint8_t mode);
void GX_SetVtxAttrFmt(uint8_t format, uint32_t attribute, uint32_t components, uint32_t type,
                      uint32_t fraction);
void GX_SetArray(uint32_t attribute, void *data, uint8_t stride);
void GX_CallDispList(void *list, uint32_t size);

void GX_LoadPosMtxImm(float matrix[3][4], uint32_t slot);
void GX_LoadNrmMtxImm(float matrix[3][4], uint32_t slot);
void GX_LoadTexMtxImm(float matrix[3][4], uint32_t slot, uint8_t shape);
void GX_SetCurrentMtx(uint32_t slot);

void GX_SetNumChans(uint8_t count);
void GX_SetChanCtrl(int32_t channel, uint8_t lit, uint8_t ambient_source, uint8_t color_source,
                    uint8_t lights, uint8_t diffuse, uint8_t attenuation);
void GX_SetChanMatColor(int32_t channel, GXColor color);
void GX_SetChanAmbColor(int32_t channel, GXColor color);

void GX_SetNumTexGens(uint32_t count);
void GX_SetTexCoordGen(uint16_t texcoord, uint32_t type, uint32_t source, uint32_t slot);
void GX_InitTexObj(GXTexObj *texture, void *image, uint16_t width, uint16_t height, uint8_t format,
                   uint8_t wrap_s, uint8_t wrap_t, uint8_t mipmapped);
void GX_InitTexObjCI(GXTexObj *texture, void *image, uint16_t width, uint16_t height,
                     uint8_t format, uint8_t wrap_s, uint8_t wrap_t, uint8_t mipmapped,
                     uint32_t palette_name);
void GX_InitTexObjLOD(GXTexObj *texture, uint8_t min_filter, uint8_t mag_filter, float min_lod,
                      float max_lod, float bias, uint8_t bias_clamp, uint8_t edge_lod,
                      uint8_t anisotropy);
void GX_LoadTexObj(GXTexObj *texture, uint8_t map);
void GX_InitTlutObj(GXTlutObj *palette, void *colors, uint8_t format, uint16_t entries);
void GX_LoadTlut(GXTlutObj *palette, uint32_t name);

void GX_SetNumTevStages(uint8_t count);
void GX_SetTevOrder(uint8_t stage, uint8_t texcoord, uint32_t map, uint8_t channel);
void GX_SetTevKColor(uint8_t which, GXColor color);
void GX_SetTevColorS10(uint8_t which, GXColorS10 color);
void GX_SetTevKColorSel(uint8_t stage, uint8_t choice);
void GX_SetTevKAlphaSel(uint8_t stage, uint8_t choice);
void GX_SetTevColorIn(uint8_t stage, uint8_t a, uint8_t b, uint8_t c, uint8_t d);
void GX_SetTevAlphaIn(uint8_t stage, uint8_t a, uint8_t b, uint8_t c, uint8_t d);
void GX_SetTevColorOp(uint8_t stage, uint8_t op, uint8_t bias, uint8_t scale, uint8_t clamp,
                      uint8_t destination);
void GX_SetTevAlphaOp(uint8_t stage, uint8_t op, uint8_t bias, uint8_t scale, uint8_t clamp,
                      uint8_t destination);

void GX_SetCullMode(uint8_t mode);
void GX_SetZMode(uint8_t test, uint8_t function, uint8_t write);
void GX_SetZCompLoc(uint8_t before_texturing);
void GX_SetBlendMode(uint8_t type, uint8_t source, uint8_t destination, uint8_t logic);
void GX_SetAlphaCompare(uint8_t compare0, uint8_t reference0, uint8_t op, uint8_t compare1,
                        uint8_t reference1);
void GX_SetDither(uint8_t dither);

#endif
