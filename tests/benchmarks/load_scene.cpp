// What a game does from a file to checked, indexed, interleaved buffers, for bench_pack.py.
// Each loader returns the number of triangles, or -1.
#include "scenepack.h"

#include <meshoptimizer.h>
#include <tiny_gltf.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

namespace
{

struct File {
    std::unique_ptr<char[]> bytes;
    size_t size = 0;

    explicit File(const char *path)
    {
        if (FILE *file = fopen(path, "rb")) {
            fseek(file, 0, SEEK_END);
            size_t expected = ftell(file);
            rewind(file);
            bytes.reset(new char[expected]);
            size = fread(bytes.get(), 1, expected, file);
            fclose(file);
        }
    }
};

const unsigned char *start_of(const tinygltf::Model &model, const tinygltf::Accessor &accessor)
{
    const tinygltf::BufferView &view = model.bufferViews.at(accessor.bufferView);
    const auto &data = model.buffers.at(view.buffer).data;
    size_t offset = view.byteOffset + accessor.byteOffset;
    return offset + accessor.count * accessor.ByteStride(view) <= data.size() ? &data[offset]
                                                                              : nullptr;
}

template <typename Index> bool are_below(const void *data, size_t count, size_t limit)
{
    const Index *indices = static_cast<const Index *>(data);
    Index highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = std::max(highest, indices[i]);
    }
    return highest < limit;
}

template <size_t Size>
void spread(unsigned char *to, size_t stride, const unsigned char *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * stride, from + i * Size, Size);
    }
}

// Interleaves the attributes, which Blender writes as tight arrays of floats, and checks the
// indices.
long prepare(const tinygltf::Model &model, const tinygltf::Primitive &primitive,
             std::vector<std::unique_ptr<unsigned char[]>> &buffers)
{
    size_t count = model.accessors.at(primitive.attributes.at("POSITION")).count, stride = 0;
    for (const auto &attribute : primitive.attributes) {
        stride += 4 * tinygltf::GetNumComponentsInType(model.accessors.at(attribute.second).type);
    }
    buffers.emplace_back(new unsigned char[count * stride]);
    unsigned char *to = buffers.back().get();
    for (const auto &attribute : primitive.attributes) {
        const tinygltf::Accessor &accessor = model.accessors[attribute.second];
        const unsigned char *from = start_of(model, accessor);
        if (!from || accessor.count != count ||
            accessor.componentType != TINYGLTF_COMPONENT_TYPE_FLOAT) {
            return -1;
        }
        int size = 4 * tinygltf::GetNumComponentsInType(accessor.type);
        (size == 8 ? spread<8> : size == 12 ? spread<12> : spread<16>)(to, stride, from, count);
        to += size;
    }
    const tinygltf::Accessor &indices = model.accessors.at(primitive.indices);
    const unsigned char *data = start_of(model, indices);
    bool are_shorts = indices.componentType == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT;
    auto check = are_shorts ? are_below<uint16_t> : are_below<uint32_t>;
    return data && check(data, indices.count, count) ? long(indices.count / 3) : -1;
}

std::vector<unsigned> indices_of(const scenepack &pack, const scenepack_mesh &mesh)
{
    const void *data = pack.indices + mesh.index_offset;
    if (mesh.index_type == SCENEPACK_UNSIGNED_SHORT) {
        return {static_cast<const uint16_t *>(data),
                static_cast<const uint16_t *>(data) + mesh.index_count};
    }
    return {static_cast<const uint32_t *>(data),
            static_cast<const uint32_t *>(data) + mesh.index_count};
}

} // namespace

extern "C" long read_bytes(const char *path)
{
    File file(path);
    return file.size && file.bytes[0] ? long(file.size) : -1;
}

extern "C" long load_pack(const char *path)
{
    File file(path);
    scenepack pack;
    if (!scenepack_open(&pack, file.bytes.get(), file.size, nullptr)) {
        return -1;
    }
    long triangles = 0;
    for (uint32_t i = 0; i < pack.counts[SCENEPACK_MESHES]; i++) {
        triangles += pack.meshes[i].index_count / 3;
    }
    return triangles;
}

extern "C" long load_glb(const char *path)
{
    tinygltf::Model model;
    std::string error, warning;
    if (!tinygltf::TinyGLTF().LoadBinaryFromFile(&model, &error, &warning, path)) {
        return -1;
    }
    std::vector<std::unique_ptr<unsigned char[]>> buffers;
    long triangles = 0;
    for (const tinygltf::Mesh &mesh : model.meshes) {
        for (const tinygltf::Primitive &primitive : mesh.primitives) {
            long count = prepare(model, primitive, buffers);
            if (count < 0) {
                return -1;
            }
            triangles += count;
        }
    }
    return triangles;
}

// Counts the vertices shaded behind a FIFO cache: in the pack's order, and then in meshoptimizer's.
extern "C" long count_shaded(const char *path, unsigned cache_size, long *shaded)
{
    File file(path);
    scenepack pack;
    if (!scenepack_open(&pack, file.bytes.get(), file.size, nullptr)) {
        return -1;
    }
    long triangles = 0;
    for (uint32_t i = 0; i < pack.counts[SCENEPACK_MESHES]; i++) {
        std::vector<unsigned> order = indices_of(pack, pack.meshes[i]);
        size_t vertices = pack.meshes[i].vertex_count;
        for (int turn = 0; turn < 2; turn++) {
            if (turn) {
                meshopt_optimizeVertexCache(order.data(), order.data(), order.size(), vertices);
            }
            shaded[turn] +=
                meshopt_analyzeVertexCache(order.data(), order.size(), vertices, cache_size, 0, 0)
                    .vertices_transformed;
        }
        triangles += order.size() / 3;
    }
    return triangles;
}
