// Seeded pipelines of random stages, each a random program, against the model.
#include "support/model.hpp"

namespace support {
namespace {

struct Registers {
  std::int32_t small;
  std::uint64_t large;
  float real;
};
STREAMFUSE_RECORD(Registers, small, large, real);

using State = sf::Traced<Registers>;

/// Draws the same instructions at each call, whether it is traced or run on sf::Plain.
class Program {
 public:
  Program(std::uint32_t seed, const sf::Table<std::int32_t>& table) : seed_(seed), table_(table) {}

  State operator()(State state) const { return run(state, seed_, 2); }

 private:
  State run(State state, std::uint32_t seed, int depth) const {
    std::minstd_rand draw(seed);
    draw.discard(2);
    for (int step = 0; step < 2 + depth; ++step) {
      const auto choice = draw() % (depth > 0 ? 15 : 12);
      const auto operand = static_cast<std::uint32_t>(draw());
      state = choice < 12 ? compute(state, choice, operand) : branch(state, choice, operand, depth - 1);
    }
    return state;
  }

  State compute(State state, std::uint32_t choice, std::uint32_t operand) const {
    auto& [small, large, real] = state;
    const int number = static_cast<int>(operand % 61) - 20;
    switch (choice) {
      case 0: small = (small * number) + sf::cast<std::int32_t>(large); break;
      case 1: small += small / number; break;
      case 2: small ^= sf::cast<std::int32_t>(real); break;
      case 3: small -= sf::cast<std::int8_t>(large) % small; break;
      case 4: small += table_(large % table_.size()); break;
      case 5: large = (large * (operand | 1)) + sf::cast<std::uint64_t>(small); break;
      case 6: large ^= large >> (small & 127); break;
      case 7: large += sf::cast<std::uint16_t>(real) << number; break;
      case 8: real = (real * 0.37) + sf::cast<float>(small); break;
      case 9: real = sf::min(real, sf::cast<float>(large)) - static_cast<float>(number); break;
      case 10: real = sf::select(sf::isfinite(real), sf::floor(real), number); break;
      default: real = sf::fma(real, real, sf::cast<std::int16_t>(small)); break;
    }
    return state;
  }

  State branch(const State& state, std::uint32_t choice, std::uint32_t seed, int depth) const {
    const auto first = [&] { return run(state, seed, depth); };
    const auto second = [&] { return run(state, seed + 1, depth); };
    if (choice == 12) return sf::when(state.small % 3 == 0, first, second);
    if (choice == 13) return sf::when(state.real < 5, first, [&] { return state; });
    return sf::loop(0, state.small & 3, state,
                    [&](auto /*index*/, const State& now) { return run(now, seed, depth); });
  }

  std::uint32_t seed_;
  sf::Table<std::int32_t> table_;
};

/// Exactly associative. Keeping the later number unless it is odd does not commute.
State combine(const State& a, const State& b) {
  return {a.small + b.small, sf::select(b.large % 2 == 1, a.large, b.large), sf::max(a.real, b.real)};
}

template <class Stream>
Stream add_stage(const Stream& items, std::uint32_t choice, const Program& program) {
  const auto with_rank = [&](State state, auto rank) {
    state.large += sf::cast<std::uint64_t>(rank);
    return program(state);
  };
  switch (choice % 8) {
    case 0:
    case 1: return items.filter([&](const State& state) { return (program(state).small & 6) != 2; });
    case 2:
    case 3: return items.expand([](const State& state) { return (state.large >> 1) % 4; }, with_rank);
    case 4: return items.scan(Registers{1, 2, 3}, combine);
    case 5: return items.exclusive_scan(Registers{4, 5, 6}, combine);
    default: return items.map(program);
  }
}

void expect_pipelines_agree(std::uint32_t first_seed, std::uint32_t count) {
  const auto table = sf::table<std::int32_t>(random_values<std::int32_t>(37));
  for (std::uint32_t seed = first_seed; seed < first_seed + count; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    const auto pipeline = [&](auto items) {
      std::mt19937 draw(seed);
      for (auto stages = 1 + (draw() % 5); stages > 0; --stages) {
        const Program program(draw() % 1'000'000, table);
        items = add_stage(items, draw(), program);
      }
      return draw() % 3 == 0 ? std::vector{items.reduce(Registers{7, 8, 9}, combine)} : items.to_vector();
    };
    expect_agreement<Registers>(
        pipeline, {seed % 70, std::min<std::int64_t>(large_size(), 2000 + (seed * 997 % 9000))});
  }
}

TEST(RandomPipelines, FirstSeeds) { expect_pipelines_agree(1, 8); }

TEST(RandomPipelines, MoreSeeds) { expect_pipelines_agree(100, is_host() ? 80 : 8); }

}  // namespace
}  // namespace support
