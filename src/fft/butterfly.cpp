#include "fft/butterfly.hpp"

#include "fft/tables.hpp"

namespace streamfuse::fft {
namespace {

using ir::Complex;

Complex sum_of(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
Complex difference_of(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }

/// Times exp(-2 pi i step / steps), for less than half a turn. Eighths of a turn need fewer products.
Complex rotated(const Complex& z, std::int64_t step, std::int64_t steps) {
  if (step == 0) return z;
  if (4 * step >= steps) return rotated({z.im, -z.re}, step - (steps / 4), steps);
  const std::complex<double> root = Roots(steps)(step);
  if (8 * step == steps) return Complex{z.re + z.im, z.im - z.re}.scaled(root.real());
  return z * Complex{z.re.like(root.real()), z.re.like(root.imag())};
}

Points by_halves(const Points& points) {
  std::array<Points, 2> halves;
  for (std::size_t index = 0; index < points.size(); ++index) halves[index % 2].push_back(points[index]);
  const Points even = butterfly(halves[0]);
  const Points odd = butterfly(halves[1]);
  Points terms;
  Points later;
  for (std::int64_t index = 0; index < std::ssize(even); ++index) {
    const Complex turned = rotated(odd[index], index, std::ssize(points));
    terms.push_back(sum_of(even[index], turned));
    later.push_back(difference_of(even[index], turned));
  }
  for (const Complex& term : later) terms.push_back(term);
  return terms;
}

/// Opposite points share their cosines and sines, and so do opposite terms.
Points by_pairs(const Points& points) {
  const std::int64_t count = std::ssize(points);
  const Roots roots(count);
  Points sums;
  Points differences;
  for (std::int64_t index = 1; 2 * index < count; ++index) {
    sums.push_back(sum_of(points[index], points[count - index]));
    differences.push_back(difference_of(points[index], points[count - index]));
  }
  const auto weighted = [](const Points& pairs, const auto& weight) {
    Points totals{pairs.front().scaled(weight(1))};
    for (std::int64_t pair = 1; pair < std::ssize(pairs); ++pair) {
      totals.push_back(sum_of(totals.back(), pairs[pair].scaled(weight(pair + 1))));
    }
    return totals.back();
  };
  Points terms{sum_of(points.front(), weighted(sums, [](std::int64_t) { return 1.0; }))};
  Points later;
  for (std::int64_t term = 1; 2 * term < count; ++term) {
    const auto cosine = [&](std::int64_t pair) { return roots(term * pair % count).real(); };
    const auto sine = [&](std::int64_t pair) { return roots(term * pair % count).imag(); };
    const Complex even = sum_of(points.front(), weighted(sums, cosine));
    const Complex odd = weighted(differences, sine);
    terms.push_back({even.re - odd.im, even.im + odd.re});
    later.push_back({even.re + odd.im, even.im - odd.re});
  }
  for (; !later.empty(); later.pop_back()) terms.push_back(later.back());
  return terms;
}

}  // namespace

Points butterfly(const Points& points) {
  if (points.size() == 1) return points;
  return points.size() % 2 == 0 ? by_halves(points) : by_pairs(points);
}

}  // namespace streamfuse::fft
