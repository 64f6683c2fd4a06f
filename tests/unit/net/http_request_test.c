#include "net_suites.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "net/http_request.h"

static tw_http_progress feed(tw_http_request *request, tw_buffer *input, const char *text,
                             size_t piece) {
    tw_http_progress progress = TW_HTTP_INCOMPLETE;
    for (size_t at = 0, length = strlen(text); at < length; at += piece) {
        tw_buffer_add(input, text + at, length - at < piece ? length - at : piece);
        if (progress < TW_HTTP_COMPLETE) {
            progress = tw_http_request_read(request, input);
        }
    }
    return progress;
}

static void check_query(const tw_http_request *request, const char *name, const char *wanted) {
    char *value = tw_http_query(request, name);
    ck_assert_pstr_eq(value, wanted);
    free(value);
}

START_TEST(a_request_reads_the_same_in_pieces_of_any_size) {
    static const char text[] = "POST /a%20b/c?xroom=1&room=A%2dB&empty= HTTP/1.1\r\n"
                               "Empty:\r\n"
                               "connection:  keep-alive , Upgrade  \r\n"
                               "Connection: more\r\n"
                               "Transfer-Encoding: chunked\r\n"
                               "Last:\r\n"
                               "\r\n"
                               "3\r\nabc\r\n2\r\nde\r\n0\r\nOrigin: trailer\r\n\r\n"
                               "GET /next";
    for (size_t piece = 1; piece < sizeof text; piece++) {
        tw_http_request *request = tw_http_request_new(5);
        tw_buffer input = {0};
        ck_assert_int_eq(feed(request, &input, text, piece), TW_HTTP_COMPLETE);
        ck_assert_str_eq(tw_buffer_text(&input), "GET /next");
        ck_assert_str_eq(tw_http_method(request), "POST");
        ck_assert_str_eq(tw_http_path(request), "/a b/c");
        check_query(request, "room", "A-B");
        check_query(request, "empty", "");
        check_query(request, "roo", NULL);
        ck_assert_pstr_eq(tw_http_header(request, "Empty"), "");
        ck_assert_pstr_eq(tw_http_header(request, "Last"), "");
        ck_assert_pstr_eq(tw_http_header(request, "CONNECTION"), "keep-alive , Upgrade");
        ck_assert_ptr_null(tw_http_header(request, "Origin"));
        ck_assert(tw_http_header_lists(request, "Connection", "upgrade"));
        ck_assert(tw_http_header_lists(request, "Connection", "more"));
        ck_assert(!tw_http_header_lists(request, "Connection", "keep"));
        ck_assert_uint_eq(tw_http_body(request)->length, 5);
        ck_assert_mem_eq(tw_http_body(request)->data, "abcde", 5);
        tw_buffer_free(&input);
        tw_http_request_free(request);
    }
}
END_TEST

START_TEST(other_requests_get_their_verdicts) {
    static const struct {
        const char *text;
        tw_http_progress verdict;
    } cases[] = {
        {"GET / HTTP/1.1\r\n", TW_HTTP_INCOMPLETE},
        {"POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n",
         TW_HTTP_AWAITS_CONTINUE},
        {"hello\r\n", TW_HTTP_MALFORMED},
        {"GET /%00 HTTP/1.1\r\n\r\n", TW_HTTP_MALFORMED},
        {"GET /%4 HTTP/1.1\r\n\r\n", TW_HTTP_MALFORMED},
        {"GET /%zz HTTP/1.1\r\n\r\n", TW_HTTP_MALFORMED},
        {"POST / HTTP/1.1\r\nContent-Length: 1\r\nContent-Length: 2\r\n\r\n", TW_HTTP_MALFORMED},
        {"POST / HTTP/1.1\r\nContent-Length: 6\r\n\r\n", TW_HTTP_BODY_TOO_LARGE},
        {"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n6\r\nabcdef",
         TW_HTTP_BODY_TOO_LARGE},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_http_request *request = tw_http_request_new(5);
        tw_buffer input = {0};
        ck_assert_msg(feed(request, &input, cases[i].text, 1) == cases[i].verdict, "%s",
                      cases[i].text);
        tw_buffer_free(&input);
        tw_http_request_free(request);
    }
}
END_TEST

void add_http_request_tests(SRunner *runner) {
    TCase *tests = tw_add_case(runner, "http request");
    tcase_add_test(tests, a_request_reads_the_same_in_pieces_of_any_size);
    tcase_add_test(tests, other_requests_get_their_verdicts);
}
