/* A shorthand for writing machine instructions in tests:
 *
 *     INSN(FADD, R(0), FROM(R(1), NEGATED(REGISTER, 2)), WITH(ISA_SATURATE))
 */
#ifndef TESTS_SUPPORT_ASSEMBLY_H
#define TESTS_SUPPORT_ASSEMBLY_H

#include "nv50/isa/isa.h"

/* clang-format off */
#define OPERAND(file, number)         {ISA_FILE_##file, .value = (number)}
#define MODIFIED(file, number, bits)  {ISA_FILE_##file, .modifiers = (bits), .value = (number)}
#define NEGATED(file, number)         MODIFIED(file, number, ISA_NEG)
#define CONSTANT(buffer, offset)      {ISA_FILE_CONSTANT, .bank = (buffer), .value = (offset)}
#define NOTHING                       {ISA_FILE_NONE}
#define R(number)                     OPERAND(REGISTER, number)
#define HALF(number)                  OPERAND(HALF, number)
#define IMMEDIATE(bits)               OPERAND(IMMEDIATE, bits)
#define ADDRESS(number)               OPERAND(ADDRESS, number)
#define INPUT(offset)                 OPERAND(INPUT, offset)
#define OUTPUT(offset)                OPERAND(OUTPUT, offset)
#define VARYING(offset)               OPERAND(VARYING, offset)
#define PRIMITIVE(offset)             OPERAND(PRIMITIVE, offset)
#define LOCAL(offset)                 OPERAND(LOCAL, offset)

/* After the operation come the result, the sources and then any named fields. */
#define INSN(operation, ...)          ((struct isa_insn){.op = ISA_##operation, .result = __VA_ARGS__})
#define FROM(...)                     .sources = {__VA_ARGS__}
#define WITH(bits)                    .options = (bits)
#define WHEN(code)                    .options = ISA_CONDITIONAL, .condition = ISA_##code
#define TEXTURE(components, arguments) \
    .texture.mask = (components), .texture.argument_count = (arguments)
/* clang-format on */

#endif
