#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/formats/formats.hpp"
#include "analysis/formats/svg.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

constexpr std::array<const char*, colour_count> palette{"#2563a8", "#e07b1a", "#2e9160", "#c93c3c",
                                                        "#7d55b5", "#1aa3b8", "#8a5a3c", "#d965a8",
                                                        "#9aa017", "#24324a", "#7fb2e8", "#e8b93a"};
constexpr std::array part_colours{"#3f5f8a", "#e07b1a", "#2e9160", "#b8c0cc"};

constexpr std::string_view style_sheet = R"css(
*{box-sizing:border-box}
body{margin:0;background:#f4f5f7;color:#1c2430;font:15px/1.5 -apple-system,"Segoe UI",Roboto,Arial,"Liberation Sans",sans-serif;overflow-wrap:anywhere}
main{max-width:1180px;margin:auto;padding:32px 24px}
header p{margin:0;color:#5a6574}
.brand{font-size:12px;font-weight:700;letter-spacing:.1em;text-transform:uppercase;color:#2563a8}
h1{margin:2px 0;font-size:30px;line-height:1.2}
h2{margin:34px 0 2px;font-size:21px}
h2+p{margin:0 0 12px;color:#5a6574;max-width:90ch}
a{color:#2563a8;text-decoration:none}
nav{margin-top:8px;font-size:13px}nav a{margin-right:14px;display:inline-block}
figure,details,dl{background:#fff;border:1px solid #dfe3e9;border-radius:8px;margin:0}
#findings h2{margin:22px 0 8px}
dl{display:grid;grid-template-columns:150px 1fr;padding:4px 20px}
dt,dd{margin:0;padding:10px 0;border-top:1px solid #eceff3}
dt{font-weight:600}dt:first-of-type,dd:first-of-type{border:0}
dd p{margin:0}dd p+p{margin-top:6px}
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(440px,100%),1fr));gap:14px}
figure{padding:14px 18px;break-inside:avoid}
figcaption{margin-bottom:8px;font-size:13px;color:#5a6574}
figcaption b,caption b{display:block;font-size:15px;color:#1c2430}
svg{display:block;width:100%;font-size:12px;fill:#1c2430}
.end{text-anchor:end}.middle{text-anchor:middle}.faint{fill:#5a6574}
.tag{font-weight:600;stroke:#fff;stroke-width:3;paint-order:stroke}
.ring{fill:none;stroke:#1c2430}.grid{stroke:#e8ebf0}.axis{stroke:#98a2b0}.range{stroke:#1c2430;stroke-width:1.5}
.bar{fill:var(--c)}.doubtful{opacity:.55}.unmeasured{fill:#eceff3}
.line path{fill:none;stroke:var(--c);stroke-width:2;stroke-linejoin:round}
.line circle{fill:var(--c);stroke:#fff;stroke-width:.8}
.guide{--c:#98a2b0}.guide path{stroke-width:1.2;stroke-dasharray:2 3}
.predicted path{stroke-dasharray:6 4;stroke-width:1.5}.predicted circle{fill:#fff;stroke:var(--c);stroke-width:1.5}
.legend{display:flex;flex-wrap:wrap;gap:1px 14px;margin:6px 0 0;padding:0;list-style:none;font-size:12px}
.legend i{display:inline-block;width:10px;height:10px;margin-right:5px;border-radius:2px;background:var(--c)}
details{padding:10px 18px;overflow-x:auto}
.charts>details{grid-column:1/-1}
@media screen and (min-width:960px){.charts>.beside{grid-column:auto;contain:size;min-height:240px;overflow:auto}}
summary{cursor:pointer;color:#2563a8;font-size:14px}
table{width:100%;margin:10px 0 14px;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;overflow-wrap:break-word}
caption{padding-bottom:4px;text-align:left;color:#5a6574}
th,td{padding:4px 14px 4px 0;border-bottom:1px solid #eceff3;text-align:left;vertical-align:top}
th{color:#5a6574;font-weight:600;border-color:#c9d0da}
.r{text-align:right}td.r{white-space:nowrap}.r+:not(.r){padding-left:14px}
footer{margin-top:28px;font-size:12px;color:#5a6574}
@media(max-width:640px){main{padding:16px 10px}dl{display:block}dd{border:0;padding-top:0}}
@media print{body{background:#fff;print-color-adjust:exact}nav{display:none}h2,h2+p{break-after:avoid}.charts{grid-template-columns:1fr 1fr}}
)css";

std::string styles() {
  std::string text(style_sheet);
  for (std::size_t i = 0; i < palette.size(); ++i)
    text += fmt::format(".c{}{{--c:{}}}", i, palette[i]);
  for (std::size_t i = 0; i < part_colours.size(); ++i)
    text += fmt::format(".part{}{{--c:{}}}", i, part_colours[i]);
  return text;
}

std::string anchor_of(const Section& section) {
  return join(split(lower_case(section.title), ' '), "-");
}

std::string link_to(const Section& section) {
  return fmt::format(R"(<a href="#{}">{}</a>)", anchor_of(section), escaped(section.title));
}

std::string table_of(const Table& table) {
  std::string text = fmt::format("<table><caption><b>{}</b>{}</caption>\n", escaped(table.title),
                                 escaped(table.note));
  for (const auto& row : table.rows) {
    const char* tag = &row == table.rows.data() ? "th" : "td";
    text += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      std::vector<std::string> lines = split(row[column], '\n');
      std::ranges::transform(lines, lines.begin(), escaped);
      text +=
          fmt::format("<{0}{1}>{2}</{0}>", tag,
                      table.alignment[column] == 'r' ? R"( class="r")" : "", join(lines, "<br>"));
    }
    text += "</tr>\n";
  }
  return text + "</table>\n";
}

std::string section_of(const Section& section) {
  std::string text =
      fmt::format(R"(<section id="{}"><h2>{}</h2><p>{}</p><div class="charts">)",
                  anchor_of(section), escaped(section.title), escaped(section.introduction));
  for (const Chart& chart : section.charts) {
    text += fmt::format("<figure><figcaption><b>{}</b>{}</figcaption>{}</figure>\n",
                        escaped(chart.title), escaped(chart.note),
                        std::visit([&](const auto& drawing) { return drawn(drawing, chart.title); },
                                   chart.drawing));
  }
  if (!section.tables.empty()) {
    // The tables are folded away, unless they are all there is, or fill a gap beside a chart.
    const char* state = section.charts.size() % 2 == 1 ? R"( open class="beside")" : "";
    text +=
        fmt::format("<details{}><summary>{}</summary>\n", section.charts.empty() ? " open" : state,
                    counted(std::ssize(section.tables), "table"));
    for (const Table& table : section.tables) text += table_of(table);
    text += "</details>";
  }
  return text + "</div></section>\n";
}

std::string findings_of(const Document& document) {
  std::string text;
  for (const Section& section : document.sections) {
    if (section.findings.empty()) continue;
    text += fmt::format("<dt>{}</dt><dd>", link_to(section));
    for (const std::string& finding : section.findings) {
      // What it is about stands out, so that the eye can run down the list.
      const std::size_t colon = finding.find(": ");
      const std::size_t lead = colon == std::string::npos ? 0 : colon + 1;
      text += fmt::format("<p><b>{}</b>{}</p>\n", escaped(finding.substr(0, lead)),
                          escaped(finding.substr(lead)));
    }
    text += "</dd>\n";
  }
  return text.empty() ? "<p>Nothing was measured that allows one.</p>" : "<dl>" + text + "</dl>";
}

}  // namespace

std::string html_page(const Document& document) {
  std::string links;
  std::string sections;
  for (const Section& section : document.sections) {
    links += link_to(section);
    sections += section_of(section);
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Shakedown: {0}</title>
<style>{2}</style></head>
<body><main>
<header><p class="brand">Shakedown report</p><h1>{0}</h1><p>{1}</p><nav>{3}</nav></header>
<section id="findings"><h2>Findings</h2>{4}</section>
{5}<footer>Where a figure follows MLPerf's method it is comparable with MLPerf's, but it is not an MLPerf result.</footer>
</main></body></html>
)",
                     escaped(document.title), escaped(document.subtitle), styles(), links,
                     findings_of(document), sections);
}

}  // namespace shakedown
