// A pass is written as a kernel of rows, since a butterfly has many results and an array expression has one.
#include "fft/pass.hpp"

#include <map>

#include "fft/butterfly.hpp"
#include "ir/words.hpp"
#include "runtime/counters.hpp"

namespace streamfuse::fft {
namespace {

using ir::Complex;
using ir::Expr;
using ir::Op;

/// Of the first loop, a team takes this much: enough to pay for finding its place, and on a GPU little enough
/// to leave work for every thread.
std::int64_t piece_for(const runtime::Device& device) { return device.is_host() ? 256 : 64; }

/// All that a kernel's code depends on. Everything else is an argument.
struct Variant {
  Variant(const Pass& pass, const runtime::Device& device)
      : type(pass.type),
        radix(pass.radix),
        input_step(if_short(pass.loops.front().input_step)),
        output_step(if_short(pass.loops.front().output_step)),
        has_twiddles(pass.twiddles != nullptr),
        twiddles_vary(has_twiddles && pass.loops.front().twiddle_step != 0),
        spread(device.is_host() ? 16 : 64) {}

  /// Lanes that are known to be this near move whole vectors. Other steps are 0 here.
  static int if_short(std::int64_t step) { return step <= 2 ? static_cast<int>(step) : 0; }

  Type type;
  int radix;
  int input_step;
  int output_step;
  bool has_twiddles;
  bool twiddles_vary;
  int spread;

  auto operator<=>(const Variant&) const = default;
};

enum Table : std::uint8_t { input_table, output_table, twiddle_table };

/// In the order that `Writer` takes them.
List<Bits> arguments_of(const Pass& pass, std::int64_t piece) {
  List<Bits> arguments;
  const auto add = [&](auto... values) { (arguments.push_back(static_cast<Bits>(values)), ...); };
  for (const Loop& loop : pass.loops) add(loop.extent, loop.input_step, loop.output_step, loop.twiddle_step);
  for (const Side& side : {pass.input, pass.output}) add(side.real, side.imaginary, side.point_step);
  add(pass.twiddle_row, bits_as(pass.type, pass.scale), piece, divide_up(pass.loops.front().extent, piece));
  return arguments;
}

class Writer {
 public:
  Writer(const Variant& variant, ir::Kernel& kernel)
      : variant_(variant), captures_(kernel.captures), builder_(kernel.body) {}

  void write() {
    const Expr row{builder_, builder_.parameter(int64)};
    const LoopArguments lanes = next_loop();
    const LoopArguments middle = next_loop();
    const LoopArguments outer = next_loop();
    const SideArguments input = next_side();
    const SideArguments output = next_side();
    const Expr twiddle_row = next();
    const Expr scale = next().cast(unsigned_like(variant_.type)).bit_cast(variant_.type);
    const Expr piece = next();
    const Expr pieces = next();

    // Where the lanes are far apart, the middle loop uses the rest of their cache lines, so it runs first.
    const bool is_across_grain = variant_.input_step == 0;
    const auto [rest, fastest] = divided(row, is_across_grain ? middle.extent : pieces);
    const auto [outer_index, second] = divided(rest, is_across_grain ? pieces : middle.extent);
    const Expr middle_index = is_across_grain ? fastest : second;
    const Expr first = (is_across_grain ? second : fastest) * piece;
    const auto start = [&](Expr LoopArguments::* step) {
      const Expr within = middle_index * middle.*step;
      return within + (outer_index * outer.*step);
    };
    const Expr input_start = start(&LoopArguments::input_step);
    const Expr output_start = start(&LoopArguments::output_step);
    const Expr twiddle_start = start(&LoopArguments::twiddle_step);

    const Expr end = (first + piece).apply(Op::min, lanes.extent);
    const Expr lane{builder_,
                    builder_.add({.op = Op::begin_count, .type = int64, .operands = {first.id, end.id, 1}})};
    const auto moved = [&](int known, const Expr& step) { return known == 0 ? lane * step : lane * known; };
    const Points terms = butterfly(load(input, input_start + moved(variant_.input_step, lanes.input_step)));
    const Expr column = variant_.twiddles_vary ? twiddle_start + lane : twiddle_start;
    store(output, output_start + moved(variant_.output_step, lanes.output_step),
          variant_.has_twiddles ? twiddled(terms, column, twiddle_row) : scaled(terms, scale));
    builder_.apply(Op::end_loop);
  }

 private:
  struct LoopArguments {
    Expr extent;
    Expr input_step;
    Expr output_step;
    Expr twiddle_step;
  };
  struct SideArguments {
    Expr real;
    Expr imaginary;
    Expr point_step;
  };

  Expr next() { return {builder_, builder_.argument(0, captures_)}; }
  LoopArguments next_loop() { return {next(), next(), next(), next()}; }
  SideArguments next_side() { return {next(), next(), next()}; }

  /// The quotient and the remainder.
  static std::pair<Expr, Expr> divided(const Expr& number, const Expr& divisor) {
    const Expr wide = number.cast(uint64);
    const Expr quotient = (wide / divisor.cast(uint64)).cast(int64);
    return {quotient, number - (quotient * divisor)};
  }

  Expr load(Table table, const Expr& place) {
    return {builder_,
            builder_.add({.op = Op::load, .type = variant_.type, .operands = {place.id, 0, table}})};
  }

  Points load(const SideArguments& side, const Expr& first) {
    Points points;
    for (int point = 0; point < variant_.radix; ++point) {
      const Expr place = first + (side.point_step * point);
      points.push_back({load(input_table, place + side.real), load(input_table, place + side.imaginary)});
    }
    return points;
  }

  void store(const SideArguments& side, const Expr& first, const Points& terms) {
    for (int term = 0; term < variant_.radix; ++term) {
      const Expr place = first + (side.point_step * term);
      builder_.add({.op = Op::store, .operands = {(place + side.real).id, terms[term].re.id, output_table}});
      builder_.add(
          {.op = Op::store, .operands = {(place + side.imaginary).id, terms[term].im.id, output_table}});
    }
  }

  Points twiddled(const Points& terms, const Expr& column, const Expr& row) {
    Points products{terms.front()};
    for (int term = 1; term < variant_.radix; ++term) {
      const Expr place = column + (row * ((2 * term) - 2));
      products.push_back(terms[term] * Complex{load(twiddle_table, place), load(twiddle_table, place + row)});
    }
    return products;
  }

  static Points scaled(const Points& terms, const Expr& scale) {
    Points products;
    for (const Complex& term : terms) products.push_back(term.scaled(scale));
    return products;
  }

  const Variant& variant_;
  ir::Captures& captures_;
  ir::Builder builder_;
};

/// Writing a kernel takes longer than running it on thousands of points, so they are kept.
ir::Kernel& kernel_for(const Variant& variant) {
  static auto& kernels = *new std::map<Variant, ir::Kernel>;
  if (const auto found = kernels.find(variant); found != kernels.end()) return found->second;
  ir::Kernel kernel;
  kernel.source = ir::Source::rows;
  kernel.spread = variant.spread;
  kernel.captures.tables.assign(variant.has_twiddles ? 3 : 2, {nullptr, ir::port_for(variant.type)});
  Writer(variant, kernel).write();
  return kernels.emplace(variant, std::move(kernel)).first->second;
}

}  // namespace

void run(const Pass& pass, runtime::Device& device) {
  const auto& [lanes, middle, outer] = pass.loops;
  const std::int64_t piece = piece_for(device);
  ir::Kernel& kernel = kernel_for({pass, device});
  kernel.captures.constants = arguments_of(pass, piece);
  const std::array tables{pass.input.buffer, pass.output.buffer, pass.twiddles};
  runtime::tally.launches.fetch_add(1, std::memory_order_relaxed);
  device.run({.kernel = kernel,
              .size = divide_up(lanes.extent, piece) * middle.extent * outer.extent,
              .tables = std::span(tables).first(kernel.captures.tables.size()),
              .row_size = std::min(lanes.extent, piece) * pass.radix});
}

}  // namespace streamfuse::fft
