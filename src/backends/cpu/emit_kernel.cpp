#include "backends/cpu/emit_kernel.hpp"

#include <bit>
#include <cstddef>

#include "backends/cpu/emit_function.hpp"
#include "backends/cpu/frame.hpp"
#include "backends/cpu/jit.hpp"
#include "backends/cpu/shuffles.hpp"
#include "backends/cpu/sweep.hpp"
#include "ir/words.hpp"

namespace streamfuse::cpu {

namespace {

Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class KernelEmitter {
 public:
  KernelEmitter(const ir::Kernel& kernel, Code& code, int lanes)
      : kernel_(kernel), fold_(kernel.fold), code_(code), lanes_(lanes) {
    for (std::size_t index = 0; index < fold_.size(); ++index) {
      identity_.push_back(literal_bits(fold_.type(index), fold_.identity[index], lanes_));
    }
  }

  void emit_body() {
    if (kernel_.source == ir::Source::rows) {
      emit_rows();
      return;
    }
    const bool stores = kernel_.sink == ir::Sink::store;
    Sweep sweep(code_, lanes_, kernel_.source, kernel_.inputs,
                stores ? kernel_.outputs.view() : std::span<const ir::Port>());
    if (stores) {
      sweep.run([&](const Sweep::Step& step) { sweep.store(body(step)); });
      sweep.finish();
    } else if (kernel_.sink == ir::Sink::reduce) {
      emit_reduce(sweep);
    } else {
      emit_scan(sweep);
    }
  }

  void emit_finish() {
    if (kernel_.sink != ir::Sink::scan) return;
    Values carry;
    for (std::size_t index = 0; index < fold_.size(); ++index) {
      carry.push_back(code_.from_bits(code_.load(fold_word(index), Type::uint64), fold_.type(index)));
    }
    Sweep sweep(code_, lanes_, ir::Source::indices, scan_columns(kernel_), kernel_.outputs);
    sweep.run([&](const Sweep::Step& step) {
      Values arguments = step.words;
      for (ir::Id id = 0; id < arguments.size(); ++id) {
        arguments[id] = code_.convert(arguments[id], kernel_.finish.type(id));
      }
      const Values local(arguments.begin(), arguments.begin() + std::ssize(carry));
      std::ranges::copy(emit_function(code_, kernel_, fold_.combine, joined(carry, local), step.active),
                        arguments.begin());
      sweep.store(emit_function(code_, kernel_, kernel_.finish, arguments, step.active));
    });
    sweep.finish();
  }

 private:
  using Variables = std::vector<Variable>;

  /// `make(member)` for each member of the fold.
  auto each_member(const auto& make) {
    std::vector<decltype(make(0))> members;
    members.reserve(fold_.size());
    for (std::size_t index = 0; index < fold_.size(); ++index) members.push_back(make(index));
    return members;
  }

  Variables accumulator() {
    return each_member([&](auto at) { return code_.variable(identity_[at]); });
  }
  Values get(const Variables& variables) {
    return each_member([&](auto at) { return code_.get(variables[at]); });
  }

  void set(const Variables& variables, const Values& values) {
    for (std::size_t index = 0; index < values.size(); ++index) code_.set(variables[index], values[index]);
  }

  Values shuffle(const Values& a, const Values& b, const auto& lane_from) {
    return each_member([&](auto at) { return code_.shuffle(a[at], b[at], lanes_, lane_from); });
  }

  Values combine(const Values& a, const Values& b) {
    return emit_function(code_, kernel_, fold_.combine, joined(a, b), literal(Type::boolean, true, lanes_));
  }

  /// Two vectors of consecutive partial results become one, still in order.
  Values combine_neighbours(const Values& a, const Values& b) {
    const Values even = shuffle(a, b, [](int lane) { return 2 * lane; });
    return combine(even, shuffle(a, b, [](int lane) { return (2 * lane) + 1; }));
  }

  Values body(const Sweep::Step& step) {
    return emit_function(code_, kernel_, kernel_.body, joined({step.index}, step.words), step.active);
  }

  void emit_rows() {
    const Value first = code_.frame_number(offsetof(Frame, first));
    const Value end = code_.binary("add", first, code_.frame_number(offsetof(Frame, count)));
    const Variable row = code_.variable(first);
    Appender appender(code_, kernel_);
    code_.repeat_while([&] { return code_.binary("icmp slt", code_.get(row), end); },
                       [&] {
                         emit_function(code_, kernel_, kernel_.body, {code_.get(row)},
                                       literal(Type::boolean, true, lanes_), &appender);
                         code_.set(row, code_.binary("add", code_.get(row), 1));
                       });
    appender.flush();
  }

  Values operand(const Values& results, const Value& active) {
    return each_member([&](auto at) {
      return code_.select(active, results[at + (kernel_.filters ? 1 : 0)], identity_[at]);
    });
  }

  Pointer fold_word(std::size_t index) {
    return code_.offset(code_.frame_pointer(offsetof(Frame, fold)), index * sizeof(Bits));
  }

  void report_total(const Values& total) {
    for (std::size_t index = 0; index < total.size(); ++index) {
      code_.store(fold_word(index), code_.to_bits(code_.extract(total[index], literal(Type::int32, 0))));
    }
  }

  /// Short runs are merged as a binary counter carries, which makes a float sum pairwise and keeps
  /// any operator's order at about one combine for each vector.
  void emit_reduce(Sweep& sweep) {
    constexpr int run_length = 32;
    constexpr std::size_t most_levels = 56;
    const Variables partial = accumulator();
    const auto stride = [&](std::size_t at) { return lanes_ * size_of(fold_.type(at)); };
    const auto stack = each_member([&](auto at) { return code_.stack_memory(most_levels * stride(at)); });
    const Variable depth = code_.variable(literal(Type::int64, 0));
    const Variable runs = code_.variable(literal(Type::int64, 0));
    const auto top = [&](std::size_t at) { return code_.offset(stack[at], code_.get(depth), stride(at)); };

    code_.repeat_while([&] { return sweep.is_unfinished(); },
                       [&] {
                         set(partial, identity_);
                         const auto add_vector = [&](const Sweep::Step& step) {
                           const Values next = operand(body(step), step.active);
                           set(partial, fold_.commutative ? combine(get(partial), next) : next);
                         };
                         sweep.run(add_vector, fold_.commutative ? run_length : 1);

                         const Value done = code_.binary("add", code_.get(runs), 1);
                         code_.set(runs, done);
                         const Value unmerged = code_.binary("sub", code_.intrinsic("ctpop", {done}), 1);
                         const Value target = code_.select(sweep.is_unfinished(), unmerged, like(done, 0));
                         code_.repeat_while(
                             [&] { return code_.binary("icmp sgt", code_.get(depth), target); },
                             [&] {
                               code_.set(depth, code_.binary("sub", code_.get(depth), 1));
                               const Values earlier = each_member(
                                   [&](auto at) { return code_.load(top(at), fold_.type(at), lanes_); });
                               set(partial, fold_.commutative ? combine(earlier, get(partial))
                                                              : combine_neighbours(earlier, get(partial)));
                             });
                         for (std::size_t at = 0; at < fold_.size(); ++at) {
                           code_.store(top(at), code_.get(partial[at]));
                         }
                         code_.set(depth, code_.binary("add", code_.get(depth), 1));
                       });

    const Variable width = code_.variable(literal(Type::int32, lanes_));
    code_.repeat_while([&] { return code_.binary("icmp sgt", code_.get(width), 1); },
                       [&] {
                         set(partial, combine_neighbours(get(partial), identity_));
                         code_.set(width, code_.binary("lshr", code_.get(width), 1));
                       });
    report_total(get(partial));
  }

  /// The prefixes of a vector's lanes. `carry` has the earlier vectors' total in every lane.
  Values scan_lanes(Values running, const Variables& carry) {
    const auto shifted = [&](const Values& fill, int distance) {
      return shuffle(fill, running, [&](int lane) { return lanes_ + lane - distance; });
    };
    for (int distance = 1; distance < lanes_; distance *= 2) {
      running = combine(shifted(identity_, distance), running);
    }
    const Values before = get(carry);
    running = combine(before, running);
    set(carry, shuffle(running, running, [&](int) { return lanes_ - 1; }));
    return kernel_.inclusive ? running : shifted(before, 1);
  }

  void emit_scan(Sweep& sweep) {
    const Variables carry = accumulator();
    const Variable kept = code_.variable(literal(Type::int64, 0));
    sweep.run([&](const Sweep::Step& step) {
      const Values results = body(step);
      const Values values(results.end() - std::ssize(kernel_.values()), results.end());
      const Values columns = joined(scan_lanes(operand(results, step.active), carry), values);
      const Value keep = kernel_.filters ? code_.binary("and", results.front(), step.active) : step.active;
      const Value indices = kernel_.filters ? compaction_indices(code_, keep) : Value();
      for (std::size_t at = 0; at < columns.size(); ++at) {
        const Pointer to = code_.offset(code_.frame_pointer(offsetof(Frame, outputs), at), code_.get(kept),
                                        size_of(columns[at].type));
        code_.store(to, kernel_.filters ? permute(code_, columns[at], indices) : columns[at]);
      }
      code_.set(kept, code_.binary("add", code_.get(kept),
                                   kernel_.filters ? code_.count_set(keep) : literal(Type::int64, lanes_)));
    });
    code_.set_frame_number(offsetof(Frame, kept),
                           kernel_.filters ? code_.get(kept) : code_.frame_number(offsetof(Frame, count)));
    report_total(get(carry));
  }

  const ir::Kernel& kernel_;
  const ir::Fold& fold_;
  Code& code_;
  int lanes_;
  Values identity_;
};

}  // namespace

/// Scans and expansions permute within one register. Other loops take several at a time when they
/// would otherwise wait on their own results, and are not so long that compiling would suffer.
int choose_lanes(const ir::Kernel& kernel, const Isa& isa) {
  if (kernel.rows != ir::RowCode::vector) return 1;
  if (kernel.sink == ir::Sink::scan || kernel.source == ir::Source::expansion) return isa.lanes;
  if (kernel.has_loop()) return 2 * isa.lanes;
  if (kernel.source == ir::Source::rows) {
    if (kernel.spread < 64 || kernel.body.code.size() > 400) return isa.lanes;
    return (kernel.spread >= 256 && isa.kind == IsaKind::avx512 ? 4 : 2) * isa.lanes;
  }
  const bool is_narrow = kernel.fold.size() <= 2 && itemsize(kernel.inputs) + itemsize(kernel.outputs) <= 48;
  if (!is_narrow || kernel.body.code.size() > 256) return isa.lanes;
  if (kernel.cost() >= 64 && isa.kind == IsaKind::avx512) return 4 * isa.lanes;
  return kernel.cost() >= 24 || kernel.fold.commutative ? 2 * isa.lanes : isa.lanes;
}

std::vector<ir::Port> scan_columns(const ir::Kernel& kernel) {
  std::vector<ir::Port> columns(kernel.finish.parameter_count);
  for (ir::Id id = 0; id < columns.size(); ++id) columns[id] = ir::port_for(kernel.finish.type(id));
  return columns;
}

std::string emit_kernel(const ir::Kernel& kernel, const Isa& isa, int lanes) {
  std::set<std::string> globals;
  Code body(isa, globals);
  Code finish(isa, globals);
  KernelEmitter(kernel, body, lanes).emit_body();
  KernelEmitter(kernel, finish, lanes).emit_finish();
  return fmt::format("{}\n{}{}", fmt::join(globals, "\n"), body.definition(entry_names[0]),
                     finish.definition(entry_names[1]));
}

}  // namespace streamfuse::cpu
