#include "gamecube/vmd_contents.h"

#include "gamecube/texture.h"
#include "gamecube/vmd_write.h"

void mp_vmd_part_sizes(mp_vmd_part_size parts[MP_VMD_PART_COUNT], const vmd_model *model)
{
    const vmd_section *sections = model->sections;
    int64_t geometry = sections[VMD_GEOMETRY].size;
    int64_t lists = 0;
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        lists += vmd_get_mesh(model, i).list_bytes;
    }
    lists = lists < geometry ? lists : geometry; /* meshes may share a list */
    int64_t others = 0;
    for (int i = VMD_VALUES + 1; i < VMD_TEXTURES; i++) {
        others += sections[i].size;
    }
    const mp_vmd_part_size named[MP_VMD_PART_COUNT - 1] = {
        {"header", MP_VMD_HEADER_SIZE},
        {"scenegraph", sections[VMD_SCENEGRAPH].size},
        {"mesh records", sections[VMD_MESHES].size},
        {"materials", sections[VMD_MATERIALS].size},
        {"skin", sections[VMD_SKIN].size},
        {"names", sections[VMD_NAMES].size},
        {"vertex arrays", geometry - lists},
        {"display lists", lists},
        {"animation", (int64_t)sections[VMD_ANIMATION].size + sections[VMD_VALUES].size},
        {"other buffers", others},
        {"textures", sections[VMD_TEXTURES].size},
    };
    int64_t padding = model->size;
    for (size_t i = 0; i < MP_COUNT_OF(named); i++) {
        parts[i] = named[i];
        padding -= named[i].size;
    }
    parts[MP_COUNT_OF(named)] = (mp_vmd_part_size){"padding", padding};
}

uint32_t mp_vmd_find_bti(const vmd_model *model, mp_text bti)
{
    for (uint32_t i = 0; bti.size > MP_BTI_HEADER_SIZE && i < model->texture_count; i++) {
        const uint8_t *own = model->textures + MP_BTI_HEADER_SIZE * (size_t)i;
        size_t distance = mp_bti_image_offset(own);
        size_t size = bti.size - MP_BTI_HEADER_SIZE;
        uint8_t header[MP_BTI_HEADER_SIZE];
        memcpy(header, bti.data, sizeof header);
        mp_bti_move_data(header, distance);
        if (memcmp(header, own, sizeof header) == 0 &&
            (size_t)(own - model->file) + distance + size <= model->size &&
            memcmp(own + distance, bti.data + sizeof header, size) == 0) {
            return i;
        }
    }
    return VMD_NONE;
}
