// Our side of the algorithm cases.
#include <streamfuse/streamfuse.hpp>

#include "keys.hpp"

namespace sf = streamfuse;

namespace {

using sf::Array;

void run(bench::Harness& harness) {
  const sf::Device device(harness.device());
  const sf::DeviceScope scope(device);
  harness.wait = [&] { device.wait(); };
  const auto time = [&](const std::string& name, const auto& make) {
    Array result;
    harness.time(
        name, [&] { sf::eval(result = make()); },
        [&] { return bench::leading_total(sf::astype(result, sf::float64).to_vector<double>()); });
  };
  const bench::Keys keys(harness);
  keys.each_sort([&](const std::string& name,
                     const auto& values) { time(name, [x = sf::asarray(values)] { return sf::sort(x); }); },
                 [&](const std::string& name, const auto& values) {
                   time(name, [x = sf::asarray(values)] { return sf::argsort(x); });
                 });

  const Array x = sf::asarray(harness.reals(1));
  time("sort_by_key", [&, y = sf::asarray(harness.reals(2))] { return sf::sort_by_key(x, y).values; });
  time("sort_with",
       [&] { return sf::sort_with(sf::stream<float>(x), [](auto a, auto b) { return a * a < b * b; }); });
  for (const std::int64_t length : bench::row_lengths) {
    const Array rows = x[sf::slice(0, x.size() / length * length)].reshape({-1, length});
    time("rows_of_" + std::to_string(length), [&] { return sf::sort(rows); });
  }
  for (const bool skewed : {false, true}) {
    const Array offsets = sf::asarray(keys.offsets(skewed));
    const std::string kind = skewed ? "_skewed_segments" : "_short_segments";
    time("sort" + kind, [&] { return sf::sort_segments(x, offsets); });
    time("sum" + kind, [&] { return sf::reduce_segments(x, offsets); });
  }
  time("search", [table = sf::asarray(keys.table()), queries = sf::asarray(keys.queries())] {
    return sf::searchsorted(table, queries);
  });
  time("unique", [repeated = sf::asarray(keys.repeated())] { return sf::unique_counts(repeated).counts; });
  for (const int bins : bench::bin_counts) {
    time("histogram_" + std::to_string(bins),
         [&] { return sf::histogram(x, bins, sf::Interval{0, 1}).counts; });
  }
  time("bincount", [numbers = sf::asarray(harness.counts<std::int64_t>(harness.size()))] {
    return sf::bincount(numbers);
  });
  time("top_k", [&] { return sf::top_k(x, bench::top_count).values; });
  time("median", [&] { return sf::median(x); });
}

}  // namespace

int main(int argc, char** argv) { return bench::run_contender("streamfuse", argc, argv, run); }
