// The cost model, applied to a whole run.
#pragma once

#include <optional>

#include "runner.hpp"

namespace cli {

/// Null where there is none: for "auto", for several devices together, and if measuring it fails.
const sf::Profile* profile_of(sf::Device device);

/// With every launch on a device of this profile.
Times predict(const Trace& trace, const sf::Profile& profile);

/// With each launch where it ran, in a run on `device`. Nothing if a profile is missing.
std::optional<Times> predict(const Trace& trace, sf::Device device);

}  // namespace cli
