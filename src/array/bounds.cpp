#include "array/bounds.hpp"

#include <numeric>

#include "array/evaluate.hpp"

namespace streamfuse::detail {
namespace {

constexpr std::int64_t most_nodes = 160;
constexpr std::int64_t most_inputs = 24;
constexpr std::int64_t most_kept_bytes = 256 << 20;

/// What a pending value really keeps alive, counting shared operands once.
struct Census {
  explicit Census(Value& root) { visit(root); }

  void visit(Value& value) {
    if (!seen.insert(&value).second) return;
    for (const Value::Operand& operand : value.operands) visit(*operand.view.value);
    if (value.kind == Value::Kind::stored) {
      ++inputs;
      if (!value.is_held()) orphans.push_back(static_cast<std::int64_t>(value.bytes()));
    } else if (!value.is_leaf() && value.is_held() && oldest_held == nullptr) {
      oldest_held = &value;
    }
  }

  bool is_within_bounds() const {
    const bool keeps_much = orphans.size() > 2 && std::accumulate(orphans.begin(), orphans.end(),
                                                                  std::int64_t{0}) > most_kept_bytes;
    return std::ssize(seen) <= most_nodes && inputs <= most_inputs && !keeps_much;
  }

  std::set<const Value*> seen;
  std::int64_t inputs = 0;
  std::vector<std::int64_t> orphans;  ///< The bytes of each input that the user has let go.
  Value* oldest_held = nullptr;
};

/// Cutting at a value that the user holds makes the steps of a loop repeat the same kernels.
void cut_graph(Value& value) {
  if (value.nodes <= most_nodes && value.inputs <= most_inputs && value.input_bytes <= most_kept_bytes) {
    return;
  }
  for (;;) {
    const Census census(value);
    if (census.is_within_bounds()) {
      value.nodes = std::ssize(census.seen);
      value.inputs = census.inputs;
      return;
    }
    evaluate(*census.oldest_held);
  }
}

bool is_orphan(const Value& buffer) { return buffer.reader_count > 0 && !buffer.is_held(); }

void find_held_readers(const Value& value, std::set<Value*>& seen, std::vector<Value*>& held) {
  for (const Value::Operand& edge : value.readers) {
    if (!seen.insert(edge.reader).second) continue;
    if (edge.reader->is_held()) {
      held.push_back(edge.reader);
    } else {
      find_held_readers(*edge.reader, seen, held);
    }
  }
}

/// Many small graphs can each keep one old buffer alive, as a log of unread sums does.
void release_orphans() {
  plan::Buffers& buffers = plan::buffers();
  if (buffers.are_left_alone || buffers.bytes_added < most_kept_bytes / 4) return;
  buffers.bytes_added = 0;
  std::size_t count = 0;
  std::int64_t orphans = 0;
  std::int64_t kept_bytes = 0;
  for (const Value& buffer : buffers.values) {
    ++count;
    if (!is_orphan(buffer)) continue;
    ++orphans;
    kept_bytes += static_cast<std::int64_t>(buffer.bytes());
  }
  if (orphans <= 2 || kept_bytes <= most_kept_bytes) return;

  // Evaluating frees any of them, so each goes to the back before its turn.
  for (; count > 0 && !buffers.values.empty(); --count) {
    buffers.values.shift_backwards();
    const Value& buffer = buffers.values.back();
    if (!is_orphan(buffer)) continue;
    std::set<Value*> seen;
    std::vector<Value*> held;
    find_held_readers(buffer, seen, held);
    std::size_t room = buffer.bytes();
    for (const Value* reader : held) room -= std::min(room, reader->bytes());
    if (room == 0) continue;
    for (Value* reader : held) evaluate(*reader);
  }
}

}  // namespace

void keep_within_bounds(Value& value) {
  cut_graph(value);
  release_orphans();
}

}  // namespace streamfuse::detail
