/* Shows a .scenepack in a window, or saves pictures of it. docs/scenepack.md says how to build it.
 *
 * SPDX-License-Identifier: MIT
 * Copyright (c) the Meshport contributors */
#include "renderer.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "viewer FILE.scenepack [--clip NAME] [--time SECONDS] [--size WIDTHxHEIGHT]\n"
    "       [--show lit|albedo|normals] [--save PICTURE.png]...\n"
    "Each --save uses the options before it. Without one, a window opens: the left and right\n"
    "arrows turn the view, and Escape closes it. --clip '' plays no clip.";

typedef struct {
    const char *clip; /* NULL for the active clips */
    float seconds, turn;
    int width, height;
    show_mode show;
} settings;

static _Noreturn void fail(const char *subject, const char *reason)
{
    fprintf(stderr, "%s: %s\n", subject, reason);
    exit(1);
}

/* Returns the file's bytes, which the pack points into. */
static void *load(scenepack *pack, const char *path)
{
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size < 0 || size > UINT32_MAX || fseek(file, 0, SEEK_SET) != 0) {
        fail(path, "it cannot be read");
    }
    void *bytes = allocate((size_t)size, 1);
    scenepack_fault fault;
    if (!scenepack_open(pack, bytes, fread(bytes, 1, (size_t)size, file), &fault)) {
        fail(path, fault.reason);
    }
    fclose(file);
    return bytes;
}

static void animate(scenepack_pose *pose, const settings *shown)
{
    const scenepack *pack = pose->pack;
    scenepack_rest(pose);
    for (uint32_t i = 0; i < pack->counts[SCENEPACK_CLIPS]; i++) {
        const scenepack_clip *clip = &pack->clips[i];
        if (shown->clip ? !strcmp(pack->strings + clip->name, shown->clip)
                        : (clip->flags & SCENEPACK_ACTIVE) != 0) {
            scenepack_sample(pose, i, shown->seconds, true);
        }
    }
    scenepack_update(pose);
}

/* The scene's camera, or else one that sees all from the front, turned about the scene's centre. */
static view find_view(const scenepack_pose *pose, const settings *shown)
{
    const scenepack *pack = pose->pack;
    const scenepack_box *box = &pack->header->bounds;
    uint32_t axes = pack->header->axes, camera = pack->header->active_camera;
    int upward = axes == SCENEPACK_Z_UP_RIGHT ? 2 : 1, depthward = 3 - upward;
    float centre[3], radius = 0.01f;
    for (int i = 0; i < 3; i++) {
        centre[i] = (box->min[i] + box->max[i]) / 2;
        radius = hypotf(radius, fmaxf(box->max[i] - centre[i], 0));
    }
    view eye = {.lens = {.fov = 0.7f, .near_z = radius / 10, .far_z = radius * 100}};
    if (camera == SCENEPACK_NONE) {
        eye.up[upward] = 1;
        eye.forward[depthward] = axes == SCENEPACK_Y_UP_RIGHT ? -1 : 1;
        memcpy(eye.position, centre, sizeof centre);
        eye.position[depthward] -= 3 * radius * eye.forward[depthward];
    } else {
        eye.lens = pose->cameras[pack->contents[pack->nodes[camera].content].camera];
        scenepack_view_axes(pack, eye.forward, eye.up);
        turn_direction(eye.forward, &pose->world[camera]);
        turn_direction(eye.up, &pose->world[camera]);
        memcpy(eye.position, &pose->world[camera].m[12], sizeof eye.position);
    }
    eye.lens.aspect = (float)shown->width / (float)shown->height;

    float hand = axes == SCENEPACK_Y_UP_LEFT ? -1 : 1, c = cosf(shown->turn), s = sinf(shown->turn);
    float *turned[] = {eye.position, eye.forward, eye.up};
    for (int i = 0; i < 3; i++) {
        float pivot_x = i ? 0 : centre[0], pivot_depth = i ? 0 : centre[depthward];
        float x = turned[i][0] - pivot_x, depth = turned[i][depthward] - pivot_depth;
        turned[i][0] = pivot_x + c * x - s * depth;
        turned[i][depthward] = pivot_depth + s * x + c * depth;
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        eye.right[i] = hand * (eye.forward[j] * eye.up[k] - eye.forward[k] * eye.up[j]);
    }
    return eye;
}

static void draw(const renderer *gl, scenepack_pose *pose, const settings *shown)
{
    animate(pose, shown);
    view eye = find_view(pose, shown);
    glViewport(0, 0, shown->width, shown->height);
    renderer_draw(gl, pose, &eye, shown->show);
}

static void save(const renderer *gl, scenepack_pose *pose, const settings *shown, const char *path)
{
    int width = shown->width, height = shown->height;
    GLuint frame, buffers[2];
    glGenFramebuffers(1, &frame);
    glBindFramebuffer(GL_FRAMEBUFFER, frame);
    glGenRenderbuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH_COMPONENT24 : GL_SRGB8_ALPHA8, width,
                              height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, buffers[i]);
    }
    draw(gl, pose, shown);
    void *pixels = allocate((size_t)width * (size_t)height, 4);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    if (glGetError() != GL_NO_ERROR) {
        fail(path, "OpenGL could not draw it");
    }
    stbi_flip_vertically_on_write(1);
    if (!stbi_write_png(path, width, height, 4, pixels, 0)) {
        fail(path, "it cannot be written");
    }
    free(pixels);
    glDeleteRenderbuffers(2, buffers);
    glDeleteFramebuffers(1, &frame);
}

static void play(GLFWwindow *window, const renderer *gl, scenepack_pose *pose, settings *shown)
{
    glfwSetWindowSize(window, shown->width, shown->height);
    glfwShowWindow(window);
    glfwSwapInterval(1);
    double before = glfwGetTime();
    while (!glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE)) {
        float elapsed = (float)(glfwGetTime() - before);
        before += elapsed;
        shown->seconds += elapsed;
        shown->turn += elapsed * (float)(glfwGetKey(window, GLFW_KEY_RIGHT) -
                                         glfwGetKey(window, GLFW_KEY_LEFT));
        glfwGetFramebufferSize(window, &shown->width, &shown->height);
        draw(gl, pose, shown);
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
}

/* False if the option or its value is not understood. */
static bool set_option(settings *shown, const scenepack *pack, const char *option,
                       const char *value)
{
    static const char *const MODES[] = {"lit", "albedo", "normals"};
    char *end;
    if (!strcmp(option, "--clip")) {
        if (*value && scenepack_find(pack, SCENEPACK_CLIPS, value) == SCENEPACK_NONE) {
            fail(value, "the pack has no such clip");
        }
        shown->clip = value;
        return true;
    }
    if (!strcmp(option, "--time")) {
        shown->seconds = strtof(value, &end);
        return end != value && !*end;
    }
    if (!strcmp(option, "--size")) {
        long width = strtol(value, &end, 10), height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
        shown->width = (int)width;
        shown->height = (int)height;
        return !*end && width > 0 && width <= 16384 && height > 0 && height <= 16384;
    }
    for (int i = 0; i < 3; i++) {
        if (!strcmp(option, "--show") && !strcmp(value, MODES[i])) {
            shown->show = (show_mode)i;
            return true;
        }
    }
    return false;
}

static GLFWwindow *open_hidden_window(const char *title)
{
    GLFWwindow *window = NULL;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_SRGB_CAPABLE, GLFW_TRUE);
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        window = glfwCreateWindow(64, 64, title, NULL, NULL);
    }
    if (!window) {
        fail(title, "there is no display with OpenGL 4.2 to show it on");
    }
    glfwMakeContextCurrent(window);
    return window;
}

int main(int count, char **arguments)
{
    if (count % 2 || arguments[1][0] == '-') {
        fail("Usage", USAGE);
    }
    scenepack pack;
    void *file = load(&pack, arguments[1]);
    scenepack_pose pose;
    void *memory = allocate(scenepack_pose_size(&pack), 1);
    scenepack_pose_init(&pose, &pack, memory, scenepack_pose_size(&pack));

    GLFWwindow *window = open_hidden_window(arguments[1]);
    renderer gl;
    renderer_init(&gl, &pack);
    settings shown = {.width = 960, .height = 540};
    bool saved = false;
    for (int i = 2; i < count; i += 2) {
        if (!strcmp(arguments[i], "--save")) {
            save(&gl, &pose, &shown, arguments[i + 1]);
            saved = true;
        } else if (!set_option(&shown, &pack, arguments[i], arguments[i + 1])) {
            fail("Usage", USAGE);
        }
    }
    if (!saved) {
        play(window, &gl, &pose, &shown);
    }
    renderer_free(&gl);
    glfwTerminate();
    free(memory);
    free(file);
    return 0;
}
