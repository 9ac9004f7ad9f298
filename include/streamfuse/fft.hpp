// Discrete Fourier transforms of any length, as in the Array API's `fft` extension.
#pragma once

#include <streamfuse/axes.hpp>
#include <streamfuse/creation.hpp>

/// `n` and `lengths` cut the signal, or pad it with zeros. `norm` is "backward", "forward" or "ortho": the
/// direction that divides by the length, or both by its square root. Single precision stays single;
/// integers become double.
namespace streamfuse::fft {

Array fft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
          std::string_view norm = "backward");
Array ifft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
           std::string_view norm = "backward");
/// The first n / 2 + 1 terms for a real signal. The rest are their conjugates.
Array rfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
           std::string_view norm = "backward");
/// `n` is the real signal's length: 2 * (terms - 1), unless it is given.
Array irfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
            std::string_view norm = "backward");
/// The real spectrum of a Hermitian signal, from its first half. `n` is as for irfft.
Array hfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
           std::string_view norm = "backward");
Array ihfft(const Array& x, std::optional<std::int64_t> n = {}, int axis = -1,
            std::string_view norm = "backward");

/// With no axes: all of them, or the last ones if there are lengths. A length of -1 is the axis's extent.
Array fftn(const Array& x, const std::optional<Shape>& lengths = {}, const Axes& axes = {},
           std::string_view norm = "backward");
Array ifftn(const Array& x, const std::optional<Shape>& lengths = {}, const Axes& axes = {},
            std::string_view norm = "backward");
/// The last of the axes is the one that is halved.
Array rfftn(const Array& x, const std::optional<Shape>& lengths = {}, const Axes& axes = {},
            std::string_view norm = "backward");
Array irfftn(const Array& x, const std::optional<Shape>& lengths = {}, const Axes& axes = {},
             std::string_view norm = "backward");

/// Each term's frequency, in cycles for each unit of `spacing`.
Array fftfreq(std::int64_t n, double spacing = 1, Type type = float64);
Array rfftfreq(std::int64_t n, double spacing = 1, Type type = float64);
/// Moves the zero frequency to the middle, and back.
Array fftshift(const Array& x, const Axes& axes = {});
Array ifftshift(const Array& x, const Axes& axes = {});

}  // namespace streamfuse::fft
