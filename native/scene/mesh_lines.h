/* The kinds of line in a .mesh file, for its writer and its reader. */
#ifndef MP_MESH_LINES_H
#define MP_MESH_LINES_H

/* In the order that they are written. */
typedef enum {
    MP_LINE_POSITION,
    MP_LINE_BONES,
    MP_LINE_WEIGHTS,
    MP_LINE_COLOR,
    MP_LINE_NORMAL,
    MP_LINE_UV,
    MP_LINE_TANGENT,
    MP_LINE_SIGN,
    MP_LINE_TRIANGLE,
    MP_LINE_KINDS
} mp_mesh_line;

/* Padded, so that one store writes any of them. */
static const char mp_line_keywords[MP_LINE_KINDS][8] = {
    [MP_LINE_POSITION] = "v",   [MP_LINE_BONES] = "gi",  [MP_LINE_WEIGHTS] = "gw",
    [MP_LINE_COLOR] = "vc",     [MP_LINE_NORMAL] = "vn", [MP_LINE_UV] = "vt",
    [MP_LINE_TANGENT] = "vtan", [MP_LINE_SIGN] = "vts",  [MP_LINE_TRIANGLE] = "f",
};

#endif
