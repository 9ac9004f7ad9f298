#include "ir/interpreter.hpp"

#include <algorithm>
#include <cstring>

#include "base/float_mode.hpp"

namespace streamfuse::ir {

namespace {

/// One call of a function. The register of an instruction that closes a region is its lanes' mask.
/// For a kernel of rows, each lane is a team of one.
class Activation {
 public:
  Activation(const Function& function, const Captures& captures, std::span<void* const> tables,
             std::size_t lanes)
      : function_(function), captures_(captures), tables_(tables), registers_(function.code.size(), lanes) {}

  Bits* operator[](Id id) { return registers_[id]; }

  void run() {
    for (Id id = function_.parameter_count; id < function_.code.size(); ++id) {
      const Instruction& instruction = function_.code[id];
      if (is_pure(instruction.op)) {
        const auto [a, b, c] = instruction.operands;
        evaluator(instruction.op, function_.operand_type(instruction), instruction.type)(
            registers_[a], registers_[b], registers_[c], registers_[id], registers_.size());
      } else {
        id = step(instruction, id);
      }
    }
  }

 private:
  struct Region {
    Id opener;
    Id closer;
  };

  /// Tells whether a lane is. It copies what it reads, since any store to a register might alias a member.
  auto activity() const {
    return [mask = open_.empty() ? nullptr : registers_[open_.back().closer]](std::size_t lane) {
      return mask == nullptr || mask[lane] != 0;
    };
  }

  void set(Id id, auto value_of_lane) {
    Bits* const values = registers_[id];
    for (std::size_t lane = 0, lanes = registers_.size(); lane < lanes; ++lane) {
      values[lane] = value_of_lane(lane);
    }
  }

  void fill(Id id, Bits bits) { std::fill_n(registers_[id], registers_.size(), bits); }
  void copy(Id id, Id from) { std::copy_n(registers_[from], registers_.size(), registers_[id]); }

  void open(Id id) {
    const Id closer = function_.region_end(id);
    set(closer, [is_active = activity()](auto lane) { return static_cast<Bits>(is_active(lane)); });
    open_.push_back({id, closer});
  }

  /// Drops the innermost region's lanes that fail. Returns `id`, or the region's end if none is left.
  Id narrow(Id id, const auto& passes) {
    const Id closer = open_.back().closer;
    set(closer, [&, is_active = activity()](auto lane) {
      return static_cast<Bits>(is_active(lane) && passes(lane));
    });
    if (std::count(registers_[closer], registers_[closer + 1], 1) > 0) return id;
    open_.pop_back();
    return closer;
  }

  Id continue_count(Id opener) {
    const Bits* end = registers_[function_.code[opener].operands[1]];
    return narrow(opener, [&](auto lane) { return registers_[opener][lane] < end[lane]; });
  }

  Id repeat(Id opener) {
    if (function_.code[opener].op != Op::begin_count) return opener;
    set(opener, [&](auto lane) { return registers_[opener][lane] + 1; });
    return continue_count(opener);
  }

  void load(const Instruction& instruction, Id id) {
    const Port port = captures_.tables[instruction.slot()].port;
    const Bits* const indices = registers_[instruction.operands[0]];
    visit(unsigned_like(port.word), [&]<class T>(T) {
      const char* const words =
          static_cast<const char*>(tables_[instruction.slot()]) + (instruction.word() * sizeof(T));
      set(id, [=, is_active = activity()](auto lane) {
        T word{};
        if (is_active(lane)) std::memcpy(&word, words + (indices[lane] * port.width * sizeof(T)), sizeof(T));
        return to_bits(word);
      });
    });
  }

  void store(const Instruction& instruction) {
    const Bits* const indices = registers_[instruction.operands[0]];
    const Bits* const values = registers_[instruction.operands[1]];
    char* const words = static_cast<char*>(tables_[instruction.slot()]);
    visit(function_.type(instruction.operands[1]),
          [=, is_active = activity(), lanes = registers_.size()]<class T>(T) {
            for (std::size_t lane = 0; lane < lanes; ++lane) {
              if (is_active(lane)) std::memcpy(words + (indices[lane] * sizeof(T)), &values[lane], sizeof(T));
            }
          });
  }

  /// Returns the instruction to continue after.
  Id step(const Instruction& instruction, Id id) {
    const auto operand = [&](int index, std::size_t lane) {
      return registers_[instruction.operands[index]][lane];
    };
    const auto is_active = activity();
    const auto holds = [&](std::size_t lane) { return operand(0, lane) != 0; };
    switch (instruction.op) {
      case Op::literal: fill(id, instruction.bits()); break;
      case Op::team_size: fill(id, 1); break;
      case Op::constant:
      case Op::argument: fill(id, captures_.constants[instruction.slot()]); break;
      case Op::load: load(instruction, id); break;
      case Op::store: store(instruction); break;
      case Op::across:
      case Op::variable:
      case Op::read: copy(id, instruction.operands[0]); break;
      case Op::write:
        set(instruction.operands[0], [&](auto lane) { return operand(is_active(lane) ? 1 : 0, lane); });
        break;
      case Op::begin_if: open(id); return narrow(id, holds);
      case Op::begin_loop: open(id); break;
      case Op::begin_count:
        copy(id, instruction.operands[0]);
        open(id);
        return continue_count(id);
      case Op::exit_unless: return narrow(id, holds);
      case Op::end_if: open_.pop_back(); break;
      case Op::end_loop: return repeat(open_.back().opener);
      case Op::require:
        for (std::size_t lane = 0; lane < registers_.size(); ++lane) {
          if (!is_active(lane) || operand(0, lane) != 0) continue;
          raise_fault(instruction.fault, from_bits<std::int64_t>(operand(1, lane)),
                      from_bits<std::int64_t>(operand(2, lane)));
        }
        break;
      default: break;
    }
    return id;
  }

  const Function& function_;
  const Captures& captures_;
  std::span<void* const> tables_;
  Columns registers_;
  List<Region> open_;
};

}  // namespace

Bits load_word(const void* elements, const Port& port, std::int64_t index, std::size_t word) {
  return visit(unsigned_like(port.word), [&]<class T>(T value) {
    std::memcpy(&value, static_cast<const char*>(elements) + (((index * port.width) + word) * sizeof(T)),
                sizeof(T));
    return to_bits(value);
  });
}

Columns Interpreter::run(const Function& function, const Columns& arguments) const {
  const StandardFloatMode mode;
  const std::size_t lanes = arguments.size();
  Activation activation(function, kernel_.captures, tables_, lanes);
  std::copy_n(arguments[0], function.parameter_count * lanes, activation[0]);
  activation.run();
  Columns results(function.results.size(), lanes);
  for (std::size_t index = 0; index < results.width(); ++index) {
    std::copy_n(activation[function.results[index]], lanes, results[index]);
  }
  return results;
}

void Interpreter::combine(std::span<Bits> a, std::span<const Bits> b) const {
  Columns both(2 * a.size(), 1);
  std::ranges::copy(a, both[0]);
  std::ranges::copy(b, both[a.size()]);
  const Columns result = run(kernel_.fold.combine, both);
  std::copy_n(result[0], a.size(), a.begin());
}

List<Bits> Interpreter::reduce(Columns operands) const {
  const Fold& fold = kernel_.fold;
  if (operands.size() == 0) return fold.identity;
  while (operands.size() > 1) {
    Columns pairs(2 * fold.size(), (operands.size() + 1) / 2);
    for (std::size_t column = 0; column < fold.size(); ++column) {
      pairs[fold.size() + column][pairs.size() - 1] = fold.identity[column];
      for (std::size_t lane = 0; lane < operands.size(); ++lane) {
        pairs[(lane % 2 * fold.size()) + column][lane / 2] = operands[column][lane];
      }
    }
    operands = run(fold.combine, pairs);
  }
  return std::span<const Bits>(operands[0], fold.size());
}

}  // namespace streamfuse::ir
