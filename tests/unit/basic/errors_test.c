#include "compile.h"

// clang-format off
static const tw_refusal refusals[] = {
    {"x = \"open", "1:5: this string has no closing quote"},
    {"x = 1 ? 2", "1:7: this character has no meaning here"},
    {"x = 12abc", "1:5: this is not a number"},
    {"x = 9223372036854775808", "1:5: this number does not fit in 64 bits"},
    {"\n/* open", "2:1: /* has no */"},
    {"REMSTART\nx = 1", "1:1: REMSTART has no REMEND"},
    {"x = (1 + ", "1:10: expected a value, but found the end of the line"},
    {"x = 1 2", "1:7: expected the end of the statement, but found 2"},
    {"x += 1", "1:3: there is no +=; write x = x + y, or use INC or DEC"},
    {"loop = 1", "1:1: loop is a keyword, so it cannot name a variable"},
    {"OPTION FAST", "expected EXPLICIT or PORTABLE"},
    {"#define x", "expected #CONSTANT, #INCLUDE"},
    {"IF x\nWHILE x\nENDIF", "2:1: WHILE has no ENDWHILE"},
    {"IF x\nFUNCTION f()\nENDFUNCTION", "1:1: IF has no ENDIF"},
    {"FUNCTION f()\nFUNCTION g()\nENDFUNCTION", "1:1: FUNCTION has no ENDFUNCTION"},
    {"NEXT", "1:1: NEXT has no FOR before it"},
    {"FOR i = 1 TO 2\nNEXT j", "2:6: NEXT j does not match FOR i on line 1"},
    {"FOR i = 1 TO 2 STEP 0\nNEXT", "STEP cannot be 0"},
    {"FOR s$ = 1 TO 2\nNEXT", "FOR counts with an integer or a float, but this is a string"},
    {"IF x\nELSE\nELSE\nENDIF", "3:1: this IF already has its ELSE"},
    {"SELECT x\nx = 1\nENDSELECT", "2:1: expected CASE or ENDSELECT"},
    {"SELECT x\nCASE \"a\"\nENDSELECT", "2:6: expected an integer, but this is a string"},
    {"TRY\nENDTRY", "TRY needs a CATCH or a FINALLY"},
    {"TRY\nCATCH n#\nENDTRY", "2:7: this must be able to hold a string, but is a float"},
    {"RETHROW", "RETHROW is not inside a CATCH"},
    {"EXIT", "EXIT is not inside a loop"},
    {"CONTINUE", "CONTINUE is not inside a loop"},
    {"EXITFUNCTION", "EXITFUNCTION is not inside a FUNCTION"},
    {"SYNC", "1:1: SYNC needs parentheses"},
    {"DO\nSync : x = 1\nLOOP", "2:1: Sync needs parentheses"},
    {"Print \"hi\"", "1:1: Print needs parentheses"},
    {"ENDWHLE", "there is no statement or command named ENDWHLE; did you mean ENDWHILE?"},
    {"DO\nf()\nLOOP\nFUNCTION f()\nf()\nENDFUNCTION", "1:1: DO/LOOP requires SYNC()"},
    {"DO\nFOR i = 1 TO 2\nEXIT\nNEXT\nLOOP", "1:1: DO/LOOP requires SYNC()"},
    {"SetSpritePhysicsOn(1, 2)", "1:1: there is no command or function named SetSpritePhysicsOn"},
    {"Jmup()\nFUNCTION Jump()\nENDFUNCTION", "named Jmup; did you mean Jump?"},
    {"GOTO Finsh\nFinish:", "1:6: there is no label named Finsh; did you mean Finish?"},
    {"x AS Intger", "1:6: there is no type named Intger; did you mean INTEGER?"},
    {"TYPE T\nspeed\nENDTYPE\nt AS T\nt.sped = 1", "5:3: there is no field named sped; did you mean speed?"},
    {"DIM a[1]\na.srot()", "there is no method named .srot; did you mean .sort?"},
    {"OPTION EXPLICIT\nscore AS INTEGER\nscroe = 1", "3:1: there is no declared variable named scroe; did you mean score?"},
    {"a AS INTEGER[1]\nFUNCTION f()\na[0] = 1\nENDFUNCTION", "a belongs to the main program; declare it GLOBAL"},
    {"x = \"a\"", "1:5: expected an integer, but this is a string; Val()"},
    {"Console(\"a\" + 1)", "1:13: + cannot be used on a string and an integer; Str()"},
    {"IF \"a\" THEN END", "expected a boolean, but this is a string"},
    {"x = Sync()", "1:5: Sync() gives no value"},
    {"x = Mid(\"a\")", "wrong number of arguments: write Mid(text$, position [, count])"},
    {"f(1, 2)\nFUNCTION f(a)\nENDFUNCTION", "f takes 1 argument, not 2"},
    {"FUNCTION f()\nEXITFUNCTION 1\nENDFUNCTION \"a\"", "3:13: expected an integer"},
    {"FUNCTION f(a REF AS INTEGER)\nENDFUNCTION", "only an array or a TYPE can be passed by REF"},
    {"FUNCTION f(a, A)\nENDFUNCTION", "there is already a parameter named A"},
    {"FUNCTION f()\nENDFUNCTION\nFUNCTION F()\nENDFUNCTION", "already a function named F, on line 1"},
    {"FUNCTION update(a$)\nENDFUNCTION", "nothing calls update, which makes it the hook update(dt#)"},
    {"a:\nA:", "2:1: there is already a label named A, on line 1"},
    {"GOTO in\nIF x\nin:\nENDIF", "GOTO cannot jump into a block"},
    {"IF x\nin:\nRETURN\nENDIF\nGOSUB in", "only GOTO can reach it"},
    {"out:\nFUNCTION f()\nGOTO out\nENDFUNCTION", "GOTO cannot leave a FUNCTION"},
    {"x AS FLOAT\nx AS STRING", "2:1: x is already declared, as a float, on line 1"},
    {"x$ AS FLOAT", "the name x$ makes it a string, not a float"},
    {"h AS INTEGER\nSTARTTASK h, L\nL:\nRETURN", "must be able to hold a task handle"},
    {"CONST A = 1\nA = 2", "2:1: a constant cannot be changed"},
    {"CONST A = Random()", "the value of CONST A must be constant"},
    {"#CONSTANT A B\n#CONSTANT B A", "A is defined in terms of itself"},
    {"DIM a[1,1,1,1,1,1,1]", "at most 6 dimensions"},
    {"DIM a[1]\nx = a[0, 0]", "too many indexes"},
    {"DIM a[1]\nDIM b#[1]\na = b#", "expected an array (each element an integer), but this is an array (each element a float)"},
    {"DIM a[1, 1]\na.sort()", ".sort needs numbers, strings"},
    {"x = [1]", "a list can only be given to an array"},
    {"TYPE T\nt AS T[0]\nENDTYPE", "T holds a TYPE that contains itself"},
    {"TYPE T\na AS INTEGER[n]\nENDTYPE", "the size of an array in a TYPE must be constant"},
    {"#INCLUDE \"none.bas\"", "1:10: there is no file none.bas"},
    {"#INCLUDE \"../bad.bas\"", "there is no file ../bad.bas"},
    {"#INCLUDE \"bad.bas\"", "bad.bas:2:5: expected an integer"},
    {"#INSERT \"self.bas\"", "included files are nested too deeply: the limit is 16"},
};
// clang-format on

START_TEST(each_mistake_is_named) {
    for (size_t i = 0; i < TW_COUNT(refusals); i++) {
        tw_assert_refused(refusals[i], false);
    }
}
END_TEST

START_TEST(errors_of_every_pass_come_in_source_order) {
    static const char text[] = "Consol(1)\r\n"
                               "\tx = (1 +\r\n"
                               "IF y = THEN\r\n"
                               "  s$ = \"\xC3\xA9\xE9\" - 1\r\n"
                               "ENDIF";
    tw_error error;
    ck_assert(!tw_test_compile(text, sizeof text - 1, false, &error));
    ck_assert_str_eq(
        error.message,
        "t.bas:1:1: there is no command or function named Consol; did you mean Console?\n"
        "Consol(1)\n"
        "^\n"
        "t.bas:2:10: expected a value, but found the end of the line\n"
        "\tx = (1 +\n"
        "\t        ^\n"
        "t.bas:3:8: expected a value, but found the keyword THEN\n"
        "IF y = THEN\n"
        "       ^\n"
        "t.bas:4:13: - cannot be used on a string and an integer\n"
        "  s$ = \"\xC3\xA9\xC3\xA9\" - 1\n"
        "            ^");
}
END_TEST

START_TEST(errors_that_do_not_fit_are_counted) {
    tw_buffer text = {0};
    for (int i = 0; i < 90; i++) {
        tw_buffer_printf(&text, "Unknown%d()\n", i);
    }
    tw_error error;
    ck_assert(!tw_test_compile(text.data, text.length, false, &error));
    int shown = 0;
    for (const char *caret = error.message; (caret = strchr(caret, '^')); caret++) {
        shown++;
    }
    text.length = 0;
    tw_buffer_printf(&text, "^\nand %d more", 90 - shown);
    ck_assert_int_gt(shown, 30);
    ck_assert_ptr_nonnull(strstr(error.message, tw_buffer_text(&text)));
    tw_buffer_free(&text);
}
END_TEST

void tw_add_error_tests(TCase *tests) {
    tcase_add_test(tests, each_mistake_is_named);
    tcase_add_test(tests, errors_of_every_pass_come_in_source_order);
    tcase_add_test(tests, errors_that_do_not_fit_are_counted);
}
