#include "backends/gpu/emit_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "backends/gpu/emit_function.hpp"
#include "base/fail.hpp"
#include "embedded.hpp"
#include "ir/builder.hpp"
#include "ir/lower.hpp"
#include "ir/needs.hpp"

namespace streamfuse::gpu {

using ir::Instruction;
using ir::Op;
using ir::Sink;
using Strings = std::vector<std::string>;

namespace {

constexpr std::size_t fixed_arguments = 6;
constexpr std::size_t most_scatter_cells = 8192;

void check_features(const ir::Kernel& kernel, const Target& target) {
  const ir::Needs needs = ir::needs_of(kernel);
  if (!target.has_float64 && needs.float64) {
    fail(ErrorKind::device,
         "this device has no fp64, and the kernel uses double; use float, or another device");
  }
  if (!target.has_wide_atomics && needs.wide_atomics) {
    fail(ErrorKind::device,
         "this device has no int64-atomics, which 64-bit distances need; use float32 weights, or another "
         "device");
  }
  const auto refuse = [](std::string_view feature) {
    fail(ErrorKind::device,
         "this device has no {} in float32, so its results would differ from other devices'; open an "
         "sf::fast_math() scope to accept that",
         feature);
  };
  if (!target.has_subnormals && needs.subnormals) refuse("subnormals");
  if (!target.has_exact_division && !target.has_float64 && needs.exact_division) refuse("exact-division");
}

/// `describe(index)` for each index below `count`.
Strings each(std::size_t count, const auto& describe) {
  Strings items(count);
  for (std::size_t index = 0; index < count; ++index) items[index] = describe(index);
  return items;
}

Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Emitter {
 public:
  Emitter(const ir::Kernel& kernel, const Target& target, const Tiling& tiling)
      : kernel_(kernel), target_(target), tiling_(tiling) {}

  Source emit() {
    choose_constants();
    define_switches();
    define_lists();
    source_.text += target_.prelude;
    source_.text += embedded::types;
    if (kernel_.source == ir::Source::rows) {
      add_rows();
      return source_;
    }
    if (kernel_.fold.size() > 0) define_fold();
    define_body();
    if (kernel_.sink != Sink::reduce) define_finish();
    add_skeletons();
    return source_;
  }

 private:
  bool scatters() const { return kernel_.scatter != ir::Scatter::none; }

  void define(std::string_view name, const auto& value) {
    source_.text += fmt::format("#define SF_{} {}\n", name, value);
  }
  void define(std::string_view name, bool value) { define(name, static_cast<int>(value)); }

  void define_list(std::string_view name, const Strings& items) {
    const auto calls = each(items.size(), [&](auto index) { return fmt::format("X({})", items[index]); });
    define(fmt::format("{}(X)", name), fmt::to_string(fmt::join(calls, " ")));
  }

  void define_function(std::string_view signature, const std::string& body) {
    source_.text += fmt::format("SF_FUNCTION {} {{\n{}}}\n", signature, body);
  }

  void choose_constants() {
    std::set<std::uint32_t> slots;
    for (const ir::Function* function : kernel_.functions()) {
      for (const Instruction& instruction : function->code) {
        if (instruction.op == Op::argument) slots.insert(instruction.slot());
      }
    }
    const std::size_t buffers =
        kernel_.inputs.size() + kernel_.captures.tables.size() + kernel_.outputs.size();
    if (fixed_arguments + buffers >= target_.most_arguments) {
      fail(
          ErrorKind::device,
          "a kernel on this device may use {} inputs and tables, but this one has {}; split it with to_array",
          target_.most_arguments - fixed_arguments - 1 - kernel_.outputs.size(),
          buffers - kernel_.outputs.size());
    }
    source_.has_constant_buffer = fixed_arguments + buffers + slots.size() > target_.most_arguments;
    if (!source_.has_constant_buffer) source_.constant_slots.assign(slots.begin(), slots.end());
    define("CONSTANT(slot)",
           source_.has_constant_buffer ? "launch->constants[slot]" : "launch->constant##slot");
  }

  void define_switches() {
    const bool commutes = kernel_.fold.size() == 0 || kernel_.fold.commutative;
    define("GROUP", tiling_.group);
    define("TEAM", tiling_.team);
    define("PACK", tiling_.pack);
    define("PACKS", tiling_.packs);
    define("LOG_ITEMS", std::countr_zero(static_cast<unsigned>(tiling_.items())));
    define("LIGHT", tiling_.is_light);
    define("RESIDENT_GROUPS", tiling_.is_light && total_bytes(kernel_) <= 16 ? resident_groups : 1);
    define("UNROLLS", !target_.is_serial);
    define("STRIPED", kernel_.sink != Sink::scan && commutes);
    define("FAST_MATH", kernel_.fast_math);
    define("USES_FLOAT64", ir::needs_of(kernel_).float64);
    define("USES_WIDE_ATOMICS", ir::needs_of(kernel_).wide_atomics);
    define("EXPANDS", kernel_.source == ir::Source::expansion);
    define("READS", !kernel_.inputs.empty());
    define("WRITES", !kernel_.outputs.empty());
    define("ROW_TEAMS", kernel_.source == ir::Source::rows);
    define("FILTERS", kernel_.filters);
    define("FOLDS", kernel_.fold.size() > 0);
    define("COMMUTES", commutes);
    define("ROUNDS", fold_rounds(kernel_));
    define("INCLUSIVE", kernel_.inclusive);
    define("HARMLESS_FINISH", kernel_.finish.is_harmless());
    define("FAULT", Control::fault);
    define("TICKET", Control::ticket);
    define("KEPT", Control::kept);
    define("RESULTS", Control::results);
    define("WORKSPACE", Control::workspace(kernel_));
  }

  void define_lists() {
    const auto pointers = [](std::string_view name, std::string_view qualifier,
                             std::span<const ir::Port> ports) {
      return each(ports.size(), [&](auto at) {
        return fmt::format("{}SF_GLOBAL {}*, {}{}", qualifier, type_name(ports[at].word), name, at);
      });
    };
    std::vector<ir::Port> tables;
    for (const ir::Table& table : kernel_.captures.tables) tables.push_back(table.port);
    const auto& slots = source_.constant_slots;
    const Strings constants =
        source_.has_constant_buffer
            ? Strings{"const SF_GLOBAL u64*, constants"}
            : each(slots.size(), [&](auto at) { return fmt::format("u64, constant{}", slots[at]); });
    define_list("ARGUMENTS",
                Strings{"SF_GLOBAL u64*, control", "SF_GLOBAL i64*, first_parents"} +
                    pointers("input", "const ", kernel_.inputs) +
                    pointers("table", kernel_.source == ir::Source::rows ? "" : "const ", tables) +
                    pointers("output", "", kernel_.outputs) + constants +
                    Strings(scatters() ? 1 : 0, "i64, bins") +
                    Strings{"i64, parents", "i64, tiles_per_group"});

    const auto layouts = [&](std::string_view name, std::span<const ir::Port> ports) {
      return each(ports.size(), [&](auto at) {
        return fmt::format("{}{}, {}, {}, {}", name, at, type_name(ports[at].word), ports[at].width,
                           std::gcd(tiling_.pack * ports[at].itemsize(), 16));
      });
    };
    define_list("INPUTS", layouts("input", kernel_.inputs));
    define_list("OUTPUTS", layouts("output", kernel_.outputs));

    const auto members = [&](std::span<const ir::Id> ids) {
      return each(ids.size(),
                  [&](auto at) { return fmt::format("{}, m{}", type_name(kernel_.body.type(ids[at])), at); });
    };
    define_list("FOLD", members(kernel_.operand()));
    define_list("VALUES", members(kernel_.values()));
  }

  static Strings members_of(std::string_view owner, std::size_t count) {
    return each(count, [&](auto at) { return fmt::format("{}.m{}", owner, at); });
  }

  Strings members_of_element(const std::string& element) const {
    return members_of(element + ".fold", kernel_.fold.size()) + members_of(element, kernel_.values().size());
  }

  static Strings words_of(std::string_view prefix, std::span<const ir::Port> ports) {
    Strings words;
    for (std::size_t port = 0; port < ports.size(); ++port) {
      words = std::move(words) +
              each(ports[port].width, [&](auto word) { return fmt::format("{}{}[{}]", prefix, port, word); });
    }
    return words;
  }

  void define_fold() {
    const ir::Fold& fold = kernel_.fold;
    const auto identity =
        each(fold.size(), [&](auto at) { return literal(fold.type(at), fold.identity[at]); });
    define_function("Fold sf_identity(void)", fmt::format("  const Fold result = {{{}}};\n  return result;\n",
                                                          fmt::join(identity, ", ")));
    define_function(
        "Fold sf_combine(const Launch* launch, Fold a, Fold b)",
        "  Fold result = a;\n" + emit_statements(kernel_, fold.combine,
                                                 members_of("a", fold.size()) + members_of("b", fold.size()),
                                                 members_of("result", fold.size())));
    const auto writes = each(fold.size(), [&](auto at) {
      return fmt::format("  words[{} * stride] = {};\n", at,
                         to_bits(fold.type(at), fmt::format("fold.m{}", at)));
    });
    define_function("void sf_write_fold(Fold fold, SF_GLOBAL u64* words, i64 stride)",
                    fmt::to_string(fmt::join(writes, "")));
  }

  void define_body() {
    define_function("Element sf_blank(void)",
                    fmt::format("  Element result = {{0}};\n{}  return result;\n",
                                kernel_.fold.size() > 0 ? "  result.fold = sf_identity();\n" : ""));
    define_function(
        "Element sf_body(const Launch* launch, i64 index, Input input)",
        "  Element result = sf_blank();\n" +
            emit_statements(kernel_, kernel_.body, Strings{"index"} + words_of("input.input", kernel_.inputs),
                            Strings(kernel_.filters ? 1 : 0, "result.keep") + members_of_element("result")));
  }

  /// For a store, the body's values are already the outputs' words.
  void define_finish() {
    ir::Function finish = kernel_.finish;
    if (kernel_.sink == Sink::store) {
      for (const ir::Id value : kernel_.values()) {
        finish.results.push_back(ir::Builder(finish).parameter(kernel_.body.type(value)));
      }
    }
    define_function(
        "Output sf_finish(const Launch* launch, Element element)",
        "  Output result = {0};\n" + emit_statements(kernel_, finish, members_of_element("element"),
                                                     words_of("result.output", kernel_.outputs)));
  }

  void add_rows() {
    source_.text += embedded::rows;
    define_function("int sf_row(const Launch* launch, SF_LOCAL u64* cells, i64 row, int is_live)",
                    "  const int result = 0;\n" + emit_statements(kernel_, kernel_.body, Strings{"row"}, {}));
    source_.entries.emplace_back("sf_rows");
  }

  void add_skeletons() {
    const auto add = [&](std::string_view text, const char* entry = nullptr) {
      source_.text += text;
      if (entry != nullptr) source_.entries.emplace_back(entry);
    };
    add(embedded::tile, kernel_.source == ir::Source::expansion ? "sf_partition" : nullptr);
    if (scatters()) {
      define("SCATTER_COUNT", kernel_.scatter == ir::Scatter::count);
      define("SCATTER_MAX", kernel_.scatter == ir::Scatter::max);
      define("CELLS", std::min(most_scatter_cells, (target_.local_bytes - 256) / 4));
      add(embedded::scatter, "sf_scatter");
      return;
    }
    if (kernel_.sink == Sink::store) {
      add(embedded::store, "sf_store");
      return;
    }
    add(embedded::total);
    if (kernel_.sink == Sink::reduce || !target_.has_warps) add(embedded::reduce, "sf_reduce");
    if (kernel_.sink == Sink::reduce) return;
    if (tiling_.group == 1) {
      add(embedded::serial_scan, "sf_scan");
      return;
    }
    add(embedded::scan);
    add(target_.has_warps ? embedded::look_back_scan : embedded::two_pass_scan, "sf_scan");
  }

  const ir::Kernel& kernel_;
  const Target& target_;
  const Tiling& tiling_;
  Source source_;
};

}  // namespace

Source emit_kernel(const ir::Kernel& kernel, const Target& target, const Tiling& tiling) {
  check_features(kernel, target);
  const ir::Lowering lowering{.polynomials = target.is_serial,
                              .widen_float32_division = !target.has_exact_division && !kernel.fast_math};
  return Emitter(ir::lower(kernel, lowering), target, tiling).emit();
}

Source wrap_source(const std::string& text, const std::vector<std::string>& entries, const Target& target,
                   int group_size) {
  return {
      fmt::format(
          "#define SF_GROUP {}\n#define SF_RESIDENT_GROUPS 1\n#define SF_USES_FLOAT64 {:d}\n{}\n#line 1\n{}",
          group_size, target.has_float64, target.prelude, text),
      entries,
      {}};
}

}  // namespace streamfuse::gpu
