// Charts as SVG within a page, whose style sheet gives them their colours.
#pragma once

#include "analysis/document.hpp"

namespace shakedown {

constexpr std::size_t colour_count = 12;

// Safe in an element or an attribute.
std::string escaped(std::string_view text);

// The drawing, and under it its legend. `title` is for those who cannot see it.
std::string drawn(const Plot& plot, const std::string& title);
std::string drawn(const Bars& drawing, const std::string& title);
std::string drawn(const HeatMap& map, const std::string& title);

}  // namespace shakedown
