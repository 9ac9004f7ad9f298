#include "plan/work.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/settings.hpp"

namespace streamfuse::plan {

using ir::Id;
using ir::Instruction;
using ir::Op;

namespace {

/// For a loop whose length depends on the data.
constexpr double guessed_steps = 32;
/// In simple operations, for a lookup that is not next to its neighbours'.
constexpr double gather_cost = 48;
/// The same, for finding an expanded element's parent.
constexpr double parent_cost = 32;

double& count_for(Arithmetic& operations, Type type) {
  if (is_float(type)) return size_of(type) == 8 ? operations.float64 : operations.float32;
  return size_of(type) == 8 ? operations.int64 : operations.int32;
}

/// Two ops take several instructions to treat NaNs and overflow alike on every device.
double cost_of(const Instruction& each, Type operand) {
  const bool is_guarded =
      each.op == Op::min || each.op == Op::max || (each.op == Op::cast && is_integer(each.type));
  return is_float(operand) && is_guarded ? 6 : ir::info(each.op).cost;
}

/// Counts what one call of a function does. Arithmetic on constants and on indices that rise evenly is left
/// out, since compilers do it once for many elements.
class Counter {
 public:
  Counter(const ir::Function& function, const runtime::Launch& launch)
      : function_(function), launch_(launch) {}

  /// Adds that of `calls` calls.
  void add_to(Work& work, std::span<double> table_bytes, double calls) {
    Arithmetic& operations = work.operations;
    List<double> weights{calls};
    for (Id id = 0; id < function_.code.size(); ++id) {
      const Instruction& each = function_.code[id];
      is_index_.push_back(is_index(id));
      is_strided_.push_back(is_strided(each));
      if (each.op == Op::begin_loop || each.op == Op::begin_count) {
        weights.push_back(weights.back() * steps_of(id));
      }
      if (each.op == Op::end_loop) weights.pop_back();

      if (each.op == Op::load || ir::is_store(each.op)) {
        const Type word = launch_.kernel.captures.tables[each.slot()].port.word;
        table_bytes[each.slot()] += weights.back() * static_cast<double>(size_of(word));
        count_for(operations, word) +=
            weights.back() *
            (is_index_[each.operands[0]] && !is_strided_[each.operands[0]] ? 1 : gather_cost);
      } else if ((ir::is_pure(each.op) || each.op == Op::across) && !is_index_.back()) {
        ++work.instructions;
        const Type operand = function_.operand_type(each);
        count_for(operations, size_of(operand) > size_of(each.type) ? operand : each.type) +=
            weights.back() * cost_of(each, operand);
      }
    }
  }

 private:
  bool is_index(Id id) const {
    const Instruction& each = function_.code[id];
    if (each.op == Op::parameter) return id == 0 && &function_ == &launch_.kernel.body;
    if (each.op <= Op::team_size || each.op == Op::begin_count) return true;
    const bool is_linear = each.op == Op::add || each.op == Op::subtract || each.op == Op::multiply;
    const bool is_for_a_row = launch_.kernel.source == ir::Source::rows && ir::is_pure(each.op);
    return is_integer(each.type) && size_of(each.type) == 8 && (is_linear || is_for_a_row) &&
           std::ranges::all_of(each.inputs(), [&](Id input) { return is_index_[input]; });
  }

  /// Whether neighbouring lanes are far apart.
  bool is_strided(const Instruction& each) const {
    if (!ir::is_pure(each.op)) return false;
    const auto is_lane = [&](Id id) {
      return function_.code[id].is_spread() || (id == 0 && launch_.kernel.source != ir::Source::rows);
    };
    if (each.op == Op::multiply && is_lane(each.operands[0]) &&
        std::abs(known(each.operands[1]).value_or(0)) > 4) {
      return true;
    }
    return std::ranges::any_of(each.inputs(), [&](Id input) { return is_strided_[input]; });
  }

  std::optional<double> known(Id id) const {
    const Instruction& each = function_.code[id];
    if (each.op == Op::cast) return known(each.operands[0]);
    if (each.op != Op::literal && each.op != Op::constant && each.op != Op::argument) return std::nullopt;
    const Bits bits = each.op == Op::literal ? each.bits() : launch_.kernel.captures.constants[each.slot()];
    return from_bits<double>(ir::evaluate(Op::cast, each.type, Type::float64, bits));
  }

  /// From a condition such as `counter < limit`. If another may end the loop sooner, that is taken to be half
  /// way.
  std::optional<double> limit_of(Id condition) const {
    const Instruction& test = function_.code[condition];
    if (test.op == Op::bit_and) {
      const auto first = limit_of(test.operands[0]);
      const auto limit = first ? first : limit_of(test.operands[1]);
      return limit ? std::optional(*limit / 2) : std::nullopt;
    }
    const Instruction& counter = function_.code[test.operands[0]];
    if ((test.op != Op::less && test.op != Op::less_equal) || counter.op != Op::read ||
        is_float(counter.type)) {
      return std::nullopt;
    }
    const auto end = known(test.operands[1]);
    const auto first = known(function_.code[counter.operands[0]].operands[0]);
    return end ? std::optional(std::max(*end - first.value_or(0), 1.0)) : std::nullopt;
  }

  bool is_innermost(Id id) const {
    const auto code = function_.code.view();
    return code[id].op == Op::begin_count &&
           std::ranges::count(code.subspan(id, function_.region_end(id) - id), Op::begin_count,
                              &Instruction::op) == 1;
  }

  double steps_of(Id loop) const {
    const auto code = function_.code.view();
    if (code[loop].op == Op::begin_loop) {
      const auto rest = code.subspan(loop, function_.region_end(loop) - loop);
      const auto exit = std::ranges::find(rest, Op::exit_unless, &Instruction::op);
      return exit == rest.end() ? guessed_steps : limit_of(exit->operands[0]).value_or(guessed_steps);
    }
    return is_innermost(loop) ? static_cast<double>(launch_.row_size) : 1;
  }

  const ir::Function& function_;
  const runtime::Launch& launch_;
  List<bool, 256> is_index_;
  List<bool, 256> is_strided_;
};

Work::Kind kind_of(const ir::Kernel& kernel) {
  if (kernel.scatter != ir::Scatter::none) return Work::Kind::scatter;
  if (kernel.sink == ir::Sink::reduce) return Work::Kind::reduce;
  const bool scans = kernel.sink == ir::Sink::scan || kernel.source == ir::Source::expansion;
  return scans ? Work::Kind::scan : Work::Kind::map;
}

double steps_to_order(double length) { return std::log2(std::max(length, 2.0)); }

}  // namespace

Work work_of(const runtime::Launch& launch, std::span<const std::size_t> table_bytes) {
  const ir::Kernel& kernel = launch.kernel;
  const auto size = static_cast<double>(launch.size);
  Work work{.kind = kind_of(kernel),
            .elements = size * static_cast<double>(launch.row_size),
            .is_tiny = launch.size * launch.row_size < settings().interpret_below && !kernel.has_loop(),
            .waits = kernel.sink == ir::Sink::reduce || kernel.filters || kernel.may_fail()};

  List<double> looked_up(table_bytes.size(), 0.0);
  for (const ir::Function* function : kernel.functions()) {
    Counter(*function, launch).add_to(work, looked_up, size);
  }
  for (std::size_t slot = 0; slot < looked_up.size(); ++slot) {
    work.bytes += std::min(looked_up[slot], static_cast<double>(table_bytes[slot]));
  }

  if (kernel.source == ir::Source::expansion) work.operations.int32 += parent_cost * size;
  const double read = kernel.source == ir::Source::expansion ? static_cast<double>(launch.parents) : size;
  work.bytes += read * static_cast<double>(itemsize(kernel.inputs));
  work.bytes += work.kind == Work::Kind::scatter ? 8 * static_cast<double>(launch.bins)
                                                 : (kernel.filters ? kept_share : 1) * size *
                                                       static_cast<double>(itemsize(kernel.outputs));
  return work;
}

Work work_of(const runtime::KeySort& sort) {
  const auto size = static_cast<double>(sort.size);
  const auto key = static_cast<double>(size_of(sort.type));
  const double payload = sort.sorted_payload != nullptr ? static_cast<double>(sort.payload_bytes) : 0;
  const double moved =
      key + (sort.sorted != nullptr ? key : 0) + payload + (sort.payload != nullptr ? payload : 0);
  const double length = size / static_cast<double>(std::max<std::int64_t>(sort.segments, 1));
  const double words = (key + (payload > 0 ? 4 : 0)) / 4;
  // Selecting takes a few passes, and then only what is wanted is sorted.
  const double wanted = std::min(static_cast<double>(sort.end_wanted - sort.first_wanted), length);
  const double steps = std::min(steps_to_order(length), 2 + (steps_to_order(wanted) * wanted / length));
  return {.kind = Work::Kind::sort,
          .elements = size,
          .bytes = size * moved,
          .operations = {.int32 = size * steps * words},
          .length = length};
}

Work work_of(const runtime::KeySearch& search) {
  const auto queries = static_cast<double>(search.query_count);
  const auto keys = static_cast<double>(search.size);
  Work work{.kind = Work::Kind::search,
            .elements = queries,
            .bytes = ((queries + std::min(keys, queries)) * static_cast<double>(size_of(search.type))) +
                     (8 * queries),
            .length = keys};
  count_for(work.operations, search.type) = queries * steps_to_order(keys);
  return work;
}

Work work_of(const runtime::MatrixProduct& product) {
  const auto batch = static_cast<double>(product.batch);
  const auto rows = static_cast<double>(product.rows);
  const auto columns = static_cast<double>(product.columns);
  const auto depth = static_cast<double>(product.depth);
  Work work{.kind = Work::Kind::product,
            .elements = batch * rows * columns,
            .bytes = batch * ((rows * columns) + ((rows + columns) * depth)) *
                     static_cast<double>(size_of(product.type))};
  count_for(work.operations, real_type(product.type)) =
      (is_complex(product.type) ? 8 : 2) * work.elements * depth;
  return work;
}

Work work_of_transform(Type real, std::int64_t points, std::int64_t length, std::size_t passes) {
  const auto elements = static_cast<double>(points);
  Work work{.elements = elements, .bytes = 4 * elements * static_cast<double>(size_of(real) * passes)};
  count_for(work.operations, real) = 5 * elements * steps_to_order(static_cast<double>(length));
  return work;
}

Work scaled(Work work, double factor) {
  work.elements *= factor;
  work.is_tiny = work.is_tiny && work.elements < static_cast<double>(settings().interpret_below);
  work.bytes *= factor;
  for (double* count :
       {&work.operations.float32, &work.operations.float64, &work.operations.int32, &work.operations.int64}) {
    *count *= factor;
  }
  return work;
}

}  // namespace streamfuse::plan
