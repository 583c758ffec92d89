#include <fmt/format.h>

#include <sstream>

#include "analysis/formats/formats.hpp"
#include "base/text.hpp"

namespace shakedown {
namespace {

std::string table_as_text(const Table& table) {
  std::string text = '\n' + printable(table.title) + '\n';
  if (!table.note.empty()) text += wrapped(" ", split(table.note, ' '));
  // Remarks follow the numbers, as a table of their own that is aligned to the left.
  const auto numbers_end = static_cast<std::ptrdiff_t>(table.alignment.rfind('r') + 1);
  Cells figures;
  for (const auto& row : table.rows) figures.emplace_back(row.begin(), row.begin() + numbers_end);
  Cells remarks;
  for (const auto& row : table.rows) remarks.emplace_back(row.begin() + numbers_end, row.end());
  std::istringstream left(format_table(figures, table.alignment.find('r')));
  std::istringstream right(format_table(remarks));
  for (std::string start, end; std::getline(left, start) && std::getline(right, end);)
    text += start + end + '\n';
  return text;
}

}  // namespace

std::string wrapped(const std::string& lead, const std::vector<std::string>& words) {
  constexpr std::size_t line_width = 100;
  std::string text = lead;
  std::size_t line_start = 0;
  for (const std::string& word : words) {
    if (text.size() - line_start + word.size() >= line_width) {
      line_start = text.size() + 1;
      text += "\n ";
    }
    text += ' ' + printable(word);
  }
  return text + '\n';
}

std::string document_as_text(const Document& document) {
  std::string text;
  std::string findings;
  for (const Section& section : document.sections) {
    text += fmt::format("\n== {} ==\n", section.title);
    for (const Table& table : section.tables) text += table_as_text(table);
    for (const std::string& finding : section.findings)
      findings += wrapped("-", split(finding, ' '));
  }
  return findings.empty() ? text : text + "\n== Findings ==\n\n" + findings;
}

}  // namespace shakedown
