#include "frontend/ir/reader/log.h"

#include "api/settings.h"
#include "frontend/ir/spelling.h"

#include <stdlib.h>

enum { FORM_COMPILED = 1, FORM_LINKED }; /* the choices of the ir_form option */

struct log {
    struct scanner scanner;
    const struct settings *settings;
    struct forms forms;
    bool has_headings;
    /* What the lines since the last form have announced. */
    bool expects_form;
    struct form announced;
    uint32_t program;
    /* Shaders of the program whose number is still to come. */
    VECTOR(uint32_t) named_shaders;
    uint32_t first_unlinked; /* the forms from here on belong to no program yet */
    uint32_t chosen_program;
    uint32_t other_program;
    struct word failure; /* the line that reports one */
};

static const char *
find(struct word text, const char *part)
{
    return memmem(text.text, text.length, part, strlen(part));
}

/* The text after `part`, or an empty word. */
static struct word
after(struct word text, const char *part)
{
    const char *found = find(text, part);
    const char *rest = found ? found + strlen(part) : text.text + text.length;
    return (struct word){rest, text.text + text.length - rest};
}

static struct word
text_of(const struct form *form)
{
    return (struct word){form->start.next, form->end - form->start.next};
}

/* ---- Stages ---- */

static enum nv50cc_stage
stage_in_heading(struct word rest)
{
    static const char *const names[] = {"vertex",         "geometry",       "fragment",
                                        "tessellation c", "tessellation e", "compute"};
    for (unsigned stage = 0; stage < ARRAY_LENGTH(names); stage++)
        if (word_take_prefix(&rest, names[stage]))
            return stage;
    return NV50CC_STAGE_FROM_TEXT;
}

static enum nv50cc_stage
stage_in_form(struct word form)
{
    static const struct {
        const char *text;
        enum nv50cc_stage stage;
    } marks[] = {
        {"shader_out ) (array float 4) gl_TessLevelOuter", NV50CC_STAGE_TESS_CONTROL},
        {" gl_TessCoord)", NV50CC_STAGE_TESS_EVALUATION},
        {" gl_LocalInvocationID)", NV50CC_STAGE_COMPUTE},
        {" gl_PrimitiveIDIn)", NV50CC_STAGE_GEOMETRY},
        {"(emit-vertex", NV50CC_STAGE_GEOMETRY},
        {" gl_in)", NV50CC_STAGE_GEOMETRY},
        {" gl_Position)", NV50CC_STAGE_VERTEX},
        {" gl_FragCoord)", NV50CC_STAGE_FRAGMENT},
        {" gl_FragColor)", NV50CC_STAGE_FRAGMENT},
        {"FragData", NV50CC_STAGE_FRAGMENT},
        {" gl_FragDepth)", NV50CC_STAGE_FRAGMENT},
        {"(discard", NV50CC_STAGE_FRAGMENT},
        {" gl_Vertex", NV50CC_STAGE_VERTEX},
        {"location=4 shader_out ) vec", NV50CC_STAGE_FRAGMENT},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(marks); i++)
        if (find(form, marks[i].text))
            return marks[i].stage;

    /* A linked shader that has no built-in: only a colour output has so low a location. */
    for (struct word rest = form; (rest = after(rest, "(location=")).length;) {
        char *end;
        if (strtoul(rest.text, &end, 10) < 12 && !strncmp(end, " shader_out", 11))
            return NV50CC_STAGE_FRAGMENT;
    }
    return find(form, "shader_out ") ? NV50CC_STAGE_VERTEX : NV50CC_STAGE_FROM_TEXT;
}

/* ---- Programs ---- */

/* Whether this is the program to compile: the one that the option names, or else the first. */
static bool
meet_program(struct log *log, uint32_t program)
{
    if (!log->settings->option_given[OPTION_IR_PROGRAM] && !log->chosen_program)
        log->chosen_program = program;
    if (program != log->chosen_program)
        log->other_program = program;
    return program == log->chosen_program;
}

/* Mesa 25 lists a program's shaders. For the others, take those compiled since the last link. */
static void
choose_compiled_forms(struct log *log, uint32_t program)
{
    bool is_wanted = meet_program(log, program);
    for (uint32_t i = 0; is_wanted && i < log->forms.list.count; i++) {
        struct form *form = &log->forms.list.items[i];
        form->is_chosen |=
            !log->named_shaders.count && i >= log->first_unlinked && !form->is_linked;
        for_each_item (number, &log->named_shaders)
            form->is_chosen |= !form->is_linked && form->shader_number == *number;
    }
    log->named_shaders.count = 0;
    log->first_unlinked = log->forms.list.count;
}

static void
read_log_line(struct log *log, struct word line)
{
    if (!find(line, "GLSL ") && !find(line, "NIR IR"))
        return;
    struct word rest;
    if ((rest = after(line, "No GLSL IR for shader ")).length) {
        VECTOR_PUSH(log->scanner.compilation->arena, &log->named_shaders,
                    strtoul(rest.text, NULL, 10));
    } else if ((rest = after(line, "GLSL IR for shader ")).length) {
        log->announced.shader_number = strtoul(rest.text, NULL, 10);
        log->expects_form = true;
    } else if ((rest = after(line, " IR for linked ")).length) {
        log->program = strtoul(after(rest, "program ").text, NULL, 10);
        choose_compiled_forms(log, log->program);
        log->announced.stage = stage_in_heading(rest);
        log->announced.is_linked = log->expects_form = !find(line, "NIR IR");
    } else if ((rest = after(line, "GLSL source for ")).length) {
        log->announced.stage = stage_in_heading(rest);
    } else if (find(line, "GLSL shader ") && find(line, " failed to ") && !log->failure.length) {
        log->failure = line;
    }
}

static void
take_form(struct log *log)
{
    struct form form = log->announced;
    form.start = log->scanner;
    scan_open(&log->scanner);
    form.is_own = scan_accept_word(&log->scanner, "shader");
    scan_skip_rest(&log->scanner);
    form.end = log->scanner.next;
    if (form.stage == NV50CC_STAGE_FROM_TEXT && !form.is_own)
        form.stage = stage_in_form(text_of(&form));
    form.is_chosen = form.is_linked && log->program == log->chosen_program;
    VECTOR_PUSH(log->scanner.compilation->arena, &log->forms.list, form);
    log->announced = (struct form){.stage = NV50CC_STAGE_FROM_TEXT};
    log->expects_form = false;
}

static bool
sees_form(const struct log *log)
{
    struct scanner inside = log->scanner;
    if (!scan_accept(&inside, '(') || (log->has_headings && !log->expects_form))
        return false;
    return log->expects_form || inside.next >= inside.end || scan_accept_word(&inside, "shader") ||
           scan_accept_list(&inside, "declare") || scan_accept_list(&inside, "function");
}

static void
read_log(struct log *log)
{
    struct scanner *scanner = &log->scanner;
    while (scanner->next < scanner->end) {
        if (sees_form(log)) {
            take_form(log);
            continue;
        }
        struct word line = {scanner->next, strcspn(scanner->next, "\r\n")};
        read_log_line(log, line);
        scan_space_from(scanner, line.text + MAX(line.length, 1));
    }
    if (log->expects_form)
        scan_expected(scanner, "the IR that the heading announces");
}

/* ---- Logs without headings ---- */

static bool
declares_unused(struct word form, const char *name)
{
    struct word rest = after(form, name);
    return rest.length && !find(rest, name);
}

static bool
has_main(struct word form)
{
    while ((form = after(form, "function main")).length)
        if (!is_word_byte(form.text[0]))
            return true;
    return false;
}

static _Noreturn void
refuse_several_programs(const struct form *form)
{
    scan_fail(&form->start, "a second program starts here, and the log has no headings to choose "
                            "by; make it with MESA_DEBUG=1, or cut it down to one program");
}

/* The linked forms follow the compiled ones, so they start where a stage has a second main. */
static void
mark_linked_forms(struct log *log)
{
    unsigned stages_seen = 0;
    bool is_linked = false;
    for_each_item (form, &log->forms.list) {
        struct word text = text_of(form);
        if (!form->is_own && has_main(text)) {
            if (stages_seen >> form->stage & 1) {
                if (is_linked)
                    refuse_several_programs(form);
                is_linked = true;
                stages_seen = 0;
            }
            stages_seen |= 1u << form->stage;
        }
        if (is_linked &&
            (declares_unused(text, " gl_FragCoord") || declares_unused(text, " gl_PointSize")))
            refuse_several_programs(form);
        form->is_linked = is_linked;
    }
}

/* ---- The choice ---- */

static void
check_choice(struct log *log)
{
    struct compilation *compilation = log->scanner.compilation;
    if (log->settings->option_given[OPTION_IR_PROGRAM])
        return;
    if (log->failure.length)
        report_fatal(compilation, NO_LOCATION, "the log says: %.*s", WORD_ARGUMENTS(log->failure));
    if (log->other_program)
        report_fatal(compilation, NO_LOCATION,
                     "the log holds several programs, such as %u and %u; choose one with --option "
                     "ir_program=NUMBER",
                     log->chosen_program, log->other_program);
}

struct forms
ir_find_program(struct scanner scanner)
{
    const struct settings *settings = scanner.compilation->settings;
    struct word all = {scanner.next, scanner.end - scanner.next};
    struct log log = {
        .scanner = scanner,
        .settings = settings,
        .has_headings = find(all, "GLSL IR for "),
        .announced.stage = NV50CC_STAGE_FROM_TEXT,
        .chosen_program = settings->options[OPTION_IR_PROGRAM],
    };
    read_log(&log);
    check_choice(&log);
    if (!log.has_headings)
        mark_linked_forms(&log);

    bool has_linked = false;
    for_each_item (form, &log.forms.list) {
        form->is_chosen |= !log.program;
        has_linked |= form->is_chosen && form->is_linked;
    }
    uint32_t wanted = settings->options[OPTION_IR_FORM];
    bool takes_linked = wanted == FORM_LINKED || (wanted != FORM_COMPILED && has_linked);
    if (takes_linked && !has_linked)
        report_fatal(scanner.compilation, NO_LOCATION,
                     "the text has no linked form; Mesa 25 prints none");
    struct forms program = {0};
    for_each_item (form, &log.forms.list)
        if (form->is_chosen && form->is_linked == takes_linked)
            VECTOR_PUSH(scanner.compilation->arena, &program.list, *form);
    return program;
}
