/* Transform feedback: which output channels go to which words of which buffers. The shader's own
 * xfb_ qualifiers decide if it has any, and else the request's names. */
#include "frontend/link/linker.h"
#include "frontend/link/parts.h"

#include <stdlib.h>

enum { MOST_INTERLEAVED_WORDS = 64, MOST_SEPARATE_WORDS = 4 };

struct feedback {
    struct linker *linker;
    struct interface *outputs;
    VECTOR(struct nv50cc_feedback_varying) entries;
    struct name_map leaves; /* struct part, whose `slot` is a port */
    uint64_t taken[FEEDBACK_BUFFERS];
    uint32_t ends[FEEDBACK_BUFFERS]; /* in words */
};

static void
reserve_words(struct feedback *feedback, const char *name, uint32_t buffer, uint32_t word,
              uint32_t count)
{
    struct linker *linker = feedback->linker;
    if (buffer >= FEEDBACK_BUFFERS)
        link_fatal(linker, "'%s' needs more than %d transform feedback buffers", name,
                   FEEDBACK_BUFFERS);
    if (word + count > MOST_INTERLEAVED_WORDS)
        link_fatal(linker, "'%s' goes past the %d components of a transform feedback buffer", name,
                   MOST_INTERLEAVED_WORDS);
    if (feedback->taken[buffer] & location_mask(word, count))
        link_fatal(linker, "'%s' overlaps another output in transform feedback buffer %u", name,
                   buffer);
    feedback->taken[buffer] |= location_mask(word, count);
    feedback->ends[buffer] = MAX(feedback->ends[buffer], word + count);
}

static void
capture(struct feedback *feedback, const struct part *leaf, uint32_t buffer, uint32_t word)
{
    struct linker *linker = feedback->linker;
    reserve_words(feedback, leaf->name, buffer, word, leaf->type->component_count);
    VECTOR_PUSH(linker->arena, &feedback->entries,
                (struct nv50cc_feedback_varying){leaf->name, ir_without_arrays(leaf->type)->gl_type,
                                                 leaf->type->length, buffer, 4 * word});
    for (uint32_t i = 0; i < leaf->type->slot_count; i++) {
        struct port *port = &feedback->outputs->ports.items[leaf->slot + i];
        if (port->captured)
            link_fatal(linker, "transform feedback names '%s' more than once", leaf->name);
        port->captured = port->mask;
        for_each_bit (channel, port->mask)
            VECTOR_PUSH(linker->arena, &linker->captures,
                        (struct capture){port, channel, buffer, word++});
    }
}

/* GL names a member of a block that has no instance name without the block. */
static struct part
whole_varying(const struct varying *varying)
{
    const char *name =
        is_block_instance(varying->variable) ? varying->name : varying->variable->name;
    return (struct part){name, varying->type, varying->first_port};
}

/* ---- By the request's names ---- */

static void
index_leaves(struct feedback *feedback, struct part part)
{
    struct linker *linker = feedback->linker;
    if (is_leaf(part.type)) {
        name_map_put(linker->context, &feedback->leaves,
                     ir_intern_string(linker->context, part.name),
                     arena_copy(linker->arena, &part, sizeof part));
        return;
    }
    for (uint32_t i = 0; i < part.type->length; i++)
        index_leaves(feedback, named_part(linker->arena, &part, i));
}

static const struct part *
find_leaf(const struct feedback *feedback, const char *name, size_t length)
{
    return name_map_get(&feedback->leaves, ir_intern(feedback->linker->context, name, length));
}

/* A leaf, or one element of it. */
static struct part
find_named(const struct feedback *feedback, const char *name)
{
    const struct part *leaf = find_leaf(feedback, name, strlen(name));
    if (leaf)
        return *leaf;

    const char *bracket = strrchr(name, '[');
    size_t digits = bracket ? strspn(bracket + 1, "0123456789") : 0;
    if (digits && !strcmp(bracket + 1 + digits, "]"))
        leaf = find_leaf(feedback, name, bracket - name);
    if (!leaf)
        link_fatal(feedback->linker, "transform feedback names '%s', which is not an output", name);

    unsigned long index = strtoul(bracket + 1, NULL, 10);
    if (index >= leaf->type->length)
        link_fatal(feedback->linker, "transform feedback names '%s', but its type is %s", name,
                   leaf->type->name);
    struct part element = unnamed_part(leaf, index);
    element.name = name;
    return element;
}

/* The n of "gl_SkipComponentsn", or 0. */
static unsigned
skipped_words(const char *name)
{
    static const char prefix[] = "gl_SkipComponents";
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return 0;
    const char *count = name + strlen(prefix);
    return count[0] >= '1' && count[0] <= '4' && !count[1] ? count[0] - '0' : 0;
}

static void
capture_by_names(struct feedback *feedback)
{
    struct linker *linker = feedback->linker;
    const struct nv50cc_request *request = linker->request;
    for_each_item (varying, &feedback->outputs->varyings)
        index_leaves(feedback, whole_varying(varying));

    uint32_t buffer = 0;
    for (size_t i = 0; i < request->feedback_name_count; i++) {
        const char *name = request->feedback_names[i];
        uint32_t word = buffer < FEEDBACK_BUFFERS ? feedback->ends[buffer] : 0;
        unsigned skipped = skipped_words(name);
        bool is_next = !strcmp(name, "gl_NextBuffer");
        if (!request->separate_feedback && (skipped || is_next)) {
            reserve_words(feedback, name, buffer, word, skipped);
            VECTOR_PUSH(linker->arena, &feedback->entries,
                        (struct nv50cc_feedback_varying){name, 0, skipped, buffer, 4 * word});
            buffer += is_next;
            continue;
        }
        struct part leaf = find_named(feedback, name);
        if (request->separate_feedback && leaf.type->component_count > MOST_SEPARATE_WORDS)
            link_fatal(linker, "'%s' has more than the %d components of a separate feedback buffer",
                       name, MOST_SEPARATE_WORDS);
        capture(feedback, &leaf, buffer, word);
        buffer += request->separate_feedback;
    }
}

/* ---- By the shader's qualifiers ---- */

static void
capture_leaves(struct feedback *feedback, const struct varying *varying, struct part part)
{
    if (is_leaf(part.type)) {
        capture(feedback, &part, varying->xfb_buffer,
                (uint32_t)varying->xfb_offset / 4 + part.component);
        return;
    }
    for (uint32_t i = 0; i < part.type->length; i++)
        capture_leaves(feedback, varying, named_part(feedback->linker->arena, &part, i));
}

static void
declare_stride(struct feedback *feedback, uint32_t *strides, uint32_t buffer, uint32_t stride)
{
    if (!stride || buffer >= FEEDBACK_BUFFERS)
        return;
    if (strides[buffer] && strides[buffer] != stride)
        link_fatal(feedback->linker, "transform feedback buffer %u has xfb_stride both %u and %u",
                   buffer, strides[buffer], stride);
    strides[buffer] = stride;
}

/* False if the shader has no such qualifiers. */
static bool
capture_by_qualifiers(struct feedback *feedback, const struct ir_shader *shader)
{
    uint32_t strides[FEEDBACK_BUFFERS];
    memcpy(strides, shader->xfb_strides, sizeof strides);
    for_each_item (varying, &feedback->outputs->varyings) {
        declare_stride(feedback, strides, varying->xfb_buffer,
                       layout_or(varying->qualifiers, IR_XFB_STRIDE, 0));
        if (varying->xfb_offset != NV50CC_NONE)
            capture_leaves(feedback, varying, whole_varying(varying));
    }

    bool has_any = feedback->entries.count;
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++) {
        if (!strides[buffer])
            continue;
        if (strides[buffer] % 4 || strides[buffer] / 4 > MOST_INTERLEAVED_WORDS)
            link_fatal(feedback->linker, "xfb_stride %u is not a multiple of 4 up to %d",
                       strides[buffer], 4 * MOST_INTERLEAVED_WORDS);
        if (strides[buffer] / 4 < feedback->ends[buffer])
            link_fatal(feedback->linker,
                       "the outputs in buffer %u take %u bytes, but xfb_stride is %u", buffer,
                       4 * feedback->ends[buffer], strides[buffer]);
        feedback->ends[buffer] = strides[buffer] / 4;
        has_any = true;
    }
    return has_any;
}

void
plan_feedback(struct linker *linker, struct stage *stage)
{
    if (!stage) {
        if (linker->request->feedback_name_count)
            link_fatal(linker, "transform feedback needs a vertex or geometry shader");
        return;
    }
    struct feedback feedback = {linker, &stage->outputs};
    if (!capture_by_qualifiers(&feedback, stage->shader) && linker->request->feedback_name_count)
        capture_by_names(&feedback);

    linker->reply->feedback_varyings = feedback.entries.items;
    linker->reply->feedback_varying_count = feedback.entries.count;
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++)
        linker->reply->feedback_strides[buffer] = 4 * feedback.ends[buffer];
}

static bool
continues(const struct nv50cc_stream_output *run, const struct nv50cc_stream_output *word)
{
    return run->register_index == word->register_index && run->buffer == word->buffer &&
           run->first_component + run->component_count == word->first_component &&
           run->offset + run->component_count == word->offset;
}

/* A channel that is never written keeps its room in the buffer, but is not recorded. */
void
describe_stream_output(struct linker *linker, const struct stage *stage,
                       struct nv50cc_variant *variant)
{
    VECTOR(struct nv50cc_stream_output) runs = {0};
    for_each_item (captured, &linker->captures) {
        if (!(captured->port->live >> captured->channel & 1))
            continue;
        struct lane lane = captured->port->lanes[captured->channel];
        struct nv50cc_stream_output word = {output_register(stage->program, lane), lane.channel, 1,
                                            captured->buffer, captured->word};
        if (runs.count && continues(&runs.items[runs.count - 1], &word))
            runs.items[runs.count - 1].component_count++;
        else
            VECTOR_PUSH(linker->arena, &runs, word);
    }
    variant->stream_outputs = runs.items;
    variant->stream_output_count = runs.count;
    for (unsigned buffer = 0; buffer < FEEDBACK_BUFFERS; buffer++)
        variant->stream_strides[buffer] = linker->reply->feedback_strides[buffer] / 4;
}
