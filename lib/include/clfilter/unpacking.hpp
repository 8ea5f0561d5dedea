// Structured bindings name only the members that flat images have, as in `auto [width, height] = window;`.
#pragma once

#include <concepts>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace clfilter {

enum class SampleType;
struct Shape;
struct Rect;
struct Window;
struct Anchor;

namespace detail {

template <class Value>
struct FlatMembers;

template <>
struct FlatMembers<Shape> {
  using Types = std::tuple<std::size_t, std::size_t, int, SampleType, bool>;
  static constexpr auto of(auto& s) { return std::tie(s.width, s.height, s.channels, s.type, s.alpha); }
};

template <>
struct FlatMembers<Rect> {
  using Types = std::tuple<std::size_t, std::size_t, std::size_t, std::size_t>;
  static constexpr auto of(auto& rect) { return std::tie(rect.x, rect.y, rect.width, rect.height); }
};

template <>
struct FlatMembers<Window> {
  using Types = std::tuple<int, int>;
  static constexpr auto of(auto& window) { return std::tie(window.width, window.height); }
};

template <>
struct FlatMembers<Anchor> {
  using Types = std::tuple<int, int>;
  static constexpr auto of(auto& anchor) { return std::tie(anchor.x, anchor.y); }
};

template <class Value>
concept HasFlatMembers = std::same_as<Value, Shape> || std::same_as<Value, Rect> ||
    std::same_as<Value, Window> || std::same_as<Value, Anchor>;

}  // namespace detail

template <std::size_t k, class Value>
requires detail::HasFlatMembers<std::remove_cvref_t<Value>>
constexpr auto& get(Value&& value) {
  return std::get<k>(detail::FlatMembers<std::remove_cvref_t<Value>>::of(value));
}

}  // namespace clfilter

template <clfilter::detail::HasFlatMembers Value>
struct std::tuple_size<Value> : std::tuple_size<typename clfilter::detail::FlatMembers<Value>::Types> {};

template <std::size_t k, clfilter::detail::HasFlatMembers Value>
struct std::tuple_element<k, Value>
    : std::tuple_element<k, typename clfilter::detail::FlatMembers<Value>::Types> {};
