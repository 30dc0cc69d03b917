/* The expected corners are those of the tables in the GL 3.2 specification, counted from 0. */
#include "tests/runner/gpu/assembly.h"
#include "tests/support/test.h"
#include "util/text.h"

/* Each primitive's vertices as hexadecimal digits, then its provoking vertex by each convention. */
static const char *
assembled(enum primitive_mode mode, uint32_t vertex_count)
{
    struct text text = {.arena = test_arena()};
    for (uint32_t i = 0; i < primitive_count(mode, vertex_count); i++) {
        struct primitive primitive = assemble_primitive(mode, vertex_count, i);
        text_append_string(&text, i ? " " : "");
        for (unsigned corner = 0; corner < primitive.size; corner++)
            text_printf(&text, "%x", primitive.vertices[corner]);
        text_printf(&text, "/%x%x", primitive.provoking[0], primitive.provoking[1]);
    }
    return text_string(&text);
}

TEST(vertices_left_over_make_nothing)
{
    assert_string_equal(assembled(MODE_TRIANGLES, 5), "012/20");
    assert_string_equal(assembled(MODE_LINES, 5), "01/10 23/32");
    assert_string_equal(assembled(MODE_TRIANGLE_STRIP_ADJACENCY, 5), "");
}

TEST(strips_and_fans_keep_their_winding)
{
    assert_string_equal(assembled(MODE_TRIANGLE_STRIP, 5), "012/20 213/31 234/42");
    assert_string_equal(assembled(MODE_TRIANGLE_FAN, 4), "012/21 023/32");
    assert_string_equal(assembled(MODE_LINE_LOOP, 3), "01/10 12/21 20/02");
}

TEST(both_halves_of_a_quad_share_a_provoking_vertex)
{
    assert_string_equal(assembled(MODE_QUADS, 8), "013/30 123/30 457/74 567/74");
    assert_string_equal(assembled(MODE_QUAD_STRIP, 6), "203/30 013/30 425/52 235/52");
}

TEST(adjacent_vertices_lie_between_the_corners)
{
    assert_string_equal(assembled(MODE_LINE_STRIP_ADJACENCY, 5), "0123/21 1234/32");
    assert_string_equal(assembled(MODE_TRIANGLE_STRIP_ADJACENCY, 6), "012543/40");
    assert_string_equal(assembled(MODE_TRIANGLE_STRIP_ADJACENCY, 10),
                        "012643/40 402568/62 426987/84");
}
