/* Prints instructions as envydis does. An operation's syntax is a list of words. In a word that
 * starts with %, the next letter stands for a part of the instruction: see print_part. */
#include "nv50/isa/fields.h"

struct printer {
    struct text *text;
    const struct isa_insn *insn;
    enum isa_form form;
    bool started;
};

static const char *const condition_names[32] = {
    "never", "l",   "e",   "le",     "g", "lg", "ge", "lge", "u",         "lu", "eu", "leu",
    "gu",    "lgu", "geu", "always", "o", "c",  "a",  "s",   [28] = "ns", "na", "nc", "no",
};

static PRINTF_LIKE(2, 3) void print_word(struct printer *printer, const char *format, ...)
{
    if (printer->started)
        text_append_string(printer->text, " ");
    printer->started = true;

    va_list arguments;
    va_start(arguments, format);
    text_vprintf(printer->text, format, arguments);
    va_end(arguments);
}

static void
print_if(struct printer *printer, bool wanted, const char *word)
{
    if (wanted)
        print_word(printer, "%s", word);
}

static void
print_memory(struct printer *printer, const struct isa_operand *operand, enum isa_slot slot)
{
    static const char letters[ISA_FILE_COUNT] = {
        [ISA_FILE_CONSTANT] = 'c', [ISA_FILE_INPUT] = 'a',   [ISA_FILE_PRIMITIVE] = 'p',
        [ISA_FILE_OUTPUT] = 'o',   [ISA_FILE_VARYING] = 'v', [ISA_FILE_LOCAL] = 'l',
    };
    print_word(printer, "%c", letters[operand->file]);
    if (operand->file == ISA_FILE_CONSTANT)
        text_printf(printer->text, "%u", operand->bank);

    unsigned address = printer->insn->address;
    if (!address || !isa_placements[slot][operand->file].address_limit)
        text_printf(printer->text, "[0x%x]", operand->value);
    else if (operand->value)
        text_printf(printer->text, "[$a%u+0x%x]", address, operand->value);
    else
        text_printf(printer->text, "[$a%u]", address);
}

static void
print_address_register(struct printer *printer, unsigned number)
{
    if (number)
        print_word(printer, "$a%u", number);
    else
        print_word(printer, "0x0");
}

static const char *
register_suffix(const struct isa_insn *insn)
{
    if (insn->op != ISA_LOAD_LOCAL && insn->op != ISA_STORE_LOCAL)
        return "";
    if (insn->access == ISA_B128)
        return "q";
    return insn->access == ISA_B64 ? "d" : "";
}

/* `position` is 0 for the result, or one more than a source's index. */
static void
print_operand(struct printer *printer, unsigned position)
{
    const struct isa_insn *insn = printer->insn;
    const struct isa_operand *operand = position ? &insn->sources[position - 1] : &insn->result;
    enum isa_slot slot = isa_table[insn->op].forms[printer->form].slots[position];
    switch (operand->file) {
    case ISA_FILE_NONE:
        print_if(printer, slot != SLOT_NONE, "#");
        break;
    case ISA_FILE_REGISTER:
        print_word(printer, "$r%u%s", operand->value, register_suffix(insn));
        break;
    case ISA_FILE_HALF:
        print_word(printer, "$r%u%c", operand->value / 2, operand->value & 1 ? 'h' : 'l');
        break;
    case ISA_FILE_IMMEDIATE:
        print_word(printer, "0x%x", operand->value);
        break;
    case ISA_FILE_ADDRESS:
        print_address_register(printer, operand->value);
        break;
    default:
        print_memory(printer, operand, slot);
    }
}

static void
print_modifiers(struct printer *printer, unsigned modifiers)
{
    print_if(printer, modifiers & ISA_NEG, "neg");
    print_if(printer, modifiers & ISA_ABS, "abs");
    print_if(printer, modifiers & ISA_NOT, "not");
}

static void
print_register_group(struct printer *printer, unsigned mask, unsigned count)
{
    unsigned next = printer->insn->result.value;
    print_word(printer, "%s", "");
    for (unsigned component = 0; component < count; component++) {
        if (component)
            text_append_string(printer->text, ":");
        if (mask >> component & 1)
            text_printf(printer->text, "$r%u", next++);
        else
            text_append_string(printer->text, "#");
    }
}

static void
print_texture(struct printer *printer)
{
    const struct isa_insn *insn = printer->insn;
    const struct isa_texture *texture = &insn->texture;
    print_if(printer, insn->options & ISA_CUBE, "cube");
    print_word(printer, "%s", insn->options & ISA_LIVE ? "live" : "all");
    print_if(printer, insn->options & ISA_DERIVATIVES, "deriv");
    print_register_group(printer, texture->mask, 4);
    print_word(printer, "$t%u $s%u", texture->unit, texture->sampler);
    print_register_group(printer, 15, texture->argument_count);

    if (!(isa_table[insn->op].forms[printer->form].traits & TRAIT_TEXEL_OFFSETS) ||
        (insn->options & ISA_CUBE))
        return;
    for (unsigned axis = 0; axis < 3; axis++) {
        int8_t offset = texture->offsets[axis];
        print_word(printer, "%s0x%x", offset < 0 ? "-" : "", offset < 0 ? -offset : offset);
    }
}

static void
print_moving_lanes(struct printer *printer, unsigned skipped)
{
    if (!skipped)
        return;
    print_word(printer, "(l%s", skipped == 15 ? "none" : "");
    for_each_bit (lane, ~skipped & 15)
        text_printf(printer->text, "%u", (unsigned)lane);
    text_append_string(printer->text, ")");
}

static void
print_mode(struct printer *printer, char code)
{
    static const char *const roundings[] = {"rn", "rm", "rp", "rz"};
    static const char *const accesses[] = {"u8", "s8", "u16", "s16", "b64", "b128", "b32"};
    static const char *const quad_lanes[] = {"l0", "l1", "l2", "l3", "dx", "dy"};
    static const char *const specials[] = {"physid", "clock", "sr2", "vstride", "pm0",
                                           "pm1",    "pm2",   "pm3", "sampleid"};
    const struct isa_insn *insn = printer->insn;
    switch (code) {
    case 'k':
        if (insn->op != ISA_ISET)
            print_word(printer, "%s", condition_names[insn->comparison]);
        else if ((insn->comparison & ISA_IF_LGE) == ISA_IF_LGE)
            print_word(printer, "always");
        else
            print_word(printer, "%s", condition_names[insn->comparison & ISA_IF_LGE]);
        break;
    case 'r':
        print_word(printer, "%s", roundings[insn->rounding]);
        break;
    case 'w':
        print_word(printer, "%s", accesses[insn->access]);
        break;
    case 'e':
        print_word(printer, "$%s", specials[insn->special]);
        break;
    case 'Q':
        print_word(printer, "%s", quad_lanes[insn->quad_lane]);
        break;
    default:
        print_moving_lanes(printer, insn->skipped_lanes);
    }
}

static void
print_part(struct printer *printer, char code)
{
    static const char *const sums[] = {"add", "subr", "sub", "addc"};
    static const char *const quad_operations[] = {"add", "subr", "sub", "mov2"};
    const struct isa_insn *insn = printer->insn;
    switch (code) {
    case 'd':
        if (insn->options & ISA_WRITES_FLAGS)
            print_word(printer, "$c%u", insn->flags_out);
        print_operand(printer, 0);
        break;
    case 'a' ... 'c':
        print_modifiers(printer, insn->sources[code - 'a'].modifiers);
        print_operand(printer, code - 'a' + 1);
        break;
    case 'A' ... 'C': /* a source whose modifiers are shown by m, p or + */
        print_operand(printer, code - 'A' + 1);
        break;
    case 'm':
        print_modifiers(printer, insn->sources[0].modifiers);
        break;
    case 'p':
        print_modifiers(printer, insn->sources[0].modifiers ^ insn->sources[1].modifiers);
        break;
    case '+':
        print_word(printer, "%s", sums[isa_negated_terms(insn)]);
        break;
    case 's':
        print_if(printer, insn->options & ISA_SATURATE, "sat");
        break;
    case 'n':
        print_if(printer, insn->options & ISA_CENTROID, "cent");
        break;
    case 'z':
        print_if(printer, printer->form == ISA_LONG, insn->options & ISA_TOWARD_ZERO ? "rz" : "rn");
        break;
    case 'u':
        print_word(printer, "%c", insn->options & ISA_SIGNED ? 's' : 'u');
        break;
    case 'f':
        print_word(printer, "$c%u", insn->flags_in);
        break;
    case 'x':
        print_address_register(printer, insn->address);
        break;
    case 'g':
        print_word(printer, "0x%x", insn->target);
        break;
    case 'q':
        for (int shift = 6; shift >= 0; shift -= 2)
            print_word(printer, "%s", quad_operations[insn->quad_operations >> shift & 3]);
        break;
    case 't':
        print_texture(printer);
        break;
    default:
        print_mode(printer, code);
    }
}

static void
print_condition(struct printer *printer)
{
    const struct isa_insn *insn = printer->insn;
    if (!(insn->options & ISA_CONDITIONAL) || insn->condition == ISA_ALWAYS)
        return;
    if (insn->condition == ISA_NEVER)
        print_word(printer, "(never)");
    else
        print_word(printer, "(%s $c%u)", condition_names[insn->condition], insn->flags_in);
}

void
isa_print(struct text *text, const struct isa_insn *insn, enum isa_form form)
{
    struct printer printer = {text, insn, form};
    print_if(&printer, insn->options & ISA_EXIT, "exit");
    print_if(&printer, insn->options & ISA_JOIN, "join");
    print_condition(&printer);

    for (const char *word = isa_table[insn->op].syntax; *word;) {
        int length = strcspn(word, " ");
        if (word[0] == '%') {
            print_part(&printer, word[1]);
            text_append(text, word + 2, length - 2);
        } else {
            print_word(&printer, "%.*s", length, word);
        }
        word += length + (word[length] == ' ');
    }
}

unsigned
isa_disassemble_line(struct text *text, const uint32_t *code, size_t word_count, size_t word)
{
    bool has_two_words = (code[word] & 1) && word + 1 < word_count;
    text_printf(text, "%06zx: %08x ", 4 * word, code[word]);
    if (has_two_words)
        text_printf(text, "%08x  ", code[word + 1]);
    else
        text_printf(text, "%10s", "");

    struct isa_insn insn;
    enum isa_form form;
    if (isa_decode(code + word, word_count - word, &insn, &form))
        isa_print(text, &insn, form);
    else
        text_append_string(text, "???");
    text_append_string(text, "\n");
    return 1 + has_two_words;
}

void
isa_disassemble(struct text *text, const uint32_t *code, size_t word_count)
{
    for (size_t word = 0; word < word_count;)
        word += isa_disassemble_line(text, code, word_count, word);
}
