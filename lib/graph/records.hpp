// A measurement as a list of records, each of which is a struct of 8-byte numbers.
#pragma once

#include <clfilter/error.hpp>
#include <clfilter/plan.hpp>

#include <algorithm>

namespace clfilter::detail {

[[noreturn]] inline void refuse_measurement() {
  throw InvalidArgument("the measurement is not one that this pass has given");
}

template <class Record>
std::vector<Record> records_in(std::span<const std::uint64_t> measurement) {
  const std::span bytes = std::as_bytes(measurement);
  if (bytes.size() % sizeof(Record) != 0) refuse_measurement();
  std::vector<Record> all(bytes.size() / sizeof(Record));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(all)).begin());
  return all;
}

/// Without a copy, for records that hold nothing but std::uint64_t.
template <class Record>
std::span<const Record> records_within(std::span<const std::uint64_t> measurement) {
  if (measurement.size_bytes() % sizeof(Record) != 0) refuse_measurement();
  return {reinterpret_cast<const Record*>(measurement.data()), measurement.size_bytes() / sizeof(Record)};
}

template <class Record>
Measurement as_measurement(const std::vector<Record>& all) {
  static_assert(sizeof(Record) % sizeof(std::uint64_t) == 0);
  Measurement words(all.size() * (sizeof(Record) / sizeof(std::uint64_t)));
  std::ranges::copy(std::as_bytes(std::span(all)), std::as_writable_bytes(std::span(words)).begin());
  return words;
}

/// Of two lists in the order of their records' `key`. Records with one key become one, by `include()`.
template <class Record>
std::vector<Record> merged_records(std::span<const Record> first, std::span<const Record> second) {
  std::vector<Record> joined;
  joined.reserve(first.size() + second.size());
  while (!first.empty() || !second.empty()) {
    std::span<const Record>& next =
        second.empty() || (!first.empty() && first[0].key <= second[0].key) ? first : second;
    if (!joined.empty() && joined.back().key == next[0].key) {
      joined.back().include(next[0]);
    } else {
      joined.push_back(next[0]);
    }
    next = next.subspan(1);
  }
  return joined;
}

template <class Record>
Measurement merged_by_keys(const Measurement& first, const Measurement& second) {
  return as_measurement(merged_records<Record>(records_in<Record>(first), records_in<Record>(second)));
}

}  // namespace clfilter::detail
