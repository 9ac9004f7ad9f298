#include "backends/cpu/access.hpp"

namespace streamfuse::cpu {
namespace {

constexpr std::size_t prefetch_distance = 2048;

/// Elsewhere LLVM would make a branch for each lane.
bool has_masked_moves(const Code& code, Type type) {
  return code.isa().kind == IsaKind::avx512 || (code.isa().kind == IsaKind::avx2 && size_of(type) >= 4);
}

Value is_full(Code& code, const Value& mask) {
  return code.binary("icmp eq", code.mask_bits(mask),
                     static_cast<std::int64_t>(~Bits{0} >> (64 - mask.lanes)));
}

/// The consecutive words that a progression's lanes lie in.
class Window {
 public:
  Window(Code& code, const Pointer& table, const Progression& progression, Type type, int lanes)
      : code_(code),
        step_(progression.step),
        lanes_(lanes),
        lowest_(std::min(0, step_ * (lanes - 1))),
        start_(code.offset(table, code.binary("add", progression.first, lowest_), size_of(type))) {}

  const Pointer& start() const { return start_; }
  int size() const { return std::abs(step_) * lanes_; }
  /// Without the gap after the last lane, which may be past the table's end.
  int used() const { return size() - std::abs(step_) + 1; }

  Value pick(const Value& words) const {
    return step_ == 1
               ? words
               : code_.shuffle(words, words, lanes_, [&](int lane) { return (lane * step_) - lowest_; });
  }

  /// Zero between the lanes.
  Value spread(const Value& vector) const {
    if (step_ == 1) return vector;
    return code_.shuffle(vector, like(vector, 0), size(),
                         [&](int word) { return word % step_ == 0 ? (word + lowest_) / step_ : lanes_; });
  }

 private:
  Code& code_;
  int step_;
  int lanes_;
  int lowest_;
  Pointer start_;
};

Value gather(Code& code, const Place& place, Type type, const Value& mask) {
  return code.gather(place.table, code.select(mask, place.words, like(place.words, 0)), type);
}

void store_each(Code& code, const Place& place, const Value& value, const Value& mask) {
  const Pointer words = code.stack_memory(mask.lanes * sizeof(std::int64_t));
  const Pointer values = code.stack_memory(mask.lanes * size_of(value.type));
  code.store(words, code.broadcast(place.words, mask.lanes));
  code.store(values, value);
  const Variable left = code.variable(code.mask_bits(mask));
  code.repeat_while([&] { return code.binary("icmp ne", code.get(left), 0); },
                    [&] {
                      const Value bits = code.get(left);
                      const Value lane = code.intrinsic("cttz", {bits, literal(Type::boolean, true)});
                      const Value word =
                          code.load(code.offset(words, lane, sizeof(std::int64_t)), Type::int64);
                      code.store(code.offset(place.table, word, size_of(value.type)),
                                 code.load(code.offset(values, lane, size_of(value.type)), value.type));
                      code.set(left, code.binary("and", bits, code.binary("sub", bits, 1)));
                    });
}

}  // namespace

Value load_words(Code& code, const Place& place, Type type, const Value& mask) {
  if (place.words.lanes == 1) return code.gather(place.table, place.words, type);
  if (!place.progression || place.progression->step == 0) return gather(code, place, type, mask);

  const Window window(code, place.table, *place.progression, type, mask.lanes);
  if (place.progression->step > 0) {
    code.prefetch(window.start(), window.size() * size_of(type), prefetch_distance);
  }
  const auto load_active = [&] {
    if (!has_masked_moves(code, type)) return gather(code, place, type, mask);
    const std::string vector = type_name(type, window.size());
    return window.pick(
        {code.assign("call {0} @llvm.masked.load.{1}.p0(ptr {2}, i32 1, {3}, {0} zeroinitializer)", vector,
                     mangle(type, window.size()), window.start(), window.spread(mask)),
         type, window.size()});
  };
  if (place.progression->step == 1 && code.isa().kind == IsaKind::avx512) return load_active();

  const Value full = is_full(code, mask);
  const Variable loaded = code.variable(literal(type, 0, mask.lanes));
  code.choose(
      full, [&] { code.set(loaded, window.pick(code.load(window.start(), type, window.used()))); },
      [&] { code.set(loaded, load_active()); });
  return code.get(loaded);
}

void store_words(Code& code, const Place& place, const Value& value, const Value& mask) {
  if (place.words.lanes == 1 && value.lanes == 1) {
    code.store(code.offset(place.table, place.words, size_of(value.type)), value);
    return;
  }
  const Value vector = code.broadcast(value, mask.lanes);
  if (!place.progression || place.progression->step == 0) {
    store_each(code, place, vector, mask);
    return;
  }
  const Window window(code, place.table, *place.progression, value.type, mask.lanes);
  if (place.progression->step == 1) {
    code.prefetch(window.start(), window.size() * size_of(value.type), prefetch_distance);
  }
  if (code.isa().kind == IsaKind::avx512) {
    code.line("call void @llvm.masked.store.{}.p0({}, ptr {}, i32 1, {})", mangle(value.type, window.size()),
              window.spread(vector), window.start(), window.spread(mask));
  } else if (window.size() == mask.lanes) {
    code.choose(
        is_full(code, mask), [&] { code.store(window.start(), window.spread(vector)); },
        [&] { store_each(code, place, vector, mask); });
  } else {
    store_each(code, place, vector, mask);
  }
}

}  // namespace streamfuse::cpu
