/* The enumerations and numbers that Python needs too. Each enumeration becomes a dict from name to
 * number, so that Python repeats no number and relies on no order. */
#include "bindings/bindings.h"

#include "gamecube/preview.h"
#include "gamecube/texture.h"
#include "gamecube/vmd_clip.h"
#include "gamecube/vmd_contents.h"
#include "mcobj/panels.h"
#include "runtime/scenepack.h"

typedef struct {
    const char *name;
    int value;
} constant;

/* Each list ends with an entry that has no name. */
static const constant domains[] = {
    {"point", MP_PER_POINT},
    {"face", MP_PER_FACE},
    {"corner", MP_PER_CORNER},
    {0},
};
static const constant face_fates[] = {
    {"kept", MP_FACE_KEPT},
    {"hidden", MP_FACE_HIDDEN},
    {"merged", MP_FACE_MERGED},
    {0},
};

static const constant channels[] = {
    {"red", MP_RED},     {"green", MP_GREEN},         {"blue", MP_BLUE},
    {"alpha", MP_ALPHA}, {"luminance", MP_LUMINANCE}, {0},
};
static const constant usages[] = {
    {"color", MP_USAGE_COLOR},
    {"normal", MP_USAGE_NORMAL},
    {"data", MP_USAGE_DATA},
    {0},
};
static const constant gx_formats[] = {
    {"i4", MP_GX_I4},         {"i8", MP_GX_I8},         {"ia4", MP_GX_IA4},     {"ia8", MP_GX_IA8},
    {"rgb565", MP_GX_RGB565}, {"rgb5a3", MP_GX_RGB5A3}, {"rgba8", MP_GX_RGBA8}, {"c4", MP_GX_C4},
    {"c8", MP_GX_C8},         {"c14x2", MP_GX_C14X2},   {"cmpr", MP_GX_CMPR},   {0},
};
static const constant gx_alphas[] = {
    {"opaque", MP_GX_OPAQUE},
    {"cutout", MP_GX_CUTOUT},
    {"blended", MP_GX_BLENDED},
    {0},
};
static const constant gx_wraps[] = {
    {"clamp", MP_GX_CLAMP},
    {"repeat", MP_GX_REPEAT},
    {"mirror", MP_GX_MIRROR},
    {0},
};
static const constant vmd_passes[] = {
    {"opaque", MP_VMD_OPAQUE},
    {"cutout", MP_VMD_CUT_OUT},
    {"blended", MP_VMD_BLENDED},
    {0},
};
static const constant vmd_billboards[] = {
    {"none", VMD_PLAIN},
    {"full", VMD_BILLBOARD},
    {"y", VMD_BILLBOARD_Y},
    {0},
};
#define OF_PACK(name) {#name, SCENEPACK_##name}
static const constant pack_values[] = {
    OF_PACK(Y_UP_LEFT),
    OF_PACK(Y_UP_RIGHT),
    OF_PACK(Z_UP_RIGHT),
    OF_PACK(HIDDEN),
    OF_PACK(BONE),
    OF_PACK(NO_PARENT_SCALE),
    OF_PACK(OPAQUE),
    OF_PACK(MASK),
    OF_PACK(BLEND),
    OF_PACK(LINEAR),
    OF_PACK(NEAREST),
    OF_PACK(REPEAT),
    OF_PACK(CLAMP),
    OF_PACK(MIRROR),
    OF_PACK(DOUBLE_SIDED),
    OF_PACK(VERTEX_COLOR),
    OF_PACK(UNLIT),
    OF_PACK(BC4),
    OF_PACK(BC5),
    OF_PACK(BC6H),
    OF_PACK(BC7),
    OF_PACK(BC7_SRGB),
    OF_PACK(MAX_TEXTURE_SIZE),
    OF_PACK(NO_TEXTURE),
    OF_PACK(POINT),
    OF_PACK(SUN),
    OF_PACK(SPOT),
    OF_PACK(RECTANGLE),
    OF_PACK(ELLIPSE),
    OF_PACK(PERSPECTIVE),
    OF_PACK(ORTHOGRAPHIC),
    OF_PACK(ACTIVE),
    OF_PACK(STEP),
    OF_PACK(ROTATION),
    OF_PACK(QUANTIZED),
    {0},
};
static const constant pack_maps[] = {
    {"albedo", SCENEPACK_ALBEDO_MAP},
    {"metallic", SCENEPACK_METALLIC_MAP},
    {"roughness", SCENEPACK_ROUGHNESS_MAP},
    {"normal", SCENEPACK_NORMAL_MAP},
    {"emission", SCENEPACK_EMISSION_MAP},
    {"occlusion", SCENEPACK_OCCLUSION_MAP},
    {"transmission", SCENEPACK_TRANSMISSION_MAP},
    {"specular", SCENEPACK_SPECULAR_MAP},
    {"coat", SCENEPACK_COAT_MAP},
    {"coat_roughness", SCENEPACK_COAT_ROUGHNESS_MAP},
    {"sheen", SCENEPACK_SHEEN_MAP},
    {"sheen_roughness", SCENEPACK_SHEEN_ROUGHNESS_MAP},
    {"specular_tint", SCENEPACK_SPECULAR_TINT_MAP},
    {"sheen_tint", SCENEPACK_SHEEN_TINT_MAP},
    {0},
};

static const struct {
    const char *name;
    const constant *members;
} enumerations[] = {
    {"DOMAINS", domains},   {"FACE_FATES", face_fates}, {"CHANNELS", channels},
    {"USAGES", usages},     {"GX_FORMATS", gx_formats}, {"GX_ALPHAS", gx_alphas},
    {"GX_WRAPS", gx_wraps}, {"VMD_PASSES", vmd_passes}, {"VMD_BILLBOARDS", vmd_billboards},
    {"PACK", pack_values},  {"PACK_MAPS", pack_maps},
};

static const constant numbers[] = {
    {"GX_LARGEST_PALETTE", MP_GX_LARGEST_PALETTE},
    {"GX_TALLEST_TILE", MP_GX_TALLEST_TILE},
    {"GX_LARGEST_SIDE", MP_GX_LARGEST_SIDE},
    {"GAMECUBE_MEMORY", MP_GAMECUBE_MEMORY},
    {"VMD_NONE", VMD_NONE},
    {"VMD_MAX_FRAMES", MP_VMD_MAX_FRAMES},

    {"SCREEN_WIDTH", MP_SCREEN_WIDTH},
    {"SCREEN_HEIGHT", MP_SCREEN_HEIGHT},
    {"LIGHT_COUNT", MP_LIGHT_COUNT},
};

static PyObject *new_enumeration(const constant *members)
{
    PyObject *dict = PyDict_New();
    for (const constant *member = members; dict && member->name; member++) {
        PyObject *value = PyLong_FromLong(member->value);
        if (!value || PyDict_SetItemString(dict, member->name, value) < 0) {
            Py_CLEAR(dict);
        }
        Py_XDECREF(value);
    }
    return dict;
}

int mp_py_add_constants(PyObject *module)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < MP_COUNT_OF(enumerations); i++) {
        PyObject *dict = new_enumeration(enumerations[i].members);
        status = PyModule_AddObjectRef(module, enumerations[i].name, dict);
        Py_XDECREF(dict);
    }
    for (size_t i = 0; status == 0 && i < MP_COUNT_OF(numbers); i++) {
        status = PyModule_AddIntConstant(module, numbers[i].name, numbers[i].value);
    }
    return status;
}
