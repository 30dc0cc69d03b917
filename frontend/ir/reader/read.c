/* The reader's entry. */
#include "frontend/ir/reader/log.h"
#include "frontend/ir/reader/reader.h"
#include "frontend/ir/text.h"

/* The usual source: one list, which can be read with no search. Mesa opens each form with a line
 * that holds only "(", and we open ours with "(shader". */
static bool
is_one_form(const struct scanner *scanner)
{
    const char *last = scanner->end;
    while (last > scanner->next && (unsigned char)last[-1] <= ' ')
        last--;
    if (!scan_sees(scanner, '(') || last[-1] != ')')
        return false;
    /* In runs of a fixed length and with no branch, so that the compiler vectorises it. */
    unsigned char found[16] = {0};
    for (const char *run = scanner->next; run < last; run += sizeof found)
        for (size_t i = 0; i < sizeof found; i++)
            found[i] |= (run[i] == '\n') & (run[i + 1] == '(') &
                        (((unsigned char)run[i + 2] <= '\r') | (run[i + 2] == 's'));
    return !memchr(found, 1, sizeof found);
}

static void
read_form(struct ir_context *context, const struct nv50cc_shader *source, struct form *form,
          struct ir_shader_list *list)
{
    enum nv50cc_stage stage = form->stage == NV50CC_STAGE_FROM_TEXT ? source->stage : form->stage;
    if (stage == NV50CC_STAGE_FROM_TEXT && !form->is_own)
        scan_fail(&form->start, "the text does not show which stage this is; give it with --stage");

    struct ir_shader *shader = ir_read_shader(context, &form->start, stage);
    if (source->stage == NV50CC_STAGE_FROM_TEXT || source->stage == shader->stage)
        VECTOR_PUSH(context->arena, &list->shaders, shader);
}

void
ir_read(struct ir_context *context, const struct nv50cc_shader *source, struct ir_shader_list *list)
{
    struct compilation *compilation = context->compilation;
    struct scanner scanner =
        ir_scanner_start(compilation, source->source.data, source->source.size);
    bool has_stage = source->stage != NV50CC_STAGE_FROM_TEXT;
    uint32_t old_count = list->shaders.count;

    if (has_stage && is_one_form(&scanner)) {
        struct form form = {.start = scanner, .stage = source->stage};
        read_form(context, source, &form, list);
        if (form.start.next < form.start.end)
            scan_expected(&form.start, "the end of the text");
    } else {
        struct forms program = ir_find_program(scanner);
        for_each_item (form, &program.list)
            if (!has_stage || form->stage == source->stage || form->stage == NV50CC_STAGE_FROM_TEXT)
                read_form(context, source, form, list);
    }

    if (list->shaders.count == old_count)
        report_fatal(
            compilation, NO_LOCATION, "the text holds no GLSL IR%s%s%s", has_stage ? " for a " : "",
            has_stage ? ir_stage_words.words[source->stage] : "", has_stage ? " shader" : "");
}
