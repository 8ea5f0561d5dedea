// Collects the launches of a plan in a list. Filters and methods write to this, and never to a device.
#pragma once

#include "lowering/target.hpp"

namespace clfilter::detail {

/// Takes the list: to run it on a device, or to explain it.
class Runner : public Interface {
 public:
  /// A long run comes in several lists, whose slots go on from one to the next. It may change the list.
  virtual void run(LaunchList& list) = 0;
  /// What the lists so far have put into a slot.
  virtual std::shared_ptr<Buffer> buffer_in(Slot slot) const = 0;
  /// Null unless an earlier run has left the table on the device.
  virtual std::shared_ptr<Buffer> find_table(const TableOwner& owner, const TableTag& tag) const = 0;
  /// Whether it wants to know why each method was chosen.
  virtual bool explains() const = 0;
};

/// The buffers that it gives only stand for memory, and must not outlive it. Letting go of one releases that
/// memory at this place in the list.
class Lowering : public Target {
 public:
  Lowering(const Target& target, Runner& runner) : Target(target), runner_(runner) {}
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  ~Lowering() { tables_.clear(); }

  std::shared_ptr<Buffer> allocate(std::size_t bytes) { return allocate(bytes, false); }
  /// It is aligned.
  Plane allocate(const Shape& shape) { return allocate_rows(shape, padded_pitch(shape)); }
  Plane allocate_image(const Shape& shape) { return allocate_rows(shape, image_pitch(shape)); }
  /// Without gaps, however short it is.
  Plane allocate_column(const Shape& shape) { return allocate_rows(shape, shape.row_bytes()); }
  /// Takes a plane that exists into the list. `bytes` are those that it has taken from the free memory since
  /// the lowering began.
  Plane adopt(Plane plane, std::size_t bytes = 0);

  void write(const Buffer& buffer, std::span<const std::byte> bytes);
  /// The values as `real`.
  void write(const Buffer& buffer, std::span<const double> values, SampleType real);
  std::shared_ptr<Buffer> upload(std::span<const double> values, SampleType real);
  /// A buffer that `fill` has been given, in this run or in an earlier one.
  std::shared_ptr<Buffer> table(const TableOwner& owner, const TableTag& tag, std::size_t bytes,
                                const std::function<void(const std::shared_ptr<Buffer>&)>& fill);
  /// Likewise, with the integers that `make` gives.
  std::shared_ptr<Buffer> table(const TableOwner& owner, const TableTag& tag,
                                const std::function<std::vector<std::int32_t>()>& make);

  void launch(const ScheduledProgram& program, const Grid& grid, Arguments arguments);
  /// The launches from here on do so many iterations of the plan.
  void begin_iterations(double count) { list_.emplace_back(command::Iterations{count}); }
  bool explains() const { return runner_.explains(); }
  void note(Explanation::Choice choice) { list_.emplace_back(std::move(choice)); }

  // The next three hand the list so far to the runner. In a run that is only explained, nothing is then read
  // and no host code is called.

  void flush();
  void read(const Buffer& buffer, std::span<std::byte> to);
  /// For the reference device. `work` reaches the planes through host_view().
  void on_host(const char* name, std::function<void(Host&)> work);

  /// The plane with its real buffer, after flush().
  Plane resolved(Plane plane) const;
  /// Null if a part of the list has been handed on.
  const LaunchList* whole_list() const { return has_flushed_ ? nullptr : &list_; }
  /// The most that the list so far holds at a time.
  std::size_t peak_bytes() const { return peak_bytes_; }

  /// For reports: the first method that was chosen, and the last program with a class of work.
  struct Summary {
    const char* method = "";
    std::shared_ptr<const WantedProgram> program{};
  };
  Summary summary;

 private:
  friend class PlannedBuffer;
  struct Table {
    TableOwner owner;
    TableTag tag;
    std::shared_ptr<Buffer> buffer;
  };

  std::shared_ptr<Buffer> allocate(std::size_t bytes, bool is_table);
  Plane allocate_rows(const Shape& shape, std::size_t pitch);
  /// In a free slot.
  std::shared_ptr<Buffer> new_buffer(std::size_t bytes);
  void release(Slot slot, std::size_t bytes);
  std::shared_ptr<Buffer> known_table(const TableOwner& owner, const TableTag& tag);

  Runner& runner_;
  LaunchList list_;
  std::vector<Slot> free_slots_;
  Slot slot_count_ = 0;
  std::size_t held_bytes_ = 0, peak_bytes_ = 0;
  bool has_flushed_ = false;
  std::vector<Table> tables_;  ///< Those that the context keeps, and this run has used.
};

/// A plane of the reference device, within Lowering::on_host().
View host_view(const Plane& plane);

}  // namespace clfilter::detail
