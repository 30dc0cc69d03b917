#include "proto/schema.h"

#include "api/nv50cc.h"
#include "proto/body.pb-c.h"

/* These describe members of the struct that RECORD names. */
#define MEMBER(member, kind, ...)                                                                  \
    {                                                                                              \
        .name = #member, kind, offsetof(RECORD, member), __VA_ARGS__                               \
    }
#define NUMBER(member)                                                                             \
    MEMBER(member, FIELD_NUMBER, sizeof((RECORD *)0)->member / (sizeof(uint32_t)))
#define BOOL(member) MEMBER(member, FIELD_BOOL, 1)
#define STRING(member) MEMBER(member, FIELD_STRING, 1)
#define BYTES(member) MEMBER(member, FIELD_BYTES, 1)
#define WORDS(member) MEMBER(member, FIELD_WORDS, 1)
#define STRINGS(member) MEMBER(member, FIELD_STRINGS, 1)
#define SORTED_STRINGS(member) MEMBER(member, FIELD_STRINGS, 1, true)
#define STRUCT(member, type) MEMBER(member, FIELD_STRUCT, 1, false, &type##_schema)
#define LIST(member, type) MEMBER(member, FIELD_LIST, 1, false, &type##_schema)
#define SORTED_LIST(member, type) MEMBER(member, FIELD_LIST, 1, true, &type##_schema)
#define TABLE(member, type) MEMBER(member, FIELD_TABLE, 1, false, &type##_schema)
#define ROW_COUNT                                                                                  \
    {                                                                                              \
        "count", FIELD_ROW_COUNT                                                                   \
    }

#define SCHEMA(message, ...)                                                                       \
    {                                                                                              \
        &nv50cc__##message##__descriptor, sizeof(RECORD), (const struct field[]){__VA_ARGS__},     \
            ARRAY_LENGTH(((const struct field[]){__VA_ARGS__}))                                    \
    }

#define RECORD struct nv50cc_shader
static const struct schema shader_schema =
    SCHEMA(shader, NUMBER(stage), NUMBER(language), BYTES(source));
#undef RECORD

#define RECORD struct nv50cc_include
static const struct schema include_schema = SCHEMA(include, STRING(path), BYTES(source));
#undef RECORD

#define RECORD struct nv50cc_binding
static const struct schema binding_schema =
    SCHEMA(binding, STRING(name), NUMBER(location), NUMBER(index));
#undef RECORD

#define RECORD struct nv50cc_option
static const struct schema option_schema = SCHEMA(option, STRING(name), STRING(value));
#undef RECORD

#define RECORD struct nv50cc_stream_output
static const struct schema stream_output_schema =
    SCHEMA(stream_output, NUMBER(register_index), NUMBER(first_component), NUMBER(component_count),
           NUMBER(buffer), NUMBER(offset));
#undef RECORD

#define RECORD struct nv50cc_variant
static const struct schema variant_schema =
    SCHEMA(variant, NUMBER(clip_plane_count), BOOL(alpha_test), NUMBER(stream_strides),
           LIST(stream_outputs, stream_output));
#undef RECORD

#define RECORD struct nv50cc_request
const struct schema request_schema =
    SCHEMA(request, NUMBER(chip), NUMBER(action), NUMBER(profile), NUMBER(listing),
           LIST(shaders, shader), SORTED_LIST(includes, include), STRINGS(include_paths),
           SORTED_LIST(attribute_bindings, binding), SORTED_LIST(output_bindings, binding),
           STRINGS(feedback_names), BOOL(separate_feedback), BOOL(separable),
           STRUCT(variant, variant), SORTED_LIST(options, option), SORTED_STRINGS(disabled_passes));
#undef RECORD

#define RECORD struct nv50cc_varying
static const struct schema varying_schema =
    SCHEMA(varyings, ROW_COUNT, NUMBER(register_index), NUMBER(slot), NUMBER(mask),
           NUMBER(semantic), NUMBER(semantic_index), BOOL(linear), BOOL(follows_shade_model));
#undef RECORD

#define RECORD struct nv50cc_relocation
static const struct schema relocation_schema =
    SCHEMA(relocations, ROW_COUNT, NUMBER(word), NUMBER(mask), NUMBER(shift), NUMBER(value));
#undef RECORD

#define RECORD struct nv50cc_patch
static const struct schema patch_schema =
    SCHEMA(patches, ROW_COUNT, NUMBER(kind), NUMBER(word), NUMBER(shift));
#undef RECORD

#define RECORD struct nv50cc_controls
static const struct schema controls_schema =
    SCHEMA(controls, NUMBER(attribute_enables), NUMBER(point_size_slot), NUMBER(color_indices),
           NUMBER(edge_flag_index), NUMBER(clip_distance_slots), NUMBER(clip_enable),
           NUMBER(cull_enable), NUMBER(clip_mode), BOOL(needs_vertex_id), BOOL(has_layer),
           BOOL(has_viewport), NUMBER(layer_slot), NUMBER(viewport_slot), NUMBER(output_primitive),
           NUMBER(output_vertex_count), NUMBER(fragment_flags), NUMBER(interpolant_control),
           NUMBER(color_control), BOOL(writes_sample_mask), BOOL(per_sample),
           BOOL(color_0_writes_all), BOOL(multiply_zero_wins));
#undef RECORD

#define RECORD struct nv50cc_stream_map
static const struct schema stream_map_schema =
    SCHEMA(stream_map, NUMBER(control), NUMBER(strides), NUMBER(word_counts), WORDS(slots));
#undef RECORD

#define RECORD struct nv50cc_binary
static const struct schema binary_schema =
    SCHEMA(binary, NUMBER(stage), WORDS(code), NUMBER(register_count), NUMBER(result_count),
           NUMBER(local_bytes), NUMBER(stack_depth), NUMBER(instruction_count), NUMBER(loop_count),
           TABLE(inputs, varying), TABLE(outputs, varying), STRUCT(controls, controls),
           STRUCT(stream, stream_map), TABLE(relocations, relocation), TABLE(patches, patch),
           WORDS(constants), NUMBER(constant_buffer), WORDS(source_lines));
#undef RECORD

#define RECORD struct nv50cc_shader_status
static const struct schema shader_status_schema =
    SCHEMA(shader_statuses, ROW_COUNT, BOOL(compiled), STRING(log));
#undef RECORD

#define RECORD struct nv50cc_uniform
static const struct schema uniform_schema =
    SCHEMA(uniforms, ROW_COUNT, STRING(name), NUMBER(type), NUMBER(array_size), NUMBER(location),
           NUMBER(block), NUMBER(offset), NUMBER(stage_offsets), NUMBER(stage_lengths),
           NUMBER(array_stride), NUMBER(matrix_stride), BOOL(row_major), BOOL(hidden),
           WORDS(initial_value));
#undef RECORD

#define RECORD struct nv50cc_block
static const struct schema block_schema =
    SCHEMA(blocks, ROW_COUNT, STRING(name), NUMBER(binding), NUMBER(size), NUMBER(stage_buffers));
#undef RECORD

#define RECORD struct nv50cc_port
static const struct schema port_schema =
    SCHEMA(ports, ROW_COUNT, STRING(name), NUMBER(type), NUMBER(array_size), NUMBER(location),
           NUMBER(component), NUMBER(index), NUMBER(register_index));
#undef RECORD

#define RECORD struct nv50cc_feedback_varying
static const struct schema feedback_varying_schema =
    SCHEMA(feedback_varyings, ROW_COUNT, STRING(name), NUMBER(type), NUMBER(array_size),
           NUMBER(buffer), NUMBER(offset));
#undef RECORD

#define RECORD struct nv50cc_reply
const struct schema reply_schema =
    SCHEMA(reply, BOOL(compiled), STRING(log), STRING(listing), TABLE(shaders, shader_status),
           LIST(stages, binary), TABLE(uniforms, uniform), TABLE(state_references, uniform),
           TABLE(blocks, block), TABLE(attributes, port), TABLE(outputs, port),
           TABLE(feedback_varyings, feedback_varying), NUMBER(feedback_strides),
           NUMBER(geometry_input), NUMBER(geometry_output), NUMBER(geometry_max_vertices));
#undef RECORD
