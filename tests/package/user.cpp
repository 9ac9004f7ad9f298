#include <streamfuse/streamfuse.hpp>

namespace sf = streamfuse;

struct Trade {
  float price;
  std::int32_t shares;
};
STREAMFUSE_RECORD(Trade, price, shares);

int main() {
  const std::vector<Trade> trades(1000, {2.5F, 2});
  const auto worth = [](auto trade) {
#ifdef NATIVE_IF
    if (trade.shares < 0) return trade.price;
#endif
    return sf::loop(0, trade.shares, 0, [&](auto /*share*/, auto total) { return total + trade.price; });
  };
  const auto totals = sf::stream(trades)
                          .map(worth)
                          .filter([](auto value) { return value > 1; })
                          .expand([](auto) { return 2; }, [](auto value, auto rank) { return value * rank; })
                          .scan(0, [](auto a, auto b) { return a + b; });
  const sf::Array grid = sf::tabulate({2, 3}, [](auto row, auto column) { return row + column; });
  grid(sf::_, sf::slice(1, sf::_)) *= 2;
  return totals.max() == 5000 && sf::sum(grid[grid > 1]).item<int>() == 16 ? 0 : 1;
}
