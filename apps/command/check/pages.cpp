// A report as one page. Names and logs come from users and drivers, so all text is escaped.

#include "command/check/check.hpp"

namespace clfilter::apps {
namespace {

constexpr const char* map_caption = "Where in the output that is, with its first row at the top:";

std::string verdict_of(const Summary& summary) {
  if (summary.passes) return "No finding";
  return words(summary.faults.size(), summary.faults.size() == 1 ? " finding" : " findings");
}

std::string markdown_text(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>&|~#!@$").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '\n' || c == '\r' ? ' ' : c;
  }
  return escaped;
}

/// Its fence is longer than any in the text.
std::string markdown_block(const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return words(fence, "text\n", text, "\n", fence, "\n\n");
}

std::string markdown_table(const Table& table) {
  std::string text;
  for (const auto& row : table) {
    for (const std::string& cell : row) text += words("| ", markdown_text(cell), " ");
    text += "|\n";
    if (&row == table.data())
      text += words("| ", joined(std::vector<std::string>(row.size(), "---"), " | "), " |\n");
  }
  return text + "\n";
}

std::string html_text(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    const bool is_markup = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    escaped += is_markup ? words("&#", static_cast<int>(c), ";") : std::string(1, c);
  }
  return escaped;
}

std::string element(const char* tag, const std::string& text) {
  return words("<", tag, ">", html_text(text), "</", tag, ">\n");
}

const char* class_of_cell(const std::string& cell) {
  if (cell.starts_with("same") || cell.starts_with("close") || cell == "runs") return "good";
  return cell == "unsupported" || cell == "not run" ? "idle" : "bad";
}

std::string html_table(const Table& table, bool is_matrix = false) {
  std::string text = "<div><table>\n";
  for (const auto& row : table) {
    text += "<tr>";
    for (const std::string& cell : row) {
      const bool is_heading = &row == table.data() || &cell == row.data();
      text += is_heading ? element("th", cell)
                         : words("<td class=\"", is_matrix ? class_of_cell(cell) : "", "\">", html_text(cell),
                                 "</td>");
    }
    text += "</tr>\n";
  }
  return text + "</table></div>\n";
}

/// A cell of the map is twice as high as wide, as a letter is.
std::string html_map(const std::vector<std::string>& rows) {
  std::string cells;
  for (std::size_t y = 0; y < rows.size(); ++y) {
    for (std::size_t x = 0; x < rows[y].size(); ++x)
      cells += rows[y][x] == '#' ? words("M", 8 * x, " ", 16 * y, "h8v16h-8z") : "";
  }
  return words(R"(<svg role="img" aria-label="the samples that are meant" width=")", 8 * rows[0].size(),
               R"(" height=")", 16 * rows.size(), R"("><path d=")", cells, "\"/></svg>\n");
}

}  // namespace

std::string as_markdown(const Summary& summary) {
  std::string page =
      words("# clfilter check: ", verdict_of(summary), "\n\n", markdown_text(summary.heading), "\n\n");
  if (!summary.job.empty()) page += markdown_block(summary.job);
  page += words("## Devices\n\n", markdown_table(summary.devices), "## Agreement\n\n",
                markdown_table(summary.matrix));
  if (!summary.passes) page += "## Findings\n\n";
  for (const Summary::Fault& fault : summary.faults) {
    page += markdown_block(fault.text);
    if (!fault.map.empty()) page += words(map_caption, "\n\n", markdown_block(joined(fault.map, "\n")));
  }
  if (!summary.times.empty()) page += "## Times\n\n" + markdown_table(summary.times);
  if (!summary.remarks.empty()) page += "## Remarks\n\n" + markdown_block(joined(summary.remarks, "\n"));
  return page;
}

std::string as_html(const Summary& summary) {
  const std::string title = "clfilter check: " + verdict_of(summary);
  std::string page = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.4 sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; color: #222; background: #fff }
div { overflow-x: auto }
table { border-collapse: collapse }
th, td { border: 1px solid #ccc; padding: .3em .7em; text-align: left }
pre { background: #f4f4f4; padding: .7em; white-space: pre-wrap; overflow-wrap: anywhere }
svg { background: #eee; fill: #c22; outline: 1px solid #ccc }
.good { background: #dfd } .bad { background: #fcc; font-weight: bold } .idle { color: #666 }
</style>
)";
  page += words(element("title", title), element("h1", title), element("p", summary.heading));
  if (!summary.job.empty()) page += element("pre", summary.job);
  page += words("<h2>Devices</h2>\n", html_table(summary.devices), "<h2>Agreement</h2>\n",
                html_table(summary.matrix, true));
  if (!summary.passes) page += "<h2>Findings</h2>\n";
  for (const Summary::Fault& fault : summary.faults) {
    page += element("pre", fault.text);
    if (!fault.map.empty()) page += element("p", map_caption) + html_map(fault.map);
  }
  if (!summary.times.empty()) page += "<h2>Times</h2>\n" + html_table(summary.times);
  if (!summary.remarks.empty()) page += "<h2>Remarks</h2>\n" + element("pre", joined(summary.remarks, "\n"));
  return page + "</html>\n";
}

}  // namespace clfilter::apps
