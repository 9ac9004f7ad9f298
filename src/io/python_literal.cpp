#include "io/python_literal.hpp"

#include <array>
#include <charconv>

#include "base/fail.hpp"

namespace streamfuse::io {

namespace {

constexpr int depth_limit = 64;

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> first_byte = {0x00, 0xc0, 0xe0, 0xf0};
  int more =
      static_cast<int>(code >= 0x80) + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  text += static_cast<char>(first_byte[more] | (code >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * more)) & 0x3f));
}

class Parser {
 public:
  Parser(std::string_view source, bool is_utf8) : source_(source), rest_(source), is_utf8_(is_utf8) {}

  Literal parse_all() {
    Literal literal = parse(0);
    skip_space();
    if (!rest_.empty()) reject("nothing more");
    return literal;
  }

 private:
  [[noreturn]] void reject(std::string_view expected) const {
    fail(ErrorKind::file, "its header is malformed: expected {} at character {}", expected,
         source_.size() - rest_.size() + 1);
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  char next() {
    if (rest_.empty()) reject("a closing quote");
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  Literal parse(int depth) {
    if (depth > depth_limit) fail(ErrorKind::file, "its header is nested more than {} deep", depth_limit);
    if (accept("True")) return {Literal::Kind::boolean, 1};
    if (accept("False")) return {Literal::Kind::boolean, 0};
    if (accept("(")) return parse_items(Literal::Kind::tuple, ")", depth);
    if (accept("[")) return parse_items(Literal::Kind::list, "]", depth);
    if (accept("{")) return parse_items(Literal::Kind::dict, "}", depth);
    // Python 2 wrote u'text' and 12L.
    if (accept("'") || accept("u'")) return parse_text('\'');
    if (accept("\"") || accept("u\"")) return parse_text('"');
    const Literal integer{.number = parse_number(rest_.size(), 10)};
    accept("L");
    return integer;
  }

  std::int64_t parse_number(std::size_t most_digits, int base) {
    std::int64_t number = 0;
    const std::string_view digits = rest_.substr(0, most_digits);
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    if (error != std::errc()) reject("a value");
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  Literal parse_items(Literal::Kind kind, std::string_view closer, int depth) {
    Literal literal{kind};
    while (!accept(closer)) {
      literal.items.push_back(parse(depth + 1));
      if (kind == Literal::Kind::dict) {
        if (!accept(":")) reject("':'");
        literal.items.push_back(parse(depth + 1));
      }
      if (!accept(",") && !rest_.starts_with(closer)) reject("','");
    }
    return literal;
  }

  std::uint32_t parse_escape() {
    switch (const char letter = next()) {
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'x': return parse_number(2, 16) & 0xff;
      case 'u': return parse_number(4, 16) & 0xffff;
      case 'U': return parse_number(8, 16) & 0x1fffff;
      default: return static_cast<unsigned char>(letter);
    }
  }

  Literal parse_text(char closer) {
    Literal literal{Literal::Kind::text};
    for (char character = next(); character != closer; character = next()) {
      if (character == '\\') {
        append_utf8(literal.text, parse_escape());
      } else if (is_utf8_) {
        literal.text += character;
      } else {
        append_utf8(literal.text, static_cast<unsigned char>(character));
      }
    }
    return literal;
  }

  std::string_view source_;
  std::string_view rest_;
  bool is_utf8_;
};

}  // namespace

Literal parse_literal(std::string_view source, bool is_utf8) { return Parser(source, is_utf8).parse_all(); }

std::string quote(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    const bool is_special = byte < ' ' || byte == '\'' || byte == '\\' || byte == 0x7f;
    quoted += is_special ? fmt::format("\\x{:02x}", byte) : std::string(1, character);
  }
  return quoted + '\'';
}

}  // namespace streamfuse::io
