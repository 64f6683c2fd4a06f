// A recursive-descent parser. After an error it is `lost` until the end of the line and reports
// nothing more there; a block whose first line is wrong is still read as a block.
#pragma once

#include "basic/lexer.h"

// Where the next statement of a list goes.
typedef struct {
    tw_stmt **end;
} tw_tail;

typedef struct {
    tw_compiler *compiler;
    const tw_token *first;
    const tw_token *token;
    bool is_lost;
    int block_depth;
    int file_depth; // the blocks that stand round the directive that brought this file in
    int expression_depth;
    int include_depth;
    int awaited[TOKEN_KINDS]; // how many open blocks each keyword would end
    tw_tail included;         // the code of #INCLUDEd files, which follows the main file's
} tw_parser;

static inline bool at(const tw_parser *parser, tw_token_kind kind) {
    return parser->token->kind == kind;
}

static inline bool at_operator(const tw_parser *parser, tw_operator op) {
    return at(parser, TOKEN_OPERATOR) && parser->token->op == op;
}

// For words that are keywords only in one place, such as STEP.
static inline bool at_word(const tw_parser *parser, const char *word) {
    return at(parser, TOKEN_NAME) && tw_basic_same_name(parser->token->text, word);
}

static inline bool at_line_end(const tw_parser *parser) {
    return at(parser, TOKEN_LINE_END) || at(parser, TOKEN_FILE_END);
}

static inline bool at_block_end(const tw_parser *parser) {
    return parser->token->kind >= KEY_CASE;
}

static inline bool at_statement_end(const tw_parser *parser) {
    return at_line_end(parser) || at(parser, TOKEN_COLON) || at_block_end(parser);
}

static inline const tw_token *take(tw_parser *parser) {
    return at(parser, TOKEN_FILE_END) ? parser->token : parser->token++;
}

static inline bool take_if(tw_parser *parser, bool wanted) {
    if (wanted) {
        take(parser);
    }
    return wanted;
}

static inline bool accept(tw_parser *parser, tw_token_kind kind) {
    return take_if(parser, at(parser, kind));
}

// parse_program.c
void tw_basic_expected(tw_parser *parser, const char *what);
bool tw_basic_expect(tw_parser *parser, bool is_there, const char *what);
const char *tw_basic_expect_name(tw_parser *parser, const char *what); // NULL after an error
void tw_basic_halt(tw_parser *parser, const char *what, int limit);
void tw_basic_end_statement(tw_parser *parser);
tw_stmt *tw_basic_add_statement(tw_parser *parser, tw_tail *tail, tw_stmt_kind kind,
                                tw_place place);
void tw_basic_parse_directive(tw_parser *parser, tw_tail *tail);

// parse_expression.c: never NULL, except for an empty list.
tw_expr *tw_basic_parse_expression(tw_parser *parser);
tw_expr *tw_basic_parse_expressions(tw_parser *parser);
tw_expr *tw_basic_parse_target(tw_parser *parser); // a name, with its indexes, fields and calls

// parse_declaration.c: each starts at its first token.
void tw_basic_parse_variables(tw_parser *parser, tw_tail *tail);
void tw_basic_parse_constant(tw_parser *parser, tw_tail *tail);
void tw_basic_parse_type(tw_parser *parser);
void tw_basic_parse_function(tw_parser *parser);

// parse_statement.c
void tw_basic_parse_statement(tw_parser *parser, tw_tail *tail);

// parse_block.c: `enders` ends with 0. It stops before one of them, or before a keyword that ends
// an outer block.
void tw_basic_parse_block(tw_parser *parser, tw_tail *tail, const tw_token_kind *enders);
bool tw_basic_close_block(tw_parser *parser, const tw_token *opener, tw_token_kind closer);

// False if the token does not begin a block.
bool tw_basic_parse_compound(tw_parser *parser, tw_tail *tail);
