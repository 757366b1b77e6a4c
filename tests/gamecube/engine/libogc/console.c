/* Runs the manual's example, whose main is renamed: a VMD file in, a FIFO log out. Each argument is
 * the stick's height for one frame, and then Start is pressed.
 *
 * The projection, light 0 and the clear colour reach the log. The recorder has a video mode,
 * viewport and copy of its own, so the calls that set those up do nothing. */
#include "fox_vmd.h"
#include "gamecube/recorder/recorder.h"
#include "gccore.h"
#include "malloc.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(32) uint8_t ram[MP_RAM_END - MP_RAM_START];
static size_t ram_used;
const uint8_t *const fox_vmd = ram;
size_t fox_vmd_size;

static mp_recorder recorder;
static Mtx44 projection;
static mp_sun suns[MP_LIGHT_COUNT];
static GXColor background;
static char **stick;

void *console_memalign(size_t alignment, size_t size)
{
    size_t start = (ram_used + alignment - 1) / alignment * alignment;
    ram_used = start + size;
    assert(ram_used <= sizeof ram);
    return ram + start;
}

void *SYS_AllocateFramebuffer(GXRModeObj *mode)
{
    return memalign(32, 2u * mode->fbWidth * mode->xfbHeight);
}

GXRModeObj *VIDEO_GetPreferredMode(GXRModeObj *mode)
{
    static GXRModeObj ntsc = {.fbWidth = 640, .efbHeight = 480, .xfbHeight = 480};
    return &ntsc;
}

/* clang-format off */
void VIDEO_Init(void) {}
u32 VIDEO_GetCurrentTvMode(void) { return VI_NTSC; }
void VIDEO_Configure(GXRModeObj *mode) {}
void VIDEO_SetNextFramebuffer(void *screen) {}
void VIDEO_SetBlack(bool black) {}
void VIDEO_Flush(void) {}
void VIDEO_WaitVSync(void) {}
void GX_SetViewport(f32 left, f32 top, f32 width, f32 height, f32 near, f32 far) {}
void GX_SetScissor(u32 left, u32 top, u32 width, u32 height) {}
f32 GX_GetYScaleFactor(u16 efb_height, u16 xfb_height) { return (f32)xfb_height / efb_height; }
u32 GX_SetDispCopyYScale(f32 scale) { return (u32)(scale * MP_SCREEN_HEIGHT); }
void GX_SetDispCopySrc(u16 left, u16 top, u16 width, u16 height) {}
void GX_SetDispCopyDst(u16 width, u16 height) {}
void GX_SetCopyFilter(u8 aa, u8 sample_pattern[12][2], u8 filter, u8 vfilter[7]) {}
void GX_DrawDone(void) {}

u32 PAD_Init(void) { return 1; }
u16 PAD_ButtonsDown(int pad) { return *stick ? 0 : PAD_BUTTON_START; }
s8 PAD_StickY(int pad) { return (s8)atoi(*stick); }

void GX_SetCopyClear(GXColor color, u32 depth) { background = color; }
void GX_LoadProjectionMtx(Mtx44 matrix, u8 type) { memcpy(projection, matrix, sizeof projection); }
void GX_InitLightPos(GXLightObj *light, f32 x, f32 y, f32 z) { light->position = (guVector){x, y, z}; }
void GX_InitLightColor(GXLightObj *light, GXColor color) { light->color = color; }
/* clang-format on */

/* Also begins the frame. */
u32 PAD_ScanPads(void)
{
    stick++;
    mp_recorder_begin_frame(*projection, suns);
    return 1;
}

GXFifoObj *GX_Init(void *fifo, u32 size)
{
    assert((uintptr_t)fifo % 32 == 0 && size >= 64 * 1024);
    mp_recorder_start(&recorder, ram);
    mp_recorder_begin_frame(*projection, suns);
    return NULL;
}

void GX_CopyDisp(void *screen, u8 clear)
{
    mp_recorder_end_frame((uint8_t[]){background.r, background.g, background.b});
}

static guVector unit(guVector v)
{
    f32 length = sqrtf(v.x * v.x + v.y * v.y + v.z * v.z);
    return (guVector){v.x / length, v.y / length, v.z / length};
}

static guVector cross(guVector a, guVector b)
{
    return (guVector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

void GX_LoadLightObj(GXLightObj *light, u8 id)
{
    assert(id == GX_LIGHT0);
    guVector way = unit(light->position);
    suns[0] = (mp_sun){{way.x, way.y, way.z}, {light->color.r, light->color.g, light->color.b}};
}

void guPerspective(Mtx44 matrix, f32 degrees, f32 aspect, f32 near, f32 far)
{
    f32 zoom = 1 / tanf(degrees * 3.14159265f / 360), depth = far - near;
    Mtx44 result = {
        {zoom / aspect}, {0, zoom}, {0, 0, -near / depth, -far * near / depth}, {0, 0, -1}};
    memcpy(matrix, result, sizeof result);
}

void guLookAt(Mtx matrix, guVector *eye, guVector *up, guVector *target)
{
    guVector back = unit((guVector){eye->x - target->x, eye->y - target->y, eye->z - target->z});
    guVector right = unit(cross(*up, back)), axes[] = {right, cross(back, right), back};
    for (int i = 0; i < 3; i++) {
        guVector a = axes[i];
        f32 row[] = {a.x, a.y, a.z, -(a.x * eye->x + a.y * eye->y + a.z * eye->z)};
        memcpy(matrix[i], row, sizeof row);
    }
}

int example_main(void);

int main(int count, char **arguments)
{
    ram_used = fox_vmd_size = fread(ram, 1, sizeof ram, stdin);
    stick = arguments;
    int code = example_main();
    mp_buffer log;
    if (code || mp_recorder_finish(&log) != MP_OK) {
        return 1;
    }
    fwrite(log.data, 1, log.size, stdout);
    mp_buffer_free(&log);
    return 0;
}
