#include "analysis/formats/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/formats/scale.hpp"
#include "analysis/wording.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

constexpr double width = 520;
// Of a letter of the charts' type, on the wide side.
constexpr double letter = 6.8;

// Where each letter starts. One of a wide script counts as two.
std::vector<std::size_t> letter_starts(const std::string& text) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xC0U) != 0x80U) starts.insert(starts.end(), byte >= 0xE3U ? 2 : 1, i);
  }
  return starts;
}

double width_of(const std::string& text) {
  return letter * static_cast<double>(letter_starts(printable(text)).size());
}

// Names often differ only at their ends, so it is the middle that goes.
std::string shortened(const std::string& whole, double room) {
  std::string text = printable(whole);
  const std::vector<std::size_t> starts = letter_starts(text);
  const auto fitting = static_cast<std::size_t>(room / letter + 0.01);
  if (starts.size() <= fitting) return text;
  const std::size_t half = (fitting - 1) / 2;
  return text.substr(0, starts[half]) + "…" + text.substr(starts[starts.size() - half]);
}

std::string svg_of(double height, const std::string& title, const std::string& body) {
  return fmt::format(R"(<svg viewBox="0 0 {} {:.0f}" role="img" aria-label="{}">{}</svg>)", width,
                     height, escaped(title), body);
}

std::string text_at(double x, double y, const char* style, const std::string& text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" class="{}">{}</text>)", x, y, style,
                     escaped(text));
}

std::string line_at(double x1, double y1, double x2, double y2, const char* style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)", x1, y1, x2, y2,
                     style);
}

std::string box_at(double x, double y, double across, double down, const std::string& attributes,
                   const std::string& hint) {
  return fmt::format(
      R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}><title>{}</title></rect>)",
      x, y, across, down, attributes, escaped(hint));
}

std::string key_of(const std::string& style, const std::string& name) {
  return fmt::format(R"(<li><i class="{}"></i>{}</li>)", style, escaped(name));
}

std::string legend_of(const std::string& keys) {
  return keys.empty() ? keys : R"(<ul class="legend">)" + keys + "</ul>";
}

std::string colour_of(std::size_t index) { return fmt::format("c{}", index % colour_count); }

Scale scale_of(const Plot& plot, const Axis& axis, double std::pair<double, double>::* side) {
  std::vector<double> values;
  for (const Line& line : plot.lines) {
    for (const auto& point : line.points) values.push_back(point.*side);
  }
  return {axis, values};
}

class PlotDrawer {
 public:
  explicit PlotDrawer(const Plot& plot)
      : plot_(plot),
        x_(scale_of(plot, plot.x, &std::pair<double, double>::first)),
        y_(scale_of(plot, plot.y, &std::pair<double, double>::second)) {
    for (const Scale::Tick& tick : y_.ticks()) left_ = std::max(left_, width_of(tick.text) + 16);
  }

  std::string draw(const std::string& title) && {
    draw_axes();
    // A system keeps its colour from chart to chart, unless that would give two lines the same.
    std::set<std::size_t> colours;
    std::size_t named = 0;
    for (const Line& line : plot_.lines) {
      if (line.name.empty() || line.style == Line::Style::guide) continue;
      colours.insert(line.system % colour_count);
      ++named;
    }
    std::string keys;
    std::string colour;
    std::size_t next = 0;
    for (const Line& line : plot_.lines) {
      if (!line.name.empty()) {
        colour = line.style == Line::Style::guide
                     ? "guide"
                     : colour_of(colours.size() == named ? line.system : next++);
        keys += key_of(colour, line.name);
      }
      draw_line(line, colour);
    }
    return svg_of(bottom + 42, title, body_ + tags_) + legend_of(keys);
  }

 private:
  static constexpr double top = 28;
  static constexpr double bottom = 250;
  static constexpr double right = width - 30;

  [[nodiscard]] double x_of(double value) const {
    return left_ + x_.place_of(value) * (right - left_);
  }
  [[nodiscard]] double y_of(double value) const {
    return bottom - y_.place_of(value) * (bottom - top);
  }

  void draw_axes() {
    for (const auto& [value, text] : y_.ticks()) {
      body_ += line_at(left_, y_of(value), right, y_of(value), "grid") +
               text_at(left_ - 7, y_of(value) + 4, "end faint", text);
    }
    for (const auto& [value, text] : x_.ticks()) {
      body_ += line_at(x_of(value), bottom, x_of(value), bottom + 4, "axis") +
               text_at(x_of(value), bottom + 18, "middle faint", text);
    }
    body_ += line_at(left_, bottom, right, bottom, "axis") +
             text_at((left_ + right) / 2, bottom + 36, "middle", plot_.x.name) +
             text_at(0, 12, "start", shortened(plot_.y.name, width));
  }

  void draw_line(const Line& line, const std::string& colour) {
    using enum Line::Style;
    std::string path;
    std::string dots;
    for (const auto& [x, y] : line.points) {
      if (!x_.can_show(x) || !y_.can_show(y)) continue;
      // A prediction starts from a measured point, which has its own mark.
      if (line.style == marked || line.style == marks ||
          (line.style == predicted && !path.empty())) {
        dots += fmt::format(
            R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}: {}, {}</title></circle>)", x_of(x),
            y_of(y), line.style == marks ? 5 : 3, escaped(line.name),
            value_on_axis(x, plot_.x.unit), value_on_axis(y, plot_.y.unit));
      }
      path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', x_of(x), y_of(y));
      if (&x == &line.points.back().first && !line.tag.empty())
        draw_tag(x_of(x), y_of(y), line.tag);
    }
    body_ += fmt::format(R"(<g class="line {}{}"><path d="{}"/>{}</g>)", colour,
                         line.style == predicted ? " predicted" : "",
                         line.style == marks ? "" : path, dots);
  }

  // Beside its mark, and clear of the tags before it.
  void draw_tag(double x, double y, const std::string& whole) {
    constexpr double boldness = 1.15;
    const std::string tag = shortened(whole, (std::max(x, width - x) - 9) / boldness);
    const double across = boldness * width_of(tag);
    const double start = x + 9 + across <= width ? x + 9 : x - 9 - across;
    tags_ += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="7.5" class="ring"/>)", x, y);
    y -= 9;
    const auto collides = [&](const std::array<double, 3>& other) {
      return start < other[1] && other[0] < start + across && std::abs(y - other[2]) < 14;
    };
    const double away = y < bottom / 2 ? 1 : -1;
    while (std::ranges::any_of(placed_, collides)) y += away;
    placed_.push_back({start, start + across, y});
    tags_ +=
        text_at(start < x ? start + across : start, y, start < x ? "end tag" : "start tag", tag);
  }

  const Plot& plot_;
  Scale x_;
  Scale y_;
  double left_ = 30;
  std::string body_;
  std::string tags_;
  std::vector<std::array<double, 3>> placed_;
};

// From red for nothing, through yellow, to deep blue for the fastest link.
std::string heat_of(double share) {
  constexpr std::array<std::array<double, 3>, 4> stops{
      {{190, 40, 40}, {245, 150, 70}, {250, 235, 160}, {45, 110, 175}}};
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t low = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto mixed = [&](std::size_t part) {
    return std::lround(
        std::lerp(stops[low][part], stops[low + 1][part], place - static_cast<double>(low)));
  };
  return fmt::format(R"(fill="#{:02x}{:02x}{:02x}")", mixed(0), mixed(1), mixed(2));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char character : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(character) != std::string_view::npos;
    safe +=
        is_markup ? fmt::format("&#{};", static_cast<int>(character)) : std::string(1, character);
  }
  return safe;
}

std::string drawn(const Plot& plot, const std::string& title) {
  return PlotDrawer(plot).draw(title);
}

std::string drawn(const Bars& drawing, const std::string& title) {
  constexpr double pitch = 24;
  constexpr double thickness = 16;
  double names = 0;
  double texts = 0;
  double longest = 0;
  for (const Bar& bar : drawing.bars) {
    names = std::min(std::max(names, width_of(bar.name)), 0.42 * width);
    texts = std::max(texts, width_of(bar.text));
    longest = std::fmax(std::fmax(longest, total(bar.parts)), bar.most);
  }
  const double left = names + 12;
  const double unit = longest > 0 ? (width - left - texts - 8) / longest : 0;
  std::string body;
  double y = 4;
  for (const Bar& bar : drawing.bars) {
    body += text_at(left - 8, y + 12, "end", shortened(bar.name, names));
    double x = left;
    for (std::size_t part = 0; part < bar.parts.size(); ++part) {
      const std::string colour =
          drawing.part_names.empty() ? colour_of(bar.system) : fmt::format("part{}", part);
      const double length = std::fmax(0, bar.parts[part] * unit);
      body += box_at(x, y, length, thickness,
                     fmt::format(R"(class="bar {}{}")", colour, bar.is_doubtful ? " doubtful" : ""),
                     bar.name);
      x += length;
    }
    if (bar.most > bar.least) {
      body += line_at(left + bar.least * unit, y + thickness / 2, left + bar.most * unit,
                      y + thickness / 2, "range");
      x = std::max(x, left + bar.most * unit);
    }
    body += text_at(x + 6, y + 12, "start", bar.text);
    y += pitch;
  }
  std::string keys;
  for (std::size_t part = 0; part < drawing.part_names.size(); ++part)
    keys += key_of(fmt::format("part{}", part), drawing.part_names[part]);
  return svg_of(y, title, body + line_at(left, 0, left, y - 4, "axis")) + legend_of(keys);
}

std::string drawn(const HeatMap& map, const std::string& title) {
  const std::size_t count = map.names.size();
  double names = 0;
  for (const std::string& name : map.names) names = std::min(std::max(names, width_of(name)), 96.0);
  const double edge = names + 10;
  const double side = std::min(width - edge - 100, 48.0 * static_cast<double>(count));
  const double cell = side / static_cast<double>(count);
  double fastest = 0;
  for (const double value : map.values) fastest = std::fmax(fastest, value);

  std::string body = box_at(edge, edge, side, side, R"(class="unmeasured")", "not measured");
  const auto stride = static_cast<std::size_t>(std::ceil(15 / cell));
  for (std::size_t row = 0; row < count; ++row) {
    const double at = edge + cell * static_cast<double>(row);
    if (row % stride == 0) {
      const std::string name = shortened(map.names[row], names);
      body += text_at(edge - 6, at + cell / 2 + 4, "end", name) +
              R"svg(<g transform="rotate(-90)">)svg" +
              text_at(6 - edge, at + cell / 2 + 4, "start", name) + "</g>";
    }
    for (std::size_t column = 0; column < count; ++column) {
      const double value = map.values[row * count + column];
      if (std::isnan(value)) continue;
      body += box_at(
          edge + cell * static_cast<double>(column), at, cell > 8 ? cell - 1 : cell,
          cell > 8 ? cell - 1 : cell, R"(class="link" )" + heat_of(value / fastest),
          fmt::format("{} to {}: {}", map.names[row], map.names[column], rounded(value, map.unit)));
    }
  }
  for (int step = 0; step < 5; ++step) {
    const double share = 1 - step / 4.0;
    body += box_at(edge + side + 12, edge + 18 * step, 12, 16, heat_of(share), "") +
            text_at(edge + side + 29, edge + 18 * step + 12, "start faint",
                    rounded(share * fastest, map.unit));
  }
  return svg_of(edge + std::max(side, 90.0) + 6, title, body);
}

}  // namespace shakedown
