// Arrays as NumPy's print shows them, with its default options.
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ostream>

#include "array/state.hpp"

namespace streamfuse {
namespace {

using Texts = std::vector<std::string>;

constexpr std::int64_t most_shown = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;
constexpr int precision = 8;

void align_right(Texts& texts) {
  std::size_t width = 0;
  for (const std::string& text : texts) width = std::max(width, text.size());
  for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
}

/// The fewest decimals, up to the precision, that read back as the same number of its type.
std::string shortest(double value, Type type, bool is_scientific, int most_decimals = precision) {
  const int digits = type == float16 ? 11 : type == float32 ? 24 : 53;
  const int least_exponent = std::ilogb(finfo(type).smallest_normal);
  const double half_step =
      std::ldexp(1.0, std::max(value == 0 ? least_exponent : std::ilogb(value), least_exponent) - digits);
  const auto with = [&](int decimals) {
    return is_scientific ? fmt::format("{:#.{}e}", value, decimals)
                         : fmt::format("{:#.{}f}", value, decimals);
  };
  for (int decimals = 0; decimals <= most_decimals; ++decimals) {
    std::string text = with(decimals);
    double read = 0;
    std::from_chars(text.data(), text.data() + text.size(), read);
    if (std::abs(read - value) < half_step || read == value) return text;
  }
  std::string text = with(most_decimals);
  const std::size_t end = std::min(text.find('e'), text.size());
  const std::size_t last = text.find_last_not_of('0', end - 1);
  return text.erase(last + 1, end - last - 1);
}

bool needs_exponents(const std::vector<double>& values, Type type) {
  double least = INFINITY;
  double most = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    least = std::min(least, std::abs(value));
    most = std::max(most, std::abs(value));
  }
  const double largest = type == float16 ? 1e3 : type == float32 ? 1e6 : 1e8;
  return most > 0 && (most >= largest || least < (type == float64 ? 1e-4 : 1e-4F) || most / least > 1000);
}

/// Lined up on their points.
Texts format_floats(const std::vector<double>& values, Type type, bool with_plus) {
  const bool is_scientific = needs_exponents(values, type);
  Texts texts;
  std::size_t decimals = 0;
  std::size_t exponent_size = 0;
  for (const double value : values) {
    std::string& text = texts.emplace_back(std::isfinite(value) ? shortest(value, type, is_scientific)
                                           : std::isnan(value)  ? "nan"
                                                                : fmt::to_string(value));
    if (with_plus && !text.starts_with('-')) text.insert(0, "+");
    if (!std::isfinite(value)) continue;
    const std::size_t end = std::min(text.find('e'), text.size());
    decimals = std::max(decimals, end - text.find('.'));
    exponent_size = std::max(exponent_size, text.size() - end);
  }
  for (std::size_t index = 0; index < texts.size(); ++index) {
    std::string& text = texts[index];
    if (!std::isfinite(values[index])) continue;
    if (is_scientific) {
      text = fmt::format(fmt::runtime(with_plus ? "{:+#.{}e}" : "{:#.{}e}"), values[index], decimals - 1);
      text.insert(text.find('e') + 2, exponent_size - (text.size() - text.find('e')), '0');
    } else {
      text.append(decimals - (text.size() - text.find('.')), ' ');
    }
  }
  align_right(texts);
  return texts;
}

std::vector<double> as_doubles(const Array& x) { return astype(x, float64).to_vector<double>(); }

/// Each element, all of one width.
Texts format_elements(const Array& x) {
  Texts texts(x.size());
  if (x.dtype().is_record()) {
    for (const Field& field : x.dtype().fields()) {
      const Texts column = format_elements(x.field(field.name));
      for (std::size_t at = 0; at < texts.size(); ++at) {
        texts[at] += (texts[at].empty() ? "(" : ", ") + column[at];
      }
    }
    for (std::string& text : texts) text += ')';
    return texts;
  }
  const Type type = x.dtype().type();
  if (is_float(type)) return format_floats(as_doubles(x), type, false);
  if (is_complex(type)) {
    texts = format_floats(as_doubles(real(x)), real_type(type), false);
    Texts parts = format_floats(as_doubles(imag(x)), real_type(type), true);
    for (std::size_t at = 0; at < texts.size(); ++at) {
      texts[at] += parts[at].insert(parts[at].find_last_not_of(' ') + 1, "j");
    }
    return texts;
  }
  std::ranges::transform(astype(x, uint64).to_vector<std::uint64_t>(), texts.begin(),
                         [&](Bits bits) -> std::string {
                           if (type == boolean) return bits != 0 ? " True" : "False";
                           return format_number(is_signed(type) ? int64 : uint64, bits);
                         });
  align_right(texts);
  return texts;
}

/// As Python prints a float: with all the digits that it needs.
std::string format_alone(double value, Type type, bool keeps_point) {
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : fmt::to_string(value);
  const double largest = type == float16 ? 1e3 : type == float32 ? 1e6 : 1e16;
  const bool is_scientific = value != 0 && (std::abs(value) >= largest || std::abs(value) < 1e-4);
  std::string text = shortest(value, type, is_scientific, 24);
  const std::size_t after_point = text.find('.') + 1;
  if (after_point == text.size() && keeps_point) return text + '0';
  return after_point == text.size() || text[after_point] == 'e' ? text.erase(after_point - 1, 1) : text;
}

std::string format_single(const Array& x) {
  if (x.dtype().is_record()) {
    Texts members;
    for (const Field& field : x.dtype().fields()) members.push_back(format_single(x.field(field.name)));
    return fmt::format("({})", fmt::join(members, ", "));
  }
  const Type type = x.dtype().type();
  if (is_float(type)) return format_alone(x.item<double>(), type, true);
  if (!is_complex(type)) return type == boolean ? (x ? "True" : "False") : format_elements(x).front();
  const std::string first = format_alone(real(x).item<double>(), real_type(type), false);
  const std::string second = format_alone(imag(x).item<double>(), real_type(type), false);
  return first == "0" ? second + 'j'
                      : fmt::format("({}{}{}j)", first, second.starts_with('-') ? "" : "+", second);
}

class Printer {
 public:
  explicit Printer(Array x) : shape_(x.shape()), is_cut_(x.size() > most_shown) {
    for (int axis = 0; axis < x.ndim(); ++axis) {
      if (!is_cut(axis)) continue;
      x = concat(
          {detail::along(x, axis, slice(_, edge_items)), detail::along(x, axis, slice(-edge_items, _))},
          axis);
    }
    texts_ = format_elements(x.to(Device()));
  }

  std::string print(std::size_t axis) {
    const bool is_last = axis + 1 == shape_.size();
    Texts items;
    for (std::int64_t index = 0; index < (is_cut(axis) ? 2 * edge_items : shape_[axis]); ++index) {
      if (is_cut(axis) && index == edge_items) items.emplace_back("...");
      items.push_back(is_last ? texts_[next_++] : print(axis + 1));
    }
    const std::string indent(axis + 1, ' ');
    if (!is_last) {
      return fmt::format("[{}]", fmt::join(items, std::string(shape_.size() - axis - 1, '\n') + indent));
    }

    std::string text = "[";
    std::size_t column = indent.size();
    for (const std::string& item : items) {
      if (column > indent.size() && column + 1 + item.size() > line_width - shape_.size()) {
        text.erase(text.find_last_not_of(' ') + 1) += '\n' + indent;
        column = indent.size();
      }
      const std::string spaced = column > indent.size() ? ' ' + item : item;
      text += spaced;
      column += spaced.size();
    }
    return text + ']';
  }

 private:
  bool is_cut(std::size_t axis) const { return is_cut_ && shape_[axis] > 2 * edge_items; }

  Shape shape_;
  bool is_cut_;
  Texts texts_;
  std::size_t next_ = 0;
};

}  // namespace

std::string to_string(const Array& array) {
  if (array.size() == 0) return "[]";
  if (!detail::view_of(array).value->is_leaf()) eval(array);
  const DeviceScope here{Device()};
  return array.ndim() == 0 ? format_single(array.to(Device())) : Printer(array).print(0);
}

std::ostream& operator<<(std::ostream& output, const Array& array) { return output << to_string(array); }

}  // namespace streamfuse
