/* The rest of libogc that the manual's example uses, beside the recorder's GX calls. The functions
 * have libogc's names and parameter types; the structures have only the fields in use. */
#ifndef GCCORE_H
#define GCCORE_H

#include "gamecube/recorder/gx.h"

#include <stdbool.h>

typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef float f32;
typedef f32 Mtx[3][4];
typedef f32 Mtx44[4][4];

typedef struct {
    f32 x, y, z;
} guVector;

typedef struct {
    u16 fbWidth, efbHeight, xfbHeight;
    u8 aa, sample_pattern[12][2], vfilter[7];
} GXRModeObj;

typedef struct {
    guVector position;
    GXColor color;
} GXLightObj;

typedef struct GXFifoObj GXFifoObj;

enum { GX_PERSPECTIVE = 0, GX_LIGHT0 = 1, GX_MAX_Z24 = 0xFFFFFF };
enum { VI_NTSC, VI_PAL };
enum { PAD_BUTTON_START = 0x1000 };

#define MEM_K0_TO_K1(address) (address)

void *SYS_AllocateFramebuffer(GXRModeObj *mode);

void VIDEO_Init(void);
GXRModeObj *VIDEO_GetPreferredMode(GXRModeObj *mode);
u32 VIDEO_GetCurrentTvMode(void);
void VIDEO_Configure(GXRModeObj *mode);
void VIDEO_SetNextFramebuffer(void *screen);
void VIDEO_SetBlack(bool black);
void VIDEO_Flush(void);
void VIDEO_WaitVSync(void);

u32 PAD_Init(void);
u32 PAD_ScanPads(void);
u16 PAD_ButtonsDown(int pad);
s8 PAD_StickY(int pad);

GXFifoObj *GX_Init(void *fifo, u32 size);
void GX_SetViewport(f32 left, f32 top, f32 width, f32 height, f32 near, f32 far);
void GX_SetScissor(u32 left, u32 top, u32 width, u32 height);
f32 GX_GetYScaleFactor(u16 efb_height, u16 xfb_height);
u32 GX_SetDispCopyYScale(f32 scale);
void GX_SetDispCopySrc(u16 left, u16 top, u16 width, u16 height);
void GX_SetDispCopyDst(u16 width, u16 height);
void GX_SetCopyFilter(u8 aa, u8 sample_pattern[12][2], u8 filter, u8 vfilter[7]);
void GX_SetCopyClear(GXColor color, u32 depth);
void GX_LoadProjectionMtx(Mtx44 matrix, u8 type);
void GX_InitLightPos(GXLightObj *light, f32 x, f32 y, f32 z);
void GX_InitLightColor(GXLightObj *light, GXColor color);
void GX_LoadLightObj(GXLightObj *light, u8 id);
void GX_CopyDisp(void *screen, u8 clear);
void GX_DrawDone(void);

void guPerspective(Mtx44 matrix, f32 degrees, f32 aspect, f32 near, f32 far);
void guLookAt(Mtx matrix, guVector *eye, guVector *up, guVector *target);

#endif
