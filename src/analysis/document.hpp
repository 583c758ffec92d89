// What a report says, apart from how it looks. All texts are plain: the formats escape them.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace shakedown {

using Cells = std::vector<std::vector<std::string>>;

struct Table {
  std::string title;
  std::string note;
  Cells rows;              // the first is the heading
  std::string alignment;   // 'l' or 'r' for each column
  bool is_derived = true;  // or else the runs' own tables say as much, and text leaves it out

  // Takes out the columns that have nothing under their heading.
  void drop_empty_columns();
};

struct Axis {
  std::string name;
  std::string unit;  // a metric's, or "%" for a fraction, or "" for a plain number
  enum class Scale : std::uint8_t { from_zero, fitted, logarithmic, doubling };
  Scale scale = Scale::from_zero;
};

struct Line {
  std::string name;  // one with none is not in the legend, and has the colour of the one before
  std::size_t system = 0;
  std::vector<std::pair<double, double>> points;
  enum class Style : std::uint8_t { marked, plain, marks, predicted, guide };
  Style style = Style::marked;
  std::string tag;  // written beside its last point
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Line> lines;
};

struct Bar {
  std::string name;
  std::size_t system = 0;
  std::vector<double> parts;
  std::string text;    // at its end
  double least = NAN;  // of its repeats
  double most = NAN;
  bool is_doubtful = false;
};

struct Bars {
  std::vector<std::string> part_names;  // none if each bar is one part, in its system's colour
  std::vector<Bar> bars;
};

struct HeatMap {
  std::vector<std::string> names;
  std::vector<double> values;  // by row and column; NaN where nothing was measured
  std::string unit;
};

struct Chart {
  std::string title;
  std::string note;
  std::variant<Plot, Bars, HeatMap> drawing;
};

struct Section {
  std::string title;
  std::string introduction;
  std::vector<std::string> findings;
  std::vector<Chart> charts;
  std::vector<Table> tables;
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Section> sections;
};

}  // namespace shakedown
