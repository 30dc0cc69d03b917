/* The command line as a user's shell sees it. */
#include "client/cli/cards.h"
#include "tests/support/daemon.h"
#include "util/text.h"

static struct daemon *server;

/* Runs in the server's folder, which holds a copy of the examples. Gives all that was printed. */
static const char *
run(int status, const char *script)
{
    const char *folder = server->folder.text;
    const char *output = arena_printf(test_arena(), "%s/output", folder);
    struct path program = built_program("nv50cc");
    unlink(output);

    const char *whole =
        arena_printf(test_arena(),
                     "set -e; PATH=$(dirname \"$1\"):$PATH; [ -e \"$2/examples\" ] || cp -r "
                     "examples \"$2\"; cd \"$2\"; "
                     "export NV50CC_SERVER=\"$3\" NV50CC_CACHE_DIR=private-cache; %s",
                     script);
    int outcome = program_wait(program_start_logged(
        WORDS("/bin/sh", "-c", whole, "sh", program.text, folder, server->socket.text), output,
        NULL));
    const char *printed = read_whole_file(output).data;
    if (outcome != status)
        fail_msg("%s\nexited with %d, after:\n%s", script, outcome, printed);
    return printed;
}

TEST(each_form_is_emitted_and_a_repeat_hits)
{
    server = daemon_start(NULL);
    const char *first =
        run(0, "nv50cc compile --explain examples/lighting.vert examples/lighting.frag");
    assert_contains(first, "nv50cc: miss");
    assert_contains(first, "// vertex: ");
    assert_contains(first, "// line 15: vec4 albedo");
    assert_contains(
        run(0,
            "nv50cc compile --explain --emit json examples/lighting.vert examples/lighting.frag"),
        "hit (memory)");
    assert_contains(run(0, "nv50cc status --json"), "\"hits\": 1,");

    assert_contains(run(0, "nv50cc compile --emit json examples/tint.tgsi"),
                    "\"stage\": \"fragment\"");
    assert_contains(run(0, "nv50cc compile --emit ir examples/lighting.frag"), "(declare");
    assert_contains(run(0, "nv50cc compile --emit dot examples/tint.frag.ir"), "digraph");
    assert_contains(run(0, "nv50cc compile --emit ssa examples/tint.frag.ir"), "mul");
    assert_contains(
        run(0, "nv50cc compile --emit tgsi - <examples/tint.frag.ir | nv50cc compile -"), "mul");
    assert_contains(run(0, "nv50cc compile -o a.bin examples/tint.tgsi; nv50cc disasm a.bin"),
                    "exit");
    assert_contains(run(0, "nv50cc compile examples/tint.tgsi"), "// line 5: 0: MUL_SAT");
    assert_contains(run(0, "nv50cc compile --trace-passes examples/tint.tgsi"), "after");
    daemon_destroy(server);
}

TEST(each_kind_of_failure_has_its_status_and_loses_nothing)
{
    server = daemon_start(NULL);
    assert_contains(run(1, "printf 'void main() {\\n  oops = 1;\\n}' >bad.frag; echo kept >out; "
                           "nv50cc compile -o out bad.frag"),
                    "--> bad.frag:2:3");
    assert_contains(run(0, "cat out"), "kept");
    assert_contains(run(2, "nv50cc compile --emit ir -o bad.frag bad.frag"), "overwrite");
    assert_contains(run(2, "nv50cc compile -o examples/lighting.*"), "overwrite");
    assert_contains(run(2, "nv50cc warm --pack examples/lighting.*"), "overwrite");
    assert_contains(run(2, "nv50cc compile missing.frag"), "missing.frag: No such file");
    assert_contains(run(2, "nv50cc compile --option nonsense bad.frag"),
                    "unknown option 'nonsense'");
    assert_contains(run(2, "nv50cc compile --chip nvc0 bad.frag"), "not a Tesla");
    assert_contains(run(2, "nv50cc nonsense"), "unknown command");
    assert_contains(run(3, "NV50CC_SERVER=absent nv50cc compile bad.frag"),
                    "cannot connect to absent");
    assert_contains(run(3, "nv50cc compile examples/tint.tgsi >/dev/full"), "cannot write");
    daemon_destroy(server);
}

TEST(a_private_daemon_keeps_its_cache_between_commands)
{
    server = daemon_create(NULL);
    const char *script = "NV50CC_SERVER=private nv50cc compile --explain examples/tint.tgsi";
    assert_contains(run(0, script), "miss");
    assert_contains(run(0, script), "hit (disk)");
    assert_contains(run(0, "NV50CC_SERVER=private nv50cc cache clear --json"), "\"removed\": 1");
    assert_contains(run(0, script), "miss");
    daemon_destroy(server);
}

TEST(stats_go_on_past_a_refusal_and_report_compares_them)
{
    server = daemon_start(NULL);
    run(1, "echo oops >examples/bad.frag; nv50cc stats -j 3 -n 2 examples >before.tsv");
    assert_string_equal(run(0, "cut -f 1,2,4 before.tsv"), "file\tstatus\tstage\n"
                                                           "examples/bad.frag\tfailed\t-\n"
                                                           "examples/lighting.frag\tok\tfragment\n"
                                                           "examples/lighting.vert\tok\tvertex\n"
                                                           "examples/tint.frag.ir\tok\tfragment\n"
                                                           "examples/tint.tgsi\tok\tfragment\n");
    assert_contains(run(0, "nv50cc stats --format shader-db examples/tint.tgsi"),
                    "examples/tint.tgsi - type: 4, local: 0, shared: 0, gpr: 4, inst: ");

    const char *report = run(0, "table() { head -n 1 before.tsv; printf "
                                "'%s\\tok\\t1\\tvertex\\t%s\\t4\\t0\\t8\\n' \"$@\"; }; "
                                "table a 10 b 30 c 5 | sed 's/vertex/\" Vertex\"/' >1.tsv; table b "
                                "20 a 12 d 7 >2.tsv; nv50cc "
                                "report 1.tsv 2.tsv | tr -s ' '");
    assert_contains(report, "instructions 40 32 -20.00% 1 1\n");
    assert_contains(report, "+2 10 -> 12 vertex of a\n");
    assert_contains(report, "no longer compiled:\n vertex of c\n");
    daemon_destroy(server);
}

TEST(what_was_warmed_hits_and_one_bad_shader_stops_nothing)
{
    server = daemon_start(NULL);
    const char *first =
        run(1, "echo oops >examples/bad.frag; nv50cc warm --chip g80 --chip gt215 examples");
    assert_contains(first, "refused: examples/bad.frag: 0:");
    assert_contains(first, "6 compiled, 0 already cached, 2 refused");
    assert_contains(run(1, "nv50cc warm --chip g80 examples"), "0 compiled, 3 already cached");
    assert_contains(run(0, "nv50cc compile --explain examples/lighting.*"), "hit (");
    daemon_destroy(server);
}

TEST(a_recording_becomes_a_pack_that_serves_the_first_run)
{
    server = daemon_start(NULL);
    const char *app =
        "nv50cc compile --explain --attribute normal=5 --alpha-test -o a.bin examples/lighting.*";
    run(0, arena_printf(test_arena(),
                        "mkdir shipped; NV50CC_SERVER=private NV50CC_RECORD=shipped/game %s", app));
    run(0, "nv50cc compile -o b.bin shipped/game; cmp a.bin b.bin");
    run(0, "for j in 1 3; do nv50cc warm -j $j --chip g84 --chip gt215 --pack $j.pack shipped "
           "examples; done; cmp 1.pack 3.pack");
    assert_contains(run(0, "nv50cc pack verify 1.pack"), "8 entries, 0 damaged");
    assert_contains(run(0, "nv50cc pack list --entries 1.pack"), "g84    vertex GLSL, ");

    daemon_stop(server);
    run(0,
        arena_printf(test_arena(), "install -D -m 644 1.pack '%s/game.pack'", server->packs.text));
    daemon_run(server);
    assert_contains(run(0, app), "hit (pack)");

    const char *cut =
        run(1, "cat shipped/game shipped/game | head -c -9 >cut; nv50cc warm --chip gt215 cut");
    assert_contains(cut, "cut: request 2 is cut short");
    assert_contains(cut, "1 already cached");
    daemon_destroy(server);
}

TEST(refresh_brings_another_builds_pack_up_to_date)
{
    server = daemon_create(NULL);
    daemon_rebuild(server);
    run(0, arena_printf(test_arena(),
                        "mkdir old; cp \"$1\" old; cp '%s' old/nv50ccd; "
                        "old/nv50cc warm --chip g80 --pack a.pack examples",
                        server->program.text));
    assert_contains(run(1, "nv50cc pack verify a.pack"), "stale");
    run(0, "nv50cc pack refresh a.pack; nv50cc warm --chip g80 --pack new.pack examples; cmp "
           "a.pack new.pack");
    assert_contains(run(1, "echo junk >junk.pack; nv50cc pack refresh junk.pack"), "junk.pack");
    daemon_destroy(server);
}

TEST(apps_have_caches_of_their_own_and_cannot_take_another_id)
{
    server = daemon_start(NULL);
    const char *ask = "nv50cc compile --explain -o out examples/tint.tgsi";
    run(0, ask);
    assert_contains(run(0, arena_printf(test_arena(), "nv50cc connect --app a -- %s", ask)),
                    "miss");
    assert_contains(run(0, arena_printf(test_arena(), "nv50cc connect --app b -- %s", ask)),
                    "miss");
    assert_contains(
        run(0, arena_printf(test_arena(),
                            "nv50cc connect --app a --socket a.socket & trap 'kill $!; wait' EXIT; "
                            "until [ -S a.socket ]; do sleep 0.01; done; NV50CC_SERVER=a.socket %s",
                            ask)),
        "hit (");
    run(0, "[ ! -e a.socket ]");

    run(3, "nv50cc connect --app a -- nv50cc connect --app b -- true");
    run(42, "nv50cc connect --app a -- sh -c 'exit 42'");
    assert_contains(run(0, "NV50CC_SERVER=private nv50cc connect --app a -- nv50cc status"), "fd:");
    assert_contains(run(0, "nv50cc cache clear --json --app a"), "\"removed\": 1");
    daemon_destroy(server);
}

TEST(only_tesla_graphics_cards_choose_chips)
{
    server = daemon_create(NULL);
    run(0, "card() { mkdir $1; echo $2 >$1/vendor; echo $3 >$1/class; echo $4 >$1/device; }; "
           "card g92 0x10de 0x030000 0x0614; card ion 0x10de 0x030000 0x087d; "
           "card fermi 0x10de 0x030000 0x06c0; card bridge 0x10de 0x060400 0x0a65; card other "
           "0x8086 0x030000 0x0193");
    assert_int_equal(chips_of_cards(server->folder.text),
                     1 << NV50CC_CHIP_G84 | 1 << NV50CC_CHIP_GT200);
    daemon_destroy(server);
}
