// Reads a PTX file's structure. Everything here throws SyntaxError, and nothing recurses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ptx/lexer.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {

// Fills in the rest of `syntax` from its text.
void parse(Syntax& syntax);

// From `.entry` or `.func` to the closing brace or the semicolon.
Function parse_function(Lexer& lexer);

std::optional<Storage> storage_named(std::string_view directive);

// One name, with the state space and the type before it.
Declaration parse_declaration(Lexer& lexer);

// Any number of names of one type, and the semicolon.
std::vector<Declaration> parse_declarations(Lexer& lexer);

// Passes over tokens, with their brackets balanced, and stops before one of these symbols.
std::string_view skip_until(Lexer& lexer, std::string_view symbols);

// Passes over the semicolon too, and gives the text before it.
std::string_view skip_statement(Lexer& lexer);

}  // namespace atomcheck::ptx
