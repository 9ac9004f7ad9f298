// Interval arithmetic over a kernel's integers. A double holds any real position exactly.
#include "plan/reach.hpp"

#include <algorithm>
#include <cmath>

namespace streamfuse::plan {

using ir::Id;
using ir::Instruction;
using ir::Op;

namespace {

constexpr double largest_exact = 0x1p53;

struct Interval {
  double low = -largest_exact;
  double high = largest_exact;

  bool is_known() const { return low > -largest_exact && high < largest_exact; }
};

Interval spanning(std::initializer_list<double> corners) { return {std::min(corners), std::max(corners)}; }

Interval remainder_of(const Interval& a, const Interval& b) {
  if (a.low < 0 || b.low != b.high || b.low < 1) return {};
  const Interval rest{std::fmod(a.low, b.low), std::fmod(a.high, b.low)};
  return a.high - a.low < b.low && rest.low <= rest.high ? rest : Interval{0, b.low - 1};
}

class Bounder {
 public:
  Bounder(const ir::Kernel& kernel, const ir::Function& function, const Interval& index)
      : kernel_(kernel), code_(function.code.view()) {
    for (Id id = 0; id < code_.size(); ++id) {
      const bool is_index = id == 0 && &function == &kernel.body;
      bounds_.push_back(is_integer(code_[id].type)
                            ? without_wrapping(is_index ? index : bound(code_[id]), code_[id].type)
                            : Interval());
    }
  }

  const Interval& operator[](Id id) const { return bounds_[id]; }

 private:
  static double number(Type type, Bits bits) {
    return from_bits<double>(ir::evaluate(Op::cast, type, Type::float64, bits));
  }

  static Interval without_wrapping(const Interval& value, Type type) {
    const bool fits = value.is_known() && value.low >= number(type, lowest_of(type)) &&
                      value.high <= number(type, highest_of(type));
    return fits ? value : Interval();
  }

  /// The divisor, if it is `a - a / b * b`.
  const Interval* modulus_of(const Instruction& difference) const {
    const Instruction& product = code_[difference.operands[1]];
    if (product.op != Op::multiply) return nullptr;
    const Instruction& quotient = code_[product.operands[0]];
    const bool matches = quotient.op == Op::divide && quotient.operands[0] == difference.operands[0] &&
                         quotient.operands[1] == product.operands[1];
    return matches ? &bounds_[product.operands[1]] : nullptr;
  }

  Interval bound(const Instruction& each) const {
    if (each.op == Op::team_size) return {1, 1024};
    if (each.op == Op::literal || each.op == Op::constant || each.op == Op::argument) {
      return spanning({number(
          each.type, each.op == Op::literal ? each.bits() : kernel_.captures.constants[each.slot()])});
    }
    const auto inputs = each.inputs();
    if (inputs.empty() || !std::ranges::all_of(inputs, [&](Id id) { return bounds_[id].is_known(); })) {
      return {};
    }
    return combine(each, bounds_[inputs.front()], bounds_[inputs.back()]);
  }

  Interval combine(const Instruction& each, const Interval& a, const Interval& b) const {
    switch (each.op) {
      case Op::cast: return a;
      case Op::begin_count: return {a.low, std::max(a.low, b.high - 1)};
      case Op::add: return {a.low + b.low, a.high + b.high};
      case Op::subtract: {
        const Interval* const modulus = modulus_of(each);
        return modulus != nullptr ? remainder_of(a, *modulus) : Interval{a.low - b.high, a.high - b.low};
      }
      case Op::multiply: return spanning({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
      case Op::divide:
        if (b.low < 1) return {};
        return spanning({std::trunc(a.low / b.low), std::trunc(a.low / b.high), std::trunc(a.high / b.low),
                         std::trunc(a.high / b.high)});
      case Op::remainder: return remainder_of(a, b);
      case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
      case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
      default: return {};
    }
  }

  const ir::Kernel& kernel_;
  std::span<const Instruction> code_;
  std::vector<Interval> bounds_;
};

}  // namespace

List<Reach, 4> reach_of(const ir::Kernel& kernel, std::int64_t first, std::int64_t end,
                        std::span<const std::int64_t> lengths) {
  List<Reach, 4> reaches;
  for (const std::int64_t length : lengths) reaches.push_back({length, 0});
  for (const ir::Function* function : kernel.functions()) {
    const Bounder bounds(kernel, *function, {static_cast<double>(first), static_cast<double>(end - 1)});
    for (const Instruction& each : function->code) {
      if (each.op != Op::load && !ir::is_store(each.op)) continue;
      // A store counts words.
      const std::int64_t width = each.op == Op::load ? 1 : kernel.captures.tables[each.slot()].port.width;
      const auto element = [&](double position) {
        return std::clamp<std::int64_t>(std::llround(position) / width, 0,
                                        std::max<std::int64_t>(lengths[each.slot()] - 1, 0));
      };
      Reach& reach = reaches[each.slot()];
      reach.first = std::min(reach.first, element(bounds[each.operands[0]].low));
      reach.end =
          std::min(std::max(reach.end, element(bounds[each.operands[0]].high) + 1), lengths[each.slot()]);
      reach.is_written |= each.op != Op::load;
    }
  }
  for (Reach& reach : reaches) reach.first = std::min(reach.first, reach.end);
  return reaches;
}

}  // namespace streamfuse::plan
