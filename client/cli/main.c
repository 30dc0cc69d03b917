#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>

static const struct command {
    const char *name;
    command_function *run;
    const char *summary;
} commands[] = {
    {"compile", command_compile, "compile and link files as one program"},
    {"stats", command_stats, "print each program's compile time, instructions and registers"},
    {"report", command_report, "compare two outputs of stats"},
    {"disasm", command_disasm, "print machine code as assembly"},
    {"warm", command_warm, "compile all shaders under some folders into the cache or a pack"},
    {"pack", command_pack, "list, verify or refresh packs"},
    {"status", command_status, "print the daemon's counters"},
    {"cache", command_cache, "verify or clear the cache"},
    {"connect", command_connect, "give a sandboxed app a way to the daemon"},
};

static void
print_help(FILE *stream)
{
    fputs("Usage: nv50cc COMMAND [ARGUMENT...]\n"
          "Compiles GLSL, GLSL IR and TGSI for NVIDIA Tesla GPUs, through the nv50ccd daemon.\n\n",
          stream);
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`nv50cc COMMAND --help` describes a command.\n\n"
          "NV50CC_SERVER names the daemon: a socket path, fd:N, tls://HOST:PORT or `private`.\n"
          "Unset, the user's daemon is tried, then the system's, then a private one is started.\n\n"
          "Exit status: 0 done, 1 a shader was refused, 2 wrong usage, 3 the service failed.\n",
          stream);
}

static int
run(const struct command *command, int argc, char **argv)
{
    static struct arena arena;
    static jmp_buf exhausted;
    if (!arena_create(&arena, CLI_ARENA_BYTES) || setjmp(exhausted)) {
        complain("out of memory");
        return EXIT_SERVICE;
    }
    arena.exhausted = &exhausted;

    argv[0] = (char *)arena_printf(&arena, "nv50cc %s", command->name);
    argp_err_exit_status = EXIT_USAGE;
    int status = command->run(&arena, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the output: %s", strerror(errno));
        return EXIT_SERVICE;
    }
    return status;
}

int
main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < ARRAY_LENGTH(commands); i++)
        if (!strcmp(argv[1], commands[i].name))
            return run(&commands[i], argc - 1, argv + 1);

    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("nv50cc " NV50CC_VERSION);
        return EXIT_SUCCESS;
    }
    complain("unknown command '%s'; see `nv50cc --help`", argv[1]);
    return EXIT_USAGE;
}
