/* Draws a pose of a scene pack with OpenGL 4.2.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors */
#ifndef RENDERER_H
#define RENDERER_H

#include "scenepack.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

/* A camera in world space. The three directions have unit length. */
typedef struct {
    float position[3], right[3], up[3], forward[3];
    scenepack_camera lens;
} view;

/* The last two have a clear background, and show one input of the lighting. */
typedef enum { SHOW_LIT, SHOW_ALBEDO, SHOW_NORMALS } show_mode;

typedef struct {
    GLuint mesh_program, sky_program;
    GLuint vertex_buffer, index_buffer, morph_buffer, joint_buffer;
    GLuint *textures;
    float *morphed;          /* room for the largest mesh */
    struct draw_call *calls; /* room for every part of every node */
} renderer;

/* Like calloc, but aligned for the loader. Ends the program if there is no memory. */
void *allocate(size_t count, size_t size);

/* Uploads the pack into the current context. */
void renderer_init(renderer *gl, const scenepack *pack);

void renderer_draw(const renderer *gl, const scenepack_pose *pose, const view *eye, show_mode show);

/* Frees the memory. What was uploaded goes with the context. */
void renderer_free(renderer *gl);

/* Turns a direction by a matrix, and gives it unit length. */
void turn_direction(float direction[3], const scenepack_matrix *matrix);

#endif
