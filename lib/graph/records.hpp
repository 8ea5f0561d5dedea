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

template <class Record>
Measurement as_measurement(const std::vector<Record>& all) {
  static_assert(sizeof(Record) % sizeof(std::uint64_t) == 0);
  Measurement words(all.size() * (sizeof(Record) / sizeof(std::uint64_t)));
  std::ranges::copy(std::as_bytes(std::span(all)), std::as_writable_bytes(std::span(words)).begin());
  return words;
}

/// Of two lists in the order of their records' `key`. Records with one key become one, by `include()`.
template <class Record>
Measurement merged_by_keys(const Measurement& first, const Measurement& second) {
  std::vector<Record> both;
  std::ranges::merge(records_in<Record>(first), records_in<Record>(second), std::back_inserter(both), {},
                     &Record::key, &Record::key);
  std::vector<Record> joined;
  for (const Record& record : both) {
    if (!joined.empty() && joined.back().key == record.key) {
      joined.back().include(record);
    } else {
      joined.push_back(record);
    }
  }
  return as_measurement(joined);
}

}  // namespace clfilter::detail
