/* The .mesh files of a .scene. */
#include "fuzz.h"

#include "scene/mesh_read.h"

static void check_summary(const mp_mesh_summary *summary, size_t size)
{
    const size_t *counts = summary->counts;
    assert(counts[MP_LINE_TRIANGLE] && counts[MP_LINE_POSITION] && counts[MP_LINE_UV] &&
           counts[MP_LINE_NORMAL] && counts[MP_LINE_TANGENT]);
    assert(summary->tangent_size == 3 || summary->tangent_size == 4);
    assert(counts[MP_LINE_BONES] == counts[MP_LINE_WEIGHTS]);
    assert(counts[MP_LINE_BONES] == (summary->bones_needed ? counts[MP_LINE_POSITION] : 0));
    assert(!summary->bones_needed == !summary->last_bone_line && summary->last_bone_line < size);
}

/* A mesh that follows itself is still a mesh, with twice as much of everything. */
static void check_doubled(const mp_mesh_summary *summary, mp_text text)
{
    mp_buffer twice = {0};
    mp_buffer_append_text(&twice, text);
    mp_buffer_append_string(&twice, "\n");
    mp_buffer_append_text(&twice, text);
    mp_mesh_summary doubled;
    assert(mp_mesh_text_check(&doubled, (mp_text){twice.data, twice.size}, NULL) == MP_OK);
    for (int kind = 0; kind < MP_LINE_KINDS; kind++) {
        assert(doubled.counts[kind] == 2 * summary->counts[kind]);
    }
    assert(doubled.bones_needed == summary->bones_needed);
    assert(doubled.last_bone_line == summary->last_bone_line);
    mp_buffer_free(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mp_text text = {(const char *)data, size};
    mp_mesh_summary summary;
    mp_error error = {0};
    mp_status status = mp_mesh_text_check(&summary, text, &error);
    if (status == MP_OK) {
        check_summary(&summary, size);
        check_doubled(&summary, text);
    } else {
        assert((status == MP_BAD_FILE || status == MP_BAD_INDEX) && is_explained(&error));
    }
    return 0;
}
