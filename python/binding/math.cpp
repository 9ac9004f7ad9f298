// Linear algebra, Fourier transforms and NumPy's everyday functions.
#include <nanobind/stl/variant.h>

#include "casters.hpp"

namespace binding {

using namespace nb::literals;
using sf::Axes;
using Arrays = std::vector<Array>;
using Index = std::int64_t;

namespace {

namespace la = sf::linalg;

using Norm = std::variant<double, std::string>;

la::NormOrder order_of(const Norm& norm) {
  return std::visit([](const auto& order) { return la::NormOrder(order); }, norm);
}

void bind_products(nb::module_& module) {
  define(module, "matmul", sf::matmul);
  define(
      module, "tensordot",
      [](const Array& a, const Array& b, const std::variant<int, std::pair<Axes, Axes>>& axes) {
        if (const int* count = std::get_if<int>(&axes)) return sf::tensordot(a, b, *count);
        const auto& [left, right] = std::get<1>(axes);
        return sf::tensordot(a, b, left.list.value_or(std::vector<int>()),
                             right.list.value_or(std::vector<int>()));
      },
      "x1"_a, "x2"_a, "axes"_a = 2,
      "The sum of products over the last axes of x1 and the first of x2, or over those listed.");
  define(module, "vecdot", sf::vecdot, "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1,
         "The dot products along an axis, with x1 conjugated.");
  define(module, "outer", sf::outer, "x1"_a, "x2"_a, "Each element of x1 times each of x2.");
  define(module, "dot", sf::dot, "a"_a, "b"_a,
         "The sum of products over the last axis of a and the second last of b.");
  define(module, "inner", sf::inner, "a"_a, "b"_a, "The sum of products over the last axes.");
  define(module, "kron", sf::kron, "a"_a, "b"_a, "The Kronecker product.");
  define(module, "diag", sf::diag, "x"_a, "k"_a = 0,
         "A matrix's diagonal, or a vector as a diagonal matrix.");
  define(module, "einsum", sf::einsum);
}

void bind_linalg(nb::module_& module) {
  define(module, "cholesky", la::cholesky, "x"_a, nb::kw_only(), "upper"_a = false,
         "The triangular factor of each positive definite matrix.");
  define(module, "cross", la::cross, "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1,
         "Cross products of vectors of three.");
  define(module, "det", la::det, "x"_a, "Each matrix's determinant.");
  define(module, "diagonal", la::diagonal, "x"_a, "offset"_a = 0, "Each matrix's diagonal, as a view.");
  define(module, "eigvals", la::eigvals, "x"_a, "Each matrix's eigenvalues, as complex numbers.");
  define(module, "eigvalsh", la::eigvalsh, "x"_a, "Each Hermitian matrix's eigenvalues, ascending.");
  define(module, "inv", la::inv, "x"_a, "Each matrix's inverse.");
  define(module, "matrix_power", la::matrix_power, "x"_a, "n"_a, "Each matrix to an integer power.");
  define(module, "matrix_rank", la::matrix_rank, "x"_a, nb::kw_only(), "rtol"_a = nb::none(),
         "How many singular values are over rtol times the largest.");
  define(module, "pinv", la::pinv, "x"_a, "rtol"_a = nb::none(), "Each matrix's pseudo-inverse.");
  define(module, "solve", la::solve, "x1"_a, "x2"_a, "The y for which x1 @ y is x2.");
  define(module, "svdvals", la::svdvals, "x"_a, "Each matrix's singular values, descending.");
  define(module, "trace", la::trace, "x"_a, "offset"_a = 0, nb::kw_only(), "dtype"_a = nb::none(),
         "The sum of each matrix's diagonal.");
  define(module, "vector_norm", la::vector_norm, "x"_a, nb::kw_only(), "axis"_a = nb::none(),
         "keepdims"_a = false, "ord"_a = 2, "The norm over some axes.");
  define(
      module, "matrix_norm",
      [](const Array& x, bool keep, const Norm& order) { return la::matrix_norm(x, keep, order_of(order)); },
      "x"_a, nb::kw_only(), "keepdims"_a = false, "ord"_a = "fro", "Each matrix's norm.");
  define(
      module, "norm",
      [](const Array& x, const std::optional<Norm>& order, const Axes& axes, bool keep) {
        return la::norm(x, order ? std::optional(order_of(*order)) : std::nullopt, axes, keep);
      },
      "x"_a, "ord"_a = nb::none(), "axis"_a = nb::none(), "keepdims"_a = false,
      "A vector norm over one axis, or a matrix norm over two.");
  define(module, "eig", [](const Array& x, bool is_hermitian) {
    const la::Eigen found = is_hermitian ? la::eigh(x) : la::eig(x);
    return Arrays{found.eigenvalues, found.eigenvectors};
  });
  define(module, "qr", [](const Array& x, std::string_view mode) {
    const la::Qr found = la::qr(x, mode);
    return Arrays{found.q, found.r};
  });
  define(module, "slogdet", [](const Array& x) {
    const la::SignedLog found = la::slogdet(x);
    return Arrays{found.sign, found.logabsdet};
  });
  define(module, "svd", [](const Array& x, bool full) {
    const la::Svd found = la::svd(x, full);
    return Arrays{found.u, found.s, found.vh};
  });
  define(
      module, "lstsq",
      [](const Array& a, const Array& b, std::optional<double> rcond) {
        const la::LeastSquares found = la::lstsq(a, b, rcond);
        return std::tuple(found.solution, found.residuals, found.rank, found.singular_values);
      },
      "a"_a, "b"_a, "rcond"_a = nb::none(),
      "The least-squares solution, its residuals, the rank and the singular values.");
}

void bind_fft(nb::module_& module) {
  namespace fft = sf::fft;
  const auto norm = "norm"_a = nb::none();
  using Norming = std::optional<std::string_view>;
  for (const auto& [name, function] : {named("fft", fft::fft),
                                       {"ifft", fft::ifft},
                                       {"rfft", fft::rfft},
                                       {"irfft", fft::irfft},
                                       {"hfft", fft::hfft},
                                       {"ihfft", fft::ihfft}}) {
    module.def(
        name,
        [function](const Array& x, std::optional<Index> n, int axis, Norming how) {
          return released([&] { return function(x, n, axis, how.value_or("backward")); });
        },
        "x"_a, "n"_a = nb::none(), "axis"_a = -1, norm, "A Fourier transform along one axis, of any length.");
  }
  for (const auto& [name, function] :
       {named("fftn", fft::fftn), {"ifftn", fft::ifftn}, {"rfftn", fft::rfftn}, {"irfftn", fft::irfftn}}) {
    module.def(
        name,
        [function](const Array& x, const std::optional<sf::Shape>& lengths, const Axes& axes, Norming how) {
          return released([&] { return function(x, lengths, axes, how.value_or("backward")); });
        },
        "x"_a, "s"_a = nb::none(), "axes"_a = nb::none(), norm, "A Fourier transform along several axes.");
  }
  for (const auto& [name, function] : {named("fftfreq", fft::fftfreq), {"rfftfreq", fft::rfftfreq}}) {
    module.def(
        name,
        [function](Index n, double spacing, sf::OptionalType type, sf::Device device) {
          const sf::DeviceScope scope(device);
          return function(n, spacing, type.value_or(sf::float64));
        },
        "n"_a, "d"_a = 1.0, nb::kw_only(), "dtype"_a = nb::none(), "device"_a = nb::none(),
        "The frequency of each of a transform's results.");
  }
  define(module, "fftshift", fft::fftshift, "x"_a, "axes"_a = nb::none(),
         "With the zero frequency moved to the middle.");
  define(module, "ifftshift", fft::ifftshift, "x"_a, "axes"_a = nb::none(), "The reverse of fftshift.");
}

void bind_everyday(nb::module_& module) {
  const auto axis = "axis"_a = nb::none();
  const auto keep = "keepdims"_a = false;
  const auto rtol = "rtol"_a = 1e-5;
  const auto atol = "atol"_a = 1e-8;
  const auto equal_nan = "equal_nan"_a = false;
  for (const auto& [name, function] : {named("nansum", sf::nansum),
                                       {"nanprod", sf::nanprod},
                                       {"nanmin", sf::nanmin},
                                       {"nanmax", sf::nanmax},
                                       {"nanmean", sf::nanmean},
                                       {"nanmedian", sf::nanmedian},
                                       {"ptp", sf::ptp}}) {
    define(module, name, function, "x"_a, axis, keep);
  }
  for (const auto& [name, function] : {named("nanvar", sf::nanvar), {"nanstd", sf::nanstd}}) {
    define(module, name, function, "x"_a, axis, keep, "correction"_a = 0);
  }
  for (const auto& [name, function] : {named("nanargmin", sf::nanargmin), {"nanargmax", sf::nanargmax}}) {
    define(module, name, function, "x"_a, axis, keep);
  }
  define(module, "nancumsum", sf::nancumsum, "x"_a, axis, "Running sums, with NaN as 0.");
  define(module, "nancumprod", sf::nancumprod, "x"_a, axis, "Running products, with NaN as 1.");
  define(module, "nanquantile", sf::nanquantile, "x"_a, "q"_a, axis, keep,
         "Quantiles of the elements that are not NaN.");
  define(module, "nan_to_num", sf::nan_to_num, "x"_a, nb::kw_only(), "nan"_a = 0.0, "posinf"_a = nb::none(),
         "neginf"_a = nb::none(), "With finite numbers in place of NaNs and infinities.");
  define(module, "isclose", sf::isclose, "a"_a, "b"_a, rtol, atol, equal_nan,
         "Whether each pair is within atol + rtol * abs(b).");
  define(module, "allclose", sf::allclose, "a"_a, "b"_a, rtol, atol, equal_nan,
         "Whether all pairs are within atol + rtol * abs(b).");
  define(module, "array_equal", sf::array_equal, "a"_a, "b"_a, equal_nan,
         "Whether the shapes and the elements are the same.");
  define(module, "convolve", sf::convolve, "a"_a, "v"_a, "mode"_a = "full",
         "The convolution of two sequences.");
  define(module, "correlate", sf::correlate, "a"_a, "v"_a, "mode"_a = "valid",
         "The cross-correlation of two sequences.");
  define(module, "sliding_window_view", sf::sliding_window_view, "x"_a, "window_shape"_a, axis,
         "A view of every window of this shape.");
  define(module, "average", sf::average, "x"_a, axis, "weights"_a = nb::none(), nb::kw_only(), keep,
         "The mean, perhaps weighted.");
  define(module, "cov", sf::cov, "x"_a, "y"_a = nb::none(), "rowvar"_a = true, nb::kw_only(), "ddof"_a = 1,
         "The covariance matrix.");
  define(module, "corrcoef", sf::corrcoef, "x"_a, "y"_a = nb::none(), "rowvar"_a = true,
         "The correlation matrix.");
  define(module, "interp", sf::interp, "x"_a, "xp"_a, "fp"_a, "left"_a = nb::none(), "right"_a = nb::none(),
         "Linear interpolation between rising points.");
  define(module, "round_to", sf::round_to);
  define(module, "angle", sf::angle, "z"_a, "Each complex number's angle, in radians.");
}

}  // namespace

void bind_math(nb::module_& module) {
  bind_products(module);
  bind_linalg(module);
  bind_fft(module);
  bind_everyday(module);
}

}  // namespace binding
