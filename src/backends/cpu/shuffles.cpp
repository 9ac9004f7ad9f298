#include "backends/cpu/shuffles.hpp"

#include <numeric>

#include "backends/cpu/frame.hpp"

namespace streamfuse::cpu {

namespace {

/// Wider records are gathered and scattered: their shuffles would take long to compile.
constexpr int widest_shuffled = 32;

Value every(Code& code, const Value& vector, int step, int first) {
  return code.shuffle(vector, vector, vector.lanes / step, [&](int lane) { return first + (lane * step); });
}

/// Halving first takes w log w shuffles for w words, where picking each word out takes w^2.
Values deinterleave(Code& code, const Value& vector, int width) {
  if (width == 1) return {vector};
  const int step = width % 2 == 0 ? 2 : width;
  Values words(width);
  for (int first = 0; first < step; ++first) {
    const Values part = deinterleave(code, every(code, vector, step, first), width / step);
    for (int index = 0; index < width / step; ++index) words[first + (index * step)] = part[index];
  }
  return words;
}

Value interleave(Code& code, const Values& words) {
  const auto width = static_cast<int>(words.size());
  if (width == 1) return words.front();
  const int step = width % 2 == 0 ? 2 : width;
  Values parts;
  for (int first = 0; first < step; ++first) {
    Values chosen;
    for (int index = first; index < width; index += step) chosen.push_back(words[index]);
    parts.push_back(interleave(code, chosen));
  }
  const Value joined = code.concatenate(parts);
  return code.shuffle(joined, joined, joined.lanes,
                      [&](int lane) { return (lane % step * parts.front().lanes) + (lane / step); });
}

Value word_offsets(int width, int word, int lanes) {
  return sequence(Type::int32, lanes, [&](int lane) { return (lane * width) + word; });
}

Value permute_32_bits(Code& code, const Value& vector, const Value& indices) {
  const auto call = [&](std::string_view name, const Value& a, const Value& b) {
    return Value{code.assign("call {} @llvm.{}({}, {})", type_name(a.type, a.lanes), name, a, b), a.type,
                 a.lanes};
  };
  switch (code.isa().kind) {
    case IsaKind::avx512: return call("x86.avx512.permvar.si.512", vector, indices);
    case IsaKind::avx2: return call("x86.avx2.permd", vector, indices);
    case IsaKind::neon: {
      const Value bytes = code.binary("add", code.binary("mul", indices, 0x04040404), 0x03020100);
      const Value moved = call("aarch64.neon.tbl1.v16i8", code.bit_cast(vector, Type::uint8),
                               code.bit_cast(bytes, Type::uint8));
      return code.bit_cast(moved, vector.type);
    }
    case IsaKind::sse2: break;
  }
  Value result = vector;
  for (int lane = 0; lane < vector.lanes; ++lane) {
    const Value moved = code.extract(vector, code.extract(indices, literal(Type::int32, lane)));
    result.name = code.assign("insertelement {}, {}, i32 {}", result, moved, lane);
  }
  return result;
}

}  // namespace

Value permute(Code& code, const Value& vector, const Value& indices) {
  if (size_of(vector.type) < 4) {
    return code.convert(permute_32_bits(code, code.convert(vector, Type::uint32), indices), vector.type);
  }
  Values halves = deinterleave(code, code.bit_cast(vector, Type::uint32), bit_width(vector.type) / 32);
  for (Value& half : halves) half = permute_32_bits(code, half, indices);
  return code.bit_cast(interleave(code, halves), vector.type);
}

Value compaction_indices(Code& code, const Value& mask) {
  const int lanes = mask.lanes;
  if (code.isa().kind == IsaKind::avx512) {
    const Value numbers = lane_numbers(Type::int32, lanes);
    return code.intrinsic("x86.avx512.mask.compress", {numbers, numbers, mask});
  }
  // LLVM would turn a compressing store into a branch for each lane.
  std::string table;
  for (int bits = 0; bits < 1 << lanes; ++bits) {
    for (int lane = 0; lane < lanes; ++lane) {
      if ((bits >> lane & 1) != 0) table += fmt::format("\\0{}", lane);
    }
    for (int rest = std::popcount(static_cast<unsigned>(bits)); rest < lanes; ++rest) table += "\\00";
  }
  code.declare(fmt::format("@compaction = private constant [{} x i8] c\"{}\"", lanes << lanes, table));
  return code.convert(code.load(code.offset("@compaction", code.mask_bits(mask), lanes), Type::uint8, lanes),
                      Type::int32);
}

Values load_elements(Code& code, const Pointer& from, const ir::Port& port, int lanes) {
  const auto width = static_cast<int>(port.width);
  if (width <= widest_shuffled) return deinterleave(code, code.load(from, port.word, lanes * width), width);
  Values words(width);
  for (int word = 0; word < width; ++word) {
    words[word] = code.gather(from, word_offsets(width, word, lanes), port.word);
  }
  return words;
}

void store_elements(Code& code, const Pointer& to, const Values& words, const Value& streaming) {
  const auto width = static_cast<int>(words.size());
  if (width > widest_shuffled) {
    for (int word = 0; word < width; ++word) {
      code.scatter(to, word_offsets(width, word, words[word].lanes), words[word]);
    }
    return;
  }
  const Value whole = interleave(code, words);
  const auto past_the_cache = [&] {
    code.line("store {}, ptr {}, align {}, !nontemporal !{{i32 1}}", whole, to,
              std::gcd(whole.lanes * size_of(whole.type), cache_line));
  };
  code.choose(streaming, past_the_cache, [&] { code.store(to, whole); });
}

}  // namespace streamfuse::cpu
