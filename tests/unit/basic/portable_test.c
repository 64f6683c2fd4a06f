#include "compile.h"

#define MAIN_LOOP "DO\nSync()\nLOOP\n"
#define IN_FUNCTION(code) "FUNCTION f()\n" code "\nENDFUNCTION\n"
#define IN_TASK(code) "STARTTASK h, L\nL:\n" code "\nRETURN 1\n"
#define HOOK "FUNCTION update(dt#)\nENDFUNCTION\n"

// clang-format off
static const tw_refusal traps[] = {
    {MAIN_LOOP MAIN_LOOP, "4:1: not portable: a program has only one DO/LOOP"},
    {"IF x\n" MAIN_LOOP "ENDIF\nEND", "2:1: not portable: a program has only one DO/LOOP"},
    {IN_FUNCTION("DO\nEXIT\nLOOP"), "only one DO/LOOP"},
    {IN_TASK(MAIN_LOOP), "only one DO/LOOP"},
    {"DO\nEXIT\nLOOP", "DO/LOOP requires SYNC() so the loop can yield a frame"},
    {"DO\nWait(1)\nLOOP", "DO/LOOP requires SYNC() so the loop can yield a frame"},
    {MAIN_LOOP "FUNCTION Main()\nENDFUNCTION", "FUNCTION main() collides"},
    {IN_FUNCTION("Wait(1)"), "Wait(...) is supported in the main BASIC program, not inside FUNCTION"},
    {IN_FUNCTION("Sleep(1)"), "Sleep(...) is supported in the main BASIC program, not inside FUNCTION"},
    {IN_FUNCTION("AWAITTASK h"), "AWAITTASK is supported in the main BASIC program"},
    {IN_FUNCTION("AWAITALL a, b"), "AWAITALL is supported in the main BASIC program"},
    {IN_FUNCTION("AWAITANY a, b"), "AWAITANY is supported in the main BASIC program"},
    {MAIN_LOOP IN_FUNCTION("Swap()"), "Swap() inside a FUNCTION"},
    {HOOK "Wait(1)", "a lifecycle program cannot wait"},
    {HOOK IN_TASK("Sleep(1)"), "the hook update would never run"},
    {HOOK "AWAITTASK h", "a lifecycle program cannot wait"},
    {"Wait(1)\nWHILE x\nSync()\nENDWHILE", "3:1: not portable: Sync() never yields"},
    {MAIN_LOOP "Wait(1)", "Wait(...) must appear before or inside the top-level DO/LOOP"},
    {MAIN_LOOP "IF x THEN Sleep(1)", "must appear before or inside the top-level DO/LOOP"},
    {"GOSUB L\nL:\nGOSUB M\nRETURN\nM:\nWait(1)\nRETURN", "1:1: not portable: a GOSUB to a label that waits"},
    {IN_TASK("IF x THEN Sync()"), "a line of its own"},
    {IN_TASK("IF x THEN Wait(1)"), "a line of its own"},
    {IN_TASK("x = 1 : Sleep(1)"), "a line of its own"},
    {IN_TASK("YieldTask() ' why"), "YieldTask() followed by a comment"},
    {"DIM jobs[1]\nSTARTTASK jobs[1], L\nL:\nRETURN", "STARTTASK needs a plain variable"},
    {IN_TASK("IF TaskDone(h) = 1 THEN x = 1"), "answer true or false"},
    {IN_TASK("IF 0 <> TaskFailed(h) THEN x = 1"), "answer true or false"},
    {"Wait(1000)", "Wait counts seconds"},
};

static const char *const sound[] = {
    "Wait(1)\nDO\nIF x THEN Sync() ' fine here\nSleep(1)\nLOOP\nConsole(1)",
    "WHILE x\nSync()\nENDWHILE\nEND",
    "GOSUB L\nEND\nL:\nWait(1) ' fine after a wait\nRETURN",
    "FUNCTION main()\nENDFUNCTION",
    MAIN_LOOP "AWAITTASK h\n" IN_FUNCTION("STARTTASK g, L\nCANCELTASK g") "L:\nWait(1)\nRETURN",
    HOOK IN_TASK("IF NOT TaskDone(h)\nYieldTask()\nENDIF\nConsole(Str(TaskDone(h)))"),
    HOOK "Update(1)\nWait(1)",
};
// clang-format on

START_TEST(traps_are_errors_only_when_asked) {
    for (size_t i = 0; i < TW_COUNT(traps); i++) {
        tw_assert_refused(traps[i], true);
        tw_assert_compiles(traps[i].source, false);
    }
}
END_TEST

START_TEST(sound_programs_are_portable) {
    for (size_t i = 0; i < TW_COUNT(sound); i++) {
        tw_assert_compiles(sound[i], true);
    }
}
END_TEST

void tw_add_portable_tests(TCase *tests) {
    tcase_add_test(tests, traps_are_errors_only_when_asked);
    tcase_add_test(tests, sound_programs_are_portable);
}
