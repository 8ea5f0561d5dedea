// Small additions to pugixml.
#pragma once

#include <pugixml.hpp>

#include <sstream>
#include <utility>
#include <vector>

#include "platform/text.hpp"

namespace clfilter::detail {

/// Whatever the prefix of its namespace.
inline bool has_name(pugi::xml_node node, std::string_view name) {
  const std::string_view full = node.name();
  return full.substr(full.find(':') + 1) == name;
}

inline std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (has_name(child, name)) found.push_back(child);
  }
  return found;
}

/// Says whether there were any.
template <class Test>
bool remove_children(pugi::xml_node parent, Test&& should_go) {
  bool has_removed = false;
  for (pugi::xml_node next = parent.first_child(); !next.empty();) {
    if (const pugi::xml_node seen = std::exchange(next, next.next_sibling()); should_go(seen))
      has_removed |= parent.remove_child(seen);
  }
  return has_removed;
}

inline bool remove_children_named(pugi::xml_node parent, std::string_view name) {
  return remove_children(parent, [&](pugi::xml_node child) { return has_name(child, name); });
}

template <class Value>
void set_attribute(pugi::xml_node node, const std::string& name, const Value& value) {
  pugi::xml_attribute attribute = node.attribute(name.c_str());
  (attribute.empty() ? node.append_attribute(name.c_str()) : attribute) = cat(value).c_str();
}

inline std::string as_xml(pugi::xml_node node) {
  std::ostringstream text;
  node.print(text, "", pugi::format_raw);
  return text.str();
}

}  // namespace clfilter::detail
